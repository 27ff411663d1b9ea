"""An army that treeai runs: what army.yaml needs from the game, and a world whose actors are the game's soldiers."""

import functools
from collections import Counter
from pathlib import Path

from arena import around
from scipy.spatial import KDTree

import treeai

registry = treeai.Registry()


@registry.source
def openings(ctx: treeai.Context) -> list[treeai.Target]:
    """The empty cells beside enemies who are fighting, and so will stay put. Exposed ones have several beside them."""
    arena = ctx.world.game
    foes, in_reach = arena.foes(ctx.actor.team), neighbours(arena.army(ctx.actor.team))
    threats, cells = neighbours(foes), neighbours(foe for foe in foes if foe.position in in_reach)
    empty = [cell for cell in cells if cell not in arena.occupants]
    return [treeai.Target(position=cell, tags=["Exposed"] * (threats[cell] > 1)) for cell in empty]


def neighbours(soldiers):
    """How many of them can strike each cell."""
    return Counter(cell for soldier in soldiers for cell in around(soldier.position))


@registry.task
def scout(ctx: treeai.Context) -> None:
    """Tells each soldier where its nearest enemy is, as `nearest`."""
    arena = ctx.world.game
    army, foes = arena.army(ctx.actor.team), [foe.position for foe in arena.foes(ctx.actor.team)]
    for soldier, index in zip(army, KDTree(foes).query([soldier.position for soldier in army])[1], strict=True):
        soldier.nearest = foes[index]


@registry.task
def strike(ctx: treeai.Context, enemy: treeai.Actor) -> None:
    """Strikes a neighbour in this turn."""
    ctx.world.game.strike(ctx.actor.body, enemy.body.position)


@registry.task
def step_toward(ctx: treeai.Context, place: treeai.Position) -> None:
    """Moves as near to a place as one turn allows."""
    ctx.world.game.approach(ctx.actor.body, tuple(place))


@functools.cache
def assets():
    return treeai.load(Path(__file__).with_name("army.yaml"), registry=registry)


class TreeArmy:
    """One turn of the game is one second of the world."""

    def __init__(self, arena, colour, seed):
        self.arena, self.world = arena, treeai.World(assets(), seed=seed, policy="no_overkill", game=arena)
        self.world.spawn("general", brain="general", team=colour, squad=colour)
        self.soldiers = list(arena.occupants.values())
        for soldier in self.soldiers:
            unit = "soldier" if soldier.colour == colour else None
            self.world.spawn(soldier.name, body=soldier, unit=unit, team=soldier.colour, squad=soldier.colour)

    def act(self):
        living = set(self.arena.occupants.values())
        for soldier in self.soldiers:
            if soldier not in living and (actor := self.world.actor_of(soldier)):
                self.world.remove(actor)
        self.world.tick(1)
