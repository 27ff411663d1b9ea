import pytest

import treeai


def polled(watcher):
    assert watcher._changed.wait(60), "the change was never noticed"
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
    assert (npc.speed, reloads[0]) == (2, ["npc"])
    assert "trees/npc.yaml:2" in str(errors[0])
