import re
import warnings

import pygraphviz
import pytest

from tests.tools.graphs.samples import GUARD, NPC
from tests.tools.graphs.test_formats import READERS
from treeai import draw, graph

PICTURES = ["text", "svg", "mermaid"]


def arrows(model):
    """The edges of the DOT form, between the labels of states and the names of signs."""

    def name(node):
        state, _, sign = node.partition("_")
        return f"{model.nodes[state]['label']} {sign}".strip()

    drawing = pygraphviz.AGraph().from_string(draw(model, "dot"))
    return {(name(edge[0]), name(edge[1])): dict(edge.attr) for edge in drawing.edges()}


def labels(model):
    return [label for _, label in model.nodes(data="label")]


@pytest.mark.parametrize("format", PICTURES)
def test_several_tasks_of_a_state_are_said_to_run_side_by_side(load, format):
    states = "[{name: A, tasks: [Succeed, Fail]}, {name: B, tasks: [{sequence: [Succeed, Fail]}]}]"
    model = graph(load(f"state_tree: t\nstates: {states}"), "t")
    assert "\n".join(READERS[format](draw(model, format))).count("side by side") == 1
    assert "side by side" not in labels(model)


@pytest.mark.parametrize(("tasks", "is_across"), [("Succeed, Fail", True), ("{sequence: [Succeed, Fail]}", False)])
def test_tasks_lie_across_and_a_sequence_down(load, tasks, is_across):
    svg = draw(graph(load(f"state_tree: t\nstates: [{{name: A, tasks: [{tasks}]}}]"), "t"), "svg").decode()
    first, second = (re.search(f' y="([^"]*)"[^>]*>{name}<', svg)[1] for name in ("Succeed", "Fail"))
    assert (first == second) == is_across


@pytest.mark.parametrize(
    ("select", "states", "starts"),
    [
        ("in_order", "{name: A}, {name: B}", {"A": "first"}),
        ("in_order", "{name: A, if: time > 1}, {name: B}, {name: C}", {"A": "first", "B": "else"}),
        ("in_order", "{name: A, states: [{name: X, if: time > 1}]}, {name: B}", {"A": "first", "B": "else"}),
        ("random", "{name: A}, {name: B, weight: 0}, {name: C, weight: =time}", {"A": "random", "C": "random"}),
        ("utility", "{name: A, score: 1}, {name: B, score: time}", {"A": "utility", "B": "utility"}),
        ("self", "{name: A}", {}),
    ],
)
def test_start_arrows_lead_to_the_states_that_selection_may_choose(load, select, states, starts):
    model = graph(load(f"state_tree: t\nselect: {select}\nstates: [{states}]"), "t")
    assert {d["label"]: d["start"] for d in model.nodes.values() if d["start"] and d["state"] == "n0"} == starts
    assert [head.split()[0] for tail, head in arrows(model) if tail == "t start"] == list(starts)


def test_a_parents_transitions_join_its_frame_unless_they_lead_into_it(load):
    drawn = arrows(graph(load(NPC), "npc"))
    assert {"ltail", "lhead"} <= drawn["Calm exit", "Combat start"].keys()
    assert "ltail" not in drawn["npc any", "Heal"]


def test_an_outcome_an_event_and_a_condition_look_different_even_if_they_read_the_same(load):
    transitions = "[{outcome: success, to: B}, {event: success, to: C}, {after: 1, to: D}]"
    states = f"[{{name: A, tasks: [{{wait: 2}}], transitions: {transitions}}}, {{name: B}}, {{name: C}}, {{name: D}}]"
    model = graph(load(f"state_tree: t\nstates: {states}"), "t")
    drawn = arrows(model)
    for key in ("color", "arrowhead"):
        assert len({drawn["A", target][key] for target in "BCD"}) == 3
    for format in READERS:
        found = "\n".join(map(str, READERS[format](draw(model, format)))).lower()
        assert (found.count("outcome"), found.count("event")) == (1, 1)


def test_subtrees_that_share_subtrees_do_not_multiply(load):
    trees = [
        f"behavior_tree: t{n}\nroot: {{sequence: [{{subtree: t{n + 1}}}, {{subtree: t{n + 1}}}]}}" for n in range(9)
    ]
    assets = load("\n---\n".join([*trees, "behavior_tree: t9\nroot: Fail"]))
    assert labels(graph(assets, "t0", expand=True)).count("Fail") == 1


def test_the_states_alone_keep_their_transitions_and_the_state_trees_that_they_call(load):
    top = "state_tree: top\nstates: [{name: Live, tasks: [{subtree: between}]}]"
    assets = load(f"{NPC}---\n{top}\n---\nbehavior_tree: between\nroot: {{subtree: npc}}")
    model = graph(assets, "top", expand=True, states_only=True)
    assert labels(model) == ["top", "Live", "npc", "Calm", "Idle", "Move", "Combat", "Move", "Heal", "failure"]
    assert sum(relation == "transition" for *_, relation in model.edges(data="relation")) == 5
    assert ("Live", "npc start") in arrows(model)
    assert b"blackboard" not in draw(model, "text")


def test_the_states_of_a_behavior_tree_are_refused(treeai_cli, write):
    result = treeai_cli("graph", str(write(GUARD)), "--states-only")
    assert result.exit_code == 2
    assert "no states" in result.output


def test_a_diff_of_the_states_alone_marks_a_state_whose_task_changed(treeai_cli, write):
    files = [str(write(NPC, "old.yaml")), str(write(NPC.replace("wait: 2", "wait: 3"), "new.yaml"))]
    drawn = treeai_cli("diff", *files, "--states-only", "--format", "mermaid").stdout
    assert re.findall("CHANGED<br><b>(.*?)</b>", drawn) == ["Idle"]
    assert "wait" not in drawn
    assert treeai_cli("diff", *files, "--states-only").exit_code == 2


def wide(edges):
    return f"behavior_tree: t\nroot: {{sequence: [{'Succeed, ' * (edges - 1)}]}}"


def test_mermaid_warns_only_past_what_its_renderers_take(load):
    with warnings.catch_warnings(action="error"):
        draw(graph(load(wide(500)), "t"), "mermaid")
    with pytest.warns(UserWarning, match="501 edges"):
        draw(graph(load(wide(501)), "t"), "mermaid")
    with pytest.warns(UserWarning, match="characters"):
        draw(graph(load(f"behavior_tree: t\nroot: {{log: {'a' * 50_000}}}"), "t"), "mermaid")


def test_the_command_prints_that_warning_apart_from_the_graph(treeai_cli, write):
    result = treeai_cli("graph", str(write(wide(501))), "--format", "mermaid")
    assert result.exit_code == 0
    assert result.stderr.startswith("warning: this graph has 501 edges")
    assert result.stdout.count(" --- ") == 501
