"""Each run starts with py_trees' blackboard as the program left it."""

import subprocess
import sys
from pathlib import Path

import pytest
from py_trees.behaviours import CheckBlackboardVariableExists, SetBlackboardVariable
from py_trees.blackboard import Blackboard

import treeai
from treeai._assets.assets import library_of
from treeai._scenarios.play import Play

pytestmark = pytest.mark.usefixtures("clear_blackboard")

DOCK = """
behavior_tree: dock
shared: {trips: 0}
root:
  selector:
    - CheckBlackboardVariableExists: {variable_name: docked}
    - sequence:
        - set: {shared.trips: =shared.trips + 1}
        - SetBlackboardVariable: {variable_name: docked, variable_value: true, overwrite: true}
---
scenario: s
step: 1
duration: 2
actors: [{id: robot, brain: dock}]
shared: {trips: 0}
metrics: {trips: shared.trips}
"""
LATE = """
import treeai

class Dock(treeai.Game):
    def start(self, world):
        from py_trees.blackboard import Blackboard
        world.shared["trips"] = Blackboard.storage["/trips"] = Blackboard.storage.get("/trips", 0) + 1

def register(registry):
    registry.game(Dock)
"""


@pytest.fixture
def assets(load, registry):
    registry.task(CheckBlackboardVariableExists)
    registry.task(SetBlackboardVariable)
    return load(DOCK)


def test_no_run_sees_what_another_stored_even_if_its_world_is_still_open(assets):
    assert [treeai.run_scenario(assets, "s").metrics for _ in range(3)] == [{"trips": 1}] * 3
    assert Blackboard.storage == {}


def test_a_run_sees_what_the_program_stored_and_leaves_that_alone(load, registry):
    @registry.task
    class Note(treeai.Task):
        def tick(self, ctx):
            Blackboard.get("log").append("tick")
            return treeai.Status.RUNNING

        def exit(self, ctx, outcome):
            ctx.world.shared["log"] = Blackboard.get("log")

    Blackboard.set("log", ["mine"])
    assets = load("{behavior_tree: t, root: Note}\n---\n{scenario: s, duration: 0, actors: [{id: a, brain: t}]}")
    for world in [treeai.run_scenario(assets, "s").world for _ in range(2)]:
        world.close()
        assert world.shared["log"] == ["mine", "tick"]
    assert Blackboard.get("log") == ["mine"]


def test_runs_that_take_turns_each_keep_their_own(assets):
    scenario = library_of(assets).find("scenario", "s")
    with Play(scenario, assets) as first:
        paused = first.ticks()
        next(paused)
        assert treeai.run_scenario(assets, "s").metrics == {"trips": 1}
        list(paused)
        assert first.metrics() == {"trips": 1}
    assert Blackboard.storage == {}


def test_a_sweep_starts_each_run_clean_even_if_the_first_imports_py_trees(write):
    write("plugins: [late]", "treeai.yaml")
    write(LATE, "late.py")
    write("{scenario: s, game: Dock, duration: 0, shared: {trips: 0}, metrics: {trips: shared.trips}}")
    subprocess.run([sys.executable, "-m", "treeai", "sweep", "s", "--seeds=4", "-j1", "-o", "rows.csv"], check=True)
    assert [row.split(",")[1] for row in Path("rows.csv").read_text().split()[1:]] == ["1"] * 4
