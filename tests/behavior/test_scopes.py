import random

import pytest

import treeai
from treeai._core.runtime.trace import Diagnosed
from treeai._world.inspection import scopes
from treeai._world.world import probe_of

CALLS = """
behavior_tree: t
blackboard: {gold: 7}
root:
  parallel:
    - {name: A, subtree: {tree: job, with: {n: 1}}}
    - {name: B, subtree: {tree: job, with: {n: 2}, link: {purse: gold}}}
---
behavior_tree: job
blackboard: {n: 0, purse: 0}
root: {for_each: {in: "=[n * 10, n * 20]", as: size, do: BODY}}
"""


def test_each_call_and_each_loop_has_its_own_keys(load, engine):
    world = treeai.World(load(CALLS.replace("BODY", "{wait: 1}")), engine=engine)
    actor = world.spawn(brain="t")
    world.tick(1)
    world.tick(1)
    assert dict(scopes(actor.brain.run.runner)) == {
        "tree:t/A": {"n": 1, "purse": 0},
        "tree:t/A>tree:job": {"size": 20},
        "tree:t/B": {"n": 2, "purse": 7},
        "tree:t/B>tree:job": {"size": 40},
    }


def choose(ctx: treeai.Context) -> None:
    random.Random(1).choice([0] * (2 - ctx.blackboard["n"]))


@pytest.mark.parametrize(
    ("body", "python"),
    [
        ("{name: X, Choose: }", (__file__, choose.__code__.co_firstlineno + 1, 0)),
        ("{name: X, condition: 1 / (2 - n)}", None),
        ('{name: X, wait: "=1 / (2 - n)"}', None),
    ],
)
def test_an_error_names_its_node_its_call_and_the_games_line(load, registry, engine, body, python):
    registry.task(choose)
    world = treeai.World(load(CALLS.replace("BODY", body)), engine=engine, on_error="fail")
    events = []
    probe_of(world).attach(events.append)
    world.spawn(brain="t")
    world.tick(1)
    [error] = [event for event in events if isinstance(event, Diagnosed)]
    assert (error.node, error.call, error.python) == ("tree:job/X", "tree:t/B", python)
