"""One run of a search: what it is given, and what comes of it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from treeai._assets.assets import Assets
from treeai._assets.scenarios.scenario import Mock, Scenario
from treeai._assets.scenarios.timeline import TimelineEntry
from treeai._core.diagnostics import AssetError, Diagnostic, Location, RunError, describe, python_line
from treeai._core.status import Status
from treeai._scenarios.coverage import Coverage
from treeai._scenarios.explore.landmarks import Landmarks
from treeai._scenarios.explore.own_traps import OwnTraps
from treeai._scenarios.inputs import Input, Inputs, TolerantPlay
from treeai._scenarios.play import Play
from treeai._scenarios.returning import WayBack
from treeai._scenarios.verdict import Verdict, away_from_state, judging


class Trial(NamedTuple):
    """The seed and inputs of a run, and the results with which some mocks begin, before their own go on."""

    seed: int
    inputs: tuple[Input, ...] = ()
    mocks: tuple[tuple[str, tuple[Status, ...]], ...] = ()


class Fault(NamedTuple):
    """What makes two finds the same: the expectation's place, or an error's place and `cause`."""

    at: Location | None
    cause: str = ""


@dataclass
class Outcome:
    """What came of a trial.

    Attributes:
        trial: The trial without the inputs and results that it did not use.
        faults: Each with its time.
        landmarks: What it did that another run may not have done, each with the first tick of that.
        reached: The parts that it covered, if it was traced.
        tested: The place of each `whenever` that could have failed in it.
    """

    trial: Trial
    faults: dict[Fault, float] = field(default_factory=dict)
    landmarks: dict[Hashable, int] = field(default_factory=dict)
    reached: set[tuple[str, Location]] = field(default_factory=set)
    warnings: list[Diagnostic] = field(default_factory=list)
    tested: set[Location] = field(default_factory=set)


class Trials:
    """Plays trials of one scenario, which has its `explore` block.

    Attributes:
        spawns: The entries that bring in the scenario's later actors. Every run keeps them.
        first_tick: The first in which an input may come. In tick 0 no brain has started, so none would hear an event.
    """

    def __init__(self, scenario: Scenario, assets: Assets) -> None:
        self.assets = assets
        self.inputs = Inputs(scenario, assets)
        self.scenario = replace(scenario, expect=tuple(one for one in scenario.expect if not one.is_timed))
        self.spawns = tuple(_later_actors(scenario))
        self.first_tick = min(1, int(scenario.steps))
        self._in_each_tick = tuple(one for one in self.scenario.expect if not one.can_return_to)
        self._returns = [(one, WayBack(one, scenario, self.inputs)) for one in scenario.expect if one.can_return_to]

    def scenario_of(self, trial: Trial) -> Scenario:
        timeline = (*self.spawns, *map(self.inputs.entry, trial.inputs))
        return replace(self.scenario, seed=trial.seed, timeline=timeline, mocks=self._mocks(trial))

    def _mocks(self, trial: Trial) -> dict[str, Mock]:
        mocks = dict(self.scenario.mocks)
        for name, first in trial.mocks:
            own = mocks[name].results
            results = [*first, *(own[len(first) :] or own[-1:])]
            while results[1:] and results[-1] is results[-2]:
                results.pop()
            mocks[name] = Mock(results=tuple(results), instant=mocks[name].instant)
        return mocks

    def own_result(self, mock: str, index: int) -> Status:
        own = self.scenario.mocks[mock].results
        return own[min(index, len(own) - 1)]

    def search(self, trial: Trial, is_traced: bool, known: Collection[Fault]) -> Outcome:
        """Play a trial to its end, and note all that it shows. Proving a `known` dead end again would be slow."""
        play = self._play(trial)
        outcome = Outcome(trial)
        coverage = Coverage()
        if is_traced:
            coverage.listen(play.world)
        self._judge(play, outcome, None, coverage, known)
        return outcome

    def retry(self, trial: Trial, fault: Fault) -> Outcome:
        """Play a trial only as far as it takes to tell whether it has that fault."""
        outcome = Outcome(trial)
        self._judge(self._play(trial), outcome, fault, Coverage(), ())
        return outcome

    def _play(self, trial: Trial) -> TolerantPlay:
        return TolerantPlay(replace(self.scenario_of(trial), expect=self._in_each_tick), self.assets)

    def _judge(
        self, play: TolerantPlay, outcome: Outcome, wanted: Fault | None, coverage: Coverage, known: Collection[Fault]
    ) -> None:
        verdict = Verdict(play.scenario)
        landmarks = None if wanted else Landmarks(play, outcome.landmarks)
        traps = None if wanted else OwnTraps(play)
        try:
            with play:
                try:
                    for tick, _ in enumerate(judging(play, verdict)):
                        if landmarks and traps:
                            landmarks.after(tick)
                            traps.after_tick()
                        elif wanted and any(failure.location == wanted.at for failure in verdict.failures):
                            break
                finally:
                    outcome.trial = self._as_used(outcome.trial, play)
                    outcome.reached = coverage.reached
                    outcome.warnings = play.warnings
                    outcome.tested = verdict.tested
                    end = play.world.time
                if verdict.error is None:
                    outcome.faults |= dict.fromkeys(self._dead_ends(play, outcome.trial, wanted, known), end)
        except (Exception, SystemExit) as error:
            verdict.error = verdict.error or as_run_error(error, play)
        outcome.faults |= {Fault(failure.location): failure.time for failure in verdict.failures}
        if verdict.error is not None:
            outcome.faults[fault_of(verdict.error)] = end

    def _dead_ends(
        self, play: TolerantPlay, trial: Trial, wanted: Fault | None, known: Collection[Fault]
    ) -> Iterator[Fault]:
        """The `can_return_to` that fail. The first attempt to get back uses up the play."""
        asked = [(one, way) for one, way in self._returns if wanted in (None, Fault(one.written.at))]
        away = [(one, way) for one, way in asked if Fault(one.written.at) not in known and away_from_state(one, play)]
        ticks = play.inspection.runtime.ticks
        yield from (Fault(one.written.at) for one, _ in asked if one.actor not in play.spawned)
        for index, (expectation, way_back) in enumerate(away):
            play.mocks.given = self._mocks(trial)
            if not way_back.is_there(None if index else play, partial(self._play, trial), ticks):
                yield Fault(expectation.written.at)

    def _as_used(self, trial: Trial, play: TolerantPlay) -> Trial:
        applied = set(map(id, play.applied))
        entries = play.scenario.timeline[len(self.spawns) :]
        inputs = tuple(one for one, entry in zip(trial.inputs, entries, strict=True) if id(entry) in applied)
        mocks = []
        for name, results in trial.mocks:
            length = min(len(results), play.mocks.most_ticks(name))
            while length and results[length - 1] is self.own_result(name, length - 1):
                length -= 1
            mocks += [(name, results[:length])] if length else []
        return Trial(trial.seed, inputs, tuple(mocks))


def _later_actors(scenario: Scenario) -> Iterator[TimelineEntry]:
    """The timeline's first spawn of each actor, unless the search is to spawn that one."""
    open_spawns = (one.written.get("spawn") for one in (scenario.explore.may if scenario.explore else ()))
    taken = {id.text for spawn in open_spawns if spawn and spawn.get("id") for id in spawn.value["id"].scalars()}
    taken |= {spec.id for spec in scenario.actors}
    for entry in sorted(scenario.timeline, key=lambda entry: entry.at):
        if entry.spawn and entry.spawn.id not in taken:
            taken.add(entry.spawn.id)
            yield entry


def as_run_error(error: BaseException, play: Play) -> RunError | AssetError:
    if isinstance(error, RunError | AssetError):
        return error
    blamed = RunError(describe(error), play.scenario.at, play.scenario.name, "the run", None)
    blamed.__cause__ = error
    return blamed


def fault_of(error: RunError | AssetError) -> Fault:
    """An error without what differs from run to run, such as its actor and the values in its message."""
    if isinstance(error, AssetError):
        return Fault(error.diagnostics[0].location, "AssetError")
    line = python_line(error.__cause__)
    return Fault(error.location, type(error.__cause__ or error).__name__ + (f" in line {line.line}" if line else ""))
