"""What a claim costs: a crowd that is refused in every tick, and one that holds its room.

    python benchmarks/claims.py [ACTORS]

Each is timed beside the same tree with an `if` in the claim's place.
"""

import sys
import time

import treeai

TICKS = 100
ASSETS = """
pool: melee
capacity: {capacity}
---
behavior_tree: orc
blackboard: {{foe: =actor('hero')}}
root:
  {parent}:
    - {{{gate}, KeepRunning: }}
    - KeepRunning
"""
CLAIM = "claim: {pool: melee, target: =foe}"
CASES = {
    "refused": ("reactive_selector", 2, "if: foe == null"),
    "holding": ("selector", "unlimited", "if: foe != null"),
}


def microseconds(text: str, actors: int) -> float:
    """The time of one actor's tick."""
    world = treeai.World(treeai.load_text({"orcs.yaml": text}))
    world.spawn("hero")
    for _ in range(actors):
        world.spawn(brain="orc")
    world.tick(0.1)
    start = time.process_time()
    for _ in range(TICKS):
        world.tick(0.1)
    return (time.process_time() - start) / TICKS / actors * 1e6


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    for name, (parent, capacity, guard) in CASES.items():
        claim, plain = (
            microseconds(ASSETS.format(parent=parent, capacity=capacity, gate=gate), count) for gate in (CLAIM, guard)
        )
        print(f"{name}: {claim:.2f} µs an actor and tick with a claim, {plain:.2f} µs with an `if`")
