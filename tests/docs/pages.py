"""Reads the project's Markdown pages: their code blocks, and the comments that mark those.

README.md in this folder has the conventions.
"""

import os
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

BLOCK = re.compile(
    r"^<!-- setup\n(?P<setup>.*?)^-->$"
    r"|^(?: *<!-- (?P<mark>[^\n]*) -->\n)?"
    r" *(?P<fence>```+)(?P<language>[^\n]*)\n(?P<code>.*?)^ *(?P=fence)$",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    mark: str
    code: str

    @property
    def is_run_as_shell(self) -> bool:
        return self.language in ("sh", "console") and not self.mark


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.name = os.path.relpath(self.path, ROOT)
        self.text = self.path.read_text(encoding="utf-8")
        self.blocks = [self._block(match) for match in BLOCK.finditer(self.text)]
        # Every line keeps its number.
        self.prose = BLOCK.sub(lambda match: "\n" * match[0].count("\n"), self.text)

    def place(self, match: re.Match[str]) -> str:
        """Where a match in `text` or `prose` starts, as FILE:LINE."""
        line = match.string.count("\n", 0, match.start()) + 1
        return f"{self.name}:{line}"

    def _block(self, match: re.Match[str]) -> Block:
        if match["setup"] is not None:
            return Block(self.place(match), "sh", "", match["setup"])
        language = match["language"]
        for_all = re.search(rf"<!-- every {re.escape(language)} block is (.*) -->", self.text)
        mark = match["mark"] or (for_all[1] if for_all else "")
        return Block(self.place(match), language, mark, textwrap.dedent(match["code"]))


def all_pages() -> list[Page]:
    # Not a walk of the whole tree, which holds other projects' pages once it has been built in.
    patterns = "*.md", "docs/*.md", "demo/*.md", "tests/**/*.md", "bindings/*/*.md"
    return [Page(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]
