"""Usage: check_constants.py COMPILER

A program has the headers' numbers compiled in: macros, enumerators and the offsets of fields.
Every one in constants.txt must stay as it is, and a new one must be added there. abidiff sees none
of the macros, and only the types that a function names.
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


def expressions(header: str) -> list[str]:
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    names = re.findall(r"^(?:#define (SILL_\w+) | +(SILL_\w+) =)", code, re.MULTILINE)
    found = [macro or enumerator for macro, enumerator in names]
    found = [name for name in found if not MAY_CHANGE.fullmatch(name)]
    for name, body in re.findall(r"^typedef struct (\w+) \{(.*?)^\}", code, re.M | re.DOTALL):
        if "struct_size" not in body:
            found.append(f"sizeof({name})")
        for pointer, field in re.findall(r"\(\*(\w+)\)\(|(\w+)(?:\[\d+\])?;", body):
            found.append(f"offsetof({name}, {pointer or field})")
    return found


def measure(compiler: str) -> set[str]:
    headers = sorted(INCLUDE.glob("sill/*.h"))
    prints = "".join(
        f'printf("%s = %lld\\n", "{expression}", (long long)({expression}));\n'
        for header in headers
        for expression in expressions(header.read_text())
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
