"""Running a scenario in real time, while its files are edited."""

from __future__ import annotations

import time
from dataclasses import replace

from treeai._assets.assets import Assets, Sources, library_of
from treeai._assets.live.changes import FileWatch
from treeai._assets.loader import load_sources
from treeai._assets.scenario import Scenario
from treeai._cli.output import print_warnings
from treeai._cli.running.lines import Line, lines_of
from treeai._cli.running.printer import Printer
from treeai._cli.running.run_log import RunLog
from treeai._cli.running.runner import Options, finish, prepare, run
from treeai._core.errors import AssetError
from treeai._core.names import some

_IDLE_POLL = 0.05  # seconds
_FEW_ACTORS = 6  # with more, a live run leaves out tasks and events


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
            finish(self._printer, report, self._options)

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
