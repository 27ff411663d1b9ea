"""Keeping a studio's project up with its project file and its plugins."""

from __future__ import annotations

import time
from contextlib import ExitStack
from pathlib import Path

from treeai._assets.assets import Sources
from treeai._assets.project import find_project
from treeai._assets.registry import Registry
from treeai._assets.setup import Setup
from treeai._assets.workspace import Workspace, members_of, sources_for
from treeai._studio.project import Project

_CHECK_EVERY = 0.2  # seconds


class Reloader:
    """Owns the project of a file, or of the current folder. Call `poll` on the thread that plays it, between ticks."""

    def __init__(self, workspace: Workspace, file: Path | None) -> None:
        self._setup = Setup(find_project(file or Path()), workspace.assets, workspace.plugins)
        self._file = file
        self._modules = ExitStack()
        self._next_check = 0.0
        self.project = Project(Sources((), Registry(), local=file))
        self.poll()

    def poll(self) -> None:
        if time.monotonic() < self._next_check:
            return
        self._next_check = time.monotonic() + _CHECK_EVERY
        if self._setup.is_stale:
            self._modules.close()
            new = self._setup.sources if self._setup.read() else None
            self._modules.enter_context(self._setup.in_use())
            sources = sources_for(self._file, new, members_of(new)) if new else self.project.sources
            self.project.set_up(sources, self._setup.errors, self._setup.in_use)

    def close(self) -> None:
        self.project.close()
        self._modules.close()
