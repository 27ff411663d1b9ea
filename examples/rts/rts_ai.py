"""All that joins the game to treeai."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Literal

from rts.battle import Battle
from rts.units import Unit

import treeai
from treeai import Actor, Context, Status, Target


class Rts(treeai.Game):
    """The battle, with an actor for each of its units.

    Attributes:
        map: The ruins come with two armies, and the yard is empty.
        tiles_per_frame: How many tiles the pathfinder may visit in a frame.
    """

    map: Literal["ruins", "yard"] = "ruins"
    tiles_per_frame: int = 100
    binding = treeai.Binding(
        position="pos", health="hp", max_health="kind.hp", sight="kind.sight", team="faction", squad="faction"
    )

    def start(self, world):
        self.battle = Battle(self.map, world.random, self.tiles_per_frame)
        for unit in self.battle.units:
            world.spawn(unit=unit.kind.name, body=unit)

    def create_body(self, id, unit, position):
        return self.battle.add(unit, position) if unit else None  # a captain has no body

    def step(self, world, dt):
        for unit in self.battle.update(dt):
            world.remove(world.actor_of(unit))

    def draw(self, canvas):
        for x, y in self.battle.terrain.walls:
            canvas.rect((x, y), (x + 1, y + 1), color="slategray", fill=True)


def walk(ctx: Context, to: Target):
    """Walks round the walls to a place, or after an actor. Fails if there is no way."""
    battle = ctx.world.game.battle
    unit = ctx.actor.body
    try:
        battle.send(unit, to.position)
        while unit.is_walking:
            if treeai.distance(to, unit.goal) > 1.5:
                battle.send(unit, to.position)
            for start, end in pairwise([unit.pos, *unit.path] if ctx.debug else []):
                ctx.debug.line(start, end, width=2)
            yield
        return treeai.distance(ctx.actor, unit.goal) < 1
    finally:
        unit.halt()


class Strike(treeai.Task):
    """Plays the attack's animation once. The game deals the damage."""

    victim: Actor

    def enter(self, ctx: Context) -> None:
        ctx.world.game.battle.strike(ctx.actor.body, self.victim.body)

    def tick(self, ctx: Context) -> Status:
        return Status.RUNNING if ctx.actor.body.swing else Status.SUCCESS

    def exit(self, ctx: Context, outcome: Status) -> None:
        ctx.actor.body.halt()


def can_hit(ctx: Context, unit: Actor, target: Target) -> bool:
    """Whether the target is within the unit's reach, with no wall between."""
    return ctx.world.game.battle.can_hit(unit.body, target.actor.body)


def in_sight(ctx: Context, unit: Actor, other: Actor) -> bool:
    """Whether no wall stands between two units."""
    return ctx.world.game.battle.terrain.in_sight(unit.body.pos, other.body.pos)


def is_alarmed(ctx: Context, team: str) -> bool:
    """Whether any unit of the team sees an enemy, or remembers one."""
    return any(actor.team == team and actor.contacts for actor in ctx.world.actors)


def winner(ctx: Context) -> str | None:
    """The only team that has units left, 'nobody' if none has, or null while they fight."""
    return ctx.world.game.battle.winner


def register(registry: treeai.Registry) -> None:
    registry.game(Rts)
    registry.task(walk)
    registry.task(Strike)
    for function in (can_hit, in_sight, is_alarmed, winner):
        registry.function(function, pure=True)


class Match:
    """The game as the window plays it. The red captain attacks, and the blue one only defends."""

    def __init__(self, seed: int = 0) -> None:
        self.world = treeai.World(treeai.load_project(Path(__file__).parent), seed=seed, game=Rts())
        self.battle = self.world.game.battle
        self.studio: treeai.Studio | None = None
        self.world.spawn(brain="captain", team="blue", squad="blue")
        self.world.spawn(brain="captain", team="red", squad="red", position=(23, 10), blackboard={"objective": [4, 10]})

    def order(self, unit: Unit, target: Unit | Sequence[float], queue: bool) -> None:
        """Give the player's order, now or after the earlier ones. Its priority is above that of the captain's."""
        actor = self.world.actor_of(unit)
        command, aim = ("attack", self.world.actor_of(target)) if isinstance(target, Unit) else ("move", target)
        self.world.give_order(actor, command, aim, priority=1, queue=queue, clear_queue=not queue)

    def update(self, dt: float) -> None:
        if self.studio is None or self.studio.poll():
            self.world.game.step(self.world, dt)
            self.world.tick(dt)
