"""The ledger: the one store of who is assigned to what."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from treeai._core.actors import Actor, Order, Position, Target
from treeai._systems.tactics.definitions.capacity import CapacityPolicy, Physical, Share, is_slot, physical
from treeai._systems.tactics.definitions.plans import BatchId
from treeai._systems.tactics.orders.rooms import Rooms, Spot

K = TypeVar("K")

_NONE: Mapping[Actor, Claim] = MappingProxyType({})


class Claim(NamedTuple):
    """A unit's part in a session. It stands until the session's next evaluation, even if its order ends sooner.

    Attributes:
        physical: What its order is aimed at, or None.
        share: What it counts against: the physical target, a share of that, a formation's slot, a pool's spot,
            or None.
        capacity: The capacity that its session found for that.
        batch: The batch that last chose it.
        until: When its commitment ends.
    """

    context: Actor
    order: Order
    physical: Physical | None
    share: Hashable
    capacity: float
    batch: BatchId
    until: float


def aimed(claim: Claim, policy: CapacityPolicy | None, team: str | None) -> Claim:
    """A claim for where its target is now, under a policy."""
    target = claim.order.target
    if target is None:
        return claim
    place = physical(target, policy)
    if type(claim.share) is Spot:  # only an evaluation knows whether another spot has room
        return claim._replace(physical=place)
    share = target if is_slot(target) else policy.share(place, team, claim.batch.intent) if policy else place
    return Claim(claim.context, claim.order, place, share, claim.capacity, claim.batch, claim.until)


def actor_or_place(target: Target | None) -> Actor | Position | None:
    return None if target is None else target.actor or target.position


def team_of(claim: Claim) -> str | None:
    """The team that a claim is counted for, which its unit may have left since."""
    return claim.share.team if isinstance(claim.share, Share) else claim.order.unit.team


def _count(counts: dict[K, int], key: K, change: int) -> None:
    if total := counts.get(key, 0) + change:
        counts[key] = total
    else:
        del counts[key]


# Who held a target at some moment: the counts by context; or one change to them, and who held it before that.
PastHolders = dict[Actor, int] | tuple[Actor, int, Any]


def past_counts(holders: PastHolders) -> dict[Actor, int]:
    changes = []
    while isinstance(holders, tuple):
        context, change, holders = holders
        changes.append((context, change))
    counts = dict(holders)
    for context, change in reversed(changes):
        _count(counts, context, change)
    return counts


class Holders:
    """How many claims each session has on one target, and the capacities that they found for it.

    Attributes:
        least: The smallest of those capacities.
        as_of_now: A snapshot of `counts`, to be read later. Its cost does not grow with their number.
    """

    __slots__ = ("_by_capacity", "_changes", "as_of_now", "counts", "least", "total")

    def __init__(self, capacity: float) -> None:
        self.counts: dict[Actor, int] = {}
        self.total = 0
        self.least = capacity
        self.as_of_now: PastHolders = self.counts
        self._by_capacity: dict[float, dict[Actor, int]] | None = None  # None while all have found the same
        self._changes = 0  # in the snapshot

    def change(self, context: Actor, capacity: float, change: int) -> None:
        if self._by_capacity is not None or capacity != self.least:
            self._count_by_capacity(context, capacity, change)
        if self.as_of_now is self.counts:
            self.counts = self.counts.copy()
        _count(self.counts, context, change)
        self.total += change
        if self._changes < len(self.counts) // 4:
            self.as_of_now = (context, change, self.as_of_now)
            self._changes += 1
        else:
            self.as_of_now = self.counts
            self._changes = 0

    def _count_by_capacity(self, context: Actor, capacity: float, change: int) -> None:
        by_capacity = self._by_capacity or {self.least: self.counts.copy()}
        _count(found := by_capacity.setdefault(capacity, {}), context, change)
        if not found:
            del by_capacity[capacity]
        self.least = min(by_capacity)
        self._by_capacity = by_capacity if len(by_capacity) > 1 else None

    def smaller_capacity(self, capacity: float, context: Actor) -> tuple[float, Actor] | None:
        """The smallest capacity below this one that another session found, and that session's context."""
        smallest = None
        for found, contexts in self._by_capacity.items() if self._by_capacity else [(self.least, self.counts)]:
            for other in contexts if found < capacity else ():
                if other is not context:
                    capacity = found
                    smallest = (found, other)
                    break
        return smallest


class Ledger:
    """Every claim in a world, by its unit, by its session's context and by its share of a target.

    Attributes:
        rooms: The counts of the pools, in which trees and the game hold room too.
    """

    def __init__(self, rooms: Rooms) -> None:
        self.rooms = rooms
        self.holders: dict[Hashable, Holders] = {}
        self._in_shares: dict[Physical | None, int] = {}  # the claims on each that `holders` has under other keys
        self._by_unit: dict[Actor, Claim] = {}
        self._by_context: dict[Actor, dict[Actor, Claim]] = {}

    def __iter__(self) -> Iterator[Claim]:
        return iter(self._by_unit.values())

    def of(self, context: Actor) -> Mapping[Actor, Claim]:
        """The claims of one session, by unit."""
        return self._by_context.get(context, _NONE)

    def count(self, target: Physical) -> int:
        """How many claims there are on a physical target, in all its shares."""
        return (self.holders[target].total if target in self.holders else 0) + self._in_shares.get(target, 0)

    def hold(self, claim: Claim) -> None:
        """Add a claim, in place of any that its unit had. One for the same order keeps its turn."""
        unit = claim.order.unit
        if type(claim.share) is Spot:
            self.rooms.assign(unit, claim.share, actor_or_place(claim.order.target), claim.capacity)
        elif unit in self.rooms.planned:
            self.rooms.give_back(self.rooms.planned[unit])
        old = self._by_unit.get(unit)
        if old is not None and old.order is claim.order:
            if isinstance(claim.share, Target) and old.share is claim.share and old.capacity == claim.capacity:
                self._by_unit[unit] = self._by_context[claim.context][unit] = claim  # a slot, which has only moved
                _count(self._in_shares, old.physical, -1)
                _count(self._in_shares, claim.physical, +1)
                return
            self._change(old, -1)
        elif old is not None:
            self._remove(unit)
        self._by_unit[unit] = self._by_context.setdefault(claim.context, {})[unit] = claim
        self._change(claim, +1)

    def release(self, unit: Actor) -> None:
        if unit in self.rooms.planned:
            self.rooms.give_back(self.rooms.planned[unit])
        self._remove(unit)

    def _remove(self, unit: Actor) -> None:
        claim = self._by_unit.pop(unit, None)
        if claim is None:
            return
        del self._by_context[claim.context][unit]
        if not self._by_context[claim.context]:
            del self._by_context[claim.context]
        self._change(claim, -1)

    def _change(self, claim: Claim, change: int) -> None:
        share = claim.share
        if share is None:
            return
        holders = self.holders.get(share)
        if holders is None:
            if type(share) is Spot:
                _count(self._in_shares, claim.physical, change)
                return
            holders = self.holders[share] = Holders(claim.capacity)
        if holders.total + change:
            holders.change(claim.context, claim.capacity, change)
        else:
            del self.holders[share]
        if share is not claim.physical and isinstance(share, (Share, Target)):
            _count(self._in_shares, claim.physical, change)
