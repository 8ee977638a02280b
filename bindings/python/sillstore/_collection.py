"""Collections: one of _containers or _multimaps for each key and time."""

from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

from . import _native
from ._codecs import Codec
from ._times import Scale
from ._variables import K, T

C = TypeVar("C")  # A container.


@dataclass(frozen=True)
class Kind(Generic[C]):
    """What a collection holds for each key: the result of `Map.of(str, int)` and the like."""

    _container: Any
    _number: int
    """A sill_collection_kind."""
    _types: tuple[object, ...] = field(compare=False)
    """Those that its items are stored as."""
    _parts: tuple[Any, ...]
    """What the container needs beside its place."""
    _aggregate: object = field(default=None, compare=False)
    """For the extension. It follows from the parts."""


class Collection(Generic[C, K, T]):
    """Every key has a container, which is empty until it is written and takes no space while it is.

    These are the containers of time 0; `at` gives those of any other. Get one from
    `Store.collection`.
    """

    __iter__ = None  # Python would otherwise count up through int keys for ever.

    def __init__(
        self, handle: _native.Handle, kind: Kind[C], key: Codec[K], scale: Scale[T], time: int = 0
    ) -> None:
        self._handle = handle
        self._kind = kind
        self._key = key
        self._scale: Scale[T] = scale
        self._time = time

    def at(self, time: T) -> Self:
        """The containers of that time, such as the end of a window."""
        return type(self)(self._handle, self._kind, self._key, self._scale, self._scale.ticks(time))

    def __getitem__(self, key: K) -> C:
        scope = (self._key.encode(key), self._time)
        container: C = self._kind._container(self._handle, scope, self._scale, self._kind._parts)
        return container

    def purge(self, until: T) -> None:
        """Ends every time before `until`, for good, at a cost for each file rather than item."""
        _native.collection_purge(self._handle, self._scale.ticks(until))

    def advance_clock(self, now: T) -> None:
        """Moves the clock that a time to live runs on. It never goes back."""
        _native.collection_advance_clock(self._handle, self._scale.ticks(now))
