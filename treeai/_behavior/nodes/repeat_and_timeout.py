"""The modifiers `repeat`, `attempts`, `timeout` and `on_exit`, as control nodes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from treeai._behavior.nodes.cooldown_and_max_runs import drawn
from treeai._behavior.nodes.traits import NodeTraits, deadlines
from treeai._behavior.running.run import Abort
from treeai._behavior.running.runner import Branch, runner_of
from treeai._behavior.running.trace import ForeverFailed
from treeai._behavior.saves_and_edits.edits import Rearrangeable
from treeai._core.diagnostics import Error
from treeai._core.runtime import EPSILON, BaseContext, BaseControl, runtime_of
from treeai._core.status import FAILURE, RUNNING, SUCCESS, Status

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.running.task_ops import TaskOp


def _inline_repeat(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    with out.block("while True:"):
        out.write(f"{task}_goes_on = s[{op.children[0].slot}] is not None or run.outcome is not None")
        out.child(op.children[0])
        with out.block(f"if r is {out.constant(op.arguments.given['after'])}:"):
            out.write(f"{task}._runs += 1")
            with out.block(f"if {task}._runs < {task}.times:"):
                out.write(f"if {task}_goes_on and run.runtime.turn_based and not run.has_acted: continue")
                out.write("r = R")
                if out.may_rest:  # a child that took no time will likely take none again
                    out.write(f"run.found = None if {task}_goes_on else {out.point(op)}")
        if out.may_rest:  # but this one did, so whoever kept the point must hear of the child's
            out.write(f"elif r is R and run.quiet and not {task}_goes_on: run.due = 0.0")
        out.write("break")
    if op.arguments.given["after"] is SUCCESS:
        out.write(f"if r is F and run.runtime.probe.ending_listeners: {task}.tell_failure(c)")
    out.write(f"if r is not R: s[{op.slot}] = None")


@NodeTraits(saved={"_runs": 0}, ends_last=True, restarts=True, inline=_inline_repeat)
class Repeat(BaseControl):
    """Runs `repeat` and `attempts`. The first runs its node again after a success, the second after a failure."""

    children: Sequence[Branch]
    after: Status
    times: float
    _runs = 0

    def tick(self, ctx: BaseContext) -> Status:
        child = self.children[0]
        goes_on = child.running
        status = child.tick()
        if status is not self.after:
            if status is FAILURE and runtime_of(ctx).probe.ending_listeners:
                self.tell_failure(ctx)
            return status
        self._runs += 1
        if self._runs >= self.times:
            return status
        run = child.runner.run
        is_free = goes_on and run.runtime.turn_based and not run.has_acted  # the end of an earlier run takes no turn
        return self.tick(ctx) if is_free else RUNNING

    def tell_failure(self, ctx: BaseContext) -> None:
        if self.times == math.inf:
            runtime_of(ctx).probe.emit_ending(ForeverFailed(ctx.actor, self.children[0].op.node))


def _inline_timeout(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    out.child(op.children[0])
    out.write(f"if r is not R: s[{op.slot}] = None")
    with out.block(f"elif now >= {task}._deadline and not ({out.holds(*op.children) or False}):"):
        out.write("r = F")
        out.finish(op)
    out.write(*(f"el{line}" for line in out.wake_by(f"{task}._deadline")))


@NodeTraits(
    saved={"_deadline": 0.0, "_drawn": None}, ends_last=True, inline=_inline_timeout, postpone=deadlines("_deadline")
)
class Timeout(BaseControl):
    """`timeout` fails a node that is still running at its deadline."""

    children: Sequence[Branch]
    timeout: float | tuple[float, float]
    _drawn: float | None = None  # if `timeout` is a range

    def enter(self, ctx: BaseContext) -> None:
        seconds = self.timeout
        if type(seconds) is not float:
            seconds = self._drawn = drawn(seconds, ctx)
        self._deadline = ctx.time + seconds - EPSILON

    def tick(self, ctx: BaseContext) -> Status:
        child = self.children[0]
        status = child.tick()
        if status is not RUNNING or ctx.time < self._deadline or child.uninterruptible:
            return status
        if child.runner.run.trace is not None:
            seconds = self.timeout if self._drawn is None else self._drawn
            child.runner.note(child.op.node.question("timeout"), ("timeout", seconds))
        return FAILURE


def _inline_on_exit(out: Writer, op: TaskOp) -> None:
    for action in op.children[:-1]:
        out.function_for(action)
    out.enter(op)
    out.child(op.children[-1])
    out.finish(op)


@NodeTraits(saved={}, ends_last=True, inline=_inline_on_exit)
class OnExit(BaseControl, Rearrangeable):
    """The last child is the node, and the others run once when it has ended."""

    def tick(self, ctx: BaseContext) -> Status:
        return self.children[-1].tick()

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        run = runner_of(ctx).run
        for child in self.children[:-1]:
            was_stopping, has_acted = run.stopping, run.has_acted
            run.stopping = run.has_acted = False  # they are part of the exit, so they run although nothing else may
            try:
                run_instant(child, "on_exit")
            except Abort:
                pass
            finally:
                run.stopping |= was_stopping
                run.has_acted |= has_acted


def run_instant(child: Any, key: str) -> None:
    """Tick a node that must finish at once."""
    if child.tick() is RUNNING:
        child.halt()
        raise Error(f"a node under '{key}' must finish within its tick, but this one kept running")
