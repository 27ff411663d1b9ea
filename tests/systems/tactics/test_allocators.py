"""Both allocators against the plainest statement of their rules, on small random problems."""

import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import pytest

import treeai
from tests.systems.tactics.kit import ENGAGE, enemy, load_text, records, soldier, start

ASSETS = """
{command: hit, target: any, score: "unit.scores[target.actor.number]"}
---
{command: rest, target: none, score: unit.rest}
---
unit: pawn
intents:
  Act: [{source_tag: Plain, command: hit}, {source_tag: Bonus, command: hit}, rest]
---
capacity_policy: own
rules:
  - {if: target.room == 0, capacity: blocked}
  - {if: target.room == 1, capacity: 1}
  - {if: target.room == 2, capacity: 2}
  - {if: target.room == 7, capacity: 7}
"""
ADJUSTMENT = "1 if target and target.source_tag == 'Bonus' else 0"
TIED = [0, 1, 2, -1, math.nan]
PALETTES = [TIED, [*TIED, math.inf, -math.inf], [n / 4 for n in range(-40, 40)], [1], [1, 5, *[math.nan] * 3]]
HUGE = [1.7e308, 1e308, -1e308, -1.7e308]
EXTREME_PALETTES = [HUGE, [*HUGE, math.inf, -math.inf, math.nan], [*HUGE, math.inf, 1e150, 1, 3, 1e-300, 5e-324]]


@functools.cache
def assets():
    return load_text(ASSETS)


@dataclass(frozen=True)
class Pair:
    unit: treeai.Actor
    target: treeai.Actor | None
    tag: str | None
    score: float
    current: bool


class Problem:
    """Evaluated again and again with new scores, so that some pairings are current."""

    def __init__(self, seed, allocator, units, targets, palettes=PALETTES):
        self.random = random = Random(seed)
        self.palette, self.rests = random.choice(palettes), random.random() < 0.4
        self.limit, self.bonus = random.choice([None, None, random.randint(0, units)]), random.choice([0, 0, 1])
        self.world = world = treeai.World(assets(), policy="own")
        self.units = [world.spawn(unit="pawn", squad="all") for _ in range(random.randint(1, units))]
        self.targets = [world.spawn(properties={"number": n}) for n in range(random.randint(0, targets))]
        self.pool = [(t, tag) for tag in ("Plain", "Bonus") for t in self.targets if random.random() < 0.7]
        batch = {"intent": "Act", "allocator": allocator, "keep_bonus": self.bonus, "score_adjustment": ADJUSTMENT}
        batch |= {} if self.limit is None else {"max_assignments": self.limit}
        world.shared["units"] = []
        self.session = world.tactics.open(
            world.spawn(squad="all"),
            {"batches": [batch]},
            assignee_sources=[{"From": "=shared.units"}],
            target_sources=[{"Targets": [{"actor": target.id, "source_tag": tag} for target, tag in self.pool]}],
        )
        world.shared["units"] = self.units

    def rounds(self):
        """Each time: all the candidates in the order of the pools, and those that were picked."""
        choose = self.random.choice
        for _ in range(3):
            for target in self.targets:
                target.room = choose([0, 1, 1, 2, 7, math.inf])
            for unit in self.units:
                unit.scores = [choose(self.palette) for _ in self.targets]
                unit.rest = choose(self.palette) if self.rests else math.nan
            pairs = {(pair.unit, pair.target, pair.tag): pair for pair in self.pairs()}
            self.session.evaluate()
            evaluation = self.session.evaluation
            assert evaluation.diagnostics == []
            assert "failed" not in [record.kind for record in evaluation.records]
            assigned = [record for record in evaluation.records if record.kind != "stale"]
            picked = [pairs[r.unit, r.target and r.target.actor, r.target and r.target.source_tag] for r in assigned]
            assert [record.score for record in assigned] == [pair.score for pair in picked]
            yield list(pairs.values()), picked

    def pairs(self):
        for unit, (target, tag) in itertools.product(self.units, [*self.pool, (None, None)]):
            current = unit.order is not None and (unit.order.target and unit.order.target.actor) is target
            score = (unit.scores[target.number] if target else unit.rest) + (tag == "Bonus") + self.bonus * current
            if not math.isnan(score):
                yield Pair(unit, target, tag, score, current)

    def allows(self, picks):
        load = Counter(pair.target for pair in picks if pair.target)
        is_few_enough = self.limit is None or len(picks) <= self.limit
        return is_few_enough and all(count <= target.room for target, count in load.items())


def worth(picks):
    """The count first. An infinite score outweighs any finite total, and one of each sign cancel out."""
    scores = [pair.score for pair in picks]
    total = sum(map(Fraction, filter(math.isfinite, scores)))
    return len(picks), scores.count(math.inf) - scores.count(-math.inf), total


def check_greedy(problem):
    for pairs, picked in problem.rounds():
        expected = {}
        for pair in sorted(pairs, key=lambda pair: (-pair.score, not pair.current)):
            if pair.unit not in expected and problem.allows([*expected.values(), pair]):
                expected[pair.unit] = pair
        assert picked == list(expected.values())


def test_greedy_equals_a_plain_sort_of_all_pairs(path):
    for seed in range(150):
        check_greedy(Problem(seed, "GreedyWithCapacity", units=7, targets=5))


@pytest.mark.parametrize("seed", range(10))
def test_greedy_equals_the_sort_on_problems_that_take_it_several_rounds(seed):
    check_greedy(Problem(seed, "GreedyWithCapacity", units=110, targets=90))


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("palettes", [PALETTES, EXTREME_PALETTES], ids=["usual", "extreme"])
def test_optimal_equals_brute_force_in_count_and_then_in_score(path, palettes):
    for seed in range(150):
        problem = Problem(seed, "Optimal", units=4, targets=3, palettes=palettes)
        for pairs, picked in problem.rounds():
            options = [[None, *(pair for pair in pairs if pair.unit is unit)] for unit in problem.units]
            ways = ([pair for pair in way if pair] for way in itertools.product(*options))
            assert worth(picked) == max(worth(way) for way in ways if problem.allows(way)), seed


def best_by_dynamic_programming(problem, pairs):
    """For problems too large to enumerate: the best worth for each load of the targets, a unit at a time."""
    best = {(): []}
    for unit in problem.units:
        for picks, pair in itertools.product(list(best.values()), [pair for pair in pairs if pair.unit is unit]):
            way = [*picks, pair]
            load = tuple(sorted(pair.target.number if pair.target else -1 for pair in way))
            if problem.allows(way) and (load not in best or worth(way) > worth(best[load])):
                best[load] = way
    return max(map(worth, best.values()))


def test_optimal_is_exact_when_many_units_share_a_few_roomy_targets():
    for seed in range(25):
        problem = Problem(seed, "Optimal", units=12, targets=3)
        for pairs, picked in problem.rounds():
            assert worth(picked) == best_by_dynamic_programming(problem, pairs), seed


def test_optimal_moves_nobody_for_no_gain(make, path):
    world = make(policy="single")
    for name in "abc":
        soldier(world, name), enemy(world, f"foe_{name}")
    session = start(world, {**ENGAGE, "allocator": "Optimal"})
    for _ in range(3):
        world.remove(min((unit.order.target.actor for unit in session.assignments), key=world.actors.index))
        enemy(world, None)
        session.evaluate()
        assert sorted(kind for _, kind in records(session)) == ["kept", "kept", "reissued"]


def test_a_hopeless_candidate_does_not_make_optimal_cling(make):
    world = make()
    soldier(world, "a"), enemy(world, "decoy", 1e15), enemy(world, "far", 3)
    session = start(world, {**ENGAGE, "allocator": "Optimal"})
    enemy(world, "near", 2)
    session.evaluate()
    assert str(world.actor("a").order) == "attack near"
