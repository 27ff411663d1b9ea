"""Choosing where to spawn."""

from __future__ import annotations

import numbers
from typing import Annotated, Literal

from treeai._behavior.running.runner import runner_of
from treeai._core.actors import Position
from treeai._core.diagnostics import Error
from treeai._core.runtime import EPSILON, BaseContext, runtime_of
from treeai._language.schema.catalog import Extension
from treeai._language.schema.references import RegisteredName
from treeai._language.schema.scalars import Number
from treeai._language.schema.values import Output
from treeai._language.yaml.items import Item
from treeai._systems.lanes.definitions import Lane, share_of
from treeai._systems.lanes.system import Lanes, LaneSystem

_STRATEGY = RegisteredName("spawn_strategy")


def _lanes_in_use(ctx: BaseContext) -> Lanes:
    system = runtime_of(ctx).get(LaneSystem)
    system.warn_of_bounds()
    return system.lanes


def lane(ctx: BaseContext, index: float) -> Lane:
    """That lane, with `left_count`, `right_count`, `left_power`, `right_power`, `count_balance` and `power_balance`."""
    lanes = _lanes_in_use(ctx)
    if index not in range(len(lanes)):
        raise Error(f"there is no lane {index}: they are numbered from 0 to {len(lanes) - 1}")
    return lanes[int(index)]


def choose_spawn_location(
    ctx: BaseContext,
    into: Output[Position],
    written: Item,
    strategy: Annotated[Extension | str, _STRATEGY] = "power_balance",
    side: Literal["left", "right"] | None = None,
    threshold: Annotated[float, Number(0, 1)] = 0.35,
    lane_into: Output[int] | None = None,
) -> None:
    """Picks a place on a side's edge of the field: in a lane where that side is losing, if the strategy finds one.

    Args:
        into: Gets the location.
        strategy: random, unit_count, power_balance, or a registered one.
        side: Whose edge. By default the actor's side, or else right.
        threshold: A lane needs help if this side's share of it is at or below this.
        lane_into: Gets the location's lane.
    """
    lanes = _lanes_in_use(ctx)
    whose = side or ctx.actor.side or "right"
    chosen = _STRATEGY.convert(strategy, ctx) if isinstance(strategy, str) else strategy
    index = chosen.code(ctx, lanes, whose, threshold)
    if index is None:
        along = ctx.random.uniform(lanes[0].low, lanes[-1].high)
    elif isinstance(index, numbers.Integral) and 0 <= int(index) < len(lanes):
        along = (lanes[int(index)].low + lanes[int(index)].high) / 2
    else:
        raise Error(f"the strategy '{chosen.name}' must give a lane's number or None, not {index!r}")
    location = lanes.edge(whose, along)
    if runner_of(ctx).run.trace is not None:
        _explain(ctx, written, chosen, whose, threshold, lanes.index_at(location), index is None)
    into.set(location)
    if lane_into is not None:
        lane_into.set(lanes.index_at(location))


def _explain(
    ctx: BaseContext, written: Item, strategy: Extension, side: str, threshold: float, index: int, is_random: bool
) -> None:
    """Note the choice, with the side's share of each lane by the measures that the strategy may have read."""
    runner = runner_of(ctx)
    node = next(op.node for op in runner.program.root.walk() if op.node.arguments.given.get("written") is written)
    measures = {random: (), unit_count: ("count",), power_balance: ("power",)}.get(strategy.code, ("count", "power"))
    lanes = runtime_of(ctx).get(LaneSystem).lanes
    shares = tuple((by, tuple(share_of(*pair) for pair in _strengths(lanes, by, side))) for by in measures)
    how = "random" if strategy.code is random else "fallback" if is_random else "chosen"
    tied = _lowest(lanes, measures[0], side, threshold) if len(measures) == 1 else {}
    ties = tuple(tied.items()) if len(tied) > 1 else ()
    # The time tells a choice from an equal one just before it, since a recording keeps only what changes.
    runner.note(node.question("spawn"), (how, index, strategy.name, side, threshold, shares, ctx.time, ties))


def random(ctx: BaseContext, lanes: Lanes, side: str, threshold: float) -> None:
    """Anywhere along the edge, uniformly."""


def unit_count(ctx: BaseContext, lanes: Lanes, side: str, threshold: float) -> int | None:
    """The lane where this side's share of the units is lowest, if that is at or below the threshold."""
    return _weakest(lanes, "count", side, threshold)


def power_balance(ctx: BaseContext, lanes: Lanes, side: str, threshold: float) -> int | None:
    """The lane where this side's share of the power is lowest, if that is at or below the threshold."""
    return _weakest(lanes, "power", side, threshold)


def _weakest(lanes: Lanes, measure: str, side: str, threshold: float) -> int | None:
    """The lowest share, then the largest deficit, then the lowest number."""
    deficits = _lowest(lanes, measure, side, threshold)
    return max(deficits, key=deficits.__getitem__, default=None)


def _lowest(lanes: Lanes, measure: str, side: str, threshold: float) -> dict[int, float]:
    """The deficit in each lane that has the lowest share, if that needs help."""
    losing = [
        (round(share, 9), index, round(theirs - ours, 9))
        for index, (ours, theirs) in enumerate(_strengths(lanes, measure, side))
        if (share := share_of(ours, theirs)) <= threshold + EPSILON
    ]
    lowest = min((share for share, _, _ in losing), default=None)
    return {index: deficit for share, index, deficit in losing if share == lowest}


def _strengths(lanes: Lanes, measure: str, side: str) -> list[tuple[float, float]]:
    """In each lane, the count or the power of a side and of the other."""
    other = "left" if side == "right" else "right"
    return [(getattr(lane, f"{side}_{measure}"), getattr(lane, f"{other}_{measure}")) for lane in lanes]
