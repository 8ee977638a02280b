import copy
import math
import random
from array import array
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import numpy as np
import pytest
import sillstore
from sillstore import Codec, Store
from support import crowd_out


def test_matches_dicts_through_spills_and_restores(budgeted: Store, rng: random.Random) -> None:
    table = budgeted.table("t", key=int, value=bytes, bucket=2)
    model: dict[int, dict[int, bytes]] = {time: {} for time in range(-2, 3)}
    saved = copy.deepcopy(model)
    budgeted.checkpoint(0)
    for step in range(1, 3001):
        time, key = rng.randrange(-2, 3), rng.randrange(-200, 200)
        ours, theirs = table.at(time), model[time]
        match rng.randrange(6):
            case 0 | 1:
                ours[key] = theirs[key] = rng.randbytes(rng.randrange(40))
            case 2:
                assert ours.pop(key, None) == theirs.pop(key, None)
            case 3:
                assert (key in ours, ours.get(key)) == (key in theirs, theirs.get(key))
            case 4:
                keys = [rng.randrange(-200, 200) for _ in range(rng.choice([0, 3, 3, 200]))]
                values = [rng.randbytes(4) for _ in keys]
                ours.put_many(np.array(keys, np.int16), values)
                theirs.update(zip(keys, values, strict=True))
            case 5:
                keys = list(range(key, key + 9))
                assert ours.get_many(keys) == [theirs.get(k) for k in keys]
        if step % 250:
            continue
        crowd_out(budgeted)
        assert list(ours.items()) == sorted(theirs.items())
        assert (len(ours), list(reversed(ours))) == (len(theirs), sorted(theirs, reverse=True))
        entries = sorted((k, t, v) for t in model for k, v in model[t].items())
        assert list(table.scan()) == entries
        some = [(k, t, v) for k, t, v in entries if key <= k < key + 50 and -1 <= t < 2]
        assert list(table.scan(key, key + 50, since=-1, until=2, reverse=True)) == some[::-1]
        ours.clear()
        theirs.clear()
        assert not ours
        if rng.random() < 0.3:
            budgeted.restore()
            model = copy.deepcopy(saved)
        elif rng.random() < 0.5:
            budgeted.checkpoint(step)
            saved = copy.deepcopy(model)


@pytest.mark.parametrize(
    "keys",
    [
        [-(2**63), -1, 0, 1, 256, 2**63 - 1],
        [-math.inf, -2.5, -1e-300, 0.0, 1e-300, 3.0, math.inf],
        ["", "\0", "a", "ab", "é", "\U0001f600"],
        [b"", b"\0", b"k" * 511, b"k" * 512, b"k" * 65536, b"\xff"],
    ],
    ids=lambda keys: type(keys[0]).__name__,
)
def test_built_in_types_keep_their_values_and_order(store: Store, keys: list[Any]) -> None:
    table = store.table("t", key=type(keys[0]), value=type(keys[0]))
    table.update({key: key for key in reversed(keys)})
    store.checkpoint(1)
    store.restore()
    assert list(table) == list(table.values()) == keys


@pytest.mark.parametrize(
    "column",
    [
        [1, 2, 3],
        range(1, 4),
        array("q", [1, 2, 3]),
        array("H", [1, 2, 3]),
        memoryview(array("q", [1, 9, 2, 9, 3]))[::2],
        np.array([3, 2, 1])[::-1],
        np.array([1, 2, 3], ">i8"),
        np.array([1, 2, 3], np.uint64),
        np.array([1, 2, 3], object),
        np.array([(0, 1), (0, 2), (0, 3)], "i1,i8")["f1"],
    ],
    ids=lambda column: type(column).__name__,
)
def test_a_column_can_be_any_array(store: Store, column: Any) -> None:
    table = store.table("t", key=int, value=float)
    table.put_many(column, column)
    assert dict(table) == {1: 1.0, 2: 2.0, 3: 3.0}
    assert table.get_many(column) == [1.0, 2.0, 3.0]


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ([1, "2"], TypeError),
        (np.array([1.0, 2.0]), TypeError),
        (np.ma.array([1, 2], mask=[False, True]), TypeError),  # type: ignore[no-untyped-call,unused-ignore]
        (b"12", TypeError),
        (np.array([1, 2], "M8[ns]"), TypeError),
        (np.array([1, 2], "m8[ns]"), TypeError),
        (np.array([1, 2**63], np.uint64), OverflowError),
        (np.ones((2, 1), int), sillstore.InvalidError),
        ([1, 2, 3], sillstore.InvalidError),
    ],
)
def test_a_bad_column_writes_nothing(store: Store, keys: Any, error: type[Exception]) -> None:
    table = store.table("t", key=int, value=str)
    with pytest.raises(error):
        table.put_many(keys, np.array(["a", "b"]))
    assert not table


def test_equal_floats_are_one_key(store: Store) -> None:
    table = store.table("t", key=float, value=float)
    table[0.0] = math.nan
    table[-0.0] = 1.0
    table.put_many(np.array([-0.0]), np.array([-0.0]))
    assert repr(dict(table)) == "{0.0: -0.0}"
    windows = store.windows("w", sillstore.Global(), sillstore.Count(), key=float)
    windows.add(-0.0, 0)
    windows.add_many(np.array([0.0, -0.0]), [0, 0])
    windows.finish()
    assert [pane.value for pane in windows.fire()] == [3]
    sets = store.collection("c", sillstore.Set.of(float), key=float)
    sets[-0.0].update([0.0, -0.0])
    assert len(sets[0.0]) == 1
    for use in table.get, sets[0].add, lambda key: windows.add_many(np.array([key]), [0]):
        with pytest.raises(sillstore.InvalidError, match="NaN"):
            use(math.nan)


@pytest.mark.parametrize(
    ("stored", "key"), [(bytes, "a"), (bytes, np.int64(1)), (bytes, np.str_("a")), (str, b"a")]
)
def test_a_key_of_another_type_is_refused(store: Store, stored: Any, key: Any) -> None:
    message = f"expected {stored.__name__}, not {type(key).__name__}"
    with pytest.raises(TypeError, match=message):
        store.table("t", key=stored).get(key)
    with pytest.raises(TypeError, match=message):
        store.windows("w", sillstore.Global(), sillstore.Count(), key=stored).add(key, 0)


def test_a_mutable_key_is_copied(store: Store) -> None:
    key: Any = bytearray(b"a")
    table, values = store.table("t"), store.collection("c", sillstore.Value.of(bytes))
    table[key] = key
    value = values[key]
    key[:] = b"other"
    value.set(b"")
    assert (dict(table), values[b"a"].get()) == ({b"a": b"a"}, b"")


def test_a_codec_stores_other_types(store: Store) -> None:
    words = Codec[list[str]](lambda words: " ".join(words).encode(), lambda b: b.decode().split())
    table = store.table("t", key=str, value=words)
    table["one"] = ["a", "b"]
    table.put_many(["two"], [["c"]])
    assert dict(table) == {"one": ["a", "b"], "two": ["c"]}


def test_a_purge_ends_earlier_times(store: Store) -> None:
    table = store.table("t", key=str, value=int, time=datetime, bucket=timedelta(hours=1))
    noon = datetime(1969, 7, 20, 12, 0, 0, 1, UTC)
    before = noon - timedelta(microseconds=1)
    table.at(before)["a"] = 1
    table.at(noon.astimezone(timezone(timedelta(hours=5))))["a"] = 2
    table.purge(noon)
    assert list(table.scan()) == [("a", noon, 2)]
    assert list(table.scan(since=noon, until=noon)) == []
    with pytest.raises(sillstore.ExpiredError):
        table.at(before)["a"] = 3
    with pytest.raises(sillstore.ExpiredError):
        table.at(before).put_many(["a"], [3])
    with pytest.raises(sillstore.InvalidError, match="no time zone"):
        table.at(datetime(2000, 1, 1))


def test_missing_and_oversized_keys(store: Store) -> None:
    table = store.table("t")
    with pytest.raises(KeyError):
        table[b"a"]
    with pytest.raises(KeyError):
        del table[b"a"]
    with pytest.raises(sillstore.LimitError):
        table[bytes((1 << 20) + 1)] = b""
