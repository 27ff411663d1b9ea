"""Breakpoints through edits and restarts, in a scenario and in a game."""

import pytest

import treeai
from tests.tools.studio.hosts import InGame, InScenario

ASSETS = """\
state_tree: guard
blackboard: {noise: 0}
evaluators: [{set: {noise: =time % 8}}]
states:
  - name: Patrol
    tasks: [{subtree: walk}]
    transitions:
      - {event: Alarm, to: Fight}
      - {if: time >= 12, to: Rest}
  - name: Rest
  - name: Fight
---
behavior_tree: walk
root:
  sequence:
    - wait: 2s
    - wait: 3s
    - KeepRunning
---
{command: shoot, target: any}
---
{command: hold, target: none}
---
{unit: grunt, commands: [shoot, hold]}
---
scenario: watch
step: 1
duration: 20
actors: [{id: a, brain: guard}, {id: boss, unit: grunt}, {id: c, unit: grunt}]
timeline:
  - {at: 1, actor: c, order: {command: hold}}
  - {at: 2, actor: c, order: {command: shoot, target: a}}
  - {at: 3, actor: c, order: {command: shoot, target: boss}}
---
{scenario: other, step: 1, duration: 20, actors: [{id: z, brain: guard}]}
"""
TO_REST = {"kind": "transition", "subject": "tree:guard[Patrol]#2"}
SECOND_WAIT = {"kind": "success", "subject": "tree:walk/wait#2"}
both = pytest.mark.parametrize("kind", [InScenario, InGame])


@both
@pytest.mark.parametrize(
    ("breakpoint", "old", "new", "name", "time"),
    [
        (
            TO_REST,
            "      - {if: time >= 12",
            "      - {after: 3, do: {log: a}}\n      - {if: time >= 12",
            "Patrol → Rest",
            12,
        ),
        (TO_REST, "      - {event: Alarm, to: Fight}\n", "", "Patrol → Rest", 12),
        (TO_REST, "Patrol", "Stroll", "Stroll → Rest", 12),
        (SECOND_WAIT, "    - wait: 3s", "    - wait: 0s\n    - wait: 3s", "wait: 3s", 5),
        ({"kind": "state", "subject": "tree:guard[Rest]"}, "Rest", "Sleep", "Sleep", 12),
    ],
)
def test_a_breakpoint_stays_on_its_row(host, kind, breakpoint, old, new, name, time):
    studio = host(kind, ASSETS)
    studio.page("debug.set_breakpoint", **breakpoint)
    studio.edit(old, new)
    assert studio.page.state["problem"] is None
    assert ([one["about"]["name"] for one in studio.breakpoints], studio.run()) == ([name], time)


def test_a_breakpoint_follows_a_reload_that_the_game_makes_just_before_a_tick(host):
    game = host(InGame, ASSETS)
    game.page("debug.set_breakpoint", kind="enter", subject="tree:walk/wait#2")
    game.step()
    game.path.write_text(ASSETS.replace("    - wait: 3s", "    - wait: 9s\n    - wait: 3s"))
    game.world.reload(keep_state=True)
    game.world.tick(1)
    game.settle()
    assert (game.hits, game.run()) == ([], 11)


@both
def test_a_breakpoint_whose_row_is_gone_stops_for_no_other_and_comes_back_with_it(host, kind):
    studio = host(kind, ASSETS)
    studio.page("debug.set_breakpoint", kind="transition", subject="tree:guard[Patrol]#1")
    studio.edit("      - {event: Alarm, to: Fight}\n", "")
    assert [(one["gone"], one["about"]["name"]) for one in studio.breakpoints] == [(True, "Patrol → Fight")]
    assert studio.run() == 20
    studio.edit("to: Rest}\n", "to: Rest}\n      - {event: Alarm, to: Fight}\n")
    assert [(one["gone"], one["subject"]) for one in studio.breakpoints] == [(False, "tree:guard[Patrol]#2")]


def test_a_row_that_was_chosen_before_an_edit_is_refused(host):
    studio = host(InScenario, ASSETS)
    version = studio.page.state["version"]
    id = studio.page("debug.set_breakpoint", **SECOND_WAIT, version=version)
    studio.edit("    - wait: 3s", "    - wait: 1s\n    - wait: 3s")
    with pytest.raises(treeai.Error, match="Choose the row again"):
        studio.page("debug.set_breakpoint", **SECOND_WAIT, version=version)
    studio.page("debug.set_breakpoint", **SECOND_WAIT, version=version, id=id, actor="a")
    assert studio.run() == 6


@both
def test_an_edit_or_disabling_leaves_the_stop_and_its_count(host, kind):
    studio = host(kind, ASSETS)
    id = studio.page("debug.set_breakpoint", **SECOND_WAIT)
    assert studio.run() == 5
    studio.edit("    - wait: 3s", "    - wait: 0s\n    - wait: 3s")
    studio.page("debug.enable_breakpoint", id=id, enabled=False)
    studio.settle()
    [hit] = studio.page.state["hits"]
    assert (studio.world.time, hit["subject"], studio.breakpoints[0]["hits"]) == (5, "tree:walk/wait#3", 1)


def test_a_stop_that_an_edit_has_prevented_is_not_shown(host):
    studio = host(InScenario, ASSETS)
    studio.page("debug.set_breakpoint", **SECOND_WAIT)
    assert studio.run() == 5
    studio.edit("wait: 2s", "wait: 4s")
    assert (studio.world.time, studio.hits, studio.run()) == (5, [], 7)


@pytest.mark.parametrize("name", ["watch", "other"])
def test_while_the_files_have_errors_the_last_good_ones_start(host, name):
    studio = host(InScenario, ASSETS)
    studio.page("debug.set_breakpoint", **SECOND_WAIT)
    studio.run()
    studio.edit("KeepRunning", "KeepRuning")
    studio.restart(name)
    state = studio.page.state
    assert (state["scenario"], studio.world.time, state["hits"]) == (name, 0, [])
    assert (state["problem"]["title"], state["what_if"]["phase"]) == ("The project has errors", "invalid")
    assert studio.run() == 5


@both
def test_an_expression_stops_only_for_a_real_change(host, kind):
    studio = host(kind, ASSETS)
    studio.page("debug.set_breakpoint", kind="expression", condition="noise > 4")
    assert studio.run() == 5
    studio.step()
    studio.edit("wait: 3s", "wait: 4s")
    studio.page("debug.set_breakpoint", kind="expression", condition="time > 1")
    studio.settle()
    assert [one["holds"] for one in studio.breakpoints] == [True, True]
    assert (studio.run(), studio.hits) == (13, ["noise > 4 became true"])


def test_after_a_restart_an_expression_can_become_true_in_the_first_tick(host):
    studio = host(InScenario, ASSETS)
    studio.page("debug.set_breakpoint", kind="expression", condition="time < 3")
    studio.step()
    studio.restart()
    assert (studio.world.time, studio.hits) == (0, ["time < 3 became true"])


def test_an_order_breakpoint_sees_the_target_and_follows_its_command(host):
    studio = host(InScenario, ASSETS)
    with pytest.raises(treeai.Error, match="Did you mean 'shoot'"):
        studio.page("debug.set_breakpoint", kind="order", subject="Shoot")
    studio.page("debug.set_breakpoint", kind="order", subject="shoot", condition="target.id == 'boss' and unit == self")
    studio.edit("shoot", "fire")
    assert (studio.run(), studio.hits) == (3, ["the order fire boss started"])


def test_an_error_breakpoint_pauses_a_game_that_the_error_would_end(host, registry, caplog):
    @registry.task
    def stumble(ctx):
        raise ValueError("a stone")

    game = host(InGame, ASSETS.replace("KeepRunning", "Stumble"))
    ids = [game.page("debug.set_breakpoint", kind="error", actor=actor) for actor in (None, "a")]
    assert (game.run(), ["a stone" in text for text in game.hits]) == (5, [True, True])
    assert caplog.text.count("a stone (in Stumble") == 1
    for id in ids:
        game.page("debug.remove_breakpoint", id=id)
    with pytest.raises(treeai.RunError, match="a stone"):
        game.run()


def test_a_breakpoint_follows_a_tree_that_is_renamed(host):
    studio = host(InScenario, ASSETS)
    studio.page("debug.set_breakpoint", **SECOND_WAIT)
    studio.edit("walk", "amble")
    assert (studio.breakpoints[0]["about"]["tree"], studio.run()) == ("amble", 5)
