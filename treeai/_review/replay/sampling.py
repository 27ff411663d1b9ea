"""What a world looks like at the end of a tick, as far as that differs from the tick before."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any

from treeai._behavior.control_ops import TreeCall
from treeai._behavior.nodes import Node, Tree, Visit
from treeai._behavior.run import Run
from treeai._behavior.runner import Runner
from treeai._behavior.scopes import scopes
from treeai._behavior.trace import Ticked
from treeai._brains.brain import RunningBrain
from treeai._core import trace
from treeai._core.actor import Actor
from treeai._core.bodies import property_names
from treeai._core.geometry import Position
from treeai._core.trace import TraceEvent
from treeai._lanes.definitions import Lane
from treeai._review.replay.claims import Claims
from treeai._review.replay.decisions import DecisionSampler
from treeai._review.replay.definitions import Definitions
from treeai._review.replay.entries import active_states
from treeai._review.replay.queues import Queues
from treeai._review.replay.values import changes, coordinates
from treeai._schema.codecs import Codecs
from treeai._tactics.orders.unit import UnitOrders
from treeai._world.world import World, systems_of

Sections = defaultdict[str, Any]

_LABELS = attrgetter("team", "squad", "side", "tags")
_IN_TURN = 12  # actors a tick, beside those that are followed
_DRAWN = ("health", "max_health", "power")


class _Seen:
    """One actor, as it was last written."""

    __slots__ = ("blackboard", "labels", "position", "properties", "scopes", "tree", "visits")

    def __init__(self) -> None:
        self.position: Position | None = None
        self.labels: tuple[Any, ...] = ()
        self.tree: Tree | None = None
        self.visits: list[Visit] = []
        self.properties: dict[str, Any] = {}
        self.blackboard: dict[str, Any] = {}
        self.scopes: dict[str, dict[str, dict[str, Any]]] = {}  # the brain's and the command's, each by id


class Sampler:
    """Samples every actor at every tick; or if it is `following` some, those, the new ones and a few of the others."""

    def __init__(self, world: World, codecs: Codecs) -> None:
        self.following: Collection[Actor] | None = None
        self._urgent: list[Actor] = []
        self._waiting: list[Actor] = []  # for their turns, the next one last
        self._world = world
        self._assets = world.assets
        self._codecs = codecs
        self._definitions = Definitions()
        self._actors: dict[Actor, _Seen] = {}
        self._order_visits: dict[Actor, list[Visit]] = {}
        self._commands: dict[Actor, Node] = {}  # the root of each command that ran in the last tick
        self._raised: list[tuple[Actor, str]] = []  # each with the call that it raised in
        self._shared: dict[str, Any] = {}
        self._lanes: list[Lane | None] = [None] * len(world.lanes)
        self._claims = Claims(world)
        self._queues = Queues(world, codecs)
        self._decisions = DecisionSampler()

    def notice(self, event: TraceEvent) -> None:
        match event:
            case trace.Spawned(actor):
                self._actors[actor] = _Seen()
                self._urgent.append(actor)
            case trace.Removed(actor):
                self._actors.pop(actor, None)
                self._decisions.forget(actor)
            case trace.Diagnosed(actor=Actor() as actor, call=str(call)):
                self._raised.append((actor, call))
        self._claims.notice(event)

    def follow(self, actors: Collection[Actor]) -> None:
        """Have the next frame end the traces of those that are no longer followed."""
        for actor in self._actors if self.following is None else self.following:
            if actor in self._actors and actor not in actors:
                self._actors[actor].tree = None
                self._decisions.end_brain(actor)
                self._urgent.append(actor)
        self.following = actors

    def _due(self, tick: Ticked | None) -> Iterable[tuple[Actor, _Seen]]:
        urgent = self._urgent
        self._urgent = []
        if self.following is None or tick is None:
            return self._actors.items()
        self._waiting = self._waiting or list(self._actors)[::-1]
        due = dict.fromkeys([*self.following, *urgent, *tick.brains, *self._waiting[-_IN_TURN:]])
        del self._waiting[-_IN_TURN:]
        return [(actor, self._actors[actor]) for actor in due if actor in self._actors]

    def sample(self, tick: Ticked | None) -> dict[str, Any]:
        """A frame's sections. Those in which nothing has changed are left out."""
        sections: Sections = defaultdict(dict)
        brain_traces = tick.brains if tick else {}
        commands = self._sample_errors(brain_traces if tick else None, sections)
        self._sample_actors(tick, brain_traces, sections)
        if tick is not None:
            self._sample_orders(tick.orders, commands, sections)
            sections |= self._decisions.sample(tick)
        elif self._world.assets is not self._assets:
            self._sample_reloaded_commands(sections)
        else:
            self._sample_written(sections)
        self._assets = self._world.assets
        self._sample_lanes(sections)
        self._claims.sample(sections)
        if queues := self._queues.sample():
            sections["queues"] = queues
        if shared := changes(self._world.shared, self._shared, self._codecs):
            sections["shared"] = shared
        for name in ("trees", "traces"):
            if new := getattr(self._definitions, name):
                sections[name] = new.copy()
                new.clear()
        return sections

    def _sample_errors(self, traces: dict[Actor, list[Visit]] | None, sections: Sections) -> dict[Actor, Run]:
        """An error may cut a trace short, or leave none. Gives the runs of the commands that raised."""
        systems = systems_of(self._world)
        commands = {}
        for actor, call in self._raised:
            brain = systems.brains.of.get(actor)
            unit = systems.orders.units.get(actor)
            for run in (*([brain.run] if brain else ()), *(unit.runs.values() if unit else ())):
                if f"{call.partition('>')[0]}/".startswith((f"{run.runner.call}/", f"{run.runner.call}[")):
                    self._define_calls(run.runner)
                    if brain is None or run is not brain.run:
                        commands[actor] = run
                    elif traces is not None and actor not in traces:
                        self._actors[actor].visits = []
                        sections["brain_traces"][actor.id] = None
        self._raised.clear()
        return commands

    def _define_calls(self, runner: Runner) -> None:
        self._definitions.tree(runner.program.root.node)
        for op in runner.program.scopes:
            if isinstance(op, TreeCall) and (inner := op.inner(runner)):
                self._define_calls(inner)

    def _sample_actors(self, tick: Ticked | None, traces: dict[Actor, list[Visit]], sections: Sections) -> None:
        systems = systems_of(self._world)
        brains = systems.brains.of
        closely = self.following if tick else None  # if not all are read in full
        for actor, seen in self._due(tick):
            if actor.body is None:
                position, properties = actor.position, vars(actor)
            elif closely is not None and seen.position is not None and actor not in closely:
                position, properties = _read_body(actor, seen.properties, seen)  # seeking a missing one is slow
            else:
                position, properties = _read_body(actor, _property_names(actor, systems.orders.units.get(actor)), seen)
            if position is not seen.position:
                if position != seen.position:
                    sections["positions"][actor.id] = coordinates(position)
                seen.position = position
            if (properties or seen.properties) and (changed := changes(properties, seen.properties, self._codecs)):
                sections["properties"][actor.id] = changed
            if (labels := _LABELS(actor)) != seen.labels:
                seen.labels = team, squad, side, tags = labels
                named = {"team": team and str(team), "squad": squad and str(squad), "side": side, "tags": list(tags)}
                sections["labels"][actor.id] = named
            brain = brains.get(actor)
            if brain is None and seen.tree is None:
                continue
            if (brain.tree if brain else None) is not seen.tree:
                self._sample_new_brain(actor, brain, seen, sections)
            if changed := changes(brain.run.runner.ctx.blackboard if brain else {}, seen.blackboard, self._codecs):
                sections["blackboards"][actor.id] = changed
            if brain and (visits := traces.get(actor)):
                if visits is not seen.visits and visits != seen.visits:
                    seen.visits = visits
                    sections["brain_traces"][actor.id] = self._definitions.trace(visits)
                if brain.run.runner.program.scopes:
                    self._sample_scopes(actor, "tree", _scopes(brain.run, visits), sections)

    def _sample_new_brain(self, actor: Actor, brain: RunningBrain | None, seen: _Seen, sections: Sections) -> None:
        if brain and seen.tree:  # an edit may keep a state while it changes the id of its call
            states = active_states(brain.run)
            sections["states"][actor.id] = [[state.call, state.tree.name, state.after] for state in states]
        if seen.tree:
            self._decisions.end_brain(actor)
        seen.tree = brain.tree if brain else None
        sections["brains"][actor.id] = self._definitions.tree(brain.tree.root) if brain else None
        if seen.visits:  # the last tick's are of the old tree, but an edit may have left nodes running
            seen.visits = list(_running(brain.run.runner)) if brain else []
            sections["brain_traces"][actor.id] = self._definitions.trace(seen.visits) if seen.visits else None
        self._sample_scopes(actor, "tree", _scopes(brain.run, []) if brain else {}, sections)

    def _sample_orders(self, traces: dict[Actor, list[Visit]], raised: dict[Actor, Run], sections: Sections) -> None:
        units = systems_of(self._world).orders.units
        commands = {}
        for actor in self._order_visits | self._commands | raised | traces:
            if actor.removed:
                continue
            visits = traces.get(actor)
            run = raised.get(actor) or _run_of(units.get(actor), visits or [])
            root = run.runner.program.root.node if run else None
            if root is not None:
                commands[actor] = root
            if root is not self._commands.get(actor):
                sections["commands"][actor.id] = self._definitions.tree(root) if root else None
            if visits != self._order_visits.get(actor):
                sections["order_traces"][actor.id] = self._definitions.trace(visits) if visits else None
            keys = {"command": run.runner.ctx.blackboard, **_scopes(run, visits or [])} if run else {}
            self._sample_scopes(actor, "command", keys, sections)
        self._order_visits = traces
        self._commands = commands

    def _sample_reloaded_commands(self, sections: Sections) -> None:
        units = systems_of(self._world).orders.units
        runs = {actor: run for actor in self._commands if actor in units and (run := units[actor].run)}
        self._sample_orders({actor: list(_running(run.runner)) for actor, run in runs.items()}, runs, sections)

    def _sample_written(self, sections: Sections) -> None:
        """Between ticks, a value may have been written in a scope that the last tick showed."""
        systems = systems_of(self._world)
        for actor, seen in self._actors.items():
            for family, shown in seen.scopes.items():
                owner = systems.brains.of.get(actor) if family == "tree" else systems.orders.units.get(actor)
                if not (shown and owner and (run := owner.run)):
                    continue
                if family == "command" and run.runner.program.root.node is not self._commands.get(actor):
                    continue
                now = {"command": run.runner.ctx.blackboard, **_scopes(run, [])}
                for id in filter(now.__contains__, shown):
                    if values := changes(now[id], shown[id], self._codecs):
                        sections["scopes"].setdefault(actor.id, {})[id] = values

    def _sample_scopes(
        self, actor: Actor, family: str, now: Mapping[str, Mapping[str, Any]], sections: Sections
    ) -> None:
        seen = self._actors[actor].scopes.setdefault(family, {})
        changed: dict[str, dict[str, Any] | None] = {id: None for id in seen if id not in now}
        for id in changed:
            del seen[id]
        for id, keys in now.items():
            if values := changes(keys, seen.setdefault(id, {}), self._codecs):
                changed[id] = values
        if changed:
            sections["scopes"].setdefault(actor.id, {}).update(changed)

    def _sample_lanes(self, sections: Sections) -> None:
        for index, lane in enumerate(self._world.lanes):
            if lane != self._lanes[index]:
                self._lanes[index] = lane
                sections["lanes"][index] = [lane.left_count, lane.right_count, lane.left_power, lane.right_power]


def _scopes(run: Run, visits: list[Visit]) -> dict[str, Mapping[str, Any]]:
    runner = run.runner
    return dict(scopes(runner, {visit.node for visit in visits})) if runner.program.scopes else {}


def _running(runner: Runner) -> Iterator[Visit]:
    """The visits of a tick in which the nodes that are running did just that. A parent's come after its children's."""
    for op in reversed([op for op in runner.program.root.walk() if runner.slots[op.slot] is not None]):
        if isinstance(op, TreeCall) and (inner := op.inner(runner)):
            yield from _running(inner)
        if op.outermost:
            yield op.node.visits["running"]


def _run_of(unit: UnitOrders | None, visits: list[Visit]) -> Run | None:
    """The run that made a command's visits. Its order may have ended since."""
    if unit and unit.run and visits and visits[-1].node is unit.run.runner.program.root.node:
        return unit.run
    own = (visit.node.asset for visit in reversed(visits) if visit.node.id.startswith("command:"))
    return unit.runs.get(next(own, "")) if unit else None


def _read_body(actor: Actor, names: Iterable[str], seen: _Seen) -> tuple[Any, dict[str, Any]]:
    """Read an actor's body, which may have lost an attribute or be nowhere: that is no reason to stop the game."""
    values = {}
    for name in ("position", *names):
        try:  # noqa: SIM105 (`suppress` would take longer than the reading)
            values[name] = getattr(actor, name)
        except Exception:
            pass
    return values.pop("position", seen.position), values


def _property_names(actor: Actor, orders: UnitOrders | None) -> Iterable[str]:
    declared = orders.unit_type.properties if orders else ()
    return dict.fromkeys((*declared, *property_names(actor), *_DRAWN))
