"""The enters and exits that a listener hears at `Detail.NODES`."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.behavior.random_trees import REGISTRY, Referee, load, projects, spawn
from treeai._behavior.running.trace import NodeEntered, NodeExited
from treeai._core.runtime.probe import Detail
from treeai._systems.states.trace import StateChanged
from treeai._world.world import probe_of

SEEDS = st.integers(0, 2**16)
TROUBLE = st.sampled_from([("raise", 0), ("raise", 0.2), ("fail", 0.2)])
fewer = settings(max_examples=settings.default.max_examples * 3 // 10)  # each example is many runs
either_kind = pytest.mark.parametrize("kind", ["behavior_tree", "state_tree"])


def described(event):
    match event:
        case NodeEntered():
            return [("enter", event.actor.id, event.call, event.node.id)]
        case NodeExited():
            return [(event.outcome.value, event.actor.id, event.call, event.node.id)]
        case StateChanged():
            return [("state", event.actor.id, event.call, event.new_leaf and event.new_leaf.id)]
    return []


def play(assets, seed, trouble, engine="compiled", listen=range(13), switch_at=None):
    """Runs two actors and closes their world. Returns what was heard in each tick of `listen`, and the run itself."""
    on_error, mischief = trouble
    referee = Referee(seed, mischief)
    world = treeai.World(assets, seed=seed, engine=engine, on_error=on_error)
    spawn(world, referee)
    spawn(world, referee)
    heard = []
    statuses = []
    for tick in range(13):
        heard.append([])
        if tick in listen[:1]:
            detach = probe_of(world).attach(lambda event: heard[-1].extend(described(event)), Detail.NODES)
        for actor in world.actors if tick == switch_at else ():
            actor.brain.as_py_trees()
        with suppress(treeai.RunError):
            world.tick(1) if tick < 12 else world.close()
        if tick in listen[-1:]:
            detach()
        statuses += [(actor.brain.status, actor.brain.state, dict(actor.brain.blackboard)) for actor in world.actors]
    return heard, (referee.calls, statuses, list(map(str, world.diagnostics)), world.random.random())


def check_pairs(events):
    running = set()
    for verb, actor, call, node in events:
        if verb == "enter":
            assert (actor, call, node) not in running, f"{node} entered twice"
            running.add((actor, call, node))
        elif verb != "state":
            assert verb != "running"
            assert (actor, call, node) in running, f"{node} exited without an enter"
            running.remove((actor, call, node))
            same_call = [other for *place, other in running if place == [actor, call]]
            below = [other for other in same_call if other.startswith((f"{node}/", f"{node}["))]
            assert not below, f"{node} exited before {below}"
    assert not running


@either_kind
@fewer
@given(data=st.data(), seed=SEEDS, trouble=TROUBLE)
def test_every_enter_has_one_exit_and_both_engines_tell_the_same(kind, data, seed, trouble):
    assets = load(data.draw(projects(kind)), REGISTRY)
    heard, _ = play(assets, seed, trouble)
    assert heard[0]
    check_pairs(event for tick in heard for event in tick)
    assert play(assets, seed, trouble, engine="py_trees")[0] == heard
    assert play(assets, seed, trouble, switch_at=1 + seed % 8)[0] == heard


@either_kind
@fewer
@given(data=st.data(), seed=SEEDS, trouble=TROUBLE, first=st.integers(1, 6), count=st.integers(1, 6))
def test_listening_for_a_while_changes_nothing_and_hears_all_of_that_while(kind, data, seed, trouble, first, count):
    assets = load(data.draw(projects(kind)), REGISTRY)
    _, unheard = play(assets, seed, trouble, listen=())
    whole, run = play(assets, seed, trouble)
    assert run == unheard
    listen = range(first, first + count)
    for engine in ("compiled", "py_trees"):
        heard, run = play(assets, seed, trouble, engine, listen)
        assert run == unheard
        assert heard == [events if tick in listen else [] for tick, events in enumerate(whole)]


def listen_to(rig):
    """Puts each event in the rig's log: `<name` for an enter, and `name>S` for an exit, with its outcome's letter."""

    def log(event):
        if isinstance(event, NodeEntered):
            rig.calls.append(f"<{event.node.name}")
        elif isinstance(event, NodeExited):
            rig.calls.append(f"{event.node.name}>{event.outcome.name[0]}")

    probe_of(rig.world).attach(log, Detail.NODES)
    return rig


def test_a_node_is_heard_before_its_own_enter_and_after_its_own_exit(rig):
    listen_to(rig.node("{sequence: [X, A]}", A="RS"))
    assert rig.ticks(2) == "<sequence <X X X>S <A +A A = R | A -A A>S sequence>S = S"


def test_a_displaced_branch_exits_before_the_new_one_enters_and_their_parent_stays(rig):
    listen_to(rig.node("{reactive_selector: [{A: {}, if: not go}, sequence: [B]]}")).tick()
    assert rig.tick(go=False) == "!B B>I sequence>I <A +A A = R"


def test_a_refused_node_never_enters_and_a_repeated_one_enters_each_time(rig):
    listen_to(rig.node("{selector: [{Y: {}, if: not go}, {Z: {}, chance: 0}, {X: {}, repeat: 2, result: invert}]}"))
    assert rig.ticks(2) == "<selector <X X X>S = R | <X X X>S selector>F = F"


def test_a_task_whose_exit_raises_is_heard_to_fail(rig):
    listen_to(rig.node("A", A="S", on_error="fail")).hooks["-A"] = lambda ctx: 1 / 0
    assert rig.tick() == "<A +A A -A A>F = F"


def test_a_task_whose_parameter_fails_is_heard_as_an_instant_one_is(rig):
    listen_to(rig.node("{selector: [{log: =1 / n}, {wait: =1 / n}]}", on_error="fail"))
    assert rig.tick() == "<selector <log log>F <wait wait>F selector>F = F"


def test_the_nodes_of_an_order_are_heard(rig):
    listen_to(rig.node("Succeed", more="---\n{command: dig, target: none, run: A}\n---\n{unit: u, commands: [dig]}"))
    rig.world.remove(rig.npc)
    miner = rig.world.spawn(unit="u")
    rig.world.give_order(miner, "dig")
    rig.world.tick(1)
    rig.world.cancel_order(miner)
    assert rig.taken() == "<A +A A !A A>I"
