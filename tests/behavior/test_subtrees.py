import sys

import pytest

import treeai

COUNTER = """
---
behavior_tree: counter
blackboard: {count: 0, total: 0}
root: {sequence: [{set: {count: =count + 1, total: =total + count}}, A]}
"""


def test_with_copies_in_and_link_shares(rig):
    rig.node("{subtree: {tree: counter, with: {count: =n * 2}, link: {total: sum}}}", "{n: 2, sum: 10}", COUNTER).tick()
    assert rig.blackboard == {"n": 2, "sum": 15}


def test_a_subtree_is_reset_on_each_entry(rig):
    rig.node("{subtree: {tree: counter, link: {total: n}}}", more=COUNTER, A="S").ticks(3)
    assert rig.blackboard["n"] == 3


def test_each_caller_has_its_own_blackboard_and_leaks_nothing(rig):
    rig.hooks["A"] = lambda ctx: rig.calls.append(str(ctx.blackboard["count"]))
    rig.node("{parallel: [{subtree: {tree: counter, with: {count: 5}}}, {subtree: counter}]}", "{count: 9}", COUNTER)
    assert rig.ticks(2) == "+A A 6 +A A 1 = R | A 6 A 1 = R"
    assert rig.blackboard == {"count": 9}


def test_a_link_is_live_through_two_levels(rig):
    more = """
---
{behavior_tree: middle, blackboard: {m: null}, root: {subtree: {tree: inner, link: {i: m}}}}
---
{behavior_tree: inner, blackboard: {i: null}, root: {while: i, A: }}
"""
    rig.node("{subtree: {tree: middle, link: {m: go}}}", more=more)
    assert (rig.tick(), rig.tick(go=False)) == ("+A A = R", "!A = F")


def test_a_link_may_name_a_property(rig):
    rig.node("{subtree: {tree: counter, link: {total: self.health}}}", more=COUNTER).tick()
    assert rig.npc.health == 101


def test_each_caller_remembers_its_own_max_runs(rig):
    rig.node(
        "{sequence: [{subtree: once}, {subtree: once}]}", more="---\n{behavior_tree: once, root: {X: , max_runs: 1}}"
    )
    assert rig.ticks(2) == "X X = S | = F"


def test_a_callers_shared_default_wins(rig):
    more = "shared: {alarm: 1}\n---\n{behavior_tree: inner, shared: {alarm: 2, mood: 3}, root: A}"
    assert rig.node("{subtree: inner}", more=more).world.shared == {"alarm": 1, "mood": 3}


CALLEES = {
    "behavior": "---\n{behavior_tree: inner, root: A}",
    "state": "---\nstate_tree: inner\nstates: [{name: P, tasks: [A], transitions: [{outcome: any, finish: success}]}]",
}


@pytest.mark.parametrize("callee", CALLEES)
def test_a_task_in_a_subtree_displaces_its_callers_branch(rig, callee):
    rig.node("{reactive_selector: [{while: go, subtree: inner}, B]}", more=CALLEES[callee])
    assert [rig.tick(go=go) for go in (False, True, False)] == ["+B B = R", "!B +A A = R", "!A +B B = R"]


@pytest.mark.parametrize(("callee", "path"), [("behavior", "In In Out"), ("state", "In In In Out")])
def test_a_subtree_completes_its_state(rig, callee, path):
    states = "states: [{name: In, tasks: [{subtree: inner}], transitions: [{outcome: success, to: Out}]}, {name: Out}]"
    assert rig.states(states, more=CALLEES[callee], A="RS").path(len(path.split())) == path


@pytest.mark.parametrize("callee", CALLEES)
def test_leaving_a_state_interrupts_its_subtree(rig, callee):
    states = "states: [{name: In, tasks: [{subtree: inner}], transitions: [{to: Out}]}, {name: Out, tasks: [B]}]"
    assert rig.states(states, more=CALLEES[callee]).ticks(2) == "+A A = R | !A +B B = R"


EVERY_MODIFIER = (
    "result: success, if: go, while: go, cooldown: 0, chance: 1, max_runs: 9, services: [Succeed], "
    "repeat: 1, attempts: 1, timeout: 99, "
)


def nested(levels, kind, modifiers, leaf="A"):
    return f"{{{modifiers}{kind}: [" * (levels - 1) + leaf + "]}" * (levels - 1)


def runs_and_stops(rig):
    assert rig.ticks(2) == "+A A = R | A = R"
    rig.world.close()
    assert rig.taken() == "!A"


@pytest.fixture
def recursion_limit():
    """Python's own, so that no earlier test's deep tree has made room for this one."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield
    sys.setrecursionlimit(limit)


@pytest.mark.usefixtures("recursion_limit")
class TestAtTheDepthLimit:
    @pytest.mark.parametrize(
        ("kind", "modifiers"), [("reactive_sequence", ""), ("parallel", ""), ("sequence", EVERY_MODIFIER)], ids=len
    )
    def test_a_tree_runs(self, rig, engine, kind, modifiers):
        if modifiers and engine == "py_trees" and (sys.version_info[:2] == (3, 12) or sys.platform == "win32"):
            pytest.skip("these 2,000 nested generators pass Python 3.12's fixed limit, and overflow Windows' stack")
        runs_and_stops(rig.node(nested(200, kind, modifiers)))

    def test_subtrees_run(self, rig):
        callees = [f"{{subtree: {{tree: t{n + 1}, link: {{go: go}}}}, while: go}}" for n in range(198)]
        more = [
            f"---\n{{behavior_tree: t{n}, blackboard: {{go: 0}}, root: {r}}}" for n, r in enumerate([*callees, "A"])
        ]
        runs_and_stops(rig.node("{subtree: {tree: t0, link: {go: go}}}", more="\n".join(more)))

    def test_states_run(self, rig):
        runs_and_stops(rig.states("states: [{name: S, " * 199 + "tasks: [A]" + "}]" * 199))

    def test_one_level_more_is_refused(self, rig):
        with pytest.raises(treeai.AssetError, match="too deep"):
            rig.node(nested(201, "sequence", ""))

    def test_levels_add_up_through_subtrees(self, rig):
        inner = f"---\n{{behavior_tree: inner, root: {nested(150, 'sequence', '')}}}"
        with pytest.raises(treeai.AssetError, match="too deep"):
            rig.node(nested(150, "sequence", "", "{subtree: inner}"), more=inner)
