"""What if in a running studio. Requests leave wishes here, and the player's loop does the work, a slice at a time."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._assets.live.project import InUse, LiveProject
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import Error, Location, describe
from treeai._core.runtime import logger
from treeai._language.yaml.edits.stored import StoredFile
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.files import AssetFile
from treeai._tools.studio.requests import Handler
from treeai._tools.studio.what_if.comparison import Baseline, Work
from treeai._tools.studio.what_if.expecting import Addition, Kind, Seen, expectation_for

_DELAY = 0.3  # seconds in which an edit has the machine to itself, to show in the editor
_SLICE = 0.01  # seconds
_PAUSE = 0.001  # seconds after a slice, for the server's threads
_PATIENCE = 5.0  # seconds without a turn, after which a request gives up
_STEPS = 20  # in which progress is told, as each one redraws the page


class _Subject(NamedTuple):
    version: int
    name: str
    seed: int | None


class WhatIf:
    """Compares the scenario on the screen with its run in the baseline, after each edit.

    Args:
        tell: Takes the `phase`, `progress` and `failure`, what it is `about`, and the latest `report`'s number.
    """

    def __init__(self, project: LiveProject, tell: Callable[[dict[str, Any]], None]) -> None:
        self._project = project
        self._tell = tell
        self._baseline: Baseline | None = None
        self._accepted = 0  # the project's version in the baseline
        self._baseline_name = ""
        self._assets: Assets | None = None
        self._in_use = project.in_use  # for those assets
        self._scenario: Scenario | None = None
        self._subject: _Subject | None = None
        self._report: dict[str, Any] | None = None
        self._reports = 0
        self._phase = "idle"
        self._start = 0.0
        self._work: Work[None] | None = None
        self._is_expecting = False  # whether that is the answer to the first of `_asked`
        self._turns = 0
        self._wishes: deque[Callable[[], None]] = deque()
        self._asked: deque[tuple[Seen, Future[Addition]]] = deque()
        self._show("idle")

    @property
    def handlers(self) -> dict[str, Handler]:
        return {
            f"what_if.{one.__name__}": one for one in (self.report, self.accept, self.stop, self.again, self.expect)
        }

    # On the server's threads

    def report(self) -> dict[str, Any] | None:
        return self._report

    def accept(self) -> None:
        """Make the files as they last loaded the baseline."""
        self._wishes.append(self._accept)

    def stop(self) -> None:
        self._wishes.append(lambda: self._end("stopped") if self._phase == "comparing" else None)

    def again(self) -> None:
        """Start a comparison that was stopped. The run on the screen starts again too, as after an edit."""
        self._project.touch()

    def expect(
        self, time: float, kind: Kind, shown: Any, actor: str | None = None, key: str | None = None
    ) -> dict[str, Any]:
        """The params of the `edit.append` for an expectation of something on the screen, and its `line`."""
        if not 0 <= time < 1e12:
            raise Error("a time is at least 0")
        future: Future[Addition] = Future()
        self._asked.append((Seen(time, kind, actor, key, shown), future))
        turns = -1
        while not wait([future], _PATIENCE).done:
            if turns == (turns := self._turns):
                raise Error("the studio has stopped playing")
        file, text, document, value = future.result()
        place = {"file": file, "revision": _revision_of(file, text), "path": [document, "expect"]}
        return {**place, "value": value, "line": Item.of(value, Location(file)).inline()}

    # On the player's thread

    def follow(self, assets: Assets, scenario: Scenario | None, seed: int | None, version: int) -> None:
        """Take in what the player has loaded. The baseline keeps its own plugins' code, so that is compared too."""
        self._in_use = self._project.in_use
        self._baseline = self._baseline or self._new_baseline(assets, version, "opened")
        name = scenario.name if scenario else self._subject.name if self._subject else ""
        subject = _Subject(version, name, seed)
        is_known = subject == self._subject and self._phase in ("done", "stopped")
        self._assets = assets
        self._scenario = scenario
        self._subject = subject
        if _is_same(self._baseline.assets, assets):
            self._end("idle" if version == self._accepted else "unchanged")
        elif not is_known:
            self._end("comparing" if scenario or name in self._baseline.assets.names("scenario") else "idle")
            self._start = time.monotonic() + _DELAY

    def wait_for_valid_files(self) -> None:
        if self._baseline is not None:
            self._end("invalid")

    def turn(self) -> None:
        """Do a slice of the work, if there is any."""
        self._turns += 1
        while self._wishes:
            self._wishes.popleft()()
        if self._asked and not self._is_expecting:
            self._drop_work()  # a comparison starts again afterwards, since only one run may be under way
            self._work = self._expect(*self._asked[0])
            self._is_expecting = True
        elif self._work is None and self._phase == "comparing" and time.monotonic() >= self._start:
            self._work = self._compare()
        deadline = time.monotonic() + _SLICE
        while self._work and time.monotonic() < deadline:
            if next(self._work, None) is None:
                self._drop_work()
        if self.is_busy:
            time.sleep(_PAUSE)

    @property
    def is_busy(self) -> bool:
        return self._phase == "comparing" or bool(self._asked)

    def close(self) -> None:
        self._drop_work()

    def _compare(self) -> Work[None]:
        assert self._baseline and self._assets and self._subject
        work = self._baseline.compare(self._assets, self._subject.name, self._subject.seed)
        try:
            while True:
                self._show("comparing", progress=int(next(work) * _STEPS) / _STEPS)
                yield 0
        except StopIteration as end:
            self._report = end.value
            self._reports += 1
            self._show("done")
        except Exception as error:
            self._show("failed", failure=_reason(error))
        finally:
            work.close()

    def _expect(self, seen: Seen, future: Future[Addition]) -> Work[None]:
        """Answer the first of `_asked`. If an edit cuts this short, it starts again."""
        scenario = self._scenario
        try:
            if scenario is None:
                raise Error("no scenario is being played")
            future.set_result((yield from expectation_for(seen, self._project.sources, scenario.name)))
        except Exception as error:
            future.set_exception(Error(_reason(error)))
        self._asked.popleft()
        if scenario and scenario.game:  # which may have kept the state of the run on the screen
            self._project.touch()

    def _accept(self) -> None:
        if self._assets and self._subject:
            self._baseline = self._new_baseline(self._assets, self._subject.version, "accepted")
            self._end("invalid" if self._phase == "invalid" else "idle")

    def _new_baseline(self, assets: Assets, version: int, how: str) -> Baseline:
        self._accepted = version
        self._baseline_name = f"baseline {how} at {time.strftime('%H:%M')}"
        in_use = self._in_use
        return Baseline(assets, lambda work: work if in_use == self._project.in_use else _within(in_use, work))

    def _end(self, phase: str) -> None:
        self._drop_work()
        self._show(phase)

    def _drop_work(self) -> None:
        if self._work is not None:
            self._work.close()
        self._work = None
        self._is_expecting = False

    def _show(self, phase: str, progress: float = 0, failure: str | None = None) -> None:
        self._phase = phase
        if phase in ("idle", "unchanged"):
            self._report = None
        status = {"phase": phase, "progress": progress, "failure": failure, "report": self._report and self._reports}
        self._tell(status | {"about": self._about()})

    def _about(self) -> str | None:
        """What is compared: the scenario, its seed or its two seeds, and the baseline."""
        if self._subject is None or self._scenario is None:
            return None
        seeds = [self._scenario.seed if self._subject.seed is None else self._subject.seed]
        if self._phase == "done" and self._report:
            seeds = [run["seed"] for side in ("before", "after") if (run := self._report[side])]
        seed = " → ".join(map(str, dict.fromkeys(seeds)))
        return f"{self._subject.name}, seed {seed}, {self._baseline_name}"


def _within(in_use: InUse, work: Work[Any]) -> Work[Any]:
    """Do some work with older plugins' modules, which a task may import as it runs. They are out while it pauses."""
    try:
        while True:
            deadline = time.monotonic() + _SLICE
            with in_use():
                progress = next(work)
                while time.monotonic() < deadline:
                    progress = next(work)
            yield progress
    except StopIteration as end:
        return end.value
    finally:
        with in_use():
            work.close()


def _revision_of(name: str, text: str) -> str:
    """The editor's revision of a file, which must still have that text."""
    file = AssetFile(StoredFile.read(Path(name)))
    if file.stored.text != text:
        raise Error("the scenario's file has changed meanwhile. Try again")
    return file.revision


def _is_same(before: Assets, after: Assets) -> bool:
    """Whether two loads say the same, with the same plugins and project file."""
    old, new = library_of(before), library_of(after)
    contents = [{key: asset.written.content() for key, asset in one.by_name.items()} for one in (old, new)]
    return old.sources is new.sources and contents[0] == contents[1]


def _reason(error: Exception) -> str:
    if isinstance(error, Error):
        return str(error)
    logger.error("what if failed", exc_info=error)
    return describe(error)
