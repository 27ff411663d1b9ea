"""Compiled loops and the shortcut for plain batches must give just what the reference gives."""

import json
from collections import Counter
from contextlib import suppress
from random import Random
from types import SimpleNamespace

import pytest

import treeai
from tests.systems.tactics.kit import ENGAGE, enemy, soldier, start
from tests.systems.tactics.test_array_scoring import SEEDS, shuffle
from treeai._systems.tactics.definitions.loops import Loop, Source
from treeai._systems.tactics.pipeline import batches, deciding, pairing

CHECKS = [
    "distance(unit, target) < 3",
    "has_tag(target, 'Boss') and distance(unit, target) <= 3 and calm(unit, target)",
    "distance(target, unit) < 2.5 and unit.rare",
    "unit.flag or distance(unit, target) > 2",
]
SCORES = [
    "-distance(unit, target)",
    "calm(unit, target)",
    "0",
    "target.position.x - distance(unit, target)",
    "unit.wild",
]
BATCH_KEYS = {
    "keep_bonus": [0.5, 3, -1],
    "max_assignments": [1, 3],
    "commit_for": [1, 3],
    "score_adjustment": ["abs(target.position.y)"],
    "assignee_filters": [[{"Tags": {"any": ["Boss"]}}], [{"where": "unit.rare"}]],
}
TARGET_FILTERS = [{"Tags": {"none": ["Boss"]}}, {"where": "target.position.x > 0"}, {"where": "target.rare"}]
PATTERNS = [
    {"Grid": {"radius": 1, "follow": True}},
    {"Ring": {"radius": 2, "count": 5}},
    {"Formation": {"shape": "wedge", "spacing": 0.3}},
    {"Formation": {"spacing": 2}},
    {"Actors": {}},
    {"Actors": {"where": "candidate.position.x > 0"}},
]
TESTS = [
    {"where": "candidate.position.x < 1"},
    {"score": "abs(candidate.position.z) - distance(candidate, context)"},
    {"where": "distance([1, 1], candidate.position) < 4", "score": "candidate.position.y"},
    {"score": "calm(candidate, 2)"},
    {"score": "1 / candidate.position.x"},
]


def random_assets(random):
    registry = treeai.Registry()
    registry.function(name="calm", pure=True)(lambda a, b: len(f"{a}{b}") % 3)

    def command(name, target):
        check = {"valid_target": random.choice(CHECKS)} if random.random() < 0.5 else {}
        if random.random() < 0.3:
            check["can_obey"] = random.choice(["variant == 0", "unit.position.x < 2", "unit.rare or true"])
        return {"command": name, "target": target, "score": random.choice(SCORES), **check}

    def batch():
        keys = {key: random.choice(values) for key, values in BATCH_KEYS.items() if random.random() < 0.3}
        allowed = [*random.choice(["A", "A", "B", "B", "AB", "C"])]
        intent = random.choice(["Act", "Act", "Act", "Rest"])
        filters = [{"SourceTag": {"allowed": allowed}}]
        if random.random() < 0.3:
            filters.insert(random.randrange(2), random.choice(TARGET_FILTERS))
        return {"intent": intent, "target_filters": filters, **keys}

    policy = {
        "capacity_policy": "some",
        "max_assignees_per_target": random.choice([1, 2, "unlimited", "=target.small", "=ceil(target.position.x)"]),
        "per": random.choice([[], [], ["team"], ["intent"]]),
        "rules": [{"if": random.choice(["target.actor == null", "has_tag(target, 'Boss')"]), "capacity": 1}],
    }
    assets = [
        command("first", "any"),
        command("second", random.choice(["any", "actor", "location"])),
        {"command": "rest", "target": "none"},
        {"unit": "one", "intents": {"Act": "first", "Rest": [{"source_tag": "B", "command": "rest"}, "first"]}},
        {"unit": "two", "intents": {"Act": [{"source_tag": "A", "command": "second"}], "Rest": "rest"}},
        policy,
        {"plan": "random", "batches": [batch() for _ in range(random.randint(1, 3))]},
    ]
    return treeai.load_text({"a.yaml": "\n---\n".join(json.dumps(one, indent=1) for one in assets)}, registry=registry)


def random_source(random, tag):
    source = random.choice(PATTERNS)
    if random.random() < 0.4:
        pick = random.choice(["all", {"best": 2}, {"random_of_best": 3}])
        source = {"Query": {"generate": source, "tests": random.sample(TESTS, 2), "pick": pick}}
    return source | {"source_tag": tag}


def story(assets, seed):
    random = Random(seed)
    world = treeai.World(assets, policy="some", up=random.choice("zzy"))
    for number in range(10):
        body = random.choice([None, SimpleNamespace(position=(0, 0))])
        world.spawn(f"n{number}", unit=random.choice(["one", "two"]), squad="ab"[number % 2], body=body)
    shuffle(world, random)
    sessions = [
        world.tactics.open(
            context,
            "random",
            assignee_sources=["SquadMembers"],
            target_sources=[random_source(random, tag) for tag in "AB"],
        )
        for context in ("n0", "n1")
    ]
    told = []
    for _ in range(4):
        world.tick(0.5)
        told += [json.dumps(session.evaluation.to_dict(None), indent=1) for session in sessions]
        if random.random() < 0.5:
            shuffle(world, random)
        if random.random() < 0.4:
            with suppress(treeai.OrderError):
                how = random.choice([{"priority": 1}, {"locked": True}, {"queue": True}, {}])
                world.give_order(f"n{random.randrange(10)}", "rest", **how)
    return told


@pytest.mark.slow
@pytest.mark.parametrize("threshold", [1000, 10])
def test_the_shortcuts_change_nothing(monkeypatch, threshold):
    run_plainly = deciding.run_plainly
    taken = Counter()

    def counted(*arguments):
        picks = run_plainly(*arguments)
        taken[bool(picks)] += 1
        return picks

    for seed in range(SEEDS // 5):
        assets = random_assets(Random(seed))
        with monkeypatch.context() as patch:
            patch.setattr(deciding, "run_plainly", counted)
            patch.setattr(pairing, "VECTOR_FROM", threshold)
            quick = story(assets, seed)
        with monkeypatch.context() as patch:
            patch.setattr(deciding, "run_plainly", lambda *arguments: None)
            patch.setattr(batches, "pair_plainly", lambda *arguments: None)
            patch.setattr(Loop, "run", lambda *arguments: None)
            assert quick == story(assets, seed), seed
    assert threshold < 1000 or taken[True] > SEEDS // 4


def test_a_large_batch_asks_python_only_about_the_pairs_in_reach(make, registry):
    asked = []
    registry.function(name="threat", pure=True)(lambda unit, target: asked.append(target) or 0)
    rules = "target: actor, valid_target: 'distance(unit, target) < 1', score: 'threat(unit, target)'"
    world = make(f"{{command: jab, {rules}}}\n---\n{{unit: boxer, intents: {{Intent.Engage: jab}}}}")
    for x in range(50):
        soldier(world, f"s{x}", 5 * x, unit="boxer")
        enemy(world, f"e{x}", 5 * x)
    assert [order.target.id for order in start(world).assignments.values()] == [f"e{x}" for x in range(50)]
    assert len(asked) == 50


def test_an_allocator_can_be_asked_about_no_units_and_targets_that_share_their_room(make):
    world = make()
    enemy(world, "e")
    enemy(world, "f")
    targets = [{"Actors": {}, "source_tag": tag} for tag in "AB"]
    assert start(world, ENGAGE | {"allocator": "Optimal"}, targets=targets).evaluation.diagnostics == []


def test_sessions_from_python_that_are_alike_share_their_code_until_a_reload(make, write, monkeypatch):
    written = []
    function = Source.function
    monkeypatch.setattr(Source, "function", lambda *arguments: written.append(1) or function(*arguments))
    world = make("{plan: named, batches: [intent: Intent.Engage]}")
    soldier(world, "s")
    enemy(world, "e")

    def order():
        sources = {
            "assignee_sources": ["SquadMembers"],
            "target_sources": [{"Actors": {"where": "candidate.id == 'e'"}}],
        }
        session = world.tactics.open("lead", "named", **sources)
        text = str(world.actor("s").order)
        session.close()
        return text

    assert [order(), order(), order()] == ["attack e"] * 3
    assert len(written) == 2  # the source's `where`, and the command's rules
    write("{plan: named, batches: [intent: Intent.Hold]}")
    world.reload()
    assert order() == "hold"
