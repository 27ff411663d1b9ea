"""Every way to write a task, a control node, a function and a plugin."""

import dataclasses
import enum
import functools
from typing import Annotated, Literal

import py_trees
import pytest

import treeai
from treeai import Status


@pytest.mark.parametrize(
    ("result", "log"), [(True, "= S"), (False, "= F"), (Status.SUCCESS, "= S"), (Status.FAILURE, "= F")]
)
def test_a_function_returns_a_bool_or_a_status(rig, registry, result, log):
    registry.task(lambda ctx: result, name="Answer")
    assert rig.node("Answer").tick() == log


@pytest.mark.parametrize(
    ("result", "advice"),
    [(None, "`return` missing"), (1, "not 1"), (Status.RUNNING, "instant"), (Status.INTERRUPTED, "must return")],
)
def test_any_other_result_is_an_error(rig, registry, result, advice):
    registry.task(lambda ctx: result, name="Answer")
    with pytest.raises(treeai.RunError, match=advice):
        rig.node("Answer").tick()


def test_a_long_task_that_forgets_to_return_is_an_error_and_exits(rig, registry):
    @registry.task
    class Forgetful(treeai.Task):
        def tick(self, ctx):
            pass

        def exit(self, ctx, outcome):
            rig.calls.append(outcome.value)

    assert rig.node("Forgetful", on_error="fail").tick() == "failure = F"


def test_a_function_of_none_succeeds_and_is_named_in_pascal_case(rig, registry):
    @registry.task
    def top_up(ctx: treeai.Context, rounds: int = 30) -> None:
        ctx.blackboard["n"] = rounds

    assert (rig.node("TopUp").tick(), rig.blackboard["n"]) == ("= S", 30)


@pytest.mark.parametrize("decorate", [lambda cls: cls, dataclasses.dataclass, dataclasses.dataclass(slots=True)])
@pytest.mark.parametrize(
    ("remembering", "log"), [(False, "1@1 = R | 2@1 = S | 1@3 = R"), (True, "1@1 = R | 2@1 = S | 3@3 = R")]
)
def test_a_class_gets_its_parameters_on_entry_and_starts_afresh_unless_it_remembers(
    rig, registry, decorate, remembering, log
):
    @registry.task
    @decorate
    class Counts(treeai.Task):
        entered: float
        remembers = remembering
        _ticks = 0

        def tick(self, ctx):
            self._ticks += 1
            rig.calls.append(f"{self._ticks}@{self.entered:g}")
            return self._ticks == 2 or Status.RUNNING

    assert rig.node("{Counts: {entered: =time}}").ticks(3) == log


def test_a_generator_runs_at_each_yield_and_exits_in_finally(rig, registry):
    @registry.task
    def aim(ctx: treeai.Context, hits: bool = True):
        try:
            rig.calls.append("raise")
            yield
            rig.calls.append("fire")
            return None if hits else False
        finally:
            rig.calls.append("lower")

    rig.node("{Aim: {hits: =n == 0}, while: go}")
    assert rig.ticks(2) == "raise = R | fire lower = S"
    assert (rig.tick(n=1), rig.tick()) == ("raise = R", "fire lower = F")
    assert (rig.tick(), rig.tick(go=False)) == ("raise = R", "lower = F")


def test_a_py_trees_behaviour_is_set_up_once_and_terminated_once_an_entry(rig, registry):
    @registry.task
    class Theirs(py_trees.behaviour.Behaviour):
        def __init__(self, name, until):
            super().__init__(name)
            self.until = until

        def setup(self):
            rig.calls.append("setup")

        def initialise(self):
            rig.calls.append("initialise")

        def update(self):
            return py_trees.common.Status["SUCCESS" if rig.world.time == self.until else "RUNNING"]

        def terminate(self, new_status):
            rig.calls.append(new_status.name)

        def shutdown(self):
            rig.calls.append("shutdown")

    assert (
        rig.node("{sequence: [{Theirs: {until: 2}}]}").ticks(3) == "setup initialise = R | SUCCESS = S | initialise = R"
    )
    rig.world.close()
    assert rig.taken() == "INVALID shutdown"


def test_a_terminate_that_raises_is_not_called_again(rig, registry):
    @registry.task
    class Theirs(py_trees.behaviour.Behaviour):
        def initialise(self):
            rig.calls.append("initialise")

        def update(self):
            return py_trees.common.Status["RUNNING" if rig.world.time % 2 else "SUCCESS"]

        def terminate(self, new_status):
            rig.calls.append("terminate")
            raise ValueError("boom")

    assert rig.node("Theirs", on_error="fail").ticks(3) == "initialise = R | terminate = F | initialise = R"


def test_stock_behaviours_work_and_an_instant_one_displaces_nothing(rig, registry):
    registry.task(py_trees.behaviours.TickCounter)
    registry.task(py_trees.behaviours.Failure, instant=True)
    assert rig.node("{TickCounter: {duration: 1, completion_status: failure}}").ticks(2) == "= R | = F"
    assert rig.node("{reactive_selector: [Failure, A]}").ticks(2) == "+A A = R | A = R"


class Gait(enum.Enum):
    WALK = 1
    RUN = 2


@pytest.mark.parametrize(
    ("hint", "written", "value"),
    [
        (int, '"3"', 3),
        (float, "3", 3.0),
        (float, "=n + 1", 1.0),
        (str, "3", "3"),
        (str, r"\=n", "=n"),
        (bool, "yes", True),
        (Gait, "Run", Gait.RUN),
        (Gait, '="walk"', Gait.WALK),
        (Literal["low", "high"], "HIGH", "high"),
        (treeai.Duration, "250ms", 0.25),
        (treeai.Tag, "Source.Enemy", "Source.Enemy"),
        (treeai.Position, "[1, =n]", treeai.Position((1, 0))),
        (treeai.Position, "=self", treeai.Position((0, 0))),
        (list[int], "[1, =n]", [1, 0]),
        (dict[str, treeai.Duration], "{a: 1min}", {"a": 60.0}),
        (int | None, "null", None),
        (int | None, "=n", 0),
    ],
)
def test_a_parameter_arrives_as_its_type(rig, registry, hint, written, value):
    @registry.task
    def take(ctx: treeai.Context, given: hint) -> None:
        ctx.blackboard["go"] = given

    rig.node(f"{{Take: {{given: {written}}}}}").tick()
    assert (rig.blackboard["go"], type(rig.blackboard["go"])) == (value, type(value))


def test_actors_targets_outputs_and_expressions_are_parameters(rig, registry):
    @registry.task
    def measure(
        ctx: treeai.Context,
        who: treeai.Actor,
        to: treeai.Target,
        scale: Annotated[treeai.Expression, treeai.Sees("metres")],
        into: treeai.Output[float],
    ) -> None:
        into.set(into.get() + scale(ctx, treeai.distance(who, to)))

    rig.node("{Measure: {who: npc, to: [3, 4], scale: metres * n, into: self.health}}").tick(n=2)
    assert rig.npc.health == 110


def test_a_task_cannot_spoil_a_list_for_the_next_entry(rig, registry):
    @registry.task
    class Eats(treeai.Task):
        given: list[int]
        default: list[int] = [2]  # noqa: RUF012

        def tick(self, ctx):
            return (self.given.pop(), self.default.pop()) == (1, 2)

    assert rig.node("{Eats: {given: [1]}}").ticks(2) == "= S | = S"


def test_a_control_node_runs_its_children_and_leaves_none_running(rig, registry):
    @registry.control
    class Best(treeai.Control):
        until: float

        def tick(self, ctx):
            best = max(self.children, key=lambda child: child.score())
            for child in self.children:
                if child.running and child is not best:
                    child.interrupt()
            best.tick()
            return ctx.time >= self.until or Status.RUNNING

        def exit(self, ctx, outcome):
            rig.calls.append("over")

    rig.node("{Best: {until: 3, children: [{A: , score: 1.5}, {B: , score: time}]}}")
    assert rig.ticks(3) == "+A A = R | !A +B B = R | B !B over = S"


@pytest.mark.parametrize("name", ["double", "r", "S", "fail"])
def test_a_function_of_any_name_can_be_called_from_an_expression(rig, registry, name):
    registry.function(lambda ctx, value: 2 * value + ctx.time, name=name)
    rig.node(f"{{set: {{n: ={name}(20)}}, if: {name}(0)}}").tick()
    assert rig.blackboard["n"] == 41


def test_a_name_is_taken_once_unless_it_is_replaced(rig, registry):
    registry.task(lambda ctx: True, name="Succeed")
    with pytest.raises(ValueError, match="replace=True"):
        registry.task(lambda ctx: False, name="Succeed")
    registry.task(lambda ctx: False, name="Succeed", replace=True)
    assert rig.node("Succeed").tick() == "= F"


def test_a_project_loads_the_plugins_of_installed_packages(write, monkeypatch, engine):
    write("def register(registry):\n    registry.task(lambda ctx: True, name='Wave')\n", "site/waving.py")
    write("Name: waving\nVersion: 1\n", "site/waving-1.dist-info/METADATA")
    write("[treeai.plugins]\nwaving = waving\n", "site/waving-1.dist-info/entry_points.txt")
    write("assets: [trees]\n", "treeai.yaml")
    write("{behavior_tree: main, root: Wave}", "trees/main.yaml")
    monkeypatch.syspath_prepend("site")
    world = treeai.World(treeai.load_project(), engine=engine)
    npc = world.spawn(brain="main")
    world.tick(1)
    assert npc.brain.status is Status.SUCCESS


def test_a_tasks_own_init_sees_its_parameters(rig, registry):
    @registry.task
    class Stride(treeai.Task):
        speed: float = 1
        legs: int = 2

        def __init__(self, speed=1):
            rig.calls.append(f"{speed * self.legs:g}")
            self.legs = 2

        def tick(self, ctx):
            return self.legs == 4

    assert rig.node("{Stride: {speed: 3, legs: 4}}").tick() == "12 = S"


def test_a_private_list_is_not_shared_between_entries(rig, registry):
    @registry.task
    class Note(treeai.Task):
        _seen: list = []  # noqa: RUF012

        def tick(self, ctx):
            self._seen.append(ctx.time)
            return len(self._seen) == 1

    assert rig.node("Note").ticks(2) == "= S | = S"


@pytest.mark.parametrize("other", ["0", "=n"])
def test_a_task_that_remembers_gets_its_parameters_anew(rig, registry, other):
    @registry.task
    class Fire(treeai.Task):
        remembers = True
        ammo: int
        other: int

        def tick(self, ctx):
            self.ammo -= 1
            return self.ammo == 2

    assert rig.node(f"{{Fire: {{ammo: 3, other: {other}}}}}").ticks(2) == "= S | = S"


def test_a_generator_is_never_dropped_unrun(rig, registry):
    def walk(ctx) -> None:
        yield

    def delegate(ctx) -> None:
        return walk(ctx)

    class Eager(treeai.Task):
        def enter(self, ctx):
            yield

    registry.task(functools.wraps(walk)(lambda ctx: walk(ctx)))
    registry.task(delegate)
    assert rig.node("Walk").ticks(2) == "= R | = S"
    with pytest.raises(treeai.RunError, match="yield from"):
        rig.node("Delegate").tick()
    with pytest.raises(TypeError, match=r"Eager.enter\(\) cannot yield"):
        registry.task(Eager)


def test_a_failure_from_enter_is_not_ignored(rig, registry):
    @registry.task
    class Reluctant(treeai.Task):
        def enter(self, ctx):
            return Status.FAILURE

    with pytest.raises(treeai.RunError, match="only tick"):
        rig.node("Reluctant").tick()


def test_a_behaviour_whose_setup_raised_is_set_up_again(rig, registry):
    @registry.task
    class Theirs(py_trees.behaviour.Behaviour):
        def setup(self):
            rig.calls.append("setup")
            assert rig.world.time > 1

        def update(self):
            return py_trees.common.Status.SUCCESS

    assert rig.node("Theirs", on_error="fail").ticks(3) == "setup = F | setup = S | = S"


@pytest.mark.parametrize("node", ["CancelOrder: {unit: =n}", "RequestReplan: {context: =n}"])
def test_null_does_not_stand_for_this_actor(rig, node):
    with pytest.raises(treeai.RunError, match="expected an actor, not null"):
        rig.node(f"{{{node}}}", blackboard="{n: null}").tick()


def test_a_written_null_is_the_same_as_leaving_it_out(rig):
    assert rig.node("{send: {event: Hit, to: null}}").tick() == "= S"


def test_a_list_on_the_blackboard_serves_as_a_position(rig):
    rig.node("{set: {n: '=[n.y, -(vector(n) + [1, 0]) / 2]'}}", blackboard="{n: [5, 4]}").tick()
    assert rig.blackboard["n"] == [4, (-3, -2)]
