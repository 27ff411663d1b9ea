"""What if in a running studio, over its socket: the baseline, and expectations made from the screen."""

import re
from contextlib import closing
from dataclasses import replace

import pytest

import treeai
from tests.tools.studio.client import wait_until
from tests.tools.studio.hosts import InScenario
from treeai._assets.live.project import ReloadingProject
from treeai._tools.studio.player import Player
from treeai._tools.studio.what_if import worker

ASSETS = """\
state_tree: guard
blackboard:
  {limit: 3, third: 0, word: "it's", flag: false, nothing: null, spot: null, foe: null, items: [1, a], table: {a: 1}}
shared: {alarm: 2.5}
evaluators:
  - set: {third: =time / 3, spot: =self.position, foe: =actor('bob')}
states:
  - {name: Rest, transitions: [{if: time >= limit, to: Work}]}
  - {name: Work}
---
{command: go, target: any, run: {wait: 9}}
---
{unit: soldier, intents: {Intent.Go: go}}
---
scenario: test  # stays
step: 0.1
duration: 6
actors:
  - {id: ann, brain: guard, position: [1, 2], properties: {health: 70}}
  - {id: bob, unit: soldier}
timeline:
  - {at: 1, actor: bob, order: {command: go, target: ann}}
  - {at: 2, actor: bob, order: {command: go, target: [4.5, 2]}}
expect:
  - {at: 0, actor: ann, state: Rest}
"""


class Studio(InScenario):
    @property
    def phase(self):
        return self.player.debugger.status["what_if"]["phase"]

    def until(self, phase):
        wait_until(lambda: self.phase == phase, self.player.turn)
        return self.page("what_if.report")

    def settle(self):
        self.player.turn()

    def expect(self, time, kind, actor, key, shown):
        change = self.page("what_if.expect", time=time, kind=kind, actor=actor, key=key, shown=shown)
        del change["line"]
        return self.page("edit.append", **change)


@pytest.fixture
def start(host, monkeypatch):
    monkeypatch.setattr(worker, "_DELAY", 0)
    return lambda text=ASSETS: host(Studio, text)


def test_the_baseline_stays_through_edits_until_it_is_accepted(start):
    studio = start()
    assert studio.until("idle") is None
    studio.edit("limit: 3", "limit: 2")
    assert studio.until("done")["difference"]["time"] == pytest.approx(2)
    studio.edit("limit: 2", "limit: 5")
    assert studio.until("done")["difference"]["time"] == pytest.approx(3)
    studio.edit("limit: 5", "limit: 3")
    assert studio.until("unchanged") is None
    studio.edit("limit: 3", "limit: 5")
    studio.page("what_if.accept")
    assert studio.until("idle") is None
    studio.edit("limit: 5", "limit: 4")
    assert studio.until("done")["difference"]["time"] == pytest.approx(4)


def test_the_baseline_outlasts_other_plugins(start):
    studio = start()
    studio.edit("limit: 3", "limit: 2")
    studio.until("done")
    studio.project.set_up(replace(studio.project.sources), [])
    studio.until("comparing")
    assert studio.until("done")["difference"]["time"] == pytest.approx(2)


def test_python_is_compared_with_the_baselines_own_modules(stack, write):
    plugin = """
        import rules

        def patience():
            from rules import PATIENCE
            return PATIENCE

        def register(registry):
            registry.function(patience)
    """
    write(plugin, "mine.py")
    write("PATIENCE = 3", "rules.py")
    file = write("{assets: [ai], plugins: [mine]}", "treeai.yaml")
    write(ASSETS.replace("time >= limit", "time >= patience()"), "ai/assets.yaml")
    project = stack.enter_context(closing(ReloadingProject(file)))
    project.poll()
    player = stack.enter_context(closing(Player(project, None)))
    player.turn()
    write("PATIENCE = 1.5", "rules.py")
    wait_until(player.handlers["what_if.report"], lambda: (project.poll(), player.turn()))
    report = player.handlers["what_if.report"]()
    assert (report["difference"]["time"], report["notes"]) == (1.5, [])


@pytest.mark.parametrize("typed", [0, 42])
def test_after_a_restart_an_edit_of_the_seed_gives_each_run_its_own(start, typed):
    studio = start(ASSETS.replace("time >= limit", "random() < 0.1") + "seed: 0\n")
    studio.page("scenario.start", name="test", seed=typed)
    studio.player.turn()
    studio.edit("seed: 0", "seed: 7")
    assert (studio.until("done")["verdict"], studio.player.play.seed) == ("differs", 7)
    assert re.fullmatch(r"test, seed 0 → 7, baseline opened at \d+:\d+", studio.page.state["what_if"]["about"])
    studio.page("what_if.accept")
    studio.until("idle")
    assert studio.page.state["what_if"]["about"].startswith("test, seed 7, baseline accepted at")


def test_the_studio_stays_in_a_scenario_that_is_renamed(start):
    studio = start("{scenario: first, duration: 1}\n---\n" + ASSETS)
    studio.page("scenario.start", name="test")
    studio.player.turn()
    studio.edit("scenario: test", "scenario: trial")
    report = studio.until("done")
    assert (studio.page.state["scenario"], report["scenario"], report["verdict"]) == ("trial", "trial", "same")


def test_a_comparison_gives_way_to_a_newer_edit_to_errors_and_to_stop(start):
    studio = start(ASSETS.replace("duration: 6", "duration: 1000000"))
    studio.edit("limit: 3", "limit: 2")
    assert studio.page.state["what_if"]["phase"] == "comparing"
    studio.page("what_if.stop")
    studio.until("stopped")
    studio.page("what_if.again")
    studio.until("comparing")
    studio.edit("to: Work", "to: Wrok")
    assert studio.phase == "invalid"
    studio.edit("to: Wrok", "to: Work")
    assert studio.phase == "comparing"
    studio.edit("limit: 2", "limit: 3")
    assert studio.phase == "unchanged"


def test_the_only_scenario_is_removed(start):
    studio = start()
    studio.edit(ASSETS[ASSETS.index("---\nscenario") :], "")
    assert studio.until("done")["verdict"] == "removed"


def test_a_game_with_state_outside_its_world_is_not_disturbed(start, registry):
    steps = []

    @registry.game
    class Counter(treeai.Game):
        def start(self, world):
            steps.clear()

        def step(self, world, dt):
            steps.append(dt)
            world.shared["steps"] = len(steps)

    studio = start(ASSETS + "game: Counter\nmetrics: {steps: shared.steps}\nshared: {steps: 0}\n")

    def steps_at(time):
        studio.page("scenario.play_to", time=time)
        wait_until(lambda: studio.player.play.world.time > time - 0.01, studio.player.turn)
        return studio.player.play.world.shared["steps"]

    assert steps_at(1) == 11
    studio.edit("limit: 3", "limit: 2")
    report = studio.until("done")
    assert report["metrics"] == [{"name": "steps", "before": 61, "after": 61, "changed": False}]
    assert steps_at(2) == 21
    with pytest.raises(treeai.Error, match="steps is 6"):
        studio.expect(0.5, "shared", None, "steps", 99)
    assert steps_at(3) == 31


@pytest.mark.slow
def test_what_is_on_the_screen_becomes_lines_that_pass(start):
    studio = start()
    wanted = {
        (3.3, "state", "ann", None, "Work"): "{at: 3.3, actor: ann, state: Work}",
        (0.3, "order", "bob", None, None): "{at: 0.3, orders: {bob: null}}",
        (1, "order", "bob", None, "go → ann"): "{at: 1, orders: {bob: [go, ann]}}",
        (2, "order", "bob", None, "go → (4.5, 2)"): "{at: 2, orders: {bob: [go, [4.5, 2]]}}",
        (0, "properties", "ann", "health", 70): "{at: 0, actor: ann, that: self.health == 70}",
        (0, "shared", None, "alarm", 2.5): "{at: 0, that: shared.alarm == 2.5}",
        (1, "blackboard", "ann", "third", 0.333333): "round(third, 3) == 0.333",
        (0, "blackboard", "ann", "word", '"it\'s"'): "word == ",
        (0, "blackboard", "ann", "flag", "false"): "that: not flag}",
        (0, "blackboard", "ann", "nothing", "null"): "that: nothing == null}",
        (0, "blackboard", "ann", "spot", "(1, 2)"): "spot == [1, 2]",
        (0, "blackboard", "ann", "foe", "bob"): "foe.id == 'bob'",
        (0, "blackboard", "ann", "items", '[1, "a"]'): "items == [1, 'a']",
        (0, "blackboard", "ann", "table", "{a: 1}"): "len(table) == 1",
    }
    for seen in wanted:
        studio.expect(*seen)
    text = studio.path.read_text()
    assert text.startswith(ASSETS)
    added = text.removeprefix(ASSETS).splitlines()
    assert [(words, line) for words, line in zip(wanted.values(), added, strict=True) if words not in line] == []
    assets = treeai.load(studio.path)
    assert (treeai.run_scenario(assets, "test").failures, assets.warnings) == ([], ())


def test_the_first_expectation_at_a_time_that_is_no_round_number_can_be_undone(start):
    text = ASSETS.partition("expect:")[0].replace("step: 0.1", "step: 0.016666666666666666")
    studio = start(text)
    change = studio.expect(0.116667, "state", "ann", None, "Rest")
    assert "expect:\n  - {at: 0.116666667, actor: ann, state: Rest}" in studio.path.read_text()
    assert treeai.run_scenario(treeai.load(studio.path), "test").passed
    studio.page("edit.revert", change=change["change"])
    assert studio.path.read_text() == text


@pytest.mark.parametrize(
    ("seen", "words"),
    [
        ((1, "properties", "ann", "health", 5), "self.health is 70 at 1s. The screen may show another seed"),
        ((1, "state", "ann", None, "Work"), "the brain of ann is in Rest"),
        ((1, "order", "bob", None, None), "bob has the order go → ann"),
        ((1, "state", "zed", None, "Rest"), "there is no actor 'zed'"),
        ((0, "state", "ann", None, "Rest"), "expects this already"),
        ((60, "state", "ann", None, "Work"), "does not finish a tick at 60s"),
    ],
)
def test_what_would_not_pass_is_not_written(start, seen, words):
    studio = start()
    with pytest.raises(treeai.Error, match=words):
        studio.expect(*seen)
    assert studio.path.read_text() == ASSETS


def test_an_actor_that_the_game_spawned(start, registry):
    @registry.game
    class Camp(treeai.Game):
        def start(self, world):
            world.spawn("anne", brain="guard", properties={"health": 5})

    studio = start(f"{ASSETS}game: Camp\n")
    with pytest.raises(treeai.Error, match="anne was spawned during the run"):
        studio.expect(1, "blackboard", "anne", "limit", 3)
    studio.expect(1, "properties", "anne", "health", 5)
    assert "{at: 1, that: actor('anne').health == 5}" in studio.path.read_text()
    assets = treeai.load(studio.path, registry=registry)
    assert treeai.run_scenario(assets, "test").passed
    assert [one for one in assets.warnings if "anne" in one.message] == []


def test_a_file_that_has_changed_is_not_written_over(start):
    studio = start()
    change = studio.page("what_if.expect", time=1, kind="state", actor="ann", shown="Rest")
    del change["line"]
    studio.path.write_text(f"{ASSETS}# theirs\n")
    with pytest.raises(treeai.Error, match="has changed since it was read"):
        studio.page("edit.append", **change)
    assert studio.path.read_text() == f"{ASSETS}# theirs\n"
