"""The exceptions, one for each failure in sill/common.h."""


class Error(Exception):
    """The base of all of Sill's own exceptions."""


class InvalidError(Error, ValueError):
    """A wrong argument, or a call that does not fit the state."""


class LimitError(InvalidError):
    """A key, value or name is too large, or there are too many of something."""


class ClosedError(Error, ValueError):
    """The object is closed, or belongs to the process that forked this one."""


class NotFoundError(Error, LookupError):
    """There is no such store, checkpoint or name."""


class ExpiredError(Error):
    """A write at a time that has been purged. Nothing was written."""


class DiskError(Error, OSError):
    """A file call failed; `errno` says how."""


class FullError(DiskError):
    """The disk is full, or the pool is at its cap."""


class CorruptError(Error):
    """A file is damaged or missing."""


class ForeignError(Error):
    """The store has a format that this version cannot read. It is left alone."""


class LockedError(Error):
    """Another writer has the directory."""


class ReadOnlyError(Error):
    """A write to a store that was opened read-only."""


class GoneError(Error):
    """A restore or a commit has taken away what the call was about."""


_BY_STATUS: dict[int, type[Exception]] = {
    3: ExpiredError,
    -1: InvalidError,
    -2: LimitError,
    -3: MemoryError,
    -4: DiskError,
    -5: FullError,
    -6: CorruptError,
    -7: ForeignError,
    -8: LockedError,
    -9: ReadOnlyError,
    -10: GoneError,
    -11: NotFoundError,
    -100: ClosedError,
}


# The library's words for common mistakes, and what they mean in Python.
_REWORDED = {
    "the aggregate cannot read an event's input": (
        "an event lacks a value that a measure reads, or has a str where one needs a number"
    ),
    "sill_collection_advance_clock()": "advance_clock()",
    "bucket_span, time_to_live and SILL_COLLECTION_SESSIONS": "bucket and ttl",
}


def from_status(status: int, errno: int, message: bytes) -> Exception:
    """The extension raises what this returns."""
    sort, text = _BY_STATUS.get(status, Error), message.decode(errors="backslashreplace")
    for words, meaning in _REWORDED.items():
        text = text.replace(words, meaning)
    return sort(errno, text) if issubclass(sort, OSError) and errno else sort(text)
