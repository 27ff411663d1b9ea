"""The `sweep` command, start-up included: two jobs against one, and the parent's memory as the runs grow."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import row, timed

PROJECT = Path(__file__).parents[1]
SEEDS = 200

# It reports on its own process, so the workers are not counted.
MEASURED = """
import sys, tracemalloc
import rich.progress, scipy.special, treeai._tools.cli.sweep  # or importing them would be the peak, and hide any growth
from treeai._tools.cli.main import cli
tracemalloc.start()
cli(sys.argv[1:], standalone_mode=False)
try:
    import resource
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
except ImportError:
    resident = float("nan")
print(tracemalloc.get_traced_memory()[1], resident)
"""


def sweep(python_arguments, seeds, jobs, *more):
    """What it printed, and the file that it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.csv")
        arguments = ["sweep", "lane_battle", "--seeds", str(seeds), "--jobs", str(jobs), "-o", str(file), *more]
        done = subprocess.run(
            [sys.executable, *python_arguments, *arguments], cwd=PROJECT, check=True, stdout=subprocess.PIPE
        )
        return done.stdout, file.read_bytes()


def main():
    (one, alone), (two, shared) = (timed(sweep, ["-m", "treeai"], SEEDS, jobs) for jobs in (1, 2))
    assert alone == shared, "two jobs gave other rows than one"
    row(f"{SEEDS} runs of lane_battle", "one job", "two jobs", "speed-up")
    row("  from start to summary", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x")

    # Short battles: what the parent holds depends on the number of runs, not on their length.
    outputs = (sweep(["-c", MEASURED], runs, 2, "--set", "duration=5")[0] for runs in (100, 1000))
    few, many = ([float(word) / 2**20 for word in output.split()[-2:]] for output in outputs)
    row("The parent's peak memory, with two jobs", "100 runs", "1,000 runs", "growth")
    for label, before, after in zip(("  Python's heap", "  resident, tracing included"), few, many, strict=True):
        row(label, f"{before:.1f} MiB", f"{after:.1f} MiB", f"{after / before - 1:+.1%}")
