import pytest

import treeai
from tests.systems.tactics.kit import ENGAGE, HOLD, enemy, orders, records, soldier, start
from treeai import Status


def two_on_two(world):
    soldier(world, "a", 0), soldier(world, "b", 1), enemy(world, "orc", 2), enemy(world, "imp", 5)
    return world


def test_a_source_class_is_validated_then_ticked_and_gathered_once_an_evaluation(make, registry):
    calls = []

    @registry.source
    class Spy(treeai.Source):
        wanted: str

        def validate(self, ctx):
            calls.append("validate")
            if ctx.world.actor(self.wanted) is None:
                raise ValueError("nobody to spy on")

        def tick(self, ctx):
            calls.append("tick")

        def gather(self, ctx):
            calls.append("gather")
            return [ctx.world.actor(self.wanted)]

    world = two_on_two(make())
    start(world, ENGAGE, ENGAGE, targets=[{"Spy": {"wanted": "imp"}}])
    world.tick(0.5)
    assert (calls, orders(world)) == (
        ["validate", "tick", "validate", "gather", "tick"],
        {"a": "attack imp", "b": "attack imp"},
    )
    with pytest.raises(treeai.Error, match=r"Spy .* is invalid: nobody to spy on"):
        start(world, context="a", targets=[{"Spy": {"wanted": "ghost"}}])


def test_a_generator_that_raises_halfway_gives_nothing(make, registry):
    @registry.source
    def flaky(ctx):
        yield ctx.world.actor("orc")
        raise RuntimeError("lost contact")

    world = two_on_two(make())
    assert start(world, targets=["Flaky"]).assignments == {}
    assert "lost contact" in world.diagnostics[0].message


def test_a_filter_takes_parameters(make, registry):
    @registry.filter
    def east_of(ctx, candidate, x: float) -> bool:
        return candidate.position.x > x

    world = two_on_two(make())
    start(world, ENGAGE | {"assignee_filters": [{"EastOf": {"x": 0}}], "target_filters": [{"EastOf": {"x": 3}}]})
    assert orders(world) == {"b": "attack imp"}


def test_a_python_command_judges_scores_and_acts(make, registry, path):
    @registry.command
    class Snipe(treeai.Command):
        def can_obey(self, unit, variant):
            return unit.id != "tired"

        def valid_target(self, unit, target, variant):
            return target.id != "king"

        def score(self, unit, target, variant):
            return treeai.distance(unit, target)

        def tick(self, ctx):
            ctx.blackboard["target"].actor.hit = True
            return Status.SUCCESS

    world = make("{unit: sniper, intents: {Intent.Engage: snipe}}")
    soldier(world, "a", unit="sniper"), soldier(world, "tired", unit="sniper")
    enemy(world, "orc", 1), enemy(world, "imp", 5), enemy(world, "king", 9)
    stop = start(world).evaluation.why("tired")
    world.tick(0)
    assert [actor.id for actor in world.actors if hasattr(actor, "hit")] == ["imp"]
    assert "Snipe.can_obey" in stop.reason
    assert stop.location.file == __file__


def test_a_python_policy_that_fails_blocks_the_target(make, registry):
    registry.capacity_policy(lambda ctx, target: {"imp": 1}[target.id], name="picky")
    world = two_on_two(make(policy="picky"))
    start(world)
    assert orders(world) == {"b": "attack imp"}
    assert "orc counts as blocked" in world.diagnostics[0].message


def test_an_allocator_sees_candidates_and_room(make, registry, path):
    seen = []

    @registry.allocator
    def worst(problem, most: int = 1):
        seen.extend((c.unit.id, c.target.id, c.score, problem.room(c.target)) for c in problem.candidates)
        return sorted(problem.candidates, key=lambda candidate: candidate.score)[:most]

    world = two_on_two(make(policy="single"))
    session = start(world, ENGAGE | {"allocator": "Worst"})
    assert seen == [("a", "orc", -2, 1), ("a", "imp", -5, 1), ("b", "orc", -1, 1), ("b", "imp", -4, 1)]
    assert (orders(world), session.evaluation.why("b").stage) == ({"a": "attack imp"}, "capacity")


@pytest.mark.parametrize(
    ("picks", "failed", "reason"),
    [
        ([("a", "imp")], "a", "picked already"),
        ([("b", "orc")], "b", "orc is full"),
        ([("b", "lead")], "b", "not a candidate"),
        ([("b", None)], "b", "not a candidate"),
        ([("imp", "orc")], "imp", "not a candidate"),
    ],
)
def test_a_wrong_pick_fails_and_corrupts_nothing(make, registry, path, picks, failed, reason):
    def wrong(problem):
        return [(world.actor(unit), target and world.actor(target)) for unit, target in [("a", "orc"), *picks]]

    registry.allocator(wrong)
    world = two_on_two(make(policy="single"))
    session = start(world, ENGAGE | {"allocator": "Wrong"})
    assert sorted(records(session)) == sorted([("a", "new"), (failed, "failed")])
    assert any(reason in record.reason for record in session.evaluation.records)
    assert (orders(world), world.tactics.claims("orc"), world.tactics.claims("imp")) == ({"a": "attack orc"}, 1, 0)


@pytest.mark.parametrize("result", [None, 3, [3], [("a", "orc")], ["ab"]])
def test_an_allocator_that_returns_nonsense_leaves_its_units_to_the_next_batch(make, registry, result):
    registry.allocator(lambda problem: result, name="Broken")
    world = two_on_two(make())
    start(world, ENGAGE | {"allocator": "Broken"}, HOLD)
    assert (orders(world), len(world.diagnostics)) == ({"a": "hold", "b": "hold"}, 1)


def test_a_filter_that_forgets_to_return_is_reported(make, registry):
    registry.filter(lambda ctx, candidate: None, name="Forgetful")
    world = two_on_two(make())
    start(world, {**ENGAGE, "target_filters": ["Forgetful"]})
    assert "`return` missing" in world.diagnostics[0].message


def test_a_target_with_a_bad_source_tag_fails_only_its_source(make, registry):
    registry.source(lambda ctx: [treeai.Target(ctx.actor, source_tag=3)], name="Odd")
    world = two_on_two(make())
    start(world, targets=["Odd"])
    assert "a source tag is text" in world.diagnostics[0].message


def test_an_allocator_may_ask_of_an_actors_room_and_its_crash_is_the_reason(make, registry):
    rooms = []

    @registry.allocator
    def curious(problem):
        rooms.extend(problem.room(actor) for actor in (world.actor("orc"), world.actor("lead")))

    world = two_on_two(make(policy="single"))
    session = start(world, {**ENGAGE, "allocator": "Curious"})
    assert rooms == [1]
    assert "lead is not among the batch's targets" in session.evaluation.why("a").reason
