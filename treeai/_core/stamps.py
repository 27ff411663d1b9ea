"""Noticing changes on the disk. Asking for a few hundred files' times is cheap enough to do at each keystroke."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """Something that changes when a file does, or a folder's list of names."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Stamps:
    """Some files and folders as they were."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: stamp_of(path) for path in paths}

    @property
    def are_stale(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self._stamps.items())
