"""The trace events of trees."""

from __future__ import annotations

from dataclasses import dataclass, field

from treeai._behavior.nodes.definitions import Node, Visit
from treeai._behavior.running.decisions import Decision, Notes, decisions_in
from treeai._core.actors import Actor
from treeai._core.runtime import TraceEvent
from treeai._core.status import Status


@dataclass(slots=True)
class NodeEntered(TraceEvent):
    """A node's modifiers have let it in, and it is about to run. `call` is the id of the call of its tree."""

    actor: Actor
    call: str
    node: Node


@dataclass(slots=True)
class NodeExited(TraceEvent):
    """A node that entered has ended, after all those below it. `outcome` is its own, before any modifier's."""

    actor: Actor
    call: str
    node: Node
    outcome: Status


@dataclass(slots=True)
class TaskEnded(TraceEvent):
    """A long task has ended; or, with `is_control`, a node has finished and so cuts its running children short.

    Only the listeners that asked for endings hear of it. It needs no tracing, so the same compiled code runs.
    """

    actor: Actor
    node: Node
    outcome: Status
    is_control: bool = False


@dataclass(slots=True)
class ForeverFailed(TraceEvent):
    """A failure has ended a `repeat: forever`. Only the listeners that asked for endings hear of it."""

    actor: Actor
    node: Node


@dataclass(slots=True)
class Feedback(TraceEvent):
    """The `feedback_message` of a node's py_trees behaviour has changed."""

    actor: Actor
    call: str
    node: Node
    message: str


@dataclass(slots=True)
class Ticked(TraceEvent):
    """The end of a tick, with each brain's and each order's visits and decisions, if those are wanted.

    Among visits, children precede parents. Decisions are in the order in which they were made.
    """

    brains: dict[Actor, list[Visit]]
    orders: dict[Actor, list[Visit]]
    brain_notes: dict[Actor, Notes] = field(default_factory=dict)
    order_notes: dict[Actor, Notes] = field(default_factory=dict)

    @property
    def brain_decisions(self) -> dict[Actor, list[Decision]]:
        return {actor: decisions_in(notes) for actor, notes in self.brain_notes.items()}

    @property
    def order_decisions(self) -> dict[Actor, list[Decision]]:
        return {actor: decisions_in(notes) for actor, notes in self.order_notes.items()}
