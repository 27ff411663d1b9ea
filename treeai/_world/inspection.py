"""How tools see a world. They read it through an `Inspection`, and never through its engine or its systems."""

from __future__ import annotations

import sys
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from treeai._assets.systems import modules_of_systems
from treeai._behavior.engines.engine import ENGINES as ENGINES
from treeai._behavior.engines.engine import EngineName as EngineName
from treeai._behavior.hosting.rows import Behaviours
from treeai._behavior.nodes.definitions import Node, Tree, Visit
from treeai._behavior.running.blackboards import LinkedBlackboard
from treeai._behavior.running.control_ops import TreeCall
from treeai._behavior.running.runner import Runner, runner_of
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor, Order, property_names
from treeai._core.runtime import BaseContext
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.references import AssetTable
from treeai._systems.brains.brain import Throttle
from treeai._systems.states.machine import Machine
from treeai._systems.states.trace import StateChanged
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.unit import command_of
from treeai._systems.view import DecisionWords, SystemView
from treeai._world.world import World, systems_of


class Inspection:
    """A world as it is now. Its `runtime` has the clock, the actors, the errors and the probe."""

    def __init__(self, world: World) -> None:
        self._systems = systems_of(world)
        self.runtime = self._systems.runtime
        self._world = world

    @property
    def watched(self) -> Behaviours | None:
        """The py_trees tree that the world only mirrors, if it is such a world."""
        game = self._world.game
        return game if isinstance(game, Behaviours) else None

    @property
    def py_trees_blackboard(self) -> Any:
        """py_trees' class `Blackboard`, or None unless the world may have a use for it."""
        module = sys.modules.get("py_trees.blackboard")
        return module.Blackboard if module and (self.watched or self._systems.engine.hosts_other_code) else None

    @property
    def catalog(self) -> Catalog:
        return self.runtime.get(AssetTable).catalog

    def views(self) -> list[SystemView]:
        """A new view of each system."""
        return [view(self.runtime) for view in view_classes()]

    def brain_tree(self, actor: Actor) -> Tree | None:
        brain = self._systems.brains.of.get(actor)
        return brain.tree if brain else None

    def brain(self, actor: Actor) -> RunningTree | None:
        brain = self._systems.brains.of.get(actor)
        return RunningTree(brain.run.runner) if brain else None

    def throttle(self, actor: Actor) -> Throttle | None:
        """The `interval` at which an actor's brain thinks and when it `last` did, if it has a `tick_interval`."""
        brain = self._systems.brains.of.get(actor)
        return brain.throttle if brain else None

    def command(self, actor: Actor) -> RunningTree | None:
        """The command of a unit's current order, once that has begun."""
        unit = self._systems.orders.units.get(actor)
        return RunningTree(unit.run.runner) if unit and unit.run else None

    def commands(self, actor: Actor) -> dict[str, RunningTree]:
        """Each command that a unit has run, by name."""
        unit = self._systems.orders.units.get(actor)
        return {name: RunningTree(run.runner) for name, run in unit.runs.items()} if unit else {}

    def unit_type(self, actor: Actor) -> UnitType | None:
        unit = self._systems.orders.units.get(actor)
        return unit.unit_type if unit else None

    def property_names(self, actor: Actor) -> tuple[str, ...]:
        """The properties that an actor's unit type declares, and then those that it is known to have."""
        unit_type = self.unit_type(actor)
        return (*(unit_type.properties if unit_type else ()), *property_names(actor))

    def queue(self, actor: Actor) -> list[Order]:
        unit = self._systems.orders.units.get(actor)
        return list(unit.queue) if unit else []

    def is_evaluating(self, ctx: BaseContext) -> bool:
        """Whether a tactical plan is being evaluated with this context."""
        session = self._systems.tactics.evaluating
        return session is not None and session.ctx is ctx

    def run_of(self, ctx: BaseContext) -> Hashable:
        """A key for the brain or the command that a context belongs to. It is None for a session opened from Python."""
        runner = runner_of(ctx)
        return runner.run if runner else None

    def was_skipped(self, actor: Actor, run: Hashable, tick: Ticked) -> bool:
        """Whether something that `run_of` gave is still going on, but had no turn in this tick."""
        systems = self._systems
        if run is None:
            return actor in self.runtime.paused and actor in systems.tactics.sessions
        if (brain := systems.brains.of.get(actor)) and brain.run is run:
            return actor not in tick.brains
        unit = systems.orders.units.get(actor)
        return unit is not None and unit.run is run and actor not in tick.orders

    def mock(self, tasks: Any) -> None:
        """Have a scenario's mocks run in place of the tasks of their names."""
        self._systems.engine.mocks = tasks

    def tick_systems(self, turns: Iterable[Actor] | None) -> None:
        """The second half of `World.tick`. A scenario advances the clock itself, and applies its timeline first."""
        self._systems.tick(turns)


class RunningTree:
    """One call of a tree for one actor: its brain, a command or a subtree. Do not keep one from tick to tick."""

    __slots__ = ("_runner", "ctx")

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.ctx = runner.ctx

    @property
    def call(self) -> str:
        return self._runner.call

    @property
    def root(self) -> Node:
        return self._runner.program.root.node

    @property
    def readable_keys(self) -> Mapping[str, Any]:
        """Its own keys, and those of its caller that it is linked to."""
        keys = self.ctx.blackboard
        return keys.with_links() if isinstance(keys, LinkedBlackboard) else keys

    def scopes(self, visits: list[Visit] | None = None) -> dict[str, Mapping[str, Any]]:
        """The keys of each subtree and loop in it that is running, or is among `visits`."""
        runner = self._runner
        return dict(scopes(runner, {visit.node for visit in visits or ()})) if runner.program.scopes else {}

    def calls(self, ended_too: bool = False) -> Iterator[RunningTree]:
        """This call, and then those of the subtrees that are running below it, outermost first."""
        yield self
        runner = self._runner
        for op in runner.program.scopes:
            is_wanted = ended_too or runner.slots[op.slot] is not None
            if is_wanted and isinstance(op, TreeCall) and (inner := op.inner(runner)):
                yield from RunningTree(inner).calls(ended_too)

    def running_visits(self) -> Iterator[Visit]:
        """A visit with the status `running` for each node that is running. Children come before their parents."""
        runner = self._runner
        for op in reversed([op for op in runner.program.root.walk() if runner.slots[op.slot] is not None]):
            if isinstance(op, TreeCall) and (inner := op.inner(runner)):
                yield from RunningTree(inner).running_visits()
            if op.outermost:
                yield op.node.visits["running"]

    def active_states(self, cause: str = "") -> Iterator[StateChanged]:
        """For each state tree that is running in it, an event that enters the active state."""
        for runner, task in self._runner.tasks():
            if isinstance(task, Machine):
                entered = list(task.leaf.from_root)
                yield StateChanged(self.ctx.actor, runner.call, task.chart.tree, None, task.leaf, entered, None, cause)


def scopes(runner: Runner, visited: Container[Node] = (), prefix: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The keys of each subtree and loop that is running or was `visited`, outermost first.

    Each comes with the ids of the nodes that lead to it, joined by `>`: for a subtree, that is the id of the call.
    A call that has ended still has its last values, and a loop that has ended has no item.
    """
    for op in runner.program.scopes:
        task = runner.slots[op.slot]
        if task is None and op.node not in visited:
            continue
        id = prefix + op.node.id
        if not isinstance(op, TreeCall):
            yield id, task.bound() if task else {}
        elif inner := op.inner(runner):
            yield id, RunningTree(inner).readable_keys
            yield from scopes(inner, visited, f"{id}>")


def read_attributes(actor: Actor, names: Iterable[str]) -> dict[str, Any]:
    """Those attributes that can be read. A body may have lost one, and that is no reason to stop the game."""
    values = {}
    for name in names:
        try:  # noqa: SIM105 (`suppress` would take longer than the reading)
            values[name] = getattr(actor, name)
        except Exception:
            pass
    return values


def callers_of(runner: Runner) -> Iterator[Node]:
    """The subtree nodes that led to a decision, innermost first. Give it the runner that the decision has."""
    while runner.caller:
        runner, op = runner.caller
        yield op.node


def tree_of(order: Order) -> Node | None:
    """The root of the tree that an order runs. A command that the game carries out has none."""
    return command_of(order).run


@cache
def view_classes() -> tuple[type[SystemView], ...]:
    """Each system's view. They are imported on first use, so a game that uses no tool never loads them."""
    return tuple(module.View for module in modules_of_systems("view"))


@cache
def decision_words() -> Mapping[str, DecisionWords]:
    return {kind: words for view in view_classes() for kind, words in view.decisions.items()}
