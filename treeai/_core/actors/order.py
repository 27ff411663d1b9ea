"""Orders: commands that units have been given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from treeai._core.status import Status

if TYPE_CHECKING:
    from treeai._core.actors.actor import Actor
    from treeai._core.actors.target import Target


class OrderedCommand(Protocol):
    """What an order shows of its command."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def cancelable(self) -> bool: ...


class Order:
    """An order tells one unit to carry out a command. A plan gives it, or the game does with `World.give_order`.

    Attributes:
        unit: Who carries it out.
        command: What to do. `command.name` is its name.
        variant: The number that the command reads as `variant`.
        target: What it is aimed at, or None.
        owner: The context whose session gave it, or None if it was given directly.
        locked: Whether it cannot be replaced.
        priority: Only an order of at least this priority replaces it. A plan's orders have 0.
        status: None in the queue, RUNNING while it is current, and then how it ended.
    """

    __slots__ = ("command", "locked", "owner", "priority", "status", "target", "unit", "variant")
    _visible = ("unit", "command", "variant", "target", "locked", "priority", "owner")

    def __init__(
        self,
        unit: Actor,
        command: OrderedCommand,
        variant: int,
        target: Target | None,
        owner: Actor | None = None,
        locked: bool = False,
        priority: float = 0,
    ) -> None:
        self.unit = unit
        self.command = command
        self.variant = variant
        self.target = target
        self.owner = owner
        self.locked = locked
        self.priority = priority
        self.status: Status | None = None

    def __str__(self) -> str:
        return order_text(self.command.name, self.variant, self.target)

    def __repr__(self) -> str:
        return f"<Order to {self.unit}: {self}>"


def order_text(command: str, variant: int, target: Target | None) -> str:
    return command + (f" (variant {variant})" if variant else "") + (f" {target}" if target else "")
