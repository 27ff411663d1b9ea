"""Generators and py_trees behaviours are interrupted at a save, so that both worlds go on alike."""

import py_trees
import pytest

import treeai
from tests.world.saves.worlds import copy_of


@pytest.fixture(autouse=True)
def tasks(registry):
    @registry.task
    def rage(ctx, power: int):
        ctx.actor.power += power
        try:
            for _ in range(3):
                ctx.actor.blows += ctx.actor.power
                yield
        finally:
            ctx.actor.power -= power

    @registry.task
    class Frenzy(py_trees.behaviour.Behaviour):
        def __init__(self, name, ctx, power: int):
            super().__init__(name)
            self.actor, self.power, self.uses = ctx.actor, power, 0

        def initialise(self):
            self.actor.power += self.power
            self.uses += 1
            self.steps = [1, 2]

        def update(self):
            self.actor.blows += self.actor.power * self.uses
            return py_trees.common.Status.RUNNING if self.steps.pop() > 1 else py_trees.common.Status.SUCCESS

        def terminate(self, new_status):
            self.actor.power -= self.power

    @registry.task
    class Hoard(py_trees.behaviour.Behaviour):
        def __init__(self, name, ctx, power: int):
            super().__init__(name)
            self.actor, self.seen = ctx.actor, []

        def update(self):
            self.seen.append(0)
            self.actor.blows += len(self.seen)
            return py_trees.common.Status.SUCCESS


def future(world):
    return [world.tick(1) or world.actor("npc").properties for _ in range(9)]


@pytest.mark.parametrize("ticks", [1, 2, 3])
@pytest.mark.parametrize("task", ["Rage", "Frenzy", "Hoard"])
def test_no_set_up_stands_without_its_clean_up_and_both_worlds_go_on_alike(load, engine, task, ticks):
    root = f"{{for_each: {{in: [1], do: {{{task}: {{power: =item + round(time)}}}}}}, max_runs: 2}}"
    world = treeai.World(load(f"{{behavior_tree: t, root: {root}}}"), engine=engine)
    npc = world.spawn("npc", brain="t", properties={"power": 1, "blows": 0})
    for _ in range(ticks):
        world.tick(1)
    twin = copy_of(copy_of(world, engine), engine)
    assert npc.power == twin.actor("npc").power == 1
    assert future(twin) == future(world)
    assert npc.power == 1


def test_the_task_keeps_its_place_and_its_parameters_and_says_so(load):
    world = treeai.World(load("{behavior_tree: t, root: {if: time < 2, Rage: {power: =round(time)}}}"))
    npc = world.spawn("npc", brain="t", properties={"power": 0, "blows": 0})
    world.tick(1)
    twin = copy_of(world)
    world.tick(5)
    assert npc.power == 1
    for one in (world, twin):
        assert [d.message for d in one.diagnostics] == ["Rage cannot be saved midway, so it starts over, for 'npc'"]


def test_a_save_does_not_make_a_one_shot_go_again(registry, load):
    @registry.task
    def once(ctx) -> py_trees.behaviour.Behaviour:
        def pay(self):
            ctx.actor.gold += 1
            return py_trees.common.Status.SUCCESS

        child = py_trees.meta.create_behaviour_from_function(pay)("pay")
        return py_trees.decorators.OneShot("once", child, py_trees.common.OneShotPolicy.ON_SUCCESSFUL_COMPLETION)

    world = treeai.World(load("{behavior_tree: t, root: Once}"))
    world.spawn("npc", brain="t", properties={"gold": 0})
    world.tick(1)
    twin = copy_of(world)
    assert future(twin) == future(world) == [{"gold": 1}] * 9
    assert world.diagnostics == twin.diagnostics == []
