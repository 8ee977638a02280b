import operator
import random
import statistics
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import sillstore
import sillstore._types
from sillstore import Count, Global, PaneColumns, Sessions, Sliding, Store, Sum, Trigger, Tumbling
from support import TALLY, crowd_out

Event = tuple[int, int, int]  # Key, time and value.
Result = tuple[int, int, int, object]  # Key, start, end and value.

PYTHON_SUM = sillstore.Aggregate("sum", int, create=int, add=operator.add, merge=operator.add)


class SlidingModel:
    def __init__(self, size: int, slide: int) -> None:
        self.size, self.slide = size, slide
        self.sums: dict[tuple[int, int], int] = defaultdict(int)
        self.watermark = -(2**63)

    def add(self, key: int, time: int, value: int) -> bool:
        starts = range(time - time % self.slide, time - self.size, -self.slide)
        open_starts = [start for start in starts if start + self.size > self.watermark]
        for start in open_starts:
            self.sums[start, key] += value
        return bool(open_starts)

    def advance(self, watermark: int) -> list[Result]:
        self.watermark = watermark
        due = sorted(place for place in self.sums if place[0] + self.size <= watermark)
        return [(key, start, start + self.size, self.sums.pop((start, key))) for start, key in due]


def add_somehow(windows: Any, events: list[Event], rng: random.Random) -> list[int]:
    """Returns the indexes of the late events."""
    late: list[int]
    match rng.randrange(3):
        case 0:
            late = [index for index, event in enumerate(events) if not windows.add(*event)]
        case 1:
            late = windows.add_many(*zip(*events, strict=True))
        case _:
            late = windows.add_many(*np.array(events).T)
    return late


def rows_of(batches: Iterable[PaneColumns[Any, Any, Any]]) -> list[tuple[Any, ...]]:
    return [row for panes in batches for row in zip(*vars(panes).values(), strict=True)]


def fire_somehow(windows: Any, rng: random.Random) -> list[Any]:
    singly = list(islice(windows.fire(), rng.choice([0, 7, None])))
    return [pane[:4] for pane in (*singly, *rows_of(windows.fire_many()))]


@pytest.mark.parametrize("aggregate", [Sum(), PYTHON_SUM], ids=["measure", "python"])
@pytest.mark.parametrize("shape", [Tumbling(100), Sliding(100, 50)], ids=["tumbling", "sliding"])
def test_sums_match_a_model(
    budgeted: Store, budget: int, rng: random.Random, shape: Any, aggregate: Any
) -> None:
    windows = budgeted.windows("w", shape, aggregate, key=int)
    model = SlidingModel(100, getattr(shape, "slide", 100))
    panes: list[Result] = []
    expected: list[Result] = []
    for now in range(-200, 200, 50):
        events = [
            (rng.randrange(-150, 150), now + rng.randrange(-150, 100), rng.randrange(100))
            for _ in range(rng.choice([1, 256, 700]))
        ]
        late = [index for index, event in enumerate(events) if not model.add(*event)]
        assert add_somehow(windows, events, rng) == late
        crowd_out(budgeted)
        windows.advance(now)
        expected += model.advance(now)
        if rng.random() < 0.6:  # Otherwise the next events find panes in their way.
            panes += fire_somehow(windows, rng)
        if now == 0:
            panes += fire_somehow(windows, rng)
            assert (budgeted.stats().spills > 0) == (budget == 1 << 20)
            budgeted.checkpoint(1)
            windows.add(0, 10, 1000)
            budgeted.restore()
    windows.finish()
    panes += fire_somehow(windows, rng)
    assert panes == expected + model.advance(2**63)


@pytest.mark.parametrize("touching", [False, True])
def test_sessions_match_a_model(budgeted: Store, rng: random.Random, touching: bool) -> None:
    windows = budgeted.windows("w", Sessions(10, merge_touching=touching), Sum(), key=int)
    events = [(rng.randrange(20), rng.randrange(1000), rng.randrange(9)) for _ in range(2000)]
    for first in range(0, len(events), 500):
        add_somehow(windows, events[first : first + 500], rng)
        crowd_out(budgeted)
    sessions: list[list[int]] = []
    for key, time, value in sorted(events):
        if sessions and sessions[-1][0] == key and time < sessions[-1][2] + touching:
            sessions[-1][2:] = time + 10, sessions[-1][3] + value
        else:
            sessions.append([key, time, time + 10, value])
    windows.finish()
    assert sorted(list(pane[:4]) for pane in windows.fire()) == sessions


def test_every_measure(store: Store) -> None:
    s = sillstore
    numbers = [4, 2.5, None, -1, 4]
    of_numbers = (s.Sum(), s.Min(), s.Max(), s.Mean(), s.Variance(), s.Stddev(), s.Collect())
    of_words = (s.First(1), s.Last(1), s.Distinct(1), s.Top(1, limit=2))
    windows = store.windows("w", Global(), (Count(), *of_numbers, *of_words, Sum(2), Sum(3)))
    windows.add_many([b""] * 5, range(5), numbers, list("ébébc"), [None] * 5, [-(2**63)] * 5)
    windows.finish()
    present = [4, 2.5, -1, 4]
    spread = statistics.pvariance(present), statistics.pstdev(present)
    assert [pane.value for pane in windows.fire()] == [
        (
            *(5, 9.5, -1, 4, 2.375, *spread, present),
            *("é", "c", 3, [("b", 2), ("é", 2)], None, -5 * 2**63),
        )
    ]


def test_arrays_of_values(store: Store) -> None:
    windows = store.windows("w", Global(), (Sum(0), Sum(1), Sum(2)), key=str)
    masked: Any = np.ma.masked_equal([1, 7, 2], 7)  # type: ignore[no-untyped-call,unused-ignore]
    reals = np.array([0.5, np.nan, 1], np.float32)
    windows.add_many(np.array(["a"] * 3), np.arange(3), masked, reals, np.full(3, 2**63 - 1))
    windows.add("a", 0, np.int8(1), np.float32(1), True)
    windows.add_many([], [], [], [], [])
    windows.finish()
    assert [pane.value for pane in windows.fire()] == [(4, 2.5, 3 * 2**63 - 2)]


@pytest.mark.parametrize("many", [False, True])
def test_triggers_lateness_and_retractions(store: Store, many: bool) -> None:
    windows = store.windows(
        "w", Tumbling(10), Sum(), lateness=5, early=Trigger(count=2, delay=100), mode="retracting"
    )
    assert (windows.watermark, windows.next_alarm) == (None, None)
    windows.add_many([b""] * 3, [1, 2, 3], [1, 2, 4])
    assert windows.next_alarm == 101
    windows.advance_clock(101)
    panes = list(windows.fire())
    windows.advance(10)
    assert windows.add(b"", 4, 8)
    windows.advance(15)
    assert not windows.add(b"", 5, 16)
    rest = rows_of(windows.fire_many()) if many else windows.fire()
    assert [pane[3:] for pane in (*panes, *rest)] == [
        (3, "early", 0, False),
        (3, "early", 0, True),
        (7, "early", 1, False),
        (7, "early", 1, True),
        (7, "on time", 2, False),
        (7, "on time", 2, True),
        (15, "late", 3, False),
    ]
    assert windows.watermark == 15


def test_datetimes(store: Store) -> None:
    days = Tumbling(timedelta(days=1), offset=timedelta(hours=6))
    windows = store.windows("days", days, TALLY, key=str, time=datetime)
    dawn = datetime(2024, 2, 29, 6, tzinfo=UTC)
    windows.add("a", dawn)
    windows.add_many(["a"], [dawn - timedelta(microseconds=1)])
    for unit in ("M8[s]", ">M8[us]", "M8[ns]"):
        windows.add_many(["a"], np.array(["2024-03-01T05:59:59"], unit))
    masked: Any = np.ma.array(np.array([0, 0], "M8[ns]"), mask=[False, True])  # type: ignore[no-untyped-call,unused-ignore]
    for times in np.array([0, "NaT"], "M8[s]"), masked:
        with pytest.raises(sillstore.InvalidError, match="NaT"):
            windows.add_many(["a", "a"], times)
    for seconds in 2**44, -(2**44):
        with pytest.raises(OverflowError, match="unit"):
            windows.add_many(["a", "a"], np.array([0, seconds], "M8[s]"))
    with pytest.raises(sillstore.InvalidError, match="no time zone"):
        windows.add("a", datetime(2024, 1, 1))
    with pytest.raises(TypeError, match="expected a datetime"):
        windows.add_many(["a"], np.arange(1))
    windows.finish()
    day = timedelta(days=1)
    assert [p[1:4] for p in windows.fire()] == [(dawn - day, dawn, 1), (dawn, dawn + day, 4)]
    assert windows.watermark == datetime.max.replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1, -2], "int64"),
        ([0.5, -2.0], "float64"),
        ([1, 2.5], None),
        ([1, None], None),
        ([1, 2**62], None),
    ],
)
def test_columns_of_one_type_of_number_are_buffers(store: Store, values: Any, dtype: Any) -> None:
    windows = store.windows("w", Tumbling(10), Sum(), key=int)
    windows.add_many([-1, 2**63 - 1] * 2, [5] * 4, values * 2)
    windows.finish()
    (panes,) = windows.fire_many()
    assert (len(panes), list(panes.keys)) == (2, [-1, 2**63 - 1])
    assert repr(list(panes.values)) == repr([value and 2 * value for value in values])
    for column in panes.keys, panes.starts, panes.ends:
        assert np.shares_memory(np.asarray(column), np.asarray(column))
    assert np.shares_memory(np.asarray(panes.values), np.asarray(panes.values)) == bool(dtype)
    assert dtype is None or np.asarray(panes.values).dtype == dtype


def test_keys_that_are_no_ints_are_not_read_as_such(tmp_path: Path) -> None:
    with Store(tmp_path) as store:
        store.windows("w", Global(), Count()).add_many([bytes(8), b"short"], [0, 0])
        sillstore._types.forget(store._handle, "w")  # As if it had been made from C.
        store.checkpoint(1)
    with Store(tmp_path) as store:
        windows = store.windows("w", Global(), Count(), key=int)
        windows.finish()
        with pytest.raises(sillstore.InvalidError, match="no number"):
            next(windows.fire())


def test_a_firing_that_stops_early_loses_nothing(store: Store) -> None:
    windows = store.windows("w", Tumbling(10), Count(), key=int)
    windows.add_many(range(10_000), [0] * 10_000)
    windows.advance(10)
    store.checkpoint(1)
    for _ in range(2):
        assert next(windows.fire()).key == 0
        with pytest.raises(sillstore.InvalidError, match=r"run fire\(\) to its end"):
            store.checkpoint(2)
        store.restore()
    assert [next(windows.fire()).key, *(p.key for p in windows.fire())] == list(range(10_000))
    store.checkpoint(2)


def test_a_firing_follows_a_restore(store: Store) -> None:
    windows = store.windows("w", Global(), Count(), key=int)
    windows.add_many(range(3), range(3))
    store.checkpoint(1)
    windows.finish()
    panes = windows.fire()
    assert next(panes).key == 0
    store.restore()
    assert list(panes) == []


def test_a_failing_codec_loses_no_pane(store: Store) -> None:
    decoders: list[Any] = [bytes.decode, bytes.decode, int]
    key = sillstore.Codec[str](str.encode, lambda stored: decoders.pop()(stored))
    windows = store.windows("w", Global(), Count(), key=key)
    windows.add_many(["a", "b"], [0, 0])
    windows.finish()
    with pytest.raises(ValueError, match="invalid literal"):
        list(windows.fire())
    assert [pane.key for pane in windows.fire()] == ["a", "b"]


def test_a_refused_event_says_how_far_the_batch_came(store: Store) -> None:
    windows = store.windows("w", Global(), Sum())
    with pytest.raises(sillstore.InvalidError, match="first 300 events"):
        windows.add_many([b""] * 302, range(302), [1] * 300 + ["text", 1])
    with pytest.raises(sillstore.InvalidError):
        windows.add(b"", 0)
    with pytest.raises(TypeError, match="by position"):
        windows.add(b"", 0, value=1)  # type: ignore[call-arg]
    with pytest.raises(sillstore.InvalidError, match="differ in length: 1 and 2"):
        windows.add_many([b""], [0], [1, 1])
    windows.finish()
    assert [pane.value for pane in windows.fire()] == [300]
