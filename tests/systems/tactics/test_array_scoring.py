"""Scoring pairs one at a time and all at once must not differ in anything that can be seen."""

import json
import math
import os
from random import Random

import pytest

import treeai
from tests.systems.tactics.kit import load_text
from treeai._systems.tactics.pipeline import array_scoring

SEEDS = 3000 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 200
VALUES = {
    "small": [0, 1, 2, 3, -1, -7],
    "real": [0.0, -0.0, 0.5, -2.25, 0.1, 3.0, 1e-200, 1e200],
    "mixed": [0, 2, -3, 0.5, 2.0, True],
    "flag": [True, False],
    "wide": [127, 181, 2**14 - 1, -(2**15), 2**26 + 1, 2**31, -(2**30)],
    "rare": [1, 0, 2.5],  # half of the actors lack it
    "wild": [math.inf, -math.inf, math.nan, 1.0, 0.0],
    "huge": [2**53, 2**53 + 1, -(2**63), 10**30, 10**400, 1],
    "text": ["a", "b", "", "1", None, 1],
}
WEIGHTS = [8, 6, 4, 3, 3, 2, 2, 0.4, 0.4]
OTHER_NUMBERS = ["0", "1", "2", "0.5", "-3", "true", "variant", "shared.factor", "has_tag(target, 'Boss')"]
PAIRWISE = ["distance(unit, target)", "distance(target, unit.position + [1, 0])", "distance(unit, target.actor)"]
PAIRWISE += ["chebyshev(unit, target)", "manhattan(target, unit)", "sum([distance(p, target) for p in [unit, [1, 1]]])"]
EQUATED = [("unit.team", "target.team"), ("unit.text", "target.text"), ("unit", "target"), ("unit.foe", "target.actor")]
OPERATORS = ["+", "+", "-", "-", "*", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!=", "and", "and", "or", "or"]
FORMS = [
    *(f"({{}} {op} {{}})" for op in OPERATORS),
    *("(-{})", "(+{})", "(not {})", "({} ** 2)", "({} if {} else {})", "({} if {} else {})", "({} < {} <= {})"),
    *("({} and {} or {})", "abs({})", "sqrt({})", "min({}, {})", "max({}, {}, {})", "clamp({}, {}, {})", "floor({})"),
    *("lerp({}, {}, {})", "sum([k * {} for k in [1, 2] if k > {}])"),
]


def expression(random, depth):
    if depth and random.random() < 0.85:
        form = random.choice(FORMS)
        return form.format(*(expression(random, depth - 1) for _ in range(form.count("{}"))))
    roll = random.random()
    if roll < 0.7:
        return f"{random.choice(['unit', 'target'])}.{random.choices(list(VALUES), WEIGHTS)[0]}"
    if roll < 0.8:
        return random.choice(PAIRWISE)
    if roll < 0.86:
        return f"({random.choice([' == ', ' != ']).join(random.choice(EQUATED))})"
    return random.choice(OTHER_NUMBERS)


def rules(random, **chances):
    return {key: expression(random, random.randint(1, 3)) for key, odds in chances.items() if random.random() < odds}


def random_assets(random):
    commands = [
        {"command": name, "target": random.choice(targets), **rules(random, can_obey=0.2, valid_target=0.5, score=0.9)}
        for name, targets in (("first", ["actor", "any"]), ("second", ["any", "any", "location", "none"]))
    ]
    mappings = [
        {"source_tag": "B", "command": "second", "variant": 2},
        {"if": "unit.flag", "command": "first"},
        "second",
    ]
    batches = [
        {
            "intent": "Act",
            "allocator": allocator,
            "keep_bonus": random.choice([0, 0.5]),
            **rules(random, score_adjustment=0.5),
        }
        for allocator in random.choices(["GreedyWithCapacity", "Optimal"], [3, 1], k=random.randint(1, 2))
    ]
    others = [
        {"unit": "pawn", "intents": {"Act": mappings}},
        {"capacity_policy": "some", "max_assignees_per_target": random.choice([1, 2, "unlimited"])},
        {"plan": "random", "batches": batches},
    ]
    try:
        return load_text("\n---\n".join(json.dumps(asset, indent=1) for asset in [*commands, *others]))
    except treeai.AssetError:  # a part without names, such as 1 / 0, is worked out and refused at load
        return random_assets(random)


def shuffle(world, random):
    dimensions = random.choice([[2], [2], [3], [2, 3]])
    for actor in world.actors:
        actor.position = [random.choice([0, 1, 2, 0.1, -3.7]) for _ in range(random.choice(dimensions))]
        actor.team, actor.tags = random.choice(["red", "blue", None]), random.choice([[], ["Boss"]])
        actor.foe = random.choice([None, *world.actors])
        for name, values in VALUES.items():
            if name != "rare" or random.random() < 0.4:
                setattr(actor, name, random.choice(values))


def evaluations(assets, seed):
    random, world = Random(seed), treeai.World(assets, policy="some")
    for number in range(9):
        world.spawn(unit="pawn" if number < 6 else None, squad="all")
    world.shared["factor"] = random.choice([2, 0.25, 0])
    shuffle(world, random)
    listed = [{"position": [1, 1]}, {"actor": "actor_8", "position": [2, 0]}, {"actor": "actor_9"}]
    sources = ["Actors", {"Targets": listed, "source_tag": random.choice(["A", "B"])}]
    session = world.tactics.open("pawn_1", "random", assignee_sources=["SquadMembers"], target_sources=sources)
    first = session.evaluation.to_dict(None)
    shuffle(world, random)
    session.evaluate()
    return [first, session.evaluation.to_dict(None)]


@pytest.mark.slow
def test_both_paths_give_the_same_assignments_scores_reasons_and_diagnostics(monkeypatch):
    was_vectorised, score_all, assigning = [], array_scoring.score_all, 0

    def counted(*arguments):
        rejections = score_all(*arguments)
        was_vectorised.append(rejections is not None)
        return rejections

    monkeypatch.setattr(array_scoring, "score_all", counted)
    for seed in range(SEEDS):
        assets, results = random_assets(Random(seed)), []
        for threshold in (10**9, 0):
            monkeypatch.setattr("treeai._systems.tactics.pipeline.pairing.VECTOR_FROM", threshold)
            results.append(evaluations(assets, seed))
        for one_at_a_time, at_once in zip(*results, strict=True):
            for key in one_at_a_time:
                assert json.dumps(at_once[key]) == json.dumps(one_at_a_time[key]), (seed, key)
        assigning += bool(results[0][0]["records"])
    assert sum(was_vectorised) > 0.6 * len(was_vectorised) > SEEDS
    assert assigning > 0.6 * SEEDS
