"""Lists the public API, a line for each name. `python signatures.py > signatures.txt` renews it."""

import dataclasses
import inspect
from collections.abc import Iterator
from typing import Any

import sillstore

# Beside dataclasses and exceptions. The others come only from calls.
CONSTRUCTED = {"Pool", "Store", "Entry", "Pane"}
PROTOCOLS = {
    "bool",
    "contains",
    "delitem",
    "enter",
    "exit",
    "getitem",
    "iter",
    "len",
    "reversed",
    "setitem",
}


def parameters_of(function: Any) -> str:
    """Without the types, whose spelling differs between versions of Python."""
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(bare))


def is_ours(sort: type) -> bool:
    return sort.__module__.startswith("sillstore")


def lines_of(name: str, sort: Any) -> Iterator[str]:
    constructed = name in CONSTRUCTED or (dataclasses.is_dataclass(sort) and name != "Kind")
    yield name + (parameters_of(sort) if constructed else "")
    for base in sort.__mro__[1:-1]:
        if base.__name__ in sillstore.__all__ or base.__module__ in ("builtins", "collections.abc"):
            yield f"{name} is {base.__name__}"
    members = {member for base in sort.__mro__ if is_ours(base) for member in vars(base)}
    for member in sorted(members):
        value = getattr(sort, member, None)
        if member.startswith("_"):
            if member.strip("_") in PROTOCOLS and member.endswith("__") and value is not None:
                yield f"{name}.{member}"
        elif inspect.isfunction(value):
            yield f"{name}.{member}{parameters_of(value)}"
        elif isinstance(value, property):
            yield f"{name}.{member}"


def listing() -> list[str]:
    return [line for name in sillstore.__all__ for line in lines_of(name, getattr(sillstore, name))]


if __name__ == "__main__":
    print(*listing(), sep="\n")
