"""Pausing, breakpoints, watches and writes, in a game's own loop."""

import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import treeai
from tests.tools.studio.client import Client, wait_until
from treeai._tools.studio import debugger, in_game
from treeai._world.world import probe_of

GUARD = """
state_tree: guard
blackboard: {n: 0, limit: 3}
shared: {alarm: false}
evaluators: [{set: {n: =n + 1}}]
states:
  - name: Patrol
    tasks: [{subtree: {tree: walk, with: {pace: =limit}}}]
    transitions: [{if: n > limit, to: Fight}, {event: Alarm, to: Fight}]
  - name: Fight
    tasks: [{GiveOrder: {command: hold}}, {condition: self.health / self.armor > 1}]
---
behavior_tree: walk
blackboard: {pace: 0}
root: {sequence: [{wait: 1s, name: stride}, KeepRunning]}
---
{command: hold, target: none}
---
{command: go, target: any}
---
{unit: grunt, properties: {health: 5, armor: 0}, commands: [hold, go]}
"""
STRIDE = "tree:walk/stride"


class Game:
    def __init__(self, world, stack):
        self.world = world
        self.studio = stack.enter_context(treeai.Studio(world))
        self.page = stack.enter_context(Client(self.studio.url, self.studio.poll))
        self.page("debug.view")
        self.studio.poll()

    def run(self, frames=10):
        """The time at which it stands after that many frames."""
        for _ in range(frames):
            if self.studio.poll():
                self.world.tick(1)
        self.studio.poll()
        return self.world.time


@pytest.fixture(params=["few", "crowd"])
def game(request, load, monkeypatch):
    monkeypatch.setattr(in_game, "CROWD", 100 if request.param == "few" else 1)
    world = treeai.World(load(GUARD), on_error="fail")
    world.spawn("a", brain="guard", unit="grunt")
    world.spawn("b", brain="guard", unit="grunt", blackboard={"limit": 5})
    with ExitStack() as stack:
        yield Game(world, stack)


def test_it_pauses_steps_and_resumes(game):
    game.page("debug.pause")
    assert game.run() == 0
    game.page("debug.step")
    assert game.studio.poll() and game.studio.poll()  # a game may take several frames to come to its next tick
    assert game.run() == 1
    game.page("debug.resume")
    assert game.run(2) == 3


@pytest.mark.parametrize(
    ("breakpoint", "time", "actors"),
    [
        ({"kind": "enter", "subject": STRIDE}, 1, "ab"),
        ({"kind": "enter", "subject": STRIDE, "condition": "pace == 5"}, 1, "b"),
        ({"kind": "success", "subject": STRIDE, "actor": "b"}, 2, "b"),
        ({"kind": "failure", "subject": STRIDE}, 10, ""),
        ({"kind": "state", "subject": "tree:guard[Fight]"}, 4, "a"),
        ({"kind": "state", "subject": "tree:guard[Fight]", "enabled": False}, 10, ""),
        ({"kind": "transition", "subject": "tree:guard[Patrol]#1", "actor": "b"}, 6, "b"),
        ({"kind": "transition", "subject": "tree:guard[Patrol]#2"}, 10, ""),
        ({"kind": "order", "subject": "hold"}, 4, "a"),
        ({"kind": "error"}, 4, "a"),
        ({"kind": "expression", "condition": "n == limit - 2", "actor": "b"}, 3, "b"),
        ({"kind": "expression", "condition": "n >= 2"}, 2, "ab"),
    ],
)
def test_a_breakpoint_stops_the_world_at_the_end_of_its_tick(game, breakpoint, time, actors):
    game.page("debug.set_breakpoint", **breakpoint)
    assert (game.run(), [hit["actor"] for hit in game.page.state["hits"]]) == (time, list(actors))


def test_an_expression_stops_the_world_only_as_it_becomes_true(game):
    id = game.page("debug.set_breakpoint", kind="expression", condition="time >= 2")
    assert game.run() == 2
    game.page("debug.resume")
    assert game.run(3) == 5
    game.page("debug.set_breakpoint", kind="expression", condition="limt > 1", id=id)
    game.run(1)
    [shown] = game.page.state["breakpoints"]
    assert shown["problem"] == "unknown blackboard key 'limt'. Did you mean 'limit'?"


def test_a_breakpoint_survives_a_reload_and_a_broken_edit_is_told_until_it_is_mended(game, write):
    game.page("debug.set_breakpoint", kind="state", subject="tree:guard[Fight]")
    write(GUARD + "---\nbroken: [")
    wait_until(lambda: game.page.state["problem"], game.studio.poll)
    write(GUARD.replace("n > limit", "n > 1"))
    wait_until(lambda: not game.page.state["problem"], game.studio.poll)
    assert game.run() == 2


def test_a_watch_reads_the_keys_of_the_brain_and_of_its_running_subtrees(game):
    game.run(2)
    assert game.page.values("b", "n * 10", "pace", "self.health", "shared.alarm") == [20, 5, 5, "false"]
    assert game.page.values(None, "time", "n") == [2, "select an actor first"]


def test_a_missing_key_is_told_in_words(game):
    game.world.shared["stock"] = {"wood": 1}
    assert game.page.values("a", "shared.alrm", "shared.stock['iron']") == [
        "unknown shared key 'alrm'. Did you mean 'alarm'?",
        "there is no key 'iron'",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("self.__class__", "is private"),
        ("self.body", "cannot read an actor's 'body'"),
        ("open('assets.yaml')", "unknown function 'open'"),
        ("{x for x in n}", "is not allowed"),
        ("'a' * 10**9", "cannot be worked out"),
        ("random() < 1", "could change the run"),
    ],
)
def test_an_expression_from_the_page_is_confined(game, text, words):
    assert words in game.page.values("a", text)[0]
    with pytest.raises(treeai.Error, match=words):
        game.page("debug.set_breakpoint", kind="expression", condition=text)


def test_values_events_and_orders_are_taken_only_while_paused(game):
    page, a = game.page, game.world.actor("a")
    game.run(1)
    with pytest.raises(treeai.Error, match="pause the world first"):
        page("debug.write", actor="a", key="n", value="0")
    page("debug.pause")
    cursor = page("debug.view")["history"]["cursor"]
    for key, value in [("n", "n - 9"), ("pace", "8"), ("self.armor", "[1, 2]"), ("shared.alarm", "true")]:
        page("debug.write", actor="a", key=key, value=value)
    assert (a.brain.blackboard["n"], a.armor, game.world.shared["alarm"], page.values("a", "pace")) == (
        -8,
        [1, 2],
        True,
        [8],
    )
    assert page("debug.view", cursor=cursor)["history"] is not None
    typos = {"limt": "limit", "self.helth": "health", "shared.alrm": "alarm"}
    refused = {key: f"Did you mean '{meant}'" for key, meant in typos.items()}
    for key, words in (refused | {"self._x": "cannot be a key", "self.id": "cannot be set"}).items():
        with pytest.raises(treeai.Error, match=words):
            page("debug.write", actor="a", key=key, value="1")
    page("debug.write", actor="a", key="self.wealth", value="2", may_add=True)
    assert (a.properties.keys(), game.world.shared.keys()) == ({"health", "armor", "wealth"}, {"alarm"})
    page("debug.order", actor="a", command="go", target="b", priority=1)
    page("debug.order", actor="a", command="go", target="[1, 2]", priority=1, queue=True)
    assert list(map(str, [a.order, *game.world.queued_orders(a)])) == ["go b", "go (1, 2)"]
    page("debug.send", actor="b", event="Alarm")
    page("debug.step")
    game.run()
    assert game.world.actor("b").brain.state == "Fight"


def test_the_game_goes_on_unwatched_once_its_page_has_closed(game, monkeypatch):
    monkeypatch.setattr(in_game, "_GRACE", 0)
    game.page("debug.set_breakpoint", kind="enter", subject=STRIDE)
    assert game.run() == 1
    game.page.close()
    wait_until(game.studio.poll, lambda: None)
    assert (game.run(), probe_of(game.world).listeners) == (11, ())


def test_a_page_that_falls_behind_loses_frames_and_starts_again(game, monkeypatch):
    cursor = game.page("debug.view")["history"]["cursor"]
    monkeypatch.setattr(debugger, "_MOST_WAITING", 2)
    monkeypatch.setattr(debugger.History, "catch_up", lambda self: None)
    assert game.run() == 10
    monkeypatch.undo()
    news = game.page("debug.view", cursor=cursor)["history"]
    assert (news["cursor"][0] > cursor[0], "about" in news) == (True, True)


def test_in_a_crowd_the_selected_actor_is_traced(game):
    game.page("debug.select", actor="b")
    game.run(2)
    view = game.page("debug.view")
    traced = [
        actor["id"]
        for actor in view["history"]["chunk"]["actors"]
        if any(key == "brain_traces" and values[-1] is not None for key, _, values in actor["tables"]["fields"])
    ]
    assert (view["state"]["following"], traced) in [(None, ["a", "b"]), (["b"], ["b"])]


def test_each_page_has_its_own_actor_traced_for_as_long_as_it_is_open(game, monkeypatch):
    monkeypatch.setattr(game.studio._running._debugger, "_crowd", 1)
    game.page("debug.select", actor="a")
    with Client(game.studio.url, game.studio.poll) as other:
        other("debug.select", actor="b")
        game.run(1)
        assert game.page.state["following"] == ["a", "b"]
    wait_until(lambda: game.page.state["following"] == ["a"], game.studio.poll)


def test_a_game_that_has_stopped_polling_is_silent_until_it_polls_again(game, monkeypatch):
    game.page.turn = lambda: None
    now = time.monotonic()
    monkeypatch.setattr(debugger, "time", SimpleNamespace(**vars(time) | {"monotonic": lambda: now + 6}))
    assert game.page.state["silent"]
    game.studio.poll()
    assert not game.page.state["silent"]
