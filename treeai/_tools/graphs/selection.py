"""The assets that a word on the command line stands for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from treeai._assets.assets import Assets, Sources, library_of
from treeai._assets.loading.loader import load_sources
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import AssetError, Location, asset_error, unknown
from treeai._language.schema.references import Asset
from treeai._language.yaml.files import PROJECT_FILE, files_in, is_yaml, shown
from treeai._tools.graphs.subjects import all_named


@dataclass(frozen=True)
class Selection:
    """The assets in a file or folder, or in the project, that have a name, or all of them."""

    path: Path | None = None
    name: str = ""

    @classmethod
    def parse(cls, given: str) -> Selection:
        """The selection for PATH, FILE:NAME, NAME or KIND:NAME. A name may hold colons, and so may a path."""
        if exists(given):
            return cls(Path(given))
        for colon in (index for index, char in enumerate(given) if char == ":"):
            if exists(given[:colon]) and Path(given[:colon]).is_file():
                return cls(Path(given[:colon]), given[colon + 1 :])
        if is_yaml(given):
            raise asset_error("there is no such file", Location(given))
        return cls(None, given)

    @property
    def is_project(self) -> bool:
        return self.path is None or self.path.name == PROJECT_FILE or (self.path / PROJECT_FILE).is_file()

    @property
    def file(self) -> Path | None:
        """The one file of assets that the selection stands for, or None."""
        return None if self.path is None or self.is_project or self.path.is_dir() else self.path

    def sources(self, workspace: Workspace) -> Sources:
        """The selection's project, and its own files where the project does not list them."""
        sources = workspace.sources(self.path)
        if self.path is None or self.is_project or not self.path.is_dir():
            return sources
        return replace(sources, paths=(*sources.paths, self.path))

    def load(self, workspace: Workspace) -> tuple[Assets, list[Asset]]:
        """All the assets that were loaded, and the selected ones. Raises `AssetError` if none is selected."""
        assets = load_sources(self.sources(workspace))
        if chosen := self.pick(assets):
            return assets, chosen
        raise self.missing(assets)

    def missing(self, assets: Assets) -> AssetError:
        at = Location(shown(self.path)) if self.path else None
        if others := replace(self, name="").pick(assets):
            return asset_error(unknown("asset", self.name, {asset.name for asset in others}), at)
        if self.path is None and not library_of(assets).sources.paths:
            return asset_error(f"there is no {PROJECT_FILE} here: give a file's path, or start with 'treeai init'")
        return asset_error("there are no assets here", at)

    def pick(self, assets: Assets) -> list[Asset]:
        """The selected assets, without the commands and policies that are written in Python, which are in no file."""
        written = list(library_of(assets).uses)
        if self.path is not None and not self.is_project:
            wanted = {file.resolve() for file in files_in(self.path)}
            files = {shown(file) for file in library_of(assets).sources.files() if file.resolve() in wanted}
            written = [asset for asset in written if asset.at.file in files]
        return all_named(written, self.name) if self.name else written


def exists(path: str) -> bool:
    try:
        return bool(path) and Path(path).exists()
    except OSError:
        return False
