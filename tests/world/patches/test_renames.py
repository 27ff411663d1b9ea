"""Saves and running worlds follow `treeai rename`, and entries that are written by hand."""

from pathlib import Path

import pytest

import treeai
from tests.world.patches.kit import run, warnings

SHOP = """
state_tree: shop
blackboard: {gold: 0, errand: sweep, found: 0}
shared: {open: 0}
tasks: [{Count: {into: found}}, {subtree: =errand, repeat: forever}]
states:
  - name: Day
    states:
      - name: Sell
        tasks: [{set: {gold: =gold + 500, shared.open: =shared.open + 1}}, {wait: =gold}]
---
behavior_tree: sweep
root: {wait: 2}
---
unit: clerk
"""


@pytest.fixture
def project(write, registry, treeai_cli):
    @registry.task
    class Count(treeai.Task):
        into: treeai.Output[int]

        def tick(self, ctx):
            self.into.set(self.into.get() + 1)
            return treeai.Status.RUNNING

    write("{}", "treeai.yaml")
    write(f"{SHOP}---\n{{task: Count, parameters: {{into: output}}}}")

    class Project:
        def load(self):
            return treeai.load_project(registry=registry)

        def start(self):
            world = treeai.World(self.load())
            world.spawn("npc", brain="shop", unit="clerk")
            return run(world, 1)

        def rename(self, *steps):
            for step in steps:
                assert treeai_cli("rename", *step.split()).exit_code == 0
            return self.load()

        def edit(self, old, new):
            write(Path("assets.yaml").read_text(encoding="utf-8").replace(old, new))
            return self.load()

    return Project()


def test_every_kind_of_name_is_followed_through_several_renames(project, switch):
    world = project.start()
    world.shared["fallen"] = world.spawn(unit="clerk")
    world.remove(world.shared["fallen"])
    steps = [
        "key:shop.gold coins",
        "tree:shop store",
        "key:store.coins purse",
        "key:store.found seen",
        "tree:sweep mop",
    ]
    world = switch(
        world,
        project.rename(
            *steps, "state:store/Sell Haggle", "state:store/Day Noon", "shared:open days", "unit:clerk hand"
        ),
    )
    npc = run(world, 5).actor("npc")
    assert (npc.brain.name, npc.brain.state, npc.unit, world.shared.pop("fallen").unit) == (
        "store",
        "Noon/Haggle",
        "hand",
        "hand",
    )
    assert (npc.brain.blackboard, world.shared) == ({"purse": 500, "errand": "sweep", "seen": 6}, {"days": 1})
    assert warnings(world) == []


@pytest.mark.parametrize("age", ["older", "newer"])
def test_an_entry_does_not_capture_what_later_takes_the_old_name(project, switch, age):
    older = project.start()
    project.rename("key:shop.gold coins")
    assets = project.edit("{coins: 0", "{gold: 7, coins: 0")
    if age == "newer":
        older = project.start()
        older.actor("npc").brain.blackboard["gold"] = 7
        assets = project.edit("wait: 2", "wait: 2, name: later")
    keys = switch(older, assets).actor("npc").brain.blackboard
    assert (keys["coins"], keys["gold"]) == (500, 7)


def test_two_names_can_swap(project, switch):
    world = project.start()
    world = switch(world, project.rename("key:shop.gold spare", "key:shop.found gold", "key:shop.spare found"))
    assert world.actor("npc").brain.blackboard == {"found": 500, "errand": "sweep", "gold": 1}


def test_renaming_back_removes_the_entry_and_is_followed(project, switch):
    before = Path("assets.yaml").read_bytes()
    project.rename("key:shop.gold coins", "tree:shop store")
    world = treeai.World(project.load())
    world.spawn("npc", brain="store")
    run(world, 1)
    assets = project.rename("key:store.coins gold")
    assert Path("renames.yaml").read_text(encoding="utf-8").endswith("entries:\n  - {tree: shop, to: store}\n")
    assert switch(world, assets).actor("npc").brain.blackboard["gold"] == 500
    project.rename("tree:store shop")
    assert (Path("assets.yaml").read_bytes(), Path("renames.yaml").exists()) == (before, False)


def test_an_entry_that_is_tidied_away_undoes_nothing(project, switch):
    project.rename("key:shop.gold coins")
    project.edit("{coins: 0", "{gold: 7, coins: 0")
    world = project.start()
    Path("renames.yaml").unlink()
    keys = switch(world, project.load()).actor("npc").brain.blackboard
    assert (keys["coins"], keys["gold"]) == (500, 7)


def test_an_entry_can_be_written_by_hand(project, switch, write):
    world = project.start()
    write("renames: mine\nentries: [{tree: shop, key: gold, to: coins}]", "renames.yaml")
    world = switch(world, project.edit("gold", "coins"))
    assert (world.actor("npc").brain.blackboard["coins"], warnings(world)) == (500, [])


def test_a_key_may_take_the_name_of_one_that_is_deleted(project, switch, write):
    world = project.start()
    write("renames: mine\nentries: [{tree: shop, key: gold, to: found}]", "renames.yaml")
    text = SHOP.replace(", found: 0", "").replace("{Count: {into: found}}, ", "").replace("gold", "found")
    write(text)
    world = switch(world, project.load())
    assert world.actor("npc").brain.blackboard == {"found": 500, "errand": "sweep"}
    assert "the key 'found' of 'shop' is gone, and its value is dropped, for 'npc'" in warnings(world)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{key: gold, to: coins}", "needs one of 'tree'"),
        ("{tree: shop, unit: clerk, to: b}", "takes only one of"),
        ("{unit: clerk, key: gold, to: b}", "a key needs the 'tree'"),
        ("{plan: p, state: A, to: b}", "a state needs the 'tree'"),
        ("{tree: shop, state: A, key: b, to: c}", "an entry renames one thing"),
        ("{tree: shop, state: Day/A, to: Day/B}", "the state's new name alone"),
    ],
)
def test_a_wrong_entry_is_a_located_error(project, write, entry, message):
    write(f"renames: mine\nentries:\n  - {entry}", "renames.yaml")
    with pytest.raises(treeai.AssetError, match=f"renames.yaml:3:.*{message}"):
        project.load()


def test_a_misspelled_new_name_is_a_warning(project, write):
    write(
        "renames: mine\nentries: [{tree: shop, key: cash, to: glod}, {tree: shop, key: a, to: deleted}]", "renames.yaml"
    )
    assert [one.message for one in project.load().warnings if one.location.file == "renames.yaml"] == [
        "nothing is named 'glod' there, so this entry has no effect. Did you mean 'gold'?"
    ]


def test_a_save_from_between_a_swap_and_its_undoing(project, switch):
    swap = ("key:shop.gold spare", "key:shop.found gold", "key:shop.spare found")
    project.rename(*swap)
    world = switch(
        project.start(), project.rename("key:shop.found spare", "key:shop.gold found", "key:shop.spare gold")
    )
    assert (world.actor("npc").brain.blackboard["gold"], warnings(world)) == (500, [])


def test_a_new_key_does_not_capture_one_that_was_renamed_back(project, switch):
    project.rename("key:shop.gold coins")
    world = project.start()
    project.rename("key:shop.coins gold")
    keys = switch(world, project.edit("{gold: 0,", "{coins: 0, gold: 0,")).actor("npc").brain.blackboard
    assert (keys["gold"], keys["coins"]) == (500, 0)


@pytest.mark.parametrize(
    ("entries", "advice"),
    [
        ("{tree: t, to: u}, {tree: t, key: gold, to: coins}", "the one in 'u'"),
        ("{tree: uu, key: gold, to: coins}", "the one in 'u'"),
        ("{tree: u, key: gold, to: coins}, {tree: t, to: u}", "Write 't' here"),
        ("{tree: u, key: coins, to: gold}", "'to' is the new name"),
        ("{tree: t, key: gold, to: coins}, {tree: t, to: u}, {tree: gone, key: a, to: b}", None),
    ],
)
def test_an_entry_that_cannot_work_is_warned_of(load, entries, advice):
    text = "{behavior_tree: u, blackboard: {coins: 0}, root: {wait: =coins}}"
    found = load(f"{text}\n---\n{{renames: r, entries: [{entries}]}}").warnings
    assert [advice in warning.message for warning in found] == [True] * bool(advice)
