"""Views of a long file's rows. A list of a million tuples would take several times its size."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Picked(Sequence[T]):
    """The items at some positions, in the order of those positions."""

    def __init__(self, item_at: Callable[[int], T], positions: Sequence[int]) -> None:
        self._item_at = item_at
        self._positions = positions

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[T]:
        return map(self._item_at, self._positions)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Picked(self._item_at, self._positions[index])
        return self._item_at(self._positions[index])

    def where(self, wanted: Callable[[T], object]) -> "Picked[T]":
        kept = array("I", (each for each in self._positions if wanted(self._item_at(each))))
        return Picked(self._item_at, kept)


class Paired(Picked[tuple[T, U]]):
    """Each item beside its value, like a list made by `zip`."""

    def __init__(self, items: Sequence[T], values: list[U]) -> None:
        super().__init__(lambda index: (items[index], values[index]), range(len(values)))
        self.items = items
        self.values = values


def those(items: Sequence[T], wanted: Callable[[T], object]) -> Sequence[T]:
    if isinstance(items, Picked):
        return items.where(wanted)
    return [each for each in items if wanted(each)]
