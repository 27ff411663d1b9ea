"""The project's asset files as the editor reads and writes them. No other file can be reached from here."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from treeai._assets.assets import Sources
from treeai._assets.project import find_project
from treeai._core.diagnostics import AssetError, escaped
from treeai._language.yaml.edits.splices import Changed, Refused
from treeai._language.yaml.edits.stored import StoredFile
from treeai._language.yaml.edits.text import YamlText
from treeai._language.yaml.edits.writes import Write, bytes_of, write_all
from treeai._language.yaml.files import is_asset_file, real, shown

_UNPORTABLE = re.compile(r'[<>:"|?*\x00-\x1f\ud800-\udfff]|[ .]$|^\.|(?i:^(con|prn|aux|nul|com\d|lpt\d)(\.|$))')


def revision_of(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()[:24]


@dataclass
class AssetFile:
    """A file as it was last read. One that could not be read has a `problem`, and no text."""

    stored: StoredFile
    problem: str = ""

    @cached_property
    def text(self) -> YamlText:
        return YamlText(self.stored.text)

    @cached_property
    def revision(self) -> str:
        return revision_of(self.stored.data)


class AssetFiles:
    """The files of some sources, by the names that diagnostics give them."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.by_name: dict[str, AssetFile] = {}
        self._written: dict[str, YamlText] = {}

    @property
    def roots(self) -> list[Path]:
        """The folders and single files that hold assets."""
        return [*self.sources.disk_paths, *filter(None, [self.sources.local])]

    def use(self, sources: Sources) -> None:
        """Have the next `read` take the files of other sources."""
        self.sources = sources
        vars(self).pop("folder", None)

    @cached_property
    def folder(self) -> Path:
        """The project's own folder, which the names on the page start from."""
        first = real(next(iter(self.roots), Path()))
        project = find_project(first)
        return project.parent if project else first if first.is_dir() else first.parent

    def label(self, path: Path) -> str:
        whole = real(path.parent) / path.name
        return (whole.relative_to(self.folder) if whole.is_relative_to(self.folder) else path).as_posix()

    def read(self) -> bool:
        """Read the files again, and tell whether any has changed."""
        old = self.by_name
        found = ((name, path) for name, path in self.sources.resources() if isinstance(path, Path))
        self.by_name = {name: self._read(name, path) for name, path in found}
        self._written = {}
        return old.keys() != self.by_name.keys() or any(old[name] is not file for name, file in self.by_name.items())

    def named(self, name: str) -> AssetFile:
        """One of the files. Raises `Refused`."""
        file = self.by_name.get(name)
        if file is None:
            raise Refused(f"the project has no asset file '{escaped(name)}'")
        self._confine(file.stored.path)
        if file.problem:
            raise Refused(file.problem)
        return file

    def to_edit(self, name: str, revision: str) -> AssetFile:
        """A file that is still as the page saw it. Raises `Refused`."""
        file = self.named(name)
        if file.revision != revision:
            raise Changed(f"{self.label(file.stored.path)} has changed since it was read")
        return file

    def to_add_to(self, label: str) -> tuple[str, AssetFile]:
        """The name and the file, which may be new, for a path from the project's folder. Raises `Refused`."""
        for name, file in self.by_name.items():
            if self.label(file.stored.path) == label:
                return name, self.named(name)
        parts = label.replace("\\", "/").split("/")
        if PureWindowsPath(label).anchor or any(not part or _UNPORTABLE.search(part) for part in parts):
            raise Refused(f"'{escaped(label)}' is not a file's name within the project, such as trees/guard.yaml")
        if not is_asset_file(parts[-1]):
            raise Refused(f"'{label}' would not be read as assets. End its name in .yaml, and do not call it treeai")
        path = self.folder.joinpath(*parts)
        root = self._confine(path)
        inner = real(path).relative_to(real(root))
        if any(part.startswith(".") for part in inner.parts) or not is_asset_file(real(path).name):
            raise Refused(f"'{label}' is a link to a file that would not be read as assets")
        return shown(root / inner), AssetFile(StoredFile.read(root / inner))

    def write(self, texts: Mapping[str, tuple[AssetFile, YamlText]]) -> list[Write]:
        """Store new texts, all or none, and give the writes that took. A file that is left blank is deleted."""
        writes = [file.stored.changed_to(text.text) for file, text in texts.values() if text.text != file.stored.text]
        blank = {file.stored.path for file, text in texts.values() if not text.text.strip()}
        removable = {path for path in blank if path not in self.roots and not path.is_symlink()}
        writes = [write._replace(after=None) if write.path in removable else write for write in writes]
        self.apply(writes)
        self._written = {name: text for name, (_, text) in texts.items()}
        return writes

    def apply(self, writes: list[Write]) -> None:
        for write in writes:
            self._confine(write.path)
        write_all(writes, self.folder)

    def _confine(self, path: Path) -> Path:
        """The root that a path is in, once its links are followed. Raises `Refused`."""
        for root in self.roots:
            if real(path).is_relative_to(real(root)) and is_asset_file(real(path).name):
                return root
        folders = ", ".join(self.label(root) for root in self.roots)
        raise Refused(f"{self.label(path)} leads outside the project's asset folders, which are: {folders}")

    def _read(self, name: str, path: Path) -> AssetFile:
        kept = self.by_name.get(name)
        data = None
        try:
            data = bytes_of(path) if os.path.isfile(path) else None  # noqa: PTH113  # it never raises
            if kept and data is not None and kept.stored.data == data:
                return kept
            file = AssetFile(StoredFile.of(path, data), "" if data is not None else "there is no such file or folder")
        except AssetError as error:
            file = AssetFile(StoredFile(path, data, ""), error.diagnostics[0].message)
        except Refused as refusal:
            file = AssetFile(StoredFile(path, data, ""), str(refusal))
        if (written := self._written.get(name)) and written.text == file.stored.text:
            file.text = written  # which has been parsed already
        return kept if kept == file else file
