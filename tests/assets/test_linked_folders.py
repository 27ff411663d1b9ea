import time
from pathlib import Path

import pytest

import treeai
from tests.links import make_link


def link(name, target):
    make_link(name, Path(target).absolute(), to_folder=True)


@pytest.fixture(autouse=True)
def project(write):
    write("assets: [trees]", "game/treeai.yaml")
    write("{behavior_tree: a, root: {subtree: b}}", "game/trees/own/a.yaml")
    write("{behavior_tree: b, root: {subtree: c}}", "common/b.yaml")
    write("{behavior_tree: c, root: Succeed}", "game/trees/c.yaml")
    link("game/trees/common", "common")


def test_a_linked_folder_is_read_once_and_links_that_loop_are_left_out(write):
    write("not: an asset", "game/notes.yaml")
    link("game/trees/again", "common")
    link("game/trees/alias", "game/trees/own")
    link("game/trees/up", "game")
    link("common/back", "game/trees")
    link("common/around", "game")
    link("common/itself", "common/itself")
    assert treeai.load_project("game").names("behavior_tree") == ["c", "a", "b"]


def test_a_file_that_is_named_through_the_link_belongs_to_the_project(treeai_cli):
    assert "3 files checked: 0 errors" in treeai_cli("validate", "game/trees/common/b.yaml").output


def test_a_watcher_sees_edits_in_a_linked_folder(write):
    world = treeai.World(treeai.load_project("game"))
    with treeai.Watcher(world) as watcher:
        write("{behavior_tree: d, root: Succeed}", "common/d.yaml")
        deadline = time.monotonic() + 30
        while "d" not in world.assets.names("behavior_tree") and time.monotonic() < deadline:
            watcher.poll()
            time.sleep(0.01)
    assert "d" in world.assets.names("behavior_tree")
