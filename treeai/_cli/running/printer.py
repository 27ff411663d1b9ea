"""Printing a run: in colour on a terminal, and as plain text anywhere else."""

from __future__ import annotations

import math
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from treeai._cli.output import echo
from treeai._cli.running.lines import Line, shown
from treeai._cli.running.report import Report
from treeai._core.names import printable
from treeai._scenarios.play import Play

_PIPED_WIDTH = 120
_TIME_WIDTH = 7
_STYLES = {"state": "bold", "order": "cyan", "spawn": "green", "property": "yellow", "log": "magenta", None: "dim"}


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

    def ending(self, report: Report) -> None:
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
        self._verdict(report)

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
