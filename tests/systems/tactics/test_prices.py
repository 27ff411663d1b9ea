"""`Optimal` on large problems, where prices and paths may only speed it up. Bare SciPy is the judge."""

import math

import numpy
import pytest
from scipy.optimize import linear_sum_assignment

from treeai._systems.tactics.solvers import assignment
from treeai._systems.tactics.solvers.optimal import solve
from treeai._systems.tactics.solvers.prices import guess_prices
from treeai._systems.tactics.solvers.table import ScoreTable

UNITS = 210
TARGETS = 150
WORTH_OF_A_PICK = 1e6

pytestmark = pytest.mark.filterwarnings("error")


def huddle(seed, legal=1.0):
    """Scores with which most units want the same targets, and the rest are scattered."""
    random = numpy.random.default_rng(seed)
    units = numpy.vstack([random.uniform(-105, -100, (UNITS - 30, 2)), random.uniform(0, 100, (30, 2))])
    scores = -numpy.linalg.norm(units[:, None] - random.uniform(0, 100, (TARGETS, 2)), axis=2)
    scores[random.random(scores.shape) > legal] = math.nan
    return scores


def rooms(seed, most):
    return numpy.random.default_rng(seed).integers(0, most + 1, TARGETS)


def picks(scores, room, limit=math.inf, current=()):
    units, targets = scores.shape
    held = dict.fromkeys(sorted(row * targets + column for row, column in current))
    cells = solve(ScoreTable([None] * units, [None] * targets, scores, [], held, range(targets), list(room), limit))
    assert len({row for row, _ in cells}) == len(cells)
    assert (numpy.bincount([column for _, column in cells], minlength=targets) <= room).all()
    return set(cells)


def best_picks(scores, room, limit=math.inf):
    targets = numpy.repeat(numpy.arange(len(room)), room)
    idling = numpy.full((len(scores), max(0, len(scores) - limit)), 2 * WORTH_OF_A_PICK)
    worth = numpy.hstack([numpy.nan_to_num(scores[:, targets] + WORTH_OF_A_PICK), idling])
    cells = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return {(row, targets[column]) for row, column in cells if column < len(targets) and worth[row, column]}


@pytest.mark.parametrize("limit", [math.inf, 20, 170])
@pytest.mark.parametrize("legal", [1, 0.3, 0.01])
@pytest.mark.parametrize("most", [1, 3, 6, 40])
def test_a_huddle_is_solved_exactly(most, legal, limit):
    scores = huddle(most, legal)
    scores[:, 0] = -500  # so that every unit has a candidate
    scores[:, 0] -= numpy.arange(UNITS) / 7
    room = rooms(1, most)
    room[0] = 2
    assert picks(scores, room, limit) == best_picks(scores, room, limit)


@pytest.mark.parametrize("seed", range(5))
def test_a_wrong_guess_changes_nothing(seed, monkeypatch):
    def wrong(costs, room):
        return guess_prices(costs, room) + numpy.random.default_rng(seed).normal(0, 10.0 ** (seed - 3), len(room))

    monkeypatch.setattr(assignment, "guess_prices", wrong)
    assert picks(huddle(seed, 0.2), rooms(seed, 4)) == best_picks(huddle(seed, 0.2), rooms(seed, 4))


@pytest.mark.parametrize("outlier", [-1, -1e18])
@pytest.mark.parametrize("room", [2, 3, 10, 100])
def test_the_solver_gets_few_more_columns_than_units_whatever_the_room(room, outlier, monkeypatch):
    widths = []

    def noting(matrix):
        widths.append(matrix.shape[1])
        return linear_sum_assignment(matrix)

    monkeypatch.setattr(assignment, "linear_sum_assignment", noting)
    scores = huddle(1)
    scores[0, 0] = outlier
    assert len(picks(scores, [room] * TARGETS)) == UNITS
    assert max(widths, default=0) < 1.6 * UNITS


@pytest.mark.parametrize("most", [3, 40])
@pytest.mark.parametrize("scale", [1e-300, 1e30, 5e305])
def test_the_size_of_the_scores_changes_nothing(scale, most):
    assert picks(huddle(2) * scale, rooms(2, most), 190) == best_picks(huddle(2), rooms(2, most), 190)


@pytest.mark.parametrize("limit", [math.inf, 150])
@pytest.mark.parametrize("most", [3, 40])
def test_huge_and_infinite_scores_leave_tiny_ones_their_say(most, limit):
    plain = huddle(3)
    mixed = plain * 1e-300
    plain[:100, 1] = mixed[:100, 1] = math.nan
    for rows, column, score, stand_in in [(9, 2, 1.7e308, 1e4), (12, 3, math.inf, 1e5), (200, 4, -1e308, -1e4)]:
        mixed[:rows, column] = score
        plain[:rows, column] = stand_in
    room = rooms(3, most).clip(min=1)
    found = picks(mixed, room, limit)
    expected = best_picks(plain, room, limit)
    assert len(found) == len(expected)
    assert sum(plain[cell] for cell in found) == pytest.approx(sum(plain[cell] for cell in expected), abs=1e-6)


@pytest.mark.parametrize("room", [1, 2, 30])
@pytest.mark.parametrize("limit", [math.inf, 100])
def test_among_equal_solutions_nobody_moves(room, limit):
    scores = numpy.random.default_rng(1).integers(0, 3, (UNITS, TARGETS)).astype(float)
    current = {(row, TARGETS - 1 - column) for row, column in picks(scores[:, ::-1], [room] * TARGETS, limit)}
    assert picks(scores, [room] * TARGETS, limit, current) == current
