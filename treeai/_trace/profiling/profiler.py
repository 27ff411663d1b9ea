"""`treeai.Profiler`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any, Self

from treeai._core.diagnostics import Error
from treeai._core.runtime import Detail
from treeai._trace.profiling.stopwatch import Overhead, Stopwatch
from treeai._trace.profiling.summary import summary, text
from treeai._world.call_subjects import CallSubjects
from treeai._world.inspection import Inspection
from treeai._world.world import World


class Profiler:
    """Times a world's ticks by tree, node, task and plan, from now until it is closed. Print it to see the result.

    The ticks are slower meanwhile, but they decide the same. Start it and close it between ticks.

    Args:
        world: What to profile. It may have been running for a while.
        clock: Gives the time in seconds. The default also counts waiting, as for a file.
    """

    def __init__(self, world: World, *, clock: Callable[[], float] = time.perf_counter) -> None:
        if not isinstance(world, World):
            raise TypeError(
                f"a profiler takes a treeai.World, not a {type(world).__name__}. For other code, use cProfile"
            )
        inspection = Inspection(world)
        self._runtime = inspection.runtime
        self._check_between_ticks()
        if self._runtime.probe.timer or sys.getprofile():
            raise Error("another profiler is running. Stop that one first")
        self._overhead = Overhead.measured(clock)
        self._stopwatch = Stopwatch(CallSubjects(inspection.catalog).finder, clock)
        # At this detail trees are interpreted, so each node has calls of its own.
        self._detach: Callable[[], None] | None = self._runtime.probe.attach(lambda _: None, Detail.NODES)
        self._runtime.probe.timer = self._stopwatch.time

    def close(self) -> None:
        """Stop timing, and keep the result. The world goes on at its full speed. A second time does nothing."""
        if self._detach:
            self._check_between_ticks()
            self._runtime.probe.timer = None
            self._detach()
            self._detach = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def to_dict(self) -> dict[str, Any]:
        """Return the times so far as plain data, with every row of each table, slowest first."""
        return summary(self._stopwatch, self._overhead)

    def __str__(self) -> str:
        return text(self.to_dict())

    def _check_between_ticks(self) -> None:
        if self._runtime.busy:
            raise Error("a profiler cannot start or stop inside a task. Do it between ticks")
