"""The guide quotes a program that is itself tested, so every snippet must be in it as it stands."""

import re
import sys
from pathlib import Path

root = Path(__file__).resolve().parents[2]
guide = (root / "docs/guide.md").read_text()
program = (root / "examples/click_counts.c").read_text()
expected = (root / "examples/click_counts.expected").read_text()

snippets = re.findall(r"^```c\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
stale = [snippet for snippet in snippets if snippet not in program]
if stale or not snippets:
    sys.exit("docs/guide.md has code that examples/click_counts.c has not:\n" + "\n".join(stale))

(session,) = re.findall(r"^```console\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
if re.sub(r"^\$ .*\n", "", session, flags=re.MULTILINE) != expected:
    sys.exit("docs/guide.md shows other output than examples/click_counts.expected")
