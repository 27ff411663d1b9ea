import json

import pytest

from tests.tools.cli.test_diff import commit

OLD = """
state_tree: guard
blackboard: {sight: 5, fear: 5}
shared: {alarm: 0}
states:
  - name: Calm
    states:
      - {name: Patrol, tasks: [wait: =sight, log: step], transitions: [{if: fear > shared.alarm, to: Flee}]}
      - {name: Rest, tasks: [wait: 3]}
  - {name: Flee, tasks: [log: =fear], transitions: [{after: 2, to: Calm/Patrol}]}
---
behavior_tree: top
root: {sequence: [subtree: {tree: guard, with: {sight: 1}}, condition: in_state('Patrol')]}
---
scenario: s
duration: 1
actors: [{id: a, brain: guard, blackboard: {sight: 2}}]
expect: [{at: 0, actor: a, state: Calm/Patrol}]
"""


def edited(**words):
    text = OLD
    for old, new in words.items():
        text = text.replace(old, new)
    keys = (f"{{tree: guard, key: {old}, to: {words[old]}}}" for old in ("sight", "fear") if old in words)
    entries = [*keys, *(f"{{shared: alarm, to: {new}}}" for old, new in words.items() if old == "alarm")]
    return f"{text}---\n{{renames: all, entries: [{', '.join(entries)}]}}"


@pytest.fixture
def diff(treeai_cli, write):
    def diff(new, *options):
        return treeai_cli("diff", write(OLD, "old.yaml").name, write(new, "new.yaml").name, *options).stdout

    return diff


def test_each_rename_is_told_once_beside_the_real_change(diff):
    new = edited(guard="sentry", Calm="Quiet", Patrol="Walk", sight="range", fear="dread", alarm="bell", step="stride")
    assert diff(new).splitlines() == [
        "state_tree sentry",
        "! renamed tree guard → sentry",
        "! renamed shared key alarm → bell",
        "! renamed key sight → range",
        "! renamed key fear → dread",
        "! renamed state Calm → Quiet",
        "! renamed state Quiet / Patrol → Walk",
        "! changed Quiet / Walk / log",
        "!           value: step → stride",
        "",
        "6 renamed, 1 changed",
    ]


@pytest.mark.parametrize("old", ["guard", "alarm", "sight", "Rest"])
def test_one_rename_is_one_line(diff, old):
    _, line, _, summary = diff(edited(**{old: "fresh"})).splitlines()
    assert line.endswith(f"{old} → fresh")
    assert summary == "1 renamed"


def test_a_keys_rename_is_never_guessed(diff):
    report = diff(OLD.replace("fear", "dread"))
    assert "renamed" not in report
    assert "blackboard.fear: 5 → (none)" in report


def test_a_use_that_now_means_another_key_is_a_change(diff):
    report = diff(edited(sight="range").replace("wait: =range", "wait: =fear"))
    assert "renamed key sight → range" in report
    assert "=range → =fear" in report


def test_unlike_things_are_added_and_removed(diff):
    report = diff(OLD.replace("{name: Rest, tasks: [wait: 3]}", "{name: Eat, tasks: [log: yum]}"))
    assert report.endswith("1 added, 1 removed\n")


def test_a_moved_state_is_no_rename(diff):
    report = diff(OLD.replace("      - {name: Rest", "  - {name: Rest"))
    assert report.endswith("\n1 moved\n")


def test_json_keeps_its_four_verbs(diff):
    data = json.loads(diff(edited(Patrol="Walk"), "--json"))
    edit = {"key": "name", "old": "Patrol", "new": "Walk"}
    place = {"path": ["Calm", "Walk"], "file": "new.yaml", "line": 7}
    assert data["counts"] == {"added": 0, "removed": 0, "moved": 0, "changed": 1}
    assert [asset["changes"] for asset in data["assets"]] == [
        [{"change": "changed", **place, "renamed": "state", "edits": [edit]}]
    ]


@pytest.mark.parametrize("format", ["markdown", "dot", "mermaid", "graphml", "svg"])
def test_every_format_shows_the_renames(diff, format):
    report = diff(edited(Patrol="Walk", sight="range"), "--format", format)
    assert "was: Patrol" in report
    assert "renamed key sight → range" in report


@pytest.mark.parametrize("selection", [[], ["few"], ["some"], ["ai/some.yaml"]])
def test_a_rename_is_found_from_either_name_and_in_a_new_file(treeai_cli, write, selection):
    write("assets: [ai]\npolicy: few", "treeai.yaml")
    file = write("{capacity_policy: few, max_assignees_per_target: 2}", "ai/few.yaml")
    commit()
    treeai_cli("rename", "capacity_policy:few", "some")
    file.rename("ai/some.yaml")
    report = "capacity_policy some\n! renamed capacity policy few → some\n\n1 renamed\n"
    assert treeai_cli("diff", "HEAD", *selection).output == report
