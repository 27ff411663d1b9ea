"""A query may leave out what its first test would drop, and makes a pattern's points only as it tests them."""

import io
import math
from random import Random
from types import SimpleNamespace

import pytest

import treeai
from tests.systems.tactics.kit import MOVE, enemy, soldier, start
from treeai._core.actors.spatial import SpatialIndex
from treeai._systems.tactics.sources import query
from treeai._systems.tactics.sources.places import Points

NARROWED = [
    "distance(candidate, context) < 5",
    "distance(context, candidate) <= 5",
    "5 > distance(self, candidate)",
    "context.reach >= distance(candidate, self) and candidate.health > 1",
    "(distance(candidate, context) < context.reach * 2 and candidate.health) and candidate.health < 3",
    "distance(candidate, context) < context.missing",
]
LEFT_WHOLE = [
    "distance(candidate, context) > 5",
    "5 < distance(candidate, context)",
    "distance(candidate, context) == 5",
    "2 < distance(candidate, context) < 5",
    "distance(candidate, context) < 5 or candidate.health > 1",
    "not distance(candidate, context) < 5",
    "distance(candidate, context) < candidate.health * 3",
    "distance(candidate, [3, 3]) < 5",
    "distance(candidate, context) < random(9)",
    "1 / candidate.health > 0 and distance(candidate, context) < 5",
]


def outcome(session):
    data = session.evaluation.to_dict(None)
    return data["target_sources"], data["records"], data["diagnostics"]


@pytest.mark.parametrize("where", [*NARROWED, *LEFT_WHOLE])
def test_a_narrowed_query_gives_what_the_whole_one_does(make, monkeypatch, where):
    narrowing = query.narrowing
    used = []

    def noted(*arguments):
        used.append(narrowing(*arguments))
        return used[-1]

    def outcomes():
        random = Random(1)
        world = make()
        soldier(world, "s")
        for number in range(40):
            body = SimpleNamespace(position=(0, 0)) if number % 2 else None
            world.spawn(team=random.choice(["red", "blue"]), body=body, properties={"health": number % 4})
        tests = [{"where": where, "score": "candidate.health"}]
        source = {"Query": {"generate": {"Actors": {"team": "other"}}, "tests": tests}}
        world.actor("lead").reach = 1
        session = start(world, targets=[source])
        for reach in (5, 0, 2.5, -1, True, math.inf, math.nan, 10**400, None, "far"):
            world.actor("lead").reach = reach
            for actor in world.actors:
                actor.position = [random.randint(-5, 5) for _ in range(random.choice([2, 2, 3]))]
            session.evaluate()
            yield outcome(session)

    monkeypatch.setattr(query, "narrowing", noted)
    narrowed = list(outcomes())
    monkeypatch.setattr(query, "narrowing", lambda generate, where: None)
    assert narrowed == list(outcomes())
    assert {bool(found) for found in used} == {where in NARROWED}


def test_a_narrowed_query_tests_only_those_who_are_near(make, registry, monkeypatch):
    tested = []
    registry.function(name="looked_at", pure=True)(lambda candidate: tested.append(candidate.id) or True)
    world = make()
    for x in range(1, 100):
        enemy(world, f"e{x}", x)
    near = "distance(candidate, self) < 3"
    asked = []
    search = SpatialIndex.near
    monkeypatch.setattr(SpatialIndex, "near", lambda *arguments: asked.append(arguments[2]) or search(*arguments))
    start(world, targets=[{"Query": {"generate": "Actors", "tests": [{"where": f"{near} and looked_at(candidate)"}]}}])
    assert (asked, tested) == ([3], ["e1", "e2"])


def positions(session):
    return [tuple(target["position"]) for target in session.evaluation.to_dict()["targets"]]


@pytest.mark.parametrize(
    ("pattern", "points"),
    [
        ({"Grid": {"radius": 4, "spacing": 2}}, [(x, y) for y in range(-4, 5, 2) for x in range(-4, 5, 2)]),
        ({"Grid": {"radius": 0, "around": [7, 7]}}, [(7, 7)]),
        ({"Ring": {"radius": 2, "count": 4}}, [(2, 0), (0, 2), (-2, 0), (0, -2)]),
    ],
)
@pytest.mark.parametrize("pick", ["all", {"best": 3}])
def test_a_pattern_tested_bit_by_bit_keeps_its_centre_and_its_order_through_a_save(make, pattern, points, pick):
    world = make()
    soldier(world, "s")
    tests = [{"score": "-abs(candidate.position.x - 1)"}]
    source = {"Query": {"generate": pattern, "tests": tests, "pick": pick, "budget": 3}}
    session = start(world, MOVE, targets=[source], interval=0)
    world.actor("lead").position = (50, 50)
    for _ in range(math.ceil(len(points) / 3) - 1):
        file = io.StringIO()
        world.save(file)
        file.seek(0)
        world = treeai.World.restore(file, world.assets)
        world.tick(1)
        session = world.tactics.session("lead")
    ranked = sorted(points, key=lambda point: abs(point[0] - 1))
    assert positions(session) == ranked[: None if pick == "all" else 3]


@pytest.mark.parametrize("pattern", [{"Grid": {"radius": 100}}, {"Ring": {"radius": 9, "count": 50_000}}])
def test_a_query_makes_no_more_points_in_a_tick_than_its_budget(make, monkeypatch, pattern):
    made = []
    places = Points.places
    monkeypatch.setattr(Points, "places", lambda self, indices: made.extend(indices) or places(self, indices))
    world = make()
    start(world, MOVE, targets=[{"Query": {"generate": pattern, "budget": 10}}])
    world.tick(1)
    assert made == list(range(20))
