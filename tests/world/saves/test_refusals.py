import json
import os
from pathlib import Path

import pytest

import treeai
from tests.world.saves.worlds import FORMAT_1, busy_world, future

SAVE = (FORMAT_1 / "save.json").read_text(encoding="utf-8")
ASSETS = (FORMAT_1 / "assets.yaml").read_text(encoding="utf-8")
FINISH = "{event: %s, delay: %s, finish: success}"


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
        ("{wait: 0.7}, ", "", "'juggler', whose structure has changed at assets.yaml:45"),
        ("{wait: 1.3}, {wait: 0.9}", "{wait: 0.9}, {wait: 1.3}", "structure has changed at assets.yaml:50"),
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


@pytest.mark.parametrize(
    ("tree", "first", "second", "edited"),
    [
        ("behavior_tree: t, root: {sequence: [%s]}", "{name: a, wait: 1}", "{name: b, wait: 2}", "{name: b, wait: 3}"),
        ("behavior_tree: t, root: {parallel: [%s]}", "{wait: 1}", "{wait: 2}", "{wait: 2}"),
        (
            "state_tree: t, tasks: [KeepRunning], transitions: [%s]",
            FINISH % ("A", 1),
            FINISH % ("B", 1),
            FINISH % ("B", 2),
        ),
    ],
)
def test_parts_that_changed_places_are_refused(load, tree, first, second, edited):
    world = treeai.World(load("{%s}" % (tree % f"{first}, {second}")))
    world.spawn(brain="t")
    world.tick(0)
    world.save("save.json")
    treeai.World.restore("save.json", load("{%s}" % (tree % f"{first}, {edited}")))
    with pytest.raises(treeai.SaveError, match="structure has changed"):
        treeai.World.restore("save.json", load("{%s}" % (tree % f"{edited}, {first}")))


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
    world.tick(1)
    assert world.actor("npc").got == 5


def test_a_key_that_is_not_text_is_refused(write):
    world = busy_world()
    world.shared[3] = "three"
    with pytest.raises(treeai.SaveError, match="key 3 is not text"):
        world.save("save.json")
