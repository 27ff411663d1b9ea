"""Whose turn it is."""

import io
from types import SimpleNamespace

import pytest

import treeai
from tests.world.counting import lines_run
from treeai._assets.assets import library_of
from treeai._core.runtime import Logged
from treeai._trace.replay.definitions import Definitions
from treeai._world.world import probe_of

ASSETS = """
{command: hit, target: actor, run: {repeat: forever, ends_turn: true, log: hit}}
---
{unit: orc, intents: {Intent.Hit: hit}}
---
behavior_tree: chief
root:
  RunTacticalAssignmentPlan:
    inline_plan: {batches: [{intent: Intent.Hit}]}
    assignee_sources: [SquadMembers]
    target_sources: [{Actors: {team: other}}]
---
behavior_tree: drinker
root: {if: self.thirsty, sequence: [{set: {self.thirsty: false}}, {log: drink, ends_turn: true}]}
---
{behavior_tree: listener, root: {sequence: [{wait_for: Shout}, {log: heard}]}}
---
{behavior_tree: napper, root: {sequence: [{wait: 5}, {log: woke}]}}
---
{behavior_tree: spy, root: {log: "=actor('foe').team"}}
"""


@pytest.fixture
def make(load, engine):
    def make(**options):
        world = treeai.World(load(ASSETS), engine=engine, **{"turn_based": True, **options})
        world.said = []
        probe_of(world).attach(
            lambda event: type(event) is Logged and world.said.append(f"{event.actor} {event.value}")
        )
        return world

    return make


def turn(world, dt=0, actors=None):
    world.said.clear()
    world.tick(dt, actors=actors)
    return world.said


def test_only_those_in_the_queue_act_and_a_plan_assigns_the_others_too(make):
    world = make()
    chief = world.spawn("chief", brain="chief", squad="a", team="red")
    _, asleep = (world.spawn(id, unit="orc", squad="a", team="red") for id in ("fast", "asleep"))
    world.spawn(team="blue")
    assert turn(world, 1, [chief]) == []
    assert turn(world, 0, ["fast", "fast"]) == ["fast hit", "fast hit"]
    assert (asleep.order.command, world.time) == ("hit", 1)
    assert turn(world, 1) == ["fast hit", "asleep hit"]


@pytest.mark.parametrize("turn_based", [True, False])
def test_if_the_brain_acts_the_order_waits(make, turn_based):
    world = make(turn_based=turn_based)
    orc = world.spawn("orc", unit="orc", brain="drinker", properties={"thirsty": False})
    world.give_order(orc, "hit", world.spawn())
    assert turn(world) == ["orc hit"]
    orc.thirsty = True
    assert [list(turn(world)) for _ in range(2)] == [["orc drink"], ["orc hit"]]


def test_an_actor_has_its_whole_turn_before_the_next(make):
    world = make()
    first = world.spawn("first", unit="orc")
    world.give_order(first, "hit", world.spawn("second", brain="drinker", properties={"thirsty": True}))
    assert turn(world) == ["first hit", "second drink"]


def test_timers_go_by_the_clock_and_events_wait_for_a_turn(make):
    world = make()
    world.spawn("a", brain="napper"), world.spawn("b", brain="listener")
    turn(world)
    world.send("b", "Shout")
    assert turn(world, 9, []) == []
    assert turn(world, 0, ["b", "a"]) == ["b heard", "a woke"]


def test_paused_and_removed_actors_in_the_queue_are_passed_over(make):
    world = make()
    queue = [world.spawn(id, brain="drinker", properties={"thirsty": True}) for id in "abc"]
    world.pause("a"), world.remove("b")
    assert turn(world, 1, queue) == ["c drink"]
    world.resume("a")
    assert turn(world, 1, queue) == ["a drink"]


def test_a_turn_sees_the_team_that_another_body_has_now(make):
    world = make()
    foe = SimpleNamespace(team="red", position=(0, 0))
    world.spawn("foe", body=foe), world.spawn("spy", brain="spy")
    world.spawn("chief", brain="chief", squad="a", team="red")
    orc = world.spawn(unit="orc", squad="a", team="red")
    foe.team = "green"
    assert turn(world, 0, ["spy"]) == ["spy green"]
    foe.team = "red"
    assert (turn(world, 1, ["chief"]), orc.order) == ([], None)
    foe.team = "blue"
    assert (turn(world, 1, ["chief"]), orc.order.target.id) == ([], "foe")


def test_a_bad_queue_is_refused_before_any_time_passes(make):
    world = make()
    actor = world.spawn("a")
    with pytest.raises(LookupError, match="nobody"):
        world.tick(1, actors=["a", "nobody"])
    with pytest.raises(TypeError, match="is a list"):
        world.tick(1, actors=actor)
    assert world.time == 0
    with pytest.raises(ValueError, match="turn_based=True"):
        make(turn_based=False).tick(1, actors=[])


def test_a_restored_world_is_still_turn_based(make):
    world = make()
    world.save(file := io.StringIO())
    restored = treeai.World.restore(io.StringIO(file.getvalue()), world.assets)
    restored.tick(1, actors=[])
    assert restored.time == 1


def test_a_turn_costs_the_same_among_many_others(make):
    def lines(others):
        world = make()
        for number in range(others):
            body = SimpleNamespace(team="red", position=(number, 0))
            orc = world.spawn(unit="orc", brain=("listener", "napper")[number % 2], body=body, side="left")
            world.give_order(orc, "hit", orc)
            world.send(orc, "Shout")
        for _ in range(2):
            world.tick(0.1)
        return min(lines_run(lambda: world.tick(0.01, actors=[orc])) for _ in range(3))

    assert lines(200) == lines(20)


@pytest.mark.parametrize(("every", "sightings"), [("", [False, True]), ("every: 1", [False, False])])
def test_senses_check_in_each_turn_although_the_clock_stands_still(load, every, sightings):
    world = treeai.World(load(f"senses: eyes\nsight: {{range: 3}}\n{every}"), turn_based=True)
    orc, hero = world.spawn(senses="eyes", team="orcs"), world.spawn(team="heroes")
    seen = []
    for hero.position in ((5, 0), (2, 0)):
        world.tick(0, actors=[orc])
        seen.append(bool(orc.contacts))
    assert seen == sightings


def test_a_task_that_is_an_action_by_default_is_drawn_and_recorded_as_one(load):
    text = "{task: Hit, ends_turn: true}\n---\n{behavior_tree: t, root: {sequence: [Succeed, %s]}}"
    for node, shown in (("Hit", "true"), ("{Hit: {}, ends_turn: false}", "false")):
        assets = load(text % node)
        assert treeai.draw(treeai.graph(assets, "t"), "text").decode().count(f"ends_turn: {shown}") == 1
        rows = Definitions()
        rows.tree(library_of(assets).find("tree", "t").root)
        assert [row["modifiers"] for row in rows.trees[0]["nodes"]] == [{}, {}, {"ends_turn": shown}]


def test_a_search_by_tag_does_not_read_the_teams_of_all_the_bodies(load):
    def readings(others):
        world = treeai.World(load("{senses: eyes, notices: {tags: [Hero]}, sight: {range: 3}}"), turn_based=True)
        hero = world.spawn(tags=["Hero"])
        for _ in range(others):
            orc = world.spawn(senses="eyes", body=Orc())
        world.tick(1, actors=[orc])
        Orc.readings = 0
        world.tick(1, actors=[orc])
        assert orc.contacts[0].actor is hero
        return Orc.readings

    class Orc:
        position = (1, 0)
        readings = 0

        @property
        def team(self):
            Orc.readings += 1
            return "orcs"

    assert readings(50) == readings(5)
