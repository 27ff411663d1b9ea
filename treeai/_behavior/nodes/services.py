"""Instant nodes that run on a schedule: a node's services, and a state tree's evaluators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.traits import NodeTraits
from treeai._behavior.saves_and_edits.edits import Moves, Rearrangeable
from treeai._core.diagnostics import Error
from treeai._core.runtime import EPSILON, BaseContext, BaseControl, Patch, runtime_of
from treeai._core.status import RUNNING, Status
from treeai._language.schema.values import resolve

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.running.ops import Op
    from treeai._behavior.running.task_ops import TaskOp

_KEPT_RUNNING = "a service or an evaluator must finish within its tick, but this one kept running"
SAVED_SCHEDULE: dict[str, Any] = {"_due": [], "_ran": {}}


class Scheduler(BaseControl):
    """A control node whose first children each run once in their own period."""

    _due: list[float]
    _ran: dict[int, float]  # when each child with a period last ran

    def start_schedule(self, count: int, now: float) -> None:
        self._due = [now] * count
        self._ran = {}

    def run_due(self, periods: Sequence[Any], ctx: BaseContext) -> None:
        """Tick the children whose time has come, and move their times on."""
        now = ctx.time
        for index, period in enumerate(periods):
            if now >= self._due[index] - EPSILON:
                self._due[index] = now + resolve(period, ctx)
                tick = self.children[index].tick
                if (self.catch_up(index, ctx, tick) if period else tick()) is RUNNING:
                    raise Error(_KEPT_RUNNING)

    def catch_up(self, index: int, ctx: BaseContext, tick: Callable[..., Status], *arguments: Any) -> Status:
        """Tick a child with the time since it last ran as its `dt`."""
        runtime = runtime_of(ctx)
        frame = runtime.dt
        if index in self._ran:
            runtime.dt = runtime.time - self._ran[index]
        self._ran[index] = runtime.time
        try:
            return tick(*arguments)
        finally:
            runtime.dt = frame

    def postpone(self, seconds: float) -> None:
        self._due = [time + seconds for time in self._due]
        self._ran = {index: time + seconds for index, time in self._ran.items()}

    def reschedule(self, moves: Moves, periods: Sequence[Any], now: float) -> None:
        """After an edit. A new child is due now."""
        due = {moves.places.get(index): time for index, time in enumerate(self._due)}
        ran = {moves.places.get(index): time for index, time in self._ran.items()}
        self._due = [due.get(index, now) for index in range(len(periods))]
        self._ran = {index: ran[index] for index, period in enumerate(periods) if period and index in ran}


def inline_due(out: Writer, task: str, services: Sequence[Op], periods: Sequence[Any]) -> list[str]:
    """Write `run_due` out. Returns the lines that keep the run from sleeping past the next service."""
    for index, (service, period) in enumerate(zip(services, periods, strict=False)):
        with out.block(f"if now >= {task}._due[{index}] - {EPSILON}:"), out.resting(False):
            seconds = out.value(period, "r")
            out.write(f"{task}._due[{index}] = now + {seconds}")
            if period:
                out.stop_if_asked()
                out.write(f"r = {task}.catch_up({index}, c, {out.function_for(service)}, self)")
            else:
                out.child(service)
            out.write(f"if r is R: raise {out.constant(Error)}({out.constant(_KEPT_RUNNING)})")
    return [line for index in range(len(periods)) for line in out.wake_by(f"{task}._due[{index}] - {EPSILON}")]


def _inline_services(out: Writer, op: TaskOp) -> None:
    periods = op.arguments.given["periods"]
    task = out.enter(op, lambda task: out.write(f"{task}._due = [{'now, ' * len(periods)}]", f"{task}._ran = {{}}"))
    waking = inline_due(out, task, op.children, periods)
    out.child(op.children[-1])
    out.write(f"if r is not R: s[{op.slot}] = None")
    if waking:
        with out.block("else:"):
            out.write(*waking)


@NodeTraits(
    saved=SAVED_SCHEDULE,
    ends_last=True,
    inline=_inline_services,
    polls=lambda op: not all(op.arguments.given["periods"]),
    postpone=Scheduler.postpone,
)
class Services(Scheduler, Rearrangeable):
    """The first children are the services, and the last is the node that they serve."""

    periods: tuple[Any, ...]

    def enter(self, ctx: BaseContext) -> None:
        self.start_schedule(len(self.periods), ctx.time)

    def tick(self, ctx: BaseContext) -> Status:
        self.run_due(self.periods, ctx)
        return self.children[-1].tick()

    def rearrange(self, old: Node, moves: Moves, patch: Patch, ctx: BaseContext) -> None:
        self.reschedule(moves, self.periods, ctx.time)
