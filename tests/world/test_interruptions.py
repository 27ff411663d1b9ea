"""A default that fails, or Ctrl+C, leaves a world that works."""

import inspect
import sys
from itertools import count

import pytest

import treeai
from tests.world.saves.worlds import copy_of

ASSETS = """
command: follow
target: actor
run: {Work: {label: order}}
---
unit: soldier
properties: {power: 2}
intents: {Follow: follow}
---
behavior_tree: chief
root:
  parallel:
    - Work: {label: first}
    - RunTacticalAssignmentPlan:
        inline_plan: {batches: [{intent: Follow}]}
        assignee_sources: [SquadMembers]
        target_sources: [Context]
    - Work: {label: last}
---
behavior_tree: counter
shared: {step: 2}
blackboard: {total: 0}
root: {sequence: [{subtree: pause}, {set: {total: =total + shared.step}}]}
---
state_tree: pause
tasks: [{wait: 1}]
transitions: [{outcome: success, finish: success}]
"""

DIG = """
command: dig
target: none
blackboard:
  depth: =actor('tool').strength * 2
run: {set: {self.dug: =depth}}
---
command: wave
target: none
run: {set: {self.waved: true}}
---
unit: miner
commands: [dig, wave]
"""


@pytest.fixture
def game(registry):
    """The tasks that are running, and those whose exit is to meet Ctrl+C."""
    running = set()
    interrupted = set()

    @registry.task
    class Work(treeai.Task):
        label: str

        def enter(self, ctx):
            running.add(f"{ctx.actor} {self.label}")

        def exit(self, ctx, outcome):
            running.discard(name := f"{ctx.actor} {self.label}")
            if name in interrupted:
                raise KeyboardInterrupt

    return running, interrupted


def squad(assets, engine):
    world = treeai.World(assets, engine=engine)
    world.spawn("chief", brain="chief", unit="soldier", squad="a", side="left")
    world.spawn("mate", unit="soldier", squad="a")
    world.tick(1)
    return world


def assert_the_chief_is_gone(world):
    assert world.actors == world.actors_near((0, 0), 5) == [world.actor("mate")]
    world.tick(1)
    assert (world.actor("mate").order, list(world.tactics.sessions)) == (None, [])
    assert sum(lane.left_power for lane in world.lanes) == 0
    world = copy_of(world)
    world.spawn("chief", brain="chief", squad="a")
    world.tick(1)
    assert str(world.actor("mate").order.target) == "chief"
    world.close()


def interrupt_at(number, action):
    """Do something, with Ctrl+C as its call of that number begins. Returns whether it got that far."""
    calls = count()

    def trace(frame, event, argument):
        is_ours = frame.f_globals.get("__name__", "").startswith("treeai.")
        if is_ours and not frame.f_code.co_flags & inspect.CO_GENERATOR and next(calls) == number:
            raise KeyboardInterrupt

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.parametrize("task", ["chief first", "chief last", "chief order", "mate order"])
def test_ctrl_c_in_an_exit_costs_no_other_task_its_exit(game, load, engine, task):
    running, interrupted = game
    world = squad(load(ASSETS), engine)
    chief = world.actor("chief")
    assert task in running
    interrupted.add(task)
    with pytest.raises(KeyboardInterrupt):
        world.remove(chief)
    interrupted.clear()
    world.remove(chief)
    assert running == set()
    assert_the_chief_is_gone(world)


@pytest.mark.parametrize("action", ["close", "reload", "restart", "cancel"])
def test_ctrl_c_in_an_exit_can_be_followed_by_the_same_call(game, load, engine, action):
    running, interrupted = game
    world = squad(load(ASSETS), engine)
    edited = load(ASSETS.replace("label: ", "label: new_"))
    call = {
        "close": world.close,
        "reload": lambda: world.reload(edited),
        "restart": world.actor("chief").brain.restart,
        "cancel": lambda: world.cancel_order("mate"),
    }[action]
    before = set(running)
    interrupted.update(running)
    with pytest.raises(KeyboardInterrupt):
        call()
    interrupted.clear()
    call()
    if action != "close":
        world.tick(1)
        assert running == ({name.replace(" ", " new_") for name in before} if action == "reload" else before)
        world.close()
    assert (running, world.actors) == (set(), [])


@pytest.mark.slow
def test_ctrl_c_anywhere_in_remove_can_be_followed_by_another(game, load, engine):
    assets = load(ASSETS)
    for number in count():
        world = squad(assets, engine)
        chief = world.actor("chief")
        if not interrupt_at(number, lambda world=world: world.remove("chief")):
            break
        world.remove(chief)
        assert_the_chief_is_gone(world)
    assert number > 30


def test_ctrl_c_anywhere_in_a_trees_first_spawn_can_be_followed_by_another(game, load, engine):
    for number in count(0, 11):
        world = treeai.World(load(ASSETS), engine=engine)
        if not interrupt_at(number, lambda world=world: world.spawn("first", brain="counter")):
            break
        second = world.spawn("second", brain="counter")
        for _ in range(3):
            world.tick(1)
        assert second.brain.blackboard["total"] == 2
        world.close()
    assert number > 30


@pytest.mark.parametrize("on_error", ["raise", "fail"])
def test_a_failing_default_of_a_command_is_located_and_fails_only_its_order(load, engine, on_error):
    world = treeai.World(load(DIG), engine=engine, on_error=on_error)
    weak = world.spawn("weak", unit="miner")
    other = world.spawn("other", unit="miner")
    world.spawn("tool")
    order = world.give_order(weak, "dig")
    world.give_order(weak, "wave", queue=True)
    world.give_order(other, "wave")
    if on_error == "raise":
        with pytest.raises(treeai.RunError, match=r"(?s)assets.yaml:[34].*no property 'strength'"):
            world.tick(1)
    else:
        world.tick(1)
    [diagnostic] = world.diagnostics
    assert diagnostic.location.line in (3, 4)
    assert (order.status, other.waved) == (treeai.Status.FAILURE, True)
    world = copy_of(world)
    world.tick(1)
    world.actor("tool").strength = 1
    world.give_order("weak", "dig")
    world.tick(1)
    assert world.actor("weak").properties == {"waved": True, "dug": 2}
