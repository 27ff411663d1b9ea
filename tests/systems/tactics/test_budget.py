"""`planning_budget`: how many evaluations a tick runs, and whose."""

import io
import subprocess
import sys
from random import Random

import pytest

import treeai
from tests.systems.tactics.kit import ARMY, ENEMIES, enemy, orders, restored, soldier, start
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._world.world import probe_of

LEADER = """
behavior_tree: leader
blackboard: {result: null}
root:
  RunTacticalAssignmentPlan:
    inline_plan: {reevaluation_interval: 1, batches: [intent: Intent.Engage]}
    assignee_sources: [SquadMembers]
    target_sources: [Actors: {team: other}]
    last_update_result: result
"""


@pytest.fixture
def army(make, engine):
    """Makes a world with an enemy, and a squad of one for each letter."""

    def army(budget, names):
        world = make(LEADER, planning_budget=budget, engine=engine)
        enemy(world, "e", 10)
        for name in names:
            soldier(world, name, squad=name, brain="leader")
        return world

    return army


def turns(world, count, dt=1):
    """Who evaluates in each of some ticks."""
    ticks = []

    def listen(happening):
        if isinstance(happening, Evaluated):
            ticks[-1] += happening.evaluation.context.id

    detach = probe_of(world).attach(listen)
    for _ in range(count):
        ticks.append("")
        world.tick(dt)
    detach()
    return ["".join(sorted(names)) for names in ticks]


def results(world, names):
    return [world.actor(name).brain.blackboard["result"] for name in names]


def test_without_a_budget_all_that_are_due_evaluate(army):
    assert turns(army(None, "abcd"), 2) == ["abcd", "abcd"]


def test_first_evaluations_count_and_the_rest_are_deferred(army):
    world = army(2, "abcdf")
    assert turns(world, 1, dt=0.1) == ["ab"]
    assert results(world, "abcdf") == ["assigned", "assigned", "deferred", "deferred", "deferred"]
    assert world.tactics.session("c").evaluation is None
    assert turns(world, 3, dt=0.1) == ["cd", "f", ""]
    assert results(world, "abcdf") == ["assigned"] * 5


def test_a_deferred_session_keeps_its_orders_and_claims(army):
    world = army(1, "ab")
    turns(world, 2)
    order = world.actor("b").order
    enemy(world, "nearer", 1)
    assert turns(world, 1) == ["a"]
    assert results(world, "b") == ["deferred"]
    assert world.actor("b").order is order
    assert world.tactics.claims("e") == 1
    assert turns(world, 1) == ["b"]
    assert orders(world)["b"] == orders(world)["a"] != str(order)


def test_the_longest_wait_goes_first_whatever_the_order_of_spawning(army):
    assert turns(army(1, "abc"), 9) == list("abc" * 3)


def test_a_turn_is_not_lost_on_a_brain_that_thinks_seldom(army):
    world = army(1, "a")
    soldier(world, "b", squad="b", brain="leader", tick_interval=100)
    assert turns(world, 3) == ["a", "b", "a"]


def test_a_session_that_closes_while_it_waits_gives_its_turn_up(army):
    world = army(1, "abc")
    assert turns(world, 1) == ["a"]
    world.remove("b")
    assert turns(world, 2) == ["c", "a"]


def test_python_is_answered_at_once_and_its_sessions_then_take_turns(army):
    world = army(1, "ab")
    assert turns(world, 1) == ["a"]
    assert world.tactics.session("b").evaluate() == "assigned"
    for name in "xy":
        assert start(world, context=soldier(world, name, squad=name)).assignments
    assert turns(world, 4) == ["a", "b", "x", "y"]


def test_a_task_that_asks_in_a_full_tick_is_answered_at_once(make, registry):
    @registry.task
    def insist(ctx: treeai.Context) -> None:
        ctx.blackboard["result"] = start(ctx.world, context=ctx.actor).evaluate()

    world = make(f"{LEADER}---\nbehavior_tree: eager\nblackboard: {{result: null}}\nroot: Insist", planning_budget=1)
    enemy(world, "e")
    for name, brain in (("a", "leader"), ("b", "leader"), ("x", "eager")):
        soldier(world, name, squad=name, brain=brain)
    assert turns(world, 1) == ["axx"]
    assert results(world, "abx") == ["assigned", "deferred", "assigned"]


@pytest.mark.parametrize("budget", [1, 2, 5])
def test_no_tick_passes_the_budget_and_nobody_starves(army, budget):
    random = Random(budget)
    names = "abcdfghij"
    world = army(budget, names[:6])
    for name in names[6:]:
        plan = {"reevaluation_interval": 0, "batches": [{"intent": "Intent.Engage"}]}
        context = soldier(world, name, squad=name)
        world.tactics.open(context, plan, assignee_sources=["SquadMembers"], target_sources=ENEMIES)
    ticks = []
    for _ in range(80):
        if session := world.tactics.session(random.choice(names)):
            session.request_replan()
        if random.random() < 0.1:
            world.reload()
        ticks += turns(world, 1, dt=random.choice([1, 1.5, 4]))
    assert {len(tick) for tick in ticks} == {budget}
    longest = -(-len(names) // budget) + 1
    for first in range(len(ticks) - longest):
        assert set("".join(ticks[first : first + longest])) == set(names)


@pytest.mark.parametrize("ticks", [1, 2, 4])
def test_the_budget_and_the_queue_survive_a_save(army, engine, ticks):
    world = army(2, "abcdf")
    start(world, context=soldier(world, "x", squad="x"))
    turns(world, ticks)
    file = io.StringIO()
    world.save(file)
    file.seek(0)
    restored = treeai.World.restore(file, world.assets, engine=engine)
    assert turns(restored, 6) == turns(world, 6)
    assert orders(restored) == orders(world)


@pytest.mark.parametrize("budget", [0, -1, 2.5, True, "5", float("inf")])
def test_a_budget_that_is_no_count_is_refused(make, budget):
    with pytest.raises(ValueError, match="planning_budget must be a whole number of at least 1"):
        make(planning_budget=budget)


WATCHING_IMPORTS = """
import sys
import treeai

world = treeai.World(treeai.load(sys.argv[1]), policy="single")
world.spawn(brain="leader", team="blue", squad="alpha")
for size in (3, 400):
    for number in range(size):
        world.spawn(unit="soldier", team="blue", squad="alpha", position=(-100, number / size))
        world.spawn(team="red", position=(number % 20, number // 20))
    before = set(sys.modules)
    for _ in range(2):
        world.tick(1)
    print(len(world.tactics.sessions[0].assignments), sorted(set(sys.modules) - before))
"""


@pytest.mark.parametrize("allocator", ["GreedyWithCapacity", "Optimal"])
def test_no_tick_imports_a_module(write, allocator):
    leader = LEADER.replace("[intent: Intent.Engage]", f"[{{intent: Intent.Engage, allocator: {allocator}}}]")
    file = write(f"{ARMY}---{leader}")
    root = treeai.__path__[0].removesuffix("treeai")
    done = subprocess.run([sys.executable, "-c", WATCHING_IMPORTS, file], cwd=root, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["3 []", "403 []"], done.stderr


def test_a_squad_whose_session_keeps_reopening_is_not_starved(make):
    plan = "{inline_plan: {batches: [{intent: Intent.Hold}]}, assignee_sources: [SquadMembers]}"
    state = f"{{name: Fight, tasks: [{{RunTacticalAssignmentPlan: {plan}}}], transitions: [{{after: 1s, to: Fight}}]}}"
    world = make(f"{{state_tree: captain, states: [{state}]}}", planning_budget=1)
    units = {world.spawn(unit="soldier", brain="captain", squad=f"s{n}") for n in range(80)}
    served = set()
    world.subscribe(lambda started: served.add(started.order.unit), treeai.trace.OrderStarted)
    for _ in range(120):
        world.tick(1 / 60)
    assert served == units


def test_sides_that_take_turns_are_not_starved(make):
    plan = "{inline_plan: {batches: [{intent: Intent.Hold}]}, assignee_sources: [SquadMembers]}"
    world = make(f"{{behavior_tree: captain, root: {{RunTacticalAssignmentPlan: {plan}}}}}", planning_budget=2)
    units = [world.spawn(unit="soldier", brain="captain", squad=f"s{n}") for n in range(10)]
    for turn in range(20):
        for number, unit in enumerate(units):
            (world.pause if number // 5 == turn % 2 else world.resume)(unit)
        world.tick(1)
    assert all(unit.order for unit in units)


RESTING = """
state_tree: captain
states:
  - name: Fight
    tasks:
      - RunTacticalAssignmentPlan:
          inline_plan: {reevaluation_interval: 100, batches: [intent: Intent.Engage]}
          assignee_sources: [SquadMembers]
          target_sources: [Actors: {team: other}]
    transitions: [{event: Rest, to: Rest}]
  - name: Rest
    transitions: [{event: Fight, to: Fight}]
"""


@pytest.fixture
def resting(make, engine):
    """A world with a budget of 1, in which the sessions of a, b, c and d have all just closed."""
    world = make(RESTING, planning_budget=1, engine=engine)
    enemy(world, "e")
    for name in "abcd":
        soldier(world, name, squad=name, brain="captain")
    assert turns(world, 4) == list("abcd")
    for name in "abcd":
        world.send(name, "Rest")
    world.tick(1)
    assert world.tactics.sessions == []
    return world


@pytest.mark.parametrize("is_restored", [False, True])
def test_closed_sessions_give_up_their_orders_and_claims_in_turn(resting, is_restored):
    world = restored(resting) if is_restored else resting
    for left in ("bcd", "cd", "d", ""):
        assert ("".join(orders(world)), world.tactics.claims("e")) == (left, len(left))
        world.tick(1)


def test_a_closed_session_gives_up_its_orders_when_they_are_in_the_way(resting):
    old = {name: resting.actor(name).order for name in "cd"}
    session = start(resting, units=[{"SquadMembers": {"squad": "d"}}])
    assert list(map(str, session.assignments)) == ["d"]
    assert old["d"].status is treeai.Status.INTERRUPTED
    assert start(resting, context="c").assignments[resting.actor("c")] is not old["c"]
    resting.remove("b")
    assert resting.tactics.claims("e") == 2
    turns(resting, 3, dt=0.1)
    assert list(orders(resting)) == ["c", "d"]


def test_a_session_that_waits_for_its_first_turn_has_none_of_the_last_ones_assignments(resting):
    for name in "ad":
        resting.send(name, "Fight")
    assert turns(resting, 1) == ["a"]
    assert "d" in orders(resting)
    assert resting.tactics.session("d").assignments == {}
    assert turns(resting, 1) == ["d"]
    assert list(resting.tactics.session("d").assignments.values()) == [resting.actor("d").order]


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_deferred_session_validates_its_sources_in_its_turn(army, is_restored):
    world = army(1, "a")
    world.spawn("loner", brain="leader")
    world.tick(0.1)
    world = restored(world) if is_restored else world
    with pytest.raises(treeai.RunError, match="there is no squad to look up"):
        world.tick(0.1)
    assert world.tactics.session("loner") is None
