"""A brain, as a game sees it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import MutableMapping
from typing import TYPE_CHECKING, Any

from treeai._core.status import Status

if TYPE_CHECKING:
    from py_trees.trees import BehaviourTree


class Brain(ABC):
    """A brain runs an actor's tree. When the tree finishes, it starts again on the next tick with the same blackboard.

    >>> world.tick(0.1)
    >>> npc.brain.name, npc.brain.status.name
    ('guard', 'RUNNING')
    """

    __slots__ = ()

    @property
    @abstractmethod
    def name(self) -> str:
        """The name of the brain's tree."""

    @property
    @abstractmethod
    def blackboard(self) -> MutableMapping[str, Any]:
        """The tree's keys and their values. The game may write them, as in `brain.blackboard["ammo"] = 6`."""

    @property
    @abstractmethod
    def status(self) -> Status | None:
        """The result of the brain's latest tick: None before the first, and INTERRUPTED if that was cut short."""

    @property
    @abstractmethod
    def state(self) -> str | None:
        """The active state's path in the outermost running state tree, such as "Combat/Attack", or None."""

    @abstractmethod
    def restart(self) -> None:
        """Interrupt whatever is running, so that the tree starts afresh on its next tick. The blackboard is kept."""

    @abstractmethod
    def as_py_trees(self) -> BehaviourTree:
        """This brain as a live py_trees tree, for `py_trees.display`, visitors and tick handlers.

        From then on it runs on the py_trees engine, from where it is, and the world ticks that tree.
        """

    @property
    @abstractmethod
    def _gates_orders(self) -> bool:
        """Whether its tree has `ObeyOrders`."""

    def __repr__(self) -> str:
        return f"<Brain {self.name}>"


def gates_orders(brain: Brain | None) -> bool:
    """Whether a brain decides when its actor's orders run."""
    return brain is not None and brain._gates_orders
