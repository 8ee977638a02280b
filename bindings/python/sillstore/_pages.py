"""Reading in pages."""

from collections.abc import Callable, Iterator
from typing import TypeVar

_Row = TypeVar("_Row")

_ROWS_FIRST = 16
_ROWS_MAX = 4096


def rows_of(read: Callable[[int, bytes | None], tuple[list[_Row], bytes | None]]) -> Iterator[_Row]:
    """The rows of read(rows_max, bookmark). Pages start small, since many readers stop early."""
    rows_max, bookmark = _ROWS_FIRST, None
    while True:
        rows, bookmark = read(rows_max, bookmark)
        yield from rows
        if bookmark is None:
            return
        rows_max = min(4 * rows_max, _ROWS_MAX)
