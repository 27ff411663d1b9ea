"""The ids of nodes, states and calls."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.behavior import random_trees
from treeai._assets.assets import library_of
from treeai._behavior.running.trace import NodeEntered, NodeExited
from treeai._core.runtime.probe import Detail
from treeai._systems.states.trace import StateChanged
from treeai._world.world import probe_of


def ids(assets, name="t"):
    return [node.id for node in library_of(assets).find("tree", name).root.walk()]


def test_a_node_goes_by_its_name_or_kind_and_namesakes_are_numbered(load):
    root = "{sequence: [selector: [Fail, wait: 1, wait: 2], {wait: 3, name: Rest, services: [Succeed]}]}"
    assert ids(load(f"behavior_tree: t\nroot: {root}")) == [
        "tree:t",
        "tree:t/selector",
        "tree:t/selector/Fail",
        "tree:t/selector/wait",
        "tree:t/selector/wait#2",
        "tree:t/Rest",
        "tree:t/Rest/Succeed",
    ]


def test_ids_outlast_comments_values_modifiers_and_other_siblings(load):
    before = ids(load("behavior_tree: t\nroot: {sequence: [selector: [wait: 1], wait: 2]}"))
    edited = "{sequence: [log: hi, wait: 7, {selector: [Fail, wait: 9], timeout: 3}]}"
    assert set(before) < set(ids(load(f"# a note\n\nbehavior_tree: t\nroot: {edited}")))


def test_a_name_cannot_pass_for_another_nodes_id(load):
    names = ["a", "a", "a#2", "a%232", "a/wait", "a>b", "a[b]"]
    children = ", ".join(f"{{sequence: [wait: 1], name: '{name}'}}" for name in names)
    found = ids(load(f"behavior_tree: t\nroot: {{sequence: [{children}]}}"))
    assert len(set(found)) == 1 + 2 * len(names)
    assert not any(mark in id for id in found for mark in ">[]")


def test_states_and_their_tasks_go_by_their_paths(load):
    assets = load("""
        state_tree: t
        evaluators: [Succeed]
        states:
          - {name: Combat, states: [{name: Attack, tasks: [wait: 1, wait: 2]}]}
          - {name: Attack, tasks: [wait: 1]}
    """)
    states = library_of(assets).find("tree", "t").chart.states
    assert [state.id for state in states] == ["tree:t[]", "tree:t[Combat]", "tree:t[Combat/Attack]", "tree:t[Attack]"]
    assert ids(assets) == [
        "tree:t",
        "tree:t[]/Succeed",
        "tree:t[Combat/Attack]/wait",
        "tree:t[Combat/Attack]/wait#2",
        "tree:t[Attack]/wait",
    ]


def test_a_command_shares_no_id_with_a_tree_of_its_name(load, registry):
    @registry.command
    class Dig(treeai.Command):
        def tick(self, ctx):
            return True

    library = library_of(load("{behavior_tree: t, root: Fail}\n---\n{command: t, target: none, run: {race: [Fail]}}"))
    assert [node.id for node in library.find("command", "t").run.walk()] == ["command:t", "command:t/Fail"]
    assert library.find("command", "dig").run.id == "command:dig"


def test_each_use_of_a_yaml_anchor_has_its_own_id(load):
    assets = load("behavior_tree: t\nroot: {sequence: [&rest {race: [wait: 1]}, *rest]}")
    assert ids(assets)[1:] == ["tree:t/race", "tree:t/race/wait", "tree:t/race#2", "tree:t/race#2/wait"]


@pytest.mark.parametrize("kind", ["behavior_tree", "state_tree"])
@settings(max_examples=settings.default.max_examples // 5)
@given(data=st.data())
def test_ids_are_unique_in_a_project_and_the_same_in_every_load(kind, data):
    documents = data.draw(random_trees.projects(kind))

    def all_ids(assets):
        return [id for number in range(len(documents)) for id in ids(assets, f"tree{number}")]

    found = all_ids(random_trees.load(documents, random_trees.REGISTRY))
    assert len(set(found)) == len(found)
    assert all_ids(random_trees.load(documents[::-1], random_trees.REGISTRY)) == found


CALLS = """
behavior_tree: t
root: {parallel: [subtree: middle, subtree: middle]}
---
behavior_tree: middle
root: {sequence: [subtree: inner]}
---
state_tree: inner
states: [{name: Idle, tasks: [KeepRunning]}]
"""
INNER_CALLS = ["tree:t/subtree>tree:middle/subtree", "tree:t/subtree#2>tree:middle/subtree"]


def heard_in(world):
    events = []
    probe_of(world).attach(events.append, Detail.NODES)
    return events


def calls_of(events, kind):
    return [event.call for event in events if isinstance(event, kind) and event.node.kind == "KeepRunning"]


def test_each_call_of_a_subtree_has_its_own_id(load, engine):
    world = treeai.World(load(CALLS), engine=engine)
    events = heard_in(world)
    world.spawn(brain="t")
    world.tick(1)
    assert next(event.call for event in events if isinstance(event, NodeEntered)) == "tree:t"
    assert calls_of(events, NodeEntered) == INNER_CALLS
    assert [event.call for event in events if isinstance(event, StateChanged)] == INNER_CALLS


def test_a_call_keeps_its_id_through_a_reload_and_a_restore(load, engine):
    world = treeai.World(load(CALLS), engine=engine)
    world.spawn(brain="t")
    world.tick(1)
    world.reload(load(f"# a note\n{CALLS}"))
    world.save(file := io.StringIO())
    for one in (world, treeai.World.restore(io.StringIO(file.getvalue()), world.assets, engine=engine)):
        events = heard_in(one)
        one.close()
        assert calls_of(events, NodeExited) == INNER_CALLS
