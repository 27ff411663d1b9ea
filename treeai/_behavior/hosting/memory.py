"""What a hosted py_trees behaviour remembers between its entries, such as a count, for a save."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from treeai._core.actors import Actor, Position, Target
from treeai._language.schema.values import copied, is_equal

_PY_TREES_OWN = ("status", "iterator", "current_child", "feedback_message")
_SCALARS = (type(None), bool, int, float, str, Position)


class Memory:
    """Tracks the attributes that a behaviour and its descendants change after `setup`. Only those are saved."""

    def __init__(self, behaviour: Behaviour, saved: list[Any] | None) -> None:
        self._nodes = list(behaviour.iterate())
        self._start = [
            {name: (value, copied(value) if _is_plain(value) else value) for name, value in vars(node).items()}
            for node in self._nodes
        ]
        for number, kind, name, value, is_status in saved or ():
            if number < len(self._nodes) and type(self._nodes[number]).__name__ == kind:
                setattr(self._nodes[number], name, Status[value] if is_status else value)

    def _changes(self) -> Iterator[tuple[int, str, Any, bool]]:
        """Yield each changed attribute: its behaviour's number, its name, its value, and whether it was assigned."""
        for number, (node, start) in enumerate(zip(self._nodes, self._start, strict=True)):
            for name, value in vars(node).items():
                is_assigned = name not in start or value is not start[name][0]
                if name not in _PY_TREES_OWN and (
                    is_assigned or not (value is start[name][1] or is_equal(value, start[name][1]))
                ):
                    yield number, name, value, is_assigned

    def unsavable(self) -> str | None:
        """An attribute that cannot be saved. That includes a list that was changed in place: it may be the game's."""
        changes = self._changes()
        return next(
            (
                name
                for _, name, value, is_assigned in changes
                if not (is_assigned and (isinstance(value, Status) or _is_plain(value)))
            ),
            None,
        )

    def save(self) -> list[Any] | None:
        return [
            [
                number,
                type(self._nodes[number]).__name__,
                name,
                value.name if isinstance(value, Status) else value,
                isinstance(value, Status),
            ]
            for number, name, value, _ in self._changes()
        ] or None


def _is_plain(value: Any, depth: int = 8) -> bool:
    if type(value) in (list, tuple, dict):
        parts = (*value, *value.values()) if isinstance(value, dict) else value
        return depth > 0 and all(_is_plain(part, depth - 1) for part in parts)
    return type(value) in _SCALARS or isinstance(value, Actor | Target)
