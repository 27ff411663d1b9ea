"""The optimal allocation, on SciPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy

from treeai._systems.tactics.solvers.assignment import assign, assignable
from treeai._systems.tactics.solvers.prices import lowest_prices
from treeai._systems.tactics.solvers.table import Cell, ScoreTable

_KEEP_BONUS = 2.0**-44  # of the largest current score: a little more than the solver's rounding
_FAR_APART = 64  # in powers of two
_BITS = 40  # of a round's costs, which leaves a float enough for their sums


def solve(table: ScoreTable) -> list[Cell]:
    """The rows and columns to pick, from the highest score down."""
    if not table.units:
        return []
    scores = table.dense()
    target_of = numpy.array(table.physical)
    best = _best_by_target(scores, target_of, len(table.room))
    allowed = ~numpy.isnan(best)
    room = numpy.minimum(table.room, allowed.sum(axis=0)).astype(int)
    allowed &= room > 0
    rows = numpy.flatnonzero(allowed.any(axis=1))
    if not len(rows) or not table.limit:
        return []
    current = _current(table, scores, target_of) & allowed
    chosen, targets = _choose(best, allowed, current, rows, room, table.limit)
    cells = [
        _best_cell(table, scores, target_of, row, target)
        for row, target in zip(rows[chosen].tolist(), targets, strict=True)
    ]
    return sorted(cells, key=lambda cell: (-scores[cell], cell))


def _best_by_target(scores: Any, target_of: Any, targets: int) -> Any:
    """The score of each unit's best candidate at each target, which may have several columns. NaN if it has none."""
    if targets == len(target_of):
        return scores
    order = numpy.argsort(target_of, kind="stable")
    return numpy.fmax.reduceat(scores[:, order], numpy.searchsorted(target_of[order], range(targets)), axis=1)


def _choose(scores: Any, allowed: Any, current: Any, rows: Any, room: Any, limit: float) -> tuple[Any, Any]:
    """Places in `rows`, and their targets. Floats do for most problems."""
    finite = numpy.where(numpy.isfinite(scores), scores, 0)
    if not _are_far_apart(finite):
        return assign(_costs(scores, finite, allowed, current)[rows], room, limit)
    criteria = [-numpy.sign(scores[rows]) * numpy.isinf(scores[rows]), -finite[rows], -1.0 * current[rows]]
    return assign_exactly(criteria, allowed[rows], room, limit)


def _are_far_apart(numbers: Any) -> bool:
    """Whether some are huge beside others, or so much smaller than all the rest that they vanish in a sum."""
    exponents = numpy.frexp(numbers[numbers != 0])[1]
    if not len(exponents):
        return False
    present = numpy.flatnonzero(numpy.bincount(exponents - exponents.min()))
    is_huge = exponents.max() > _FAR_APART and present[-1] > _FAR_APART / 2
    return bool(is_huge or numpy.diff(present).max(initial=0) > _FAR_APART)


def _costs(scores: Any, finite: Any, allowed: Any, current: Any) -> Any:
    """Finite where a pair is allowed. An infinite score outweighs any total of the others."""
    largest = numpy.abs(finite).max()
    shift = -int(numpy.frexp(largest)[1])  # scaled to about 1, so that no sum overflows
    beyond = (numpy.ldexp(largest, shift) + 1) * 2 * len(scores)
    costs = numpy.where(allowed, numpy.ldexp(-scores, shift).clip(-beyond, beyond), numpy.inf)
    # Equal solutions must not make units swap for nothing.
    costs[current] -= _KEEP_BONUS * (numpy.abs(costs[current]).max(initial=0) or 1)
    return costs


def _best_cell(table: ScoreTable, scores: Any, target_of: Any, row: int, target: int) -> Cell:
    if len(table.room) == len(target_of):
        return row, int(target)
    columns = [
        column for column in numpy.flatnonzero(target_of == target).tolist() if not numpy.isnan(scores[row, column])
    ]
    return row, max(columns, key=lambda column: (scores[row, column], table.is_current(row, column)))


def _current(table: ScoreTable, scores: Any, target_of: Any) -> Any:
    """By unit and target, whether the best candidate is the pairing that the unit has already."""
    current = numpy.zeros((len(scores), len(table.room)), dtype=bool)
    for cell in table.current:
        row, column = divmod(cell, table.width)
        target = target_of[column]
        current[row, target] = table.is_current(*_best_cell(table, scores, target_of, row, target))
    return current


def assign_exactly(criteria: Sequence[Any], allowed: Any, room: Any, limit: float) -> tuple[Any, Any]:
    """The rows that are assigned, and their targets. Each matrix of finite costs breaks the ties of those before it."""
    units, targets = allowed.shape
    # Carried from round to round, in units of 2 ** exponent: what a choice loses, and what an empty place does.
    losses = numpy.where(allowed, 0, numpy.inf)
    idle = units - assignable(losses, room, limit)
    # To be idle is one more target, which must be full.
    room = numpy.append(room, idle)
    losses = numpy.column_stack([losses, numpy.full(units, 0 if idle else numpy.inf)])
    prices = numpy.append(numpy.zeros(targets), 1)
    target_of = None
    bits = _BITS - (4 * units).bit_length()  # so that 2 ** _BITS outweighs the new bits of all the units
    for criterion in criteria:
        rest = numpy.column_stack([criterion, numpy.zeros(units)])
        exponent = None
        while (rest := numpy.where(losses < numpy.inf, rest, 0)).any() or target_of is None:
            lower = int(numpy.frexp(numpy.abs(rest).max())[1]) - bits
            scale = 2.0 ** (_BITS if exponent is None else min(_BITS, exponent - lower))
            exponent = lower
            leading = numpy.trunc(numpy.ldexp(rest, -exponent))
            rest -= numpy.ldexp(leading, exponent)
            costs = numpy.where(losses * scale < 2.0**_BITS, losses * scale, numpy.inf) + leading
            costs -= (prices * scale).clip(max=2.0**_BITS)
            target_of = assign(costs, room, units)[1]
            prices = lowest_prices(costs, target_of)
            costs += prices
            losses = costs - costs[numpy.arange(units), target_of, None]
    assert target_of is not None
    rows = numpy.flatnonzero(target_of < targets)
    return rows, target_of[rows]
