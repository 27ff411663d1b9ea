"""One observer's look around: the tests that a candidate must pass, and which of them it failed."""

from __future__ import annotations

import ast
import heapq
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from math import hypot, sqrt
from numbers import Real
from operator import itemgetter
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Position, distance
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.observing import Shown, frozen, spelled
from treeai._language.schema.values import Computed
from treeai._systems.senses.definitions import AMOUNT, Figures
from treeai._systems.senses.memory import Observer

Placed = tuple[Actor, Position, float, float, float]  # with its x, y and z again, which are quicker to read
_MOST_MISSES = 3


class Miss(NamedTuple):
    """A candidate that was not seen. `test` is notices, range, lose_range, cone, rule or error. `figures` say more."""

    actor: str
    test: str
    figures: tuple[Any, ...]


class Look:
    """Where an observer stands and faces at its latest check.

    Attributes:
        across: With `along`, its facing as a unit vector on the ground.
        nearby: The candidates, in spawn order. They include all that can be in its view.
        misses: If someone asks why, the nearest that it did not see.
    """

    __slots__ = ("across", "along", "figures", "has_failed", "misses", "nearby", "observer", "position", "x", "y", "z")

    def __init__(self, observer: Observer) -> None:
        self.observer = observer

    def aim(self, figures: Figures, is_y_up: bool, is_explained: bool) -> None:
        """Begin a check. Raises `ValueError` or `AttributeError` if the observer has no position or no facing."""
        observer = self.observer
        self.figures = figures
        self.position = position = observer.actor.position
        self.x = position[0]
        self.y = position[1]
        self.z = position[2] if len(position) == 3 else 0.0
        self.across, self.along = facing_of(observer.actor, is_y_up) if figures.cone < 360.0 else (1.0, 0.0)
        self.nearby: Sequence[Placed] = ()
        self.misses: list[Miss] | None = [] if is_explained else None
        self.has_failed = False

    def seen(self, is_y_up: bool) -> dict[Actor, Position]:
        """Those that pass every test, in spawn order, and where they are."""
        observer = self.observer
        figures = self.figures
        memories = observer.memories
        ctx = observer.ctx
        rules = observer.senses.rules_of_sight
        seen = {}
        refused: dict[Actor, CheckedExpression | None] = {}
        for other, position, x, y, z in self.nearby:
            dx = x - self.x
            dy = y - self.y
            dz = z - self.z
            gap = sqrt(dx * dx + dy * dy + dz * dz)  # as `distance` has it, to the last bit
            if gap > figures.range and (
                gap > figures.lose_range or other not in memories or not memories[other].visible
            ):
                continue
            depth = dz if is_y_up else dy
            if dx * self.across + depth * self.along < figures.cosine * sqrt(dx * dx + depth * depth):
                continue
            if other is observer.actor or other.removed:
                continue
            for rule, holds in rules:
                try:
                    if not holds(ctx, other, self.position, position):
                        refused[other] = rule
                        break
                except Exception as error:
                    self._fail(error, rule)
                    refused[other] = None
                    break
            else:
                seen[other] = position
        if self.misses is not None:
            self.misses = [self._miss(*one, refused) for one in self._nearest(self.nearby, seen)]
        self.nearby = ()
        del self.position  # or it would live long enough to burden the garbage collector
        return seen

    def gains(self, gain: CheckedExpression, seen: Collection[Actor]) -> dict[Actor, float]:
        ctx = self.observer.ctx
        checked = Computed(gain, AMOUNT)
        gains = dict.fromkeys(seen, 0.0)
        for other in seen:
            try:
                gains[other] = checked.convert(gain.evaluate(ctx, other), ctx)
            except Exception as error:
                self._fail(error, gain)
        return gains

    def _fail(self, error: Exception, expression: CheckedExpression) -> None:
        if not self.has_failed:  # one error a check is enough
            self.has_failed = True
            self.observer.report(error, expression.location)

    def explain_no_candidates(self, everyone: Sequence[Placed]) -> None:
        nearest = self._nearest(everyone, ())
        self.misses = [Miss(other.id, "notices", (other.team, list(other.tags))) for _, other, _ in nearest]

    def _nearest(self, others: Sequence[Placed], seen: Collection[Actor]) -> list[tuple[float, Actor, Position]]:
        unseen = [
            (distance(self.position, position), other, position)
            for other, position, *_ in others
            if other not in seen and other is not self.observer.actor and not other.removed
        ]
        return heapq.nsmallest(_MOST_MISSES, unseen, key=itemgetter(0))

    def _miss(self, gap: float, other: Actor, position: Position, refused: dict[Actor, Any]) -> Miss:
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
        dx, depth, *_ = self.observer.runtime.ground.from_above(position - self.position)
        angle = math.atan2(dx * self.along - depth * self.across, dx * self.across + depth * self.along)
        return Miss(other.id, "cone", (abs(math.degrees(angle)) - self.figures.cone / 2,))

    def _readings(self, rule: CheckedExpression, other: Actor) -> dict[str, str]:
        """The inputs of a rule, unless it is one input itself."""
        if isinstance(rule.tree, ast.Call | ast.Attribute):
            return {}
        values = {text: frozen(value) for text, value in rule.readings(self.observer.ctx, other).items()}
        return {text: str(value) if isinstance(value, Shown) else spelled(value) for text, value in values.items()}


def placed(actors: Iterable[Actor], on_nowhere: Callable[[Actor, Exception], None]) -> list[Placed]:
    """Each actor with its position. `on_nowhere` is told of those that have none."""
    found = []
    for actor in actors:
        try:
            position = actor.position
        except (AttributeError, ValueError) as error:
            on_nowhere(actor, error)
        else:
            found.append((actor, position, position[0], position[1], position[2] if len(position) == 3 else 0.0))
    return found


def facing_of(actor: Actor, is_y_up: bool) -> tuple[float, float]:
    """An actor's `facing`, as a unit vector on the ground. Raises `ValueError`."""
    facing: Any = getattr(actor, "facing", None)
    if facing is None:
        advice = "Give it that property: a direction such as [1, 0], or degrees"
        raise ValueError(f"'{actor}' sees in a cone, but has no 'facing'. {advice}")
    try:
        is_angle = type(facing) is float or (type(facing) not in (list, tuple) and _is_number(facing))
        if is_angle and not math.isnan(angle := math.radians(facing)):
            return math.cos(angle), math.sin(angle)
        if len(facing) == 2:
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
