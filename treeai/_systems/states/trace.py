"""The trace event of state trees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from treeai._core.actors import Actor
from treeai._core.runtime import TraceEvent
from treeai._systems.states.chart import ResolvedTransition, StateNode

if TYPE_CHECKING:
    from treeai._systems.states.definitions import StateTree


@dataclass(slots=True)
class StateChanged(TraceEvent):
    """A state tree has left some states, and the tasks of others are about to enter.

    Attributes:
        call: The id of the call of the tree.
        old_leaf: The leaf that was active, or None at the start.
        new_leaf: The leaf that is active, or None at the end.
        entered: The new states, from the outermost inward.
        transition: The transition that was taken, if it was one that is written.
        old_path: After an edit, the path that was active. `old_leaf` is then the deepest state of it that is left.
    """

    actor: Actor
    call: str
    tree: StateTree
    old_leaf: StateNode | None
    new_leaf: StateNode | None
    entered: list[StateNode]
    transition: ResolvedTransition | None
    cause: str
    old_path: str | None = None

    @property
    def before(self) -> str | None:
        """The path that was active, as "Combat/Attack", or None at the start."""
        return self.old_path or (self.old_leaf.path if self.old_leaf else None)

    @property
    def after(self) -> str | None:
        """The path that is active, or None at the end."""
        return self.new_leaf.path if self.new_leaf else None


@dataclass(slots=True)
class Reacted(TraceEvent):
    """A state tree has taken a transition that leaves no state."""

    actor: Actor
    transition: ResolvedTransition
