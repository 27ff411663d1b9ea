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
