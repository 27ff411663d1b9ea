"""Durations: each is worked out once, and none is stretched by a pause or bunched by a swap."""

import collections
import statistics

import pytest

import treeai
from tests.systems.tactics.kit import restored

RANDOM = '"=random(1, 5)"'
STAMP = "{set: {stamps: '=stamps + [time]'}}"
STAY = f"[{{sequence: [{STAMP}, KeepRunning]}}]"
AGAIN = "to: A, reenter: true"
TIMED = {
    "after": f"state_tree: t\nstates: [{{name: A, tasks: {STAY}, transitions: [{{after: {RANDOM}, to: A}}]}}]",
    "delay": f"state_tree: t\nstates: [{{name: A, tasks: {STAY}, transitions: [{{delay: {RANDOM}, {AGAIN}}}]}}]",
    "wait": f"behavior_tree: t\nroot: {{sequence: [{STAMP}, {{wait: {RANDOM}}}]}}",
    "timeout": f"behavior_tree: t\nroot: {{timeout: {RANDOM}, sequence: [{STAMP}, KeepRunning]}}",
    "cooldown": f"behavior_tree: t\nroot: {{cooldown: {RANDOM}, sequence: [{STAMP}]}}",
    "group": f"behavior_tree: t\nroot: {{cooldown: {{time: {RANDOM}, group: g}}, sequence: [{STAMP}]}}",
}


@pytest.mark.parametrize("timer", TIMED)
def test_a_random_duration_has_its_mean_at_a_high_frame_rate(load, engine, timer):
    world = treeai.World(load(f"{TIMED[timer]}\nblackboard: {{stamps: []}}"), seed=1, engine=engine)
    crowd = [world.spawn(brain="t") for _ in range(60)]
    while world.time < 5.2:
        world.tick(1 / 30)
    stamps = [npc.brain.blackboard["stamps"] for npc in crowd]
    assert 2.6 < statistics.mean(each[1] - each[0] for each in stamps) < 3.5


def test_a_computed_after_holds_through_a_save_and_is_drawn_again_for_the_next_stay(load, engine):
    text = "state_tree: t\nblackboard: {n: 3}\nstates: [{name: A, transitions: [{after: =n, to: B}]},"
    world = treeai.World(load(text + " {name: B, transitions: [{after: 1, to: A}]}]"), engine=engine)
    world.spawn("npc", brain="t")
    world.tick(1)
    world.tick(1)
    world.actor("npc").brain.blackboard["n"] = 1
    world, states = restored(world), ""
    for _ in range(5):
        world.tick(1)
        states += world.actor("npc").brain.state
    assert states == "ABABA"


@pytest.mark.parametrize("cooldown", ["2s", "{time: 2s, group: spell}"])
@pytest.mark.parametrize("stop", ["restart", "swap", "reload"])
def test_a_cooldown_that_starts_during_a_pause_is_not_stretched_by_it(load, engine, cooldown, stop):
    def text(wait):
        root = f"{{cooldown: {cooldown}, sequence: [{{set: {{self.casts: =self.casts + 1}}}}, {wait}]}}"
        return f"behavior_tree: t\nroot: {root}"

    world = treeai.World(load(text("{wait: 1s}")), engine=engine)
    npc = world.spawn(brain="t", properties={"casts": 0})
    world.tick(1)
    world.pause(npc)
    world.tick(600)
    match stop:
        case "restart":
            npc.brain.restart()
        case "swap":
            npc.brain = "t"
        case "reload":
            world.reload(load(text("Succeed")))
    world.tick(600)
    world.resume(npc)
    for _ in range(3):
        world.tick(1)
    assert npc.casts >= 2


def test_a_cooldown_that_starts_during_a_pause_does_not_run_down_in_it(load, engine):
    root = "{cooldown: {time: 3s, group: spell}, sequence: [{set: {self.casts: =self.casts + 1}}, {wait: 9s}]}"
    world = treeai.World(load(f"behavior_tree: t\nroot: {root}"), engine=engine)
    npc, casts = world.spawn(brain="t", properties={"casts": 0}), []
    world.tick(1)
    world.pause(npc)
    world.tick(600)
    npc.brain.restart()
    world.tick(600)
    world.resume(npc)
    for _ in range(3):
        world.tick(1)
        casts.append(npc.casts)
    assert casts == [1, 1, 2]


def test_brains_stay_staggered_through_a_swap(load, registry):
    thoughts = collections.Counter()

    @registry.task
    def think(ctx) -> None:
        thoughts[ctx.time] += 1

    def busiest_frame():
        for frame in range(120):
            if frame == 60:
                thoughts.clear()
            world.tick(1 / 60)
        return max(thoughts.values())

    world = treeai.World(load("{behavior_tree: day, root: Think}\n---\n{behavior_tree: night, root: Think}"))
    crowd = [world.spawn(brain="day", tick_interval=0.5) for _ in range(600)]
    before = busiest_frame()
    for npc in crowd:
        npc.brain = "night"
    assert busiest_frame() <= before + 2 < 30


def test_a_computed_cooldown_is_not_worked_out_while_it_runs(load, engine):
    root = "{cooldown: =gun.reload, set: {gun: null}}"
    world = treeai.World(load(f"behavior_tree: t\nblackboard: {{gun: {{reload: 5}}}}\nroot: {root}"), engine=engine)
    npc = world.spawn(brain="t")
    for _ in range(5):
        world.tick(1)
    assert npc.brain.status is treeai.Status.FAILURE
    with pytest.raises(treeai.RunError, match="reload"):
        world.tick(1)


def test_a_tuned_rescore_takes_effect_at_once(load, engine):
    text = "state_tree: t\nselect: utility\nrescore: 60\nstates: [{name: A, score: 1.5}, {name: B, score: time}]"
    world = treeai.World(load(text), engine=engine)
    npc = world.spawn(brain="t")
    world.tick(1)
    world.tick(1)
    world.reload(load(text.replace("60", "1")))
    world.tick(1)
    assert npc.brain.state == "B"
