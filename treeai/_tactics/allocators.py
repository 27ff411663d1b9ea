"""The built-in allocators."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from treeai._core.actor import Actor
from treeai._core.target import Target
from treeai._tactics.problem import AllocationProblem

Pair = tuple[Actor, Target | None]
Cell = tuple[int, int]

_PAIRS_A_UNIT = 12  # how many pairs a round of greedy sorts, for each unit that is left
_SAMPLE = 4000
_CHUNK = 400


def greedy_with_capacity(problem: AllocationProblem) -> list[Pair]:
    """Takes candidates from the highest score down. Ties go to a current pairing, then by unit, then by target."""
    taker = _Taker(problem)
    if isinstance(problem._scores, list):
        current = problem._current
        ranking = sorted([(-s, column not in current.get(row, ()), row, column) for row, column, s in problem._cells()])
        taker.take([(row, column) for _, _, row, column in ranking])
    else:
        _take_in_rounds(problem, taker)
    return _pairs(problem, taker.cells)


def optimal(problem: AllocationProblem) -> list[Pair]:
    """Assigns as many units as can be assigned and, among those ways, has the highest total score."""
    from treeai._tactics.optimal import solve

    return _pairs(problem, solve(problem))


def _pairs(problem: AllocationProblem, cells: Iterable[Cell]) -> list[Pair]:
    return [(problem.units[row], problem._targets[column]) for row, column in cells]


class _Taker:
    def __init__(self, problem: AllocationProblem) -> None:
        self.spot_of, self.room = problem._spot_of, list(problem._room)
        self.free = bytearray([True]) * len(problem.units)
        self.open = bytearray([room > 0 for room in self.room])
        self.wanted = min(problem.limit, len(problem.units))
        self.cells: list[Cell] = []

    def take(self, cells: Iterable[Cell]) -> None:
        free, is_open, spot_of = self.free, self.open, self.spot_of
        for row, column in cells:
            if free[row] and is_open[spot := spot_of[column]]:
                if not self.wanted:
                    return
                self.cells.append((row, column))
                self.wanted -= 1
                self.room[spot] -= 1
                free[row], is_open[spot] = False, self.room[spot] > 0


def _take_in_rounds(problem: AllocationProblem, taker: _Taker) -> None:
    """Sorting every pair is wasted on most. Each round sorts only the best of what is left, and then shrinks it."""
    import numpy

    scores, spot_of = problem._scores, numpy.array(problem._spot_of)
    free, is_open = numpy.frombuffer(taker.free, dtype=bool), numpy.frombuffer(taker.open, dtype=bool)
    is_current = numpy.zeros(scores.shape, dtype=bool)
    for row, held in problem._current.items():
        for column in held:
            is_current[row, column] = True
    rows, columns = numpy.arange(scores.shape[0]), numpy.arange(scores.shape[1])
    quota = _PAIRS_A_UNIT * len(rows)
    while taker.wanted and scores.size:
        floor = _threshold(scores, quota)
        found = numpy.flatnonzero(scores >= floor)
        found_rows, found_columns = rows[found // len(columns)], columns[found % len(columns)]
        order = _ranking(scores.ravel()[found], is_current[found_rows, found_columns])
        for start in range(0, len(order), _CHUNK):
            chunk = order[start : start + _CHUNK]
            chunk = chunk[free[found_rows[chunk]] & is_open[spot_of[found_columns[chunk]]]]
            taker.take(zip(found_rows[chunk].tolist(), found_columns[chunk].tolist(), strict=True))
            if not taker.wanted:
                return
        if floor == -numpy.inf:
            return
        rows_left, columns_left = free[rows], is_open[spot_of[columns]]
        if rows_left.mean() * columns_left.mean() > 0.7:
            quota *= 2  # everyone wants the same few targets
        scores, rows, columns = scores[rows_left].compress(columns_left, axis=1), rows[rows_left], columns[columns_left]


def _threshold(scores: Any, quota: int) -> Any:
    """A score that about `quota` pairs reach. A poor guess costs time, never exactness."""
    import numpy

    stride = scores.size // _SAMPLE | 1
    while stride > 1 and numpy.gcd(stride, scores.shape[1]) > 1:  # or the sample would miss whole columns
        stride += 1
    sample = scores.ravel()[::stride]
    sample, rank = sample[sample == sample], quota // stride + 1
    return -numpy.inf if rank >= len(sample) else numpy.partition(sample, -rank)[-rank]


def _ranking(scores: Any, is_current: Any) -> Any:
    import numpy

    order = numpy.argsort(-scores)
    ranked = scores[order]
    has_ties = (ranked[1:] == ranked[:-1]).any()
    return numpy.lexsort((~is_current, -scores)) if has_ties else order  # the stable sort is several times slower
