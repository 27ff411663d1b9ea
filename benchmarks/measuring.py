import gc
import sys
import time
import tracemalloc
from pathlib import Path
from statistics import fmean, quantiles

WORKLOADS = Path(__file__).with_name("workloads")

# Processor time leaves other programs out, but on Windows it moves in steps as long as a frame.
processor_time = time.perf_counter if sys.platform == "win32" else time.process_time


def timed(function, *arguments):
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def bytes_kept(build):
    """How much of Python's heap stays allocated for as long as what `build` returns is alive."""
    gc.collect()
    tracemalloc.start()
    kept = build()
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    del kept
    return size


def row(label, *cells):
    print(f"{label:<52}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


def frame_rows(title, names, rounds, counted):
    """A row for each AI of a game, the hand-written one first. A round has each one's frame times and its outcome."""
    row(f"{title}, ms a frame", "mean", "99th percentile", "worst", "mean / by hand", counted)
    means = []
    for name, games in zip(names, zip(*rounds, strict=True), strict=True):
        # A frame does the same work in every round, so its best time is the one that the machine disturbed least.
        frames = [min(times) * 1e3 for times in zip(*(times for times, _ in games), strict=True)]
        means.append(fmean(frames))
        figures = (means[-1], quantiles(frames, n=100)[-1], max(frames))
        _, (count, *_) = games[0]
        row(f"  {name}", *(f"{figure:.2f}" for figure in figures), f"{means[-1] / means[0]:.1f} x", f"{count:,}")
