"""Debugging one world after another: pausing, breakpoints, and the frames that the page shows.

The page's requests come on the server's threads, and only leave wishes here. `poll`, on the world's own thread and
between ticks, carries them out.
"""

from __future__ import annotations

import json
import math
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import count
from typing import Any, Literal, NamedTuple, TypeVar

from treeai._assets.assets import Assets
from treeai._core.actors import Actor
from treeai._core.diagnostics import Error, describe
from treeai._language.schema.recorded_values import JSON
from treeai._tools.studio.breakpoints import Armed, Breakpoints, Hit, Occasion
from treeai._tools.studio.requests import Handler
from treeai._trace.replay.chunks import Chunker
from treeai._trace.replay.recorder import Frame, FrameSource, header_of
from treeai._trace.traps.watching import watch_for_traps
from treeai._world.inspection import Inspection
from treeai._world.world import World

T = TypeVar("T")
# Which breakpoints a tick is for. In a run that is played again, those of the last stop show it again, if it recurs.
Heed = Literal["all", "none", "last stop"]

_PATIENCE = 3.0  # seconds without a poll, after which the game does not answer
_LONGEST_REST = 1.0  # seconds
# How far back the page can scrub: whichever of these is reached first.
MOST_SECONDS = 600
MOST_BYTES = 32 * 2**20
_MOST_WAITING = 2000  # frames
_LONGEST_PART = 600  # frames


class Debugger:
    """The state of debugging, which outlasts pages and worlds.

    Args:
        is_game: Whether the world is a game's, whose loop an error would end.
        crowd: In a world of more actors than this, only the selected ones are traced.
        rest: The wait between two views, as a multiple of the time that one takes. It bounds the cost to the game.

    Attributes:
        status: What its host has to tell the page, such as a `problem`.
    """

    def __init__(self, is_game: bool, crowd: float, rest: float) -> None:
        self.status: dict[str, Any] = {}
        self.breakpoints = Breakpoints()
        self.is_paused = False
        self.world: World | None = None
        self.history: History | None = None
        self.attachments = ExitStack()  # closed when it leaves a world
        self.on_attach: Callable[[World], None] = lambda _: None
        self._is_game = is_game
        self._crowd = crowd
        self._rest = rest
        self._next_view = 0.0
        self._lock = threading.Lock()
        self._runs = count(1)
        self._selected: dict[threading.Thread, str | None] = {}  # by the thread of each page's connection
        self._polled = time.monotonic()
        self._steps = 0
        self._is_stepping = False  # whether the last poll allowed a tick for a step
        self._hits: list[Hit] = []
        self._last_stop: set[int] = set()  # its breakpoints, until the user goes on
        self._jobs: deque[tuple[Callable[[World], Any], Future[Any]]] = deque()
        self._frames: FrameSource | None = None
        self._failure: str | None = None
        self._armed: tuple[object, Armed] | None = None  # with what it was made from
        self._following: list[Actor] | None = None
        self._ticks = 0
        self._is_exact = True  # whether the last frame has every actor as it is

    @property
    def handlers(self) -> dict[str, Handler]:
        own = (self.view, self.chunk, self.select, self.pause, self.resume, self.step)
        return {f"debug.{one.__name__}": one for one in own} | self.breakpoints.handlers

    # On the world's thread

    def attach(self, world: World, title: str, is_new_run: bool = True) -> None:
        """Start a new history, of that world from now on. A run that is not new keeps its counts of hits."""
        self.detach()
        self.follow(world.assets)
        history = History(next(self._runs), header_of(world, title))
        self._following = [] if len(world.actors) > self._crowd else None
        self._frames = FrameSource(world, history.add, self._note_failure, self._following)
        self.attachments.callback(self._frames.close)
        self.attachments.callback(watch_for_traps(world))
        self._ticks = Inspection(world).runtime.ticks
        self._failure = None
        self._hits = []
        self._steps = 0  # those that the last run had no time for
        if is_new_run:
            self._last_stop = set()
            for one in self.breakpoints.all.values():
                one.hits = 0
        self.history = history
        self.world = world
        self.on_attach(world)

    def detach(self) -> None:
        """Leave the world as if it had never been watched. Its history stays."""
        self.world = self._frames = None
        self._disarm()
        self.attachments.close()

    def follow(self, assets: Assets) -> None:
        """After an edit, move the breakpoints and the current stop to the matching rows of the new assets."""
        if edit := self.breakpoints.follow(assets, follows_ids=not self._is_game):
            self._hits = [hit.after(edit) for hit in self._hits]

    @property
    def is_at_breakpoint(self) -> bool:
        return bool(self._hits)

    def notice(self, occasion: Occasion) -> None:
        """Stop for something that the world does not tell of, if a breakpoint asks for that."""
        if self._armed:
            self._armed[1].notice(occasion)

    def _note_failure(self, error: Exception) -> None:
        self._failure = f"The view has stopped: {describe(error)}"

    def poll(self, heed: Heed = "all") -> bool:
        """Carry out the page's wishes, and say whether the world may tick."""
        self._polled = time.monotonic()
        world = self.world
        if world is None or self._frames is None:
            return False
        self.follow(world.assets)
        ticks = Inspection(world).runtime.ticks
        armed = self._armed[1] if self._armed else None
        if armed and ticks != self._ticks:
            armed.check_expressions()
        with self._lock:
            if self._is_stepping:
                self._steps = max(self._steps - (ticks - self._ticks), 0)
            if ticks != self._ticks:
                self._hits = []
            if armed and armed.hits:
                self._hits = armed.hits
                self._last_stop = {hit.breakpoint for hit in armed.hits}
                self.is_paused = True
                self._steps = 0
                armed.hits = []
            self._is_stepping = self._steps > 0
            may_tick = self._is_stepping or not self.is_paused
        self._is_exact &= ticks == self._ticks or self._following is None
        self._ticks = ticks
        while self._jobs:
            self._do(*self._jobs.popleft(), world)
        self._arm(world, heed)
        self._trace_selected(world, self._frames)
        if not (may_tick or self._is_exact or self._failure):
            self._frames.send_frame(amends=True)
            self._is_exact = True
        return may_tick

    def _arm(self, world: World, heed: Heed) -> None:
        ids = {"all": self.breakpoints.all.keys(), "none": (), "last stop": self._last_stop}[heed]
        heeded = [one for one in self.breakpoints.all.values() if one.is_enabled and one.id in ids]
        wanted = (heeded, heed)
        if self._armed is None or self._armed[0] != wanted:
            self._disarm()
            self._armed = wanted, Armed(heeded, world, self.follow, counts=heed == "all", catches=self._is_game)
        self._armed[1].follow_actors()

    def _disarm(self) -> None:
        if self._armed:
            self._armed[1].close()
        self._armed = None

    def _trace_selected(self, world: World, frames: FrameSource) -> None:
        if self._following is None and len(Inspection(world).runtime.roster.by_id) <= self._crowd:
            return
        selected = (actor for page, actor in self._selected.items() if page.is_alive())
        ids = [*selected, *(hit.actor for hit in self._hits[:1]), *(one.actor for one in self.breakpoints.all.values())]
        actors = [actor for id in dict.fromkeys(ids) if id is not None and (actor := world.actor(id))]
        if actors != self._following:
            self._following = actors
            self._is_exact = False
            frames.follow(actors)

    @staticmethod
    def _do(job: Callable[[World], Any], future: Future[Any], world: World) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job(world))
            except Exception as error:
                future.set_exception(error)

    def mark(self, actor: str | None, text: str) -> None:
        """Put a line in the history, in a frame that has the world as it is now."""
        if self._frames and not self._failure:
            self._frames.log(actor, text)
            self._frames.send_frame(amends=True)

    def show_changes(self) -> None:
        """Have the page get a frame, although the world has not ticked."""
        self._is_exact = False

    # On the server's threads

    def between_ticks(self, job: Callable[[World], T]) -> T:
        """Run `job` on the world's thread at the next poll, and return its result."""
        if self.world is None:
            raise Error("no world is running")
        future: Future[T] = Future()
        self._jobs.append((job, future))
        try:
            return future.result(_PATIENCE)
        except TimeoutError:
            if future.cancel():
                raise Error("the game is not calling studio.poll()") from None
            return future.result()

    def catch_up(self) -> None:
        if history := self.history:
            history.catch_up()

    def view(self, cursor: list[int] | None = None) -> dict[str, Any]:
        """The debugger's state, and what the page lacks of the history. A page asks again and again."""
        time.sleep(0 if self.is_paused else min(max(self._next_view - time.monotonic(), 0), _LONGEST_REST))
        state = {
            "paused": self.is_paused,
            "hits": [hit._asdict() for hit in self._hits],
            "breakpoints": [one.to_dict() for one in self.breakpoints.all.values()],
            "version": self.breakpoints.version and self.breakpoints.version.number,
            "silent": time.monotonic() > self._polled + _PATIENCE,
            "following": None if self._following is None else [actor.id for actor in self._following],
            "failure": self._failure,
            **self.status,
        }
        start = time.thread_time()
        news = self.history and self.history.since(cursor)  # after the state, so that it has the frame of any hit
        rest = self._rest if self._following is None else 2 * self._rest  # a crowd's frames cost more as it is
        self._next_view = time.monotonic() + rest * (time.thread_time() - start)
        return {"state": state, "history": news}

    def chunk(self, run: int, start: int) -> dict[str, Any]:
        history = self.history
        if history is None or history.number != run:
            raise Error("that run is over")
        return history.chunk(start)

    def select(self, actor: str | None) -> None:
        """Say which actor a page shows, since in a crowd only those are traced."""
        with self._lock:
            others = {page: id for page, id in self._selected.items() if page.is_alive()}
            self._selected = others | {threading.current_thread(): actor}

    def pause(self) -> None:
        with self._lock:
            self.is_paused = True
            self._steps = 0

    def resume(self) -> None:
        self._go_on(False, 0)

    def step(self, ticks: int = 1) -> None:
        self._go_on(True, max(ticks, 0))

    def _go_on(self, is_paused: bool, steps: int) -> None:
        with self._lock:
            self.is_paused = is_paused
            self._steps = self._steps + steps if steps else 0
            self._hits = []
            self._last_stop = set()


class _Finished(NamedTuple):
    start: int
    end: int
    time: float  # of its last frame
    summary: bytes
    chunk: bytes


class History:
    """The recent frames of one run, as the page's parts. The world's thread adds them, and other threads pack them.

    Attributes:
        number: Tells it from the studio's earlier runs.
        is_behind: Whether frames were dropped, since no thread took them in. It then takes no more.
    """

    def __init__(self, number: int, header: dict[str, Any]) -> None:
        self.number = number
        self.is_behind = False
        self._waiting: deque[Frame] = deque()
        self._lock = threading.Lock()
        self._chunker = Chunker(header)
        self._finished: deque[_Finished] = deque()
        self._size = 0
        self._dropped_trees: list[dict[str, Any]] = []
        self._start = 0  # of the part that is still growing
        self._count = 0
        self._time = 0.0
        self._longest = math.inf if header.get("watched") else MOST_SECONDS  # a py_trees tree's time is in ticks

    def add(self, frame: Frame) -> None:
        """Take a frame. This never waits."""
        self.is_behind |= len(self._waiting) >= _MOST_WAITING
        if not self.is_behind:
            self._waiting.append(frame)

    def catch_up(self) -> None:
        with self._lock:
            for _ in range(len(self._waiting)):
                if self._chunker.is_full or self._count - self._start >= _LONGEST_PART:
                    self._cut()
                frame = self._waiting.popleft()
                self._chunker.add(frame)
                self._count += 1
                self._time = frame["time"]

    def _cut(self) -> None:
        part = _Finished(self._start, self._count, self._time, *map(_packed, self._chunker.cut()))
        self._start = self._count
        self._finished.append(part)
        self._size += len(part.summary) + len(part.chunk)
        while self._finished and (self._size > MOST_BYTES or self._finished[0].time < self._time - self._longest):
            oldest = self._finished.popleft()
            self._size -= len(oldest.summary) + len(oldest.chunk)
            self._dropped_trees += _unpacked(oldest.summary)["trees"]

    def since(self, cursor: list[int] | None) -> dict[str, Any] | None:
        """What is new to a page that was last given `cursor`, or None if nothing is.

        It has the `summaries` of the parts that are new or have grown, the `chunk` of the last, and the `first` frame
        that is still kept. With `about`, the page must start again from nothing, and `trees` are of earlier parts.
        """
        self.catch_up()
        with self._lock:
            if not self._count or cursor == [self.number, self._count]:
                return None
            first = self._finished[0].start if self._finished else self._start
            known = cursor[-1] if cursor and cursor[0] == self.number else -1
            latest = self._chunker.peek()
            summaries = [_unpacked(part.summary) for part in self._finished if part.end > known]
            news = {"cursor": [self.number, self._count], "first": first, "summaries": [*summaries, latest.summary]}
            fresh = {"about": self._chunker.about(), "trees": self._dropped_trees.copy()} if known < first else {}
            return {**news, **fresh, "chunk": latest.chunk}

    def chunk(self, start: int) -> dict[str, Any]:
        """The chunk of a finished part."""
        with self._lock:
            for part in self._finished:
                if part.start == start:
                    return _unpacked(part.chunk)
        raise Error("that moment is no longer kept")


def _packed(data: dict[str, Any]) -> bytes:
    return zlib.compress(JSON.encode(data).encode("ascii"), 1)


def _unpacked(packed: bytes) -> dict[str, Any]:
    data: dict[str, Any] = json.loads(zlib.decompress(packed))
    return data
