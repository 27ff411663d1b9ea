"""All that joins the game to treeai."""

import io
import json
from pathlib import Path
from typing import Literal

from rogue.dungeon import REST, Dungeon

import treeai
from treeai import Actor, Context, Position, Status


class Rogue(treeai.Game):
    """The dungeon, with an actor for each of its entities. A tick is a round.

    Attributes:
        level: The crypt comes with its hero and its monsters, and the hall is empty.
        keys: The hero's moves, one for each round. He rests when there are none left.
    """

    level: Literal["crypt", "hall"] = "crypt"
    keys: str = ""
    binding = treeai.Binding(position=("x", "y"), health="hp", max_health="kind.hp", team="kind.faction")

    def start(self, world):
        self.dungeon = Dungeon(self.level)
        self.dungeon.populate()
        for entity in self.dungeon.entities:
            world.spawn(entity.id, unit=entity.name, body=entity)

    def create_body(self, id, unit, position):
        return self.dungeon.add(id, unit, *tile(position))

    def step(self, world, dt):
        self.bury(world)
        if dt:  # a scenario's first tick is at time 0, before the first round
            key, self.keys = self.keys[:1] or REST, self.keys[1:]
            if loudness := self.dungeon.play(key):
                world.make_noise(world.actor("hero"), by="hero", loudness=loudness)

    def turn_order(self, world):
        self.bury(world)
        for monster in self.dungeon.due():
            yield world.actor_of(monster)
            self.bury(world)

    def bury(self, world):
        """Drop the entities whose actors a scenario has removed, and the actors whose entities are gone."""
        self.dungeon.entities = [entity for entity in self.dungeon.entities if world.actor_of(entity)]
        for actor in world.actors:
            if actor.body not in self.dungeon.entities:
                world.remove(actor)

    def draw(self, canvas):
        for x, column in enumerate(self.dungeon.floor):
            for y in (~column).nonzero()[0].tolist():
                canvas.rect((x - 0.5, y - 0.5), (x + 0.5, y + 0.5), color="slategray", fill=True)


def tile(position: Position) -> tuple[int, int]:
    return round(position.x), round(position.y)


def step_to(ctx: Context[Rogue], place: Position) -> Status:
    """Takes one step along the path to a place."""
    dungeon = ctx.world.game.dungeon
    if not (path := dungeon.path(ctx.actor.body, tile(place))):
        return ctx.fail("it is there already, or there is no way")
    return Status.SUCCESS if dungeon.move(ctx.actor.body, path[0]) else ctx.fail("the way is blocked")


def step_away(ctx: Context[Rogue], place: Position) -> Status:
    """Takes one step away from a place."""
    return Status.SUCCESS if ctx.world.game.dungeon.retreat(ctx.actor.body, tile(place)) else ctx.fail("it is cornered")


def attack(ctx: Context[Rogue], victim: Actor) -> bool:
    """Hits an actor. Fails unless that is on the next tile."""
    return ctx.world.game.dungeon.attack(ctx.actor.body, victim.body)


def drink(ctx: Context[Rogue], potion: Actor) -> bool:
    """Uses a potion up, and regains all health. Fails unless it is on the next tile."""
    return ctx.world.game.dungeon.drink(ctx.actor.body, potion.body)


def emote(ctx: Context[Rogue], deed: str) -> None:
    """Spends the turn on something that the player only reads about."""
    ctx.world.game.dungeon.tell(ctx.actor.body, deed)


def in_view(ctx: Context[Rogue], viewer: Actor, other: Actor) -> bool:
    """Whether one actor is in another's field of view."""
    return bool(ctx.world.game.dungeon.view_from(viewer.body)[other.body.xy])


def register(registry: treeai.Registry) -> None:
    registry.game(Rogue)
    registry.function(in_view, pure=True)
    for action in (step_to, step_away, attack, drink, emote):
        registry.task(action, ends_turn=True)


class Session:
    """The game as the window plays it. It goes on from the save in `slot`, if there is one."""

    def __init__(self, slot: Path) -> None:
        assets = treeai.load_project(Path(__file__).parent)
        self.slot = slot
        self.game = Rogue()
        self.studio: treeai.Studio | None = None
        if slot.exists():
            saved = json.loads(slot.read_bytes())
            self.game.dungeon = Dungeon.from_dict(saved["dungeon"])
            bodies = {entity.id: entity for entity in self.game.dungeon.entities}
            self.world = treeai.World.restore(io.StringIO(saved["ai"]), assets, game=self.game, bodies=bodies)
        else:
            self.world = treeai.World(assets, game=self.game)
        self.dungeon = self.game.dungeon

    def press(self, key: str) -> None:
        self.game.keys += key

    def update(self) -> None:
        """Play a round, if a key is waiting and the studio has not paused the game."""
        if (self.studio is None or self.studio.poll()) and self.game.keys:
            self.game.step(self.world, 1)
            self.world.tick(1)

    def save(self) -> None:
        self.world.save(ai := io.StringIO())
        draft = self.slot.with_name(f"{self.slot.name}.new")  # so that a failed save leaves the last one whole
        draft.write_text(json.dumps({"ai": ai.getvalue(), "dungeon": self.dungeon.to_dict()}))
        draft.replace(self.slot)
