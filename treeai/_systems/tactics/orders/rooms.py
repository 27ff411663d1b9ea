"""The part of the ledger that counts pools: who holds room, which room rests, and who is in line for it."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, NamedTuple

from treeai._core.actors import Actor, Position
from treeai._core.diagnostics import some
from treeai._core.runtime import EPSILON, Encoder, Runtime
from treeai._systems.tactics.definitions.capacity import Physical

Taker = Literal["brain", "command", "plan", "game"]
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


class Spot(NamedTuple):
    """One count of a pool: that for a target or for none, and for a team if the pool counts them apart."""

    pool: Any  # a `Pool` asset
    physical: Physical | None
    team: str | None


@dataclass(eq=False, slots=True)
class Hold:
    """One reason for which an actor holds room. All its holds on one spot share that room, and have one `cost`.

    Attributes:
        is_lost: Whether it counts no more, since it has been given back or its target has been removed.
        run: For a node's hold, the run to wake when that happens.
    """

    actor: Actor
    spot: Spot
    target: Actor | Position | None
    cost: float
    taker: Taker
    run: Any = None
    is_lost: bool = False

    def save(self, encode: Encoder) -> int | None:
        """Its number in a save, or None if it is lost."""

        def describe() -> list[Any]:
            return [encode.actor(self.actor), encode.value(self.target, "a claim's target"), self.cost, self.taker]

        return None if self.is_lost else encode.once("holds", self, describe)


@dataclass(eq=False, slots=True)
class Wait:
    """An actor's place in a line.

    Attributes:
        has_asked: Whether the actor has done so since its last tick ended.
        room: The room, for as long as this stands in its line.
    """

    cost: float
    taker: Taker
    has_asked: bool = True
    room: Room | None = None
    target: Actor | Position | None = None

    def is_refused_again(self, actor: Actor, target: object, cost: object) -> bool:
        """Ask again, if it is sure to be in vain. `...` stands for a target that cannot have changed."""
        room = self.room
        if room is None or room.used + self.cost <= room.capacity + EPSILON or cost != self.cost:
            return False
        if (target is not self.target and target is not ...) or (room.spot.pool.per and actor.team != room.spot.team):
            return False
        self.has_asked = True
        return True


class Room:
    """How one spot stands.

    Attributes:
        capacity: As it was last worked out.
        used: What is held, and what rests.
        holders: In the order in which they took it.
        rests: Until when each part rests, and how large it is.
    """

    __slots__ = ("capacity", "holders", "line", "rests", "spot", "target", "used")

    def __init__(self, spot: Spot, target: Actor | Position | None, capacity: float) -> None:
        self.spot = spot
        self.target = target
        self.capacity = capacity
        self.used = 0.0
        self.holders: dict[Actor, list[Hold]] = {}
        self.rests: list[tuple[float, float]] = []
        self.line: dict[Actor, Wait] = {}

    def use(self, amount: float) -> None:
        self.used = round(self.used + amount, 9)

    def left_for(self, actor: Actor | None, capacity: float) -> float:
        """The room that is free, and not kept for those who are ahead of an actor in the line."""
        left = capacity - self.used
        for other, wait in self.line.items():
            if other is actor or left <= 0:
                break
            if wait.cost <= capacity:
                left -= wait.cost
        return max(round(left, 9), 0)

    @property
    def title(self) -> str:
        pool, _, team = self.spot
        whose = f" for {'no team' if team is None else f'team {team}'}" * bool(pool.per)
        return f"{pool.name}{'' if self.target is None else f' on {self.target}'}{whose}"

    def why_full(self, actor: Actor | None, cost: float, now: float) -> str:
        """Why it has no room for an actor."""
        capacity = self.capacity
        if cost > capacity:
            return f"{self.title} " + (
                f"takes only {capacity:g}, and the cost is {cost:g}" if capacity else "is blocked"
            )
        parts = [some(holder.id for holder in self.holders)] if self.holders else []
        if self.rests:
            parts.append(f"{sum(size for _, size in self.rests):g} resting for {self.rests[0][0] - now:.3g}s more")
        count = f"({self.used:g} of {capacity:g})"
        if capacity - self.used < cost - EPSILON:
            state = "is full" if self.used >= capacity else f"has no room for {cost:g}"
            text = f"{self.title} {state} {count}: {', and '.join(parts)}"
        else:
            text = f"{self.title} {count} is kept for {next(iter(self.line))}"
        if actor not in self.line:
            return text
        place = list(self.line).index(actor)
        return f"{text}; {_ORDINALS[place] if place < len(_ORDINALS) else f'number {place + 1}'} in line"


class Rooms:
    """The spots of a world that are held, resting or waited for.

    Attributes:
        holds: Each actor's holds.
        waits: The rooms that each actor is in line for.
        planned: The hold of each unit whose assignment is counted in a pool.
    """

    def __init__(self, runtime: Runtime) -> None:
        self.at: dict[Spot, Room] = {}
        self.holds: dict[Actor, list[Hold]] = {}
        self.waits: dict[Actor, dict[Room, Wait]] = {}
        self.planned: dict[Actor, Hold] = {}
        self.resting: list[tuple[float, int, Room]] = []  # a heap
        self._on_actor: dict[Actor, dict[Room, None]] = {}
        self._serials = count()
        self._runtime = runtime

    def __iter__(self) -> Iterator[Room]:
        return iter(self.at.values())

    def open(self, spot: Spot, target: Actor | Position | None, capacity: float) -> Room:
        room = self.at.get(spot)
        if room is None:
            room = self.at[spot] = Room(spot, target, capacity)
            if isinstance(target, Actor):
                self._on_actor.setdefault(target, {})[room] = None
        room.capacity = capacity
        return room

    def close_if_idle(self, room: Room) -> None:
        if not (room.holders or room.rests or room.line) and self.at.get(room.spot) is room:
            del self.at[room.spot]
            if isinstance(room.target, Actor):
                _discard(self._on_actor, room.target, room)

    def take(self, room: Room, hold: Hold) -> Hold:
        """Count a hold, whether or not there is room for it."""
        actor = hold.actor
        if actor in room.holders:
            hold.cost = room.holders[actor][0].cost
            room.holders[actor].append(hold)
        else:
            room.holders[actor] = [hold]
            room.use(hold.cost)
            if actor in room.line:
                self.leave(actor, room)
        self.holds.setdefault(actor, []).append(hold)
        if hold.taker == "plan":
            self.planned[actor] = hold
        return hold

    def give_back(self, hold: Hold) -> None:
        if hold.is_lost:
            return
        hold.is_lost = True
        actor = hold.actor
        self.holds[actor].remove(hold)
        if not self.holds[actor]:
            del self.holds[actor]
        if self.planned.get(actor) is hold:
            del self.planned[actor]
        room = self.at[hold.spot]
        room.holders[actor].remove(hold)
        if not room.holders[actor]:
            del room.holders[actor]
            room.use(-hold.cost)
            size = min(hold.cost, room.capacity - room.used)  # less, if a plan has passed the room on
            if hold.spot.pool.rest and size > 0:
                self.rest(room, self._runtime.time + hold.spot.pool.rest, size)
            self.close_if_idle(room)

    def rest(self, room: Room, until: float, size: float) -> None:
        room.rests.append((until, size))
        room.rests.sort()
        room.use(size)
        heapq.heappush(self.resting, (until, next(self._serials), room))

    def end_rests(self) -> None:
        now = self._runtime.time + EPSILON
        while self.resting and self.resting[0][0] <= now:
            room = heapq.heappop(self.resting)[2]
            while room.rests and room.rests[0][0] <= now:
                room.use(-room.rests.pop(0)[1])
            self.close_if_idle(room)

    def join(self, actor: Actor, room: Room, wait: Wait) -> None:
        """Put an actor at the end of a line; or if it is in that, change what it waits for."""
        if actor in room.line:
            room.line[actor].room = room.line[actor].target = None
        wait.room = room
        room.line[actor] = self.waits.setdefault(actor, {})[room] = wait

    def leave(self, actor: Actor, room: Room, may_close: bool = True) -> None:
        wait = room.line.pop(actor)
        wait.room = wait.target = None
        _discard(self.waits, actor, room)
        if may_close:
            self.close_if_idle(room)

    def assign(self, unit: Actor, spot: Spot, target: Actor | Position | None, capacity: float) -> None:
        """Have a unit's assignment hold room at a spot. The plan has made sure that there is some."""
        old = self.planned.get(unit)
        if old is not None and old.spot == spot:
            return
        if not (isinstance(target, Actor) and target.removed):
            room = self.open(spot, target, capacity)
            self.take(room, Hold(unit, spot, target, 1.0, "plan"))
            while room.rests and room.used > capacity:  # the plan has passed its own room on, which does not rest
                room.use(-room.rests.pop()[1])
        if old is not None:
            self.give_back(old)

    def drop_target(self, target: Actor) -> list[Hold]:
        """Forget all the room on an actor. Gives the holds that are lost."""
        lost = []
        for room in tuple(self._on_actor.get(target, ())):
            lost += self.empty(room)
        return lost

    def empty(self, room: Room) -> list[Hold]:
        holds = [hold for own in room.holders.values() for hold in own]
        for hold in holds:
            self.give_back(hold)
        room.rests.clear()
        for actor in tuple(room.line):
            self.leave(actor, room)
        self.close_if_idle(room)
        return holds


def _discard(index: dict[Actor, dict[Room, Any]], actor: Actor, room: Room) -> None:
    del index[actor][room]
    if not index[actor]:
        del index[actor]
