"""How a formation turns."""

import pytest

import treeai
from tests.systems.tactics.kit import restored

ASSETS = """
{command: stand, target: location, score: "-distance(unit, target) ** 2"}
---
{unit: soldier, intents: {Stand: stand}}
---
behavior_tree: bearer
blackboard: {goal: [0, 100], shape: line}
root:
  RunTacticalAssignmentPlan:
    inline_plan: {reevaluation_interval: 0.2s, batches: [{intent: Stand, allocator: Optimal, keep_bonus: 50}]}
    assignee_sources: [SquadMembers]
    target_sources: [{Formation: {shape: =shape, spacing: 2, facing: =goal}}]
"""


def formed(load, shape, count):
    world = treeai.World(load(ASSETS))
    world.spawn("flag", brain="bearer", squad="one", blackboard={"shape": shape})
    for number in range(count):
        world.spawn(unit="soldier", squad="one", position=(2 * number - count, 0))
    march(world)
    return world


def march(world):
    """Where the units stand once they are in their slots."""
    for _ in range(5):
        world.tick(0.1)
        for unit in world.actors[1:]:
            unit.position = unit.order.target.position
    return [(round(unit.position.x, 6), round(unit.position.y, 6)) for unit in world.actors[1:]]


@pytest.mark.parametrize(("shape", "count"), [("line", 6), ("line", 5), ("wedge", 5), ("circle", 6)])
def test_no_unit_changes_sides_in_an_about_face(load, shape, count):
    world = formed(load, shape, count)
    before = march(world)
    world.actor("flag").brain.blackboard["goal"] = [0, -100]
    after = march(world)
    assert [x for x, _ in after] == [x for x, _ in before]
    assert [y for _, y in after] == [-y if shape == "wedge" else y for _, y in before]
    assert march(restored(world)) == after


@pytest.mark.parametrize("place", [(0, 100), (0.3, 100), (0, 100.5)])
def test_it_keeps_its_heading_at_the_point_that_it_faces(load, place):
    world = formed(load, "wedge", 5)
    before = march(world)
    world.actor("flag").position = place
    assert march(world) == [(round(x + place[0], 6), round(y + place[1], 6)) for x, y in before]


def test_it_turns_again_when_it_is_given_another_point(load):
    world = formed(load, "column", 3)
    flag = world.actor("flag")
    flag.position = (0, 100)
    march(world)
    flag.brain.blackboard["goal"] = [50, 100]
    assert sorted(march(world)) == [(-4, 100), (-2, 100), (0, 100)]


def test_one_that_starts_at_the_point_that_it_faces_keeps_its_leader_s_heading(load):
    world = formed(load, "column", 3)
    world.actor("flag").position = (0, 100)
    before = march(world)
    world = restored(world)
    world.actor("flag").brain.restart()
    assert sorted(march(world)) == sorted(before)
