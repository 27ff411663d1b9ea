"""The state of a running state tree, and the decisions that change it."""

from __future__ import annotations

from dataclasses import dataclass

from treeai._core.runtime import Event
from treeai._core.status import FAILURE, Status
from treeai._systems.states.chart import ResolvedTransition, StateNode

RESCORE = -1


def after_timer(transition: int) -> int:
    """Map a transition's index to the key of its computed `after` timer. It also maps such a key back."""
    return RESCORE - 1 - transition


@dataclass(slots=True)
class Activation:
    """The state of one active state, from its entry to its exit. It holds its result and its timers.

    Attributes:
        state: The state's index in the chart.
        event: The event that entered it.
        unfinished: The indices of its tasks that have not finished. The list is replaced, never changed.
        result: How it completed; or RUNNING, once a transition has answered that and left it active.
        timers: By the index of a delayed transition: when it is due, and for which event. By `RESCORE`: when the
            scores are next read. By `after_timer`: when a computed `after` is over.
    """

    state: int
    since: float
    event: Event | None
    unfinished: list[int]
    result: Status | None
    timers: dict[int, tuple[float, Event | None]]


@dataclass(slots=True)
class Step:
    """A decision: go down to `leaf`, entering anew from `depth`; or without a leaf, finish with `result`."""

    cause: str
    leaf: StateNode | None
    depth: int = 0
    transition: ResolvedTransition | None = None
    event: Event | None = None
    result: Status = FAILURE
