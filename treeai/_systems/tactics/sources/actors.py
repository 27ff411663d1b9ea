"""The sources that find actors in the world."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import filterfalse
from typing import Annotated

from treeai._core.actors import Actor, Position
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.schema.game_types import GroupName
from treeai._language.schema.hints import Omissible
from treeai._language.schema.scalars import Extent, Tag
from treeai._systems.tactics.definitions.loops import sieve
from treeai._systems.tactics.definitions.traits import SourceTraits, untagged
from treeai._systems.tactics.orders.system import Orders
from treeai._systems.tactics.sources.source import BaseSource, CandidateRule


@SourceTraits(gives_actors=True, source_tags=untagged)
class SquadMembers(BaseSource):
    """The units of a squad.

    Attributes:
        squad: Which squad. By default, the context's.
        role: A tag that they must have.
    """

    squad: Omissible[Annotated[str, GroupName("squad")]] = None
    role: Omissible[Tag] = None

    def validate(self, ctx: BaseContext) -> None:
        if self.squad is None and ctx.actor.squad is None:
            raise ValueError(f"there is no squad to look up: give 'squad', or put '{ctx.actor}' in one")

    def gather(self, ctx: BaseContext) -> list[Actor]:
        runtime = runtime_of(ctx)
        members = runtime.roster.members("squad", self.squad or ctx.actor.squad)
        found = runtime.roster.in_spawn_order(filter(runtime.get(Orders).units.__contains__, members))
        return found if self.role is None else [unit for unit in found if self.role in unit.tags]


@SourceTraits(gives_actors=True, source_tags=untagged, radius="within")
def actors(
    ctx: BaseContext,
    team: Omissible[Annotated[str, GroupName("team")]] = None,
    tags: tuple[Tag, ...] = (),
    within: Extent | None = None,
    around: Omissible[Position] = None,
    where: CandidateRule | None = None,
) -> list[Actor]:
    """Actors other than the context, in the order in which they were spawned.

    `team: other` leaves out actors that have no team.

    Args:
        team: A team's name, `same`, or `other` for any team but the context's.
        tags: Tags that they must all have.
        within: How far away they may be.
        around: Where `within` is measured from. By default, the context.
        where: Must hold for `candidate`.
    """
    runtime = runtime_of(ctx)
    roster = runtime.roster
    context = ctx.actor
    ours = context.team
    wanted = ours if team == "same" else team
    found: Iterable[Actor]
    if within is not None:
        found = runtime.space.near(around or context.position, within)
    else:
        groups = [*map(roster.tagged, tags), *([] if team in (None, "other") else [roster.members("team", wanted)])]
        smallest = min(groups, key=len, default=roster.serials)
        found = roster.in_spawn_order(smallest)
    if team == "other":
        found = filterfalse(roster.members("team", ours).__contains__, found)
    elif team is not None:
        found = filter(roster.members("team", wanted).__contains__, found)
    for tag in tags:
        found = filter(roster.tagged(tag).__contains__, found)
    others = [actor for actor in found if actor.team is not None] if team == "other" else [*found]
    if context in others:
        others.remove(context)
    if where is None:
        return others
    loop = sieve(where)
    passed: list[Actor] | None = loop.run(ctx, others) if loop else None
    if passed is None:
        passed = [actor for actor in others if where(ctx, actor)]
        passed = [actor for actor in passed if not actor.removed]  # by an impure function
    return passed


@SourceTraits(source_tags=untagged)
def context(ctx: BaseContext) -> list[Actor]:
    """The actor that runs the plan."""
    return [ctx.actor]
