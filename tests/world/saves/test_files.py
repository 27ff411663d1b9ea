"""A save's file, its revision, and the other ways of copying a world."""

import copy
import io
import json
import pickle
from pathlib import Path

import pytest

import treeai
from tests.world.saves.worlds import FORMAT_1, busy_world, copy_of, future
from treeai._core.digests import digest
from treeai._world.saves.migrations import MIGRATIONS


def data_of(world):
    stream = io.StringIO()
    world.save(stream)
    return json.loads(stream.getvalue())["world"]


def save_of(data):
    return io.StringIO(json.dumps({"treeai_save": 1, "sha256": digest(data), "world": data}))


def test_a_save_without_a_revision_is_migrated_and_saved_again_as_the_latest():
    assert "revision" not in json.loads((FORMAT_1 / "save.json").read_text(encoding="utf-8"))["world"]
    world = treeai.World.restore(FORMAT_1 / "save.json", treeai.load(FORMAT_1 / "assets.yaml"))
    assert world.actor("s0").unit == "soldier"
    assert data_of(world)["revision"] == len(MIGRATIONS)
    assert future(copy_of(world)) == future(world)


def test_only_the_steps_that_a_save_lacks_are_run_and_in_order(monkeypatch):
    world, ran = busy_world(), []
    data = data_of(world) | {"revision": len(MIGRATIONS) + 1}
    later = (*MIGRATIONS, *(lambda *_, name=name: ran.append(name) for name in "abc"))
    monkeypatch.setattr("treeai._world.saves.migrations.MIGRATIONS", later)
    treeai.World.restore(save_of(data), world.assets)
    assert ran == ["b", "c"]


def test_a_newer_revision_is_refused_before_anything_else_is_read():
    newer = len(MIGRATIONS) + 1
    with pytest.raises(treeai.SaveError, match=f"newer treeai: its revision is {newer}, and this reads {newer - 1}$"):
        treeai.World.restore(save_of({"revision": newer}), busy_world().assets)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickle.dumps])
def test_a_world_is_not_copied_or_pickled_and_says_what_to_do(duplicate):
    world = busy_world()
    with pytest.raises(treeai.Error, match=r"use save\(\) and World.restore\(\)"):
        duplicate(world)
    assert future(world, 5) == future(busy_world(), 5)


@pytest.mark.parametrize("path", ["missing/save.json", "folder", "nul\0.json"])
def test_a_path_that_cannot_be_written_is_a_save_error(write, path):
    write("kept", "folder/note.txt")
    with pytest.raises(treeai.SaveError, match="cannot write"):
        busy_world().save(path)
    assert sorted(Path().rglob("*")) == [Path("folder"), Path("folder/note.txt")]


def test_a_stream_that_cannot_be_written_is_a_save_error(write):
    path = write("old", "save.json")
    with path.open(encoding="utf-8") as stream, pytest.raises(treeai.SaveError, match="not writable"):
        busy_world().save(stream)
    with pytest.raises(treeai.SaveError, match="closed file"):
        busy_world().save(stream)


def test_saving_twice_leaves_one_file_with_its_mode(write):
    path = write("old", "save.json")
    path.chmod(0o640)
    mode = path.stat().st_mode
    world = busy_world()
    world.save(path)
    world.tick(1)
    world.save(path)
    assert (list(Path().iterdir()), path.stat().st_mode) == ([Path("save.json")], mode)
    assert treeai.World.restore(path, world.assets).time == 1
