"""Usage: check_constants.py COMPILER

A program has the headers' numbers compiled in: macros, enumerators and the types and offsets of
fields. Every one in constants.txt must stay as it is, and a new one must be added there. abidiff
sees no macros, only the types that a function names, and little of a struct that may grow.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
KEPT = HERE / "constants.txt"
MAY_CHANGE = re.compile(r"SILL_(API|VERSION.*|.*_INIT|.*_ALL)")


def expressions(header: str) -> dict[str, str]:
    """By the label that each has in the list."""
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    pairs = re.findall(r"^(?:#define (SILL_\w+) | +(SILL_\w+) =)", code, re.MULTILINE)
    names = [macro or enumerator for macro, enumerator in pairs]
    found = {name: name for name in names if not MAY_CHANGE.fullmatch(name)}
    for name, body in re.findall(r"^typedef struct (\w+) \{(.*?)^\}", code, re.M | re.DOTALL):
        if "struct_size" not in body:
            found[f"{name} size"] = f"sizeof({name})"
        for declaration in re.sub(r"union \{|\};", "", body).split(";")[:-1]:
            field = re.findall(r"\(\*(\w+)\)\(|(\w+)(?:\[\d+\])?$", declaration)[0]
            label = f"{name} {{ {' '.join(declaration.split())} }} offset"
            found[label] = f"offsetof({name}, {field[0] or field[1]})"
    return found


def measure(compiler: str) -> set[str]:
    headers = sorted(INCLUDE.glob("sill/*.h"))
    prints = "".join(
        f'printf("%s = %lld\\n", "{label}", (long long)({expression}));\n'
        for header in headers
        for label, expression in expressions(header.read_text()).items()
    )
    source = f'#include <stdio.h>\n#include "sill.h"\nint main(void) {{\n{prints}}}\n'
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "constants")
        command = [compiler, f"-I{INCLUDE}", "-x", "c", "-", "-o", str(program)]
        subprocess.run(command, input=source, text=True, check=True)
        return set(subprocess.check_output([program], text=True).splitlines())


def main() -> None:
    present = measure(sys.argv[1])
    kept = set(KEPT.read_text().splitlines())
    if kept - present:
        sys.exit("\n".join(["A release had these, so they must stay:", *sorted(kept - present)]))
    if os.environ.get("SILL_REWRITE"):
        KEPT.write_text("".join(f"{line}\n" for line in sorted(present)))
    elif present - kept:
        advice = "If these are meant to be kept, run: SILL_REWRITE=1 ./dev test -R api_constants"
        sys.exit("\n".join([advice, *sorted(present - kept)]))


main()
