"""The asset files that a studio works on, and a count of their changes."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property

from treeai._assets.assets import Assets, Sources
from treeai._assets.loader import load_sources
from treeai._core.errors import AssetError, Diagnostic
from treeai._world.watching import Edits

InUse = Callable[[], AbstractContextManager[None]]


class Project:
    """What to load. It watches the files from when its `version` is first asked for, until it is closed.

    Attributes:
        errors: Those of the project file and the plugins.
        in_use: Lets these plugins find their own modules, once others have taken their place.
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
        """Take in a change of the project file or the plugins."""
        with self._lock:
            self.sources = sources
            self.errors = errors
            self.in_use = in_use
            self._watching.close()
            vars(self).pop("_edits", None)
            self._is_changed = True

    def load(self) -> Assets:
        if self.errors:
            raise AssetError(self.errors)
        return load_sources(self.sources)

    @cached_property
    def _edits(self) -> Edits | None:
        is_on_disk = self.sources.disk_paths or self.sources.local
        return self._watching.enter_context(Edits(self.sources)) if is_on_disk else None

    @property
    def version(self) -> int:
        """A number that goes up when an asset file has changed, or the sources have."""
        with self._lock:
            self._is_changed |= self._edits is not None and self._edits.take()
            if self._is_changed and not self.is_held:
                self._is_changed = False
                self._version += 1
            return self._version

    def touch(self) -> None:
        """Count a change without waiting for the watcher, which would notice it only a little later."""
        with self._lock:
            self._is_changed = True

    def hold(self, seconds: float) -> None:
        """Ask others to leave the processor free for a moment. The version goes up only after it, and then once."""
        self._held_until = time.monotonic() + seconds

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self._held_until

    def close(self) -> None:
        self._watching.close()
