"""A run is the same in every process, whatever order its sets have there."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import treeai
from tests.world.patches import random_games

SEEDS = range(12)


def played(seed):
    """A random game, in which the captain's marks, the tags and a payload are sets."""
    documents, other = random_games.project(seed)
    game = random_games.Game.start(random_games.load(random_games.text_of(documents)), other, seed)
    world, lines = game.world, []
    marks = {"foe0", "foe1", "dozer", "s2"} if seed % 2 else {world.actor(id) for id in ("foe0", "foe1", "dozer", "s2")}
    world.actor("captain").brain.blackboard["marks"] = marks
    world.actor("foe0").tags = {"Big", "Red.Dark", "Slow"}
    world.send("captain", "Seen", {"among": frozenset(marks)})
    world.subscribe(lambda sent: lines.append(f"{sent.actor} {sent.event.tag}"), treeai.trace.EventSent)
    for _ in range(20):
        game.step()
        lines.append(game.save())
    return lines


@pytest.mark.slow
def test_random_games_with_sets_run_alike_under_three_hash_seeds():
    script = f"import json, {__name__} as m; print(json.dumps([m.played(seed) for seed in m.SEEDS]))"
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            stdout=subprocess.PIPE,
        )
        for hash_seed in "123"
    ]
    first, second, third = (run.communicate()[0] for run in runs)
    assert b"dozer Seen" in first
    assert first == second == third


def test_a_set_that_has_no_order_is_an_error(load):
    world = treeai.World(
        load("behavior_tree: t\nblackboard: {all: []}\nroot: {for_each: {in: =all, as: x, do: Succeed}}")
    )
    world.spawn(brain="t").brain.blackboard["all"] = {object(), object()}
    with pytest.raises(treeai.RunError, match="no order"):
        world.tick(1)
