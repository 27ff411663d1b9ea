"""A project's file and plugins, for the tools that keep running while those are edited."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from treeai._assets.assets import Sources
from treeai._assets.plugins import Plugins
from treeai._assets.project import project_sources
from treeai._core.errors import Diagnostic
from treeai._core.stamps import Stamps


class Setup:
    """What `project_sources` gives for its arguments. While the file or a plugin is broken, what worked before stays.

    Attributes:
        sources: None if the project file was never valid.
        errors: Those of the last `read`.
    """

    def __init__(self, file: Path | None, assets: Sequence[Path] = (), plugins: Sequence[str] = ()) -> None:
        self.sources: Sources | None = None
        self.errors: list[Diagnostic] = []
        self._file = file
        self._extras = (assets, plugins)
        self._plugins = Plugins()
        self._watched = [file] if file else []
        self._stamps: list[Stamps] = []

    @property
    def is_stale(self) -> bool:
        return not self._stamps or any(stamps.are_stale for stamps in self._stamps)

    @property
    def in_use(self) -> Callable[[], AbstractContextManager[None]]:
        """Lets the code of the plugins that are now in `sources` find its modules."""
        return self._plugins.in_use

    def read(self) -> bool:
        """Read the project file and import the plugins anew, while not `in_use`. Tells whether `sources` are new."""
        before = Stamps(filter(Path.is_file, self._watched))  # importing takes long enough for another save
        plugins = Plugins()
        sources = None
        with plugins.in_use(), plugins.loading():
            sources = project_sources(self._file, *self._extras, loading=plugins.loading)
        self.errors = plugins.errors
        folder = self._file.parent if self._file else None
        self._watched = [*filter(None, [self._file]), *plugins.files(folder)]
        self._stamps = [before, Stamps(self._watched)]
        if sources is None or (plugins.errors and self.sources and not self._plugins.errors):
            return False
        self.sources = sources
        self._plugins = plugins
        return True
