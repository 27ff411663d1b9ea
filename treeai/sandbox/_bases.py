"""Bases: actors with the tag Base, a side and health. One that falls stays in the world, with a health of 0."""

from treeai import Actor, Context
from treeai.sandbox._properties import amount


def opposing_side(actor: Actor) -> str:
    if actor.side is None:
        raise ValueError(f"'{actor}' has no side. Give it 'side: left' or 'side: right'")
    return "right" if actor.side == "left" else "left"


def base(ctx: Context, side: str) -> Actor:
    """The base of the side 'left' or 'right': its first actor with the tag Base."""
    for actor in ctx.world.actors:
        if actor.side == side and "Base" in actor.tags:
            return actor
    raise LookupError(f"the side {side!r} has no base: an actor with that side, the tag Base and health")


def winner(ctx: Context) -> str | None:
    """The side whose base has more health, or null while they are level."""
    left, right = base(ctx, "left").health, base(ctx, "right").health
    return None if left == right else "left" if left > right else "right"


def strike_base(ctx: Context) -> None:
    """Takes this actor's `power` off the health of the opposing side's base, and removes the actor."""
    struck = base(ctx, opposing_side(ctx.actor))
    struck.health = max(struck.health - amount(ctx.actor, "power"), 0)
    ctx.world.remove(ctx.actor)
