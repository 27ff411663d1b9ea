"""A unit type's brain, and assigning `actor.unit` and `actor.tick_interval`."""

import io
from types import SimpleNamespace

import pytest

import treeai
from treeai import Status

ASSETS = """
{command: strike, target: actor, run: KeepRunning}
---
{command: dig, target: none, run: {KeepRunning: , on_exit: {set: {self.unit_at_exit: =self.unit}}}}
---
{senses: keen, sight: {range: 9}}
---
unit: recruit
brain: drill
tags: [Rank.Low]
commands: [strike, dig]
properties: {health: 10, speed: 1}
---
unit: veteran
brain: lead
senses: keen
tags: [Rank.High]
commands: [strike]
properties: {health: 20, speed: 2, medals: 1}
---
{behavior_tree: drill, blackboard: {n: 0}, root: {set: {n: =n + 1}}}
---
{behavior_tree: lead, root: KeepRunning}
---
{behavior_tree: climb, root: {sequence: [{set: {self.unit: veteran, self.tick_interval: 4}}, KeepRunning]}}
"""


@pytest.fixture
def world(load, engine):
    return treeai.World(load(ASSETS), engine=engine)


def restored(world):
    world.save(file := io.StringIO())
    return treeai.World.restore(io.StringIO(file.getvalue()), world.assets)


def test_a_unit_gets_its_types_brain_unless_it_is_given_another(world):
    assert world.spawn(unit="recruit", blackboard={"n": 5}).brain.blackboard == {"n": 5}
    assert world.spawn(unit="recruit", brain="lead").brain.name == "lead"


def test_a_scenario_sees_the_keys_of_that_brain(write, treeai_cli):
    actors = "[{id: a, unit: recruit, blackboard: {n: 5}}]"
    write(f"{ASSETS}---\n{{scenario: s, duration: 0, actors: {actors}, expect: [{{at: 0, actor: a, that: n == 6}}]}}")
    assert "1 passed" in treeai_cli("test", "assets.yaml").output
    assert "s, seed 0, a.n=1" in treeai_cli("run", "assets.yaml", "--set", "a.n=1").output


def test_a_reload_swaps_the_brains_that_came_from_the_type(world, load):
    usual, special = world.spawn(unit="recruit"), world.spawn(unit="recruit", brain="climb")
    world.reload(load(ASSETS.replace("brain: drill", "brain: lead")))
    assert (usual.brain.name, special.brain.name) == ("lead", "climb")


def test_a_renamed_brain_goes_on(world, load):
    npc = world.spawn(unit="recruit")
    world.tick(1)
    world.reload(load(ASSETS.replace("drill", "march") + "---\n{renames: r, entries: [{tree: drill, to: march}]}"))
    assert (npc.brain.name, npc.brain.blackboard["n"]) == ("march", 1)


@pytest.mark.parametrize("has_body", [False, True])
def test_a_new_type_replaces_what_the_game_has_not_changed(world, has_body):
    npc = world.spawn("npc", unit="recruit", tags=["Own"], body=SimpleNamespace(position=(0, 0)) if has_body else None)
    npc.health = 3
    npc.unit = "veteran"
    for one in [npc] if has_body else [npc, restored(world).actor("npc")]:
        assert (one.unit, one.brain.name, one.senses, set(one.tags)) == (
            "veteran",
            "lead",
            "keen",
            {"Own", "Rank.High"},
        )
        assert (one.health, one.speed, one.medals) == (3, 2, 1)


def test_only_the_orders_that_the_new_type_lacks_end(world):
    ann, bo = world.spawn(unit="recruit"), world.spawn(unit="recruit")
    aimed = world.give_order(ann, "strike", bo)
    orders = [world.give_order(bo, *order, queue=True) for order in (["dig"], ["dig"], ["strike", ann])]
    world.tick(1)
    bo.unit = ann.unit = "veteran"
    world.tick(1)
    assert [order.status for order in orders] == [Status.INTERRUPTED, Status.INTERRUPTED, Status.RUNNING]
    assert (ann.order, bo.unit_at_exit, list(world.diagnostics)) == (aimed, "veteran", [])


def test_an_actor_can_become_a_unit_and_cease_to_be_one(world):
    npc = world.spawn()
    with pytest.raises(LookupError, match="Did you mean 'recruit'"):
        npc.unit = "recruits"
    npc.unit = "recruit"
    order = world.give_order(npc, "dig")
    npc.unit = None
    assert (order.status, npc.unit, npc.brain, set(npc.tags)) == (Status.INTERRUPTED, None, None, set())


def test_a_tree_can_set_both_and_a_wrong_type_is_found_at_load(world, load):
    world.spawn("npc", unit="recruit", brain="climb")
    world.tick(1)
    npc = restored(world).actor("npc")
    assert (npc.unit, npc.brain.name, npc.tick_interval) == ("veteran", "climb", 4)
    with pytest.raises(treeai.AssetError, match="unknown unit 'vet'"):
        load(ASSETS.replace("self.unit: veteran", "self.unit: vet"))


@pytest.mark.parametrize("has_body", [False, True])
def test_an_assigned_interval_staggers_a_crowd_even_if_it_is_assigned_in_every_tick(world, has_body):
    bodies = (SimpleNamespace(position=(0, 0)) if has_body else None for _ in range(40))
    crowd = [world.spawn(brain="drill", body=body) for body in bodies]

    def thoughts(interval):
        before = sum(npc.brain.blackboard["n"] for npc in crowd)
        for npc in crowd:
            npc.tick_interval = interval
        world.tick(1)
        return sum(npc.brain.blackboard["n"] for npc in crowd) - before

    assert all(8 <= thoughts(4) <= 12 for _ in range(8))
    assert all(18 <= thoughts(2) <= 22 for _ in range(4))
    assert thoughts(0) == thoughts(0) == 40
    with pytest.raises(ValueError, match="at least 0"):
        thoughts(-1)


def test_a_brain_can_end_its_own_interval(load, engine):
    tree = "{behavior_tree: wake, blackboard: {n: 0}, root: {set: {self.tick_interval: 0, n: =n + 1}}}"
    world = treeai.World(load(tree), engine=engine)
    npc = world.spawn(tick_interval=50)
    npc.brain = "wake"
    assert npc.tick_interval == 50
    for _ in range(3):
        world.tick(1)
    assert npc.brain.blackboard["n"] == 3


@pytest.mark.parametrize("on_body", [False, True])
def test_a_games_own_tick_interval_stays_a_property(world, on_body):
    body = SimpleNamespace(position=(0, 0), tick_interval="slow") if on_body else None
    npc = world.spawn(brain="drill", body=body, properties={} if on_body else {"tick_interval": "slow"})
    assert npc.tick_interval == "slow"
    npc.tick_interval = 9
    world.tick(1)
    world.tick(1)
    assert ((body or npc).tick_interval, npc.brain.blackboard["n"]) == (9, 2)
