"""Why units were stopped, kept so that it can be put in words when someone asks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from treeai._core.diagnostics import Location

Stage = Literal["source", "filter", "resolver", "command", "capacity", "commit"]
STAGES: tuple[Stage, ...] = ("source", "filter", "resolver", "command", "capacity", "commit")
_RANKS = {stage: rank for rank, stage in enumerate(STAGES)}

# A sentence, or a function that makes one from values which can no longer change.
Reason = str | Callable[[], str]
Why = tuple[Reason, Location | None]


def worded(reason: Reason) -> str:
    return reason if isinstance(reason, str) else reason()


class Idle(NamedTuple):
    """Where a unit was stopped, and why."""

    stage: Stage
    reason: Reason
    location: Location | None
    batch: str | None


def furthest(stops: Iterable[Idle]) -> Idle:
    """Of a unit's stops, the first at the latest stage."""
    return max(stops, key=lambda stop: _RANKS[stop.stage])
