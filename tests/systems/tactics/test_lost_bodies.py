"""A body that has no position spoils nobody else's queries or orders."""

import math
from types import SimpleNamespace

import numpy
import pytest

from tests.systems.tactics.kit import enemy, orders, soldier, start

LOSSES = {
    "nan": lambda body: setattr(body, "position", (math.nan, 0)),
    "nan height": lambda body: setattr(body, "position", (0, 0, math.nan)),
    "nan array": lambda body: setattr(body, "position", numpy.array([0, math.nan])),
    "infinite": lambda body: setattr(body, "position", (0, -math.inf)),
    "none": lambda body: setattr(body, "position", None),
    "empty": lambda body: setattr(body, "position", ()),
    "deleted": lambda body: delattr(body, "position"),
}


@pytest.fixture(params=LOSSES)
def lose(request):
    return LOSSES[request.param]


@pytest.mark.parametrize("index_bodies", [False, True])
def test_it_is_left_out_of_queries_with_one_warning_until_it_is_back(make, lose, index_bodies):
    world = make(index_bodies=index_bodies)
    everyone = [world.actor("lead"), *(enemy(world, id, 1, body=SimpleNamespace()) for id in ("ghost", "orc"))]
    lead, ghost, orc = everyone
    assert world.actors_near(lead, 5) == everyone
    lose(ghost.body)
    for radius in (5, 50, math.inf):
        assert world.actors_near(lead, radius) == [lead, orc]
        world.tick(1)
    [warning] = world.diagnostics
    assert "'ghost'" in warning.message
    ghost.body.position = (1, 0)
    assert world.actors_near(lead, 5) == everyone


@pytest.mark.parametrize("source", [{"team": "other"}, {"team": "other", "within": 20}], ids=["any", "near"])
def test_a_plan_goes_on_with_the_other_targets(make, path, lose, source):
    world = make()
    soldier(world, "s")
    lose(enemy(world, "ghost", 1, body=SimpleNamespace()).body)
    enemy(world, "orc", 9)
    start(world, targets=[{"Actors": source}])
    for _ in range(3):
        world.tick(1)
    assert orders(world) == {"s": "attack orc"}
    [warning] = world.diagnostics
    assert "ghost" in warning.message


def test_a_plan_goes_on_with_the_other_units(make, path, lose):
    world = make()
    lose(soldier(world, "ghost", body=SimpleNamespace()).body)
    soldier(world, "s")
    enemy(world, "orc", 9)
    start(world)
    world.tick(1)
    assert orders(world) == {"s": "attack orc"}
    [warning] = world.diagnostics
    assert "ghost" in warning.message


def test_its_lane_report_fails_by_name_and_the_others_are_made(make, lose):
    world = make(on_error="fail")
    ghost = soldier(world, "ghost", side="left", body=SimpleNamespace(), properties={"power": 5})
    soldier(world, "s", side="left", properties={"power": 2})
    world.tick(5)
    lose(ghost.body)
    world.actor("s").power = 3
    world.tick(5)
    assert sum(lane.left_power for lane in world.lanes) == 3
    [error] = world.diagnostics
    assert "ghost" in error.message


def test_it_can_be_removed(make, lose):
    world = make()
    ghost = enemy(world, "ghost", body=SimpleNamespace(), side="right")
    world.tick(1)
    lose(ghost.body)
    world.remove(ghost)
    assert world.actors_near((0, 0), 5) == world.actors == [world.actor("lead")]
