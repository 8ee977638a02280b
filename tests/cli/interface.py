"""Compares the command with interface.txt, the list of what scripts may rely on for good.

Usage: interface.py SILL. With SILL_REWRITE set, what is new is added to the list. Nothing is ever
taken out of it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

LIST = Path(__file__).resolve().with_name("interface.txt")
SILL = Path(sys.argv[1]).resolve()

# The long note makes a value that scan cuts.
ROWS = f"t,k,j,v,note\n2024-05-01,a,b,1,{'x' * 70000}\n2024-05-02,a,b,2,y\n"
QUERY = "run in.csv --time t --key k,j --window tumbling:1h --temp-dir . "
AGGREGATES = "sum min max mean var stddev first last distinct top list".split()
KINDS = {bool: "boolean", int: "number", float: "number", str: "string", list: "array"}


def attempt(line: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([SILL, *line.split()], capture_output=True, text=True, check=False)


def sill(line: str, status: int = 0) -> str:
    done = attempt(line)
    if done.returncode != status:
        sys.exit(f"sill {line} ended with {done.returncode}, not {status}: {done.stderr}")
    return done.stdout


def options() -> Iterator[str]:
    script = sill("completion bash")
    for command in re.findall(r"^  ([a-z]+)  +[A-Z]", sill("--help"), re.MULTILINE):
        yield command
        offers = script.split(f"\n    {command})\n")[1].split("esac")[0]
        for entry in re.split(r"\n(?=  --)", sill(f"{command} --help"))[1:]:
            name, value = re.findall(r"^  (\S+)( [A-Z]\S*)?", entry)[0]
            yield f"{command} {name}{' VALUE' if value else ''}"
            for default in re.findall(r"Default:\s+(\S+)\.(?:\n|$)", entry):
                yield f"{command} {name} is by default {default}"
        for name, choices in re.findall(r"(\S+)\) offer=\(-W '(.*)'\)", offers):
            yield from (f"{command} {name} takes {choice}" for choice in choices.split())


def members(value: object, path: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from members(item, f"{path}[]")
    if isinstance(value, dict):
        for name, member in value.items():
            if member is not None:
                yield f"{path}.{name}: {KINDS.get(type(member), 'object')}"
                yield from members(member, f"{path}.{name}")


def fields(line: str, status: int = 0) -> Iterator[str]:
    command = line.split()[0]
    text = sill(f"{line} --json", status)
    for document in text.splitlines() if command == "scan" else [text]:
        yield from members(json.loads(document), f"{command} --json ")


def columns() -> Iterator[str]:
    yield "run columns " + sill(QUERY).splitlines()[0]
    yield "run columns with --early " + sill(QUERY + "--early 1").splitlines()[0]
    everything = QUERY + "--early 1 --agg count," + ",".join(f"{name}:v" for name in AGGREGATES)
    row = json.loads(sill(everything + " --format jsonl").splitlines()[0])
    row["top_v"].clear()
    yield from members(row, "run --format jsonl ")
    yield "scan columns " + ",".join(sill("scan state --checkpoint 1").splitlines()[0].split("\t"))


def metrics() -> Iterator[str]:
    text = sill("inspect state --checkpoint 1 --prometheus")
    kinds = dict(re.findall(r"^# TYPE (\w+) (\w+)", text, re.MULTILINE))
    for name, labels in re.findall(r"^(\w+)\{(.*)\} ", text, re.MULTILINE):
        names = ",".join(re.findall(r'(\w+)="', labels))
        yield f"inspect --prometheus {name}{{{names}}}: {kinds[name]}"


def statuses() -> Iterator[str]:
    for case, line in {
        "success": "--version",
        "bad input": QUERY + "--agg sum:note",
        "a missing file": QUERY + "missing.csv",
        "a missing store": "inspect missing",
        "an unknown option": QUERY + "--unknown",
        "an unknown column": QUERY + "--key unknown",
        "the state of another query": QUERY + "--state state",
        "a damaged store": "verify copy",
    }.items():
        yield f"exit status {attempt(line).returncode} for {case}"


def interface() -> Iterator[str]:
    Path("in.csv").write_text(ROWS)
    sill(QUERY + "--early 5 --agg count,last:note --state state --checkpoint-every 2")
    yield from options()
    yield from columns()
    yield from metrics()
    yield from fields("inspect state --checkpoint 1")
    yield from fields("scan state --checkpoint 1")
    yield from fields("dump state --output dump")
    yield from fields("load loaded --input dump")
    yield from fields("export state copy --checkpoint 1")
    yield from fields("restore state --into restored")
    yield from fields("crashtest . --rounds 1")
    yield from fields("bench --events 1000 --memory 1MiB --temp-dir .")
    yield from fields("verify copy")
    next(Path("copy").glob("*.run")).unlink()
    yield from fields("verify copy", 3)
    yield from statuses()


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        found = set(interface())
    promised = set(LIST.read_text().splitlines())
    if os.environ.get("SILL_REWRITE"):
        promised |= found
        LIST.write_text("".join(f"{line}\n" for line in sorted(promised)))
    for line in sorted(promised - found):
        print(f"Promised, but gone: {line}")
    for line in sorted(found - promised):
        print(f"New: {line}")
    if found - promised:
        print("To promise these for good, run: SILL_REWRITE=1 ./dev test -R cli_interface")
    return 0 if found == promised else 1


sys.exit(main())
