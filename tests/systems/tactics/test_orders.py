import pytest

import treeai
from tests.systems.tactics.kit import enemy, orders, soldier
from treeai import OrderError, Status

WORKER = """
command: work
target: any
blackboard: {steps: 0}
run: {Work: {at: =target, style: =variant}}
---
unit: worker
commands: [work, hold]
"""


@pytest.fixture
def calls(registry):
    calls = []

    @registry.task
    class Work(treeai.Task):
        at: treeai.Target
        style: int

        def enter(self, ctx):
            calls.append(f"enter {ctx.actor} {self.at} {self.style}")

        def tick(self, ctx):
            ctx.blackboard["steps"] += 1
            return Status.RUNNING if ctx.blackboard["steps"] < 2 else self.style != 9

        def exit(self, ctx, outcome):
            calls.append(f"{outcome.value} {ctx.actor}")

    return calls


@pytest.mark.parametrize(
    ("unit", "command", "target", "refusal"),
    [
        ("lead", "hold", None, "no command system"),
        ("a", "attack", None, "takes an actor"),
        ("a", "attack", (1, 2), "takes an actor"),
        ("a", "go", "orc", "takes a location"),
        ("a", "hold", "orc", "takes no target"),
        ("a", "attack", "lead", "valid_target is false: .*target.team is 'blue'"),
        ("hurt", "attack", "orc", r"can_obey is false: unit.health > 0, where unit.health is 0 \(army.yaml:3\)"),
        ("a", "work", "orc", "not among the commands of 'soldier'"),
    ],
)
def test_a_refused_order_says_why_and_changes_nothing(make, calls, unit, command, target, refusal):
    world = make(WORKER)
    soldier(world, "a"), soldier(world, "hurt", properties={"health": 0}), enemy(world, "orc")
    world.give_order("a", "hold")
    with pytest.raises(OrderError, match=refusal):
        world.give_order(unit, command, target)
    assert orders(world) == {"a": "hold"}


@pytest.mark.parametrize(("command", "locked", "why"), [("hold", True, "locked"), ("ritual", False, "not cancelable")])
def test_a_locked_or_uncancelable_order_is_not_replaced_but_can_be_waited_for(make, command, locked, why):
    world = make()
    a = soldier(world, "a")
    first = world.give_order(a, command, locked=locked)
    with pytest.raises(OrderError, match=why):
        world.give_order(a, "go", (1, 1))
    second = world.give_order(a, "go", (1, 1), queue=True)
    assert (a.order, second.status, world.queued_orders(a)) == (first, None, [second])
    world.cancel_order(a)
    assert (a.order, first.status, second.status) == (second, Status.INTERRUPTED, Status.RUNNING)


def test_an_order_ends_with_its_run_and_the_next_starts_with_a_fresh_blackboard(make, calls, engine):
    world = make(WORKER, engine=engine)
    w = world.spawn("w", unit="worker")
    first, second = world.give_order(w, "work", (1, 2)), world.give_order(w, "work", "lead", variant=9, queue=True)
    for _ in range(3):
        world.tick(1)
    assert (first.status, second.status) == (Status.SUCCESS, Status.RUNNING)
    world.tick(1)
    assert (second.status, w.order) == (Status.FAILURE, None)
    assert calls == ["enter w (1, 2) 0", "success w", "enter w lead 9", "failure w"]


def test_replacing_an_order_interrupts_its_tasks_at_once(make, calls, engine):
    world = make(WORKER, engine=engine)
    w = world.spawn("w", unit="worker")
    first = world.give_order(w, "work", (1, 2))
    world.tick(1)
    world.give_order(w, "work", (3, 4))
    assert (first.status, calls[-1]) == (Status.INTERRUPTED, "interrupted w")
    world.tick(1)
    assert calls[-1] == "enter w (3, 4) 0"


def test_orders_aimed_at_a_removed_actor_fail_whether_current_or_queued(make):
    world = make()
    a, orc = soldier(world, "a"), enemy(world, "orc")
    given = [world.give_order(a, *order, queue=True) for order in (("attack", orc), ("attack", orc), ("hold",))]
    world.remove(orc)
    assert [order.status for order in given] == [Status.FAILURE, Status.FAILURE, Status.RUNNING]
    with pytest.raises(OrderError, match="orc has been removed"):
        world.give_order(a, "attack", orc)


def test_removing_a_unit_ends_its_order_and_its_queue(make, calls):
    world = make(WORKER)
    w = world.spawn("w", unit="worker")
    given = [world.give_order(w, "work", (0, 0), queue=True) for _ in range(2)]
    world.tick(1)
    world.remove(w)
    assert {order.status for order in given} == {Status.INTERRUPTED}
    assert calls == ["enter w (0, 0) 0", "interrupted w"]


def test_orders_run_in_spawn_order_whenever_they_were_given(make, calls):
    world = make(WORKER)
    for unit in reversed([world.spawn(id, unit="worker") for id in "ab"]):
        world.give_order(unit, "work", "lead")
    world.tick(1)
    assert calls == ["enter a lead 0", "enter b lead 0"]


def test_a_command_may_give_its_own_unit_the_same_command_again(make, registry, engine):
    seen = []
    registry.task(lambda ctx: seen.append(ctx.blackboard["variant"]) or True, name="Note")
    world = make(
        """
        command: count
        target: none
        run:
          sequence: [Note, {GiveOrder: {command: count, variant: =variant + 1}}, Note]
        ---
        unit: counter
        commands: [count]
        """,
        engine=engine,
    )
    unit = world.spawn(unit="counter")
    world.give_order(unit, "count")
    for _ in range(3):
        world.tick(1)
    assert (list(dict.fromkeys(seen)), unit.order.variant) == ([0, 1, 2], 3)


def test_a_tree_gives_and_cancels_orders_and_fails_on_a_refusal(make, engine):
    world = make(
        """
        behavior_tree: bossy
        root:
          sequence:
            - GiveOrder: {command: hold, locked: true}
            - GiveOrder: {command: go, target: [1, 2], queue: true}
            - CancelOrder
            - GiveOrder: {command: attack, target: lead}
        """,
        engine=engine,
    )
    a = soldier(world, "a", brain="bossy")
    world.tick(1)
    assert (a.brain.status, str(a.order), a.order.owner) == (Status.FAILURE, "go (1, 2)", None)
