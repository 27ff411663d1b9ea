import gc
import weakref

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.world.saves.worlds import busy_world, future

ASSETS = """
behavior_tree: walk
root: {Work: {label: walk}}
---
behavior_tree: walker
blackboard: {steps: 0}
root: {sequence: [{set: {steps: =steps + 1}}, {subtree: walk}]}
---
state_tree: sitter
states:
  - {name: Sit, tasks: [{Work: {label: sit}}], transitions: [{event: Go, to: Stand}]}
  - {name: Stand}
---
command: attack
target: actor
run: {Work: {label: attack}}
---
unit: soldier
tags: [Role.Melee]
properties: {speed: 1, health: 9}
intents: {Engage: attack}
---
plan: fight
reevaluation_interval: 100
batches: [{intent: Engage}]
---
capacity_policy: limit
max_assignees_per_target: 2
---
behavior_tree: leader
blackboard: {chosen: fight}
root:
  RunTacticalAssignmentPlan: {plan: =chosen, assignee_sources: [SquadMembers], target_sources: [Context]}
"""


@pytest.fixture
def calls(registry):
    log = []

    @registry.task
    class Work(treeai.Task):
        label: str

        def enter(self, ctx):
            log.append(f"{ctx.actor} enters {self.label}")

        def exit(self, ctx, outcome):
            log.append(f"{ctx.actor} exits {self.label}")

    return log


@pytest.fixture
def world(calls, load, engine):
    world = treeai.World(load(ASSETS), engine=engine, policy="limit")
    for name in ("walker", "sitter", "leader"):
        world.spawn(name, brain=name, squad="a")
    world.spawn("s1", unit="soldier", squad="a", tags=["Veteran"], properties={"health": 5})
    world.spawn("s2", unit="soldier", squad="a")
    world.tick(1)
    calls.clear()
    return world


@pytest.fixture
def edit(world, write):
    def edit(old, new, **options):
        write(ASSETS.replace(old, new))
        restarted = [actor.id for actor in world.reload(**options)]
        world.tick(1)
        return restarted

    return edit


def test_if_asked_the_brains_that_use_a_changed_asset_restart(world, edit, calls):
    brain = world.actor("walker").brain
    blackboard = brain.blackboard
    assert edit("label: walk", "label: run", keep_state=False) == ["walker"]
    assert calls == ["walker exits walk", "walker enters run"]
    assert brain is world.actor("walker").brain
    assert brain.blackboard is blackboard
    assert blackboard == {"steps": 2}


def test_moving_lines_restarts_nothing(edit, calls):
    assert edit("behavior_tree: walk\n", "# A comment.\n\nbehavior_tree: walk\n") == []
    assert calls == []


def test_a_new_key_gets_its_default_and_an_old_one_keeps_its_value(world, edit):
    edit("{steps: 0}", "{steps: 50, home: =self.position}")
    assert world.actor("walker").brain.blackboard == {"steps": 1, "home": (0, 0)}


def test_queued_events_survive_a_restart(world, edit):
    world.send("sitter", "Go")
    edit("label: sit", "label: rest", keep_state=False)
    world.tick(1)
    assert world.actor("sitter").brain.state == "Stand"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{subtree: walk}", "{subtree: wlak}", "unknown tree 'wlak'"),
        ("state_tree: sitter", "state_tree: other", "'sitter' is gone, but 'sitter' is using it"),
        ("unit: soldier", "unit: other", "'soldier' is gone"),
        ("capacity_policy: limit", "capacity_policy: other", "the capacity policy 'limit' is gone"),
        ("{Work: {label: walk}}", "Later\n---\ntask: Later", "'Later' has no code yet"),
        ("{steps: 0}", "{steps: 0, bad: =self.missing}", "no property 'missing'"),
    ],
)
def test_a_broken_edit_leaves_the_old_version_running(world, write, calls, old, new, message):
    assets = world.assets
    write(ASSETS.replace(old, new).replace("label: attack", "label: charge"))
    with pytest.raises(treeai.AssetError, match=message):
        world.reload()
    world.tick(1)
    assert (calls, world.assets) == ([], assets)


def test_a_changed_command_restarts_under_the_same_order(world, edit, calls):
    order = world.actor("s1").order
    assert edit("label: attack", "label: charge") == ["s1", "s2"]
    assert calls == ["s1 exits attack", "s2 exits attack", "s1 enters charge", "s2 enters charge"]
    session = world.tactics.session("leader")
    session.evaluate()
    assert world.actor("s1").order is order
    assert [record.kind for record in session.evaluation.records] == ["kept", "kept"]


def test_a_unit_takes_new_defaults_but_keeps_what_the_game_changed(world, edit, calls):
    edit(
        "[Role.Melee]\nproperties: {speed: 1, health: 9}", "[Role.Ranged]\nproperties: {speed: 2, health: 20, ammo: 3}"
    )
    unit = world.actor("s1")
    assert (unit.properties, list(unit.tags)) == ({"speed": 2, "health": 5, "ammo": 3}, ["Role.Ranged", "Veteran"])
    assert calls == []


def test_an_order_that_the_unit_no_longer_knows_is_cancelled(world, edit, calls):
    edit("intents: {Engage: attack}", "intents: {}")
    assert world.actor("s1").order is None
    assert calls == ["s1 exits attack", "s2 exits attack"]


def test_a_plan_chosen_by_an_expression_takes_its_edit_at_once(world, edit):
    assert edit("{intent: Engage}", "{intent: Engage, max_assignments: 1}") == []
    assert world.tactics.claims("leader") == 1


def test_a_changed_policy_applies_at_once(world, edit):
    assert edit("max_assignees_per_target: 2", "max_assignees_per_target: 1") == []
    assert world.tactics.claims("leader") == 1


@pytest.mark.slow
def test_replaced_trees_are_freed(load, engine):
    world = treeai.World(load("{behavior_tree: idle, root: {wait: 1}}"), engine=engine)
    npc = world.spawn(brain="idle")
    world.tick(0)
    old = weakref.ref(npc.brain.run.runner.program)
    world.reload(load("{behavior_tree: idle, root: {wait: 2}}"))
    gc.collect()
    gc.collect()  # the first frees the compiled code, and so lets go of its tree
    assert old() is None


def test_a_refused_edit_leaves_no_shared_key_behind(world, write, edit):
    write(ASSETS.replace("{steps: 0}", "{steps: 0, bad: =self.missing}\nshared: {bonus: 999}"))
    with pytest.raises(treeai.AssetError):
        world.reload()
    edit("{steps: 0}", "{steps: 0}\nshared: {bonus: 1}")
    assert world.shared == {"bonus": 1}


def test_odd_bodies_and_values_do_not_stop_a_reload_halfway(world, edit):
    class Rigid:
        __slots__ = ("health", "position", "speed")

    world.spawn("rigid", unit="soldier", position=(0, 0), body=Rigid())
    world.actor("s2").speed = numpy.ones(2)
    edit("{speed: 1, health: 9}", "{speed: 2, health: 9, armor: 1}")
    assert (world.actor("rigid").speed, world.actor("s2").armor, len(world.actor("s2").speed)) == (2, 1, 2)
    assert "'rigid' refused its new 'armor'" in world.diagnostics[0].message


@settings(max_examples=10)
@given(st.integers(0, 40), st.integers(0, 99), st.sampled_from(["compiled", "py_trees"]))
def test_every_built_in_goes_on_through_a_reload_of_unchanged_files(ticks, seed, engine):
    plain, reloaded = busy_world(engine, seed), busy_world(engine, seed)
    assert future(reloaded, ticks) == future(plain, ticks)
    assert reloaded.reload() == []
    for world in (plain, reloaded):
        world.spawn(unit="soldier", squad="a")
        world.spawn(brain="juggler", tick_interval=0.25)
    assert future(reloaded, 20) == future(plain, 20)


@pytest.mark.parametrize(
    "text",
    [
        "behavior_tree: t\nroot:\n  condition: self.lost",
        "behavior_tree: t\nroot:\n  wait: =self.lost",
        "behavior_tree: t\nroot: {subtree: inner}\n---\nbehavior_tree: inner\nroot: {set: {self.x: =self.lost}}",
        "state_tree: t\ntasks: [KeepRunning]\ntransitions:\n  - {if: self.lost, finish: success}",
        "behavior_tree: t\nroot: KeepRunning\n---\ncommand: c\ntarget: none\nrun:\n"
        "  repeat: forever\n  sequence: [{wait: 0.5}, {condition: unit.lost == 0}]",
    ],
    ids=["condition", "parameter", "subtree", "transition", "command"],
)
def test_errors_have_their_new_lines_after_comments_are_added(load, write, engine, text):
    commands = "c" if "command" in text else ""
    text = f"unit: u\ncommands: [{commands}]\n---\n{text}"
    world = treeai.World(load(text), engine=engine, on_error="fail")
    npc = world.spawn(brain="t", unit="u", properties={"lost": 0})
    if commands:
        world.give_order(npc, "c")
    world.tick(1)
    write("# A comment.\n" * 20 + text)
    assert world.reload() == []
    del npc.lost
    world.tick(1)
    world.tick(1)
    assert {diagnostic.location.line for diagnostic in world.diagnostics} == {20 + len(text.splitlines())}
