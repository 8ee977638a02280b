"""What pools, stores and pending checkpoints have in common."""

from typing import Self

from . import _native


class Closing:
    _handle: _native.Handle

    def close(self) -> None:
        """Ends this and all that was opened from it, once other threads' calls have returned.

        It saves nothing. Closing again does no harm, and any other use raises ClosedError.
        """
        self._handle.close()

    def __enter__(self) -> Self:
        self._handle.check()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
