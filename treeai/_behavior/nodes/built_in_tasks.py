"""The built-in tasks of every tree."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated, Any

from treeai._behavior.nodes.cooldown_and_max_runs import TIME_OR_RANGE, drawn
from treeai._behavior.nodes.traits import Keyword, NodeTraits, deadlines
from treeai._behavior.running.runner import runner_of
from treeai._core.actors import matches
from treeai._core.runtime import (
    EPSILON,
    BaseContext,
    BaseTask,
    Data,
    Decoder,
    Encoder,
    Event,
    Logged,
    logger,
    runtime_of,
)
from treeai._core.status import FAILURE, RUNNING, SUCCESS, Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.game_types import Scoped, Sees
from treeai._language.schema.instances import Linked
from treeai._language.schema.scalars import Tag
from treeai._language.schema.values import Output
from treeai._language.yaml.items import Item

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.running.task_ops import TaskOp


@NodeTraits(results=[SUCCESS])
def succeed(ctx: BaseContext) -> None:
    """Succeeds at once."""


@NodeTraits(results=[FAILURE])
def fail(ctx: BaseContext) -> bool:
    """Fails at once."""
    return False


def inline_keep_running(out: Writer, op: TaskOp) -> None:
    out.enter(op)
    out.write("r = R", *out.sleep())


@NodeTraits(results=[], saved={}, inline=inline_keep_running)
class KeepRunning(BaseTask):
    """Runs until it is interrupted."""


def _inline_wait(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    with out.block(f"if now >= {task}._until:"):
        out.write("r = S", f"s[{op.slot}] = None")
        out.write(f"if run.runtime.probe.ending_listeners: {out.constant(op)}.tell_ending(self, S)")
    with out.block("else:"):
        out.write("r = R", *out.sleep(f"{task}._until"))


@Keyword(
    shorthand="duration", results=[SUCCESS], saved={"_until": 0.0}, inline=_inline_wait, postpone=deadlines("_until")
)
class Wait(BaseTask):
    """Runs until that much game time has passed since it was entered.

    Attributes:
        duration: A duration, or the shortest and longest of a random one.
    """

    duration: Annotated[float | tuple[float, float], TIME_OR_RANGE]

    def enter(self, ctx: BaseContext) -> None:
        seconds = self.duration if type(self.duration) is float else drawn(self.duration, ctx)
        self._until = ctx.time + seconds - EPSILON

    def tick(self, ctx: BaseContext) -> Status:
        return SUCCESS if ctx.time >= self._until else RUNNING


def _inline_wait_for(out: Writer, op: TaskOp) -> None:
    out.tick(op)
    out.write(*(f"if r is R: {line}" for line in out.sleep()))


@NodeTraits(shorthand="event", results=[SUCCESS], saved={}, inline=_inline_wait_for, hears_events=True)
class WaitFor(BaseTask, Linked):
    """Runs until such an event is sent to this actor. In a loop, it also hears what is sent between two runs.

    Attributes:
        event: The tag that the event's must match.
        if_: Must hold too. It sees `event`.
        into: Gets the event.
    """

    remembers = True
    event: Tag
    if_: Annotated[CheckedExpression | None, Scoped(Sees(), "event")] = None
    into: Output[Event] | None = None
    _inbox: Any = None

    def enter(self, ctx: BaseContext) -> None:
        runtime = runtime_of(ctx)
        if runtime.lingering.pop(self._inbox, None) is None:
            self._inbox = runtime.open_inbox(ctx.actor, runner_of(ctx).run)

    def tick(self, ctx: BaseContext) -> Status:
        while self._inbox.events:
            event = self._inbox.events.pop(0)
            if matches(event.tag, self.event) and self._accepts(event, ctx):
                if self.into:
                    self.into.set(event)
                return SUCCESS
        return RUNNING

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        runtime = runtime_of(ctx)
        runtime.lingering[self._inbox] = runtime.ticks

    def _accepts(self, event: Event, ctx: BaseContext) -> bool:
        outer = ctx.event
        ctx.event = event
        try:
            return self.if_ is None or bool(self.if_(ctx))
        finally:
            ctx.event = outer

    def save_links(self, encode: Encoder, owner: str) -> Data:
        runtime = self._inbox and self._inbox.run.runtime
        if not runtime or self._inbox not in runtime.inboxes.get(self._inbox.run.actor, ()):
            return {"events": None}
        events = [encode.value(event, f"an event of {owner}") for event in self._inbox.events]
        return {"events": events, "is_lingering": self._inbox in runtime.lingering}

    def restore_links(self, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        if data["events"] is not None:
            self.enter(ctx)
            self._inbox.events = decode.value(data["events"])
            if data["is_lingering"]:
                self.exit(ctx, SUCCESS)


@Keyword(shorthand="value", takes_data=True, results=[SUCCESS])
def log(ctx: BaseContext, value: Any, written: Item) -> None:
    """Writes a value to the recording, and at the INFO level to Python's `treeai` logger."""
    logger.log(
        logging.INFO, "%s: %s", ctx.actor, sorted(value, key=str) if isinstance(value, set | frozenset) else value
    )
    runtime_of(ctx).probe.emit(Logged(ctx.actor, value, written.key_at))
