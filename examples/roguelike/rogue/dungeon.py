"""The rules: the map, the queue of turns, and what an entity can do in its turn."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import tcod.constants
import tcod.map
import tcod.path

from rogue.entities import KINDS, Entity
from rogue.levels import LEVELS

Tile = tuple[int, int]

MOVES = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0), "y": (-1, -1), "u": (1, -1), "b": (-1, 1), "n": (1, 1)}
REST = "."
SIGHT = 8
STEP_NOISE, BLOW_NOISE = 1, 2
CROWDED = 6  # what a path pays to go through someone, so that it goes round where it can


class Dungeon:
    """One level. Its arrays are indexed by x and y."""

    def __init__(self, level: str) -> None:
        self.level = level
        self.glyphs = np.array([list(row) for row in LEVELS[level].split()]).T
        self.floor = self.glyphs != "#"
        self.explored = np.zeros_like(self.floor)
        self.entities: list[Entity] = []
        self.messages: list[str] = []
        self.round = 0

    def populate(self) -> None:
        for name, kind in KINDS.items():
            for number, (x, y) in enumerate(np.argwhere(self.glyphs == kind.glyph).tolist(), 1):
                self.add(name if name == "hero" else f"{name}_{number}", name, x, y)

    def add(self, id: str, name: str, x: int, y: int) -> Entity:
        kind = KINDS[name]
        self.entities.append(Entity(id, name, x, y, kind.hp, self.round + kind.delay))
        return self.entities[-1]

    @property
    def hero(self) -> Entity | None:
        return next((one for one in self.entities if one.name == "hero"), None)

    @property
    def monsters(self) -> list[Entity]:
        return [one for one in self.entities if one.kind.delay]

    def play(self, key: str) -> int:
        """Begin a round with the hero's move. Returns how loud that was."""
        self.round += 1
        if (hero := self.hero) is None or key not in MOVES:
            return 0
        tile = hero.x + MOVES[key][0], hero.y + MOVES[key][1]
        other = self.entity_at(tile)
        if other and other.kind.faction:
            self.attack(hero, other)
            return BLOW_NOISE
        if other:
            self.drink(hero, other)
        return STEP_NOISE if self.move(hero, tile) else 0

    def due(self) -> Iterator[Entity]:
        """The monsters that have a turn before this round ends, the earliest first. A fast one comes twice."""
        while ready := [one for one in self.monsters if one.next_turn <= self.round]:
            monster = min(ready, key=lambda one: one.next_turn)
            monster.next_turn += monster.kind.delay
            yield monster

    def entity_at(self, tile: Tile) -> Entity | None:
        return next((one for one in self.entities if one.xy == tile), None)

    def view_from(self, entity: Entity) -> np.ndarray:
        return tcod.map.compute_fov(self.floor, entity.xy, SIGHT, algorithm=tcod.constants.FOV_SYMMETRIC_SHADOWCAST)

    def path(self, entity: Entity, goal: Tile) -> list[Tile]:
        """The tiles on the way to a goal, without the one that the entity is on."""
        cost = self.floor.astype(np.int8)
        for other in self.entities:
            cost[other.xy] *= CROWDED
        finder = tcod.path.Pathfinder(tcod.path.SimpleGraph(cost=cost, cardinal=2, diagonal=3))
        finder.add_root(entity.xy)
        return [(x, y) for x, y in finder.path_to(goal)[1:].tolist()]

    def move(self, entity: Entity, tile: Tile) -> bool:
        if not self.floor[tile] or self.entity_at(tile):
            return False
        entity.x, entity.y = tile
        return True

    def retreat(self, entity: Entity, threat: Tile) -> bool:
        """Step to the free tile that is the longest walk from a threat, unless it is no further than this one."""
        walk = tcod.path.maxarray(self.floor.shape)
        walk[threat] = 0
        tcod.path.dijkstra2d(walk, self.floor, 2, 3, out=walk)
        around = [(entity.x + dx, entity.y + dy) for dx, dy in MOVES.values()]
        further = [tile for tile in around if walk[tile] > walk[entity.xy]]
        return any(self.move(entity, tile) for tile in sorted(further, key=walk.__getitem__, reverse=True))

    def attack(self, attacker: Entity, victim: Entity) -> bool:
        if not attacker.is_beside(victim):
            return False
        victim.hp -= attacker.kind.power
        self.tell(attacker, f"{'hits' if victim.hp > 0 else 'kills'} the {victim.name}")
        if victim.hp <= 0:
            self.entities.remove(victim)
        return True

    def drink(self, drinker: Entity, potion: Entity) -> bool:
        if not drinker.is_beside(potion):
            return False
        drinker.hp = drinker.kind.hp
        self.entities.remove(potion)
        self.tell(drinker, "drinks a potion")
        return True

    def tell(self, entity: Entity, deed: str) -> None:
        self.messages.append(f"The {entity.name} {deed}.")

    def to_dict(self) -> dict:
        return {
            "level": self.level,
            "round": self.round,
            "messages": list(self.messages),
            "explored": self.explored.tolist(),
            "entities": [asdict(one) for one in self.entities],
        }

    @classmethod
    def from_dict(cls, data: dict) -> "Dungeon":
        dungeon = cls(data["level"])
        dungeon.round = data["round"]
        dungeon.messages = data["messages"]
        dungeon.explored = np.array(data["explored"])
        dungeon.entities = [Entity(**one) for one in data["entities"]]
        return dungeon
