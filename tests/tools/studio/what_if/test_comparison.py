"""Edits whose first differing decision is known beforehand, and edits that change none."""

import pickle
import random
import textwrap
from pathlib import Path

import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._tools.studio.what_if.comparison import Baseline, finished

ROOT = Path(__file__).parents[4]
SCENARIO = """
---
scenario: test
step: 1
duration: 10
mocks: {Patrol: running, Flee: running, Look: success}
actors: [{id: idle}, {id: ann, brain: guard, properties: {health: 100}}]
"""
TREE = """
behavior_tree: guard
blackboard: {drain: 10}
root:
  reactive_sequence:
    - set: {self.health: =self.health - drain}
    - reactive_selector:
        - sequence:
            - condition: self.health < 35
            - Flee
        - sequence:
            - wait: 2
            - Patrol
"""
STATES = """
state_tree: guard
blackboard: {fear: 1}
states:
  - name: Rest
    transitions: [{if: time >= 3, to: Work}]
  - name: Work
    select: utility
    states:
      - {name: Walk, score: 2, tasks: [Patrol]}
      - {name: Run, score: =fear, tasks: [Flee]}
    transitions: [{after: 4s, to: Rest}]
"""
SQUAD = """
command: attack
target: actor
score: -distance(unit, target)
run: {wait: 100}
---
{unit: soldier, intents: {Intent.Engage: attack}}
---
plan: fight
batches: [{name: Charge, intent: Intent.Engage}]
---
behavior_tree: captain
root:
  sequence:
    - wait: 2
    - RunTacticalAssignmentPlan:
        {plan: fight, assignee_sources: [SquadMembers], target_sources: [{Actors: {team: red}}]}
---
scenario: test
step: 1
duration: 5
actors:
  - {id: sam, unit: soldier, squad: one, team: blue}
  - {id: cap, brain: captain, squad: one, team: blue}
  - {id: near, team: red, position: [3, 0]}
  - {id: far, team: red, position: [9, 0]}
"""


def loaded(text, registry=None):
    return treeai.load_text({"ai.yaml": textwrap.dedent(text).lstrip("\n")}, registry=registry)


def edited(text, edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def compare(text, *edits, registry=None, seed=None):
    text = text if "scenario:" in text else text + SCENARIO
    return finished(Baseline(loaded(text, registry)).compare(loaded(edited(text, edits), registry), "test", seed))


def told(report):
    """When, for whom and of what kind the difference is, and each side's first sentence."""
    found = report["difference"]
    assert found["repeats"]
    return found["time"], found["actor"], found["kind"], *(found[s]["lines"][0]["text"] for s in ("before", "after"))


def test_a_condition_is_told_with_both_sides_values_and_its_place():
    report = compare(TREE, "< 35", "< 55")
    assert told(report) == (
        4,
        "ann",
        "condition",
        "The condition `self.health < 35` is false, where self.health is 50",
        "The condition `self.health < 55` is true, where self.health is 50",
    )
    assert report["difference"]["after"]["lines"][0]["location"] == "ai.yaml:8"
    assert report["difference"]["after"]["lines"][0]["values"] == [{"input": "self.health", "value": 50}]
    assert [line["text"] for line in report["difference"]["after"]["more"]] == ["Flee is running"]
    assert report["headline"] == "The first decision differs at 4s, for ann."


def test_a_side_is_told_by_what_the_actor_did_and_not_by_a_branch_that_it_passed_over():
    guard = """
behavior_tree: guard
root:
  selector:
    - {while: self.health < 25, Look: }
    - {while: time >= 2, sequence: [Flee]}
    - sequence: [Patrol]
"""
    report = compare(guard, "selector", "reactive_selector")
    assert told(report) == (2, "ann", "result", "Patrol is running", "Flee is running")


def test_a_value_that_differs_is_followed_to_the_decision_that_it_turns():
    assert told(compare(TREE, "drain: 10", "drain: 12")) == (
        5,
        "ann",
        "condition",
        "The condition `self.health < 35` is false, where self.health is 40",
        "The condition `self.health < 35` is true, where self.health is 28",
    )


@pytest.mark.parametrize(
    ("text", "edits", "wanted"),
    [
        (TREE, ("wait: 2", "wait: 3"), (2, "result", "wait: 2 succeeded", "wait: 3 is running")),
        (TREE, ("- Patrol", "- {Patrol: , if: drain > 10}"), (2, "if", "Patrol is running", "refused by its if")),
        (TREE, ("- Patrol", "- {Patrol: , timeout: 2s}"), (4, "refusal", "Patrol is running", "timeout of 2s")),
        (TREE, ("- Patrol", "- {Patrol: , chance: 0}"), (2, "refusal", "Patrol is running", "by its chance of 0")),
        (TREE, ("- Patrol", "- Flee"), (2, "result", "Patrol is running", "Flee is running")),
        (TREE, ("- Flee", "- Look\n            - Flee"), (6, "result", "Look did not run", "Look succeeded")),
        (STATES, ("time >= 3", "time >= 2"), (2, "transition", "did not fire: `time >= 3` is false", "fired")),
        (STATES, ("after: 4s", "after: 6s"), (7, "transition", "fired", "its after has 2s left")),
        (STATES, ("fear: 1", "fear: 3"), (3, "selection", "chose Work/Walk by score", "chose Work/Run by score")),
        (STATES, ("to: Work", "to: Run"), (3, "state", "from Rest to Work fired", "from Rest to Work/Run fired")),
        (STATES, ("[{if: time", "[{after: 1s, to: Run}, {if: time"), (1, "state", "stayed in Rest", "fired: after")),
    ],
)
def test_the_first_difference(text, edits, wanted):
    time, actor, kind, before, after = told(compare(text, *edits))
    assert (time, actor, kind) == (wanted[0], "ann", wanted[1])
    assert wanted[2] in before
    assert wanted[3] in after


def test_a_utility_child_is_told_with_the_scores():
    text = "behavior_tree: guard\nroot: {utility_selector: [{Patrol: , score: 2}, {Flee: , score: 1}]}"
    assert told(compare(text, "score: 1", "score: 3"))[2:] == (
        "selection",
        "utility_selector tries its children by score: Patrol (2), Flee (1)",
        "utility_selector tries its children by score: Flee (3), Patrol (2)",
    )
    assert compare(text, "score: 1", "score: 1.5")["verdict"] == "same"


def test_an_order_is_told_as_its_evaluation_tells_it():
    report = compare(SQUAD, "-distance", "distance")
    assert told(report) == (
        2,
        "sam",
        "order",
        "sam has the order attack near, from the batch Charge, with a score of -3",
        "sam has the order attack far, from the batch Charge, with a score of 9",
    )
    assert report["difference"]["after"]["lines"][0]["location"] == "ai.yaml:9"
    assert report["before"]["marks"]["order"] == [2]


def test_a_unit_that_is_left_idle_is_told_why():
    *where, before, after = told(compare(SQUAD, "target: actor", "target: actor\nvalid_target: unit.id == 'bob'"))
    assert where == [2, "sam", "order"]
    assert before.startswith("sam has the order attack near")
    assert after.startswith("sam is idle: ")
    assert "ai.yaml" not in after  # the page gives the place beside it


def test_a_brains_decision_comes_before_the_orders_that_it_causes():
    assert told(compare(SQUAD, "wait: 2", "wait: 1"))[:3] == (1, "cap", "result")


def test_a_direct_order():
    text = (
        SQUAD.replace("wait: 2", "wait: 20") + "timeline: [{at: 1, actor: sam, order: {command: attack, target: far}}]"
    )
    assert told(compare(text, "at: 1", "at: 3")) == (
        1,
        "sam",
        "order",
        "sam got the order attack far, given directly",
        "sam has no order",
    )


def test_a_spawn_lane_in_the_shipped_battle():
    before = treeai.load_project(ROOT)
    files = [file for folder in ("trees", "plans", "scenarios") for file in (ROOT / folder).glob("*.yaml")]
    texts = {
        file.relative_to(ROOT).as_posix(): file.read_text("utf-8").replace("duration: 90", "duration: 1")
        for file in files
    }
    registry = library_of(before).sources.registry
    before = treeai.load_text(texts, registry=registry)
    spawner = "trees/lane_spawner.yaml"
    texts[spawner] = edited(texts[spawner], ("strategy: power_balance", "strategy: unit_count"))
    report = finished(Baseline(before).compare(treeai.load_text(texts, registry=registry), "lane_battle"))
    time, actor, kind, old, new = told(report)
    assert (time, actor, kind) == (0, "ai", "spawn")
    assert old.startswith("The strategy power_balance chose lane 5")
    assert new.startswith("The strategy unit_count chose lane 2")


NEVER = "        - sequence: [{condition: drain > 99}, {wait: 2}]\n"
EXTRACTED = "- subtree: rounds\n---\nbehavior_tree: rounds\nroot: {sequence: [{wait: 2}, Patrol]}"


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        (TREE, ()),
        (TREE, ("root:", "# moved\n\n\nroot:")),
        (TREE, ("< 35", "< 39")),
        (TREE, ("- wait: 2", "- {wait: 2, name: Breathe}")),
        (TREE, ("- reactive_selector:\n", f"- reactive_selector:\n{NEVER}")),
        (TREE, ("- wait: 2", "- {wait: 9, if: drain < 0, result: success}\n            - wait: 2")),
        (TREE, ("- wait: 2", "- log: here\n            - wait: 2")),
        (TREE, ("- Patrol", "- {Patrol: , if: drain > 0}")),
        (TREE, ("- Patrol", "- selector: [Patrol]")),
        (TREE, ("- sequence:\n            - wait: 2\n            - Patrol", EXTRACTED)),
        (TREE, ("guard", "sentry", "drain", "loss")),
        (STATES, ("Rest", "Sleep", "Walk", "Stroll")),
        (STATES, ("guard", "sentry", "Work", "Duty")),
        (STATES, ("[{if: time", "[{if: fear > 5, to: Work}, {if: time")),
        (SQUAD, ("attack", "strike", "fight", "battle", "Charge", "Rush")),
        (SQUAD, ("-distance", "-2 * distance")),
        (STATES, ("ann", "anna")),
    ],
)
def test_nothing_differs(text, edits):
    report = compare(text, *edits)
    assert (report["verdict"], report["difference"]) == ("same", None)
    assert report["headline"].startswith("Nothing differs")


@pytest.mark.parametrize(
    ("text", "edits", "row"),
    [
        (TREE, ("drain: 10", "drain: 10.1"), ("ann", "self.health", "-10", "-11.1")),
        (TREE, ("drain: 10", "drain: 10.00000001"), ("ann", "self.health", "-10", "-10.00000011000003")),
        (TREE, ("- wait: 2", "- set: {self.awake: true}\n            - wait: 2"), ("ann", "self.awake", None, "true")),
        (TREE, ("{id: idle}", "{id: idle, position: [1, 2]}"), ("idle", "position", "(0, 0)", "(1, 2)")),
        (TREE, ("{id: idle}, ", ""), ("idle", "in the world", "yes", "no")),
        (TREE, ("step: 1", "step: 1\nshared: {won: true}"), (None, "shared.won", None, "true")),
        (STATES, ("fear: 1", "fear: 1.5"), ("ann", "fear", "1", "1.5")),
        ("behavior_tree: guard\nroot: {wait: 20}", ("20", "30"), ("ann", "a timer, a count or a setting", "20", "30")),
    ],
)
def test_a_world_that_ends_otherwise_although_no_decision_differs(text, edits, row):
    report = compare(text, *edits)
    assert (report["verdict"], report["difference"]) == ("results", None)
    assert "the world ends otherwise" in report["headline"]
    assert tuple(report["ending"]["rows"][0].values()) == row


def test_a_world_that_cannot_be_saved_is_still_compared(registry):
    registry.function(object, name="handle")
    text = TREE.replace("{drain: 10}", "{drain: 10, held: =handle()}")
    assert compare(text, "< 35", "< 39", registry=registry)["verdict"] == "same"
    assert compare(text, "drain: 10", "drain: 10.1", registry=registry)["verdict"] == "results"


HUNT = """
behavior_tree: guard
blackboard: {victim: null}
root:
  sequence:
    - FindNearest: {tags: [Foe], into: victim}
    - MoveTo: {to: [20, 0]}
    - Attack: {target: =victim}
---
scenario: test
step: 1
duration: 3
actors:
  - {id: ann, brain: guard, team: blue, properties: {speed: 1}}
  - {id: orc, tags: [Foe], position: [1, 0], properties: {health: 90}}
  - {id: bob, tags: [Pal], position: [1, 0], properties: {health: 90}}
"""


@pytest.mark.parametrize(
    ("edits", "before", "after"),
    [
        (("tags: [Foe], into", "tags: [Pal], into"), '`tags: ["Foe"]`', '`tags: ["Pal"]`'),
        (("[20, 0]", "[-20, 0]"), "was given `to: (20, 0)`", "was given `to: (-20, 0)`"),
        (("[20, 0]", "[0, 0]"), "was given `to: (20, 0)`", "was given `to: (0, 0)`"),
    ],
)
def test_a_tasks_parameters_are_a_decision(registry, edits, before, after):
    registry.add_plugin("treeai.sandbox")
    time, actor, kind, old, new = told(compare(HUNT, *edits, registry=registry))
    assert (time, actor, kind) == (0, "ann", "parameters")
    assert old.endswith(before) and new.endswith(after)


def test_a_parameter_counts_by_its_value_and_not_by_how_it_is_written(registry):
    registry.add_plugin("treeai.sandbox")
    text = HUNT.replace("    - MoveTo: {to: [20, 0]}\n", "")
    assert compare(text, "=victim", "orc", registry=registry)["verdict"] == "same"
    swapped = ("orc, tags: [Foe]", "orc, tags: [Pal]", "bob, tags: [Pal]", "bob, tags: [Foe]")
    assert told(compare(text, *swapped, registry=registry))[3].endswith("was given `target: orc`")


def test_a_mocks_parameters_count_as_they_are_written():
    report = compare("behavior_tree: guard\nroot: {Patrol: {laps: 2, fast: true}}", "laps: 2", "laps: 3")
    assert [text.partition(" was ")[2] for text in told(report)[3:]] == ["given `laps: 2`", "given `laps: 3`"]


def test_two_calls_of_a_subtree_are_told_apart():
    text = """
behavior_tree: check
blackboard: {least: 0}
root: {sequence: [{condition: time >= least}, Flee]}
---
behavior_tree: guard
root:
  reactive_selector:
    - subtree: {tree: check, with: {least: 6}}
    - subtree: {tree: check, with: {least: 4}}
    - Patrol
"""
    first = "    - subtree: {tree: check, with: {least: 6}}"
    assert compare(text, first, f"{first.replace('6', '99')}\n{first}")["verdict"] == "same"
    assert told(compare(text, "least: 6", "least: 5"))[:3] == (5, "ann", "condition")


@pytest.mark.parametrize(("that", "verdict"), [("time > 5", "results"), ("time < 5", "same")])
def test_an_expectation_that_the_baseline_lacks_is_news_if_it_fails(that, verdict):
    report = compare(TREE, "duration: 10", f"duration: 10\nexpect: [{{at: 1, that: {that}}}]")
    assert report["verdict"] == verdict
    assert [row["changed"] for row in report["expectations"]] == [verdict == "results"]


def test_metrics_and_expectations_differ_although_no_decision_does():
    scenario = "metrics: {health: {actor: ann, value: self.health}, length: time}\n"
    scenario += "expect: [{at: 0, actor: ann, that: self.health == 90}, {always: time < 99}]"
    report = compare(TREE + SCENARIO + scenario, "drain: 10", "drain: 10.5")
    assert report["headline"] == "No decision differs, but 1 metric and 1 expectation came out otherwise."
    assert report["metrics"] == [
        {"name": "health", "before": -10, "after": -15.5, "changed": True},
        {"name": "length", "before": 10, "after": 10, "changed": False},
    ]
    rows = [(row["before"]["passed"], row["after"]["passed"], row["changed"]) for row in report["expectations"]]
    assert rows == [(True, False, True), (True, True, False)]
    assert "89.5" in report["expectations"][0]["after"]["mismatches"][0]["actual"]


def test_a_run_that_raises():
    text = TREE + SCENARIO + "expect: [{at: 1, that: time == 1}, {at: 9, that: time == 9}]"
    report = compare(text, "self.health < 35", "self.health / (time - 3) > 999")
    time, actor, kind, before, after = told(report)
    assert (time, actor, kind, before) == (3, "ann", "error", "Nothing raised an error")
    assert "division by zero" in after
    assert report["after"]["marks"]["error"] == [3]
    assert [row["after"]["passed"] for row in report["expectations"]] == [True, None]
    broken = edited(text, ("self.health < 35", "self.health / (time - 3) > 999"))
    assert told(compare(broken, "time - 3", "time - 30"))[:3] == (3, "ann", "error")
    assert compare(broken, "root:", "\nroot:")["verdict"] == "same"


def test_a_decision_comes_before_the_error_that_it_leads_to():
    text = TREE.replace("- Flee", "- set: {drain: =drain / (time - 4)}")
    assert told(compare(text, "< 35", "< 55"))[:3] == (4, "ann", "condition")


def test_an_edit_to_the_scenario_itself():
    report = compare(TREE, "health: 100", "health: 50")
    assert told(report)[:3] == (1, "ann", "condition")
    assert report["notes"] == ["The scenario itself has changed: actors."]
    assert told(compare(TREE, "{id: idle}", "{id: bob, brain: guard, properties: {health: 90}}"))[:4] == (
        0,
        "bob",
        "result",
        "bob is not in the world",
    )
    assert compare(TREE, "duration: 10", "duration: 8")["headline"] == (
        "No decision differs, but the run ends at 8s instead of 10s."
    )
    assert compare(TREE, "step: 1", "step: 0.5")["verdict"] == "unaligned"


def test_a_scenario_that_is_removed_added_or_renamed():
    both = loaded("behavior_tree: guard\nroot: {wait: 1}" + SCENARIO)
    none = loaded("behavior_tree: guard\nroot: {wait: 1}")
    removed = finished(Baseline(both).compare(none, "test"))
    assert (removed["verdict"], removed["before"]["end"], removed["after"]) == ("removed", 10, None)
    assert finished(Baseline(none).compare(both, "test"))["verdict"] == "added"
    renamed = loaded("behavior_tree: guard\nroot: {wait: 1}" + SCENARIO.replace("test", "trial"))
    assert finished(Baseline(both).compare(renamed, "trial"))["verdict"] == "same"
    with pytest.raises(treeai.Error, match="'tset'"):
        finished(Baseline(both).compare(both, "tset"))


def test_both_runs_have_the_seed_that_is_given():
    text = "behavior_tree: guard\nroot: {sequence: [{wait: [1, 9]}, Look]}"
    assert compare(text, "step: 1", "seed: 3\nstep: 1")["verdict"] == "differs"
    report = compare(text, "step: 1", "seed: 3\nstep: 1", seed=5)
    assert (report["verdict"], report["before"]["seed"], report["after"]["seed"]) == ("same", 5, 5)


def test_a_game_with_state_outside_its_world_has_one_run_at_a_time(registry):
    log = []

    @registry.game
    class Counter(treeai.Game):
        def start(self, world):
            log.append("start")

        def close(self):
            log.append("close")

    text = TREE + SCENARIO + "game: Counter"
    baseline = Baseline(loaded(text, registry))
    after = loaded(text.replace("< 35", "< 55"), registry)
    finished(baseline.compare(after, "test"))
    assert log == ["start", "close"] * 3
    work = baseline.compare(after, "test")  # the baseline's whole run is kept
    next(work)
    work.close()
    assert log == ["start", "close"] * 4


def test_a_run_that_does_not_repeat_is_not_blamed_on_the_edit(registry):
    draws = random.Random(1)
    registry.function(lambda: draws.random() < 0.5, name="coin")
    report = compare("behavior_tree: guard\nroot: {condition: coin()}", "root", "\nroot", registry=registry)
    assert "did not repeat itself" in report["notes"][0]


def test_a_long_run_keeps_little():
    text = "state_tree: guard\nstates: [{name: A, transitions: [{after: 2s, to: B}]}, {name: B, tasks: [Look]}]"
    assets = loaded(text + SCENARIO.replace("duration: 10", "duration: 3500"))
    baseline = Baseline(assets)
    marks = finished(baseline.compare(assets, "test"))["before"]["marks"]["transition"]
    assert len(pickle.dumps(baseline._played.log)) < 3500 * 15  # bytes
    assert len(marks) <= 1000
    assert marks[-1] > 3490
