"""Drawing trials: new ones, and ones that go on from a landmark that few runs have reached."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from treeai._assets.scenarios.explore_block import Open
from treeai._core.status import Status
from treeai._scenarios.explore.survey import Survey, numbers_in
from treeai._scenarios.explore.trials import Outcome, Trial, Trials
from treeai._scenarios.inputs import Input, any_value

_MOST_INPUTS = 32  # drawn at once
_MOST_RESULTS = 400  # drawn for a mock
_SEEDS = 1_000_000


@dataclass
class _Lead:
    """The trial that has reached a landmark soonest, and how many have reached it."""

    trial: Trial
    tick: int
    visits: int = 0


class Drawer:
    """Draws a search's trials. Given the same outcomes in the same order, it draws the same ones.

    Attributes:
        last: The last tick in which an input may come.
    """

    def __init__(self, trials: Trials, survey: Survey, seed: int) -> None:
        scenario = trials.scenario
        self._random = Random(seed)
        self._may = trials.inputs.may
        self._first = trials.first_tick
        self.last = max(self._first, survey.ticks - 1 if scenario.until else int(scenario.steps))
        self._timers = [ticks for time in survey.durations if (ticks := round(time / scenario.step)) <= self.last]
        further = scenario.explore.mocks if scenario.explore else {}
        pools = {name: [*mock.results, *further.get(name, ())] for name, mock in scenario.mocks.items()}
        self._results = {name: list(dict.fromkeys(pool)) for name, pool in pools.items() if len(set(pool)) > 1}
        every = [number for constants in survey.compared.values() for number in numbers_in(constants)]
        self._favourites = {
            id(value): (_near(value, numbers_in(survey.compared.get(value.name, ()))), _near(value, every))
            for possibility in self._may
            for value in possibility.open
        }
        self._leads: dict[Hashable, _Lead] = {}

    def learn(self, outcome: Outcome) -> None:
        for landmark, tick in outcome.landmarks.items():
            lead = self._leads.get(landmark) or self._leads.setdefault(landmark, _Lead(outcome.trial, tick))
            lead.visits += 1
            if tick < lead.tick:  # which leaves more time to go on
                lead.trial, lead.tick = outcome.trial, tick

    def draw(self, count: int) -> Iterator[Trial]:
        random = self._random
        leads = [lead for lead in self._leads.values() if 0 < lead.tick < self.last]
        chosen = random.choices(leads, [1 / lead.visits for lead in leads], k=count // 2) if leads else []
        for _ in range(count - len(chosen)):
            yield Trial(random.randrange(_SEEDS), tuple(self._inputs(self._first)), self._mocks())
        for lead in chosen:
            kept = [one for one in lead.trial.inputs if one.tick <= lead.tick]
            mocks = lead.trial.mocks if random.random() < 0.7 else self._mocks()
            yield Trial(lead.trial.seed, (*kept, *self._inputs(lead.tick + 1, kept)), mocks)

    def _inputs(self, first: int, before: Sequence[Input] | None = None) -> Iterator[Input]:
        """Each run favours a few kinds and options, since one input often undoes what another has set up."""
        random = self._random
        if not self._may:
            return
        weights = self._weights(len(self._may))
        tastes: dict[int, list[float]] = {}
        repeats = random.choice((0, 0, 0.3, 0.8))  # how often an input is the one before it again
        one = before[-1] if before else None
        count = int(_MOST_INPUTS ** random.random()) + (before is None)
        for tick in self._ticks(first, count, before is not None):
            if one is None or random.random() >= repeats:
                [kind] = random.choices(range(len(weights)), weights)
                one = Input(tick, kind, tuple(self._value(value, tastes) for value in self._may[kind].open))
            yield one._replace(tick=tick)

    def _weights(self, count: int) -> list[float]:
        """Even ones, or uneven ones of which some are nearly nothing."""
        random = self._random
        return [1.0] * count if random.random() < 0.4 else [random.choice((0.001, 0.3, 1, 1)) for _ in range(count)]

    def _ticks(self, first: int, count: int, is_soon: bool) -> list[int]:
        """Anywhere; or in a row, either close together or about a timer's length apart."""
        random = self._random
        style = random.random()
        if style < 0.3 and not (is_soon and style > 0.1):
            return sorted(random.randint(first, self.last) for _ in range(count))
        ticks = [first + (self._gap() - 1 if is_soon else int((self.last - first) * random.random() ** 3))]
        while len(ticks) < count:
            ticks.append(ticks[-1] + (random.choice((0, 1, 1, 1, 2)) if style < 0.55 else self._gap()))
        return [max(tick, first) for tick in ticks if tick <= self.last]

    def _gap(self) -> int:
        random = self._random
        if not self._timers or random.random() < 0.35:
            return random.choice((0, 1, 1, 2, 3))
        timer = random.choice(self._timers)
        return max(0, timer + random.randint(-1, 2)) if random.random() < 0.6 else random.randint(1, timer + 1)

    def _value(self, value: Open, tastes: dict[int, list[float]]) -> float:
        random = self._random
        if value.options:
            taste = tastes.get(id(value)) or tastes.setdefault(id(value), self._weights(len(value.options)))
            return random.choices(value.samples, taste)[0]
        own, others = self._favourites[id(value)]
        choice = random.random()
        if choice < 0.3:
            return any_value(value, random)
        return random.choice((own if choice < 0.7 else []) or (others if choice < 0.85 else []) or value.samples)

    def _mocks(self) -> tuple[tuple[str, tuple[Status, ...]], ...]:
        random = self._random
        return tuple((name, self._streaks(pool)) for name, pool in self._results.items() if random.random() < 0.65)

    def _streaks(self, pool: list[Status]) -> tuple[Status, ...]:
        random = self._random
        weights = [random.random() ** 2 + 0.02 for _ in pool]
        longest = random.choice((1, 1, 3, *self._timers[-1:], self.last))
        results: list[Status] = []
        while len(results) <= min(self.last, _MOST_RESULTS):
            results += random.choices(pool, weights) * random.randint(1, max(1, min(longest, _MOST_RESULTS)))
        return tuple(results)


def _near(value: Open, constants: list[float]) -> list[float]:
    """The constants that an open value can be, and their neighbours. A fraction may be a share of its upper end."""
    step = 1 if value.is_whole or value.high - value.low > 10 else (value.high - value.low) / 100
    constants = [*constants, *(constant * value.high for constant in constants if 0 < constant < 1)]
    near = (constant + offset for constant in dict.fromkeys(constants) for offset in (0, 0, -step, step))
    rounded = (round(number) if value.is_whole else round(float(number), 10) for number in near)
    return [number for number in rounded if value.low <= number <= value.high]
