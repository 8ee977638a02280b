"""Tables: a value for each key and time."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Generic, NamedTuple, Self, TypeVar, overload

from . import _native
from ._codecs import Codec, encode_column
from ._mapping import ScannedMapping
from ._pages import rows_of
from ._times import Scale
from ._variables import K, T, V

_Default = TypeVar("_Default")

# SILL_SCAN_*
_BACKWARD = 0x1
_ACROSS_BUCKETS = 0x2
_ADDRESSES_ONLY = 0x4


class Entry(NamedTuple, Generic[K, V, T]):
    """What `Table.scan` yields."""

    key: K
    time: T
    value: V


class Table(ScannedMapping[K, V], Generic[K, V, T]):
    """A sorted mapping. It is that of time 0; `at` gives the mapping of any other.

    Get one from `Store.table`.
    """

    def __init__(
        self, handle: _native.Handle, key: Codec[K], value: Codec[V], scale: Scale[T], time: int = 0
    ) -> None:
        self._handle = handle
        self._key = key
        self._value = value
        self._scale: Scale[T] = scale
        self._time = time

    def at(self, time: T) -> Self:
        """The entries of that time, such as the end of a window."""
        return type(self)(
            self._handle, self._key, self._value, self._scale, self._scale.ticks(time)
        )

    def __getitem__(self, key: K) -> V:
        stored = _native.table_get(self._handle, self._time, self._key.encode(key))
        if stored is None:
            raise KeyError(key)
        return self._value.decode(stored)

    @overload
    def get(self, key: K, /) -> V | None: ...
    @overload
    def get(self, key: K, /, default: V | _Default) -> V | _Default: ...
    def get(self, key: K, /, default: object = None) -> object:
        stored = _native.table_get(self._handle, self._time, self._key.encode(key))
        return default if stored is None else self._value.decode(stored)

    def __contains__(self, key: Any) -> bool:
        return _native.table_get(self._handle, self._time, self._key.encode(key)) is not None

    def __setitem__(self, key: K, value: V) -> None:
        _native.table_put(
            self._handle, self._time, self._key.encode(key), self._value.encode(value)
        )

    def __delitem__(self, key: K) -> None:
        if key not in self:
            raise KeyError(key)
        _native.table_delete(self._handle, self._time, self._key.encode(key))

    def __iter__(self) -> Iterator[K]:
        return (self._key.decode(key) for key, _, _ in self._rows(_ADDRESSES_ONLY))

    def __reversed__(self) -> Iterator[K]:
        return (self._key.decode(key) for key, _, _ in self._rows(_ADDRESSES_ONLY | _BACKWARD))

    def __len__(self) -> int:
        """It counts the keys by reading them."""
        return sum(1 for _ in self._rows(_ADDRESSES_ONLY))

    def __bool__(self) -> bool:
        return any(self._rows(_ADDRESSES_ONLY))

    def clear(self) -> None:
        """Deletes the entries of this time."""
        _native.table_delete_range(self._handle, (self._time, self._time, b"", None))

    def get_many(self, keys: Iterable[K]) -> list[V | None]:
        """The value of each key in a column, or None. It reads without the GIL."""
        found = _native.table_get_many(self._handle, self._time, encode_column(self._key, keys))
        decode = self._value.decode
        return [None if stored is None else decode(stored) for stored in found]

    def put_many(self, keys: Iterable[K], values: Iterable[V]) -> None:
        """Writes two columns, in order and without the GIL."""
        columns = encode_column(self._key, keys), encode_column(self._value, values)
        _native.table_put_many(self._handle, self._time, *columns)

    def scan(
        self,
        start: K | None = None,
        stop: K | None = None,
        *,
        since: T | None = None,
        until: T | None = None,
        reverse: bool = False,
    ) -> Iterator[Entry[K, V, T]]:
        """The entries with keys in [start, stop) and times in [since, until), by key and time."""
        bounds = (
            *self._scale.bounds(since, until),
            b"" if start is None else self._key.encode(start),
            None if stop is None else self._key.encode(stop),
        )
        flags = _ACROSS_BUCKETS | (_BACKWARD if reverse else 0)
        return (
            Entry(self._key.decode(key), self._scale.time(time), self._value.decode(value))
            for key, time, value in rows_of(
                partial(_native.table_scan, self._handle, bounds, flags)
            )
        )

    def purge(self, until: T) -> None:
        """Ends every time before `until`, for good, at a cost for each file rather than entry."""
        _native.table_purge(self._handle, self._scale.ticks(until))

    def _rows(self, flags: int) -> Iterator[tuple[bytes, int, bytes]]:
        bounds = (self._time, self._time, b"", None)
        return rows_of(partial(_native.table_scan, self._handle, bounds, flags))

    def _scan_items(self) -> Iterator[tuple[K, V]]:
        return ((self._key.decode(key), self._value.decode(v)) for key, _, v in self._rows(0))
