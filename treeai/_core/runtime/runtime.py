"""What all the systems of a world share: time, chance, actors, events and errors."""

from __future__ import annotations

import math
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from treeai._core.actors.actor import Actor
from treeai._core.actors.ground import Bounds, Ground
from treeai._core.actors.roster import Roster
from treeai._core.actors.spatial import SpatialIndex
from treeai._core.actors.tags import check_tag
from treeai._core.diagnostics.errors import (
    Diagnostic,
    Error,
    Ignore,
    Location,
    RunError,
    is_ignored,
    python_line,
    warning,
)
from treeai._core.diagnostics.escaping import escaping_logger
from treeai._core.diagnostics.warning_codes import Code
from treeai._core.runtime.context import BaseContext
from treeai._core.runtime.events import INBOX_SIZE, Event, Inbox, Sleeper
from treeai._core.runtime.probe import Probe
from treeai._core.runtime.system import Data, Decoder, Encoder, System
from treeai._core.runtime.trace import Diagnosed, EventSent

_DIAGNOSTICS_KEPT = 1000
_WITHIN_A_CALL = nullcontext()

logger = escaping_logger("treeai")

T = TypeVar("T")


class Runtime(System):
    """One world's shared state.

    Attributes:
        world: The public world, which is only handed on to contexts.
        raises: Whether a node's exception is raised to the game, or only fails the node.
        turn_based: Whether each tick of an actor is a turn.
        acted: The actors that have done an action in this tick, or in this turn.
        free_moves: How many transitions have followed another in this turn.
        looping: The state trees that have been warned of for making too many of those.
        ticks: How many ticks have begun since the world was made or restored.
        inboxes: Each actor's queues of events, oldest first.
        global_context: For expressions that cannot see `self`.
        ignored: The warnings that the assets' comments silence.
        paused: The actors that are held, each with the time that its timers stand at.
        systems: Those that act in a tick, in that order.
        lingering: The inboxes that stay open until their runs have had another tick, with the tick of their last use.
        restored: The tasks that came from a save, by `id`. Their classes may expect attributes that they lack.
        busy: Whether a call of the game's is under way.
    """

    def __init__(
        self,
        world: object,
        context_class: type[BaseContext],
        seed: int,
        raises: bool,
        index_bodies: bool,
        turn_based: bool,
        ground: Ground,
        bounds: Bounds,
    ) -> None:
        self.world = world
        self.raises = raises
        self.turn_based = turn_based
        self.acted: dict[Actor, None] = {}
        self.free_moves = 0
        self.looping: set[str] = set()
        self.time = 0.0
        self.dt = 0.0
        self.ticks = 0
        self.events_sent = 0
        self.random = random.Random(seed)
        self.shared: dict[str, Any] = {}
        self.ground = ground
        self.bounds = bounds
        self.space = SpatialIndex(ground, index_bodies, self.warn)
        self.roster = Roster(self.space, self.warn, turn_based)
        self.inboxes: dict[Actor, list[Inbox]] = {}
        self.probe = Probe(self)
        self.diagnostics: deque[Diagnostic] = deque(maxlen=_DIAGNOSTICS_KEPT)
        self.ignored: frozenset[Ignore] = frozenset()
        self.paused: dict[Actor, float] = {}
        self.systems: Sequence[System] = ()
        self.lingering: dict[Inbox, int] = {}
        self.restored: WeakValueDictionary[int, object] = WeakValueDictionary()
        self.busy = False
        self.closed = False
        self._context_class = context_class
        self._elapsed = (0.0, 0.0)  # the sum of all steps, and what rounding has dropped from it
        self._errors: list[BaseException] = []
        self._afterwards: deque[Callable[[], None]] = deque()
        self._is_catching_up = False
        self._services: dict[type, Any] = {}
        self.global_context = self.context(None, {})  # type: ignore[arg-type]

    def provide(self, kind: type[T], service: T) -> T:
        """Make a system, or the assets, available to the built-in tasks."""
        self._services[kind] = service
        return service

    def get(self, kind: type[T]) -> T:
        """What was provided as that class."""
        service: T = self._services[kind]
        return service

    def context(self, actor: Actor, blackboard: MutableMapping[str, Any], runner: object = None) -> BaseContext:
        return self._context_class(self, actor, blackboard, runner)

    def check_idle(self, action: str) -> None:
        if self.closed or self.busy:
            raise Error("this world is closed" if self.closed else f"a world cannot be {action} from inside a task")

    def advance(self, dt: float) -> None:
        """Move the clock on, for a tick."""
        self.check_idle("ticked")
        if not 0 <= dt < math.inf:
            raise ValueError(f"dt must be at least 0, not {dt!r}")
        total, lost = self._elapsed
        step = float(dt) + lost
        if total + step == math.inf:
            raise ValueError(f"a dt of {dt!r} would make the time infinite")
        self._elapsed = (total + step, step - (total + step - total))
        self.time = round(total + step, 10)  # so that `time == 0.3` holds in an expression after three steps of 0.1
        self.dt = float(dt)
        self.ticks += 1

    def catch_up_timers(self, actor: Actor) -> None:
        """Move a paused actor's timers on to now. Call this before starting one, or the pause would stretch it."""
        if (since := self.paused.get(actor)) is not None and since < self.time:
            self.paused[actor] = self.time
            for system in self.systems:
                system.postpone(actor, self.time - since)

    def send(self, actor: Actor, tag: str, payload: Mapping[str, Any] | None) -> None:
        self.post(actor, Event(check_tag(tag), dict(payload or {})))

    def post(self, actor: Actor, event: Event) -> None:
        """Send an event whose tag is known to be valid."""
        self.events_sent += 1
        if self.probe.listeners and not self.busy:
            with self.deferred_errors():  # so that a listener finds the event in its queue
                self._queue(actor, event)
        else:
            self._queue(actor, event)

    def _queue(self, actor: Actor, event: Event) -> None:
        if self.probe.listeners:
            self.probe.emit(EventSent(actor, event))
        for inbox in self.inboxes.get(actor, ()):
            if inbox.add(event):
                self.warn(
                    Code.EVENT_OVERFLOW,
                    f"the event queue of '{actor}' overflowed: only the last {INBOX_SIZE} are kept",
                    actor,
                )

    def open_inbox(self, actor: Actor, run: Sleeper) -> Inbox:
        inbox = Inbox(run)
        self.inboxes.setdefault(actor, []).append(inbox)
        return inbox

    def close_inbox(self, actor: Actor, inbox: Inbox | None) -> None:
        if others := [other for other in self.inboxes.pop(actor, ()) if other is not inbox]:
            self.inboxes[actor] = others

    def close_lingering(self, inboxes: Iterable[Inbox]) -> None:
        """Close those of some inboxes that were kept open for a run which has since ticked without using them."""
        for inbox in [inbox for inbox in inboxes if inbox in self.lingering]:
            if self.lingering[inbox] < self.ticks == inbox.run.turn:
                self._close_lingering(inbox)
            else:
                inbox.run.wake_up()

    def stop_listening(self, run: Sleeper) -> None:
        """Close the inboxes that were kept open for a run. It has been stopped, so it must not hear old events."""
        for inbox in self.inboxes.get(run.actor, ()):
            if inbox.run is run and inbox in self.lingering:
                self._close_lingering(inbox)

    def _close_lingering(self, inbox: Inbox) -> None:
        del self.lingering[inbox]
        self.close_inbox(inbox.run.actor, inbox)
        inbox.events.clear()

    def is_in_state(self, actor: Any, name: str) -> bool:
        """Whether a state of that name or path is active in any of an actor's running state trees."""
        inboxes = self.inboxes.get(actor)
        return inboxes is not None and any(inbox.machine and inbox.machine.is_in(name) for inbox in inboxes)

    def warn(self, code: Code, message: str, actor: Actor | None = None, at: Location | None = None) -> None:
        diagnostic = warning(code, message, at)
        if not is_ignored(diagnostic, self.ignored):
            logger.warning("%s", diagnostic)
            self._diagnose(Diagnosed(diagnostic, actor))

    def report(self, error: RunError, actor: Actor, node: str | None = None, call: str | None = None) -> None:
        """Keep a node's error to be raised later, or log it where errors only fail their node."""
        diagnostic = Diagnostic("error", error.message, error.location)
        if self.raises:
            self._errors.append(error)
        else:
            logger.error("%s", diagnostic, exc_info=error.__cause__)
        python = python_line(error.__cause__) if self.probe.listeners else None
        self._diagnose(Diagnosed(diagnostic, actor, node, call, python))

    def withdraw_error(self) -> None:
        """For a debugger that is hearing of a node's error: have that logged, and not raised."""
        if self.raises:
            error = next(error for error in reversed(self._errors) if isinstance(error, RunError))
            self._errors.remove(error)
            logger.error("%s", error, exc_info=error.__cause__)

    def _diagnose(self, event: Diagnosed) -> None:
        self.diagnostics.append(event.diagnostic)
        self.probe.emit(event)

    def raise_later(self, error: BaseException) -> None:
        """Raise an exception as it is, when the game's call ends; or now, if none is under way."""
        if not self.busy:
            raise error
        self._errors.append(error)

    def after_call(self, action: Callable[[], None]) -> None:
        """Do something when the game's call ends, and the world is at rest; or now, if none is under way."""
        if self.busy:
            self._afterwards.append(action)
            return
        with self.deferred_errors():
            self._afterwards.append(action)

    def _catch_up(self) -> list[BaseException]:
        """Do what waited for the end of the call, and then what that causes. Returns their exceptions."""
        errors: list[BaseException] = []
        if not self._is_catching_up:
            self._is_catching_up = True
            while self._afterwards:
                try:
                    self._afterwards.popleft()()
                except BaseException as error:
                    errors.append(error)
            self._is_catching_up = False
        return errors

    def deferred_errors(self) -> AbstractContextManager[None]:
        """Let the game's call run to its end, and only then raise the first error. Ctrl+C goes before any other."""
        return _WITHIN_A_CALL if self.busy else self._call()

    @contextmanager
    def _call(self) -> Iterator[None]:
        self.busy = True
        try:
            yield
        finally:
            self.busy = False
            errors = self._errors
            self._errors = []
            if self._afterwards:
                errors += self._catch_up()
        if errors:
            errors.sort(key=lambda error: isinstance(error, Exception))
            for other in (error for error in errors[1:] if not isinstance(error, RunError)):
                logger.error("a listener failed", exc_info=other)
            if more := sum(isinstance(error, RunError) for error in errors[1:]):
                errors[0].add_note(f"{more} more in the same call: see world.diagnostics")
            raise errors[0]

    def forget(self, actor: Actor) -> None:
        self.inboxes.pop(actor, None)
        self.paused.pop(actor, None)
        self.roster.remove(actor)

    def save(self, encode: Encoder) -> Data:
        return {
            "on_error": "raise" if self.raises else "fail",
            "turn_based": self.turn_based,
            "index_bodies": self.space.trusts_bodies,
            "up": self.ground.up,
            "bounds": [list(corner) for corner in self.bounds],
            "clock": {"time": self.time, "dt": self.dt, "elapsed": list(self._elapsed)},
            "random": encode.value(self.random.getstate(), "the random generator"),
            "spawned": self.roster.spawned,
            "paused": [[encode.actor(actor), since] for actor, since in self.paused.items()],
            "shared": encode.blackboard(self.shared, "the shared blackboard"),
        }

    def restore(self, decode: Decoder) -> None:
        data = decode.world
        self.time = data["clock"]["time"]
        self.dt = data["clock"]["dt"]
        self._elapsed = tuple(data["clock"]["elapsed"])
        self.shared = decode.value(data["shared"])
        self.roster.spawned = data["spawned"]
        self.random.setstate(decode.value(data["random"]))
        self.paused.update((decode.actor(number), since) for number, since in data["paused"])
