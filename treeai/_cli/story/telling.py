"""Running a scenario for its story: at full speed, or live while its files are edited."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from treeai._assets.assets import Assets
from treeai._assets.scenario import Scenario
from treeai._behavior.engine import EngineName
from treeai._cli.story.chronicle import Chronicle
from treeai._cli.story.lines import Line, lines_of, some, story
from treeai._cli.story.printer import Printer
from treeai._cli.story.report import Report
from treeai._core.errors import AssetError, RunError
from treeai._review.replay.recorder import Recorder
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._scenarios.verdict import judge
from treeai._world.watching import Watcher

_IDLE_POLL = 0.05  # seconds
_FEW_ACTORS = 6  # a live story tells the details of no more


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
    play: Play, unjudged: str | None, options: Options, after_tick: Callable[[Chronicle], None] = lambda _: None
) -> Report:
    chronicle = Chronicle(play.world)
    with _recording(play, options):
        verdict = judge(play, lambda: after_tick(chronicle), Trail(play) if play.scenario.expect else None)
    chronicle.detach()
    metrics = {}
    if verdict.error is None:
        try:
            metrics = play.metrics()
        except RunError as error:
            verdict.error = error
    return Report(play, chronicle, verdict, metrics, unjudged)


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


def tell(report: Report, options: Options) -> None:
    printer = Printer()
    printer.heading(report.play, options.settings)
    printer.lines(story(report.chronicle.beats, report.play.world.time, options.verbose))
    _finish(printer, report, options)


def _finish(printer: Printer, report: Report, options: Options) -> None:
    printer.ending(report)
    for file in filter(None, (options.record, options.report)):
        printer.say(f"wrote {file}")


def watch(assets: Assets, scenario: Scenario, options: Options) -> None:
    """Until it is interrupted: run in real time, and again after each edit."""
    while True:
        live = _Live(*prepare(assets, scenario, options), options)
        with live.play.world, live.watcher:
            live.run()
            scenario = live.edited_scenario()
            assets = live.play.world.assets


class _Live:
    def __init__(self, play: Play, unjudged: str | None, options: Options) -> None:
        self.play, self._unjudged, self._options = play, unjudged, options
        self.watcher = Watcher(play.world, self._on_reload, self._on_error)
        self._printer = Printer()
        self._told, self._edited, self._over = 0, False, False
        self._started = time.monotonic()

    def run(self) -> None:
        self._printer.heading(self.play, self._options.settings)
        self._started = time.monotonic()
        try:
            report = run(self.play, self._unjudged, self._options, self._keep_pace)
        except AssetError as error:  # a task without code, which an edit can mend
            self._printer.say(str(error), "red")
        else:
            self._catch_up(report.chronicle)
            if self._edited and self.play.scenario.expect:
                verdict = replace(report.verdict, failures=[])
                report = replace(report, verdict=verdict, unjudged="the assets changed during the run")
            _finish(self._printer, report, self._options)
        self._over = True

    def edited_scenario(self) -> Scenario:
        while True:
            if not self._edited:
                self._printer.say("\nWatching. Save a file to run it again, or press Ctrl+C to stop.", "dim")
                while not self.watcher.poll():
                    time.sleep(_IDLE_POLL)
            self._printer.say("")
            self._edited = False
            try:
                scenario: Scenario = self.play.world.assets._find("scenario", self.play.scenario.name)
            except LookupError as error:
                self._printer.say(f"error: {error}", "red")
            else:
                return scenario

    def _keep_pace(self, chronicle: Chronicle) -> None:
        self._catch_up(chronicle)
        due = self._started + min(self.play.world.time + self.play.scenario.step, self.play.scenario.duration)
        self.watcher.poll()
        while (early := due - time.monotonic()) > 0:
            time.sleep(min(early, _IDLE_POLL))
            self.watcher.poll()

    def _catch_up(self, chronicle: Chronicle) -> None:
        beats, self._told = chronicle.beats[self._told :], len(chronicle.beats)
        in_detail = self._options.verbose or len(chronicle.cast) <= _FEW_ACTORS
        told = (beat for beat in beats if in_detail or beat.kind not in ("task", "event"))
        self._printer.lines(lines_of(told, verbose=self._options.verbose))

    def _on_reload(self, restarted: list[str]) -> None:
        self._edited, now = True, self.play.world.time
        if not self._over:
            text = f"reloaded the assets, and restarted {some(restarted) or 'no brain'}"
            self._printer.lines([Line(now, now, "state", text)])

    def _on_error(self, error: AssetError) -> None:
        self._printer.say(f"{error}\nThe edit was not loaded.", "red")
