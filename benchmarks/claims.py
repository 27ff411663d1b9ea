"""What a claim costs: a crowd that is refused in every tick, and one that holds its room.

Each is timed beside the same tree with an `if` in the claim's place.
"""

import treeai
from benchmarks.measuring import processor_time, row

ACTORS = 1000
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


def microseconds(text):
    """The time of one actor's tick."""
    world = treeai.World(treeai.load_text({"orcs.yaml": text}))
    world.spawn("hero")
    for _ in range(ACTORS):
        world.spawn(brain="orc")
    world.tick(0.1)
    start = processor_time()
    for _ in range(TICKS):
        world.tick(0.1)
    return (processor_time() - start) / TICKS / ACTORS * 1e6


def main():
    row(f"One of {ACTORS:,} actors, µs a tick", "With a claim", "With an `if`")
    for name, (parent, capacity, guard) in CASES.items():
        texts = [ASSETS.format(parent=parent, capacity=capacity, gate=gate) for gate in (CLAIM, guard)]
        row(name, *(f"{microseconds(text):.2f}" for text in texts))
