"""The cheapest way to assign as many units as can be: a row of costs for each, and a room for each column."""

from __future__ import annotations

from typing import Any

import numpy
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from treeai._systems.tactics.solvers.paths import assign_by_paths, most_filled
from treeai._systems.tactics.solvers.prices import guess_prices, lowest_prices

_MANY_UNITS = 200  # for fewer, one plain call of SciPy is up to 100 times quicker than paths or prices
_FEW_FULL_TARGETS = 64
_FIRST_COPIES = 4
_MORE_COPIES = 0.15  # the columns that are added at a time, as a share of the units


def assign(costs: Any, room: Any, limit: float) -> tuple[Any, Any]:
    """The rows that are assigned, and their targets. Each row has a finite cost, and none where there is no room."""
    if len(costs) < _MANY_UNITS:
        return _assign_few(costs, room, limit)
    if most_filled(room, min(limit, len(costs))) <= _FEW_FULL_TARGETS:
        return assign_by_paths(costs, room, limit)
    targets = numpy.flatnonzero(room)
    costs = costs.take(targets, axis=1)
    room = room[targets]
    count = assignable(costs, room, limit)
    if count < len(costs):
        # To be idle is one more target. At this cost, it would not pay to assign more than the count.
        idling = numpy.sort(costs.min(axis=1))[count]
        costs = numpy.column_stack([costs, numpy.full(len(costs), idling)])
        room = numpy.append(room, len(costs) - count)
    target_of = _assign_all(costs, room, len(targets))
    rows = numpy.flatnonzero(target_of < len(targets))
    return rows, targets[target_of[rows]]


def assignable(costs: Any, room: Any, limit: float) -> int:
    """How many units can be assigned."""
    most = min(limit, len(costs), room.sum())
    if (numpy.isfinite(costs) * room).sum(axis=1).min() >= most:
        return int(most)
    return int(min(most, _fullest_loads(costs, room).sum()))


def _assign_few(costs: Any, room: Any, limit: float) -> tuple[Any, Any]:
    """A target is one column for each unit that it takes. Few are made at first, and more only where all were used."""
    copies = numpy.minimum(room, max(_FIRST_COPIES, 2 * len(costs) // int(numpy.count_nonzero(room))))
    while True:
        rows, targets = _assign_copies(costs, copies, limit)
        cramped = (numpy.bincount(targets, minlength=len(room)) == copies) & (copies < room)
        if not cramped.any():
            return rows, targets
        copies[cramped] = numpy.minimum(room[cramped], copies[cramped] * 4)


def _assign_copies(costs: Any, copies: Any, limit: float) -> tuple[Any, Any]:
    targets = numpy.repeat(numpy.arange(len(copies)), copies)
    matrix = costs.take(targets, axis=1)
    if limit >= min(matrix.shape):
        try:
            rows, columns = linear_sum_assignment(matrix)
            return rows, targets[columns]
        except ValueError:
            pass  # some units must stay idle although there is room
    # Exactly as many idle places as there must be, each cheaper than any real one, so that all are used.
    idle = len(costs) - assignable(costs, copies, limit)
    cheapest = costs.min()
    idling = numpy.full((len(costs), idle), cheapest - abs(cheapest) - 1)
    rows, columns = linear_sum_assignment(numpy.hstack([matrix, idling]))
    is_real = columns < len(targets)
    return rows[is_real], targets[columns[is_real]]


def _assign_all(costs: Any, room: Any, real: int) -> Any:
    """Each unit's target. Only likely places get a column, and more do until prices prove that no other is wanted.

    A target after the `real` ones must be filled.
    """
    guess = guess_prices(costs, room)
    prices = guess.clip(min=0)
    loads = numpy.bincount((costs + prices).argmin(axis=1), minlength=len(room))
    copies = numpy.where(prices > 0, room, numpy.minimum(room, loads))
    copies[real:] = room[real:]
    more = _MORE_COPIES * len(costs)
    copies = _widened(copies, room, numpy.lexsort((-loads, -guess)), more + max(0, len(costs) - copies.sum()))
    while True:
        try:
            target_of = _assign_square(costs, prices, copies, real)
        except ValueError:  # some units have no candidate among the columns
            copies = numpy.maximum(copies, _fullest_loads(costs, room))
            target_of = _assign_square(costs, prices, copies, real)
        if (copies == room).all():
            return target_of
        needed = lowest_prices(costs, target_of)
        if not needed[copies < room].any():
            return target_of
        copies = _widened(copies, room, numpy.lexsort((-guess, -needed)), more)
        more *= 2


def _widened(copies: Any, room: Any, targets: Any, count: float) -> Any:
    """About `count` more columns, for the first of the targets."""
    extra = numpy.minimum(room - copies, copies.clip(min=_FIRST_COPIES))[targets]
    widened = copies.copy()
    widened[targets] += numpy.where(extra.cumsum() - extra < count, extra, 0)
    return widened


def _assign_square(costs: Any, prices: Any, copies: Any, real: int) -> Any:
    """Extra rows take the places that stay empty. So every price is paid in any case, and changes only the speed."""
    targets = numpy.repeat(numpy.arange(len(copies)), copies)
    if len(targets) < len(costs):
        raise ValueError("too few columns")
    matrix = numpy.empty((len(targets), len(targets)))
    matrix[: len(costs)] = costs.take(targets, axis=1)
    matrix[len(costs) :] = numpy.where(targets < real, 0, numpy.inf)
    matrix += prices[targets]
    return targets[linear_sum_assignment(matrix)[1][: len(costs)]]


def _fullest_loads(costs: Any, room: Any) -> Any:
    """How many units each target takes, in one of the ways to assign the most."""
    units, targets = costs.shape
    rows, columns = numpy.nonzero(numpy.isfinite(costs))
    source = units + targets
    sink = source + 1
    tails = numpy.concatenate([numpy.full(units, source), rows, units + numpy.arange(targets)])
    heads = numpy.concatenate([numpy.arange(units), units + columns, numpy.full(targets, sink)])
    sizes = numpy.concatenate([numpy.ones(units + len(rows)), room])
    network = csr_array(
        (sizes.astype(numpy.int32), (tails.astype(numpy.int32), heads.astype(numpy.int32))), shape=(sink + 1, sink + 1)
    )
    return -maximum_flow(network, source, sink).flow[[sink]].toarray()[0, units:source]
