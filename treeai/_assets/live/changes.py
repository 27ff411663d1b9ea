"""Noticing that files have changed, by comparing their times and sizes.

This needs no help from the operating system, so it works alike for links, replaced files and deleted folders.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from treeai._assets.assets import Sources
from treeai._core.diagnostics import Error
from treeai._language.yaml.files import is_asset_file, walk

_PAUSE = 0.05  # seconds between two checks
_REST = 50  # a large project is checked less often, so that checking takes at most a fiftieth of a core
_MOST_PAUSES = 30  # to wait for files that keep changing

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """A value that changes when a file is saved, or when a name is added to a folder or removed from it."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Stamps(dict[Path, Stamp]):
    """The stamps that some files or folders had when this was made."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        super().__init__((path, stamp_of(path)) for path in paths)

    @property
    def are_stale(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self.items())


class Listing:
    """The stamps of the asset files at or below some paths, and of the folders in which new ones could appear."""

    def __init__(self, paths: Sequence[Path]) -> None:
        found = [entry for path in paths for entry in walk(path)]
        self.folders = Stamps([*(folder for folder, _ in found), *paths])
        inside = (folder / name for folder, names in found for name in names if is_asset_file(name))
        self.files = Stamps([*(path for path in paths if not path.is_dir()), *inside])


class FileWatch:
    """A context manager that notices, on a thread of its own, when asset files are saved, added or removed."""

    def __init__(self, sources: Sources) -> None:
        self._paths = [path.absolute() for path in (*sources.disk_paths, *filter(None, [sources.local]))]
        if not self._paths and (sources.paths or sources.texts):
            raise Error("a watcher needs assets that were loaded from a path, not from a zip or from memory")
        self._seen = Listing(self._paths)
        self._changed = threading.Event()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="treeai-watcher", daemon=True)

    def __enter__(self) -> Self:
        self._note(Listing(self._paths))
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._thread.join()

    def take(self) -> bool:
        """Whether any asset file has changed since the last call."""
        if self._thread.ident is None or self._stop.is_set():
            raise Error("a watcher works only inside 'with', as in: with treeai.Watcher(world) as watcher")
        if changed := self._changed.is_set():
            self._changed.clear()
        return changed

    def _watch(self) -> None:
        spent = 0.0
        while not self._stop.wait(max(_PAUSE, spent * _REST)):
            started = time.thread_time()
            is_stale = self._seen.files.are_stale or self._seen.folders.are_stale
            spent = time.thread_time() - started
            if is_stale:
                with suppress(OSError):  # a folder cannot be read for now, and the next check tries again
                    self._note(self._settled())

    def _settled(self) -> Listing:
        """List the files until they stay the same for a moment, so that a save in several steps counts once."""
        listing = Listing(self._paths)
        for _ in range(_MOST_PAUSES):
            if self._stop.wait(_PAUSE):
                break
            later = Listing(self._paths)
            if later.files == listing.files and later.folders.keys() == listing.folders.keys():
                break
            listing = later
        return listing

    def _note(self, listing: Listing) -> None:
        if listing.files != self._seen.files:
            self._changed.set()
        self._seen = listing
