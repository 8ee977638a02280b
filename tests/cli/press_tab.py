"""Types command lines into bash and zsh on a pseudo-terminal, and checks what Tab makes of them.

Usage: press_tab.py SHARE, the folder with the completions. It writes into the working folder.
"""

import os
import pty
import re
import sys
from pathlib import Path

LINES = {
    "ins\t": "inspect",
    "help sca\t": "help scan",
    "--vers\t": "--version",
    "run eve\t--late-o\t": "run events 1.csv --late-output",
    "run --format js\t": "run --format jsonl",
    "run --format=ex\t": "run --format=excel",
    "run --window tum\t1h": "run --window tumbling:1h",
    "run --output eve\t": "run --output events 1.csv",
    "run --state s\t": "run --state store",
    "scan s\t --time-unit n\t": "scan store --time-unit ns",
    "inspect --top eve\t": "inspect --top eve",
    "completion z\t": "completion zsh",
}


def check(command: list[str], setup: str) -> None:
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe(command[0], command, {"PATH": os.environ["PATH"], "TERM": "vt100"})

    def answer_to(line: str) -> str:
        os.write(terminal, line.encode() + b"\n")
        seen = b""
        while not (found := re.search(rb"<<([^%]*)>>.*READY", seen, re.DOTALL)):
            seen += os.read(terminal, 4096)
        return found[1].decode()

    answer_to(f"""{setup}; PS1=REA''DY; sill() {{ printf '<<%s>>' "$*"; }}; sill""")
    for typed, expected in LINES.items():
        got = answer_to(f"sill {typed}").replace("/", "").rstrip("=")
        assert got == expected, f"{command[0]} made {got!r} of {typed!r}"
    os.close(terminal)
    os.waitpid(pid, 0)


Path("events 1.csv").touch()
Path("some-file").touch()
Path("store").mkdir()
share = sys.argv[1]
check(["bash", "--norc", "-i"], f"unset HISTFILE; source {share}/bash-completion/completions/sill")
check(["zsh", "-fi"], f"fpath+={share}/zsh/site-functions; autoload compinit; compinit -uD")
