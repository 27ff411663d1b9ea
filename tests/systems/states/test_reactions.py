"""`do`, `defer`, `reenter: false` and `in_state`."""

import pytest

import treeai


def two_states(rig, transitions, more="", **scripts):
    first = f"{{name: S, tasks: [A], transitions: [{transitions}]{more}}}"
    rig.states(f"states: [{first}, {{name: T, tasks: [B], transitions: [{{event: Late, to: S}}]}}]", **scripts).tick()
    return rig


def test_do_runs_between_the_exits_and_the_enters_and_sees_the_event(rig):
    two_states(rig, "{event: Hit, to: T, do: [X, {set: {n: =event.payload.hurt}}]}")
    assert (rig.send("Hit", hurt=3).tick(), rig.blackboard["n"]) == ("!A X +B B = R", 3)


def test_an_internal_transition_runs_for_each_event_and_is_not_the_ticks_transition(rig):
    two_states(rig, "{event: Hit, do: X}, {if: not go, to: T}")
    assert rig.send("Hit").send("Hit").tick() == "X X A = R"
    assert rig.send("Hit").tick(go=False) == "X !A +B B = R"


def test_without_an_event_it_runs_once_a_tick(rig):
    assert two_states(rig, "{if: time > 2, do: X}").ticks(3) == "A = R | X A = R | X A = R"


def test_with_an_outcome_it_answers_the_completion_once(rig):
    assert two_states(rig, "{outcome: any, do: X}", A="S").ticks(2) == "X = R | = R"


def test_an_event_that_it_sends_is_not_dropped(rig):
    two_states(rig, "{event: Echo, to: T}, {event: Hit, do: {send: Echo}}")
    assert rig.send("Hit").path(2) == "S T"


@pytest.mark.parametrize(("more", "path"), [(", defer: [Late]", "S T S"), ("", "S T T")])
def test_a_deferred_event_waits_for_a_state_that_takes_it(rig, more, path):
    assert two_states(rig, "{after: 2, to: T}", more).send("Late.Very").path(3) == path


@pytest.mark.parametrize("trigger", ["event: Hit", "after: 1"])
def test_an_explicit_reenter_false_spares_an_active_target(rig, trigger):
    rig.states(f"transitions: [{{{trigger}, to: S, reenter: false}}], states: [{{name: S, tasks: [A]}}]").tick()
    assert rig.send("Hit").tick() == "A = R"


@pytest.mark.parametrize(("name", "result"), [("Up", True), ("Low", True), ("Up/Low", True), ("Other", False)])
def test_in_state_sees_every_running_state_tree(rig, name, result):
    legs = "---\n{state_tree: legs, states: [{name: Up, states: [{name: Low}]}, {name: Other}]}"
    rig.node(f"{{parallel: [{{subtree: legs}}, {{set: {{n: \"=in_state('{name}')\"}}}}]}}", more=legs).tick()
    assert rig.blackboard["n"] is result


@pytest.mark.parametrize(
    ("transition", "message"),
    [("{event: Hit}", "needs one of 'to' or 'finish'"), ("{event: Hit, do: B}", "under 'do' must be instant")],
)
def test_a_bad_transition_is_refused(rig, transition, message):
    with pytest.raises(treeai.AssetError, match=message):
        two_states(rig, transition)
