"""Writing a recording. docs/replay.md gives the format."""

from __future__ import annotations

import zlib
from os import PathLike
from pathlib import Path
from typing import Any, Self

from treeai._core.errors import Error, describe
from treeai._core.runtime import logger
from treeai._review.replay.frames import FrameSource, header_of
from treeai._review.replay.recording import GZIP, LONGEST_LINE
from treeai._schema.recorded_values import JSON
from treeai._world.inspection import Inspection
from treeai._world.world import World


class Recorder:
    """Records a world to a file, from now until it is closed, for `treeai view` and `treeai explain`.

    Each tick is written as it ends, so the file is readable even if the game crashes. A recording that fails, as on
    a full disk, never stops the game: the failure is logged, and `close` raises it.

    Args:
        world: What to record. It may have been running for a while.
        path: The file to write, which is replaced.
        title: The heading of the replay page. By default, the file's name.
    """

    def __init__(self, world: World, path: str | PathLike[str], *, title: str | None = None) -> None:
        _check_between_ticks(world)
        self._world = world
        self._path = Path(path)
        self._compressor = zlib.compressobj(1, wbits=GZIP)
        self._file = self._path.open("wb")
        try:
            self._write(header_of(world, title))
            self._frames = FrameSource(world, self._write, self._log_failure)
        except BaseException:
            self._file.close()
            raise

    def close(self) -> None:
        """Finish the file. The world goes on, unrecorded. A second time does nothing."""
        if self._file.closed:
            return
        _check_between_ticks(self._world)
        failure = self._frames.failure
        try:
            with self._file:
                self._frames.close()
                if failure is None:  # or else the file is left to read as cut short
                    self._file.write(self._compressor.flush())
        except Exception as error:
            failure = failure or error
        if failure is not None:
            raise Error(self._failure_message(failure)) from failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        try:
            self.close()
        except Error:
            if raised is None:  # or else the game's own exception matters more
                raise

    def _log_failure(self, error: Exception) -> None:
        logger.error("%s", self._failure_message(error), exc_info=error)

    def _write(self, line: dict[str, Any]) -> None:
        text = f"{JSON.encode(line)}\n".encode("ascii")
        if len(text) > LONGEST_LINE:
            raise Error(f"one tick takes more than the limit of {LONGEST_LINE >> 20} MiB")
        self._file.write(self._compressor.compress(text) + self._compressor.flush(zlib.Z_SYNC_FLUSH))
        self._file.flush()

    def _failure_message(self, error: BaseException) -> str:
        return f"the recording {self._path} stopped early: {describe(error)}"


def _check_between_ticks(world: World) -> None:
    if Inspection(world).runtime.busy:
        raise Error("a recording cannot start or stop inside a task. Do it between ticks")
