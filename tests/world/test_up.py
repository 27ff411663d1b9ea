"""A world with y up tells the same story as one with z up, with those axes swapped."""

import io
import random

import pytest

import treeai
import treeai.sandbox
from treeai._trace.replay.chunks import Chunker
from treeai._trace.replay.recording import RecordingReader
from treeai._world.world import systems_of

BATTLE = """
command: go
target: location
score: -distance(unit, target)
run: {MoveTo: {to: =target}}
---
unit: soldier
properties: {power: 2, health: 10}
commands: [go]
intents: {Intent.Move: go}
---
capacity_policy: single
max_assignees_per_target: 1
location_grid: 2
---
behavior_tree: marcher
blackboard: {seen: 0}
root: {sequence: [{CountActors: {into: seen, within: 9.1}}, March]}
---
behavior_tree: spawner
blackboard: {at: null}
root:
  sequence:
    - ChooseSpawnLocation: {into: at}
    - Spawn: {unit: soldier, brain: marcher, position: =at, scatter: 3}
    - wait: 1s
"""
PLAN = {"reevaluation_interval": 1, "batches": [{"intent": "Intent.Move"}]}


def placed(up, x, depth, height):
    return (x, height, depth) if up == "y" else (x, depth, height)


def battle(assets, up, **settings):
    world = treeai.World(assets, seed=3, up=up, policy="single", **settings)
    for side in ("left", "right"):
        world.spawn(side, brain="spawner", side=side)
    for squad, source in (("a", {"Grid": {"radius": 2}}), ("b", {"Ring": {"radius": 4}})):
        lead = world.spawn(squad, position=placed(up, 20, 30, 1), squad=squad)
        for number in range(4):
            world.spawn(unit="soldier", squad=squad, position=placed(up, 11 + number, 17 + number**2, number))
        world.tactics.open(lead, PLAN, assignee_sources=["SquadMembers"], target_sources=[source])
    return world


def story(world, ticks=20):
    told = []
    for _ in range(ticks):
        world.tick(0.25)
        for actor in world.actors:
            at = actor.position
            told.append((actor.id, *(round(part, 6) for part in placed(world.up, at.x, at.y, at.z))))
            told.append(([other.id for other in world.actors_near(actor, 7.3)], world.lanes.index_at(at)))
        told.append(list(world.lanes))
    return told


@pytest.fixture
def assets(load, registry):
    registry.add_plugin(treeai.sandbox)
    return load(BATTLE)


@pytest.mark.parametrize(
    ("z_up", "y_up"),
    [
        ({}, {}),
        ({"lanes": {"axis": "x"}}, {"lanes": {"axis": "x"}}),
        ({"bounds": [(5, -9), (50, 40)]}, {"bounds": [(5, -9), (50, 40)], "lanes": {"axis": "z"}}),
        ({"bounds": [(5, -9, 2), (50, 40, 2)]}, {"bounds": [(5, 2, -9), (50, 2, 40)]}),
    ],
)
def test_the_story_is_the_same_with_the_axes_swapped(assets, z_up, y_up):
    world = battle(assets, "y", **y_up)
    assert story(world) == story(battle(assets, "z", **z_up))
    assert [len(session.evaluation.records) for session in world.tactics.sessions] == [4, 4]
    assert sum(lane.left_count for lane in world.lanes) > 2


def test_a_restored_world_keeps_its_ground(assets):
    world = battle(assets, "y")
    story(world, 5)
    world.save(file := io.StringIO())
    restored = treeai.World.restore(io.StringIO(file.getvalue()), assets)
    assert restored.up == "y"
    assert story(restored) == story(world)


def test_the_replay_shows_the_same_map(assets):
    def shown(up):
        world = battle(assets, up)
        with treeai.Recorder(world, f"{up}.rec"):
            story(world)
        reader = RecordingReader(f"{up}.rec")
        chunker = Chunker(reader.header)
        [(summary, chunk)] = chunker.parts(reader.frames())
        index = chunker.about() | summary
        fields = [field for history in (chunk["world"], *chunk["actors"]) for field in history["tables"]["fields"]]
        aims = [list(order[1]) for name, _, values in fields if name == "order" for order in values if order]
        places = [
            list(one["position"]) for name, _, values in fields if name == "places" for row in values for one in row
        ]
        assert aims
        assert places
        return index["bounds"], index["extent"], aims, places, [actor["track"][1][:2] for actor in chunk["actors"]]

    assert shown("y") == shown("z")


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_query_looks_only_at_its_own_part_of_the_ground(assets, up):
    world = treeai.World(assets, up=up)
    chance = random.Random(1)
    for _ in range(300):
        world.spawn(position=placed(up, chance.random(), chance.uniform(0, 300), 0))
    assert world.actors_near(placed(up, 0, 150, 0), 3)
    [grid] = systems_of(world).runtime.space._grids.values()
    assert 0 < len(grid.around(placed(up, 0, 150, 0), 3)) < 30


def test_a_scenario_says_which_way_is_up(write, treeai_cli):
    text = """
    scenario: s
    up: y
    duration: 0
    actors: [{id: a, side: left, position: [5, 0, 35], properties: {power: 1}}]
    expect: [{at: 0, that: lane(3).left_count == 1}]
    """
    assert treeai_cli("test", write(text)).exit_code == 0
    assert treeai_cli("test", write(text.replace("up: y", "up: z"))).exit_code == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"up": "y", "lanes": {"axis": "y"}}, "lanes cannot cut y, which is up. Give x or z"),
        ({"up": "z", "lanes": {"axis": "z"}}, "lanes cannot cut z, which is up. Give x or y"),
        ({"up": "y", "bounds": [[0, 0, 0], [9, 9, 0]]}, "in both x and z"),
    ],
)
def test_a_field_that_is_off_the_ground_is_refused(assets, load, keys, message):
    with pytest.raises(treeai.AssetError, match=message):
        treeai.World(assets, **keys)
    with pytest.raises(treeai.AssetError, match=f"assets.yaml:4:.*{message}"):
        load("scenario: s\nduration: 1\n" + "".join(f"{key}: {value}\n" for key, value in keys.items()))


def test_x_cannot_be_up(assets):
    with pytest.raises(ValueError, match="up is 'y' or 'z', not 'x'"):
        treeai.World(assets, up="x")
