"""A long game with spawns and removals keeps no more than it needs."""

import gc
import random
import weakref

import pytest

import treeai
from tests.systems.tactics.kit import restored

ASSETS = """
command: hit
target: actor
valid_target: target.team != unit.team
blackboard: {victim: null}
run: {sequence: [{set: {victim: =target}}, {cooldown: {time: 1s, group: swing}, wait: 9s}]}
---
{unit: fighter, intents: {Fight: hit}}
---
state_tree: grunt
blackboard: {foe: null}
tasks: [{repeat: forever, wait_for: {event: Hurt, into: foe}}]
states:
  - name: Lead
    tasks:
      - RunTacticalAssignmentPlan:
          inline_plan: {reevaluation_interval: 2s, batches: [{intent: Fight}]}
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: other}}]
---
{behavior_tree: victim, blackboard: {foe: null}, root: {wait_for: {event: Hurt, into: foe}}}
---
{capacity_policy: few, max_assignees_per_target: 2}
"""


@pytest.mark.slow
def test_one_old_order_does_not_keep_every_later_actor(load):
    world = treeai.World(load(ASSETS))
    tower, old = world.spawn(unit="fighter", team="tower"), world.spawn(unit="fighter", team="0")
    world.give_order(tower, "hit", old)
    fallen = []
    for number in range(1, 200):
        new = world.spawn(unit="fighter", team=str(number))
        world.give_order(old, "hit", new)
        world.tick(1)
        world.remove(old)
        fallen.append(weakref.ref(old))
        old = new
    gc.collect()
    assert sum(actor() is not None for actor in fallen) < 5


@pytest.mark.slow
def test_the_number_of_live_objects_is_flat_over_50_000_spawns_and_removals(load):
    world = treeai.World(load(ASSETS), policy="few", planning_budget=2)
    draw, counts, started = random.Random(1), [], [0]
    world.subscribe(lambda _: started.__setitem__(0, started[0] + 1), treeai.trace.OrderStarted)
    for number in range(50_000):
        team = "ab"[number % 2]
        brain = {0: "grunt", 1: "victim"}.get(number % 9)
        new = world.spawn(unit="fighter", team=team, squad=f"{team}{number // 20}", brain=brain)
        other = draw.choice(world.actors)
        world.send(other, "Hurt", {"by": new})
        if number % 5 == 0 and other.team != team:
            world.give_order(new, "hit", other, queue=True)
        if number % 50 == 0:
            world.pause(other)
        if len(world.actors) > 20:
            world.remove(draw.choice(world.actors))
        if number % 10 == 0:
            world.tick(1)
        if number in (9_999, 49_999):
            gc.collect()
            counts.append(len(gc.get_objects()))
    assert started[0] > 20_000
    assert counts[1] - counts[0] < 1_000  # the 20 who are alive differ. One object for each of 40,000 would show


@pytest.mark.slow
@pytest.mark.parametrize("names_the", ["next", "last"])
@pytest.mark.parametrize("holder", ["property", "key"])
def test_the_dead_do_not_keep_each_other(load, names_the, holder):
    world = treeai.World(load(ASSETS))
    first = old = world.spawn(brain="victim")
    fallen = []
    for _ in range(300):
        new = world.spawn(brain="victim")
        one, other = (old, new) if names_the == "next" else (new, old)
        (vars(one) if holder == "property" else one.brain.blackboard)["foe"] = {"by": [other]}
        world.remove(old)
        fallen.append(weakref.ref(old))
        old = new
    gc.collect()
    assert first.removed
    assert sum(actor() is not None for actor in fallen) < 8


def test_a_removed_actor_keeps_its_last_values(load):
    world = treeai.World(load(ASSETS))
    knight, ogre, king = (world.spawn(id, brain="victim", properties={"gold": 3}) for id in ("knight", "ogre", "king"))
    knight.brain.blackboard["foe"] = [ogre, king]
    world.remove(ogre)
    world.remove(knight)
    slain, alive = knight.brain.blackboard["foe"]
    assert (slain.id, slain.gold, slain.removed, alive) == ("ogre", 3, True, king)
    knight.slain = slain
    world.shared["hero"] = knight
    assert restored(world).shared["hero"].slain.gold == 3
