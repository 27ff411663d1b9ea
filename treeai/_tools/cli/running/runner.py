"""Running a scenario for `treeai run`: once, or with `--watch` in real time while its files are edited."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from treeai._assets.assets import Assets, Sources, library_of
from treeai._assets.live.changes import FileWatch
from treeai._assets.loading.loader import load_sources
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import AssetError, some
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._scenarios.verdict import judge, measure
from treeai._tools.cli.output import print_warnings
from treeai._tools.cli.running.report import Printer, Report
from treeai._tools.cli.running.run_log import Line, RunLog, condensed, lines_of
from treeai._trace.profiling.profiler import Profiler
from treeai._trace.replay.page import write_page
from treeai._trace.replay.recorder import Recorder
from treeai._trace.traps.watching import watch_for_traps
from treeai._world.inspection import EngineName

_IDLE_POLL = 0.05  # seconds
_FEW_ACTORS = 6  # with more, a live run leaves out tasks and events


@dataclass(frozen=True)
class Options:
    seed: int | None
    settings: tuple[str, ...]
    engine: EngineName
    record: Path | None
    report: Path | None
    verbose: bool
    profile: bool

    @property
    def files(self) -> list[Path]:
        return list(filter(None, (self.record, self.report)))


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
    with _recording(play, options), Profiler(play.world) if options.profile else nullcontext() as profiler:
        verdict = judge(play, lambda: after_tick(run_log), Trail(play) if play.scenario.expect else None)
    run_log.detach()
    return Report(play, run_log, verdict, measure(play, verdict), unjudged, profiler)


@contextmanager
def _recording(play: Play, options: Options) -> Iterator[None]:
    if not options.files:
        yield
        return
    for file in options.files:
        file.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        file = options.record or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "run.rec"
        with Recorder(play.world, file, title=play.scenario.name):
            yield
        if options.report is not None:
            write_page(file, options.report)


def print_report(report: Report, options: Options) -> None:
    printer = Printer()
    printer.heading(report.play, options.settings)
    printer.lines(condensed(report.run_log.entries, report.play.world.time, options.verbose))
    printer.ending(report, options.files)


def watch(assets: Assets, scenario: Scenario, options: Options) -> None:
    """Run a scenario in real time, and again after each edit, until the user interrupts."""
    printer = Printer()
    with FileWatch(library_of(assets).sources) as edits:
        while True:
            live = _Live(assets, scenario, options, edits, printer)
            live.play()
            if not live.saw_an_edit:
                _wait_for(edits, printer)
            while (edited := _load(library_of(assets).sources, scenario.name, printer)) is None:
                _wait_for(edits, printer)
            assets, scenario = edited


def _wait_for(edits: FileWatch, printer: Printer) -> None:
    printer.say("\nWatching. Save a file to run it again, or press Ctrl+C to stop.", "dim")
    while not edits.take():
        time.sleep(_IDLE_POLL)


def _load(sources: Sources, name: str, printer: Printer) -> tuple[Assets, Scenario] | None:
    """Load the scenario anew, since a reload would refuse an edit that renames what the finished world was using."""
    printer.say("")
    try:
        assets = load_sources(sources)
        print_warnings(assets.warnings)
        return assets, library_of(assets).find("scenario", name)
    except AssetError as error:
        printer.say(str(error), "red")
    except LookupError as error:
        printer.say(f"error: {error}", "red")
    return None


class _Live:
    """One run of a scenario in real time."""

    def __init__(
        self, assets: Assets, scenario: Scenario, options: Options, edits: FileWatch, printer: Printer
    ) -> None:
        self.saw_an_edit = False
        self._play, self._unjudged = prepare(assets, scenario, options)
        self._assets = assets
        self._options = options
        self._edits = edits
        self._printer = printer
        self._printed = 0
        self._started = time.monotonic()

    def play(self) -> None:
        self._printer.heading(self._play, self._options.settings)
        world = self._play.world
        with self._play:
            try:
                report = run(self._play, self._unjudged, self._options, self._keep_pace)
            except AssetError as error:  # a task without code, which an edit can mend
                self._printer.say(str(error), "red")
                return
            self._catch_up(report.run_log)
            if world.assets is not self._assets and self._play.scenario.expect:
                verdict = replace(report.verdict, failures=[])
                report = replace(report, verdict=verdict, unjudged="the assets changed during the run")
            self._printer.ending(report, self._options.files)

    def _keep_pace(self, run_log: RunLog) -> None:
        self._catch_up(run_log)
        due = self._started + min(self._play.world.time + self._play.scenario.step, self._play.scenario.duration)
        self._reload_if_edited()
        while (early := due - time.monotonic()) > 0:
            time.sleep(min(early, _IDLE_POLL))
            self._reload_if_edited()

    def _catch_up(self, run_log: RunLog) -> None:
        entries = run_log.entries[self._printed :]
        self._printed = len(run_log.entries)
        in_detail = self._options.verbose or len(run_log.actors) <= _FEW_ACTORS
        wanted = (entry for entry in entries if in_detail or entry.kind not in ("task", "event"))
        self._printer.lines(lines_of(wanted, verbose=self._options.verbose))

    def _reload_if_edited(self) -> None:
        if not self._edits.take():
            return
        self.saw_an_edit = True
        world = self._play.world
        try:
            restarted = some(actor.id for actor in world.reload())
        except AssetError as error:
            self._printer.say(f"{error}\nThe edit was not loaded.", "red")
        else:
            text = f"reloaded the assets, and restarted {restarted or 'no brain'}"
            self._printer.lines([Line(world.time, world.time, "state", text)])
