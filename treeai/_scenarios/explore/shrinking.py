"""Making a trial as small and as plain as it can be, while it keeps its fault."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from random import Random

from treeai._assets.scenarios.explore_block import Open
from treeai._core.status import Status
from treeai._scenarios.explore.trials import Fault, Trial, Trials
from treeai._scenarios.inputs import Input, any_value

_MOST_PLAYS = 2000
_MOST_TICKS = 300_000  # or a long battle would take an hour to shrink
_JOLTS = 200
_HALVINGS = 6


class Shrinker:
    """Tries smaller trials until none has the fault, or it has played its share.

    Attributes:
        best: The smallest so far.
    """

    def __init__(self, trials: Trials, trial: Trial, fault: Fault, ticks: int) -> None:
        self.best = trial
        self._trials = trials
        self._fault = fault
        self._tried: set[Trial] = set()
        self._most = min(_MOST_PLAYS, max(100, _MOST_TICKS // ticks))

    def shrink(self) -> None:
        self._take(self.best._replace(seed=self._trials.scenario.seed))
        moves = (self._fewer, self._plainer_mocks, self._fewer_by_pairs, self._spread, self._sooner, self._plainer)
        while True:
            before = self.best
            for move in moves:
                self._exhaust(move)
            if self.best == before:
                self._take(self.best._replace(seed=self._trials.scenario.seed))
                any(map(self._take, self._jolted()))
            if self.best == before:
                return

    def _exhaust(self, move: Callable[[], Iterator[Trial]]) -> None:
        while any(map(self._take, move())):
            pass

    def _take(self, trial: Trial) -> bool:
        """Make a trial the best, if it is smaller and has the fault."""
        if len(self._tried) >= self._most or trial in self._tried or self._size(trial) >= self._size(self.best):
            return False
        self._tried.add(trial)
        outcome = self._trials.retry(trial, self._fault)
        if self._fault in outcome.faults:
            self.best = min(outcome.trial, trial, key=self._size)
        return self._fault in outcome.faults

    def _size(self, trial: Trial) -> tuple[float, ...]:
        ticks = [one.tick for one in trial.inputs]
        own = self._trials.own_result
        return (
            len(ticks),
            sum(result is not own(name, index) for name, first in trial.mocks for index, result in enumerate(first)),
            len(ticks) - len(set(ticks)),
            trial.seed != self._trials.scenario.seed,
            sum(len(first) for _, first in trial.mocks),
            sum(ticks),
            sum(abs(number - _plainest(value)) for one in trial.inputs for value, number in self._values(one)),
        )

    def _values(self, one: Input) -> Iterator[tuple[Open, float]]:
        return zip(self._trials.inputs.may[one.kind].open, one.values, strict=True)

    def _with(self, *parts: Sequence[Input]) -> Trial:
        inputs = (one._replace(tick=max(self._trials.first_tick, one.tick)) for part in parts for one in part)
        return self.best._replace(inputs=tuple(sorted(inputs, key=lambda one: one.tick)))

    def _fewer(self) -> Iterator[Trial]:
        """Delta debugging. The later inputs stay where they are, or slide into the gap."""
        inputs = self.best.inputs
        for start, end in _chunks(len(inputs)):
            before, after = inputs[:start], inputs[end:]
            yield self._with(before, after)
            if after:
                yield self._with(before, _moved(after, inputs[start].tick - after[0].tick))
                yield self._with(before, _moved(after, (before[-1].tick if before else 0) - inputs[end - 1].tick))

    def _fewer_by_pairs(self) -> Iterator[Trial]:
        """Without two that undo each other; or with one in place of two, since an amount may add up."""
        inputs = self.best.inputs
        for first, second in combinations(range(len(inputs)), 2):
            rest = [one for index, one in enumerate(inputs) if index not in (first, second)]
            yield self._with(rest)
            if inputs[first].kind == inputs[second].kind:
                for end in ("high", "low"):
                    ends = tuple(n if v.options else getattr(v, end) for v, n in self._values(inputs[second]))
                    yield self._with([inputs[first]._replace(values=ends)], rest)

    def _plainer_mocks(self) -> Iterator[Trial]:
        for place, (name, first) in enumerate(self.best.mocks):
            for start, end in _chunks(len(first)):
                own = tuple(self._trials.own_result(name, index) for index in range(start, end))
                yield self._with_mock(place, first[:start] + first[end:])
                yield self._with_mock(place, first[:start] + own + first[end:])
            for count in _steps(len(first)) if self.best.inputs else ():  # fewer results, so all comes sooner
                for ticks in _steps(self.best.inputs[0].tick - 1):
                    yield self._with_mock(place, first[count:])._replace(inputs=_moved(self.best.inputs, -ticks))

    def _with_mock(self, place: int, first: tuple[Status, ...]) -> Trial:
        mocks = self.best.mocks
        own = [(mocks[place][0], first)] if first else []
        return self.best._replace(mocks=(*mocks[:place], *own, *mocks[place + 1 :]))

    def _spread(self) -> Iterator[Trial]:
        inputs = self.best.inputs
        for index in range(1, len(inputs)):
            if inputs[index - 1].tick == inputs[index].tick:
                before, after = inputs[:index], inputs[index:]
                yield self._with(before, _moved(after, 1))
                yield self._with(_moved(before, -1), after)
                yield self._with(before, _moved(after[:1], 1), after[1:])
                yield self._with(before[:-1], _moved(before[-1:], -1), after)
                yield self._with(before[:-1], _moved(before[-1:], 1), after)
                yield self._with(before[:-1], after[:1], _moved(before[-1:] + after[1:], 1))

    def _sooner(self) -> Iterator[Trial]:
        inputs = self.best.inputs
        for index, one in enumerate(inputs):
            for ticks in _steps(one.tick - (inputs[index - 1].tick if index else 0) - 1):
                yield self._with(inputs[:index], _moved(inputs[index:], -ticks))
                yield self._with(inputs[:index], _moved([one], -ticks), inputs[index + 1 :])

    def _plainer(self) -> Iterator[Trial]:
        inputs = self.best.inputs
        for index, one in enumerate(inputs):
            for place, (value, number) in enumerate(self._values(one)):
                for plainer in _toward(value, number):
                    values = (*one.values[:place], plainer, *one.values[place + 1 :])
                    yield self._with(inputs[:index], [one._replace(values=values)], inputs[index + 1 :])

    def _jolted(self) -> Iterator[Trial]:
        """Without one input, and with the others changed at random: a way out of where no single move helps."""
        random = Random(0)
        inputs = self.best.inputs
        may = self._trials.inputs.may
        for _ in range(min(_JOLTS, self._most // 10) if len(inputs) > 1 else 0):
            rest = list(inputs)
            del rest[random.randrange(len(rest))]
            index = random.randrange(len(rest))
            if random.random() < 0.5:
                kind = rest[index].kind if random.random() < 0.5 else random.randrange(len(may))
                rest[index] = Input(rest[index].tick, kind, tuple(any_value(one, random) for one in may[kind].open))
            index = random.randrange(len(rest))
            yield self._with(
                rest[:index], _moved(rest[index:], random.randint(-rest[index].tick, rest[index].tick + 2))
            )


def _moved(inputs: Sequence[Input], ticks: int) -> tuple[Input, ...]:
    return tuple(one._replace(tick=one.tick + ticks) for one in inputs)


def _steps(most: int) -> Iterator[int]:
    """The whole of a number, its half, and so on down to 1."""
    while most > 0:
        yield most
        most //= 2


def _chunks(length: int) -> Iterator[tuple[int, int]]:
    return ((start, min(start + size, length)) for size in _steps(length) for start in range(0, length, size))


def _plainest(value: Open) -> float:
    return min(max(0, value.low), value.high)


def _toward(value: Open, number: float) -> Iterator[float]:
    """Values between the plainest and that one, the plainest first."""
    goal = _plainest(value)
    if value.options:
        yield from range(int(number))
    elif value.is_whole:
        yield from (number - step if number > goal else number + step for step in _steps(int(abs(number - goal))))
    else:
        halves = (float(f"{number + (goal - number) / 2**power:.2g}") for power in range(1, _HALVINGS))
        yield from (one for one in (goal, *halves) if value.low <= one <= value.high)
