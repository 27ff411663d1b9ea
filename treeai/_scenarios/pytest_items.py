"""A project's scenarios as pytest's tests."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from treeai._assets.assets import Assets, Sources, library_of
from treeai._assets.loading.loader import load_sources
from treeai._assets.project import find_project, project_sources
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import AssetError, escaped, escaped_lines
from treeai._language.yaml.files import real
from treeai._scenarios.suite import run_test


class _Project:
    """A project, whose assets load when its first file is collected. If they are invalid, only that file says so."""

    def __init__(self, file: Path) -> None:
        self.sources: Sources | None = None
        self.error: AssetError | None = None
        self.files: list[Path] = []
        try:
            self.sources = project_sources(file)
            self.files = [Path(os.path.normpath(member)) for member in self.sources.files()]
        except AssetError as error:
            self.error = error
        self.members = {file, *map(real, self.files)}

    @cached_property
    def tests(self) -> dict[Path, list[tuple[Assets, Scenario]]]:
        found: dict[Path, list[tuple[Assets, Scenario]]] = {}
        try:
            assets = load_sources(self.sources) if self.sources else None
        except AssetError as error:
            assets = None
            self.error = error
        if assets is not None:
            for scenario in library_of(assets).all("scenario"):
                if scenario.expect:
                    found.setdefault(Path(scenario.at.file).resolve(), []).append((assets, scenario))
        return found


_PROJECTS = pytest.StashKey[dict[Path, _Project]]()


def collector_for(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """The collector of a YAML file's scenarios, or None if the file is in no project's asset folders."""
    project = _project_of(path, parent.config)
    if project is None or (project.sources is not None and path.resolve() not in project.members):
        return None
    return ScenarioFile.from_parent(parent, path=path, project=project)


def collectors_in_skipped_folders(parent: pytest.Collector) -> Iterator[pytest.Collector]:
    """A collector for each asset file under those subfolders of `parent` that only `norecursedirs` excludes.

    pytest itself stays out of such a folder, where it might find a built copy of the Python tests.
    """
    project = _project_of(parent.path, parent.config)
    top = real(parent.path)
    by_subfolder: dict[Path, list[Path]] = {}
    for file in project.files if project else ():
        if top in file.parent.parents:
            below = file.relative_to(top)
            by_subfolder.setdefault(parent.path / below.parts[0], []).append(parent.path / below)
    for folder, files in by_subfolder.items():
        if parent.session.isinitpath(folder, with_parents=True) or not _is_ignored(folder, parent):
            continue
        for file in files:
            if not _is_ignored_on_purpose(file, parent) and (collector := collector_for(file, parent)):
                yield collector


def _is_ignored(path: Path, parent: pytest.Collector) -> bool:
    return bool(parent.ihook.pytest_ignore_collect(collection_path=path, config=parent.config))


def _is_ignored_on_purpose(file: Path, parent: pytest.Collector) -> bool:
    """Whether pytest would pass over a file even without `norecursedirs`, as it does for `--ignore`."""
    patterns = parent.config.getini("norecursedirs")
    kept = list(patterns)
    patterns.clear()
    try:
        return any(_is_ignored(path, parent) for path in (file, *file.parents) if parent.path in path.parents)
    finally:
        patterns.extend(kept)


def _project_of(path: Path, config: pytest.Config) -> _Project | None:
    file = find_project(path)
    if file is None:
        return None
    projects = config.stash.setdefault(_PROJECTS, {})
    if file not in projects:
        projects[file] = _Project(file)
    return projects[file]


class ScenarioFile(pytest.File):
    def __init__(self, *, project: _Project, **node: Any) -> None:
        super().__init__(**node)
        self.project = project

    def collect(self) -> Iterator[pytest.Item]:
        tests = self.project.tests.get(self.path.resolve(), ())
        error = self.project.error
        self.project.error = None
        if error is not None:
            raise self.CollectError(escaped_lines(str(error)))
        for assets, scenario in tests:
            yield ScenarioTest.from_parent(self, name=escaped(scenario.name), assets=assets, scenario=scenario)


class ScenarioTest(pytest.Item):
    def __init__(self, *, assets: Assets, scenario: Scenario, **node: Any) -> None:
        super().__init__(**node)
        self.assets = assets
        self.scenario = scenario
        self.funcargs: dict[str, object] = {}  # other plugins, such as pytest-lsp, fail an item that has none

    def runtest(self) -> None:
        verdict = run_test(self.assets, self.scenario)
        if not verdict.passed:
            pytest.fail(escaped_lines(verdict.report()), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.scenario.at.line - 1, f"scenario {self.name}"
