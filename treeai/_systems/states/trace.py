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
    """A state tree of `actor` has gone from `before` to `after`. The new states' tasks are about to enter."""

    actor: Actor
    # The rest is for treeai's own tools.
    call: str  # the id of the call of the tree
    tree: StateTree
    old_leaf: StateNode | None  # None at the start
    new_leaf: StateNode | None  # None at the end
    entered: list[StateNode]  # from the outermost inward
    transition: ResolvedTransition | None  # if one that is written was taken
    cause: str
    old_path: str | None = None  # after an edit, when `old_leaf` is the deepest state of this path that is left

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
