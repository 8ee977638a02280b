"""The names in a store, and the one object that is open for each.

The library allows one handle for an operator. So a name is opened once, and stays open until the
store closes or the name leaves it. The tables of an operator are called NAME/PART.

The guard keeps other threads out, but a finaliser or a signal handler may come in at any point.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from . import _native, _types
from ._errors import FullError, InvalidError, LockedError, NotFoundError
from ._guard import Guard
from ._table import Table
from ._windows import Windows

_Opener: TypeAlias = Callable[[], _native.Handle]


class _Opened(NamedTuple):
    arguments: object
    types: str
    opener: _Opener
    state: Any


class Registry:
    def __init__(self, store: _native.Handle) -> None:
        self.guard = Guard(store)
        self._store = store
        self._opened: dict[str, _Opened] = {}
        self._inherited = self._stems()  # Without those made since, which are open.

    def names(self) -> list[str]:
        with self.guard.lock():
            return sorted({stem.removesuffix("/") for stem in self._stems()})

    def open(
        self,
        name: str,
        arguments: object,
        types: str,
        opener: _Opener,
        sort: type[Any],
        *parts: object,
    ) -> Any:
        """Gives sort(opener(), *parts), or the one that it gave for equal arguments before."""
        if not isinstance(name, str):
            raise TypeError(f"a name is a str, not {name!r}")
        if "/" in name:
            raise InvalidError(f'the name "{name}" holds a slash')
        with self.guard.lock():
            if name not in self._opened:
                self._check_new(name, sort)
                state = sort(self._open_typed(name, types, opener), *parts)
                self._opened[name] = _Opened(arguments, types, opener, state)
            opened = self._opened[name]
        if (type(opened.state), opened.arguments) != (sort, arguments):
            raise InvalidError(f'"{name}" is open already, with other arguments')
        return opened.state

    def drop(self, name: str) -> None:
        with self.guard.lock():
            if not self._drop_tables(name):
                raise NotFoundError(f'the store has nothing called "{name}"')
            self._inherited -= {name, name + "/"}
            self._close(name)
            with suppress(FullError):  # What stays behind is never read.
                _types.forget(self._store, name)

    def restore(self, id: int) -> None:
        with self.guard.lock():
            _native.store_restore(self._store, id)
            for _, windows in self._windows():
                windows._outbox.clear()
            self._inherited = self._stems()
            for name, opened in self._opened.copy().items():
                if not self._fits(name, opened):
                    self._close(name)

    def begin_checkpoint(self, id: int, metadata: bytes) -> _native.Handle:
        with self.guard.lock():
            for name, windows in self._windows():
                if windows._outbox:
                    raise InvalidError(
                        f'the windows "{name}" have panes in memory that a checkpoint would lose; '
                        "run fire() to its end first"
                    )
            return _native.checkpoint_begin(self._store, id, metadata)

    def _check_new(self, name: str, sort: type[Any]) -> None:
        if (groups := _native.store_stats(self._store)[0]) != 1:
            raise InvalidError(f"the store has {groups} key groups, and Python reads only 1")
        # To the library NAME and NAME/PART are strangers, so it would make the other one, empty.
        stored = self._inherited & {name, name + "/"}
        if stored and _stem(name, sort) not in stored:
            raise InvalidError(f'"{name}" is {"not " if sort is Table else ""}a table')

    def _open_typed(self, name: str, types: str, opener: _Opener) -> _native.Handle:
        is_new = not self._inherited & {name, name + "/"}
        handle = opener()
        try:
            if is_new:
                _types.record(self._store, name, types)
            else:
                _check_types(name, _types.find(self._store, name), types)
        except BaseException:
            handle.close()
            if is_new:
                self._drop_tables(name)
            raise
        return handle

    def _fits(self, name: str, opened: _Opened) -> bool:
        """Whether what now has its name was made with the same options and types."""
        if _stem(name, type(opened.state)) not in self._inherited:
            return False
        try:
            with suppress(LockedError):  # What an operator's second opening gets, if they are.
                opened.opener().close()
            _check_types(name, _types.find(self._store, name), opened.types)
        except InvalidError:
            return False
        return True

    def _drop_tables(self, name: str) -> bool:
        """Whether there were any."""
        tables = [table for table in self._tables() if table.partition("/")[0] == name]
        for table in tables:
            _native.store_drop_table(self._store, table)
        return bool(tables)

    def _tables(self) -> Iterator[str]:
        for index in count():
            if (table := _native.store_table_at(self._store, index)) is None:
                return
            if table != _types.TABLE_NAME:
                yield table

    def _stems(self) -> set[str]:
        """NAME for each table, and NAME/ for each operator."""
        return {"".join(table.partition("/")[:2]) for table in self._tables()}

    def _windows(self) -> list[tuple[str, Windows[Any, Any, Any]]]:
        opened = self._opened.copy().items()
        return [(name, one.state) for name, one in opened if isinstance(one.state, Windows)]

    def _close(self, name: str) -> None:
        if (opened := self._opened.pop(name, None)) is not None:
            opened.state._handle.close()


def _check_types(name: str, had: str | None, wanted: str) -> None:
    if had not in (None, wanted):
        raise InvalidError(f'"{name}" was made with "{had}", not "{wanted}"')


def _stem(name: str, sort: type[Any]) -> str:
    return name if sort is Table else name + "/"
