"""Keeping holders, rests and lines through a save, and through an edit of their pools."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from treeai._core.runtime import Data, Decoder, Encoder, Patch, Reload
from treeai._systems.claims.definitions import Pool
from treeai._systems.tactics.orders.ledger import Ledger, aimed
from treeai._systems.tactics.orders.rooms import Hold, Room, Rooms, Spot, Wait
from treeai._systems.tactics.system import TacticalSystem

SpotOf = Callable[[Pool, Any, str | None], Spot]


class _Lost:
    """What a node holds after a restore, if its target had been removed."""

    is_lost = True
    target = None

    def save(self, encode: Encoder) -> None:
        return None


class RoomSaves:
    """A save lists the holds once. A room and a node each name theirs by number."""

    def __init__(self, rooms: Rooms, spot_of: SpotOf) -> None:
        self._rooms = rooms
        self._spot_of = spot_of
        self._restored: dict[int, Hold] = {}

    def save(self, encode: Encoder) -> Data:
        return {"rooms": [self._save_room(room, encode) for room in self._rooms]} if self._rooms.at else {}

    def _save_room(self, room: Room, encode: Encoder) -> Data:
        return {
            "pool": room.spot.pool.name,
            "target": encode.value(room.target, "a claim's target"),
            "team": room.spot.team,
            "capacity": encode.value(room.capacity, "a capacity"),
            "holds": [hold.save(encode) for holds in room.holders.values() for hold in holds],
            "rests": [list(rest) for rest in room.rests],
            "line": [[encode.actor(actor), one.cost, one.taker, one.has_asked] for actor, one in room.line.items()],
        }

    def restore(self, decode: Decoder, pool_named: Callable[[str], Pool], ledger: Ledger) -> None:
        rooms = self._rooms
        for data in decode.world.get("rooms", ()):
            target = decode.value(data["target"])
            spot = self._spot_of(pool_named(data["pool"]), target, data["team"])
            room = rooms.open(spot, target, decode.value(data["capacity"]))
            for number in data["holds"]:
                actor, aim, cost, taker = decode.world["holds"][number]
                self._restored[number] = rooms.take(
                    room, Hold(decode.actor(actor), spot, decode.value(aim), cost, taker)
                )
            for until, size in data["rests"]:
                rooms.rest(room, until, size)
            for actor, *wait in data["line"]:
                rooms.join(decode.actor(actor), room, Wait(*wait))
        decode.later(lambda: self._give_back_orphans(ledger))

    def link(self, number: int | None, run: Any) -> Any:
        """The hold that a restored node had."""
        if number is None:
            return _Lost()
        hold = self._restored[number]
        hold.run = run
        return hold

    def _give_back_orphans(self, ledger: Ledger) -> None:
        """A node or a session may not have been restored, since the game's code has changed."""
        assigned = {claim.order.unit for claim in ledger} if self._restored else ()
        for hold in self._restored.values():
            if hold.actor not in assigned if hold.taker == "plan" else hold.taker != "game" and hold.run is None:
                self._rooms.give_back(hold)
        self._restored = {}


class RoomsReload(Reload):
    """Each room goes on in its pool's successor. The nodes that an edit drops have given theirs back by then."""

    def __init__(self, tactics: TacticalSystem, spot_of: SpotOf, patch: Patch) -> None:
        self._tactics = tactics
        self._rooms = tactics.ledger.rooms
        self._spot_of = spot_of
        self._patch = patch

    def stop(self) -> None:
        for room in self._rooms:
            pool = room.spot.pool
            for actor, holds in room.holders.items() if self._patch.successor(pool) is None else ():
                if any(hold.taker == "game" for hold in holds):
                    self._patch.losses.note(
                        f"the pool '{pool.name}' is gone, and the game's claim with it", None, actor
                    )

    def apply(self) -> None:
        rooms = self._rooms
        before = [
            (room, [hold for holds in room.holders.values() for hold in holds], room.rests.copy(), dict(room.line))
            for room in rooms
        ]
        for room, *_ in before:
            rooms.empty(room)
        for room, holds, rests, line in before:
            if (pool := self._patch.successor(room.spot.pool)) is not None:
                self._move(room, pool, holds, rests, line)
        ledger = self._tactics.ledger
        for claim in [claim for claim in ledger if type(claim.share) is Spot]:
            unit = claim.order.unit
            hold = rooms.planned.get(unit)
            ledger.hold(aimed(claim._replace(share=hold and hold.spot), self._tactics.policy, unit.team))

    def _move(
        self, old: Room, pool: Pool, holds: list[Hold], rests: list[tuple[float, float]], line: dict[Any, Wait]
    ) -> None:
        """An edit of `per`, or of the policy's grid, may split a room or merge several."""
        rooms = self._rooms
        capacity = pool.capacity if isinstance(pool.capacity, int | float) else old.capacity

        def room_for(target: Any, team: str | None) -> Room:
            return rooms.open(
                self._spot_of(pool, target, old.spot.team if old.spot.pool.per else team), target, capacity
            )

        for hold in holds:
            room = room_for(hold.target, hold.actor.team)
            hold.spot, hold.is_lost = room.spot, False
            rooms.take(room, hold)
        for until, size in rests:
            rooms.rest(room_for(old.target, None), until, size)
        for actor, wait in line.items():
            if actor not in (room := room_for(old.target, actor.team)).holders:
                rooms.join(actor, room, Wait(wait.cost, wait.taker, wait.has_asked))
