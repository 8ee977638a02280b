"""Which windows an event falls in, and when they fire."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeAlias

from ._times import Duration, Scale, scale_of


class _Grid(NamedTuple):
    """As in sill_windows_options."""

    kind: int
    flags: int = 0
    size: int = 0
    slide: int = 0
    offset: int = 0
    gap: int = 0


@dataclass(frozen=True)
class Global:
    """One window that holds every time."""

    def _grid(self, scale: Scale[Any]) -> _Grid:
        return _Grid(0)


@dataclass(frozen=True)
class Tumbling:
    """Windows that follow each other. One starts at `offset` past time 0, or past 1970 in UTC."""

    size: Duration
    _: KW_ONLY
    offset: Duration | None = None

    def _grid(self, scale: Scale[Any]) -> _Grid:
        return _Grid(1, size=scale.span(self.size), offset=scale.span(self.offset))


@dataclass(frozen=True)
class Sliding:
    """Windows of `size`, one starting every `slide`."""

    size: Duration
    slide: Duration
    _: KW_ONLY
    offset: Duration | None = None

    def _grid(self, scale: Scale[Any]) -> _Grid:
        size, slide, offset = map(scale.span, (self.size, self.slide, self.offset))
        return _Grid(2, size=size, slide=slide, offset=offset)


@dataclass(frozen=True)
class Sessions:
    """A key's bursts of events. Each ends after a silence of `gap`."""

    gap: Duration
    _: KW_ONLY
    merge_touching: bool = False
    """Whether a silence of exactly `gap` goes on with the session, as it does in Flink."""

    def _grid(self, scale: Scale[Any]) -> _Grid:
        return _Grid(3, flags=bool(self.merge_touching), gap=scale.span(self.gap))


Shape: TypeAlias = Global | Tumbling | Sliding | Sessions


@dataclass(frozen=True, kw_only=True)
class Trigger:
    """Fires a key's window for the events since its last pane, once any condition holds."""

    count: int | None = None
    """There are this many of them."""
    delay: Duration | None = None
    """The clock is more than this past the first of them."""
    period: Duration | None = None
    """The clock has reached a multiple of this since the first of them."""

    def _conditions(self, scale: Scale[Any]) -> tuple[int, int, int]:
        count = scale_of(int).length("count", self.count)
        return count, scale.length("delay", self.delay), scale.length("period", self.period)
