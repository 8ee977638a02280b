"""What several test files need."""

import operator
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

from sillstore import Aggregate, Store

COMMAND = Path(sysconfig.get_path("scripts")) / "sill"

TALLY = Aggregate(
    "tally", int, create=int, add=lambda count, *values: count + 1, merge=operator.add
)


def run_python(code: str, directory: Path) -> str:
    """The output of a new interpreter, which must end well and without a complaint."""
    command = [sys.executable, "-X", "dev", "-c", textwrap.dedent(code)]
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def crowd_out(store: Store) -> None:
    """Under the tiny budget, this makes the store's other state spill."""
    ballast = store.table("ballast", key=int)
    ballast.put_many(range(1500), [bytes(1000)] * 1500)
    ballast.clear()
