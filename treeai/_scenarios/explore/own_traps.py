"""The traps that the trees fall into by themselves. Any tree repeats itself while a search keeps prodding it."""

from __future__ import annotations

from treeai._core.actors import Actor
from treeai._core.runtime import Event
from treeai._scenarios.inputs import TolerantPlay
from treeai._trace.traps.watching import TrapWatch


class OwnTraps:
    """Watches a play for traps, and starts counting again after each tick that an input may have driven."""

    def __init__(self, play: TolerantPlay) -> None:
        self._play = play
        self._watch = TrapWatch(play.world)
        self._applied = 0
        self._changes = 0
        self._queues: dict[Actor, list[Event]] = {}  # a state tree takes one event in a tick, so they can pile up

    def after_tick(self) -> None:
        play = self._play
        new = play.applied[self._applied :]
        if new or self._queues or play.mocks.changes > self._changes:
            self._watch.start_over()
            self._applied, self._changes = len(play.applied), play.mocks.changes
            for entry in new:
                if entry.send and (actor := play.world.actor(entry.actor or "")):
                    self._queues[actor] = self._events_of(actor)
            self._queues = {actor: queue for actor, queue in self._queues.items() if self._has_any(actor, queue)}

    def _has_any(self, actor: Actor, events: list[Event]) -> bool:
        return not set(map(id, events)).isdisjoint(map(id, self._events_of(actor)))

    def _events_of(self, actor: Actor) -> list[Event]:
        return [event for inbox in self._play.inspection.runtime.inboxes.get(actor, ()) for event in inbox.events]
