import random

import pytest
from scipy import stats

from treeai._scenarios.sweep.intervals import Tally


def tally_of(values):
    tally = Tally()
    for value in values:
        tally.add(value)
    return tally


@pytest.mark.parametrize("count", [2, 5, 300])
def test_a_mean_has_students_interval(count):
    generator = random.Random(count)
    values = [generator.gauss(1e6, 3) for _ in range(count)]
    wanted = stats.ttest_1samp(values, 0).confidence_interval()
    assert tally_of(values).mean()[1:3] == pytest.approx(tuple(wanted), abs=1e-6)


@pytest.mark.parametrize(("wins", "count"), [(0, 10), (10, 10), (1, 1), (137, 500)])
def test_a_rate_has_wilsons_interval(wins, count):
    wanted = stats.binomtest(wins, count).proportion_ci(method="wilson")
    assert tally_of(n < wins for n in range(count)).rate()[:3] == pytest.approx((wins / count, *wanted))


def test_one_run_has_no_interval_and_proves_nothing():
    assert tally_of([5]).mean() == (5, None, None, 1)
    assert not tally_of([5]).mean().excludes_zero


def test_three_lucky_seeds_are_no_difference_in_rates():
    assert not tally_of([1, 1, 1]).rate_difference().excludes_zero
    assert tally_of([1] * 10).rate_difference().excludes_zero


def test_the_interval_of_a_difference_in_rates_holds_the_truth_95_times_in_100():
    generator = random.Random(0)
    samples = (generator.choices([1, -1, 0], [0.25, 0.1, 0.65], k=100) for _ in range(1000))
    estimates = [tally_of(sample).rate_difference() for sample in samples]
    assert 930 <= sum(estimate.low <= 0.15 <= estimate.high for estimate in estimates) <= 975
