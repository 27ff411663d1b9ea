import pytest

import treeai
from tests.world.counting import lines_run
from treeai import trace

ASSETS = """
state_tree: guard
states:
  - {name: Calm, transitions: [{event: Noise, to: Alert}]}
  - {name: Alert, states: [{name: Look, tasks: [{GiveOrder: {command: shout}}, KeepRunning]}]}
---
command: shout
target: none
run: Succeed
---
unit: guard
commands: [shout]
"""


@pytest.fixture
def world(load, engine):
    return treeai.World(load(ASSETS), engine=engine)


def test_a_listener_hears_each_kind_in_order(world):
    heard = []
    world.subscribe(heard.append)
    guard = world.spawn(brain="guard", unit="guard")
    world.tick(1)
    world.send(guard, "Noise")
    world.tick(1)
    world.remove(guard)
    kinds = "Spawned StateChanged EventSent StateChanged OrderStarted OrderEnded StateChanged Removed"
    assert [type(event) for event in heard] == [getattr(trace, kind) for kind in kinds.split()]
    changes = [(event.actor, event.before, event.after) for event in heard if isinstance(event, trace.StateChanged)]
    assert changes == [(guard, None, "Calm"), (guard, "Calm", "Alert/Look"), (guard, "Alert/Look", None)]
    assert (heard[5].order.unit, heard[5].cause) == (guard, "it succeeded")


def test_a_listener_may_do_anything_and_what_it_causes_comes_later(world):
    heard = []

    def meddle(event):
        if event.after == "Calm":
            world.save("save.json")
            world.remove(event.actor)
            world.tick(1)

    world.subscribe(meddle, trace.StateChanged)
    world.subscribe(lambda event: heard.append((event.actor.id, event.after)), trace.StateChanged)
    world.spawn("a", brain="guard"), world.spawn("b", brain="guard")
    world.tick(1)
    assert heard == [("a", "Calm"), ("b", "Calm"), ("a", None), ("b", None)]


def test_an_ended_subscription_hears_no_more_even_of_the_same_tick(world):
    heard = []
    end = world.subscribe(lambda event: (heard.append(event), end()), trace.StateChanged)
    world.spawn(brain="guard"), world.spawn(brain="guard")
    world.tick(1)
    end()
    assert len(heard) == 1


def test_a_listeners_error_is_its_own(world):
    heard = []
    world.subscribe(lambda event: 1 / 0, trace.StateChanged)
    world.subscribe(heard.append, trace.StateChanged)
    guard = world.spawn(brain="guard")
    with pytest.raises(ZeroDivisionError):
        world.tick(1)
    assert (len(heard), guard.brain.state, world.diagnostics) == (1, "Calm", [])


def test_a_sent_event_is_queued_before_it_is_heard_of(world):
    guard = world.spawn(brain="guard", unit="guard")
    world.tick(1)
    world.subscribe(lambda event: world.tick(1), trace.EventSent)
    world.send(guard, "Noise")
    assert guard.brain.state == "Alert/Look"


@pytest.mark.parametrize("arguments", [(print, "Spawned"), (trace.Spawned, print)])
def test_wrong_arguments_are_named(world, arguments):
    with pytest.raises(TypeError, match="kind"):
        world.subscribe(*arguments)


def test_a_state_that_an_edit_removes_is_named_as_the_one_that_was_left(world, load):
    world.spawn(brain="guard")
    world.tick(1)
    changes = []
    world.subscribe(lambda event: changes.append((event.before, event.after)), trace.StateChanged)
    world.reload(load("{state_tree: guard, states: [{name: Easy, tasks: [log: phew]}]}"))
    assert changes == [("Calm", "Easy")]


def test_the_work_of_a_subscription_does_not_grow_with_the_others(load):
    def steps_beside(others):
        world = treeai.World(load(ASSETS))
        for _ in range(others):
            world.subscribe(print, trace.Removed)
        heard = []

        def listen():
            stop = world.subscribe(heard.append, trace.Spawned)
            world.spawn()
            stop()

        steps = lines_run(listen)
        assert len(heard) == 1
        return steps

    steps_beside(1)  # which fills caches
    assert steps_beside(300) == steps_beside(3)
