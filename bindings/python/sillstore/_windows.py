"""The window operator."""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, Literal, TypeAlias

from . import _columns, _native
from ._aggregates import Plan
from ._codecs import Codec, encode_column
from ._guard import Guard
from ._outbox import Outbox
from ._panes import Pane, PaneColumns
from ._times import TICKS_MAX, TICKS_MIN, Scale, scale_of
from ._variables import K, T, V

Mode: TypeAlias = Literal["accumulating", "discarding", "retracting"]

MODES: tuple[Mode, ...] = ("accumulating", "discarding", "retracting")  # As in sill_mode.


class Windows(Generic[K, V, T]):
    """Folds events by key and window. Add events, advance the watermark, and fire.

    Get one from `Store.windows`.
    """

    def __init__(
        self, handle: _native.Handle, guard: Guard, key: Codec[K], plan: Plan, scale: Scale[T]
    ) -> None:
        self._handle = handle
        self._key = key
        self._has_measures = plan.decode is None
        self._scale: Scale[T] = scale
        ticks, time = (None, None) if scale is scale_of(int) else (scale.ticks, scale.time)
        self._outbox = Outbox(handle, guard, key.decode, time, plan.decode)
        self._add = _native.windows_adder(handle, self._outbox.take_page, key.encode, ticks)
        # It hides the method, whose frame would be a good part of a call's time.
        self.add = self._add  # type: ignore[method-assign]

    def add(self, key: K, time: T, /, *values: object) -> bool:
        """Adds one event. Returns False if it was dropped for being too late."""
        return self._add(key, time, *values)

    def add_many(
        self, keys: Iterable[K], times: Iterable[T], /, *values: Iterable[Any]
    ) -> list[int]:
        """Adds events from columns, without the GIL. Returns the indexes of those too late."""
        key_column = encode_column(self._key, keys)
        columns: list[_columns.Column]
        if self._has_measures:
            columns = [_columns.numbers(v, int, float) or _columns.objects(v) for v in values]
        elif values:
            columns = [_columns.rows(values)]
        else:
            columns = [((),) * len(key_column)]
        return _native.windows_add_many(
            self._handle, self._outbox.take_page, key_column, self._scale.column(times), *columns
        )

    def advance(self, watermark: T) -> None:
        """Promises that no more events come before `watermark`. It never goes back."""
        _native.windows_advance(self._handle, self._scale.ticks(watermark))

    def finish(self) -> None:
        """Promises that no more events come at all, which makes every window due."""
        _native.windows_advance(self._handle, TICKS_MAX)

    def advance_clock(self, now: T) -> None:
        """Moves the clock that triggers by delay and period read. It never goes back."""
        _native.windows_advance_clock(self._handle, self._scale.ticks(now))

    def fire(self) -> Iterator[Pane[K, V, T]]:
        """The panes that are due, each once. If you stop early, the next call goes on there."""
        while (reader := self._outbox.next_reader()) is not None:
            yield from reader.panes

    def fire_many(self) -> Iterator[PaneColumns[K, V, T]]:
        """The same panes as `fire`, some thousands at a time, without an object for each."""
        while (reader := self._outbox.next_reader()) is not None:
            keys, starts, ends, values, timings, numbers, retractions = reader.take_rest()
            if keys:  # Or another thread has had them.
                yield PaneColumns(
                    keys=keys,
                    starts=starts,
                    ends=ends,
                    values=values,
                    timings=timings,
                    numbers=numbers,
                    retractions=retractions,
                )

    @property
    def watermark(self) -> T | None:
        """None until the first advance."""
        _, ticks, _ = _native.windows_info(self._handle)
        return None if ticks == TICKS_MIN else self._scale.time(ticks)

    @property
    def next_alarm(self) -> T | None:
        """The clock fires nothing before this. None if no trigger waits for it."""
        _, _, ticks = _native.windows_info(self._handle)
        return None if ticks == TICKS_MAX else self._scale.time(ticks)
