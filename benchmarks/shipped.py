"""The shipped project: its scenarios on each engine, and how long the command takes to start."""

import os
import subprocess
import sys
from pathlib import Path

import treeai
from benchmarks.measuring import row, timed
from treeai._assets.assets import library_of
from treeai._scenarios.play import Play

ROOT = Path(__file__).parents[1]


def tick_time(assets, name, engine):
    def play():
        return sum(1 for _ in Play(library_of(assets).find("scenario", name), assets, engine=engine).ticks())

    seconds, ticks = min(timed(play) for _ in range(3))
    return seconds / ticks


def process_time(*arguments):
    """With bytecode cached, as it is once a package is installed."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def run():
        subprocess.run([sys.executable, *arguments], cwd=ROOT, env=env, check=True, capture_output=True)

    return min(timed(run)[0] for _ in range(6))


def main():
    assets = treeai.load_project(ROOT)
    row("A whole tick, game included", "py_trees engine", "compiled", "speed-up")
    for name in ("squad_skirmish", "lane_battle"):
        slow, fast = (tick_time(assets, name, engine) for engine in ("py_trees", "compiled"))
        row(f"  {name}", f"{slow * 1e6:,.0f} µs", f"{fast * 1e6:,.0f} µs", f"{slow / fast:.1f} x")
    row("A new process", "seconds")
    row("  python -c pass", f"{process_time('-c', 'pass'):.2f}")
    row("  import py_trees", f"{process_time('-c', 'import py_trees'):.2f}")
    row("  import treeai", f"{process_time('-c', 'import treeai'):.2f}")
    row("  and its World and load", f"{process_time('-c', 'from treeai import World, load'):.2f}")
    row("  treeai validate", f"{process_time('-m', 'treeai', 'validate'):.2f}")
