"""The room that each target has in one evaluation."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Target
from treeai._core.diagnostics import Location
from treeai._systems.tactics.definitions.capacity import UNLIMITED, Physical, Share, is_slot, physical
from treeai._systems.tactics.orders.ledger import Claim, PastHolders, past_counts
from treeai._systems.tactics.pipeline.inputs import Inputs, Pool
from treeai._systems.tactics.pipeline.reasons import Why

_MOST_NAMED = 8  # sessions, in the reason why a target is full

Limit = tuple[float, Location | None]  # a capacity, and the place that gives it


class TargetCapacity(NamedTuple):
    """A physical target, or a share of one, in one evaluation.

    Attributes:
        at: The place that gives its capacity.
        taken: How many units the evaluation gave it.
        others: How many claims each other session had on it.
        share: Whose claims are counted, if not everyone's: "team red".
    """

    physical: Physical
    target: Target
    capacity: float
    at: Location | None
    taken: int
    others: dict[Actor, int]
    share: str | None


class Capacities:
    """What the claims of one evaluation count against, numbered. Other sessions' claims count, and its own do not.

    The physical targets come first, then "no target", and then their shares as batches ask for them.

    Attributes:
        physicals: By number, the physical target.
        shares: By number, the key in the ledger.
        found: By number, the capacity that this session found, and the place that gives it.
        room: By number, how many more units it takes.
        taken: By number, how many units it has been given.
        no_target: The number that stands for "no target", which is unlimited.
    """

    __slots__ = (
        "_by_share",
        "_context",
        "_held",
        "_lowered",
        "_numbers",
        "_policy",
        "_targets",
        "found",
        "no_target",
        "physicals",
        "room",
        "shares",
        "taken",
    )

    def __init__(self, pool: Pool, inputs: Inputs) -> None:
        targets = pool.targets
        self._policy = policy = inputs.policy
        self._context = inputs.ctx.actor
        self._targets: list[Any] = targets
        self._numbers: Sequence[int] = range(len(targets))  # for each target in the pool
        self.physicals: list[Any] = pool.actors if pool.are_actors else [physical(one, policy) for one in targets]
        self.shares: list[Any] = self.physicals
        if not pool.are_actors:
            self.shares = [one if is_slot(one) else key for one, key in zip(targets, self.physicals, strict=True)]
        self.found = _capacities(pool, inputs)
        if len(set(self.shares)) < len(targets):
            self._merge()
        self.no_target = len(self.shares)
        self.physicals = [*self.physicals, None]
        self.shares = self.physicals if pool.are_actors and not self._is_divided else [*self.shares, None]
        self.found.append((UNLIMITED, None))
        self.room = [capacity for capacity, _ in self.found]
        self.taken = [0] * len(self.room)
        self._by_share: dict[Hashable, int] = {}
        self._held: dict[int, PastHolders] = {}  # for those on which others have claims
        self._lowered: dict[int, Limit] = {}  # for those whose holders found a smaller capacity
        if not self._is_divided:
            self._count_others(range(self.no_target), inputs)

    @property
    def _is_divided(self) -> bool:
        return self._policy is not None and bool(self._policy.per)

    def _merge(self) -> None:
        """Give targets that are physically one the same number, and the smallest of their capacities."""
        numbers: dict[Hashable, int] = {}
        self._numbers = [numbers.setdefault(key, len(numbers)) for key in self.shares]
        firsts: list[int] = []
        found: list[Limit] = []
        for place, (number, limit) in enumerate(zip(self._numbers, self.found, strict=True)):
            if number == len(firsts):
                firsts.append(place)
                found.append(limit)
            elif limit[0] < found[number][0]:
                found[number] = limit
        self.shares = list(numbers)
        self.physicals = [self.physicals[place] for place in firsts]
        self._targets = [self._targets[place] for place in firsts]
        self.found = found

    def _count_others(self, numbers: Iterable[int], inputs: Inputs) -> None:
        claimed = inputs.ledger.holders
        context = self._context
        shares = self.shares
        room = self.room
        for number in numbers:
            holders = claimed.get(shares[number])
            if holders is not None and (held := holders.total - holders.counts.get(context, 0)):
                self._held[number] = holders.as_of_now()
                if smaller := holders.smaller_capacity(room[number], context):
                    room[number] = smaller[0]
                    self._lowered[number] = (smaller[0], inputs.opened_at(smaller[1]))
                room[number] = max(room[number] - held, 0)

    def numbers(self, places: Sequence[int], team: str | None, intent: str, inputs: Inputs) -> Sequence[int]:
        """For some places in the pool, what a claim for that team and intent would count against."""
        numbers = places if type(self._numbers) is range else [self._numbers[place] for place in places]
        return [self._share(number, team, intent, inputs) for number in numbers] if self._is_divided else numbers

    def _share(self, whole: int, team: str | None, intent: str, inputs: Inputs) -> int:
        if isinstance(self.shares[whole], Target):
            return whole
        assert self._policy is not None
        share = self._policy.share(self.physicals[whole], team, intent)
        if share not in self._by_share:
            self._by_share[share] = len(self.shares)
            self.shares.append(share)
            self.physicals.append(self.physicals[whole])
            self.found.append(self.found[whole])
            self.room.append(self.found[whole][0])
            self.taken.append(0)
            self._count_others([len(self.shares) - 1], inputs)
        return self._by_share[share]

    def occupy(self, claims: Iterable[Claim], inputs: Inputs) -> Iterator[tuple[Claim, int]]:
        """Count claims that stand without being chosen again. Gives those whose targets are in the pool, numbered."""
        wholes = self._wholes()
        for claim in claims:
            number = wholes.get(claim.share if isinstance(claim.share, Target) else claim.physical)
            if number is not None:
                if self._is_divided:
                    number = self._share(number, claim.order.unit.team, claim.batch.intent, inputs)
                self.room[number] = max(self.room[number] - 1, 0)
                self.taken[number] += 1
                yield claim, number

    def _wholes(self) -> dict[Hashable, int]:
        return {share: number for number, share in enumerate(self.shares[: self.no_target])}

    def __iter__(self) -> Iterator[TargetCapacity]:
        wholes = self._wholes()
        divided = {share.physical for share in self._by_share if isinstance(share, Share)}
        for number, share in enumerate(self.shares):
            if share is None or share in divided:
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
        holders = inputs.ledger.holders.get(self.shares[number])
        held = holders.total - holders.counts.get(self._context, 0) if holders else 0
        others = (pair for pair in holders.counts.items() if pair[0] is not self._context) if holders else ()
        named = [(other.squad, other.id, count) for other, count in islice(others, _MOST_NAMED)]
        used = self.taken[number] + held
        whose = self._whose(self.shares[number])
        finder = ", as their session found its capacity" if number in self._lowered else ""

        def word() -> str:
            if capacity == 0:
                return f"{target} is blocked{finder}"
            shown = "".join(f", {count} held by {f'squad {squad}' if squad else id}" for squad, id, count in named)
            rest = held - sum(count for _, _, count in named)
            shown += f", {rest} by others" * (rest > 0)
            return f"{target} is full{f' for {whose}' if whose else ''} ({used} of {capacity:.0f}{shown}{finder})"

        return word, at


def _capacities(pool: Pool, inputs: Inputs) -> list[Limit]:
    """The capacity of each target in the pool. The policy is not asked about a formation's slots."""
    asked = pool.targets if pool.are_actors else [target for target in pool.targets if not is_slot(target)]
    policy = inputs.policy
    limits: list[Any] = (
        policy.capacities(asked, inputs.ctx, inputs.faults) if policy else [(UNLIMITED, None)] * len(asked)
    )
    if len(asked) == len(pool.targets):
        return limits
    answers = iter(limits)
    return [(1, inputs.at) if is_slot(target) else next(answers) for target in pool.targets]
