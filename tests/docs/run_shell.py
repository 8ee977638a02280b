"""Usage: run_shell.py BUILD_DIRECTORY [PAGE...]

Runs the shell blocks of the pages, or of all pages, and compares the output that they show.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pages import ROOT, Block, Page, all_pages

# A prompt, a command whose lines may end in a backslash, and the lines up to the next prompt.
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@dataclass
class Step:
    command: str
    shown: str = ""
    status: int = 0


def steps_of(block: Block) -> list[Step]:
    if block.language == "sh":
        return [Step(block.code)]
    if not block.code.startswith("$ "):
        sys.exit(f"{block.place}: a console block must start with a prompt")
    steps: list[Step] = []
    for command, shown in PROMPT.findall(block.code):
        if command == "echo $?":
            steps[-1].status = int(shown)
        else:
            steps.append(Step(command, shown))
    return steps


def lines_of(output: str) -> list[str]:
    return [" ".join(line.split()) + "\n" for line in output.rstrip().splitlines()]


def shows(shown: str, output: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
        for line in lines_of(shown)
    )
    return not pattern or re.fullmatch(pattern, "".join(lines_of(output))) is not None


def lay_out(folder: Path, build: Path) -> None:
    """Makes the folder look like a built checkout, but without what a reader has left in one."""
    built = [build / "sill", build / "examples", *build.glob("libsill*")]
    for name, entries in ("build", built), ("demo", list((ROOT / "demo").iterdir())):
        (folder / name).mkdir()
        for entry in entries:
            (folder / name / entry.name).symlink_to(entry)


def failures(page: Page, build: Path) -> Iterator[str]:
    environment = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory(prefix="sill-docs-") as folder:
        lay_out(Path(folder), build)
        for block in page.blocks:
            for step in steps_of(block) if block.is_run_as_shell else []:
                result = subprocess.run(
                    ["bash", "-euo", "pipefail", "-c", step.command],
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    errors="replace",
                )
                if result.returncode != step.status or not shows(step.shown, result.stdout):
                    yield (
                        f"{block.place}: $ {step.command}\n"
                        f"--- should exit with {step.status}\n{step.shown}"
                        f"--- exits with {result.returncode}\n{result.stdout[:4000]}"
                    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    pages = [Page(Path(name)) for name in sys.argv[2:]] or all_pages()
    if not any(block.is_run_as_shell for page in pages for block in page.blocks):
        sys.exit("there is no shell block to run")
    sys.exit("\n".join(failure for page in pages for failure in failures(page, build)) or None)


if __name__ == "__main__":
    main()
