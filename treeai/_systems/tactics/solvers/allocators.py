"""The built-in allocators."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

from treeai._language.schema.traits import Traits
from treeai._systems.tactics.solvers.problem import AllocationProblem, table_of
from treeai._systems.tactics.solvers.table import Cell, Cells, ScoreTable

_PAIRS_A_UNIT = 12  # how many pairs a round of greedy sorts, for each unit that is left
_SAMPLE = 4000
_CHUNK = 400


def greedy_with_capacity(problem: AllocationProblem) -> Cells:
    """Takes candidates from the highest score down. Ties go to a current pairing, then by unit, then by target."""
    return Cells(greedy(table_of(problem)))


@Traits(requires=("treeai._systems.tactics.solvers.optimal",), libraries=("scipy", "numpy"))
def optimal(problem: AllocationProblem) -> Cells:
    """Assigns as many units as can be assigned and, among those ways, has the highest total score."""
    from treeai._systems.tactics.solvers.optimal import solve

    table = table_of(problem)
    return Cells(row * table.width + column for row, column in solve(table))


def greedy(table: ScoreTable) -> list[int]:
    """The numbers of the cells to pick."""
    scores = table.scores
    width = len(table.targets)
    if type(scores) is not dict:
        taker = _Taker(table)
        _take_in_rounds(table, taker)
        return [row * width + column for row, column in taker.cells]
    return take_in_order(scores, table.current, width, table.physical, table.room.copy(), len(table.units), table.limit)


def take_in_order(
    scores: dict[int, float],
    current: Iterable[int],
    width: int,
    physical_of: Sequence[int],
    room: list[float],
    rows: int,
    limit: float,
) -> list[int]:
    """`greedy`, on the fields of a small table. It uses up the `room`."""
    ranked = [*current, *sorted(scores)]  # the order of ties, which the sort keeps
    ranked.sort(key=scores.__getitem__, reverse=True)
    free = [True] * rows
    wanted = rows if rows < limit else limit
    cells = []
    for cell in ranked if wanted else ():
        if free[cell // width] and room[physical := physical_of[cell % width]]:
            cells.append(cell)
            room[physical] -= 1
            if not (wanted := wanted - 1):
                break
            free[cell // width] = False
    return cells


class _Taker:
    def __init__(self, table: ScoreTable) -> None:
        self.physical_of, self.room = table.physical, list(table.room)
        self.free = bytearray([True]) * len(table.units)
        self.open = bytearray([room > 0 for room in self.room])
        self.wanted = min(table.limit, len(table.units))
        self.cells: list[Cell] = []

    def take(self, cells: Iterable[Cell]) -> None:
        free, is_open, physical_of = self.free, self.open, self.physical_of
        for row, column in cells:
            if free[row] and is_open[physical := physical_of[column]]:
                if not self.wanted:
                    return
                self.cells.append((row, column))
                self.wanted -= 1
                self.room[physical] -= 1
                free[row], is_open[physical] = False, self.room[physical] > 0


def _take_in_rounds(table: ScoreTable, taker: _Taker) -> None:
    """Sorting every pair is wasted on most. Each round sorts only the best of the pairs that are still possible."""
    import numpy

    scores, physical_of = table.scores, numpy.array(table.physical)
    free, is_open = numpy.frombuffer(taker.free, dtype=bool), numpy.frombuffer(taker.open, dtype=bool)
    width = scores.shape[1]
    current = list(table.current)
    quota, floor, left = _PAIRS_A_UNIT * len(scores), numpy.inf, numpy.inf
    while taker.wanted and floor > -numpy.inf:
        open_columns = is_open[physical_of]
        rows, columns = numpy.flatnonzero(free), numpy.flatnonzero(open_columns)
        if len(rows) * len(columns) > 0.8 * left:
            quota *= 2  # little was settled: everyone wants the same few targets
        left, floor = len(rows) * len(columns), _threshold(scores, rows, columns, quota)
        is_best = scores >= floor
        is_best &= open_columns
        is_best[~free] = False
        cells = numpy.flatnonzero(is_best)
        rows, columns = numpy.divmod(cells[_ranking(scores.take(cells), cells, current)], width)
        physicals = physical_of[columns]
        for start in range(0, len(cells), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            possible = free.take(rows[chunk]) & is_open.take(physicals[chunk])
            taker.take(zip(rows[chunk][possible].tolist(), columns[chunk][possible].tolist(), strict=True))
            if not taker.wanted:
                return


def _threshold(scores: Any, rows: Any, columns: Any, quota: int) -> Any:
    """A score that about `quota` of those pairs reach. A poor guess costs time, never exactness."""
    import numpy

    size = len(rows) * len(columns)
    if size <= quota:
        return -numpy.inf
    stride = size // _SAMPLE + 1
    while math.gcd(stride, len(columns)) > 1:  # or the sample would miss whole columns
        stride += 1
    some_rows, some_columns = numpy.divmod(numpy.arange(0, size, stride), len(columns))
    sample = scores[rows[some_rows], columns[some_columns]]
    sample, rank = sample[sample == sample], quota // stride + 1
    return -numpy.inf if rank >= len(sample) else numpy.partition(sample, -rank)[-rank]


def _ranking(scores: Any, cells: Any, current: list[int]) -> Any:
    import numpy

    order = numpy.argsort(-scores)
    ranked = scores[order]
    if not (ranked[1:] == ranked[:-1]).any():
        return order  # without ties, the stable sort would only be slower
    return numpy.lexsort((~numpy.isin(cells, current), -scores))
