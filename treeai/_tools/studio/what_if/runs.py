"""One side of a comparison: a scenario played a tick at a time, and what is kept of it."""

from __future__ import annotations

import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Self

from treeai._assets.assets import Assets
from treeai._assets.scenarios.expectation import Expectation
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import AssetError, RunError
from treeai._core.runtime import Detail, OrderEnded, OrderStarted, Removed, Spawned, TraceEvent
from treeai._scenarios.play import Play
from treeai._scenarios.verdict import Verdict, describe_expectation, judging, measure
from treeai._systems.states.trace import StateChanged
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._systems.tactics.view.explanations import Decisions
from treeai._tools.studio.what_if.outcomes import Decider, OutcomeListener, Tick, parameters_of
from treeai._tools.studio.what_if.values import Arrival, arrival_of
from treeai._trace.wording.events import entry
from treeai._world.world import probe_of

_MARKS = {StateChanged: "transition", OrderStarted: "order", Removed: "removal"}
_MOST_MARKS = 1000  # of each kind
_BLOCK = 500  # entries that are compressed together


class Run:
    """A scenario that is being played. Leaving it as a context manager closes its world and its game.

    Attributes:
        tick: The number of the tick that was last played, or that raised.
        arrivals: The actors that were spawned, by tick.
        orders: The units' orders and the sessions' evaluations, if it `follows_orders`.
    """

    def __init__(self, scenario: Scenario, assets: Assets, seed: int | None, follows_orders: bool = True) -> None:
        self.play = Play(scenario, assets, seed)
        self.verdict = Verdict(scenario)
        self.listener = OutcomeListener()
        self.orders = Decisions()
        self.codecs = self.play.inspection.catalog.codecs
        self.tick = -1
        self.arrivals: defaultdict[int, list[Arrival]] = defaultdict(list)
        self._marks = {kind: _Marks() for kind in _MARKS.values()}
        self._untrace: Callable[[], None] = lambda: None
        probe = probe_of(self.play.world)
        probe.attach(self._mark)
        probe.describe_parameters = partial(parameters_of, codecs=self.codecs)
        if follows_orders:
            probe.attach(self._follow)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(RunError), self.play:  # an exit's error is no part of the run
            pass

    def trace(self) -> None:
        """Have `listener` hear the ticks from now on."""
        self._untrace = probe_of(self.play.world).attach(self.listener, Detail.VISITS)

    def stop_tracing(self) -> None:
        self._untrace()

    def ticks(self) -> Iterator[None]:
        """Play to the end, pausing after each tick, and after an error, which is then in `verdict`."""
        try:
            for _ in judging(self.play, self.verdict):
                self.tick += 1
                yield
        except AssetError as error:
            self.verdict.error = error
        if self.verdict.error is not None:
            self.tick += 1
            yield

    @property
    def failure(self) -> tuple[str, str] | None:
        """The actor and the reason of the error that has ended it, which do not depend on lines or names of nodes."""
        error = self.verdict.error
        if isinstance(error, AssetError):
            return "", error.diagnostics[0].message
        return (error.actor or "", error.reason) if error else None

    def summary(self) -> dict[str, Any]:
        """What the page shows of a run that has ended."""
        was_cut_short = self.verdict.error is not None
        metrics = measure(self.play, self.verdict)
        end = self.play.world.time
        marks = {kind: one.times(self.play.scenario.step) for kind, one in self._marks.items()}
        return {
            "seed": self.play.seed,
            "end": end,
            "error": self.verdict.error_report or None,
            "marks": marks | {"error": [end] * was_cut_short},
            "metrics": metrics,
            "expectations": [self._judged(one, was_cut_short) for one in self.play.scenario.expect],
        }

    def _judged(self, expectation: Expectation, was_cut_short: bool) -> dict[str, Any]:
        failure = next((one for one in self.verdict.failures if one.location == expectation.written.at), None)
        is_open = was_cut_short and expectation in self.verdict.unsettled
        return {
            **describe_expectation(expectation),
            "passed": None if is_open else failure is None,
            "time": failure and failure.time,
            "mismatches": [one._asdict() for one in failure.mismatches] if failure else [],
        }

    def _mark(self, event: TraceEvent) -> None:
        if kind := _MARKS.get(type(event)):
            self._marks[kind].add(self.tick + 1)
        elif isinstance(event, Spawned):
            self.arrivals[self.tick + 1].append(arrival_of(event.actor, self.codecs))

    def _follow(self, event: TraceEvent) -> None:
        if isinstance(event, OrderStarted | OrderEnded):
            self.note(event)

    def note(self, event: OrderStarted | OrderEnded | Evaluated) -> None:
        self.orders.note({"time": self.play.world.time, **(entry(event, self.codecs) or {})})


class _Marks:
    """The ticks in which one kind of thing happened. In a long run, only the first of each stretch is kept."""

    def __init__(self) -> None:
        self._ticks: list[int] = []
        self._gap = 1

    def add(self, tick: int) -> None:
        if not self._ticks or tick // self._gap > self._ticks[-1] // self._gap:
            self._ticks.append(tick)
        if len(self._ticks) > _MOST_MARKS:
            self._gap *= 2
            self._ticks = sorted({one // self._gap: one for one in reversed(self._ticks)}.values())

    def times(self, step: float) -> list[float]:
        return [round(tick * step, 6) for tick in self._ticks]


class OutcomeLog:
    """A run's outcomes, as each tick's changes, compressed."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._open: list[Tick] = []
        self._size = 0
        self._last: Tick = {}

    def add(self, tick: Tick) -> None:
        changed = {decider: tick.get(decider, ()) for decider in changes(self._last, tick)}
        self._last = tick
        self._open.append(changed)
        self._size += 1 + len(changed)
        if self._size >= _BLOCK:
            self._blocks.append(zlib.compress(pickle.dumps(self._open), 1))
            self._open = []
            self._size = 0

    def read(self, new_id: Callable[[str], str]) -> Iterator[tuple[Tick, list[Decider]]]:
        """Each tick's outcomes, in one mapping that is brought up to date, and the deciders whose have changed."""
        tick: Tick = {}
        for block in (*self._blocks, None):
            for logged in self._open if block is None else pickle.loads(zlib.decompress(block)):
                changed = {decider.renamed(new_id): outcomes for decider, outcomes in logged.items()}
                for decider, outcomes in changed.items():
                    if outcomes:
                        tick[decider] = outcomes
                    else:
                        tick.pop(decider, None)
                yield tick, list(changed)


def changes(last: Tick, tick: Tick) -> list[Decider]:
    """The deciders whose outcomes are not those of the tick before."""
    return [decider for decider in {**tick, **last} if tick.get(decider) != last.get(decider)]
