"""One observer's look around: the tests that a candidate must pass, and which of them it failed."""

from __future__ import annotations

import ast
import heapq
import math
from collections.abc import Callable, Collection
from contextlib import suppress
from math import hypot, sqrt
from numbers import Real
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Position, distance
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.observing import Shown, frozen, spelled
from treeai._systems.senses.definitions import AMOUNT, Figures, Sight
from treeai._systems.senses.memory import Observer

ALL_ROUND = -2.0  # less than any cosine
_EDGE = 1e-12  # of a cosine, so that one who stands on the cone's edge is in it
_MOST_MISSES = 3


class Miss(NamedTuple):
    """A candidate that was not seen. `test` is range, lose_range, cone or rule, and `figures` are that test's."""

    actor: str
    test: str
    figures: tuple[Any, ...]


class Look:
    """Where an observer stands and faces at a check. Making one raises `ValueError` or `AttributeError` if it cannot.

    Attributes:
        across: With `along`, its facing as a unit vector on the ground.
        cosine: That of half its cone.
        nearby: The candidates, which include all that can be in its view.
        misses: If someone asks why, the nearest that it did not see.
    """

    __slots__ = ("across", "along", "cosine", "figures", "has_failed", "misses", "nearby", "observer", "x", "y", "z")

    def __init__(self, observer: Observer, figures: Figures, is_explained: bool) -> None:
        self.observer = observer
        self.figures = figures
        position = observer.actor.position
        self.x = position[0]
        self.y = position[1]
        self.z = position[2] if len(position) == 3 else 0.0
        self.nearby: Collection[Actor] = ()
        self.misses: list[Miss] | None = [] if is_explained else None
        self.has_failed = False
        if figures.cone < 360:
            self.across, self.along = facing_of(observer.actor, observer.runtime.ground.up == "y")
            self.cosine = math.cos(math.radians(figures.cone / 2)) - _EDGE
        else:
            self.across, self.along, self.cosine = 1.0, 0.0, ALL_ROUND

    def seen(self, sight: Sight, on_nowhere: Callable[[Actor, Exception], None]) -> dict[Actor, Position]:
        """Those that pass every test, in spawn order, and where they are."""
        observer = self.observer
        seen = self._in_view(on_nowhere)
        if len(seen) > 1:
            seen = {other: seen[other] for other in sorted(seen, key=observer.runtime.roster.serials.__getitem__)}
        refused: dict[Actor, CheckedExpression] = {}
        for rule in (observer.senses.notices.where, sight.if_) if seen else ():
            if rule is not None:
                self._ask(rule, seen, refused)
        if self.misses is not None:
            self.misses = self._nearest_misses(seen, refused)
        self.nearby = ()
        return seen

    def _in_view(self, on_nowhere: Callable[[Actor, Exception], None]) -> dict[Actor, Position]:
        x, y, z, across, along, cosine = self.x, self.y, self.z, self.across, self.along, self.cosine
        reach = self.figures.range
        lose_range = self.figures.lose_range
        actor = self.observer.actor
        memories = self.observer.memories
        is_y_up = self.observer.runtime.ground.up == "y"
        found = {}
        for other in self.nearby:
            try:
                position = other.position
            except (AttributeError, ValueError) as error:
                on_nowhere(other, error)
                continue
            dx = position[0] - x
            dy = position[1] - y
            dz = position[2] - z if len(position) == 3 else -z
            gap = sqrt(dx * dx + dy * dy + dz * dz)  # as `distance` has it, to the last bit
            if gap > reach and (gap > lose_range or other not in memories or not memories[other].visible):
                continue
            depth = dz if is_y_up else dy
            if dx * across + depth * along >= cosine * hypot(dx, depth) and other is not actor and not other.removed:
                found[other] = position
        return found

    def _ask(self, rule: CheckedExpression, seen: dict[Actor, Position], refused: dict[Actor, Any]) -> None:
        holds = rule.evaluate
        ctx = self.observer.ctx
        for other in tuple(seen):
            try:
                if holds(ctx, other):
                    continue
                refused[other] = rule
            except Exception as error:
                self._fail(error, rule)
                refused[other] = None
            del seen[other]

    def gains(self, gain: CheckedExpression, seen: Collection[Actor]) -> dict[Actor, float]:
        ctx = self.observer.ctx
        gains = dict.fromkeys(seen, 0.0)
        for other in seen:
            try:
                gains[other] = AMOUNT.convert(gain.evaluate(ctx, other), ctx)
            except Exception as error:
                self._fail(error, gain)
        return gains

    def _fail(self, error: Exception, expression: CheckedExpression) -> None:
        if not self.has_failed:  # one error a check is enough
            self.has_failed = True
            self.observer.report(error, expression.location)

    def _nearest_misses(self, seen: Collection[Actor], refused: dict[Actor, Any]) -> list[Miss]:
        here = Position(self.x, self.y, self.z)
        serials = self.observer.runtime.roster.serials
        unseen = []
        for other in self.nearby:
            if other not in seen and other is not self.observer.actor and not other.removed:
                with suppress(AttributeError, ValueError):  # it is nowhere
                    unseen.append((distance(here, other.position), serials[other], other))
        return [self._miss(other, gap, refused) for gap, _, other in heapq.nsmallest(_MOST_MISSES, unseen)]

    def _miss(self, other: Actor, gap: float, refused: dict[Actor, Any]) -> Miss:
        if other in refused:
            rule = refused[other]
            return (
                Miss(other.id, "rule", (rule.text, self._readings(rule, other)))
                if rule
                else Miss(other.id, "error", ())
            )
        memory = self.observer.memories.get(other)
        key = "lose_range" if memory and memory.visible and self.figures.lose_range > self.figures.range else "range"
        if gap > (limit := getattr(self.figures, key)):
            return Miss(other.id, key, (gap, limit))
        dx, depth, *_ = self.observer.runtime.ground.from_above(other.position - (self.x, self.y, self.z))
        angle = math.atan2(dx * self.along - depth * self.across, dx * self.across + depth * self.along)
        return Miss(other.id, "cone", (abs(math.degrees(angle)) - self.figures.cone / 2,))

    def _readings(self, rule: CheckedExpression, other: Actor) -> dict[str, str]:
        """The inputs of a rule, unless it is one input itself."""
        if isinstance(rule.tree, ast.Call | ast.Attribute):
            return {}
        values = {text: frozen(value) for text, value in rule.readings(self.observer.ctx, other).items()}
        return {text: str(value) if isinstance(value, Shown) else spelled(value) for text, value in values.items()}


def facing_of(actor: Actor, is_y_up: bool) -> tuple[float, float]:
    """An actor's `facing`, as a unit vector on the ground. Raises `ValueError`."""
    facing: Any = getattr(actor, "facing", None)
    if facing is None:
        advice = "Give it that property: a direction such as [1, 0], or degrees"
        raise ValueError(f"'{actor}' sees in a cone, but has no 'facing'. {advice}")
    try:
        if type(facing) is float or (type(facing) not in (list, tuple) and _is_number(facing)):
            across, along = math.cos(math.radians(facing)), math.sin(math.radians(facing))
        elif len(facing) == 2:
            across, along = facing
        else:
            across, along, height = facing
            along = height if is_y_up else along
        if 0 < (length := hypot(across, along)) < math.inf:
            return float(across) / length, float(along) / length
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"the 'facing' of '{actor}' is {facing!r}, which is neither a direction on the ground nor degrees")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
