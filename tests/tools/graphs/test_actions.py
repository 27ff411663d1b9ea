"""Exits, a transition's `do`, and the other keys of a boss, in graphs and diffs."""

import pytest

from tests.tools.graphs.samples import BOSS
from tests.tools.graphs.test_formats import READERS
from treeai import draw, graph
from treeai._assets.assets import library_of
from treeai._tools.graphs import shade
from treeai._tools.graphs.changes import compare
from treeai._tools.graphs.reports import as_text, diff_graph

SHOWN = [
    *("history: true", "if no history", "rescore: 2s", "margin: 0.25", "defer: [Taunt]", "rescore: 4s", "margin: 0.5"),
    *("on Graze", "hits: =hits + 1", "on Stun → Rest", "reeling", "uninterruptible: true", "lowered", "=job"),
    *("group: Heavy", "[6, 9]", "within: 30", "if: event.payload.ok", "into: heard"),
]


@pytest.fixture
def diff(load):
    def diff(old, new):
        assert BOSS.count(old) == 1
        return compare(*(list(library_of(load(text)).by_name.values()) for text in (BOSS, BOSS.replace(old, new))))

    return diff


@pytest.mark.parametrize("format", READERS)
def test_every_key_is_drawn(load, format):
    found = "\n".join(map(str, READERS[format](draw(graph(load(BOSS), "boss", expand=True), format))))
    assert [text for text in SHOWN if text not in found] == []
    assert "on exit" in found.replace("_", " ")


@pytest.mark.parametrize("format", READERS)
def test_an_exit_in_a_behavior_tree_is_told_from_a_child(load, format):
    model = graph(load("behavior_tree: t\nroot: {sequence: [Fail], on_exit: {log: bye}}"), "t")
    assert "\n".join(map(str, READERS[format](draw(model, format)))).replace("_", " ").count("on exit") == 1


def test_a_cooldown_without_a_group_is_its_time(load):
    texts = (f"behavior_tree: t\nroot: {{Fail: , cooldown: {cooldown}}}" for cooldown in ("5s", "{time: 5}"))
    assert as_text(compare(*([library_of(load(text)).find("tree", "t")] for text in texts))) == "no changes\n"


def test_a_transition_that_leaves_no_state_has_no_arrow(load):
    edges = graph(load(BOSS), "boss").edges.values()
    assert [edge["label"] for edge in edges if edge["relation"] == "transition"] == ["on Stun", "on Taunt"]


def test_a_transition_that_was_never_taken_is_shaded_without_an_arrow(load):
    assets = load(BOSS)
    model = shade(graph(assets, "boss"), {library_of(assets).find("tree", "boss").chart.transitions[0].at})
    assert [data["label"] for data in model.nodes.values() if data["mark"]] == ["on Graze"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("hits + 1", "hits + 2", "changed transition on Graze / set"),
        ("Graze, do", "Graze, to: Rest, do", "to: (none) → Rest"),
        ("to: Rest, do", "do", "to: Rest → (none)"),
        ("{event: Graze, do: {set: {hits: =hits + 1}}}", "", "on Graze: do"),
        (", do: [{log: reeling}]", "", "removed Fight / transition to Rest / log"),
        ("log: lowered", "log: raised", "changed Fight / Slam / WindUp / on_exit log"),
        ("on_exit:", "services:", "moved"),
        ("uninterruptible: true", "uninterruptible: false", "uninterruptible: true → false"),
        ("group: Heavy", "group: Light", "Light"),
        ("[6, 9]", "[6, 8]", "[6, 8]"),
        ("history: true", "history: false", "history: true → false"),
        ("rescore: 2s", "rescore: 3s", "rescore: 2s → 3s"),
        ("margin: 0.25", "margin: 1", "margin: 0.25 → 1"),
        ("margin: 0.5", "margin: 1", "margin: 0.5 → 1"),
        ("defer: [Taunt]", "defer: [Taunt, Graze]", "defer: [Taunt] → [Taunt, Graze]"),
        ("subtree: =job", "subtree: stomp", "=job → stomp"),
        ("within: 30", "within: 40", "within: 40"),
        ("payload.ok", "payload.yes", "payload.yes"),
        ("to: Fight}", "to: Fight, reenter: false}", "reenter: (none) → false"),
    ],
)
def test_an_edit_is_one_change(diff, old, new, said):
    diffs = diff(old, new)
    assert sum(len(asset.changes) for asset in diffs) == 1
    assert said in as_text(diffs)
    assert any(mark in draw(diff_graph(diffs), "svg") for mark in (b"CHANGED", b"REMOVED", b"MOVED"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("do: [{log: reeling}]", "do: {log: reeling}"),
        ("[{log: lowered}]", "{log: lowered}"),
        ("{time: [6, 9], group: Heavy}", "{group: Heavy, time: [6s, 9000ms]}"),
        ("rescore: 2s", "rescore: 2000ms"),
        ("{team: same, within: 30}", "{within: 30.0, team: same}"),
        ("subtree: =job", "subtree: {tree: =(job)}, uninterruptible: false"),
        ("to: Fight}", "to: Fight, reenter: true}"),
    ],
)
def test_another_spelling_is_no_change(diff, old, new):
    assert as_text(diff(old, new)) == "no changes\n"
