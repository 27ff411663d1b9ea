"""What nodes are lowered to. Those of tasks are in `task_ops.py`, and those of controls in `control_ops.py`.

An actor's state in a tree is one flat list, its *slots*. An op is running exactly while its slot is not None.
Halting an op that is not running does nothing, and an op that is unwound by an exception halts itself on the way:
together these give every enter exactly one exit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.running.decisions import Kind
from treeai._behavior.running.runner import Branch, Runner
from treeai._core.runtime import BaseContext
from treeai._core.status import INTERRUPTED, RUNNING, SUCCESS, Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.values import Place, resolve

NEVER_RUNS = 0  # the slot of every instant op, which stays None

# The reactive parents above an op, innermost first, each with the index of the child that leads down to it.
ReactiveParents: TypeAlias = "tuple[Op, int, ReactiveParents] | None"


@dataclass(eq=False)
class Op:
    node: Node
    slot: int = field(default=NEVER_RUNS, kw_only=True)
    children: Sequence[Op] = field(default=(), kw_only=True)
    point_slot: int = field(default=NEVER_RUNS, kw_only=True)  # where a busy op above it keeps its point, if it may
    outermost: bool = field(default=False, kw_only=True)  # of its node's ops: it gives the node's result
    innermost: bool = field(default=False, kw_only=True)  # it is the node itself, and no modifier
    uninterruptible: bool = field(default=False, kw_only=True)
    may_hold: bool = field(default=False, kw_only=True)  # whether it, or anything below it, is uninterruptible
    has_holders: bool = field(default=False, kw_only=True)  # whether anything below it is
    ends_turn: bool = field(default=False, kw_only=True)
    may_act: bool = field(default=False, kw_only=True)  # whether it, or anything below it, ends the turn
    yields: bool = field(default=False, kw_only=True)  # whether an action beside it may have ended the turn before it

    @cached_property
    def compiled(self) -> dict[bool, Any]:
        """The code that has been generated for it, by whether that is traced."""
        return {}

    def __post_init__(self) -> None:
        # A task that remembers owns the first of these too, and a control node all three.
        self.memory_slot, self.branches_slot, self.result_slot = range(self.slot + 1, self.slot + 4)

    def holds(self, runner: Runner) -> bool:
        """Whether an uninterruptible node is running here or below. If so, no parent may switch to another branch."""
        if not self.may_hold or runner.slots[self.slot] is None:
            return False
        return self.uninterruptible or self.child_holds(runner)

    def child_holds(self, runner: Runner) -> bool:
        return any(child.holds(runner) for child in self.children)

    def acted(self, runner: Runner) -> None:
        """End the turn, since this action has ticked without failing."""
        runner.run.end_turn()
        if runner.run.trace is not None:
            runner.note(self.node.question("ends_turn"), ("ends_turn",))

    def give_way(self, runner: Runner, child: int) -> None:
        """Interrupt its other children, since a long task is about to enter below that one."""
        for index, other in enumerate(self.children):
            if index != child and runner.slots[other.slot] is not None:
                runner.halt(other)

    def halt(self, runner: Runner) -> None:
        for child in self.children:
            child.halt(runner)

    def postpone(self, runner: Runner, seconds: float) -> None:
        """Move this op's timers on by the length of a pause."""

    def calls(self, runner: Runner) -> Sequence[Branch]:
        """A branch for each tree that it has called. Their cooldowns outlast the calls."""
        return ()

    def tasks(self, runner: Runner) -> Iterator[tuple[Runner, Any]]:
        """The tasks that are running in this op, each with its runner."""
        return iter(())

    def walk(self) -> Iterator[Op]:
        """This op and all below it, parents first. Subtrees are not entered."""
        waiting = [self]
        while waiting:
            op = waiting.pop()
            yield op
            waiting.extend(reversed(op.children))


@dataclass(eq=False)
class Chain(Op):
    """A sequence or a selector. Its slot is the index of its running child, or after an edit of what comes next."""

    goes_on: Status
    reactive: bool
    remembers = False

    def halt(self, runner: Runner) -> None:
        index = runner.slots[self.slot]
        if index is not None:
            runner.slots[self.slot] = None
            if index < len(self.children):
                self.children[index].halt(runner)
            if runner.run.trace is not None:
                runner.exited(self.node, INTERRUPTED)

    def first(self, runner: Runner) -> int:
        """The child at which this tick starts."""
        starts_over = self.reactive and not (self.has_holders and self.child_holds(runner))
        return 0 if starts_over else runner.slots[self.slot] or 0

    def give_way(self, runner: Runner, child: int) -> None:
        running = runner.slots[self.slot]
        if running is not None and running > child:
            runner.slots[self.slot] = None
            runner.halt(self.children[running])

    def halt_child(self, runner: Runner) -> None:
        """Interrupt the child that was running, since the chain has finished or gone on to another."""
        index = runner.slots[self.slot]
        runner.slots[self.slot] = None
        if index < len(self.children) and runner.slots[self.children[index].slot] is not None:
            self.children[index].halt(runner)


@dataclass(eq=False)
class Check(Op):
    """A condition, or that of an `if` or a `while`."""

    expression: CheckedExpression
    kind: Kind = "condition"

    def is_true(self, runner: Runner) -> bool:
        try:
            if runner.run.trace is not None:
                return runner.test(self.node.question(self.kind))
            return bool(self.expression.evaluate(runner.ctx))
        except Exception as error:
            runner.fail(self.node, error, self.expression.location)
            return False


@dataclass(eq=False)
class Guard(Op):
    """The `if` modifier, or `while` if `always` is set. It shares its child's slot."""

    check: Check
    always: bool

    def admits(self, runner: Runner) -> bool:
        is_spared = runner.slots[self.slot] is not None and (not self.always or self.holds(runner))
        return is_spared or self.check.is_true(runner)


@dataclass(eq=False)
class Rewrite(Op):
    """The `result` modifier. It shares its child's slot."""

    on_success: Status
    on_failure: Status

    def rewrite(self, status: Status) -> Status:
        return status if status is RUNNING else self.on_success if status is SUCCESS else self.on_failure


@dataclass(eq=False)
class Assign(Op):
    """The `set` node."""

    assignments: tuple[tuple[Place, Any], ...]

    def run(self, ctx: BaseContext) -> Status:
        for place, value in self.assignments:
            place.write(ctx, resolve(value, ctx))
        return SUCCESS
