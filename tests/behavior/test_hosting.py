"""py_trees behaviours as tasks: their parameters, ports, blackboard data and messages."""

import dataclasses
import io
import operator
from collections import deque
from typing import ClassVar

import py_trees
import pytest
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard
from py_trees.common import Access, ComparisonExpression, Status
from py_trees.ports import BehaviourWithPorts, PortInformation

import treeai
from treeai._behavior.running.trace import Feedback
from treeai._language.schema.codecs import Codecs
from treeai._trace.wording.events import entry
from treeai._world.world import probe_of

pytestmark = pytest.mark.usefixtures("clear_blackboard")

ENOUGH = "{variable: ammo, operator: ge, value: 3}"
NONE_LEFT = "{variable: ammo, operator: eq, value: =n}"
STOCK = {
    "Success": ("", "SSS"),
    "Failure": ("", "FFF"),
    "Running": ("", "RRR"),
    "Dummy": ("", "RRR"),
    "Periodic": ("n: 1", "RSS"),
    "StatusQueue": ("queue: [failure, running], eventually: success", "FRS"),
    "SuccessEveryN": ("n: 2", "FSF"),
    "TickCounter": ("duration: 1, completion_status: failure", "RFR"),
    "BlackboardToStatus": ("variable_name: mood", "FFF"),
    "CheckBlackboardVariableExists": ("variable_name: ammo", "SSS"),
    "WaitForBlackboardVariable": ("variable_name: relief", "RRR"),
    "UnsetBlackboardVariable": ("key: relief", "SSS"),
    "SetBlackboardVariable": ("variable_name: relief, variable_value: [1], overwrite: false", "SFF"),
    "CheckBlackboardVariableValue": (f"check: {ENOUGH}", "SSS"),
    "WaitForBlackboardVariableValue": (f"check: {NONE_LEFT}", "RRR"),
    "CheckBlackboardVariableValues": (f"checks: [{ENOUGH}, {NONE_LEFT}], operator: xor", "SSS"),
    "CompareBlackboardVariables": ("var1_key: ammo, var2_key: ammo, operator: lt", "FFF"),
    "ProbabilisticBehaviour": ("weights: [0, 1, 0]", "FFF"),
    "Timer": ("duration: 1000", "RRR"),
}
CLASSES = {
    name: cls
    for module in (py_trees.behaviours, py_trees.timers)
    for name, cls in vars(module).items()
    if isinstance(cls, type) and issubclass(cls, Behaviour)
}


def results(rig, count):
    return "".join(rig.tick()[-1] for _ in range(count))


def restored(world, **options):
    file = io.StringIO()
    world.save(file)
    return treeai.World.restore(io.StringIO(file.getvalue()), world.assets, **options)


@pytest.mark.parametrize("name", CLASSES)
def test_every_stock_behaviour_runs_is_restored_and_leaves_the_games_data(rig, registry, name):
    parameters, expected = STOCK[name]
    Blackboard.set("ammo", 3)
    Blackboard.set("mood", Status.FAILURE)
    registry.task(CLASSES[name])
    assert results(rig.node(f"{{{name}: {{{parameters}}}}}"), 3) == expected
    with restored(rig.world) as second:
        second.tick(1)
    rig.world.close()
    assert (Blackboard.get("ammo"), Blackboard.clients) == (3, {})
    assert Blackboard.keys() >= {"/ammo"}


@pytest.mark.parametrize(
    "check", [ComparisonExpression("ammo", 4, operator.lt), {"variable": "ammo", "value": 4, "operator": "lt"}]
)
def test_an_expression_may_give_a_comparison(rig, registry, check):
    Blackboard.set("ammo", 3)
    registry.task(py_trees.behaviours.CheckBlackboardVariableValue)
    assert rig.node("{CheckBlackboardVariableValue: {check: =n}}").tick(n=check) == "= S"


def test_a_misspelt_operator_is_an_error_at_load(rig, registry):
    registry.task(py_trees.behaviours.CheckBlackboardVariableValue)
    with pytest.raises(treeai.AssetError, match="or 'xor', not 'same'"):
        rig.node("{CheckBlackboardVariableValue: {check: {variable: a, value: 1, operator: same}}}")


@pytest.mark.parametrize("ending", ["plain", "unregisters", "cleared", "raises"])
def test_what_a_behaviour_stored_outlasts_it_and_its_clients_do_not(rig, registry, ending):
    @registry.task
    class Store(Behaviour):
        def __init__(self, name, key):
            super().__init__(name)
            self.client = self.attach_blackboard_client()
            self.client.register_key("it", Access.READ, remap_to=f"/{key}")
            self.client.register_key("it", Access.WRITE, remap_to=f"/{key}")

        def update(self):
            self.client.it = "kept"
            return Status.SUCCESS

        def shutdown(self):
            if ending == "unregisters":
                self.client.unregister_key("it", clear=False)
                self.client.unregister()
            assert ending != "raises"

    rig.node("{Store: {key: =n}}", on_error="fail")
    for key in "abb":
        rig.tick(n=key)
    if ending == "cleared":
        Blackboard.clear()
    rig.world.close()
    assert Blackboard.storage == ({} if ending == "cleared" else {"/a": "kept", "/b": "kept"})
    assert not Blackboard.clients
    assert bool(rig.world.diagnostics) == (ending == "raises")


@dataclasses.dataclass
class Route:
    stops: list[str]


@pytest.mark.parametrize(
    ("hint", "written", "stops_of"),
    [
        (list[str], "[mill, well, inn]", lambda given: given),
        (list[str], "=n", lambda given: given),
        (dict, "{day: [mill, well, inn]}", lambda given: given["day"]),
        (Route, "{stops: [mill, well, inn]}", lambda given: given.stops),
    ],
)
def test_a_behaviour_that_uses_up_a_parameter_is_kept_even_by_a_reload(rig, registry, hint, written, stops_of):
    @registry.task
    class Visit(Behaviour):
        def __init__(self, name, route: hint, place: treeai.Output, until: treeai.Expression, spot: treeai.Position):
            super().__init__(name)
            self.stops = stops_of(route)

        def update(self):
            rig.calls.append(self.stops.pop(0))
            return Status.SUCCESS

    node = f"{{Visit: {{route: {written}, place: go, until: not go, spot: [1, 2]}}}}"
    rig.node(node, blackboard="{go: true, n: [mill, well, inn]}")
    assert rig.ticks(2) == "mill = S | well = S"
    rig.world.reload()
    assert rig.tick() == "inn = S"


def test_only_another_value_makes_a_behaviour_anew(rig, registry):
    @registry.task
    class Take(Behaviour):
        def __init__(self, name, queue):
            super().__init__(name)
            self.queue = queue
            rig.calls.append("new")

        def update(self):
            rig.calls.append(self.queue.pop())
            return Status.SUCCESS

    rig.node("{Take: {queue: =n}}")
    assert [rig.tick(n=deque("ab")), rig.tick()] == ["new b = S", "a = S"]
    assert [rig.tick(n=["c", "d"]), rig.tick(), rig.tick(n=["c"])] == ["new d = S", "c = S", "new c = S"]


class Base(Behaviour):
    def __init__(self, name, speed: float = 1, turns: int = 1):
        super().__init__(name)
        self.feedback_message = f"{name} {speed:g} {turns}"

    def update(self):
        return Status.SUCCESS


class Both(Base):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)


class Deeper(Both):
    def __init__(self, name, loud: bool = False, **kwargs):
        super().__init__(name=name.upper() if loud else name, **kwargs)


class ByPosition(Base):
    def __init__(self, loud=False, /, *args):
        super().__init__(*args)


class OwnName(Base):
    def __init__(self, **kwargs):
        super().__init__("fixed", speed=9, **kwargs)


@pytest.mark.parametrize(
    ("cls", "parameters", "message"),
    [
        (Both, "", "east 1 1"),
        (Both, "turns: 3", "east 1 3"),
        (Deeper, "loud: true, speed: 2", "EAST 2 1"),
        (ByPosition, "turns: 3", "east 1 3"),
        (OwnName, "", "fixed 9 1"),
        (OwnName, "turns: 3", "fixed 9 3"),
    ],
)
def test_a_constructor_may_forward_its_name_and_arguments(rig, registry, cls, parameters, message):
    registry.task(cls, name="It")
    rig.node(f"{{name: east, It: {{{parameters}}}}}").tick()
    assert rig.npc.brain.as_py_trees().root.feedback_message == message


def test_each_setup_gets_the_keywords_that_it_takes_in_a_restored_world_too(load, registry, engine):
    seen = []

    class All(py_trees.behaviours.Running):
        def setup(self, **keywords):
            seen.append(keywords)

    class One(py_trees.behaviours.Running):
        def setup(self, radio):
            seen.append(radio)

    @registry.task
    def both() -> Behaviour:
        return py_trees.composites.Sequence("both", True, [All("all"), One("one")])

    radio = object()
    keywords = {"radio": radio, "timeout": 1}
    world = treeai.World(load("{behavior_tree: t, root: Both}"), engine=engine, py_trees_setup=keywords)
    world.spawn(brain="t")
    world.tick(1)
    restored(world, py_trees_setup={"radio": 2})
    assert seen == [keywords, radio, {"radio": 2}, 2]
    with pytest.raises(TypeError, match="py_trees_setup is a mapping"):
        treeai.World(world.assets, py_trees_setup=["radio"])


class Scale(BehaviourWithPorts, register=False):
    INPUT_PORTS: ClassVar = {"value": PortInformation(float), "factor": PortInformation(int, default_value=2)}
    OUTPUT_PORTS: ClassVar = {"scaled": PortInformation(float), "runs": PortInformation(int, default_value=0)}

    def update(self):
        self._set_output("scaled", self.get_input("value") * self.get_input("factor"))
        self._set_output("runs", self.get_last_output("runs") + 1)
        return Status.SUCCESS


def test_ports_are_parameters_of_each_actors_own(rig, registry):
    registry.task(Scale)
    rig.node("{Scale: {value: =n, scaled: n, runs: go}}", blackboard="{n: 1, go: 0}")
    other = rig.world.spawn(brain="main", blackboard={"n": 5})
    rig.ticks(3)
    assert (dict(rig.blackboard), other.brain.blackboard["n"]) == ({"n": 8, "go": 3}, 40)
    rig.world.close()
    assert (Blackboard.storage, Blackboard.metadata, Blackboard.clients) == ({}, {}, {})


def test_a_missing_input_is_an_error_at_load_unless_the_behaviour_connects_it(rig, registry):
    class Connected(Scale, register=False):
        def setup(self):
            self.setup_ports({"value": "/in", "scaled": "/out"})

    registry.task(Scale)
    registry.task(Connected)
    with pytest.raises(treeai.AssetError, match="missing the parameter 'value'"):
        rig.node("Scale")
    Blackboard.set("in", 4.0)
    assert rig.node("Connected").tick() == "= S"
    rig.world.close()
    assert (Blackboard.get("in"), Blackboard.get("out")) == (4, 8)


def test_a_message_is_displayed_and_each_new_one_is_traced(rig, registry):
    registry.task(py_trees.behaviours.SuccessEveryN)
    events = []
    rig.node("{sequence: [{name: Third, SuccessEveryN: {n: 3}}]}")
    probe_of(rig.world).attach(events.append)
    rig.ticks(2)
    tree = rig.npc.brain.as_py_trees()
    assert "-- not yet" in py_trees.display.ascii_tree(tree.root, show_status=True)
    rig.tick()
    assert tree.tip().feedback_message == "now"
    told = [entry(event, Codecs())["value"] for event in events if isinstance(event, Feedback)]
    assert told == ["Third: not yet", "Third: now"]
