"""Times and durations. The library counts ticks: the ints themselves, or microseconds."""

import operator
import sys
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, Generic, TypeAlias

from . import _columns
from ._errors import InvalidError
from ._variables import T

Duration: TypeAlias = int | timedelta

TICKS_MIN = -(2**63)
TICKS_MAX = 2**63 - 1

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Scale(Generic[T]):
    """One type of time."""

    ticks: Callable[[T], int]
    time: Callable[[int], T]
    _duration_ticks: Callable[[Any], int]
    _buffer: Callable[[Any], "memoryview[Any] | None"]

    def span(self, duration: Duration | None) -> int:
        return 0 if duration is None else self._duration_ticks(duration)

    def length(self, name: str, duration: Duration | None) -> int:
        """A span for an option to which the library would take 0 to mean None."""
        ticks = self.span(duration)
        if duration is not None and ticks <= 0:
            raise InvalidError(f"{name} must be positive or None, not {duration!r}")
        return ticks

    def column(self, times: Iterable[T]) -> _columns.Column:
        view = self._buffer(times)
        if view is None:
            return memoryview(array("q", map(self.ticks, _columns.objects(times))))
        return view

    def bounds(self, since: T | None, until: T | None) -> tuple[int, int]:
        """The first and the last tick of [since, until)."""
        first = TICKS_MIN if since is None else self.ticks(since)
        last = TICKS_MAX if until is None else self.ticks(until) - 1
        return (first, last) if first <= last else (1, 0)


def _datetime_ticks(time: datetime) -> int:
    if not isinstance(time, datetime):
        raise TypeError(f"expected a datetime, since this has time=datetime, not {time!r}")
    if time.utcoffset() is None:
        raise InvalidError(f"{time!r} has no time zone; give it one, such as datetime.UTC")
    return (time - _EPOCH) // _TICK


@lru_cache(maxsize=256)  # Neighbouring panes share their bounds.
def _datetime_of(ticks: int) -> datetime:
    try:
        return _EPOCH + ticks * _TICK
    except OverflowError:
        return (datetime.min if ticks < 0 else datetime.max).replace(tzinfo=UTC)


def _timedelta_ticks(duration: timedelta) -> int:
    if not isinstance(duration, timedelta):
        raise TypeError(f"expected a timedelta, since this has time=datetime, not {duration!r}")
    return max(TICKS_MIN, min(duration // _TICK, TICKS_MAX))


def _int_ticks(duration: int) -> int:
    if isinstance(duration, timedelta):
        raise TypeError("a timedelta needs time=datetime")
    return operator.index(duration)


def _datetime64_buffer(column: object) -> "memoryview[Any] | None":
    times = _columns.numpy_array(column)
    if times is None or times.dtype.kind != "M":
        return None
    if len(times):
        _check_datetime64(times.min())
        _check_datetime64(times.max())
    return _columns.numbers(times.astype("=M8[us]", copy=False).view("=i8"), int)


def _check_datetime64(time: Any) -> None:
    if time != time:
        raise InvalidError("a column of times holds NaT")
    # NumPy wraps around in silence. Only a coarser unit can, and those convert back exactly.
    is_coarser = sys.modules["numpy"].can_cast(time.dtype, "M8[us]")
    if is_coarser and time.astype("M8[us]").astype(time.dtype) != time:
        raise OverflowError(f"{time} does not fit in 64 bits of microseconds; is its unit right?")


_SCALES: dict[object, Scale[Any]] = {
    int: Scale(operator.index, operator.index, _int_ticks, lambda c: _columns.numbers(c, int)),
    datetime: Scale(_datetime_ticks, _datetime_of, _timedelta_ticks, _datetime64_buffer),
}


def scale_of(time: type[T]) -> Scale[T]:
    if time not in _SCALES:
        raise TypeError(f"times are int or datetime, not {time!r}")
    return _SCALES[time]
