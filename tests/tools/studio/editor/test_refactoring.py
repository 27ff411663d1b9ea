"""Moves and replacements keep every comment, and leave the rest of the asset meaning what it did."""

import re
from contextlib import suppress

import pytest

import treeai
from tests.tools.studio.editor.test_changes import CHILD, only_child, tree
from tests.tools.studio.editor.test_views import texts_of
from treeai._language.yaml.edits.text import YamlText

BARE = """\
state_tree: s
blackboard:
  n: 0
states:
  - name: A
    tasks:
      - parallel:
          succeed: 1
          children:
            - send:
                event: Hi
                payload: {
                  a: 1,
                }
            - wait:
                - 1
                - 2
              on_exit:
                Fail
            - for_each:
                in: [1]
                do:
                  set:
                    n: 1
    transitions:
      - event: Go
        to: B
        do:
          - send: Done
  - name: B
    tasks:
      - services:
          - Succeed
        sequence:
          - MoveTo:
              to: [1, 2]
"""
COMMENT = re.compile(r"# \w+ \d+")
COMMENTED = "".join(
    f"{' ' * (len(line) - len(line.lstrip()))}# above {number}\n{line}  # beside {number}\n"
    for number, line in enumerate(BARE.splitlines())
)


def requests(desk, method):
    rows = [row["path"] for row in desk.rows()]
    for path in rows:
        if method == "set":
            for field in texts_of(desk.form(path)["fields"]):
                yield from ((field["path"], {"text": text}) for text in ("", "3, 4"))
        elif method == "move":
            yield from ((path, {"target": rows[at], "where": where}) for at, where in ((1, "into"), (3, "before")))
        elif method == "extract":
            yield path, {"name": "part"}
        else:
            yield from ((path, {"choice": choice}) for choice in ("race", "log"))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["extract", "move", "replace", "wrap", "set"])
def test_every_comment_stays_once(desk, method):
    desk = desk(COMMENTED)
    made = 0
    for path, params in list(requests(desk, method)):
        with suppress(treeai.Error):
            if desk.edit(method, path, **params)["change"]:
                made += 1
                assert sorted(COMMENT.findall(desk.text)) == sorted(COMMENT.findall(COMMENTED)), desk.text
                desk.call("undo")
    assert made >= 10


@pytest.mark.parametrize(
    ("before", "method", "path", "params", "after"),
    [
        (
            only_child("- MoveTo:\n    # home\n    to: [0, 0]  # for now"),
            "set",
            f"{CHILD}/MoveTo/to",
            {"text": ""},
            only_child("# home\n# for now\n- MoveTo"),
        ),
        (
            only_child("- wait: 1  # long enough"),
            "replace",
            CHILD,
            {"choice": "Fail"},
            only_child("# long enough\n- Fail"),
        ),
        (
            tree("# why we wait\nsequence:\n  - wait: 1s"),
            "extract",
            "root",
            {"name": "rest"},
            tree("subtree: rest") + "---\nbehavior_tree: rest\n# why we wait\nroot:\n  sequence:\n    - wait: 1s\n",
        ),
        (
            "state_tree: s\nstates:\n  - name: A\n    tasks:  # few\n      - Fail  # its own\n",
            "delete",
            "states/0/tasks/0",
            {},
            "state_tree: s\nstates:\n  # few\n  - name: A\n",
        ),
    ],
)
def test_a_comment_whose_line_goes_is_put_above_its_row(desk, before, method, path, params, after):
    desk = desk(before)
    desk.edit(method, path, **params)
    assert desk.text == after


@pytest.mark.parametrize("key", ["services", "on_exit"])
def test_a_service_that_is_dropped_on_a_node_is_that_nodes_service(desk, key):
    desk = desk(only_child(f"- KeepRunning:\n  {key}:\n    - log: hi\n- sequence:\n    - Fail"))
    answer = desk.edit("move", f"{CHILD}/{key}/0", target=desk.steps("root/sequence/children/1"), where="into")
    assert answer["path"][-2:] == [key, 0]
    assert YamlText(desk.text).data[0]["root"]["sequence"] == [
        "KeepRunning",
        {"sequence": ["Fail"], key: [{"log": "hi"}]},
    ]


STATES = """\
state_tree: s
states:
  - {name: A, states: [{name: Idle}, {name: X}, {name: Y}]}
  - {name: B, states: [{name: Z}], transitions: [{after: 1, to: A/X}]}
---
{scenario: x, duration: 1, actors: [{id: a, brain: s}], expect: [{at: 0, actor: a, state: A/Y}]}
"""
LOOP = "sequence:\n  - for_each: {in: [1], do: {sequence: [log: =item, Fail]}}"
IN_LOOP = f"{CHILD}/for_each/do/sequence/children/0"


@pytest.mark.parametrize(
    ("text", "path", "target", "reason"),
    [
        (STATES, "states/0/states/2", "states/1", r"what '(A|Y)' means. It is used at .*a.yaml:6"),
        (STATES, "states/0/states/1", "states/1", "would cause an error: .*'A/X'"),
        (tree(LOOP), IN_LOOP, "root", "unknown.* 'item'"),
        (tree(LOOP, "blackboard: {item: 5}\n"), IN_LOOP, "root", "what 'item' means"),
        (
            only_child("- random_selector: [{Fail: , weight: 2}, Fail]"),
            f"{CHILD}/random_selector/children/0",
            "root",
            "weight",
        ),
    ],
)
def test_a_move_that_would_break_or_change_a_name_is_refused(desk, text, path, target, reason):
    desk = desk(text)
    with pytest.raises(treeai.Error, match=reason):
        desk.edit("move", path, target=desk.steps(target), where="into")
    assert desk.text == text


def test_a_move_may_leave_a_sequence_empty_and_may_carry_a_state_that_is_in_use(desk):
    states = "state_tree: s\nstates:\n  - {name: A, transitions: [{after: 1, to: B}]}\n  - name: B\n  - name: C\n"
    desk = desk(f"{states}---\n" + only_child("- sequence: [Fail]"))
    assert desk.edit("move", "states/1", target=[0, "states", 2], where="into")["path"] == [0, "states", 1, "states", 0]
    inner = [1, *desk.steps(CHILD)[1:], "sequence", "children", 0]
    desk.edit("move", inner, target=[1, "root"], where="into")
    assert desk.text.endswith("    - sequence\n    - Fail\n")


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("extract", {"name": "part"}),
        ("replace", {"choice": "log"}),
        ("move", {"target": [0, "root", "sequence", "children", 1], "where": "after"}),
    ],
)
def test_a_change_that_would_lead_a_preset_astray_is_refused(desk, method, params):
    scenario = "{scenario: s, duration: 1, presets: {slow: {behavior_tree.t.root.sequence.0.wait: 9}}}\n"
    desk = desk(only_child("- wait: 1\n- wait: 2") + f"---\n{scenario}")
    with pytest.raises(treeai.Error, match=r"a preset sets 'behavior_tree\.t\.root"):
        desk.edit(method, CHILD, **params)
    assert desk.edit("replace", "root/sequence/children/1", choice="log")["change"]


def test_replacing_says_what_it_drops_and_refuses_to_break_the_children(desk):
    desk = desk(tree("random_selector: [{MoveTo: {to: [1, 2]}, weight: 2}]"))
    with pytest.raises(treeai.Error, match="'weight' has no effect here"):
        desk.edit("replace", "root", choice="selector")
    [notice] = desk.edit("replace", "root/random_selector/children/0", choice="Attack")["notices"]
    assert notice.startswith("'Attack' does not take 'to'")
