"""A game that has its own queue of turns, in its own loop and in scenarios."""

import pytest

import treeai

ASSETS = """
{behavior_tree: walker, root: Step}
---
scenario: race
game: {Track: {fault: "%s"}}
step: 1
duration: 2
actors: [{id: slow, brain: walker}, {id: fast, brain: walker}, {id: out, brain: walker}]
"""


class Track(treeai.Game):
    """The fast one goes again until it is twice as far as the slow one."""

    fault: str = ""

    def turn_order(self, world):
        yield "slow"
        while world.actor("fast").position.x < 2 * world.actor("slow").position.x:
            yield world.actor("fast")
        if self.fault == "ticks":
            world.tick(1)
        elif self.fault:
            yield self.fault


@pytest.fixture(autouse=True)
def registered(registry):
    @registry.task(ends_turn=True)
    def step(ctx) -> None:
        ctx.actor.position += (1, 0)

    registry.game(Track)


def places(world):
    return [actor.position.x for actor in world.actors]


def test_a_scenario_asks_the_game_for_each_turn_when_the_last_is_over(load):
    with treeai.run_scenario(load(ASSETS % ""), "race").world as world:
        assert places(world) == [3, 6, 0]


def test_so_does_a_tick_that_names_no_actors_and_so_does_a_restored_world(load):
    world = treeai.World(load(ASSETS % ""), game=Track())
    for id in ("slow", "fast", "out"):
        world.spawn(id, brain="walker")
    world.tick(1)
    world.tick(1, actors=["out"])
    assert places(world) == [1, 2, 1]
    world.save("slot.json")
    world = treeai.World.restore("slot.json", world.assets, game=Track())
    world.tick(0)
    assert places(world) == [2, 4, 1]


@pytest.mark.parametrize(("fault", "said"), [("fsat", "Did you mean 'fast'?"), ("ticks", "cannot be ticked")])
def test_a_fault_in_the_queue_is_blamed_on_the_game(load, fault, said):
    [failure] = treeai.run_scenario(load(ASSETS % fault), "race").failures
    assert "Track.turn_order" in failure
    assert said in failure


def test_a_forgotten_return_is_an_error(load):
    class Forgetful(treeai.Game):
        def turn_order(self, world):
            pass

    with pytest.raises(TypeError, match="turn_order must return a list of actors or yield them"):
        treeai.World(load(ASSETS % ""), game=Forgetful()).tick(1)
