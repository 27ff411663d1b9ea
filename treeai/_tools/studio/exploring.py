"""The Explore tab's requests. The search has a process of its own, as a game may keep state outside its world."""

from __future__ import annotations

import multiprocessing
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import AssetError, Error, describe
from treeai._language.schema.hints import record_of
from treeai._language.yaml import parser
from treeai._scenarios.explore.search import Search
from treeai._scenarios.explore.writing import free_names, with_name
from treeai._scenarios.inputs import read_within
from treeai._scenarios.sweep.snapshot import Snapshot
from treeai._scenarios.sweep.workers import serve_parent
from treeai._tools.studio.requests import Handler

_TELL_EVERY = 0.2  # seconds
_MOST_RUNS = 10_000_000


class Exploring:
    """Runs one search at a time, and keeps the finds of the latest.

    Args:
        tell: Takes the `phase`, any `failure`, the number of the latest `report`, and the `origins` of all finds.
    """

    def __init__(self, tell: Callable[[dict[str, Any]], None]) -> None:
        self._tell = tell
        self._assets: Assets | None = None
        self._explored: Assets | None = None
        self._report: dict[str, Any] | None = None
        self._reports = 0
        self._origins: dict[str, str] = {}  # each find's scenario, also for one that is still open after a new search
        self._phase = "idle"
        self._failure: str | None = None
        self._child: tuple[BaseProcess, Connection] | None = None
        self._wishes: deque[Callable[[], None]] = deque()
        self._show()

    @property
    def handlers(self) -> dict[str, Handler]:
        return {f"explore.{one.__name__}": one for one in (self.start, self.stop, self.report)}

    # On the server's threads

    def start(self, name: str, runs: int, seed: int) -> None:
        if not (1 <= runs <= _MOST_RUNS and seed >= 0):
            raise Error(f"a search takes 1 to {_MOST_RUNS:,} runs, and a seed of at least 0")
        self._wishes.append(partial(self._begin, name, runs, seed))

    def stop(self) -> None:
        self._wishes.append(lambda: self._end("stopped") if self._child else None)

    def report(self) -> dict[str, Any] | None:
        """What `treeai explore --json` prints. Each find also has its `name`, and whether it `is_kept`."""
        report, assets, explored = self._report, self._assets, self._explored
        if not (report and assets and explored):
            return None
        finds = [find | {"is_kept": find["name"] in assets.names("scenario")} for find in report["finds"]]
        before, now = (_contents(one, report["scenario"]) for one in (explored, assets))
        return report | {"finds": finds, "is_outdated": before != now}

    # On the player's thread

    def follow(self, assets: Assets) -> list[Scenario]:
        """Take in what the player has loaded. Gives the finds that are in no file, as scenarios of those assets."""
        if assets is not self._assets:
            self._assets = assets
            self._show()
        scenarios = []
        for find in self._report["finds"] if self._report else ():
            if find["yaml"] and find["name"] not in assets.names("scenario"):
                [document] = parser.parse(find["yaml"], f"<{find['name']}>").documents
                with suppress(AssetError):  # an edit has taken away something that it names
                    scenarios.append(read_within(document, assets, record_of(Scenario), document))
        return scenarios

    def turn(self) -> None:
        while self._wishes:
            self._wishes.popleft()()
        while self._child and self._child[1].poll():
            try:
                phase, content = self._child[1].recv()
            except (EOFError, OSError):
                phase, content = "failed", "the search's process died. Did a plugin crash it, or did memory run out?"
            if phase == "failed":
                self._end(phase, content)
            else:
                self._report = content
                self._origins = self._origins | {find["name"]: content["scenario"] for find in content["finds"]}
                if phase == "done":
                    self._end(phase)
                else:
                    self._show()

    def close(self) -> None:
        if self._child:
            process, connection = self._child
            self._child = None
            process.kill()
            process.join()
            connection.close()

    def _begin(self, name: str, runs: int, seed: int) -> None:
        self.close()
        self._report = None
        self._explored = self._assets
        if self._assets is None or name not in self._assets.names("scenario"):
            self._end("failed", f"there is no scenario '{name}' in the files")
            return
        try:
            snapshot = Snapshot.of(library_of(self._assets).sources)
        except (AssetError, OSError) as error:
            self._end("failed", str(error))
            return
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_search, args=(theirs, snapshot, name, runs, seed), daemon=True)
        process.start()
        theirs.close()
        self._child = (process, ours)  # type: ignore[assignment,unused-ignore]
        self._phase, self._failure = "searching", None
        self._show()

    def _end(self, phase: str, failure: str | None = None) -> None:
        self.close()
        self._phase, self._failure = phase, failure
        self._show()

    def _show(self) -> None:
        self._reports += 1
        self._tell({"phase": self._phase, "failure": self._failure, "report": self._reports, "origins": self._origins})


def _contents(assets: Assets, scenario: str) -> list[Any]:
    """What the assets say, apart from the other scenarios."""
    every = library_of(assets).by_name.values()
    return [one.written.content() for one in every if not isinstance(one, Scenario) or one.name == scenario]


def _search(connection: Connection, snapshot: Snapshot, name: str, runs: int, seed: int) -> None:
    """The work of the other process. It sends a phase and the report so far, or "failed" and why."""
    serve_parent()

    def report() -> dict[str, Any]:
        data = search.to_dict()
        names = free_names(name, assets.names("scenario"))
        for entry, find, own in zip(data["finds"], search.finds, names, strict=False):
            entry |= {"name": own, "yaml": find.body and with_name(own, find.body)}
        has_rules = not all(one.is_timed for one in scenario.expect)
        return data | {"total": runs, "seed": seed, "file": scenario.at.file, "has_rules": has_rules}

    try:
        assets = snapshot.load()
        scenario = library_of(assets).find("scenario", name)
        search = Search(scenario, assets, seed)
        due = 0.0
        for found in search.play(runs):
            if found or time.monotonic() >= due:
                connection.send(("searching", report()))
                due = time.monotonic() + _TELL_EVERY
        connection.send(("done", report()))
    except Exception as error:
        connection.send(("failed", str(error) if isinstance(error, Error) else describe(error)))
