"""A brain as a whole: its tick interval, its py_trees view, its memory and its determinism."""

import gc
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import py_trees
import pytest

import treeai


def test_a_crowd_thinks_at_its_interval_spread_over_the_frames(rig):
    thoughts = defaultdict(list)
    rig.hooks["X"] = lambda ctx: thoughts[ctx.actor].append((ctx.time, ctx.dt))
    rig.node("X").world.remove(rig.npc)
    for _ in range(60):
        rig.world.spawn(brain="main", tick_interval=0.1)
    for _ in range(60):
        rig.world.tick(1 / 60)
    assert {len(times) for times in thoughts.values()} <= {9, 10}
    assert {round(dt, 6) for times in thoughts.values() for _, dt in times[1:]} == {0.1}
    assert max(Counter(time for times in thoughts.values() for time, _ in times).values()) <= 12


GUARD = """
  reactive_selector:
    - {name: Flee, while: not go, A: }
    - parallel: [{B: , timeout: 9}, {subtree: inner}]
---
state_tree: inner
states: [{name: P, tasks: [C], transitions: [{after: 2, to: Q}]}, {name: Q, tasks: [D]}]
"""


@pytest.mark.parametrize("before", range(4))
def test_a_brain_carries_on_as_a_py_trees_tree(rig, before):
    rig.node(GUARD)
    log = []
    for tick in range(4):
        if tick == before:
            assert isinstance(rig.npc.brain.as_py_trees(), py_trees.trees.BehaviourTree)
        log.append(rig.tick(go=tick < 3))
    assert log == ["+B B +C C = R", "B C = R", "B !C +D D = R", "!B !D +A A = R"]


def test_display_and_visitors_see_the_live_tree(rig):
    rig.node(GUARD).tick()
    tree, snapshot = rig.npc.brain.as_py_trees(), py_trees.visitors.SnapshotVisitor()
    assert tree.tip().name == "C"
    tree.add_visitor(snapshot)
    tree.add_post_tick_handler(lambda tree: rig.calls.append("handled"))
    assert rig.tick(go=False) == "!B !C +A A handled = R"
    visited = [node.name for node in tree.root.iterate() if node.id in snapshot.visited]
    assert visited == ["Flee", "while: not go", "reactive_selector"]
    text = py_trees.display.ascii_tree(tree.root, visited=snapshot.visited, show_only_visited=True)
    assert "Flee" in text
    assert "timeout" not in text
    assert "timeout" in py_trees.display.dot_tree(tree.root).to_string()


class Noting(py_trees.behaviour.Behaviour):
    def __init__(self, name):
        super().__init__(name)
        self.attach_blackboard_client().register_key("note", py_trees.common.Access.WRITE)

    def update(self):
        self.blackboards[0].note = "busy"
        return py_trees.common.Status.RUNNING


def churn(world, actors):
    for _ in range(actors // 50):
        crowd = [world.spawn(brain="main") for _ in range(50)]
        world.tick(1)
        for actor in crowd:
            world.remove(actor)
    del crowd, actor
    gc.collect()


@pytest.mark.slow
@pytest.mark.usefixtures("clear_blackboard")
def test_ten_thousand_actors_leave_no_memory_and_no_clients_on_the_global_blackboard(load, registry, engine):
    registry.task(Noting)
    text = "{behavior_tree: main, root: {subtree: inner}}\n---\n{state_tree: inner, tasks: [Noting]}"
    world = treeai.World(load(text), engine=engine)
    board = py_trees.blackboard.Blackboard
    churn(world, 500)
    blocks = sys.getallocatedblocks()
    churn(world, 10_000)
    assert sys.getallocatedblocks() - blocks < 500
    assert (board.storage, board.metadata["/note"].write, board.clients) == ({"/note": "busy"}, set(), {})


DICE = """
{behavior_tree: main, root: {parallel: [{subtree: moods}, {repeat: forever, result: success, random_sequence: [
  {log: a, weight: 3}, {log: b, chance: 0.8, result: success}, {wait: [0, 2]}, {log: =random()}]}]}}
---
{state_tree: moods, select: random, states: [{name: Glad, tasks: [{log: glad}]}, {name: Sad, tasks: [{log: sad}]}]}
"""
PLAY = """
import logging, sys, treeai
logging.basicConfig(level="INFO", stream=sys.stdout)
world = treeai.World(treeai.load("assets.yaml"), seed=int(sys.argv[1]), engine=sys.argv[2])
for name in "xyz":
    world.spawn(name, brain="main")
for _ in range(20):
    world.tick(1)
"""


@pytest.mark.slow
def test_a_run_depends_on_its_seed_and_not_on_the_hash_seed_or_the_engine(write):
    write(DICE)

    def run(seed, engine, hash_seed):
        env = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(Path(treeai.__file__).parents[1])}
        return subprocess.check_output([sys.executable, "-c", PLAY, seed, engine], env=env)

    assert run("1", "compiled", "1") == run("1", "py_trees", "2") != run("2", "compiled", "1")


def test_a_misspelled_key_written_from_python_is_warned_of_once(rig):
    rig.node("{condition: alarm}", blackboard="{alarm: false}")
    rig.tick(alarm=True, _mine=1)
    assert not rig.world.diagnostics
    rig.tick(alram=True)
    rig.tick(alram=False)
    (warning,) = rig.world.diagnostics
    assert warning.code == "unknown-key"
    assert "alram" in warning.message and "alarm" in warning.message
