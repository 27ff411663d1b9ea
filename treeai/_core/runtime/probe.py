"""The probe: the one way in which tools hear what a world does."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from treeai._core.actors.actor import Actor
from treeai._core.diagnostics.errors import Error
from treeai._core.runtime.trace import Drawn, TraceEvent

if TYPE_CHECKING:
    from treeai._core.runtime.runtime import Runtime

Listener = Callable[[TraceEvent], object]


class Detail(IntEnum):
    """How much a listener wants. Each level includes those before it, and costs more."""

    EVENTS = 0  # spawns, transitions, orders and the like
    VISITS = 1  # each node's result and each decision, in lists at the end of the tick
    NODES = 2  # each node's enter and exit, as it happens


class _Entry(NamedTuple):
    listener: Listener
    detail: Detail
    following: dict[Actor, None]


class Probe:
    """A world's listeners. Whoever has something to tell checks `listeners` first, so that silence is free."""

    def __init__(self, runtime: Runtime) -> None:
        self.listeners: tuple[_Entry, ...] = ()
        self.watchers: list[Listener] = []  # those of the listeners that want drawings
        self.ending_listeners: list[Listener] = []  # and those that want to know how tasks end
        # If set, a traced task's parameters are a decision too. It gets the node and them, and gives the verdict.
        self.describe_parameters: Callable[[Any, dict[str, Any]], object] | None = None
        self.timer: Callable[[Callable[[], None]], None] | None = None  # a profiler's, which is given each tick to run
        self.detail = Detail.EVENTS
        self.followed: dict[Actor, None] = {}
        self.on_detail: Callable[[], None] = lambda: None  # the engine's, which swaps its code
        self._runtime = runtime

    def attach(
        self,
        listener: Listener,
        detail: Detail = Detail.EVENTS,
        *,
        following: Iterable[Actor] = (),
        drawings: bool = False,
        endings: bool = False,
    ) -> Callable[[], None]:
        """Tell `listener` of each trace event as it happens. Returns a function that detaches it.

        Of the actors that it is `following`, it hears as at `Detail.NODES`, at no cost to the others.
        """
        entry = _Entry(listener, detail, dict.fromkeys(following))
        self._replace((*self.listeners, entry))
        if drawings:
            self.watchers = [*self.watchers, listener]
        if endings:
            self.ending_listeners = [*self.ending_listeners, listener]

        def detach() -> None:
            self._replace(tuple(other for other in self.listeners if other is not entry))
            self.watchers = [other for other in self.watchers if other is not listener]
            self.ending_listeners = [other for other in self.ending_listeners if other is not listener]

        return detach

    def _replace(self, listeners: tuple[_Entry, ...]) -> None:
        detail = max((entry.detail for entry in listeners), default=Detail.EVENTS)
        followed = {actor: None for entry in listeners for actor in entry.following}
        has_changed = detail != self.detail or followed != self.followed
        if has_changed and self._runtime.busy:
            raise Error("tracing cannot be switched during a tick")
        self.listeners = listeners
        if has_changed:
            self.detail = detail
            self.followed = followed
            self.on_detail()

    def emit(self, event: TraceEvent, detail: Detail = Detail.EVENTS) -> None:
        """Tell the listeners. An exception in one waits for the end of the game's call, and no node sees it."""
        if self.listeners and not self._runtime.busy:
            with self._runtime.deferred_errors():  # so that the other listeners still hear
                self.emit(event, detail)
            return
        for listener, wanted, following in self.listeners:
            if wanted >= detail or (following and getattr(event, "actor", None) in following):
                try:
                    listener(event)
                except Exception as error:
                    self._runtime.raise_later(error)

    def show(self, event: Drawn) -> None:
        """As `emit`, for the watchers alone."""
        self._tell(self.watchers, event)

    def emit_ending(self, event: TraceEvent) -> None:
        """As `emit`, for the `ending_listeners` alone."""
        self._tell(self.ending_listeners, event)

    def _tell(self, listeners: list[Listener], event: TraceEvent) -> None:
        for listener in listeners:
            try:
                listener(event)
            except Exception as error:
                self._runtime.raise_later(error)
