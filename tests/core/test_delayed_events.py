import io

import pytest

import treeai

ASSETS = """
behavior_tree: bomb
blackboard: {size: 1}
root:
  sequence:
    - send: {event: Bang, to: ear, delay: 2s, payload: {size: =size, by: =self}}
    - send: {event: Echo, to: ear, delay: 2s}
    - set: {size: 9}
    - KeepRunning
---
state_tree: ear
blackboard: {heard: []}
transitions:
  - {event: Bang, do: {set: {heard: "=heard + [time, event.payload.size, event.payload.by.id]"}}}
  - {event: Echo, do: {set: {heard: "=heard + [time]"}}}
states: [{name: Listening}]
"""


@pytest.fixture
def world(load, engine):
    world = treeai.World(load(ASSETS), engine=engine)
    world.spawn("ear", brain="ear")
    world.spawn("bomb", brain="bomb")
    world.tick(1)
    return world


def heard(world):
    for _ in range(6):
        world.tick(1)
    return world.actor("ear").brain.blackboard["heard"]


def restored(world):
    world.save(file := io.StringIO())
    return treeai.World.restore(io.StringIO(file.getvalue()), world.assets)


def test_events_arrive_once_and_on_time_with_the_payload_of_their_sending(world):
    assert heard(world) == [3, 1, "bomb", 3]


def test_they_outlast_their_sender_and_a_save(world):
    world.remove("bomb")
    assert heard(restored(world)) == [3, 1, "bomb", 3]


@pytest.mark.parametrize("ending", ["resume", "remove"])
@pytest.mark.parametrize("saves", [False, True])
def test_a_paused_senders_delay_stands_still(world, ending, saves):
    world.pause("bomb")
    world.tick(10)
    world = restored(world) if saves else world
    getattr(world, ending)("bomb")
    assert heard(world) == [13, 1, "bomb", 13]


def test_a_new_actor_does_not_get_the_events_of_a_removed_namesake(world):
    world.remove("ear")
    world.spawn("ear", brain="ear")
    assert heard(restored(world)) == heard(world) == []
