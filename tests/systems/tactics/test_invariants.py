"""Whatever happens to sessions, actors and orders, the ledger stays true and nobody's order is taken from them."""

import functools
import logging
from collections import Counter
from random import Random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import treeai
from tests.systems.tactics.kit import ARMY, ENGAGE, HOLD, MOVE, enemy, load_text, orders, soldier, start
from treeai._core.runtime.probe import Detail
from treeai._core.runtime.trace import OrderEnded
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._world.world import probe_of, systems_of

MORE = """
---
{unit: saboteur, properties: {health: 1}, commands: [strike, go, hold], intents: {Intent.Engage: strike, Intent: hold}}
---
capacity_policy: pairs
max_assignees_per_target: 2
rules: [{if: "has_tag(target, 'Narrow')", capacity: 1}]
"""
CONTEXTS = ["one", "two", "three"]
PLACES = {"Targets": [{"position": [0.5, 0], "tags": ["Narrow"]}, {"position": [0.7, 0]}, {"position": [5, 0]}]}
PLANS = [
    [ENGAGE],
    [ENGAGE | {"allocator": "Optimal", "keep_bonus": 1}, MOVE],
    [MOVE | {"max_assignments": 2}, ENGAGE, HOLD],
    [ENGAGE | {"allocator": "Everything"}, HOLD],
]
picks = st.integers(0, 50)


@functools.cache
def assets():
    registry = treeai.Registry()
    registry.allocator(lambda problem: problem.candidates, name="Everything")

    @registry.source
    def scouts(ctx):
        if ctx.world.shared.get("jammed"):
            raise RuntimeError("jammed")
        return [actor for actor in ctx.world.actors if actor.team == "red"]

    @registry.command
    class Strike(treeai.Command):
        """It ends by itself after a while, and its exit can do harm in the middle of a commit."""

        def score(self, unit, target, variant):
            return -treeai.distance(unit, target)

        def tick(self, ctx):
            return treeai.Status.RUNNING if ctx.time % 4 else treeai.Status.SUCCESS

        def exit(self, ctx, outcome):
            if traps := ctx.world.shared.get("traps"):
                traps.pop()()

    return load_text(ARMY + MORE, registry)


def place_of(target):
    return target.actor or (target.position.x // 1, 0)


def capacity_of(place):
    return 1 if place == (0, 0) or "Narrow" in getattr(place, "tags", ()) else 2


class Battle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = world = treeai.World(assets(), policy="pairs")
        self.places, self.direct, self.cancelled = {(0, 0), (5, 0)}, [], []
        world.shared["traps"] = []
        probe_of(world).attach(self.watch)
        for id in CONTEXTS:
            world.spawn(id, team="blue")
        for x in range(5):
            self.reinforce(x, saboteur=x % 2 == 0)
        for x in range(3):
            self.add_enemy(x * 3, narrow=x == 0)

    def some(self, pick, team):
        actors = [actor for actor in self.world.actors if actor.team == team and actor.id not in CONTEXTS]
        return actors[pick % len(actors)] if actors else None

    def watch(self, happening):
        if isinstance(happening, Evaluated):
            self.claims_mirror_assignments_and_fit()
            assigned = [r.unit for r in happening.evaluation.records if r.kind in ("new", "kept", "reissued")]
            assert len(assigned) == len(set(assigned))
        elif isinstance(happening, OrderEnded) and happening.order.owner is None:
            assert happening.cause not in ("its session closed", "its assignment went stale")

    @initialize(first=picks, second=picks)
    def begin(self, first, second):
        self.open("one", first, 0)
        self.open("two", second, 1)

    @rule(context=st.sampled_from(CONTEXTS), plan=picks, interval=st.sampled_from([0, 1, 3]))
    def open(self, context, plan, interval):
        if self.world.tactics.session(context) is None:
            units = [{"Actors": {"team": "same", "within": 6, "around": [3 * CONTEXTS.index(context), 0]}}]
            batches, targets = PLANS[plan % len(PLANS)], ["Scouts", PLACES]
            start(self.world, *batches, context=context, units=units, targets=targets, interval=interval)

    @rule(context=st.sampled_from(CONTEXTS), close=st.booleans())
    def evaluate_or_close(self, context, close):
        session = self.world.tactics.session(context)
        if session is None or session.closed:
            return
        others = [a.order for a in self.world.actors if a.order and a.order.owner is not session.context]
        protected = [order for order in others if close or order.locked or order.owner is not None]
        is_quiet = not self.world.shared["traps"]
        session.close() if close else session.evaluate()
        assert not is_quiet or all(order.unit.order is order for order in protected)

    @rule(ticks=st.integers(1, 3))
    def tick(self, ticks):
        for _ in range(ticks):
            self.world.tick(1)

    @rule(x=st.integers(0, 9), saboteur=st.booleans())
    def reinforce(self, x, saboteur):
        soldier(self.world, None, x, unit="saboteur" if saboteur else "soldier")

    @rule(x=st.integers(0, 9), narrow=st.booleans())
    def add_enemy(self, x, narrow):
        self.places.add(enemy(self.world, None, x, tags=["Narrow"] * narrow))

    @rule(pick=picks, team=st.sampled_from(["red", "blue"]), x=st.none() | st.integers(-9, 15))
    def move_or_kill(self, pick, team, x):
        if actor := self.some(pick, team):
            self.world.remove(actor) if x is None else setattr(actor, "position", (x, 0))

    @rule(pick=picks, how=st.sampled_from(["plain", "locked", "queued", "cancel"]))
    def override(self, pick, how):
        unit = self.some(pick, "blue")
        if unit and how == "cancel":
            self.cancelled.append(unit.order)
            self.world.cancel_order(unit)
        elif unit and not (unit.order and unit.order.locked):
            self.direct.append(self.world.give_order(unit, "hold", locked=how == "locked", queue=how == "queued"))

    @rule(jammed=st.booleans())
    def make_a_source_fail(self, jammed):
        self.world.shared["jammed"] = jammed

    @rule(pick=picks, harm=st.integers(0, 5))
    def make_a_commit_fail(self, pick, harm):
        context = CONTEXTS[pick % 3]
        traps = [
            lambda: self.move_or_kill(pick, "red", None),
            lambda: self.move_or_kill(pick, "blue", None),
            lambda: self.override(pick, "locked"),
            lambda: self.override(pick, "cancel"),
            lambda: (session := self.world.tactics.session(context)) and session.close(),
            lambda: (session := self.world.tactics.session(context)) and not session.closed and session.evaluate(),
        ]
        self.world.tick(0)
        self.world.shared["traps"].append(traps[harm])
        for actor in self.world.actors:
            actor.position = (9 - actor.position.x, 0) if actor.team == "red" else actor.position
        self.evaluate_or_close(context, close=False)

    @invariant()
    def claims_mirror_assignments_and_fit(self):
        held = [order for session in self.world.tactics.sessions for order in session.assignments.values()]
        assert len({order.unit for order in held}) == len(held)
        assert not any(order.unit.removed for order in held)
        load = Counter(place_of(order.target) for order in held if order.target)
        for place in self.places:
            assert self.world.tactics.claims(place) == load[place] <= capacity_of(place)

    @invariant()
    def every_order_of_a_session_is_one_of_its_assignments(self):
        for unit in self.world.actors:
            if unit.order and unit.order.owner:
                assert self.world.tactics.session(unit.order.owner).assignments[unit] is unit.order

    @invariant()
    def a_locked_order_ends_only_by_hand(self):
        for order in self.direct:
            assert not order.locked or order.unit.order is order or order.unit.removed or order in self.cancelled

    def teardown(self):
        for session in self.world.tactics.sessions:
            session.close()
        ledger = systems_of(self.world).tactics.ledger
        assert (ledger.holders, list(ledger), self.world.tactics.sessions) == ({}, [], [])
        assert not any(unit.order and unit.order.owner for unit in self.world.actors)


TestBattle = Battle.TestCase
TestBattle.settings = settings(stateful_step_count=25)


def test_a_closing_session_has_no_claims_left_when_its_orders_exit():
    battle, claims = Battle(), []
    battle.begin(0, 0)
    battle.tick(1)
    battle.world.tactics.session("two").close()
    battle.world.shared["traps"].append(lambda: claims.append(dict(systems_of(battle.world).tactics.ledger.holders)))
    battle.world.tactics.session("one").close()
    assert claims == [{}]


def test_explaining_and_logging_change_no_order_and_draw_no_random_number(caplog, path):
    def play(watched):
        world, random, history = treeai.World(assets(), policy="pairs", seed=3), Random(1), []
        world.spawn("lead", team="blue", squad="alpha")
        for x in range(8):
            soldier(world, None, x), enemy(world, None, x)
        chancy = ENGAGE | {"assignee_filters": [{"where": "random() < 0.7"}], "score_adjustment": "random(3)"}
        query = {"Query": {"generate": {"Ring": {"radius": 3}}, "pick": {"random_of_best": 4}}}
        if watched:
            probe_of(world).attach(lambda happening: None, Detail.VISITS)
        with caplog.at_level(logging.DEBUG if watched else logging.CRITICAL, "treeai.tactics"):
            session = start(world, chancy, MOVE, targets=["Scouts", query])
            for _ in range(20):
                random.choice(world.actors).position = (random.uniform(0, 9), 0)
                world.tick(1)
                history.append(orders(world))
                if watched:
                    assert session.evaluation.to_dict(None)["batches"]
                    assert all(map(session.evaluation.explain, world.actors))
        return history, world.random.getstate()

    assert play(watched=False) == play(watched=True)
    assert caplog.records
