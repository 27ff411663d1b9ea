"""One actor's run of one tree: when it next has work, stopping it, and its errors."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol

from treeai._behavior.nodes.definitions import Node, Visit
from treeai._behavior.running.decisions import Notes
from treeai._behavior.running.resuming import Outcome, Point
from treeai._core.actors import Actor
from treeai._core.diagnostics import Location, RunError, describe
from treeai._core.runtime import Runtime
from treeai._core.status import Status

if TYPE_CHECKING:
    from treeai._behavior.running.runner import Runner

_UNTRACED: Any = ()


class Abort(BaseException):
    """Unwinds a tick that must stop. Not an `Exception`, so that no control node can swallow it by accident."""


class Ticker(Protocol):
    def tick(self) -> Status | None: ...


class Run:
    """A brain, or a unit's work on a command.

    Attributes:
        ticker: The runner, or something that decides when and how to tick it.
        stopping: Whether its tasks must exit at the next chance.
        wake: The time before which a tick would do nothing, and so is skipped.
        due: The time before which a tick can start at `point`, which takes `argument`.
            `resuming.py` explains this and the next three.
        found: The point of the node that has just returned RUNNING.
        quiet: Whether no timer has come due, and no event has arrived, since the last tick from the top.
        outcome: That of a point, while the nodes above it are on their way down to it.
        has_acted: Whether an action has ended its turn, in the tick that is under way.
        nap: The time that a task has just asked to sleep until.
        naps: When each sleeping task wakes, by its `id`.
        detours: Whether a task may be asleep or have an outcome, so that compiled code cannot simply tick it.
        trace: This tick's visits, while a listener wants them.
        notes: This tick's decisions, whenever there is a trace.
        last_trace: The visits that were last taken, as `last_notes` are the decisions.
        turn: The number of the world's tick in which it last ran from the top.
        is_followed: Whether a listener wants this actor's nodes in particular, so that its trees are interpreted.
    """

    __slots__ = (
        "_cleanups",
        "actor",
        "argument",
        "closed",
        "detours",
        "due",
        "found",
        "has_acted",
        "is_followed",
        "last_notes",
        "last_trace",
        "nap",
        "naps",
        "notes",
        "outcome",
        "point",
        "quiet",
        "runner",
        "runtime",
        "status",
        "stopping",
        "ticker",
        "ticking",
        "trace",
        "turn",
        "wake",
    )
    runner: Runner
    ticker: Ticker

    def __init__(self, runtime: Runtime, actor: Actor) -> None:
        self.runtime = runtime
        self.actor = actor
        self.status: Status | None = None
        self.ticking = False
        self.stopping = False
        self.closed = False
        self.found: Point | None = None
        self.outcome: Outcome | None = None
        self.nap: float | None = None
        self.naps: dict[int, float] = {}
        self.detours = False
        self.has_acted = False
        self.turn = -1
        self.trace: list[Visit] | None = None
        self.notes: Notes = _UNTRACED
        self.last_trace: list[Visit] = _UNTRACED
        self.last_notes: Notes = _UNTRACED
        self._cleanups: tuple[Callable[[], None], ...] = ()
        self.follow_probe()

    def follow_probe(self) -> None:
        """Keep visits, or stop keeping them, as the world's listeners now want."""
        probe = self.runtime.probe
        self.is_followed = self.actor in probe.followed
        is_traced = self.is_followed or probe.detail
        self.trace = (self.trace or []) if is_traced else None
        self.notes = (self.notes or []) if is_traced else _UNTRACED
        self.wake_up()

    def wake_up(self) -> None:
        """Have the next tick start from the top, and look at every node."""
        self.wake = math.inf if self.closed else 0.0
        self.due = 0.0
        self.point: Any = None
        self.argument: Any = None
        self.quiet = False

    def end_turn(self) -> None:
        """Let no further node of this actor enter or tick, until its next tick."""
        self.has_acted = True
        self.runtime.acted[self.actor] = None
        self.wake_up()

    def stop_soon(self) -> None:
        """Have the tasks exit at the next chance."""
        self.stopping = True
        self.quiet = False

    def hand_over(self, tick: object, result: object, error: BaseException | None = None) -> None:
        """Keep the outcome of a point. Nothing stops the tick until that has been taken."""
        self.outcome = (tick, result, error, self.stopping)
        self.stopping = False
        self.detours = True

    def take_outcome(self) -> Any:
        assert self.outcome is not None
        _, result, error, self.stopping = self.outcome
        self.outcome = self.found = None
        self.detours = self.nap is not None or bool(self.naps)
        if error is not None:
            raise error
        return result

    def ask_for_nap(self, until: float) -> None:
        """Note the wish of the task that is being ticked. Whoever ticks it knows which that is."""
        self.nap = until
        self.detours = True
        self.quiet = False

    def take_nap(self, task: object) -> None:
        """Put a task to sleep, since it has just asked for that."""
        assert self.nap is not None
        self.naps[id(task)] = self.nap
        self.nap = None
        self.detours = True

    def end_nap(self, task: object) -> None:
        self.naps.pop(id(task), None)
        self.detours = bool(self.naps) or self.nap is not None or self.outcome is not None

    @property
    def holds(self) -> bool:
        """Whether an uninterruptible node is running in it."""
        return self.runner.program.root.holds(self.runner)

    def postpone(self, seconds: float) -> None:
        """Move all the run's timers on, as if that much time had not passed."""
        self.runner.postpone(seconds)
        self.naps = {task: time + seconds for task, time in self.naps.items()}
        self.wake_up()

    def report(self, node: Node, error: Exception, at: Location | None = None, runner: Runner | None = None) -> None:
        """Record a node's exception, in `runner` or else at the top. Where errors are raised, the run will stop."""
        label = node.kind if node.name == node.kind else f"{node.kind} '{node.name}'"
        located = RunError(describe(error), at or node.at, node.asset, label, self.actor.id)
        located.__cause__ = error
        self.runtime.report(located, self.actor, node.id, (runner or self.runner).call)
        if self.runtime.raises:
            self.stop_soon()

    def interrupt(self) -> None:
        """Exit whatever is running: now, or from inside one of its own tasks, as soon as that returns."""
        self.stop_soon()
        if not self.ticking:
            self.unwind()

    def close(self) -> None:
        """Interrupt the run for good."""
        self.closed = True
        self.interrupt()

    def discard(self) -> None:
        """Close a run that nobody will look at again."""
        self.close()
        self.runtime.after_call(self._let_go)

    def _let_go(self) -> None:
        self.runner.let_go()
        del self.runner, self.ticker

    def on_close(self, cleanup: Callable[[], None]) -> None:
        self._cleanups += (cleanup,)

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Let the run's tasks and expressions be called between ticks. Errors and Ctrl+C are handled as in a tick."""
        self.runtime.catch_up_timers(self.actor)
        self.ticking = True
        try:
            with suppress(Abort):
                yield
        finally:
            self.ticking = False
            if self.stopping:
                self.unwind()

    def unwind(self) -> None:
        self.runtime.catch_up_timers(self.actor)
        self.ticking = True  # an exit may ask for another interruption
        self.found = self.outcome = None
        acting = self.runtime.space.acting
        if acting is not None:
            acting.append(self)
        try:
            self.runner.halt(self.runner.program.root)
        finally:
            self.ticking = False
            self.stopping = self.closed
            self.wake_up()
        if self.runtime.lingering:
            self.runtime.stop_listening(self)
        while self.closed and self._cleanups:
            cleanup = self._cleanups[0]
            self._cleanups = self._cleanups[1:]
            try:
                cleanup()
            except Exception as error:
                self.report(self.runner.program.root.node, error)
