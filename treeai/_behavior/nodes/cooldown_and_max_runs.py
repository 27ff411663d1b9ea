"""The modifiers that limit how often a node runs: `cooldown`, `chance`, `max_runs` and `claim`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from treeai._behavior.nodes.claim import Claim, Held, Pools, Waiting
from treeai._behavior.nodes.traits import NodeTraits
from treeai._core.actors import Actor
from treeai._core.runtime import EPSILON, BaseContext, BaseControl, Data, Decoder, Encoder, System, runtime_of
from treeai._core.status import FAILURE, Status
from treeai._language.schema.catalog import Use
from treeai._language.schema.containers import Either, ListOf
from treeai._language.schema.hints import record_of
from treeai._language.schema.instances import Linked
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.scalars import Name, Seconds
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter
from treeai._language.schema.values import Computed, is_constant, resolve
from treeai._language.yaml.items import Invalid, Item

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.running.runner import Branch
    from treeai._behavior.running.task_ops import TaskOp


class _Range(ListOf):
    def __init__(self) -> None:
        super().__init__(Computable(Seconds()), fewest=2, most=2)
        self.label = "a range, such as [1, 3]"

    def read(self, item: Item, reader: Reader) -> Any:
        bounds = super().read(item, reader)
        if isinstance(bounds, tuple) and list(bounds) != sorted(bounds):
            raise Invalid(f"a range goes from the shorter time to the longer, but this is {item.inline()}")
        return bounds


TIME_OR_RANGE = Either(Seconds(), _Range())


def drawn(time: float | tuple[float, float], ctx: BaseContext) -> float:
    """A time, or a random one from a range."""
    return ctx.random.uniform(*time) if isinstance(time, tuple) else time


@Traits(keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class Cooldown:
    """A cooldown that is random, or shared.

    Attributes:
        time: A duration, or the shortest and longest of a random one.
        group: All the nodes of one actor that name this share the cooldown.
    """

    time: Annotated[Any, Computable(TIME_OR_RANGE)]
    group: Annotated[str | None, Name()] = None


class CooldownType(Computable):
    """A duration; or a range or a mapping, which both give a `Cooldown`."""

    def __init__(self) -> None:
        super().__init__(Seconds())
        self.label = f"{TIME_OR_RANGE.label}, or a cooldown with a group"

    def read(self, item: Item, reader: Reader) -> Any:
        if isinstance(item.value, list):
            time = reader.read(_Range(), item)
            return BROKEN if time is BROKEN else Cooldown(time=time)
        return super().read(item, reader) if item.is_scalar else record_of(Cooldown).read(item, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [Computable(TIME_OR_RANGE).schema(writer), record_of(Cooldown).schema(writer)]}


class CooldownGroups(System):
    """When each actor's shared cooldowns end."""

    def __init__(self) -> None:
        self._ends: dict[Actor, dict[str, float]] = {}

    def is_ready(self, group: str, ctx: BaseContext) -> bool:
        return ctx.time >= self.end_of(group, ctx) - EPSILON

    def end_of(self, group: str, ctx: BaseContext) -> float:
        return self._ends.get(ctx.actor, {}).get(group, -math.inf)

    def start(self, group: str, seconds: float, ctx: BaseContext) -> None:
        """Start a group's cooldown, unless it has a longer one running."""
        ends = self._ends.setdefault(ctx.actor, {})
        ends[group] = max(ctx.time + seconds, ends.get(group, -math.inf))

    def postpone(self, actor: Actor, seconds: float) -> None:
        for group in self._ends.get(actor, ()):
            self._ends[actor][group] += seconds

    def forget(self, actor: Actor) -> None:
        self._ends.pop(actor, None)

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        return {"cooldowns": encode.entries(self._ends[actor], f"'{actor}'")} if actor in self._ends else {}

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        if "cooldowns" in data:
            self._ends[actor] = decode.entries(data["cooldowns"])


def _is_repeatable(value: Any) -> bool:
    """Whether it does no harm to work a claim's target or cost out a second time."""
    return value.expression.is_pure if isinstance(value, Computed) else is_constant(value) and type(value) is not Use


def _ask_again(out: Writer, claim: Claim, gate: str) -> None:
    """Write the shortcut for one who is in line, which makes `r` FAILURE if the answer is sure to be the same."""
    with out.block(f"elif {gate}._waiting is not None:"):
        for name, value, constant in (("v0", claim.target, "..."), ("v1", claim.cost, out.constant(claim.cost))):
            out.write(f"{name} = {out.expression(value.expression) if isinstance(value, Computed) else constant}")
        out.write(f"if {gate}._waiting.is_refused_again(c.actor, v0, v1): r = F")


def _inline_gate(out: Writer, op: TaskOp) -> None:
    given = op.arguments.given
    gate = f"s[{op.memory_slot}]"
    is_plain = not (given["computed"] or isinstance(op.node.modifiers.get("cooldown"), Cooldown))
    refusals = []  # that need no entry, since nothing is drawn or worked out for them
    if not op.arguments.dynamic:
        if not is_plain:
            refusals.append(f"not {gate}.has_cooled(c)")
        elif "cooldown" in given:
            length = out.constant(given["cooldown"] - EPSILON)
            refusals.append(f"{gate}._ended is not None and now - {gate}._ended < {length}")
        if "max_runs" in given and "chance" not in given:
            refusals.append(f"{gate}._runs >= {out.constant(given['max_runs'])}")
    is_idle = f"s[{op.slot}] is None and {gate} is not None"
    is_refused = " or ".join(refusals) or False
    claim = None if op.arguments.dynamic or "chance" in given else given.get("claim")
    if claim and _is_repeatable(claim.target) and _is_repeatable(claim.cost):
        out.write("r = R")
        with out.block(f"if {is_idle}:"):
            out.write(f"if {is_refused}: r = F")
            _ask_again(out, claim, gate)
        otherwise = "if r is R:"
    else:
        out.write(f"if {is_idle} and ({is_refused}): r = F")
        otherwise = "else:"
    with out.block(otherwise):
        task = out.enter(op)
        with out.block(f"if {task}._admitted:"):
            if "claim" in given:
                out.write(f"if {task}._held.is_lost and run.outcome is None: r = {task}.tick(c)")
            with out.block("else:" if "claim" in given else "if True:"):
                out.child(op.children[0])
            if is_plain and "claim" not in given:
                out.write(f"if r is not R: s[{op.slot}] = None; {task}._ended = now; {task}._drawn = {task}.cooldown")
            else:
                out.finish(op)
        out.write(f"else: r = F; s[{op.slot}] = None")


@NodeTraits(
    saved={"_runs": 0, "_ended": None, "_admitted": False, "_drawn": 0.0},
    ends_last=True,
    inline=_inline_gate,
    postpone=lambda gate, seconds: gate.postpone(seconds),
)
class Gate(BaseControl, Linked):
    """Runs `cooldown`, `chance`, `max_runs` and `claim` as one, so that an entry which one refuses counts for none."""

    remembers = True
    cooldown: float | tuple[float, float] = 0.0
    group: str | None = None
    chance: float | None = None
    max_runs = math.inf
    claim: Claim | None = None
    _held: Held | None = None
    _waiting: Waiting | None = None
    _runs = 0
    _ended: float | None = None
    _admitted = False
    computed: tuple[Any, ...] = ()  # in place of `cooldown`, an expression: so packed, it is no parameter to work out
    _drawn = 0.0  # the length that the cooldown had when it began
    _roll = 0.0  # the latest draw for `chance`
    children: Sequence[Branch]

    def enter(self, ctx: BaseContext) -> None:
        self._admitted = False  # until its cooldown has been worked out, which may raise
        is_admitted = (
            self.has_cooled(ctx)
            and (self.chance is None or self._is_lucky(self.chance, ctx))
            and self._runs < self.max_runs
        )
        if is_admitted and self.claim is not None:
            pools = runtime_of(ctx).get(Pools)
            self._held = held = pools.take(self.claim, ctx)
            self._waiting = pools.waiting
            if held is None:
                return
            if self.claim.into is not None:
                self.claim.into.write(ctx, held.target)
        if is_admitted and self.computed:
            self._drawn = drawn(resolve(self.computed[0], ctx), ctx)
        self._admitted = is_admitted
        self._runs += is_admitted

    def tick(self, ctx: BaseContext) -> Status:
        child = self.children[0]
        if self._admitted:
            if self._held is None or not self._held.is_lost or child.runner.run.outcome is not None:
                return child.tick()
            child.halt()
        if child.runner.run.trace is not None:
            child.runner.note(child.op.node.question("gate"), self._refusal(ctx))
        return FAILURE

    def in_force(self, now: float) -> list[str]:
        """List the limits that have state to keep: `max_runs` once it has counted, and a cooldown still running."""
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
        if self._admitted:
            return ("claim_lost",)
        if not self.has_cooled(ctx):
            groups = runtime_of(ctx).get(CooldownGroups)
            end = (self._ended or 0.0) + self._length if self.group is None else groups.end_of(self.group, ctx)
            return "cooldown", round(end - ctx.time, 6), self.group
        if self.chance is not None and self._roll >= self.chance:
            return "chance", self.chance, self._roll
        if self._runs >= self.max_runs:
            return "max_runs", self._runs
        return "claim", runtime_of(ctx).get(Pools).refusal

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        if self._held is not None:
            runtime_of(ctx).get(Pools).give_back(self._held)
            self._held = None
        if self._admitted:
            self._ended = ctx.time
            self._drawn = self._drawn if self.computed else drawn(self.cooldown, ctx)
            if self.group is not None:
                runtime_of(ctx).get(CooldownGroups).start(self.group, self._drawn, ctx)

    def save_links(self, encode: Encoder, owner: str) -> Data:
        return {} if self._held is None else {"claim": self._held.save(encode)}

    def restore_links(self, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        if "claim" in data:
            self._held = runtime_of(ctx).get(Pools).restore_held(data["claim"], ctx)

    def has_cooled(self, ctx: BaseContext) -> bool:
        if self.group is not None:
            return runtime_of(ctx).get(CooldownGroups).is_ready(self.group, ctx)
        return self._ended is None or ctx.time - self._ended >= self._length - EPSILON

    @property
    def _length(self) -> float:
        """The cooldown's length. A constant is read from the asset each time, so that an edit takes effect at once."""
        return self._drawn if self.computed or isinstance(self.cooldown, tuple) else self.cooldown

    def postpone(self, seconds: float) -> None:
        if self._ended is not None:
            self._ended += seconds
