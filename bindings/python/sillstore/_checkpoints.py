"""Checkpoints, kept and pending."""

from dataclasses import dataclass

from . import _native
from ._closing import Closing


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """One that a store keeps."""

    id: int
    metadata: bytes
    disk_bytes: int
    """Of all the files that it needs, some of which it may share with others."""


class PendingCheckpoint(Closing):
    """A frozen state that is not durable yet. Closing it gives it up, and loses no data.

    Get one from `Store.begin_checkpoint`.
    """

    def __init__(self, handle: _native.Handle) -> None:
        self._handle = handle

    def finish(self) -> None:
        """Makes it durable, and closes it. Other threads can use the store meanwhile."""
        with self:
            _native.checkpoint_finish(self._handle)
