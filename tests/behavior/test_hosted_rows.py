"""The behaviours inside a hosted py_trees subtree, as recordings and `treeai explain` have them."""

from contextlib import suppress

import py_trees
import pytest
from py_trees.common import Status

import treeai
from treeai._trace.replay.recording import RecordingReader
from treeai._trace.wording.behaviours import BehaviourStory

pytestmark = pytest.mark.usefixtures("clear_blackboard")

TEXT = """
behavior_tree: robot
blackboard: {alarm: false}
root:
  reactive_selector:
    - {while: alarm, KeepRunning: }
    - subtree: errand
---
behavior_tree: errand
root: {name: Errand, Fetch: {ticks: 1}}
"""


class Lift(py_trees.behaviour.Behaviour):
    def __init__(self, name):
        super().__init__(name)
        self.board = py_trees.blackboard.Client(namespace="arm")
        self.board.register_key("height", py_trees.common.Access.WRITE)
        self.board.height = 0

    def update(self):
        self.board.height += 1
        self.feedback_message = f"at {self.board.height}"
        return Status.RUNNING if 1 / (3 - self.board.height) else Status.SUCCESS


def fetch(name: str, ticks: int) -> py_trees.behaviour.Behaviour:
    return py_trees.composites.Sequence(
        name, True, [py_trees.behaviours.TickCounter("Go", ticks, Status.SUCCESS), Lift("Lift")]
    )


@pytest.fixture
def world(registry, load, engine):
    registry.task(fetch)
    py_trees.blackboard.Blackboard.set("/of_another", 1)
    with treeai.World(load(TEXT), engine=engine) as world:
        yield world


def story_of(path, actor="a"):
    story = BehaviourStory(actor)
    return [story.add(frame) or story.to_list() for frame in RecordingReader(path).frames()]


def statuses(calls):
    return [row["status"] for call in calls for row in call["rows"]]


def test_each_tick_has_its_statuses_through_an_interruption(world, tmp_path):
    actor = world.spawn("a", brain="robot")
    with treeai.Recorder(world, tmp_path / "run.rec"):
        for alarm in (False, False, True, True, False):
            actor.brain.blackboard["alarm"] = alarm
            world.tick(1)
        world.remove(actor)
    frames = story_of(tmp_path / "run.rec")
    assert list(map(statuses, frames)) == [
        [],
        ["running", "running", None],
        ["running", "success", "running"],
        ["interrupted", None, "interrupted"],
        [],
        ["running", "running", None],
        [],
    ]
    assert frames[2][0]["rows"][2]["feedback"] == "at 1"
    assert frames[2][0]["blackboard"] == frames[5][0]["blackboard"] == {"/arm/height": 1}


def test_actors_share_one_definition_and_a_brain_that_skips_ticks_keeps_its_rows(world, tmp_path):
    world.spawn("a", brain="robot", tick_interval=10)
    world.spawn("b", brain="robot", tick_interval=10)
    with treeai.Recorder(world, tmp_path / "run.rec"):
        for _ in range(12):
            world.tick(1)
    names = [
        tree["name"] for frame in RecordingReader(tmp_path / "run.rec").frames() for tree in frame.get("trees", ())
    ]
    assert names.count("Errand") == 1
    shown = [bool(statuses(calls)) for calls in story_of(tmp_path / "run.rec")]
    assert shown == sorted(shown) and shown[-2]


def test_the_behaviour_that_raises_is_marked(world, tmp_path):
    world.spawn("a", brain="robot")
    with suppress(treeai.RunError), treeai.Recorder(world, tmp_path / "run.rec"):
        for _ in range(9):
            world.tick(1)
    assert statuses(story_of(tmp_path / "run.rec")[4]) == ["interrupted", None, "error"]


def test_explain_tells_of_the_rows_in_a_scenario(write, treeai_cli):
    scenario = "---\nscenario: trip\nstep: 1\nduration: 2\nactors: [{id: a, brain: robot}]\n"
    path = write(TEXT + scenario)
    plugin = path.with_name("errands.py")
    plugin.write_text(f"from {__name__} import fetch\ndef register(registry):\n    registry.task(fetch)\n")
    path.with_name("treeai.yaml").write_text(f"plugins: [errands]\nassets: [{path.name}]\n")
    assert treeai_cli("explain", "trip", "--at", "1", "--actor", "a").output.splitlines()[-6:] == [
        "In py_trees:",
        "  Errand (Sequence): running",
        "    Go (TickCounter): success",
        "    Lift (Lift): running, at 1",
        "  Blackboard:",
        "    /arm/height = 1",
    ]
