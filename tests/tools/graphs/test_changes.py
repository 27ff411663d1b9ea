import itertools
import json
import random
import re
from pathlib import Path

import pytest
import yaml

import treeai
from tests.tools.graphs.samples import GUARD, NPC, SQUAD, chain
from treeai._assets.assets import library_of
from treeai._tools.graphs import draw
from treeai._tools.graphs.changes import compare
from treeai._tools.graphs.reports import as_markdown, as_text, diff_graph

ALL = f"{GUARD}---{NPC}---{SQUAD}"


@pytest.fixture
def diff(load):
    return lambda old, new: compare(*(list(library_of(load(text)).by_name.values()) for text in (old, new)))


@pytest.fixture
def changes(diff):
    """Each change in brief."""

    def changes(old, new):
        found = (change for asset in diff(old, new) for change in asset.changes)
        return [(change.verb, "/".join(change.path), *change.edits) for change in found]

    return changes


def edited(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def tree(root):
    return f"behavior_tree: t\nblackboard: {{a: 0, b: 0}}\nroot: {root}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1.5s", "1500ms"),
        ("timeout: 5s", "timeout: '5'"),
        ("self.health < 25", '"=(self.health<25)"'),
        ("intruder != null", "intruder != None"),
        ("=home", "= home"),
        ("- Fail", "- Fail: {}"),
        ("Intent.Hold: hold", "Intent.Hold: [hold]"),
        ("home: [0, 0]", "home: [0.0, 0]"),
        ("[KeepRunning, {condition: time > 3}]", "{succeed: ALL, children: [KeepRunning, {condition: time > 3}]}"),
        ("to: next", "to: Calm / Move"),
        ("name: Heal", "{name: Heal, tasks: [], select: in_order}"),
        ("Intent.Engage: melee", "Intent.Engage: [{command: melee, variant: 0}]"),
        ("name: Attack,", "name: Attack, allocator: greedy_with_capacity,"),
        ("[SquadMembers]", "[{SquadMembers: {}}]"),
        ("{volume: number}", "{volume: {type: number}}"),
        ("{Cheer: success}", "{Cheer: [SUCCESS]}"),
        ("plan: combat\nbatches", "plan: combat # a comment\nformat: 1\nbatches"),
    ],
)
def test_another_spelling_is_no_change(changes, old, new):
    assert changes(ALL, edited(ALL, old, new)) == []


@pytest.mark.parametrize("style", [{"default_flow_style": True}, {"default_flow_style": False, "indent": 6}])
def test_key_order_layout_and_the_order_of_assets_are_no_change(changes, style):
    documents = list(yaml.safe_load_all(ALL))[::-1]
    assert changes(ALL, yaml.safe_dump_all(documents, sort_keys=True, **style)) == []


def test_the_shipped_assets_rewritten_as_json_have_no_changes(write):
    shipped = treeai.load_project(Path(__file__).parents[3])
    documents = [json.dumps(asset.written.plain(), sort_keys=True) for asset in library_of(shipped).uses]
    rewritten = treeai.load(write("\n---\n".join(documents)), registry=library_of(shipped).sources.registry)
    assert as_text(compare(list(library_of(shipped).uses), list(library_of(rewritten).uses))) == "no changes\n"


@pytest.mark.parametrize(
    ("old", "new", "path", "edit"),
    [
        ("1.5s", "2s", "reactive_selector/Fight/wait", ("duration", "1.5s", "2s")),
        ("timeout: 5s", "", "reactive_selector/Fight/wait", ("timeout", "5s", None)),
        ("name: Fight", "name: Brawl", "reactive_selector/Brawl", ("name", "Fight", "Brawl")),
        ("parallel:", "race:", "reactive_selector/race", ("kind", "parallel", "race")),
        ("intruder: null", "intruder: 0", "", ("blackboard.intruder", "null", "0")),
        ("hurt: false", "hurt: 0", "", ("blackboard.hurt", "false", "0")),
        ("9s", "8s", "Calm/transition to Combat #2", ("after", "9s", "8s")),
        ("to: next", "to: Combat/Move", "Calm/Idle/transition to Move", ("to", "Calm/Move", "Combat/Move")),
        ("strikes", "hits", "sequence/log", ("value", "strikes", "hits")),
        ("health: 100", "health: 90", "", ("properties.health", "100", "90")),
        ("ammo > 0", "ammo > 1", "Intent.Engage/shoot", ("if", "unit.ammo > 0", "unit.ammo > 1")),
        ("capacity: 4", "capacity: unlimited", "rule", ("capacity", "4", "unlimited")),
        ("name: Attack,", "name: Attack, allocator: Optimal,", "Attack", ("allocator", None, "Optimal")),
        ("volume: number", "volume: integer", "", ("parameters.volume", "number", "integer")),
        ("unit: archer,", "unit: swordsman,", "bow", ("unit", "archer", "swordsman")),
        ("[1, 1]", "[1, 2]", "timeline", ("move", "[1, 1]", "[1, 2]")),
    ],
)
def test_one_edit_is_one_change(changes, old, new, path, edit):
    assert changes(ALL, edited(ALL, old, new)) == [("changed", path, edit)]


def test_a_branch_is_added_or_removed_as_a_whole(changes):
    longer = f"{GUARD}    - {{name: Rest, sequence: [{{wait: 9}}, Succeed]}}"
    assert changes(GUARD, longer) == [("added", "reactive_selector/Rest")]
    assert changes(longer, GUARD) == [("removed", "reactive_selector/Rest")]


def test_reordering_moves_as_few_as_possible(changes):
    old, new = (tree(f"{{sequence: {[{'log': n} for n in order]}}}") for order in ("abcde", "bcdea"))
    assert changes(old, new) == [("moved", "sequence/log #5")]


def test_inserting_among_twins_moves_nothing(changes):
    old, new = tree("{sequence: [Fail, {wait: 1}, Fail]}"), tree("{sequence: [Fail, Fail, {wait: 1}, Fail]}")
    assert [change[0] for change in changes(old, new)] == ["added"]


def test_a_node_that_changes_parents_has_moved(changes):
    new = edited(edited(GUARD, "        - log: hit\n", ""), "[KeepRunning,", "[KeepRunning, {log: hit},")
    assert changes(GUARD, new) == [("moved", "reactive_selector/parallel/log")]


def test_wrapping_a_branch_adds_the_wrapper_and_moves_the_branch(changes):
    inner = "{sequence: [{wait: 1}, Fail]}"
    assert changes(tree(inner), tree(f"{{selector: [{inner}, Succeed]}}")) == [
        ("added", "selector"),
        ("moved", "selector/sequence"),
    ]


def test_renaming_a_state_does_not_change_the_transitions_to_it(changes):
    assert changes(NPC, NPC.replace("Combat", "Battle")) == [("changed", "Battle", ("name", "Combat", "Battle"))]


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("a: [1, {x: 2}]", "b: 'x = a'", 0),
        ("a: 1", "b: =a", 1),
        ("a: 1", "b: [{x: =a}]", 1),
        ("self.tags: [A]", "b: \"=has_tag(self, 'A')\"", 1),
        ("a: =random()", "b: =random()", 1),
    ],
)
def test_the_order_of_set_counts_unless_its_values_are_literals(changes, one, other, count):
    assert len(changes(tree(f"{{set: {{{one}, {other}}}}}"), tree(f"{{set: {{{other}, {one}}}}}"))) == count


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1", '"1"'),
        ("null", '"null"'),
        ("a b", '"a\\nb"'),
        ("a", '"a "'),
        ("[1]", '"[1]"'),
        ("[a, b]", '["a, b"]'),
        ("{x: true}", '{x: "true"}'),
    ],
)
def test_values_that_differ_do_not_look_the_same(changes, old, new):
    before, after = (f"unit: u\nproperties:\n  p: {value}" for value in (old, new))
    assert changes(before, after) == [("changed", "", ("properties.p", old, new))]


def test_the_line_breaks_of_an_expression_or_a_description_are_no_change_and_are_not_shown(diff):
    one_line = tree("{condition: a > 1 and b > 1, description: Both are high.}")
    found = diff(one_line, tree('{condition: "(a > 1\\nand b > 1)\\n", description: "Both are\\nhigh.\\n"}'))
    assert as_text(found) == "no changes\n"
    assert b"condition((a > 1 and b > 1))" in draw(diff_graph(found), "text")


def test_whole_assets_are_added_and_removed(diff):
    found = diff(f"{GUARD}---\nunit: imp", f"{GUARD}---{NPC}")
    assert [(d.asset.name, d.verb) for d in found if d.changes] == [("npc", "added"), ("imp", "removed")]


def test_trees_at_the_depth_limit_are_compared(changes):
    ((verb, _, edit),) = changes(chain(200, "{wait: 1}"), chain(200, "{wait: 2}"))
    assert (verb, edit) == ("changed", ("duration", "1", "2"))


def random_node(rng, depth=0):
    if depth == 3 or (depth and rng.random() < 0.5):
        return rng.choice([{"wait": rng.randrange(3)}, {"log": rng.choice("xy")}, {"log": 1, "name": "twin"}])
    return {rng.choice(["sequence", "race"]): [random_node(rng, depth + 1) for _ in range(rng.randint(1, 3))]}


def test_the_graph_holds_both_versions_of_any_two_trees(diff):
    for seed in range(60):
        rng = random.Random(seed)
        old, new = json.dumps(random_node(rng)), json.dumps(random_node(rng))
        marks = [mark for _, mark in diff_graph(diff(tree(old), tree(new))).nodes(data="mark")]
        sizes = [1 + len(re.findall("{", side)) for side in (old, new)]
        assert [len(marks) - marks.count(mark) for mark in ("added", "removed")] == sizes
        assert any(marks) == (old != new)


def test_the_graph_marks_each_difference_in_words_and_shows_both_values(diff):
    new = edited(edited(NPC, ", {after: 9s, to: Combat}", ""), "wait: 2", "wait: 3") + "  - name: Dead"
    model = diff_graph(diff(f"{GUARD}---{NPC}", f"{GUARD}---{new}"))
    text, svg = draw(model, "text").decode(), draw(model, "svg").decode()
    marked = [line.strip("│├└─ ") for line in text.splitlines() if line.endswith("ed)")]
    assert marked == ["after 9s → Combat  (removed)", "wait(2 → 3)  (changed)", "Dead: state  (added)"]
    assert sorted(re.findall(">(ADDED|REMOVED|CHANGED)<", svg)) == ["ADDED", "CHANGED", "REMOVED"]
    assert "guard" not in text


def test_no_name_can_end_a_code_block_in_markdown(diff):
    old, new = (f"behavior_tree: '`<b>'\nroot: {{log: \"{value}\"}}" for value in ("a", "\\n```\\n# b"))
    lines = as_markdown(diff(old, new)).splitlines()
    assert lines[:8] == [
        "**1 changed**",
        "",
        "### `behavior_tree` `` `<b> ``",
        "",
        "````diff",
        "! changed log",
        '!           value: a → "\\n```\\n# b"',
        "````",
    ]


def test_every_type_of_a_declared_parameter_differs_from_the_next(changes):
    types = ["number", "integer", "text", "duration", "tag", "position", "actor", "target", "expression", "output"]
    for old, new in itertools.pairwise(f"task: T\nparameters: {{p: {name}}}" for name in types):
        assert (len(changes(old, old)), len(changes(old, new))) == (0, 1)


def test_a_task_that_only_a_mock_supplies_is_compared_as_written(changes):
    old = tree("{Dig: {depth: =a + 1, fast: true}}") + "\n---\nscenario: s\nduration: 0\nmocks: {Dig: success}\n"
    old += "actors: [{id: mole, brain: t}]"
    assert changes(old, edited(old, "depth: =a + 1, fast: true", "fast: True, depth: =a+1")) == []
    assert changes(old, edited(old, "a + 1", "a")) == [("changed", "Dig", ("depth", "=a + 1", "=a"))]


def test_a_leaf_in_another_branch_is_the_same_one_only_if_something_of_it_is_left(changes):
    old = tree("{race: [{sequence: [Fail, {wait: 1, timeout: 5}]}, {selector: [Succeed]}]}")
    new = tree("{race: [{sequence: [Fail]}, {selector: [Succeed, {wait: 2, timeout: 5}]}]}")
    assert [change[0] for change in changes(old, new)] == ["moved", "changed"]
    assert [change[0] for change in changes(old, edited(new, "timeout: 5", "timeout: 6"))] == ["removed", "added"]
