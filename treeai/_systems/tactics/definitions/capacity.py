"""Capacity policies: how many units a target takes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import floor
from numbers import Real
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from treeai._core.actors import Actor, Target, fold, given_position, key_of
from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.containers import Either
from treeai._language.schema.game_types import Deferred, Sees
from treeai._language.schema.hints import summary
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Choice, Number
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.commands import code_location
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.definitions.loops import Loop, Source

UNLIMITED = math.inf
_EXACT = 2**53  # whole numbers up to here are the same as floats
_MOST_SHARED = 128  # the limits of capacities below this are made once, since every report keeps one for each target
_MOST_WRITTEN = 50  # rules, which nest in a loop
_SLOT = "treeai.slot"
_CAPACITY = Either(Number(0, whole=True), Choice({"unlimited": UNLIMITED, "blocked": 0}))

OF_TARGET = Deferred(_CAPACITY, "target")

Physical = Actor | tuple[int, ...]  # an actor, or the grid cell of a bare location
Limit = tuple[float, Location | None]  # a capacity, and the place that gives it


class Share(NamedTuple):
    """The part of a physical target whose claims are counted apart: one team's, one intent's, or both."""

    physical: Physical
    team: str | None
    intent: str | None


def as_capacity(value: Any, ctx: BaseContext) -> float:
    if isinstance(value, float | Real) and not isinstance(value, bool) and not math.isnan(value):
        return UNLIMITED if value == UNLIMITED else floor(max(float(value), 0))
    return float(_CAPACITY.convert(value, ctx))


_Case = tuple[CheckedExpression | None, float | CheckedExpression, Location]  # if, then, and where that is written


def _write_loop(cases: Sequence[_Case], source: Source) -> str:
    text = ""
    for applies, capacity, at in cases:
        if isinstance(capacity, CheckedExpression):
            shared = source.constant({number: (number, at) for number in range(_MOST_SHARED)})
            is_plain = f"type(value := {source.rule(capacity)}) is int and 0 <= value < {_EXACT}"
            place = source.constant(at)
            plain = f"{shared}[value] if value < {_MOST_SHARED} else (value, {place})"
            text += f"(({plain}) if {is_plain} else ({source.constant(as_capacity)}(value, c), {place}))"
        else:
            text += source.constant((capacity, at))
        if applies is None:
            break
        text += f" if {source.rule(applies)} else "
    return f"def loop(c, targets): return [{text} for _sees_target in targets]"


@dataclass(frozen=True, eq=False, kw_only=True)
class CapacityRule:
    """An exception to a policy's usual capacity.

    Attributes:
        if_: Which targets it applies to. Without it, all.
        capacity: How many units each takes: a number, `unlimited`, `blocked`, or an expression that sees `target`.
    """

    if_: Annotated[CheckedExpression | None, Sees("target")] = None
    capacity: Annotated[float | CheckedExpression, OF_TARGET]
    written: Item


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CapacityPolicy(Asset):
    """How many units each target takes, across all the sessions of a world.

    Attributes:
        max_assignees_per_target: The capacity where no rule applies. An expression sees `target`. Unlimited by default.
        per: Counts a target's claims apart for each unit's `team`, each batch's `intent`, or both.
        location_grid: Locations in one cell of a grid of this size are one target.
        rules: The first that applies gives the capacity.
    """

    kind: ClassVar[str] = "capacity_policy"
    family: ClassVar[str] = "capacity_policy"

    max_assignees_per_target: Annotated[float | CheckedExpression, OF_TARGET] = UNLIMITED
    per: tuple[Literal["team", "intent"], ...] = ()
    location_grid: Annotated[float, Number(1e-6)] = 1.0
    rules: tuple[CapacityRule, ...] = ()

    @cached_property
    def _cases(self) -> list[_Case]:
        usual = (None, self.max_assignees_per_target, self.written.where("max_assignees_per_target"))
        return [*((rule.if_, rule.capacity, rule.written.at) for rule in self.rules), usual]

    @cached_property
    def _loop(self) -> Loop | None:
        expressions = [part for case in self._cases for part in case if isinstance(part, CheckedExpression)]
        can_be_written = len(self.rules) <= _MOST_WRITTEN and all(one.is_pure for one in expressions)
        return Loop(partial(_write_loop, self._cases)) if can_be_written else None

    def capacities(self, targets: Sequence[Target], ctx: BaseContext, faults: Faults) -> list[Limit]:
        """Each target's capacity, and the place that says so."""
        limits: list[Limit] | None = self._loop.run(ctx, targets) if self._loop else None
        return [self._limit(target, ctx, faults) for target in targets] if limits is None else limits

    def _limit(self, target: Target, ctx: BaseContext, faults: Faults) -> Limit:
        usual = self._cases[-1]
        for case in self._cases:
            applies, capacity, at = case
            try:
                if applies is None or applies.evaluate(ctx, target):
                    if isinstance(capacity, CheckedExpression):
                        return as_capacity(capacity.evaluate(ctx, target), ctx), at
                    return capacity, at
            except Exception as error:
                blocked = f"max_assignees_per_target failed, so {target} counts as blocked"
                faults.note(at, blocked if case is usual else f"a capacity rule was skipped for {target}", error)
        return 0, usual[2]

    def whose(self, team: str | None, intent: str) -> tuple[str | None, str | None]:
        """The team and the intent of the share that a claim for those counts against."""
        return team if "team" in self.per else None, fold(intent) if "intent" in self.per else None

    def share(self, physical: Physical, team: str | None, intent: str) -> Physical | Share:
        """What a claim for that team and intent counts against."""
        return Share(physical, *self.whose(team, intent)) if self.per else physical


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PythonPolicy(CapacityPolicy):
    function: Callable[[BaseContext, Target], Any]

    def capacities(self, targets: Sequence[Target], ctx: BaseContext, faults: Faults) -> list[Limit]:
        return [(self._ask(target, ctx, faults), self.at) for target in targets]

    def _ask(self, target: Target, ctx: BaseContext, faults: Faults) -> float:
        try:
            return float(_CAPACITY.convert(self.function(ctx, target), ctx))
        except Exception as error:
            faults.note(self.at, f"the capacity policy '{self.name}' failed, so {target} counts as blocked", error)
            return 0


def policy_from_function(
    function: Callable[..., Any], name: str, location_grid: float, per: Sequence[Literal["team", "intent"]]
) -> CapacityPolicy:
    if isinstance(per, str) or not set(per) <= {"team", "intent"}:
        raise ValueError(f"per is a list of 'team', 'intent' or both, not {per!r}")
    if not location_grid > 0:
        raise ValueError(f"location_grid must be above 0, not {location_grid}")
    written = Item(name, code_location(function), name)
    description = summary(function.__doc__)
    return PythonPolicy(
        name=name,
        description=description,
        written=written,
        per=tuple(per),
        location_grid=location_grid,
        function=function,
    )


def slot_key(index: int) -> tuple[str, int]:
    """The key of a target that takes one unit, whatever the policy."""
    return _SLOT, index


def is_slot(target: Target) -> bool:
    key = key_of(target)
    return type(key) is tuple and key[:1] == (_SLOT,)


def physical(target: Target, policy: CapacityPolicy | None) -> Physical:
    if target.actor is not None:
        return target.actor
    grid = policy.location_grid if policy else 1.0
    place: Any = given_position(target)
    return floor(place[0] / grid), floor(place[1] / grid), floor(place[2] / grid) if len(place) == 3 else 0
