"""Memory, descriptors and threads stay flat. Each is measured after a warm-up."""

import contextlib
import ctypes
import gc
import itertools
import os
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import sillstore
from sillstore import Accumulator, Collect, List, Mean, Pool, Store, Sum, Top, Tumbling
from support import TALLY

FULL_SIZE = os.environ.get("SILL_FULL_SIZE") == "1"


class MallocInfo(ctypes.Structure):
    """glibc's mallinfo2, which unlike RSS shows a leak of a few bytes."""

    _fields_ = tuple(
        (name, ctypes.c_size_t)
        for name in ("arena", "_1", "_2", "_3", "mapped", "_5", "_6", "used", "_8", "_9")
    )


mallinfo2 = ctypes.CDLL(None).mallinfo2
mallinfo2.restype = MallocInfo


def usage() -> dict[str, int]:
    gc.collect()
    # They keep thousands of the names that were looked up. Python 3.13 renamed the call.
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    heap = mallinfo2()
    return {
        "heap bytes": heap.used + heap.mapped,
        "objects": sys.getallocatedblocks(),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "threads": len(os.listdir("/proc/self/task")),
    }


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def check_flat(work: Callable[[], None], rounds: int) -> None:
    allowed = {"heap bytes": 64 << 10, "objects": 50, "descriptors": 0, "threads": 0}
    for _ in range(max(rounds // 10, 20)):
        work()
    before, resident = usage(), resident_bytes()
    for _ in range(rounds):
        work()
    for _ in range(100):  # A thread that has been joined may stay listed for a moment.
        growth = {name: amount - before[name] for name, amount in usage().items()}
        if growth["threads"] <= 0:
            break
        time.sleep(0.1)
    print(growth, f"and {resident_bytes() - resident:,} bytes resident")
    assert all(growth[name] <= allowed[name] for name in allowed), growth


def test_reads(tmp_path: Path) -> None:
    with Store(tmp_path, Pool(1 << 20, workers=0)) as store:
        table = store.table("t", key=int)
        table.put_many(range(5000), [os.urandom(1000)] * 5000)
        lists = store.collection("l", List.of(str))
        lists[b""].extend(["x" * 1000] * 20)
        totals = store.collection("a", Accumulator.of((Sum(), Collect(1), Top(1))))
        for word in ("one", "two", "six"):
            totals[b""].add(-(2**63), word * 100, time=0)
        keys = np.arange(0, 5000, 100)

        def read_100() -> None:
            for key in range(0, 6000, 200):
                table.get(key)
            assert len(table.get_many(keys)) + len(list(table.scan(0, 20))) == 70
            assert lists[b""][3] in list(lists[b""])
            assert totals[b""].get() is not None
            with contextlib.suppress(TypeError):
                table.put_many(keys, [b""] * 49 + [None])  # type: ignore[list-item]

        check_flat(read_100, 100_000 if FULL_SIZE else 1000)


def test_events_and_panes(tmp_path: Path) -> None:
    with Store(tmp_path, Pool(workers=0)) as store:
        start, second = datetime(2025, 1, 1, tzinfo=UTC), timedelta(seconds=1)
        means = store.windows("m", Tumbling(1), Mean(), key=int)
        tallies = store.windows("t", Tumbling(second), TALLY, time=datetime)
        timers = store.timers("timers")
        ticks = itertools.count(1000)

        def add_and_fire() -> None:
            tick = next(ticks)
            for key in range(1000, 1005):
                means.add(key, tick, None if key == 1004 and tick % 2 else key / 2)
                tallies.add(b"%d" % key, start + tick * second, [key])
            with contextlib.suppress(TypeError):
                tallies.add(b"%d" % tick, tick)  # type: ignore[arg-type]
            timers.set(b"key", tick, id="some id")
            assert [timer.time for timer in timers.fire(tick)] == [tick]
            means.advance(tick + 1)
            tallies.advance(start + (tick + 1) * second)
            assert len(list(tallies.fire())) == sum(map(len, means.fire_many())) == 5

        check_flat(add_and_fire, 100_000 if FULL_SIZE else 3000)


def test_opening_restoring_and_closing(tmp_path: Path) -> None:
    keys = np.arange(300)

    def cycle() -> None:
        with Store(tmp_path, Pool(1 << 20)) as store:
            sums = store.windows("sums", Tumbling(100), Sum(), key=int)
            tallies = store.windows("tallies", Tumbling(100), TALLY, key=int)
            lists = store.collection("l", List.of(int))
            store.timers("timers").set(b"", 1)
            if store.current_checkpoint() is None:
                sums.add_many(keys, keys, keys)
                store.checkpoint(1, bytes(5000))
            abandoned = store.begin_checkpoint(2)
            lists[b""].extend(keys)
            store.restore(1)
            sums.advance(200)
            assert len(sums.add_many(keys, keys, list(keys))) == 200
            assert len(list(sums.fire())) == 200
            tallies.add_many(keys[:9], keys[:9], keys[:9])
            with contextlib.suppress(sillstore.InvalidError):
                sums.add_many(keys, keys + 500, ["text"] * 300)
            with contextlib.suppress(sillstore.LockedError):
                Store(tmp_path)
        abandoned.close()

    check_flat(cycle, 1000 if FULL_SIZE else 100)
