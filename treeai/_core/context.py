"""What a task can see and do."""

from __future__ import annotations

from collections.abc import Callable, Mapping, MutableMapping
from random import Random
from typing import TYPE_CHECKING, Any

from treeai._core.actor import Actor
from treeai._core.events import Event, Inbox

if TYPE_CHECKING:
    from treeai._behavior.run import Run
    from treeai._core.stage import Stage
    from treeai._world.world import World


class Context:
    """Given to every task. There is one for each tree that an actor runs.

    Attributes:
        actor: Who runs the tree. In a command, the unit.
        world: The world that it is in.
        blackboard: This tree's keys. In a command, these include `unit`, `target` and `variant`.
        event: In a state tree, the event that entered the task's state, or None.
    """

    __slots__ = ("_displace", "_inbox", "_run", "_stage", "actor", "blackboard", "event", "world")
    _run: Run

    def __init__(self, stage: Stage, actor: Actor, blackboard: MutableMapping[str, Any]) -> None:
        self.actor = actor
        self.world: World = stage.world
        self.blackboard = blackboard
        self.event: Event | None = None
        self._stage = stage
        self._inbox: Inbox | None = None
        self._displace: Callable[[], None] | None = None  # in a subtree: makes room in its callers

    @property
    def time(self) -> float:
        """Game time, in seconds."""
        return self._stage.time

    @property
    def dt(self) -> float:
        """The length of this tick. For a brain with a tick interval, the time since it last thought."""
        return self._stage.dt

    @property
    def random(self) -> Random:
        """The world's seeded generator."""
        return self._stage.random

    def send(self, event: str, to: Actor | str | None = None, payload: Mapping[str, Any] | None = None) -> None:
        """Queue an event, by default for this actor."""
        self._stage.send(self.actor if to is None else self._stage.roster.find(to), event, payload)

    def _open_inbox(self) -> Inbox:
        if self._inbox is None:
            self._inbox = Inbox(self)
            self.actor._inboxes += (self._inbox,)
        return self._inbox

    def _close_inbox(self) -> None:
        if self._inbox is not None and not self._inbox.permanent:
            self.actor._inboxes = tuple(inbox for inbox in self.actor._inboxes if inbox is not self._inbox)
            self._inbox = None
