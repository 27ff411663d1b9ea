"""A finished run as JSON and as text. The text is in colour on a terminal, and plain anywhere else."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from treeai._core.actors import Actor
from treeai._core.diagnostics import RunError, printable, some
from treeai._core.runtime import EPSILON
from treeai._scenarios.metrics import Metric
from treeai._scenarios.play import Play
from treeai._scenarios.verdict import Verdict
from treeai._tools.cli.output import echo
from treeai._tools.cli.running.run_log import Line, LogEntry, RunLog, grouped, scalars, shown, team_or_side
from treeai._trace.profiling.profiler import Profiler

_MOST_ROWS = 12
_MOST_NAMED = 4
_PIPED_WIDTH = 120
_TIME_WIDTH = 7
_STYLES = {"state": "bold", "order": "cyan", "spawn": "green", "property": "yellow", "log": "magenta", None: "dim"}


@dataclass(frozen=True)
class Report:
    """A finished run, whose world must still be open. `unjudged` says why its expectations were set aside, if so."""

    play: Play
    run_log: RunLog
    verdict: Verdict
    metrics: dict[str, Metric]
    unjudged: str | None
    profiler: Profiler | None

    @property
    def ending(self) -> str:
        scenario = self.play.scenario
        time = self.play.world.time
        if isinstance(self.verdict.error, RunError):  # a setting without effect has not cut it short
            return "error"
        return "until" if time + scenario.step <= scenario.duration + EPSILON else "duration"

    def headline(self) -> str:
        until = f"when this held: {self.play.scenario.until}"
        why = {"error": "on an error.", "until": until, "duration": "when the time ran out."}
        return f"It ended at {self.play.world.time:g}s, {why[self.ending]}"

    def outcome(self) -> list[str]:
        rows = [*self._teams(), *self._individuals()]
        rows[_MOST_ROWS:] = [f"and {len(rows) - _MOST_ROWS} more"] if len(rows) > _MOST_ROWS else []
        if shared := self.play.world.shared:
            rows.append(f"shared: {_pairs(shared)}")
        return rows

    def _teams(self) -> Iterator[str]:
        for name, units in grouped((actor for actor in self.run_log.actors if actor.unit), team_or_side).items():
            left = [unit for unit in units if not unit.removed]
            names = f": {some(map(_with_health, left))}" if 0 < len(left) <= _MOST_NAMED else ""
            yield f"{name or 'the world'} has {len(left)} of {len(units)} units left{names}"

    def _individuals(self) -> Iterator[str]:
        for actor in self.play.world.actors:
            state = actor.brain.state if actor.brain else None
            properties = scalars(actor) if actor.unit is None else {}
            if facts := ", ".join(filter(None, [state and f"in {state}", _pairs(properties)])):
                yield f"{actor}: {facts}"

    def to_dict(self) -> dict[str, Any]:
        play = self.play
        verdict = self.verdict.to_dict()
        return {
            "scenario": play.scenario.name,
            "seed": play.seed,
            "time": play.world.time,
            "ended_by": self.ending,
            "story": [_entry(entry) for entry in self.run_log.entries],
            "actors": [_actor(actor) for actor in self.run_log.actors],
            **{key: value for view in self.run_log.views for key, value in view.report_data().items()},
            "shared": _data(play.world.shared),
            "metrics": self.metrics,
            "judged": self.unjudged is None,
            **{key: verdict[key] for key in ("passed", "failures", "error", "warnings")},
            **({"profile": self.profiler.to_dict()} if self.profiler else {}),
        }


def _pairs(values: dict[str, Any]) -> str:
    return some(f"{name} {shown(value)}" for name, value in values.items())


def _with_health(unit: Actor) -> str:
    return f"{unit} (health {shown(unit.health)})" if hasattr(unit, "health") else unit.id


def _entry(entry: LogEntry) -> dict[str, Any]:
    place = dict([entry.place] if entry.place else [])
    extras = {"text": entry.text or None, "by": entry.by, **place, "change": entry.change}
    given = {key: _data(value) for key, value in extras.items() if value is not None}
    return {"time": entry.time, "kind": entry.kind, "actor": entry.actor.id, **given}


def _actor(actor: Actor) -> dict[str, Any]:
    facts = {key: getattr(actor, key) for key in ("id", "unit", "team", "squad", "side", "removed", "position")}
    state = actor.brain.state if actor.brain else None
    data: dict[str, Any] = _data(facts | {"state": state, "order": actor.order, "properties": actor.properties})
    return data


def _data(value: Any, depth: int = 8) -> Any:
    """A value as JSON data, with whatever JSON cannot hold as text."""
    if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if depth and isinstance(value, dict):
        return {str(key): _data(entry, depth - 1) for key, entry in value.items()}
    if depth and isinstance(value, list | tuple):
        return [_data(entry, depth - 1) for entry in value]
    return str(value)


class Printer:
    def __init__(self) -> None:
        self._console = Console(highlight=False)
        if not self._console.is_terminal:
            self._console.width = _PIPED_WIDTH  # the same bytes, whatever window the pipe was started in

    def heading(self, play: Play, settings: Iterable[str]) -> None:
        self.say(", ".join([play.scenario.name, f"seed {play.seed}", *settings]), "bold")
        if play.scenario.description:
            self.say(play.scenario.description.strip(), "dim")
        self.say("")

    def lines(self, lines: Iterable[Line]) -> None:
        table = Table.grid(padding=(0, 2))
        previous = None
        table.add_column(justify="right", style="dim", min_width=_TIME_WIDTH, no_wrap=True)
        table.add_column(overflow="fold")
        for line in lines:
            when = _when(line)
            table.add_row("" if when == previous else when, _text(line.text, _STYLES.get(line.kind, "")))
            previous = when
        if table.row_count:
            self._print(table)

    def ending(self, report: Report, written: Iterable[object]) -> None:
        for heading, table in filter(None, (view.report_table() for view in report.run_log.views)):
            self.say("")
            self.say(heading, "bold")
            self._print(table)
        self.say("")
        self.say(report.headline(), "bold")
        for row in report.outcome():
            self._print(Padding(_text(row), (0, 0, 0, 2), expand=False))
        for name, value in report.metrics.items():
            self.say(f"  {name} = {shown(value)}", "bold")
        if report.profiler:
            self.say(f"\n{report.profiler}")
        self._verdict(report)
        for file in written:
            self.say(f"wrote {file}")

    def _verdict(self, report: Report) -> None:
        verdict = report.verdict
        count = len(report.play.scenario.expect)
        if problems := verdict.report():
            self.say(f"\n{problems}")
        if report.unjudged:
            self.say(f"\nThe expectations were not judged: {report.unjudged}.", "yellow")
        elif verdict.failures:
            self.say(f"\nFAIL: {len(verdict.failures)} of {count} expectations did not hold.", "bold red")
        elif count and verdict.passed:
            self.say(f"\n{'The expectation' if count == 1 else f'All {count} expectations'} held.", "bold green")

    def say(self, text: str, style: str = "") -> None:
        self._print(_text(text, style), soft_wrap=True)

    def _print(self, renderable: RenderableType, soft_wrap: bool = False) -> None:
        if self._console.is_terminal:
            self._console.print(renderable, soft_wrap=soft_wrap)
            return
        with self._console.capture() as capture:
            self._console.print(renderable, soft_wrap=soft_wrap)
        echo("\n".join(line.rstrip() for line in capture.get().splitlines()))


def _when(line: Line) -> str:
    if line.end - line.start >= 2:
        return f"{math.floor(line.start)}-{math.ceil(line.end)}s"
    return f"{line.end:g}s" if line.start == line.end else f"{line.start:g}-{line.end:g}s"


def _text(text: str, style: str = "") -> Text:
    """A designer's text for rich, which takes it neither for markup nor for a command to the terminal."""
    return Text(printable(text), style)
