"""What the detectors of traps have in common."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from treeai._core.actors import Actor
from treeai._core.diagnostics import Code, Location
from treeai._core.runtime import EPSILON
from treeai._world.inspection import Inspection


class Detector:
    """Looks for one kind of trap in a world's trace events."""

    def __init__(self, inspection: Inspection) -> None:
        self.runtime = inspection.runtime
        self._inspection = inspection
        self._blamed: set[Hashable] = set()

    def handlers(self) -> Mapping[type, Callable[[Any], None]]:
        """For each class of event that it wants, the method that takes it."""
        raise NotImplementedError

    def is_new(self, culprit: Hashable) -> bool:
        """Whether a definition is blamed for the first time. One warning does for all actors, until a reload."""
        is_new = culprit not in self._blamed
        self._blamed.add(culprit)
        return is_new

    def warn(self, code: Code, message: str, actor: Actor, at: Location) -> None:
        self.runtime.warn(code, f"{message} (for '{actor}', at {self.runtime.time:g}s)", actor, at)

    def is_recent(self, time: float, actor: Actor, ticks: int = 1) -> bool:
        """Whether a time is at most so many ticks ago. For a brain with a `tick_interval`, its own ticks count."""
        throttle = self._inspection.throttle(actor)
        interval = throttle.interval if throttle else 0.0
        slack = self.runtime.dt / 2 + EPSILON  # for a game whose frames vary
        return self.runtime.time - time <= ticks * (interval + self.runtime.dt) + slack
