"""The search: rounds of trials, and what they have found."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.explore_block import ExploreBlock
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import Code, Diagnostic, is_ignored, warning
from treeai._language.schema.hints import record_of
from treeai._language.yaml.items import Item
from treeai._scenarios.coverage import Coverage
from treeai._scenarios.explore.drawing import Drawer
from treeai._scenarios.explore.inference import inferred_block
from treeai._scenarios.explore.repeating import fingerprint
from treeai._scenarios.explore.shrinking import Shrinker
from treeai._scenarios.explore.story import Story, story_of
from treeai._scenarios.explore.survey import Survey
from treeai._scenarios.explore.trials import Fault, Outcome, Trial, Trials
from treeai._scenarios.explore.writing import body_of, on_one_line, yaml_of
from treeai._scenarios.inputs import read_within
from treeai._scenarios.sweep.snapshot import Snapshot
from treeai._scenarios.sweep.workers import cores, in_processes

RUNS = 1000
_ROUND = 16  # trials that are drawn before any is played, so that the number of jobs changes none
_REPLAYS = 3  # of a find, before it is shrunk and again after
_LONGER = 3  # a scenario that has only `until` may take this many times as long as its own run
_WORTH_PROCESSES = 4.0  # seconds of work
_WHY_UNREPEATABLE = "Does a plugin keep state, or use the clock or `random`?"

_Job = tuple[Trial, bool, list[Fault]]  # what `Trials.search` takes
Steps = Generator["Find | None", None, None]


@dataclass(frozen=True)
class Find:
    """A fault, with the smallest trial that has it.

    Attributes:
        run: The number of the run that found it, from 1.
        body: Its scenario, without the line that has the name. None if it does not repeat.
    """

    fault: Fault
    trial: Trial
    time: float
    run: int
    story: Story
    body: str | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": "error" if self.fault.cause else "expectation",
            "headline": self.story.headline,
            "location": self.fault.at and str(self.fault.at),
            "actor": self.story.actor,
            "time": self.time,
            "run": self.run,
            "seed": self.trial.seed,
            "inputs": len(self.trial.inputs),
            "repeats": self.body is not None,
            "story": [step._asdict() for step in self.story.steps],
            "explanation": self.story.explanation,
        }


class Search:
    """Explores one scenario. Making it raises `AssetError` if the scenario cannot be played.

    Attributes:
        inferred: The `explore` block as YAML, if the scenario has none of its own.
        runs: How many it has played.
        coverage: Of the assets that the scenario uses.
    """

    def __init__(self, scenario: Scenario, assets: Assets, seed: int = 0) -> None:
        self._first = fingerprint(scenario, assets)
        self._scenario = scenario
        self._assets = assets
        survey = Survey(scenario, assets)
        self._added = _missing_keys(survey)
        self._trials = _trials_for(scenario, assets, self._added)
        self._drawer = Drawer(self._trials, survey, seed)
        self._warnings: dict[object, Diagnostic] = {}
        self._unused = dict(enumerate(self._trials.inputs.may))
        self._untested = {one.written.at: one for one in scenario.expect if one.whenever is not None}
        self.inferred = None if scenario.explore else yaml_of({"explore": self._added["explore"]}, scenario)
        self.runs = 0
        self.finds: list[Find] = []
        self.coverage = Coverage()
        self.coverage.include(assets, survey.used)

    @property
    def warnings(self) -> list[Diagnostic]:
        """The first of each kind and place."""
        return list(self._warnings.values())

    @property
    def unused(self) -> list[str]:
        """The places of the entries of `may` that have never happened, as when their actor is misspelled."""
        return [f"{one.written.at}: {on_one_line(one.written)}" for one in self._unused.values()]

    @property
    def untested(self) -> list[str]:
        """Each `whenever` that no run could have failed, as when its event is misspelled or its `within` too long."""
        return [f"{at}: {on_one_line(one.written)}" for at, one in self._untested.items()]

    def play(self, runs: int, jobs: int | None = 1, snapshot: Snapshot | None = None) -> Steps:
        """Search, pausing after each run and with each new find. By default, `jobs` depends on how long it takes.

        On Ctrl+C, it first gives the find that it was shrinking.
        """
        played: Callable[[list[_Job]], Iterator[Outcome]] = partial(map, partial(_search, self._trials))
        busiest = Trial(self._scenario.seed)
        with ExitStack() as stack:
            pace = 0.0
            while self.runs < runs:
                if snapshot and (jobs or cores()) > 1 and (jobs or pace * (runs - self.runs) > _WORTH_PROCESSES):
                    worker = _Worker(snapshot, self._scenario.name, self._added)
                    played = stack.enter_context(in_processes(worker.start, min(jobs or cores(), _ROUND)))
                    snapshot = None
                is_traced = bool(self.coverage.unreached)  # which is slower, so it ends when it can show no more
                drawn = list(self._drawer.draw(_ROUND)) if self.runs else [busiest, *self._drawer.draw(_ROUND - 1)]
                known = [find.fault for find in self.finds]
                start, shrinking = time.perf_counter(), 0.0
                for outcome in played([(trial, is_traced, known) for trial in drawn[: runs - self.runs]]):
                    busiest = max(busiest, outcome.trial, key=lambda trial: len({one.kind for one in trial.inputs}))
                    paused = time.perf_counter()
                    yield from self._take(outcome)
                    shrinking += time.perf_counter() - paused
                pace = (time.perf_counter() - start - shrinking) / _ROUND
        scenario = self._trials.scenario_of(busiest)
        twice = [fingerprint(scenario, self._assets) for _ in range(2)]
        if twice[0] != twice[1] or fingerprint(self._scenario, self._assets) != self._first:
            self._warn_of_chance()

    def to_dict(self) -> dict[str, Any]:
        return {
            "scenario": self._scenario.name,
            "runs": self.runs,
            "inferred": self.inferred,
            "finds": [find.to_dict() for find in self.finds],
            "warnings": [one.to_dict() for one in self.warnings],
            "unused": self.unused,
            "untested": self.untested,
            "coverage": self.coverage.to_dict(),
        }

    def _take(self, outcome: Outcome) -> Iterator[Find | None]:
        self.runs += 1
        self._drawer.learn(outcome)
        self.coverage.add(outcome.reached)
        for one in outcome.trial.inputs if self._unused else ():
            self._unused.pop(one.kind, None)
        for at in (*outcome.tested, *(fault.at for fault in outcome.faults if fault.at)):
            self._untested.pop(at, None)
        for found in outcome.warnings:
            if found.code != Code.ORDER_REFUSED:  # which says only that an input came at a bad time
                self._warnings.setdefault((found.code, found.location), found)
        for fault, when in outcome.faults.items():
            if all(find.fault != fault for find in self.finds):
                shrinker = Shrinker(self._trials, outcome.trial, fault, self._drawer.last + 1)
                try:
                    find = self._shrunk(shrinker, fault, when)
                except KeyboardInterrupt:
                    when = self._trials.retry(shrinker.best, fault).faults.get(fault, when)
                    self.finds.append(self._find(shrinker.best, fault, when, repeats=True))
                    yield self.finds[-1]
                    raise
                self.finds.append(find)
                yield find
        yield None

    def _shrunk(self, shrinker: Shrinker, fault: Fault, when: float) -> Find:
        def times(trial: Trial) -> set[float | None]:
            return {self._trials.retry(trial, fault).faults.get(fault) for _ in range(_REPLAYS)}

        found = shrinker.best
        if times(found) == {when}:
            shrinker.shrink()
            first, *others = times(shrinker.best)
            is_as_before = fingerprint(self._scenario, self._assets).faults == self._first.faults
            if first is not None and not others and is_as_before:
                return self._find(shrinker.best, fault, first, repeats=True)
        self._warn_of_chance()
        return self._find(found, fault, when, repeats=False)

    def _find(self, trial: Trial, fault: Fault, when: float, repeats: bool) -> Find:
        story = story_of(self._trials, trial, fault, when)
        if not repeats:
            why = f"The same inputs did not repeat this, so it was not shrunk and is no test. {_WHY_UNREPEATABLE}"
            story = story._replace(explanation=f"{fault.at}: at {when:g}s\n{why}")
        return Find(fault, trial, when, self.runs, story, body_of(self._trials, trial) if repeats else None)

    def _warn_of_chance(self) -> None:
        message = f"the same seed and inputs gave different runs. {_WHY_UNREPEATABLE}"
        differed = warning(Code.UNREPEATABLE_RUN, message, self._scenario.at)
        if not is_ignored(differed, library_of(self._assets).ignored):
            self._warnings[Code.UNREPEATABLE_RUN] = differed


def _missing_keys(survey: Survey) -> dict[str, Item]:
    """What a search must add to its scenario: a block, and an end for runs in which `until` never holds."""
    scenario = survey.scenario
    added = {} if scenario.explore else {"explore": inferred_block(survey)}
    if not scenario.written.get("duration"):
        longest = min(scenario.duration, round(_LONGER * max(survey.ticks, 1) * scenario.step, 10))
        added["duration"] = Item.of(longest, scenario.at)
    return added


def _trials_for(scenario: Scenario, assets: Assets, added: dict[str, Item]) -> Trials:
    written = Item.of(scenario.written.value | added, scenario.written.at)
    block = scenario.explore or read_within(written, assets, record_of(ExploreBlock), added["explore"])
    duration = added["duration"].value if "duration" in added else scenario.duration
    return Trials(replace(scenario, written=written, explore=block, duration=duration), assets)


def _search(trials: Trials, job: _Job) -> Outcome:
    return trials.search(*job)


class _Worker(NamedTuple):
    """What another process needs to play trials."""

    snapshot: Snapshot
    scenario: str
    added: dict[str, Item]

    def start(self) -> Callable[[_Job], Outcome]:
        assets = self.snapshot.load()
        return partial(_search, _trials_for(library_of(assets).find("scenario", self.scenario), assets, self.added))
