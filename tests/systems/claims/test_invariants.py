"""Whatever happens, no pool is overfilled, no claim leaks, and whoever keeps asking is served."""

import io
import json
from functools import cache

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import treeai
from treeai._world.world import systems_of

CAPACITY = 2
ASSETS = """
pool: melee
capacity: 2
rest: {rest}
---
behavior_tree: brawler
root: {{claim: {{pool: melee, target: =self.foe, cost: =self.size}}, {wrapper}Fight: }}
---
behavior_tree: nested
root:
  claim: {{pool: melee, target: =self.foe}}
  subtree: brawler
---
state_tree: roamer
blackboard: {{prey: null}}
states:
  - name: Hunt
    tasks: [{{claim: {{pool: melee, target: {{Actors: {{team: blue}}}}, into: prey}}, Fight: {{foe: =prey}}}}]
    transitions: [{{outcome: any, to: Hunt}}]
---
command: hit
target: actor
run: {{claim: {{pool: melee, target: =target}}, Fight: {{foe: =target}}}}
---
unit: orc
intents: {{Intent.Engage: hit}}
---
behavior_tree: chief
root:
  RunTacticalAssignmentPlan:
    inline_plan:
      reevaluation_interval: 0
      batches: [{{intent: Intent.Engage, pool: melee, score_adjustment: random(), {batch}}}]
    assignee_sources: [SquadMembers]
    target_sources: [{{Actors: {{team: blue}}}}]
"""
VERSIONS = [
    {"rest": 0, "wrapper": "", "batch": ""},
    {"rest": 1, "wrapper": "timeout: 9, ", "batch": "allocator: Optimal"},
    {"rest": 2, "wrapper": "", "batch": "commit_for: 2"},
]
REGISTRY = treeai.Registry()
PICKS = st.integers(0, 20)


@REGISTRY.task
class Fight(treeai.Task):
    """Lasts three ticks, and keeps count of whom its actor is fighting."""

    foe: treeai.Actor | None = None

    def enter(self, ctx):
        self._foe, self._left = self.foe or ctx.actor.foe, 3
        ctx.actor.fights.append(self._foe)
        ctx.actor.served += 1

    def tick(self, ctx):
        if ctx.actor.fumbles:
            ctx.actor.fumbles = False
            raise ValueError("fumbled")
        self._left -= 1
        return treeai.Status.RUNNING if self._left else True

    def exit(self, ctx, outcome):
        ctx.actor.fights.remove(self._foe)


@cache
def assets(version):
    return treeai.load_text({"game.yaml": ASSETS.format(**VERSIONS[version])}, registry=REGISTRY)


def saved(world):
    world.save(file := io.StringIO())
    return file.getvalue()


def state_in(save):
    return json.loads(save)["world"] | {"assets": None}


class Brawl(RuleBasedStateMachine):
    @initialize(
        engine=st.sampled_from(["compiled", "py_trees"]),
        on_error=st.sampled_from(["raise", "fail"]),
        turn_based=st.booleans(),
        version=st.sampled_from(range(len(VERSIONS))),
    )
    def start(self, engine, on_error, turn_based, version):
        self.engine, self.version = engine, version
        self.world = treeai.World(assets(version), engine=engine, on_error=on_error, turn_based=turn_based)
        self.by_game = set()
        self.add_hero()
        self.add_hero()
        self.add_fighter(None, True, 0, 1, 0)
        self.add_fighter("brawler", False, 0, 1, 0)
        self.world.spawn("chief", brain="chief", squad="s", team="red")
        self.add_fighter("brawler", True, 0, 1, 0)

    def among(self, team, pick):
        found = [actor for actor in self.world.actors if actor.team == team and actor.id != "chief"]
        return found[pick % len(found)] if found else None

    @rule()
    def add_hero(self):
        self.world.spawn(team="blue", position=(len(self.world.actors), 0))

    @rule(
        brain=st.sampled_from([None, "brawler", "nested", "roamer"]),
        is_unit=st.booleans(),
        foe=PICKS,
        size=st.sampled_from([1, 1, 2, 3]),
        interval=st.sampled_from([0, 0, 2.5]),
    )
    def add_fighter(self, brain, is_unit, foe, size, interval):
        own = {"foe": self.among("blue", foe), "size": size, "fights": [], "served": 0, "fumbles": False}
        unit = {"unit": "orc", "squad": "s"} if is_unit else {}
        self.world.spawn(brain=brain, team="red", tick_interval=interval, properties=own, **unit)

    @rule(count=st.integers(1, 4))
    def tick(self, count):
        for _ in range(count):
            try:
                self.world.tick(1)
            except treeai.RunError as error:
                assert "fumbled" in str(error)
            self.holders_are_those_with_a_reason()

    @rule(pick=PICKS, deed=st.sampled_from(["fumble", "remove", "swap", "pause", "resume", "claim", "release"]))
    def meddle(self, pick, deed):
        world, actor, hero = self.world, self.among("red", pick), self.among("blue", pick)
        if actor is None:
            return
        if deed == "fumble":
            actor.fumbles = True
        elif deed == "swap":
            actor.brain = [None, "brawler", "roamer"][pick % 3]
        elif deed == "claim":
            self.by_game |= {(actor.id, hero.id)} if world.claim(actor, "melee", hero) else set()
        elif deed == "release":
            world.release(actor, "melee", hero)
            self.by_game.discard((actor.id, hero.id))
        else:
            getattr(world, deed)(actor)

    @rule(pick=PICKS)
    def replace_hero(self, pick):
        self.world.remove(self.among("blue", pick))
        self.add_hero()

    @rule(version=st.sampled_from(range(len(VERSIONS))))
    def reload(self, version):
        self.version = version
        self.world.reload(assets(version))

    @rule(version=st.sampled_from(range(len(VERSIONS))))
    def save_and_restore(self, version):
        text = saved(self.world)
        self.world = treeai.World.restore(io.StringIO(text), assets(version), engine=self.engine)
        assert version != self.version or state_in(saved(self.world)) == state_in(text)
        self.version = version

    @rule(pick=PICKS, size=st.sampled_from([1, 2]), interval=st.sampled_from([0, 2.5]))
    def a_newcomer_is_served(self, pick, size, interval):
        """Provided that those who hold room let go in the end, which a plan, a paused actor and the game need not."""
        world = self.world
        for actor in world.actors:
            world.resume(actor)
            for hero in world.actors:
                world.release(actor, "melee", hero)
        self.by_game.clear()
        world.actor("chief").brain = None
        self.add_fighter("brawler", False, pick, size, interval)
        newcomer = world.actors[-1]
        for _ in range(14 * len(world.actors)):
            if not newcomer.served:
                self.tick(1)
        assert newcomer.served
        world.actor("chief").brain = "chief"

    @invariant()
    def holders_are_those_with_a_reason(self):
        systems = systems_of(self.world)
        rooms = systems.claims.rooms
        reasons = {
            (one.id, foe.id) for one in self.world.actors for foe in getattr(one, "fights", ()) if not foe.removed
        }
        reasons |= {(one, foe) for one, foe in self.by_game if self.world.actor(one) and self.world.actor(foe)}
        assigned = (claim.order for claim in systems.tactics.ledger)
        reasons |= {(order.unit.id, order.target.id) for order in assigned if not order.target.removed}
        # An edit may restart a task, while the node around it goes on.
        holds = (getattr(task, "_held", None) for run in systems.runs() for _, task in run.runner.tasks())
        reasons |= {(hold.actor.id, hold.target.id) for hold in holds if hold and not hold.is_lost}
        assert {(holder.id, room.target.id) for room in rooms for holder in room.holders} == reasons
        for room in rooms:
            held = sum(holds[0].cost for holds in room.holders.values())
            assert room.used == held + sum(size for _, size in room.rests) <= CAPACITY
            assert room.holders or room.rests or room.line
            assert not any(one.removed or one in systems.runtime.paused or one in room.holders for one in room.line)

    def teardown(self):
        if hasattr(self, "world"):
            self.world.close()
            rooms = systems_of(self.world).claims.rooms
            assert not (rooms.at or rooms.holds or rooms.waits or rooms.planned)


TestBrawl = Brawl.TestCase
TestBrawl.settings = settings(max_examples=max(settings().max_examples // 2, 30), stateful_step_count=25, deadline=None)
