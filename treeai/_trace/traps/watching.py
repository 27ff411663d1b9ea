"""The listener that hands a world's trace events to the detectors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from treeai._core.runtime import TraceEvent
from treeai._trace.traps.detector import Clock
from treeai._trace.traps.fallbacks import Fallbacks
from treeai._trace.traps.order_churn import OrderChurn
from treeai._trace.traps.state_loops import StateLoops
from treeai._trace.traps.task_restarts import TaskRestarts
from treeai._world.inspection import Inspection
from treeai._world.world import World, probe_of


class TrapWatch:
    """Adds a warning to a world's diagnostics for each trap that it falls into, until `stop` is called."""

    def __init__(self, world: World) -> None:
        handlers: dict[type, list[Callable[[Any], None]]] = {}
        seen = Inspection(world)
        clock = Clock(seen)
        loops = StateLoops(seen, clock)
        restarts = TaskRestarts(seen, clock, loops.looping)
        self._detectors = (loops, Fallbacks(seen, clock), restarts, OrderChurn(seen, clock))
        for part in (clock, *self._detectors):
            for kind, handler in part.handlers().items():
                handlers.setdefault(kind, []).append(handler)

        def listen(event: TraceEvent) -> None:
            for handler in handlers.get(type(event), ()):
                handler(event)

        self.stop = probe_of(world).attach(listen, endings=True)

    def start_over(self) -> None:
        """Let nothing that has happened so far count as a repetition."""
        for detector in self._detectors:
            detector.start_over()


def watch_for_traps(world: World) -> Callable[[], None]:
    """Begin a `TrapWatch`. Returns a function that stops it."""
    return TrapWatch(world).stop
