import re
from pathlib import Path

import pytest

import treeai
import treeai.sandbox
from treeai import Status


@pytest.fixture
def start(load, registry, engine):
    """A world with the actor `npc`, whose brain is the given node."""
    registry.add_plugin("treeai.sandbox")

    def start(node, properties=None, **keys):
        assets = load(f"behavior_tree: t\nblackboard: {{out: null}}\nroot: {node}\n---\nunit: imp")
        world = treeai.World(assets, engine=engine, seed=1)
        return world, world.spawn("npc", brain="t", properties=properties, **keys)

    return start


def run(world, ticks, dt=1):
    for _ in range(ticks):
        world.tick(dt)


def test_the_sandbox_uses_only_the_public_api():
    source = "".join(file.read_text(encoding="utf-8") for file in Path(treeai.sandbox.__file__).parent.glob("*.py"))
    assert not re.findall(r"treeai\._\w+|(?:ctx|world|actor|lanes)\._\w+", source)
    assert treeai.sandbox.__all__ == ["Sandbox", "register"]


def test_move_to_walks_at_its_speed_and_stops_within_reach(start):
    world, npc = start("{MoveTo: {to: [6, 8], within: 2.5}}", {"speed": 5})
    run(world, 1)
    assert (npc.position, npc.brain.status) == ((3, 4), Status.RUNNING)
    run(world, 1)
    assert (npc.position, npc.brain.status) == ((4.5, 6), Status.SUCCESS)


def test_move_to_follows_an_actor_and_fails_when_it_is_removed(start):
    world, npc = start("{MoveTo: {to: prey}}", {"speed": 1})
    prey = world.spawn("prey", position=(9, 0))
    run(world, 1)
    prey.position = (1, 9)
    run(world, 1)
    assert npc.position == (1, 1)
    world.remove(prey)
    run(world, 1)
    assert npc.brain.status is Status.FAILURE


@pytest.mark.parametrize(("x", "status"), [(1, Status.SUCCESS), (5, Status.FAILURE)])
def test_a_stationary_actor_reaches_only_what_is_near(start, x, status):
    world, npc = start(f"{{MoveTo: {{to: [{x}, 0], within: 2}}}}", {"speed": 0})
    run(world, 1)
    assert (npc.position, npc.brain.status) == ((0, 0), status)


def test_a_bad_property_is_a_located_error(start):
    world, _ = start("{MoveTo: {to: [5, 0]}}", {"speed": "fast"})
    with pytest.raises(treeai.RunError, match=r"assets.yaml:3.*speed must be a number"):
        run(world, 1)


def test_walking_into_range_is_always_near_enough_to_strike(start):
    world, npc = start("{sequence: [{MoveTo: {to: foe, within: 1.3}}, {Attack: {target: foe}}]}", {"range": 1.3})
    foe = world.spawn("foe", position=(70.1, 33.3), properties={"health": 1000})
    for index in range(50):
        npc.position = (index / 7, index / 3)
        world.tick(100)
    assert foe.health == 500


def test_attack_strikes_once_a_reload_and_removes_the_dead(start):
    world, npc = start("{Attack: {target: foe}}", {"damage": 6, "reload": 2})
    foe, healths = world.spawn("foe", position=(1, 0), properties={"health": 10}), []
    for _ in range(3):
        npc.brain.restart()  # an interruption does not shorten the reload
        run(world, 1)
        healths.append((foe.health, foe.removed))
    assert healths == [(4, False), (4, False), (0, True)]


@pytest.mark.parametrize(("x", "properties"), [(5.1, {"health": 10}), (1, {})])
def test_attack_fails_out_of_range_or_on_what_has_no_health(start, x, properties):
    world, npc = start("{Attack: {target: foe}}", {"range": 5})
    foe = world.spawn("foe", position=(x, 0), properties=properties)
    run(world, 1)
    assert (npc.brain.status, foe.properties) == (Status.FAILURE, properties)


def test_accuracy_is_the_share_of_blows_that_hit(start):
    world, _ = start("{Attack: {target: foe}}", {"damage": 1, "accuracy": 0.25})
    foe = world.spawn("foe", properties={"health": 400})
    run(world, 400)
    assert 270 < foe.health < 330


def test_cover_protects_for_as_long_as_it_runs(start):
    world, npc = start("{selector: [{TakeCover: {protection: 0.75}, max_runs: 1}, KeepRunning]}", {"health": 100})
    run(world, 1)
    assert npc.protection == 0.75
    npc.brain.restart()
    assert npc.protection == 0


def test_protection_is_the_share_of_a_blow_that_is_spared(start):
    world, _ = start("{Attack: {target: foe}}", {"damage": 20})
    foe = world.spawn("foe", properties={"health": 100, "protection": 0.75})
    run(world, 1)
    assert foe.health == 95


def test_healing_stops_at_max_health(start):
    world, _ = start("{Heal: {target: ally}}", {"healing": 8})
    ally = world.spawn("ally", properties={"health": 40, "max_health": 50})
    run(world, 1)
    assert ally.health == 48
    run(world, 1)
    assert ally.health == 50


@pytest.mark.parametrize(
    ("sight", "count", "nearest"),
    [
        ("", 4, "rock"),
        ("team: other,", 2, "near"),
        ("team: other, within: 3,", 1, "near"),
        ("team: same,", 1, "friend"),
        ("team: red, tags: [Big],", 1, "far"),
        ("team: green,", 0, None),
    ],
)
def test_perception_sees_by_team_distance_and_tags(start, sight, count, nearest):
    world, npc = start(
        f"{{sequence: [{{CountActors: {{{sight} into: self.count}}}}, {{FindNearest: {{{sight} into: out}}}}]}}",
        team="blue",
    )
    world.spawn("far", team="red", position=(9, 0), tags=["Big.Ogre"])
    world.spawn("near", team="red", position=(3, 0))
    world.spawn("friend", team="blue", position=(2, 0))
    world.spawn("rock", position=(1, 0))
    run(world, 1)
    assert (npc.count, npc.brain.blackboard["out"]) == (count, nearest and world.actor(nearest))
    assert npc.brain.status is (Status.SUCCESS if nearest else Status.FAILURE)


def test_spawn_scatters_units_on_the_spawners_side(start):
    world, _ = start("{Spawn: {unit: imp, count: 3, scatter: 2}}", side="right", position=(50, 50))
    run(world, 1)
    imps = world.actors[1:]
    assert [(imp.unit, imp.side, imp.team) for imp in imps] == [("imp", "right", "right")] * 3
    assert len({imp.position for imp in imps}) == 3
    assert all(48 <= coordinate <= 52 for imp in imps for coordinate in imp.position)


def test_a_misspelled_unit_type_is_found_at_load(start):
    with pytest.raises(treeai.AssetError, match="Did you mean 'imp'"):
        start("{Spawn: {unit: impp}}")


@pytest.mark.parametrize(("power", "health"), [(30, 70), (500, 0)])
def test_a_unit_marches_down_its_lane_and_takes_its_power_off_the_base(start, power, health):
    node = "{sequence: [March, StrikeBase]}"
    world, npc = start(node, {"power": power, "speed": 50}, side="right", position=(100, 33))
    left, right = (world.spawn(side=side, tags=["Base"], properties={"health": 100}) for side in ("left", "right"))
    run(world, 2)
    assert (npc.position, npc.removed) == ((0, 33), True)
    assert (left.health, left.removed, right.health) == (health, False, 100)


@pytest.mark.parametrize(("health", "winner"), [(4, "right"), (5, None), (6, "left")])
def test_the_winner_is_the_side_whose_base_has_more_health(start, health, winner):
    world, npc = start("{set: {out: '=winner()'}}")
    world.spawn(side="left", tags=["Base"], properties={"health": health})
    world.spawn(side="right", tags=["Base"], properties={"health": 5})
    run(world, 1)
    assert npc.brain.blackboard["out"] == winner


@pytest.mark.parametrize(("side", "message"), [(None, "has no side"), ("left", "'right' has no base")])
def test_striking_a_base_needs_a_side_and_a_base(start, side, message):
    world, _ = start("StrikeBase", side=side)
    with pytest.raises(treeai.RunError, match=message):
        run(world, 1)
