"""Finding, for each look, the few actors that it need test. Whichever way they are found, it sees the same."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from importlib import import_module

from treeai._core.actors import Actor, Position, Roster
from treeai._core.runtime import Runtime
from treeai._systems.senses.definitions import Figures
from treeai._systems.senses.sight import ALL_ROUND, Look

_MOST_SCANNED = 400  # pairs, which take Python about as long as a sweep takes to start
_QUERY_COST = 100  # of one look in the world's index, in actors that a sweep reads
_MOST_POOLS = 4
_ALL_EXPLAINED = 64  # candidates. Among more, only those within `_WIDER` times the range are explained
_WIDER = 2


def admits(figures: Figures, observer: Actor, other: Actor) -> bool:
    """Whether an actor has the team and the tags that an observer notices."""
    team = figures.team
    if team == "other":
        if other.team is None or other.team == observer.team:
            return False
    elif team is not None and (other.team is None or other.team != (observer.team if team == "same" else team)):
        return False
    return not figures.tags or all(tag in other.tags for tag in figures.tags)


def is_indexed(runtime: Runtime) -> bool:
    """Whether a query of the world's index is cheap. It is not if it has to read every body."""
    return runtime.space.trusts_bodies or not runtime.roster.has_bodies


def prepare(observers: int, actors: int) -> None:
    """Import NumPy once a world is large enough to need it, so that no tick has to."""
    if observers * actors > _MOST_SCANNED:
        import_module("treeai._systems.senses.sweep")


def find_nearby(looks: Sequence[Look], runtime: Runtime, on_nowhere: Callable[[Actor, Exception], None]) -> None:
    """Give each look its `nearby`. Those that notice the same actors are served together."""
    pools: dict[object, list[Look]] = {}
    for look in looks:
        pools.setdefault((look.figures.team, look.figures.tags, look.observer.actor.team), []).append(look)
    if len(pools) > _MOST_POOLS:
        _serve(looks, [runtime.roster.serials], False, runtime, on_nowhere)
        return
    for alike in pools.values():
        groups, is_exact = _pool(alike[0].figures, alike[0].observer.actor, runtime.roster)
        _serve(alike, groups, is_exact, runtime, on_nowhere)


def _pool(figures: Figures, observer: Actor, roster: Roster) -> tuple[Sequence[Collection[Actor]], bool]:
    """Groups that hold all whom an observer notices, and whether they hold nobody else."""
    team = figures.team
    if figures.tags:
        return [min(map(roster.tagged, figures.tags), key=len)], team is None and len(figures.tags) == 1
    if team == "other" and len(roster.teams) <= _MOST_SCANNED:
        return [members for name, members in roster.teams.items() if name != observer.team], True
    if team in (None, "other"):
        return [roster.serials], team is None
    return [roster.members("team", observer.team if team == "same" else team)], True


def _serve(
    looks: Sequence[Look],
    groups: Sequence[Collection[Actor]],
    is_exact: bool,
    runtime: Runtime,
    on_nowhere: Callable[[Actor, Exception], None],
) -> None:
    size = sum(map(len, groups))
    if size > _QUERY_COST * len(looks) and is_indexed(runtime):
        is_exact = False
        for look in looks:
            look.nearby = runtime.space.near(Position(look.x, look.y, look.z), _bounds(look)[0])
    elif size * len(looks) <= _MOST_SCANNED or (
        size <= _ALL_EXPLAINED and any(one.misses is not None for one in looks)
    ):
        pool = [actor for group in groups for actor in group]
        for look in looks:
            look.nearby = pool
    else:
        from treeai._systems.senses.sweep import sweep

        pool = []
        for group in groups:
            pool += group
        rows = [(look.x, look.y, look.z, look.across, look.along, *_bounds(look)) for look in looks]
        for look, nearby in zip(looks, sweep(rows, pool, runtime.ground.up == "y", on_nowhere), strict=True):
            look.nearby = nearby
    for look in () if is_exact else looks:
        look.nearby = [other for other in look.nearby if admits(look.figures, look.observer.actor, other)]


def _bounds(look: Look) -> tuple[float, float]:
    """How far to search, and the cosine of half the angle. To explain a miss takes those out of view too."""
    reach = look.figures.lose_range
    return (reach, look.cosine) if look.misses is None else (reach * _WIDER, ALL_ROUND)
