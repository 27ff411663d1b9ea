"""The sources that give locations in a pattern."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Annotated, Any

from treeai._core.actors import Position, Target
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.schema.catalog import Use
from treeai._language.schema.hints import Omissible
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Extent, Number
from treeai._systems.tactics.definitions.traits import SourceTraits, untagged

MOST_POINTS = 100_000

Offset = tuple[float, float]


class Points(Sequence[Position | Target]):
    """Locations around a centre, each worked out when it is asked for, so that a query can take them bit by bit.

    `offset` gives each one's two coordinates along the ground. Without a centre, they are around the context.
    With `key`, which gives each one's key, they are targets that can move.
    """

    def __init__(
        self,
        ctx: BaseContext,
        centre: Position | None,
        count: int,
        offset: Callable[[int], Offset],
        key: Callable[[int], Hashable] | None,
    ) -> None:
        self._centre = centre or ctx.actor.position
        self._lift = runtime_of(ctx).ground.lift
        self._indices = range(count)
        self._offset = offset
        self._key = key

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._indices[index]
        return list(map(self._point, chosen)) if isinstance(chosen, range) else self._point(chosen)

    def __iter__(self) -> Iterator[Position | Target]:
        return map(self._point, self._indices)

    def _point(self, index: int) -> Position | Target:
        position = self._centre + self._lift(self._offset(index))
        return position if self._key is None else Target(position=position, key=self._key(index))


def _reach(radius: float, spacing: float) -> int:
    """How many points a grid has on each side of its centre. Raises `ValueError` past the limit."""
    reach = math.floor(min(radius / spacing + 1e-9, 1e9))
    if (points := (2 * reach + 1) ** 2) > MOST_POINTS:
        count = f"{points:,}" if reach < 1e9 else "too many"
        raise ValueError(f"that is {count} points, and the limit is {MOST_POINTS:,}")
    return reach


def _check_grid(use: Use, reader: Reader) -> None:
    radius = use.arguments.given.get("radius")
    spacing = use.arguments.given.get("spacing", 1.0)
    if isinstance(radius, float) and isinstance(spacing, float):
        try:
            _reach(radius, spacing)
        except ValueError as error:
            reader.error(use.at, f"this grid is too large: {error}. Give it a smaller radius or a wider spacing")


@SourceTraits(gives_locations=True, source_tags=untagged, check=_check_grid)
def grid(
    ctx: BaseContext,
    radius: Extent,
    spacing: Annotated[float, Number(positive=True)] = 1.0,
    around: Omissible[Position] = None,
    follow: bool = False,
) -> Points:
    """The points of a square grid, row by row.

    Args:
        radius: How far it reaches from its centre, along each axis.
        spacing: The distance between neighbours.
        around: Its centre. By default, the context.
        follow: Whether each point stays the same target when the grid moves, so that its order goes on.
    """
    reach = _reach(radius, spacing)
    side = 2 * reach + 1

    def steps(index: int) -> tuple[int, int]:
        return index % side - reach, index // side - reach

    def offset(index: int) -> Offset:
        column, row = steps(index)
        return column * spacing, row * spacing

    return Points(ctx, around, side * side, offset, steps if follow else None)


@SourceTraits(gives_locations=True, source_tags=untagged)
def ring(
    ctx: BaseContext,
    radius: Extent,
    count: Annotated[int, Number(1, MOST_POINTS, whole=True)] = 8,
    around: Omissible[Position] = None,
    follow: bool = False,
) -> Points:
    """Points spaced evenly on a circle, starting along the x axis.

    Args:
        radius: The circle's radius.
        count: How many points.
        around: Its centre. By default, the context.
        follow: Whether each point stays the same target when the ring moves, so that its order goes on.
    """

    def offset(index: int) -> Offset:
        return turned(radius, 0.0, math.tau * index / count)

    return Points(ctx, around, count, offset, int if follow else None)


def turned(ahead: float, left: float, angle: float) -> Offset:
    cos = math.cos(angle)
    sin = math.sin(angle)
    # Rounded, so that a point on an axis is not a hair off it and in the next grid cell.
    return round(ahead * cos - left * sin, 9), round(ahead * sin + left * cos, 9)
