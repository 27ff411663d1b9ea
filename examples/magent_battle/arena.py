"""MAgent2's battle as plain objects, and the two armies that treeai plays against. Nothing here knows of treeai."""

import math
from dataclasses import dataclass
from functools import partial
from random import Random

from magent2.environments import battle_v4

SIZE, FULL_HEALTH = 45, 10
MOVES = [(dx, dy) for dy in range(-2, 3) for dx in range(-2, 3) if dx * dx + dy * dy <= 4]
BLOWS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
STAND = MOVES.index((0, 0))


@dataclass(eq=False)
class Soldier:
    name: str
    colour: str
    position: tuple[int, int] = (0, 0)
    health: float = FULL_HEALTH
    action: int = STAND


def around(position, offsets=BLOWS):
    cells = ((int(position[0]) + dx, int(position[1]) + dy) for dx, dy in offsets)
    return [(x, y) for x, y in cells if 0 < x < SIZE - 1 and 0 < y < SIZE - 1]


class Arena:
    """In each turn every soldier strikes a neighbouring cell or moves up to two cells. Blows land before moves."""

    def __init__(self, seed, turns=1000):
        self._env = battle_v4.parallel_env(map_size=SIZE, max_cycles=turns)
        observations, _ = self._env.reset(seed=seed)
        self._everyone = [Soldier(name, name.split("_")[0]) for name in self._env.possible_agents]
        self._look(observations)

    def _look(self, observations):
        grid = self._env.env
        self.occupants, self._promised = {}, set()
        for army in grid.get_handles():
            for number, position in zip(grid.get_agent_id(army), grid.get_pos(army).tolist(), strict=True):
                soldier = self._everyone[number]
                soldier.position, soldier.action = tuple(position), STAND
                soldier.health = round(float(observations[soldier.name][6, 6, 2]) * FULL_HEALTH, 3)
                self.occupants[soldier.position] = soldier

    @property
    def is_over(self):
        return not self._env.agents

    def army(self, colour):
        return [soldier for soldier in self.occupants.values() if soldier.colour == colour]

    def foes(self, colour):
        return [soldier for soldier in self.occupants.values() if soldier.colour != colour]

    def strike(self, soldier, cell):
        soldier.action = len(MOVES) + BLOWS.index((cell[0] - soldier.position[0], cell[1] - soldier.position[1]))

    def approach(self, soldier, goal):
        """Move as near to the goal as a turn allows, to an empty cell that no comrade is moving to."""
        reach = around(soldier.position, MOVES)
        free = [cell for cell in reach if cell not in self.occupants and (soldier.colour, cell) not in self._promised]
        x, y = cell = min([soldier.position, *free], key=partial(math.dist, goal))
        self._promised.add((soldier.colour, cell))
        soldier.action = MOVES.index((x - soldier.position[0], y - soldier.position[1]))

    def step(self):
        observations, *_ = self._env.step({soldier.name: soldier.action for soldier in self.occupants.values()})
        self._look(observations)


class RandomArmy:
    """Each soldier takes one of its 21 actions at random."""

    def __init__(self, arena, colour, seed):
        self.arena, self.colour, self.random = arena, colour, Random(f"{colour} {seed}")

    def act(self):
        for soldier in self.arena.army(self.colour):
            soldier.action = self.random.randrange(len(MOVES) + len(BLOWS))


class NearestArmy(RandomArmy):
    """Each soldier strikes its nearest enemy, or else walks toward it. It sees the whole field, as treeai does."""

    def act(self):
        foes = [foe.position for foe in self.arena.foes(self.colour)]
        self.random.shuffle(foes)  # so that ties favour no direction
        for soldier in self.arena.army(self.colour):
            nearest = min(foes, key=partial(math.dist, soldier.position))
            if math.dist(soldier.position, nearest) < 1.5:
                self.arena.strike(soldier, nearest)
            else:
                self.arena.approach(soldier, nearest)
