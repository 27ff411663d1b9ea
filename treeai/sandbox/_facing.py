"""Turning an actor that has the property `facing`. It stays a direction or degrees, as it was given."""

import math
from collections.abc import Sequence

from treeai import Context, Position
from treeai.sandbox._properties import TOLERANCE


def on_ground(ctx: Context, place: Position) -> tuple[float, float]:
    """A position without its height."""
    return place.x, place.z if ctx.world.up == "y" else place.y


def turn(ctx: Context, toward: Position, most: float = math.inf) -> bool:
    """Turn by at most so many degrees. Returns whether there is no more turning to do."""
    actor = ctx.actor
    facing = getattr(actor, "facing", None)
    if facing is None:
        return True
    across, along = on_ground(ctx, toward - actor.position)
    if (length := math.hypot(across, along)) <= TOLERANCE:
        return True
    degrees = math.degrees(math.atan2(along, across))
    direction = (across / length, along / length)
    is_done = most == math.inf or abs(rest := math.remainder(degrees - _degrees(ctx, facing), 360)) <= most + TOLERANCE
    if not is_done:
        degrees = math.remainder(_degrees(ctx, facing) + math.copysign(most, rest), 360)
        direction = (math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    direction = (round(direction[0], 9), round(direction[1], 9))  # so that it stays the same along a straight walk
    if isinstance(facing, int | float):
        actor.facing = round(degrees, 6)
    elif len(facing) == 2:
        actor.facing = Position(direction)
    else:
        actor.facing = Position(direction[0], 0, direction[1]) if ctx.world.up == "y" else Position(*direction, 0)
    return is_done


def _degrees(ctx: Context, facing: float | Sequence[float]) -> float:
    if isinstance(facing, int | float):
        return facing
    across, along = facing if len(facing) == 2 else on_ground(ctx, Position(facing))
    return math.degrees(math.atan2(along, across))
