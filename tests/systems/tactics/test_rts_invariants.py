"""Whatever a battle does, objectives, commitments, priorities and shared capacities hold."""

import functools
from collections import Counter
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import treeai
from tests.systems.tactics.kit import ARMY, ENGAGE, HOLD, MOVE, enemy, load_text, restored, soldier
from treeai._core.actors.target import key_of
from treeai._core.runtime.trace import OrderEnded, OrderStarted
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._world.world import probe_of, systems_of

MORE = """
---
{command: swing, target: actor, score: "-distance(unit, target)", run: {wait: 1.5s, uninterruptible: true, repeat: 3}}
---
{unit: brute, commands: [swing, go, hold], intents: {Intent.Engage: swing, Intent.Move: go, Intent.Hold: hold}}
---
{capacity_policy: own, per: [team], max_assignees_per_target: "=target.room if target.actor else 2"}
"""
CONTEXTS = ["one", "two"]
TARGETS = [{"Actors": {"team": "red"}}, {"Formation": {"count": 2}}]
ATTACK = ENGAGE | {"name": "attack", "if": "context.bold", "min_assignments": 2, "max_assignments": "=most"}
FORM = MOVE | {"name": "form"}
PLANS = [
    [ATTACK | {"commit_for": 4}, FORM, HOLD],
    [FORM | {"if": "not context.bold"}, ATTACK | {"allocator": "Optimal"}, HOLD | {"commit_for": 3}],
    [ATTACK | {"allocator": "Everything", "commit_for": "=most"}, FORM | {"commit_for": 2, "allocator": "Optimal"}],
]
picks = st.integers(0, 50)


@functools.cache
def assets():
    registry = treeai.Registry()
    registry.allocator(lambda problem: problem.candidates, name="Everything")
    return load_text(ARMY + MORE, registry)


class Battle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.forced = patch("treeai._systems.tactics.pipeline.pairing.VECTOR_FROM", 0)
        self.batches = {}  # by context, then by name
        self.given = {}  # by unit's id: the batch of its latest order from a plan, and when that came
        self.found = {}  # by context, then by target's id: the room that it had at the latest evaluation
        self.play(treeai.World(assets(), policy="own"))
        for id in CONTEXTS:
            self.world.spawn(id, properties={"bold": True})
        for x in range(6):
            self.reinforce(x)
        for x in range(2):
            self.add_enemy(x * 5, 1 + x)

    def play(self, world):
        self.world = world
        self.replaced = None
        self.ended = []  # by the evaluation under way
        probe_of(world).attach(self.watch)

    def some(self, pick, is_unit):
        actors = [one for one in self.world.actors if (one.unit if is_unit else one.team == "red")]
        return actors[pick % len(actors)] if actors else None

    def watch(self, event):
        match event:
            case OrderEnded(order, cause):
                self.replaced = order if cause == "replaced" else None
                if cause in ("replaced", "its assignment went stale") and not order.unit.removed:
                    runs = systems_of(self.world).orders.units[order.unit].runs
                    assert not any(run.holds for run in runs.values()), "a swing was cut short"
                if systems_of(self.world).tactics.evaluating and order.owner:
                    self.ended.append(order)
            case OrderStarted(order) if order.owner:
                assert not self.world.queued_orders(order.unit), "a plan jumped a queue"
                old = self.replaced
                assert not (old and old.unit is order.unit and old.priority > 0), "a plan replaced a higher priority"
            case Evaluated(evaluation):
                self.committed_units_kept_their_orders(evaluation)
                self.picks_fit(evaluation)
                self.batches_keep_their_limits(evaluation)

    def committed_units_kept_their_orders(self, evaluation):
        batches = self.batches[evaluation.context.id]
        bold = evaluation.context.bold
        for order in self.ended:
            name, since = self.given[order.unit.id]
            batch = batches.get(name, {})
            length = 3 if batch.get("commit_for") == "=most" else batch.get("commit_for", 0)
            holds = {"context.bold": bold, "not context.bold": not bold, None: True}[batch.get("if")]
            assert not holds or evaluation.time >= since + length, "a committed unit lost its order"
        self.ended = []
        for record in evaluation.records:
            if record.kind in ("new", "reissued"):
                self.given[record.unit.id] = (record.batch, evaluation.time)
            elif record.kind == "kept" and record.batch != self.given[record.unit.id][0]:
                self.given[record.unit.id] = (None, 0)

    def picks_fit(self, evaluation):
        self.found[evaluation.context.id] = {one.id: one.room for one in self.world.actors if one.team == "red"}
        held = [order for session in self.world.tactics.sessions for order in session.assignments.values()]
        for record in evaluation.records:
            if record.score is None or record.target is None or record.kind == "failed":
                continue
            if key_of(record.target):
                assert sum(order.target is record.target for order in held) == 1
                continue
            mates = [order for order in held if order.target == record.target and order.unit.team == record.unit.team]
            assert len(mates) <= min(self.found[order.owner.id][record.target.id] for order in mates)

    def batches_keep_their_limits(self, evaluation):
        attacking = [r for r in evaluation.records if r.batch == "attack" and r.kind in ("new", "kept", "reissued")]
        if any(record.score is not None for record in attacking):
            assert evaluation.context.bold
            assert 2 <= len(attacking) <= 3

    @initialize(first=picks, second=picks, in_arrays=st.booleans())
    def begin(self, first, second, in_arrays):
        if in_arrays:
            self.forced.start()
        self.reopen("one", first, False)
        self.reopen("two", second, True)

    @rule(context=st.sampled_from(CONTEXTS), plan=picks, replans=st.booleans())
    def reopen(self, context, plan, replans):
        if session := self.world.tactics.session(context):
            session.close()
        batches = PLANS[plan % len(PLANS)]
        self.batches[context] = {batch.get("name", batch["intent"]): batch for batch in batches}
        keys = {
            "blackboard": {"most": 0},
            "reevaluation_interval": 1,
            "replan_on_order_end": replans,
            "batches": batches,
        }
        units = [{"SquadMembers": {"squad": context}}]
        self.world.tactics.open(context, keys, assignee_sources=units, target_sources=TARGETS, blackboard={"most": 3})

    @rule(ticks=st.integers(1, 4), dt=st.sampled_from([0.5, 1]))
    def tick(self, ticks, dt):
        for _ in range(ticks):
            self.world.tick(dt)

    @rule(pick=picks)
    def reinforce(self, pick):
        team = "green" if pick % 5 == 4 else "blue"
        soldier(
            self.world, None, pick % 9, unit="brute" if pick % 3 else "soldier", team=team, squad=CONTEXTS[pick % 2]
        )

    @rule(x=st.integers(0, 9), room=st.integers(0, 3))
    def add_enemy(self, x, room):
        enemy(self.world, None, x, properties={"room": room})

    @rule(pick=picks, room=st.integers(0, 3), x=st.integers(0, 9))
    def change_an_enemy(self, pick, room, x):
        if target := self.some(pick, is_unit=False):
            target.room = room
            target.position = (x, 0)
        self.world.tick(1)

    @rule(context=st.sampled_from(CONTEXTS), bold=st.booleans(), x=st.integers(0, 9))
    def change_a_leader(self, context, bold, x):
        self.world.actor(context).bold = bold
        self.world.actor(context).position = (x, 0)
        self.world.tick(1)

    @rule(pick=picks, is_unit=st.booleans())
    def kill(self, pick, is_unit):
        if actor := self.some(pick, is_unit):
            self.world.remove(actor)

    @rule(pick=picks, priority=st.integers(0, 1), queue=st.booleans(), follow_up=st.booleans())
    def click(self, pick, priority, queue, follow_up):
        unit = self.some(pick, is_unit=True)
        if unit and (
            queue or priority or not any(o and o.priority for o in [unit.order, *self.world.queued_orders(unit)])
        ):
            self.world.give_order(unit, "hold", priority=priority, queue=queue)
            if follow_up:
                self.world.give_order(unit, "go", (pick, 9), queue=True)
        self.world.tick(1)

    @rule(pick=picks)
    def cancel(self, pick):
        if unit := self.some(pick, is_unit=True):
            self.world.cancel_order(unit)

    @precondition(lambda self: self.world.time > 1)
    @rule()
    def save_and_restore(self):
        self.play(restored(self.world))

    @invariant()
    def claims_mirror_assignments(self):
        held = [order for session in self.world.tactics.sessions for order in session.assignments.values()]
        assert not any(order.unit.removed for order in held), "a removed unit kept its claim"
        assert all(one.order in held for one in self.world.actors if one.order and one.order.owner)
        load = Counter(order.target.actor or order.target.position for order in held if order.target)
        assert {place: self.world.tactics.claims(place) for place in load} == {
            place: sum(n for other, n in load.items() if same_place(place, other)) for place in load
        }

    def teardown(self):
        self.forced.stop()
        for session in self.world.tactics.sessions:
            session.close()
        tables = vars(systems_of(self.world).tactics.ledger)
        assert not any(table for name, table in tables.items() if name != "rooms")


def same_place(a, b):
    return a is b or (
        isinstance(a, tuple) and isinstance(b, tuple) and all(x // 1 == y // 1 for x, y in zip(a, b, strict=True))
    )


TestBattle = Battle.TestCase
TestBattle.settings = settings(stateful_step_count=25)
