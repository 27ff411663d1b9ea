"""Analyzing a project as a text editor shows it, with the changes that are not saved yet."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from treeai._assets.assets import KINDS, Sources
from treeai._assets.live.changes import Listing, Stamp, Stamps, stamp_of
from treeai._assets.live.project import ReloadingProject
from treeai._assets.loading.analysis import Analysis, Analyzer
from treeai._assets.loading.loader import unfinished_writes
from treeai._core.diagnostics import AssetError, Diagnostic, Location
from treeai._language.yaml.files import PROJECT_FILE, is_asset_file, is_yaml, read_file, real, shown
from treeai._language.yaml.source import SourceFile, Span

_NAMES_AN_ASSET = re.compile(rf"""^\ufeff?[{{\s]?["']?({"|".join(KINDS)})["']? *:""", re.MULTILINE)


class Problem(NamedTuple):
    diagnostic: Diagnostic
    span: Span
    file: SourceFile


class _Stored(NamedTuple):
    """A file as it was last read: its text, or else why it has none."""

    stamp: Stamp
    text: str | None
    errors: tuple[Diagnostic, ...] = ()


class _Load:
    """Analyzes some files, and keeps the result until their texts change."""

    def __init__(self, sources: Sources, project: SourceFile | None, local: str | None) -> None:
        self._analyzer = Analyzer(
            sources.registry, local=local, policy=sources.policy, game=sources.game, project=project
        )
        self._latest: tuple[Mapping[str, str], Analysis] | None = None

    def of(self, texts: Mapping[str, str]) -> Analysis:
        if self._latest is None or self._latest[0] != texts:
            self._latest = (texts, self._analyzer.analyze(texts))
        return self._latest[1]


class OpenProject(ReloadingProject):
    """A project with the unsaved text of its open files. All paths here have their links followed.

    Files that have no project file share one such project. An open asset file that the project does not list stands
    *apart*: it is analyzed with the project's files, but they do not see it. Other YAML files are ignored.
    """

    def __init__(self, file: Path | None, assets: Sequence[Path] = (), plugins: Sequence[str] = ()) -> None:
        super().__init__(file, assets, plugins)
        self._source_file: SourceFile | None = None  # the project file that gave the sources
        self._folders: Stamps | None = None
        self._ways: dict[Path, Path] = {}  # to each of those folders, through any links
        self._listed: dict[Path, str] = {}  # the names that diagnostics give the files
        self._names: dict[Path, str] = {}  # and those of the open files that are not on the disk yet
        self._stored: dict[Path, _Stored] = {}
        self._texts: dict[str, str] = {}
        self._apart: dict[Path, str] = {}  # their texts
        self._loads: dict[Path | None, _Load] = {}

    def refresh(self, opened: Mapping[Path, str], own: Sequence[Path] = ()) -> None:
        """Catch up with the disk and the open files. `own` lists the open files that have no nearer project."""
        if self.is_stale and self.read():
            self._source_file = _source_of(self.file) if self.file else None
            self._folders = None
            self._loads = {}
        if not self.has_sources:
            return
        if self._folders is None or self._folders.are_stale:
            self._folders = Listing(self.sources.disk_paths).folders
            self._ways = {real(folder): folder for folder in reversed(self._folders) if folder.is_dir()}
            self._listed = {real(file): shown(file) for file in self.sources.files()}
        others = [path for path in opened if path not in self._listed]
        self._names = self._listed | {path: shown(way) for path in others if (way := self._way_to(path))}
        self._stored = {path: self._read(path) for path in self._names if path not in opened}
        texts = {path: stored.text for path, stored in self._stored.items()} | dict(opened)
        self._texts = {name: text for path, name in self._names.items() if (text := texts[path]) is not None}
        candidates = [path for path in own if path not in self._names and path.name != PROJECT_FILE]
        self._apart = {p: opened[p] for p in candidates if is_yaml(p.name) and _NAMES_AN_ASSET.search(opened[p])}
        self._loads = {path: load for path, load in self._loads.items() if path is None or path in self._apart}

    def name_of(self, path: Path) -> str | None:
        """What diagnostics call a file, if the project lists it."""
        return self._names.get(path)

    def analysis(self, apart: Path | None = None) -> Analysis | None:
        """The analysis of the listed files, and of one that stands apart. None if the project file was never valid."""
        if not self.has_sources:
            return None
        if apart not in self._loads:
            self._loads[apart] = _Load(self.sources, self._source_file, shown(apart) if apart else None)
        with self.in_use():
            return self._loads[apart].of(self._texts | {shown(apart): self._apart[apart]} if apart else self._texts)

    def analysis_of(self, path: Path) -> tuple[Analysis, str] | None:
        """The analysis that includes a file, and the file's name. None if it is not an asset or the project file."""
        is_apart = path in self._apart
        analysis = self.analysis(path if is_apart else None) if is_apart or path in (self.file, *self._names) else None
        name = self._names.get(path) or shown(path)
        return (analysis, name) if analysis and name in analysis.all_files else None

    def diagnostics(self) -> dict[Path, list[Problem]]:
        """What `treeai validate` would say, by file."""
        paths = {name: path for path, name in self._names.items()}
        found: dict[Path, list[Problem]] = {}
        for apart in (None, *self._apart):
            analysis = self.analysis(apart)
            for diagnostic, span in analysis.problems if analysis else ():
                if analysis and span and (apart is None or span.file == shown(apart)):
                    problem = Problem(diagnostic, span, analysis.files[span.file])
                    found.setdefault(apart or paths[span.file], []).append(problem)
                elif span is None and (path := apart or self.file) and (apart is None or self.file is None):
                    found.setdefault(path, []).append(_outside(diagnostic, path))
        for path, diagnostic in self.errors_of_files():
            found.setdefault(path, []).append(_outside(diagnostic, path))
        return found

    def errors_of_files(self) -> Iterator[tuple[Path, Diagnostic]]:
        """The errors that no analysis has: of the project file, the plugins, and unreadable or half-written files."""
        yield from ((self.file, error) for error in self.errors if self.file)
        yield from ((path, error) for path, stored in self._stored.items() for error in stored.errors)
        yield from ((real(file), error) for file, error in unfinished_writes(self.sources))

    def _way_to(self, path: Path) -> Path | None:
        """The path under which a new file will be listed once it is saved, if it will be."""
        folder = next((folder for folder in path.parents if folder in self._ways), None)
        if folder is None or not is_asset_file(path.name):
            return None
        below = path.relative_to(folder)
        return None if any(part.startswith(".") for part in below.parts) else self._ways[folder] / below

    def _read(self, path: Path) -> _Stored:
        stamp = stamp_of(path)
        if path in self._stored and self._stored[path].stamp == stamp:
            return self._stored[path]
        try:
            return _Stored(stamp, read_file(path))
        except AssetError as error:
            return _Stored(stamp, None, error.diagnostics)


def _outside(diagnostic: Diagnostic, path: Path) -> Problem:
    """Place a diagnostic in a file that no analysis has read."""
    at = diagnostic.location or Location("")
    file = _source_of(path)
    return Problem(diagnostic, file.span_at(at) if at.line and at.file == file.name else Span(file.name, 0, 0), file)


def _source_of(path: Path) -> SourceFile:
    with suppress(AssetError):
        return SourceFile(shown(path), read_file(path))
    return SourceFile(shown(path), "")
