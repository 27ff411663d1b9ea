"""Playing a scenario, a tick at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict
from typing import Any, Self

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.scenarios.timeline import ActorSpec, TimelineEntry
from treeai._core.actors import Actor
from treeai._core.diagnostics import AssetError, Code, Diagnostic, Error, Location, OrderError, RunError, describe
from treeai._core.runtime import EPSILON, BaseContext, Spawned, TraceEvent
from treeai._language.schema.catalog import Use
from treeai._language.schema.references import Asset, AssetTable
from treeai._language.schema.values import copied, resolve
from treeai._scenarios.metrics import Meter, Metric
from treeai._scenarios.mocks import Mocks
from treeai._scenarios.py_trees_blackboard import PrivateBoard
from treeai._scenarios.unused_settings import Usage
from treeai._world.game import Game, has_turn_order
from treeai._world.inspection import EngineName, Inspection
from treeai._world.world import World, game_turns, probe_of, start_game


class _PlayedWorld(World[Any]):
    """A world that tells what its game does to the starting values, and closes with its own py_trees blackboard."""

    _usage: Usage
    _board: PrivateBoard
    _watched: dict[str, Any] | None = None

    @property
    def shared(self) -> dict[str, Any]:
        return super().shared if self._watched is None else self._watched

    def _start(self, game: Game) -> None:
        try:
            with self._usage.watching(self.shared) as self._watched:
                start_game(self, game)
        finally:
            self._watched = None

    def spawn(self, id: str | int | None = None, **given: Any) -> Actor:
        actor = super().spawn(id, **given)
        self._usage.note_spawn(actor, given)
        return actor

    def close(self) -> None:
        self._board.install()
        try:
            super().close()
        finally:
            self._board.remove()


class Play:
    """A scenario's world. It is empty and has no game until `ticks` begins, so that observers can attach first.

    Attributes:
        spawned: The ids of all who have been in it so far.
        dismissed: The ids of those whom the timeline has removed, and who have not come back.
        board: Its copy of py_trees' blackboard, which is in use from its first tick until its world closes.
    """

    def __init__(
        self, scenario: Scenario, assets: Assets, seed: int | None = None, engine: EngineName = "compiled"
    ) -> None:
        self.scenario = scenario
        self.seed = scenario.seed if seed is None else seed
        self.engine = engine
        self.mocks = Mocks(scenario.mocks)
        self.world = _PlayedWorld(
            assets,
            seed=self.seed,
            engine=engine,
            policy=scenario.policy.name if scenario.policy else None,
            up=scenario.up,
            bounds=scenario.bounds,
            lanes={key: value for key, value in asdict(scenario.lanes).items() if value is not None},
            index_bodies=scenario.index_bodies,
            turn_based=scenario.turn_based or has_turn_order(scenario.game and scenario.game.extension.code),
            planning_budget=scenario.planning_budget,
        )
        self.inspection = Inspection(self.world)
        self._runtime = self.inspection.runtime
        self._assets = assets
        self._usage = self.world._usage = Usage(library_of(assets), scenario)
        self._runtime.provide(AssetTable, self._usage.table)
        self.board = self.world._board = PrivateBoard()
        self.inspection.mock(self._runtime.provide(Mocks, self.mocks).extensions)
        self.world.shared.update(copied(dict(scenario.shared)))
        self.spawned: set[str] = set()
        self.dismissed: set[str] = set()
        self._meter = Meter(scenario.metrics.values(), self._runtime)
        probe_of(self.world).attach(self._note)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        """Close the world and its game. A failure of that is raised only if nothing else is."""
        game = self.scenario.game
        try:
            with self._in_game(game, "close") if game else nullcontext():
                self.world.close()
        except RunError:
            if raised is None:
                raise

    def _note(self, event: TraceEvent) -> None:
        if isinstance(event, Spawned):
            self.spawned.add(event.actor.id)
            self.dismissed.discard(event.actor.id)
        self._meter(event)

    def ticks(self) -> Iterator[float]:
        """Run the scenario, pausing after each tick. Raises `RunError`, or `AssetError` for a task without code."""
        scenario = self.scenario
        world = self.world
        self.board.install()
        if scenario.game:
            self._start(scenario.game)
        for spec in scenario.actors:
            with self._blaming(spec.written.at, "an actor", spec.id):
                self._spawn(spec)
        waiting = sorted(enumerate(scenario.timeline), key=lambda numbered: -numbered[1].at)
        for tick in range(int(scenario.steps) + 1):
            self.tick(scenario.step if tick else 0.0, self._due(waiting) if waiting else ())
            yield world.time
            self.board.install()  # the studio plays other runs in between
            if scenario.until is not None:
                with self._blaming(scenario.until.location, "until", None):
                    if scenario.until(self.context(None)):
                        break
        else:
            if scenario.until is not None and not scenario.written.get("duration"):
                reason = f"it has not held in {scenario.duration:g}s. To stop sooner or wait longer, give a 'duration'"
                raise RunError(reason, scenario.until.location, scenario.name, "until", None)
        for at, reason in self._usage.shadowed_properties().items() if self._is_as_loaded else ():
            self._runtime.warn(Code.SHADOWED_PROPERTY, f"this value is never used: {reason}", at=at)

    def tick(self, dt: float, entries: Iterable[TimelineEntry]) -> None:
        """Play one tick, in which those entries happen. It can also go on from where `ticks` ended."""
        self.mocks.calls.clear()
        self._runtime.advance(dt)
        for entry in entries:
            with self._blaming(entry.written.at, "the timeline", entry.spawn.id if entry.spawn else entry.actor):
                self._apply(entry)
        turns = None
        if game := self.scenario.game:
            self._step(game)
            turns = game_turns(self.world)
            turns = turns and self._blaming_turns(game, turns)
        self.inspection.tick_systems(turns)

    def _due(self, waiting: list[tuple[int, TimelineEntry]]) -> Iterator[TimelineEntry]:
        """Take the entries whose time has come, in file order. The clock is read when the first is asked for."""
        due = []
        while waiting and waiting[-1][1].at <= self.world.time + EPSILON:
            due.append(waiting.pop())
        yield from (entry for _, entry in sorted(due, key=lambda numbered: numbered[0]))

    def idle_settings(self) -> dict[str, Diagnostic]:
        """An error for each `KEY=VALUE` that cannot have made a difference to the run so far."""
        return self._usage.idle_settings(self.seed) if self._is_as_loaded else {}

    def used_assets(self) -> set[Asset]:
        """All that the run has named so far, and whatever those could lead to."""
        return self._usage.used()

    @property
    def _is_as_loaded(self) -> bool:
        return self.world.assets is self._assets

    def metrics(self) -> dict[str, Metric]:
        """The scenario's metrics, as the world is now. Raises `RunError`."""
        found = {}
        for name, metric in self.scenario.metrics.items():
            with self._blaming(metric.value.location, f"the metric {name}", None):
                found[name] = self._meter.value(metric)
        return found

    @property
    def warnings(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.world.diagnostics if diagnostic.severity == "warning"]

    def context(self, actor: Actor | None) -> BaseContext:
        """What a scenario's expression about that actor sees."""
        if actor is None:
            return self._runtime.global_context
        return self._runtime.context(actor, actor.brain.blackboard if actor.brain else {})

    @contextmanager
    def _blaming(self, at: Location, part: str, actor: str | None) -> Iterator[None]:
        try:
            yield
        except (RunError, AssetError):
            raise
        except Exception as error:
            reason = str(error) if type(error) in (LookupError, ValueError) else describe(error)
            raise RunError(reason, at, self.scenario.name, part, actor) from error

    def _in_game(self, game: Use, method: str) -> AbstractContextManager[None]:
        return self._blaming(game.at, f"{game.extension.name}.{method}", None)

    def _start(self, game: Use) -> None:
        with self._in_game(game, "__init__"):
            instance = game.extension.make(game.arguments.evaluate(self.context(None)))
        with self._in_game(game, "start"):
            self.world._start(instance)

    def _step(self, game: Use) -> None:
        ticks = self._runtime.ticks
        with self._in_game(game, "step"):
            self.world.game.step(self.world, self._runtime.dt)
            if self._runtime.ticks != ticks:
                raise Error("the scenario ticks the world, so the game must not. Call world.tick in your own loop")

    def _blaming_turns(self, game: Use, turns: Iterator[Actor]) -> Iterator[Actor]:
        with self._in_game(game, "turn_order"):
            yield from turns

    def _spawn(self, spec: ActorSpec) -> None:
        self.world.spawn(
            spec.id,
            position=spec.position,
            brain=spec.brain.name if spec.brain else None,
            blackboard=spec.blackboard,
            tick_interval=spec.tick_interval,
            unit=spec.unit.name if spec.unit else None,
            senses=spec.senses.name if spec.senses else None,
            tags=spec.tags,
            team=spec.team,
            squad=spec.squad,
            side=spec.side,
            properties=spec.properties,
        )

    def _apply(self, entry: TimelineEntry) -> None:
        world = self.world
        if entry.spawn is not None:
            self._spawn(entry.spawn)
            return
        actor = None if entry.actor is None else self._runtime.roster.find(entry.actor)
        ctx = self.context(actor)
        for place, value in entry.set:
            place.write(ctx, resolve(value, ctx))
        if entry.move is not None:
            ctx.actor.position = entry.move
        elif entry.remove:
            self.dismissed.add(ctx.actor.id)
            world.remove(ctx.actor)
        elif entry.send is not None:
            world.send(ctx.actor, entry.send, copied(dict(entry.payload)))
        elif (noise := entry.noise) is not None:
            by = resolve(noise.by, ctx)
            world.make_noise(noise.position or by or ctx.actor, by=by, loudness=noise.loudness, tag=noise.tag)
        elif (order := entry.order) is not None:
            target = resolve(order.target, ctx)
            try:
                world.give_order(
                    ctx.actor,
                    order.command.name,
                    target,
                    variant=order.variant,
                    locked=order.locked,
                    queue=order.queue,
                    priority=order.priority,
                    clear_queue=order.clear_queue,
                )
            except OrderError as refusal:
                self._runtime.warn(
                    Code.ORDER_REFUSED, str(refusal), actor, entry.written.at
                )  # a scenario may well be testing the refusal
