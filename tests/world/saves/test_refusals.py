import json
import os
from pathlib import Path

import pytest

import treeai
from tests.world.saves.worlds import FORMAT_1, busy_world, future

SAVE = (FORMAT_1 / "save.json").read_text(encoding="utf-8")
ASSETS = (FORMAT_1 / "assets.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAVE[: len(SAVE) // 2], "is damaged"),
        (SAVE.replace('"power":3', '"power":4', 1), "do not match its checksum"),
        (SAVE.replace('"treeai_save":1', '"treeai_save":2'), "made by a newer treeai"),
        ("", "is damaged, or is not a save"),
        ("[" * 100_000, "is damaged, or is not a save"),
        ('{"level": 3}', "is not a treeai save"),
    ],
    ids=["cut", "edited", "newer", "empty", "deep", "foreign"],
)
def test_a_damaged_save_is_refused(load, write, text, message):
    with pytest.raises(treeai.SaveError, match=message):
        treeai.World.restore(write(text, "save.json"), load(ASSETS))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{wait: 0.7}, ", "", r"'juggler' \(assets.yaml:\d+\), whose structure has changed"),
        ("      timeout: 1.1\n", "", "structure has changed"),
        ("Listen", "Hear", "'captain'.*structure has changed"),
        ("        - Actors: {team: other}\n", "", "structure has changed"),
        ("behavior_tree: juggler", "behavior_tree: jugglers", "unknown tree 'juggler'"),
        ("unit: soldier", "unit: grunt", "unknown unit 'soldier'"),
        (", Hide: cover", "", "no longer allow"),
        ("capacity_policy: pairs", "capacity_policy: other", "unknown capacity policy 'pairs'"),
    ],
)
def test_a_save_that_no_longer_fits_is_refused(load, old, new, message):
    with pytest.raises(treeai.SaveError, match=message):
        treeai.World.restore(FORMAT_1 / "save.json", load(ASSETS.replace(old, new)))


def test_new_values_and_keys_still_fit(load):
    edited = ASSETS.replace("beats + 1", "beats + stride").replace("{total: 0, beats", "{stride: 1000, total: 0, beats")
    world = treeai.World.restore(FORMAT_1 / "save.json", load(f"# A comment moves every line.\n{edited}"))
    future(world, 3)
    assert 1000 < world.actor("juggler").brain.blackboard["beats"] < 2000


@pytest.mark.parametrize("fault", ["value", "cycle", "disk"])
def test_a_failed_save_leaves_the_old_file(write, monkeypatch, fault):
    path, world = write("old", "save.json"), busy_world()
    if fault == "disk":
        monkeypatch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left")))
    else:
        world.shared["bad"] = object() if fault == "value" else world.shared
    with pytest.raises(
        treeai.SaveError, match="No space left" if fault == "disk" else "'bad' of the shared blackboard"
    ):
        world.save(path)
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("save.json", "old")]


def test_a_save_is_strict_json(write):
    busy_world().save("save.json")
    assert json.loads(Path("save.json").read_text(), parse_constant=pytest.fail)["treeai_save"] == 1


def test_a_task_cannot_save_in_mid_tick(registry, load):
    registry.task(lambda ctx: ctx.world.save("save.json"), name="Save")
    world = treeai.World(load("{behavior_tree: tree, root: Save}"))
    world.spawn(brain="tree")
    with pytest.raises(treeai.RunError, match="cannot be saved from inside a task"):
        world.tick(1)
