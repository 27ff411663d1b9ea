"""What a game does to one actor costs the same in any size of world, and a reload costs what its edit needs."""

import pytest

import treeai
from tests.world.counting import lines_run

ASSETS = """
state_tree: captain
states:
  - name: Lead
    tasks:
      - RunTacticalAssignmentPlan: {plan: follow, assignee_sources: [SquadMembers], target_sources: [Context]}
    transitions: [{event: Halt, to: Rest}]
  - {name: Rest}
---
{plan: follow, batches: [{intent: Follow}]}
---
{command: follow, target: actor, run: {wait: 9}}
---
{unit: soldier, tags: [Role], intents: {Follow: follow}}
---
{behavior_tree: loner, root: {sequence: [{wait: 9}, {log: first}]}}
"""

CHORES = {
    "spawn": lambda world: (world.spawn(brain="captain", squad="new"), world.spawn(unit="soldier", side="left")),
    "remove": lambda world: (world.remove("soldier0"), world.remove("captain1")),
    "pause": lambda world: [act(id) for act in (world.pause, world.resume) for id in ("soldier0", "captain0")],
    "send": lambda world: world.send("captain0", "Halt"),
    "swap": lambda world: [setattr(world.actor("captain0"), "brain", name) for name in ("loner", None, "captain")],
}


def army(assets, squads):
    world = treeai.World(assets)
    for number in range(squads):
        world.spawn(f"captain{number}", brain="captain", squad=str(number), side="left")
        world.spawn(f"soldier{number}", unit="soldier", squad=str(number), side="left")
    world.spawn("loner", brain="loner")
    world.tick(0)
    world.tick(0.1)
    assert world.actor("soldier0").order
    return world


@pytest.mark.parametrize("name", CHORES)
def test_a_chore_does_not_grow_with_the_world(load, name):
    def lines(squads):
        world = army(load(ASSETS), squads)
        return lines_run(lambda: CHORES[name](world))

    lines(2)  # which fills caches
    assert lines(60) == lines(3)


def test_a_reload_looks_for_what_must_stop_only_in_the_trees_that_were_edited(load, monkeypatch):
    world = army(load(ASSETS), 3)
    pruned = set()
    monkeypatch.setattr(
        "treeai._behavior.saves_and_edits.patching._prune", lambda runner, *_: pruned.add(runner.ctx.actor.id)
    )
    assert world.reload(load(ASSETS.replace("log: first", "log: second"))) == []
    assert pruned == {"loner"}
