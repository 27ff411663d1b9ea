"""In a turn-based world, traps go by each actor's turns, whatever the clock does."""

import pytest

import treeai
from treeai._trace.traps.watching import watch_for_traps

DITHERS = """
state_tree: t
states:
  - {name: A, tasks: [KeepRunning], transitions: [{if: self.turn > 0, to: B}]}
  - {name: B, tasks: [KeepRunning], transitions: [{if: self.turn > 0, to: A}]}
"""
CHANGES_ITS_MIND = DITHERS.replace("self.turn > 0", "self.turn % 4 == 0")
THINKS_AND_ACTS = """
state_tree: t
states:
  - {name: Think, transitions: [{if: self.turn > 0, to: Act}]}
  - {name: Act, tasks: [{log: step, ends_turn: true}], transitions: [{outcome: any, to: Think}]}
"""
ONLY_THINKS = THINKS_AND_ACTS.replace(", ends_turn: true", "")
CHASES_AND_HITS = """
behavior_tree: t
root: {reactive_selector: [{if: self.turn % 2 == 0, log: hit, ends_turn: true}, Chase]}
"""
NEVER_WINDS_UP = CHASES_AND_HITS.replace("Chase", "WindUp")
FALLS_BACK = """
state_tree: t
states:
  - {name: A, tasks: [KeepRunning], transitions: [{if: self.turn == 2, to: B}]}
  - {name: B, tasks: [{repeat: forever, condition: self.turn < 5}]}
"""


@pytest.mark.parametrize(("dt", "period"), [(1, 1), (0, 1), (1, 3), (100, 1)])
@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (DITHERS, ["state-loop"]),
        (CHANGES_ITS_MIND, []),
        (THINKS_AND_ACTS, []),
        (ONLY_THINKS, ["state-loop"]),
        (CHASES_AND_HITS, []),
        (NEVER_WINDS_UP, ["task-restarts"]),
        (FALLS_BACK, ["forever-ended"]),
    ],
    ids=["dithers", "changes", "acts", "thinks", "chases", "winds", "falls"],
)
def test_the_warnings_are_the_same_at_any_pace(load, registry, text, codes, dt, period):
    @registry.task(ends_turn=True)
    def chase(ctx):
        while True:
            ctx.actor.position += (1, 0)
            yield

    @registry.task(ends_turn=True)
    def wind_up(ctx):
        yield

    world = treeai.World(load(text), turn_based=True)
    watch_for_traps(world)
    actor = world.spawn(brain="t")
    for actor.turn in range(1, 60):
        world.tick(dt, actors=[actor])
        for _ in range(period - 1):
            world.tick(dt, actors=[])
    assert [warning.code for warning in world.diagnostics] == codes
