"""Finding who may be in each of many cones at once, with NumPy. It errs toward including: `sight.py` decides."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, pairwise, repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeai._core.actors import Actor, Position
from treeai._systems.senses.sight import Placed, placed

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

_RAW_POSITION = attrgetter("_raw_position")
_SLACK = 1e-9
_FAR = 1e150
_LAST_CELL = 2**30


def sweep(
    looks: Sequence[tuple[float, ...]],
    pool: list[Actor],
    serials: Mapping[Actor, int],
    is_y_up: bool,
    on_nowhere: Callable[[Actor, Exception], None],
) -> list[list[Placed]]:
    """For each look, the actors near enough and in its cone, in spawn order.

    Args:
        looks: Each has x, y and z, the two parts of its facing, its reach, and the cosine of half its cone.
        pool: The actors to choose from.
        serials: Each actor's place in spawn order.
        is_y_up: Whether the ground is x and z.
        on_nowhere: Is told of each actor that has no position.
    """
    x, y, z, across, along, reach, cosine = _columns(looks, 7)
    table = _table(pool)
    rows = None
    if table is None:
        rows = placed(sorted(pool, key=serials.__getitem__), on_nowhere)
        pool = [row[0] for row in rows]
        table = _columns([row[2:] for row in rows], 3)
    if not (count := table.shape[1]):
        return [[] for _ in looks]
    theirs = [*table, np.zeros(count)][:3]
    their_x, their_y, their_z = theirs
    if is_y_up:
        y, z, their_y, their_z = z, y, their_z, their_y
    with np.errstate(all="ignore"):  # for those that are too far away to square
        reach = np.minimum(reach, _FAR) * (1 + _SLACK) + 1 / _FAR
        look, other = _pairs_in_squares(x, y, reach, their_x, their_y)
        dx = their_x[other] - x[look]
        dy = their_y[other] - y[look]
        dz = their_z[other] - z[look]
        flat = dx * dx + dy * dy
        is_near = flat + dz * dz <= (reach * reach)[look]
        is_ahead = dx * across[look] + dy * along[look] >= (cosine - _SLACK)[look] * np.sqrt(flat) - 1 / _FAR
    kept = np.flatnonzero(is_near & is_ahead)
    look, other = look[kept], other[kept]
    numbers = np.fromiter(map(serials.__getitem__, map(pool.__getitem__, other.tolist())), np.int64, len(other))
    other = other[np.argsort(look << 40 | numbers, kind="stable")]
    found: list[Any]
    if rows is None:
        axes = [axis[other].tolist() for axis in theirs[: len(table)]]
        positions = map(tuple.__new__, repeat(Position), zip(*axes, strict=True))
        found = list(zip(map(pool.__getitem__, other.tolist()), positions, *[*axes, repeat(0.0)][:3], strict=False))
    else:
        found = list(map(rows.__getitem__, other.tolist()))
    edges = np.searchsorted(look, np.arange(len(looks) + 1)).tolist()
    return [found[start:stop] for start, stop in pairwise(edges)]


def _columns(rows: Sequence[Sequence[float]], width: int) -> Floats:
    return np.fromiter(chain.from_iterable(rows), float, len(rows) * width).reshape(-1, width).T.copy()


def _table(pool: list[Actor]) -> Floats | None:
    """A row for each axis, if all the actors have valid positions with the same number of coordinates."""
    try:
        raw = list(map(_RAW_POSITION, pool))
        [width] = set(map(len, raw))
        table = _columns(raw, width)
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        return None
    return table if width in (2, 3) and np.isfinite(table).all() else None


def _pairs_in_squares(x: Floats, y: Floats, reach: Floats, their_x: Floats, their_y: Floats) -> tuple[Indexes, Indexes]:
    """Each look, with each actor in a cell that the square around it touches. The looks are in order."""
    size = max(float(np.sort(reach)[len(reach) // 2]) / 2, 2.0**-8)

    def cell(along: Floats) -> Indexes:
        return np.fmax(np.fmin(along / size + _LAST_CELL, 2 * _LAST_CELL - 1), 0).astype(np.int64)

    keys = cell(their_x) << 32 | cell(their_y)
    order = np.argsort(keys)
    keys = keys[order]
    columns = keys >> 32
    columns = np.append(columns[0], columns[1:][columns[1:] != columns[:-1]])  # only those that have anyone
    look, column = _spans(np.searchsorted(columns, cell(x - reach)), np.searchsorted(columns, cell(x + reach), "right"))
    base = columns[column] << 32
    first = np.searchsorted(keys, base | cell(y - reach)[look])
    strip, place = _spans(first, np.searchsorted(keys, base | cell(y + reach)[look], "right"))
    return look[strip], order[place]


def _spans(starts: Indexes, stops: Indexes) -> tuple[Indexes, Indexes]:
    """Every number in each of some ranges, after the index of its range."""
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (stops - np.cumsum(lengths))[owners]
