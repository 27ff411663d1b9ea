"""The studio on its own, playing a scenario. What it shows is always a run of the files as they are now."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from treeai._assets.assets import Assets, library_of
from treeai._assets.live.project import LiveProject
from treeai._assets.scenarios.expectation import Expectation
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import AssetError, Error, RunError, unknown
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._scenarios.verdict import Failure, Verdict, describe_expectation, judging
from treeai._tools.studio.breakpoints import Occasion
from treeai._tools.studio.by_hand import ByHand
from treeai._tools.studio.debugger import Debugger
from treeai._tools.studio.exploring import Exploring
from treeai._tools.studio.requests import Handler
from treeai._tools.studio.subjects import Edit
from treeai._tools.studio.what_if.worker import WhatIf
from treeai._world.world import probe_of

_REST = 2
_NAP = 0.01  # seconds
_MOST_BEHIND = 0.25  # seconds that a slow run tries to make up


class Player:
    """Plays one scenario of a project at a time, paused at first. After an edit, it plays again up to the same tick.

    Args:
        name: The scenario to begin with. By default, the first in `file`, or else in the project.

    Attributes:
        assets: What the files last held without an error.
    """

    def __init__(self, project: LiveProject, name: str | None, file: str | None = None) -> None:
        self.debugger = Debugger(is_game=False, crowd=math.inf, rest=_REST)
        self.debugger.pause()
        self.assets: Assets | None = None
        self._run: JudgedRun | None = None
        self._by_hand = ByHand(self.debugger)
        self._project = project
        self._file = file
        self._wish: tuple[str | None, int | None] = (name, None)  # a new tuple asks for a new start
        self._granted: object = self._wish
        self._name = name
        self._seed: int | None = None
        self._version = -1
        self._file_problem: dict[str, str] | None = None
        self._speed = 1.0
        self._results: list[dict[str, Any]] = []
        self._judgements = count(1)
        self._is_rewound = False
        self._goal = 0  # how many ticks to play without stopping
        self._last = 0.0  # when the last tick was due
        self._tell(mode="scenario", scenario=None, scenarios=[], speed=1, problem=None, ended=False, replaying=False)
        self._what_if = WhatIf(project, lambda status: self._tell(what_if=status))
        self._exploring = Exploring(lambda status: self._tell(explore=status))

    @property
    def play(self) -> Play | None:
        """The run on the screen."""
        return run.play if (run := self._run) else None

    @property
    def handlers(self) -> dict[str, Handler]:
        own = {
            f"scenario.{one.__name__}": one
            for one in (self.start, self.set_speed, self.play_again, self.play_to, self.expectations)
        }
        return own | self._by_hand.handlers | self._what_if.handlers | self._exploring.handlers

    def start(self, name: str, seed: int | None = None) -> None:
        """Play a scenario from its beginning, as it is written."""
        if seed is not None and seed < 0:
            raise Error("a seed is a whole number of at least 0")
        self._wish = (name, seed)

    def play_again(self) -> None:
        """Go back to the beginning of the run on the screen, with its changes by hand."""
        self._is_rewound = True

    def set_speed(self, speed: float) -> None:
        if not 0.01 <= speed <= 1000:
            raise Error("the speed must be from 0.01 to 1,000")
        self._speed = speed
        self._tell(speed=speed)

    def play_to(self, time: float) -> None:
        """Pause, and play on up to a time without stopping at a breakpoint."""
        self.debugger.pause()
        if run := self._run:
            scenario = run.play.scenario
            goal = round(min(time, scenario.duration) / scenario.step) + 1
            if goal > max(self._goal, run.count):
                self.debugger.step(0)  # which leaves a stop behind
                self._goal = goal

    def expectations(self) -> list[dict[str, Any]]:
        """Each expectation with its result so far. The status's `judged` goes up when they change."""
        return self._results

    def turn(self) -> None:
        """Do the next piece of work, or wait a moment if there is none."""
        if self._project.is_held:
            time.sleep(_NAP)
            return
        self._exploring.turn()
        wish = self._wish
        version = self._project.version
        is_started = wish is not self._granted
        if is_started:
            self._name, self._seed = self._granted = wish
        is_edited = version != self._version and self._load(version)
        if self.assets and (is_started or is_edited or self._is_rewound or self._by_hand.is_stale):
            self._play_again(self.assets, is_started)
        run = self._run if self._run and not self._run.has_ended else None
        left = self._goal - run.count if run else 0
        is_replaying = left > 0
        self._tell(replaying=is_replaying)
        may_tick = self.debugger.poll("none" if left > 1 else "last stop" if left == 1 else "all")
        # A game may keep state outside its world, so its run on the screen waits until What if has played its own.
        is_waiting = self._what_if.is_busy and bool(self.play and self.play.scenario.game)
        if is_waiting or not is_replaying:
            self._what_if.turn()
        if is_waiting:
            return
        if run and (is_replaying or not run.count or (may_tick and self._is_due(run.play))):
            self._tick(run)
        elif not self._what_if.is_busy:
            time.sleep(_NAP)

    def _is_due(self, play: Play) -> bool:
        now = time.monotonic()
        due = now if self.debugger.is_paused else self._last + play.scenario.step / self._speed
        if now >= due:
            self._last = max(due, now - _MOST_BEHIND)
        return now >= due

    def _load(self, version: int) -> bool:
        """Take in the files, unless they have errors."""
        self._version = version
        try:
            self.assets = self._project.load()
        except AssetError as error:
            self._show_problem(error)
            return False
        self._file_problem = None
        self.debugger.follow(self.assets)
        if self.play and (edit := self.debugger.breakpoints.edit):
            self._follow(edit, self.play.scenario)
        return True

    def _follow(self, edit: Edit, old: Scenario) -> None:
        """Stay in a scenario that has been renamed, and take its seed if that is what was edited."""
        scenarios = {one.name: one for one in library_of(edit.after.assets).all("scenario")}
        new = scenarios.get(old.name) or scenarios.get(edit.name("scenario", old.name))
        come = scenarios.keys() - set(edit.before.assets.names("scenario"))
        new = new or (scenarios[come.pop()] if len(come) == 1 else None)  # renamed, and edited past recognition
        if new:
            self._by_hand.rename(old.name, new.name)
        if new and self._name == old.name:
            self._name = new.name
            self._seed = self._seed if new.seed == old.seed else None

    def _show_problem(self, error: AssetError) -> None:
        self._file_problem = {"title": "The project has errors", "text": str(error)}
        self._tell(problem=self._file_problem)
        self._what_if.wait_for_valid_files()

    def _play_again(self, assets: Assets, is_new_run: bool) -> None:
        """Begin a new run, or the one on the screen again. While the files have errors, the last good ones play."""
        scenarios = list(library_of(assets).all("scenario"))
        finds = self._exploring.follow(assets)
        scenarios += [find for find in finds if find.name == self._name]
        self._tell(scenarios=[one.name for one in scenarios], problem=self._file_problem)
        scenario = self._choose(self._name, scenarios)
        if scenario and scenario.seed == self._seed:
            self._seed = None  # the page gives back the seed that it shows, which is no choice of another
        is_new_run |= scenario is None or scenario.name != self._name
        self._goal = max(self._run.count, self._goal) if self._run and not (is_new_run or self._is_rewound) else 0
        self._is_rewound = False
        self._end_run()
        try:
            self._run = JudgedRun(Play(scenario, assets, self._seed)) if scenario else None
        except AssetError as error:
            self._show_problem(error)
        if self._file_problem is None:
            self._what_if.follow(assets, None if scenario in finds else scenario, self._seed, self._version)
        self._tell(scenario=scenario and scenario.name, seed=self.play and self.play.seed, ended=False)
        self._tell(starts=self.debugger.status.get("starts", 0) + is_new_run)  # a run played again is the same run
        self._by_hand.begin(scenario, is_new_run)
        self._show_results(self._run.results if self._run else [])
        if self.play is not None:
            self._name = self.play.scenario.name
            self.debugger.attach(self.play.world, self._name, is_new_run)

    def _choose(self, name: str | None, scenarios: list[Scenario]) -> Scenario | None:
        named = [one for one in scenarios if one.name == name]
        if name is not None and not named and self.play is None:
            self._tell(
                problem={
                    "title": "No such scenario",
                    "text": unknown("scenario", name, [one.name for one in scenarios]),
                }
            )
            return None
        return next(iter(named or [one for one in scenarios if one.at.file == self._file] or scenarios), None)

    def _tick(self, run: JudgedRun) -> None:
        for failure in run.tick():
            self.debugger.notice(failure)
        self._by_hand.play_due(run.play.world)
        self.debugger.catch_up()
        if run.results is not self._results:
            self._show_results(run.results)
        if report := run.verdict.error_report:
            self._tell(problem={"title": f"The scenario stopped at {run.play.world.time:g}s", "text": report})
            self.debugger.show_changes()
        if run.has_ended:
            self.debugger.pause()
            self._tell(ended=True)

    def _show_results(self, results: list[dict[str, Any]]) -> None:
        self._results = results
        self._tell(judged=next(self._judgements))

    def _tell(self, **status: Any) -> None:
        self.debugger.status.update(status)

    def close(self) -> None:
        self._exploring.close()
        self._end_run()

    def _end_run(self) -> None:
        self._what_if.close()
        run, self._run = self._run, None
        if run is not None:
            probe_of(run.play.world).on_detail = lambda: None  # its trees are not worth compiling again, untraced
        self.debugger.detach()
        if run is not None:
            with suppress(RunError), run.play:  # an exit's error matters no more
                pass


class JudgedRun:
    """A play that has yet to begin.

    Attributes:
        count: How many times it has been ticked. Its end counts as a tick.
        results: What the page shows of each expectation. It is replaced when one is settled.
    """

    def __init__(self, play: Play) -> None:
        self.play = play
        self.verdict = Verdict(play.scenario)
        self.count = 0
        self.has_ended = False
        self._open = dict(enumerate(play.scenario.expect))
        self.results = [_described(one) for one in play.scenario.expect]
        self._ticks = self._judging()

    def _judging(self) -> Iterator[None]:
        try:
            yield from judging(self.play, self.verdict, Trail(self.play) if self._open else None)
        except AssetError as error:
            self.verdict.error = error
        self.has_ended = True

    def tick(self) -> list[Occasion]:
        """Play a tick, and give the expectations that failed in it."""
        next(self._ticks, None)
        self.count += 1
        verdict = self.verdict
        if verdict.error is not None:
            return []  # what is open was not reached
        unsettled = set() if self.has_ended else set(map(id, verdict.unsettled))
        settled = {index: one for index, one in self._open.items() if id(one) not in unsettled}
        failed = []
        for index, one in settled.items():
            del self._open[index]
            failure = next((failure for failure in verdict.failures if failure.location == one.written.at), None)
            result = self.results[index] | {"time": self.play.world.time, "passed": failure is None}
            self.results = [*self.results[:index], result | _explained(failure), *self.results[index + 1 :]]
            if failure:
                text = "; ".join(f"expected: {expected}; actual: {actual}" for expected, actual in failure.mismatches)
                failed.append(Occasion("expectation", text, self.play.world.actor(_actor_of(one) or "")))
        return failed


def _described(expectation: Expectation) -> dict[str, Any]:
    return {
        **describe_expectation(expectation),
        "actor": _actor_of(expectation),
        "due": expectation.by if expectation.at is None else expectation.at,
        "time": None,
        "passed": None,
    }


def _actor_of(expectation: Expectation) -> str | None:
    """The actor that the page selects when this expectation fails."""
    return next(iter([*expectation.orders, *expectation.records, *expectation.why]), expectation.actor)


def _explained(failure: Failure | None) -> dict[str, Any]:
    return {"mismatches": [one._asdict() for one in failure.mismatches], "report": str(failure)} if failure else {}
