"""Capacity policies: how many units a target takes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from treeai._core.actors import Actor, Target, fold, key_of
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

UNLIMITED = math.inf
_SLOT = "treeai.slot"
_CAPACITY = Either(Number(0, whole=True), Choice({"unlimited": UNLIMITED, "blocked": 0}))

_OF_TARGET = Deferred(_CAPACITY, "target")

Physical = Actor | tuple[int, ...]  # an actor, or the grid cell of a bare location


class Share(NamedTuple):
    """The part of a physical target whose claims are counted apart: one team's, one intent's, or both."""

    physical: Physical
    team: str | None
    intent: str | None


def _worked_out(capacity: float | CheckedExpression, ctx: BaseContext, target: Target) -> float:
    if not isinstance(capacity, CheckedExpression):
        return capacity
    value = capacity.evaluate(ctx, target)
    if isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value):
        return UNLIMITED if value == UNLIMITED else math.floor(max(float(value), 0))
    return float(_CAPACITY.convert(value, ctx))


@dataclass(frozen=True, eq=False, kw_only=True)
class CapacityRule:
    """An exception to a policy's usual capacity.

    Attributes:
        if_: Which targets it applies to. Without it, all.
        capacity: How many units each takes: a number, `unlimited`, `blocked`, or an expression that sees `target`.
    """

    if_: Annotated[CheckedExpression | None, Sees("target")] = None
    capacity: Annotated[float | CheckedExpression, _OF_TARGET]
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

    max_assignees_per_target: Annotated[float | CheckedExpression, _OF_TARGET] = UNLIMITED
    per: tuple[Literal["team", "intent"], ...] = ()
    location_grid: Annotated[float, Number(1e-6)] = 1.0
    rules: tuple[CapacityRule, ...] = ()

    def capacities(self, targets: Sequence[Target], ctx: BaseContext, faults: Faults) -> list[tuple[float, Location]]:
        """Each target's capacity, and the place that says so."""
        usual = self.max_assignees_per_target
        at = self.written.where("max_assignees_per_target")
        rules = [(rule.if_ and rule.if_.evaluate, rule.capacity, rule.written.at) for rule in self.rules]
        if isinstance(usual, CheckedExpression):
            rules.append((None, usual, at))
            usual = 0  # for a target on which it fails
        limits = [(usual, at)] * len(targets)
        for index, target in enumerate(targets) if rules else ():
            for applies, capacity, place in rules:
                try:
                    if applies is None or applies(ctx, target):
                        limits[index] = (_worked_out(capacity, ctx, target), place)
                        break
                except Exception as error:
                    blocked = f"max_assignees_per_target failed, so {target} counts as blocked"
                    faults.note(place, blocked if place is at else f"a capacity rule was skipped for {target}", error)
        return limits

    def share(self, physical: Physical, team: str | None, intent: str) -> Physical | Share:
        """What a claim for that team and intent counts against."""
        if not self.per:
            return physical
        return Share(physical, team if "team" in self.per else None, fold(intent) if "intent" in self.per else None)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PythonPolicy(CapacityPolicy):
    function: Callable[[BaseContext, Target], Any]

    def capacities(self, targets: Sequence[Target], ctx: BaseContext, faults: Faults) -> list[tuple[float, Location]]:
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
    position = target.position
    return tuple(math.floor(coordinate / grid) for coordinate in (position.x, position.y, position.z))
