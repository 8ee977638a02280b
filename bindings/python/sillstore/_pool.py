"""Pools."""

from dataclasses import dataclass

from . import _native
from ._closing import Closing
from ._errors import InvalidError

_NO_WORKERS = 0x1


@dataclass(frozen=True, kw_only=True)
class PoolStats:
    """Those of all of a pool's stores together."""

    memory_bytes: int
    memory_bytes_peak: int
    disk_bytes: int
    stalls: int
    """Times that a call had to spill, or wait for a spill, before going on."""


class Pool(Closing):
    """One memory budget, and the threads that spill for it. Any number of stores can share one.

    At `memory_bytes` state spills to disk. At seven eighths of `disk_bytes`, writes raise
    FullError. With no workers, all spilling happens inside the calls.
    """

    def __init__(
        self, memory_bytes: int = 256 << 20, *, disk_bytes: int | None = None, workers: int = 1
    ) -> None:
        if 0 in (memory_bytes, disk_bytes):  # The library would take it for a default.
            raise InvalidError("memory_bytes and disk_bytes must be at least 1 MiB, not 0")
        flags = 0 if workers else _NO_WORKERS
        self._handle = _native.pool_open(flags, workers, memory_bytes, disk_bytes or 0)

    def stats(self) -> PoolStats:
        return PoolStats(**_native.pool_stats(self._handle))
