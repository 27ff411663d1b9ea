"""What an evaluation is given."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

from treeai._core.actors import Actor, Order, Target, given_position, key_of
from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.definitions.capacity import CapacityPolicy
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.definitions.plans import InlinePlan
from treeai._systems.tactics.orders.ledger import Claim, Ledger
from treeai._systems.tactics.orders.system import Orders


@dataclass(slots=True)
class Inputs:
    """All that one evaluation reads.

    Attributes:
        at: Where its session was opened.
        before: The orders that the session's last evaluation left its units with.
        opened_at: Where the session of another context was opened.
        faults: What has gone wrong in it so far.
        has_numpy: Whether NumPy has been imported, for large batches. The results are the same without it.
    """

    ctx: BaseContext
    context: Actor
    pool: Pool
    plan: InlinePlan
    at: Location
    before: Mapping[Actor, Order]
    orders: Orders
    ledger: Ledger
    policy: CapacityPolicy | None
    opened_at: Callable[[Actor], Location | None]
    faults: Faults
    has_numpy: bool


@dataclass(slots=True)
class Pool:
    """The targets that the sources gave, with what is asked of them most in lists of its own.

    Attributes:
        columns: The targets, and then None for "no target".
        by_tag: The places of the targets that have each of the source tags `tags`.
        kinds: For some of those tags, a command's `target` that all its targets suit.
        by_mark: The place of each target by its `mark_of`. It is empty if two have the same.
        are_actors: Whether each is an actor and no more.
    """

    targets: list[Target]
    columns: list[Target | None]
    actors: list[Actor | None]
    by_tag: dict[str | None, Sequence[int]]
    tags: tuple[str | None, ...]
    kinds: dict[str | None, str]
    by_mark: dict[Hashable, int]
    are_actors: bool

    def select(self, places: Sequence[int], emptied_by: Use | None = None) -> Selection:
        if len(places) == len(self.targets):
            return Selection(places, self.columns, self.actors, self.by_tag, emptied_by)
        targets = [self.targets[place] for place in places]
        actors = [self.actors[place] for place in places]
        return Selection(places, [*targets, None], actors, places_by_tag(targets), emptied_by)

    def select_tag(self, tag: str | None) -> Selection:
        places = self.by_tag[tag]
        if type(places) is not range:
            return self.select(places)
        span = slice(places.start, places.stop)
        return Selection(places, [*self.targets[span], None], self.actors[span], {tag: range(len(places))}, None)

    def claimed(self, places: Sequence[int], claims: list[Claim]) -> list[int]:
        """Those of some places whose targets the claims are on."""
        aims = [claim.order.target for claim in claims]
        actors = {target and target.actor for target in aims}
        places = [place for place in places if self.actors[place] in actors]
        if self.are_actors:
            return places
        targets = set(aims)
        return [place for place in places if self.targets[place] in targets]


def mark_of(target: Target) -> Hashable:
    """What targets that are one have in common: the actor, or else the position, or else being the one with a key."""
    return target.actor or (given_position(target) if key_of(target) is None else id(target))


def places_by_tag(targets: Sequence[Target], among: Sequence[int] | None = None) -> dict[str | None, Sequence[int]]:
    places: dict[str | None, list[int]] = {}
    for place in range(len(targets)) if among is None else among:
        if (tag := targets[place].source_tag) in places:
            places[tag].append(place)
        else:
            places[tag] = [place]
    return places  # type: ignore[return-value]


@dataclass(slots=True)
class Selection:
    """The part of a pool that one batch takes.

    Attributes:
        places: Where its targets are in the pool.
        targets: Those targets, and then None for "no target": the columns of its scores.
        actors: The actor of each target.
        columns: The columns that have each source tag.
        emptied_by: The filter that removed the last target, if none is left.
    """

    places: Sequence[int]
    targets: list[Target | None]
    actors: list[Actor | None]
    columns: Mapping[str | None, Sequence[int]]
    emptied_by: Use | None

    def columns_for(self, command: CommandDefinition, tag: str | None) -> Sequence[int]:
        """The columns with a source tag whose targets are of the kind that a command takes."""
        if command.target == "actor" and all(self.actors):
            return self.columns[tag]
        return suiting(command, self.columns.get(tag, ()), self.targets, self.actors)


def suiting(
    command: CommandDefinition, columns: Sequence[int], targets: list[Target | None], actors: list[Actor | None]
) -> Sequence[int]:
    """Those of some columns whose targets are of the kind that a command takes, or else that of "no target"."""
    if command.target == "any":
        return columns
    if command.target == "actor":
        suited = [column for column in columns if actors[column]]
    elif command.target == "location":
        suited = [column for column in columns if not actors[column] or command.suits(targets[column])]
    else:
        return (len(actors),)
    return suited if len(suited) < len(columns) else columns
