import os
import shutil
import sys
from pathlib import Path

import pytest

import treeai
from tests.links import make_link
from treeai._assets.assets import library_of
from treeai._assets.live.changes import FileWatch


def polled(watcher):
    assert watcher._watch._changed.wait(60), "the change was never noticed"
    return watcher.poll()


@pytest.mark.parametrize("watched", ["trees", "trees/npc.yaml"])
def test_a_saved_file_takes_effect_and_a_broken_one_is_reported(write, watched):
    def save(value):
        write(f"behavior_tree: npc\nroot: {{set: {{self.speed: {value}}}}}", "draft").replace("trees/npc.yaml")

    write("", "trees/npc.yaml")
    save(1)
    world, reloads, errors = treeai.World(treeai.load(watched)), [], []
    npc = world.spawn("npc", brain="npc")
    with treeai.Watcher(world, reloads.append, errors.append) as watcher:
        assert not watcher.poll()
        save(2)
        assert polled(watcher)
        save("=oops")
        while not errors:
            polled(watcher)
    world.tick(1)
    assert (npc.speed, reloads[0]) == (2, [])
    assert "trees/npc.yaml:2" in str(errors[0])


def wait_for_units(watcher, world, names):
    while sorted(world.assets.names("unit")) != names:
        polled(watcher)


def test_folders_may_be_moved_in_deleted_and_made_again(write):
    write("unit: a", "units/a.yaml")
    world = treeai.World(treeai.load("units"))
    with treeai.Watcher(world) as watcher:
        write("unit: b", "drafts/b.yaml").parent.rename("units/more")
        wait_for_units(watcher, world, ["a", "b"])
        shutil.rmtree("units")
        for name in "cd":
            write(f"unit: {name}", "units/a.yaml")
            wait_for_units(watcher, world, [name])


def test_the_target_of_a_link_is_watched(write):
    write("unit: a", "units/a.yaml")
    make_link("units/link.yaml", write("unit: b", "elsewhere/b.yaml"))
    world = treeai.World(treeai.load("units"))
    with treeai.Watcher(world) as watcher:
        write("unit: c", "elsewhere/b.yaml")
        wait_for_units(watcher, world, ["a", "c"])


def test_polling_outside_with_is_an_error(load):
    with pytest.raises(treeai.Error, match="only inside 'with'"):
        treeai.Watcher(treeai.World(load("unit: a"))).poll()


def test_a_link_to_itself_is_an_error_that_the_watcher_outlives(write):
    write("unit: a", "units/a.yaml")
    world, link = treeai.World(treeai.load("units")), Path("units/loop.yaml")
    make_link(link, link.name)
    with pytest.raises(treeai.AssetError, match="cannot read this file"):
        world.reload()
    with treeai.Watcher(world, on_error=id) as watcher:
        link.unlink()
        write("unit: b", "units/a.yaml")
        wait_for_units(watcher, world, ["b"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("folder", ["units", "caf\udce9"])
def test_a_name_that_is_not_utf_8_does_not_end_the_watch(write, folder):
    write("unit: a", f"{folder}/a.yaml")
    world = treeai.World(treeai.load(folder))
    with treeai.Watcher(world) as watcher:
        for name in "bc":
            write("", f"{folder}/{name}\udce9.txt")
            write(f"unit: {name}", f"{folder}/a.yaml")
            wait_for_units(watcher, world, [name])


def test_a_second_save_within_the_same_second_is_seen(write):
    def save(name, milliseconds):
        draft = write(f"unit: {name}", "draft")
        os.utime(draft, ns=(0, 10**18 + milliseconds * 10**6))
        draft.replace("a.yaml")

    save("a", 100)
    world = treeai.World(treeai.load("a.yaml"))
    with treeai.Watcher(world) as watcher:
        save("b", 600)
        wait_for_units(watcher, world, ["b"])


def test_a_save_that_empties_the_file_first_counts_once(write, monkeypatch):
    file = write("unit: a", "units/a.yaml")
    watch = FileWatch(library_of(treeai.load("units")).sources)
    steps = ["unit: bb", "unit: bb\n"]

    def pause(seconds):
        if steps:
            file.write_text(steps.pop(0))

    monkeypatch.setattr(watch._stop, "wait", pause)
    file.write_text("")
    assert not watch._settled().files.are_stale and not steps
