"""Timing a tick's calls by their subjects, with Python's profiling hook."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from treeai._world.call_subjects import LISTENERS, Finder, Subject

Clock = Callable[[], float]
_TRIALS, _CALLS_A_TRIAL = 9, 300


class Tally:
    """A subject as it was reached through others. Its `seconds` leave out those of the tallies `below` it."""

    __slots__ = ("below", "calls", "events", "parent", "seconds", "subject")

    def __init__(self, subject: Subject, parent: Tally | None) -> None:
        self.subject = subject
        self.parent = parent
        self.below: dict[int, Tally] = {}  # by the id of the subject
        self.seconds = 0.0
        self.calls = 0
        self.events = 0  # how often the hook ran within those seconds

    def walk(self) -> Iterator[Tally]:
        waiting = [self]
        while waiting:
            yield (tally := waiting.pop())
            waiting += tally.below.values()

    def outward(self) -> Iterator[Tally]:
        """This tally, and then those that it was reached through."""
        tally: Tally | None = self
        while tally:
            yield tally
            tally = tally.parent


class Stopwatch:
    """Adds the time of whatever it is given to `time` to the tallies under `root`.

    Attributes:
        collecting: The seconds of the garbage collector, which are in no tally.
    """

    def __init__(self, finder: Callable[[FrameType], Finder | None], clock: Clock) -> None:
        self.root = Tally(Subject("system", "World"), None)
        self.ticks = 0
        self.collecting = 0.0
        self._finder = finder
        self._clock = clock
        self._finders: dict[int, Finder | None] = {}  # by the id of the code
        self._codes: list[CodeType] = []  # so that those ids are not used again
        self._tally = self.root
        self._frame: FrameType | None = None  # whose return ends the tally
        self._outer_frames: list[FrameType | None] = []
        self._events = 0
        self._since = 0.0
        self._collecting_since = 0.0

    def time(self, work: Callable[[], object]) -> None:
        if sys.getprofile() is not None:  # a thread has one hook, and another profiler has taken it
            work()
            return
        self.ticks += 1
        gc.callbacks.append(self._note_collection)
        self._since = self._clock()
        try:
            sys.setprofile(self._hear)
            work()
        finally:
            sys.setprofile(None)
            self._lap()
            gc.callbacks.remove(self._note_collection)
            self._tally, self._frame = self.root, None
            self._outer_frames.clear()

    def _hear(self, frame: FrameType, event: str, _: object) -> None:
        self._events += 1
        if event == "call":
            finder = self._finders.get(id(frame.f_code), self._learn)
            if finder is not None and self._tally.subject is not LISTENERS:
                self._lap()
                self._enter(finder(frame), frame)
                self._since = self._clock()
        elif frame is self._frame and event == "return":
            self._lap()
            self._tally = self._tally.parent or self.root
            self._frame = self._outer_frames.pop()
            self._since = self._clock()

    def _learn(self, frame: FrameType) -> Subject | None:
        self._codes.append(frame.f_code)
        finder = self._finders[id(frame.f_code)] = self._finder(frame)
        return finder(frame) if finder else None

    def _enter(self, subject: Subject | None, frame: FrameType) -> None:
        tally = self._tally
        if subject is None or subject is tally.subject or (tally.subject.is_python and _is_helper(subject, tally)):
            return
        below = tally.below.get(id(subject)) or tally.below.setdefault(id(subject), Tally(subject, tally))
        below.calls += 1
        self._outer_frames.append(self._frame)
        self._tally, self._frame = below, frame

    def _lap(self) -> None:
        self._tally.seconds += self._clock() - self._since
        self._tally.events += self._events
        self._events = 0

    def _note_collection(self, phase: str, _: dict[str, Any]) -> None:
        """A collection is paid for by whoever happens to allocate next, so it is kept apart."""
        if phase == "start":
            self._collecting_since = self._clock()
        else:
            seconds = self._clock() - self._collecting_since
            self.collecting += seconds
            self._since += seconds


def _is_helper(subject: Subject, caller: Tally) -> bool:
    """Whether a call is part of the work of the Python function that made it."""
    return subject.kind in ("code", "system", "stepping") or (subject.is_python and subject.name == caller.subject.name)


def cost_of_an_event(clock: Clock) -> float:
    """The seconds that each run of the hook adds to a call that has no subject."""

    def call() -> None:
        for _ in range(_CALLS_A_TRIAL):
            _nothing()

    costs = []
    for _ in range(_TRIALS):
        start = clock()
        call()
        bare = clock() - start
        stopwatch = Stopwatch(lambda _: None, clock)
        stopwatch.time(call)
        costs.append((stopwatch.root.seconds - bare) / max(stopwatch.root.events, 1))
    return max(sorted(costs)[_TRIALS // 4], 0)


def _nothing() -> None:
    len("")
