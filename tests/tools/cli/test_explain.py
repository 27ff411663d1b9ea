import gzip
import json

import pytest

import treeai
from tests.systems.tactics.kit import ARMY
from treeai._assets.assets import library_of
from treeai._scenarios.play import Play

BATTLE = """
---
unit: cook
---
state_tree: captain
states:
  - name: Fight
    transitions: [{after: 3, to: Rest}]
    tasks:
      - RunTacticalAssignmentPlan:
          inline_plan:
            reevaluation_interval: 1
            batches: [{name: Attack, intent: Intent.Engage, assignee_filters: [{where: unit.health != 1}]}]
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: other}, source_tag: Source.Enemy}, {From: =context.missing}]
  - name: Rest
---
scenario: battle
step: 0.5
duration: 4
policy: single
actors:
  - {id: bravo, brain: captain, squad: b, team: blue}
  - {id: alpha, brain: captain, squad: a, team: blue}
  - {id: winner, unit: soldier, squad: b, team: blue}
  - {id: late, unit: soldier, squad: a, team: blue}
  - {id: hurt, unit: soldier, squad: a, team: blue, properties: {health: 1}}
  - {id: dead, unit: soldier, squad: a, team: blue, properties: {health: 0}}
  - {id: chef, unit: cook, squad: a, team: blue, properties: {health: 5}}
  - {id: ogre, team: red, position: [3, 4]}
timeline:
  - {at: 2, actor: winner, remove: true}
  - {at: 2.5, actor: late, order: {command: attack, target: ogre, locked: true}}
"""


@pytest.fixture
def explain(write, treeai_cli):
    write(ARMY + BATTLE, "battle.yaml")
    return lambda *options, run="battle.yaml": treeai_cli("explain", run, *options)


@pytest.fixture
def recording(explain):
    assets = treeai.load("battle.yaml")
    play = Play(library_of(assets).find("scenario", "battle"), assets)
    with treeai.Recorder(play.world, "battle.rec"):
        list(play.ticks())
    return "battle.rec"


def test_the_funnel_has_each_stage_in_order_with_the_units_that_stopped_there(explain):
    lines = explain("--at", 1, "--context", "alpha").output.splitlines()
    outline = [
        line.split()[1] if line.startswith("  !") else line
        for line in lines[1:-1]
        if line[:3] == "  !" or line.isalpha()
    ]
    assert outline == ["source", "filter", "hurt", "resolver", "chef", "command", "dead", "capacity", "late", "commit"]
    assert lines[0] == "alpha, inline plan: evaluation 2, at 1s"
    assert {"  Attack: 3 of 4 units, 1 of 1 target", "  ogre: 1 of 1, 1 held by the session of bravo"} <= set(lines)
    assert "warning: the source From gave nothing" in lines[-1]


@pytest.mark.parametrize(
    ("time", "unit", "verdict"),
    [
        ("1.9", "late", "late is idle: ogre is full (1 of 1, 1 held by squad b), battle.yaml:25"),
        ("2s", "late", "late has the order attack ogre, from the batch Attack, with a score of -5"),
        ("2000ms", "winner", "winner was removed at 2s"),
        ("0", "ogre", "ogre is idle: no assignee source of alpha gives it"),
        ("3", "chef", "nobody is running a tactical plan at 3s"),
    ],
)
def test_a_units_story_begins_with_the_verdict(explain, time, unit, verdict):
    assert explain("--at", time, "--unit", unit).output.startswith(verdict)


def test_json_has_the_same_data(explain):
    whole = json.loads(explain("--at", 0, "--json").output)
    assert [evaluation["context"] for evaluation in whole["evaluations"]] == ["alpha", "bravo"]
    [part] = json.loads(explain("--at", 0, "--json", "--unit", "late").output)["evaluations"]
    assert part["stop"] == whole["evaluations"][0]["idle"]["late"]


def test_an_order_that_has_ended_since_the_evaluation_is_told_as_such(explain):
    story = explain("--at", 2.5, "--unit", "late").output.splitlines()
    assert story[0].startswith("late was given the order attack ogre,")
    assert story[0].endswith("but that order ended at 2.5s: replaced")
    assert "  It now has the locked order attack ogre, given directly" in story
    assert "but that order ended at 2.5s: replaced" in explain("--at", 2.5).output
    data = json.loads(explain("--at", 2.5, "--unit", "late", "--json").output)
    assert data["evaluations"][0]["records"][0]["ended"] == {"time": 2.5, "outcome": "interrupted", "cause": "replaced"}
    assert data["orders"]["late"]["owner"] is None


def test_an_order_may_have_ended_before_the_recording_began(explain):
    assets = treeai.load("battle.yaml")
    play = Play(library_of(assets).find("scenario", "battle"), assets)
    assert 2.5 in play.ticks()
    treeai.Recorder(play.world, "late.rec").close()
    assert "ended before the recording began" in explain("--at", 2.5, "--unit", "late", run="late.rec").output


def test_a_setting_changes_the_run(explain):
    setting = "capacity_policy.single.max_assignees_per_target=2"
    assert explain("--at", 0, "--unit", "late", "--set", setting).output.startswith("late has the order")


@pytest.mark.parametrize("time", [0, 1.7, 2, 2.5, 3])
@pytest.mark.parametrize("options", [[], ["--unit", "late"], ["--json"]])
def test_a_recording_reads_the_same_as_a_live_run(explain, recording, time, options):
    assert explain("--at", time, *options, run=recording).output == explain("--at", time, *options).output


@pytest.mark.parametrize("run", ["battle.yaml", "battle.rec"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--at", "9"], "the run ends at 4s"),
        (["--at", "2min"], "nothing to explain at 120s"),
        (["--at", "nan"], "is not a time"),
        (["--at", "-1"], "is not a time"),
        (["--at", "1", "--unit", "lat"], "Did you mean 'late'?"),
        (["--at", "1", "--context", "alfa"], "unknown actor 'alfa'"),
    ],
)
def test_bad_options_get_a_clear_error(explain, recording, run, options, message):
    result = explain(*options, run=run)
    assert (result.exit_code, message in result.output) == (2, True), result.output


def test_a_recording_takes_no_seed(explain, recording):
    assert explain("--at", 0, "--seed", 1, run=recording).exit_code == 2


def test_an_evaluation_with_parts_missing_is_blamed_on_the_recording(explain, recording, tmp_path):
    file = tmp_path / recording
    file.write_bytes(gzip.compress(gzip.decompress(file.read_bytes()).replace(b'"batches"', b'"botches"')))
    result = explain("--at", 0, run=recording)
    assert (result.exit_code, "this recording is damaged" in result.output) == (2, True)


SIEGE = """
---
behavior_tree: captain
root:
  RunTacticalAssignmentPlan:
    inline_plan:
      blackboard: {fewest: 1}
      batches:
        - {name: Flee, intent: Intent.Move, if: fewest > 5}
        - {name: Storm, intent: Intent.Engage, min_assignments: =fewest}
        - {name: Wait, intent: Intent.Hold, commit_for: 2s}
        - {name: Later, intent: Intent.Move, if: fewest > 9}
    with: {fewest: 2}
    assignee_sources: [SquadMembers]
    target_sources: [{Actors: {team: other}}]
---
scenario: siege
duration: 1
actors:
  - {id: captain, brain: captain, squad: a, team: blue}
  - {id: ann, unit: soldier, squad: a, team: blue}
  - {id: gate, team: red}
"""


def test_an_assigned_unit_is_told_why_the_earlier_batches_took_nobody(explain, write):
    write(ARMY + SIEGE, "siege.yaml")
    lines = explain("--at", 0, "--unit", "ann", run="siege.yaml").output.splitlines()
    assert [line.rpartition(", siege.yaml:")[0] for line in lines if "Before that" in line] == [
        "  Before that, the batch Flee is passed over, since its if does not hold: fewest > 5, where fewest is 2",
        "  Before that, the batch Storm could have only 1 unit, and its min_assignments is 2",
    ]
    assert "  The plan's keys: fewest is 2" in lines


def test_the_funnel_names_the_plans_keys_and_the_units_that_no_batch_saw(explain, write):
    write(ARMY + SIEGE, "siege.yaml")
    lines = explain("--at", 1, run="siege.yaml").output.splitlines()
    assert lines[1] == "  The plan's keys: fewest is 2"
    assert lines[lines.index("filter") - 1] == "  kept before any batch chooses: ann"
    assert lines[-1] == "  ann: kept hold (Wait): it is committed until 2s"


QUEUED = """\
  - {at: 2.5, actor: late, order: {command: attack, target: ogre, queue: true}}
  - {at: 2.5, actor: late, order: {command: attack, target: ogre, variant: 1, queue: true}}
"""


@pytest.mark.parametrize("option", ["--unit", "--actor"])
@pytest.mark.parametrize("time", [3, 4], ids=["in a plan", "in none"])
def test_a_unit_under_a_direct_order_is_not_idle_and_its_queue_is_listed(explain, write, treeai_cli, option, time):
    write(ARMY + BATTLE.replace("after: 3", "after: 3.5") + QUEUED, "battle.yaml")
    assert treeai_cli("run", "battle.yaml", "--record", "battle.rec").exit_code == 0
    for run in ("battle.yaml", "battle.rec"):
        lines = explain("--at", time, option, "late", run=run).stdout.splitlines()
        assert lines[0] == "late has the locked order attack ogre, given directly"
        start = lines.index("late has 2 orders in its queue:")
        assert lines[start + 1 : start + 3] == [
            "  1. the order attack ogre, given directly",
            "  2. the order attack (variant 1) ogre, given directly",
        ]
        assert "late is idle" not in "".join(lines) + explain("--at", time, run=run).stdout
        queues = (json.loads(explain("--at", at, "--json", run=run).stdout)["queues"] for at in (2, time))
        assert [len(found.get("late", ())) for found in queues] == [0, 2]


def test_a_rule_that_raised_is_told_once(explain, write):
    write(ARMY.replace("unit.health > 0", "unit.health > shared.least") + BATTLE, "battle.yaml")
    told = explain("--at", 0, "--unit", "late").stdout
    assert told.count("there is no key 'least'") == told.count("battle.yaml:3\n") == 1
