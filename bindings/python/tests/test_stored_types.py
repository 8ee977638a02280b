"""A name opens only with the types that it was made with."""

import random
from collections.abc import Callable
from datetime import datetime
from itertools import permutations
from pathlib import Path
from typing import Any

import pytest
import sillstore as s
from sillstore import ClosedError, InvalidError, Pool, Store, _native
from support import TALLY

RAW = s.Codec[bytes](bytes, bytes)
FLOAT_TALLY = s.Aggregate[float](**{**vars(TALLY), "accumulator": float})


def collections(*kinds: s.Kind[Any]) -> list[Callable[[Store], Any]]:
    return [lambda store, kind=kind: store.collection("x", kind) for kind in kinds]  # type: ignore[misc]


# Within a list they differ in nothing that the library sees.
OPENERS: dict[str, list[Callable[[Store], Any]]] = {
    "table": [
        lambda store: store.table("x"),
        lambda store: store.table("x", key=int),
        lambda store: store.table("x", value=RAW),
        lambda store: store.table("x", time=datetime),
    ],
    "windows": [
        lambda store: store.windows("x", s.Global(), TALLY),
        lambda store: store.windows("x", s.Global(), FLOAT_TALLY),
        lambda store: store.windows("x", s.Global(), TALLY, key=str),
        lambda store: store.windows("x", s.Global(), TALLY, time=datetime),
    ],
    "timers": [
        lambda store: store.timers("x"),
        lambda store: store.timers("x", key=float),
        lambda store: store.timers("x", time=datetime),
    ],
    "value": [
        *collections(s.Value.of(int), s.Value.of(float)),
        lambda store: store.collection("x", s.Value.of(int), key=str),
        lambda store: store.collection("x", s.Value.of(int), time=datetime),
    ],
    "accumulator": collections(s.Accumulator.of(TALLY), s.Accumulator.of(FLOAT_TALLY)),
    "map": collections(s.Map.of(int, str), s.Map.of(str, int)),
    "two-key map": collections(s.TwoKeyMap.of(int, int, int), s.TwoKeyMap.of(int, str, int)),
    "timeline": collections(s.Timeline.of(int, str), s.Timeline.of(datetime, str)),
}


@pytest.mark.parametrize("openers", OPENERS.values(), ids=OPENERS)
def test_other_types_are_refused(store: Store, openers: list[Callable[[Store], Any]]) -> None:
    for id, make in enumerate(openers):
        make(store)
        store.checkpoint(id)
        store.drop("x")
    for (id, made), (_, wanted) in permutations(enumerate(openers), 2):
        opened = wanted(store)
        store.restore(id)
        with pytest.raises(ClosedError):
            opened._handle.check()
        with pytest.raises(InvalidError, match=r'"x" was made with "key=.*", not "key='):
            wanted(store)
        made(store)
        assert store.names() == ["x"]
        store.drop("x")


def test_a_reader_checks_them_too(store: Store, tmp_path: Path) -> None:
    store.table("t", key=str, value=int)["a"] = 1
    store.checkpoint(1)
    with Store(tmp_path / "store", read_only=True) as reader:
        with pytest.raises(InvalidError) as raised:
            reader.table("t", key=str, value=float)
        assert reader.table("t", key=str, value=int)["a"] == 1
    assert str(raised.value) == (
        '"t" was made with "key=str, value=int, time=int", not "key=str, value=float, time=int"'
    )
    with pytest.raises(s.NotFoundError):
        store.drop("")


def test_a_name_from_another_language_takes_any(tmp_path: Path) -> None:
    with Store(tmp_path) as store:
        _native.table_put(_native.table_open(store._handle, "t", 0), 0, b"k", b"text")
        store.checkpoint(1)
    with Store(tmp_path, read_only=True) as store:
        assert store.table("t", value=str)[b"k"] == "text"
    with Store(tmp_path) as store:
        with pytest.raises(InvalidError, match="no number"):
            store.table("t", value=int)[b"k"]
        store.checkpoint(2)
    with Store(tmp_path) as store:
        assert store.table("t")[b"k"] == b"text"


def test_a_full_disk_leaves_no_name_without_them(tmp_path: Path) -> None:
    with Store(tmp_path, Pool(1 << 20, disk_bytes=1 << 20, workers=0)) as store:
        table, noise = store.table("t", key=int), random.Random(1).randbytes
        with pytest.raises(s.FullError):
            for key in range(20_000):
                table[key] = noise(100)
        with pytest.raises(s.FullError):
            store.timers("x" * 200)
        assert store.names() == ["t"]
        store.drop("t")
        assert store.names() == []
