"""The rules: walking, jostling and striking."""

from collections import deque
from collections.abc import Sequence
from itertools import combinations
from random import Random

from pygame import Vector2

from .paths import search
from .terrain import Terrain, center_of, tile_at
from .units import KINDS, RADIUS, Swing, Unit

CLOSE_ENOUGH = 0.4  # to a waypoint
JOSTLE_SPEED = 1.5


class Battle:
    """A map and the units on it. All searches together visit `tiles_per_frame` tiles in a frame."""

    def __init__(self, map: str, random: Random, tiles_per_frame: int) -> None:
        self.terrain = Terrain(map)
        self.units: list[Unit] = []
        self._random = random
        self._tiles_per_frame = tiles_per_frame
        self._searching: deque[Unit] = deque()
        kinds = {name[0]: name for name in KINDS}
        for tile, mark in self.terrain.starts.items():
            self.add(kinds[mark.lower()], center_of(tile), "blue" if mark.islower() else "red")

    def add(self, kind: str, pos: Sequence[float], faction: str = "neutral") -> Unit:
        self.units.append(Unit(KINDS[kind], faction, Vector2(pos), KINDS[kind].hp))
        return self.units[-1]

    @property
    def winner(self) -> str | None:
        factions = {unit.faction for unit in self.units}
        return None if len(factions) > 1 else next(iter(factions), "nobody")

    def can_hit(self, unit: Unit, victim: Unit) -> bool:
        return self._is_within(unit, victim, unit.kind.reach)

    def send(self, unit: Unit, goal: Sequence[float]) -> None:
        """Start to search for a path. The unit follows its old one until that is found, some frames later."""
        unit.goal = Vector2(goal)
        unit.search = search(self.terrain.floor, tile_at(unit.pos), tile_at(unit.goal))
        if unit not in self._searching:
            self._searching.append(unit)

    def strike(self, unit: Unit, victim: Unit) -> None:
        unit.halt()
        unit.swing = Swing(victim)

    def update(self, dt: float) -> list[Unit]:
        """Play one frame. Returns the units that fell in it."""
        self._search()
        for unit in self.units:
            if unit.swing:
                self._animate(unit, unit.swing, dt)
            elif unit.path:
                self._walk(unit, dt)
        self._jostle(dt)
        fallen = [unit for unit in self.units if unit.hp <= 0]
        self.units = [unit for unit in self.units if unit.hp > 0]
        return fallen

    def _is_within(self, unit: Unit, other: Unit, distance: float) -> bool:
        return unit.pos.distance_to(other.pos) <= distance and self.terrain.in_sight(unit.pos, other.pos)

    def _search(self) -> None:
        for _ in range(self._tiles_per_frame):
            if not self._searching:
                return
            unit = self._searching[0]
            if unit.search is None:
                self._searching.popleft()
                continue
            try:
                next(unit.search)
            except StopIteration as done:
                unit.search = None
                unit.path = [] if done.value is None else [*map(center_of, done.value), unit.goal]
                self._searching.popleft()

    def _walk(self, unit: Unit, dt: float) -> None:
        waypoint = unit.path[0]
        self._shift(unit, unit.pos.move_towards(waypoint, unit.kind.speed * dt) - unit.pos)
        if unit.pos.distance_to(waypoint) <= CLOSE_ENOUGH + (0 if self.terrain.has_room(waypoint, RADIUS) else RADIUS):
            del unit.path[0]
        elif not (unit.search or self.terrain.in_sight(unit.pos, waypoint)):  # it was pushed round a corner
            self.send(unit, unit.goal)

    def _animate(self, unit: Unit, swing: Swing, dt: float) -> None:
        before = swing.progress
        swing.progress += dt / unit.kind.swing_time
        if before < 0.5 <= swing.progress and self._is_within(unit, swing.victim, unit.kind.reach + 1):
            swing.victim.hp -= round(unit.kind.damage * self._random.uniform(0.6, 1.4))
        if swing.progress >= 1:
            unit.swing = None

    def _jostle(self, dt: float) -> None:
        for one, other in combinations(self.units, 2):
            apart = other.pos - one.pos
            if (overlap := 2 * RADIUS - apart.length()) > 0:
                push = (apart.normalize() if apart else Vector2(0, 1)) * min(overlap / 2, JOSTLE_SPEED * dt)
                self._shift(one, -push)
                self._shift(other, push)

    def _shift(self, unit: Unit, step: Vector2) -> None:
        """Move along each axis on its own, so that a unit slides along a wall."""
        for part in (Vector2(step.x, 0), Vector2(0, step.y)):
            if self.terrain.has_room(unit.pos + part, RADIUS):
                unit.pos = unit.pos + part
