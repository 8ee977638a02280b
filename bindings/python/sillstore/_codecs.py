"""How keys and values become bytes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias

from . import _columns, _native
from ._variables import V


@dataclass(frozen=True)
class Codec(Generic[V]):
    """Stores a type other than bytes, str, int and float.

    Keys are told apart and ordered by their bytes, so equal keys must encode alike.
    """

    encode: Callable[[V], bytes]
    decode: Callable[[bytes], V]


Stored: TypeAlias = type[V] | Codec[V]


def _encode_bytes(data: bytes) -> bytes:
    return data if type(data) is bytes else bytes(memoryview(data))


_BUILT_IN: dict[object, Codec[Any]] = {
    bytes: Codec(_encode_bytes, bytes),
    str: Codec(str.encode, bytes.decode),
    int: Codec(_native.encode_int, _native.decode_int),
    float: Codec(_native.encode_float, _native.decode_float),
}


def codec_of(stored: Stored[V]) -> Codec[V]:
    if isinstance(stored, Codec):
        return stored
    if stored not in _BUILT_IN:
        raise TypeError(f"cannot store {stored!r}: give bytes, str, int, float or a Codec")
    return _BUILT_IN[stored]


def encode_column(codec: Codec[V], column: Iterable[V]) -> _columns.Column:
    for number in (int, float):
        if codec is _BUILT_IN[number] and (view := _columns.numbers(column, number)) is not None:
            return view
    return tuple(map(codec.encode, _columns.objects(column)))
