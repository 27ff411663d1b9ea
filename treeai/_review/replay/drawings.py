"""What is drawn at each moment: the game's map, and each actor's debug shapes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from treeai._behavior.trace import Ticked
from treeai._core import trace
from treeai._core.actor import Actor
from treeai._core.canvas import Canvas, Shape
from treeai._core.errors import describe
from treeai._core.warning_codes import Code
from treeai._review.replay.recording import MOST_SHAPES
from treeai._schema.recorded_values import coordinates
from treeai._tactics.pipeline.evaluation import Evaluated
from treeai._world.game import Game
from treeai._world.inspection import Inspection
from treeai._world.world import World

Edits = list[Any]  # each is a new shape, or the start and the length of a stretch of the list before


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
