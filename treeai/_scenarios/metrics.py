"""Working out a scenario's metrics, from its world and from what has happened there."""

from __future__ import annotations

import numbers
from collections import Counter
from collections.abc import Collection
from typing import Any

from treeai._assets.scenarios.metrics_and_presets import ORDER_COUNTS, MetricSpec
from treeai._core.actors import Actor
from treeai._core.diagnostics import Error
from treeai._core.runtime import OrderStarted, Runtime, Spawned, TraceEvent
from treeai._systems.tactics.pipeline.evaluation import Evaluated

Metric = bool | int | float | None  # None where a run has nothing to measure, such as a time that never came
_LARGEST_METRIC = 1e100  # a sweep sums their squares


class Meter:
    """A listener that keeps what some metrics need of a run: their actors, and their counts of orders."""

    def __init__(self, metrics: Collection[MetricSpec], runtime: Runtime) -> None:
        self._runtime = runtime
        self._actors: dict[str, Actor | None] = {metric.actor: None for metric in metrics if metric.actor}
        self._teams: set[str | None] = set()  # all that have had a member
        counting = (metric for metric in metrics if any(name in metric.value.text for name in ORDER_COUNTS))
        self._counts = {(metric.actor, metric.team): Counter[str]() for metric in counting}

    def __call__(self, event: TraceEvent) -> None:
        if isinstance(event, Spawned):
            self._teams.add(event.actor.team)
            if event.actor.id in self._actors:
                self._actors[event.actor.id] = event.actor
        elif self._counts and isinstance(event, OrderStarted):
            self._count("orders_started", event.order.unit, event.order.owner)
        elif self._counts and isinstance(event, Evaluated):
            for record in event.evaluation.records:
                if record.kind == "reissued":
                    self._count("orders_reissued", record.unit, event.evaluation.context)

    def _count(self, name: str, unit: Actor, owner: Actor | None) -> None:
        self._teams.add(unit.team)
        for (actor, team), counts in self._counts.items():
            if actor in (None, unit.id, owner and owner.id) and team in (None, unit.team):
                counts[name] += 1

    def value(self, metric: MetricSpec) -> Metric:
        """A metric's value now, or None if its actor or its team has never been in the world."""
        actor = self._actors[metric.actor] if metric.actor else None
        if (metric.actor and actor is None) or (metric.team and metric.team not in self._teams):
            return None
        ctx = self._runtime.global_context if actor is None else self._runtime.context(actor, _Keys(actor))
        counts = self._counts.get((metric.actor, metric.team), Counter())
        return _as_metric(metric.value(ctx, *(counts[name] for name in ORDER_COUNTS)))


class _Keys(dict[str, Any]):
    """The keys of an actor's brain, which a removed actor keeps as they last were."""

    def __init__(self, actor: Actor) -> None:
        super().__init__(actor.brain.blackboard if actor.brain else {})
        self._actor = actor

    def __missing__(self, key: str) -> Any:
        brain = self._actor.brain
        runs = f"it now runs '{brain.name}'" if brain else "it has no brain now"
        raise Error(f"'{self._actor.id}' has no key '{key}', as {runs}")


def _as_metric(value: Any) -> Metric:
    value = value.item() if getattr(value, "shape", None) == () else value  # one of NumPy's scalars
    if value is None:
        return None
    is_number: bool = isinstance(value, numbers.Real)
    if not (is_number and abs(value) <= _LARGEST_METRIC):
        wanted = f"a number from -{_LARGEST_METRIC:g} to {_LARGEST_METRIC:g}, true, false or null"
        raise ValueError(f"a metric must be {wanted}, not {str(value)[:60]!r}")
    return value if isinstance(value, int) else float(value)
