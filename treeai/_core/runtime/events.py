"""Events, and the queues in which they wait."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Protocol

INBOX_SIZE = 1024


@dataclass(frozen=True, eq=False, slots=True)
class Event:
    """An event is a message to an actor: a `tag` such as "Noise.Shot", and a `payload`. `World.send` queues one."""

    tag: str
    payload: dict[str, Any] = field(default_factory=dict)

    _visible = ("tag", "payload")


class Sleeper(Protocol):
    actor: Any
    turn: int  # the number of the tick in which it last ran

    def wake_up(self) -> None:
        """End the wait early, so that it is ticked at the next chance."""


class StateMachine(Protocol):
    @property
    def path(self) -> str | None:
        """The path of the active leaf."""

    def is_in(self, name: str) -> bool:
        """Whether an active state has this name, or a path with this ending, such as "Combat/Attack"."""


@dataclass(eq=False, slots=True)
class Inbox:
    """The queue of events of one state tree, or of one `wait_for`.

    Attributes:
        run: The brain or the command that the tree is part of.
        machine: The state tree, while it runs.
        permanent: Whether it also collects between the tree's runs, as a brain's own inbox does.
        place: Its place among its actor's inboxes in the save that it came from.
    """

    run: Sleeper
    events: list[Event] = field(default_factory=list)
    machine: StateMachine | None = None
    permanent: bool = False
    overflowing: bool = False
    place: int = 0

    def add(self, event: Event) -> bool:
        """Queue an event, dropping the oldest if there is no room. Returns whether an overflow began with it."""
        was_overflowing = self.overflowing
        self.events.append(event)
        self.overflowing = len(self.events) > INBOX_SIZE
        if self.overflowing:
            del self.events[0]
        self.run.wake_up()
        return self.overflowing and not was_overflowing
