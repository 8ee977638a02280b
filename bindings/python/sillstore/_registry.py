"""The names in a store, and the one object that is open for each.

The library allows one handle for an operator. So a name is opened once, and stays open until the
store closes or the name leaves it. The tables of an operator are called NAME/PART.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from . import _native
from ._errors import InvalidError, NotFoundError
from ._windows import Windows

_State = TypeVar("_State")


class _Opened(NamedTuple):
    arguments: object
    state: Any


class Registry:
    def __init__(self, store: _native.Handle) -> None:
        self._store = store
        self._opened: dict[str, _Opened] = {}
        self._lock = RLock()

    def names(self) -> list[str]:
        with self._locked():
            return sorted({table.partition("/")[0] for table in self._tables()})

    def open(self, name: str, arguments: object, make: Callable[[], _State]) -> _State:
        if "/" in name:
            raise InvalidError(f'the name "{name}" holds a slash')
        with self._locked():
            if name not in self._opened:
                if (groups := _native.store_stats(self._store)[0]) != 1:
                    raise InvalidError(
                        f"the store has {groups} key groups, and Python reads only 1"
                    )
                self._opened[name] = _Opened(arguments, make())
            opened = self._opened[name]
            if opened.arguments != arguments:
                raise InvalidError(f'"{name}" is open already, with other arguments')
            state: _State = opened.state
            return state

    def drop(self, name: str) -> None:
        with self._locked():
            tables = [table for table in self._tables() if table.partition("/")[0] == name]
            if not tables:
                raise NotFoundError(f'the store has nothing called "{name}"')
            for table in tables:
                _native.store_drop_table(self._store, table)
            self._close_missing()

    def restore(self, id: int) -> None:
        with self._locked():
            _native.store_restore(self._store, id)
            for _, windows in self._windows():
                windows._outbox.clear()
            self._close_missing()

    def begin_checkpoint(self, id: int, metadata: bytes) -> _native.Handle:
        with self._locked():
            for name, windows in self._windows():
                if windows._outbox:
                    raise InvalidError(
                        f'the windows "{name}" have panes in memory that a checkpoint would lose; '
                        "run fire() to its end first"
                    )
            return _native.checkpoint_begin(self._store, id, metadata)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._store.check()  # First: in a callback or a forked child, the lock might never come.
        with self._lock:
            yield

    def _tables(self) -> Iterator[str]:
        for index in count():
            if (table := _native.store_table_at(self._store, index)) is None:
                return
            yield table

    def _windows(self) -> list[tuple[str, Windows[Any, Any, Any]]]:
        opened = self._opened.items()
        return [(name, state) for name, (_, state) in opened if isinstance(state, Windows)]

    def _close_missing(self) -> None:
        for name in self._opened.keys() - self.names():
            self._opened.pop(name).state._handle.close()
