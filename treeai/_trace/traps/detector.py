"""What the detectors of traps have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from treeai._core.actors import Actor
from treeai._core.diagnostics import Code, Location
from treeai._core.runtime import EPSILON, Removed, TurnEnded
from treeai._world.inspection import Inspection


class Clock:
    """Says how long ago something happened to an actor: in seconds, or in a turn-based world in its own turns."""

    def __init__(self, inspection: Inspection) -> None:
        self._runtime = inspection.runtime
        self._inspection = inspection
        self._turns: Counter[Actor] = Counter()

    def handlers(self) -> Mapping[type, Callable[[Any], None]]:
        return {TurnEnded: self._count, Removed: self._forget}

    def _count(self, event: TurnEnded) -> None:
        self._turns[event.actor] += 1

    def _forget(self, event: Removed) -> None:
        del self._turns[event.actor]

    def now(self, actor: Actor) -> float:
        return self._turns[actor] if self._runtime.turn_based else self._runtime.time

    def is_recent(self, time: float, actor: Actor, ticks: int = 1) -> bool:
        """Whether an earlier `now` is at most so many ticks ago. With a `tick_interval`, the brain's own count."""
        runtime = self._runtime
        if runtime.turn_based:
            return self._turns[actor] - time <= ticks
        throttle = self._inspection.throttle(actor)
        interval = throttle.interval if throttle else 0.0
        slack = runtime.dt / 2 + EPSILON  # for a game whose frames vary
        return runtime.time - time <= ticks * (interval + runtime.dt) + slack


class Detector:
    """Looks for one kind of trap in a world's trace events."""

    def __init__(self, inspection: Inspection, clock: Clock) -> None:
        self.runtime = inspection.runtime
        self.clock = clock
        self._blamed: set[Hashable] = set()

    def handlers(self) -> Mapping[type, Callable[[Any], None]]:
        """For each class of event that it wants, the method that takes it."""
        raise NotImplementedError

    def start_over(self) -> None:
        """Forget what has been repeating so far."""

    def is_new(self, culprit: Hashable) -> bool:
        """Whether a definition is blamed for the first time. One warning does for all actors, until a reload."""
        is_new = culprit not in self._blamed
        self._blamed.add(culprit)
        return is_new

    def warn(self, code: Code, message: str, actor: Actor, at: Location) -> None:
        self.runtime.warn(code, f"{message} (for '{actor}', at {self.runtime.time:g}s)", actor, at)
