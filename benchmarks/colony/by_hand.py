"""The same AI without treeai. A mind keeps its components, and its job is a generator that yields frames to skip."""

from collections import defaultdict
from math import inf, sqrt

from esper import component_for_entity, try_component

from benchmarks.colony.game import RATE, Health, Kin, Motion, Needs, Place, Stock

FLEE, FIGHT, TEND, RALLY, CHORES = range(5)
_CELL = 16


def apart(first, second):
    dx, dy = first.x - second.x, first.y - second.y
    return sqrt(dx * dx + dy * dy)


class Grid:
    def __init__(self, things):
        self.cells = cells = defaultdict(list)
        for thing in things:
            cells[thing.place.x // _CELL, thing.place.y // _CELL].append(thing)

    def near(self, place, radius):
        """Each thing within the radius, after its distance and its entity."""
        found = []
        for column in range(int((place.x - radius) // _CELL), int((place.x + radius) // _CELL) + 1):
            for row in range(int((place.y - radius) // _CELL), int((place.y + radius) // _CELL) + 1):
                for thing in self.cells.get((column, row), ()):
                    if (way := apart(place, thing.place)) <= radius:
                        found.append((way, thing.entity, thing))
        return found


class Site:
    def __init__(self, entity):
        self.entity, self.place, self.stock = entity, component_for_entity(entity, Place), try_component(entity, Stock)


class Mind:
    def __init__(self, ai, entity, home):
        self.ai, self.entity, self.home = ai, entity, home
        self.place, self.motion, self.health, self.needs = (
            component_for_entity(entity, kind) for kind in (Place, Motion, Health, Needs)
        )
        self.foe = self.job = self.doing = self.heard = self.call = None
        self.wake = self.next_look = self.next_bandage = self.next_alarm = self.listened = 0
        self.dead = False

    def look(self, team, radius):
        found = self.ai.grid(team).near(self.place, radius)
        self.foe = min(found)[2] if found else None

    def stop(self):
        if self.job is not None:
            self.job.close()
        self.job = self.doing = None

    def do(self, doing, job, now, *arguments):
        """Go on with a job, or start it in place of another. False if it has failed."""
        if self.doing != doing:
            self.stop()
            self.doing, self.job = doing, job(*arguments)
        elif now < self.wake:
            return True
        try:
            self.wake = now + next(self.job)
        except StopIteration as end:
            self.job = self.doing = None
            return end.value is not False
        return True

    def go_to(self, goal, within=1.0, frames=inf, stock=None):
        try:
            while stock is None or stock.food > 0:
                if apart(self.place, goal) <= within:
                    return True
                if frames <= 0:
                    break
                self.motion.goal = goal.x, goal.y
                frames -= 1
                yield 1
            return False
        finally:
            self.motion.goal = None

    def retreat(self):
        self.motion.running = True
        try:
            yield from self.go_to(self.home.place)
            yield RATE
        finally:
            self.motion.running = False

    def fight(self, damage):
        if not (yield from self.go_to(self.foe.place, 1.5, 2 * RATE)):
            self.foe = None
            return
        foe = self.foe
        yield 18
        if not foe.dead and apart(self.place, foe.place) <= 2.5:
            self.ai.game.wounds.append((foe.entity, damage))
        yield 24

    def bandage(self):
        try:
            yield RATE
            self.health.points += 10
        finally:
            self.next_bandage = self.ai.now + 4 * RATE

    def roam(self, radius):
        yield from self.go_to(Place(*self.ai.game.spot(self.home.place.x, self.home.place.y, radius)))
        yield RATE // 2

    def survive(self, now, fleeing, damage):
        """Flee, fight or tend wounds, if there is a need."""
        if fleeing:
            return self.do(FLEE, self.retreat, now)
        foe = self.foe
        if foe is not None and not foe.dead and apart(self.place, foe.place) < 12:
            return self.do(FIGHT, self.fight, now, damage)
        if self.doing == TEND or (self.health.points < 0.6 * self.health.full and now >= self.next_bandage):
            return self.do(TEND, self.bandage, now)
        return False


class Wolf(Mind):
    def think(self, now):
        if now >= self.next_look:
            self.next_look = now + 24
            self.look("colonists", 10)
        if not self.survive(now, self.health.points < 10 and apart(self.place, self.home.place) > 2, 14):
            self.do(CHORES, self.roam, now, 14)


class Colonist(Mind):
    def think(self, now):
        heard, self.heard = self.heard, None
        if now >= self.next_look:
            self.next_look = now + 30
            self.look("wolves", 8)
        foe = self.foe
        if foe is not None and now >= self.next_alarm:
            self.next_alarm = now + 5 * RATE
            for _, _, other in self.ai.grid("colonists").near(self.place, 6):
                if other is not self and other.heard is None:
                    other.heard = Place(foe.place.x, foe.place.y)
        if self.survive(now, foe is not None and self.health.points < 20, 6):
            return
        if self.call is not None and self.do(RALLY, self.rally, now):
            return
        self.do(CHORES, self.chores, now)
        if heard is not None and self.listened == now:
            self.call = heard
            self.stop()
        self.listened = now + 1

    def rally(self):
        try:
            return (yield from self.go_to(self.call, 3, 2 * RATE))
        finally:
            self.call = None

    def chores(self):
        needs = self.needs
        choices = [(needs.hunger, self.eat), (needs.fatigue, self.nap), (0.7, self.forage), (0.6, self.stroll)]
        for _, chore in sorted(choices, key=lambda choice: -choice[0]):
            if (yield from chore()) is not False:
                return

    def eat(self):
        store = self.home.stock
        if store.food <= 0:
            return False
        yield from self.go_to(self.home.place)
        done = self.ai.now + RATE
        while store.food > 0:
            if self.ai.now >= done:
                store.food -= 1
                self.needs.hunger = 0
                return True
            yield 1
        return False

    def nap(self):
        yield 2 * RATE
        self.needs.fatigue = 0

    def forage(self):
        found = [entry for entry in self.ai.bushes.near(self.place, 12) if entry[2].stock.food > 0]
        if not found:
            return False
        bush, needs = min(found)[2], self.needs
        if not (yield from self.go_to(bush.place, frames=3 * RATE, stock=bush.stock)):
            return False
        while needs.load < 3 and bush.stock.food > 0:
            bush.stock.food -= 1
            needs.load += 1
            yield RATE // 4
        yield from self.go_to(self.home.place)
        self.home.stock.food += needs.load
        needs.load = 0
        return True

    def stroll(self):
        return self.roam(8)


class ByHand:
    def __init__(self, game):
        self.game = game
        self.homes = {entity: Site(entity) for entity in game.homes}
        self.bushes = Grid(map(Site, game.bushes))
        self.minds, self.grids = {}, {}
        self.teams = {"colonists": {}, "wolves": {}}
        self.now = 0

    def grid(self, team):
        if team not in self.grids:
            self.grids[team] = Grid(self.teams[team].values())
        return self.grids[team]

    def add(self, entity):
        kin = component_for_entity(entity, Kin)
        mind = (Wolf if kin.team == "wolves" else Colonist)(self, entity, self.homes[kin.home])
        self.minds[entity] = self.teams[kin.team][entity] = mind

    def remove(self, entity):
        mind = self.minds.pop(entity)
        del self.teams[component_for_entity(entity, Kin).team][entity]
        mind.dead = True
        mind.stop()

    def think(self):
        self.now = now = self.now + 1
        self.grids.clear()
        for mind in self.minds.values():
            mind.think(now)
