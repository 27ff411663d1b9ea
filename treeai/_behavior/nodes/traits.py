"""What a kind of node says about itself, to the loader, the checks, the engines and the saves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from treeai._core.status import Status
from treeai._language.schema.traits import Traits

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.nodes.definitions import Node
    from treeai._behavior.running.ops import Op
    from treeai._behavior.running.task_ops import TaskOp


@dataclass(frozen=True, kw_only=True)
class NodeTraits(Traits):
    """The traits of a task or a control node. A user's node has the defaults.

    Attributes:
        keyword: Whether it is a word of the tree language, which cannot be replaced or mocked.
        takes_data: Whether the keys of its mapping are the designer's own, and not parameters.
        child_keys: The keys that its children may have beside the modifiers.
        body: For a node with exactly one child, the key that holds it.
        binds: The parameter that names a blackboard key which only its body sees. Its `bound()` gives the value.
        calls: The parameter that names a tree which it runs in place of children.
        results: How it can finish, if that is known: either statuses, or a function of the node.
        keeps_running: Whether it can outlast a tick although all its children are instant.
        hears_events: Whether it has an inbox while it runs.
        gates_orders: Whether an actor whose brain has it carries its orders out only while it runs.
        chain: For a sequence or a selector, the status on which it goes on, and whether it is reactive.
        reactive_with: The parameter with which a child may displace another. The old exits before the new enters.
        may_be_check: Whether this long task may be only a condition, as py_trees does not tell the two apart.
        op: Makes the op that stands for it, if the engines run it themselves.
        side_by_side: Whether its children run at once.
        interrupts_own_children: Whether its `exit` interrupts its children, in an order of its own.
        ends_last: It never finishes while a child is running, so an uninterruptible one cannot keep it waiting.
        inline: Writes its `tick` out for the compiled engine. Its methods stay the reference.
        polls: For a control with `inline`, whether it has work of its own in every tick, and not only at set times.
        restarts: For a control with `inline`, whether it may run its child again in each tick, from a point of its own.
        keeps_point: Whether a busy node above it keeps its point, since it is slow to walk through.
        postpone: Moves the times that a task holds on by some seconds, for which its actor was paused.
    """

    keyword: bool = False
    takes_data: bool = False
    child_keys: tuple[str, ...] = ("weight", "score")
    body: str | None = None
    binds: str | None = None
    calls: str | None = None
    results: Iterable[Status] | Callable[[Node], Iterable[Status]] = (Status.SUCCESS, Status.FAILURE)
    keeps_running: bool = False
    hears_events: bool = False
    gates_orders: bool = False
    chain: tuple[Status, bool] | None = None
    reactive_with: str | None = None
    may_be_check: bool = False
    op: Callable[[Node], Op] | None = None
    side_by_side: bool = False
    interrupts_own_children: bool = False
    ends_last: bool = False
    inline: Callable[[Writer, TaskOp], None] | None = None
    polls: Callable[[TaskOp], bool] | None = None
    restarts: bool = False
    keeps_point: bool = False
    postpone: Callable[[Any, float], None] | None = None


@dataclass(frozen=True, kw_only=True)
class Keyword(NodeTraits):
    """The traits of a word of the tree language, whose children take no extra keys unless it says so."""

    keyword: bool = True
    child_keys: tuple[str, ...] = ()


def deadlines(name: str) -> Callable[[Any, float], None]:
    """Make a task's `postpone`, which adds a pause's length to the named attribute: a time, or a list of times."""

    def postpone(task: Any, seconds: float) -> None:
        due = getattr(task, name)
        setattr(task, name, [time + seconds for time in due] if isinstance(due, list) else due + seconds)

    return postpone


PLAIN = NodeTraits()
