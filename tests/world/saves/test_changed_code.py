"""A save outlasts a patch of the game's Python, too."""

import io
from dataclasses import dataclass, field, make_dataclass

import pytest

import treeai


def assets(root, *tasks, more=""):
    registry = treeai.Registry()
    for task in tasks:
        (registry.control if isinstance(task, type) and issubclass(task, treeai.Control) else registry.task)(task)
    return treeai.load_text({"a.yaml": f"behavior_tree: t\nroot: {root}\n{more}"}, registry=registry)


def saved(assets, **keys):
    world = treeai.World(assets)
    world.spawn("npc", brain="t", **keys)
    world.tick(1)
    world.save(file := io.StringIO())
    return io.StringIO(file.getvalue())


def messages(world):
    return [one.message for one in world.diagnostics if one.code == "state-lost"]


class Walk(treeai.Task):
    def enter(self, ctx):
        self._steps = 0
        ctx.actor.walkers += 1

    def tick(self, ctx):
        self._steps += 1
        ctx.actor.steps = self._steps
        return treeai.Status.RUNNING

    def exit(self, ctx, outcome):
        ctx.actor.walkers -= 1


class Counting(Walk):
    def enter(self, ctx):
        super().enter(ctx)
        self._stuck = 0


class Indirect(Walk):
    def enter(self, ctx):
        super().enter(ctx)
        vars(self).update(_stuck=0)

    def tick(self, ctx):
        return self._stuck or super().tick(ctx)


class Packed(Walk):
    def save_state(self):
        return [self._steps]

    def restore_state(self, ctx, state):
        [self._steps] = state


class Repacked(Packed):
    def restore_state(self, ctx, state):
        self._steps, self._stuck = state


@pytest.mark.parametrize(
    ("old", "new"),
    [(Walk, Counting), (Counting, Walk), (Walk, Indirect), (Walk, Packed), (Packed, Walk), (Packed, Repacked)],
)
def test_a_task_whose_class_keeps_other_attributes_exits_and_starts_again(engine, old, new):
    save = saved(assets("Walk", type("Walk", (old,), {})), properties={"walkers": 0})
    world = treeai.World.restore(save, assets("Walk", type("Walk", (new,), {})), engine=engine)
    world.tick(1)
    assert world.actor("npc").properties == {"walkers": 1, "steps": 1}
    [message] = messages(world)
    assert message.startswith("Walk starts again")


def test_a_task_that_gains_a_parameter_exits_and_starts_again():
    save = saved(assets("Walk", Walk), properties={"walkers": 0})
    patched = type("Walk", (Walk,), {"__annotations__": {"speed": float}})
    world = treeai.World.restore(save, assets("{Walk: {speed: 2}}", patched))
    assert (world.actor("npc").walkers, len(messages(world))) == (0, 1)


def test_the_rest_of_a_tree_goes_on_when_the_code_of_a_task_and_a_control_is_gone():
    class Both(treeai.Control):
        def tick(self, ctx):
            return next(child.tick() for child in self.children)

    def tidy(ctx) -> None:
        pass

    root = "{parallel: [%s{sequence: [{wait: 2}, {set: {self.done: true}}]}]}"
    gone = "{Both: [{Walk: , on_exit: [Tidy, {set: {self.left: true}}]}]}, "
    save = saved(assets(root % gone, Both, Walk, tidy), properties={"walkers": 0})
    world = treeai.World.restore(save, assets(root % ""))
    world.tick(2)
    assert (world.actor("npc").left, world.actor("npc").done) == (True, True)
    assert "a step of an 'on_exit' is left out for 'npc', since its task is gone" in messages(world)


def test_an_old_exit_that_fails_does_not_keep_a_save_from_opening():
    world = treeai.World.restore(saved(assets("{wait: 9, on_exit: {condition: self.lost}}")), assets("Fail"))
    assert [one.severity for one in world.diagnostics] == ["error", "warning"]


def test_a_command_and_a_source_whose_code_is_gone():
    class Patrol(treeai.Command):
        target_type = "location"

        def tick(self, ctx):
            return treeai.Status.RUNNING

    def posts(ctx):
        return [(1, 1)]

    registry = treeai.Registry()
    registry.command(Patrol), registry.source(posts)
    text = """
    behavior_tree: t
    root:
      RunTacticalAssignmentPlan:
        {inline_plan: {batches: [{intent: Go}]}, assignee_sources: [Context], target_sources: [Context%s]}
    ---
    {unit: u, intents: {%s}}""".replace("\n    ", "\n")
    save = saved(treeai.load_text({"a.yaml": text % (", Posts", "Go: patrol")}, registry=registry), unit="u")
    world = treeai.World.restore(save, treeai.load_text({"a.yaml": text % ("", "")}))
    assert "an order to 'patrol' is no longer allowed, and ends, for 'npc'" in messages(world)
    world.tick(1)
    assert (world.actor("npc").order, len(world.tactics.sessions)) == (None, 1)


@pytest.mark.parametrize("slots", [False, True])
def test_a_dataclass_may_gain_a_field_with_a_default_and_lose_one(slots):
    @dataclass
    class Loot:
        gold: int
        cursed: bool

    def restored(*fields):
        cls = make_dataclass("Loot", [("gold", int), *fields], slots=slots)
        save = saved(idle := assets("Fail"), properties={"loot": Loot(5, True)})
        return treeai.World.restore(save, idle, types={f"{__name__}.{Loot.__qualname__}": cls})

    world = restored(("gems", int, 2), ("keys", list, field(default_factory=list)))
    assert repr(world.actor("npc").loot) == "Loot(gold=5, gems=2, keys=[])"
    assert messages(world)[0].endswith("Loot has lost the field 'cursed', so its value is dropped")
    with pytest.raises(treeai.SaveError, match=r"has gained the field 'gems'\. Give that a default"):
        restored(("gems", int))
