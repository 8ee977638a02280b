"""Nothing that a caller does may crash or hang the interpreter."""

import contextlib
import copy
import gc
import operator
import pickle
import random
import threading
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import sillstore
from sillstore import (
    Accumulator,
    Aggregate,
    ClosedError,
    Count,
    Global,
    GoneError,
    InvalidError,
    List,
    NotFoundError,
    Pool,
    Store,
)
from support import TALLY, run_python


class Everything:
    """One object of each kind, and a call for each way into the library."""

    def __init__(self, directory: Path) -> None:
        self.pool = pool = Pool(1 << 20)
        self.store = store = Store(directory, pool)
        table = store.table("table", key=int)
        lists = store.collection("lists", List.of(int))
        pairs = store.collection("pairs", sillstore.SetMultimap.of(int, int))
        totals = store.collection("totals", Accumulator.of(TALLY))
        counts = store.windows("counts", sillstore.Tumbling(10), Count(), key=int)
        tallies = store.windows("tallies", sillstore.Sessions(3), TALLY, key=int)
        timers = store.timers("timers", key=int)
        self.pending = store.begin_checkpoint(0)
        many = np.arange(300)
        self.calls: list[Callable[[int], object]] = [
            lambda n: table.put_many(many + n, [bytes(500)] * len(many)),
            lambda n: (table.get(n), table.get_many(many)),
            lambda n: table.setdefault(n, b""),
            lambda n: list(table.scan(n, n + 50)),
            lambda n: table.clear(),
            lambda n: table.purge(-n),
            lambda n: lists[b""].extend(range(50)),
            lambda n: lists[b""][-30:],
            lambda n: lists[b""].clear(),
            lambda n: pairs[b""].add_all(n % 3, range(20)),
            lambda n: list(pairs[b""].scan(1)),
            lambda n: pairs[b""].discard_all(n % 9),
            lambda n: totals[b""].add(),
            lambda n: totals[b""].get(),
            lambda n: counts.add_many(many, many + n),
            lambda n: counts.advance(n),
            lambda n: list(counts.fire()),
            lambda n: list(counts.fire_many()),
            lambda n: tallies.add(n % 7, n),
            lambda n: tallies.add_many(many[:20], many[:20] + n),
            lambda n: tallies.advance(n),
            lambda n: list(tallies.fire()),
            lambda n: timers.set(n % 7, n),
            lambda n: (timers.get(0), timers.next_alarm, list(timers.fire(n - 9))),
            lambda n: store.checkpoint(n + 1),
            lambda n: store.commit(n),
            lambda n: store.checkpoints(),
            lambda n: store.stats(),
            lambda n: store.collection(f"new{n % 3}", List.of(int)),
        ]
        self.upsets: list[Callable[[], object]] = [
            store.restore,
            lambda: store.drop("lists"),
            lambda: store.drop("tallies"),
            self.pending.finish,
            self.pending.close,
            pool.stats,
        ]

    def do_anything(self, rng: random.Random, step: int) -> None:
        with contextlib.suppress(ClosedError, GoneError, InvalidError, NotFoundError):
            if rng.random() < 0.05:
                rng.choice(self.upsets)()
            else:
                rng.choice(self.calls)(step)


@pytest.mark.parametrize("closed", ["pool", "store"])
def test_every_use_after_a_close_raises(tmp_path: Path, closed: str) -> None:
    everything = Everything(tmp_path)
    for _ in range(2):
        getattr(everything, closed).close()
    for call in everything.calls:
        with pytest.raises(ClosedError):
            call(1)
    with pytest.raises(ClosedError):
        everything.pending.finish()
    Store(tmp_path).close()


def test_threads_race_with_each_other_and_with_closes(tmp_path: Path, rng: random.Random) -> None:
    def work(everything: Everything, seed: float, start: threading.Barrier) -> None:
        own = random.Random(seed)
        start.wait()
        for step in range(own.randrange(20, 150)):
            everything.do_anything(own, step)
        (everything.pool if own.random() < 0.5 else everything.store).close()
        with pytest.raises(ClosedError):
            everything.calls[0](0)

    with ThreadPoolExecutor(4) as threads:
        for round in range(12):
            everything, start = Everything(tmp_path / str(round)), threading.Barrier(4)
            for job in [threads.submit(work, everything, rng.random(), start) for _ in range(4)]:
                job.result()
            Store(tmp_path / str(round), verify=True).close()


@pytest.mark.parametrize("aggregate", [Count(), TALLY], ids=["measure", "python"])
def test_threads_lose_no_event(budgeted: Store, aggregate: Any) -> None:
    windows = budgeted.windows("w", Global(), aggregate, key=int)

    def work(_: int) -> None:
        for first in range(0, 5000, 500):
            windows.add_many(np.arange(first, first + 490), np.zeros(490, int))
            for key in range(first + 490, first + 500):
                windows.add(key, 0)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, range(3)))
        windows.finish()
        shares = list(threads.map(lambda _: list(windows.fire()), range(3)))
    panes = sorted((pane.key, pane.value) for share in shares for pane in share)
    assert panes == [(key, 3) for key in range(5000)]


def test_no_checkpoint_loses_a_page_that_is_being_decoded(store: Store) -> None:
    def decode(stored: bytes) -> bytes:
        with pytest.raises(InvalidError, match="would lose"):
            store.checkpoint(2)
        store.restore()
        return stored

    windows = store.windows("w", Global(), Count(), key=sillstore.Codec(bytes, decode))
    windows.add(b"", 0)
    store.checkpoint(1)
    windows.finish()
    assert list(windows.fire()) == []  # Its pane is from before the restore.


def test_a_checkpoint_beside_a_writer_holds_the_panes_or_refuses(store: Store) -> None:
    windows = store.windows("w", sillstore.Tumbling(10), Count(), key=int)
    windows.add_many(range(4000), [0] * 4000)
    windows.advance(10)
    store.checkpoint(0)
    with ThreadPoolExecutor(1) as threads:
        for id in range(1, 21):
            adding = threads.submit(windows.add, 0, 0)  # It moves the due panes to memory.
            time.sleep(id / 50_000)
            with contextlib.suppress(InvalidError):
                store.checkpoint(id)
            adding.result()
            store.restore()
            assert sum(map(len, windows.fire_many())) == 4000
            store.restore()


def test_checkpoints_and_restores_fall_between_other_threads_calls(store: Store) -> None:
    items = store.collection("c", List.of(int))[b""]
    windows = store.windows("w", sillstore.Sessions(5), Count(), key=int)
    keys = np.arange(600)
    stop = threading.Event()

    def write() -> None:
        while not stop.is_set():
            items.clear()
            items.extend(keys)
            windows.add_many(keys, keys)

    with ThreadPoolExecutor(1) as threads:
        writer = threads.submit(write)
        try:
            for id in range(25):
                time.sleep(id / 10_000)
                if id % 5 == 4:
                    store.restore()
                else:
                    store.checkpoint(id)
        finally:
            stop.set()
        writer.result()
    for checkpoint in store.checkpoints():
        store.restore(checkpoint.id)
        batches, rest = divmod(len(items), 600)  # A restore may have undone a clear.
        assert (list(items), rest) == (list(range(600)) * batches, 0)
        windows.finish()
        counts = [count for panes in windows.fire_many() for count in panes.values]
        assert counts == counts[:1] * 600


def test_a_buffer_cannot_be_resized_during_a_batch(store: Store) -> None:
    column = array("q", range(600))

    def resize() -> None:
        with pytest.raises(BufferError):
            column.extend(range(100_000))

    assert store.windows("w", Global(), during_add(resize), key=int).add_many(column, column) == []
    assert column.pop() == 599


def test_a_batch_lets_other_threads_run(tmp_path: Path) -> None:
    # With no forced switches, the other thread runs only if the call gives up the GIL.
    code = """
        import array, sys, threading, sillstore
        store = sillstore.Store("store")
        windows = store.windows("w", sillstore.Global(), sillstore.Count(), key=int)
        table = store.table("t", key=int, value=int)
        column = array.array("q", range(20_000))
        sys.setswitchinterval(1000)
        for batch in windows.add_many, table.put_many, lambda keys, _: table.get_many(keys):
            go, ran = threading.Event(), []
            threading.Thread(target=lambda: ran.append(go.wait())).start()
            go.set()
            print(any((batch(column, column), ran)[1] for _ in range(2000)))
    """
    assert run_python(code, tmp_path).split() == ["True"] * 3


def during_add(action: Callable[[], object]) -> Aggregate[int]:
    def add(count: int) -> int:
        action()
        return count + 1

    return Aggregate("meddler", int, create=int, add=add, merge=operator.add)


def test_an_aggregate_cannot_call_back_in(tmp_path: Path) -> None:
    everything = Everything(tmp_path)
    store, pending = everything.store, everything.pending

    def meddle() -> None:
        for call in everything.calls:
            with pytest.raises(InvalidError, match="must not use Sill"):
                call(1)
        for upset in (*everything.upsets, store.close, everything.pool.close):
            with pytest.raises(InvalidError, match="must not use Sill"):
                upset()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.windows("w", Global(), during_add(meddle)).add(b"", 0)
    pending.finish()


def test_objects_may_die_inside_an_aggregate(tmp_path: Path) -> None:
    with Pool() as pool:
        store = Store(tmp_path / "one", pool)
        doomed = [store.begin_checkpoint(1), Store(tmp_path / "two", pool)]
        assert store.windows("w", Global(), during_add(doomed.clear)).add(b"", 0)
        store.checkpoint(1)
        Store(tmp_path / "two").close()


@pytest.mark.parametrize("broken", ["create", "add", "merge"])
@pytest.mark.parametrize("fault", [lambda *_: 1 // 0, lambda *_: "text"], ids=["raises", "lies"])
def test_an_aggregates_exception_comes_through(store: Store, broken: str, fault: Any) -> None:
    aggregate = Aggregate(**{**vars(TALLY), broken: fault})
    windows = store.windows("w", Global(), aggregate)
    store.checkpoint(0)
    with pytest.raises((ZeroDivisionError, TypeError), match=r"by zero|'str' object"):
        for id in (1, 2):
            windows.add(b"", 0)
            store.checkpoint(id)
        windows.finish()
        list(windows.fire())
    store.restore(0)
    assert windows.watermark is None


def test_an_argument_may_close_the_store_as_it_is_read(store: Store) -> None:
    class Closer:
        def __index__(self) -> int:
            store.close()
            return 1

    windows = store.windows("w", Global(), sillstore.Sum())
    with pytest.raises(ClosedError):
        windows.add(b"", 0, Closer())


def test_a_store_lives_as_long_as_anything_of_it(tmp_path: Path) -> None:
    table = copy.copy(Store(tmp_path, Pool()).table("t"))
    gc.collect()
    table[b"k"] = b"v"
    assert dict(table) == {b"k": b"v"}
    with pytest.raises(TypeError, match="pickle"):
        pickle.dumps(table)
    del table
    Store(tmp_path).close()


def test_a_store_needs_no_collector_to_close(tmp_path: Path) -> None:
    gc.disable()
    try:
        Store(tmp_path).windows("w", Global(), TALLY).add(b"", 0)
        Store(tmp_path).close()
    finally:
        gc.enable()


def test_a_cycle_through_an_aggregate_is_collected(tmp_path: Path) -> None:
    def abandon() -> None:
        store = Store(tmp_path)
        store.windows("w", Global(), during_add(lambda: store)).add(b"", 0)

    abandon()
    gc.collect()
    Store(tmp_path).close()
