"""The YAML files of a git revision, copied to a folder so that they load together as they did then."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from treeai._assets.assets import Sources
from treeai._assets.project import Project, _read_project, find_project
from treeai._core.diagnostics import Location, asset_error
from treeai._language.schema.references import Asset
from treeai._language.yaml.files import is_yaml, real, shown
from treeai._tools.graphs.git import GitTree


class Checkout:
    """A copy of a revision's YAML files and links, which is made in an empty `folder`."""

    def __init__(self, revision: str, folder: Path) -> None:
        self.revision = revision
        self.folder = folder.resolve()
        self._tree = GitTree(revision)
        self._root = self._tree.root
        self._copy_files(name for name in self._tree.files if is_yaml(name.name) and name not in self._tree.links)
        for name in self._tree.submodules:
            self._make_folder(name)
        self._copy_links()

    def copy_of(self, path: Path) -> Path:
        """Where a path is in the snapshot. A path outside the repository has no past, and stays as it is."""
        as_written = self._moved(_normal(path))  # a link on the way may have led elsewhere then
        return as_written if os.path.lexists(as_written) and as_written != _normal(path) else self._moved(real(path))

    def sources(self, now: Sources, path: Path | None) -> Sources:
        """The sources as they were in the revision, with today's plugins: no code from another revision is run."""
        self._check_fetched(now)
        paths = list(map(self.copy_of, now.disk_paths))
        for folder in filter(Path.is_dir, now.disk_paths):  # a project may list an empty one, which git does not keep
            if not os.path.lexists(self.copy_of(folder)):
                self.copy_of(folder).mkdir(parents=True)
        project = find_project(self.copy_of(path or Path()))
        todays = find_project(path or Path())
        if project and project.is_relative_to(self.folder):
            listed_today = listed_folders(todays) if todays else []
            paths = [*listed_folders(project), *(self.copy_of(p) for p in now.disk_paths if p not in listed_today)]
        then = Sources(tuple(path for path in paths if path.exists()), now.registry)
        file = path and self.copy_of(path)
        is_apart = file and file.is_file() and file != project and real(file) not in map(real, then.files())
        return replace(then, local=file) if is_apart else then

    def renamed(self, text: str) -> str:
        """The text with each copy's path as git would write it: `HEAD:trees/guard.yaml`."""
        return text.replace(f"{shown(self.folder)}/", f"{self.revision}:")

    def _check_fetched(self, now: Sources) -> None:
        for submodule in sorted(self._root / name for name in self._tree.unfetched):
            if any(real(file).is_relative_to(submodule) for file in now.files()):
                message = f"this submodule lacks the commit that '{self.revision}' names. Run 'git fetch' in it"
                raise asset_error(message, Location(shown(submodule)))

    def _moved(self, path: Path) -> Path:
        return self.folder / path.relative_to(self._root) if path.is_relative_to(self._root) else path

    def _make_folder(self, name: Path) -> bool:
        """Make a folder of the snapshot, and return True; or False for a name that would lead out of the snapshot."""
        is_inside = real(self.folder / name).is_relative_to(self.folder)
        if is_inside:
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        return is_inside

    def _copy_files(self, names: Iterable[Path]) -> None:
        for name, content in self._tree.read(names).items():
            if self._make_folder(name.parent):
                (self.folder / name).write_bytes(content)

    def _copy_links(self) -> None:
        """Make each link, and copy what it leads to, which need not have the name of a YAML file."""
        tree = self._tree
        folders = {folder for name in tree.files for folder in name.parents} | tree.submodules
        targets = {
            name: _normal(self._root / name.parent / os.fsdecode(text)) for name, text in tree.read(tree.links).items()
        }
        for name, target in targets.items():
            if target.is_relative_to(self._root):
                self._link(name, self._moved(target))
        ends = {name: real(self._moved(target)) for name, target in targets.items()}
        inside = {name: end.relative_to(self.folder) for name, end in ends.items() if end.is_relative_to(self.folder)}
        self._copy_files({end for end in inside.values() if end in tree.files and end not in tree.links})
        for name, target in targets.items():
            if inside.get(name) in folders:
                self._make_folder(inside[name])
            elif inside.get(name) not in tree.files:
                self._link_to_untracked(name, target)

    def _link_to_untracked(self, name: Path, target: Path) -> None:
        """Link to something that git does not keep, only if the link leads there today too: it may lead anywhere."""
        if real((self.folder / name).parent).is_relative_to(self.folder):
            (self.folder / name).unlink(missing_ok=True)
        if (self._root / name).is_symlink() and real(self._root / name) == real(target):
            self._link(name, real(target))

    def _link(self, name: Path, target: Path) -> None:
        link = self.folder / name
        if self._make_folder(name.parent) and not os.path.lexists(link):
            try:
                link.symlink_to(target, target_is_directory=(self._root / name).is_dir())
            except OSError:  # Windows lets few users make links, and there git checks one out as a plain file too
                link.write_bytes(os.fsencode(target))


def _normal(path: Path) -> Path:
    """The absolute path without `..`, and with no link followed."""
    return Path(os.path.normpath(path.absolute()))


@dataclass(frozen=True, eq=False, kw_only=True)
class ProjectFile(Asset, Project):
    kind: ClassVar[str] = "project"
    family: ClassVar[str] = "project"
    __eq__ = object.__eq__  # as for any asset, and not by its fields
    __hash__ = object.__hash__

    @classmethod
    def read(cls, file: Path) -> ProjectFile:
        return cls(name=file.name, **vars(_read_project(file)))


def listed_folders(file: Path) -> list[Path]:
    return [file.parent / folder.replace("\\", "/") for folder in _read_project(file).assets]
