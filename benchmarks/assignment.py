"""Whole evaluations of a plan, beside plain Python and bare SciPy. Units move between evaluations."""

import math
import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy
from scipy.optimize import linear_sum_assignment

import treeai
from benchmarks.measuring import WORKLOADS, row, timed

SIZE, CAPACITY, ROUNDS = 1000, 3, 6
BATTLE = (WORKLOADS / "battle.yaml").read_text(encoding="utf-8")


@dataclass
class Thing:
    id: str
    x: float
    y: float
    k: int
    bonus: float


@dataclass
class Candidate:
    unit: Thing
    target: Thing
    score: float


def is_valid(unit, target):
    return (unit.k + target.k) % 10 >= 3


def score(unit, target):
    return target.bonus - math.hypot(unit.x - target.x, unit.y - target.y)


class Attack(treeai.Command):
    def valid_target(self, unit, target, variant):
        return (unit.k + target.k) % 10 >= 3

    def score(self, unit, target, variant):
        return target.bonus - math.dist(unit.position, target.position)


def plain_greedy(units, targets):
    candidates = [Candidate(u, t, score(u, t)) for u in units for t in targets if is_valid(u, t)]
    candidates.sort(key=lambda candidate: -candidate.score)
    chosen, load = {}, Counter()
    for candidate in candidates:
        if candidate.unit.id not in chosen and load[candidate.target.id] < CAPACITY:
            chosen[candidate.unit.id] = candidate.target.id
            load[candidate.target.id] += 1
    return chosen


def bare_scipy(units, targets):
    (ux, uy, uk, _), (tx, ty, tk, bonus) = (
        [numpy.array([getattr(thing, name) for thing in things]) for name in ("x", "y", "k", "bonus")]
        for things in (units, targets)
    )
    costs = numpy.sqrt((ux[:, None] - tx) ** 2 + (uy[:, None] - ty) ** 2) - bonus
    costs[(uk[:, None] + tk) % 10 < 3] = numpy.inf
    rows, columns = linear_sum_assignment(numpy.repeat(costs, CAPACITY, axis=1))
    return {units[row].id: targets[column // CAPACITY].id for row, column in zip(rows, columns, strict=True)}


def load(text, registry=None):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "battle.yaml").write_text(text, encoding="utf-8")
        return treeai.load(folder, registry=registry)


def things(prefix, rng):
    draw = rng.uniform
    return [Thing(f"{prefix}{i}", draw(0, 100), draw(0, 100), rng.randrange(10), draw(0, 20)) for i in range(SIZE)]


def contest(title, assets, peer, clustered, rounds=ROUNDS):
    rng = random.Random(1)
    units, targets = things("u", rng), things("t", rng)
    for unit in units if clustered else ():  # one distant huddle, so that every unit wants the same targets
        unit.x, unit.y = unit.x / 20 - 100, unit.y / 20
    world = treeai.World(assets, policy="three")
    world.spawn("general", brain="general", squad="a")
    actors = [world.spawn(u.id, unit="soldier", squad="a", properties={"k": u.k}) for u in units]
    for t in targets:
        world.spawn(t.id, team="red", position=(t.x, t.y), properties={"k": t.k, "bonus": t.bonus})
    ours = theirs = math.inf
    for rounds_left in reversed(range(rounds)):
        for unit, actor in zip(units, actors, strict=True):
            actor.position = unit.x, unit.y = unit.x + rng.uniform(-0.3, 0.3), unit.y + rng.uniform(-0.3, 0.3)
        ours = min(ours, timed(world.tick, 0.5)[0])
        if rounds_left < 2:
            seconds, expected = timed(peer, units, targets)
            theirs = min(theirs, seconds)
            if expected != {actor.id: actor.order.target.id for actor in actors if actor.order}:
                raise SystemExit(f"{title}: treeai and its peer chose different assignments")
    row(f"  {title}", f"{theirs * 1e3:,.0f}", f"{ours * 1e3:,.0f}", f"{theirs / ours:.1f} x")


def squads(count, assets):
    """The best time of a tick in which each squad of 8 shares out the 8 enemies near it."""
    rng, world = random.Random(1), treeai.World(assets, policy="three")
    for squad in range(count):
        x, y = squad % 30 * 100, squad // 30 * 100
        world.spawn(brain="general", squad=str(squad), team="blue", position=(x, y))
        for keys in [{"unit": "soldier", "squad": str(squad), "team": "blue"}, {"team": "red"}] * 8:
            properties = {"k": rng.randrange(10), "bonus": rng.uniform(0, 20)}
            world.spawn(position=(x + rng.uniform(-9, 9), y + rng.uniform(-9, 9)), properties=properties, **keys)
    best = math.inf
    for _ in range(10):
        for actor in world.actors:
            actor.position += (rng.uniform(-0.3, 0.3), rng.uniform(-0.3, 0.3))
        best = min(best, timed(world.tick, 0.5)[0])
    assert sum(len(session.assignments) for session in world.tactics.sessions) > 7 * count
    return best


def main():
    registry = treeai.Registry()
    registry.command(Attack)
    in_python = load(BATTLE.partition("---")[2], registry)
    optimal = load(BATTLE.replace("{intent: Engage}", "{intent: Engage, allocator: Optimal}"))
    row("1,000 x 1,000, greedy", "plain Python ms", "treeai ms", "speed-up")
    contest("uniform", load(BATTLE), plain_greedy, clustered=False)
    contest("clustered", load(BATTLE), plain_greedy, clustered=True)
    contest("uniform, Python callbacks", in_python, plain_greedy, clustered=False, rounds=3)
    contest("clustered, Python callbacks", in_python, plain_greedy, clustered=True, rounds=3)
    row("1,000 x 1,000, Optimal", "bare SciPy ms", "treeai ms", "speed-up")
    contest("uniform", optimal, bare_scipy, clustered=False)
    contest("clustered", optimal, bare_scipy, clustered=True, rounds=3)
    row("Squads of 8, each with its own session", "ms", "µs/squad")
    nearby = load(BATTLE.replace("{team: red}", "{team: other, within: 30}"))
    for count in (10, 100, 1000):
        seconds = squads(count, nearby)
        row(f"  {count:,}", f"{seconds * 1e3:.1f}", f"{seconds / count * 1e6:.0f}")
