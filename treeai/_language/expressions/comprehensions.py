"""The limit on a comprehension's work. Each of its items could otherwise cost as much as a whole expression."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from treeai._language.expressions.operations import Refused, items_of, size_of

_MOST_STEPS = 1_000_000
_SIZED = frozenset({list, tuple, dict, str})


class Meter:
    """Counts the steps of one evaluation of a comprehension, with those of any that are inside it."""

    __slots__ = ("_left", "_sizes")

    def __init__(self) -> None:
        self._left = _MOST_STEPS
        self._sizes: dict[int, tuple[int, Any]] = {}  # each with its value, so that no other gets that `id`

    def each(self, value: Any, steps: int) -> Collection[Any]:
        """The items to go through, each of which takes that many steps."""
        items = items_of(value)
        self._spend(len(items) * steps)
        return items

    def use(self, value: Any) -> Any:
        """Count a step for each item of a value that has been built, or is about to be worked on."""
        if type(value) in _SIZED:
            if id(value) not in self._sizes:
                self._sizes[id(value)] = (size_of(value), value)
            self._spend(self._sizes[id(value)][0])
        return value

    def _spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise Refused(f"this comprehension would take too long: the limit is {_MOST_STEPS:,} steps")
