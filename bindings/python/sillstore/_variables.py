"""Type variables. Checkers see their defaults, which `typing` has only from Python 3.13."""

from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import TypeVar
else:
    import typing

    def TypeVar(name, *constraints, default=None, **options):
        return typing.TypeVar(name, *constraints, **options)


K = TypeVar("K", default=bytes)  # A key.
V = TypeVar("V", default=bytes)  # A value.
T = TypeVar("T", int, datetime, default=int)  # A time.
