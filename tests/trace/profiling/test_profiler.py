"""The profiler, on a clock that only the slow spots move."""

import gc
import sys
from pathlib import Path

import py_trees
import pytest

import treeai
from treeai._trace.profiling.stopwatch import Overhead, Tally

GUARD = """\
behavior_tree: guard
root:
  parallel:
    - Think
    - if: sees(1)
      glance: {}
    - subtree: chores
    - condition: self.morale > 0
---
behavior_tree: chores
root:
  sweep: {}
---
behavior_tree: captain
root:
  RunTacticalAssignmentPlan:
    plan: fight
    assignee_sources: [SquadMembers]
    target_sources:
      - foes
---
plan: fight
reevaluation_interval: 1s
batches: [{intent: Intent.Engage}]
---
command: hit
target: actor
valid_target: target.morale > 0
score: threat(target)
---
command: kick
target: actor
---
unit: soldier
intents: {Intent.Engage: hit}
"""


def line_of(text):
    return next(number for number, line in enumerate(GUARD.splitlines(), 1) if text in line)


class Game:
    """Each of its functions takes the seconds that `costs` gives for its name."""

    def __init__(self, engine="compiled", text=GUARD, pure=False, **costs):
        self.now = 0.0
        self.calls = []
        registry = treeai.Registry()

        def spend(name):
            self.calls.append(name)
            self.now += costs.get(name, 0.001)
            return 1

        class Busy(treeai.Task):
            def enter(self, ctx):
                spend("enter")

            def tick(self, ctx):
                spend("Think")
                return treeai.Status.RUNNING

        @registry.task
        class Think(Busy):
            pass

        @registry.task(name="glance")
        def glance(ctx: treeai.Context) -> None:
            spend("glance")

        @registry.task(name="sweep")
        def sweep(ctx: treeai.Context):
            while spend("sweep"):
                yield

        @registry.function
        def sees(far: float) -> bool:
            return bool(spend("sees"))

        @registry.function(pure=pure)
        def threat(target: treeai.Actor) -> float:
            return spend("threat")

        @registry.source(name="foes")
        def foes(ctx: treeai.Context):
            spend("foes")
            return [ctx.world.actor("npc")]

        class Body:
            position = (0, 0)

            @property
            def morale(self):
                return spend("morale")

        self.world = treeai.World(treeai.load_text({"ai.yaml": text}, registry=registry), engine=engine, seed=1)
        self.world.spawn("npc", brain="guard", body=Body())
        self.world.spawn("captain", brain="captain", squad="a")
        self.world.spawn("private", unit="soldier", squad="a")

    def profiler(self):
        return treeai.Profiler(self.world, clock=lambda: self.now)

    def play(self, ticks=3):
        for _ in range(ticks):
            self.world.tick(1)

    def profile(self):
        with self.profiler() as profiler:
            self.play()
        return profiler.to_dict()


def line(location):
    return int(location.rpartition(":")[2])


@pytest.mark.parametrize("engine", ["compiled", "py_trees"])
@pytest.mark.parametrize(
    ("slow", "kind", "defined", "used", "within"),
    [
        ("Think", "task", "def tick", "- Think", "tree:guard"),
        ("glance", "task", '"glance"', "glance:", "tree:guard"),
        ("sweep", "task", '"sweep"', "sweep:", "tree:chores"),
        ("sees", "function", "@registry.function", "sees(1)", "tree:guard"),
        ("threat", "function", "pure=pure", "score:", "plan:fight"),
        ("foes", "source", '"foes"', "- foes", "plan:fight"),
    ],
)
def test_the_first_spot_is_the_slow_one_with_its_lines(engine, slow, kind, defined, used, within):
    game = Game(engine, **{slow: 5})
    first, second, *_ = game.profile()["spots"]

    assert (first["kind"], first["name"], first["within"]) == (kind, slow, within)
    assert first["calls"] == game.calls.count(slow)
    assert first["seconds"] == pytest.approx(5 * first["calls"])
    assert second["seconds"] < 1
    assert Path(first["location"].rpartition(":")[0]).name == "test_profiler.py"
    assert defined in Path(__file__).read_text().splitlines()[line(first["location"]) - 1]
    assert line(first["used_at"]) == line_of(used)


def test_rules_that_run_as_one_loop_still_lead_to_the_slow_one():
    first = Game(pure=True, threat=5).profile()["spots"][0]

    assert (first["name"], line(first["used_at"])) == ("threat", line_of("score:"))


def test_a_slow_property_of_a_body_is_found():
    spots = Game(morale=5).profile()["spots"]

    assert {(spot["kind"], spot["name"], spot["within"]) for spot in spots[:2]} == {
        ("code", "Body.morale", "tree:guard"),
        ("code", "Body.morale", "plan:fight"),
    }


def test_each_second_is_in_one_tree_or_plan():
    game = Game(Think=1, enter=100, sweep=2, threat=4, foes=8, sees=16, glance=0, morale=0)
    profile = game.profile()

    def seconds(table):
        return {row["name"]: row["seconds"] for row in profile[table] if row["seconds"]}

    plan = 4 * game.calls.count("threat") + 8 * game.calls.count("foes")
    assert seconds("trees") == {"guard": 103 + 16 * game.calls.count("sees"), "chores": 6}
    assert seconds("plans") == {"fight": plan}
    assert seconds("tasks") == {"Think": 103, "sweep": 6}
    assert seconds("nodes") == {"Think": 103, "sweep": 6, "glance": 16 * game.calls.count("sees")}
    assert (profile["ticks"], profile["seconds"]) == (3, game.now)


def test_the_cost_of_hearing_calls_is_taken_off():
    tally = Tally(None, None)
    tally.seconds, tally.python_calls, tally.native_calls = 10, 2, 3

    assert [Overhead(*costs).taken_off(tally) for costs in ((2, 1, 0.5), (9, 9, 0.5), (9, 9, 9))] == [3, 2.5, 10]


def test_a_profiled_run_is_the_same_run():
    plain, profiled = Game(), Game()
    plain.play(5)
    profiled.play(1)
    profiled.profile()
    profiled.play(1)

    assert profiled.calls == plain.calls
    assert profiled.world.actor("private").order.command.name == "hit"


def test_only_ticks_are_timed_and_closing_leaves_nothing_behind():
    game = Game()
    callbacks = list(gc.callbacks)
    with game.profiler() as profiler:
        game.play(1)
        assert sys.getprofile() is None
        before = profiler.to_dict()
        game.now += 100
    game.play()

    assert profiler.to_dict() == before
    assert gc.callbacks == callbacks
    assert treeai._world.world.probe_of(game.world).listeners == ()


def test_a_tick_that_raises_is_timed_and_unhooked():
    game = Game(Think="not a number")
    with game.profiler() as profiler, pytest.raises(treeai.RunError):
        game.play(1)

    assert sys.getprofile() is None
    assert profiler.to_dict()["ticks"] == 1


def test_a_second_profiler_is_refused():
    game = Game()
    with game.profiler(), pytest.raises(treeai.Error, match="another profiler"):
        game.profiler()


def test_the_text_leads_with_the_slow_spot_and_says_what_is_distorted():
    game = Game(text=GUARD.replace("- Think", '- {Think: {}, name: "a\\u001b[31m"}'), sees=5)
    with game.profiler() as profiler:
        assert str(profiler) == "No tick has been profiled."
        game.play()
    lines = str(profiler).splitlines()

    assert lines[4].split()[1:5] == ["100%", str(game.calls.count("sees")), "function", "sees"]
    assert "interpreted" in str(profiler)
    assert "\x1b" not in str(profiler)


def test_a_py_trees_subtree_has_the_time_of_its_behaviours_which_keep_their_spots(registry, load):
    now = [0.0]

    class Heavy(py_trees.behaviour.Behaviour):
        def update(self):
            now[0] += 1
            return py_trees.common.Status.RUNNING

    @registry.task
    def errand(name) -> py_trees.behaviour.Behaviour:
        return py_trees.composites.Sequence(name, True, [Heavy("Heavy")])

    world = treeai.World(load("behavior_tree: t\nroot: Errand"))
    world.spawn(brain="t")
    with treeai.Profiler(world, clock=lambda: now[0]) as profiler:
        world.tick(1)
        world.tick(1)
    spot, task = (profiler.to_dict()[table][0] for table in ("spots", "tasks"))
    assert (spot["name"], spot["seconds"], spot["used_at"][-2:]) == ("Heavy.update", 2, ":2")
    assert (task["name"], task["seconds"]) == ("Errand", 2)
