"""Running a scenario to its end, and judging it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from treeai._assets.scenario import Expectation, Scenario
from treeai._core.errors import Diagnostic, Location, RunError
from treeai._core.stage import EPSILON
from treeai._scenarios.expectations import Mismatch, mismatches
from treeai._scenarios.play import Play


@dataclass(frozen=True)
class Failure:
    location: Location
    time: float
    mismatches: list[Mismatch]

    def __str__(self) -> str:
        lines = (f"\n  expected {expected}\n  but got: {actual}" for expected, actual in self.mismatches)
        return f"{self.location}: at {self.time:g}s{''.join(lines)}"


@dataclass
class Verdict:
    scenario: Scenario
    failures: list[Failure] = field(default_factory=list)
    error: RunError | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.failures and self.error is None


def judge(play: Play, after_tick: Callable[[], None] | None = None) -> Verdict:
    """The world is left as it ended, for the caller to look at and then close."""
    verdict, waiting = Verdict(play.scenario), list(play.scenario.expect)
    try:
        for _ in play.ticks():
            waiting = [expectation for expectation in waiting if not _is_settled(expectation, play, verdict)]
            if after_tick is not None:
                after_tick()
    except RunError as error:
        verdict.error = error
    else:
        verdict.failures += [_never_came(expectation, play) for expectation in waiting if expectation.always is None]
    verdict.failures.sort(key=lambda failure: failure.location)
    verdict.diagnostics = [diagnostic for diagnostic in play.world.diagnostics if diagnostic.severity == "warning"]
    return verdict


def _is_settled(expectation: Expectation, play: Play, verdict: Verdict) -> bool:
    now = play.world.time
    if expectation.at is not None and abs(now - expectation.at) > EPSILON:
        return False
    found = list(mismatches(expectation, play))
    if found and expectation.by is not None and now + play.scenario.step <= expectation.by + EPSILON:
        return False
    if found:
        verdict.failures.append(Failure(expectation.written.at, now, found))
    return bool(found) or expectation.always is None


def _never_came(expectation: Expectation, play: Play) -> Failure:
    now, step = play.world.time, play.scenario.step
    if expectation.at is None:
        return Failure(expectation.written.at, now, list(mismatches(expectation, play)))
    why = f"the run ended at {now:g}s" if expectation.at > now else f"ticks come every {step:g}s, and none falls there"
    return Failure(expectation.written.at, now, [Mismatch(f"a tick at {expectation.at:g}s", why)])
