"""Capacities that are worked out, counted apart, and agreed between sessions."""

from math import inf

import pytest

from tests.systems.tactics.kit import ENGAGE, enemy, orders, restored, soldier, start

pytestmark = pytest.mark.usefixtures("path")
ANYONE = [{"Actors": {"where": "candidate.unit"}}]
ORC = [{"Targets": [{"actor": "orc"}]}]


def under(make, keys):
    return make(f"{{capacity_policy: own, {keys}}}", policy="own")


@pytest.mark.parametrize("form", ["max_assignees_per_target: =target.room", "rules: [{capacity: =target.room}]"])
@pytest.mark.parametrize(
    ("room", "taken"), [(2, 2), (2.9, 2), (0.9, 0), (-4, 0), (-inf, 0), (inf, 3), ("unlimited", 3), ("blocked", 0)]
)
def test_a_capacity_is_worked_out_for_each_target(make, form, room, taken):
    world = under(make, form)
    for id in "abc":
        soldier(world, id)
    enemy(world, "orc", properties={"room": room})
    start(world)
    assert (world.tactics.claims("orc"), list(world.diagnostics)) == (taken, [])


def test_a_target_whose_capacity_fails_is_blocked_with_a_warning(make):
    world = under(make, "max_assignees_per_target: =target.room")
    soldier(world, "a"), enemy(world, "orc")
    assert start(world).evaluation.why("a").reason == "orc is blocked"
    assert "max_assignees_per_target failed, so orc counts as blocked" in world.diagnostics[0].message


@pytest.mark.parametrize("allocator", ["GreedyWithCapacity", "Optimal", "Careful"])
def test_each_team_in_one_batch_has_its_own_room(make, registry, allocator):
    @registry.allocator
    def careful(problem):
        used = []
        for candidate in sorted(problem.candidates, key=lambda candidate: -candidate.score):
            place = problem.physical(candidate.target, candidate.unit)
            if used.count(place) < problem.room(candidate.target, candidate.unit):
                used.append(place)
                yield candidate

    world = under(make, "max_assignees_per_target: 1, per: [team]")
    for x, team in enumerate(["blue", "blue", "green", "green"]):
        soldier(world, f"{team}{x}", x, team=team)
    enemy(world, "orc")
    session = start(world, ENGAGE | {"allocator": allocator}, units=ANYONE, targets=ORC)
    world.tick(1)
    assert [(r.unit.id, r.kind) for r in session.evaluation.records] == [("blue0", "kept"), ("green2", "kept")]
    assert session.evaluation.why("green3").reason == "orc is full for team green (1 of 1)"
    assert world.tactics.claims("orc") == 2
    shares = [(entry["share"], entry["taken"]) for entry in session.evaluation.to_dict()["capacity"]]
    assert shares == [("team blue", 1), ("team green", 1)]


@pytest.mark.parametrize(("per", "taken"), [("[]", 1), ("[intent]", 2), ("[team]", 1), ("[team, intent]", 2)])
def test_intents_are_counted_apart_across_sessions_and_saves(make, per, taken):
    policy = f"{{capacity_policy: own, max_assignees_per_target: 1, per: {per}}}"
    world = make(f"{policy}\n---\n{{unit: any, properties: {{health: 1}}, intents: {{Intent: attack}}}}", policy="own")
    enemy(world, "orc")
    for squad, intent in [("one", "Intent.Bite"), ("two", "Intent.Claw"), ("three", "intent.bite")]:
        world.spawn(squad, team="blue", squad=squad)
        soldier(world, None, unit="any", squad=squad)
        world = restored(world)
        start(world, {"intent": intent}, context=squad)
    assert world.tactics.claims("orc") == taken


def test_a_python_policy_counts_teams_apart(make, registry):
    registry.capacity_policy(lambda ctx, target: 1, name="one", per=["team"])
    world = make(policy="one")
    soldier(world, "a"), soldier(world, "b"), soldier(world, "c", team="green"), enemy(world, "orc")
    start(world, targets=ORC)
    assert list(orders(world)) == ["a", "c"]


def test_the_smallest_capacity_that_a_holder_found_holds_for_every_session(make):
    world = under(make, "rules: [{if: \"has_tag(target, 'Narrow')\", capacity: 1}]")
    soldier(world, "a"), soldier(world, "b", squad="beta"), enemy(world, "orc")
    world.spawn("other", team="blue", squad="beta")
    first = start(world, targets=[{"Targets": [{"actor": "orc", "tags": ["Narrow"]}]}])
    second = start(world, context="other")
    assert second.evaluation.why("b").reason.startswith("orc is full (1 of 1, 1 held by squad alpha")
    again = restored(world)
    again.tactics.session("other").evaluate()
    assert orders(again) == {"a": "attack orc"}
    first.close()
    second.evaluate()
    assert orders(world) == {"b": "attack orc"}


def test_a_sessions_own_earlier_finding_does_not_bind_it(make):
    world = under(make, "max_assignees_per_target: =target.room")
    soldier(world, "a"), soldier(world, "b", squad="beta"), soldier(world, "c", squad="beta")
    world.spawn("other", team="blue", squad="beta")
    orc = enemy(world, "orc", properties={"room": 2})
    start(world), start(world, context="other")
    orc.room = 3
    world.tick(1), world.tick(1)
    assert world.tactics.claims(orc) == 3
