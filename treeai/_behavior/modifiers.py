"""The modifiers that keep time or count, as control nodes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from treeai._behavior.cooldowns import Cooldown, CooldownGroups, drawn
from treeai._behavior.edits import Rearrangeable
from treeai._behavior.run import Abort
from treeai._behavior.runner import Branch, runner_of
from treeai._behavior.trace import ForeverFailed
from treeai._behavior.traits import NodeTraits, deadlines
from treeai._core.context import BaseContext, runtime_of
from treeai._core.errors import Error
from treeai._core.runtime import EPSILON
from treeai._core.status import FAILURE, RUNNING, SUCCESS, Status
from treeai._core.task import BaseControl
from treeai._schema.values import resolve

if TYPE_CHECKING:
    from treeai._behavior.codegen import Writer
    from treeai._behavior.ops import TaskOp


def _inline_gate(out: Writer, op: TaskOp) -> None:
    if isinstance(op.node.modifiers.get("cooldown"), Cooldown):
        out.tick(op)
        return
    cooldown = None if op.arguments.dynamic else op.arguments.given.get("cooldown")
    if cooldown is not None:
        ended = f"s[{op.slot + 1}]._ended"
        is_cooling = f"s[{op.slot + 1}] is not None and {ended} is not None and now - {ended}"
        out.write(f"if s[{op.slot}] is None and {is_cooling} < {out.constant(cooldown - EPSILON)}: r = F")
    with out.block("if True:" if cooldown is None else "else:"):
        task = out.enter(op)
        with out.block(f"if {task}._admitted:"):
            out.child(op.children[0])
            length = "" if op.arguments.given["computed"] else f"; {task}._drawn = {task}.cooldown"
            out.write(f"if r is not R: s[{op.slot}] = None; {task}._ended = now{length}")
        out.write(f"else: r = F; s[{op.slot}] = None")


@NodeTraits(
    saved={"_runs": 0, "_ended": None, "_admitted": False, "_drawn": 0.0},
    inline=_inline_gate,
    postpone=lambda gate, seconds: gate.postpone(seconds),
)
class Gate(BaseControl):
    """`cooldown`, `chance` and `max_runs` are one node, since an entry that one refuses is no run for the others."""

    remembers = True
    cooldown: float | tuple[float, float] = 0.0
    group: str | None = None
    chance: float | None = None
    max_runs = math.inf
    _runs = 0
    _ended: float | None = None
    _admitted = False
    computed: tuple[Any, ...] = ()  # in place of `cooldown`, an expression: so packed, it is no parameter to work out
    _drawn = 0.0  # the length that the cooldown had when it began
    _roll = 0.0  # the latest draw for `chance`
    children: Sequence[Branch]

    def enter(self, ctx: BaseContext) -> None:
        self._admitted = (
            self._has_cooled(ctx)
            and (self.chance is None or self._is_lucky(self.chance, ctx))
            and self._runs < self.max_runs
        )
        if self._admitted and self.computed:
            self._admitted = False  # if it raises
            self._drawn = drawn(resolve(self.computed[0], ctx), ctx)
            self._admitted = True
        self._runs += self._admitted

    def tick(self, ctx: BaseContext) -> Status:
        child = self.children[0]
        if self._admitted:
            return child.tick()
        if child.runner.run.trace is not None:
            child.runner.note(child.op.node.question("gate"), self._refusal(ctx))
        return FAILURE

    def in_force(self, now: float) -> list[str]:
        """The modifiers that it has state for: runs that it has used up, and a cooldown that is not over."""
        has_counted = self._runs > 0 and self.max_runs != math.inf
        is_cooling = self._ended is not None and now - self._ended < self._length - EPSILON
        return ["max_runs"] * has_counted + ["cooldown"] * is_cooling

    def take_over(self, other: Gate, key: str) -> None:
        """Go on from another's count or cooldown, after an edit has moved that modifier."""
        if key == "max_runs":
            self._runs = max(self._runs, other._runs)
        else:
            self._ended, self._drawn = other._ended, other._drawn

    def share_cooldown(self, group: str, ctx: BaseContext) -> None:
        """Give a group what is left of its cooldown."""
        runtime_of(ctx).get(CooldownGroups).start(group, (self._ended or 0.0) + self._drawn - ctx.time, ctx)

    def _is_lucky(self, chance: float, ctx: BaseContext) -> bool:
        self._roll = ctx.random.random()
        return self._roll < chance

    def _refusal(self, ctx: BaseContext) -> tuple[Any, ...]:
        if not self._has_cooled(ctx):
            groups = runtime_of(ctx).get(CooldownGroups)
            end = (self._ended or 0.0) + self._length if self.group is None else groups.end_of(self.group, ctx)
            return "cooldown", round(end - ctx.time, 6), self.group
        if self.chance is not None and self._roll >= self.chance:
            return "chance", self.chance, self._roll
        return "max_runs", self._runs

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        if self._admitted:
            self._ended = ctx.time
            self._drawn = self._drawn if self.computed else drawn(self.cooldown, ctx)
            if self.group is not None:
                runtime_of(ctx).get(CooldownGroups).start(self.group, self._drawn, ctx)

    def _has_cooled(self, ctx: BaseContext) -> bool:
        if self.group is not None:
            return runtime_of(ctx).get(CooldownGroups).is_ready(self.group, ctx)
        return self._ended is None or ctx.time - self._ended >= self._length - EPSILON

    @property
    def _length(self) -> float:
        """A constant is read anew, so that an edit takes effect at once."""
        return self._drawn if self.computed or isinstance(self.cooldown, tuple) else self.cooldown

    def postpone(self, seconds: float) -> None:
        if self._ended is not None:
            self._ended += seconds


def _inline_repeat(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    out.child(op.children[0])
    with out.block(f"if r is {out.constant(op.arguments.given['after'])}:"):
        out.write(f"{task}._runs += 1", f"if {task}._runs < {task}.times: r = R")
    if op.arguments.given["after"] is SUCCESS:
        out.write(f"if r is F and runtime.probe.ending_listeners: {task}.tell_failure(c)")
    out.write(f"if r is not R: s[{op.slot}] = None")


@NodeTraits(saved={"_runs": 0}, inline=_inline_repeat)
class Repeat(BaseControl):
    """`repeat` goes again `after` a success, and `attempts` after a failure."""

    children: Sequence[Branch]
    after: Status
    times: float
    _runs = 0

    def tick(self, ctx: BaseContext) -> Status:
        status = self.children[0].tick()
        if status is not self.after:
            if status is FAILURE and runtime_of(ctx).probe.ending_listeners:
                self.tell_failure(ctx)
            return status
        self._runs += 1
        return status if self._runs >= self.times else RUNNING

    def tell_failure(self, ctx: BaseContext) -> None:
        if self.times == math.inf:
            runtime_of(ctx).probe.emit_ending(ForeverFailed(ctx.actor, self.children[0].op.node))


def _inline_timeout(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    out.child(op.children[0])
    out.write(f"if r is R and now >= {task}._deadline: r = F")
    out.write(*out.wake_by(f"{task}._deadline"))
    out.finish(op)


@NodeTraits(saved={"_deadline": 0.0}, inline=_inline_timeout, postpone=deadlines("_deadline"))
class Timeout(BaseControl):
    """`timeout` fails a node that is still running at its deadline."""

    children: Sequence[Branch]
    timeout: float

    def enter(self, ctx: BaseContext) -> None:
        self._deadline = ctx.time + self.timeout - EPSILON

    def tick(self, ctx: BaseContext) -> Status:
        child = self.children[0]
        status = child.tick()
        if status is not RUNNING or ctx.time < self._deadline or child.uninterruptible:
            return status
        if child.runner.run.trace is not None:
            child.runner.note(child.op.node.question("timeout"), ("timeout", self.timeout))
        return FAILURE


@NodeTraits(saved={})
class OnExit(BaseControl, Rearrangeable):
    """The last child is the node, and the others run once when it has ended."""

    def tick(self, ctx: BaseContext) -> Status:
        return self.children[-1].tick()

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        run = runner_of(ctx).run
        for child in self.children[:-1]:
            was_stopping = run.stopping
            run.stopping = False  # they are part of the exit, so they run although nothing else may
            try:
                with suppress(Abort):
                    run_instant(child, "on_exit")
            finally:
                run.stopping |= was_stopping


def run_instant(child: Any, key: str) -> None:
    """Tick a node that must finish at once."""
    if child.tick() is RUNNING:
        child.halt()
        raise Error(f"a node under '{key}' must finish within its tick, but this one kept running")
