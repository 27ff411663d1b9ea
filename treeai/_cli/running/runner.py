"""Running a scenario for `treeai run`, with its log and its recording."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from treeai._assets.assets import Assets
from treeai._assets.scenario import Scenario
from treeai._cli.running.lines import condensed
from treeai._cli.running.printer import Printer
from treeai._cli.running.report import Report
from treeai._cli.running.run_log import RunLog
from treeai._review.replay.recorder import Recorder
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._scenarios.verdict import judge, measure
from treeai._traps.watching import watch_for_traps
from treeai._world.inspection import EngineName


@dataclass(frozen=True)
class Options:
    seed: int | None
    settings: tuple[str, ...]
    engine: EngineName
    record: Path | None
    report: Path | None
    verbose: bool


def prepare(assets: Assets, scenario: Scenario, options: Options) -> tuple[Play, str | None]:
    """The play, and why its expectations do not apply, if they do not."""
    unjudged = None
    if scenario.expect and options.settings:
        unjudged = "they are for the scenario as it is written, without --set"
    elif scenario.expect and options.seed not in (None, scenario.seed):
        unjudged = f"they are for seed {scenario.seed}"
    return Play(replace(scenario, expect=()) if unjudged else scenario, assets, options.seed, options.engine), unjudged


def run(
    play: Play, unjudged: str | None, options: Options, after_tick: Callable[[RunLog], None] = lambda _: None
) -> Report:
    run_log = RunLog(play.world)
    watch_for_traps(play.world)
    with _recording(play, options):
        verdict = judge(play, lambda: after_tick(run_log), Trail(play) if play.scenario.expect else None)
    run_log.detach()
    return Report(play, run_log, verdict, measure(play, verdict), unjudged)


@contextmanager
def _recording(play: Play, options: Options) -> Iterator[None]:
    if options.record is None and options.report is None:
        yield
        return
    for file in filter(None, (options.record, options.report)):
        file.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        file = options.record or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "run.rec"
        with Recorder(play.world, file, title=play.scenario.name):
            yield
        if options.report is not None:
            from treeai._review.replay.page import write_page

            write_page(file, options.report)


def print_report(report: Report, options: Options) -> None:
    printer = Printer()
    printer.heading(report.play, options.settings)
    printer.lines(condensed(report.run_log.entries, report.play.world.time, options.verbose))
    finish(printer, report, options)


def finish(printer: Printer, report: Report, options: Options) -> None:
    printer.ending(report)
    for file in filter(None, (options.record, options.report)):
        printer.say(f"wrote {file}")
