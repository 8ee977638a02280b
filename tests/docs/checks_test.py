"""Usage: checks_test.py BUILD_DIRECTORY

Each kind of wrong page must be refused, or the other two scripts would prove nothing.
"""

import sys
import tempfile
from pathlib import Path

from check_pages import faults
from pages import Page
from run_shell import failures

# A page, and a part of the one complaint that it must get.
WRONG_PAGES = [
    ("```sh\nfalse | true\ntrue\n```", "exits with 1"),
    ("```console\n$ echo a b\na c\n```", "exits with 0\na b"),
    ("```console\n$ seq 3\n1\n...\n2\n```", "exits with 0\n1\n2\n3"),
    ("```console\n$ true\n$ echo $?\n3\n```", "should exit with 3"),
    ("<!-- setup\nfalse\n-->", "exits with 1"),
    ("```c\nint x;\n```", "no test claims"),
    ("```\nx\n```", "no test claims"),
    ("Words.\n\n    x", "needs a fence"),
    ("<!-- quoted from dev -->\n```c\nint x;\n```", "lacks this code"),
    ("<!-- run by dev -->\n```c\nint x;\n```", "does not read this page"),
    ("<!-- every c block is run by nothing -->\n\n```c\nint x;\n```", "there is no nothing"),
    ("<!-- not run: slow -->\n```c\nint x;\n```", "is no mark"),
    ("<!-- not run: slow -->\n```sh\nif\n```", "syntax error"),
    ("[a](other.md)", "there is no other.md"),
    ("# One\n[a](#one) [b](#two)", "no heading for #two"),
    ("`sill_store_open()`, `sill_store_*` and `sill_store_fly()`", "defines sill_store_fly"),
    ("`./dev flink bench` and `./dev flink fly`", "does not list ./dev flink fly"),
]


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="sill-docs-") as folder:
        path = Path(folder, "wrong.md")
        for text, expected in WRONG_PAGES:
            path.write_text(text + "\n")
            complaints = [*faults(Page(path)), *failures(Page(path), Path(sys.argv[1]).resolve())]
            if len(complaints) != 1 or expected not in complaints[0]:
                sys.exit(f"{text}\nshould be refused with {expected!r}, not {complaints}")


if __name__ == "__main__":
    main()
