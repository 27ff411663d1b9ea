"""The sources that give locations in a pattern."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, repeat
from typing import Annotated, Any, NamedTuple

from treeai._core.actors import Position, Target, location
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.schema.catalog import Use
from treeai._language.schema.hints import Omissible
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Extent, Number
from treeai._systems.tactics.definitions.traits import SourceTraits, untagged

MOST_POINTS = 100_000
_MOST_REMEMBERED = 500  # points of one pattern

Offset = tuple[float, float]


class Pattern(NamedTuple):
    """Offsets from a centre. `offset` and `key` take a point's index, and then the `shape`.

    Attributes:
        offset: Gives a point's two coordinates along the ground.
        key: Gives a point's key, if they are targets that can move.
    """

    size: int
    offset: Callable[..., Offset]
    key: Callable[..., Hashable] | None
    shape: tuple[Any, ...]


def _lay_out(pattern: Pattern, indices: range) -> tuple[list[Offset], list[Hashable], float]:
    """Some points' offsets and keys, and a bound on their coordinates."""
    offsets = [pattern.offset(index, *pattern.shape) for index in indices]
    keys = [pattern.key and pattern.key(index, *pattern.shape) for index in indices]
    return offsets, keys, sum(map(abs, chain.from_iterable(offsets)))


_remembered = lru_cache(maxsize=128)(_lay_out)  # most patterns are the same for many sessions, and for a long time


class Points(Sequence[Position | Target]):
    """A pattern around a centre, or else the context. Its points are worked out when they are asked for, so that a
    query can take them bit by bit. Those with keys are targets.
    """

    def __init__(self, ctx: BaseContext, centre: Position | None, pattern: Pattern) -> None:
        self.has_keys = pattern.key is not None
        self._centre = centre or ctx.actor.position
        self._ground = runtime_of(ctx).ground
        self._pattern = pattern

    def __len__(self) -> int:
        return self._pattern.size

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if not isinstance(chosen, range):
            return self[chosen : chosen + 1][0]
        places, keys = self.places(chosen)
        positions = map(as_position, places)
        return [*map(location, positions, repeat(None), keys)] if self.has_keys else [*positions]

    def __iter__(self) -> Iterator[Position | Target]:
        yield from self[:]

    def places(self, indices: range) -> tuple[Sequence[tuple[float, ...]], Sequence[Hashable]]:
        """The coordinates and the keys of some of the points, without an object of treeai's for each."""
        offsets, keys, reach = (_remembered if len(indices) <= _MOST_REMEMBERED else _lay_out)(self._pattern, indices)
        x, y, *rest = self._centre
        places: list[tuple[float, ...]]
        if self._ground.up == "y":
            z = self._centre.z
            places = [(x + across, y + 0.0, z + along) for across, along in offsets]
        elif rest:
            places = [(x + across, y + along, rest[0] + 0.0) for across, along in offsets]
        else:
            places = [(x + across, y + along) for across, along in offsets]
        if not math.isfinite(sum(map(abs, self._centre)) + reach):
            places = [Position(list(place)) for place in places]  # which raises for one that is nowhere
        return places, keys


as_position: Callable[[tuple[float, ...]], Position] = partial(tuple.__new__, Position)  # for what `places` gives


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

    It gives at most 100,000 points.

    Args:
        radius: How far it reaches from its centre, along each axis.
        spacing: The distance between neighbours.
        around: Its centre. By default, the context.
        follow: Whether each point stays the same target when the grid moves, so that its order goes on.
    """
    reach = _reach(radius, spacing)
    pattern = Pattern((2 * reach + 1) ** 2, _in_grid, _steps if follow else None, (reach, spacing))
    return Points(ctx, around, pattern)


def _steps(index: int, reach: int, spacing: float) -> tuple[int, int]:
    row, column = divmod(index, 2 * reach + 1)
    return column - reach, row - reach


def _in_grid(index: int, reach: int, spacing: float) -> Offset:
    column, row = _steps(index, reach, spacing)
    return column * spacing, row * spacing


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
    return Points(ctx, around, Pattern(count, _in_ring, _index if follow else None, (radius, count)))


def _index(index: int, radius: float, count: int) -> int:
    return index


def _in_ring(index: int, radius: float, count: int) -> Offset:
    return turned(radius, 0.0, math.tau * index / count)


def turned(ahead: float, left: float, angle: float) -> Offset:
    cos = math.cos(angle)
    sin = math.sin(angle)
    # Rounded, so that a point on an axis is not a hair off it and in the next grid cell.
    return round(ahead * cos - left * sin, 9), round(ahead * sin + left * cos, 9)
