"""The world: what a game creates, fills and ticks."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from os import PathLike
from random import Random
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, Self, TextIO

from treeai._assets.assets import Assets, library_of
from treeai._assets.loading.loader import load_for_game
from treeai._assets.systems import SETTINGS
from treeai._behavior.engines.engine import EngineName
from treeai._behavior.running.generators import SetupKeywords
from treeai._core.actors import (
    DEFAULT_BOUNDS,
    NO_TAGS,
    ORIGIN,
    Actor,
    Binding,
    Ground,
    Order,
    Position,
    Target,
    Up,
    actor_id,
    check_binding,
    check_property_name,
    position_of,
)
from treeai._core.collector import collector_paused
from treeai._core.diagnostics import Diagnostic, Error, Location
from treeai._core.runtime import Losses, Probe, Runtime
from treeai._core.set_order import in_order
from treeai._language.schema.game_types import Corners
from treeai._language.schema.hints import record_of
from treeai._systems.tactics.session_api import Tactics
from treeai._world.game import Game, GameT, has_turn_order
from treeai._world.spawning import check_keys, free_id, initialize, label, place, warn_of_unused_labels
from treeai._world.subscriptions import Subscriptions
from treeai._world.systems import Systems
from treeai._world.tasks import Context

if TYPE_CHECKING:
    from treeai._systems.lanes.system import Lanes

_FROM_PYTHON = Location("<World>")


class World(Generic[GameT]):
    """A world holds actors and runs their AI. Call `tick` once a frame. Each world has its own clock and state.

    >>> with treeai.World(assets, seed=1) as world:
    ...     npc = world.spawn("npc", brain="guard", position=(0, 0))
    ...     world.tick(1 / 60)

    Args:
        assets: From `load` or `load_project`.
        seed: The seed of its random generator.
        engine: What runs the trees: "compiled", or "py_trees", which is slower and serves as the reference.
        policy: The name of its capacity policy. By default, the project's.
        bounds: The field's lower and upper corners, for the lanes.
        lanes: A scenario's `lanes` keys: count, report_interval and axis.
        on_error: With "raise", a node's exception interrupts its brain and is raised once the tick is over.
            With "fail", the node fails, and the error goes to `diagnostics` and the log.
        game: Any object of the game's own, for its tasks to reach as `ctx.world.game`. It is never saved.
            A `Game` is also started, asked for bodies, and closed.
        binding: Where bodies keep their position and properties. By default, the game's.
        up: The axis that points up. With "y", the ground is x and z.
        index_bodies: Makes spatial queries read each body once a tick, and not once for each query. Pass True only if,
            within a tick, a body moves only by its own actor's tasks or by an assignment to `actor.position`.
        turn_based: Whether each tick of an actor is a turn, which lasts until it has done an action.
            It always is with a `Game` that has a `turn_order`.
        planning_budget: The most evaluations of plans in one tick. The other sessions keep their orders, and the one
            that has waited longest goes next. By default, there is no limit.
        py_trees_setup: Keywords for the `setup` of each py_trees behaviour. They are never saved.

    Attributes:
        assets: What it runs.
        lanes: Its lanes.
        tactics: Its tactical sessions.
    """

    lanes: Lanes
    tactics: Tactics

    def __init__(
        self,
        assets: Assets,
        *,
        seed: int = 0,
        engine: EngineName = "compiled",
        policy: str | None = None,
        bounds: Sequence[Sequence[float]] | None = None,
        lanes: Mapping[str, Any] | None = None,
        on_error: Literal["raise", "fail"] = "raise",
        game: Any = None,
        binding: Binding | None = None,
        up: Up = "z",
        index_bodies: bool = False,
        turn_based: bool = False,
        planning_budget: int | None = None,
        py_trees_setup: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(assets, Assets):
            raise TypeError(f"a world needs what treeai.load() or load_project() gives, not {assets!r}")
        if on_error not in ("raise", "fail"):
            raise ValueError(f"on_error is 'raise' or 'fail', not {on_error!r}")
        if not isinstance(py_trees_setup or {}, Mapping) or not all(isinstance(k, str) for k in py_trees_setup or ()):
            raise TypeError(f"py_trees_setup is a mapping from keywords to values, not {py_trees_setup!r}")
        binding = binding or (game.binding if isinstance(game, Game) else None)
        check_binding(binding)
        self.assets = assets
        self.game: GameT = game
        library = library_of(assets)
        corners = DEFAULT_BOUNDS if bounds is None else library.read(Corners(), [list(c) for c in bounds], _FROM_PYTHON)
        ground = Ground(up)
        corners = ground.bounds(corners, _FROM_PYTHON)
        options: dict[str, Any] = {"policy": policy, "planning_budget": planning_budget, "lanes": lanes}
        for name, settings in SETTINGS.items():
            options[name] = library.read(record_of(settings), options[name] or {}, _FROM_PYTHON)
            options[name].check_on(ground, lambda key: _FROM_PYTHON)
        turn_based = bool(turn_based) or has_turn_order(type(game))
        self._runtime = Runtime(
            self, Context, seed, on_error == "raise", bool(index_bodies), turn_based, ground, corners
        )
        self._runtime.provide(SetupKeywords, SetupKeywords(py_trees_setup or {}))
        self._systems = Systems(self._runtime, library, engine, options)
        self._subscriptions = Subscriptions(self._runtime)
        for system in self._systems.all:
            vars(self).update(system.attributes())
        self._runtime.roster.binding = binding
        if isinstance(game, Game):
            game.start(self)

    @property
    def time(self) -> float:
        """Game time, in seconds."""
        return self._runtime.time

    @property
    def up(self) -> Up:
        """The axis that points up."""
        return self._runtime.ground.up

    @property
    def shared(self) -> dict[str, Any]:
        """The shared blackboard."""
        return self._runtime.shared

    @property
    def random(self) -> Random:
        """The world's seeded generator. Tasks that use no other give the same run for the same seed."""
        return self._runtime.random

    @property
    def actors(self) -> list[Actor]:
        """The world's actors, in spawn order."""
        return list(self._runtime.roster.by_id.values())

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The latest thousand errors and warnings from running."""
        return list(self._runtime.diagnostics)

    def actor(self, id: str | int) -> Actor | None:
        """Find the actor with that id. Returns None if there is none."""
        return self._runtime.roster.by_id.get(actor_id(id))

    def actor_of(self, body: object) -> Actor | None:
        """Find the actor that was spawned with that body. Returns None if there is none."""
        return self._runtime.roster.with_body(body)

    def actors_near(self, centre: Actor | Target | Sequence[float], radius: float) -> list[Actor]:
        """List the actors within `radius` of an actor or a position, in spawn order. That actor is included."""
        return self._runtime.space.near(position_of(centre), radius)

    def spawn(
        self,
        id: str | int | None = None,
        *,
        position: Iterable[float] | None = None,
        brain: str | None = None,
        blackboard: Mapping[str, Any] | None = None,
        tick_interval: float = 0.0,
        unit: str | None = None,
        senses: str | None = None,
        tags: Iterable[str] = (),
        team: str | Enum | None = None,
        squad: str | Enum | None = None,
        side: str | Enum | None = None,
        properties: Mapping[str, Any] | None = None,
        body: Any = None,
        binding: Binding | None = None,
        components: Iterable[object] = (),
    ) -> Actor:
        """Add an actor, and return it. Its brain first ticks in the next tick that begins.

        With a `body`, its position and properties are that object's attributes, as `binding` or else the world's
        maps them. Its unit type's properties then fill in only those that the body lacks.

        Without an `id` it gets a numbered one. The other arguments mean what an actor's keys do in a scenario.
        """
        if self._runtime.closed and not self._runtime.busy:  # an exit may still spawn while the world closes
            raise Error("this world is closed")
        if not 0 <= tick_interval < math.inf:
            raise ValueError(f"tick_interval must be at least 0, not {tick_interval!r}")
        runtime = self._runtime
        systems = self._systems
        unit_type = None if unit is None else library_of(self.assets).find("unit", unit)
        default_tree = unit_type.brain.asset if unit_type and unit_type.brain else None
        tree = default_tree if brain is None else library_of(self.assets).find("tree", brain)
        default_senses = unit_type.senses.asset if unit_type and unit_type.senses else None
        own_senses = default_senses if senses is None else library_of(self.assets).find("senses", senses)
        check_keys(blackboard or {}, tree)
        check_binding(binding)
        for name in properties or ():
            check_property_name(name)
        id = free_id(runtime.roster, id, unit or brain)
        orders = unit_type and systems.orders.prepare(unit_type)
        position = None if position is None else Position(position)
        is_created = False
        if body is None and isinstance(self.game, Game):
            body = self.game.create_body(id, unit, position or ORIGIN)
            is_created = body is not None
        if owner := self.actor_of(body):
            raise ValueError(f"that body is the actor '{owner}' already")
        groups = {"team": team, "squad": squad, "side": side}
        actor = runtime.roster.new_actor(id, body, orders, binding, groups)
        label(actor, groups, (unit_type.tag_set if unit_type else NO_TAGS) | tags)
        if body is not None:
            warn_of_unused_labels(actor, runtime)
        actor.components = tuple(in_order(components))
        if position is not None and not (is_created and hasattr(actor, "position")):  # or the game has placed it
            place(actor, position, runtime)
        initialize(actor, unit_type.properties if unit_type else {}, properties or {})
        for system in systems.all:
            system.check_spawn(actor)
        if tree is not None:
            systems.brains.give(actor, tree, blackboard or {}, tick_interval)
        runtime.roster.add(actor)
        if orders is not None:
            systems.orders.units[actor] = orders
        if tree is None and tick_interval:
            systems.brains.set_interval(actor, tick_interval)
        if own_senses is not None:
            systems.senses.give(actor, own_senses)
        systems.add(actor)
        return actor

    def remove(self, actor: Actor | str | int) -> None:
        """Take an actor out. Its tasks exit, its orders end, and those aimed at it fail. A second time does nothing."""
        self._systems.remove(self._runtime.roster.own(actor))

    def tick(self, dt: float, *, actors: Iterable[Actor | str | int] | None = None) -> None:
        """Advance the clock by `dt` seconds, then run the lane reports, the senses, the brains and the orders.

        In a turn-based world, each actor has a turn, in spawn order. With `actors`, or else with the game's
        `turn_order`, only those do, in that order.
        """
        if actors is not None and not self._runtime.turn_based:
            raise ValueError("only a world that is made with turn_based=True can give turns to some of its actors")
        if isinstance(actors, (Actor, str)):
            raise TypeError(f"actors is a list. For one, write actors=[{actors!r}]")
        queue = game_turns(self) if actors is None else [*map(self._runtime.roster.own, in_order(actors))]
        self._runtime.advance(dt)
        self._systems.tick(queue)

    def send(self, actor: Actor | str | int, event: str, payload: Mapping[str, Any] | None = None) -> None:
        """Queue an event for an actor's state trees and `wait_for` nodes."""
        self._runtime.send(self._runtime.roster.own(actor), event, payload)

    def make_noise(
        self,
        position: Actor | Target | Sequence[float],
        *,
        by: Actor | str | int | None = None,
        loudness: float = 1,
        tag: str | None = None,
    ) -> None:
        """Make a noise now. Each actor in earshot gets `Sense.Heard`, and becomes aware of the actor `by`."""
        maker = None if by is None else self._runtime.roster.own(by)
        self._systems.senses.make_noise(position, maker, loudness, tag)

    def notice(
        self,
        observer: Actor | str | int,
        target: Actor | str | int,
        *,
        position: Sequence[float] | None = None,
        awareness: float = 1,
    ) -> None:
        """Raise an actor's awareness of a target to at least this, now. By default it learns the true position."""
        own = self._runtime.roster.own
        self._systems.senses.notice(own(observer), own(target), position, awareness)

    def claim(
        self,
        actor: Actor | str | int,
        pool: str,
        target: Actor | Target | Sequence[float] | str | int | None = None,
        cost: float = 1,
    ) -> bool:
        """Take room in a pool for an actor, until `release` or its removal. Returns whether there was room."""
        return self._systems.claims.claim(self._runtime.roster.own(actor), pool, target, cost)

    def release(
        self, actor: Actor | str | int, pool: str, target: Actor | Target | Sequence[float] | str | int | None = None
    ) -> None:
        """Give back what `claim` took. Room that the actor's nodes or a plan hold for it stays theirs."""
        self._systems.claims.release(self._runtime.roster.own(actor), pool, target)

    def subscribe(self, listener: Callable[[Any], object], *kinds: type) -> Callable[[], None]:
        """Call `listener` with each event of those kinds from `treeai.trace`. Without kinds, it gets them all.

        The calls come in order, as the game's call that caused the events ends. Returns a function that ends them.
        """
        return self._subscriptions.add(listener, kinds)

    def pause(self, actor: Actor | str | int) -> None:
        """Hold an actor's senses, brain, session and order. Nothing exits, its events wait, and its timers stop."""
        self._systems.pause(self._runtime.roster.own(actor))

    def resume(self, actor: Actor | str | int) -> None:
        """Let a paused actor go on from where it was. For any other, this does nothing."""
        self._systems.resume(self._runtime.roster.own(actor))

    def give_order(
        self,
        unit: Actor | str | int,
        command: str,
        target: Actor | Target | Sequence[float] | str | int | None = None,
        *,
        variant: int = 0,
        locked: bool = False,
        queue: bool = False,
        priority: float = 0,
        clear_queue: bool = False,
    ) -> Order:
        """Give a unit an order directly, in place of its current one or behind its others. Raises `OrderError`."""
        return self._systems.orders.give(unit, command, target, variant, locked, queue, priority, clear_queue)

    def cancel_order(self, unit: Actor | str | int, *, clear_queue: bool = False) -> None:
        """End a unit's current order, even a locked one. The next in its queue starts, unless that is cleared."""
        with self._runtime.deferred_errors():
            self._systems.orders.cancel(self._runtime.roster.own(unit), "it was cancelled", clear_queue)

    def queued_orders(self, unit: Actor | str | int) -> list[Order]:
        """List the orders that wait behind a unit's current one."""
        orders = self._systems.orders.units.get(self._runtime.roster.own(unit))
        return list(orders.queue) if orders else []

    def reload(self, assets: Assets | None = None, *, keep_state: bool = True) -> list[Actor]:
        """Switch to other assets: by default, what the same files hold now. An `AssetError` changes nothing.

        All that still has a place goes on. The rest is listed in `diagnostics`, and its actors are returned. With
        `keep_state=False`, each brain that uses an edited asset then restarts with its blackboard, and is returned too.
        """
        from treeai._world.reloading import AssetPatch, prepare_reload

        self._runtime.check_idle("reloaded")
        with self._runtime.deferred_errors(), collector_paused():
            assets = assets or load_for_game(library_of(self.assets).sources, known=self.assets.warnings)
            patch = AssetPatch(self._systems, self.assets, assets, Losses(), restarts=not keep_state)
            switch = prepare_reload(self._systems, patch)
            self.assets = assets
            affected = switch()
            patch.losses.report(self._runtime.warn)
        return affected

    def save(self, file: str | PathLike[str] | TextIO) -> None:
        """Write the whole world as JSON, between ticks. A file is replaced atomically. Raises `SaveError`.

        A running generator or py_trees behaviour is interrupted first, and starts over in the next tick. Its clean-up
        may change bodies, so save those afterward.
        """
        from treeai._world.saves.files import write_save
        from treeai._world.saves.saving import describe_world

        self._runtime.check_idle("saved")
        with collector_paused():
            write_save(describe_world(self), file)

    @classmethod
    def restore(
        cls,
        file: str | PathLike[str] | TextIO,
        assets: Assets,
        *,
        engine: EngineName = "compiled",
        on_change: Literal["refuse", "restart"] = "restart",
        bodies: Mapping[Any, Any] | None = None,
        components: Mapping[Any, Iterable[object]] | None = None,
        types: Iterable[type] | Mapping[str, type] = (),
        game: Any = None,
        binding: Binding | Mapping[Any, Binding] | None = None,
        py_trees_setup: Mapping[str, Any] | None = None,
    ) -> Self:
        """A new world that goes on from where a saved one was. Raises `SaveError`.

        Args:
            file: What `save` wrote.
            assets: What it runs. If they have been edited since, the world is restored as it was and then reloaded.
            engine: As for a new world. It need not be the one that the saved world had.
            on_change: What to do about state that has no place any more. With "restart", `diagnostics` lists it. With
                "refuse", it is an error.
            bodies: By id, the body of each actor that had one. The game saves and restores these itself.
            components: By id, the components of each actor that had any.
            types: The enums and dataclasses that values in the save may be, beside those of tasks' parameters.
                For classes that have moved, a mapping from their old names.
            game: As for a new world, but a `Game`'s `restored` is called in place of its `start`.
            binding: As for a new world; or by id, that of each actor which had its own, and under None the world's.
            py_trees_setup: As for a new world.
        """
        from treeai._world.saves.restoring import Supplies, restore_world

        if on_change not in ("refuse", "restart"):
            raise ValueError(f"on_change is 'refuse' or 'restart', not {on_change!r}")
        bindings: dict[Any, Any] = dict(binding) if isinstance(binding, Mapping) else {None: binding}
        usual = bindings.pop(None, None) or (game.binding if isinstance(game, Game) else None)

        def new_world(assets: Assets, settings: dict[str, Any]) -> Any:
            world = cls(assets, engine=engine, binding=usual, py_trees_setup=py_trees_setup, **settings)
            world.game = game  # only now, so that it is not started
            return world

        supplies = Supplies(bodies or {}, bindings, components or {}, types)
        world: Self = restore_world(file, assets, new_world, supplies, Losses(are_refused=on_change == "refuse"))
        if isinstance(game, Game):
            game.restored(world)
        return world

    def close(self) -> None:
        """Remove every actor, so that every task exits. A second time does nothing."""
        was_open = not self._runtime.closed
        try:
            self._systems.close()
        finally:
            if was_open and isinstance(self.game, Game):
                self.game.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __copy__(self) -> Self:
        """Another handle on the same world."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> NoReturn:
        raise Error("a world cannot be copied or pickled. For a second one like it, use save() and World.restore()")


def start_game(world: World, game: Game) -> None:
    """Give a game to a world that was made without one, so that a tool can prepare and watch the world first."""
    check_binding(game.binding)
    systems_of(world).runtime.roster.binding = game.binding
    world.game = game
    game.start(world)


def game_turns(world: World) -> Iterator[Actor] | None:
    """The actors to which a world's game gives turns, if it does. The game is not asked until the first is needed."""
    if not (world._runtime.turn_based and has_turn_order(type(world.game))):
        return None

    def turns() -> Iterator[Actor]:
        order = world.game.turn_order(world)
        if not isinstance(order, Iterable) or isinstance(order, str):
            raise TypeError(f"turn_order must return a list of actors or yield them, but it returned {order!r}")
        yield from map(world._runtime.roster.own, in_order(order))

    return turns()


def systems_of(world: World) -> Systems:
    """The systems behind a world, for saving and for `Inspection`, which is what tools use."""
    return world._systems


def probe_of(world: World) -> Probe:
    """The probe, to which a tool attaches its listener."""
    return systems_of(world).runtime.probe
