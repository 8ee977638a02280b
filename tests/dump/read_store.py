"""Usage: read_store.py DIR ID OUTPUT

Reads a checkpoint (-1 is the current one) by docs/format.md alone, checking every
hash, fence and filter on the way, and writes it as a dump. It holds it all in memory.
"""

import bisect
import ctypes
import functools
import operator
import sys
from collections import namedtuple
from pathlib import Path

lmdb = ctypes.CDLL("liblmdb.so")
lz4 = ctypes.CDLL("liblz4.so")
xxhash = ctypes.CDLL("libxxhash.so")
xxhash.XXH3_64bits_withSeed.argtypes = ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64
xxhash.XXH3_64bits_withSeed.restype = ctypes.c_uint64

WORD = 2**64
Record = namedtuple("Record", "group key time field resets first_item items")
RunFormat = namedtuple("RunFormat", "table_name base_time time_major")


def hash_of(data, seed=0):
    return xxhash.XXH3_64bits_withSeed(data, len(data), seed)


def signed(number):
    return (number + WORD // 2) % WORD - WORD // 2


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def more(self):
        return self.at < len(self.data)

    def take(self, size):
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size : self.at]

    def u(self, bits):
        return int.from_bytes(self.take(bits // 8), "little")

    def n(self):
        byte = self.u(8)
        return byte if byte < 128 else byte - 128 + 128 * self.n()

    def z(self):
        number = self.n()
        return -(number + 1) // 2 if number % 2 else number // 2

    def sized(self):
        return self.take(self.n())


def open_envelope(path, magic):
    """Gives the body, and the hash that ends the file."""
    data = path.read_bytes()
    assert data[:16] == magic + b"\1\0\0\0\x09\0\x08L"
    assert hash_of(data[:-8]) == Reader(data[-8:]).u(64)
    return Reader(data[16:-8]), hash_of(data[:-8])


def open_manifest(directory, wanted_id):
    catalog, _ = open_envelope(directory / "CATALOG", b"SILL-CAT")
    _, _, _, unfinished, count = (catalog.u(32) for _ in range(5))
    current = catalog.u(64)
    kept = [[catalog.u(64) for _ in range(4)] for _ in range(count)]
    assert not unfinished and not catalog.more()
    _, token, _, expected_hash = [
        k for k in kept if (k[1] == current if wanted_id < 0 else k[0] == wanted_id)
    ][-1]
    body, found_hash = open_envelope(directory / f"{token:016x}.manifest", b"SILL-MAN")
    assert found_hash == expected_hash
    return body


class LmdbValue(ctypes.Structure):
    _fields_ = ("size", ctypes.c_size_t), ("data", ctypes.c_void_p)


def read_packs(path):
    no_subdir, read_only, no_lock, next_pair = 0x4000, 0x20000, 0x400000, 8
    environment, transaction, cursor = (ctypes.c_void_p() for _ in range(3))
    database, key, value = ctypes.c_uint(), LmdbValue(), LmdbValue()
    ref = ctypes.byref
    flags = no_subdir | read_only | no_lock
    assert not lmdb.mdb_env_create(ref(environment))
    assert not lmdb.mdb_env_open(environment, bytes(path), flags, 0)
    assert not lmdb.mdb_txn_begin(environment, None, read_only, ref(transaction))
    assert not lmdb.mdb_dbi_open(transaction, None, 0, ref(database))
    assert not lmdb.mdb_cursor_open(transaction, database, ref(cursor))
    packs = {}
    while not lmdb.mdb_cursor_get(cursor, ref(key), ref(value), next_pair):
        position = int.from_bytes(ctypes.string_at(key.data, key.size), "big")
        packs[position] = ctypes.string_at(value.data, value.size)
    lmdb.mdb_cursor_close(cursor)
    lmdb.mdb_txn_abort(transaction)
    lmdb.mdb_env_close(environment)
    return packs


def check_skeleton(data, origin, number):
    trailer = Reader(data[-256:])
    extents = [(trailer.u(32), trailer.u(32)) for _ in range(31)]
    skeleton = b"".join(data[offset : offset + size] for offset, size in extents)
    name = origin.to_bytes(8, "little") + number.to_bytes(8, "little")
    assert trailer.u(64) == hash_of(name + skeleton + data[-256:-8])


class RunFile:
    def __init__(self, directory, manifest):
        origin, number = manifest.u(64), manifest.n()
        path = directory / f"{origin:016x}-{number:06x}.run"
        data = path.read_bytes()
        assert (len(data), hash_of(data)) == (manifest.n(), manifest.u(64))
        check_skeleton(data, origin, number)
        self.first_stamp = origin + (number << 32)
        self.packs = read_packs(path)
        self.positions = sorted(self.packs)

    def at(self, position):
        start = self.positions[bisect.bisect_right(self.positions, position) - 1]
        return Reader(self.packs[start][position - start :])


def read_record(reader, run_format):
    flags, key = reader.u(8), reader.sized()
    group = reader.n() if flags & 0x02 else 0
    time = signed(run_format.base_time + (reader.z() if flags & 0x04 else 0))
    field = reader.sized() if flags & 0x08 else b""
    first_item, items = 0, [reader.sized()] if flags & 0x10 else []
    if flags & 0x20:
        first_item, count = reader.n(), reader.u(16)
        packed = Reader(reader.take(reader.u(32)))
        items = [packed.sized() for _ in range(count)]
    return Record(group, key, time, field, flags & 0x01, first_item, items)


def fence_of(record):
    return record._replace(resets=0, items=[])


def read_block(blocks, stamp, run_format):
    stored_hash, sizes = blocks.u(64), blocks.take(8)
    data, size = blocks.take(Reader(sizes).u(32)), Reader(sizes[4:]).u(32)
    assert stored_hash == hash_of(sizes + data) ^ stamp % WORD
    if size != len(data):
        room = ctypes.create_string_buffer(size)
        assert lz4.LZ4_decompress_safe(data, room, len(data), size) == size
        data = room.raw
    reader, records = Reader(data), []
    while reader.more():
        records.append(read_record(reader, run_format))
    return records


def abbreviate(fence, shared, run_format):
    time = (fence.time + 2**63).to_bytes(8, "big") if run_format.time_major else b""
    joined = fence.group.to_bytes(2, "big") + time + fence.key + bytes(shared + 4)
    return int.from_bytes(joined[shared : shared + 4], "big")


def filter_holds(key_filter, record, run_format):
    seed = record.group + (record.time << 16 if run_format.time_major else 0)
    h = hash_of(record.key, seed % WORD)
    line = Reader(key_filter)
    line.take(32 * ((h >> 32) * (len(key_filter) // 32) >> 32))
    mixed = h * 0x9E3779B97F4A7C15 % WORD
    words = [line.u(32) for _ in range(8)]
    assert functools.reduce(operator.xor, words) == 0xFFFFFFFF
    return all(words[w] >> (mixed >> (24 + 5 * w) & 31) & 1 for w in range(7))


def read_segment(file, table, run_format):
    position, count, shared, *sizes = (table.n() for _ in range(6))
    segment = file.at(position)
    blocks, index, key_filter = (segment.take(size) for size in sizes)
    assert table.u(64) == hash_of(index + key_filter)
    blocks, index, records = Reader(blocks), Reader(index), []
    abbreviations = [index.u(32) for _ in range(count)]
    offsets = [(index.u(32), index.u(32)) for _ in range(count)]
    for abbreviation, offset in zip(abbreviations, offsets):
        assert offset == (blocks.at, index.at - 12 * count)
        block = read_block(blocks, file.first_stamp + position + blocks.at, run_format)
        assert read_record(index, run_format) == fence_of(block[0])
        assert abbreviation == abbreviate(block[0], shared, run_format)
        records += block
    assert not blocks.more() and read_record(table, run_format) == fence_of(records[0])
    assert all(filter_holds(key_filter, record, run_format) for record in records)
    return records


def read_part(file, index, fence, run_format):
    directory = file.at(2**62)
    assert directory.take(12) == b"SILL-RUN\1\0\0\0" and index < directory.u(32)
    directory.take(40 * index)
    assert directory.u(64) == hash_of(run_format.table_name)
    assert signed(directory.u(64)) == run_format.base_time
    table = Reader(file.at(directory.u(64)).take(directory.u(32)))
    count = directory.u(32)
    assert directory.u(64) == hash_of(table.data)
    records = [r for _ in range(count) for r in read_segment(file, table, run_format)]
    assert not fence or read_record(Reader(fence), run_format) == fence_of(records[0])
    return records


def address_of(record, run_format):
    if run_format.time_major:
        return record.group, record.time, record.key, record.field
    return record.group, record.key, record.time, record.field


def read_bucket(manifest, files, run_format, horizons):
    """Gives its entries in order, each as a record with all its items."""
    entries = {}
    for _ in range(manifest.n()):
        _estimates = manifest.n(), manifest.n(), manifest.n()
        first_time = signed(run_format.base_time + manifest.z())
        last_time = signed(first_time + manifest.z())
        groups = range(manifest.n(), manifest.n() + 1)
        records = []
        for _ in range(manifest.n()):
            file, index, fence = files[manifest.n()], manifest.n(), manifest.sized()
            records += read_part(file, index, fence, run_format)
        addresses = [address_of(record, run_format) for record in records]
        assert addresses == sorted(addresses)
        for address, record in zip(addresses, records):
            assert first_time <= record.time <= last_time
            if record.group in groups and record.time >= horizons[record.group]:
                if record.resets or address not in entries:
                    entries[address] = fence_of(record)
                entries[address].items.extend(record.items)
    return [entries[address] for address in sorted(entries) if entries[address].items]


def read_shares(manifest, owned):
    """Gives a value for each group."""
    shares, values, first = (
        Reader(manifest.sized()),
        dict.fromkeys(owned, b""),
        owned[0],
    )
    while shares.more():
        end = shares.u(32)
        values.update(dict.fromkeys(range(first, end), shares.sized()))
        first = end
    return values


def n(number):
    return (
        bytes([number])
        if number < 128
        else bytes([number % 128 + 128]) + n(number // 128)
    )


def z(number):
    return n(2 * number if number >= 0 else -2 * number - 1)


def sized(data):
    return n(len(data)) + data


def dump_shares(values):
    for group, value in values.items():
        if values.get(group + 1) != value:
            yield n(group + 1) + value


def dump_table(manifest, files, owned):
    name, combiner = manifest.sized(), manifest.sized()
    metadata = read_shares(manifest, owned)
    flags, rule, span, lowest = manifest.n(), manifest.n(), manifest.n(), manifest.z()
    horizons = {
        group: max(lowest, signed(Reader(value).u(64))) if value else lowest
        for group, value in read_shares(manifest, owned).items()
    }
    yield sized(name) + sized(combiner) + n(flags) + n(rule) + n(span)
    yield from dump_shares({g: z(horizons[g]) + sized(metadata[g]) for g in owned})
    for _ in range(manifest.n()):
        number, _count = manifest.z(), manifest.n()
        run_format = RunFormat(name, max(number * span, -(2**63)), flags & 1)
        for entry in read_bucket(manifest, files, run_format, horizons):
            assert number == (entry.time // span if span else 0)
            yield n(1) + n(entry.group) + z(entry.time)
            yield sized(entry.key) + sized(entry.field)
            yield n(2).join(sized(item) for item in entry.items)
    yield n(0)


def dump_checkpoint(directory, wanted_id):
    manifest = open_manifest(directory, wanted_id)
    head = [manifest.n() for _ in range(4)]
    owned = range(head[2], head[3])
    yield from map(n, head)
    yield from dump_shares(
        {g: sized(v) for g, v in read_shares(manifest, owned).items()}
    )
    files = [RunFile(directory, manifest) for _ in range(manifest.n())]
    for _ in range(manifest.n()):
        yield from dump_table(manifest, files, owned)
    assert not manifest.more()
    yield n(0)


def framed(contents):
    pieces = [contents[at : at + 65536] for at in range(0, len(contents), 65536)]
    frames = [len(piece).to_bytes(4, "little") + piece for piece in [*pieces, b""]]
    last_hash = 0
    for covered in [b"SILL-DMP\1\0\0\0", *frames]:
        last_hash = hash_of(covered, last_hash)
        yield covered + last_hash.to_bytes(8, "little")


if __name__ == "__main__":
    contents = b"".join(dump_checkpoint(Path(sys.argv[1]), int(sys.argv[2])))
    Path(sys.argv[3]).write_bytes(b"".join(framed(contents)))
