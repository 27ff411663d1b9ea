"""`treeai.load` on some of a project's files gives a game what the project's tools and scenarios have."""

import pytest

import treeai

MINER = "{behavior_tree: miner, blackboard: {gold: 0}, root: {set: {gold: =gold + 500}}}"
ARMY = """
{command: hit, target: actor}
---
{unit: soldier, intents: {Engage: hit}}
---
{plan: attack, batches: [{intent: Engage}]}
"""
POLICY = "{capacity_policy: one_each, max_assignees_per_target: 1}"
FORGETFUL = "behavior_tree: gunner\nblackboard: {ammo: 3}\nroot: {set: {ammo: ammo - 1}}\n"


@pytest.mark.parametrize(
    ("project", "file", "loaded"),
    [
        ("assets: [trees]", "trees/miner.yaml", "trees/miner.yaml"),
        ("assets: [trees]", "trees/npcs/miner.yaml", "trees/npcs"),
        ("assets: [trees, npcs]", "npcs/miner.yaml", "npcs"),
        ("{}", "trees/miner.yaml", "trees"),
        (None, "trees/miner.yaml", "trees/miner.yaml"),
    ],
)
def test_a_save_and_a_running_world_follow_a_rename(write, treeai_cli, project, file, loaded):
    write("", "trees/empty.yaml")
    write(MINER, file)
    if project:
        write(project, "treeai.yaml")
    world = treeai.World(treeai.load(loaded))
    world.spawn("mo", brain="miner")
    world.tick(1)
    world.save("slot.json")
    assert treeai_cli("rename", "key:miner.gold", "coins", "--assets", "trees").exit_code == 0
    world.reload()
    for patched in (world, treeai.World.restore("slot.json", treeai.load(loaded))):
        assert (dict(patched.actor("mo").brain.blackboard), patched.diagnostics) == ({"coins": 500}, [])


def test_entries_for_assets_that_were_not_loaded_draw_no_warning(write):
    write("{renames: renames, entries: [{tree: digger, to: miners}]}", "renames.yaml")
    assert treeai.load(write(MINER)).warnings == ()
    assert [warning.code for warning in treeai.load(".").warnings] == ["no-effect"]


def attackers(world):
    captain, ogre = world.spawn(squad="a", team="blue"), world.spawn(team="red")
    for _ in range(3):
        world.spawn(unit="soldier", squad="a", team="blue")
    sources = {"assignee_sources": ["SquadMembers"], "target_sources": [{"Actors": {"team": "red"}}]}
    world.tactics.open(captain, "attack", **sources)
    return world.tactics.claims(ogre)


@pytest.fixture
def army(write):
    write("{assets: [ai], policy: one_each}", "treeai.yaml")
    for folder in ("ai", "drafts"):
        write(ARMY, f"{folder}/army.yaml")
        write(POLICY, f"{folder}/policy.yaml")


@pytest.mark.parametrize(("loaded", "count"), [("ai", 1), ("ai/army.yaml", 3), ("drafts", 3)])
def test_the_projects_policy_holds_if_it_is_loaded(army, loaded, count):
    assert attackers(treeai.World(treeai.load(loaded))) == count


def test_the_policy_outlasts_its_rename(army, treeai_cli):
    world = treeai.World(treeai.load("ai"))
    assert treeai_cli("rename", "capacity_policy:one_each", "duel").exit_code == 0
    world.reload()
    assert attackers(world) == 1


def test_the_projects_other_folders_and_its_plugins_need_not_be_there(army, write):
    write("{assets: [ai, scenarios], plugins: [not_shipped], policy: one_each}", "treeai.yaml")
    assert attackers(treeai.World(treeai.load("ai"))) == 1


@pytest.mark.parametrize(
    "load", [lambda: treeai.load("."), treeai.load_project, lambda: treeai.load_text({"gunner.yaml": FORGETFUL})]
)
def test_a_game_is_told_of_warnings(write, caplog, load):
    write("{}", "treeai.yaml")
    write(FORGETFUL, "gunner.yaml")
    warnings = load().warnings
    assert "plain-text" in [warning.code for warning in warnings]
    assert caplog.messages == list(map(str, warnings))


def test_a_reload_tells_only_of_new_warnings(write, caplog):
    world = treeai.World(treeai.load(write(FORGETFUL)))
    caplog.clear()
    write("# a comment moves the lines\n" + FORGETFUL.replace("ammo: 3", "ammo: 3, mood: calm"))
    world.reload()
    [message] = caplog.messages
    assert "'mood' is never used" in message


def test_a_broken_project_file_is_told_and_does_not_stop_the_game(army, write, caplog):
    write("][", "treeai.yaml")
    assert treeai.load("ai").names("plan") == ["attack"]
    assert "ai is loaded without its project's policy and renames: treeai.yaml:1" in caplog.text
