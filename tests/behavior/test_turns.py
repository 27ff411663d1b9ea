"""Actions, and what a turn is."""

import io
from collections import Counter
from random import Random
from typing import ClassVar

import pytest
from hypothesis import settings

import treeai
from tests.behavior.random_trees import EVENTS, MODIFIERS, REGISTRY, Referee, SeededDrawing, load, spawn
from treeai import Status


def act(task):
    return f"{{{task}: {{}}, ends_turn: true}}"


@pytest.mark.parametrize("turn_based", [True, False])
def test_a_sequence_does_one_action_a_turn_and_goes_on_from_there(rig, turn_based):
    rig.node(f"{{sequence: [X, {act('Y')}, {act('Z')}, condition: go, {act('Y')}]}}", turn_based=turn_based)
    assert rig.ticks(4) == "X Y = R | Z = R | Y = S | X Y = R"


def test_an_action_that_fails_is_free(rig):
    assert rig.node(f"{{selector: [{act('X')}, {act('Y')}, Z]}}", X="F").tick() == "X Y = S"


def test_a_long_action_takes_each_turn_until_it_ends(rig):
    rig.node(f"{{parallel: [{act('A')}, B]}}", A="RS")
    assert rig.ticks(3) == "+A A = R | A -A = R | +B B = R"


def test_on_exit_runs_although_the_turn_has_ended(rig):
    rig.node("{sequence: [{X: {}, ends_turn: true, on_exit: {sequence: [Y, Y]}}, Z]}")
    assert rig.ticks(2) == "X Y Y = R | Z = S"


def test_an_action_sits_inside_repeat_and_each_item_of_a_loop_takes_a_turn(rig):
    rig.node(f"{{sequence: [{{X: {{}}, ends_turn: true, repeat: 2}}, {{for_each: {{in: [1, 2], do: {act('Y')}}}}}]}}")
    assert rig.ticks(4) == "X = R | X = R | Y = R | Y = S"


def test_an_action_in_a_subtree_holds_its_caller_back(rig):
    for name in ("sub", "\"='sub'\""):
        rig.node(f"{{sequence: [subtree: {name}, Y]}}", more=f"---\n{{behavior_tree: sub, root: {act('X')}}}")
        assert rig.ticks(2) == "X = R | Y = S"


def test_the_rest_of_a_repeated_sequence_does_not_waste_a_turn(rig):
    rig.node(f"{{repeat: forever, sequence: [{act('X')}, Y]}}", turn_based=True)
    assert rig.ticks(3) == "X = R | Y X = R | Y X = R"
    assert rig.node("{repeat: forever, X: {}}", turn_based=True).ticks(2) == "X = R | X = R"


def test_a_task_can_be_an_action_by_default_which_a_node_can_undo_and_a_mock_keeps(rig, registry):
    registry.task(lambda ctx: rig.calls.append("Hit") or True, name="Hit", ends_turn=True)
    text = "{sequence: [{Hit: {}, ends_turn: false}, Hit, X]}"
    assert rig.node(text).ticks(2) == "Hit Hit = R | X = S"
    scenario = """{scenario: s, step: 1, duration: 1, mocks: {Hit: {results: [success], instant: true}},
      actors: [{id: a, brain: t}], expect: [{at: 0, calls: [tick Hit]}, {at: 1, calls: [tick Hit]}]}"""
    assets = treeai.load_text(
        {"a.yaml": f"{{behavior_tree: t, root: {{sequence: [Hit, Hit]}}}}\n---\n{scenario}"}, registry=registry
    )
    assert treeai.run_scenario(assets, "s").passed


FALLING_BACK = f"""evaluators: [Z], tasks: [B], transitions: [{{if: go, do: {{set: {{n: =n + 1}}}}}}], states: [
  {{name: Heal, tasks: [{act("X")}], transitions: [{{outcome: failure, to: Think}}]}},
  {{name: Think, transitions: [{{if: go, to: Fight}}]}},
  {{name: Fight, tasks: [{act("Y")}], transitions: [{{outcome: any, to: Heal}}]}}]"""


def test_thinking_is_free_and_what_runs_ticks_once(rig):
    rig.states(FALLING_BACK, turn_based=True, X="F")
    assert rig.ticks(2) == "Z +B B X Y = R | Z B X Y = R"
    assert (rig.npc.brain.state, rig.blackboard["n"]) == ("Fight", 1)


def test_in_other_worlds_each_transition_takes_a_tick(rig):
    assert rig.states(FALLING_BACK, X="F").path(3) == "Heal Think Fight"


def test_a_task_that_ends_without_an_action_is_answered_in_the_same_turn(rig):
    body = f"""states: [{{name: One, tasks: [A], transitions: [{{outcome: any, to: Two}}]}},
      {{name: Two, tasks: [{act("X")}]}}]"""
    assert rig.states(body, turn_based=True, A="RRS").ticks(3) == "+A A = R | A = R | A -A X = R"


def test_a_loop_of_states_ends_the_turn_with_one_warning(rig):
    rig.states("states: [{name: Spin, tasks: [X]}]", turn_based=True)
    assert [rig.tick().count("X") for _ in range(2)] == [17, 17]
    assert [warning.code for warning in rig.world.diagnostics] == ["state-loop"]


@pytest.mark.parametrize("place", ["on_exit", "services"])
def test_an_action_is_refused_where_nodes_must_be_instant(rig, place):
    with pytest.raises(treeai.AssetError, match="cannot be an action"):
        rig.node(f"{{A: {{}}, {place}: [{act('X')}]}}")


def test_what_follows_an_action_in_a_reactive_sequence_is_dead(rig):
    rig.node(f"{{reactive_sequence: [{act('X')}, A]}}", blackboard="{}")
    assert [warning.code for warning in rig.world.assets.warnings] == ["dead-branch"]


class Acting(SeededDrawing):
    """Trees in which the tasks that are called `Deed` are the actions."""

    modifiers: ClassVar = {key: values for key, values in MODIFIERS.items() if key != "ends_turn"}

    def bare_node(self, place, depth):
        if self.pick(range(3)) == 0:
            return {self.pick(["Deed", "LongDeed"]): {"place": place}}
        return super().bare_node(place, depth)


def deed(ctx, status):
    ctx.actor.components[0].calls.append(("deed", ctx.actor.id, status is not Status.FAILURE))
    return status


@REGISTRY.task(name="Deed", ends_turn=True)
def instant_deed(ctx: treeai.Context, place: str) -> Status:
    return deed(ctx, ctx.random.choice([Status.SUCCESS, Status.FAILURE]))


@REGISTRY.task(ends_turn=True)
class LongDeed(treeai.Task):
    place: str

    def tick(self, ctx):
        return deed(ctx, ctx.random.choice([Status.SUCCESS, Status.FAILURE, Status.RUNNING]))


def saved(world):
    world.save(file := io.StringIO())
    return file.getvalue()


def turns(assets, seed, engine, restores):
    """The calls and the save of each turn that a game's own queue gives."""
    random, referee, story = Random(seed), Referee(seed, mischief=0), []
    world = treeai.World(assets, seed=seed, engine=engine, on_error="fail", turn_based=True)
    ids = [spawn(world, referee).id for _ in range(2)]
    for _ in range(14):
        if random.random() < 0.3:
            world.send(random.choice(ids), random.choice(EVENTS))
        world.tick(random.choice([0, 1]), actors=[random.choice(ids)])
        calls = list(referee.calls)
        text = saved(world)
        story.append((calls, [(one.brain.status, one.brain.state, dict(one.brain.blackboard)) for one in world.actors]))
        if restores:
            components = {id: [referee] for id in ids}
            world = treeai.World.restore(io.StringIO(text), assets, engine=engine, components=components)
        referee.calls.clear()
    world.close()
    return story, referee


@pytest.mark.slow
def test_random_trees_do_one_action_a_turn_and_go_on_exactly_from_a_save_after_each():
    actions = Counter()
    for seed in range(settings.default.max_examples // 3):
        drawing = Acting(Random(seed))
        drawing.tree(("behavior_tree", "state_tree")[seed % 2], "", 2)
        assets = load(drawing.assets, REGISTRY)
        story, referee = turns(assets, seed, "compiled", restores=False)
        assert (referee.broken, any(referee.entered.values())) == ([], False), seed
        assert turns(assets, seed, "py_trees", restores=False)[0] == story, seed
        assert turns(assets, seed, "compiled", restores=True)[0] == story, seed
        actions.update(sum(call[0] == "deed" and call[2] for call in calls) for calls, _ in story)
    assert set(actions) == {0, 1}
    assert actions[1] > actions.total() / 5
