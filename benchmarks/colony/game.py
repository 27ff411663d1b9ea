"""The game, on esper, which knows nothing of treeai. An AI sets each `Motion.goal`, and adds to `wounds`."""

from dataclasses import dataclass
from math import sqrt
from random import Random

import esper

RATE = 60  # frames a second
VILLAGE = 16 * ["colonists"] + 4 * ["wolves"]
_VILLAGES_IN_A_ROW = 10
_VILLAGE_SPACING = 50


@dataclass(slots=True)
class Place:
    x: float
    y: float


@dataclass(slots=True)
class Motion:
    goal: tuple[float, float] | None = None
    running: bool = False


@dataclass(slots=True)
class Health:
    points: int
    full: int


@dataclass(slots=True)
class Needs:
    hunger: float
    fatigue: float
    load: int = 0


@dataclass(slots=True)
class Stock:
    food: int


@dataclass(slots=True)
class Kin:
    team: str
    home: int


class Game:
    """Each village has a store, bushes, and a den of wolves nearby. A birth at home replaces each death."""

    def __init__(self, creatures):
        esper.clear_database()
        self.random = Random(1)
        self.homes, self.bushes, self.born, self.dead, self.wounds = [], [], [], [], []
        self.frame = self.deaths = 0
        for number in range(creatures // len(VILLAGE)):
            y, x = (float(_VILLAGE_SPACING * index) for index in divmod(number, _VILLAGES_IN_A_ROW))
            store, den = esper.create_entity(Place(x, y), Stock(4)), esper.create_entity(Place(x + 20, y + 10))
            self.homes += [store, den]
            self.bushes += [esper.create_entity(Place(*self.spot(x, y, 12)), Stock(6)) for _ in range(6)]
            self.born += [self._bear(Kin(team, den if team == "wolves" else store)) for team in VILLAGE]

    def spot(self, x, y, radius):
        return x + self.random.uniform(-radius, radius), y + self.random.uniform(-radius, radius)

    def _bear(self, kin):
        home = esper.component_for_entity(kin.home, Place)
        needs = Needs(self.random.random(), self.random.random())
        return esper.create_entity(Place(*self.spot(home.x, home.y, 8)), Motion(), Health(50, 50), needs, kin)

    def step(self):
        """Play one frame, and list who is `born` and who is `dead`. The dead are deleted in the next."""
        self.frame += 1
        for entity in self.dead:
            esper.delete_entity(entity, immediate=True)
        for _, (place, motion, needs) in esper.get_components(Place, Motion, Needs):
            needs.hunger += 0.04 / RATE
            needs.fatigue += 0.03 / RATE
            if motion.goal is not None:
                dx, dy = motion.goal[0] - place.x, motion.goal[1] - place.y
                share = (6 if motion.running else 4) / RATE / max(sqrt(dx * dx + dy * dy), 0.1)
                place.x += dx * share
                place.y += dy * share
        for bush in self.bushes[self.frame % RATE :: RATE]:
            esper.component_for_entity(bush, Stock).food += 1
        for entity, damage in self.wounds:
            esper.component_for_entity(entity, Health).points -= damage
        self.wounds.clear()
        self.dead = sorted(entity for entity, health in esper.get_component(Health) if health.points <= 0)
        self.born = [self._bear(esper.component_for_entity(entity, Kin)) for entity in self.dead]
        self.deaths += len(self.dead)

    def outcome(self):
        entities = sorted(entity for entity, _ in esper.get_component(Place))
        return self.deaths, [esper.components_for_entity(entity) for entity in entities]
