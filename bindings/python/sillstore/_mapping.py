"""What tables and maps have in common."""

from abc import abstractmethod
from collections.abc import ItemsView, Iterator, MutableMapping, ValuesView
from typing import Any

from ._variables import K, V


class ScannedMapping(MutableMapping[K, V]):
    """A mapping whose views read in one pass, rather than look up each key."""

    @abstractmethod
    def _scan_items(self) -> Iterator[tuple[K, V]]: ...

    def items(self) -> ItemsView[K, V]:
        return _Items(self)

    def values(self) -> ValuesView[V]:
        return _Values(self)


class _Items(ItemsView[K, V]):
    _mapping: ScannedMapping[K, V]

    def __iter__(self) -> Iterator[tuple[K, V]]:
        return self._mapping._scan_items()


class _Values(ValuesView[V]):
    _mapping: ScannedMapping[Any, V]

    def __iter__(self) -> Iterator[V]:
        return (value for _, value in self._mapping._scan_items())
