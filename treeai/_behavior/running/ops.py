"""What nodes are lowered to, and the task lifecycle that both engines share.

An actor's state in a tree is one flat list, its *slots*. An op is running exactly while its slot is not None.
Halting an op that is not running does nothing, and an op that is unwound by an exception halts itself on the way:
together these give every enter exactly one exit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import GeneratorType
from typing import Any, TypeAlias

from treeai._behavior.nodes.definitions import WRAPPERS, Node, Tree
from treeai._behavior.nodes.traits import NodeTraits
from treeai._behavior.running.decisions import Kind
from treeai._behavior.running.generators import WrappedTask
from treeai._behavior.running.resuming import ASLEEP
from treeai._behavior.running.run import Abort, Run
from treeai._behavior.running.runner import Branch, Runner, runner_of
from treeai._behavior.running.trace import TaskEnded
from treeai._core.diagnostics import Code, Error
from treeai._core.runtime import BaseContext, Patch
from treeai._core.status import FAILURE, INTERRUPTED, RUNNING, SUCCESS, Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.catalog import Extension
from treeai._language.schema.instances import renew_constants, renew_names
from treeai._language.schema.values import Arguments, Place, resolve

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
class Program:
    """A lowered tree, shared by all the actors and worlds that run it. `asset` is its tree or its command."""

    root: Op
    asset: Any
    size: int
    depth: int
    callees: Sequence[Tree]  # the subtrees that it names
    scopes: Sequence[TaskOp] = ()  # the ops below which there are further keys: subtrees and loops

    @cached_property
    def ops(self) -> list[Op]:
        return list(self.root.walk())

    @cached_property
    def gates_orders(self) -> bool:
        """Whether it, or a subtree that it names, has a task that its actor's orders wait for."""
        calls = (callee for op in self.ops if (callee := getattr(op, "callee", None)))
        return any(op.node.traits.gates_orders for op in self.ops) or any(callee.gates_orders for callee in calls)

    @cached_property
    def layers(self) -> dict[Node, dict[str, Chain | TaskOp]]:
        """Each node's ops that hold state, outermost first, by their modifier. The node's own op has the key ""."""
        layers: dict[Node, dict[str, Chain | TaskOp]] = {}
        for op in self.root.walk():
            if isinstance(op, Chain | TaskOp):
                modifier = op.extension.name if isinstance(op, TaskOp) and not op.innermost else ""
                layers.setdefault(op.node, {})[modifier if modifier in ("", *WRAPPERS) else "gates"] = op
        return layers

    @cached_property
    def named(self) -> dict[str, Chain | TaskOp]:
        """The ops of `layers` by their names in a save: the node's number and the modifier, as in "3.timeout"."""
        numbers = {node: number for number, node in enumerate(self.root.node.walk())}
        return {
            f"{numbers[node]}.{key}".rstrip("."): op
            for node, layers in self.layers.items()
            for key, op in layers.items()
        }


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


@dataclass(eq=False)
class Call(Op):
    """A registered task, with its parameters."""

    extension: Extension
    arguments: Arguments

    def traced_arguments(self, runner: Runner) -> dict[str, Any]:
        """In a traced run, work the parameters out, and note them if the probe asks for that."""
        values = self.arguments.evaluate(runner.ctx)
        if self.innermost and (describe := runner.run.runtime.probe.describe_parameters):
            runner.note(self.node.question("parameters"), describe(self.node, values))
        return values

    def status_of(self, result: Any) -> Status:
        if result is SUCCESS or result is FAILURE or (result is RUNNING and not self.extension.instant):
            return result
        if type(result).__name__ in ("bool", "bool_"):  # NumPy's too
            return SUCCESS if result else FAILURE
        if result is RUNNING:
            raise Error("an instant task cannot return RUNNING. Make it a class or a generator")
        advice = ". Is a `return` missing? A function that always succeeds is annotated `-> None`"
        raise Error(
            f"a task must return a bool, SUCCESS, FAILURE or RUNNING, not {result!r}{advice * (result is None)}"
        )


@dataclass(eq=False)
class Instant(Call):
    """A task that is a function."""

    def run(self, ctx: BaseContext) -> Status:
        runner = runner_of(ctx)
        values = self.arguments.evaluate(ctx) if runner.run.trace is None else self.traced_arguments(runner)
        status = self.status_of(self.extension.code(ctx, **values))
        runner.note_reason(self.node, status)
        return status

    def status_of(self, result: Any) -> Status:
        if not self.extension.returns_nothing:
            return super().status_of(result)
        if result is False or result is FAILURE or result is RUNNING:
            raise Error(f"it returned {result}, but a function annotated `-> None` always succeeds. Make it `-> bool`")
        if isinstance(result, GeneratorType):
            raise Error("it returned a generator, which would never run. Use `yield from`")
        return SUCCESS


@dataclass(eq=False)
class TaskOp(Call):
    """A task with a lifecycle. Its slot is the entered task, and its `memory_slot` the one that it remembers."""

    reactive_parents: ReactiveParents

    def __post_init__(self) -> None:
        super().__post_init__()
        self.displaces = not self.extension.instant
        self.remembers: bool = self.extension.code.remembers
        self.wraps = issubclass(self.extension.code, WrappedTask)
        self.traits = NodeTraits.of(self.extension.code)
        self.code = self.extension.code.code if self.wraps else self.extension.code  # as the game registered it

    def tick(self, runner: Runner) -> Status:
        """Tick the task, entering it if need be. The compiled engine writes this, and most of `enter`, out in line."""
        try:
            task = runner.slots[self.slot]
            if task is None:
                task = self.enter(runner)
            status: Status = self.tick_task(task, runner)
            if status is not RUNNING or self.extension.instant:
                status = self.finish(runner, status)
            if runner.run.stopping:
                raise Abort
        except BaseException as error:
            status = self.crash(runner, error)
        return status

    def tick_task(self, task: Any, runner: Runner) -> Any:
        """Tick a task unless it is asleep, or has been ticked already as its run's point."""
        run = runner.run
        if run.outcome is not None:
            status = run.take_outcome()
        else:
            if run.detours:
                run.nap = None  # whoever asked for it was no running task
                if run.runtime.time < run.naps.get(id(task), 0.0):
                    return RUNNING
                run.end_nap(task)
            status = task.tick(runner.ctx)
        if run.nap is not None:
            run.take_nap(task)
        return status

    def rest(self, task: Any, runner: Runner) -> None:
        """For compiled code, leave the point of a running task that may have gone to sleep."""
        run = runner.run
        if run.nap is not None:
            run.take_nap(task)
        until = run.naps.get(id(task))
        if until is not None and until < run.due:
            run.due = until
        run.found = None if until is None else ASLEEP

    def enter(self, runner: Runner) -> Any:
        run = runner.run
        if self.displaces:
            make_room(runner, self.reactive_parents)
        if run.stopping:
            raise Abort
        if run.trace is not None and self.innermost:
            runner.entered(self.node)
        try:
            values = self.arguments.evaluate(runner.ctx) if run.trace is None else self.traced_arguments(runner)
            task = runner.slots[self.slot] = self.instance(runner, values)
        except BaseException:
            if self.innermost:  # there is no task whose exit would tell
                runner.exited(self.node, INTERRUPTED if run.runtime.raises else FAILURE)
            raise
        run.nap = None
        self.entered(task, task.enter(runner.ctx), run)
        if run.stopping:
            raise Abort
        return task

    def entered(self, task: Any, result: Any, run: Run) -> None:
        """Take what a task's `enter` has returned, or asked for."""
        if result is False or result is FAILURE:
            raise Error(f"enter() returned {result}, but only tick() gives a task's result")
        if run.nap is not None and not self.extension.has_children:
            run.take_nap(task)

    def instance(self, runner: Runner, values: dict[str, Any]) -> Any:
        """The task for an entry with these parameters, not yet entered."""
        if self.wraps:
            values = {"parameters": values, "node": self.node}
        if not self.remembers:
            return self.extension.make(values)
        task = runner.slots[self.memory_slot]
        if task is None:
            task = runner.slots[self.memory_slot] = self.extension.make(values)
        else:
            for name, value in values.items():
                object.__setattr__(task, name, value)  # a dataclass may be frozen
        return task

    def finish(self, runner: Runner, result: Any) -> Status:
        status = result if result is SUCCESS else self.status_of(result)
        if runner.reason is not None and self.innermost:
            runner.note_reason(self.node, status)
        if not self.exit(runner, status):
            status = FAILURE
        run = runner.run
        if run.stopping and run.trace is not None and self.innermost and self.outermost:
            run.trace.append(self.node.visits[status.value])  # the tick unwinds before the engine can say so
        return status

    def crash(self, runner: Runner, error: BaseException) -> Status:
        run = runner.run
        if not isinstance(error, Exception):
            self.halt(runner)
            raise error
        if self._is_outdated(runner.slots[self.slot], error, runner):
            return self._start_again(runner, error)
        run.report(self.node, error, runner=runner)
        self.exit(runner, INTERRUPTED if run.stopping else FAILURE)
        if run.stopping:
            raise Abort from None
        run.wake_up()
        return FAILURE

    @staticmethod
    def _is_outdated(task: Any, error: Exception, runner: Runner) -> bool:
        """Whether a task from a save lacks an attribute, which its class must have gained since."""
        return isinstance(error, AttributeError) and error.obj is task and id(task) in runner.run.runtime.restored

    def _warn_of_older_save(self, runner: Runner, what: str, error: Exception) -> None:
        actor = runner.run.actor
        message = f"{self.node.name} {what} for '{actor}', since its save is older than its class: {error}"
        runner.run.runtime.warn(Code.STATE_LOST, message, actor, self.node.at)

    def _start_again(self, runner: Runner, error: Exception) -> Status:
        run = runner.run
        task = runner.slots[self.slot]
        self._warn_of_older_save(runner, "starts again", error)
        self.exit(runner, INTERRUPTED)
        del run.runtime.restored[id(task)]
        run.wake_up()
        return self.tick(runner)

    def halt(self, runner: Runner) -> None:
        if runner.slots[self.slot] is not None:
            self.exit(runner, INTERRUPTED)
            if runner.run.trace is not None and self.innermost:
                runner.run.trace.append(self.node.visits["interrupted"])

    def exit(self, runner: Runner, outcome: Status) -> bool:
        """Exit the running task; False if that raised. Errors, even Ctrl+C, wait until every other task has exited."""
        task = runner.slots[self.slot]
        if task is None:
            return True
        runner.slots[self.slot] = None
        run = runner.run
        if run.naps:
            run.end_nap(task)
        try:
            task.exit(runner.ctx, outcome)
        except Exception as error:
            if self._is_outdated(task, error, runner):
                self._warn_of_older_save(runner, "cannot finish its exit", error)
                return True
            run.report(self.node, error, runner=runner)
            outcome = FAILURE if outcome is SUCCESS else outcome
            return False
        except (KeyboardInterrupt, SystemExit) as interruption:
            run.runtime.raise_later(interruption)
            run.stop_soon()
        finally:
            if run.trace is not None and self.innermost:
                runner.exited(self.node, outcome)
            if run.runtime.probe.ending_listeners and self.displaces:
                self.tell_ending(runner, outcome)
        return True

    def tell_ending(self, runner: Runner, outcome: Status) -> None:
        runner.run.runtime.probe.emit_ending(TaskEnded(runner.run.actor, self.node, outcome, not self.displaces))

    def kept(self, runner: Runner) -> Any:
        """The task that is running, or else the one that is remembered; or None."""
        return runner.slots[self.memory_slot if self.remembers else self.slot]

    def renew(self, old: TaskOp, runner: Runner, patch: Patch) -> None:
        """After a reload, update the task that `old` made with this op's parameters and node."""
        task = self.kept(runner)
        values = task.parameters if self.wraps else vars(task)
        renew_constants(values, old.arguments, self.arguments)
        renew_names(values, self.arguments, runner.ctx, patch)
        if self.wraps:
            task.node = self.node

    def postpone(self, runner: Runner, seconds: float) -> None:
        if self.traits.postpone and (task := self.kept(runner)) is not None:
            self.traits.postpone(task, seconds)

    def tasks(self, runner: Runner) -> Iterator[tuple[Runner, Any]]:
        if (task := runner.slots[self.slot]) is not None:
            yield runner, task


def make_room(runner: Runner, parents: ReactiveParents) -> None:
    """Interrupt the later branch that a long task is about to displace, so that the old exits before the new enters."""
    slots = runner.slots
    while parents is not None:
        parent, index, parents = parents
        running = slots[parent.slot]
        if running is not None and running != index:
            parent.give_way(runner, index)
    if runner.displaces and runner.caller is not None:
        caller, op = runner.caller
        make_room(caller, op.reactive_parents)
