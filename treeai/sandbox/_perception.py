"""Finding and counting actors. Walls hide nobody from these."""

from treeai import Actor, Context, Output, Tag, Target, distance
from treeai.sandbox._properties import is_alive


def count_actors(
    ctx: Context, into: Output[int], team: str | None = None, within: float | None = None, tags: tuple[Tag, ...] = ()
) -> None:
    """Counts the other actors in sight.

    Args:
        into: Gets the number.
        team: A team's name, `same`, or `other` for any team but this actor's.
        within: How far it sees. By default, everywhere.
        tags: Tags that they must all have.
    """
    into.set(len(_in_sight(ctx, team, within, tags)))


def find_nearest(
    ctx: Context,
    into: Output[Actor | None],
    team: str | None = None,
    within: float | None = None,
    tags: tuple[Tag, ...] = (),
) -> bool:
    """Finds the nearest other actor in sight, and fails if there is none.

    Args:
        into: Gets the actor, or null.
        team: A team's name, `same`, or `other` for any team but this actor's.
        within: How far it sees. By default, everywhere.
        tags: Tags that it must all have.
    """
    seen = _in_sight(ctx, team, within, tags)
    into.set(min(seen, key=lambda actor: distance(ctx.actor, actor), default=None))
    return bool(seen)


def _in_sight(ctx: Context, team: str | None, within: float | None, tags: tuple[str, ...]) -> list[Actor]:
    viewer = ctx.actor
    near = ctx.world.actors if within is None else ctx.world.actors_near(viewer, within)
    return [
        actor
        for actor in near
        if actor is not viewer and _is_of(team, actor, viewer) and all(tag in actor.tags for tag in tags)
    ]


def _is_of(team: str | None, actor: Actor, viewer: Actor) -> bool:
    if team is None or actor.team is None:
        return team is None
    if team in ("same", "other"):
        return bool(actor.team == viewer.team) == (team == "same")
    return bool(actor.team == team)


def alive(ctx: Context, team: str) -> int:
    """How many actors of that team have any health."""
    return sum(actor.team == team and is_alive(actor) for actor in ctx.world.actors)


def ordered_at(ctx: Context, target: Actor | Target | None, squad: str | None = None) -> int:
    """How many units, of that squad if one is given, have an order aimed at the target. 0 for null."""
    if target is None:
        return 0
    orders = (actor.order for actor in ctx.world.actors if squad in (None, actor.squad))
    return sum(order is not None and order.target == target for order in orders)
