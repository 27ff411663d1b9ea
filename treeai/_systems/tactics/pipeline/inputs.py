"""What an evaluation is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from treeai._core.actors import Actor, Order, Target
from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.definitions.capacity import CapacityPolicy
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.definitions.plans import InlinePlan
from treeai._systems.tactics.orders.ledger import Ledger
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
        by_tag: The places of the targets that have each source tag.
        are_actors: Whether each is an actor and no more.
        are_distinct: Whether no actor is in it twice.
    """

    targets: list[Target]
    actors: list[Actor | None]
    source_tags: list[str | None]
    by_tag: dict[str | None, Sequence[int]]
    are_actors: bool
    are_distinct: bool

    def select(self, places: Sequence[int], emptied_by: Use | None = None) -> Selection:
        if len(places) == len(self.targets):
            return Selection(places, [*self.targets, None], self.actors, self.by_tag, emptied_by)
        targets = [*map(self.targets.__getitem__, places), None]
        columns = places_by_tag([*map(self.source_tags.__getitem__, places)])
        return Selection(places, targets, [*map(self.actors.__getitem__, places)], columns, emptied_by)

    def select_tag(self, tag: str | None) -> Selection:
        places = self.by_tag[tag]
        if type(places) is not range:
            return self.select(places)
        span = slice(places.start, places.stop)
        return Selection(places, [*self.targets[span], None], self.actors[span], {tag: range(len(places))}, None)


def places_by_tag(tags: Sequence[str | None]) -> dict[str | None, Sequence[int]]:
    places: dict[str | None, list[int]] = {}
    for place, tag in enumerate(tags):
        if tag in places:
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
        if not command.takes_target:
            return (len(self.places),)
        if all(self.actors) if command.target == "actor" else command.target == "any" or not any(self.actors):
            return self.columns[tag]
        return [column for column in self.columns[tag] if command.suits(self.targets[column])]
