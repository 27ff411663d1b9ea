"""The things in a dungeon."""

from dataclasses import dataclass
from typing import NamedTuple


class Kind(NamedTuple):
    glyph: str
    color: tuple[int, int, int]
    faction: str | None = None
    hp: int = 0
    power: int = 0
    delay: float = 0  # rounds between two turns. The hero moves once in a round, outside the queue


KINDS = {
    "hero": Kind("@", (255, 255, 255), "heroes", hp=50, power=3),
    "orc": Kind("o", (110, 220, 110), "monsters", hp=9, power=1, delay=1),
    "bat": Kind("b", (210, 150, 255), "monsters", hp=3, power=1, delay=0.5),
    "ogre": Kind("O", (255, 160, 70), "monsters", hp=18, power=6, delay=2),
    "potion": Kind("!", (255, 90, 140)),
}


@dataclass(eq=False)
class Entity:
    id: str
    name: str
    x: int
    y: int
    hp: int
    next_turn: float

    @property
    def kind(self) -> Kind:
        return KINDS[self.name]

    @property
    def xy(self) -> tuple[int, int]:
        return self.x, self.y

    def is_beside(self, other: "Entity") -> bool:
        return max(abs(self.x - other.x), abs(self.y - other.y)) == 1
