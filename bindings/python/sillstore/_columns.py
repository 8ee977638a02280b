"""The columns of batch calls, brought into the two forms that the extension reads.

Those are a buffer of int64 or of doubles, which is not copied, and a tuple. NumPy is never
imported: whoever has one of its arrays has done that.
"""

import sys
from collections.abc import Iterable
from typing import Any, TypeAlias

from ._errors import InvalidError

Column: TypeAlias = "tuple[Any, ...] | memoryview[Any]"

_TYPE_OF_FORMAT = {"q": int, "l": int, "d": float}


def numpy_array(column: object) -> Any:
    """The column as an array, if it is one or can give one, as those of pandas and Arrow can."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not hasattr(column, "__array__"):
        return None
    array = numpy.asanyarray(column)
    if array.ndim != 1:
        raise InvalidError(f"a column has one dimension, not {array.ndim}")
    if not hasattr(array, "mask"):
        return array
    # A buffer would show what lies under the mask.
    if array.dtype.kind in "mM":
        return array.filled(numpy.array("NaT", array.dtype))
    return numpy.array(array.tolist(), object)


def numbers(column: Any, *types: object) -> "memoryview[Any] | None":
    """The column as a buffer, if it is an array of one of the types int and float."""
    array = numpy_array(column)
    if array is not None:
        kind, size = array.dtype.kind, array.dtype.itemsize
        if kind == "i" or (kind == "u" and (size < 8 or array.max(initial=0) < 2**63)):
            column = array.astype("=i8", copy=False)
        elif kind == "f":
            column = array.astype("=f8", copy=False)
        else:
            return None
    try:
        view = memoryview(column)
    except TypeError:
        return None
    return view if view.ndim == 1 and _TYPE_OF_FORMAT.get(view.format, ...) in types else None


def objects(column: Iterable[Any]) -> tuple[Any, ...]:
    """The column's items, as plain Python objects."""
    if isinstance(column, str | bytes | bytearray):
        raise TypeError(f"expected a column, not a single {type(column).__name__}")
    array = numpy_array(column)
    if array is None:
        return tuple(column)
    if array.dtype.kind in "mM":  # By their unit, tolist() would give dates, datetimes or ints.
        raise TypeError(f"cannot take a column of {array.dtype} here; times need time=datetime")
    return tuple(array.tolist())


def rows(columns: Iterable[Iterable[Any]]) -> tuple[tuple[Any, ...], ...]:
    """One column, of a tuple for each row."""
    read = [objects(column) for column in columns]
    if len(lengths := {len(column) for column in read}) > 1:
        raise InvalidError(f"the columns differ in length: {min(lengths)} and {max(lengths)}")
    return tuple(zip(*read, strict=True))
