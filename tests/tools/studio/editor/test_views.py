import os
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

import treeai
from treeai._assets.assets import KINDS
from treeai._language.yaml.edits.text import YamlText
from treeai._tools.studio.editor.field_texts import value_of

ROOT = Path(__file__).parents[4]
SHIPPED = "---\n".join(
    file.read_text(encoding="utf-8")
    for folder in ("trees", "plans", "scenarios")
    for file in sorted((ROOT / folder).glob("*.yaml"))
)
STATES = """\
state_tree: s
blackboard: {n: 0}
states:
  - name: A
    tasks:
      - parallel:
          succeed: 1
          children:
            - {wait: 1, on_exit: Fail, cooldown: {time: 1, group: g}}
            - for_each: {in: [1], do: {set: {n: =item}}}
      - RunTacticalAssignmentPlan:
          inline_plan: {batches: [{intent: Go, allocator: optimal}]}
          assignee_sources: [SquadMembers, Query: {generate: Actors, pick: {best: 1}}]
    transitions:
      - {event: Go, to: B, do: [send: Done]}
  - name: B
    states: [name: C]
"""


def drawn(desk, document=0):
    """The words in each element of a graph, by the path of its row."""
    graph = desk.call("graph", file=desk.file, document=document)
    groups = {one.get("id", "").removeprefix("a_"): one for one in ElementTree.fromstring(graph["svg"]).iter()}
    found = ((tuple(about["path"]), groups.get(id)) for id, about in graph["elements"].items() if "path" in about)
    return {path: "".join(group.itertext()) for path, group in found if group is not None}


def texts_of(fields):
    for field in fields:
        yield from texts_of(field.get("entries", ()))
        if field.get("text"):
            yield field


def test_writing_back_what_a_field_shows_changes_no_data(desk):
    desk = desk(SHIPPED + "---\n" + STATES)
    count = 0
    for document in range(len(desk.call("assets")["files"][0]["assets"])):
        for row in desk.rows(document):
            for field in texts_of(desk.form(row["path"])["fields"]):
                place = desk.editor._now.place(desk.file, field["path"])
                written = YamlText("a: 0").set((0, "a"), value_of(field["text"], place.form))
                assert repr(written.data[0]["a"]) == repr(place.item.plain()), field
                count += 1
    assert count > 300


def test_a_problem_is_shown_at_its_field_or_else_at_its_row(desk):
    desk = desk(
        "behavior_tree: t\nroot:\n  sequence:\n    - Attack\n    - MoveTo: {to: [1, 2], within: far}\n"
        "    - Atack\n  timeout: soon\n  colour: red\n"
    )
    assert [len(row["problems"]) for row in desk.rows()] == [0, 2, 1, 1, 1]
    assert "missing the parameter 'target'" in desk.form("root/sequence/children/0")["problems"][0]["message"]
    assert "not 'far'" in desk.fields("root/sequence/children/1")["within"]["problems"][0]["message"]
    assert "Did you mean 'Attack'?" in desk.form("root/sequence/children/2")["problems"][0]["message"]
    assert {key for key, field in desk.fields("root").items() if field["problems"]} == {"timeout", "colour"}
    desk.set("root/colour", "")
    assert "colour" not in desk.text


def test_what_a_form_says_makes_sense_without_yaml(desk):
    desk = desk("behavior_tree: t\n---\nstate_tree: s\n")
    desk.edit("add", "root", choice="sequence")
    [problem] = desk.form("root")["problems"]
    assert problem["message"] == "'sequence' needs at least one child. Put a node in the list under it"
    states = next(slot for slot in desk.form([1])["slots"] if slot["name"] == "state")
    assert states["help"].startswith("The states inside it")


@pytest.mark.parametrize("mistake", ["", "  - {}\n", "    transitions: [{}]\n", "    transitions: [{to: No}]\n"])
def test_states_tasks_and_transitions_can_be_clicked_in_the_graph_even_with_errors(desk, mistake):
    words = drawn(desk(STATES + mistake))
    assert "wait" in words[0, "states", 0, "tasks", 0, "parallel", "children", 0]
    assert "Go" in words[0, "states", 0, "transitions", 0]
    assert "C" in words[0, "states", 1, "states", 0]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_asset_is_drawn(desk, kind):
    assert drawn(desk(f"{kind}: a\n"))


@pytest.mark.parametrize("count", [1, 200])
def test_a_name_is_text_in_a_small_graph_and_in_a_large_one(desk, count):
    name = "</text><script>&\\N"
    desk = desk("behavior_tree: t\nroot:\n  sequence:\n" + "    - Fail\n" * count)
    desk.set(f"root/sequence/children/{count - 1}/name", name)
    words = drawn(desk)
    assert len(words) == count + 2
    assert name in words[0, "root", "sequence", "children", count - 1]


@pytest.mark.parametrize("text", ["[1, 2]", "hello", "root: Fail", "unit: {a: 1}", "behavior_tree: t\nroot: [Fail]"])
def test_a_document_that_is_no_asset_opens_with_its_error(desk, text):
    desk = desk(text)
    assert any(row["problems"] for row in desk.rows())
    assert drawn(desk)
    assert desk.form("")["path"] == [0]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 2))
def test_random_work_never_fails_the_editor_and_is_undone_to_the_same_bytes(desk, seed):
    choose = random.Random(seed).choice
    start = choose([STATES, STATES, *SHIPPED.split("---\n")]) if seed else STATES
    desk = desk(start)
    changes = []
    for _ in range(50):
        rows = desk.rows()
        form = desk.form(choose(rows)["path"])
        slot = choose([*form["slots"], *(f["longhand"] for f in form["fields"] if f.get("longhand")), None])
        field = choose([*form["fields"], None])
        names = lambda role: [entry["name"] for entry in desk.call("palette", role=role or "node")] or [""]  # noqa: E731
        other = choose(rows)["path"]
        requests = [
            slot and ("add", slot["path"], {"choice": choose(names(slot["role"]))}),
            field and ("set", field["path"], {"text": choose(["", "1", "a, b", "=x", "{a: 1}", "#"])}),
            field and ("name_key", field["path"], {"old": None, "new": choose("abc")}),
            len(form["path"]) > 1 and ("delete", form["path"], {}),
            ("move", form["path"], {"target": other, "where": choose(["into", "before", "after"])}),
            ("paste", form["path"], {"text": desk.edit("copy", other)}),
            ("wrap", form["path"], {"choice": choose(["sequence", "for_each"])}),
            ("replace", form["path"], {"choice": choose(names(form["role"]))}),
            ("extract", form["path"], {"name": f"part{len(changes)}"}),
        ]
        method, path, params = choose([request for request in requests if request])
        before = desk.text
        try:
            answer = desk.edit(method, path, **params)
        except treeai.Error:
            assert desk.text == before
            continue
        changes.append(answer["change"])
        if answer.get("path"):
            assert desk.form(answer["path"])["path"] == answer["path"], (method, before, desk.text)
        if method == "move":
            assert len(desk.rows()) == len(rows), (before, desk.text)
        if field:
            desk.options(field["path"], "a", is_key="entries" in field)
        if len(changes) % 4 == 0:
            assert drawn(desk)
    assert len(changes) > 5
    for change in filter(None, reversed(changes)):
        desk.call("revert", change=change)
    assert desk.text == start
