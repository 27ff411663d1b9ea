"""One unit's orders."""

from __future__ import annotations

from dataclasses import dataclass

from treeai._behavior.running.run import Run
from treeai._core.actors import Actor, Order
from treeai._core.status import INTERRUPTED
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.units import UnitType


class UnitOrders:
    """A unit's current order and its queue.

    Attributes:
        run: The run of the current order, once that has begun.
        is_working: Whether its order has a `run`, so that it is among those that are ticked.
        is_awaited: Whether a direct order or a session waits for the uninterruptible node that it is in. For a
            session, this lasts until it has evaluated after that node.
        is_yielding: Whether the first in its queue replaces the current order as soon as that can be interrupted.
        runs: A run for each command that it has had, by name, so that cooldowns outlast an order.
    """

    __slots__ = ("current", "is_awaited", "is_working", "is_yielding", "queue", "run", "runs", "type_name", "unit_type")

    def __init__(self, unit_type: UnitType) -> None:
        self.unit_type = unit_type
        self.type_name = unit_type.name
        self.current: Order | None = None
        self.queue: tuple[Order, ...] = ()
        self.is_working = False
        self.is_awaited = False
        self.is_yielding = False
        self.run: Run | None = None
        self.runs: dict[str, Run] = {}

    @property
    def standing(self) -> Order | None:
        """The order that a direct one would replace: the current one, or the one that is about to replace that."""
        return self.queue[0] if self.is_yielding and self.queue else self.current

    def is_open_to(self, context: Actor) -> bool:
        """Whether the session of a context can give it an order, or its current order is that session's own."""
        order = self.current
        if order is None or (order.owner is context and order.command.cancelable):
            return True
        return order.owner is None and not self.queue and not why_firm(order, 0)

    def await_release(self) -> None:
        self.is_awaited = True
        if self.run is not None:
            self.run.wake_up()  # so that each of its ticks is looked at

    def drop_queue(self, keep: int = 0) -> None:
        """End the queued orders after the first `keep`."""
        for waiting in self.queue[keep:]:
            waiting.status = INTERRUPTED
        self.queue = self.queue[:keep]

    def pop_queue(self) -> Order:
        first = self.queue[0]
        self.queue = self.queue[1:]
        return first

    def close_run(self, command: str) -> None:
        """Exit a command's tasks, and forget its cooldowns. If it is the current order's, that begins anew."""
        if run := self.runs.pop(command, None):
            self.run = None if self.run is run else self.run
            run.close()

    def allows(self, order: Order) -> bool:
        """Whether the unit's type has a command of the order's name that takes its target."""
        command = self.unit_type.capabilities.get(order.command.name)
        return command is not None and command.suits(order.target)


@dataclass
class FormerUnit:
    """All that the removed units of one type keep of their orders. That type need not exist any more."""

    type_name: str
    current: Order | None = None


def command_of(order: Order) -> CommandDefinition:
    return order.command  # type: ignore[return-value]


def why_firm(order: Order, priority: float) -> str | None:
    """Why an order of that priority cannot replace this one. None if it can."""
    if order.locked:
        return f"its order '{order}' is locked"
    if not order.command.cancelable:
        return f"its order '{order}' is not cancelable"
    if order.priority > priority:
        return f"its order '{order}' has the higher priority {order.priority:g}"
    return None


def why_busy(unit: UnitOrders, context: Actor) -> str | None:
    """Why the session of a context cannot give a unit an order. None if it is open to that."""
    order = unit.current
    if order is None or unit.is_open_to(context):
        return None
    if firm := why_firm(order, 0):
        return firm
    if order.owner is not None:
        return f"its order '{order}' belongs to the session of {order.owner}"
    return why_queued(unit)


def why_queued(unit: UnitOrders) -> str | None:
    return f"the order '{unit.queue[0]}' waits in its queue" if unit.queue else None
