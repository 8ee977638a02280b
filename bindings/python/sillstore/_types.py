"""The types that each name was made with. The library sees only bytes, and cannot tell."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from . import _native
from ._codecs import codec_of
from ._errors import NotFoundError, ReadOnlyError
from ._table import Table
from ._times import scale_of

TABLE_NAME = "/types"  # No name of the caller's holds a slash, or is empty.


def describe(key: object, values: tuple[object, ...], time: object) -> str:
    """Stored, and compared as it is, so it must never change. All of one's own Codecs are alike."""
    key_name, *value_names, time_name = (
        given.__name__ if isinstance(given, type) else "Codec" for given in (key, *values, time)
    )
    listed = f", value={' '.join(value_names)}" if values else ""
    return f"key={key_name}{listed}, time={time_name}"


def find(store: _native.Handle, name: str) -> str | None:
    """None for a name that was not made from Python."""
    try:
        with _table(store) as table:
            return table.get(name)
    except (NotFoundError, ReadOnlyError):  # A read-only store without the table.
        return None


def record(store: _native.Handle, name: str, types: str) -> None:
    with _table(store) as table:
        table[name] = types


def forget(store: _native.Handle, name: str) -> None:
    with _table(store) as table:
        table.pop(name, None)


@contextmanager
def _table(store: _native.Handle) -> Iterator[Table[str, str, int]]:
    with closing(_native.table_open(store, TABLE_NAME, 0)) as handle:
        yield Table(handle, codec_of(str), codec_of(str), scale_of(int))
