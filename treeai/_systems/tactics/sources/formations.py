"""The `Formation` source: slots that move and turn with a leader."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Annotated, Literal

from treeai._core.actors import Actor, Position, Target
from treeai._core.runtime import BaseContext, Data, Decoder, Encoder, System, runtime_of
from treeai._language.schema.hints import Omissible
from treeai._language.schema.scalars import Number
from treeai._systems.tactics.definitions.capacity import slot_key
from treeai._systems.tactics.definitions.traits import SourceTraits, untagged
from treeai._systems.tactics.sources.places import MOST_POINTS, Offset, Pattern, Points, turned
from treeai._systems.tactics.sources.source import BaseSource, PoolSizes

_ROUNDING = 1e-9  # so that a right angle is no about-face


class Headings(System):
    """Which way each leader's latest formation faced, for one that starts at the very point that it should face."""

    def __init__(self) -> None:
        self.latest: dict[Actor, float] = {}

    def forget(self, actor: Actor) -> None:
        self.latest.pop(actor, None)

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        return {"heading": self.latest[actor]} if actor in self.latest else {}

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        if "heading" in data:
            self.latest[actor] = data["heading"]


@SourceTraits(
    gives_locations=True, source_tags=untagged, saved={"_heading": None, "_faced": None, "_is_mirrored": False}
)
class Formation(BaseSource):
    """The slots of a formation. Each takes one unit, whatever the policy, and stays the same target as it moves.

    Attributes:
        shape: `line` is abreast, `column` one behind another, `wedge` has its tip first, and `circle` is all round.
        spacing: The distance between neighbours.
        around: The middle of a line or a circle, or the front of a column or a wedge. By default, the context.
        facing: An actor or a position to look toward. By default, it looks along the x axis.
        count: How many slots. By default, one for each unit that the plan is given.
    """

    shape: Literal["line", "column", "wedge", "circle"] = "line"
    spacing: Annotated[float, Number(0, 1e100, positive=True)] = 1.0
    around: Omissible[Position] = None
    facing: Target | None = None
    count: Omissible[Annotated[int, Number(0, MOST_POINTS, whole=True)]] = None
    _heading: float | None = None
    _faced: Position | None = None  # where `facing` was at the last evaluation
    _is_mirrored = False

    def gather(self, ctx: BaseContext) -> Points:
        size = runtime_of(ctx).get(PoolSizes).get(ctx.actor, 0) if self.count is None else self.count
        centre = self.around or ctx.actor.position
        self._turn(self._wanted_heading(centre, ctx), size)
        heading = self._heading or 0.0
        if self._heading is not None:
            runtime_of(ctx).get(Headings).latest[ctx.actor] = heading
        across = -self.spacing if self._is_mirrored else self.spacing
        return Points(ctx, centre, Pattern(size, _offset, _key, (self.shape, size, self.spacing, across, heading)))

    def _wanted_heading(self, centre: Position, ctx: BaseContext) -> float | None:
        """None if it has nothing to face, or has come up to what it was facing, where a small step would spin it."""
        faced = self._faced
        self._faced = self.facing.position if self.facing else None
        if self._faced is None:
            return None
        x, y, *_ = runtime_of(ctx).ground.from_above(self._faced - centre)
        gap = math.hypot(x, y)
        if faced is None and gap < min(self.spacing, 1) / 2:
            earlier = runtime_of(ctx).get(Headings).latest.get(ctx.actor)
            if earlier is not None and self._heading is None:
                return earlier
        has_arrived = faced is not None and gap < (self.spacing if faced == self._faced else min(self.spacing, 1) / 2)
        return None if has_arrived or not gap else math.atan2(y, x)

    def _turn(self, heading: float | None, size: int) -> None:
        """Face a new way with the least walking, so that units do not cross each other."""
        if heading is None:
            return
        if self._heading is not None:
            turn = math.remainder(heading - self._heading, math.tau)
            if self.shape == "circle":  # any slot can be the front one
                heading = math.remainder(self._heading + math.remainder(turn, math.tau / max(size, 1)), math.tau)
            elif abs(turn) > math.pi / 2 + _ROUNDING:  # an about-face: the left wing is now the right
                self._is_mirrored = not self._is_mirrored
        self._heading = heading


def _key(index: int, *shape: object) -> Hashable:
    return slot_key(index)


def _offset(index: int, shape: str, size: int, spacing: float, across: float, heading: float) -> Offset:
    ahead, left = _slot(shape, index, size)
    return turned(ahead * spacing, left * across, heading)


def _slot(shape: str, index: int, size: int) -> Offset:
    """How many spacings a slot is ahead of the formation's origin, and to the left of it."""
    if shape == "line":
        return 0.0, (size - 1) / 2 - index
    if shape == "column":
        return -index, 0.0
    if shape == "wedge":
        rank = (index + 1) // 2
        return -rank, rank if index % 2 else -rank
    radius = 0.5 / math.sin(math.pi / size) if size > 1 else 0.0
    angle = math.tau * index / size
    return radius * math.cos(angle), radius * math.sin(angle)
