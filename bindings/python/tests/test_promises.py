"""What release 0.1 promised for good: its names and arguments, and the stores that it wrote."""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import pytest
import signatures
import sillstore
from format1 import MINUTE, NOON, SAMPLES, State
from sillstore import Store

HERE = Path(__file__).parent


def test_the_api_is_as_listed() -> None:
    """A line may be added, or gain an optional argument. None may go."""
    assert signatures.listing() == (HERE / "signatures.txt").read_text().splitlines()


def test_nothing_else_looks_public() -> None:
    assert sorted(name for name in vars(sillstore) if name[0] != "_") == sillstore.__all__
    assert {getattr(sillstore, name).__module__ for name in sillstore.__all__} == {"sillstore"}


@pytest.fixture
def old(tmp_path: Path) -> Iterator[Store]:
    shutil.copytree(HERE / "stores/format1", tmp_path / "copy")
    with Store(tmp_path / "copy", create=False, verify=True) as store:
        names = store.names()
        State(store)
        assert store.names() == names and len(names) == 21
        yield store


@pytest.mark.parametrize("id", [1, 2])
def test_tables_of_format_1(old: Store, id: int) -> None:
    assert [(c.id, c.metadata) for c in old.checkpoints()] == [(1, b"offset 1"), (2, b"offset 2")]
    old.restore(id)
    state = State(old)
    for name, (_, keys) in SAMPLES.items():
        items = [i for i in zip(keys, keys[::-1], strict=True) if (id, name, i[0]) != (2, "int", 0)]
        assert list(state.tables[name].items()) == items
        assert [(key, state.tables[name][key]) for key, _ in items] == items
    entries = [(entry.time, repr(entry.value)) for entry in state.timed.scan()]
    assert entries == [(NOON + MINUTE, "-0.0"), (NOON + 2 * MINUTE, "nan")]
    with pytest.raises(sillstore.ExpiredError):
        state.timed.at(NOON)["k"] = 0


def test_types_of_format_1(tmp_path: Path) -> None:
    shutil.copytree(HERE / "stores/format1", tmp_path / "copy")
    with (
        Store(tmp_path / "copy") as store,
        pytest.raises(sillstore.InvalidError, match='with "key=Codec, value=Codec, time=int"'),
    ):
        store.table("json")


def test_collections_and_timers_of_format_1(old: Store) -> None:
    state = State(old)
    assert (state.value["k"].get(), state.joined["k"].get()) == (2, "ab")
    assert state.measured["k"].get() == (
        *(3, 6.0, 1, 3, 2.0, 2 / 3, pytest.approx((2 / 3) ** 0.5)),
        *("a", "b", 2, [("b", 2)], ["a", "b", "b"]),
    )
    state.list.at(19)["k"].append("d")
    assert list(state.list.at(19)["k"]) == ["b", "a", "c", "d"]
    assert dict(state.map["k"]) == {-1: 1.5, 1: 0.5}
    assert dict(state.two_key_map["k"]) == {("a", -1): b"", ("a", 2): b"x", ("b", 0): b"y"}
    assert list(state.set["k"]) == [-1.0, 0.0, 2.5]
    state.set.advance_clock(110)
    assert list(state.set["k"]) == [0.0]
    assert list(state.list_multimap["k"].scan("a")) == [2, 1, 2]
    assert list(state.set_multimap["k"].scan("a")) == [1, 2]
    assert list(state.timeline["k"]) == [(NOON - MINUTE, "before"), (NOON, "noon")]
    fired = [(timer.key, timer.id, timer.time) for timer in state.timers.fire(NOON)]
    assert fired == [("k", "é", NOON - MINUTE), ("k", "", NOON)]
    old.restore(1)
    assert (state.value["k"].get(), state.joined["k"].get()) == (1, "a")


def test_windows_of_format_1_go_on(old: Store) -> None:
    state = State(old)
    assert state.tumbling.watermark == 11
    state.tumbling.add(-1, 5, 8)
    state.tumbling.finish()
    assert [tuple(pane) for pane in state.tumbling.fire()] == [
        (-1, 1, 11, 3, "on time", 0, True),
        (-1, 1, 11, 11, "late", 1, False),
        (7, 11, 21, 4, "on time", 0, False),
    ]

    start = datetime(2025, 1, 1, 11, 59, tzinfo=UTC)
    assert [pane[:4] for pane in state.sliding.fire()] == [(0.5, start, start + 2 * MINUTE, 1)]
    state.sliding.finish()
    assert [pane.value for pane in state.sliding.fire()] == [2, 1]

    state.sessions.add("k", 5, "b")
    state.sessions.finish()
    assert [pane[:4] for pane in state.sessions.fire()] == [("k", 0, 15, "acb")]

    state.everything.add(b"k", 0, 2)
    assert state.everything.next_alarm == 1051
    state.everything.advance_clock(1051)
    assert [(pane.value, pane.timing) for pane in state.everything.fire()] == [(1.5, "early")]
    old.checkpoint(3)
