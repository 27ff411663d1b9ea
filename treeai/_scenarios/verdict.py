"""Running a scenario to its end, and checking its expectations."""

from __future__ import annotations

import linecache
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.expectation import Expectation, OnEvent
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.actors import Actor, Order
from treeai._core.actors.tags import matches
from treeai._core.diagnostics import AssetError, Diagnostic, Location, RunError, describe, python_line, unknown
from treeai._core.runtime import EPSILON, EventSent, TraceEvent
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.yaml.files import normalized, read_text, shown
from treeai._language.yaml.items import Item
from treeai._scenarios.inputs import Inputs, TolerantPlay
from treeai._scenarios.metrics import Metric
from treeai._scenarios.play import Play
from treeai._scenarios.returning import CONTINUATIONS, WayBack
from treeai._scenarios.trail import Trail
from treeai._systems.states.definitions import StateTree
from treeai._systems.tactics.definitions.commands import with_values
from treeai._world.world import probe_of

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
    """How a scenario's run went.

    Attributes:
        diagnostics: Its warnings.
        unsettled: What its last tick left open.
        tested: The place of each `whenever` that has had an occasion soon enough to count.
    """

    scenario: Scenario
    failures: list[Failure] = field(default_factory=list)
    error: RunError | AssetError | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unsettled: list[Expectation] = field(default_factory=list)
    tested: set[Location] = field(default_factory=set)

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


def describe_expectation(expectation: Expectation) -> dict[str, Any]:
    written = expectation.written
    checks = (f"{key}: {item.inline()}" for key, item in written.value.items() if key != "description")
    return {"text": ", ".join(checks), "description": expectation.description, "location": str(written.at)}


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

    waits = {id(one): _Wait(one, play, verdict.tested) for one in verdict.unsettled if one.whenever is not None}

    def is_settled(one: Expectation) -> bool:
        if one.whenever is None:
            return one.can_return_to is None and _is_settled(one, play, fail)
        if found := waits[id(one)].overdue():
            fail(one, found)
        return bool(found)

    try:
        for _ in play.ticks():
            verdict.unsettled = [one for one in verdict.unsettled if not is_settled(one)]
            yield
    except RunError as error:
        verdict.error = error
    else:
        for expectation in verdict.unsettled:
            if found := _at_the_end(expectation, play):
                fail(expectation, found)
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
    if expectation.always is not None and expectation.actor in play.dismissed:
        return False
    found = list(mismatches(expectation, play))
    if found and expectation.by is not None and now + play.scenario.step <= expectation.by + EPSILON:
        return False
    if found:
        fail(expectation, found)
    return bool(found) or expectation.always is None


class _Wait:
    """A `whenever`. It keeps only the oldest occasion that is still open, as checks that hold answer them all."""

    def __init__(self, expectation: Expectation, play: Play, tested: set[Location]) -> None:
        self._expectation = expectation
        self._tested = tested
        self._play = play
        self._since: float | None = None
        self._was_true = False
        if isinstance(expectation.whenever, OnEvent):
            probe_of(play.world).attach(partial(self._hear, expectation.whenever.event))

    def _hear(self, tag: str, sent: TraceEvent) -> None:
        if isinstance(sent, EventSent) and sent.actor.id == self._expectation.actor and matches(sent.event.tag, tag):
            self._open()

    def _open(self) -> None:
        self._since = self._play.world.time if self._since is None else self._since

    def overdue(self) -> list[Mismatch]:
        """What does not hold, if this tick was the last chance. An actor that is not there owes nothing."""
        expectation, play = self._expectation, self._play
        trigger = expectation.whenever
        actor = None if expectation.actor is None else play.world.actor(expectation.actor)
        if expectation.actor is not None and actor is None:
            self._since, self._was_true = None, False
        elif isinstance(trigger, CheckedExpression):
            try:
                is_true = bool(trigger(play.context(actor)))
            except Exception as error:
                return [Mismatch(f"a value for {trigger.text}", describe(error))]
            if is_true and not self._was_true:
                self._open()
            self._was_true = is_true
        if self._since is None:
            return []
        deadline = self._since + (expectation.within or 0) + EPSILON
        if (int(play.scenario.steps) + 1) * play.scenario.step > deadline:
            self._tested.add(expectation.written.at)
        found = list(mismatches(expectation, play))
        if not found:
            self._since = None
        elif play.world.time + play.scenario.step > deadline:
            cause = f"{trigger.event} was sent" if isinstance(trigger, OnEvent) else f"`{trigger}` became true"
            when = f"within {expectation.within:g}s after {cause} at {self._since:g}s"
            return [Mismatch(f"{expected}, {when}", actual) for expected, actual in found]
        return []


def _at_the_end(expectation: Expectation, play: Play) -> list[Mismatch]:
    """What is wrong with an expectation that the last tick left open."""
    if expectation.is_timed:
        return _never_came(expectation, play)
    if expectation.actor is not None and expectation.actor not in play.spawned:
        return [Mismatch(f"an actor '{expectation.actor}'", "there is none")]
    away = expectation.can_return_to is not None and away_from_state(expectation, play)
    if not away:
        return []
    assets = play.world.assets
    if misspelled := _no_such_state(expectation.can_return_to or "", assets):
        return [away._replace(actual=misspelled)]
    way_back = WayBack(expectation, play.scenario, Inputs(play.scenario, assets))
    try:
        again = partial(TolerantPlay, play.scenario, assets, play.seed, play.engine)
        if way_back.is_there(None, again, play.inspection.runtime.ticks):
            return []
        return [away._replace(actual=f"{away.actual}. An attempt raised {way_back.error}") if way_back.error else away]
    finally:
        play.board.install()


def _no_such_state(name: str, assets: Assets) -> str | None:
    charts = [asset.chart for asset in library_of(assets).by_name.values() if isinstance(asset, StateTree)]
    if any(chart.named(name) for chart in charts):
        return None
    return unknown("state", name, {node.state.name: None for chart in charts for node in chart.states if node.parent})


def away_from_state(expectation: Expectation, play: Play) -> Mismatch | None:
    """What a `can_return_to` says if there is no way back, or None if its actor is in that state or is gone."""
    actor = play.world.actor(expectation.actor or "")
    if actor is None or play.inspection.runtime.is_in_state(actor, expectation.can_return_to or ""):
        return None
    state = (actor.brain and actor.brain.state) or "no state"
    tried = f"no wait, no single input and none of {CONTINUATIONS} series of inputs led back"
    if not (play.scenario.explore and play.scenario.explore.may):
        tried = "waiting did not lead back. If it needs an input, list that under explore.may"
    return Mismatch(f"a way back to {expectation.can_return_to}", f"it ended in {state}, and {tried}")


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


class Mismatch(NamedTuple):
    expected: str
    actual: str


def mismatches(expectation: Expectation, play: Play) -> Iterator[Mismatch]:
    actor = None if expectation.actor is None else play.world.actor(expectation.actor)
    if expectation.calls is not None:
        calls = tuple(call for id, call in play.mocks.calls if expectation.actor in (None, id))
        if calls != expectation.calls:
            yield Mismatch(f"the calls [{', '.join(expectation.calls)}]", f"[{', '.join(calls)}]")
    for id, wanted in expectation.orders.items():
        yield from _order(id, wanted, play.world.actor(id))
    if expectation.actor is not None and actor is None:
        needs_it = any(map(expectation.written.get, ("always", "that", "status", "state", "records", "why")))
        if needs_it or expectation.actor not in play.spawned:  # one that has been removed still has its calls
            yield Mismatch(f"an actor '{expectation.actor}'", "there is none")
        return
    for expression in filter(None, (expectation.always, expectation.that)):
        yield from _expression(expression, actor, play)
    if actor is not None:
        yield from _brain(expectation, actor, play)
        yield from _evaluation(expectation, actor, play)


def _expression(expression: CheckedExpression, actor: Actor | None, play: Play) -> Iterator[Mismatch]:
    ctx = play.context(actor)
    try:
        if not expression(ctx):
            yield Mismatch(
                expression.text, "it is false" + with_values(expression, ctx)().removeprefix(expression.text)
            )
    except Exception as error:
        yield Mismatch(expression.text, describe(error))


def _brain(expectation: Expectation, actor: Actor, play: Play) -> Iterator[Mismatch]:
    status, state = (actor.brain.status, actor.brain.state) if actor.brain else (None, None)
    if expectation.status is not None:
        expected = f"the status {expectation.status.value}"
        throttle = play.inspection.throttle(actor)
        if status is None:
            yield Mismatch(expected, "it has not ticked")
        elif throttle and throttle.last != play.world.time:
            yield Mismatch(expected, f"its tick_interval skips this tick. At {throttle.last:g}s it gave {status.value}")
        elif status is not expectation.status:
            yield Mismatch(expected, status.value)
    is_active = actor.brain and expectation.state and play.inspection.runtime.is_in_state(actor, expectation.state)
    if expectation.written.get("state") and state != expectation.state and not is_active:
        yield Mismatch(f"the state {expectation.state or 'null'}", state or "it is in no state")


def _order(id: str, wanted: tuple[Any, ...] | None, unit: Actor | None) -> Iterator[Mismatch]:
    expected = f"{id} to have " + (f"the order {' '.join(map(str, wanted))}" if wanted else "no order")
    if unit is None:
        yield Mismatch(expected, f"there is no actor '{id}'")
    elif not _is_order(unit.order, wanted):
        yield Mismatch(expected, f"it has {unit.order or 'none'}")


def _is_order(order: Order | None, wanted: tuple[Any, ...] | None) -> bool:
    if order is None or wanted is None:
        return order is None and wanted is None
    command, *aim = wanted
    if order.command.name != command.name:
        return False
    if not aim or order.target is None:
        return not aim
    if isinstance(aim[0], str):
        return bool(order.target.id == aim[0])
    position = order.target.position
    return all(math.isclose(getattr(position, axis), getattr(aim[0], axis), abs_tol=1e-6) for axis in "xyz")


def _evaluation(expectation: Expectation, context: Actor, play: Play) -> Iterator[Mismatch]:
    if not (expectation.records or expectation.why):
        return
    session = play.world.tactics.session(context)
    evaluation = session.evaluation if session else None
    if evaluation is None:
        yield Mismatch(f"an evaluation by {context}", "it has no tactical session")
        return
    for id, kind in expectation.records.items():
        records = [record for record in evaluation.records if record.unit.id == id]
        if all(record.kind != kind for record in records):
            actual = " and ".join(f"{record.kind} ({record.reason})" for record in records)
            yield Mismatch(f"{id} to have the record {kind}", actual or f"it has none: {evaluation.explain(id)}")
    for id, stage in expectation.why.items():
        stop = evaluation.why(id)
        if play.world.actor(id) is None and all(record.unit.id != id for record in evaluation.records):
            yield Mismatch(f"{id} to be stopped at {stage}", f"there is no actor '{id}'")
        elif stop is None or stop.stage != stage:
            actual = f"it was stopped at {stop.stage}: {stop}" if stop else evaluation.explain(id)
            yield Mismatch(f"{id} to be stopped at {stage}", actual)
