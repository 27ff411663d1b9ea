"""Every name that starts with one underscore is a user's own, on a task, a control, a command or a source."""

import io
import re
from functools import cache
from pathlib import Path

import pytest

import treeai
from tests.systems.tactics.kit import enemy, orders, soldier
from treeai import Status

ASSETS = """
behavior_tree: t
root:
  parallel:
    - Twice: [Knock: {times: 3}]
    - Ready: {level: 1}
    - RunTacticalAssignmentPlan:
        inline_plan: {reevaluation_interval: 1, batches: [intent: Intent.Engage]}
        assignee_sources: [SquadMembers]
        target_sources: [Spy: {wanted: imp}]
---
{unit: soldier, intents: {Intent.Engage: shoot}}
"""


@cache
def private_names():
    """Each private name that the package's source has anywhere, and those that the first release looked for."""
    text = " ".join(path.read_text(encoding="utf-8") for path in Path(treeai.__file__).parent.rglob("*.py"))
    return {*re.findall(r"\b_[a-z]\w*", text), "_check", "_keys", "_noun", "_one_of", "_shorthand"}


def never_called(*arguments):
    raise AssertionError("treeai called a user's private method")


def register(registry, names):
    class Knock(treeai.Task):
        times: int
        knocks = 0

        def tick(self, ctx):
            self.knocks += 1
            ctx.actor.knocks = self.knocks
            return Status.SUCCESS if self.knocks == self.times else Status.RUNNING

    class Twice(treeai.Control):
        def tick(self, ctx):
            return self.children[0].tick()

    class Shoot(treeai.Command):
        def score(self, unit, target, variant):
            return 1

        def tick(self, ctx):
            ctx.blackboard["target"].actor.hits += 1
            return Status.RUNNING

    class Spy(treeai.Source):
        wanted: str

        def gather(self, ctx):
            return [ctx.world.actor(self.wanted)]

    def ready(ctx, level: int) -> bool:
        return level == 1

    roles = {Knock: "task", ready: "task", Twice: "control", Shoot: "command", Spy: "source"}
    for code, role in roles.items():
        for name, value in names.items():
            setattr(code, name, value)
        getattr(registry, role)(code)


@pytest.mark.parametrize("value", [never_called, ["a list"], 7], ids=["methods", "lists", "numbers"])
def test_private_names_change_nothing_in_loading_running_saving_or_reloading(load, registry, engine, value):
    register(registry, dict.fromkeys(private_names(), value))
    world = treeai.World(load(ASSETS), engine=engine)
    world.spawn("lead", brain="t", squad="alpha")
    soldier(world, "a")
    enemy(world, "imp", properties={"hits": 0})
    world.tick(1)
    world.save(file := io.StringIO())
    world = treeai.World.restore(io.StringIO(file.getvalue()), world.assets, engine=engine)
    world.tick(1)
    assert world.reload() == []
    world.tick(1)
    assert (world.actor("lead").knocks, world.actor("imp").hits) == (3, 3)
    assert (orders(world), world.diagnostics) == ({"a": "shoot imp"}, [])


def test_a_tasks_private_attributes_are_all_saved(load, registry, engine):
    seen = []

    @registry.task
    class Hoard(treeai.Task):
        def enter(self, ctx):
            vars(self).update({name: name for name in private_names()})

        def exit(self, ctx, outcome):
            seen.append(vars(self))

    world = treeai.World(load("behavior_tree: t\nroot: Hoard"), engine=engine)
    world.spawn(brain="t")
    world.tick(1)
    world.save(file := io.StringIO())
    treeai.World.restore(io.StringIO(file.getvalue()), world.assets, engine=engine).close()
    assert seen == [{name: name for name in private_names()}]


def test_messages_call_a_command_a_command(load):
    with pytest.raises(treeai.AssetError, match="unknown key 'colour' for a command\\."):
        load("{command: go, target: none, colour: red}")
