"""Where the matcher cannot tell which node is which, the parent starts again, and says so."""

import pytest

from tests.world.patches.kit import run, tree, warnings

PAY, WAIT, REWARD = "{set: {self.gold: =self.gold - %d}}", "{wait: %d}", "{set: {self.gold: =self.gold + %d}}"


def steps(*nodes):
    return tree(f"{{sequence: [{', '.join(nodes)}, KeepRunning]}}")


def gold_after(patch, old, new):
    world = patch(old, old, new, prepare=lambda world: world.spawn("npc", brain="tree", properties={"gold": 0}))
    return run(world, 9).actor("npc").gold, len(warnings(world))


@pytest.mark.parametrize(
    ("new", "gold", "warned"),
    [
        ((PAY % 20, WAIT % 5, REWARD % 100), 90, 0),
        ((PAY % 10, WAIT % 5, REWARD % 90), 80, 0),
        ((PAY % 10, PAY % 1, WAIT % 5, REWARD % 100, REWARD % 1), 91, 0),
        ((PAY % 20, WAIT % 5, REWARD % 90), 60, 1),
        ((REWARD % 90, WAIT % 5, PAY % 20), 60, 1),
        ((REWARD % 100, WAIT % 5, PAY % 10), 80, 1),
        ((WAIT % 5, REWARD % 100, PAY % 20), 70, 1),
    ],
    ids=["before", "after", "added", "both", "swapped and tuned", "swapped", "moved and tuned"],
)
def test_steps_of_one_kind_around_a_running_one(patch, new, gold, warned):
    assert gold_after(patch, steps(PAY % 10, WAIT % 5, REWARD % 100), steps(*new)) == (gold, warned)


def test_names_settle_it(patch):
    def named(pay, reward):
        return steps((PAY % pay)[:-1] + ", name: pay}", WAIT % 5, (REWARD % reward)[:-1] + ", name: reward}")

    assert gold_after(patch, named(10, 100), named(20, 90)) == (80, 0)


@pytest.mark.parametrize(("first", "second", "gold"), [(6, 6, -20), (6, 5, -10), (5, 6, -10)])
def test_a_running_node_that_has_a_twin(patch, first, second, gold):
    assert (
        gold_after(patch, steps(PAY % 10, WAIT % 5, WAIT % 5), steps(PAY % 10, WAIT % first, WAIT % second))[0] == gold
    )


def test_in_a_state_only_its_own_tasks_start_again(patch, calls):
    text = """
    state_tree: tree
    tasks: [{Do: {what: outer}}]
    states: [{name: A, tasks: [{Do: {what: a, ticks: 1}}, {Do: {what: b}}]}]
    """
    world = patch(text, "what: a, ticks: 1}}, {Do: {what: b", "what: c}}, {Do: {what: d")
    assert (run(world, 1).actor("npc").brain.state, calls) == ("A", ["c", "d"])


def test_a_count_that_may_have_moved_out_of_sight_is_a_warning(patch):
    node = "{max_runs: 1, Do: {what: a, ticks: 1}}"
    text = f"{tree(f'{{selector: [{node}, KeepRunning]}}')}\n---\nbehavior_tree: part\nroot: {node}"
    world = patch(text, f"[{node}", "[{subtree: part}", ticks=2)
    assert warnings(world) == [
        "a Do is gone or cannot be recognized, so its count for 'max_runs' is dropped, for 'npc'"
    ]
