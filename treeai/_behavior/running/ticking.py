"""Ticking the runs of a world."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf
from typing import Any, Protocol, TypeVar

from treeai._behavior.nodes.definitions import Visit
from treeai._behavior.running.decisions import Notes
from treeai._behavior.running.resuming import ASLEEP
from treeai._behavior.running.run import Abort, Run
from treeai._core.actors import Actor
from treeai._core.runtime import Runtime
from treeai._core.status import INTERRUPTED, RUNNING


class Owner(Protocol):
    """A brain, or a unit's orders."""

    @property
    def run(self) -> Run | None: ...


OwnerT = TypeVar("OwnerT", bound=Owner)


def resume_runs(owners: Iterable[OwnerT], runtime: Runtime) -> Iterator[tuple[OwnerT, Any]]:
    """Tick the quiet runs at their points, and pass over those that sleep. This is the hot loop of a crowd.

    Yields each other owner, with its run. If that has an `outcome`, it must go on to `tick_run`.
    """
    now = runtime.time
    acting = runtime.space.acting
    for owner in owners:
        run = owner.run
        if run is not None:
            if run.wake > now:
                continue
            if run.due > now:
                if acting is not None:
                    acting.append(run)
                tick = run.point
                try:
                    run.ticking = True
                    status = tick(run.argument)
                    if status is RUNNING and run.quiet:
                        run.ticking = False
                        continue
                    run.hand_over(tick, status)
                except BaseException as error:
                    run.hand_over(tick, None, error)
        yield owner, run


def tick_run(run: Run) -> None:
    """Tick a run from the top, unless it is paused; or finish the tick that began at its point."""
    if run.outcome is None:
        runtime = run.runtime
        if runtime.paused and run.actor in runtime.paused:
            run.wake = inf
            return
        if runtime.space.acting is not None:
            runtime.space.acting.append(run)
        run.quiet = False
        run.due = inf
        run.turn = runtime.ticks
    try:
        run.ticking = True
        run.found = None
        run.status = status = run.ticker.tick()
    except BaseException as error:
        run.status = INTERRUPTED
        run.unwind()
        if not isinstance(error, Abort):
            raise
        return
    finally:
        run.has_acted = False
        run.nap = None
    run.ticking = False
    if run.stopping:
        run.unwind()
    elif status is not RUNNING or (point := run.found) is None:
        run.due = 0.0
    elif point is ASLEEP:
        run.wake = run.due
    else:
        run.point, run.argument = point
        run.quiet = True


def take_traces(runs: Iterable[Run]) -> tuple[dict[Actor, list[Visit]], dict[Actor, Notes]]:
    """The visits and the decisions of each run that has made any since the last call, by its actor.

    A tick that went as the one before gives the very same lists, so a crowd leaves little garbage. Never change them.
    """
    visits = {}
    notes = {}
    for run in runs:
        if not (run.trace or run.notes):
            continue
        if run.notes != run.last_notes:
            run.last_notes = run.notes.copy()
        notes[run.actor] = run.last_notes
        run.notes.clear()
        if run.trace:
            if run.trace != run.last_trace:
                run.last_trace = run.trace.copy()
            visits[run.actor] = run.last_trace
            run.trace.clear()
    return visits, notes
