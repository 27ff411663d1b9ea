"""py_trees behaviours on the replay page."""

import py_trees
import pytest
from py_trees.behaviours import Running

import treeai
from tests.behavior.test_hosted_rows import Lift
from treeai._trace.replay import chunks
from treeai._trace.replay.page import write_page

pytestmark = pytest.mark.usefixtures("clear_blackboard")


def test_a_watched_tree_is_shown_as_it_was_at_each_tick_across_chunks(viewer, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "_CHANGES", -90)
    first = Running("<i>First")
    tree = py_trees.trees.BehaviourTree(py_trees.composites.Selector("Root", False, [first]))
    with treeai.Recorder(tree, tmp_path / "run.rec"):
        for tick in range(1, 31):
            if tick == 15:
                tree.replace_subtree(first.id, py_trees.behaviours.TickCounter("Second", 99, first.status))
            py_trees.blackboard.Blackboard.set("/n", tick)
            tree.tick()
    write_page(tmp_path / "run.rec", tmp_path / "run.html")
    viewer.page.goto((tmp_path / "run.html").as_uri() + "#t=14")
    viewer.page.wait_for_selector("#trees .feedback")
    assert viewer.page.locator("script.chunk").count() > 3
    assert viewer.statuses("tree") == [("Root", "running"), ("<i>First", "running")]
    assert viewer.text("#time") == "tick 14" and viewer.texts(".feedback") == ["running"]

    viewer.page.keyboard.press("Escape")  # which would leave no actor selected
    viewer.page.keyboard.press("End")
    viewer.page.wait_for_selector("#time:text-is('tick 30')")
    assert viewer.statuses("tree") == [("Root", "running"), ("Second", "running")]
    assert viewer.texts(".feedback") == [] and viewer.texts("#values .value") == ["30"]


def test_a_lone_hosted_behaviour_has_its_feedback_on_its_nodes_row(show, registry, load):
    registry.task(Lift)
    world = treeai.World(load("behavior_tree: crane\nroot: Lift"))
    world.spawn("a", brain="crane")
    viewer = show(world, 2)
    viewer.press("End")
    assert viewer.statuses("brain") == [("Lift", "running")]
    assert viewer.texts(".feedback") == ["at 2"] and viewer.texts(".scope .value") == ["2"]
