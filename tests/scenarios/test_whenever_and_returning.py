"""The expectations that hold for any timeline, and the `explore` block that `can_return_to` reads."""

import pytest

import treeai

DOOR = """
state_tree: door
states:
  - name: Shut
    transitions: [{event: Knock, delay: 2s, to: Open}, {event: Kick, to: Jammed}, {event: Bolt, to: Bolted}]
  - {name: Open, transitions: [{after: 3s, to: Shut}]}
  - {name: Jammed, transitions: [{event: Oil, if: event.payload.drops >= 5, to: Shut}]}
  - {name: Bolted, transitions: [{event: Oil, to: Oiled}]}
  - {name: Oiled, transitions: [{event: Kick, to: Shut}]}
---
scenario: s
step: 1
duration: 10
actors: [{id: d, brain: door, properties: {heat: 0}}]
"""


def failures(timeline, expectation, may=None):
    explore = f"explore: {{may: [{may}]}}" if may else ""
    assets = treeai.load_text({"a.yaml": f"{DOOR}timeline: [{timeline}]\nexpect: [{expectation}]\n{explore}"})
    return "\n".join(treeai.run_scenario(assets, "s").failures)


def send(at, tag):
    return f"{{at: {at}, actor: d, send: {tag}}}"


def heat(at, value):
    return f"{{at: {at}, actor: d, set: {{self.heat: {value}}}}}"


def test_an_event_must_be_answered_in_time():
    expectation = "{actor: d, whenever: {event: Knock}, within: %s, state: Open}"
    assert not failures(send(1, "Knock.Loud"), expectation % "2s")
    late = failures(send(1, "Knock.Loud"), expectation % "1s")
    assert "at 2s" in late and "the state Open, within 1s after Knock was sent at 1s" in late


def test_each_occasion_counts_and_a_later_one_does_not_extend_the_wait():
    expectation = "{actor: d, whenever: {event: Knock}, within: 2s, state: Open}"
    timeline = ", ".join([send(0, "Bolt"), send(1, "Bolt"), send(4, "Knock"), send(5, "Knock")])
    assert "at 6s" in failures(timeline, expectation)


def test_an_occasion_that_the_end_or_a_removal_cuts_short_does_not_count():
    expectation = "{actor: d, whenever: {event: Oil}, within: 2s, state: Open}"
    assert not failures(send(9, "Oil"), expectation)
    assert failures(send(8, "Oil"), expectation)
    assert not failures(send(3, "Oil") + ", {at: 4, actor: d, remove: true}", expectation)


def test_an_expression_counts_when_it_becomes_true_and_not_while_it_stays_so():
    expectation = "{actor: d, whenever: self.heat > 5, within: 1s, state: Open}"
    once = f"{send(1, 'Knock')}, {heat(2, 9)}"
    assert not failures(once, expectation)
    assert "after `self.heat > 5` became true at 8s" in failures(f"{once}, {heat(7, 0)}, {heat(8, 9)}", expectation)


@pytest.mark.parametrize("when", ["whenever: {event: Oil}, within: 1, state: Open", "can_return_to: Shut"])
def test_an_actor_that_never_came_fails(when):
    assert "an actor 'nobody'" in failures("", f"{{actor: nobody, {when}}}")


RETURNS = "{actor: d, can_return_to: Shut}"
OIL = "{actor: d, send: Oil, payload: {drops: {between: [0, %s]}}}"


def test_waiting_one_input_or_a_series_may_lead_back():
    assert not failures(send(7, "Knock"), RETURNS)
    assert not failures(send(7, "Kick"), RETURNS, OIL % 5)
    assert not failures(send(7, "Bolt"), RETURNS, f"{OIL % 1}, {{actor: d, send: Kick}}")


def test_a_dead_end_fails():
    assert "it ended in Jammed, and no wait" in failures(send(7, "Kick"), RETURNS, OIL % 4)
    assert "list that under explore.may" in failures(send(7, "Kick"), RETURNS)


def test_an_error_on_the_way_back_is_told():
    assert "An attempt raised a.yaml:7" in failures(send(7, "Kick"), RETURNS, "{actor: d, send: Oil}")


def test_a_removed_actor_passes_but_removing_it_is_no_way_back():
    assert not failures(send(7, "Kick") + ", {at: 8, actor: d, remove: true}", RETURNS)
    assert failures(send(7, "Kick"), RETURNS, "{actor: d, remove: true}")


def test_looking_for_a_way_back_leaves_the_run_as_it_ended():
    assets = treeai.load_text({"a.yaml": f"{DOOR}timeline: [{send(7, 'Knock')}]\nexpect: [{RETURNS}]"})
    world = treeai.run_scenario(assets, "s").world
    assert (world.time, world.actor("d").brain.state) == (10, "Open")


def test_a_state_that_a_turn_passes_through_is_returned_to():
    text = """
state_tree: hub
states:
  - {name: Decide, transitions: [{to: Act}]}
  - {name: Act, tasks: [{Hit: {}, ends_turn: true}], transitions: [{outcome: any, to: %s}]}
---
scenario: s
turn_based: true
duration: 1
mocks: {Hit: {results: [success], instant: true}}
actors: [{id: a, brain: hub}]
expect: [{actor: a, can_return_to: Decide}]
"""
    assert treeai.run_scenario(treeai.load_text({"a.yaml": text % "Decide"}), "s").passed
    assert not treeai.run_scenario(treeai.load_text({"a.yaml": text % "Act"}), "s").passed


def test_a_misspelled_state_is_no_dead_end():
    assert "unknown state 'Shutt'. Did you mean 'Shut'?" in failures("", "{actor: d, can_return_to: Shutt}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expect: [{actor: d, whenever: self.heat > 1, state: Open}]", "'whenever' needs 'within'"),
        ("expect: [{actor: d, at: 1, within: 1, state: Open}]", "'within' belongs with 'whenever'"),
        ("expect: [{whenever: {event: Oil}, within: 1, that: time > 0}]", "'whenever' needs an 'actor'"),
        ("expect: [{actor: d, whenever: self.heat > 1, within: 1}]", "checks nothing"),
        ("expect: [{can_return_to: Shut}]", "'can_return_to' needs an 'actor'"),
        ("expect: [{actor: d, can_return_to: Shut, state: Open}]", "takes no 'state'"),
        ("explore: {may: [{at: 1, actor: d, send: Oil}]}", "takes no 'at'"),
        ("explore: {may: [{actor: d, set: {self.heat: {between: [3, 1]}}}]}", "the lower first"),
        ("explore: {may: [{actor: d, set: {self.heat: {one_of: []}}}]}", "at least one value"),
        ("explore: {may: [{actor: d, send: {one_of: [Oil, two words]}}]}", "is not a tag"),
        ("explore: {may: [{actor: d, set: {self.heat: {one_of: [{between: [0, 1]}]}}}]}", "cannot be left open"),
        ("explore: {may: [{actor: d, set: {colour: 1}}]}", "unknown blackboard key 'colour'"),
        ("explore: {may: [{actor: d, set: {self.heat: {oneOf: [1, 2]}}}]}", "Did you mean 'one_of'?"),
        ("explore: {may: [{actor: d, set: {self.heat: {betwen: [1, 2]}}}]}", "Did you mean 'between'?"),
        ("explore: {mocks: {Walk: [failure]}}", "unknown mock 'Walk'"),
        ("mocks: {A: {results: [success], instant: true}}\nexplore: {mocks: {A: [running]}}", "is instant"),
    ],
)
def test_mistakes_are_reported_once_with_their_line(text, message):
    with pytest.raises(treeai.AssetError) as raised:
        treeai.load_text({"a.yaml": DOOR + text})
    [error] = [one for one in raised.value.diagnostics if one.severity == "error"]
    assert message in error.message
    assert error.location.line == (DOOR + text).count("\n") + 1
