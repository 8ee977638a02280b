"""What a collection holds for one key. Each is a way into the store, and holds no items itself."""

import operator
import sys
from collections.abc import Iterable, Iterator, MutableSet, Sequence
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar, overload

from . import _columns, _native
from ._aggregates import Aggregate, AnyAggregate, Measure, Measures, plan_of
from ._codecs import Codec, Stored, codec_of, key_codec_of
from ._collection import Kind
from ._mapping import ScannedMapping
from ._pages import rows_of
from ._times import Scale, scale_of
from ._variables import K, T, V

_A = TypeVar("_A")
_B = TypeVar("_B")

# Key, value, position and subkey, as in sill_item.
Item: TypeAlias = tuple[bytes, bytes, int] | tuple[bytes, bytes, int, bytes]

_ONLY_ITEM = (b"", b"", 0)


class Container:
    def __init__(
        self, handle: _native.Handle, scope: tuple[bytes, int], scale: Scale[Any], parts: Any
    ) -> None:
        self._handle = handle
        self._scope = scope
        self._scale = scale
        self._parts = parts

    def __len__(self) -> int:
        return _native.collection_count(self._handle, self._scope, None)

    def clear(self) -> None:
        """Removes everything."""
        _native.collection_clear(self._handle, self._scope, None)

    def _add(self, items: Iterable[Item]) -> None:
        _native.collection_add(self._handle, self._scope, tuple(items))

    def _get(self, item: Item) -> tuple[Any, ...]:
        return _native.collection_get(self._handle, self._scope, item)

    def _put(self, item: Item) -> bool:
        return _native.collection_put(self._handle, self._scope, item)

    def _remove(self, item: Item) -> bool:
        return _native.collection_remove(self._handle, self._scope, item)

    def _read(
        self, selection: tuple[int, int] | bytes | None = None
    ) -> Iterator[tuple[bytes, bytes, int, bytes]]:
        """The items from one position through another, or those of one key."""
        return rows_of(partial(_native.collection_read, self._handle, self._scope, selection))


class _OfValues(Container, Generic[V]):
    @property
    def _codec(self) -> Codec[V]:
        codec: Codec[V] = self._parts[-1]
        return codec


class Value(_OfValues[V]):
    """One value, or none."""

    @staticmethod
    def of(value: Stored[_A]) -> "Kind[Value[_A]]":
        return Kind(Value, 0, (value,), (codec_of(value),))

    @overload
    def get(self) -> V | None: ...
    @overload
    def get(self, default: _A) -> V | _A: ...
    def get(self, default: object = None) -> object:
        found = self._get(_ONLY_ITEM)
        return self._codec.decode(*found) if found else default

    def set(self, value: V) -> None:
        self._put((b"", self._codec.encode(value), 0))


class Accumulator(Container, Generic[V]):
    """An aggregate of all that was added. Adding reads nothing."""

    @overload
    @staticmethod
    def of(aggregate: Measure[_A] | Aggregate[_A]) -> "Kind[Accumulator[_A]]": ...
    @overload
    @staticmethod
    def of(aggregate: Measures) -> "Kind[Accumulator[tuple[Any, ...]]]": ...
    @staticmethod
    def of(aggregate: AnyAggregate) -> "Kind[Accumulator[Any]]":
        plan = plan_of(aggregate)
        return Kind(
            Accumulator, 1, plan.types, (aggregate, plan.decode, plan.needs_time), plan.spec
        )

    def add(self, *values: object, time: Any = None) -> None:
        """Folds in one event. First, Last and Collect need its `time`, and go by that."""
        _, _, needs_time = self._parts
        if time is None and needs_time:
            raise TypeError("First, Last and Collect go by time, not by arrival, so give time=")
        ticks = 0 if time is None else self._scale.ticks(time)
        _native.collection_fold(self._handle, self._scope, ticks, *values)

    @overload
    def get(self) -> V | None: ...
    @overload
    def get(self, default: _A) -> V | _A: ...
    def get(self, default: object = None) -> object:
        """The result, or `default` if nothing was added."""
        found = self._get(_ONLY_ITEM)
        if not found:
            return default
        _, decode, _ = self._parts
        return found[0] if decode is None else decode(*found)


class List(_OfValues[V], Sequence[V]):
    """A sequence that grows at its end. It gives up its items only all at once."""

    @staticmethod
    def of(value: Stored[_A]) -> "Kind[List[_A]]":
        return Kind(List, 2, (value,), (codec_of(value),))

    def append(self, value: V) -> None:
        self._add([(b"", self._codec.encode(value), 0)])

    def extend(self, values: Iterable[V]) -> None:
        encode = self._codec.encode
        self._add((b"", encode(value), 0) for value in _columns.objects(values))

    @overload
    def __getitem__(self, index: int) -> V: ...
    @overload
    def __getitem__(self, index: slice) -> list[V]: ...
    def __getitem__(self, index: int | slice) -> V | list[V]:
        if isinstance(index, slice):
            return self._slice(range(len(self))[index])
        found = self._get((b"", b"", self._position(index)))
        if not found:
            raise IndexError("list index out of range")
        return self._codec.decode(*found)

    def __setitem__(self, index: int, value: V) -> None:
        item = (b"", self._codec.encode(value), self._position(index))
        if not self._put(item):
            raise IndexError("list assignment index out of range")

    def __iter__(self) -> Iterator[V]:
        decode = self._codec.decode
        return (decode(value) for _, value, _, _ in self._read())

    def _position(self, index: int) -> int:
        index = operator.index(index)
        return min(max(index + len(self), -1) if index < 0 else index, sys.maxsize)

    def _slice(self, wanted: range) -> list[V]:
        if not wanted:
            return []
        first, last = sorted((wanted[0], wanted[-1]))
        decode = self._codec.decode
        values = [decode(value) for _, value, at, _ in self._read((first, last)) if at in wanted]
        return values if wanted.step > 0 else values[::-1]


class Map(Container, ScannedMapping[K, V]):
    """A sorted mapping."""

    _parts: tuple[Codec[K], Codec[V]]

    @staticmethod
    def of(key: Stored[_A], value: Stored[_B]) -> "Kind[Map[_A, _B]]":
        return Kind(Map, 3, (key, value), (key_codec_of(key), codec_of(value)))

    def __getitem__(self, key: K) -> V:
        keys, values = self._parts
        found = self._get((keys.encode(key), b"", 0))
        if not found:
            raise KeyError(key)
        return values.decode(*found)

    def __setitem__(self, key: K, value: V) -> None:
        keys, values = self._parts
        self._put((keys.encode(key), values.encode(value), 0))

    def __delitem__(self, key: K) -> None:
        keys, _ = self._parts
        if not self._remove((keys.encode(key), b"", 0)):
            raise KeyError(key)

    def __iter__(self) -> Iterator[K]:
        keys, _ = self._parts
        return (keys.decode(key) for key, _, _, _ in self._read())

    def _scan_items(self) -> Iterator[tuple[K, V]]:
        keys, values = self._parts
        return ((keys.decode(key), values.decode(value)) for key, value, _, _ in self._read())


class Set(_OfValues[V], MutableSet[V]):
    """A sorted set. Operators such as `&` give a built-in set."""

    @staticmethod
    def of(value: Stored[_A]) -> "Kind[Set[_A]]":
        return Kind(Set, 5, (value,), (key_codec_of(value),))

    def add(self, value: V) -> None:
        self._add([(self._codec.encode(value), b"", 0)])

    def update(self, values: Iterable[V]) -> None:
        encode = self._codec.encode
        self._add((encode(value), b"", 0) for value in _columns.objects(values))

    def discard(self, value: V) -> None:
        self._remove((self._codec.encode(value), b"", 0))

    def __contains__(self, value: Any) -> bool:
        return bool(self._get((self._codec.encode(value), b"", 0)))

    def __iter__(self) -> Iterator[V]:
        decode = self._codec.decode
        return (decode(key) for key, _, _, _ in self._read())

    @classmethod
    def _from_iterable(cls, values: Iterable[_A]) -> set[_A]:
        return set(values)


class Timeline(_OfValues[V], Generic[V, T]):
    """Values by time, and those of one time in the order added. It yields (time, value)."""

    _parts: tuple[Scale[T], Codec[V]]

    @staticmethod
    def of(time: type[T], value: Stored[_A]) -> "Kind[Timeline[_A, T]]":
        return Kind(Timeline, 8, (time, value), (scale_of(time), codec_of(value)))

    def add(self, time: T, value: V) -> None:
        scale, codec = self._parts
        self._add([(b"", codec.encode(value), scale.ticks(time))])

    def scan(self, since: T | None = None, until: T | None = None) -> Iterator[tuple[T, V]]:
        """Those in [since, until)."""
        scale, codec = self._parts
        items = self._read(scale.bounds(since, until))
        return ((scale.time(ticks), codec.decode(value)) for _, value, ticks, _ in items)

    def clear(self, since: T | None = None, until: T | None = None) -> None:
        """Removes those in [since, until)."""
        scale, _ = self._parts
        _native.collection_clear(self._handle, self._scope, scale.bounds(since, until))

    def __iter__(self) -> Iterator[tuple[T, V]]:
        return self.scan()
