"""The room that each target has in one evaluation."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import compress, count, filterfalse, islice, repeat
from operator import is_, itemgetter, not_
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from treeai._core.actors import Actor, Target
from treeai._core.diagnostics import Location, some
from treeai._systems.tactics.definitions.capacity import UNLIMITED, Limit, Physical, Share, is_slot, physical
from treeai._systems.tactics.orders.ledger import Claim, PastHolders, actor_or_place, past_counts
from treeai._systems.tactics.orders.rooms import Room, Spot
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.reasons import Why

_MOST_NAMED = 8  # sessions, in the reason why a target is full

_NO_LIMIT: Limit = (UNLIMITED, None)
_CAPACITY = itemgetter(0)
_NO_POOLS: Any = MappingProxyType({})


class TargetCapacity(NamedTuple):
    """A physical target, or a share of one, in one evaluation.

    Attributes:
        at: The place that gives its capacity.
        taken: How many units the evaluation gave it.
        others: How many claims each other session had on it.
        share: Whose claims are counted, if not everyone's: "team red".
        in_pool: Whether it is a pool's count. Then `others` has the holders themselves, and not sessions.
    """

    physical: Physical
    target: Target
    capacity: float
    at: Location | None
    taken: int
    others: dict[Actor, int]
    share: str | None
    in_pool: bool = False


class Capacities:
    """What the claims of one evaluation count against, numbered. Other sessions' claims count, and its own do not.

    The physical targets come first, then "no target", and then their shares as batches ask for them.

    Attributes:
        physicals: By number, the physical target.
        shares: By number, the key in the ledger; or after `no_target`, a team and an intent, for `share`.
        found: By number, the capacity that this session found, and the place that gives it.
        room: By number, how many more units it takes.
        taken: By number, how many units it has been given.
        no_target: The number that stands for "no target", which is unlimited.
        pooled: The number of each spot in a pool; and with a unit, of the room that it holds there anyway.
    """

    __slots__ = (
        "_context",
        "_divided",
        "_held",
        "_in_pools",
        "_lowered",
        "_numbers",
        "_policy",
        "_slots",
        "_targets",
        "found",
        "no_target",
        "physicals",
        "pooled",
        "room",
        "shares",
        "taken",
    )

    def __init__(self, inputs: Inputs) -> None:
        pool = inputs.pool
        self._policy = policy = inputs.policy
        self._context = inputs.context
        self._targets: list[Any] = pool.targets
        self._numbers: Sequence[int] | None = None  # for each target in the pool, if they are not its place
        self._held: dict[int, PastHolders] = {}  # for those on which others have claims
        self._lowered: dict[int, Limit] = {}  # for those whose holders found a smaller capacity
        # By the team and the intent of a share, its number for each whole. None if the policy counts all claims as one.
        self._divided: dict[tuple[str | None, str | None], dict[int, int]] | None = (
            {} if policy and policy.per else None
        )
        self.pooled: dict[tuple[Spot, Actor | None], int] = _NO_POOLS
        self._in_pools: dict[int, tuple[Target | None, dict[Actor, int]]] = _NO_POOLS  # each with the others' room
        self.physicals: list[Any]
        self.shares: list[Any]
        if pool.are_actors:
            self.physicals = self.shares = [*pool.actors, None]
            self.found = _capacities(pool.targets, inputs)
        else:
            self._count_places(inputs)
        if not (pool.are_actors and pool.are_distinct) and len(set(self.shares)) < len(self.shares):
            self._merge()
        self.no_target = len(self.found)
        self.found.append(_NO_LIMIT)
        self.room: list[float] = [*map(_CAPACITY, self.found)]
        self.taken = [0] * len(self.room)
        if self._divided is None:
            self._count_others(0, self.shares, inputs)
        else:
            self.shares = self.shares.copy()
            self._slots = () if pool.are_actors else set(compress(count(), map(is_, self.shares, self._targets)))

    def _count_places(self, inputs: Inputs) -> None:
        """Number a pool with locations in it. The policy is not asked about a formation's slots."""
        targets = self._targets
        physicals: list[Any] = [*inputs.pool.actors, None]
        self.physicals = physicals
        self.shares = shares = physicals.copy()
        asked = [True] * len(targets)
        for place in compress(range(len(targets)), map(not_, physicals)):
            target = targets[place]
            shares[place] = physicals[place] = physical(target, self._policy)
            if is_slot(target):
                shares[place] = target
                asked[place] = False
        self.found = _capacities([*compress(targets, asked)], inputs)
        one = (1, inputs.at)
        for place in compress(count(), map(not_, asked)):
            self.found.insert(place, one)

    def _merge(self) -> None:
        """Give targets that are physically one the same number, and the smallest of their capacities."""
        numbers: dict[Hashable, int] = {}
        self._numbers = [numbers.setdefault(key, len(numbers)) for key in self.shares[:-1]]
        firsts: list[int] = []
        found: list[Limit] = []
        for place, (number, limit) in enumerate(zip(self._numbers, self.found, strict=True)):
            if number == len(firsts):
                firsts.append(place)
                found.append(limit)
            elif limit[0] < found[number][0]:
                found[number] = limit
        self.shares = [*numbers, None]
        self.physicals = [*[self.physicals[place] for place in firsts], None]
        self._targets = [self._targets[place] for place in firsts]
        self.found = found

    def _count_others(self, first: int, keys: Iterable[Hashable], inputs: Inputs) -> None:
        """Take other sessions' claims off the room of the numbers from `first` on, which have those keys."""
        context = self._context
        room = self.room
        for number, holders in enumerate(map(inputs.ledger.holders.get, keys), first):
            if holders and (held := holders.total - holders.counts.get(context, 0)):
                self._held[number] = holders.as_of_now
                capacity = room[number]
                if holders.least < capacity and (smaller := holders.smaller_capacity(capacity, context)):
                    capacity = smaller[0]
                    self._lowered[number] = (capacity, inputs.opened_at(smaller[1]))
                room[number] = capacity - held if capacity > held else 0

    def numbers(self, places: Sequence[int], units: Sequence[Actor], intent: str, inputs: Inputs) -> list[int]:
        """What the first unit's claims would count against, at some places in the pool and then at "no target"."""
        numbers = places if self._numbers is None else self.wholes(places)
        if self._divided is not None and units:
            numbers = self.shares_of(numbers, units[0].team, intent, inputs)
        return [*numbers, self.no_target]

    def wholes(self, places: Sequence[int]) -> Sequence[int]:
        """The numbers of the physical targets at some places in the pool."""
        return places if self._numbers is None else [*map(self._numbers.__getitem__, places)]

    def shares_of(self, wholes: Sequence[int], team: str | None, intent: str, inputs: Inputs) -> Sequence[int]:
        """If the policy divides targets, what claims on those for that team and intent would count against."""
        assert self._policy is not None
        assert self._divided is not None
        whose = self._policy.whose(team, intent)
        numbers = self._divided.setdefault(whose, {})
        shares = self.shares
        first = len(shares)
        new = [*filterfalse(numbers.__contains__, wholes if self._numbers is None else dict.fromkeys(wholes))]
        if new and self._slots:  # which are not divided
            new = [*filterfalse(self._slots.__contains__, new)]
        if new:
            numbers.update(zip(new, count(first)))
            physicals = [*map(shares.__getitem__, new)]
            found = [*map(self.found.__getitem__, new)]
            shares += [whose] * len(new)
            self.physicals += physicals
            self.found += found
            self.room += map(_CAPACITY, found)
            self.taken += [0] * len(new)
            self._count_others(first, zip(physicals, repeat(whose[0]), repeat(whose[1])), inputs)
        return range(first, len(shares)) if len(new) == len(wholes) else [*map(numbers.get, wholes, wholes)]

    def add_pooled(
        self,
        spot: Spot,
        holder: Actor | None,
        target: Target | None,
        limit: Limit,
        left: float,
        others: dict[Actor, int],
    ) -> None:
        """Give a number to a spot in a pool."""
        if not self.pooled:
            self.pooled, self._in_pools, self.shares = {}, {}, self.shares.copy()
        self.pooled[spot, holder] = number = len(self.shares)
        self._in_pools[number] = (target, others)
        self.shares.append(spot)
        self.physicals.append(spot.physical)
        self.found.append(limit)
        self.room.append(left)
        self.taken.append(0)

    def share(self, number: int) -> Hashable:
        """A number's key in the ledger."""
        key = self.shares[number]
        if number <= self.no_target or type(key) is Spot:
            return cast(Hashable, key)
        return tuple.__new__(Share, (self.physicals[number], *key))

    def occupy(self, claims: Iterable[Claim], inputs: Inputs) -> Iterator[tuple[Claim, int]]:
        """Count claims that stand without being chosen again. Gives those whose targets are in the pool, numbered."""
        wholes = self._by_key()
        for claim in claims:
            number = wholes.get(claim.share if isinstance(claim.share, Target) else claim.physical)
            if number is not None and type(claim.share) is not Spot:
                if self._divided is not None:
                    [number] = self.shares_of([number], claim.order.unit.team, claim.batch.intent, inputs)
                self.room[number] = max(self.room[number] - 1, 0)
                self.taken[number] += 1
                yield claim, number

    def _by_key(self) -> dict[Hashable, int]:
        return dict(zip(self.shares, range(self.no_target), strict=False))

    def __iter__(self) -> Iterator[TargetCapacity]:
        wholes = self._by_key()
        divided = set(self.physicals[self.no_target + 1 :])
        for number, share in enumerate(map(self.share, range(len(self.shares)))):
            if type(share) is Spot:
                aim, others = self._in_pools[number]
                if aim is not None and share.physical is not None:
                    whose = f"the pool {share.pool.name}"
                    yield TargetCapacity(
                        share.physical, aim, *self.found[number], self.taken[number], others, whose, True
                    )
                continue
            if share is None or (share in divided and not (self.pooled and self.taken[number])):
                continue
            counts = past_counts(self._held[number]) if number in self._held else {}
            counts.pop(self._context, None)
            capacity, at = self._lowered.get(number, self.found[number])
            place = self.physicals[number]
            target = self._targets[wholes[place] if number > self.no_target else number]
            yield TargetCapacity(place, target, capacity, at, self.taken[number], counts, self._whose(share))

    def _whose(self, share: Hashable) -> str | None:
        if self._policy is None or not isinstance(share, Share):
            return None
        team = "no team" if share.team is None else f"team {share.team}"
        return " and ".join({"team": team, "intent": str(share.intent)}[part] for part in self._policy.per)

    def why_full(self, number: int, target: Target | None, inputs: Inputs) -> Why:
        """Note who holds a target now. Gives a function that words that, and the place of its capacity."""
        capacity, at = self._lowered.get(number, self.found[number])
        if type(share := self.share(number)) is Spot:
            return self._why_pool_is_full(number, share, inputs), at
        holders = inputs.ledger.holders.get(share)
        held = holders.total - holders.counts.get(self._context, 0) if holders else 0
        others = (pair for pair in holders.counts.items() if pair[0] is not self._context) if holders else ()
        named = [(other.squad, other.id, count) for other, count in islice(others, _MOST_NAMED)]
        used = self.taken[number] + held
        whose = self._whose(share)
        finder = ", as their session found its capacity" if number in self._lowered else ""

        def word() -> str:
            if capacity == 0:
                return f"{target} is blocked{finder}"
            shown = "".join(f", {count} held by {f'squad {squad}' if squad else id}" for squad, id, count in named)
            rest = held - sum(count for _, _, count in named)
            shown += f", {rest} by others" * (rest > 0)
            return f"{target} is full{f' for {whose}' if whose else ''} ({used} of {capacity:.0f}{shown}{finder})"

        return word, at

    def _why_pool_is_full(self, number: int, spot: Spot, inputs: Inputs) -> str:
        target, others = self._in_pools[number]
        capacity = self.found[number][0]
        room = inputs.ledger.rooms.at.get(spot) or Room(spot, actor_or_place(target), capacity)
        if capacity == 0:
            return f"{room.title} is blocked"
        parts = [f"{self.taken[number]} assigned by this plan"] if self.taken[number] else []
        parts += [some(other.id for other in others)] if others else []
        parts += [f"{sum(size for _, size in room.rests):g} resting"] if room.rests else []
        parts += [f"kept for {next(iter(room.line))}, who is in line"] if room.line else []
        return f"{room.title} is full (it takes {capacity:g}): {'; '.join(parts)}"


def _capacities(targets: Sequence[Target], inputs: Inputs) -> list[Limit]:
    policy = inputs.policy
    return policy.capacities(targets, inputs.ctx, inputs.faults) if policy else [_NO_LIMIT] * len(targets)
