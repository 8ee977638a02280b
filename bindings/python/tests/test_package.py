"""What the wheel holds, and what the manual says."""

import importlib.metadata
import re
import subprocess
from pathlib import Path

import pytest
import sillstore
from support import COMMAND, run_python

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs/python.md").read_text()
PAGES = MANUAL + (ROOT / "README.md").read_text()
# Each is a whole program, followed by what it prints.
SNIPPETS = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", PAGES, re.DOTALL)


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


@pytest.mark.parametrize("number", range(len(SNIPPETS)))
def test_a_snippet_of_the_manual(number: int, tmp_path: Path) -> None:
    code, output = SNIPPETS[number]
    assert run_python(code, tmp_path) == output


def test_the_manual_names_all_that_is_exported() -> None:
    assert len(SNIPPETS) == PAGES.count("```python") > 0
    assert [name for name in sillstore.__all__ if not re.search(rf"\b{name}\b", MANUAL)] == []


def test_the_example(tmp_path: Path) -> None:
    code = (ROOT / "bindings/python/examples/spill_and_restore.py").read_text()
    assert run_python(code, tmp_path).splitlines() == [
        "Sales 0 to 34,000; spilled: True",
        "Sales 28,000 to 60,000; spilled: True",
        "All 60,000 totals are right",
    ]


def test_numpy_is_not_needed(tmp_path: Path) -> None:
    code = """
        import sys, sillstore
        windows = sillstore.Store(".").windows("w", sillstore.Global(), sillstore.Sum(), key=int)
        print(windows.add_many([1], [2], [3]), "numpy" in sys.modules)
    """
    assert run_python(code, tmp_path) == "[] False\n"


def test_the_wheel_is_whole() -> None:
    wheel = importlib.metadata.distribution("sillstore")
    assert wheel.version == sillstore.__version__
    assert "Tag: cp311-abi3-" in (wheel.read_text("WHEEL") or "")
    files = {file.name: file.locate() for file in wheel.files or []}
    notices = {f"{name}-dev.copyright" for name in ("liblmdb", "liblz4", "libxxhash", "zlib1g")}
    assert {"py.typed", "_native.pyi", "LICENSE", *notices} <= files.keys()
    for binary in files["_native.abi3.so"], files["sill"]:
        needed = re.findall(r"NEEDED\s+(\S+?)\.so", output_of("objdump", "-p", binary))
        assert {name for name in needed if not name.startswith("ld-")} <= {"libc", "libm"}
    exported = output_of("nm", "-D", "--defined-only", "-j", files["_native.abi3.so"])
    assert exported == "PyInit__native\n"


def test_the_command_reads_a_store(store: sillstore.Store, tmp_path: Path) -> None:
    store.table("visits")[b"key"] = b"value"
    store.checkpoint(1)
    assert "visits" in output_of(COMMAND, "inspect", tmp_path / "store")
