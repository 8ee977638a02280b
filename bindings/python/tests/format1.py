"""The state in stores/format1, which release 0.1 wrote and every later one must read.

Neither may change. `python format1.py DIRECTORY` writes the same state anew, for comparison.
"""

import json
import math
import operator
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import sillstore as s

NOON = datetime(2025, 1, 1, 12, 0, 0, 1, UTC)
MINUTE = timedelta(minutes=1)
JSON = s.Codec[Any](lambda value: json.dumps(value).encode(), json.loads)
JOIN = s.Aggregate("join", str, create=str, add=operator.add, merge=operator.add)
MEASURES = (
    *(s.Count(), s.Sum(), s.Min(), s.Max(), s.Mean(), s.Variance(), s.Stddev()),
    *(s.First(1), s.Last(1), s.Distinct(1), s.Top(1, limit=1), s.Collect(1)),
)

# Each is a table's keys in order, and in reverse its values.
SAMPLES: dict[str, tuple[Any, list[Any]]] = {
    "bytes": (bytes, [b"", b"\0", b"k" * 600, b"\xff"]),
    "str": (str, ["", "a", "é", "\U0001f600"]),
    "int": (int, [-(2**63), -1, 0, 256, 2**63 - 1]),
    "float": (float, [-math.inf, -2.5, 0.0, 5e-324, 1e300]),
    "json": (JSON, ["a", [1, None], {"b": 2.5}]),
}


class State:
    """Opens all of it."""

    def __init__(self, store: s.Store) -> None:
        def collection(name: str, kind: s.Kind[Any], **options: Any) -> s.Collection[Any, str, Any]:
            return store.collection(name, kind, key=str, **options)

        self.tables = {
            name: store.table(name, key=stored, value=stored)
            for name, (stored, _) in SAMPLES.items()
        }
        self.timed = store.table("timed", key=str, value=float, time=datetime, bucket=MINUTE)
        self.value = collection("value", s.Value.of(int))
        self.measured = collection("measured", s.Accumulator.of(MEASURES))
        self.joined = collection("joined", s.Accumulator.of(JOIN))
        self.list = collection("list", s.List.of(str), bucket=10)
        self.map = collection("map", s.Map.of(int, float))
        self.two_key_map = collection("two-key map", s.TwoKeyMap.of(str, int, bytes))
        self.set = collection("set", s.Set.of(float), ttl=10)
        self.list_multimap = collection("list multimap", s.ListMultimap.of(str, int))
        self.set_multimap = collection("set multimap", s.SetMultimap.of(str, int))
        self.timeline = collection("timeline", s.Timeline.of(datetime, str))
        self.timers = store.timers("timers", key=str, time=datetime)
        self.tumbling = store.windows(
            "tumbling", s.Tumbling(10, offset=1), s.Sum(), key=int, lateness=10, mode="retracting"
        )
        self.sliding = store.windows(
            "sliding", s.Sliding(2 * MINUTE, MINUTE), s.Count(), key=float, time=datetime
        )
        self.sessions = store.windows("sessions", s.Sessions(5, merge_touching=True), JOIN, key=str)
        self.everything = store.windows(
            "global", s.Global(), s.Mean(), early=s.Trigger(count=3, delay=50), mode="discarding"
        )


def write_first(state: State) -> None:
    for name, (_, keys) in SAMPLES.items():
        state.tables[name].put_many(keys, keys[::-1])
    for minutes, value in enumerate([1.0, -0.0, math.nan]):
        state.timed.at(NOON + minutes * MINUTE)["k"] = value
    state.timed.purge(NOON + MINUTE)
    state.value["k"].set(1)
    state.measured["k"].add(1, "b", time=2)
    state.measured["k"].add(2.0, "a", time=1)
    state.joined["k"].add("a")
    state.list.at(19)["k"].extend(["b", "a"])
    state.map["k"].update({1: 0.5, -1: 1.5})
    state.two_key_map["k"].update({("a", 2): b"x", ("a", -1): b"", ("b", 0): b"y"})
    state.set.advance_clock(100)
    state.set["k"].update([2.5, -1.0])
    state.list_multimap["k"].add_all("a", [2, 1, 2])
    state.set_multimap["k"].add_all("a", [2, 1, 2])
    state.timeline["k"].add(NOON, "noon")
    state.timeline["k"].add(NOON - MINUTE, "before")
    state.timers.set("k", NOON)
    state.timers.set("k", NOON - MINUTE, id="é")

    state.tumbling.add_many([-1, -1, 7], [1, 10, 11], [1, 2, 4])
    state.tumbling.advance(11)
    assert len(list(state.tumbling.fire())) == 1
    state.sliding.add(0.5, NOON)
    state.sessions.add_many(["k", "k"], [0, 10], ["a", "c"])
    state.everything.advance_clock(1000)
    state.everything.add(b"k", 0, 1)


def write_second(state: State) -> None:
    del state.tables["int"][0]
    state.value["k"].set(2)
    state.measured["k"].add(3, "b", time=3)
    state.joined["k"].add("b")
    state.list.at(19)["k"].append("c")
    state.set.advance_clock(105)
    state.set["k"].add(0.0)
    state.sliding.add(0.5, NOON + MINUTE)
    state.sliding.advance(NOON + MINUTE)  # Its pane is due, and left unfired.


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    with s.Store(sys.argv[1]) as store:
        for id, write in enumerate((write_first, write_second), 1):
            write(State(store))
            store.checkpoint(id, b"offset %d" % id)
