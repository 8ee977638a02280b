"""Reading in pages."""

from collections.abc import Callable, Iterator
from typing import TypeVar

_Row = TypeVar("_Row")

_ROWS_FIRST = 16
_ROWS_MAX = 4096


def rows_of(read: Callable[[int, bytes | None], tuple[list[_Row], bytes | None]]) -> Iterator[_Row]:
    """The rows of read(rows_max, token). Pages start small, since many readers stop early."""
    rows_max, token = _ROWS_FIRST, None
    while True:
        rows, token = read(rows_max, token)
        yield from rows
        if token is None:
            return
        rows_max = min(4 * rows_max, _ROWS_MAX)
