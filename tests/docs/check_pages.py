"""Usage: check_pages.py [PAGE...]

Finds in the pages, or in all pages, code that no test claims and references that lead nowhere.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pages import ROOT, Block, Page, all_pages

# A line that stands for code which is left out.
ELLIPSIS = re.compile(r"^ *(?:/\* |// )?\.\.\..*$", re.MULTILINE)
# With a brace behind it, it is a metric.
NAME = re.compile(r"\b(?:sill|SILL)_\w+\b(?!\{)")
DEFINING_FILES = ("include/**/*.h", "CMakeLists.txt", "cmake/*", "dev", "tests/api/check-*")
# Tests also read some variables of the environment.
VARIABLE = re.compile(r'"(SILL_\w+)"')
TEST_FILES = ("tests/*/*.[ch]", "bindings/python/tests/*.py", "bindings/java/*/src/test/**/*.java")


def without_spaces(code: str) -> str:
    return "".join(code.split())


def has_code(path: Path, code: str) -> bool:
    pattern = ".*".join(re.escape(without_spaces(part)) for part in ELLIPSIS.split(code))
    return re.search(pattern, without_spaces(path.read_text(encoding="utf-8"))) is not None


def block_fault(page: Page, block: Block) -> str | None:
    mark = block.mark
    if claim := re.fullmatch(r"(quoted from|run by) (\S+)", mark):
        path = ROOT / claim[2]
        if not path.is_file():
            return f"there is no {claim[2]}"
        if claim[1] == "quoted from":
            return None if has_code(path, block.code) else f"{claim[2]} lacks this code"
        is_read = page.path.name in path.read_text(encoding="utf-8")
        return None if is_read else f"{claim[2]} does not read this page"
    if mark.startswith("not run: ") and block.language == "sh":
        parsed = subprocess.run(["bash", "-n"], input=block.code, text=True, capture_output=True)
        return parsed.stderr.strip() if parsed.returncode else None
    if mark:
        return f'"{mark}" is no mark for a block of {block.language}'
    if block.is_run_as_shell or block.language == "text":
        return None
    return "no test claims this block"


def block_faults(page: Page) -> Iterator[str]:
    for block in page.blocks:
        if fault := block_fault(page, block):
            yield f"{block.place}: {fault}"
    for indented in re.finditer(r"(?<=\n\n)(?: {4}|\t)", page.prose):
        yield f"{page.place(indented)}: code needs a fence and a language"


def anchors(page: Page) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def link_faults(page: Page) -> Iterator[str]:
    for link in re.finditer(r"\]\((?!https?:)([^)#\s]*)(?:#([^)\s]*))?\)", page.prose):
        target = page.path.parent / link[1] if link[1] else page.path
        if not target.exists():
            yield f"{page.place(link)}: there is no {link[1]}"
        elif link[2] and (target.suffix != ".md" or link[2] not in anchors(Page(target))):
            yield f"{page.place(link)}: {target.name} has no heading for #{link[2]}"


def found_in(globs: tuple[str, ...], pattern: re.Pattern[str]) -> set[str]:
    paths = [path for glob in globs for path in ROOT.glob(glob)]
    return {name for path in paths for name in pattern.findall(path.read_text(encoding="utf-8"))}


@cache
def known_names() -> set[str]:
    return found_in(DEFINING_FILES, NAME) | found_in(TEST_FILES, VARIABLE)


def name_faults(page: Page) -> Iterator[str]:
    for name in NAME.finditer(page.text):
        is_prefix = name[0].endswith("_") and any(n.startswith(name[0]) for n in known_names())
        if not is_prefix and name[0] not in known_names():
            yield f"{page.place(name)}: nothing defines {name[0]}"


@cache
def dev_commands() -> list[list[str]]:
    """Such as ["build", "java"] and ["test", "[ARGS]"]."""
    usage = subprocess.check_output([ROOT / "dev", "help"], text=True)
    return [line.split() for line in re.findall(r"^  (\S+(?: \S+)*)", usage, re.MULTILINE)]


def is_dev_command(name: str, word: str | None) -> bool:
    seconds = ["".join(rest[:1]).strip("[]") for first, *rest in dev_commands() if first == name]
    return any(word in (None, second) or second.isupper() for second in seconds)


def dev_faults(page: Page) -> Iterator[str]:
    for use in re.finditer(r"\./dev (?!help)([a-z]+)(?: ([a-z]+)(?=[`\n]| [ -]))?", page.text):
        if not is_dev_command(use[1], use[2]):
            yield f"{page.place(use)}: ./dev help does not list {use[0]}"


def header_faults() -> Iterator[str]:
    """A header's opening comment may sketch its calls."""
    snippets = ROOT / "tests/docs/snippets_test.c"
    for header in sorted(ROOT.glob("include/sill/*.h")):
        opening = header.read_text(encoding="utf-8").split("*/")[0]
        sketch = "".join(re.findall(r"^ \* {5}(.*\n)", opening, re.MULTILINE))
        if "&error" in sketch and not has_code(snippets, sketch):
            yield f"{header.name}: {snippets.name} lacks the code at its top"


def faults(page: Page) -> list[str]:
    return [*block_faults(page), *link_faults(page), *name_faults(page), *dev_faults(page)]


def main() -> None:
    named = [Page(Path(name)) for name in sys.argv[1:]]
    found = [fault for page in named or all_pages() for fault in faults(page)]
    if not named:
        found += header_faults()
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
