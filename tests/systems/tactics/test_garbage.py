"""Sessions leave the garbage collector little to do."""

import gc

import pytest

from tests.systems.tactics.kit import ENGAGE, enemy, soldier, start

PLAN = """
plan: mixed
batches:
  - {intent: Intent.Engage, commit_for: 5, max_assignments: 2, assignee_filters: [where: unit.health > 5]}
  - {intent: Intent.Move, target_filters: [SourceTag: {allowed: [Place]}], max_assignments: 1}
---
behavior_tree: leader
root:
  repeat: forever
  selector:
    - timeout: 2.5
      RunTacticalAssignmentPlan:
        plan: mixed
        assignee_sources: [SquadMembers]
        target_sources:
          - Actors: {team: other}
          - {Formation: {}, source_tag: Place}
          - {Query: {generate: {Grid: {radius: 1}}, tests: [score: candidate.position.x]}, source_tag: Place}
    - wait: 1
"""


@pytest.fixture
def world(make, engine):
    world = make(PLAN, policy="single", engine=engine)
    for x in range(8):
        soldier(world, f"s{x}", x, properties={"health": 2 * x})
        enemy(world, f"e{x}", x)
    return world


def objects_in_cycles(action):
    action()
    while gc.collect():  # what earlier tests left can take several passes
        pass
    gc.disable()
    try:
        for _ in range(20):
            action()
        return gc.collect()
    finally:
        gc.enable()


def test_a_session_from_python_is_freed_as_it_closes(world):
    assert objects_in_cycles(lambda: start(world).close()) == 0


def test_a_session_from_a_tree_and_its_evaluations_are_freed_without_the_collector(world):
    world.actor("lead").brain = "leader"
    sessions = []

    def fight():
        for _ in range(5):
            world.tick(1)
            sessions.append(len(world.tactics.sessions))

    assert objects_in_cycles(fight) == 0
    assert set(sessions) == {0, 1}


def test_what_an_evaluation_keeps_does_not_grow_with_its_pairs(make):
    def kept(targets):
        world = make()
        for x in range(8):
            soldier(world, f"s{x}", x)
        for x in range(targets):
            enemy(world, f"e{x}", x)
        start(world, ENGAGE).close()
        gc.collect()
        before = len(gc.get_objects())
        session = start(world, ENGAGE)
        gc.collect()
        assert len(session.assignments) == 8
        return len(gc.get_objects()) - before

    assert kept(108) - kept(8) < 110  # a target for each


@pytest.mark.parametrize("engine", ["compiled"])
def test_a_unit_that_is_removed_in_mid_order_is_freed_without_the_collector(world):
    def live_and_die():
        unit = soldier(world, None, 0)
        world.give_order(unit, "attack", "e0")
        world.tick(1)
        assert unit.order
        world.remove(unit)

    assert objects_in_cycles(live_and_die) == 0


def test_no_collection_runs_within_a_tick(make, registry):
    seen = []
    registry.task(lambda ctx: seen.append(gc.isenabled()) or True, name="Look")
    world = make("{behavior_tree: looker, root: Look}")
    world.spawn(brain="looker")
    world.tick(1)
    assert (seen, gc.isenabled()) == ([False], True)
