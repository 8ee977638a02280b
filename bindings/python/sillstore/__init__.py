"""An embedded state store for stream processing: keyed state and windows that spill to disk
under one memory budget, with incremental checkpoints. Start with `Store`."""

from ._aggregates import (
    Aggregate,
    Collect,
    Count,
    Distinct,
    First,
    Last,
    Max,
    Mean,
    Measure,
    Min,
    Stddev,
    Sum,
    Top,
    Variance,
)
from ._checkpoints import Checkpoint, PendingCheckpoint
from ._codecs import Codec
from ._collection import Collection, Kind
from ._containers import Accumulator, List, Map, Set, Timeline, Value
from ._errors import (
    ClosedError,
    CorruptError,
    DiskError,
    Error,
    ExpiredError,
    ForeignError,
    FullError,
    GoneError,
    InvalidError,
    LimitError,
    LockedError,
    NotFoundError,
    ReadOnlyError,
)
from ._native import version as _version
from ._panes import Pane
from ._pool import Pool, PoolStats
from ._shapes import Global, Sessions, Sliding, Trigger, Tumbling
from ._store import Store, StoreStats
from ._table import Entry, Table
from ._windows import Windows

__version__ = _version

__all__ = [
    "Accumulator",
    "Aggregate",
    "Checkpoint",
    "ClosedError",
    "Codec",
    "Collect",
    "Collection",
    "CorruptError",
    "Count",
    "DiskError",
    "Distinct",
    "Entry",
    "Error",
    "ExpiredError",
    "First",
    "ForeignError",
    "FullError",
    "Global",
    "GoneError",
    "InvalidError",
    "Kind",
    "Last",
    "LimitError",
    "List",
    "LockedError",
    "Map",
    "Max",
    "Mean",
    "Measure",
    "Min",
    "NotFoundError",
    "Pane",
    "PendingCheckpoint",
    "Pool",
    "PoolStats",
    "ReadOnlyError",
    "Sessions",
    "Set",
    "Sliding",
    "Stddev",
    "Store",
    "StoreStats",
    "Sum",
    "Table",
    "Timeline",
    "Top",
    "Trigger",
    "Tumbling",
    "Value",
    "Variance",
    "Windows",
]
