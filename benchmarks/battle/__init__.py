"""A whole battle on a game's own objects: treeai beside the same AI written by hand. Only the AI is timed."""

import gc
from functools import partial

from benchmarks.battle.by_hand import ByHand
from benchmarks.battle.game import RATE, Game
from benchmarks.battle.with_treeai import WithTreeai
from benchmarks.measuring import frame_rows, processor_time

SIZES = (100, 1000, 10_000)
FRAMES = 10 * RATE
ROUNDS = 3
_LARGEST_REPEATED = 1000  # units: a larger battle is fought once
_UNITS_AN_EVALUATION = 200  # a budget that is half as much again as the sessions ask for


def fight(units, make_ai, full_collections=True):
    """The seconds that the AI takes in each frame, and how the battle ends."""
    game = Game(units)
    ai = make_ai(game)
    changes = ([], [])
    times = []
    gc.collect()
    usual = gc.get_threshold()
    if not full_collections:
        gc.set_threshold(*usual[:2], 1_000_000)
    for _ in range(FRAMES):
        start = processor_time()
        ai.think(*changes)
        times.append(processor_time() - start)
        changes = game.step()
    gc.set_threshold(*usual)
    return times, game.outcome()


def compare(units):
    budget = max(1, units // _UNITS_AN_EVALUATION)
    budgeted = partial(WithTreeai, planning_budget=budget)
    contestants = {
        "by hand": partial(fight, units, ByHand),
        "treeai": partial(fight, units, WithTreeai),
        f"treeai, planning_budget={budget}": partial(fight, units, budgeted),
        "and no full collections": partial(fight, units, budgeted, full_collections=False),
    }
    rounds = [[play() for play in contestants.values()] for _ in range(ROUNDS if units <= _LARGEST_REPEATED else 1)]
    by_hand, unbudgeted, *others = (outcome for _, outcome in rounds[0])
    if unbudgeted != by_hand:
        raise SystemExit("treeai and the hand-written AI fought different battles")
    if any(losses < 0.8 * by_hand[0] for losses, _ in others):
        raise SystemExit("the budget kept the companies from fighting")
    frame_rows(f"{units:,} units", contestants, rounds, "losses")


def main(sizes=SIZES):
    for units in sizes:
        compare(units)
