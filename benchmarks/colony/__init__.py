"""A colony of reactive behavior trees on an ECS: treeai beside the same AI written by hand. Only the AI is timed."""

import gc
from copy import deepcopy

from benchmarks.colony.by_hand import ByHand
from benchmarks.colony.game import RATE, Game
from benchmarks.colony.with_treeai import WithTreeai
from benchmarks.measuring import frame_rows, processor_time

SIZES = (100, 1000)
FRAMES = 10 * RATE
ROUNDS = 3


def play(creatures, make_ai):
    """The seconds that the AI takes in each frame, and how the game ends."""
    game = Game(creatures)
    ai = make_ai(game)
    for entity in game.born:
        ai.add(entity)
    game.born = []
    times = []
    gc.collect()
    for _ in range(FRAMES):
        start = processor_time()
        for entity in game.dead:
            ai.remove(entity)
        for entity in game.born:
            ai.add(entity)
        ai.think()
        times.append(processor_time() - start)
        game.step()
    return times, deepcopy(game.outcome())


def compare(creatures):
    contestants = {"by hand": ByHand, "treeai": WithTreeai}
    rounds = [[play(creatures, make_ai) for make_ai in contestants.values()] for _ in range(ROUNDS)]
    (_, by_hand), (_, with_treeai) = rounds[0]
    if with_treeai != by_hand:
        raise SystemExit("treeai and the hand-written AI played different games")
    frame_rows(f"{creatures:,} creatures", contestants, rounds, "deaths")


def main(sizes=SIZES):
    for creatures in sizes:
        compare(creatures)
