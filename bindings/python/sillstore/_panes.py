"""Panes, and those that the library has handed out but the caller has yet to get."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import repeat
from operator import length_hint
from typing import Any, Generic, Literal, NamedTuple, TypeAlias

from ._variables import K, T, V

Timing: TypeAlias = Literal["on time", "late", "early"]

_TIMINGS: tuple[Timing, ...] = ("on time", "late", "early")  # As in sill_timing.

# A list for each field of Pane.
Page: TypeAlias = list[list[Any]]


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


class _Reader:
    """Makes each pane of a decoded page as it is asked for, without running bytecode. So readers
    on several threads get each once, and the garbage collector never sees a page of them."""

    def __init__(self, page: Page) -> None:
        self._keys, starts, ends, values, timings, numbers, retractions = page
        self._keys_left = iter(self._keys)
        named = map(_TIMINGS.__getitem__, timings)
        rows = zip(self._keys_left, starts, ends, values, named, numbers, retractions, strict=False)
        make: Any = tuple.__new__
        self.panes: Iterator[Any] = map(make, repeat(Pane), rows)

    def __bool__(self) -> bool:
        return length_hint(self._keys_left) > 0

    def stop(self) -> None:
        self._keys.clear()


class Outbox:
    """Pages in the order in which they were fired. One that fails to decode stays."""

    def __init__(self, *decoders: Callable[[Any], object] | None) -> None:
        """Takes the decoders of the first fields, with None for those that need none."""
        self._decoders = decoders
        self._readers: deque[_Reader] = deque()
        self._pages: deque[Page] = deque()

    def __bool__(self) -> bool:
        return bool(self._pages) or any(self._readers.copy())

    def put(self, page: Page) -> None:
        if page[0]:
            self._pages.append(page)

    def next_panes(self) -> Iterator[Any] | None:
        """The rest of the first page, if there is one."""
        for reader in self._readers.copy():
            if reader:
                return reader.panes
            with suppress(ValueError):  # Another thread was faster.
                self._readers.remove(reader)
        try:
            page = self._pages.popleft()
        except IndexError:
            return None
        try:
            reader = _Reader(self._decode(page))
        except BaseException:
            self._pages.appendleft(page)
            raise
        self._readers.append(reader)
        return reader.panes

    def clear(self) -> None:
        self._pages.clear()
        for reader in self._readers.copy():
            reader.stop()

    def _decode(self, page: Page) -> Page:
        decoded = page.copy()
        for field, decode in enumerate(self._decoders):
            if decode is not None:
                decoded[field] = [decode(item) for item in page[field]]
        return decoded
