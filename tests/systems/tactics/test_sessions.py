import logging

import pytest

import treeai
from tests.systems.tactics.kit import ENGAGE, HOLD, MOVE, enemy, orders, records, soldier, start
from treeai import Status
from treeai._world.world import probe_of

COMMANDER = """
state_tree: commander
blackboard: {count: 0, assigned: 0, result: null}
states:
  - name: Fight
    tasks:
      - RunTacticalAssignmentPlan:
          inline_plan: {reevaluation_interval: 1s, batches: [{intent: Intent.Engage}]}
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: other}}]
          replan_count: count
          assignment_count: assigned
          last_update_result: result
"""

TRAP = "{unit: trap, commands: [spring, attack, hold], properties: {health: 1}, intents: {Intent.Engage: attack}}"


@pytest.fixture
def trap(registry):
    """Spawns a unit that calls `action` when its order is replaced, as it is in the middle of a commit."""

    @registry.command
    class Spring(treeai.Command):
        target_type = "none"

        def exit(self, ctx, outcome):
            ctx.actor.action()

    def trap(world, action):
        unit = soldier(world, "trap", unit="trap")
        unit.action = action
        world.give_order(unit, "spring")
        world.tick(0)

    return trap


def test_an_assignment_is_new_then_kept_then_reissued_then_stale(make):
    world = make()
    a, orc = soldier(world, "a"), enemy(world, "orc", 5)
    session = start(world)
    first, kinds = a.order, records(session)
    for change in (
        list,
        lambda: world.give_order(a, "hold"),
        lambda: enemy(world, "imp", 1),
        lambda: a.__setattr__("health", 0),
    ):
        change()
        world.tick(1)
        kinds += records(session)
        assert (a.order is first) == (len(kinds) == 2)
    assert [kind for _, kind in kinds] == ["new", "kept", "reissued", "reissued", "stale"]
    assert (a.order, world.tactics.claims(orc), world.tactics.claims("imp")) == (None, 0, 0)


def test_a_location_that_moves_within_its_cell_is_reissued(make):
    world = make()
    soldier(world, "a")
    world.shared["spot"] = [1.1, 1.1]
    session = start(world, MOVE, targets=[{"From": "=shared.spot"}])
    world.shared["spot"] = [1.2, 1.1]
    world.tick(1)
    assert (records(session), world.tactics.claims((1.9, 1))) == ([("a", "reissued")], 1)


def test_it_evaluates_when_the_interval_has_passed_since_the_last_time_or_on_request(make):
    world = make()
    session, times = start(world), []
    for tick in range(1, 9):
        if tick == 3:
            session.request_replan()
        world.tick(0.5)
        times.append(session.evaluation.time)
    assert sorted(set(times)) == [0, 1, 1.5, 2.5, 3.5]


def test_closing_cancels_only_the_orders_that_are_still_its_own(make):
    world = make()
    soldier(world, "a"), soldier(world, "b"), enemy(world, "orc")
    session = start(world)
    world.give_order("b", "attack", "orc")
    session.close()
    assert (orders(world), world.tactics.claims("orc"), world.tactics.sessions) == ({"b": "attack orc"}, 0, [])


def test_a_second_session_of_one_context_is_an_error_that_names_both(make):
    world = make("{plan: one, batches: [{intent: Intent.Hold}]}\n---\n{plan: two, batches: [{intent: Intent.Hold}]}")
    world.tactics.open("lead", "one", assignee_sources=["SquadMembers"])
    with pytest.raises(treeai.Error, match=r"'two'.*'one'"):
        world.tactics.open("lead", "two", assignee_sources=["SquadMembers"])


def test_the_task_writes_its_outputs_and_sends_an_event_when_having_assignments_changes(make, engine):
    world = make(COMMANDER, engine=engine)
    events = []
    probe_of(world).attach(lambda happening: hasattr(happening, "event") and events.append(happening.event.tag))
    board = world.spawn("boss", brain="commander", team="blue", squad="alpha").brain.blackboard
    soldier(world, "a")
    seen = []
    for change in (list, lambda: enemy(world, "orc"), list, lambda: world.remove("orc")):
        change()
        world.tick(1)
        seen.append(tuple(board.values()))
    assert seen == [(1, 0, "empty"), (2, 1, "assigned"), (3, 1, "assigned"), (4, 0, "empty")]
    assert events == ["Tactics.Unavailable", "Tactics.Available", "Tactics.Unavailable"]


def test_removing_the_context_closes_its_session(make, engine):
    world = make(COMMANDER, engine=engine)
    boss = world.spawn("boss", brain="commander", team="blue", squad="alpha")
    soldier(world, "a"), enemy(world, "orc")
    world.tick(1)
    assert (boss.brain.status, orders(world)) == (Status.RUNNING, {"a": "attack orc"})
    world.remove(boss)
    assert (orders(world), world.tactics.claims("orc"), world.tactics.sessions) == ({}, 0, [])


def test_an_evaluation_asked_for_during_another_is_deferred_to_the_next_tick(make, trap):
    world, results = make(TRAP), []
    world.spawn("other", team="blue", squad="bravo")
    second = start(world, context="other", interval=100)
    soldier(world, "b", squad="bravo"), enemy(world, "orc")
    trap(world, lambda: results.append(second.evaluate()))
    start(world)
    assert (results, orders(world)) == (["deferred"], {"trap": "attack orc"})
    world.tick(0.1)
    assert records(second) == [("b", "new")]


def test_a_session_stopped_during_its_commit_stops_when_the_commit_ends(make, trap):
    world = make(TRAP)
    trap(world, lambda: world.tactics.session("lead").close())
    soldier(world, "b", 9), enemy(world, "orc")
    assert start(world).closed
    assert (orders(world), world.tactics.claims("orc"), world.tactics.sessions) == ({}, 0, [])


def test_a_commit_that_is_refused_fails_and_holds_no_claim(make, trap):
    world = make(TRAP)
    trap(world, lambda: world.give_order("b", "hold", locked=True))
    soldier(world, "b", 9), enemy(world, "orc")
    session = start(world)
    assert (records(session), world.tactics.claims("orc")) == ([("trap", "new"), ("b", "failed")], 1)
    assert session.evaluation.why("b").stage == "commit"


def test_earlier_batches_choose_first_and_later_ones_get_what_is_left(make, path):
    world = make(policy="single")
    (
        soldier(world, "a", 1),
        soldier(world, "b", 2),
        soldier(world, "c", 3),
        enemy(world, "orc", 4),
        enemy(world, "imp", 9),
    )
    start(world, ENGAGE | {"max_assignments": 1}, ENGAGE, HOLD)
    assert orders(world) == {"c": "attack orc", "b": "attack imp", "a": "hold"}


@pytest.mark.parametrize(("bonus", "order"), [(0, "attack imp"), (1, "attack orc")])
def test_the_keep_bonus_holds_a_unit_to_its_target(make, path, bonus, order):
    world = make()
    soldier(world, "a"), enemy(world, "orc", 5)
    start(world, ENGAGE | {"keep_bonus": bonus})
    enemy(world, "imp", 4)
    world.tick(1)
    assert orders(world) == {"a": order}


def test_other_sessions_claims_count_and_their_units_are_not_taken(make):
    world = make(policy="single")
    soldier(world, "b", 9, squad="bravo"), soldier(world, "a"), enemy(world, "orc")
    first = start(world, context=world.spawn("other", team="blue", squad="bravo"))
    second = start(world, units=[{"Actors": {"team": "same"}}])
    assert second.evaluation.explain("a") == "a is idle: orc is full (1 of 1, 1 held by squad bravo), army.yaml:25"
    assert "belongs to the session of other" in second.evaluation.why("b").reason
    world.tick(1)
    assert records(first) == [("b", "kept")]
    first.close()
    world.tick(1)
    assert orders(world) == {"a": "attack orc"}


RULES = """
capacity_policy: rules
max_assignees_per_target: 2
location_grid: 2
rules:
  - {if: "has_tag(target, 'Shut')", capacity: blocked}
  - {if: "has_tag(target, 'Open')", capacity: unlimited}
  - {if: "has_tag(target, 'One')", capacity: 1}
"""


@pytest.mark.parametrize(
    ("listed", "assigned"),
    [
        ([{"position": [0, 0]}], 2),
        ([{"position": [0, 0], "tags": ["Open"]}], 5),
        ([{"position": [0, 0], "tags": ["Open", "Shut"]}], 0),
        ([{"position": [0, 0]}, {"position": [1.9, 1.9], "source_tag": "Other"}], 2),
        ([{"position": [0, 0]}, {"position": [-0.1, 0]}], 4),
        ([{"position": [0, 0]}, {"position": [0, 0, 0]}], 2),
        ([{"position": [0, 0]}, {"position": [0, 0, 2]}], 4),
        ([{"position": [0, 0], "tags": ["Open"]}, {"position": [1, 1], "tags": ["One"]}], 1),
        ([{"position": [0, 0], "tags": ["Open"]}, {"position": [0, 0], "tags": ["One"]}], 1),
        ([{"actor": "lead", "position": [0, 0]}, {"actor": "lead", "position": [9, 9]}], 2),
    ],
)
def test_capacity_belongs_to_an_actor_or_a_grid_cell_and_the_smallest_holds(make, path, listed, assigned):
    world = make(RULES, policy="rules")
    for id in "abcde":
        soldier(world, id)
    assert len(start(world, MOVE, targets=[{"Targets": listed}]).assignments) == assigned


@pytest.mark.parametrize(
    ("batches", "keys", "stage", "words"),
    [
        ([ENGAGE], {"squad": "bravo"}, "source", "no assignee source of lead gives it"),
        ([ENGAGE | {"assignee_filters": [{"where": "unit.health > 20"}]}], {}, "filter", "unit.health is 10"),
        ([ENGAGE | {"target_filters": [{"Tags": {"any": ["Boss"]}}]}], {}, "filter", "none passes Tags"),
        ([{"intent": "Intent.Heal"}], {}, "resolver", "no mapping for Intent.Heal"),
        ([ENGAGE], {"properties": {"health": 0}}, "command", "unit.health is 0"),
        ([ENGAGE], {"team": "red"}, "command", "target.team is 'red'"),
        ([MOVE], {}, "command", "takes a location"),
        ([ENGAGE | {"score_adjustment": "1e308 * 10 * 0"}], {}, "command", "gives no number"),
        ([HOLD | {"score_adjustment": "1e308 * 10 * 0"}], {}, "command", "gives no number"),
        ([MOVE, ENGAGE | {"max_assignments": 0}, {"intent": "Heal"}], {}, "capacity", "max_assignments of 0"),
    ],
)
def test_an_idle_unit_has_the_furthest_stage_that_it_reached_and_the_rule(make, path, batches, keys, stage, words):
    world = make()
    enemy(world, "orc"), soldier(world, "a", **keys)
    stop = start(world, *batches, targets=[{"Actors": {"team": "red"}, "source_tag": "Enemy"}]).evaluation.why("a")
    assert (stop.stage, words in stop.reason, stop.location is not None) == (stage, True, True), stop


def test_a_unit_that_needs_a_target_stops_at_the_source_when_there_is_none(make):
    world = make()
    soldier(world, "a")
    assert start(world).evaluation.why("a").stage == "source"


def test_the_logger_reports_sessions_evaluations_commits_and_at_debug_level_items(make, caplog):
    world = make()
    soldier(world, "a"), enemy(world, "orc")
    with caplog.at_level(logging.DEBUG, "treeai.tactics"):
        start(world).close()
    expected = [
        "INFO opened",
        "DEBUG [a]",
        "DEBUG [orc]",
        "INFO 1 new",
        "INFO committed a to attack orc",
        "INFO closed",
    ]
    for record, line in zip(caplog.records, expected, strict=True):
        level, words = line.split(" ", 1)
        assert (record.name, record.levelname, words in record.getMessage()) == ("treeai.tactics", level, True)
