"""What to load for a project that is being edited, and a count of its changes."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from pathlib import Path

from treeai._assets.assets import Assets, Sources
from treeai._assets.live.changes import FileWatch, Stamps
from treeai._assets.live.plugins import Plugins
from treeai._assets.loading.loader import load_sources
from treeai._assets.project import project_sources
from treeai._assets.registry import Registry
from treeai._assets.workspace import members_of, sources_for
from treeai._core.diagnostics import AssetError, Diagnostic

InUse = Callable[[], AbstractContextManager[None]]

_CHECK_EVERY = 0.2  # seconds


class LiveProject:
    """Some sources, whose asset files are watched from the first time that `version` is read until `close`.

    Attributes:
        errors: The errors in the project file and the plugins.
        in_use: Gives a context in which the plugins of `sources` can import their own modules.
    """

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.errors: Sequence[Diagnostic] = ()
        self.in_use: InUse = nullcontext
        self._version = 0
        self._is_changed = False
        self._held_until = 0.0
        self._lock = threading.Lock()
        self._watching = ExitStack()

    def set_up(self, sources: Sources, errors: Sequence[Diagnostic], in_use: InUse = nullcontext) -> None:
        """Switch to new sources, after a change of the project file or the plugins."""
        with self._lock:
            self.sources = sources
            self.errors = errors
            self.in_use = in_use
            self._watching.close()
            vars(self).pop("_watch", None)
            self._is_changed = True

    def load(self) -> Assets:
        if self.errors:
            raise AssetError(self.errors)
        return load_sources(self.sources)

    @cached_property
    def _watch(self) -> FileWatch | None:
        is_on_disk = self.sources.disk_paths or self.sources.local
        return self._watching.enter_context(FileWatch(self.sources)) if is_on_disk else None

    @property
    def version(self) -> int:
        """A number that goes up when an asset file has changed, or the sources have."""
        with self._lock:
            self._is_changed |= self._watch is not None and self._watch.take()
            if self._is_changed and not self.is_held:
                self._is_changed = False
                self._version += 1
            return self._version

    def touch(self) -> None:
        """Count a change now. The watch would notice it only a little later."""
        with self._lock:
            self._is_changed = True

    def hold(self, seconds: float) -> None:
        """Ask other threads to leave the processor free for a moment. Changes in that time count once, afterwards."""
        self._held_until = time.monotonic() + seconds

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self._held_until

    def close(self) -> None:
        self._watching.close()


class ReloadingProject(LiveProject):
    """A live project that also follows its project file and its plugins. While one is broken, the old sources stay.

    Args:
        file: The project file, if there is one.
        assets, plugins: More of each, from the command line.
        local: A file to load as well, if the project does not list it.
    """

    def __init__(
        self, file: Path | None, assets: Sequence[Path] = (), plugins: Sequence[str] = (), local: Path | None = None
    ) -> None:
        super().__init__(Sources((), Registry(), local=local))
        self.file = file
        self._extras = (assets, plugins)
        self._local = local
        self._plugins: Plugins | None = None  # those of `sources`
        self._stamps: list[Stamps] = []  # of the project file and the plugins' files
        self._modules = ExitStack()
        self._next_check = 0.0

    @property
    def has_sources(self) -> bool:
        """Whether the project file has ever been valid."""
        return self._plugins is not None

    @property
    def is_stale(self) -> bool:
        """Whether the project file or a plugin has changed since the last `read`."""
        return not self._stamps or any(stamps.are_stale for stamps in self._stamps)

    def read(self) -> bool:
        """Read the project file, import the plugins again, and say whether `sources` are new."""
        self._modules.close()
        files = [self.file] if self.file else []
        known = self._stamps[-1] if self._stamps else files
        before = Stamps(filter(Path.is_file, known))  # importing takes long enough for another save
        plugins = Plugins()
        sources = None
        with plugins.in_use(), plugins.loading():
            sources = project_sources(self.file, *self._extras, loading=plugins.loading)
        self._stamps = [before, Stamps([*files, *plugins.files(self.file.parent if self.file else None)])]
        if sources is None or (plugins.errors and self._plugins and not self._plugins.errors):
            self.set_up(self.sources, plugins.errors, self.in_use)
            return False
        self._plugins = plugins
        if self._local:
            sources = sources_for(self._local, sources, members_of(sources))
        self.set_up(sources, plugins.errors, plugins.in_use)
        return True

    def poll(self) -> None:
        """Read again if need be, and leave the plugins in use. Call it between ticks, on the thread that plays."""
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + _CHECK_EVERY
            if self.is_stale:
                self.read()
                self._modules.enter_context(self.in_use())

    def close(self) -> None:
        super().close()
        self._modules.close()
