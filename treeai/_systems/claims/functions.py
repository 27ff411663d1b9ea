"""What expressions can ask of a pool."""

from __future__ import annotations

from typing import Any

from treeai._behavior.nodes.claim import ACTOR_OR_PLACE
from treeai._core.actors import Actor
from treeai._core.diagnostics import Error
from treeai._core.runtime import BaseContext, runtime_of
from treeai._systems.claims.system import Claims
from treeai._systems.tactics.orders.rooms import Room


def _room(ctx: BaseContext, name: str, target: Any) -> Room:
    claims = runtime_of(ctx).get(Claims)
    pool = claims.named(name)
    if pool.per and ctx.actor is None:
        raise Error(f"the pool '{pool.name}' counts each team apart, and there is no actor here to have one")
    where = ACTOR_OR_PLACE.convert(target, ctx)
    spot = claims.spot(pool, where, ctx.actor.team if pool.per else None)
    return claims.rooms.at.get(spot) or Room(spot, where, 0)


def room(ctx: BaseContext, pool: str, target: Any = None) -> float:
    """How much of a pool can still be claimed. What was given back counts as taken during the pool's `rest`.

    Args:
        pool: The pool's name.
        target: An actor, an id or a position.
    """
    found = _room(ctx, pool, target)
    left: float = max(round(found.spot.pool.capacity_for(found.target, ctx) - found.used, 9), 0.0)
    return int(left) if left.is_integer() else left


def holders(ctx: BaseContext, pool: str, target: Any = None) -> list[Actor]:
    """The actors that hold room in a pool, in the order in which they took it.

    Args:
        pool: The pool's name.
        target: An actor, an id or a position.
    """
    return list(_room(ctx, pool, target).holders)
