"""Walking and turning. Actors go round walls, and through each other."""

import math

from treeai import Context, Position, Status, Target, Task, distance
from treeai.sandbox._bases import opposing_side
from treeai.sandbox._facing import turn
from treeai.sandbox._properties import TOLERANCE, amount
from treeai.sandbox._walls import way_round


class MoveTo(Task):
    """Walks to a position, or after an actor. Fails if that actor is removed, `speed` is 0, or walls leave no way.

    Attributes:
        to: An actor or a position.
        within: How near is near enough.
    """

    to: Target
    within: float = 0.0

    def tick(self, ctx: Context) -> Status:
        return Status.FAILURE if self.to.removed else _step(ctx, self.to.position, max(self.within, 0))


class March(Task):
    """Walks straight down its lane, to the opposing side's edge of the field.

    Fails if `speed` is 0.
    """

    def tick(self, ctx: Context) -> Status:
        lanes = ctx.world.lanes
        return _step(ctx, lanes.edge(opposing_side(ctx.actor), getattr(ctx.actor.position, lanes.axis)), 0)


class Face(Task):
    """Turns toward an actor or a position, by `turn_speed` degrees a second. An actor without a `facing` gets one.

    Fails if the actor that it turns to is removed, or `turn_speed` is 0.

    Attributes:
        to: An actor or a position.
    """

    to: Target

    def tick(self, ctx: Context) -> Status:
        speed = amount(ctx.actor, "turn_speed")
        if self.to.removed or speed == 0:
            return Status.FAILURE
        if getattr(ctx.actor, "facing", None) is None:
            ctx.actor.facing = 0.0
        is_done = turn(ctx, self.to.position, speed * ctx.dt if speed < math.inf else speed)
        return Status.SUCCESS if is_done else Status.RUNNING


def _step(ctx: Context, goal: Position, within: float) -> Status:
    here = ctx.actor.position
    gap = distance(here, goal)
    if gap <= within + TOLERANCE:
        return Status.SUCCESS
    speed = amount(ctx.actor, "speed")
    corners = way_round(ctx, here, goal)
    if speed == 0 or corners is None:
        return Status.FAILURE
    stride = speed * ctx.dt
    for corner in corners:
        turn(ctx, corner)
        if stride < (leg := distance(here, corner)):
            ctx.actor.position = here + (corner - here) * (stride / leg)
            return Status.RUNNING
        stride -= leg
        ctx.actor.position = here = corner
        if (gap := distance(here, goal)) <= within + TOLERANCE:
            return Status.SUCCESS
    turn(ctx, goal)
    if stride + TOLERANCE < gap - within:
        ctx.actor.position = here + (goal - here) * (stride / gap)
        return Status.RUNNING
    ctx.actor.position = goal + (here - goal) * (within / gap)
    return Status.SUCCESS
