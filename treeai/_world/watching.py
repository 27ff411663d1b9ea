"""Reloading a world's assets whenever their files change."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from treeai._assets.assets import Sources, library_of
from treeai._core.errors import AssetError, Error
from treeai._core.libraries import is_installed, needs_library
from treeai._core.runtime import logger
from treeai._yaml.files import files_in, is_yaml, real, walk

if TYPE_CHECKING:
    from treeai._world.world import World

_CHECK_EVERY_MS = 50
_RETRY_SECONDS = 0.2
# Where watchfiles polls, it compares whole seconds, and misses a save in the same second as the one before.
# So a new watch reads the files' stamps itself at these checks, which span two seconds.
_CHECKS_THAT_COMPARE = range(0, 41, 4)


class Watcher:
    """A watcher reloads a world's assets when their files change. Use it in a `with`, and call `poll` between ticks.

    Args:
        world: The world to keep current.
        on_reload: Given the ids of the actors that lost something, as `World.reload` returns them.
        on_error: Given the `AssetError` of a broken edit, while the old assets go on. By default it is logged.
        keep_state: As for `World.reload`.
    """

    def __init__(
        self,
        world: World,
        on_reload: Callable[[list[str]], object] | None = None,
        on_error: Callable[[AssetError], object] | None = None,
        *,
        keep_state: bool = True,
    ) -> None:
        self._keep_state = keep_state
        self._world = world
        self._on_reload = on_reload
        self._on_error = on_error or (lambda error: logger.error("%s", error))
        self._edits = Edits(library_of(world.assets).sources)

    def __enter__(self) -> Self:
        self._edits.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._edits.__exit__()

    def poll(self) -> bool:
        """Reload if a file has changed, and say whether new assets took effect. It never waits."""
        if not self._edits.take():
            return False
        try:
            restarted = self._world.reload(keep_state=self._keep_state)
        except AssetError as error:
            self._on_error(error)
            return False
        if self._on_reload is not None:
            self._on_reload([actor.id for actor in restarted])
        return True


class Edits:
    """A context manager that notices, on a thread of its own, when asset files are saved, added or removed."""

    def __init__(self, sources: Sources) -> None:
        self._paths = [path.absolute() for path in (*sources.disk_paths, *filter(None, [sources.local]))]
        if not self._paths and (sources.paths or sources.texts):
            raise Error("a watcher needs assets that were loaded from a path, not from a zip or from memory")
        if not is_installed("watchfiles"):
            raise Error(needs_library("a watcher", "watchfiles"))
        self._stamps = self._read_stamps()
        self._changed = threading.Event()
        self._ready = threading.Event()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="treeai-watcher", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._thread.join()

    def take(self) -> bool:
        """Whether any asset file has changed since the last call."""
        if not self._ready.is_set() or self._stop.is_set():
            raise Error("a watcher works only inside 'with', as in: with treeai.Watcher(world) as watcher")
        if changed := self._changed.is_set():
            self._changed.clear()
        return changed

    def _watch(self) -> None:
        # Each event starts a new watch, because one ends with its file or folder, and editors save by replacing files.
        try:
            while not self._stop.is_set():
                try:
                    self._wait_for_an_event()
                except (OSError, RuntimeError, UnicodeError):  # a path is gone for now, or its name is not Unicode
                    self._compare()
                    self._stop.wait(_RETRY_SECONDS)
        finally:
            self._ready.set()

    def _wait_for_an_event(self) -> None:
        import watchfiles

        linked = [file for path in self._paths for file in files_in(path) if file.is_symlink()]
        linked += [folder for path in self._paths for folder, _ in walk(path) if folder.is_symlink()]
        watched = {real(path) for path in (*self._paths, *linked)}
        batches = watchfiles.watch(
            *watched,
            watch_filter=None,
            stop_event=self._stop,
            rust_timeout=_CHECK_EVERY_MS,
            yield_on_timeout=True,
            raise_interrupt=False,
        )
        for number, batch in enumerate(batches):
            if any(Path(name) in watched or _may_hold_assets(Path(name)) for _, name in batch):
                break
            if number in _CHECKS_THAT_COMPARE:  # it listens from check 0, so no save between two watches is missed
                self._compare()
        self._compare()

    def _compare(self) -> None:
        if (stamps := self._read_stamps()) != self._stamps:
            self._stamps = stamps
            self._changed.set()
        self._ready.set()

    def _read_stamps(self) -> dict[Path, tuple[int, int, int]]:
        stamps = {}
        for file in (file for path in self._paths for file in files_in(path)):
            with suppress(OSError):
                status = file.stat()
                stamps[file] = (status.st_ino, status.st_size, status.st_mtime_ns)
        return stamps


def _may_hold_assets(path: Path) -> bool:
    """Whether a changed path may be, or hold, an asset file. A path that is gone may have been a folder."""
    return is_yaml(path.name) or not path.is_file()
