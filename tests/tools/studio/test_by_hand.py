"""Values, events and orders that were given by hand are part of a scenario's run."""

import pytest

import treeai
from tests.tools.studio.hosts import InScenario

ASSETS = """\
state_tree: guard
blackboard: {n: 0, foe: null, heard: 0}
shared: {alarm: 0}
evaluators: [{set: {n: =n + 1}}]
states:
  - name: Patrol
    tasks: [{subtree: walk}]
    transitions: [{event: Noise, to: Alert, do: {set: {heard: =event.payload.loudness}}}]
  - name: Alert
---
{behavior_tree: walk, blackboard: {pace: 1}, root: KeepRunning}
---
{command: go, target: any}
---
{unit: grunt, commands: [go]}
---
scenario: watch
step: 0.5
duration: 5
actors: [{id: a, brain: guard, unit: grunt, properties: {health: 8}}, {id: b}]
---
{scenario: other, duration: 1}
"""
TWEAK = ("name: Alert", "name: Alert  # at last")


@pytest.fixture
def studio(host):
    studio = host(InScenario, ASSETS)
    studio.step(2)
    return studio


def changes(studio):
    return studio.page.state["by_hand"]


def keep(studio):
    studio.page("edit.append", **studio.page("debug.keep_change", id=changes(studio)[0]["id"]))
    studio.settle()


def story(world):
    a = world.actor("a")
    return repr([dict(a.brain.blackboard), a.brain.state, a.properties, a.position, str(a.order), dict(world.shared)])


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("write", {"key": "n", "value": "n * 10 + time"}),
        ("write", {"key": "foe", "value": "b"}),
        ("write", {"key": "foe", "value": "['=1', 'true', actor('b'), self.position, null]"}),
        ("write", {"key": "self.health", "value": "self.health / 3"}),
        ("write", {"key": "self.position", "value": "[3, 4]"}),
        ("write", {"key": "shared.alarm", "value": "true"}),
        ("write", {"key": "shared.mood", "value": "'grim'", "may_add": True}),
        ("send", {"event": "Noise", "payload": {"loudness": "n"}}),
        ("order", {"command": "go", "target": "b", "priority": 2}),
        ("order", {"command": "go", "target": "self.position + [1, 2]", "queue": True}),
    ],
)
def test_a_change_is_played_again_after_an_edit_and_gives_the_same_run_from_the_timeline(studio, method, params):
    untouched = story(treeai.run_scenario(treeai.load(studio.path), "watch").world)
    studio.page(f"debug.{method}", actor="a", **params)
    studio.run()
    wanted = story(studio.world)
    studio.edit(*TWEAK)
    assert story(studio.world) == wanted != untouched
    keep(studio)
    assert (changes(studio), story(studio.world)) == ([], wanted)
    assert story(treeai.run_scenario(treeai.load(studio.path), "watch").world) == wanted


def test_a_change_follows_its_subtree_its_command_and_its_scenario(studio):
    studio.page("debug.write", actor="a", key="pace", value="7", call="tree:guard[Patrol]/subtree")
    studio.page("debug.order", actor="a", command="go", target="b")
    for old, new in [("Patrol", "Stroll"), ("go", "march"), ("scenario: watch", "scenario: vigil")]:
        studio.edit(old, new)
    assert (studio.page.values("a", "pace"), str(studio.world.actor("a").order)) == ([7], "march b")


def test_one_that_no_longer_fits_says_so_until_it_does(studio):
    studio.page("debug.write", actor="a", key="self.health", value="1")
    studio.edit("health: 8", "healths: 8")
    assert "unknown property 'health'" in changes(studio)[0]["problem"]
    studio.edit("healths: 8", "health: 8")
    assert (changes(studio)[0]["problem"], studio.world.actor("a").health) == (None, 1)


def test_changes_can_be_cleared_and_a_new_run_sets_them_aside(studio):
    def after(method, **params):
        studio.page(method, **params)
        studio.settle()
        return studio.world.time, studio.world.actor("a").health, studio.world.shared["alarm"]

    studio.page("debug.write", actor="a", key="self.health", value="1")
    studio.page("debug.write", key="shared.alarm", value="2")
    health, alarm = (one["id"] for one in changes(studio))
    assert after("debug.clear_changes", id=alarm) == (1, 1, 0)
    studio.restart("other")
    assert changes(studio) == []
    studio.restart("watch")
    assert after("scenario.play_to", time=2) == (2, 8, 0)
    assert after("debug.enable_change", id=health, enabled=True) == (2, 1, 0)
    assert after("scenario.play_again") == (0, 8, 0)
    assert after("scenario.play_to", time=1) == (1, 1, 0)
    assert (after("debug.clear_changes"), changes(studio)) == ((1, 8, 0), [])


@pytest.mark.parametrize(
    ("method", "params", "ticks", "words"),
    [
        ("write", {"key": "pace", "value": "2"}, 0, "keys of a subtree"),
        ("send", {"event": "Noise", "payload": {"loudness": "b"}}, 0, "cannot spell b"),
        ("write", {"key": "n", "value": "2"}, 8, "no tick after it"),
    ],
)
def test_what_a_timeline_cannot_say_is_not_written(studio, method, params, ticks, words):
    studio.step(ticks)
    studio.page(f"debug.{method}", actor="a", **params)
    with pytest.raises(treeai.Error, match=words):
        keep(studio)
    assert (studio.path.read_text(), words in changes(studio)[0]["why_not"]) == (ASSETS, True)


RENAMES = "{renames: r, entries: [{tree: guard, key: n, to: m}]}"
WATCH = """\
state_tree: guard
blackboard: {n: 0}
states: [{name: Patrol, transitions: [{if: time >= 3, to: Rest}]}, {name: Rest}]
---
scenario: watch
step: 1
duration: 5
actors: [{id: ann, brain: guard}]
"""


def written(host, *values):
    studio = host(InScenario, WATCH)
    studio.step(1)
    for value in values:
        studio.page("debug.write", actor="ann", key="n", value=value)
    studio.step(1)
    return studio


def keep_listed(studio, index):
    studio.page("edit.append", **studio.page("debug.keep_change", id=studio.page.state["by_hand"][index]["id"]))
    studio.settle()


def test_a_change_and_a_breakpoint_follow_the_renames_of_their_actor_and_key(host):
    studio = written(host, "7")
    studio.page("debug.set_breakpoint", kind="state", subject="tree:guard[Rest]", actor="ann")
    studio.edit("id: ann", "id: amy")
    studio.edit("state_tree: guard\nblackboard: {n:", f"{RENAMES}\n---\nstate_tree: guard\nblackboard: {{m:")
    assert (studio.run(), studio.world.actor("amy").brain.blackboard["m"]) == (3, 7)


def test_a_kept_change_comes_back_with_an_undo_and_not_with_an_edit(host):
    studio = written(host, "7")
    keep_listed(studio, 0)
    studio.page("edit.undo")
    studio.settle()
    assert studio.world.actor("ann").brain.blackboard["n"] == 7
    keep_listed(studio, 0)
    studio.edit("n: 7", "n: 9")
    assert (studio.page.state["by_hand"], studio.world.actor("ann").brain.blackboard["n"]) == ([], 9)


def test_of_two_writes_of_one_key_in_a_pause_the_last_is_kept(host):
    studio = written(host, "7", "8")
    assert "writes over it" in studio.page.state["by_hand"][0]["why_not"]
    keep_listed(studio, 1)
    assert (studio.page.state["by_hand"], studio.world.actor("ann").brain.blackboard["n"]) == ([], 8)
