"""Timers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

from . import _native
from ._codecs import Codec
from ._times import Scale
from ._variables import K, T


@dataclass(frozen=True, kw_only=True)
class Timer(Generic[K, T]):
    """One that has fired."""

    key: K
    id: str
    time: T


class Timers(Generic[K, T]):
    """A timer for each key and id. They read no clock: `fire` is told the time.

    Get them from `Store.timers`.
    """

    def __init__(self, handle: _native.Handle, key: Codec[K], scale: Scale[T]) -> None:
        self._handle = handle
        self._key = key
        self._scale: Scale[T] = scale

    def set(self, key: K, time: T, *, id: str = "") -> None:
        """Replaces any timer with that key and id."""
        _native.timers_set(self._handle, *self._name(key, id), self._scale.ticks(time))

    def get(self, key: K, *, id: str = "") -> T | None:
        """The time that it is set for, if it is."""
        return self._time(_native.timers_get(self._handle, *self._name(key, id)))

    def discard(self, key: K, *, id: str = "") -> None:
        _native.timers_delete(self._handle, *self._name(key, id))

    def fire(self, now: T) -> Iterator[Timer[K, T]]:
        """Those at or before `now`, by time, key and id. Each is removed only as it is yielded, so
        the loop may set and discard others, take a checkpoint, or stop."""
        return self._due(self._scale.ticks(now))

    @property
    def next_alarm(self) -> T | None:
        """The time of the earliest, or None if there is none."""
        return self._time(_native.timers_next(self._handle))

    def _due(self, now: int) -> Iterator[Timer[K, T]]:
        while (fired := _native.timers_fire(self._handle, now)) is not None:
            key, id, ticks = fired
            yield Timer(key=self._key.decode(key), id=id.decode(), time=self._scale.time(ticks))

    def _name(self, key: K, id: str) -> tuple[bytes, bytes]:
        if not isinstance(id, str):
            raise TypeError(f"a timer's id is a str, not {id!r}")
        return self._key.encode(key), id.encode()

    def _time(self, ticks: int | None) -> T | None:
        return None if ticks is None else self._scale.time(ticks)
