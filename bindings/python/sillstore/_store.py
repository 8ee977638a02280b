"""Stores."""

import os
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, TypeAlias, overload

from . import _native
from ._aggregates import Aggregate, AnyAggregate, Measure, Measures, plan_of
from ._checkpoints import Checkpoint, PendingCheckpoint
from ._closing import Closing
from ._codecs import Stored, codec_of, key_codec_of
from ._collection import C, Collection, Kind
from ._errors import InvalidError
from ._pool import Pool
from ._registry import Registry
from ._shapes import Shape, Trigger
from ._table import Table
from ._timers import Timers
from ._times import Duration, scale_of
from ._types import describe
from ._variables import K, T, V
from ._windows import MODES, Mode, Windows

_Path: TypeAlias = str | os.PathLike[str]

# SILL_STORE_*
_READ_ONLY = 0x1
_MUST_EXIST = 0x2
_AT_CHECKPOINT = 0x4
_VERIFY = 0x8
_HOLD_FILES = 0x20

_CURRENT = -1

# As defaults. Any, since no one type fits every K, V or T.
_BYTES: Any = bytes
_INT: Any = int


@dataclass(frozen=True, kw_only=True)
class StoreStats:
    """The last three count from the opening of the store."""

    memory_bytes: int
    disk_bytes: int
    files: int
    spills: int
    merges: int
    checkpoints: int


def _encode_path(directory: _Path) -> bytes:
    """Absolute, since the library opens files by name long after this."""
    path = os.fsencode(directory)
    if not path:
        raise InvalidError("the name of the directory is empty")
    return path if os.path.isabs(path) else os.path.join(os.getcwdb(), path)


def _chosen(id: int | None) -> int:
    if id is not None and id < 0:
        raise InvalidError(f"a checkpoint's id is at least 0, not {id}")
    return _CURRENT if id is None else id


class Store(Closing):
    """Tables, collections, windows and timers in a directory. Only a checkpoint survives a close.

    It opens at its current checkpoint, or at the one given. Without a pool it has one of its own.
    A read-only store may be opened beside a writer. `verify` checks every file at once.
    """

    def __init__(
        self,
        directory: _Path,
        pool: Pool | None = None,
        *,
        checkpoint: int | None = None,
        create: bool = True,
        read_only: bool = False,
        verify: bool = False,
    ) -> None:
        if not isinstance(pool, Pool | None):
            raise TypeError(f"expected a Pool, not {pool!r}")
        flags = (
            (_READ_ONLY | _HOLD_FILES if read_only else 0)
            | (0 if create else _MUST_EXIST)
            | (0 if checkpoint is None else _AT_CHECKPOINT)
            | (_VERIFY if verify else 0)
        )
        self._handle = _native.store_open(
            (pool or Pool())._handle, _encode_path(directory), flags, max(_chosen(checkpoint), 0)
        )
        self._registry = Registry(self._handle)

    def table(
        self,
        name: str,
        *,
        key: Stored[K] = _BYTES,
        value: Stored[V] = _BYTES,
        time: type[T] = _INT,
        bucket: Duration | None = None,
    ) -> Table[K, V, T]:
        """Opens or makes a table. `bucket` is how much time a purge frees at a stroke."""
        parts = key_codec_of(key), codec_of(value), scale_of(time)
        span = scale_of(time).length("bucket", bucket)
        opener = partial(_native.table_open, self._handle, name, span)
        table: Table[K, V, T] = self._registry.open(
            name, (parts, span), describe(key, (value,), time), opener, Table, *parts
        )
        return table

    def collection(
        self,
        name: str,
        kind: Kind[C],
        *,
        key: Stored[K] = _BYTES,
        time: type[T] = _INT,
        bucket: Duration | None = None,
        ttl: Duration | None = None,
    ) -> Collection[C, K, T]:
        """Opens or makes a collection. Give `bucket` to purge it, or `ttl` to have items expire."""
        if not isinstance(kind, Kind):
            raise TypeError(f"expected a kind such as List.of(str), not {kind!r}")
        scale = scale_of(time)
        parts = kind, key_codec_of(key), scale
        options = kind._number, scale.length("bucket", bucket), scale.length("ttl", ttl)
        opener = partial(_native.collection_open, self._handle, name, *options, kind._aggregate)
        collection: Collection[C, K, T] = self._registry.open(
            name, (parts, options), describe(key, kind._types, time), opener, Collection, *parts
        )
        return collection

    @overload
    def windows(
        self,
        name: str,
        shape: Shape,
        aggregate: Measure[V] | Aggregate[V],
        *,
        key: Stored[K] = ...,
        time: type[T] = ...,
        bucket: Duration | None = ...,
        lateness: Duration | None = ...,
        early: Trigger | None = ...,
        late: Trigger | None = ...,
        mode: Mode = ...,
    ) -> Windows[K, V, T]: ...
    @overload
    def windows(
        self,
        name: str,
        shape: Shape,
        aggregate: Measures,
        *,
        key: Stored[K] = ...,
        time: type[T] = ...,
        bucket: Duration | None = ...,
        lateness: Duration | None = ...,
        early: Trigger | None = ...,
        late: Trigger | None = ...,
        mode: Mode = ...,
    ) -> Windows[K, tuple[Any, ...], T]: ...
    def windows(
        self,
        name: str,
        shape: Shape,
        aggregate: AnyAggregate,
        *,
        key: Stored[K] = _BYTES,
        time: type[T] = _INT,
        bucket: Duration | None = None,
        lateness: Duration | None = None,
        early: Trigger | None = None,
        late: Trigger | None = None,
        mode: Mode = "accumulating",
    ) -> Windows[K, Any, T]:
        """Opens or makes a window operator.

        A window fires when the watermark reaches its end, and takes events for `lateness` longer.
        `early` fires it before that end. `late` does after it, in place of a pane for each event.
        """
        if not isinstance(shape, Shape):
            raise TypeError(f"expected a shape such as Tumbling(60), not {shape!r}")
        for trigger in early, late:
            if not isinstance(trigger, Trigger | None):
                raise TypeError(f"expected a trigger such as Trigger(count=2), not {trigger!r}")
        if mode not in MODES:
            raise InvalidError(f"the mode is one of {MODES}, not {mode!r}")
        codec, scale, plan = key_codec_of(key), scale_of(time), plan_of(aggregate)
        grid = shape._grid(scale)
        options = (
            MODES.index(mode),
            scale.span(lateness),
            scale.length("bucket", bucket),
            (early or Trigger())._conditions(scale),
            (late or Trigger())._conditions(scale),
        )
        opener = partial(_native.windows_open, self._handle, name, grid, plan.spec, *options)
        arguments = grid, aggregate, codec, scale, options
        types = describe(key, plan.types, time)
        windows: Windows[K, Any, T] = self._registry.open(
            name, arguments, types, opener, Windows, self._registry.guard, codec, plan, scale
        )
        return windows

    def timers(self, name: str, *, key: Stored[K] = _BYTES, time: type[T] = _INT) -> Timers[K, T]:
        """Opens or makes a set of timers, all of which go by one clock."""
        parts = key_codec_of(key), scale_of(time)
        opener = partial(_native.timers_open, self._handle, name)
        types = describe(key, (), time)
        timers: Timers[K, T] = self._registry.open(name, parts, types, opener, Timers, *parts)
        return timers

    def names(self) -> list[str]:
        """Those of its tables, collections, windows and timers, in order."""
        return self._registry.names()

    def drop(self, name: str) -> None:
        """Deletes all that has that name, and closes its object."""
        self._registry.drop(name)

    def checkpoint(self, id: int, metadata: bytes = b"") -> None:
        """Makes the state durable, together with `metadata` such as an input offset.

        Ids must rise. It writes only what has changed since the last one.
        """
        self.begin_checkpoint(id, metadata).finish()

    def begin_checkpoint(self, id: int, metadata: bytes = b"") -> PendingCheckpoint:
        """Freezes the state at once, and leaves the writing to `finish`, on any thread."""
        return PendingCheckpoint(self._registry.begin_checkpoint(id, metadata))

    def commit(self, id: int) -> None:
        """Drops the checkpoints before the newest one at or below `id`, and frees their disk."""
        _native.store_commit(self._handle, id)

    def restore(self, id: int | None = None) -> None:
        """Returns to a kept checkpoint: by default the current one, or to nothing if there is none.

        Open objects follow. Those that it lacks, or has with other arguments, are closed.
        """
        self._registry.restore(_chosen(id))

    def export(self, directory: _Path, id: int | None = None) -> None:
        """Copies a checkpoint into the store in `directory`, sending only the files it lacks."""
        _native.store_export(self._handle, _chosen(id), _encode_path(directory))

    def current_checkpoint(self) -> Checkpoint | None:
        """The one that the store would open at, if it has any."""
        return self._find(_CURRENT)

    def checkpoints(self) -> list[Checkpoint]:
        """Those that are kept, oldest first."""
        kept = []
        for index in count():
            if (id := _native.checkpoint_at(self._handle, index)) is None:
                break
            if (found := self._find(id)) is not None:  # Another thread may have dropped it.
                kept.append(found)
        return kept

    def stats(self) -> StoreStats:
        return StoreStats(**_native.store_stats(self._handle)[1])

    def _find(self, id: int) -> Checkpoint | None:
        found = _native.checkpoint_find(self._handle, id)
        return None if found is None else Checkpoint(**found)
