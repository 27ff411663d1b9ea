"""Shared objects, removed actors, bindings and games."""

import io
from collections import deque
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import treeai
from tests.world.saves.worlds import copy_of

IDLE = "{behavior_tree: t, blackboard: {jobs: []}, root: {if: jobs != null, KeepRunning: }}"


@dataclass
class Job:
    then: object = None


@pytest.mark.parametrize("make", [list, dict, set, deque, Job])
def test_one_object_under_several_keys_is_still_one(load, make):
    world = treeai.World(load(IDLE))
    npc = world.spawn("npc", brain="t")
    npc.jobs = npc.brain.blackboard["jobs"] = world.shared["jobs"] = make()
    world.shared.update(nested=(1, [npc.jobs]), other=make())
    twin = copy_of(world, types=[Job])
    jobs = twin.shared["jobs"]
    assert twin.actor("npc").jobs is twin.actor("npc").brain.blackboard["jobs"] is twin.shared["nested"][1][0] is jobs
    assert twin.shared["other"] is not jobs


def test_a_value_may_hold_itself_or_a_blackboard(load):
    world = treeai.World(load(IDLE))
    npc = world.spawn("npc", brain="t")
    npc.job = Job([npc.brain.blackboard, world.shared])
    npc.job.then.append(npc.job)
    twin = copy_of(world, types=[Job])
    npc = twin.actor("npc")
    assert list(map(id, npc.job.then)) == list(map(id, (npc.brain.blackboard, twin.shared, npc.job)))


def test_a_removed_actor_can_be_read_as_before_and_never_stops_a_save(load):
    class Body:
        def __init__(self):
            self.position, self.loot, self.vel, self.job, self.texture = (3, 4), 7, object(), Job(), object()

        @property
        def hp(self):
            raise KeyError("the entity was deleted")

    world = treeai.World(load(IDLE), binding=treeai.Binding(velocity="vel", health="hp", task="job"))
    world.shared["fallen"] = world.spawn("orc", body=Body())
    world.remove("orc")
    twin = copy_of(world, binding=treeai.Binding())
    assert (twin.shared["fallen"].position, twin.shared["fallen"].loot) == ((3, 4), 7)
    assert sorted(one.message.split("'")[1] for one in twin.diagnostics) == ["task", "velocity"]


@pytest.mark.parametrize("whose", ["world", "actor"])
def test_a_binding_that_the_restore_lacks_is_an_error(load, whose):
    binding = treeai.Binding(team="faction")
    world = treeai.World(load(IDLE), binding=binding if whose == "world" else None)
    body = SimpleNamespace(position=(0, 0), faction="red")
    world.spawn("npc", body=body, binding=binding if whose == "actor" else None)
    with pytest.raises(treeai.SaveError, match="had a binding"):
        copy_of(world, bodies={"npc": body})
    twin = copy_of(world, bodies={"npc": body}, binding=binding if whose == "world" else {"npc": binding})
    body.faction = "blue"
    twin.tick(1)
    assert twin.actor("npc").team == "blue"


def test_a_game_is_told_of_a_restore_and_is_not_started_again(load):
    class Dungeon(treeai.Game):
        binding = treeai.Binding(team="faction")

        def start(self, world):
            self.calls = ["start"]
            world.spawn("hero")

        def restored(self, world):
            self.calls.append([actor.id for actor in world.actors])

    game = Dungeon()
    assert copy_of(treeai.World(load(IDLE), game=game), game=game).game is game
    assert game.calls == ["start", ["hero"]]


def test_a_restore_names_what_was_given_in_the_wrong_form(load):
    world = treeai.World(load(IDLE))
    stream = io.StringIO()
    world.save(stream)
    with pytest.raises(treeai.SaveError, match=r"^this is the text of a save.*io\.StringIO$"):
        treeai.World.restore(stream.getvalue(), world.assets)
    with pytest.raises(TypeError, match="bodies is a mapping whose keys are actors' ids, not a list"):
        copy_of(world, bodies=[object()])
