"""Finding, for each look, the few actors that it need test. Whichever way they are found, it sees the same."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from itertools import chain, groupby
from operator import attrgetter

from treeai._core.actors import Actor, Roster
from treeai._core.runtime import Runtime
from treeai._systems.senses.definitions import ALL_ROUND, Figures
from treeai._systems.senses.sight import Look, placed

_MOST_SCANNED = 1000  # pairs, which take Python about as long as a sweep takes to start
_QUERY_COST = 100  # of one look in the world's index, in actors that a sweep reads
_NOTICED = attrgetter("figures.team", "figures.tags", "observer.actor.team")
_ROW = attrgetter("x", "y", "z", "across", "along", "figures.lose_range", "figures.cosine")
_MOST_POOLS = 4
_ALL_EXPLAINED = 64  # candidates. Among more, only those within `_WIDER` times the range are explained
_WIDER = 2
_SLACK = 1 + 1e-6  # a game's vectors may have less precision than Python's numbers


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
    for key, alike in groupby(looks, _NOTICED):
        pools.setdefault(key, []).extend(alike)
    if len(pools) > _MOST_POOLS:
        _serve(looks, [runtime.roster.serials], False, runtime, on_nowhere)
        return
    for pool in pools.values():
        groups, is_exact = _pool(pool[0].figures, pool[0].observer.actor, runtime.roster)
        _serve(pool, groups, is_exact, runtime, on_nowhere)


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
            near = runtime.space.near(look.position, _bounds(look)[0])
            look.nearby = placed(near, on_nowhere)
    elif size * len(looks) <= _MOST_SCANNED:
        _scan(looks, runtime.roster.in_spawn_order(chain(*groups)), on_nowhere)
    else:
        from treeai._systems.senses.sweep import sweep

        pool = list(chain(*groups))
        rows = [_ROW(look) if look.misses is None else _ROW(look)[:5] + _bounds(look, size) for look in looks]
        found = sweep(rows, pool, runtime.roster.serials, runtime.ground.up == "y", on_nowhere)
        for look, nearby in zip(looks, found, strict=True):
            look.nearby = nearby
    for look in () if is_exact else looks:
        look.nearby = [one for one in look.nearby if admits(look.figures, look.observer.actor, one[0])]
    for look in looks if len(runtime.roster.serials) <= _ALL_EXPLAINED else ():
        if look.misses is not None and not look.nearby:
            look.explain_no_candidates(placed(runtime.roster.serials, lambda actor, error: None))


def _scan(looks: Sequence[Look], pool: list[Actor], on_nowhere: Callable[[Actor, Exception], None]) -> None:
    """Give each look those whose x and y are near enough. Only their positions need to be checked and converted."""
    try:
        rough = [(actor, (raw := actor._raw_position)[0], raw[1]) for actor in pool]
        near = []
        for look in looks:
            reach = _bounds(look, len(pool))[0] * _SLACK
            x, y = look.x, look.y
            near.append([actor for actor, p, q in rough if not (abs(p - x) > reach or abs(q - y) > reach)])
    except (AttributeError, LookupError, TypeError):
        near = [pool] * len(looks)
    for look, actors in zip(looks, near, strict=True):
        look.nearby = placed(actors, on_nowhere)


def _bounds(look: Look, candidates: float = math.inf) -> tuple[float, float]:
    """How far to search, and the cosine of half the angle. To explain a miss takes those out of view too."""
    reach = look.figures.lose_range
    if look.misses is None:
        return reach, look.figures.cosine
    return math.inf if candidates <= _ALL_EXPLAINED else reach * _WIDER, ALL_ROUND
