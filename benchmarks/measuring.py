import gc
import time
import tracemalloc
from pathlib import Path

WORKLOADS = Path(__file__).with_name("workloads")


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
