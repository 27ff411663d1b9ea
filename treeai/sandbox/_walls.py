"""Walls: lines on the ground that nobody sees or walks through. Noises and blows pass them."""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from treeai import Canvas, Context, Game, Position, World
from treeai.sandbox._facing import on_ground

Point = tuple[float, float]

_CLEARANCE = 0.4  # that a walker keeps from a corner


class Sandbox(Game):
    """The sandbox with walls, which block `line_of_sight` and which `MoveTo` walks round.

    Attributes:
        walls: Each is a line through two or more points on the ground, such as `[[0, 0], [0, 5], [3, 5]]`.
    """

    walls: tuple[tuple[tuple[float, float], ...], ...] = ()

    def start(self, world: World) -> None:
        """Check the walls."""
        if short := [wall for wall in self.walls if len(set(map(tuple, wall))) < 2]:
            raise ValueError(f"a wall needs at least two different points, not {[list(point) for point in short[0]]}")
        self._is_y_up = world.up == "y"

    def restored(self, world: World) -> None:
        """The walls never change, so a restored world needs only the same ones."""
        self.start(world)

    def draw(self, canvas: Canvas) -> None:
        """Draw the walls."""
        for ends in self._plan.segments:
            start, end = ((x, 0, y) if self._is_y_up else (x, y) for x, y in ends)
            canvas.line(start, end, width=4)

    @cached_property
    def _plan(self) -> "_FloorPlan":
        return _FloorPlan(self.walls)


class _FloorPlan:
    """The walls, and a point beside each corner. The shortest way between two places leads through those points."""

    def __init__(self, walls: Sequence[Sequence[Sequence[float]]]) -> None:
        lines = [[(x, y) for x, y in wall] for wall in walls]
        self.segments = [(start, end) for line in lines for start, end in pairwise(line) if start != end]
        self._in_view_of: dict[Point, list[Point]] = {}

    @cached_property
    def _corners(self) -> list[Point]:
        ends = (*self.segments, *((end, start) for start, end in self.segments))
        return list(dict.fromkeys(point for start, end in ends for point in _beyond(start, end)))

    def is_clear(self, a: Point, b: Point) -> bool:
        """Whether no wall crosses or touches the line between two points. One that stands on a wall sees both sides."""
        (ax, ay), (bx, by) = a, b
        dx = bx - ax
        dy = by - ay
        for (px, py), (qx, qy) in self.segments:
            if (dx * (py - ay) - dy * (px - ax)) * (dx * (qy - ay) - dy * (qx - ax)) <= 0:
                wx = qx - px
                wy = qy - py
                if (wx * (ay - py) - wy * (ax - px)) * (wx * (by - py) - wy * (bx - px)) < 0:
                    return False
        return True

    def way(self, start: Point, goal: Point) -> list[Point] | None:
        """The corners to pass, by A*; or None if there is no way."""
        if self.is_clear(start, goal):
            return []
        waiting: list[tuple[float, float, list[Point]]] = [(0.0, 0.0, [start])]
        visited = set()
        while waiting:
            _, length, path = heapq.heappop(waiting)
            if (here := path[-1]) in visited:
                continue
            visited.add(here)
            if self.is_clear(here, goal):
                return path[1:]
            for corner in self._seen_from(here) if here is start else self._neighbours(here):
                if corner not in visited:
                    longer = length + math.dist(here, corner)
                    heapq.heappush(waiting, (longer + math.dist(corner, goal), longer, [*path, corner]))
        return None

    def _seen_from(self, point: Point) -> list[Point]:
        return [corner for corner in self._corners if self.is_clear(point, corner)]

    def _neighbours(self, corner: Point) -> list[Point]:
        if corner not in self._in_view_of:
            self._in_view_of[corner] = self._seen_from(corner)
        return self._in_view_of[corner]


def _beyond(start: Point, end: Point) -> Iterator[Point]:
    """The two points just past a wall's end, one to each side."""
    scale = _CLEARANCE / math.dist(start, end)
    dx = (end[0] - start[0]) * scale
    dy = (end[1] - start[1]) * scale
    yield end[0] + dx - dy, end[1] + dy + dx
    yield end[0] + dx + dy, end[1] + dy - dx


def way_round(ctx: Context, start: Position, goal: Position) -> list[Position] | None:
    """The corners that a walker passes, at the height at which it starts; or None if the walls leave no way."""
    game = ctx.world.game
    if not isinstance(game, Sandbox):
        return []
    if (corners := game._plan.way(on_ground(ctx, start), on_ground(ctx, goal))) is None:
        return None
    return [Position(x, start.y, y) if ctx.world.up == "y" else Position(x, y, *start[2:]) for x, y in corners]


def line_of_sight(ctx: Context, a: Any, b: Any) -> bool:
    """Whether no wall stands between two actors, targets or positions. The game `Sandbox` has the walls."""
    game = ctx.world.game
    ends = (on_ground(ctx, Position(getattr(end, "position", end))) for end in (a, b))
    return not isinstance(game, Sandbox) or game._plan.is_clear(*ends)
