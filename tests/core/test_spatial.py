"""The indexes by place and by tag must give what a look at every actor gives."""

import logging
import math
from functools import partial
from random import Random
from types import SimpleNamespace

import numpy
import pytest

import treeai
from treeai._core.actors import roster
from treeai._world.world import systems_of

RADII = [0, 1e-12, 0.001, 0.5, 1, 2, 3, 4, 5, 7.5, 16, 40, 1000, 1e9, 1e150, math.inf, -1]
VECTORS = [tuple, list, partial(numpy.array, dtype=float)]
MOVERS = """
behavior_tree: mover
root: {repeat: forever, sequence: [Wander, {Linger: {}, timeout: 2, result: success}, wait: [0, 2]]}
---
command: roam
target: none
run: {repeat: forever, sequence: [Wander, Linger]}
---
unit: rover
commands: [roam]
"""


def somewhere(random):
    scale = random.choice([0.001, 1, 1, 1, 1, 4, 4, 100, 1e12, 1e120])
    return [
        scale * random.choice([random.randint(-5, 5), random.uniform(-5, 5)]) for _ in range(random.choice([2, 2, 3]))
    ]


def check_queries(world, random, count=3):
    """Several queries around one centre, as one evaluation makes them. Returns how many actors they found."""
    centre = random.choice([somewhere(random), (0, 0), *world.actors[:3]])
    found = 0
    for radius in random.choices(RADII, k=count):
        expected = [actor for actor in world.actors if treeai.distance(centre, actor) <= radius]
        assert world.actors_near(centre, radius) == expected, (centre, radius)
        found += len(expected)
    return found


def move_body(body, random):
    if isinstance(body.position, tuple) or random.random() < 0.5:
        body.position = random.choice(VECTORS)(somewhere(random))
    else:
        body.position[0] = random.uniform(-5, 5)


def spawn(world, random, **keys):
    body = SimpleNamespace(position=random.choice(VECTORS)(somewhere(random)))
    return world.spawn(**keys, **random.choice([{"body": body}, {"body": body}, {"position": somewhere(random)}]))


@pytest.mark.slow
@pytest.mark.parametrize("index_bodies", [False, True])
def test_queries_of_any_radii_follow_spawns_moves_and_removals(load, index_bodies):
    assets = load("unit: thing")
    found = 0
    for seed in range(40):
        random = Random(seed)
        world = treeai.World(assets, index_bodies=index_bodies, up="yz"[seed % 2])
        for _ in range(120):
            actor = random.choice([None, *world.actors])
            roll = random.random()
            if actor is None or roll < 0.3:
                spawn(world, random)
            elif roll < 0.45:
                world.remove(actor)
            elif roll < 0.7 or actor.body is None:
                actor.position = somewhere(random)
            elif roll < 0.95:
                move_body(actor.body, random)
            else:
                world.tick(1)
            found += check_queries(world, random, random.choice([0, 1, 3, 12]))
    assert found > 10_000


@pytest.mark.parametrize("index_bodies", [False, True])
def test_queries_within_a_tick_see_every_move_that_the_game_may_make(load, registry, engine, index_bodies):
    random = Random(1)
    found = []

    def stir(ctx):
        world = ctx.world
        for _ in range(random.randrange(4)):
            other = random.choice(world.actors)
            mover = ctx.actor if index_bodies else other
            roll = random.random()
            if roll < 0.35 and mover.body is not None:
                move_body(mover.body, random)
            elif roll < 0.45:
                other.position = somewhere(random)
            elif roll < 0.5 and other.brain:
                other.brain.restart()
            elif roll < 0.55 and other.unit:
                world.give_order(other, "roam")
            elif roll < 0.57 and len(world.actors) > 10:
                world.remove(other)
            elif roll < 0.59:
                spawn(world, random, brain="mover")
            else:
                found.append(check_queries(world, random))

    @registry.task
    def wander(ctx: treeai.Context) -> None:
        stir(ctx)

    @registry.task
    class Linger(treeai.Task):
        def tick(self, ctx):
            stir(ctx)
            return random.choice([treeai.Status.RUNNING, treeai.Status.SUCCESS])

        def exit(self, ctx, outcome):
            stir(ctx)

    world = treeai.World(load(MOVERS), engine=engine, index_bodies=index_bodies)
    for _ in range(8):
        spawn(world, random, brain="mover", tick_interval=random.choice([0, 1.5]))
        world.give_order(spawn(world, random, unit="rover"), "roam")
    for _ in range(60):
        world.tick(1)
        for actor in world.actors[:: random.randint(1, 5)]:
            if actor.body is not None:
                move_body(actor.body, random)
        found.append(check_queries(world, random, random.choice([0, 2])))
    assert sum(found) > 1000


def test_a_distance_that_rounds_to_zero_is_found_across_the_edge_of_a_cell(load):
    world = treeai.World(load("unit: thing"))
    actor = world.spawn(position=(-1e-200, 0))
    assert treeai.distance(actor, (0, 0)) == 0
    assert world.actors_near((0, 0), 0) == [actor]


@pytest.mark.parametrize("index_bodies", [False, True])
def test_an_actor_is_found_where_its_new_body_is(load, index_bodies):
    world = treeai.World(load("unit: thing"), index_bodies=index_bodies)
    actor = world.spawn(body=SimpleNamespace(position=(0, 0)))
    assert world.actors_near((0, 0), 1) == [actor]
    actor.body = SimpleNamespace(position=(9, 9))
    assert world.actors_near((0, 0), 1) == []
    assert world.actors_near((9, 9), 1) == [actor]


class CountingBody:
    reads = 0

    def __init__(self, x):
        self._position = (float(x), 0.0)

    @property
    def position(self):
        self.reads += 1
        return self._position


@pytest.fixture
def crowd(load, registry):
    """Makes a world of bodies, the first 20 of which each make a query in each tick."""

    @registry.task
    def look(ctx: treeai.Context) -> None:
        ctx.world.actors_near((0, 0), 3)

    assets = load("behavior_tree: looker\nroot: Look")

    def make(count, **options):
        world = treeai.World(assets, **options)
        for x in range(count):
            world.spawn(body=CountingBody(x), brain="looker" if x < 20 else None)
        world.tick(1)
        return world

    return make


@pytest.mark.parametrize(("index_bodies", "reads"), [(True, 1), (False, 20)])
def test_an_indexed_body_is_read_once_a_tick_and_a_scanned_one_once_a_query(crowd, index_bodies, reads):
    world = crowd(50, index_bodies=index_bodies)
    bystander = world.actors[-1].body
    bystander.reads = 0
    world.tick(1)
    assert bystander.reads == reads


@pytest.mark.parametrize(("count", "index_bodies", "advised"), [(200, False, 0), (201, False, 1), (201, True, 0)])
def test_a_world_that_scans_many_bodies_says_so_once(crowd, caplog, count, index_bodies, advised):
    with caplog.at_level(logging.WARNING, "treeai"):
        crowd(count, index_bodies=index_bodies).tick(1)
    assert ["index_bodies=True" in message for message in caplog.messages] == [True] * advised


def test_the_index_by_tag_follows_spawns_changes_and_removals(load, monkeypatch):
    monkeypatch.setattr(roster, "_MOST_TAGS", 4)
    tags = ["Role", "Role.Melee", "role.melee.Heavy", "Role.Ranged", "Roles", "Cover"]
    random = Random(1)
    world = treeai.World(load("unit: thing\ntags: [Role.Melee]"))
    index = systems_of(world).runtime.roster
    gone = []
    for _ in range(2000):
        actor = random.choice([None, *world.actors])
        some = random.sample(tags, random.randint(0, 2))
        roll = random.randrange(6)
        if actor is None or roll == 0:
            world.spawn(unit=random.choice([None, "thing"]), tags=some)
        elif roll == 1:
            world.remove(actor)
            gone.append(actor)
        elif roll == 2:
            actor.tags |= some
        elif roll == 3:
            actor.tags -= some
        else:
            random.choice([actor, *gone[-1:]]).tags = some
        tag = random.choice(tags)
        assert index.in_spawn_order(index.tagged(tag)) == [actor for actor in world.actors if tag in actor.tags]
