"""The room that each target has in one evaluation."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count, islice, repeat
from operator import itemgetter, not_
from types import MappingProxyType
from typing import Any, NamedTuple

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

_Whose = tuple[str | None, str | None]  # the team and the intent of a share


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

    The physical targets come first, and then "no target". If the policy divides targets, the shares of the first team
    and intent to be asked about have those same numbers, and each other's follow.

    Attributes:
        physicals: By number, the physical target.
        shares: By number, the key in the ledger, apart from the team and the intent that `share` adds.
        found: By number, the capacity that this session found, and the place that gives it.
        room: By number, how many more units it takes.
        taken: By number, how many units it has been given.
        no_target: The number that stands for "no target", which is unlimited.
        pooled: The number of each spot in a pool; and with a unit, of the room that it holds there anyway.
    """

    __slots__ = (
        "_asked",
        "_context",
        "_divided",
        "_held",
        "_in_pools",
        "_lowered",
        "_numbers",
        "_owners",
        "_policy",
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
        self._held: dict[int, PastHolders] = {}  # for those on which others have claims
        self._lowered: dict[int, Limit] = {}  # for those whose holders found a smaller capacity
        self._asked: list[Any] = []  # for each time that shares or a spot were asked about: numbers, and places in them
        self._owners: Sequence[_Whose] = ()  # by number, if the policy divides targets
        # `_numbers` for each team and intent. None if the policy counts all claims as one.
        self._divided: dict[_Whose, list[int]] | None = {} if policy and policy.per else None
        self.pooled: dict[tuple[Spot, Actor | None], int] = _NO_POOLS
        self._in_pools: dict[int, tuple[Target | None, dict[Actor, int]]] = _NO_POOLS  # each with the others' room
        self.physicals: list[Any]
        self.shares: list[Any]
        if pool.are_actors:
            self.physicals = self.shares = [*pool.actors, None]
            self.found = _capacities(pool.targets, inputs)
        else:
            self._count_places(inputs)
        self._numbers = _counting(len(self.shares))  # by place in the pool, and then that of "no target"
        if not (pool.are_actors and pool.by_mark) and len(set(self.shares)) < len(self.shares):
            self._merge()
        self.no_target = len(self.found)
        self.found.append(_NO_LIMIT)
        self.room: list[float] = [*map(_CAPACITY, self.found)]
        self.taken = [0] * len(self.room)
        if self._divided is None:
            self._count_others(0, self.shares, inputs)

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
        self._numbers = [numbers.setdefault(key, len(numbers)) for key in self.shares]
        firsts: list[int] = []
        found: list[Limit] = []
        for place, (number, limit) in enumerate(zip(self._numbers[:-1], self.found, strict=True)):
            if number == len(firsts):
                firsts.append(place)
                found.append(limit)
            elif limit[0] < found[number][0]:
                found[number] = limit
        self.shares = [*numbers]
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

    def numbers(self, places: Sequence[int], unit: Actor | None, intent: str, inputs: Inputs) -> list[int]:
        """What a unit's claims would count against, by place in the pool and then at "no target".

        The shares at `places` are the ones that an explanation lists.
        """
        if self._divided is None or unit is None:
            return self._numbers
        whose = self._policy.whose(unit.team, intent)  # type: ignore[union-attr]
        numbers = self._divided.get(whose) or self._divide(whose, inputs)
        self._asked += (numbers, places)
        return numbers

    def _divide(self, whose: _Whose, inputs: Inputs) -> list[int]:
        """Number the shares of one team and intent. Slots and "no target" are not divided."""
        assert self._divided is not None
        size = self.no_target
        numbers = self._numbers
        first = len(self.shares) if self._divided else 0
        if first:
            self.shares = shares = self.shares + self.shares[:size]
            self.physicals = physicals = self.physicals + self.physicals[:size]
            self.found += self.found[:size]
            self.room += map(_CAPACITY, self.found[:size])
            self.taken += [0] * size
            numbers = [first + one if one < size and shares[one] is physicals[one] else one for one in numbers]
        self._divided[whose] = numbers
        self._owners = [*self._owners, *[whose] * (len(self.shares) - len(self._owners))]
        self._count_others(first, zip(self.shares[:size], repeat(whose[0]), repeat(whose[1])), inputs)
        return numbers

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
        self._asked += ([number], [0])
        self.shares.append(spot)
        self.physicals.append(spot.physical)
        self.found.append(limit)
        self.room.append(left)
        self.taken.append(0)

    def share(self, number: int) -> Hashable:
        """A number's key in the ledger."""
        key: Hashable = self.shares[number]
        if self._divided and key is not None and key is self.physicals[number]:
            return tuple.__new__(Share, (key, *self._owners[number]))
        return key

    def occupy(self, claims: Iterable[Claim], inputs: Inputs) -> Iterator[tuple[Claim, int]]:
        """Count claims that stand without being chosen again. Gives those whose targets are in the pool, numbered."""
        wholes = dict(zip(self.shares, range(self.no_target), strict=False))
        for claim in claims:
            whole = wholes.get(claim.share if isinstance(claim.share, Target) else claim.physical)
            if whole is not None and type(claim.share) is not Spot:
                place = self._numbers.index(whole, whole)
                number = self.numbers((place,), claim.order.unit, claim.batch.intent, inputs)[place]
                self.room[number] = max(self.room[number] - 1, 0)
                self.taken[number] += 1
                yield claim, number

    def __iter__(self) -> Iterator[TargetCapacity]:
        wholes = dict(zip(self.shares, range(self.no_target), strict=False))
        asked = (numbers[place] for numbers, places in zip(*[iter(self._asked)] * 2, strict=True) for place in places)
        parts = {number: share for number in asked if isinstance(share := self.share(number), Share | Spot)}
        divided = {self.physicals[number] for number in parts}
        for key, number in wholes.items():
            if number in parts or (key in divided and not (self.pooled and self.taken[number])):
                continue
            counted = self._counted(number, self._targets[number], None)
            capacity, at = self.found[number]
            # If the policy divides it, what was counted is one share, which no batch has asked about.
            yield counted._replace(capacity=capacity, at=at, others={}) if self._divided else counted
        for number, share in parts.items():
            if type(share) is Spot:
                aim, others = self._in_pools[number]
                if aim is not None and share.physical is not None:
                    whose = f"the pool {share.pool.name}"
                    capacity, at = self.found[number]
                    yield TargetCapacity(share.physical, aim, capacity, at, self.taken[number], others, whose, True)
            else:
                yield self._counted(number, self._targets[wholes[share.physical]], self._whose(share))

    def _counted(self, number: int, target: Target, whose: str | None) -> TargetCapacity:
        counts = past_counts(self._held[number]) if number in self._held else {}
        counts.pop(self._context, None)
        capacity, at = self._lowered.get(number, self.found[number])
        return TargetCapacity(self.physicals[number], target, capacity, at, self.taken[number], counts, whose)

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


@lru_cache(maxsize=128)
def _counting(size: int) -> list[int]:
    """The numbers below a size. A list is quicker to index than a range, and this one is never changed."""
    return [*range(size)]


def _capacities(targets: Sequence[Target], inputs: Inputs) -> list[Limit]:
    policy = inputs.policy
    return policy.capacities(targets, inputs.ctx, inputs.faults) if policy else [_NO_LIMIT] * len(targets)
