"""Each kind of expectation can fail, and says why. The acceptance cases show them passing."""

import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._scenarios.play import Play
from treeai._scenarios.suite import run_test

WORLD = """
{command: hit, target: actor}
---
{unit: fighter, intents: {Intent.Engage: hit}}
---
{capacity_policy: one, max_assignees_per_target: 1}
---
state_tree: squad
states:
  - name: Rest
    transitions: [{event: Alarm, to: Fight}]
  - name: Fight
    tasks:
      - RunTacticalAssignmentPlan:
          inline_plan: {batches: [{intent: Intent.Engage}]}
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: red}}]
---
scenario: s
step: 1
duration: 2
policy: one
actors:
  - {id: hq, brain: squad, squad: blue}
  - {id: a, unit: fighter, squad: blue}
  - {id: b, unit: fighter, squad: blue}
  - {id: foe, team: red, properties: {health: 5}}
timeline:
  - {at: 1, actor: hq, send: Alarm}
"""


@pytest.mark.parametrize(
    ("expectation", "time", "words"),
    [
        ("{at: 1, actor: hq, state: Rest}", 1, ["actual:   Fight", "1s: Rest -> Fight (on Alarm)  assets.yaml:10"]),
        ("{at: 0, actor: hq, status: success}", 0, ["actual:   running"]),
        ("{at: 1, orders: {b: [hit, foe]}}", 1, ["it has none", "the evaluation by hq: b is idle"]),
        ("{at: 1, orders: {a: null}}", 1, ["1s: got the order hit foe"]),
        ("{at: 1, orders: {a: [hit, [9, 9]]}}", 1, ["it has hit foe"]),
        ("{at: 1, actor: hq, records: {a: kept}}", 1, ["actual:   new", "record new"]),
        ("{at: 0, actor: hq, records: {a: new}}", 0, ["no tactical session"]),
        ("{at: 1, actor: hq, why: {b: filter}}", 1, ["stopped at capacity"]),
        ("{at: 1, actor: hq, why: {a: capacity}}", 1, ["the order hit foe, from the batch"]),
        ("{at: 0, actor: ghost, status: running}", 0, ["an actor 'ghost'"]),
        ("{at: 0, actor: ghost, calls: []}", 0, ["an actor 'ghost'"]),
        ("{always: time < 1}", 1, ["time is 1"]),
        ("{by: 1, that: time == 2}", 1, ["time is 1"]),
        ("{by: 9, that: time == 3}", 2, ["time is 2"]),
        ("{at: 0, that: actor('foe').mana > 0}", 0, ["no property 'mana'"]),
        ("{at: 3, that: true}", 2, ["the run ended at 2s"]),
        ("{at: 0.5, that: true}", 2, ["none falls there"]),
    ],
)
def test_an_expectation_that_does_not_hold_fails_once(load, expectation, time, words):
    assets = load(f"{WORLD}expect: [{expectation}]")
    [failure] = run_test(assets, library_of(assets).find("scenario", "s")).failures
    assert failure.time == time
    assert [part for part in words if part not in str(failure)] == []


def failures(load, text):
    assets = load(text)
    return [str(failure) for failure in run_test(assets, library_of(assets).find("scenario", "s")).failures]


def test_a_trail_says_what_became_of_the_order_that_an_evaluation_gave(load):
    world = WORLD.replace("{batches:", "{reevaluation_interval: 9, batches:") + "  - {at: 2, actor: foe, remove: true}"
    before, after = failures(
        load, f"{world}\nexpect: [{{at: 1, orders: {{a: null}}}}, {{at: 2, orders: {{a: [hit]}}}}]"
    )
    assert "ended at" not in before
    assert "the order hit foe ended at 2s: its target was removed" in after


THINKER = """
{behavior_tree: t, root: Think}
---
scenario: s
step: 1
duration: 2
mocks: {Think: running}
actors: [{id: a, brain: t, tick_interval: 2}]
"""


def test_a_brain_has_no_status_in_a_tick_that_it_skips(load):
    expectations = ", ".join(f"{{at: {time}, actor: a, status: running}}" for time in range(3))
    [failure] = failures(load, f"{THINKER}expect: [{expectations}]")
    assert "at 1s" in failure and "skips this tick. At 0s it gave running" in failure


def test_a_removed_actor_still_has_its_calls(load):
    expectations = "[{at: 1, actor: a, calls: [interrupt Think]}, {at: 2, actor: a, calls: []}]"
    assert failures(load, f"{THINKER}timeline: [{{at: 1, actor: a, remove: true}}]\nexpect: {expectations}") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expect: [{at: 0, actor: a, state: null, status: null}]", "'status' cannot be null"),
        ("expect: [{by: null, that: true}]", "'by' cannot be null"),
        ("timeline: [{at: 1, actor: a, order: null}]", "'order' cannot be null"),
        ("timeline: [{at: 1, actor: a, remove: false}]", "does nothing"),
        ("seed: -2", "at least 0"),
    ],
)
def test_a_value_that_would_not_do_what_it_says_is_refused(load, text, message):
    with pytest.raises(treeai.AssetError, match=message):
        load(THINKER + text)


def test_a_timeline_entry_after_the_last_tick_gets_a_warning(load):
    timeline = "\n- {at: 0.3, spawn: {id: a}}\n- {at: 0.32, spawn: {id: b}}"
    [warning] = load(f"scenario: s\nduration: 0.35\ntimeline: {timeline}").warnings
    assert (warning.location.line, warning.message) == (5, "this entry never runs: the last tick is at 0.3s")


def test_a_mocked_task_that_exists_has_its_parameters_checked(load, registry):
    text = THINKER.replace("root: Think", "root: {Think: {urgent: true}}")
    assert not load(text).warnings
    text = text.replace("running", "success")
    (warning,) = load(text.replace("Think", "RequestReplan")).warnings
    assert warning.code == "mock-only" and "urgent" in warning.message
    registry.task(lambda ctx: True, name="Think")
    with pytest.raises(treeai.AssetError, match="urgent"):
        load(text)


def test_until_ends_the_run_before_later_expectations(load):
    assets = load(f"{WORLD}until: time >= 1\nexpect: [{{at: 1, that: true}}, {{at: 2, that: true}}]")
    [failure] = run_test(assets, library_of(assets).find("scenario", "s")).failures
    assert "the run ended at 1s" in str(failure)


@pytest.mark.parametrize(("until", "passes"), [("time >= 1200", True), ("time < 0", False)])
def test_until_needs_no_duration_but_must_hold_in_the_end(load, until, passes):
    assets = load(f"{{scenario: s, step: 600, until: {until}}}")
    verdict = run_test(assets, library_of(assets).find("scenario", "s"))
    assert verdict.passed is passes
    assert ("has not held in 3600s" in verdict.report()) is not passes


def test_a_scenario_must_end(load):
    with pytest.raises(treeai.AssetError, match="never ends"):
        load("scenario: s")


def measured(load, metrics):
    assets = load(f"{WORLD}metrics: {metrics}")
    play = Play(library_of(assets).find("scenario", "s"), assets)
    list(play.ticks())
    return play.metrics()


def test_metrics_are_of_the_last_tick(load):
    found = measured(load, "{length: time, won: actor('foe').health < 1, never: none}")
    assert found == {"length": 2, "won": False, "never": None}
    assert found["won"] is False


@pytest.mark.parametrize("expression", ["actor('foe')", "1 / (time - 2)", "1e308 * 10", "1e200"])
def test_a_metric_that_is_no_number_is_a_located_error(load, expression):
    with pytest.raises(treeai.RunError, match=r"assets\.yaml:29: .*the metric m"):
        measured(load, f"{{m: {expression}}}")


def test_a_metric_cannot_take_the_name_of_a_column(load):
    with pytest.raises(treeai.AssetError, match="column"):
        measured(load, "{seed: time}")


def test_a_null_state_expects_none(load):
    tree = "{state_tree: t, states: [{name: A, transitions: [{after: 1, finish: success}]}]}"
    expect = "expect: [{at: 0, actor: a, state: null}, {at: 1, actor: a, state: null}]"
    [failure] = failures(
        load, f"{tree}\n---\n{{scenario: s, step: 1, duration: 1, actors: [{{id: a, brain: t}}], {expect}}}"
    )
    assert "at 0s" in failure


def test_a_trail_gives_the_decisions_of_the_latest_tick_with_the_values_that_they_saw(load):
    tree = "{behavior_tree: t, blackboard: {n: 0}, root: {selector: [{Fail: , if: n > 5}, {set: {n: =n + 1}}]}}"
    scenario = "{scenario: s, step: 1, duration: 2, actors: [{id: a, brain: t}], expect: [{at: 2, that: 1 > 2}]}"
    [failure] = failures(load, f"{tree}\n---\n{scenario}")
    assert (
        "2s, the decisions of its brain:\n      Fail was refused by its if: `n > 5` is false, where n is 2 " in failure
    )


def test_always_ends_when_the_timeline_removes_its_actor_and_fails_if_the_game_does(registry):
    @registry.task
    def Leave(ctx):
        ctx.world.remove(ctx.actor)
        return True

    text = """
{behavior_tree: leaver, root: {sequence: [{wait: 1}, Leave]}}
---
scenario: s
duration: 2
actors: [{id: a}, {id: b, brain: leaver}]
timeline: [{at: 1, actor: a, remove: true}]
expect: [{actor: a, always: time < 5}, {actor: b, always: time < 5}]
"""
    [failure] = treeai.run_scenario(treeai.load_text({"a.yaml": text}, registry=registry), "s").failures
    assert "an actor 'b'" in failure
