"""A compiled run goes straight to the node that has work, and is not ticked while it only waits.

The py_trees engine does neither, and must tell the same story.
"""

import io
import os
from random import Random
from typing import ClassVar

import pytest

import treeai
from tests.behavior.random_trees import CONDITIONS, EVENTS, MODIFIERS, REGISTRY, Referee, SeededDrawing, load, spawn
from treeai._behavior.engines import compiled
from treeai._world.world import systems_of

SEEDS = 500 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 40
STEPS = [0, 1 / 60, 0.1, 0.1, 0.1, 0.2, 0.25, 0.3, 1 / 3, 1, 2.7]
TIMES = [0.3, 0.5, 1, 2, 4]


class Waiting(SeededDrawing):
    """Trees that mostly wait, and that show when each wait ends."""

    plain = 25
    modifiers: ClassVar = {
        "result": ["success", "failure", "invert"],
        "if": CONDITIONS,
        "while": CONDITIONS,
        "cooldown": [*TIMES, "=n % 3"],
        "repeat": [2, "forever"],
        "attempts": [2, "forever"],
        "timeout": [*TIMES, "=n % 3"],
    }

    def services(self, place, fewest):
        periods = [*TIMES, "=1 + n % 2"]
        return [self.instant(f"{place}/service{i}") | {"every": self.pick(periods)} for i in self.count(fewest, 2)]

    def bare_node(self, place, depth):
        kinds = ["wait", "wait", "acting wait", "acting wait", "KeepRunning", "instant", "wait_for"]
        kind = self.pick(kinds + ["branch", "branch", "machine"] * 3 * (depth > 0) + ["Work"] * self.pick([0, 1]))
        wait = {"wait": self.pick([*TIMES, [0.2, 3], "=n % 3"])}
        if kind == "branch":
            return super().bare_node(place, depth)
        if kind == "machine":
            return {"subtree": {"tree": self.tree("state_tree", place, depth - 1)}}
        return {
            "wait": wait,
            "acting wait": {"sequence": [self.instant(f"{place}/0"), wait, {"Act": {"place": place}}]},
            "wait_for": {"sequence": [{"wait_for": self.pick(EVENTS)}, {"Act": {"place": place}}]},
            "KeepRunning": {"KeepRunning": {}},
            "instant": self.instant(place),
            "Work": {"Work": {"place": place}},
        }[kind]

    def transition(self, states):
        event = {"event": self.pick(EVENTS)}
        after = {"after": self.pick(TIMES)}
        guard = {"if": self.pick(CONDITIONS)}
        triggers = [event, event, after, after, event | after, event | guard, after | guard, {"after": "=n % 4"}]
        if self.pick(range(5)) == 0:
            return super().transition(states)
        return self.pick(triggers) | {"to": self.pick(states)["name"]} | self.some({"reenter": [True]}, 1)


class Working(SeededDrawing):
    """Trees in which a task often runs for long, below guards that seldom change their minds."""

    plain = 8
    modifiers: ClassVar = MODIFIERS | {
        "timeout": [*TIMES, "=n % 3"],
        "while": ["shared.flag", "n % 7", "random() < 0.9"],
    }

    def bare_node(self, place, depth):
        is_task = self.pick(range(2 + max(depth, 0) * 2)) == 0
        return {self.pick(["Work", "Steps"]): {"place": place}} if is_task else super().bare_node(place, depth)

    def transition(self, states):
        rare = [{"if": "n % 5 == 0"}, {"if": "random() < 0.1"}, {"event": self.pick(EVENTS)}, {"after": "=n % 4"}]
        rare += [{"event": "Seen", "delay": 0.5}, {"if": "not shared.flag", "delay": 0.5}, {"after": 2}]
        is_rare = self.pick(range(4))
        return self.pick(rare) | {"to": self.pick(states)["name"]} if is_rare else super().transition(states)


def versions(seed, kind):
    """A project, an equal copy of it, and one in which a tree has changed."""
    drawing = kind(Random(seed))
    drawing.tree(("behavior_tree", "state_tree")[seed % 2], "", 2)
    first = [load(drawing.assets, REGISTRY) for _ in range(2)]
    drawing.pick(drawing.assets)["blackboard"]["added"] = 1
    return [*first, load(drawing.assets, REGISTRY)]


def story(projects, seed, engine):
    """All that can be seen of a world that a game disturbs between uneven ticks, and how many runs rested in them."""
    random = Random(seed)
    referee = Referee(
        seed, mischief=random.choice([0, 0, 0.1]), patience=random.choice([2, 12]), naps=random.choice([0, 0.15])
    )
    world = treeai.World(projects[0], seed=seed, engine=engine, on_error="fail", turn_based=seed % 5 == 4)
    spawn(world, referee)
    world.spawn(brain="tree0", components=[referee], tick_interval=random.choice([0, 0, 0.4]))
    asleep = 0
    for _ in range(60):
        roll = random.randrange(60)
        actor = random.choice(world.actors) if world.actors else spawn(world, referee)
        if roll < 8:
            world.send(actor, random.choice(EVENTS))
        elif roll < 12:
            actor.brain.blackboard["n"] += 1
            world.shared["flag"] = not world.shared["flag"]
        elif roll == 12:
            actor.brain.restart()
        elif roll == 13:
            world.reload(random.choice(projects), keep_state=random.random() < 0.5)
        elif roll == 14:
            world = restored(world, referee, engine)
        elif roll == 15:
            world.pause(actor)
        elif roll < 24:
            world.resume(actor)
        before = {brain: brain.run.due for brain in systems_of(world).brains.of.values() if not brain.throttle}
        world.tick(random.choice(STEPS))
        asleep += sum(wake > world.time for wake in before.values())
        for actor in world.actors:
            brain = actor.brain
            referee.calls.append((world.time, actor.id, brain.status, brain.state, dict(brain.blackboard)))
    world.close()
    return [*referee.calls, *map(str, world.diagnostics), world.random.random()], asleep


def restored(world, referee, engine):
    file = io.StringIO()
    world.save(file)
    file.seek(0)
    components = {actor.id: [referee] for actor in world.actors}
    world.close()
    return treeai.World.restore(file, world.assets, engine=engine, components=components)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Waiting, Working])
def test_resting_changes_nothing_that_can_be_seen(kind, monkeypatch):
    asleep = 0
    for seed in range(SEEDS):
        projects = versions(seed, kind)
        expected, _ = story(projects, seed, "py_trees")
        whole, slept = story(projects, seed, "compiled")
        assert whole == expected, seed
        asleep += slept
        with monkeypatch.context() as patch:
            patch.setattr(compiled, "COMPILED_AT_ONCE", seed % 3 * 10)
            patch.setattr(compiled, "_LARGEST_PART", (8, 30, 100, 100)[seed // 2 % 4])
            patch.setattr(compiled, "_HOT", 3)
            assert story(projects, seed, "compiled")[0] == expected, seed
    assert asleep > 10 * SEEDS


def ticked(rig, count, dt):
    """The times, among those of some ticks, at which the brain did not sleep."""
    times = []
    for _ in range(count):
        wake = systems_of(rig.world).brains.of[rig.npc].run.wake
        rig.world.tick(dt)
        times += [rig.world.time] * (wake <= rig.world.time)
    return times


@pytest.mark.parametrize("engine", ["compiled"])
@pytest.mark.parametrize(
    ("root", "times"),
    [
        ("{sequence: [wait: 3, KeepRunning]}", [1, 4]),
        ("{repeat: forever, wait: 3}", [1, 4, 5, 8, 9]),
        ("{sequence: [{KeepRunning: {}, timeout: 4, result: success}, KeepRunning]}", [1, 5]),
        ("{KeepRunning: {}, cooldown: 2}", [1]),
        ("{KeepRunning: {}, services: [{X: {}, every: 4}]}", [1, 5, 9]),
        ("{parallel: [wait: 2, wait: 6, KeepRunning]}", [1, 3, 7]),
        ("{sequence: [race: [wait: 6, wait: 2], KeepRunning]}", [1, 3, 7]),  # for the wait that lost
        ("{subtree: nap}", [1, 8, 9]),
        ("{KeepRunning: {}, while: go}", list(range(1, 11))),
    ],
)
def test_a_tree_is_ticked_only_when_it_has_work(rig, root, times):
    rig.node(root, more="---\nbehavior_tree: nap\nroot: {wait: 7}")
    assert ticked(rig, 10, dt=1) == times


@pytest.mark.parametrize("engine", ["compiled"])
def test_a_state_tree_wakes_for_its_evaluators_its_timers_and_its_events(rig):
    rig.states(
        """evaluators: [{X: {}, every: 10}], states: [
          {name: Rest, transitions: [{after: 5, to: Watch}]},
          {name: Watch, transitions: [{event: Seen, to: Fight}]},
          {name: Fight, tasks: [KeepRunning]}]"""
    )
    assert ticked(rig, 14, dt=1) == [1, 6, 11]
    rig.send("Seen")
    assert ticked(rig, 8, dt=1) == [15, 21]
    assert rig.npc.brain.state == "Fight"


def test_a_waiting_subtree_sleeps_alone_under_a_guard_and_wakes_when_entered_again(rig):
    inner = "---\n{behavior_tree: nap, blackboard: {time_: 0}, root: {sequence: [{wait: =time_}, X]}}"
    rig.node("{while: go, subtree: {tree: nap, with: {time_: =n}}}", more=inner)
    assert [rig.tick(n=9), rig.tick(), rig.tick(go=False)] == ["= R", "= R", "= F"]
    assert [rig.tick(go=True, n=1), rig.tick()] == ["= R", "X = S"]


def sleeps(seconds):
    return lambda ctx: ctx.sleep(seconds)


def test_a_task_that_sleeps_is_not_ticked_until_then(rig):
    rig.node("{sequence: [A, X]}", A="RRS")
    rig.hooks["A"] = sleeps(2.5)
    assert rig.ticks(7) == "+A A = R | = R | = R | A = R | = R | = R | A -A X = S"


def test_a_task_that_sleeps_as_it_enters_has_its_first_tick_afterward(rig):
    rig.node("{parallel: [A, B]}")
    rig.hooks["+A"] = sleeps(2)
    assert rig.ticks(3) == "+A +B B = R | B = R | A B = R"


def test_guards_timeouts_and_events_act_on_a_sleeping_task(rig):
    rig.states(
        """states: [
          {name: One, tasks: [{A: {}, while: go}], transitions: [{outcome: any, to: Two}]},
          {name: Two, tasks: [{A: {}, timeout: 2}], transitions: [{outcome: any, to: Three}]},
          {name: Three, tasks: [A], transitions: [{event: Seen, to: Four}]},
          {name: Four}]"""
    )
    rig.hooks["A"] = sleeps(100)
    assert [rig.tick(), rig.tick(), rig.tick(go=False)] == ["+A A = R", "= R", "!A = R"]
    assert rig.ticks(5) == "+A A = R | = R | !A = R | +A A = R | = R"
    assert rig.send("Seen").tick() == "!A = R"


def test_a_sleep_is_only_the_running_tasks_own(rig):
    rig.node("{reactive_sequence: [X, {sequence: [A, B]}]}", A="S")
    rig.hooks |= {"X": sleeps(9), "A": sleeps(9), "-A": sleeps(9)}
    assert rig.ticks(3) == "X +A A -A +B B = R | X B = R | X B = R"


def test_a_sleep_stands_still_in_a_pause_and_outlasts_a_save(rig, engine):
    rig.node("A")
    rig.hooks["A"] = sleeps(3)
    rig.ticks(2)
    rig.world.pause(rig.npc)
    rig.ticks(5)
    rig.world.resume(rig.npc)
    rig.world.save(file := io.StringIO())
    rig.world = treeai.World.restore(io.StringIO(file.getvalue()), rig.world.assets, engine=engine)
    assert rig.ticks(2) == "= R | A = R"


def test_a_sleeping_generator_that_a_save_rewinds_starts_over_at_once(rig, registry, engine):
    @registry.task
    def glow(ctx):
        try:
            ctx.actor.glowing = True
            ctx.sleep(100)
            yield
        finally:
            ctx.actor.glowing = False

    rig.node("Glow").ticks(2)
    rig.world.save(file := io.StringIO())
    for world in (rig.world, treeai.World.restore(io.StringIO(file.getvalue()), rig.world.assets, engine=engine)):
        assert not world.actor("npc").glowing
        world.tick(1)
        assert world.actor("npc").glowing


def test_an_endless_sleep_outlasts_a_save_and_a_reload(rig, engine):
    rig.node("{while: go, A: {}}")
    rig.hooks["A"] = sleeps(float("inf"))
    rig.tick()
    rig.world.save(file := io.StringIO())
    rig.world = treeai.World.restore(io.StringIO(file.getvalue()), rig.world.assets, engine=engine)
    rig.world.reload(rig.world.assets)
    rig.blackboard = rig.world.actor("npc").brain.blackboard
    rig.npc = rig.world.actor("npc")
    assert [rig.tick(1e9), rig.tick(go=False)] == ["= R", "!A = F"]


@pytest.mark.parametrize("seconds", [-1, float("nan")])
def test_a_sleep_needs_a_time(rig, seconds):
    rig.node("A")
    rig.hooks["A"] = sleeps(seconds)
    with pytest.raises(treeai.RunError, match="at least 0 seconds"):
        rig.tick()


@pytest.mark.parametrize("engine", ["compiled"])
@pytest.mark.parametrize(
    "root",
    [
        "{sequence: [X, {subtree: errand, timeout: 99, cooldown: {time: 1, group: g}}], on_exit: [Y]}",
        "{utility_selector: {rescore: 50, children: [{subtree: errand, score: 1}, X]}}",
        "{random_selector: [{subtree: \"='errand'\", repeat: 3}], services: [{X: {}, every: 50}]}",
        "{subtree: duty}",
    ],
)
def test_a_run_resumes_at_its_running_task(rig, root):
    more = """---\n{behavior_tree: errand, root: {sequence: [X, {A: {}, uninterruptible: true}]}}\n---
      {state_tree: duty, states: [{name: On, history: true, tasks: [subtree: errand], defer: [Later],
        transitions: [{event: Seen, to: Off}, {after: =50 + 1, to: Off}]}, {name: Off}]}"""
    rig.node(root, more=more).tick()
    rig.send("Later").ticks(2)
    run = systems_of(rig.world).brains.of[rig.npc].run
    assert (type(run.point.__self__).__name__, run.argument.actor, rig.tick()) == ("Scripted", rig.npc, "A = R")


@pytest.mark.parametrize("guard", ["if: key > 0", "while: key > 0", "repeat: 1"])
def test_a_subtree_that_begins_with_conditions_sees_its_links_and_reports_their_errors(rig, guard):
    root = f"{{{guard}, sequence: [condition: key > 0, condition: 6 / (key - 1) > self.health / 50, A]}}"
    more = f"---\n{{behavior_tree: sub, blackboard: {{key: 9}}, root: {root}}}"
    rig.node("{selector: [{subtree: {tree: sub, link: {key: n}}}, X]}", more=more, on_error="fail")
    assert [rig.tick(n=n) for n in (0, 1, 9, 2)] == ["X = S", "X = S", "X = S", "+A A = R"]
    assert ["division by zero" in error.message for error in rig.world.diagnostics] == [True]


def test_a_subtree_that_begins_with_conditions_sees_what_it_is_given_and_its_defaults(rig):
    root = '{sequence: [condition: "spare == null and all(n > one for one in [least])", A]}'
    more = f"---\n{{behavior_tree: sub, blackboard: {{n: 9, least: 2, spare: null}}, root: {root}}}"
    rig.node("{selector: [{subtree: {tree: sub, with: {n: =6 / n}}}, X]}", more=more, on_error="fail")
    assert [rig.tick(n=n) for n in (3, 0, 2)] == ["X = S", "X = S", "+A A = R"]
    assert ["division by zero" in error.message for error in rig.world.diagnostics] == [True]


def test_a_function_in_the_first_condition_of_a_subtree_gets_that_subtrees_context(rig, registry):
    registry.function(lambda ctx: ctx.blackboard["n"], name="own_n", pure=True)
    more = "---\n{behavior_tree: sub, blackboard: {n: 5}, root: {if: own_n() == 5, A: {}}}"
    assert rig.node("{selector: [subtree: sub, X]}", more=more).tick() == "+A A = R"


def test_a_function_in_a_transition_gets_the_event_of_the_transitions_state(rig, registry):
    registry.function(lambda ctx: ctx.event is None, name="is_unprompted", pure=True)
    rig.states(
        """states: [
          {name: Outer, transitions: [{if: n > 0 and is_unprompted(), to: Done}], states: [
            {name: Idle, transitions: [{event: Seen, to: Busy}]}, {name: Busy, tasks: [A]}]},
          {name: Done}]"""
    )
    rig.hooks["A"] = lambda ctx: rig.hooks.setdefault("events", []).append(ctx.event.tag)
    rig.tick()
    rig.send("Seen").ticks(3)
    assert (rig.tick(n=1), rig.hooks["events"]) == ("!A = R", ["Seen"] * 3)


@pytest.mark.parametrize("engine", ["compiled"])
def test_worlds_that_share_assets_share_their_compiled_code(rig):
    first = rig.node("{subtree: \"='sub'\"}", more="---\n{behavior_tree: sub, shared: {alarm: 3}, root: A}").world
    first.tick(1)
    second = treeai.World(first.assets)
    other = second.spawn(brain="main")
    second.tick(1)
    assert type(other.brain.run.runner).tick is type(rig.npc.brain.run.runner).tick
    assert second.shared == first.shared == {"alarm": 3}


def test_a_task_may_change_its_class(rig, registry):
    class Done(treeai.Task):
        def tick(self, ctx):
            return True

    @registry.task
    class Phases(treeai.Task):
        def tick(self, ctx):
            if ctx.time == 2:
                self.__class__ = Done
            return treeai.Status.RUNNING

    assert rig.node("Phases").ticks(3) == "= R | = R | = S"


def test_a_task_may_swap_its_own_tick(rig, registry):
    @registry.task
    class Phases(treeai.Task):
        ticks = 0

        def tick(self, ctx):
            self.ticks += 1
            if self.ticks == 2:
                self.tick = lambda ctx: True
            return treeai.Status.RUNNING

    assert rig.node("Phases").ticks(3) == "= R | = R | = S"


def test_an_action_below_a_guard_that_was_resumed_gives_its_result_to_those_above(rig):
    guarded = "{while: go, sequence: [A, {X: {}, ends_turn: true}]}"
    rig.node(f"{{sequence: [{{Y: {{}}, ends_turn: true}}, {guarded}, Z]}}", A="RRS")
    assert rig.ticks(5) == "Y = R | +A A = R | A = R | A -A X = R | Z = S"


def test_a_guard_that_is_woken_in_its_own_tick_is_not_taken_to_sleep(rig):
    rig.states("states: [{name: One, tasks: [{while: go, A: {}}]}]")
    rig.hooks["A"] = lambda ctx: ctx.sleep(0)
    assert rig.ticks(4) == "+A A = R | A = R | A = R | A = R"
