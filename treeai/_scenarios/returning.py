"""The expectation `can_return_to`: whether anything that may happen after a run leads an actor back to a state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, product
from random import Random

from treeai._assets.scenarios.expectation import Expectation
from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.scenarios.timeline import TimelineEntry
from treeai._core.diagnostics import RunError
from treeai._core.runtime import TraceEvent
from treeai._scenarios.inputs import Input, Inputs, TolerantPlay, any_value
from treeai._systems.states.trace import StateChanged
from treeai._world.world import probe_of

CONTINUATIONS = 20
_MOST_MIXES = 32  # of one entry's options and ends. Beyond that, each is tried by itself
_MOST_INPUTS = 12

_Future = Mapping[int, Sequence[TimelineEntry]]  # what happens, by the number of ticks after the run's end


class WayBack:
    """Looks for a way back from the end of a run.

    A world cannot be copied with its game, so each attempt plays the run again and goes on from there.

    Attributes:
        error: The latest that ended an attempt.
    """

    def __init__(self, expectation: Expectation, scenario: Scenario, inputs: Inputs) -> None:
        self.error: RunError | None = None
        self._actor = expectation.actor or ""
        self._state = expectation.can_return_to or ""
        self._scenario = scenario
        self._inputs = inputs
        self._futures: dict[int, list[tuple[_Future, int]]] = {}

    def is_there(self, play: TolerantPlay | None, again: Callable[[], TolerantPlay], ticks: int) -> bool:
        """Whether there is one, after a run of that many ticks.

        Args:
            play: That run at its end, if it may be used up.
            again: Gives it anew, not yet begun.
        """
        quiet = max(1, int(self._scenario.steps) if self._scenario.written.get("duration") else ticks - 1)
        if quiet not in self._futures:
            self._futures = {quiet: list(self._all_futures(quiet))}
        futures = self._futures[quiet]
        for index, (future, length) in enumerate(futures):
            is_back = False
            try:
                with play or again() as attempt:
                    for _ in attempt.ticks() if attempt is not play else ():
                        pass
                    is_back = self._goes_back(attempt, future, length, quiet)
            except RunError as error:
                self.error = error
            if is_back:
                futures.insert(0, futures.pop(index))  # the order changes no answer, and this may well work again
                return True
            play = None
        return False

    def _goes_back(self, play: TolerantPlay, future: _Future, length: int, quiet: int) -> bool:
        actor = play.world.actor(self._actor)
        is_in_state = play.inspection.runtime.is_in_state
        has_entered = False

        def note(event: TraceEvent) -> None:  # in a turn, a state can be entered and left again
            nonlocal has_entered
            if isinstance(event, StateChanged) and event.actor is actor:
                has_entered |= any(state in event.entered for state in event.tree.chart.named(self._state))

        probe_of(play.world).attach(note)
        for tick in range(1, length + 1):
            play.tick(self._scenario.step, future.get(tick, ()))
            if actor is None or actor.removed:
                return tick <= quiet  # or any input that kills it would be a way back
            if has_entered or is_in_state(actor, self._state):
                return True
        return False

    def _all_futures(self, quiet: int) -> Iterator[tuple[_Future, int]]:
        """Each with its length. All begin with a quiet `duration`."""
        inputs = self._inputs
        if not inputs.may:
            yield {}, quiet
            return
        for kind, possibility in enumerate(inputs.may):
            mixes = list(islice(product(*(value.samples for value in possibility.open)), _MOST_MIXES + 1))
            for values in mixes if len(mixes) <= _MOST_MIXES else possibility.samples():
                yield {quiet + 1: [inputs.untimed(kind, values)]}, 2 * quiet + 1
        kinds = [kind for kind, one in enumerate(inputs.may) if not self._removes_it(kind, next(one.samples()))]
        for seed in range(CONTINUATIONS if kinds else 0):
            random = Random(seed)
            future: dict[int, list[TimelineEntry]] = {}
            for _ in range(_MOST_INPUTS):
                kind = random.choice(kinds)
                values = tuple(any_value(value, random) for value in inputs.may[kind].open)
                one = Input(quiet + random.randint(1, quiet), kind, values)
                future.setdefault(one.tick, []).append(inputs.entry(one))
            yield future, 3 * quiet

    def _removes_it(self, kind: int, values: tuple[float, ...]) -> bool:
        entry = self._inputs.untimed(kind, values)
        return entry.remove and entry.actor == self._actor
