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


def watch_for_traps(world: World) -> Callable[[], None]:
    """Add a warning to a world's diagnostics for each trap that it falls into. Returns a function that stops that."""
    handlers: dict[type, list[Callable[[Any], None]]] = {}
    seen = Inspection(world)
    clock = Clock(seen)
    loops = StateLoops(seen, clock)
    restarts = TaskRestarts(seen, clock, loops.looping)
    for part in (clock, loops, Fallbacks(seen, clock), restarts, OrderChurn(seen, clock)):
        for kind, handler in part.handlers().items():
            handlers.setdefault(kind, []).append(handler)

    def listen(event: TraceEvent) -> None:
        for handler in handlers.get(type(event), ()):
            handler(event)

    return probe_of(world).attach(listen, endings=True)
