"""A one-time reward is not paid twice, and a cooldown is not cut short, wherever an edit moves them."""

import pytest

from tests.systems.tactics.kit import restored
from tests.world.patches.kit import run, tree, warnings

GIFT = "Do: {what: gift, ticks: 1}"
SHAPES = {
    "leaf": f"{{selector: [{{LIMIT, {GIFT}}}, Succeed]}}",
    "wrapped": f"{{selector: [{{LIMIT, sequence: [{{{GIFT}}}, {{log: hi}}]}}, Succeed]}}",
    "parent": f"{{LIMIT, selector: [{{{GIFT}}}, Succeed]}}",
    "subtree": f"{{selector: [{{subtree: one}}, Succeed]}}\n---\nbehavior_tree: one\nroot: {{LIMIT, {GIFT}}}",
    "other subtree": f"{{selector: [{{subtree: two}}, Succeed]}}\n---\nbehavior_tree: two\nroot: {{LIMIT, {GIFT}}}",
}
MOVES = [(a, b) for a in SHAPES for b in SHAPES if "leaf" in (a, b) and a != b] + [("subtree", "other subtree")]


@pytest.mark.parametrize("limit", ["max_runs: 1", "cooldown: 50"])
@pytest.mark.parametrize(("old", "new"), MOVES)
def test_a_limit_follows_its_steps(patch, calls, limit, old, new):
    old, new = (tree(SHAPES[name].replace("LIMIT", limit)) for name in (old, new))
    world = patch(old, old, new, ticks=2)
    run(restored(world), 9)
    assert (calls, warnings(run(world, 9))) == ([], [])
    run(world, 50)
    assert calls == ["gift"] * limit.startswith("cooldown")


@pytest.mark.parametrize("old", ["50", "{time: 50, group: big}"])
@pytest.mark.parametrize("new", ["50s", "{time: 50, group: huge}"])
def test_a_cooldown_outlasts_a_change_of_its_group(patch, calls, old, new):
    world = run(patch(tree(f"{{cooldown: {old}, {GIFT}}}"), old, new, ticks=2), 9)
    assert calls == []
    run(world, 50)
    assert calls == ["gift"]


def test_the_count_of_one_call_does_not_go_to_another_of_the_same_tree(patch, calls):
    text = tree("{selector: [{subtree: one}, {if: time > 9, subtree: one}, Succeed]}")
    world = patch(f"{text}\n---\nbehavior_tree: one\nroot: {{max_runs: 1, {GIFT}}}", "{subtree: one}, ", "", ticks=2)
    assert (run(world, 20) and calls, warnings(world)) == (["gift"], [])


def test_a_count_that_cannot_follow_is_a_warning(patch):
    text = tree(SHAPES["subtree"].replace("LIMIT", "max_runs: 1"))
    [warning] = warnings(patch(text, "subtree: one", "subtree: \"='one'\"", ticks=2))
    assert warning.startswith("the count for 'max_runs' of Do is dropped")


def test_a_count_that_goes_to_one_of_two_is_a_warning(patch):
    node = f"{{max_runs: 1, {GIFT}}}"
    rivals = f"{node.replace('gift', 'egg')}, {node.replace('gift', 'gem')}"
    [warning] = warnings(patch(tree(f"{{selector: [{node}, Succeed]}}"), node, rivals, ticks=2))
    assert "likeliest of several" in warning


FEE, WAIT, PRIZE = "{set: {self.gold: =self.gold - 1}}", "{wait: 5}", "{set: {self.gold: =self.gold + 100}}"


@pytest.mark.parametrize(
    ("steps", "old", "new", "gold"),
    [
        ([FEE, WAIT, PRIZE], f"{WAIT}, ", "", 99),
        ([FEE, WAIT, PRIZE], WAIT, "{log: hi}", 99),
        ([FEE, WAIT], f", {WAIT}", "", -1),
        ([FEE, "{wait: 0}", "{repeat: 9, Succeed: }"], ", {repeat: 9, Succeed: }", "", -1),
        ([FEE, WAIT, PRIZE], "{selector", "{reactive_selector", 99),
    ],
)
def test_a_quest_takes_no_step_twice(patch, steps, old, new, gold):
    text = tree(f"{{selector: [{{max_runs: 1, sequence: [{', '.join(steps)}]}}, KeepRunning]}}")
    world = patch(text, old, new, 3, lambda world: world.spawn("npc", brain="tree", properties={"gold": 0}))
    worlds = restored(world), world
    assert [run(each, 9).actor("npc").gold for each in worlds] == [gold, gold]


def test_a_sequence_with_nothing_left_to_do_can_be_interrupted(patch, calls):
    world = patch(tree("{sequence: [Succeed, {wait: 0}, {Do: {what: a}}]}"), ", {Do: {what: a}}", "", ticks=2)
    world.remove("npc")
    assert len(warnings(world)) == 1
