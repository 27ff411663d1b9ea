"""Four games on the public API. Stored samples depend on every line: add a game, and never edit one."""

import copy
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace

import yaml

import treeai

STEP = 0.25


class Battle:
    """A shipped scenario's actors, in a world that Python ticks."""

    def __init__(self, name, ticks, saved_after, explained_at):
        self.name = name
        self.ticks = ticks
        self.saved_after = saved_after
        self.explained_at = explained_at

    def start(self, project, engine):
        scenario = yaml.safe_load(Path(project, "scenarios", f"{self.name}.yaml").read_bytes())
        settings = {key: scenario[key] for key in ("seed", "bounds", "lanes") if key in scenario}
        world = treeai.World(treeai.load_project(project), engine=engine, **settings)
        world.shared.update(scenario.get("shared", {}))
        for actor in scenario["actors"]:
            world.spawn(**actor)
        return world

    def tick(self, world, number):
        world.tick(STEP if number else 0)


class Outpost:
    """A world of bodies, which the game steers between ticks."""

    name = "outpost"
    ticks = 120
    saved_after = (10, 37)
    explained_at = (4, 12)

    def start(self, project, engine):
        world = treeai.World(treeai.load_project(project), seed=7, engine=engine)

        def spawn(id, x, y, **keys):
            world.spawn(id, body=SimpleNamespace(position=[x, y]), **keys)

        spawn("warden", 10, 10, brain="warden", team="blue", squad="wall")
        for y, unit in enumerate(["swordsman", "swordsman", "archer", "archer", "archer", "healer"]):
            spawn(f"{unit}_{y}", 8, 5 + 2 * y, unit=unit, team="blue", squad="wall")
        spawn("sergeant", 0, 0, team="blue", squad="reserve")
        spawn("recruit", -20, 0, unit="swordsman", team="blue", squad="reserve")
        spawn("courier", 0, 30, unit="courier")
        spawn("lookout", 20, 10, team="blue")
        spawn("brute", 32, 12, unit="boss", brain="boss", team="red", tick_interval=0.6)
        spawn("thief", 30, 4, unit="raider", brain="raider", team="red", tick_interval=0.4)
        world.tactics.open("sergeant", "idle", assignee_sources=["SquadMembers"], target_sources=["Context"])
        return world

    def tick(self, world, number):
        world.tick(STEP)
        if number == 4:
            world.give_order("swordsman_0", "melee", "brute", locked=True)
            for stop in [(12, 30), (12, 42), (0, 42)]:
                world.give_order("courier", "walk", stop, queue=True)
        if number == 7:
            world.actor("warden").brain.blackboard["fallen"] = world.actor("lookout")
            world.remove("lookout")
        if number in (8, 10):  # at the first save, one waits out its delay and the other is still queued
            world.send("warden", "Alarm.Horn", {"level": number})
        if number == 60:
            world.actor("sergeant").body.position = [-5, 15]


class Caravan:
    """A world of bound bodies, which is saved in a storm with one actor paused, and again on the road."""

    name = "caravan"
    ticks = 80
    saved_after = (20, 34)
    explained_at = (2, 5)
    binding = treeai.Binding(position=("x", "y"), load="cargo")

    def start(self, project, engine):
        world = treeai.World(treeai.load_project(project), seed=3, engine=engine, binding=self.binding)

        def spawn(id, x, **keys):
            world.spawn(id, body=SimpleNamespace(x=float(x), y=0.0, cargo=1), **keys)

        spawn("drover", 0, brain="drover", squad="train")
        for number in range(3):
            spawn(f"mule_{number}", 2 * number - 2, unit="mule", squad="train")
        spawn("stray", 9, unit="mule")
        spawn("lame", 5, unit="mule")
        spawn("peddler", 20, brain="peddler")
        spawn("sleeper", 30, brain="peddler", tick_interval=0.5)
        return world

    def tick(self, world, number):
        world.tick(STEP)
        if number == 2:
            world.actor("drover").brain.blackboard["fallen"] = world.actor("lame")
            world.remove("lame")
            for stop in [(9, 12), (15, 12), (15, 0)]:
                world.give_order("stray", "walk", stop, queue=True, priority=1)
        if number == 6:
            world.pause("peddler")
        if number == 14:
            world.send("drover", "Storm")
        if number == 18:
            world.send("drover", "Toll")
            world.send("peddler", "Call")
        if number == 30:
            world.pause("stray")
        if number == 40:
            world.resume("peddler")
            world.resume("stray")


GAMES = {
    game.name: game
    for game in (
        Battle("squad_skirmish", 200, (22, 82), (5, 36)),
        Battle("lane_battle", 240, (58, 170), (60,)),
        Outpost(),
        Caravan(),
    )
}


def play(game, world, first=0):
    """Tick the game to its end, and yield its state after each tick."""
    for number in range(first, game.ticks):
        game.tick(world, number)
        yield state_of(world)


def bodies_of(world):
    """The game's own part of a save."""
    return {actor.id: copy.deepcopy(vars(actor.body)) for actor in world.actors if actor.body is not None}


def restore(game, file, bodies, assets, engine):
    bodies = {id: SimpleNamespace(**copy.deepcopy(attributes)) for id, attributes in bodies.items()}
    return treeai.World.restore(file, assets, engine=engine, bodies=bodies, binding=getattr(game, "binding", None))


def state_of(world):
    """What a game can see of a world, as plain data."""
    state = {
        "time": world.time,
        "next_random": copy.copy(world.random).random(),
        "shared": world.shared,
        "lanes": [[lane.left_count, lane.left_power, lane.right_count, lane.right_power] for lane in world.lanes],
        "sessions": [[session.context, session.assignments] for session in world.tactics.sessions],
        "spawn_order": world.actors,
    }
    for actor in world.actors:
        brain = actor.brain
        state[f"actor {actor.id}"] = {
            "is": [actor.unit, actor.team, actor.squad, actor.side, sorted(actor.tags)],
            "position": actor.position,
            "properties": actor.properties if actor.body is None else vars(actor.body),
            "brain": brain and [brain.name, brain.status, brain.state, brain.blackboard],
            "orders": [actor.order, *world.queued_orders(actor)],
            "claims": world.tactics.claims(actor),
        }
    return _plain(state)


def digest(state):
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()[:8]


def _plain(value):
    match value:
        case treeai.Status():
            return value.name
        case None | str() | int():
            return value
        case float():
            return round(value, 9) + 0.0  # the last bits of a sine or a root differ between platforms
        case list() | tuple():
            return [_plain(part) for part in value]
        case Mapping():
            return {str(key): _plain(part) for key, part in value.items()}
        case treeai.Actor():
            return f"{value.id} (removed)" if value.removed else value.id
        case treeai.Target():
            return _plain(value.actor or value.position)
        case treeai.Order():
            return _plain([value.command.name, value.target, value.variant, value.locked])
    raise TypeError(f"no plain form for {value!r}")
