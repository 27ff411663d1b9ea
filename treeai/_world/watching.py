"""Reloading a world's assets whenever their files change."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from treeai._core.errors import AssetError
from treeai._core.stage import logger

if TYPE_CHECKING:
    from treeai._world.world import World

_CHECK_EVERY_MS = 50


class Watcher:
    """A context manager that watches the files which a world's assets came from. Call `poll` between ticks.

    Args:
        world: The world to keep current.
        on_reload: Given the ids of the actors whose brains were restarted.
        on_error: Given the `AssetError` of a broken edit, while the old assets go on. By default it is logged.
    """

    def __init__(
        self,
        world: World,
        on_reload: Callable[[list[str]], object] | None = None,
        on_error: Callable[[AssetError], object] | None = None,
    ) -> None:
        self._world, self._on_reload = world, on_reload
        self._on_error = on_error or (lambda error: logger.error("%s", error))
        self._changed, self._ready, self._stop = threading.Event(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._watch, name="treeai-watcher", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._thread.join()

    def poll(self) -> bool:
        """Reload if a file has changed, and say whether new assets took effect. It never waits."""
        if not self._changed.is_set():
            return False
        self._changed.clear()
        try:
            restarted = self._world.reload()
        except AssetError as error:
            self._on_error(error)
            return False
        if self._on_reload is not None:
            self._on_reload([actor.id for actor in restarted])
        return True

    def _watch(self) -> None:
        try:
            import watchfiles

            sources = self._world.assets._sources
            paths = [path.resolve() for path in (*sources.paths, *filter(None, [sources.local]))]

            def is_asset(change: object, name: str) -> bool:
                file = Path(name)
                is_yaml = file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".")
                return file in paths or (is_yaml and any(map(file.is_relative_to, paths)))

            # A file's folder, not the file: editors save by putting a new file in its place.
            for changes in watchfiles.watch(
                *{path if path.is_dir() else path.parent for path in paths},
                watch_filter=is_asset,
                recursive=any(path.is_dir() for path in paths),
                stop_event=self._stop,
                rust_timeout=_CHECK_EVERY_MS,
                yield_on_timeout=True,
                raise_interrupt=False,
            ):
                self._ready.set()
                if changes:
                    self._changed.set()
        finally:
            self._ready.set()
