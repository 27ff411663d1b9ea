"""Why units were stopped, kept so that it can be put in words when someone asks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from treeai._core.actors import Actor
from treeai._core.diagnostics import Location

Stage = Literal["source", "filter", "resolver", "command", "capacity", "commit"]
STAGES: tuple[Stage, ...] = ("source", "filter", "resolver", "command", "capacity", "commit")
_RANKS = {stage: rank for rank, stage in enumerate(STAGES)}

# A sentence, or a function that makes one from values which can no longer change.
Reason = str | Callable[[], str]
Why = tuple[Reason, Location | None]


def worded(reason: Reason) -> str:
    return reason if isinstance(reason, str) else reason()


def because(reason: Reason, at: Location | None) -> Why:
    """The `why` of a stop whose reason is known already."""
    return reason, at


class Idle(NamedTuple):
    """Where a unit was stopped, and why."""

    stage: Stage
    reason: Reason
    location: Location | None
    batch: str | None


def furthest(stops: Iterable[Idle]) -> Idle:
    """Of a unit's stops, the first at the latest stage."""
    return max(stops, key=lambda stop: _RANKS[stop.stage])


class Stops:
    """Each unit's furthest stop in one batch. Most are assigned in the end, so values are read only for the others."""

    __slots__ = ("_furthest", "_label")

    def __init__(self, label: str) -> None:
        self._label = label
        self._furthest: dict[Actor, tuple[Stage, Callable[..., Why], tuple[Any, ...]]] = {}

    def note(self, unit: Actor, stage: Stage, why: Callable[..., Why], *arguments: Any) -> None:
        earlier = self._furthest.get(unit)
        if earlier is None or _RANKS[stage] > _RANKS[earlier[0]]:
            self._furthest[unit] = (stage, why, arguments)

    def take(self, units: Sequence[Actor], idle: dict[Actor, list[Idle]]) -> None:
        """Add the stops of the units that are left to theirs, and forget the rest, which refer back to the batch."""
        for unit in units:
            if stop := self._furthest.get(unit):
                stage, why, arguments = stop
                idle.setdefault(unit, []).append(Idle(stage, *why(*arguments), self._label))
        self._furthest.clear()
