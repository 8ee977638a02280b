"""The window operator."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, Literal, TypeAlias

from . import _columns, _native
from ._aggregates import Plan
from ._codecs import Codec, encode_column
from ._panes import Outbox, Pane
from ._times import TICKS_MAX, TICKS_MIN, Scale, scale_of
from ._variables import K, T, V

Mode: TypeAlias = Literal["accumulating", "discarding", "retracting"]

MODES: tuple[Mode, ...] = ("accumulating", "discarding", "retracting")  # As in sill_mode.


class Windows(Generic[K, V, T]):
    """Folds events by key and window. Add events, advance the watermark, and fire.

    Get one from `Store.windows`.
    """

    def __init__(self, handle: _native.Handle, key: Codec[K], plan: Plan, scale: Scale[T]) -> None:
        self._handle = handle
        self._key = key
        self._encode_key = key.encode
        self._has_measures = plan.decode is None
        self._scale: Scale[T] = scale
        self._ticks: Callable[[T], int] = scale.ticks
        time = None if scale is scale_of(int) else scale.time
        self._outbox = Outbox(key.decode, time, time, plan.decode)

    def add(self, key: K, time: T, *values: object) -> bool:
        """Adds one event. Returns False if it was dropped for being too late."""
        encode, ticks = self._encode_key, self._ticks  # Calling them as methods is slower.
        while (kept := _native.windows_add(self._handle, encode(key), ticks(time), values)) is None:
            self._take_page()
        return kept

    def add_many(self, keys: Iterable[K], times: Iterable[T], *values: Iterable[Any]) -> list[int]:
        """Adds events from columns, without the GIL. Returns the indexes of those too late."""
        key_column = encode_column(self._key, keys)
        columns: list[_columns.Column]
        if self._has_measures:
            columns = [_columns.numbers(v, int, float) or _columns.objects(v) for v in values]
        elif values:
            columns = [tuple(zip(*map(_columns.objects, values), strict=True))]
        else:
            columns = [((),) * len(key_column)]
        return _native.windows_add_many(
            self._handle, self._take_page, key_column, self._scale.column(times), *columns
        )

    def advance(self, watermark: T) -> None:
        """Promises that no more events come before `watermark`. It never goes back."""
        _native.windows_advance(self._handle, self._ticks(watermark))

    def finish(self) -> None:
        """Promises that no more events come at all, which makes every window due."""
        _native.windows_advance(self._handle, TICKS_MAX)

    def set_clock(self, now: T) -> None:
        """Sets the clock that triggers by delay and period read. It never goes back."""
        _native.windows_advance_clock(self._handle, self._ticks(now))

    def fire(self) -> Iterator[Pane[K, V, T]]:
        """The panes that are due, each once. If you stop early, the next call goes on there."""
        while True:
            while (panes := self._outbox.next_panes()) is not None:
                yield from panes
            firing, _, _ = _native.windows_info(self._handle)
            if not firing:
                return
            self._take_page()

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

    def _take_page(self) -> None:
        self._outbox.put(_native.windows_fire(self._handle))
