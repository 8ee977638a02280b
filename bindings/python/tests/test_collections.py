import operator
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

import pytest
import sillstore
from sillstore import (
    Accumulator,
    Aggregate,
    List,
    ListMultimap,
    Map,
    Set,
    SetMultimap,
    Store,
    Timeline,
    TwoKeyMap,
    Value,
)
from support import crowd_out

STEPS = 1500
NAMES = ["", "a", "a\0", "ab"]  # Each starts the next, or another.


def pick_key(store: Store, rng: random.Random, step: int) -> int:
    if step % 300 == 299:
        crowd_out(store)
    if step % 700 == 699:
        store.checkpoint(step)
        store.restore()
    return rng.randrange(6)


def test_lists(budgeted: Store, rng: random.Random) -> None:
    lists = budgeted.collection("c", List.of(int), key=int)
    model: dict[int, list[int]] = defaultdict(list)
    for step in range(STEPS):
        key = pick_key(budgeted, rng, step)
        ours, theirs = lists[key], model[key]
        index = rng.randrange(-len(theirs) - 2, len(theirs) + 2)
        if rng.random() < 0.02:
            ours.clear()
            theirs.clear()
        elif rng.random() < 0.4:
            ours.append(step)
            ours.extend(range(step % 4))
            theirs += [step, *range(step % 4)]
        elif -len(theirs) <= index < len(theirs):
            assert ours[index] == theirs[index]
            ours[index] = theirs[index] = -step
        else:
            with pytest.raises(IndexError):
                ours[index]
            with pytest.raises(IndexError):
                ours[index] = 0
        part = slice(index, rng.choice([None, 3, -3]), rng.choice([1, 2, -1, -3]))
        assert (len(ours), ours[part]) == (len(theirs), theirs[part])
    assert {key: list(lists[key]) for key in model} == model
    for index in 2**70, -(2**70):
        with pytest.raises(IndexError):
            lists[0][index]


def test_maps_sets_and_values(budgeted: Store, rng: random.Random) -> None:
    maps = budgeted.collection("maps", Map.of(str, int), key=int)
    sets = budgeted.collection("sets", Set.of(str), key=int)
    values = budgeted.collection("values", Value.of(int), key=str)
    model: dict[int, dict[str, int]] = defaultdict(dict)
    for step in range(STEPS):
        key = pick_key(budgeted, rng, step)
        name = str(rng.randrange(60))
        value = values[f"{key}/{name}"]
        assert maps[key].get(name) == value.get() == model[key].get(name)
        assert (name in sets[key]) == (name in model[key])
        if rng.random() < 0.7:
            maps[key][name] = model[key][name] = step
            sets[key].add(name)
            value.set(step)
        else:
            assert maps[key].pop(name, None) == model[key].pop(name, None)
            sets[key].discard(name)
            value.clear()
    for key, theirs in model.items():
        assert list(maps[key].items()) == sorted(theirs.items())
        assert list(sets[key]) == list(maps[key]) == sorted(theirs)
        sets[key].update(["1", "x"])
        assert sets[key] - {"2"} == (theirs.keys() | {"1", "x"}) - {"2"}
    with pytest.raises(KeyError):
        del maps[0]["x"]


def test_two_key_maps(budgeted: Store, rng: random.Random) -> None:
    maps = budgeted.collection("c", TwoKeyMap.of(str, int, int), key=int)
    model: dict[int, dict[tuple[str, int], int]] = defaultdict(dict)
    for step in range(STEPS):
        key = pick_key(budgeted, rng, step)
        ours, theirs = maps[key], model[key]
        name, number = pair = rng.choice(NAMES), rng.randrange(-9, 9)
        if rng.random() < 0.7:
            ours[pair] = theirs[pair] = step
        elif rng.random() < 0.9:
            assert ours.pop(pair, None) == theirs.pop(pair, None)
        else:
            ours.discard_all(name)
            model[key] = theirs = {p: value for p, value in theirs.items() if p[0] != name}
        row = sorted((p[1], value) for p, value in theirs.items() if p[0] == name)
        assert (list(ours.scan(name)), ours.count(name)) == (row, len(row))
        assert (len(ours), ours.get((name, -number))) == (len(theirs), theirs.get((name, -number)))
    for key, theirs in model.items():
        assert (list(maps[key]), list(maps[key].items())) == (
            sorted(theirs),
            sorted(theirs.items()),
        )
    with pytest.raises(KeyError):
        del maps[0]["x", 0]
    with pytest.raises(TypeError, match="tuple of two"):
        maps[0]["ab"]  # type: ignore[index]


@pytest.mark.parametrize("sort", [ListMultimap, SetMultimap])
def test_multimaps(budgeted: Store, rng: random.Random, sort: Any) -> None:
    maps = budgeted.collection("c", sort.of(str, int), key=int)
    model: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for step in range(STEPS):
        key, name, number = pick_key(budgeted, rng, step), rng.choice(NAMES), rng.randrange(-9, 9)
        ours, theirs = maps[key], model[key][name]
        assert ((name, number) in ours) == (number in theirs)
        if rng.random() < 0.5:
            ours.add(name, number)
            ours.add_all(name, range(step % 3))
            theirs += [number, *range(step % 3)]
        elif rng.random() < 0.95:
            ours.discard(name, number)
            if number in theirs:
                theirs.remove(number)
        else:
            ours.discard_all(name)
            theirs.clear()
        if sort is SetMultimap:
            theirs[:] = sorted(set(theirs))
        assert (list(ours.scan(name)), ours.count(name)) == (theirs, len(theirs))
    for key, lists in model.items():
        pairs = [(name, number) for name in sorted(lists) for number in lists[name]]
        assert (list(maps[key]), len(maps[key])) == (pairs, len(pairs))


def test_timelines(budgeted: Store, rng: random.Random) -> None:
    lines = budgeted.collection("c", Timeline.of(int, int), key=int)
    model: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for step in range(STEPS):
        key = pick_key(budgeted, rng, step)
        since = rng.randrange(-50, 50)
        until = since + rng.randrange(-2, 10)
        lines[key].add(since, step)
        model[key] = sorted([*model[key], (since, step)])
        inside = [item for item in model[key] if since <= item[0] < until]
        assert list(lines[key].scan(since, until)) == inside
        if rng.random() < 0.1:
            lines[key].clear(since, until)
            model[key] = [item for item in model[key] if item not in inside]
    assert {key: list(lines[key]) for key in model} == model


def test_accumulators(budgeted: Store, rng: random.Random) -> None:
    measures = (sillstore.Count(), sillstore.Last())
    measured = budgeted.collection("measured", Accumulator.of(measures), key=int)
    join = Aggregate("join", str, create=str, add=operator.add, merge=operator.add)
    joined = budgeted.collection("joined", Accumulator.of(join), key=int)
    model: dict[int, str] = defaultdict(str)
    for step in range(STEPS):
        key, letter = pick_key(budgeted, rng, step), rng.choice("abc")
        measured[key].add(letter, time=step)
        joined[key].add(letter)
        model[key] += letter
        if rng.random() < 0.1:
            assert measured[key].get() == (len(model[key]), letter)
            assert joined[key].get() == model[key]
    assert joined[-1].get("nothing") == "nothing"


@pytest.mark.parametrize("measure", [sillstore.First(), sillstore.Last(), sillstore.Collect()])
def test_a_measure_of_order_needs_times(store: Store, measure: sillstore.Measure[object]) -> None:
    measured = store.collection("c", Accumulator.of((sillstore.Count(), measure)))[b""]
    with pytest.raises(TypeError, match="give time="):
        measured.add(5)
    assert measured.get() is None


@pytest.mark.parametrize("values", [(), ("5",)])
def test_an_event_that_a_measure_cannot_read(store: Store, values: tuple[str, ...]) -> None:
    with pytest.raises(sillstore.InvalidError, match=r"lacks a value .* or has a str"):
        store.collection("c", Accumulator.of(sillstore.Sum()))[b""].add(*values)


def test_items_expire(store: Store) -> None:
    start = datetime(2024, 1, 1, tzinfo=UTC)
    seen = store.collection("c", Set.of(str), time=datetime, ttl=timedelta(minutes=2))
    with pytest.raises(sillstore.InvalidError, match=r"call advance_clock\(\)"):
        seen[b""].add("a")
    for minute, name in enumerate("abc"):
        seen.advance_clock(start + timedelta(minutes=minute))
        seen[b""].add(name)
    assert (list(seen[b""]), len(seen[b""])) == (["b", "c"], 2)


def test_a_purge_ends_earlier_times(store: Store) -> None:
    lists = store.collection("c", List.of(int), key=int, bucket=10)
    for time in (9, 10):
        lists.at(time)[0].append(time)
    lists.purge(10)
    assert [list(lists.at(time)[0]) for time in (9, 10)] == [[], [10]]
    with pytest.raises(sillstore.ExpiredError):
        lists.at(9)[0].append(1)
    with pytest.raises(TypeError, match="not iterable"):
        list(lists)  # type: ignore[call-overload,unused-ignore]
