"""The panes that the library has handed out, but the caller has yet to get.

Whoever holds the store's guard finds each pane either in the library or here. So a checkpoint can
tell whether it would lose one, and none from before a restore arrives after it.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from operator import length_hint
from typing import Any, TypeAlias

from . import _native
from ._guard import Guard
from ._panes import Pane

# A column for each field of Pane.
Page: TypeAlias = list[Sequence[Any]]
Decoder: TypeAlias = Callable[[Any], object] | None


class Reader:
    """Makes each pane of a decoded page as it is asked for, without running bytecode. So readers
    on several threads get each once, and the garbage collector never sees a page of them."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._left = iter(page[-1])
        make: Any = tuple.__new__
        rows = zip(*page[:-1], self._left, strict=False)
        self.panes: Iterator[Any] = map(make, repeat(Pane), rows)

    def __bool__(self) -> bool:
        return length_hint(self._left) > 0

    def take_rest(self) -> Page:
        first = len(self._page[0]) - len(list(self._left))
        return [column[first:] for column in self._page]


class Outbox:
    """Pages in the order in which they were fired. One that fails to decode stays."""

    def __init__(
        self, windows: _native.Handle, guard: Guard, key: Decoder, time: Decoder, value: Decoder
    ) -> None:
        self._windows = windows
        self._guard = guard
        self._int_keys = key is _native.decode_int
        self._decoders = key, time, time, value
        self._reader: Reader | None = None
        self._pages: deque[Page] = deque()

    def __bool__(self) -> bool:
        return bool(self._pages or self._reader)

    def take_page(self) -> None:
        with self._guard.lock():
            _native.windows_fire(self._windows, self._int_keys, self._pages.append)

    def next_reader(self) -> Reader | None:
        """The one that has the next due pane, if any is due."""
        while True:
            firing, _, _ = _native.windows_info(self._windows)
            if reader := self._reader:
                return reader
            if self._pages:
                self._read_first_page()
            elif firing:
                self.take_page()
            else:
                return None

    def clear(self) -> None:
        """Under the guard."""
        self._pages.clear()
        if self._reader is not None:
            self._reader.take_rest()

    def _read_first_page(self) -> None:
        try:
            page = self._pages[0]
        except IndexError:  # Another thread was faster.
            return
        reader = Reader(self._decode(page))  # It runs the caller's code, so without the guard.
        with self._guard.lock():
            if self._pages and self._pages[0] is page and not self._reader:
                self._reader = reader
                self._pages.popleft()

    def _decode(self, page: Page) -> Page:
        decoded = page.copy()
        for field, decode in enumerate(self._decoders):
            is_done = field == 0 and not isinstance(page[0], list)  # An array of int keys.
            if decode is not None and not is_done:
                decoded[field] = [decode(item) for item in page[field]]
        return decoded
