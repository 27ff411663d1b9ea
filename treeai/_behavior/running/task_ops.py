"""The ops of registered tasks, with the lifecycle that both engines share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from types import GeneratorType
from typing import Any

from treeai._behavior.nodes.traits import NodeTraits
from treeai._behavior.running.generators import WrappedTask
from treeai._behavior.running.ops import Op, ReactiveParents
from treeai._behavior.running.resuming import ASLEEP
from treeai._behavior.running.run import Abort, Run
from treeai._behavior.running.runner import Runner, runner_of
from treeai._behavior.running.trace import TaskEnded
from treeai._core.diagnostics import Code, Error
from treeai._core.runtime import BaseContext, Patch
from treeai._core.status import FAILURE, INTERRUPTED, RUNNING, SUCCESS, Status
from treeai._language.schema.catalog import Extension
from treeai._language.schema.instances import renew_constants, renew_names
from treeai._language.schema.values import Arguments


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
        if type(result) is bool or type(result).__name__ in ("bool", "bool_"):  # NumPy's too
            return SUCCESS if result else FAILURE
        if result is RUNNING:
            raise Error("an instant task cannot return RUNNING. A long one is a class or a generator, and not instant")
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
        status = result if result is SUCCESS or result is FAILURE else self.status_of(result)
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
