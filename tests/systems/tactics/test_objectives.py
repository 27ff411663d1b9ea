"""A plan's parameters, and a batch's `if`, limits and commitment."""

import pytest

import treeai
from tests.systems.tactics.kit import ENEMIES, ENGAGE, HOLD, enemy, orders, records, restored, soldier, start

pytestmark = pytest.mark.usefixtures("path")
ALLOCATORS = pytest.mark.parametrize("allocator", [{}, {"allocator": "Optimal"}], ids=["greedy", "optimal"])
ANGRY = ENGAGE | {"assignee_filters": [{"where": "unit.angry"}]}
SWINGER = """
command: swing
target: actor
score: -distance(unit, target)
run: {wait: 2.5s, uninterruptible: true, repeat: forever}
---
{unit: brute, intents: {Intent.Engage: swing, Intent.Hold: hold}}
"""


def squad(world, count, **keys):
    return [soldier(world, id, x, **keys) for x, id in enumerate("abcdef"[:count])]


def test_a_batch_whose_if_fails_is_passed_over_and_says_what_it_saw(make):
    world = make()
    squad(world, 1)
    world.actor("lead").losses = 3
    stop = start(world, HOLD | {"if": "context.losses < 3"}).evaluation.why("a")
    assert stop.reason == (
        "the batch Intent.Hold is passed over, since its if does not hold: "
        "context.losses < 3, where context.losses is 3"
    )
    assert (stop.stage, orders(world)) == ("filter", {})


@pytest.mark.parametrize("key", ["if", "min_assignments", "max_assignments", "keep_bonus", "commit_for"])
def test_a_setting_that_fails_passes_its_batch_over_with_a_warning(make, key):
    world = make()
    squad(world, 1)
    enemy(world, "orc")
    start(world, ENGAGE | {key: "=context.missing"}, HOLD)
    assert orders(world) == {"a": "hold"}
    assert f"since its {key} failed" in world.diagnostics[0].message


@ALLOCATORS
def test_too_few_picks_leave_their_units_and_capacity_to_later_batches(make, allocator):
    world = make(policy="single")
    squad(world, 2)
    enemy(world, "orc")
    session = start(world, ENGAGE | allocator | {"name": "pair", "min_assignments": 2}, ENGAGE | {"name": "any"})
    assert [(record.unit.id, record.batch) for record in session.evaluation.records] == [("a", "any")]
    story = session.evaluation.explain("b")
    assert "the batch pair could have only 1 unit, and its min_assignments is 2" in story
    assert "In any: orc is full (1 of 1)" in story


@pytest.mark.parametrize(("most", "assigned"), [("=1.9", 1), ("=-1", 0), ("=null", 3), ("=1 + 1", 2)])
def test_a_computed_maximum_may_be_any_number(make, most, assigned):
    world = make()
    squad(world, 3)
    assert len(start(world, HOLD | {"max_assignments": most}).assignments) == assigned


def test_a_minimum_above_the_maximum_is_refused(make):
    with pytest.raises(treeai.AssetError, match="min_assignments of 3 can never be met"):
        start(make(), HOLD | {"min_assignments": 3, "max_assignments": 2})


@ALLOCATORS
def test_a_committed_unit_counts_toward_its_batch_before_any_other_is_picked(make, allocator):
    world = make()
    [a] = squad(world, 1)
    enemy(world, "orc", 9)
    session = start(world, ENGAGE | allocator | {"commit_for": "=2", "max_assignments": 1})
    order = a.order
    soldier(world, "near", 9)
    world.tick(1)
    assert (a.order, session.evaluation.explain("a")) == (
        order,
        "a keeps the order attack orc: it is committed until 2s",
    )
    assert "max_assignments of 1, with 1 unit kept from before" in session.evaluation.explain("near")
    world.tick(1)
    assert orders(world) == {"near": "attack orc"}


@pytest.mark.parametrize(
    "change",
    [
        lambda world: setattr(world.actor("lead"), "bold", False),
        lambda world: setattr(world.actor("a"), "angry", False),
        lambda world: setattr(world.actor("a"), "health", 0),
        lambda world: setattr(world.actor("orc"), "team", "blue"),
        lambda world: world.remove("orc"),
    ],
    ids=["if", "filter", "can_obey", "source", "order"],
)
def test_a_commitment_ends_early_once_its_batch_could_not_make_it_again(make, change):
    world = make()
    squad(world, 1, properties={"angry": True})
    enemy(world, "orc")
    world.actor("lead").bold = True
    start(world, ANGRY | {"if": "context.bold", "commit_for": 60}, HOLD)
    change(world)
    world.tick(1)
    assert orders(world) == {"a": "hold"}


def test_committed_units_stay_past_a_capacity_and_a_minimum_that_restrict_the_others(make):
    world = make("{capacity_policy: own, max_assignees_per_target: =target.room}", policy="own")
    squad(world, 2)
    orc = enemy(world, "orc", properties={"room": 2})
    session = start(world, ENGAGE | {"commit_for": 60, "min_assignments": "=1 + time * 9"})
    orc.room = 1
    soldier(world, "c")
    world.tick(1)
    assert (records(session), world.tactics.claims(orc)) == ([("a", "kept"), ("b", "kept")], 2)


def test_a_commitment_survives_a_save_and_stands_still_while_its_context_is_paused(make):
    world = make()
    squad(world, 1, properties={"angry": False})
    enemy(world, "orc")
    start(world, ANGRY, HOLD | {"commit_for": 2.5})
    world.actor("a").angry = True
    world.pause("lead")
    world.tick(10)
    world.resume("lead")
    world = restored(world)
    seen = []
    for _ in range(3):
        world.tick(1)
        seen.append(orders(world)["a"])
    assert seen == ["hold", "hold", "attack orc"]


def test_a_unit_in_mid_swing_is_kept_and_counts_toward_its_batch(make):
    world = make(SWINGER)
    squad(world, 1, unit="brute")
    enemy(world, "orc", 9)
    session = start(world, ENGAGE | {"max_assignments": 1})
    world.tick(0)
    soldier(world, "near", 9)
    world.tick(1)
    [record] = session.evaluation.records
    assert (record.kind, record.batch, "uninterruptible" in record.reason) == ("kept", "Intent.Engage", True)
    assert orders(world) == {"a": "swing orc"}


@pytest.mark.parametrize(("replans", "expected"), [(True, {"a": "attack imp"}), (False, {})])
def test_a_plan_may_evaluate_in_the_tick_after_an_order_fails(make, replans, expected):
    world = make()
    squad(world, 1)
    enemy(world, "orc"), enemy(world, "imp", 5)
    plan = {"reevaluation_interval": 60, "replan_on_order_end": replans, "batches": [ENGAGE]}
    world.tactics.open("lead", plan, assignee_sources=["SquadMembers"], target_sources=ENEMIES)
    world.remove("orc")
    world.tick(0.1)
    assert orders(world) == expected


PLAN = "{plan: some, blackboard: {most: 1}, batches: [{intent: Intent.Hold, max_assignments: =most}]}\n---\n"


def leader(task):
    run = f"{{RunTacticalAssignmentPlan: {{assignee_sources: [SquadMembers], {task}}}}}"
    return f"{PLAN}{{behavior_tree: boss, blackboard: {{n: 2}}, root: {run}}}"


@pytest.mark.parametrize(
    "plan",
    [
        "plan: some",
        "plan: \"='some'\"",
        "inline_plan: {blackboard: {most: 1}, batches: [{intent: Intent.Hold, max_assignments: '=min(most, n)'}]}",
    ],
)
def test_with_is_worked_out_at_each_evaluation_and_its_keys_are_the_plans_own(make, plan):
    world = make(leader(f"{plan}, with: {{most: =n}}"))
    squad(world, 4)
    brain = world.spawn("boss", brain="boss", squad="alpha").brain
    world.tick(1)
    assert len(orders(world)) == 2
    brain.blackboard["n"] = 3
    world = restored(world)
    world.tick(1)
    assert (len(orders(world)), dict(world.actor("boss").brain.blackboard)) == (3, {"n": 3})


def test_a_value_that_fails_leaves_the_default(make):
    world = make(leader("plan: some, with: {most: =n + self.missing}"))
    squad(world, 4)
    world.spawn("boss", brain="boss", squad="alpha")
    world.tick(1)
    assert (len(orders(world)), "the plan's default holds" in world.diagnostics[0].message) == (1, True)


def test_a_key_that_the_plan_lacks_is_an_error(make):
    with pytest.raises(treeai.AssetError, match=r"unknown plan key 'mots'. Did you mean 'most'"):
        make(leader("plan: some, with: {mots: =n}"))


def test_python_gives_a_plan_its_values(make):
    world = make(PLAN.removesuffix("---\n"))
    squad(world, 4)
    with pytest.raises(treeai.Error, match="unknown plan key 'mots'"):
        world.tactics.open("lead", "some", assignee_sources=["SquadMembers"], blackboard={"mots": 3})
    session = world.tactics.open("lead", "some", assignee_sources=["SquadMembers"], blackboard={"most": 3})
    assert len(session.assignments) == 3


def test_an_idle_units_story_names_every_batch(make):
    world = make()
    squad(world, 1, properties={"angry": False})
    story = start(world, ANGRY | {"name": "rage"}, ENGAGE | {"name": "fight"}).evaluation.explain("a")
    assert "the batch rage takes only units for which unit.angry" in story
    assert "In fight: it needs a target, and the sources found none" in story
