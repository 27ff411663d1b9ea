"""A game's listeners."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from treeai._core.runtime import EventSent, OrderEnded, OrderStarted, Removed, Runtime, Spawned, TraceEvent
from treeai._systems.states.trace import StateChanged
from treeai._systems.tactics.pipeline.evaluation import Evaluated

KINDS = (Spawned, Removed, StateChanged, OrderStarted, OrderEnded, Evaluated, EventSent)

Listener = Callable[[Any], object]


class Subscriptions:
    """All of a world's subscriptions, as one listener of its probe. An event costs nothing for those of other kinds."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._by_kind: dict[type, dict[object, Listener]] = {kind: {} for kind in KINDS}
        self._detach: Callable[[], None] | None = None

    def add(self, listener: Listener, kinds: tuple[type, ...]) -> Callable[[], None]:
        """Pass trace events to a listener as the game's call ends. Returns the function that unsubscribes."""
        if not callable(listener) or listener in KINDS:
            raise TypeError(f"subscribe takes a function first, and then the kinds of event, not {listener!r}")
        if odd := [kind for kind in kinds if kind not in KINDS]:
            raise TypeError(f"a kind of event is a class of treeai.trace, such as treeai.trace.Spawned, not {odd[0]!r}")
        key = object()
        for kind in kinds or KINDS:
            self._by_kind[kind][key] = listener
        self._detach = self._detach or self._runtime.probe.attach(self._hear)
        return partial(self._remove, key)

    def _remove(self, key: object) -> None:
        for listeners in self._by_kind.values():
            listeners.pop(key, None)
        if self._detach and not any(self._by_kind.values()):
            self._detach()
            self._detach = None

    def _hear(self, event: TraceEvent) -> None:
        for key in self._by_kind.get(type(event), ()):
            self._runtime.after_call(partial(self._deliver, key, event))

    def _deliver(self, key: object, event: TraceEvent) -> None:
        listener = self._by_kind[type(event)].get(key)
        if listener is not None:  # or else it has been unsubscribed since
            listener(event)
