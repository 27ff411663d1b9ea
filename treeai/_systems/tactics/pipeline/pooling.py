"""The room of a batch that names a `pool`, which it shares with the trees' claims."""

from __future__ import annotations

from collections.abc import Container
from math import ceil, floor
from typing import Any

from treeai._core.actors import Actor, Target
from treeai._systems.tactics.definitions.capacity import UNLIMITED, is_slot, physical
from treeai._systems.tactics.orders.ledger import actor_or_place
from treeai._systems.tactics.orders.rooms import Spot
from treeai._systems.tactics.pipeline.capacity import Capacities
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.solvers.table import ScoreTable


def in_pool(table: ScoreTable, pool: Any, capacities: Capacities, kept: Container[Actor], inputs: Inputs) -> ScoreTable:
    """The table with a pool's room in place of the policy's. `kept` has the units whose assignments must stand."""
    rooms = inputs.ledger.rooms
    own = inputs.ledger.of(inputs.context)

    def is_movable(actor: Actor, spot: Spot) -> bool:
        """Whether the room that an actor holds comes free, if this evaluation takes its assignment away."""
        if actor not in own or actor in kept or own[actor].share != spot:
            return False
        ends = actor.order is own[actor].order and actor not in inputs.orders.runtime.paused
        return all(hold.taker == "plan" or (hold.taker == "command" and ends) for hold in rooms.at[spot].holders[actor])

    def number(target: Target | None, team: str | None, unit: Actor | None) -> int:
        spot = Spot(pool, None if target is None else physical(target, inputs.policy), team)
        room = rooms.at.get(spot)
        holder = unit if room and unit in room.holders and not is_movable(unit, spot) else None
        if (spot, holder) not in capacities.pooled:
            capacity = _capacity(pool, target, inputs)
            left = room.left_for(None, capacity) if room else capacity
            left = left if left == UNLIMITED else floor(left)
            holds = room.holders if room else {}
            others = {actor: ceil(holds[actor][0].cost) for actor in holds if not is_movable(actor, spot)}
            left += len(holds) - len(others)
            if holder or (target and is_slot(target)):
                left = 1 if holder else min(left, 1)  # a unit that holds room takes no more
            capacities.add_pooled(spot, holder, target, (capacity, pool.written.where("capacity")), left, others)
        return capacities.pooled[spot, holder]

    def group_of(unit: Actor) -> tuple[str | None, Actor | None]:
        holds = (hold for hold in rooms.holds.get(unit, ()) if hold.spot.pool is pool)
        return unit.team if pool.per else None, None if all(is_movable(unit, hold.spot) for hold in holds) else unit

    groups: dict[tuple[str | None, Actor | None], int] = {}
    rows = [groups.setdefault(group_of(unit), len(groups)) for unit in table.units]
    if not groups:
        return table
    return table.divided(rows, [[number(target, *group) for target in table.targets] for group in groups])


def _capacity(pool: Any, target: Target | None, inputs: Inputs) -> float:
    try:
        return float(pool.capacity_for(actor_or_place(target), inputs.ctx))
    except Exception as error:
        if target is not None or not inputs.pool.targets:  # or else "no target" is only asked about in passing
            consequence = f"the capacity of '{pool.name}' failed, so {target or 'it'} counts as blocked"
            inputs.faults.note(pool.written.where("capacity"), consequence, error)
        return 0
