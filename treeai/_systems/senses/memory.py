"""What one actor knows of others."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Collection
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, Literal

from treeai._core.actors import Actor, Position, StandsForTarget, Target, distance
from treeai._core.diagnostics import Error, Location, RunError, describe
from treeai._core.runtime import EPSILON, Event, Runtime
from treeai._language.expressions.observing import Describable
from treeai._systems.senses.definitions import FORGOT, LEVEL, LOST, SEEN, Figures, Senses

_FULL = 1 - EPSILON

Sense = Literal["sight", "hearing", "notice"]
KnownBy = dict[Actor, dict[Actor, None]]  # for each actor, those that have a contact with it


@dataclass(frozen=True, slots=True, repr=False)
class Contact(Describable, StandsForTarget):
    """A contact is what one actor knows of another, at the moment that it was asked for. `actor.contacts` has them.

    Attributes:
        actor: The other actor.
        position: Where that was last known to be.
        awareness: How sure the observer is, from 0 to 1.
        level: The name of the highest level that the awareness is at or above, or None.
        visible: Whether the observer saw it at its last check.
        sense: How it was last sensed: "sight", "hearing" or "notice".
        age: The seconds since then.
    """

    actor: Actor
    position: Position
    awareness: float
    level: str | None
    visible: bool
    sense: Sense
    age: float

    _visible = ("actor", "position", "awareness", "level", "visible", "sense", "age")

    def _as_target(self) -> Target:
        """As the `Contacts` source has it: one that is out of view stays where it was last known to be."""
        return Target(self.actor, None if self.visible else self.position)

    def __repr__(self) -> str:
        return f"<Contact {self.actor} at {self.position}>"


@dataclass(slots=True, eq=False)
class Memory:
    """The changing state behind a contact.

    Attributes:
        place: The last known position. The garbage collector soon ignores a plain tuple, but never a `Position`.
        sensed: When it was last sensed. A pause moves this on, so that the memory does not age.
        dated: The same time, which a pause leaves alone.
        levels: The levels that it holds, the lowest first.
    """

    place: tuple[float, ...]
    sense: Sense
    sensed: float
    dated: float
    awareness: float = 0.0
    visible: bool = False
    levels: tuple[str, ...] = ()

    @property
    def position(self) -> Position:
        return tuple.__new__(Position, self.place)


class Observer:
    """An actor that has senses or memories.

    Attributes:
        lead: The share of an interval by which its second check comes early, so that a crowd's checks spread out.
        due: The time of its next check. It is None before the first.
        checked: The time of its last check.
        revision: Goes up whenever what it knows may have changed.
    """

    __slots__ = ("actor", "checked", "ctx", "due", "known_by", "lead", "memories", "revision", "runtime", "senses")

    def __init__(self, runtime: Runtime, known_by: KnownBy, actor: Actor, senses: Senses, lead: float) -> None:
        self.runtime = runtime
        self.known_by = known_by
        self.actor = actor
        self.senses = senses
        self.ctx = runtime.context(actor, {})
        self.memories: dict[Actor, Memory] = {}
        self.lead = lead
        self.due: float | None = None
        self.checked = runtime.time
        self.revision = 0

    def figures(self) -> Figures | None:
        """The values of its senses, or None once an error in one of them has been reported."""
        try:
            return self.senses.fixed_figures or self.senses.figures(self.ctx)
        except Exception as error:
            self.report(error, self.senses.at)
            return None

    def report(self, cause: Exception, at: Location) -> None:
        reason = str(cause) if isinstance(cause, Error) or type(cause) is ValueError else describe(cause)
        error = RunError(reason, at, self.senses.name, "the senses", self.actor.id)
        error.__cause__ = cause
        self.runtime.report(error, self.actor)

    def schedule(self, every: float) -> None:
        """Set the time of the next check. Those that a long tick has passed over are not made up for."""
        now = self.runtime.time
        if self.due is None or not every:
            self.due = now + every * (1 - self.lead)
        else:
            self.due += every
            if self.due <= now + EPSILON:
                self.due = now + every - (now + EPSILON - self.due) % every + EPSILON

    def update(self, seen: dict[Actor, Position], gains: Any, figures: Figures) -> None:
        """Take in what a check saw, and let the rest fade. `gains` is a number, a mapping, or None for at once."""
        now = self.runtime.time
        memories = self.memories
        elapsed = now - self.checked
        thresholds = figures.thresholds
        held = figures.held
        for other, position in seen.items():
            memory = memories.get(other) or self.remember(other, Memory(position, "sight", now, now))
            memory.place = position[:]
            memory.sensed = memory.dated = now
            if not memory.visible:
                memory.visible = True
                memory.sense = "sight"
                self._send(SEEN, other, memory)
            if (awareness := memory.awareness) < 1.0:
                gain = gains[other] if type(gains) is dict else gains
                awareness += 1.0 if gain is None else gain * elapsed if elapsed else 0.0
                memory.awareness = awareness = awareness if awareness < _FULL else 1.0
            if (levels := held[bisect(thresholds, awareness)]) != memory.levels:
                self._set_levels(other, memory, levels)
        for other in tuple(filterfalse(seen.__contains__, memories)) if len(memories) > len(seen) else ():
            memory = memories[other]
            if memory.visible:
                memory.visible = False
                self._send(LOST, other, memory)
            if now > memory.sensed + figures.hold:
                self._fade(memory, figures)
            if memory.awareness <= EPSILON:
                self.forget(other)
            elif (levels := held[bisect(thresholds, memory.awareness)]) != memory.levels:
                self._set_levels(other, memory, levels)
        self.checked = now
        self.revision += 1

    def learn(self, other: Actor, position: Position, sense: Sense, awareness: float, figures: Figures) -> None:
        """Raise the awareness of an actor to at least this much. What it sees for itself stays where it sees it."""
        now = self.runtime.time
        memory = self.memories.get(other) or self.remember(other, Memory(position, sense, now, now))
        if not memory.visible:
            self._fade(memory, figures)
            memory.place = position[:]
            memory.sense = sense
        memory.sensed = memory.dated = now
        memory.awareness = max(memory.awareness, awareness)
        self._set_levels(other, memory, figures.levels_at(memory.awareness))
        self.revision += 1

    def remember(self, other: Actor, memory: Memory) -> Memory:
        self.memories[other] = memory
        self.known_by.setdefault(other, {})[self.actor] = None
        return memory

    def forget(self, other: Actor) -> None:
        memory = self.memories.pop(other)
        self._unlist(other)
        self.revision += 1
        if not self.runtime.closed:
            self._send(FORGOT, other, memory)

    def let_go(self) -> None:
        """Drop every memory, without events."""
        for other in self.memories:
            self._unlist(other)
        self.memories.clear()

    def _unlist(self, other: Actor) -> None:
        knowers = self.known_by[other]
        del knowers[self.actor]
        if not knowers:
            del self.known_by[other]

    def _fade(self, memory: Memory, figures: Figures) -> None:
        since = memory.sensed + figures.hold
        seconds = self.runtime.time - (since if since > self.checked else self.checked)
        if seconds > 0:
            memory.awareness -= figures.decay * seconds

    def _set_levels(self, other: Actor, memory: Memory, levels: tuple[str, ...]) -> None:
        before = memory.levels
        memory.levels = levels
        for name in levels:
            if name not in before:
                self._send(f"{LEVEL}.{name}", other, memory)

    def _send(self, event: str, other: Actor, memory: Memory) -> None:
        self.runtime.post(self.actor, Event(event, {"actor": other, "position": memory.position}))

    def postpone(self, seconds: float) -> None:
        self.checked += seconds
        if self.due is not None:
            self.due += seconds
        for memory in self.memories.values():
            memory.sensed += seconds

    def contact(self, other: Actor) -> Contact | None:
        memory = self.memories.get(other)
        if memory is None:
            return None
        age = self.runtime.paused.get(self.actor, self.runtime.time) - memory.sensed
        level = memory.levels[-1] if memory.levels else None
        # Rounded, so that `awareness == 0.7` holds in an expression after three steps of 0.1.
        awareness = round(memory.awareness, 9)
        return Contact(other, memory.position, awareness, level, memory.visible, memory.sense, round(age, 9) + 0.0)

    def ranked(self) -> list[Actor]:
        """Those that it knows of: by awareness, then the last sensed, then the nearest, then the first spawned."""
        return self._in_order(self.memories)

    def foremost(self) -> Actor:
        """The first of `ranked`, found without sorting them all."""
        if len(self.memories) == 1:
            return next(iter(self.memories))
        least = max([memory.awareness for memory in self.memories.values()]) - EPSILON
        return self._in_order([other for other, memory in self.memories.items() if memory.awareness >= least])[0]

    def _in_order(self, others: Collection[Actor]) -> list[Actor]:
        if len(others) < 2:
            return list(others)
        memories = self.memories
        serials = self.runtime.roster.serials
        here = getattr(self.actor, "position", None)

        def rank(other: Actor) -> tuple[float, float, float, int]:
            memory = memories[other]
            gap = distance(here, memory.position) if here else 0.0
            return -round(memory.awareness, 9), -memory.dated, gap, serials[other]

        return sorted(others, key=rank)
