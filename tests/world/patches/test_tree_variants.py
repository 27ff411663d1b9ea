"""An actor that runs a variant goes on through edits and renames of it, and of its base."""

import pytest

import treeai
from tests.world.patches.kit import run
from treeai._assets.loading.analysis import analyze
from treeai._editing.addresses import symbol_at
from treeai._editing.rename import rename
from treeai._editing.rename_record import recorded

TREES = """
state_tree: base
blackboard: {rage: 1}
states:
  - name: Combat
    tasks: [{for_each: {in: [1], as: tool, do: {Do: {what: "=text('watch', tool, rage)"}}}}]
    states: [{name: Strike, tasks: [{Do: {what: claw}}]}]
---
state_tree: tree
extends: base
states:
  - name: Combat
    states: [{name: Strike, tasks: [{Do: {what: smash}}]}]
"""


def spawn(world):
    world.spawn("npc", brain="tree", blackboard={"rage": 7})


@pytest.mark.parametrize(
    ("old", "new", "entered"),
    [("claw", "bite", []), ("smash", "stomp", ["stomp"]), ("'watch'", "'look'", ["look17"])],
)
def test_only_what_it_runs_of_an_edit_starts_again(patch, calls, old, new, entered):
    world = patch(TREES, old, new, prepare=spawn)
    run(world, 1)
    assert (calls, world.actor("npc").brain.state) == (entered, "Combat/Strike")


@pytest.mark.parametrize(
    ("old", "new", "entry"),
    [
        ("Combat", "Fight", "{tree: base, state: Combat, to: Fight}"),
        ("Combat", "Fight", ""),
        ("rage", "fury", "{tree: base, key: rage, to: fury}"),
        ("tool", "thing", "{tree: base, local_key: tool, to: thing}"),
        ("base", "beast", "{tree: base, to: beast}"),
    ],
)
def test_a_rename_that_is_recorded_for_the_base_holds_for_the_variant(switch, load, engine, calls, old, new, entry):
    world = treeai.World(load(TREES), engine=engine)
    spawn(world)
    run(world, 1)
    calls.clear()
    world = switch(world, load(f"{TREES.replace(old, new)}---\n{{renames: r, entries: [{entry}]}}"))
    run(world, 1)
    brain = world.actor("npc").brain
    assert (calls, list(world.diagnostics)) == ([], [])
    assert (brain.state, brain.blackboard) == ("Combat/Strike".replace(old, new), {"rage".replace(old, new): 7})


def test_a_pasted_copy_can_become_a_variant(switch, load, engine, calls):
    base = TREES.partition("---")[0]
    world = treeai.World(load(base.replace("base", "tree").replace("claw", "smash")), engine=engine)
    spawn(world)
    run(world, 1)
    calls.clear()
    world = switch(world, load(TREES))
    run(world, 1)
    assert (calls, list(world.diagnostics)) == ([], [])


def test_renames_of_a_bases_state_and_of_the_variants_own_below_it_can_take_turns(
    switch, load, registry, engine, calls
):
    text = TREES.replace("{name: Strike, tasks: [{Do: {what: smash}}]}", "{name: Strike, if: false}, {name: Roar}")
    world = treeai.World(load(text), engine=engine)
    spawn(world)
    run(world, 1)
    calls.clear()
    for address, name in (("state:tree/Roar", "Yell"), ("state:base/Combat", "Fight"), ("state:tree/Yell", "Howl")):
        analysis = analyze({"a.yaml": text}, registry)
        result = rename(analysis, symbol_at(analysis.index, address), name)
        text = recorded(analysis, result, name, None)["a.yaml"]
    world = switch(world, load(text))
    run(world, 1)
    assert (world.actor("npc").brain.state, calls, list(world.diagnostics)) == ("Fight/Howl", [], [])
