"""A game's listeners."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from treeai._core.runtime import EventSent, OrderEnded, OrderStarted, Removed, Runtime, Spawned, TraceEvent
from treeai._systems.states.trace import StateChanged
from treeai._systems.tactics.pipeline.evaluation import Evaluated

KINDS = (Spawned, Removed, StateChanged, OrderStarted, OrderEnded, Evaluated, EventSent)


def subscribe(runtime: Runtime, listener: Callable[[Any], object], kinds: tuple[type, ...]) -> Callable[[], None]:
    """Pass trace events to a listener as the game's call ends. Returns the function that unsubscribes."""
    if not callable(listener) or listener in KINDS:
        raise TypeError(f"subscribe takes a function first, and then the kinds of event, not {listener!r}")
    if odd := [kind for kind in kinds if kind not in KINDS]:
        raise TypeError(f"a kind of event is a class of treeai.trace, such as treeai.trace.Spawned, not {odd[0]!r}")
    is_active = True

    def deliver(event: TraceEvent) -> None:
        if is_active:
            listener(event)

    def hear(event: TraceEvent) -> None:
        if isinstance(event, kinds or KINDS):
            runtime.after_call(partial(deliver, event))

    detach = runtime.probe.attach(hear)

    def unsubscribe() -> None:
        nonlocal is_active
        is_active = False
        detach()

    return unsubscribe
