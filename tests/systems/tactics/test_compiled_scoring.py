"""A small batch is scored by compiled loops, and its reasons are worded later. Neither may show."""

import json
from random import Random
from types import SimpleNamespace

import pytest

import treeai
from tests.systems.tactics.kit import ENGAGE, enemy, soldier, start
from tests.systems.tactics.test_array_scoring import SEEDS, random_assets, shuffle
from treeai._systems.tactics.definitions.loops import Loop
from treeai._systems.tactics.pipeline import compiled_scoring, pairing
from treeai._systems.tactics.pipeline.scoring import Scorer

BODIES = [lambda: None, lambda: SimpleNamespace(position=(0, 0))]


def battle(assets, seed):
    """Two sessions that share their targets, among actors of which some have bodies."""
    random = Random(seed)
    world = treeai.World(assets, policy="some")
    for number in range(11):
        squad = "ab"[number % 2]
        world.spawn(f"n{number}", unit="pawn" if number < 8 else None, squad=squad, body=random.choice(BODIES)())
    world.shared["factor"] = random.choice([2, 0.25, 0])
    shuffle(world, random)
    listed = [{"position": [1, 1]}, {"actor": "n9", "position": [2, 0]}, {"actor": "n10"}]
    sources = ["Actors", {"Targets": listed, "source_tag": random.choice(["A", "B"])}][: random.choice([1, 2])]
    sessions = [
        world.tactics.open(context, "random", assignee_sources=["SquadMembers"], target_sources=sources)
        for context in ("n0", "n1")
    ]
    return world, sessions, random


def evaluations(assets, seed):
    """Each evaluation in turn, before anything has changed since it ran."""
    world, sessions, random = battle(assets, seed)
    yield sessions[1].evaluation
    for turn in range(3):
        shuffle(world, random)
        for actor in world.actors:
            if actor.body is not None and random.random() < 0.5:
                actor.body.position = [int(axis) for axis in actor.position]
        if turn == 1:
            world.remove(f"n{random.randrange(2, 9)}")
        for session in sessions:
            session.evaluate()
            yield session.evaluation
    for actor in world.actors:
        actor.squad = None
    world.close()


def text(evaluation):
    data = evaluation.to_dict(None)
    return json.dumps([data, [evaluation.explain(unit) for unit in data["units"]]], indent=1)


@pytest.mark.slow
def test_the_loops_the_arrays_and_the_reference_agree(monkeypatch):
    run = Loop.run
    settled = []

    def counted(*arguments):
        result = run(*arguments)
        settled.append(isinstance(result, bool) and bool(arguments[-1]))
        return result

    def refusing(*arguments):
        return None

    for seed in range(SEEDS // 2):
        assets = random_assets(Random(seed))
        results = []
        for small_scorer, threshold in ((refusing, 10**9), (counted, 10**9), (refusing, 0)):
            monkeypatch.setattr(Loop, "run", small_scorer)
            monkeypatch.setattr(pairing, "VECTOR_FROM", threshold)
            results.append(list(map(text, evaluations(assets, seed))))
        assert results[1] == results[0], seed
        assert results[2] == results[0], seed
    assert sum(settled) > 0.1 * len(settled) > SEEDS


@pytest.mark.slow
def test_an_evaluation_reads_the_same_after_everything_has_changed(path):
    idle = 0
    for seed in range(SEEDS // 4):
        assets = random_assets(Random(seed))
        at_once = list(map(text, evaluations(assets, seed)))
        kept = list(evaluations(assets, seed))
        assert list(map(text, kept)) == at_once, seed
        idle += any(", where " in story for story in at_once)
    assert idle > SEEDS // 16


@pytest.mark.parametrize("has_body", [False, True])
@pytest.mark.parametrize(
    ("batch", "reason"),
    [
        ({"assignee_filters": [{"where": "len(unit.pack) > 1"}]}, "len(unit.pack) is 1"),
        ({"assignee_filters": [{"where": "'axe' in unit.pack"}]}, "unit.pack is ['rope']"),
        ({"assignee_filters": [{"where": "unit.position.x > 5"}]}, "unit.position.x is 2"),
        ({"assignee_filters": [{"Tags": {"any": ["Role.Ranged"]}}]}, "its tags are [Role.Melee]"),
        ({"score_adjustment": "unit.pack"}, "unit.pack is ['rope']"),
    ],
)
def test_a_reason_shows_the_values_of_its_moment(make, batch, reason, has_body):
    world = make()
    body = SimpleNamespace(position=[2, 0]) if has_body else None
    unit = soldier(world, "s", 2, properties={"pack": ["rope"]}, body=body)
    enemy(world, "e")
    session = start(world, ENGAGE | batch)
    unit.pack.append("axe")
    unit.position = (9, 0)
    unit.tags |= ["Role.Ranged"]
    world.remove(unit)
    assert reason in session.evaluation.why("s").reason


def test_a_small_batch_of_pure_rules_asks_the_reference_nothing(make, monkeypatch):
    asked = []
    score = Scorer.score
    monkeypatch.setattr(Scorer, "score", lambda scorer, unit: asked.append(unit) or score(scorer, unit))
    world = make()
    for x in range(8):
        soldier(world, f"s{x}", x)
        enemy(world, f"e{x}", x)
    assert len(start(world).assignments) == 8
    assert asked == []


def test_a_mistake_in_the_written_function_is_not_hidden(make, monkeypatch):
    monkeypatch.setattr(compiled_scoring, "_TEMPLATE", compiled_scoring._TEMPLATE.replace("row * width", "misspelled"))
    world = make()
    soldier(world, "s")
    enemy(world, "e")
    with pytest.raises(NameError, match="misspelled"):
        start(world)


def test_each_of_many_sessions_remembers_who_else_held_their_one_target(make):
    world = make("capacity_policy: crowd\nmax_assignees_per_target: 25", policy="crowd")
    enemy(world, "boss")
    random = Random(1)
    sessions = {}
    seen = []
    for _ in range(300):
        squad = f"q{random.randrange(40)}"
        if squad in sessions and random.random() < 0.3:
            sessions.pop(squad).close()
            continue
        others = {id: 1 for id, session in sessions.items() if session.assignments and id != squad}
        if squad in sessions:
            sessions[squad].evaluate()
        else:
            sessions[squad] = start(world, context=world.actor(squad) or soldier(world, squad, squad=squad))
        seen.append((sessions[squad].evaluation, squad, others))
        assert world.tactics.claims("boss") == min(len(others) + 1, 25)
    for evaluation, squad, others in seen:
        assert evaluation.to_dict()["capacity"][0]["others"] == others
        if len(others) == 25:
            reason = evaluation.why(squad).reason
            assert reason.startswith("boss is full (25 of 25, 1 held by squad q")
            assert reason.endswith(", 17 by others)")
    assert {len(others) == 25 for _, _, others in seen} == {True, False}
