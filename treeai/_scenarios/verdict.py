"""Running a scenario to its end, and judging it."""

from __future__ import annotations

import linecache
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treeai._assets.assets import Assets, library_of
from treeai._assets.expectation import Expectation
from treeai._assets.scenario import Scenario
from treeai._core.errors import AssetError, Diagnostic, Location, RunError, python_line
from treeai._core.runtime import EPSILON
from treeai._scenarios.expectations import Mismatch, mismatches
from treeai._scenarios.metrics import Metric
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._yaml.files import normalized, read_text, shown
from treeai._yaml.items import Item

_MOST_WARNINGS = 10


@dataclass(frozen=True)
class Failure:
    """An expectation that did not hold. `trail` is what led there, if the run was followed."""

    location: Location
    time: float
    mismatches: list[Mismatch]
    source: str = ""
    trail: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"{self.location}: at {self.time:g}s", *(f"    {line}" for line in self.source.splitlines())]
        for expected, actual in self.mismatches:
            lines += [f"  expected: {expected}", f"  actual:   {actual}"]
        return "\n".join([*lines, *(f"  {line}" for line in self.trail)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "file": self.location.file,
            "line": self.location.line,
            "time": self.time,
            "source": self.source,
            "mismatches": [mismatch._asdict() for mismatch in self.mismatches],
            "trail": self.trail,
        }


@dataclass
class Verdict:
    """How a scenario's run went. `diagnostics` are its warnings, and `unsettled` what its last tick left open."""

    scenario: Scenario
    failures: list[Failure] = field(default_factory=list)
    error: RunError | AssetError | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unsettled: list[Expectation] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.failures and self.error is None

    @property
    def error_report(self) -> str:
        """The error, and where in the game's own code it was raised."""
        if not isinstance(self.error, RunError):
            return str(self.error or "")
        report = str(Diagnostic("error", self.error.message, self.error.location))
        if at := python_line(self.error.__cause__):
            report += f"\n  raised at {shown(Path(at.file))}:{at.line}: {linecache.getline(at.file, at.line).strip()}"
        return report

    @property
    def warnings(self) -> list[str]:
        counted = Counter(map(str, self.diagnostics))
        return [text if count == 1 else f"{text} ({count} times)" for text, count in counted.items()]

    def report(self) -> str:
        """All that went wrong, or nothing."""
        return "\n".join(filter(None, [*map(str, self.failures), self.error_report, *first_few(self.warnings)]))

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.scenario.name,
            "file": self.scenario.at.file,
            "line": self.scenario.at.line,
            "passed": self.passed,
            "failures": [failure.to_dict() for failure in self.failures],
            "error": self.error_report or None,
            "warnings": [diagnostic.to_dict() for diagnostic in self.diagnostics],
        }


def first_few(warnings: list[str]) -> list[str]:
    more = len(warnings) - _MOST_WARNINGS
    return [*warnings[:_MOST_WARNINGS], f"and {more} more warnings"] if more > 0 else warnings


def judge(play: Play, after_tick: Callable[[], None] | None = None, trail: Trail | None = None) -> Verdict:
    """Run a play to its end and check its expectations. The world is left open, for the caller to read and close."""
    verdict = Verdict(play.scenario)
    for _ in judging(play, verdict, trail):
        if after_tick is not None:
            after_tick()
    return verdict


def judging(play: Play, verdict: Verdict, trail: Trail | None = None) -> Iterator[None]:
    """`judge`, pausing after each tick. The verdict is complete once this ends."""
    verdict.unsettled = list(play.scenario.expect)

    def fail(expectation: Expectation, found: list[Mismatch]) -> None:
        written = expectation.written
        led = trail.to(expectation) if trail else []
        verdict.failures.append(Failure(written.at, play.world.time, found, _source(written, play.world.assets), led))

    try:
        for _ in play.ticks():
            verdict.unsettled = [one for one in verdict.unsettled if not _is_settled(one, play, fail)]
            yield
    except RunError as error:
        verdict.error = error
    else:
        for expectation in verdict.unsettled:
            if expectation.always is None:
                fail(expectation, _never_came(expectation, play))
    verdict.failures.sort(key=lambda failure: failure.location)
    verdict.diagnostics = play.warnings


def measure(play: Play, verdict: Verdict) -> dict[str, Metric]:
    """The metrics of a play that has been judged, or none after an error.

    The error of a metric, or of a setting that had no effect, goes to the verdict.
    """
    if verdict.error is not None:
        return {}
    try:
        metrics = play.metrics()
    except RunError as error:
        verdict.error = error
        return {}
    if idle := play.idle_settings():
        verdict.error = AssetError(idle.values())
    return metrics


def _is_settled(expectation: Expectation, play: Play, fail: Callable[[Expectation, list[Mismatch]], None]) -> bool:
    now = play.world.time
    if expectation.at is not None and abs(now - expectation.at) > EPSILON:
        return False
    found = list(mismatches(expectation, play))
    if found and expectation.by is not None and now + play.scenario.step <= expectation.by + EPSILON:
        return False
    if found:
        fail(expectation, found)
    return bool(found) or expectation.always is None


def _never_came(expectation: Expectation, play: Play) -> list[Mismatch]:
    now = play.world.time
    step = play.scenario.step
    ended = f"the run ended at {now:g}s"
    if expectation.at is None:
        return list(mismatches(expectation, play)) or [Mismatch(f"this to hold by {expectation.by:g}s", ended)]
    why = ended if expectation.at > now else f"ticks come every {step:g}s, and none falls there"
    return [Mismatch(f"a tick at {expectation.at:g}s", why)]


def _source(written: Item, assets: Assets) -> str:
    """An expectation's line in its file, or the whole expectation on one line if it takes several."""
    on_one_line = all(entry.key_at.line == written.at.line for entry in written.value.values())
    with suppress(AssetError, IndexError):
        if on_one_line and written.at.line:
            file = written.at.file
            text = dict(library_of(assets).sources.texts).get(file)
            return (normalized(text) if text else read_text(Path(file))).split("\n")[written.at.line - 1].strip()
    return written.inline()
