"""The sentence for each kind of decision, as `treeai explain --actor` gives it from a scenario and from a recording."""

import json
import re
from pathlib import Path

import pytest

RELEASED = Path(__file__).parents[2] / "releases" / "609c589" / "squad_skirmish" / "run.rec"
KEYS = "blackboard: {n: 0, foes: [], half: 0.5}"
PLUGIN = """
def register(registry):
    @registry.function
    def counted(ctx):
        ctx.blackboard["n"] += 1
        return ctx.blackboard["n"]

    @registry.task
    def explode(ctx) -> bool:
        return 1 / 0 > 1
"""


@pytest.fixture
def explain(write, treeai_cli):
    def explain(tree, *options, at=1, more=""):
        kind = "state_tree" if "states:" in tree else "behavior_tree"
        scenario = f"{{scenario: s, step: 1, duration: 4, actors: [{{id: npc, brain: t, side: right}}], {more}}}"
        write(PLUGIN, "why_plugin.py")
        write(f"{{{kind}: t, {KEYS}, {tree}}}\n---\n{scenario}\n", "a.yaml")
        treeai_cli("run", "a.yaml", "--plugin", "why_plugin", "--record", "a.rec")
        asked = ("--at", at, "--actor", "npc", *options)
        live = treeai_cli("explain", "a.yaml", "--plugin", "why_plugin", *asked)
        assert (live.exit_code, live.stdout) == (0, treeai_cli("explain", "a.rec", *asked).stdout), live.output
        return live.stdout

    return explain


def two(transitions, second=""):
    return f"states: [{{name: A, tasks: [KeepRunning], transitions: [{transitions}]}}, {{name: B, {second}}}]"


@pytest.mark.parametrize(
    ("tree", "sentence"),
    [
        (
            "root: {selector: [{Succeed: , name: Go, if: n > 1, cooldown: 5}, {set: {n: =n + 1}}]}",
            "Go was refused by its if: `n > 1` is false, where n is 1 (a.yaml:1)",
        ),
        ("root: {Succeed: , if: n == 0, cooldown: 5}", "Succeed was refused by its cooldown, which has 4s left"),
        ("select: utility, states: [{name: A, score: 3, tasks: [KeepRunning]}]", "A has the score 3 (a.yaml:1)"),
        ("root: {Succeed: , cooldown: {time: 3, group: g}}", "by the cooldown of the group g, which has 2s left"),
        ("root: {Succeed: , chance: 0}", "refused by its chance of 0: the draw was 0."),
        ("root: {Succeed: , max_runs: 1}", "refused by its max_runs: it has run 1 time"),
        ("root: {KeepRunning: , while: time < 1}", "refused by its while: `time < 1` is false, where time is 1"),
        ("root: {KeepRunning: , timeout: 1}", "KeepRunning failed by its timeout of 1s"),
        ("root: {sequence: [{set: {n: =1 / 3}}, {condition: n < half}]}", "where n is 0.333333 and half is 0.5 ("),
        ("root: {sequence: [{set: {n: 0.49999999}}, {condition: n < half}]}", "n is 0.49999999 and half is 0.5 ("),
        ("root: {sequence: [{set: {n: -7.9999999}}, {condition: n > -8}]}", "is true, where n is -7.9999999 ("),
        ("root: {condition: counted() > 5}", "`counted() > 5` is false, where counted() is 2"),
        ("root: {condition: n > 0 and foes}", "`n > 0 and foes` is false, where n is 0 (a.yaml"),
        (
            "root: {sequence: [{condition: not foes}, {set: {foes: '=[self, 1]'}}]}",
            "`not foes` is false, where foes is [npc, 1]",
        ),
        (
            "root: {utility_selector: [{Fail: , name: a, score: half}, {Succeed: , name: b, score: n + 2}]}",
            "utility_selector tries its children by score: b (2), a (0.5)",
        ),
        (
            "root: {utility_selector: [{Fail: , score: 1}, {Succeed: , score: n + 2}]}",
            "score 2 from `n + 2`, where n is 0",
        ),
        (
            "root: {random_selector: [{Fail: , weight: 0}, Succeed]}",
            "drew this order, by weight: Succeed (1). It leaves out Fail (0)",
        ),
        (two("{if: n > 3, to: B}"), "The transition from A to B did not fire: `n > 3` is false, where n is 0"),
        (two("{if: n == 0, to: B}"), "The transition from A to B fired: if n == 0, where n is 0"),
        (two("{after: 3, to: B}"), "did not fire: its after has 2s left"),
        (two("{if: n == 0, delay: 3, to: B}"), "its delay has 3s left, although `n == 0` is true, where n is 0"),
        (two("{event: Alarm, to: B}"), "did not fire: no Alarm event came"),
        (two("{if: n == 0, to: A}"), "its target is active already"),
        (two("{after: 0, to: B}, {after: 0, finish: success}"), "the transition from A to B came first"),
        (two("{after: 0, to: B}", "if: n > 3"), "did not fire: its target could not be selected"),
        (two("{after: 0, to: B}", "if: n > 3"), "B was refused by its if: `n > 3` is false, where n is 0"),
        (two("{outcome: success, to: B}"), "did not fire: the state has not completed"),
        (two("{outcome: success, to: B}").replace("KeepRunning", "Fail"), "ended in failure, and it answers success"),
        (
            two("{after: 0, to: B}").replace("KeepRunning", "{KeepRunning: , uninterruptible: true}"),
            "it waits for an uninterruptible node to end",
        ),
        (
            "select: utility, states: [{name: A, score: 9, if: n > 0}, {name: B, score: half}]",
            "t chose B by score, among A (9), B (0.5). It could not select A",
        ),
    ],
)
def test_a_decision_is_told_with_the_values_of_its_moment(explain, tree, sentence):
    assert sentence in explain(tree)


@pytest.mark.parametrize(
    ("strategy", "sentence"),
    [
        ("unit_count", "chose lane 1, with a threshold of 35%. Before the spawn, the right side's share of the units"),
        ("unit_count", "share of the units was 0% in lane 1; 100% in lane 0"),
        ("power_balance, threshold: 0, side: left", "chose lane 0"),
        ("random", "The strategy random put the right side's spawn in lane"),
    ],
)
def test_a_spawn_is_told_with_the_shares_that_its_strategy_read(explain, strategy, sentence):
    foe = "timeline: [{at: 0, spawn: {id: foe, side: left, position: [0, 9], properties: {power: 1}}}"
    more = f"bounds: [[0, 0], [10, 10]], lanes: {{count: 2}}, {foe}, {{at: 0, actor: npc, set: {{self.power: 1}}}}]"
    assert sentence in explain(f"root: {{ChooseSpawnLocation: {{into: foes, strategy: {strategy}}}}}", at=4, more=more)


@pytest.mark.parametrize(
    ("powers", "sentence"),
    [
        ((5, 0, 9, 0), "Lanes 0 and 2 had the same share, and lane 2 was furthest behind, by 9. "),
        ((0, 5, 5, 0), "Lanes 1 and 2 had the same share and were equally far behind, so the lowest number won. "),
        ((1, 5, 0, 5), "Lanes 0, 1 and 3 had the same share, and lanes 1 and 3 were equally far behind, so the lowest"),
        (
            (0, 5, 0, 0),
            "share of the power was 0% in lane 1; 50% in lanes 0, 2 and 3",
        ),
    ],
)
def test_a_spawn_is_told_with_its_tie_break(explain, powers, sentence):
    foes = [f"{{id: f{n}, side: left, position: [0, {n}.5], properties: {{power: {p}}}}}" for n, p in enumerate(powers)]
    timeline = ", ".join(f"{{at: 0, spawn: {foe}}}" for foe in foes)
    more = f"bounds: [[0, 0], [4, 4]], lanes: {{count: 4}}, timeline: [{timeline}]"
    assert sentence in explain("root: {ChooseSpawnLocation: {into: foes}}", at=4, more=more)


NESTED = """
state_tree: guard
blackboard: {notes: {a: 1}}
states:
  - name: Calm
    tasks: [{subtree: rounds}]
    transitions: [{if: time > 0, to: Chase}, {if: time > 0.5, to: Chase, delay: 9}]
  - name: Chase
    tasks:
      - subtree: look
      - subtree: look
    transitions: [{if: "notes['b'] > 1", to: Calm}]
---
behavior_tree: rounds
root: {subtree: look}
---
behavior_tree: look
root: {KeepRunning: , while: time < 9}
---
{scenario: s, step: 1, duration: 2, actors: [{id: gus, brain: guard}]}
"""


def test_an_explanation_has_no_ids_no_python_names_and_each_place_once(write, treeai_cli):
    told = treeai_cli("explain", write(NESTED, "a.yaml"), "--at", 2, "--actor", "gus").stdout
    assert "had an error at 2s: there is no key 'b' (in" in told
    calls = set(re.findall(r"(?m)^(?:In its latest tick|Last asked at \ds), in (.*):$", told))
    assert calls == {"guard", *(f"look, called at a.yaml:{lines}" for lines in ("9", "10", "14 from a.yaml:5"))}
    assert "tree:" not in told
    for line in told.splitlines():
        assert len(places := re.findall(r"a\.yaml:\d+", line)) == len(set(places)), line


def test_a_strategy_that_finds_no_lane_says_that_it_fell_back(explain):
    assert "found no lane in need with a threshold of 35%, and fell back" in explain(
        "root: {ChooseSpawnLocation: {into: n}}"
    )


def test_an_earlier_decision_is_told_with_its_time_and_as_data(explain):
    tree = two("{if: time == 1, to: B}")
    assert "npc has been in B since 1s: if time == 1, a.yaml:1\nLast asked at 1s:\n  + The" in explain(tree, at=3)
    fired = json.loads(explain(tree, "--json", at=3))["decisions"][0]
    assert (fired["subject"], fired["outcome"], fired["since"], fired["until"]) == ("tree:t[A]#1", "yes", 1, 1)
    assert fired["values"] == [{"input": "time", "value": 1}]


def test_a_run_that_ends_in_an_error_is_explained_at_that_moment(explain):
    told = explain("root: {sequence: [{wait: 1}, Explode]}")
    assert "npc had an error at 1s" in told
    assert "Raised at why_plugin.py:9: return 1 / 0 > 1" in told


def test_each_item_of_a_loop_has_its_own_answer(explain):
    told = explain("root: {for_each: {in: [1, 2], do: {Succeed: , if: item > 1, result: success}}}")
    assert ("is false, where item is 1" in told, "is true, where item is 2" in told) == (True, True)


def test_a_released_recording_says_what_it_cannot_answer(treeai_cli):
    told = treeai_cli("explain", RELEASED, "--at", 7.25, "--actor", "a_sword1").stdout
    assert "that order ended at 7s" in told
    assert "an earlier treeai, and cannot show" in told
