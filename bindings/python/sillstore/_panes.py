"""Panes: the results of windows, one by one or as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeAlias

from ._variables import K, T, V

Timing: TypeAlias = Literal["on time", "late", "early"]


class Pane(NamedTuple, Generic[K, V, T]):
    """The result for one key in the window [start, end)."""

    key: K
    start: T
    end: T
    value: V
    timing: Timing
    number: int
    """How many panes this key and window have had before, retractions aside."""
    retraction: bool
    """It takes back the earlier pane that it repeats."""


@dataclass(frozen=True, kw_only=True)
class PaneColumns(Generic[K, V, T]):
    """Some panes, with a column for each field of `Pane`. `numpy.asarray` takes any of them.

    Int keys and times, and a measure's results that are all int64 or all float, are not copied.
    """

    keys: Sequence[K]
    starts: Sequence[T]
    ends: Sequence[T]
    values: Sequence[V]
    timings: Sequence[Timing]
    numbers: Sequence[int]
    retractions: Sequence[bool]

    def __len__(self) -> int:
        return len(self.keys)
