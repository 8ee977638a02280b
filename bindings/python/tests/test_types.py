"""mypy --strict checks the types that this file asserts, and pytest the values."""

from datetime import datetime, timedelta
from typing import Any, assert_type

from sillstore import Accumulator, Count, Map, Mean, Pane, Store, Table, Timeline, Tumbling
from support import TALLY


def test_types_follow_from_the_arguments(store: Store) -> None:
    assert_type(store.table("plain"), Table[bytes, bytes, int])
    assert assert_type(store.table("t", key=str, value=float).get(""), float | None) is None

    maps = store.collection("m", Map.of(str, int), key=int)
    assert assert_type(maps[1].setdefault("a", 2), int) == 2
    lines = store.collection("l", Timeline.of(datetime, str))
    assert assert_type(list(lines[b""]), list[tuple[datetime, str]]) == []
    assert assert_type(store.collection("a", Accumulator.of(TALLY))[b""].get(0), int) == 0

    means = store.windows("w", Tumbling(timedelta(1)), Mean(), key=str, time=datetime)
    assert assert_type(list(means.fire()), list[Pane[str, float | None, datetime]]) == []
    both = store.windows("both", Tumbling(1), (Count(), Mean()))
    assert assert_type(list(both.fire()), list[Pane[bytes, tuple[Any, ...], int]]) == []
