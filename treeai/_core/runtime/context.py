"""What a task can see and do, as far as the layers below the world know it."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from random import Random
from typing import TYPE_CHECKING, Any

from treeai._core.actors.actor import Actor
from treeai._core.runtime.canvas import UNWATCHED, Canvas, Shape
from treeai._core.runtime.events import Event
from treeai._core.runtime.trace import Drawn
from treeai._core.status import FAILURE, Status

if TYPE_CHECKING:
    from treeai._core.runtime.runtime import Runtime


EPSILON = 1e-9  # how close two times must be to count as the same


class BaseContext:
    """The base of `treeai.Context`. Its `world` has no type here, so that no system can call up through it."""

    __slots__ = ("_runner", "_runtime", "actor", "blackboard", "event", "world")

    def __init__(
        self, runtime: Runtime, actor: Actor, blackboard: MutableMapping[str, Any], runner: object = None
    ) -> None:
        self.actor = actor
        self.world: object = runtime.world
        self.blackboard = blackboard
        self.event: Event | None = None
        self._runtime = runtime
        self._runner: Any = runner

    @property
    def time(self) -> float:
        """Game time, in seconds."""
        return self._runtime.time

    @property
    def dt(self) -> float:
        """The length of this tick. For a brain with a tick interval, the time since it last thought."""
        return self._runtime.dt

    @property
    def random(self) -> Random:
        """The world's seeded generator."""
        return self._runtime.random

    @property
    def debug(self) -> Canvas:
        """Draws for this actor in the replay. It is false, and does nothing, while nobody watches."""
        return Canvas(self._draw) if self._runtime.probe.watchers and self.actor is not None else UNWATCHED

    def _draw(self, shape: Shape) -> None:
        self._runtime.probe.show(Drawn(self.actor, shape, self))

    def sleep(self, seconds: float) -> None:
        """Skip this task's ticks for that much game time. It stays running meanwhile.

        Guards, timeouts and transitions still act, and may interrupt it. Call this in a task's `enter` or `tick`, or
        in a generator before `yield`. In an instant task or a control it does nothing.
        """
        if not seconds >= 0:
            raise ValueError(f"a task sleeps for at least 0 seconds, not {seconds!r}")
        if self._runner is not None:
            self._runner.run.ask_for_nap(self._runtime.time + float(seconds) - EPSILON)

    def fail(self, reason: str) -> Status:
        """Give `FAILURE` for a task to return, as in `return ctx.fail("no path")`. Explanations show the reason."""
        if self._runner is not None and self._runner.run.trace is not None:
            self._runner.give_reason(str(reason))
        return FAILURE

    def send(self, event: str, to: Actor | str | int | None = None, payload: Mapping[str, Any] | None = None) -> None:
        """Queue an event, by default for this actor."""
        self._runtime.send(self.actor if to is None else self._runtime.roster.find(to), event, payload)


def runtime_of(ctx: BaseContext) -> Runtime:
    """The runtime behind a context, from which built-ins get the assets and the systems."""
    return ctx._runtime
