"""Walking in straight lines. Nothing collides."""

from treeai import Context, Position, Status, Target, Task, distance
from treeai.sandbox._bases import opposing_side
from treeai.sandbox._properties import TOLERANCE, amount


class MoveTo(Task):
    """Walks to a position, or after an actor. Fails if that actor is removed, or if this one's `speed` is 0.

    Attributes:
        to: An actor or a position.
        within: How near is near enough.
    """

    to: Target
    within: float = 0.0

    def tick(self, ctx: Context) -> Status:
        return Status.FAILURE if self.to.removed else _step(ctx, self.to.position, max(self.within, 0))


class March(Task):
    """Walks straight down its lane, to the opposing side's edge of the field."""

    def tick(self, ctx: Context) -> Status:
        lanes = ctx.world.lanes
        return _step(ctx, lanes.edge(opposing_side(ctx.actor), getattr(ctx.actor.position, lanes.axis)), 0)


def _step(ctx: Context, goal: Position, within: float) -> Status:
    here = ctx.actor.position
    gap = distance(here, goal)
    if gap <= within + TOLERANCE:
        return Status.SUCCESS
    speed = amount(ctx.actor, "speed")
    if speed == 0:
        return Status.FAILURE
    stride = speed * ctx.dt
    if stride + TOLERANCE < gap - within:
        ctx.actor.position = here + (goal - here) * (stride / gap)
        return Status.RUNNING
    ctx.actor.position = goal + (here - goal) * (within / gap)
    return Status.SUCCESS
