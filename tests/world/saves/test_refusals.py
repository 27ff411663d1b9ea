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
        (SAVE.replace('"treeai_save":1', '"treeai_save":3'), "made by a newer treeai"),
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
        ("{wait: 1.3}, {wait: 0.9}", "{wait: 0.4}, {wait: 0.5}", "a running wait in 'juggler' has changed"),
        ("behavior_tree: juggler", "behavior_tree: jugglers", "'juggler'"),
        ("unit: soldier", "unit: grunt", "the unit 'soldier' is gone"),
        (", Hide: cover", "", "no longer allowed"),
        ("capacity_policy: pairs", "capacity_policy: other", "the capacity policy 'pairs' is gone"),
    ],
)
def test_a_loss_is_a_warning_or_if_asked_a_refusal(load, old, new, message):
    assets = load(ASSETS.replace(old, new))
    with pytest.raises(treeai.SaveError, match=f"without a loss: .*{message}"):
        treeai.World.restore(FORMAT_1 / "save.json", assets, on_change="refuse")
    world = treeai.World.restore(FORMAT_1 / "save.json", assets)
    assert any(message in one.message and one.code == "state-lost" for one in world.diagnostics)
    future(world, 10)


def test_a_patch_that_loses_nothing_is_not_refused(load):
    assets = load(ASSETS.replace("beats + 1", "beats + 2"))
    assert treeai.World.restore(FORMAT_1 / "save.json", assets, on_change="refuse").diagnostics == []


def test_new_values_and_keys_still_fit(load):
    edited = ASSETS.replace("beats + 1", "beats + stride").replace("{total: 0, beats", "{stride: 1000, total: 0, beats")
    world = treeai.World.restore(FORMAT_1 / "save.json", load(f"# A comment moves every line.\n{edited}"))
    future(world, 3)
    assert 1000 < world.actor("juggler").brain.blackboard["beats"] < 2000


@pytest.mark.parametrize("fault", ["value", "disk"])
def test_a_failed_save_leaves_the_old_file(write, monkeypatch, fault):
    path, world = write("old", "save.json"), busy_world()
    if fault == "disk":
        monkeypatch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left")))
    else:
        world.shared["bad"] = object()
    with pytest.raises(
        treeai.SaveError, match="No space left" if fault == "disk" else "'bad' of the shared blackboard"
    ):
        world.save(path)
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("save.json", "old")]


def test_a_save_is_strict_json(write):
    busy_world().save("save.json")
    assert json.loads(Path("save.json").read_text(), parse_constant=pytest.fail)["treeai_save"] == 2


def test_a_task_cannot_save_in_mid_tick(registry, load):
    registry.task(lambda ctx: ctx.world.save("save.json"), name="Save")
    world = treeai.World(load("{behavior_tree: tree, root: Save}"))
    world.spawn(brain="tree")
    with pytest.raises(treeai.RunError, match="cannot be saved from inside a task"):
        world.tick(1)


def test_a_value_that_takes_its_neighbours_old_one_is_no_move(load):
    edited = ASSETS.replace("{wait: 1.3}, {wait: 0.9}", "{wait: 0.9}, {wait: 0.4}")
    assert treeai.World.restore(FORMAT_1 / "save.json", load(edited)).time > 0


def test_a_patched_unit_type_reaches_what_the_game_had_not_changed(load):
    world = treeai.World(load("{unit: orc, tags: [Old, Lost], properties: {damage: 5, health: 9}}"))
    orc = world.spawn("orc", unit="orc", tags=["Own"], properties={"health": 2})
    orc.tags -= ["Lost"]
    world.save("save.json")
    patched = load("{unit: orc, tags: [New, Lost], properties: {damage: 7, health: 20, crit: 2}}")
    orc = treeai.World.restore("save.json", patched).actor("orc")
    assert (orc.properties, orc.tags) == ({"damage": 7, "health": 2, "crit": 2}, ["New", "Own"])


def test_a_new_key_of_a_running_subtree_gets_what_its_caller_gives(load):
    trees = """
    {behavior_tree: outer, root: {subtree: {tree: inner, with: {%s}}}}
    ---
    {behavior_tree: inner, blackboard: {%s}, root: {sequence: [{wait: 1}, {set: {self.got: %s}}]}}
    """
    world = treeai.World(load(trees % ("", "", 0)))
    world.spawn("npc", brain="outer")
    world.tick(0)
    world.save("save.json")
    world = treeai.World.restore("save.json", load(trees % ("k: 5", "k: null", "=k")))
    world.tick(1), world.tick(1)
    assert world.actor("npc").got == 5


def test_a_key_that_is_not_text_is_refused(write):
    world = busy_world()
    world.shared[3] = "three"
    with pytest.raises(treeai.SaveError, match="key 3 is not text"):
        world.save("save.json")
