"""A brain with `ObeyOrders` decides when its actor's orders run."""

import io

import pytest

import treeai
from treeai._core.runtime import Logged
from treeai._world.world import probe_of

ASSETS = """
command: hit
target: actor
score: -distance(unit, target)
run: {sequence: [log: draw, {repeat: forever, log: hit}], on_exit: {log: sheathe}}
---
{unit: orc, properties: {health: 10}, intents: {Intent.Engage: hit}}
---
state_tree: grunt
states:
  - {name: Fight, tasks: [subtree: obey], transitions: [{if: self.health < 5, to: Heal}]}
  - {name: Heal, transitions: [{if: self.health >= 5, to: Fight}]}
---
{behavior_tree: obey, root: ObeyOrders}
---
{behavior_tree: idle, root: KeepRunning}
---
{behavior_tree: computing, root: {subtree: "='obey'"}}
---
{capacity_policy: one, max_assignees_per_target: 1}
---
{plan: attack, batches: [{intent: Intent.Engage}]}
"""


class Fight:
    def __init__(self, assets, engine):
        self.engine = engine
        self.take(treeai.World(assets, engine=engine, policy="one"))
        self.a, self.b = (
            self.world.spawn(id, unit="orc", brain="grunt", squad="s", team="red", position=(x, 0))
            for id, x in (("a", 1), ("b", 5))
        )
        self.hero = self.world.spawn("hero", team="blue")
        self.tick()

    def take(self, world):
        self.world, self.said = world, []
        probe_of(world).attach(lambda event: type(event) is Logged and self.said.append(f"{event.actor} {event.value}"))

    def plan(self, plan="attack"):
        boss = self.world.spawn("boss", squad="s", team="red")
        sources = {"assignee_sources": ["SquadMembers"], "target_sources": [{"Actors": {"team": "other"}}]}
        return self.world.tactics.open(boss, plan, **sources)

    def tick(self):
        self.said.clear()
        self.world.tick(1)
        return ", ".join(self.said)


@pytest.fixture
def fight(load, engine):
    return Fight(load(ASSETS), engine)


def test_a_unit_that_breaks_off_gives_up_its_order_and_its_place(fight):
    session = fight.plan()
    assert fight.tick() == "a draw, a hit"
    fight.a.health = 1
    assert fight.tick() == "a sheathe, b draw, b hit"
    assert (fight.a.order, fight.world.tactics.claims(fight.hero)) == (None, 1)
    assert any("not in ObeyOrders" in record.reason for record in session.evaluation.records)


def test_the_claim_is_freed_at_once(fight):
    fight.plan({"batches": [{"intent": "Intent.Engage"}], "reevaluation_interval": 99})
    fight.a.health = 1
    fight.tick()
    assert fight.world.tactics.claims(fight.hero) == 0


def test_a_direct_order_stays_current_and_starts_again(fight):
    order = fight.world.give_order(fight.a, "hit", fight.hero)
    assert fight.tick() == "a draw, a hit"
    fight.a.health = 1
    assert [fight.tick(), fight.tick(), fight.a.order] == ["a sheathe", "", order]
    fight.a.health = 9
    assert fight.tick() == "a draw, a hit"


def test_a_new_brain_decides_anew(fight):
    fight.a.brain = "idle"
    fight.world.give_order(fight.a, "hit", fight.hero)
    assert fight.tick() == "a draw, a hit"
    fight.a.health = 1
    fight.a.brain = "grunt"
    assert [fight.tick(), fight.tick()] == ["a hit", "a sheathe"]
    fight.a.brain = None
    assert fight.tick() == "a draw, a hit"


def test_obedience_outlasts_a_save(fight):
    for unit in (fight.a, fight.b):
        fight.world.give_order(unit, "hit", fight.hero)
    fight.b.health = 1
    fight.tick()
    fight.world.save(file := io.StringIO())
    fight.take(treeai.World.restore(io.StringIO(file.getvalue()), fight.world.assets, engine=fight.engine))
    assert fight.tick() == "a hit"
    fight.world.actor("a").health = 1
    assert fight.tick() == "a sheathe"


def test_it_must_be_where_the_brain_can_be_seen_to_have_it(fight):
    fight.a.brain = "computing"
    with pytest.raises(treeai.RunError, match="names without an expression"):
        fight.tick()


def test_in_state_in_an_assignee_filter_is_about_the_unit(fight):
    fight.a.brain = "idle"
    fight.plan({"batches": [{"intent": "Intent.Engage", "assignee_filters": [{"where": "in_state('Fight')"}]}]})
    assert (fight.a.order, fight.b.order.command) == (None, "hit")


SLOW = {"batches": [{"intent": "Intent.Engage"}], "reevaluation_interval": 99}
CHIEF = """
---
behavior_tree: chief
root: {RunTacticalAssignmentPlan: {plan: attack, assignee_sources: [SquadMembers], target_sources: [Actors: {team: b}]}}
"""


@pytest.mark.parametrize("turn_based", [False, True])
@pytest.mark.parametrize("saved", [False, True])
def test_a_plan_takes_a_unit_that_begins_to_obey_although_the_clock_stands_still(load, engine, turn_based, saved):
    world = treeai.World(load(ASSETS + CHIEF), engine=engine, turn_based=turn_based)
    world.spawn("boss", brain="chief", squad="s")
    world.spawn("a", unit="orc", brain="grunt", squad="s")
    world.spawn("hero", team="b")
    seen = []
    for health in (9, 9, 9, 1, 9, 9, 9):
        world.actor("a").health = health
        world.tick(0)
        seen.append((world.actor("a").order is not None, world.tactics.session("boss").evaluation is not None))
        if saved:
            world.save(file := io.StringIO())
            world = treeai.World.restore(io.StringIO(file.getvalue()), world.assets, engine=engine)
    assert [has_order for has_order, _ in seen] == [False, True, True, False, False, True, True]
    if saved:  # a restore leaves the evaluation out, so this tells in which ticks there was one
        assert [has_evaluated for _, has_evaluated in seen] == [True, True, False, False, False, True, False]


@pytest.mark.parametrize("by", ["swap", "reload"])
def test_a_plan_takes_a_unit_whose_brain_no_longer_has_the_task(fight, load, by):
    fight.a.health = fight.b.health = 1
    fight.tick()
    fight.plan(SLOW)
    assert fight.a.order is None
    if by == "swap":
        fight.a.brain = "idle"
    else:
        fight.world.reload(load(ASSETS.replace("root: ObeyOrders", "root: KeepRunning")))
    assert fight.tick() == "a draw, a hit"


def test_a_session_that_has_gone_waits_for_no_unit(fight):
    fight.a.health = 1
    fight.tick()
    fight.world.remove(fight.plan(SLOW).context)
    fight.world.save(io.StringIO())
    fight.a.health = 9
    assert fight.tick() == ""


@pytest.mark.parametrize("node", ["ObeyOrders: ", "subtree: obey"])
def test_obeying_as_an_action_is_warned_of(load, node):
    assets = load(f"{ASSETS}---\n{{behavior_tree: eager, root: {{{node}, ends_turn: true}}}}")
    assert sum("orders can never run here" in warning.message for warning in assets.warnings) == 1


def test_a_claim_whose_order_has_ended_follows_a_rename_of_its_command(fight, load):
    fight.a.position = (9, 0)
    session = fight.plan(SLOW)
    fight.world.cancel_order(fight.b)
    fight.a.position = fight.b.position
    renamed = ASSETS.replace("command: hit", "command: smack").replace("Engage: hit", "Engage: smack")
    fight.world.reload(load(renamed + "---\n{renames: renames, entries: [{command: hit, to: smack}]}"))
    session.evaluate()
    assert (fight.a.order, fight.b.order.command) == (None, "smack")  # a tie goes to the current pairing
