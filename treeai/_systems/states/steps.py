"""The state of a running state tree, and the decisions that change it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from treeai._core.runtime import Decoder, Encoder, Event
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

    def save(self, encode: Encoder, owner: str) -> list[Any]:
        """Most have no event, result or timer, and then leave those out."""
        data = [self.state, self.since, self.unfinished]
        if self.event or self.result is not None or self.timers:
            name = f"an event of {owner}"
            timers = [
                [key, encode.value(time, name), cause and encode.value(cause, name)]
                for key, (time, cause) in self.timers.items()
            ]
            data += (self.event and encode.value(self.event, name), self.result and self.result.value, timers)
        return data

    @classmethod
    def restore(cls, data: list[Any], decode: Decoder) -> Activation:
        if len(data) == 3:
            return cls(data[0], data[1], None, data[2], None, {})
        state, since, unfinished, event, result, saved = data
        timers = {key: (decode.value(time), cause and decode.value(cause)) for key, time, cause in saved}
        return cls(state, since, event and decode.value(event), unfinished, result and Status(result), timers)


@dataclass(slots=True)
class Step:
    """A decision: go down to `leaf`, entering anew from `depth`; or without a leaf, finish with `result`."""

    cause: str
    leaf: StateNode | None
    depth: int = 0
    transition: ResolvedTransition | None = None
    event: Event | None = None
    result: Status = FAILURE
