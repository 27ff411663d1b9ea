"""From the paths and names on a command line to what must be loaded."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from treeai._assets.assets import Assets, Sources, library_of
from treeai._assets.live.plugins import Plugins
from treeai._assets.loading.loader import load_sources
from treeai._assets.project import find_project, project_sources
from treeai._core.diagnostics import Location, asset_error, listed, normal, unknown
from treeai._language.yaml.files import PROJECT_FILE, files_in, is_yaml, real, shown


class Workspace:
    """The projects that a command works on.

    A file belongs to the nearest project above it. A file that the project does not list sees it, but stands apart.
    """

    def __init__(self, assets: Sequence[Path] = (), plugins: Sequence[str] = ()) -> None:
        self.assets = assets
        self.plugins = plugins
        self._projects: dict[Path | None, tuple[Sources, dict[Path, Path]]] = {}
        self._modules: ExitStack | None = None

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        """For a command that plays nothing: import each project's plugins apart, so that they may share names."""
        with ExitStack() as self._modules:
            yield

    def sources(self, path: Path | None = None) -> Sources:
        """What to load for a file, or for the project of a folder: by default the current one."""
        return sources_for(path, *self._project(path or Path()))

    def _project(self, path: Path) -> tuple[Sources, dict[Path, Path]]:
        file = find_project(path)
        if file not in self._projects:
            if self._modules is not None:
                self._modules.close()
                self._modules.enter_context(Plugins().in_use())
            sources = project_sources(file, self.assets, self.plugins)
            self._projects[file] = (sources, members_of(sources))
        return self._projects[file]

    def loads(self, paths: Sequence[Path]) -> list[tuple[Sources, set[str]]]:
        """The loads that cover some files and folders, each with the files in it that were asked for."""
        loads: dict[Sources, set[str]] = {}
        for path in paths or [find_project(Path()) or Path()]:
            if not path.exists():
                raise asset_error("there is no such file or folder", Location(shown(path)))
            is_project = path.name == PROJECT_FILE or (path / PROJECT_FILE).is_file()
            files = self.sources(path).files() if is_project else files_in(path)
            if not files:
                raise asset_error("there are no .yaml or .yml files here", Location(shown(path)))
            for file in files:
                sources = self.sources(path if is_project else file)
                loads.setdefault(sources, set()).add(self._shown(path if is_project else file, file))
        return list(loads.items())

    def _shown(self, within: Path, file: Path) -> str:
        return shown(self._project(within)[1].get(real(file), file))

    def find(self, given: str, kinds: Collection[str]) -> tuple[Assets, Any]:
        """The asset of one of those kinds that `given` stands for: NAME, KIND:NAME, FILE or FILE:NAME."""
        where, _, name = (given, "", "") if Path(given).is_file() else given.rpartition(":")
        file = Path(where) if where and where not in kinds else None
        if (file is not None and not file.is_file()) or (file is None and is_yaml(name)):
            raise asset_error("there is no such file", Location(given))
        assets = load_sources(self.sources(file))
        found = [
            asset
            for asset in library_of(assets).by_name.values()
            if asset.kind in ([where] if where in kinds else kinds)
        ]
        if file is not None:
            found = [asset for asset in found if asset.at.file == self._shown(file, file)]
        return assets, _only(found, normal(name), kinds, file, is_empty=not library_of(assets).by_name)


def members_of(sources: Sources) -> dict[Path, Path]:
    """The files of a project, by their real paths."""
    return {real(member): member for member in sources.files()}


def sources_for(path: Path | None, project: Sources, members: Collection[Path]) -> Sources:
    """A project's sources, and with them a file that is none of its members."""
    is_apart = path is not None and path.is_file() and path.name != PROJECT_FILE and real(path) not in members
    return replace(project, local=path) if is_apart else project


def _only(found: list[Any], name: str, kinds: Collection[str], file: Path | None, is_empty: bool) -> Any:
    noun = next(iter(kinds)) if len(kinds) == 1 else "asset"
    at = Location(shown(file)) if file else None
    named = [asset for asset in found if asset.name == name] if name else found
    if len(named) == 1:
        return named[0]
    if named and name:
        raise asset_error(f"'{name}' is ambiguous. Write {listed(f'{asset.kind}:{name}' for asset in named)}", at)
    if named:
        raise asset_error(f"this file has several. Write {listed(f'{at}:{asset.name}' for asset in named)}", at)
    if not name:
        raise asset_error(f"this file has no {listed(kinds)}", at)
    advice = f"There is no {PROJECT_FILE} here: give a file's path, or start with 'treeai init'" if is_empty else ""
    raise asset_error(unknown(noun, name, (asset.name for asset in found), advice), at)
