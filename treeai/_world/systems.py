"""The systems of one world, and the order in which they do each thing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from operator import attrgetter
from typing import Any

from treeai._assets.assets import Library
from treeai._assets.systems import SYSTEMS
from treeai._behavior.engines.engine import Engine, EngineName
from treeai._behavior.nodes.cooldown_and_max_runs import CooldownGroups
from treeai._behavior.running.run import Run
from treeai._behavior.running.ticking import take_traces
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor
from treeai._core.collector import collector_paused
from treeai._core.runtime import DelayedEvents, Phase, Removed, Runtime, Spawned, TurnEnded
from treeai._language.schema.references import Asset, AssetTable
from treeai._systems.brains.system import Brains
from treeai._systems.claims.system import Claims
from treeai._systems.senses.system import SenseSystem
from treeai._systems.tactics.orders.system import Orders
from treeai._systems.tactics.system import TacticalSystem
from treeai._world.removed_actors import Remains


class Systems:
    """Everything behind a `World`. Tools see it through an `Inspection`."""

    def __init__(self, runtime: Runtime, library: Library, engine: EngineName, options: Mapping[str, Any]) -> None:
        self.runtime = runtime
        runtime.provide(AssetTable, library)
        runtime.ignored = library.ignored
        self.engine = runtime.provide(Engine, Engine(runtime, library, engine))
        self.brains = Brains(runtime, self.engine)
        parts = [CooldownGroups(), DelayedEvents(runtime), self.brains]
        for part in parts:
            runtime.provide(type(part), part)
        for one in SYSTEMS:  # each may use those before it
            parts += [runtime.provide(type(part), part) for part in one.start(runtime, options)]
        self.senses = runtime.get(SenseSystem)
        self.claims = runtime.get(Claims)
        self.orders = runtime.get(Orders)
        self.tactics = runtime.get(TacticalSystem)
        # Tasks use what the first phase keeps, also as they exit. So that is restored first, and forgets an actor last.
        first = [part for part in parts if part.phase is Phase.SENSE]
        self._acting = sorted(parts, key=attrgetter("phase"))
        self._taking_turns = [system for system in self._acting if runtime.turn_based and system.takes_turns]
        self._ticking = [system for system in self._acting if system not in self._taking_turns]
        self._forgetting = (*self._acting[len(first) :], *first, runtime)
        self.all = (runtime, self.engine, *first, *(part for part in parts if part not in first))
        runtime.systems = self._acting
        self._remains = Remains()
        self._removing: set[Actor] = set()
        runtime.probe.on_detail = self._follow_probe

    def add(self, actor: Actor) -> None:
        """Tell the systems and the listeners of an actor that has just been spawned."""
        for system in self._acting:
            system.add(actor)
        self.runtime.probe.emit(Spawned(actor))

    def runs(self) -> list[Run]:
        """The runs of all brains and commands."""
        return [*self.brains.runs(), *self.orders.runs()]

    def assets_in_use(self) -> list[Asset]:
        return [asset for system in self.all for asset in system.assets_in_use()]

    def _follow_probe(self) -> None:
        self.engine.recompile()
        for run in self.runs():
            run.follow_probe()
            run.runner.follow_probe()

    def tick(self, actors: Iterable[Actor] | None = None) -> None:
        """Run the systems, at the time that the runtime has been advanced to. `actors` are those that get a turn."""
        runtime = self.runtime
        # However many objects a tick makes, it is then one step toward a full collection, and not hundreds.
        with collector_paused(), runtime.deferred_errors():
            if runtime.probe.timer:
                runtime.probe.timer(partial(self._act, actors))
            else:
                self._act(actors)
            if runtime.probe.listeners:
                brains, brain_notes = take_traces(self.brains.ticked)
                orders, order_notes = take_traces(self.orders.ticked)
                runtime.probe.emit(Ticked(brains, orders, brain_notes, order_notes))

    def _act(self, actors: Iterable[Actor] | None) -> None:
        runtime = self.runtime
        runtime.roster.follow_bodies(lazily=actors is not None)
        runtime.space.begin_tick()
        runtime.acted.clear()
        for system in self._acting:
            system.begin_tick()
        try:
            for system in self._ticking:
                system.tick()
            if runtime.turn_based:
                for actor in tuple(runtime.roster.serials) if actors is None else actors:
                    self._give_turn(actor)
            elif runtime.lingering:
                runtime.close_lingering(runtime.lingering)
        finally:
            runtime.space.end_tick()

    def _give_turn(self, actor: Actor) -> None:
        runtime = self.runtime
        runtime.acted.clear()
        runtime.free_moves = 0
        for system in self._taking_turns:
            if not actor.removed:
                system.take_turn(actor)
        if runtime.lingering:
            runtime.close_lingering(runtime.inboxes.get(actor, ()))
        if runtime.probe.listeners and not actor.removed:
            runtime.probe.emit(TurnEnded(actor, actor in runtime.acted))

    def remove(self, actor: Actor) -> None:
        """Have each system forget an actor. If Ctrl+C cuts this short, a second call finishes it."""
        if actor not in self.runtime.roster.serials or actor in self._removing:
            return
        with self.runtime.deferred_errors():
            try:
                self._removing.add(actor)
                actor.removed = True
                for system in self._forgetting:
                    system.forget(actor)
            finally:
                self._removing.discard(actor)
            self.runtime.probe.emit(Removed(actor))
            self.runtime.after_call(partial(self._remains.add, actor))  # once the game has heard of the removal

    def pause(self, actor: Actor) -> None:
        if not actor.removed:
            self.runtime.paused.setdefault(actor, self.runtime.time)
            for system in self._acting:
                system.interrupt(actor)

    def resume(self, actor: Actor) -> None:
        runtime = self.runtime
        if actor in runtime.paused:
            runtime.catch_up_timers(actor)
            del runtime.paused[actor]
            with runtime.deferred_errors():
                for system in self._acting:
                    system.resume(actor)

    def close(self) -> None:
        runtime = self.runtime
        runtime.closed = True
        with runtime.deferred_errors():
            # All exits come first, while the actors that they may look at are still there.
            runtime.paused.clear()
            for run in self.brains.runs():
                run.close()
            for actor in tuple(self.orders.units):
                self.orders.cancel(actor, "the world closed", clear_queue=True)
            while remaining := [actor for actor in runtime.roster.serials if actor not in self._removing]:
                for actor in remaining:
                    self.remove(actor)
