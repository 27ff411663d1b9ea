"""One actor's turn among 10 others and among 10,000, which should cost about the same.

The others stand far off, with brains like its own. A hero walks about in view of the one whose turn it is.
"""

import gc
import math
import time
from dataclasses import dataclass

import treeai
from benchmarks.measuring import row

ASSETS = """
senses: eyes
sight: {range: 8}
hearing: {range: 4}
---
senses: eyes_for_heroes
extends: eyes
notices: {tags: [Hero]}
---
state_tree: monster
blackboard: {steps: 0}
states:
  - name: Think
    transitions: [{if: steps % 2 == 0, to: Advance}, {to: Retreat}]
  - name: Advance
    tasks: [{set: {self.position: "=self.position + [1, 0]", steps: =steps + 1}, ends_turn: true}]
  - name: Retreat
    tasks: [{set: {self.position: "=self.position - [1, 0]", steps: =steps + 1}, ends_turn: true}]
"""
FEW, MANY = 10, 10_000
SECONDS = 0.1  # of each timing
ROUNDS = 3


@dataclass
class Body:
    position: tuple[int, int]
    team: str


def build(others, has_bodies=False, senses=None, gives_team=False, team="monsters"):
    world = treeai.World(treeai.load_text({"a.yaml": ASSETS}), turn_based=True)

    def spawn(id, position, team, **keys):
        if not has_bodies:
            return world.spawn(id, position=position, team=team, **keys)
        body = Body(position, team)
        if gives_team:
            del body.team
        return world.spawn(id, body=body, team=team if gives_team else None, **keys)

    spawn("hero", (3, 0), "heroes", tags=["Hero"])
    spawn("one", (0, 0), "monsters", brain="monster", senses=senses)
    for number in range(others):
        spawn(number, (50 + number % 100 * 3, number // 100 * 3), team, brain="monster", senses=senses)
    return world


def microseconds(world):
    """What a tick takes in which one actor has a turn."""
    one, hero = world.actor("one"), world.actor("hero")
    steps = one.brain.blackboard["steps"]
    turns = 0
    start = time.process_time()
    while (spent := time.process_time() - start) < SECONDS:
        for y in range(4):
            hero.position = (3, y)
            world.tick(1, actors=[one])
        turns += 4
    if one.brain.blackboard["steps"] != steps + turns or (one.senses and one.contacts[0].position != hero.position):
        raise AssertionError("the actor has missed a turn")
    return 1e6 * spent / turns


def main():
    row("one turn, in microseconds", f"among {FEW}", f"among {MANY:,}", "ratio")
    for label, settings in (
        ("without bodies", {}),
        ("bodies that have a team", {"has_bodies": True}),
        ("senses, without bodies", {"senses": "eyes"}),
        ("senses, bodies, the team given to spawn", {"senses": "eyes", "has_bodies": True, "gives_team": True}),
        ("senses, bodies that have a team", {"senses": "eyes", "has_bodies": True}),
        ("the same, noticing by a tag", {"senses": "eyes_for_heroes", "has_bodies": True}),
        ("senses, all others are enemies, without bodies", {"senses": "eyes", "team": "heroes"}),
        ("senses, all others are enemies, with bodies", {"senses": "eyes", "team": "heroes", "has_bodies": True}),
    ):
        worlds = [build(others, **settings) for others in (FEW, MANY)]
        gc.collect()
        best = [math.inf, math.inf]
        for _ in range(ROUNDS):
            best = [min(so_far, microseconds(world)) for so_far, world in zip(best, worlds, strict=True)]
        row(label, *(f"{cost:.1f}" for cost in best), f"{best[1] / best[0]:.2f}")


if __name__ == "__main__":
    main()
