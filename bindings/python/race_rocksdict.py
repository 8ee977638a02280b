"""Times a windowed count on sillstore and on rocksdict, and checks that they agree.

Each contender counts the same events by key in tumbling windows. After each window's events it
reads the counts out, in the order of the keys, and frees them. None makes anything durable.
"""

import argparse
import gc
import statistics
import struct
import sys
import tempfile
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import rocksdict
import sillstore
from numpy.typing import ArrayLike, NDArray

MEMORY_BYTES = 16 << 20
BATCH_EVENTS = 10_000

# A key and its value in RocksDB.
ROW = np.dtype([("start", ">i8"), ("key", ">i8"), ("count", ">i4")])

# The number of keys, and of windows that the events fall in.
WORKLOADS = {"hot": (10_000, 4), "spilling": (1_000_000, 1)}


@dataclass(frozen=True)
class Batch:
    """Events of one window, in the form that suits each contender."""

    keys: NDArray[np.int64]
    times: NDArray[np.int64]
    key_list: list[int]
    time_list: list[int]


@dataclass(frozen=True)
class Stream:
    window_size: int
    batches_by_window: list[list[Batch]]


def make_stream(events: int, key_count: int, window_count: int) -> Stream:
    """One event for each tick, out of order within its window."""
    rng = np.random.default_rng(1)
    size = events // window_count
    windows = []
    for start in range(0, size * window_count, size):
        cuts = range(BATCH_EVENTS, size, BATCH_EVENTS)
        keys = np.split(rng.integers(key_count, size=size), cuts)
        times = np.split(start + rng.permutation(size), cuts)
        windows.append(
            [Batch(k, t, k.tolist(), t.tolist()) for k, t in zip(keys, times, strict=True)]
        )
    return Stream(size, windows)


Add = Callable[[Batch], object]
# Appends the start, key and count of all that ends by the given time.
Fire = Callable[[int, "array[int]"], None]


def append_columns(output: "array[int]", *columns: ArrayLike) -> None:
    output.frombytes(np.stack(columns, axis=1, dtype=np.int64).tobytes())


@contextmanager
def sill(directory: str, size: int, batched: bool) -> Iterator[tuple[Add, Fire]]:
    with sillstore.Store(directory, sillstore.Pool(MEMORY_BYTES)) as store:
        windows = store.windows("counts", sillstore.Tumbling(size), sillstore.Count(), key=int)

        def add_singly(batch: Batch) -> None:
            for key, tick in zip(batch.key_list, batch.time_list, strict=True):
                windows.add(key, tick)

        def add_at_once(batch: Batch) -> None:
            windows.add_many(batch.keys, batch.times)

        def fire_singly(watermark: int, output: "array[int]") -> None:
            windows.advance(watermark)
            for pane in windows.fire():
                output.extend((pane.start, pane.key, pane.value))

        def fire_at_once(watermark: int, output: "array[int]") -> None:
            windows.advance(watermark)
            for panes in windows.fire_many():
                append_columns(output, panes.starts, panes.keys, panes.values)

        yield (add_at_once, fire_at_once) if batched else (add_singly, fire_singly)


def open_rocksdb(directory: str) -> rocksdict.Rdict:
    """With raw bytes, no log, filters, and Sill's memory: half for writes, half for reads."""
    table = rocksdict.BlockBasedOptions()
    table.set_block_cache(rocksdict.Cache(MEMORY_BYTES // 2))
    table.set_bloom_filter(10, False)
    options = rocksdict.Options(raw_mode=True)
    options.set_block_based_table_factory(table)
    options.set_compression_type(rocksdict.DBCompressionType.lz4())
    options.set_write_buffer_size(MEMORY_BYTES // 4)
    options.set_max_write_buffer_number(2)
    options.set_memtable_prefix_bloom_ratio(0.05)
    options.set_memtable_whole_key_filtering(True)
    options.set_allow_concurrent_memtable_write(False)
    options.set_inplace_update_support(True)
    database = rocksdict.Rdict(directory, options)
    unlogged = rocksdict.WriteOptions()
    unlogged.disable_wal = True  # type: ignore[method-assign,assignment]
    database.set_write_options(unlogged)
    return database


@contextmanager
def rocks(directory: str, size: int, batched: bool) -> Iterator[tuple[Add, Fire]]:
    """rocksdict has no merge operator, so a count is read, raised and written back."""
    database = open_rocksdb(directory)
    address = struct.Struct(">QQ")
    pack, to_int = address.pack, int.from_bytes

    def add_singly(batch: Batch) -> None:
        for key, tick in zip(batch.key_list, batch.time_list, strict=True):
            place = pack(tick - tick % size, key)
            database[place] = (to_int(database.get(place) or b"") + 1).to_bytes(4)

    def add_at_once(batch: Batch) -> None:
        """NumPy counts the batch first, so each key is read and written once, in order."""
        both, counts = np.unique(batch.times // size << 32 | batch.keys, return_counts=True)
        pairs = np.column_stack(((both >> 32) * size, both & 0xFFFFFFFF))
        places = pairs.astype(">u8").view("V16").ravel().tolist()
        found = database.get(places)
        assert found is not None
        writes = rocksdict.WriteBatch(raw_mode=True)
        for place, before, count in zip(places, found, counts.tolist(), strict=True):
            writes[place] = (to_int(before or b"") + count).to_bytes(4)
        database.write(writes)

    def fire_singly(watermark: int, output: "array[int]") -> None:
        first, stop = pack(watermark - size, 0), pack(watermark, 0)
        for place, count in database.items(from_key=first):
            if place >= stop:  # type: ignore[operator]
                break
            output.extend((*address.unpack(place), to_int(count)))  # type: ignore[arg-type]
        database.delete_range(first, stop)

    def fire_at_once(watermark: int, output: "array[int]") -> None:
        """NumPy decodes the rows, so no bytecode runs for each."""
        first, stop = pack(watermark - size, 0), pack(watermark, 0)
        parts: Iterator[Any] = chain.from_iterable(database.items(from_key=first))
        while page := b"".join(islice(parts, 2 * BATCH_EVENTS)):
            rows = np.frombuffer(page, ROW)
            due = rows[rows["start"] < watermark]
            append_columns(output, due["start"], due["key"], due["count"])
            if len(due) < len(rows):
                break
        database.delete_range(first, stop)

    try:
        yield (add_at_once, fire_at_once) if batched else (add_singly, fire_singly)
    finally:
        database.close()


CONTENDERS = {
    "rocksdict per call": (rocks, False),
    "sillstore per call": (sill, False),
    "rocksdict batched": (rocks, True),
    "sillstore batched": (sill, True),
}


def run(contender: str, stream: Stream) -> tuple[float, "array[int]"]:
    """The seconds from the first event to the last count, and the output."""
    engine, batched = CONTENDERS[contender]
    output = array("q")
    with (
        tempfile.TemporaryDirectory() as directory,
        engine(directory, stream.window_size, batched) as (add, fire),
    ):
        began = time.perf_counter()
        for number, batches in enumerate(stream.batches_by_window, 1):
            for batch in batches:
                add(batch)
            fire(number * stream.window_size, output)
        return time.perf_counter() - began, output


def compare(workload: str, events: int, rounds: int) -> None:
    stream = make_stream(events, *WORKLOADS[workload])
    gc.freeze()  # Or the collector would walk the input while the clock runs.
    events = stream.window_size * len(stream.batches_by_window)
    seconds: dict[str, list[float]] = {contender: [] for contender in CONTENDERS}
    expected = array("q")
    for _ in range(rounds):
        for contender in CONTENDERS:
            took, output = run(contender, stream)
            seconds[contender].append(took)
            expected = expected or output
            if output != expected or sum(output[2::3]) != events:
                sys.exit(f"{workload}: {contender} gave other counts")
    median = {contender: statistics.median(taken) for contender, taken in seconds.items()}
    print(f"{workload}: {events:,} events, {len(expected) // 3:,} counts, the same from all")
    for contender, took in median.items():
        print(
            f"  {contender:20}{took / events * 1e9:7.0f} ns/event"
            f"{median['rocksdict per call'] / took:7.1f}x rocksdict per call"
            f"{median['rocksdict batched'] / took:7.1f}x rocksdict batched"
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench python", description=__doc__)
    parser.add_argument("--workload", choices=WORKLOADS, help="only this one")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="to take the median of")
    arguments = parser.parse_args()
    if arguments.events < 4 or arguments.rounds < 1:
        parser.error("give at least 4 events and 1 round")
    for workload in [arguments.workload] if arguments.workload else WORKLOADS:
        compare(workload, arguments.events, arguments.rounds)


if __name__ == "__main__":
    main()
