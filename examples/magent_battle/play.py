"""Plays an army against others in MAgent2's battle_v4, from both sides, and prints its win rates."""

import argparse
from statistics import mean

from arena import Arena, NearestArmy, RandomArmy
from army import TreeArmy
from scipy.stats import binomtest

ARMIES = {"treeai": TreeArmy, "nearest": NearestArmy, "random": RandomArmy}
OPPOSITE = {"red": "blue", "blue": "red"}


def match(ours, theirs, colour, seed, turns=1000):
    """How many soldiers each has left."""
    arena = Arena(seed, turns)
    armies = [ours(arena, colour, seed), theirs(arena, OPPOSITE[colour], seed)]
    while not arena.is_over:
        for army in armies:
            army.act()
        arena.step()
    return len(arena.army(colour)), len(arena.foes(colour))


def summary(results):
    """Only wiping the enemy out is a win."""
    wins, losses = sum(not theirs for _, theirs in results), sum(not ours for ours, _ in results)
    low, high = binomtest(wins, len(results)).proportion_ci(method="wilson")
    return (
        f"{wins} won, {losses} lost, {len(results) - wins - losses} drawn: {wins / len(results):.0%} "
        f"(95% interval {low:.0%} to {high:.0%}), {mean(ours for ours, _ in results):.1f} survivors"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--army", choices=ARMIES, default="treeai")
    parser.add_argument("--against", choices=ARMIES, nargs="+", default=["nearest", "random"])
    parser.add_argument("--seeds", type=int, default=50, help="how many matches from each side")
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds must be at least 1")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for opponent in options.against:
        both = []
        for colour in OPPOSITE:
            results = [match(ARMIES[options.army], ARMIES[opponent], colour, seed) for seed in seeds]
            print(f"against {opponent}, as {colour}: {summary(results)}", flush=True)
            both += results
        print(f"against {opponent}, in all: {summary(both)}", flush=True)


if __name__ == "__main__":
    main()
