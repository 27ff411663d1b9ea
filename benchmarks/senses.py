"""Guards with cones among walkers and walls, with treeai's senses and with the same written by hand on a grid.

Both sides share the game: its bodies, their walk and its ray test. Only the sensing is timed.
"""

import gc
import math
import random
import time

import treeai
from benchmarks.measuring import row

RANGE, LOSE_RANGE, CONE, GAIN, HOLD, DECAY, EVERY = 10, 12, 120, 2, 1, 0.5, 0.2
LEVELS = (("Suspicious", 0.3), ("Alert", 1))
SENSES = f"""
senses: guard
every: {{every}}
sight:
  range: {RANGE}
  lose_range: {LOSE_RANGE}
  cone: {CONE}
  gain: {GAIN}
  if: is_clear(self.position, candidate.position)
hold: {HOLD}
decay: {DECAY}
levels: {{{{{", ".join(f"{name}: {least}" for name, least in LEVELS)}}}}}
"""
ROOM = 40  # square units for each walker
DT = 1 / 60
ROUNDS = 2
GOLDEN = (math.sqrt(5) - 1) / 2
EPSILON = 1e-9


class Body:
    def __init__(self, number, size, chance):
        self.number = number
        self.position = (chance.uniform(0, size), chance.uniform(0, size))
        self.facing = chance.uniform(0, 360)


class Game:
    def __init__(self, count):
        chance = random.Random(1)
        self.size = size = math.sqrt(count * ROOM)
        self.guards = [Body(number, size, chance) for number in range(count)]
        self.walkers = [Body(count + number, size, chance) for number in range(count)]
        self.walls = {(int(chance.uniform(0, size) / 2), int(chance.uniform(0, size) / 2)) for _ in range(count // 2)}

    def step(self):
        for guard in self.guards:
            guard.facing += 30 * DT
        for walker in self.walkers:
            (x, y), angle = walker.position, math.radians(walker.facing)
            walker.position = ((x + 3 * DT * math.cos(angle)) % self.size, (y + 3 * DT * math.sin(angle)) % self.size)

    def is_clear(self, start, end):
        """The ray test: four points along the way, none of which may be in a wall's tile."""
        (x, y), (to_x, to_y) = start, end
        for share in (0.2, 0.4, 0.6, 0.8):
            if (int((x + (to_x - x) * share) / 2), int((y + (to_y - y) * share) / 2)) in self.walls:
                return False
        return True


class Known:
    __slots__ = ("awareness", "level", "position", "sensed", "visible")

    def __init__(self):
        self.awareness = 0.0
        self.level = 0
        self.visible = False


class Watch:
    __slots__ = ("body", "checked", "due", "known", "lead")

    def __init__(self, body):
        self.body = body
        self.lead = body.number * GOLDEN % 1
        self.due = None
        self.checked = 0.0
        self.known = {}


class ByHand:
    """What a careful programmer would write for this one game. It makes the same checks, and raises the same events."""

    def __init__(self, game, every):
        self.game = game
        self.every = every
        self.watches = [Watch(guard) for guard in game.guards]
        self.events = []
        self.ticks = 0

    def copy(self):
        """It reads the game's own objects."""

    def tick(self):
        self.ticks += 1
        now = round(self.ticks * DT, 10)
        self.events.clear()
        soon = now + EPSILON
        due = [watch for watch in self.watches if watch.due is None or watch.due <= soon]
        if not due:
            return
        grid = {}
        for walker in self.game.walkers:
            x, y = walker.position
            key = (x // LOSE_RANGE, y // LOSE_RANGE)
            if key in grid:
                grid[key].append((x, y, walker))
            else:
                grid[key] = [(x, y, walker)]
        for watch in due:
            watch.due = now + self.every * (1 - watch.lead) if watch.due is None else watch.due + self.every
            self.check(watch, grid, now)

    def check(self, watch, grid, now, cosine=math.cos(math.radians(CONE / 2)), sqrt=math.sqrt):  # noqa: B008
        here = x, y = watch.body.position
        angle = math.radians(watch.body.facing)
        across, along = math.cos(angle), math.sin(angle)
        known, events, is_clear = watch.known, self.events, self.game.is_clear
        gained = GAIN * (now - watch.checked)
        near, far = RANGE**2, LOSE_RANGE**2
        column, line = x // LOSE_RANGE, y // LOSE_RANGE
        for i in (column - 1, column, column + 1):
            for j in (line - 1, line, line + 1):
                for other_x, other_y, walker in grid.get((i, j), ()):
                    dx, dy = other_x - x, other_y - y
                    squared = dx * dx + dy * dy
                    if squared > far or dx * across + dy * along < cosine * sqrt(squared):
                        continue
                    one = known.get(walker)
                    if (squared > near and not (one and one.visible)) or not is_clear(here, walker.position):
                        continue
                    if one is None:
                        one = known[walker] = Known()
                    one.position = walker.position
                    one.sensed = now
                    if not one.visible:
                        one.visible = True
                        events.append((watch, "Seen", walker, one.position))
                    if one.awareness < 1:
                        one.awareness = min(1.0, one.awareness + gained)
                        while one.level < len(LEVELS) and one.awareness + EPSILON >= LEVELS[one.level][1]:
                            events.append((watch, LEVELS[one.level][0], walker, one.position))
                            one.level += 1
        for walker, one in [entry for entry in known.items() if entry[1].sensed != now]:
            if one.visible:
                one.visible = False
                events.append((watch, "Lost", walker, one.position))
            if (seconds := now - max(watch.checked, one.sensed + HOLD)) > 0:
                one.awareness -= DECAY * seconds
                while one.level and one.awareness + EPSILON < LEVELS[one.level - 1][1]:
                    one.level -= 1
            if one.awareness <= EPSILON:
                del known[walker]
                events.append((watch, "Forgot", walker, one.position))
        watch.checked = now

    def contacts(self):
        names = (None, *(name for name, _ in LEVELS))
        return {
            (watch.body.number, walker.number): (one.position, one.visible, names[one.level], round(one.awareness, 6))
            for watch in self.watches
            for walker, one in watch.known.items()
        }


class WithTreeai:
    """With `has_bodies`, treeai reads the game's objects. Without, the game copies to the actors, untimed."""

    def __init__(self, game, every, has_bodies):
        registry = treeai.Registry()
        registry.function(game.is_clear, pure=True)
        self.world = treeai.World(treeai.load_text({"a.yaml": SENSES.format(every=every)}, registry=registry))
        self.copies = []
        for bodies, keys in ((game.guards, {"team": "town", "senses": "guard"}), (game.walkers, {"team": "gang"})):
            for body in bodies:
                actor = self.world.spawn(body.number, body=body if has_bodies else None, **keys)
                self.copies += [] if has_bodies else [(actor, body)]

    def copy(self):
        for actor, body in self.copies:
            actor.position = body.position
            actor.facing = body.facing

    def tick(self):
        self.world.tick(DT)

    def contacts(self):
        return {
            (int(actor.id), int(one.actor.id)): (one.position, one.visible, one.level, round(one.awareness, 6))
            for actor in self.world.actors
            for one in actor.contacts
        }


def play(make_side, count, ticks):
    """The milliseconds that a tick takes, and the contacts at the end."""
    game = Game(count)
    side = make_side(game)
    gc.collect()  # so that neither side pays for the other's objects
    spent = 0.0
    for _ in range(ticks):
        game.step()
        side.copy()
        start = time.process_time()
        side.tick()
        spent += time.process_time() - start
    return 1000 * spent / ticks, side.contacts()


def measure(count, ticks, every=EVERY, has_bodies=True):
    """The best time of each side, and how many contacts both end with."""
    best = (math.inf, math.inf)
    for _ in range(ROUNDS):
        ours, contacts = play(lambda game: WithTreeai(game, every, has_bodies), count, ticks)
        theirs, their_contacts = play(lambda game: ByHand(game, every), count, ticks)
        if contacts != their_contacts:
            raise AssertionError("the two sides have different contacts")
        best = (min(best[0], ours), min(best[1], theirs))
    return *best, len(contacts)


def main():
    row("guards, and as many walkers", "treeai, ms", "by hand, ms", "ratio", "contacts")
    costs = {}
    for label, *settings in (
        ("5", 5, 6000),
        ("50", 50, 2400),
        ("1,000", 1000, 120),
        ("1,000, without bodies", 1000, 120, EVERY, False),
        ("1,000, checking in every tick", 1000, 40, 0),
        ("10,000, on ten times the area", 10_000, 120),
    ):
        ours, theirs, contacts = measure(*settings)
        costs[label] = ours
        row(label, f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}", contacts)
    row("ten times the actors cost", f"{costs['10,000, on ten times the area'] / costs['1,000']:.1f} x")


if __name__ == "__main__":
    main()
