import pytest

import treeai
from tests.systems.tactics.kit import ARMY, enemy, orders, soldier, start
from treeai import Status
from treeai._core.runtime.probe import Detail
from treeai._world.world import probe_of

TREE_EVENTS = ("NodeEntered", "NodeExited", "Logged", "StateChanged", "Ticked")
WORLD_EVENTS = ("EventSent", "Spawned", "OrderStarted", "OrderEnded", "Removed")
BUSY = f"""{ARMY}
---
behavior_tree: t
blackboard: {{done: false}}
root: {{sequence: [log: hello, send: Ping, subtree: states, Recruit: {{}}, set: {{done: true}}]}}
---
state_tree: states
states: [{{name: Only, tasks: [wait: 0], transitions: [{{outcome: success, finish: success}}]}}]
"""


class ListenerError(Exception):
    pass


def fail_on(kind):
    def listener(event):
        if type(event).__name__ == kind:
            raise ListenerError(kind)

    return listener


def kinds_heard(world, detail=Detail.EVENTS):
    kinds = []
    probe_of(world).attach(lambda event: kinds.append(type(event).__name__), detail)
    return kinds


@pytest.fixture
def make(load, registry, engine):
    @registry.task
    def recruit(ctx) -> None:
        unit = ctx.world.spawn(unit="soldier")
        ctx.world.give_order(unit, "hold")
        ctx.world.remove(unit)

    def make(on_error="raise"):
        world = treeai.World(load(BUSY), engine=engine, on_error=on_error)
        world.spawn("npc", brain="t")
        return world

    return make


def test_each_listener_hears_only_the_detail_that_it_asked_for(make):
    world = make()
    heard = {detail: kinds_heard(world, detail) for detail in Detail}
    world.tick(1)
    assert heard[Detail.EVENTS] == heard[Detail.VISITS] == ["Logged", "EventSent", "StateChanged", "Ticked"]
    assert [kind for kind in heard[Detail.NODES] if not kind.startswith("Node")] == heard[Detail.EVENTS]
    assert heard[Detail.NODES][:4] == ["NodeEntered", "NodeEntered", "Logged", "NodeExited"]


def test_visits_are_the_same_whether_or_not_nodes_are_heard(make):
    def visits(detail):
        world = make()
        events = []
        probe_of(world).attach(events.append, detail)
        world.tick(1)
        return [(visit.node.id, visit.status) for brain in events[-1].brains.values() for visit in brain]

    assert visits(Detail.EVENTS) == []
    assert visits(Detail.VISITS) == visits(Detail.NODES) != []


def test_detaching_goes_back_to_the_detail_that_the_others_want(make):
    probe = probe_of(world := make())
    events = []
    detach_visits = probe.attach(events.append, Detail.VISITS)
    detach_nodes = probe.attach(events.append, Detail.NODES)
    detach_nodes()
    detach_nodes()
    assert probe.detail is Detail.VISITS
    detach_visits()
    world.tick(1)
    assert (probe.detail, events) == (Detail.EVENTS, [])


def test_the_detail_cannot_change_during_a_tick(make):
    probe = probe_of(world := make())
    probe.attach(lambda event: probe.attach(id, Detail.NODES))
    with pytest.raises(treeai.Error, match="during a tick"):
        world.tick(1)
    assert (probe.detail, len(probe.listeners), world.diagnostics) == (Detail.EVENTS, 1, [])


@pytest.mark.parametrize("on_error", ["raise", "fail"])
@pytest.mark.parametrize("kind", TREE_EVENTS + WORLD_EVENTS)
def test_a_listeners_error_is_raised_as_it_is_after_a_whole_tick_and_no_node_is_blamed(make, on_error, kind):
    quiet = make(on_error)
    world = make(on_error)
    probe_of(world).attach(fail_on(kind), Detail.NODES)
    expected = kinds_heard(quiet, Detail.NODES)
    heard = kinds_heard(world, Detail.NODES)
    raised = 0
    for _ in range(2):
        quiet.tick(1)
        try:
            world.tick(1)
        except ListenerError:
            raised += 1
    brain = world.actor("npc").brain
    assert raised
    assert (brain.status, brain.blackboard["done"], world.diagnostics) == (Status.SUCCESS, True, [])
    assert heard == expected


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("Spawned", lambda world: world.spawn()),
        ("EventSent", lambda world: world.send("a", "Ping")),
        ("OrderStarted", lambda world: world.give_order("a", "hold")),
        ("Removed", lambda world: world.remove("orc")),
        ("OrderStarted", lambda world: start(world, context="a", units=["Context"])),
        ("Evaluated", lambda world: start(world, context="a", units=["Context"])),
    ],
)
def test_a_listeners_error_between_ticks_cuts_short_neither_the_call_nor_the_other_listeners(make, kind, call):
    quiet = make()
    world = make()
    for one in (quiet, world):
        soldier(one, "a")
        enemy(one, "orc")
    probe_of(world).attach(fail_on(kind))
    expected = kinds_heard(quiet)
    heard = kinds_heard(world)
    call(quiet)
    with pytest.raises(ListenerError):
        call(world)
    assert (heard, orders(world), world.diagnostics) == (expected, orders(quiet), [])


def test_an_event_is_queued_although_a_listener_fails_on_it(load):
    world = treeai.World(load("{state_tree: t, states: [{name: A, transitions: [{event: Go, to: B}]}, name: B]}"))
    npc = world.spawn(brain="t")
    world.tick(1)
    probe_of(world).attach(fail_on("EventSent"))
    with pytest.raises(ListenerError):
        world.send(npc, "Go")
    world.tick(1)
    assert npc.brain.state == "B"
