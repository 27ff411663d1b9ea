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


@pytest.mark.parametrize("label", ["name", "description"])
def test_labels_alone_leave_no_doubt(patch, label):
    plain = (PAY % 10, WAIT % 5, WAIT % 1, WAIT % 1, REWARD % 100)
    labelled = (f"{node[:-1]}, {label}: step {number}}}" for number, node in enumerate(plain))
    assert gold_after(patch, steps(*plain), steps(*labelled)) == (90, 0)


def test_a_state_that_another_trigger_leads_to_is_another_state(patch):
    text = """
    state_tree: tree
    states:
      - {name: Idle, transitions: [{after: 1s, to: Sleep}]}
      - {name: Sleep, tasks: [{wait: 60}]}
    """
    renamed = patch(text, "Sleep", "Doze", ticks=3)
    assert (renamed.actor("npc").brain.state, warnings(renamed)) == ("Doze", [])
    replaced = patch(text, "after: 1s, to: Sleep}]}\n  - {name: Sleep", "event: Hit, to: Dead}]}\n  - {name: Dead", 3)
    assert replaced.actor("npc").brain.state == "Idle"
    assert "the active state 'Sleep' is gone" in warnings(replaced)[-1]


@pytest.mark.parametrize(("old", "new", "state"), [("delay: 4", "delay: 3", "B"), ("Pet", "Kill", "A")])
def test_a_delay_goes_on_only_for_the_same_event(patch, old, new, state):
    def prepare(world):
        world.send(world.spawn("npc", brain="tree"), "Pet")

    ways = "[{event: Pet, delay: 4, to: B}, {event: Call, delay: 4, to: C}]"
    text = f"state_tree: tree\nstates: [{{name: A, transitions: {ways}}}, {{name: B}}, {{name: C}}]"
    assert run(patch(text, old, new, 3, prepare), 9).actor("npc").brain.state == state
