import errno
import pickle
import random
import signal
import subprocess
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

import pytest
import sillstore
from sillstore import Count, List, Pool, Store, Trigger, Tumbling
from support import TALLY


def test_checkpoints_are_kept_restored_and_committed(tmp_path: Path) -> None:
    with Store(tmp_path) as store:
        assert (store.current_checkpoint(), store.checkpoints()) == (None, [])
        table = store.table("t", value=int)
        for id in range(4):
            table[b""] = id
            store.checkpoint(id, b"offset %d" % id)
        store.commit(1)
        assert [(kept.id, kept.metadata) for kept in store.checkpoints()] == [
            (id, b"offset %d" % id) for id in (1, 2, 3)
        ]
        with pytest.raises(sillstore.NotFoundError):
            store.restore(0)
        store.restore(2)
        assert (table[b""], store.current_checkpoint()) == (2, store.checkpoints()[1])
        store.export(tmp_path / "copy", 3)
        table[b""] = 99
    for directory, at, value in (tmp_path, None, 2), (tmp_path, 1, 1), (tmp_path / "copy", None, 3):
        with Store(directory, checkpoint=at, create=False, verify=True) as store:
            assert store.table("t", value=int)[b""] == value


def test_a_pending_checkpoint_holds_the_state_at_its_beginning(store: Store) -> None:
    table = store.table("t", value=int)
    table[b""] = 1
    with store.begin_checkpoint(1):
        pass
    assert store.checkpoints() == []
    pending, overtaken = store.begin_checkpoint(2), store.begin_checkpoint(3)
    table[b""] = 2
    pending.finish()
    store.restore()
    assert table[b""] == 1
    with pytest.raises(sillstore.ClosedError):
        pending.finish()
    with pytest.raises(sillstore.GoneError):
        overtaken.finish()


def test_a_killed_process_leaves_its_last_checkpoint(tmp_path: Path) -> None:
    code = """if True:
        import os, sillstore
        store = sillstore.Store(".", sillstore.Pool(1 << 20))
        table = store.table("t", key=int, value=int)
        table.put_many(range(50_000), range(50_000))
        store.checkpoint(1)
        table.put_many(range(50_000), [-1] * 50_000)
        os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -signal.SIGKILL
    with Store(tmp_path) as store:
        assert list(store.table("t", key=int, value=int).values()) == list(range(50_000))


def test_names_come_and_go(store: Store) -> None:
    table = store.table("t")
    store.checkpoint(1)
    windows = store.windows("w", Tumbling(5), Count())
    lists = store.collection("l", List.of(int))
    assert store.table("t") is table
    assert store.windows("w", Tumbling(5), Count()) is windows
    assert store.collection("l", List.of(int)) is lists
    with pytest.raises(sillstore.InvalidError, match="open already"):
        store.table("t", key=str)
    assert store.names() == ["l", "t", "w"]
    lists[b""].append(1)
    store.drop("l")
    with pytest.raises(sillstore.ClosedError):
        len(lists[b""])
    with pytest.raises(sillstore.NotFoundError):
        store.drop("l")
    assert list(store.collection("l", List.of(str))[b""]) == []
    store.restore()
    assert store.names() == ["t"]
    with pytest.raises(sillstore.ClosedError):
        windows.finish()
    assert store.windows("w", Tumbling(7), Count()).add(b"", 0)


OPENERS: list[Callable[[Store], Any]] = [
    lambda store: store.table("x"),
    lambda store: store.table("x", bucket=5),
    lambda store: store.collection("x", List.of(int)),
    lambda store: store.collection("x", sillstore.Accumulator.of(TALLY)),
    lambda store: store.windows("x", Tumbling(5), Count()),
    lambda store: store.windows("x", Tumbling(5), TALLY),
    lambda store: store.timers("x"),
]


def test_a_name_is_only_what_it_was_made_as(store: Store) -> None:
    for id, make in enumerate(OPENERS):
        make(store)
        store.checkpoint(id)
        store.drop("x")
    for (id, made), wanted in product(enumerate(OPENERS), OPENERS):
        opened = wanted(store)
        store.restore(id)
        if wanted is not made:
            with pytest.raises(sillstore.ClosedError):
                opened.purge(0) if hasattr(type(opened), "purge") else opened.next_alarm
            with pytest.raises(sillstore.InvalidError, match='"x"'):
                wanted(store)
        assert (made(store) is opened) == (wanted is made)
        store.drop("x")


def test_stored_state_refuses_other_options(tmp_path: Path) -> None:
    with Store(tmp_path) as store:
        store.windows("w", Tumbling(60), Count())
        store.checkpoint(1)
    with (
        Store(tmp_path) as store,
        pytest.raises(sillstore.InvalidError, match='"size 60", not "size 30"'),
    ):
        store.windows("w", Tumbling(30), Count())


def test_a_reader_runs_beside_the_one_writer(store: Store, tmp_path: Path) -> None:
    store.table("t")[b"k"] = b"old"
    store.checkpoint(1)
    with pytest.raises(sillstore.LockedError):
        Store(tmp_path / "store")
    with Store(tmp_path / "store", read_only=True) as reader:
        store.table("t").clear()
        store.checkpoint(2)
        store.commit(2)
        assert reader.table("t")[b"k"] == b"old"
        with pytest.raises(sillstore.ReadOnlyError):
            reader.table("t")[b"k"] = b"new"


def test_a_relative_directory_stays_put(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    with Store("store") as store:
        monkeypatch.chdir("store")
        store.checkpoint(1)
    with Store(".") as store:
        assert len(store.checkpoints()) == 1


def test_troubles_with_the_disk(tmp_path: Path) -> None:
    with pytest.raises(sillstore.NotFoundError):
        Store(tmp_path / "none", create=False)
    with pytest.raises(OSError, match="no/parent") as raised:
        Store(tmp_path / "no/parent")
    assert pickle.loads(pickle.dumps(raised.value)).errno == errno.ENOENT
    with Pool(1 << 20, disk_bytes=2 << 20, workers=0) as pool:
        store = Store(tmp_path, pool)
        noise = random.Random(1).randbytes
        with pytest.raises(sillstore.FullError):
            store.table("t", key=int).put_many(range(4000), [noise(1000) for _ in range(4000)])
        store.checkpoint(1)
        assert 1 << 20 < store.stats().disk_bytes <= pool.stats().disk_bytes <= 2 << 20
    largest = max(tmp_path.iterdir(), key=lambda path: path.stat().st_size)
    largest.write_bytes(bytes(largest.stat().st_size))
    with pytest.raises(sillstore.CorruptError, match=largest.name):
        Store(tmp_path, verify=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: Pool(0), sillstore.InvalidError, "memory"),
        (lambda s: Pool(-1), OverflowError, "negative"),
        (lambda s: Pool(workers=2**32 + 1), OverflowError, "32 bits"),
        (lambda s: Store("x", s), TypeError, "expected a Pool"),
        (lambda s: Store(""), sillstore.InvalidError, "empty"),
        (lambda s: Store("a\0b"), ValueError, "null"),
        (lambda s: s.restore(-1), sillstore.InvalidError, "at least 0"),
        (lambda s: s.table("a/b"), sillstore.InvalidError, "slash"),
        (lambda s: s.collection("", List.of(int)), sillstore.InvalidError, "empty"),
        (lambda s: s.table(b"t"), TypeError, "a name is a str"),
        (lambda s: sillstore.Top(limit=0), sillstore.InvalidError, "at least 1"),
        (lambda s: sillstore.Aggregate(**{**vars(TALLY), "create": 0}), TypeError, "functions"),
        (lambda s: s.windows("w", Tumbling(5), Count(), early=2), TypeError, "Trigger"),
        (lambda s: s.table("t" * 2000), sillstore.LimitError, "name"),
        (lambda s: s.table("t", value=dict), TypeError, "Codec"),
        (lambda s: s.table("t", time=float), TypeError, "int or datetime"),
        (lambda s: s.table("t", bucket=timedelta(1)), TypeError, "time=datetime"),
        (lambda s: s.table("t", time=datetime, bucket=5), TypeError, "timedelta"),
        (lambda s: s.collection("c", List), TypeError, r"List\.of"),
        (lambda s: s.collection("c", List.of(int), ttl=0), sillstore.InvalidError, "positive"),
        (
            lambda s: s.collection("c", List.of(int), bucket=1, ttl=1),
            sillstore.InvalidError,
            "one of bucket and ttl",
        ),
        (lambda s: s.windows("w", 5, Count()), TypeError, "shape"),
        (lambda s: s.windows("w", Tumbling(0), Count()), sillstore.InvalidError, "size"),
        (lambda s: s.windows("w", Tumbling(5), Count), TypeError, "measure"),
        (lambda s: s.windows("w", Tumbling(5), (Count(),) * 257), sillstore.LimitError, "256"),
        (lambda s: s.windows("w", Tumbling(5), Count(), mode=""), sillstore.InvalidError, "mode"),
        (
            lambda s: s.windows("w", Tumbling(5), Count(), late=Trigger(count=0)),
            sillstore.InvalidError,
            "count",
        ),
    ],
)
def test_a_wrong_argument_is_named_and_makes_nothing(
    store: Store, call: Any, error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        call(store)
    assert store.names() == []
