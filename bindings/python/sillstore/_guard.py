"""The lock under which a store's names change, and panes move from the library to memory."""

import sys
from threading import RLock

from . import _native
from ._errors import ClosedError


class Guard:
    def __init__(self, store: _native.Handle) -> None:
        self._store = store
        self._lock = RLock()
        self._is_finalizing = sys.is_finalizing  # By then `sys` may have been emptied.

    def lock(self) -> RLock:
        """For `with`. It raises where the lock's holder might never let go."""
        self._store.check()  # In a callback, or in a forked child.
        if self._is_finalizing():
            if not self._lock.acquire(blocking=False):
                raise ClosedError("the store is held by a thread that the interpreter has stopped")
            self._lock.release()
        return self._lock
