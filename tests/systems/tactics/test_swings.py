"""Whatever waits for a swing gets its turn before the next one."""

from collections import Counter

import pytest

import treeai
from tests.systems.tactics.kit import ARMY, enemy, load_text, orders, restored, soldier
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._world.world import probe_of

SWING = "run: {wait: 0.75s, uninterruptible: true, repeat: forever}"
BRUTES = f"""
command: swing
target: actor
score: -distance(unit, target)
{SWING}
---
{{unit: brute, commands: [swing, go, hold], intents: {{Intent.Engage: swing}}}}
---
behavior_tree: leader
root:
  RunTacticalAssignmentPlan:
    inline_plan: {{reevaluation_interval: 0, batches: [{{intent: Intent.Engage}}]}}
    assignee_sources: [SquadMembers]
    target_sources: [{{Actors: {{team: red}}}}]
"""


def run(world, ticks):
    for _ in range(ticks):
        world.tick(0.25)


def skirmish(world, tick_interval=0):
    """Four squads, each of two brutes, whose swings are a tick apart. All have settled on `near`."""
    enemy(world, "near", 1)
    enemy(world, "far", 5)
    for squad in "abcd":
        world.spawn(squad, brain="leader", squad=squad, tick_interval=tick_interval)
        soldier(world, None, unit="brute", squad=squad)
    run(world, 5)
    for squad in "abcd":
        world.give_order(soldier(world, None, unit="brute", squad=squad), "hold")
        world.tactics.session(squad).evaluate()
    run(world, 8)
    assert list(orders(world).values()) == ["swing near"] * 8
    world.actor("near").position = (50, 0)


@pytest.mark.parametrize("saves", [False, True])
@pytest.mark.parametrize(("tick_interval", "budget"), [(1, None), (0, 1), (1, 2)])
def test_a_throttled_or_deferred_session_evaluates_between_two_swings(make, engine, tick_interval, budget, saves):
    world = make(BRUTES, engine=engine, planning_budget=budget)
    skirmish(world, tick_interval)
    for _ in range(12):
        world = restored(world) if saves else world
        run(world, 1)
    assert list(orders(world).values()) == ["swing far"] * 8


def test_evaluations_between_swings_keep_to_the_budget(make):
    world = make(BRUTES, planning_budget=1)
    skirmish(world, tick_interval=1)
    times = []
    probe_of(world).attach(lambda event: isinstance(event, Evaluated) and times.append(world.time))
    run(world, 12)
    assert set(Counter(times).values()) == {1}


def test_a_unit_does_not_wait_for_the_session_of_a_paused_context(make):
    world = make(BRUTES.replace("repeat: forever", "repeat: 9"))
    skirmish(world)
    for squad in "abcd":
        world.pause(squad)
    run(world, 40)
    assert orders(world) == {}


@pytest.mark.parametrize("edited", ["run: {sequence: [{wait: 9s}], uninterruptible: true}", ""])
@pytest.mark.parametrize("how", ["reload", "keep_state", "restore"])
def test_a_waiting_order_starts_when_an_edit_ends_the_swing(tmp_path, edited, how):
    world = treeai.World(load_text(f"{ARMY}---{BRUTES}"))
    world.give_order(soldier(world, "a", unit="brute"), "swing", enemy(world, "foe"))
    run(world, 1)
    world.give_order("a", "hold")
    assets = load_text(f"{ARMY}---{BRUTES.replace(SWING, edited)}")
    if how == "restore":
        world.save(tmp_path / "save.json")
        world = treeai.World.restore(tmp_path / "save.json", assets, on_change="restart")
    else:
        world.reload(assets, keep_state=how == "keep_state")
    assert orders(world) == {"a": "hold"}


def test_an_order_given_just_after_a_swing_replaces_the_one_that_waited(make):
    steps = "[{wait: 0.25s, uninterruptible: true}, {GiveOrder: {command: go, target: [1, 1]}}, {wait: 9s}]"
    world = make(BRUTES.replace(SWING, f"run: {{sequence: {steps}}}"))
    world.give_order(soldier(world, "a", unit="brute"), "swing", enemy(world, "foe"))
    run(world, 1)
    waiting = world.give_order("a", "hold")
    run(world, 1)
    assert (orders(world), world.queued_orders("a")) == ({"a": "go (1, 1)"}, [])
    assert waiting.status is treeai.Status.INTERRUPTED
