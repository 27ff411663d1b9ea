"""Spreading runs over processes, and getting their rows back in order."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextvars import ContextVar

from treeai._core.diagnostics import Error
from treeai._scenarios.sweep.design import Design, Row, Run, Runner

AHEAD = 8  # runs in flight for each worker: enough that a slow one leaves nobody idle

_runner: ContextVar[Runner] = ContextVar("runner")  # set only in a worker process


def in_order(submit: Callable[[Run], Future[Row]], runs: Iterable[Run], most: int) -> Generator[Row, None, None]:
    """The runs' rows in order. With only `most` in flight, memory does not grow with the number of runs."""
    waiting: deque[Future[Row]] = deque()
    for run in runs:
        waiting.append(submit(run))
        if len(waiting) >= most:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def run_locally(runner: Runner, runs: Iterable[Run], jobs: int) -> Generator[Row, None, None]:
    if jobs == 1:
        yield from map(runner, runs)
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (runner.design,))
    try:
        yield from in_order(lambda run: pool.submit(_run, run), runs, AHEAD * jobs)
    except BrokenProcessPool:
        raise Error("a worker process died. Did a plugin crash it, or did memory run out?") from None
    except (KeyboardInterrupt, GeneratorExit):
        for process in set(multiprocessing.active_children()) - others:  # a run may never end
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(design: Design) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer; this works on Windows too
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.getLogger("treeai").addHandler(logging.NullHandler())
    _runner.set(Runner(design))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(run: Run) -> Row:
    return _runner.get()(run)
