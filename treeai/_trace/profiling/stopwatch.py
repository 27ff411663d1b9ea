"""Timing a tick's calls by their subjects, with Python's profiling hook."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from treeai._world.call_subjects import LISTENERS, Finder, Subject

Clock = Callable[[], float]
_TRIALS, _CALLS_A_TRIAL = 9, 300
_HELPING = ("code", "system", "stepping")  # called from a task or the like, these are part of its work


class Tally:
    """A subject as it was reached through others. Its `seconds` leave out those of the tallies `below` it."""

    __slots__ = ("below", "calls", "native_calls", "parent", "python_calls", "seconds", "subject")

    def __init__(self, subject: Subject, parent: Tally | None) -> None:
        self.subject = subject
        self.parent = parent
        self.below: dict[int, Tally] = {}  # by the id of the subject
        self.seconds = 0.0
        self.calls = 0
        self.python_calls = self.native_calls = 0  # that were made within those seconds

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
        self._every_finder: dict[int, Finder | None] = {}  # by the id of the code
        self._finders_in_python: dict[int, Finder | None] = {}  # without those of helpers
        self._finders = self._every_finder
        self._unknown: Finder | None = self._learn
        self._codes: list[CodeType] = []  # so that those ids are not used again
        self._tally = self.root
        self._frame: FrameType | None = None  # whose return ends the tally
        self._outer_frames: list[FrameType | None] = []
        self._python_calls = self._native_calls = 0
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
            self._switch(self.root, None)
            self._outer_frames.clear()

    def _hear(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            self._python_calls += 1
            if finder := self._finders.get(id(frame.f_code), self._unknown):
                self._lap()
                self._enter(finder(frame), frame)
                self._since = self._clock()
        elif event == "c_call":
            self._native_calls += 1
        elif frame is self._frame and event == "return":
            self._lap()
            self._switch(self._tally.parent or self.root, self._outer_frames.pop())
            self._since = self._clock()

    def _learn(self, frame: FrameType) -> Subject | None:
        self._codes.append(frame.f_code)
        finder = self._every_finder[id(frame.f_code)] = self._finder(frame)
        subject = finder(frame) if finder else None
        self._finders_in_python[id(frame.f_code)] = None if subject and subject.kind in _HELPING else finder
        return subject

    def _enter(self, subject: Subject | None, frame: FrameType) -> None:
        tally = self._tally
        if subject is None or subject is tally.subject or _is_helper(subject, tally.subject):
            return
        below = tally.below.get(id(subject)) or tally.below.setdefault(id(subject), Tally(subject, tally))
        below.calls += 1
        self._outer_frames.append(self._frame)
        self._switch(below, frame)

    def _switch(self, tally: Tally, frame: FrameType | None) -> None:
        """Each call that cannot have a subject here must cost the hook the same, so that this can be taken off."""
        self._tally, self._frame = tally, frame
        if tally.subject is LISTENERS:
            self._finders, self._unknown = {}, None
        else:
            self._finders = self._finders_in_python if tally.subject.is_python else self._every_finder
            self._unknown = self._learn

    def _lap(self) -> None:
        tally = self._tally
        tally.seconds += self._clock() - self._since
        tally.python_calls += self._python_calls
        tally.native_calls += self._native_calls
        self._python_calls = self._native_calls = 0

    def _note_collection(self, phase: str, _: dict[str, Any]) -> None:
        """A collection is paid for by whoever happens to allocate next, so it is kept apart."""
        if phase == "start":
            self._collecting_since = self._clock()
        else:
            seconds = self._clock() - self._collecting_since
            self.collecting += seconds
            self._since += seconds


def _is_helper(subject: Subject, caller: Subject) -> bool:
    """Whether a call is part of its caller's own work."""
    if not caller.is_python:
        return (caller.kind, subject.kind) == ("node", "stepping")
    return subject.kind in _HELPING or (subject.is_python and subject.name == caller.name)


class Overhead(NamedTuple):
    """The seconds that the hook adds to a call that has no subject, and the `least` that such a call takes unheard."""

    python: float
    native: float
    least: float

    @classmethod
    def measured(cls, clock: Clock) -> Overhead:
        python, _ = _cost_of_hearing(lambda _: None, clock)
        return cls(python, *_cost_of_hearing(len, clock))

    def taken_off(self, tally: Tally) -> float:
        """The hook can cost far more than the calls that it hears, so a small error in its cost could hide them."""
        left = tally.seconds - tally.python_calls * self.python - tally.native_calls * self.native
        return max(left, min((tally.python_calls + tally.native_calls) * self.least, tally.seconds))


def _cost_of_hearing(function: Callable[[str], object], clock: Clock) -> tuple[float, float]:
    """What the hook adds to a call, and what the call takes by itself."""

    def call() -> None:
        for _ in range(_CALLS_A_TRIAL):
            function("")

    costs, bare = [], []
    for _ in range(_TRIALS):
        start = clock()
        call()
        bare.append((clock() - start) / _CALLS_A_TRIAL)
        stopwatch = Stopwatch(lambda _: None, clock)
        stopwatch.time(call)
        costs.append(stopwatch.root.seconds / _CALLS_A_TRIAL - bare[-1])
    return max(sorted(costs)[_TRIALS // 4], 0), min(bare)  # the slower trials were interrupted
