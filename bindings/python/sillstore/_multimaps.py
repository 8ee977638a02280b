"""The containers that hold several items under one key."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Generic, TypeVar

from . import _columns, _native
from ._codecs import Codec, Stored, codec_of, key_codec_of
from ._collection import Kind
from ._containers import Container, Item
from ._mapping import ScannedMapping

_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")


def _pair(pair: object) -> tuple[Any, Any]:
    if not isinstance(pair, tuple) or len(pair) != 2:  # A str of two letters would unpack too.
        raise TypeError(f"expected a tuple of two, not {pair!r}")
    return pair


class _Grouped(Container, Generic[_A]):
    _parts: tuple[Codec[Any], ...]

    def count(self, key: _A) -> int:
        """How many items that key has. It reads them."""
        return _native.collection_count(self._handle, self._scope, self._parts[0].encode(key))

    def discard_all(self, key: _A) -> None:
        """Removes every item of that key."""
        _native.collection_clear(self._handle, self._scope, self._parts[0].encode(key))


class TwoKeyMap(_Grouped[_A], ScannedMapping[tuple[_A, _B], _C], Generic[_A, _B, _C]):
    """A sorted mapping of pairs (key, subkey), which can be read and cleared by key alone."""

    @staticmethod
    def of(key: Stored[_A], subkey: Stored[_B], value: Stored[_C]) -> "Kind[TwoKeyMap[_A, _B, _C]]":
        parts = key_codec_of(key), key_codec_of(subkey), codec_of(value)
        return Kind(TwoKeyMap, 4, (key, subkey, value), parts)

    def __getitem__(self, pair: tuple[_A, _B]) -> _C:
        found = self._get(self._item(pair))
        if not found:
            raise KeyError(pair)
        value: _C = self._parts[2].decode(*found)
        return value

    def __setitem__(self, pair: tuple[_A, _B], value: _C) -> None:
        self._put(self._item(pair, self._parts[2].encode(value)))

    def __delitem__(self, pair: tuple[_A, _B]) -> None:
        if not self._remove(self._item(pair)):
            raise KeyError(pair)

    def __iter__(self) -> Iterator[tuple[_A, _B]]:
        keys, subkeys, _ = self._parts
        return ((keys.decode(key), subkeys.decode(subkey)) for key, _, _, subkey in self._read())

    def scan(self, key: _A) -> Iterator[tuple[_B, _C]]:
        """Each (subkey, value) of that key."""
        keys, subkeys, values = self._parts
        items = self._read(keys.encode(key))
        return ((subkeys.decode(subkey), values.decode(value)) for _, value, _, subkey in items)

    def _scan_items(self) -> Iterator[tuple[tuple[_A, _B], _C]]:
        keys, subkeys, values = self._parts
        return (
            ((keys.decode(key), subkeys.decode(subkey)), values.decode(value))
            for key, value, _, subkey in self._read()
        )

    def _item(self, pair: tuple[_A, _B], value: bytes = b"") -> Item:
        keys, subkeys, _ = self._parts
        key, subkey = _pair(pair)
        return keys.encode(key), value, 0, subkeys.encode(subkey)


class _Multimap(_Grouped[_A], Collection[tuple[_A, _B]], Generic[_A, _B]):
    def add(self, key: _A, value: _B) -> None:
        self._add([self._item(key, value)])

    def add_all(self, key: _A, values: Iterable[_B]) -> None:
        stored, encode = self._parts[0].encode(key), self._parts[1].encode
        self._add((stored, encode(value), 0) for value in _columns.objects(values))

    def discard(self, key: _A, value: _B) -> None:
        """Removes the first such pair, if there is one."""
        self._remove(self._item(key, value))

    def scan(self, key: _A) -> Iterator[_B]:
        """The values of that key."""
        keys, values = self._parts
        return (values.decode(value) for _, value, _, _ in self._read(keys.encode(key)))

    def __contains__(self, pair: object) -> bool:
        return bool(self._get(self._item(*_pair(pair))))

    def __iter__(self) -> Iterator[tuple[_A, _B]]:
        keys, values = self._parts
        return ((keys.decode(key), values.decode(value)) for key, value, _, _ in self._read())

    def _item(self, key: _A, value: _B) -> Item:
        keys, values = self._parts
        return keys.encode(key), values.encode(value), 0


class ListMultimap(_Multimap[_A, _B]):
    """Pairs (key, value), by key and then in the order added. A pair may repeat."""

    @staticmethod
    def of(key: Stored[_A], value: Stored[_B]) -> "Kind[ListMultimap[_A, _B]]":
        return Kind(ListMultimap, 6, (key, value), (key_codec_of(key), codec_of(value)))


class SetMultimap(_Multimap[_A, _B]):
    """Pairs (key, value), sorted, and each at most once."""

    @staticmethod
    def of(key: Stored[_A], value: Stored[_B]) -> "Kind[SetMultimap[_A, _B]]":
        return Kind(SetMultimap, 7, (key, value), (key_codec_of(key), key_codec_of(value)))
