"""What is asked again after an order has been given or a session opened."""

import pytest

import treeai
from tests.systems.tactics.kit import ENEMIES, MOVE, enemy, restored, soldier, start

FIGHTER = """
command: strike
target: actor
valid_target: target.team != unit.team
run:
  repeat: forever
  sequence: [{uninterruptible: true, sequence: [{wait: 2s}, {set: {self.blows: =self.blows + 1}}]}, {wait: 1s}]
---
command: stare
target: actor
valid_target: target.team != unit.team
run: {repeat: forever, set: {self.blows: =self.blows + 1}}
---
{command: rest, target: none, run: {wait: 1s}}
---
{unit: fighter, properties: {blows: 0, health: 1}, commands: [strike, stare, rest, attack]}
"""


def play(world, seconds):
    for _ in range(round(seconds * 10)):
        world.tick(0.1)


def test_a_queued_order_does_not_start_on_a_target_that_has_changed_sides(make):
    world = make(FIGHTER)
    ann, foe = soldier(world, "ann", unit="fighter"), enemy(world, "foe")
    world.give_order(ann, "rest")
    order = world.give_order(ann, "stare", foe, queue=True)
    play(world, 0.9)
    foe.team = "blue"
    play(world, 3)
    assert (ann.blows, ann.order, order.status) == (0, None, treeai.Status.FAILURE)


@pytest.mark.parametrize("command", ["stare", "attack"])
@pytest.mark.parametrize("is_saved", [False, True])
def test_a_running_order_fails_within_half_a_second(make, command, is_saved):
    world = make(FIGHTER)
    world.give_order(soldier(world, "ann", unit="fighter"), command, enemy(world, "foe"))
    play(world, 1.2)
    world = restored(world) if is_saved else world
    assert world.actor("ann").order
    world.actor("foe").team = "blue"
    play(world, 0.6)
    assert world.actor("ann").order is None


def test_a_swing_finishes_first(make):
    world = make(FIGHTER)
    ann, foe = soldier(world, "ann", unit="fighter"), enemy(world, "foe")
    world.give_order(ann, "strike", foe)
    play(world, 0.3)
    foe.team = "blue"
    play(world, 1.5)
    assert ann.order
    play(world, 9)
    assert (ann.blows, ann.order) == (1, None)


def test_a_plan_s_order_is_checked_only_when_the_plan_evaluates(make):
    world = make()
    ann, foe = soldier(world, "ann"), enemy(world, "foe")
    start(world, interval=5)
    foe.team = "blue"
    play(world, 4)
    assert ann.order
    play(world, 1.5)
    assert ann.order is None


def test_a_source_that_no_longer_validates_gives_nothing_and_the_others_go_on(make, registry):
    @registry.source
    class Radar(treeai.Source):
        def validate(self, ctx):
            if not ctx.actor.powered:
                raise ValueError("the radar has no power")

        def gather(self, ctx):
            return [(1, 0)]

    world = make()
    ann, lead = soldier(world, "ann"), world.actor("lead")
    lead.powered = True
    session = start(world, MOVE, targets=["Radar", {"Targets": [{"position": [9, 0]}]}])
    assert ann.order.target.position == (1, 0)
    lead.powered = False
    session.evaluate()
    assert ann.order.target.position == (9, 0)
    assert "no power" in world.diagnostics[0].message


def test_a_command_without_a_target_is_given_while_a_source_has_one_with_the_tag(make):
    world = make("{unit: scout, intents: {Cover: [{source_tag: Source.Sniper, command: hold}]}}")
    scouts, sniper = [soldier(world, id, unit="scout") for id in "ab"], enemy(world, "sniper")
    session = start(world, {"intent": "Cover"}, targets=[ENEMIES[0] | {"source_tag": "Source.Sniper"}])
    assert [(one.order.command, one.order.target) for one in scouts] == [("hold", None)] * 2
    assert world.tactics.claims(sniper) == 0
    world.remove(sniper)
    session.evaluate()
    assert [one.order for one in scouts] == [None, None]


BRAVE = """
{command: charge, target: actor, can_obey: "in_state('Fight')", valid_target: "not in_state(target.id, 'Fight')"}
---
{unit: orc, intents: {Intent.Engage: charge}}
---
{state_tree: fighter, states: [{name: Fight}]}
"""


def test_in_state_in_a_command_s_rules_asks_about_the_unit(make):
    world = make(BRAVE)
    world.actor("lead").brain = "fighter"
    brave, idle = soldier(world, "brave", unit="orc", brain="fighter"), soldier(world, "idle", unit="orc")
    enemy(world, "rival", brain="fighter")
    prey = enemy(world, "prey", 9)
    world.tick(1)
    start(world)
    assert (brave.order.target.actor, idle.order) == (prey, None)
    assert world.give_order(brave, "charge", prey)
    with pytest.raises(treeai.OrderError, match="can_obey"):
        world.give_order(idle, "charge", prey)


def test_a_misspelled_state_is_warned_of(load):
    (warning,) = load(BRAVE.replace("id, 'Fight'", "id, 'Figth'")).warnings
    assert (warning.code, "Fight" in warning.message) == ("unknown-state", True)


def test_an_order_that_waited_out_a_pause_is_checked_before_it_starts(make):
    world = make(FIGHTER)
    ann, foe = soldier(world, "ann", unit="fighter"), enemy(world, "foe")
    world.pause(ann)
    world.give_order(ann, "stare", foe)
    play(world, 1)
    foe.team = "blue"
    world.resume(ann)
    play(world, 1)
    assert (ann.blows, ann.order) == (0, None)
