"""The claim system: it gives room to nodes and to the game, and keeps the lines moving."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from treeai._behavior.nodes.claim import ACTOR_OR_PLACE, COST, Claim, Pools
from treeai._core.actors import Actor, Position, Target
from treeai._core.diagnostics import Code, Location, counted
from treeai._core.runtime import BaseContext, Data, Decoder, Encoder, Patch, Phase, Reload, Runtime, System
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.catalog import Use
from treeai._language.schema.references import AssetTable
from treeai._language.schema.values import resolve
from treeai._systems.brains.system import Brains
from treeai._systems.claims.definitions import Pool
from treeai._systems.claims.saving import RoomSaves, RoomsReload
from treeai._systems.tactics.definitions.capacity import physical
from treeai._systems.tactics.definitions.traits import SourceTraits
from treeai._systems.tactics.orders.rooms import Hold, Room, Spot, Taker, Wait
from treeai._systems.tactics.sources.at_once import gather_at_once
from treeai._systems.tactics.system import TacticalSystem

Where = Actor | Position | None


class Claims(System, Pools):
    """The pools of a world. Their counts are in the ledger, with the plans' assignments."""

    phase = Phase.ACT  # after the orders, when everyone has asked
    takes_turns = True

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.tactics = runtime.get(TacticalSystem)
        self.rooms = self.tactics.ledger.rooms
        self._brains = runtime.get(Brains)
        self._saves = RoomSaves(self.rooms, self.spot)
        self._is_ticking = False
        self._warned: set[Location] = set()
        runtime.provide(Pools, self)

    def spot(self, pool: Pool, target: Where, team: str | None) -> Spot:
        place: Any = physical(Target(None, target), self.tactics.policy) if type(target) is Position else target
        return tuple.__new__(Spot, (pool, place, team if pool.per else None))

    def take(self, claim: Claim, ctx: BaseContext) -> Hold | None:
        pool: Any = claim.pool.asset
        actor = ctx.actor
        run = ctx._runner.run
        brain = self._brains.of.get(actor)
        taker: Taker = "brain" if brain is not None and brain.run is run else "command"
        cost = resolve(claim.cost, ctx)
        self.waiting = None
        if type(claim.target) is Use:
            hold = self._take_from_source(claim.target, pool, cost, taker, ctx)
        elif isinstance(target := resolve(claim.target, ctx), str):
            self._refuse_absent(claim, target, actor)
            return None
        else:
            hold = self._ask(actor, pool, target, cost, taker, True, run.trace is not None)
        if hold is not None:
            hold.run = run
        return hold

    def _refuse_absent(self, claim: Claim, id: str, actor: Actor) -> None:
        """The actor may have been removed, or its id misspelled. So each claim warns, but only once."""
        self.refusal = f"there is no actor '{id}'"
        if (at := claim.pool.at) not in self._warned:
            self._warned.add(at)
            message = f"'{actor}' could not claim {claim.pool.name} on '{id}', which does not exist"
            self.runtime.warn(Code.NO_RECIPIENT, message, actor, at)

    def _take_from_source(self, use: Use, pool: Pool, cost: float, taker: Taker, ctx: BaseContext) -> Hold | None:
        actor = ctx.actor
        targets = gather_at_once(use, ctx, "claim", nearest_first=not SourceTraits.of(use.extension.code).ranks)
        is_traced = ctx._runner.run.trace is not None
        for target in targets:
            if hold := self._ask(actor, pool, target, cost, taker, False, is_traced and target is targets[0]):
                return hold
        if is_traced and not targets:
            self.refusal = f"{use.extension.name} found no target for {pool.name}"
        elif is_traced and len(targets) > 1:
            self.refusal += f". No room was left on {counted(len(targets) - 1, 'other target')} either"
        return None

    def _ask(
        self, actor: Actor, pool: Pool, target: Where, cost: float, taker: Taker, may_wait: bool, explains: bool
    ) -> Hold | None:
        """Take room if there is some. If not, one who `may_wait` is in line, and `explains` sets the `refusal`."""
        if isinstance(target, Actor) and target.removed:
            self.refusal = f"{target} has been removed"
            return None
        rooms = self.rooms
        capacity = pool.capacity_for(target, self.runtime.global_context)
        room = rooms.open(self.spot(pool, target, actor.team), target, capacity)
        if actor in room.holders or (
            round(capacity - room.used, 9) >= cost and self._is_next(actor, room, cost, taker)
        ):
            return rooms.take(room, Hold(actor, room.spot, target, cost, taker))
        if may_wait and cost <= capacity and not (actor.removed or actor in self.runtime.paused):
            rooms.join(actor, room, wait := Wait(cost, taker, target=target))
            self.waiting = None if isinstance(pool.capacity, CheckedExpression) else wait
        elif may_wait and actor in room.line:
            rooms.leave(actor, room)
        if explains:
            self.refusal = room.why_full(actor if may_wait else None, cost, self.runtime.time)
        if not room.line:
            rooms.close_if_idle(room)
        return None

    def _is_next(self, actor: Actor, room: Room, cost: float, taker: Taker) -> bool:
        """Whether the free room is enough for those ahead in the line, and for this actor too."""
        while room.line and room.left_for(actor, room.capacity) < cost:
            other, wait = next(iter(room.line.items()))
            if wait.has_asked or other is actor or not self._has_gone_before(other, wait, actor, taker):
                return False
            self.rooms.leave(other, room, may_close=False)
        return True

    def _has_gone_before(self, other: Actor, wait: Wait, actor: Actor, taker: Taker) -> bool:
        """Whether one who waits has had its share of the tick in which an actor now asks."""
        runtime = self.runtime
        if not self._is_ticking or taker == "game" or runtime.turn_based or actor.removed:
            return False
        serials = runtime.roster.serials
        is_earlier = (wait.taker != "brain", serials[other]) < (taker != "brain", serials[actor])
        return is_earlier and self._has_ticked(other, wait)

    def _has_ticked(self, actor: Actor, wait: Wait) -> bool:
        """Whether the present tick is one of its own. A throttled brain has only some."""
        brain = self._brains.of.get(actor)
        return wait.taker != "brain" or brain is None or brain.throttle is None or brain.run.turn == self.runtime.ticks

    def give_back(self, held: Hold) -> None:
        self.rooms.give_back(held)

    def claim(self, actor: Actor, pool: str, target: Any, cost: float) -> bool:
        """`World.claim`."""
        context = self.runtime.global_context
        asset, where, cost = self.named(pool), self._where(target), COST.convert(cost, context)
        if actor.removed:
            return False
        return bool(self._of_game(actor, asset, where) or self._ask(actor, asset, where, cost, "game", False, False))

    def release(self, actor: Actor, pool: str, target: Any) -> None:
        """`World.release`."""
        if hold := self._of_game(actor, self.named(pool), self._where(target)):
            self.rooms.give_back(hold)

    def named(self, name: str) -> Pool:
        pool: Pool = self.runtime.get(AssetTable).find(Pool.family, name)
        return pool

    def _where(self, target: Any) -> Where:
        where: Where = ACTOR_OR_PLACE.convert(target, self.runtime.global_context)
        return self.runtime.roster.own(where) if isinstance(where, Actor) else where

    def _of_game(self, actor: Actor, pool: Pool, target: Where) -> Hold | None:
        """The game's hold, under whichever team the actor had when it took that."""
        wanted = self.spot(pool, target, None)[:2]
        holds = self.rooms.holds.get(actor, ())
        return next((hold for hold in holds if hold.taker == "game" and hold.spot[:2] == wanted), None)

    def begin_tick(self) -> None:
        self._is_ticking = True
        if self.rooms.resting:
            self.rooms.end_rests()

    def tick(self) -> None:
        self._is_ticking = False
        if self.rooms.waits:
            self._move_lines(self.rooms.waits.items())

    def take_turn(self, actor: Actor) -> None:
        if actor in self.rooms.waits:
            self._move_lines([(actor, self.rooms.waits[actor])])

    def _move_lines(self, waiters: Iterable[tuple[Actor, dict[Room, Wait]]]) -> None:
        """Take actors out of the lines that they have not asked for in the tick that they have just had."""
        leaving = []
        for actor, waits in waiters:
            for room, wait in waits.items():
                if wait.has_asked:
                    wait.has_asked = False
                elif self._has_ticked(actor, wait):
                    leaving.append((actor, room))
        for actor, room in leaving:
            self.rooms.leave(actor, room)

    def interrupt(self, actor: Actor) -> None:
        for room in tuple(self.rooms.waits.get(actor, ())):
            self.rooms.leave(actor, room)

    def forget(self, actor: Actor) -> None:
        """Its nodes give their room back as they exit. Those that hold room on it fail in their next tick."""
        self.interrupt(actor)
        for hold in tuple(self.rooms.holds.get(actor, ())):
            if hold.taker == "game":
                self.rooms.give_back(hold)
        for hold in self.rooms.drop_target(actor):
            if hold.run is not None:
                hold.run.wake_up()

    def assets_in_use(self) -> list[Pool]:
        return list(dict.fromkeys(spot.pool for spot in self.rooms.at))

    def save(self, encode: Encoder) -> Data:
        return self._saves.save(encode)

    def restore(self, decode: Decoder) -> None:
        self._saves.restore(decode, self.named, self.tactics.ledger)

    def restore_held(self, number: int | None, ctx: BaseContext) -> Any:
        return self._saves.link(number, ctx._runner.run)

    def prepare_reload(self, patch: Patch) -> Reload:
        return RoomsReload(self.tactics, self.spot, patch)
