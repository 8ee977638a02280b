"""Aggregates: built-in measures, which run in C, and those written in Python."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from ._codecs import Stored, codec_of
from ._errors import InvalidError
from ._variables import V

_R_co = TypeVar("_R_co", covariant=True)

Datum: TypeAlias = int | float | str


class Measure(Generic[_R_co]):
    """The base of the built-in measures."""

    _kind: ClassVar[int]


@dataclass(frozen=True)
class _OfColumn(Measure[_R_co]):
    column: int = 0
    """Which of an event's values it reads."""


@dataclass(frozen=True)
class Count(Measure[int]):
    """The number of events."""

    _kind = 0


class Sum(_OfColumn[int | float | None]):
    """Exact, and an int if every value was one."""

    _kind = 1


class Min(_OfColumn[int | float | None]):
    """The least number."""

    _kind = 2


class Max(_OfColumn[int | float | None]):
    """The greatest number."""

    _kind = 3


class Mean(_OfColumn[float | None]):
    """The float that is nearest to the true mean."""

    _kind = 4


class Variance(_OfColumn[float | None]):
    """That of the population."""

    _kind = 5


class Stddev(_OfColumn[float | None]):
    """That of the population."""

    _kind = 6


class First(_OfColumn[Datum | None]):
    """The value with the earliest time; of several, the least."""

    _kind = 7


class Last(_OfColumn[Datum | None]):
    """The value with the latest time; of several, the greatest."""

    _kind = 8


class Distinct(_OfColumn[int | None]):
    """How many values differ. From 4,096 on it is an estimate, with a standard error of 0.81%."""

    _kind = 9


@dataclass(frozen=True)
class Top(_OfColumn[list[tuple[Datum, int]] | None]):
    """The `limit` most frequent values, each with how often it occurred at least."""

    _kind = 10
    _: KW_ONLY
    limit: int = 10

    def __post_init__(self) -> None:
        if self.limit < 1:  # The library would take 0 for the default.
            raise InvalidError(f"the limit must be at least 1, not {self.limit}")


class Collect(_OfColumn[list[Datum] | None]):
    """Every value, by time."""

    _kind = 11


@dataclass(frozen=True)
class Aggregate(Generic[V]):
    """An aggregate written in Python, whose result is its accumulator.

    `add(accumulator, *values)` and `merge(earlier, later)` return the new accumulator. `merge` must
    be associative. Each function may be called twice for one step, and must not use Sill.
    """

    name: str
    """Stored with the state, which refuses an aggregate of another name."""
    accumulator: Stored[V]
    _: KW_ONLY
    create: Callable[[], V]
    add: Callable[..., V]
    merge: Callable[[V, V], V]

    def __post_init__(self) -> None:
        for function in self.create, self.add, self.merge:
            if not callable(function):
                raise TypeError(f"create, add and merge are functions, not {function!r}")


Measures: TypeAlias = tuple[Measure[Any], ...]
AnyAggregate: TypeAlias = Measure[Any] | Measures | Aggregate[Any]


class Plan(NamedTuple):
    """An aggregate as the extension takes it."""

    spec: object
    decode: Callable[[bytes], Any] | None
    """For the results of a Python aggregate. Those of measures come as objects."""
    types: tuple[object, ...] = ()
    """That of a Python aggregate's accumulator."""
    needs_time: bool = False


def plan_of(aggregate: AnyAggregate) -> Plan:
    if isinstance(aggregate, Aggregate):
        return _python_plan(aggregate)
    measures = aggregate if isinstance(aggregate, tuple) else (aggregate,)
    if not all(isinstance(measure, Measure) for measure in measures):
        raise TypeError(f"expected a measure, a tuple of them or an Aggregate, not {aggregate!r}")
    listed = tuple((m._kind, getattr(m, "column", 0), getattr(m, "limit", 0)) for m in measures)
    needs_time = any(isinstance(measure, First | Last | Collect) for measure in measures)
    return Plan((listed, measures is aggregate), None, needs_time=needs_time)


def _python_plan(aggregate: Aggregate[Any]) -> Plan:
    codec = codec_of(aggregate.accumulator)

    def create() -> bytes:
        return codec.encode(aggregate.create())

    def add(accumulator: bytes, values: tuple[Any, ...]) -> bytes:
        return codec.encode(aggregate.add(codec.decode(accumulator), *values))

    def merge(earlier: bytes, later: bytes) -> bytes:
        return codec.encode(aggregate.merge(codec.decode(earlier), codec.decode(later)))

    return Plan((aggregate.name, create, add, merge), codec.decode, (aggregate.accumulator,))
