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


_BUILT_IN: dict[object, Codec[Any]] = {
    bytes: Codec(_native.encode_bytes, bytes),
    str: Codec(_native.encode_str, bytes.decode),
    int: Codec(_native.encode_int, _native.decode_int),
    float: Codec(_native.encode_float, _native.decode_float),
}
_FLOAT_KEY: Codec[Any] = Codec(_native.encode_float_key, _native.decode_float)


def codec_of(stored: Stored[V]) -> Codec[V]:
    if isinstance(stored, Codec):
        return stored
    if stored not in _BUILT_IN:
        raise TypeError(f"cannot store {stored!r}: give bytes, str, int, float or a Codec")
    return _BUILT_IN[stored]


def key_codec_of(stored: Stored[V]) -> Codec[V]:
    """For what is told apart by its bytes, as 0.0 and -0.0 must not be."""
    return _FLOAT_KEY if stored is float else codec_of(stored)


def encode_column(codec: Codec[V], column: Iterable[V]) -> _columns.Column:
    for number in (int, float):
        if codec is _BUILT_IN[number] and (view := _columns.numbers(column, number)) is not None:
            return view
    return tuple(map(codec.encode, _columns.objects(column)))
