import gc
import sys
import time
import tracemalloc
from pathlib import Path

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
