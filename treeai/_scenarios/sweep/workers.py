"""Spreading runs over processes, and getting their rows back in order."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from treeai._core.diagnostics import Error
from treeai._scenarios.sweep.design import Row, Run, Runner

J = TypeVar("J")
R = TypeVar("R")

AHEAD = 8  # runs in flight for each worker: enough that a slow one leaves nobody idle

_runner: ContextVar[Callable[[Any], Any]] = ContextVar("runner")  # set only in a worker process


def in_order(submit: Callable[[J], Future[R]], runs: Iterable[J], most: int) -> Generator[R, None, None]:
    """The runs' rows in order. With only `most` in flight, memory does not grow with the number of runs."""
    waiting: deque[Future[R]] = deque()
    for run in runs:
        waiting.append(submit(run))
        if len(waiting) >= most:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_locally(runner: Runner, runs: Iterable[Run], jobs: int) -> Generator[Row, None, None]:
    if jobs == 1:
        yield from map(runner, runs)
        return
    with in_processes(partial(Runner, runner.design), jobs) as played:
        yield from played(runs)


@contextmanager
def in_processes(start: Callable[[], Callable[[J], R]], jobs: int) -> Iterator[Callable[[Iterable[J]], Iterator[R]]]:
    """A `map` over some processes, of the function that `start` makes in each."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (start,))
    try:
        yield lambda runs: in_order(lambda run: pool.submit(_run, run), runs, AHEAD * jobs)
    except BrokenProcessPool:
        raise Error("a worker process died. Did a plugin crash it, or did memory run out?") from None
    except (KeyboardInterrupt, GeneratorExit):
        for process in set(multiprocessing.active_children()) - others:  # a run may never end
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(start: Callable[[], Callable[[Any], Any]]) -> None:
    serve_parent()
    _runner.set(start())


def serve_parent() -> None:
    """Make this process a quiet worker, which ends with its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer; this works on Windows too
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.getLogger("treeai").addHandler(logging.NullHandler())


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(run: Any) -> Any:
    return _runner.get()(run)
