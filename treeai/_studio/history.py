"""The recent past of a world, as the parts that the page shows. The game adds frames, and other threads do the rest."""

from __future__ import annotations

import json
import threading
import zlib
from collections import deque
from typing import Any, NamedTuple

from treeai._core.errors import Error
from treeai._review.replay.chunks import Chunker
from treeai._review.replay.frames import Frame
from treeai._schema.recorded_values import JSON

# How far back the page can scrub: whichever of these is reached first.
MOST_SECONDS = 600
MOST_BYTES = 32 * 2**20
_MOST_WAITING = 2000  # frames
_LONGEST_PART = 600  # frames


class _Finished(NamedTuple):
    start: int
    end: int
    time: float  # of its last frame
    summary: bytes
    chunk: bytes


class History:
    """One run's frames.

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
        while self._finished and (self._size > MOST_BYTES or self._finished[0].time < self._time - MOST_SECONDS):
            oldest = self._finished.popleft()
            self._size -= len(oldest.summary) + len(oldest.chunk)
            self._dropped_trees += _unpacked(oldest.summary)["trees"]

    def since(self, cursor: list[int] | None) -> dict[str, Any] | None:
        """What a page lacks that was last given `cursor`, or None if nothing.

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
