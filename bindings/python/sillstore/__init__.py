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
from ._multimaps import ListMultimap, SetMultimap, TwoKeyMap
from ._native import version as _version
from ._panes import Pane, PaneColumns
from ._pool import Pool, PoolStats
from ._shapes import Global, Sessions, Sliding, Trigger, Tumbling
from ._store import Store, StoreStats
from ._table import Entry, Table
from ._timers import Timer, Timers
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
    "ListMultimap",
    "LockedError",
    "Map",
    "Max",
    "Mean",
    "Measure",
    "Min",
    "NotFoundError",
    "Pane",
    "PaneColumns",
    "PendingCheckpoint",
    "Pool",
    "PoolStats",
    "ReadOnlyError",
    "Sessions",
    "Set",
    "SetMultimap",
    "Sliding",
    "Stddev",
    "Store",
    "StoreStats",
    "Sum",
    "Table",
    "Timeline",
    "Timer",
    "Timers",
    "Top",
    "Trigger",
    "Tumbling",
    "TwoKeyMap",
    "Value",
    "Variance",
    "Windows",
]

# Pickles name a class by its module, and stores may hold pickles. The private modules may change.
for _name in __all__:
    globals()[_name].__module__ = __name__
