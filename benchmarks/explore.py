"""`treeai explore` on one core: runs a second, beside plain plays of the same scenario.

`python -m benchmarks.explore FILE...` measures other files, each with its trees and one scenario.
"""

import logging
import sys
import time
from pathlib import Path

import treeai
from benchmarks.measuring import row
from treeai._assets.assets import library_of
from treeai._scenarios.explore.search import RUNS, Search

PLANTED = Path(__file__).parents[1] / "tests/scenarios/explore/planted"
PLAYS = 200


def main(files=()):
    logging.getLogger("treeai").addHandler(logging.NullHandler())
    row(f"{RUNS:,} runs, with all shrinking", "runs a second", "plain plays", "finds")
    for file in files or sorted(PLANTED.glob("*.yaml")):
        assets = treeai.load(file)
        [scenario] = library_of(assets).all("scenario")
        start = time.process_time()
        finds = list(filter(None, Search(scenario, assets).play(RUNS)))
        middle = time.process_time()
        for seed in range(PLAYS):
            treeai.run_scenario(assets, scenario.name, seed).world.close()
        plain = PLAYS / (time.process_time() - middle)
        row(f"  {file.stem}", f"{RUNS / (middle - start):.0f}", f"{plain:.0f}", str(len(finds)))


if __name__ == "__main__":
    main([Path(word) for word in sys.argv[1:]])
