"""Exceptions, and tasks that change the world under their own tree."""

from contextlib import suppress

import pytest

import treeai
from treeai import Status
from treeai._core.runtime.probe import Detail
from treeai._world.world import probe_of


def explode(ctx):
    raise ValueError("boom")


def test_an_error_names_its_place_and_keeps_its_cause(rig):
    rig.node("\n  parallel:\n    - A\n    - {B: , name: Second}", B="RE").tick()
    with pytest.raises(treeai.RunError) as caught:
        rig.tick()
    assert str(caught.value) == "assets.yaml:6: ValueError: B broke (in B 'Second' of 'main', for actor 'npc')"
    assert isinstance(caught.value.__cause__, ValueError)
    assert (rig.taken(), rig.npc.brain.status) == ("A B !B !A", Status.INTERRUPTED)


@pytest.mark.parametrize(
    ("kind", "rank"),
    [
        ("utility_selector", "score: 1 / (time * 0)"),
        ("utility_selector", "score: 1e999 * 0"),
        ("random_selector", "weight: =1 / (time * 0)"),
    ],
)
def test_a_bad_score_or_weight_is_blamed_on_its_own_line(rig, kind, rank):
    with pytest.raises(treeai.RunError, match=r"assets.yaml:7: .*in B of"):
        rig.node(f"\n  {kind}:\n    - A\n    - B:\n      {rank}").tick()


def test_the_world_goes_on_after_an_error(rig):
    rig.node("{sequence: [X, A]}", X="ES").world.spawn("other", brain="main")
    with pytest.raises(treeai.RunError):
        rig.tick()
    assert rig.taken() == "X X +A A"
    assert rig.tick() == "X +A A A = R"


@pytest.mark.parametrize(
    ("call", "raising", "failing"),
    [
        ("+A", "+A !A", "+A -A Y = S"),
        ("A", "+A A !A", "+A A -A Y = S"),
        ("-A", "+A A -A", "+A A -A Y = S"),
    ],
)
def test_a_task_that_raises_still_exits_once(rig, caplog, call, raising, failing):
    rig.hooks[call] = explode
    with pytest.raises(treeai.RunError, match="boom"):
        rig.node("{selector: [A, Y]}", A="S").tick()
    assert rig.taken() == raising
    assert rig.node("{selector: [A, Y]}", A="S", on_error="fail").tick() == failing
    assert ["boom" in diagnostic.message for diagnostic in rig.world.diagnostics] == [True]
    assert "boom" in caplog.text


@pytest.mark.parametrize(
    "node",
    [
        "{condition: 1 / n}",
        "{A: , if: 1 / n}",
        "{A: , while: self.missing}",
        "{set: {n: =1 / n}}",
        "{wait: =1 / n}",
        "{A: , cooldown: =n - 1}",
        "{A: , repeat: =n}",
        "{A: , timeout: =go.x}",
        "{for_each: {in: =n, do: A}}",
        "{send: {event: Hit, to: nobody}}",
    ],
)
def test_a_bad_value_fails_its_node_on_its_line(rig, node):
    assert rig.node(f"\n  selector:\n    - {node}\n    - Y", on_error="fail").tick() == "Y = S"
    assert [diagnostic.location.line for diagnostic in rig.world.diagnostics] == [5]


def test_every_task_exits_though_each_exit_raises(rig):
    rig.hooks = {"!A": explode, "!B": explode}
    rig.node("{parallel: [A, B, C]}").tick()
    with pytest.raises(treeai.RunError, match="boom"):
        rig.world.remove(rig.npc)
    assert (rig.taken(), rig.world.actors, len(rig.world.diagnostics)) == ("!A !B !C", [], 2)


@pytest.mark.parametrize("on_error", ["raise", "fail"])
def test_ctrl_c_is_not_swallowed_and_leaves_no_task_entered(rig, on_error):
    def interrupt(ctx):
        raise KeyboardInterrupt

    rig.hooks["B"] = interrupt
    with pytest.raises(KeyboardInterrupt):
        rig.node("{parallel: [A, B]}", on_error=on_error).tick()
    assert rig.taken() == "+A A +B B !B !A"


STOPS = {
    "remove": lambda ctx: ctx.world.remove(ctx.actor),
    "close": lambda ctx: ctx.world.close(),
    "restart": lambda ctx: ctx.actor.brain.restart(),
}


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize(
    ("call", "log"),
    [("+B", "+A A +B !B !A"), ("B", "+A A +B B -B !A"), ("-B", "+A A +B B -B !A"), ("X", "+A A +B B -B X !A")],
)
def test_a_task_may_stop_its_own_brain(rig, stop, call, log):
    rig.hooks[call] = STOPS[stop]
    assert rig.node("{parallel: [A, {sequence: [B, X, Y]}, C]}", B="S").tick() == f"{log} = I"


@pytest.mark.parametrize(
    "root",
    [
        "{selector: [{A: , while: go}, X]}",
        "{selector: [{reactive_sequence: [{condition: go}, A]}, X]}",
        "{reactive_selector: [{B: , if: not go}, A]}",
        "{parallel: [{reactive_selector: [{Succeed: , if: not go, repeat: 2}, A]}, {X: , repeat: forever}]}",
    ],
)
def test_nothing_runs_after_an_exit_removes_its_actor(rig, root):
    rig.hooks["!A"] = STOPS["remove"]
    rig.node(root).tick()
    assert rig.tick(go=False) == "!A = I"


@pytest.mark.parametrize("call", ["+A", "A", "-A"])
def test_an_actor_spawned_by_a_task_first_thinks_in_the_next_tick(rig, call):
    rig.hooks[call] = lambda ctx: ctx.world.actor("new") or ctx.world.spawn("new", brain="other")
    rig.node("A", more="---\n{behavior_tree: other, root: X}", A="S")
    assert rig.ticks(2) == "+A A -A = S | +A A -A X = S"


def test_an_actor_removed_by_another_exits_at_once_and_does_not_tick(rig):
    rig.node("X", more="---\n{behavior_tree: other, root: B}").world.spawn("victim", brain="other")
    rig.tick()
    rig.hooks["X"] = lambda ctx: ctx.world.remove("victim")
    assert rig.tick() == "X !B = S"


def test_an_exit_may_spawn_while_the_world_closes(rig):
    rig.hooks["!A"] = lambda ctx: ctx.world.spawn("loot", brain="main")
    rig.node("A").tick()
    rig.world.close()
    assert (rig.taken(), rig.world.actors) == ("!A", [])


def test_a_task_cannot_tick_the_world(rig):
    rig.hooks["X"] = lambda ctx: ctx.world.tick(1)
    with pytest.raises(treeai.RunError, match="inside a task"):
        rig.node("X").tick()


SQUAD = """
state_tree: main
tasks:
  - RunTacticalAssignmentPlan:
      inline_plan: {batches: [{intent: Engage}]}
      assignee_sources: [{Actors: {team: blue}}]
      target_sources: [Context]
  - A
---
{command: attack, target: actor}
---
{unit: soldier, intents: {Engage: attack}}
"""


@pytest.mark.parametrize("on_error", ["raise", "fail"])
def test_an_error_beside_a_plan_leaves_no_claim(rig, on_error):
    world = rig.start(SQUAD, on_error=on_error, A="RE").world
    soldier = world.spawn(unit="soldier", team="blue")
    rig.tick()
    assert world.tactics.claims(rig.npc) == 1
    with suppress(treeai.RunError):
        rig.tick()
    assert (world.tactics.claims(rig.npc), world.tactics.sessions, soldier.order) == (0, [], None)


@pytest.mark.parametrize("task", "AX")
def test_a_task_that_removes_its_actor_is_in_the_trace(rig, task):
    rig.hooks[task], happenings = STOPS["remove"], []
    probe_of(rig.node(f"{{sequence: [{task}, Y]}}", A="S").world).attach(happenings.append, Detail.VISITS)
    rig.tick()
    assert [(visit.node.kind, visit.status) for visit in happenings[-1].brains[rig.npc]] == [(task, Status.SUCCESS)]
