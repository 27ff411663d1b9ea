"""Who outranks whom: players, plans and queues."""

import pytest

import treeai
from tests.systems.tactics.kit import ENGAGE, HOLD, enemy, orders, records, restored, soldier, start

SWINGER = """
{command: swing, target: none, run: {wait: 2s, uninterruptible: true, repeat: forever}}
---
{unit: brute, commands: [swing, go, hold]}
"""


def queue_of(world, unit):
    return [str(order) for order in world.queued_orders(unit)]


def test_an_order_is_replaced_only_by_one_of_at_least_its_priority(make):
    world = make()
    a = soldier(world, "a")
    world.give_order(a, "go", (1, 1), priority=2)
    world = restored(world)
    assert start(world, HOLD).evaluation.why("a").reason == "its order 'go (1, 1)' has the higher priority 2"
    with pytest.raises(treeai.OrderError, match="higher priority 2"):
        world.give_order("a", "hold", priority=1)
    assert world.give_order("a", "hold", priority=2) is world.actor("a").order


@pytest.mark.parametrize("priority", ["1", None, True, float("nan")])
def test_a_priority_is_a_number(make, priority):
    world = make()
    with pytest.raises(ValueError, match="a priority is a number"):
        world.give_order(soldier(world, "a"), "hold", priority=priority)


@pytest.mark.parametrize(
    ("current", "priority", "starts"), [({}, 1, True), ({}, 0, False), ({}, -1, False), ({"locked": True}, 1, False)]
)
def test_a_queued_order_starts_at_once_if_it_outranks_the_current_one(make, current, priority, starts):
    world = make()
    a = soldier(world, "a")
    world.give_order(a, "hold", **current)
    assert (world.give_order(a, "go", (1, 1), queue=True, priority=priority) is a.order) == starts


def test_an_order_that_waits_for_a_swing_is_the_one_that_later_orders_must_outrank(make):
    world = make(SWINGER)
    a = soldier(world, "a", unit="brute")
    world.give_order(a, "swing")
    world.tick(0)
    world.give_order(a, "go", (1, 1), priority=1)
    world.give_order(a, "go", (2, 2), priority=1, queue=True)
    with pytest.raises(treeai.OrderError, match="higher priority"):
        world.give_order(a, "hold")
    world.tick(2)
    assert (orders(world), queue_of(world, a)) == ({"a": "go (1, 1)"}, ["go (2, 2)"])


def test_a_plan_does_not_replace_a_direct_order_that_others_wait_behind(make):
    world = make()
    a, _ = soldier(world, "a"), enemy(world, "orc")
    world.give_order(a, "hold")
    world.give_order(a, "go", (1, 1), queue=True)
    assert start(world).evaluation.why(a).reason == "the order 'go (1, 1)' waits in its queue"
    assert (orders(world), queue_of(world, a)) == ({"a": "hold"}, ["go (1, 1)"])


@pytest.mark.parametrize("allocator", ["GreedyWithCapacity", "Optimal"])
def test_the_queue_starts_in_place_of_a_plans_next_order_and_the_room_goes_to_another(make, path, allocator):
    world = make(policy="single")
    a, _ = soldier(world, "a"), soldier(world, "b", 5)
    session = start(world, ENGAGE | {"allocator": allocator}, HOLD)
    world.give_order(a, "go", (1, 1), queue=True)
    world.tick(1)
    assert orders(world) == {"a": "hold", "b": "hold"}
    enemy(world, "orc")
    world.tick(1)
    assert (orders(world), records(session)) == (
        {"a": "go (1, 1)", "b": "attack orc"},
        [("b", "reissued"), ("a", "stale")],
    )
    assert "waits in its queue, and starts in place of" in session.evaluation.why(a).reason


def test_a_unit_that_goes_to_its_queue_does_not_count_toward_a_minimum(make):
    world = make()
    a, _ = soldier(world, "a"), soldier(world, "b")
    start(world, ENGAGE | {"min_assignments": 2}, HOLD)
    world.give_order(a, "go", (1, 1), queue=True)
    enemy(world, "orc")
    world.tick(1)
    assert orders(world) == {"a": "hold", "b": "hold"}


def test_give_order_takes_a_priority(make):
    world = make("{behavior_tree: own, root: {GiveOrder: {command: hold, priority: 3}}}")
    a = soldier(world, "a", brain="own")
    world.tick(1)
    assert a.order.priority == 3
