"""One call of one tree for one actor: its slots, its context, and the handles on its nodes."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, MutableMapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.running.decisions import Question
from treeai._behavior.running.run import Abort, Run
from treeai._behavior.running.trace import NodeEntered, NodeExited
from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext, Detail, Inbox
from treeai._core.status import FAILURE, Status
from treeai._language.expressions.observing import SCALARS, frozen
from treeai._language.schema.values import Computed, number_of

if TYPE_CHECKING:
    from treeai._behavior.running.control_ops import ControlOp, TreeCall
    from treeai._behavior.running.ops import Op
    from treeai._behavior.running.program import Program

NUMBER_DEFAULTS = {"score": (0.0, -math.inf), "weight": (1.0, 0.0)}  # for a child that has none, and one that raises


class Runner(ABC):
    """One actor's instance of a program. Each engine has its own kind.

    Attributes:
        slots: Its state, which means the same on both engines.
        caller: For a subtree, the runner and the op that call it.
        displaces: Whether a long task in it may have to interrupt a branch of one of its callers.
        reason: In a traced run, what a task has just given to `ctx.fail`, and at which moment.
    """

    __slots__ = ("caller", "ctx", "displaces", "inbox", "reason", "run", "slots")
    program: Program

    def __init__(
        self, run: Run, blackboard: MutableMapping[str, Any], caller: tuple[Runner, TreeCall] | None = None
    ) -> None:
        self.run = run
        self.ctx = run.runtime.context(run.actor, blackboard, self)
        self.slots: list[Any] = [None] * self.program.size
        self.inbox: Inbox | None = None
        self.caller: tuple[Runner, TreeCall] | None = None
        self.displaces = False
        self.reason: tuple[str, tuple[int, int]] | None = None
        if caller is not None:
            self.set_caller(*caller)

    def set_caller(self, runner: Runner, op: TreeCall) -> None:
        self.caller = (runner, op)
        self.displaces = op.reactive_parents is not None or runner.displaces

    @abstractmethod
    def tick(self) -> Status:
        """Tick the root."""

    @abstractmethod
    def halt(self, op: Op) -> None: ...

    @abstractmethod
    def branches(self, op: ControlOp) -> Sequence[Branch]:
        """The handles through which a control node ticks its children."""

    @abstractmethod
    def new_call(self, op: TreeCall, program: Program) -> Branch:
        """A branch that is the root of a new runner, for a subtree."""

    @abstractmethod
    def rebuild(self, program: Program, slots: list[Any]) -> None:
        """Go on in another program, with slots that are laid out for it."""

    def slots_changed(self) -> None:  # noqa: B027
        """Called after `slots` was written from outside."""

    def follow_probe(self) -> None:  # noqa: B027
        """Adjust to a debugger starting or ceasing to follow this actor. Only a run's top runner is told."""

    def take_place_of(self, earlier: Runner) -> None:
        """Take the place of another engine's runner of the same program, with all its state."""
        self.slots = earlier.slots
        self.inbox = earlier.inbox
        self.ctx = earlier.ctx
        self.ctx._runner = self

    def let_go(self) -> None:
        """Break the cycles of a runner that will never tick again, so that it needs no garbage collection."""
        for op in self.program.scopes:
            for callee in self.callees(op):
                callee.let_go()
        self.slots = [None] * len(self.slots)
        self.ctx._runner = None

    def callees(self, op: Op) -> list[Runner]:
        """The runner of each tree that an op has called."""
        return [branch.runner for branch in op.calls(self)]

    def remembered(self) -> Iterator[Any]:
        """The tasks that outlast their entries, here and in every subtree that has been called."""
        for op in self.program.named.values():
            if op.remembers and (task := self.slots[op.memory_slot]) is not None:
                yield task
            for callee in self.callees(op):
                yield from callee.remembered()

    def postpone(self, seconds: float) -> None:
        for op in self.program.ops:
            op.postpone(self, seconds)

    @property
    def call(self) -> str:
        """The id of this call: the run's tree's id, or the ids of the subtree nodes that lead here, joined by `>`."""
        if self.caller is None:
            return self.program.root.node.id
        runner, op = self.caller
        return op.node.id if runner.caller is None else f"{runner.call}>{op.node.id}"

    def tasks(self) -> Iterator[tuple[Runner, Any]]:
        """The tasks that are running here and in the subtrees, outermost first, each with its runner."""
        for op in self.program.ops:
            yield from op.tasks(self)

    def open_inbox(self) -> Inbox:
        if self.inbox is None:
            self.inbox = self.run.runtime.open_inbox(self.run.actor, self.run)
        return self.inbox

    def close_inbox(self) -> None:
        self.run.runtime.close_inbox(self.run.actor, self.inbox)
        self.inbox = None

    def fail(self, node: Node, error: Exception, at: Location | None = None) -> Status:
        """Record a node's exception, and fail the node or unwind the tick."""
        self.run.report(node, error, at, self)
        if self.run.stopping:
            raise Abort from None
        return FAILURE

    def observe(self, question: Question) -> tuple[Any, tuple[Any, ...]]:
        """Evaluate a question's expression once. Gives its result, and the values that it read."""
        seen = question.observed.evaluate(self.ctx)
        values = seen[1:]
        return seen[0], values if SCALARS.issuperset(map(type, values)) else tuple(map(frozen, values))

    def test(self, question: Question) -> bool:
        """In a traced run, whether a condition holds. The compiled engine writes this out in line."""
        result, values = self.observe(question)
        holds = bool(result)
        self.note(question, holds, values)
        return holds

    def weigh(self, question: Question, default: float) -> float:
        """In a traced run, a score or a weight."""
        rule = default if question.rule is None else question.rule
        values: tuple[Any, ...] = ()
        if question.expression is not None:
            result, values = self.observe(question)
            rule = rule.convert(result, self.ctx) if isinstance(rule, Computed) else result
        number = number_of(rule, self.ctx)
        self.note(question, number, values)
        return number

    def note(self, question: Question, verdict: Any, values: tuple[Any, ...] = ()) -> None:
        """In a traced run, keep a decision."""
        self.run.notes.extend((question, self, verdict, len(values), *values))

    def give_reason(self, reason: str) -> None:
        """In a traced run, keep a task's reason for failing. Whoever ticks the task knows which that is."""
        self.reason = (reason, self._moment())

    def note_reason(self, node: Node, status: Status) -> None:
        """Note why a task has failed, if it has just said so. An older reason is that of a task which went on."""
        if self.reason is not None:
            reason, moment = self.reason
            self.reason = None
            if status is FAILURE and moment == self._moment():
                self.note(node.question("failure"), ("reason", reason))

    def _moment(self) -> tuple[int, int]:
        return self.run.runtime.ticks, len(self.run.trace or ())

    def entered(self, node: Node) -> None:
        probe = self.run.runtime.probe
        if probe.detail is Detail.NODES or self.run.is_followed:
            probe.emit(NodeEntered(self.run.actor, self.call, node), Detail.NODES)

    def exited(self, node: Node, outcome: Status) -> None:
        probe = self.run.runtime.probe
        if probe.detail is Detail.NODES or self.run.is_followed:
            probe.emit(NodeExited(self.run.actor, self.call, node, outcome), Detail.NODES)


def runner_of(ctx: BaseContext) -> Runner:
    """The runner of the tree that a task is in."""
    runner: Runner = ctx._runner
    return runner


def wake_up(ctx: BaseContext) -> None:
    """Have the tree of a context, if it has one, ticked from the top at the next chance."""
    if ctx._runner is not None:
        runner_of(ctx).run.wake_up()


class Branch(ABC):
    """A control node's `Child`."""

    __slots__ = ("op", "runner")

    def __init__(self, runner: Runner, op: Op) -> None:
        self.runner = runner
        self.op = op

    @abstractmethod
    def tick(self) -> Status: ...

    @property
    def running(self) -> bool:
        return self.runner.slots[self.op.slot] is not None

    @property
    def uninterruptible(self) -> bool:
        return self.op.holds(self.runner)

    def interrupt(self) -> None:
        if not self.uninterruptible:
            self.halt()

    def halt(self) -> None:
        """Interrupt it, even if it is uninterruptible."""
        if self.runner.slots[self.op.slot] is not None:
            self.runner.halt(self.op)

    def score(self) -> float:
        return self._number("score")

    def weight(self) -> float:
        return self._number("weight")

    def _number(self, key: Literal["score", "weight"]) -> float:
        default, on_error = NUMBER_DEFAULTS[key]
        node = self.op.node
        runner = self.runner
        try:
            if runner.run.trace is not None:
                return runner.weigh(node.question(key), default)
            number = node.numbers.get(key)
            return default if number is None else number(runner.ctx)
        except Exception as error:
            runner.fail(node, error, node.written.where(key))
            return on_error
