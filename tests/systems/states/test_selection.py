"""`history` and `rescore`."""

import pytest


def baker(rig, oven="{name: Oven, tasks: [A]}", **scripts):
    work = f"{{name: Bake, history: true, states: [{{name: Knead, transitions: [{{after: 1, to: Oven}}]}}, {oven}]}}"
    serve = "{name: Serve, transitions: [{after: 1, to: Bake}]}"
    rig.states(f"transitions: [{{event: Bell, to: Serve}}], states: [{work}, {serve}]", **scripts).path(2)
    return rig.send("Bell")


def test_history_goes_back_to_the_leaf_whose_tasks_start_afresh(rig):
    assert baker(rig).ticks(2) == "!A = R | +A A = R"
    assert rig.npc.brain.state == "Bake/Oven"


def test_a_leaf_that_had_completed_is_not_remembered(rig):
    assert baker(rig, A="S").path(2) == "Serve Bake/Knead"


def test_a_leaf_that_cannot_be_selected_is_passed_over(rig):
    assert baker(rig, "{name: Oven, if: go}").path(2, go=False) == "Serve Bake/Knead"


def test_history_is_forgotten_when_the_tree_exits(rig):
    baker(rig).path()
    rig.npc.brain.restart()
    assert rig.path() == "Bake/Knead"


@pytest.mark.parametrize(
    ("score", "guard", "path"), [(1.5, "go", "Work Work"), (2, "go", "Work Flee"), (2, "not go", "Work Work")]
)
def test_a_better_state_takes_over_when_due_if_it_can_be_selected(rig, score, guard, path):
    states = f"[{{name: Work, score: 1}}, {{name: Flee, score: n, if: {guard}}}]"
    rig.states(f"select: utility, rescore: 2, margin: 0.5, states: {states}").tick()
    assert rig.path(2, n=score) == path


def test_a_written_transition_goes_before_a_rescore(rig):
    states = "[{name: Work, score: 1, transitions: [{if: n, to: Eat}]}, {name: Flee, score: n}, {name: Eat}]"
    rig.states(f"select: utility, rescore: 0, states: {states}").tick()
    assert rig.path(2, n=5) == "Eat Flee"
