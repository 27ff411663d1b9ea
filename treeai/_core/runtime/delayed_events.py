"""Events that have been sent with a delay, and are still on their way."""

from __future__ import annotations

from dataclasses import dataclass
from heapq import heappop, heappush

from treeai._core.actors.actor import Actor
from treeai._core.runtime.context import EPSILON
from treeai._core.runtime.events import Event
from treeai._core.runtime.runtime import Runtime
from treeai._core.runtime.system import Data, Decoder, Encoder, System


@dataclass(slots=True)
class _Delayed:
    due: float
    sender: Actor | None  # None once it has been removed
    recipient: Actor
    event: Event


class DelayedEvents(System):
    """Delivers each event as the tick in which it is due begins. A delay stands still while its sender is paused."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._count = 0
        self._waiting: dict[int, _Delayed] = {}  # by their numbers, which are in the order of sending
        self._sent_by: dict[Actor, dict[int, _Delayed]] = {}
        self._heap: list[tuple[float, int]] = []  # a pause leaves entries here that are out of date

    def send(self, sender: Actor, recipient: Actor, event: Event, delay: float) -> None:
        self._runtime.catch_up_timers(sender)
        self._add(_Delayed(self._runtime.time + delay, None if sender.removed else sender, recipient, event))

    def _add(self, delayed: _Delayed) -> None:
        self._count += 1
        self._waiting[self._count] = delayed
        if delayed.sender is not None:
            self._sent_by.setdefault(delayed.sender, {})[self._count] = delayed
        heappush(self._heap, (delayed.due, self._count))

    def begin_tick(self) -> None:
        runtime = self._runtime
        while self._heap and self._heap[0][0] <= runtime.time + EPSILON:
            due, number = heappop(self._heap)
            delayed = self._waiting.get(number)
            if delayed is None or delayed.due != due or delayed.sender in runtime.paused:
                continue
            del self._waiting[number]
            if delayed.sender is not None:
                del self._sent_by[delayed.sender][number]
            if not delayed.recipient.removed:
                runtime.post(delayed.recipient, delayed.event)

    def postpone(self, actor: Actor, seconds: float) -> None:
        for number, delayed in self._sent_by.get(actor, {}).items():
            delayed.due += seconds
            heappush(self._heap, (delayed.due, number))

    def resume(self, actor: Actor) -> None:
        self.postpone(actor, 0.0)  # one may have been passed over in a pause that took no time

    def forget(self, actor: Actor) -> None:
        if (since := self._runtime.paused.get(actor)) is not None:
            self.postpone(actor, self._runtime.time - since)
        for delayed in self._sent_by.pop(actor, {}).values():
            delayed.sender = None

    def save(self, encode: Encoder) -> Data:
        saved = [
            {
                "due": one.due,
                "sender": None if one.sender is None else encode.actor(one.sender),
                "recipient": encode.actor(one.recipient),
                "event": encode.value(one.event, f"the delayed event {one.event.tag} for '{one.recipient}'"),
            }
            for one in self._waiting.values()
            if not one.recipient.removed
        ]
        return {"delayed_events": saved} if saved else {}

    def restore(self, decode: Decoder) -> None:
        for saved in decode.world.get("delayed_events", ()):
            sender = None if saved["sender"] is None else decode.actor(saved["sender"])
            self._add(_Delayed(saved["due"], sender, decode.actor(saved["recipient"]), decode.value(saved["event"])))
