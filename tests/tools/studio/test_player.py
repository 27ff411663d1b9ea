"""The studio playing a scenario, and the history that it keeps."""

from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import treeai
from tests.tools.studio.client import Client, wait_until
from treeai._assets.assets import library_of
from treeai._assets.live.project import LiveProject
from treeai._assets.workspace import Workspace
from treeai._scenarios.play import Play
from treeai._tools.studio import in_game
from treeai._tools.studio.player import Player
from treeai._tools.studio.serving import serve

ROOT = Path(__file__).parents[3]
COUNT = """
{behavior_tree: count, blackboard: {n: 0}, root: {set: {n: =n + STEP}}}
---
{scenario: first, step: 1, duration: 50, actors: [{id: a, brain: count}]}
---
{scenario: second, duration: 0}
"""


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(path, name=None):
            project = stack.enter_context(closing(LiveProject(Workspace().sources(path))))
            player = stack.enter_context(closing(Player(project, name)))
            server = stack.enter_context(closing(serve(project, player.debugger, player.handlers, 0)))
            player.set_speed(1000)
            player.turn()
            return player, stack.enter_context(Client(server.url, player.turn))

        yield start


def until(player, holds):
    wait_until(lambda: holds(player.debugger.status), player.turn)


def step(player, page, times):
    goal = player.play.world.time + times * player.play.scenario.step
    for _ in range(times):
        page("debug.step")
    until(player, lambda _: player.play.world.time >= goal - 1e-9)


def story(world):
    actors = [
        (one.id, one.position, one.properties, str(one.order), one.brain and one.brain.state) for one in world.actors
    ]
    return world.time, actors, world.random.getstate()


def unwatched(name):
    assets = treeai.load_project(ROOT)
    with Play(library_of(assets).find("scenario", name), assets) as play:
        next(now for now in play.ticks() if now >= 12)
        return story(play.world)


def meddle(page, actor):
    page("debug.select", actor=actor)
    page("debug.set_breakpoint", kind="order", condition="self.health > 0")
    page("debug.set_breakpoint", kind="success", subject="command:melee", actor=actor)
    page("debug.set_breakpoint", kind="transition")


@pytest.mark.parametrize("name", ["squad_skirmish", "lane_battle"])
def test_a_scenario_that_is_paused_and_stepped_runs_as_one_without_a_studio(start, name):
    player, page = start(ROOT, name)
    meddle(page, "a_sword1")
    page("debug.set_breakpoint", kind="enter", subject="tree:raider")
    while player.play.world.time < 12:
        page.values(player.play.world.actors[-1].id, "self.position", "time")
        step(player, page, 1)
    assert story(player.play.world) == unwatched(name)


def test_a_crowd_that_is_followed_and_stopped_runs_as_one_without_a_studio(monkeypatch):
    monkeypatch.setattr(in_game, "CROWD", 0)
    assets = treeai.load_project(ROOT)
    stops = 0
    with Play(library_of(assets).find("scenario", "squad_skirmish"), assets) as play:
        ticks = play.ticks()
        with treeai.Studio(play.world) as studio, Client(studio.url, studio.poll) as page:
            meddle(page, "a_sword1")
            while play.world.time < 12:
                if studio.poll():
                    next(ticks)
                else:
                    stops += 1
                    page("debug.select", actor=play.world.actors[stops % len(play.world.actors)].id)
                    page("debug.resume")
            assert (page.state["failure"], stops > 5) == (None, True)
        assert story(play.world) == unwatched("squad_skirmish")


def test_an_edit_plays_the_scenario_again_up_to_the_same_tick_without_stopping(start, write):
    player, page = start(write(COUNT.replace("STEP", "1")))
    step(player, page, 3)
    page("debug.set_breakpoint", kind="enter", subject="tree:count")
    old = player.play
    write(COUNT.replace("STEP", "10"))
    until(player, lambda status: player.play is not old and not status["replaying"])
    assert (page.values("a", "n", "time"), page.state["paused"], page.state["hits"]) == ([40, 3], True, [])


@pytest.mark.parametrize(
    ("step", "title"), [("missing", "The project has errors"), ("6 / (2 - time)", "stopped at 2s")]
)
def test_a_problem_is_told_until_an_edit_mends_it(start, write, step, title):
    player, page = start(write(COUNT.replace("STEP", step)))
    page("debug.resume")
    until(player, lambda status: status["problem"])
    assert title in page.state["problem"]["title"]
    assert "assets.yaml:1" in page.state["problem"]["text"]
    write(COUNT.replace("STEP", "1"))
    until(player, lambda status: not status["problem"])
    page("debug.resume")
    until(player, lambda status: status["ended"])
    assert page.values("a", "n") == [51]


def test_another_scenario_and_seed_can_be_chosen(start, write):
    player, page = start(write(COUNT.replace("STEP", "1")), "frist")
    assert "Did you mean 'first'?" in page.state["problem"]["text"]
    page("scenario.start", name="second", seed=7)
    until(player, lambda status: status["scenario"])
    assert [page.state[key] for key in ("scenario", "scenarios", "seed", "problem")] == [
        "second",
        ["first", "second"],
        7,
        None,
    ]


def test_the_history_reaches_back_only_so_far_and_a_page_gets_only_what_it_lacks(start, write, monkeypatch):
    monkeypatch.setattr("treeai._tools.studio.debugger._LONGEST_PART", 5)
    monkeypatch.setattr("treeai._tools.studio.debugger.MOST_SECONDS", 20)
    player, page = start(write(COUNT.replace("STEP", "1")))
    early = page("debug.view")["history"]["cursor"]
    step(player, page, 11)
    grown = page("debug.view", cursor=early)["history"]
    assert ([part["start"] for part in grown["summaries"]], "about" in grown) == ([0, 5, 10], False)
    assert page("debug.view", cursor=grown["cursor"])["history"] is None
    step(player, page, 39)
    late = page("debug.view", cursor=grown["cursor"])["history"]
    assert (late["first"], [tree["name"] for tree in late["trees"]]) == (25, ["count"])
    assert page("debug.chunk", run=early[0], start=25)["actors"][0]["id"] == "a"
    with pytest.raises(treeai.Error, match="no longer kept"):
        page("debug.chunk", run=early[0], start=20)
