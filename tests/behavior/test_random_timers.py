"""`after`, `delay` and `timeout` with a range."""

import io

import pytest

import treeai

WAYS = {
    "after": "transitions: [{after: [1, 3], to: Done}]",
    "after and if": "transitions: [{after: [1, =top], if: top > 0, to: Done}]",
    "delay": "transitions: [{if: top > 0, delay: [1, 3], to: Done}]",
    "timeout": "tasks: [{timeout: [1s, 3s], KeepRunning: }], transitions: [{outcome: failure, to: Done}]",
}


@pytest.fixture(params=WAYS)
def world(request, load, engine):
    states = f"[{{name: Idle, {WAYS[request.param]}}}, {{name: Done}}]"
    world = treeai.World(load(f"{{state_tree: idler, blackboard: {{top: 3}}, states: {states}}}"), engine=engine)
    for _ in range(30):
        world.spawn(brain="idler")
    for _ in range(3):
        world.tick(0.125)
    return world


def endings(world):
    start, ended = world.time, {}
    for _ in range(30):
        world.tick(0.125)
        for actor in world.actors:
            if actor.brain.state == "Done":
                ended.setdefault(actor.id, world.time - start)
    return ended


def copy_of(world):
    world.save(file := io.StringIO())
    return treeai.World.restore(io.StringIO(file.getvalue()), world.assets)


def test_each_actor_draws_its_time_once(world):
    drawn = world.random.getstate()
    times = endings(world).values()
    assert len(times) == 30
    assert 0.75 <= min(times) < 1.3 < 2.4 < max(times) <= 3
    assert world.random.getstate() == drawn


def test_the_drawn_time_outlasts_a_save_and_a_pause(world):
    copy = copy_of(world)
    for actor in copy.actors:
        copy.pause(actor)
    copy.tick(8)
    for actor in copy.actors:
        copy.resume(actor)
    assert endings(copy) == endings(world)


def test_a_range_goes_upward(load):
    with pytest.raises(treeai.AssetError, match="from the shorter time to the longer"):
        load("{behavior_tree: idler, root: {timeout: [3, 1], KeepRunning: }}")
