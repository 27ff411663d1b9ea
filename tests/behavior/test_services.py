import pytest

import treeai
from tests.systems.tactics.kit import restored

EARN = "{set: {gold: =gold + dt}, every: 1s}"
FRAME = "{repeat: forever, set: {frame: =dt}}"


@pytest.mark.parametrize(
    "body",
    [
        f"behavior_tree: t\nroot: {{services: [{EARN}], sequence: [{FRAME}]}}",
        f"state_tree: t\nevaluators: [{EARN}]\ntasks: [{FRAME}]",
    ],
)
@pytest.mark.parametrize("interval", [0, 0.5])
def test_under_every_dt_is_the_time_since_the_last_run(load, engine, body, interval):
    world = treeai.World(load(body + "\nblackboard: {gold: 0, frame: 0}"), engine=engine)
    world.spawn("npc", brain="t", tick_interval=interval)
    for tick in range(81):
        if tick == 42:
            world.pause("npc")
            world.tick(60)
            world = restored(world)
            world.resume("npc")
        world.tick(0.125)
    keys = world.actor("npc").brain.blackboard
    assert keys["gold"] == pytest.approx(10, abs=1)
    assert keys["frame"] == (interval or 0.125)
