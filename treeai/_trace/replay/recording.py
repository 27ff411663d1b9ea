"""Reading a recording. docs/reference/graphs-and-recordings.md gives the format."""

from __future__ import annotations

import json
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from treeai._core.diagnostics import AssetError, Location, asset_error
from treeai._trace.replay.migrations import Migration, migrate_header

FORMAT = "treeai-recording"
VERSION = 1
GZIP = 16 + zlib.MAX_WBITS
LONGEST_LINE = 256 * 2**20  # bytes
MOST_SHAPES = 100_000  # of the map or of one actor, at one moment
# What was added within version 1, by its name in a header's `details`. A reader is told what a recording lacks.
DETAILS = {
    "scopes": "the keys of subtrees, loops and commands",
    "calls": "which call of a state tree is in which state",
    "transitions": "each state's transitions",
    "origins": "the node and the Python line of an error",
    "decisions": "why a node was refused, a transition fired, or a state or a lane was chosen",
    "queues": "the orders that wait in a unit's queue",
}
_BLOCK = 1 << 14


class RecordingReader:
    """A recording's header, and its frames one at a time, as today's recorder would write them.

    Raises `AssetError` for a file that it cannot read.

    Attributes:
        complete: Whether the recorder was closed. It is known once the frames have been read.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.complete = False
        self.header = migrate_header(self._header())
        version = self.header.get("version")
        if type(version) is not int or version < 1:
            raise self._refusal("this recording is damaged: it has no format version")
        if version > VERSION:
            raise self._refusal(f"this recording has format {version}, and this treeai reads {VERSION}. Upgrade treeai")

    def frames(self) -> Iterator[dict[str, Any]]:
        with closing(self._lines()) as lines, self.reporting_damage():
            next(lines)
            migration = Migration(self.header)
            for line in lines:
                frame = json.loads(line)
                frame["time"] = float(frame["time"])
                migration.apply(frame)
                yield frame

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """Blame the file for data that is not as the format says."""
        try:
            yield
        except (zlib.error, ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            detail = f"{error} is missing" if isinstance(error, KeyError) else error
            raise self._refusal(f"this recording is damaged ({detail})") from error

    def _header(self) -> dict[str, Any]:
        try:
            with closing(self._lines()) as lines:
                header = json.loads(next(lines, b""))
        except (zlib.error, ValueError, RecursionError):
            header = None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise self._refusal("this is not a treeai recording, or its start is damaged")
        return header

    def _lines(self) -> Generator[bytearray, None, None]:
        """The recording's whole lines. A crash may have left part of one more."""
        stream = zlib.decompressobj(GZIP)
        line = bytearray()
        number = 1
        size = 64  # small at first, so that later damage spares the header
        try:
            with self.path.open("rb") as file:
                while not stream.eof and (block := file.read(size)):
                    for index, piece in enumerate(stream.decompress(block).split(b"\n")):
                        if index:
                            yield line
                            line = bytearray()
                            number += 1
                            size = _BLOCK
                        line += piece
                        if len(line) > LONGEST_LINE:
                            raise self._refusal(f"this line is too long: the limit is {LONGEST_LINE >> 20} MiB", number)
                if stream.eof and (stream.unused_data or file.read(1)):
                    raise ValueError("there is more after its end")
        except OSError as error:
            raise self._refusal(f"this recording cannot be read: {error.strerror or error}") from error
        self.complete = stream.eof

    def _refusal(self, message: str, line: int = 0) -> AssetError:
        return asset_error(message, Location(str(self.path), line))


def lacks(header: dict[str, Any]) -> list[str]:
    """What a recording cannot show because an earlier treeai made it, in words."""
    return [words for detail, words in DETAILS.items() if detail not in header["details"]]


def is_recording(path: str | PathLike[str]) -> bool:
    """Whether a file is meant as a recording: it is gzip, as no asset is. It may still be damaged."""
    try:
        with Path(path).open("rb") as file:
            return file.read(2) == b"\x1f\x8b"
    except (OSError, ValueError):
        return False
