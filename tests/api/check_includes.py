"""Includes point one way: a folder's files may include its own headers, and those listed for it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

PUBLIC = ["include"]
BASE = [*PUBLIC, "base"]
ABOVE_STORE = [*BASE, "window/common"]  # The store itself only through the public headers.
TIMED = [*ABOVE_STORE, "window/measures", "window/time"]
MAY_INCLUDE = {
    "include": [],
    "base": PUBLIC,
    "spill": BASE,
    "recovery": [*BASE, "spill"],
    "store": [*BASE, "spill", "recovery"],
    "window/common": BASE,
    "window/measures": ABOVE_STORE,
    "window/time": ABOVE_STORE,
    "window/slices": TIMED,
    "window/tracks": TIMED,
    "window/operator": [*TIMED, "window/slices", "window/tracks"],
    "window/timers": ABOVE_STORE,
    "window/collections": [*ABOVE_STORE, "window/measures"],
    "window/storage": ABOVE_STORE,
    "bench": PUBLIC,
    "cli": [*PUBLIC, "bench"],
    "bindings": PUBLIC,
    "examples": PUBLIC,
}
ONLY_IN_SPILL = ("lmdb.h", "lz4.h")


def folder_of(path: Path) -> str:
    parts = path.relative_to(ROOT).parts
    return "/".join(parts[:2]) if parts[0] == "window" else parts[0]


def wrong_includes(source: Path) -> list[str]:
    folder = folder_of(source)
    wrong = []
    for name in re.findall(r'^#include ["<](.+)[">]', source.read_text(), re.MULTILINE):
        places = [place / name for place in (source.parent, ROOT, ROOT / "include")]
        header = next((place.resolve() for place in places if place.exists()), None)
        if header is None:
            is_allowed = name not in ONLY_IN_SPILL or folder in ("spill", "bench")
        else:
            is_allowed = folder_of(header) in [folder, *MAY_INCLUDE[folder]]
        if not is_allowed:
            wrong.append(f"{source.relative_to(ROOT)} may not include {name}")
    return wrong


def main() -> None:
    tops = {folder.partition("/")[0] for folder in MAY_INCLUDE}
    sources = [source for top in sorted(tops) for source in (ROOT / top).rglob("*.[ch]")]
    sources = [source for source in sources if "target" not in source.relative_to(ROOT).parts]
    sys.exit("\n".join(line for source in sources for line in wrong_includes(source)) or None)


main()
