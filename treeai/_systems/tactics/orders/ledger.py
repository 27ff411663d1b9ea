"""The ledger: the one store of who is assigned to what."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from treeai._core.actors import Actor, Order, Target
from treeai._systems.tactics.definitions.capacity import CapacityPolicy, Physical, Share, is_slot, physical
from treeai._systems.tactics.definitions.plans import BatchId

K = TypeVar("K")


class Claim(NamedTuple):
    """A unit's part in a session. It stands until the session's next evaluation, even if its order ends sooner.

    Attributes:
        physical: What its order is aimed at, or None.
        share: What it counts against: the physical target, a share of that, a formation's slot, or None.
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
    share = target if is_slot(target) else policy.share(place, team, claim.batch.intent) if policy else place
    return claim._replace(physical=place, share=share)


def team_of(claim: Claim) -> str | None:
    """The team that a claim is counted for, which its unit may have left since."""
    return claim.share.team if isinstance(claim.share, Share) else claim.order.unit.team


def _count(counts: dict[K, int], key: K, change: int) -> None:
    if total := counts.get(key, 0) + change:
        counts[key] = total
    else:
        del counts[key]


# Who held a target at some moment: the counts as they once were, the changes since, and how many of those apply.
PastHolders = tuple[dict[Actor, int], list[tuple[Actor, int]], int]


def past_counts(holders: PastHolders) -> dict[Actor, int]:
    base, changes, length = holders
    counts = dict(base)
    for context, change in changes[:length]:
        _count(counts, context, change)
    return counts


class Holders:
    """How many claims each session has on one target, and the capacities that they found for it."""

    __slots__ = ("_base", "_by_capacity", "_changes", "counts", "total")

    def __init__(self) -> None:
        self.counts: dict[Actor, int] = {}
        self.total = 0
        self._by_capacity: dict[float, dict[Actor, int]] = {}
        self._base: dict[Actor, int] = {}  # never changed, like the entries of `_changes`
        self._changes: list[tuple[Actor, int]] = []

    def change(self, context: Actor, capacity: float, change: int) -> None:
        _count(self.counts, context, change)
        _count(found := self._by_capacity.setdefault(capacity, {}), context, change)
        if not found:
            del self._by_capacity[capacity]
        self.total += change
        self._changes.append((context, change))
        if len(self._changes) > len(self._base) + 8:
            self._base = dict(self.counts)
            self._changes = []

    def smaller_capacity(self, capacity: float, context: Actor) -> tuple[float, Actor] | None:
        """The smallest capacity below this one that another session found, and that session's context."""
        smallest = None
        for found, contexts in self._by_capacity.items():
            if found < capacity and (other := next((one for one in contexts if one is not context), None)):
                capacity = found
                smallest = (found, other)
        return smallest

    def as_of_now(self) -> PastHolders:
        """A snapshot of the target's holders, to be read later. Its cost does not grow with their number."""
        return self._base, self._changes, len(self._changes)


class Ledger:
    """Every claim in a world, by its unit, by its session's context and by its share of a target."""

    def __init__(self) -> None:
        self.holders: dict[Hashable, Holders] = {}
        self._in_shares: dict[Physical | None, int] = {}  # the claims on each that `holders` has under other keys
        self._by_unit: dict[Actor, Claim] = {}
        self._by_context: dict[Actor, dict[Actor, Claim]] = {}

    def __iter__(self) -> Iterator[Claim]:
        return iter(self._by_unit.values())

    def of(self, context: Actor) -> Mapping[Actor, Claim]:
        """The claims of one session, by unit."""
        return self._by_context.get(context, {})

    def count(self, target: Physical) -> int:
        """How many claims there are on a physical target, in all its shares."""
        return (self.holders[target].total if target in self.holders else 0) + self._in_shares.get(target, 0)

    def hold(self, claim: Claim) -> None:
        """Add a claim, in place of any that its unit had. One for the same order keeps its turn."""
        unit = claim.order.unit
        old = self._by_unit.get(unit)
        if old is not None and old.order is claim.order:
            self._change(old, -1)
        elif old is not None:
            self.release(unit)
        self._by_unit[unit] = self._by_context.setdefault(claim.context, {})[unit] = claim
        self._change(claim, +1)

    def release(self, unit: Actor) -> None:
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
        holders = self.holders.get(share) or self.holders.setdefault(share, Holders())
        holders.change(claim.context, claim.capacity, change)
        if not holders.total:
            del self.holders[share]
        if type(share) is Share or isinstance(share, Target):
            _count(self._in_shares, claim.physical, change)
