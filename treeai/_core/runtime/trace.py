"""Trace events: what a world tells its listeners. Run logs, recordings and coverage are made from these.

The events that carry a system's own definitions, such as `StateChanged` and `Evaluated`, are declared by that system.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from treeai._core.actors.actor import Actor
from treeai._core.actors.order import Order
from treeai._core.diagnostics.errors import Diagnostic, Location
from treeai._core.runtime.canvas import Shape
from treeai._core.runtime.events import Event

if TYPE_CHECKING:
    from treeai._core.runtime.context import BaseContext


class TraceEvent:
    """Something that has just happened in a world."""

    __slots__ = ()


@dataclass(slots=True)
class Spawned(TraceEvent):
    """An `actor` has entered the world."""

    actor: Actor


@dataclass(slots=True)
class Removed(TraceEvent):
    """An `actor` has left the world."""

    actor: Actor


@dataclass(slots=True)
class TurnEnded(TraceEvent):
    """An actor has had a turn, in a turn-based world."""

    actor: Actor
    has_acted: bool


@dataclass(slots=True)
class EventSent(TraceEvent):
    """An `event` has been sent to `actor`."""

    actor: Actor
    event: Event


@dataclass(slots=True)
class Logged(TraceEvent):
    """A `log` node has run."""

    actor: Actor
    value: Any
    at: Location


@dataclass(slots=True)
class Drawn(TraceEvent):
    """A shape has been drawn on `ctx.debug`. Only the listeners that asked for drawings hear of it."""

    actor: Actor
    shape: Shape
    ctx: BaseContext


@dataclass(slots=True)
class Diagnosed(TraceEvent):
    """An error or a warning has been added to the world's diagnostics.

    Attributes:
        node: The id of the node that raised, if one did.
        call: The id of the call of that node's tree.
        python: The line of the game's own Python that raised, if it was not an expression or a built-in.
    """

    diagnostic: Diagnostic
    actor: Actor | None
    node: str | None = None
    call: str | None = None
    python: Location | None = None


@dataclass(slots=True)
class OrderStarted(TraceEvent):
    """An `order` has become its unit's current one."""

    order: Order


@dataclass(slots=True)
class OrderEnded(TraceEvent):
    """An `order` has ended. `order.status` says how, and `cause` says why, in words."""

    order: Order
    cause: str


@dataclass(slots=True)
class SessionClosed(TraceEvent):
    """The tactical session of `context` has closed."""

    context: Actor
