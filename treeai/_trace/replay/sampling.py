"""Sampling a world and its debug drawings at the end of a tick, for what has changed since the tick before."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from operator import attrgetter
from typing import Any

from treeai._behavior.nodes.definitions import Node, Tree, Visit
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor, Position
from treeai._core.diagnostics import Code, describe
from treeai._core.runtime import Canvas, Shape, TraceEvent, trace
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.recorded_values import changes, coordinates
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._systems.view import Sections
from treeai._trace.replay.behaviours import BehaviourSampler
from treeai._trace.replay.decisions import DecisionSampler
from treeai._trace.replay.definitions import Definitions
from treeai._trace.replay.recording import MOST_SHAPES
from treeai._world.game import Game
from treeai._world.inspection import Inspection, RunningTree, read_attributes
from treeai._world.world import World

_LABELS = attrgetter("team", "squad", "side", "tags", "unit")
_IN_TURN = 12  # actors a tick, beside those that are followed
_DRAWN = ("health", "max_health", "power")
_LACKING = object()
_differ = tuple.__ne__  # a position's own is written in Python
Edits = list[Any]  # each is a new shape, or the start and the length of a stretch of the list before


class _Seen:
    """One actor, as it was last written."""

    __slots__ = (
        "blackboard",
        "first_unit",
        "guesses",
        "labels",
        "names",
        "own",
        "position",
        "properties",
        "scopes",
        "tree",
        "unit_type",
        "visits",
    )

    def __init__(self, first_unit: str | None) -> None:
        self.first_unit = first_unit  # the type that it was spawned with
        self.position: Position | None = None
        self.labels: tuple[Any, ...] = ()
        self.tree: Tree | None = None
        self.visits: list[Visit] = []
        self.properties: dict[str, Any] = {}
        self.names: tuple[str, ...] = ()  # what is read of an actor with a body
        self.guesses: tuple[str, ...] = ()  # what the page would draw, if its body has it
        self.own: set[str] | None = None  # those two follow from this and the next
        self.unit_type: object = None
        self.blackboard: dict[str, Any] = {}
        self.scopes: dict[str, dict[str, dict[str, Any]]] = {"tree": {}, "command": {}}  # each by id


class Sampler:
    """Samples every actor at every tick. While `following` some, it samples those, new actors, and a few in turn."""

    def __init__(self, world: World, codecs: Codecs) -> None:
        self.following: Collection[Actor] | None = None
        self._urgent: list[Actor] = []
        self._waiting: list[Actor] = []  # for their turns, the next one last
        self._world = world
        self._inspection = Inspection(world)
        self._views = self._inspection.views()
        self._assets = world.assets
        self._codecs = codecs
        self._definitions = Definitions()
        self._actors: dict[Actor, _Seen] = {}
        self._order_visits: dict[Actor, list[Visit]] = {}
        self._commands: dict[Actor, Node] = {}  # the root of each command that ran in the last tick
        self._raised: list[tuple[Actor, str]] = []  # each with the call that it raised in
        self._shared: dict[str, Any] = {}
        self._decisions = DecisionSampler()
        self.behaviours = BehaviourSampler(world, self._definitions)

    def notice(self, event: TraceEvent) -> None:
        match event:
            case trace.Spawned(actor):
                self._actors[actor] = _Seen(actor.unit)
                self._urgent.append(actor)
            case trace.Removed(actor):
                self._actors.pop(actor, None)
                self._decisions.forget(actor)
            case trace.Diagnosed(actor=Actor() as actor, call=str(call)):
                self._raised.append((actor, call))
        self.behaviours.notice(event)
        for view in self._views:
            view.notice(event)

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
            runs = {actor: run for actor in self._commands if (run := self._inspection.command(actor))}
            self._sample_orders({actor: list(run.running_visits()) for actor, run in runs.items()}, runs, sections)
        else:
            self._sample_written(sections)
        self._assets = self._world.assets
        self.behaviours.sample(tick, sections)
        for view in self._views:
            view.sample(sections)
        if shared := changes(self._world.shared, self._shared, self._codecs):
            sections["shared"] = shared
        for name in ("trees", "traces"):
            if new := getattr(self._definitions, name):
                sections[name] = new.copy()
                new.clear()
        return sections

    def _sample_errors(self, traces: dict[Actor, list[Visit]] | None, sections: Sections) -> dict[Actor, RunningTree]:
        """An error may cut a trace short, or leave none. Gives the commands that raised."""
        commands = {}
        for actor, call in self._raised:
            brain = self._inspection.brain(actor)
            for tree in filter(None, (brain, *self._inspection.commands(actor).values())):
                if f"{call.partition('>')[0]}/".startswith((f"{tree.call}/", f"{tree.call}[")):
                    for called in tree.calls(ended_too=True):
                        self._definitions.tree(called.root)
                    if tree is not brain:
                        commands[actor] = tree
                    elif traces is not None and actor not in traces:
                        self._actors[actor].visits = []
                        sections["brain_traces"][actor.id] = None
        self._raised.clear()
        return commands

    def _sample_actors(self, tick: Ticked | None, traces: dict[Actor, list[Visit]], sections: Sections) -> None:
        inspection = self._inspection
        for actor, seen in self._due(tick):
            if actor.body is None:
                position, properties = actor.position, vars(actor)
            else:
                if seen.own != vars(actor).keys() or seen.unit_type is not inspection.unit_type(actor):
                    self._list_properties(actor, seen)
                properties = read_attributes(actor, seen.names)
                position = properties.pop("position", seen.position)
                for name in seen.guesses:
                    try:  # on the body itself, since an actor is slow to say that it lacks one
                        if (value := getattr(actor.body, name, _LACKING)) is not _LACKING:
                            properties[name] = value
                    except Exception:  # as in `read_attributes`
                        pass
            if position is not seen.position:
                if seen.position is None or _differ(position, seen.position):
                    sections["positions"][actor.id] = coordinates(position)
                seen.position = position
            if (properties or seen.properties) and (changed := changes(properties, seen.properties, self._codecs)):
                sections["properties"][actor.id] = changed
            if (labels := _LABELS(actor)) != seen.labels:
                seen.labels = team, squad, side, tags, unit = labels
                named = {"team": team and str(team), "squad": squad and str(squad), "side": side, "tags": list(tags)}
                named |= {} if unit == seen.first_unit else {"unit": unit}
                sections["labels"][actor.id] = named
            tree = inspection.brain_tree(actor)
            if tree is None and seen.tree is None:
                continue
            brain = inspection.brain(actor)
            if tree is not seen.tree:
                self._sample_new_brain(actor, brain, seen, sections)
            if changed := changes(brain.ctx.blackboard if brain else {}, seen.blackboard, self._codecs):
                sections["blackboards"][actor.id] = changed
            if brain and (visits := traces.get(actor)):
                if visits is not seen.visits and visits != seen.visits:
                    seen.visits = visits
                    sections["brain_traces"][actor.id] = self._definitions.trace(visits)
                if (scopes := brain.scopes(visits)) or seen.scopes["tree"]:
                    self._sample_scopes(actor, "tree", scopes, sections)

    def _list_properties(self, actor: Actor, seen: _Seen) -> None:
        seen.own = set(vars(actor))
        seen.unit_type = self._inspection.unit_type(actor)
        seen.names = tuple(dict.fromkeys(("position", *self._inspection.property_names(actor))))
        seen.guesses = tuple(name for name in _DRAWN if name not in seen.names)

    def _sample_new_brain(self, actor: Actor, brain: RunningTree | None, seen: _Seen, sections: Sections) -> None:
        if brain and seen.tree:  # an edit may keep a state while it changes the id of its call
            states = brain.active_states()
            sections["states"][actor.id] = [[state.call, state.tree.name, state.after] for state in states]
        if seen.tree:
            self._decisions.end_brain(actor)
        seen.tree = self._inspection.brain_tree(actor)
        sections["brains"][actor.id] = self._definitions.tree(seen.tree.root) if seen.tree else None
        if seen.visits:  # the last tick's are of the old tree, but an edit may have left nodes running
            seen.visits = list(brain.running_visits()) if brain else []
            sections["brain_traces"][actor.id] = self._definitions.trace(seen.visits) if seen.visits else None
        self._sample_scopes(actor, "tree", brain.scopes() if brain else {}, sections)

    def _sample_orders(
        self, traces: dict[Actor, list[Visit]], raised: dict[Actor, RunningTree], sections: Sections
    ) -> None:
        commands = {}
        for actor in self._order_visits | self._commands | raised | traces:
            if actor.removed:
                continue
            visits = traces.get(actor)
            run = raised.get(actor) or _command_of(self._inspection, actor, visits or [])
            root = run.root if run else None
            if root is not None:
                commands[actor] = root
            if root is not self._commands.get(actor):
                sections["commands"][actor.id] = self._definitions.tree(root) if root else None
            if visits is not (before := self._order_visits.get(actor)) and visits != before:
                sections["order_traces"][actor.id] = self._definitions.trace(visits) if visits else None
            keys = {"command": run.ctx.blackboard, **run.scopes(visits)} if run else {}
            self._sample_scopes(actor, "command", keys, sections)
        self._order_visits = traces
        self._commands = commands

    def _sample_written(self, sections: Sections) -> None:
        """Between ticks, a value may have been written in a scope that the last tick showed."""
        for actor, seen in self._actors.items():
            for family, shown in seen.scopes.items():
                if not shown:
                    continue
                run = self._inspection.brain(actor) if family == "tree" else self._inspection.command(actor)
                if not run:
                    continue
                if family == "command" and run.root is not self._commands.get(actor):
                    continue
                now = {"command": run.ctx.blackboard, **run.scopes()}
                for id in filter(now.__contains__, shown):
                    if values := changes(now[id], shown[id], self._codecs):
                        sections["scopes"].setdefault(actor.id, {})[id] = values

    def _sample_scopes(
        self, actor: Actor, family: str, now: Mapping[str, Mapping[str, Any]], sections: Sections
    ) -> None:
        seen = self._actors[actor].scopes[family]
        changed: dict[str, dict[str, Any] | None] = {}
        if seen.keys() != now.keys():
            changed = {id: None for id in seen if id not in now}
            for id in changed:
                del seen[id]
            seen |= {id: {} for id in now if id not in seen}
        for id, keys in now.items():
            if values := changes(keys, seen[id], self._codecs):
                changed[id] = values
        if changed:
            sections["scopes"].setdefault(actor.id, {}).update(changed)


def _command_of(inspection: Inspection, actor: Actor, visits: list[Visit]) -> RunningTree | None:
    """The command that made these visits. Its order may have ended since."""
    current = inspection.command(actor)
    if current and visits and visits[-1].node is current.root:
        return current
    own = (visit.node.asset for visit in reversed(visits) if visit.node.id.startswith("command:"))
    return inspection.commands(actor).get(next(own, ""))


class Sketches:
    """The shapes that actors show. Each stays until whatever drew it has had its next turn, or has ended."""

    def __init__(self, world: World) -> None:
        self._inspection = Inspection(world)
        self._evaluating: defaultdict[Actor, list[Shape]] = defaultdict(list)
        self._evaluated: dict[Actor, list[Shape]] = {}
        self._ticking: defaultdict[tuple[Actor, Hashable], list[Shape]] = defaultdict(list)
        self._ticked: dict[tuple[Actor, Hashable], list[Shape]] = {}

    def notice(self, event: trace.TraceEvent) -> None:
        match event:
            case trace.Drawn(actor, shape, ctx) if self._inspection.is_evaluating(ctx):
                self._evaluating[actor].append(shape)
            case trace.Drawn(actor, shape, ctx):
                self._ticking[actor, self._inspection.run_of(ctx)].append(shape)
            case Evaluated(evaluation):
                self._evaluated[evaluation.context] = self._evaluating.pop(evaluation.context, [])
            case trace.SessionClosed(context):
                self._evaluating.pop(context, None)
                self._evaluated.pop(context, None)

    def advance(self, tick: Ticked | None) -> dict[Actor, list[Shape]]:
        """Move on to the end of a tick, or to a moment between two. Returns the shapes of each actor that has any."""
        was_skipped = self._inspection.was_skipped
        kept = {key: shapes for key, shapes in self._ticked.items() if tick is None or was_skipped(*key, tick)}
        self._ticked = kept | self._ticking
        self._ticking.clear()
        shown: defaultdict[Actor, list[Shape]] = defaultdict(list)
        for actor, shapes in (*self._evaluated.items(), *((key[0], shapes) for key, shapes in self._ticked.items())):
            if shapes and not actor.removed:
                shown[actor] += shapes
        return dict(shown)


class Drawings:
    """A frame's `map` and `drawings`, as edits of what was written before."""

    def __init__(self, world: World) -> None:
        self.sketches = Sketches(world)
        self._world = world
        self._map: list[Shape] = []
        self._map_fails = False
        self._shown: dict[Actor, list[Shape]] = {}

    def sample(self, tick: Ticked | None) -> dict[str, Any]:
        sections: dict[str, Any] = {}
        if (shapes := self._draw_map()[:MOST_SHAPES]) != self._map:
            sections["map"] = _edits(self._map, shapes)
            self._map = shapes
        shown = {actor: shapes[:MOST_SHAPES] for actor, shapes in self.sketches.advance(tick).items()}
        for actor in self._shown | shown:
            before = self._shown.get(actor, [])
            after = shown.get(actor, [])
            if after != before and not actor.removed:
                sections.setdefault("drawings", {})[actor.id] = _edits(before, after)
        self._shown = shown
        return sections

    def _draw_map(self) -> list[Shape]:
        """The map as it is now. One that fails is no reason to stop the game or the recording."""
        game = self._world.game
        runtime = Inspection(self._world).runtime
        if not isinstance(game, Game) or runtime.closed:
            return self._map
        shapes: list[Shape] = []
        try:
            game.draw(Canvas(shapes.append))
        except Exception as error:
            if not self._map_fails:
                runtime.warn(
                    Code.DRAW_FAILED, f"{type(game).__name__}.draw failed, so the map is incomplete: {describe(error)}"
                )
            self._map_fails = True
        else:
            self._map_fails = False
        return shapes


def _edits(before: list[Shape], after: list[Shape]) -> Edits:
    """How to make one list of shapes from another. Unlike difflib, this takes linear time whatever has changed."""
    index_of = {shape: index for index, shape in enumerate(before)}
    edits: Edits = []
    end = len(before)  # of the stretch that is being kept, if the last edit is one
    for shape in after:
        if end < len(before) and before[end] == shape:
            edits[-1][1] += 1
            end += 1
        elif shape in index_of:
            edits.append([index_of[shape], 1])
            end = index_of[shape] + 1
        else:
            given = {name: value for name, value in shape._asdict().items() if value is not None}
            edits.append(given | {"points": [coordinates(point) for point in shape.points]})
            end = len(before)
    return edits
