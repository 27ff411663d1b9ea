"""The folder that an import writes to, and the project that it may be part of."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from treeai._assets.project import find_project, project_sources
from treeai._assets.registry import Registry
from treeai._core.diagnostics import AssetError, Diagnostic, Location, asset_error, normal
from treeai._language.yaml import parser
from treeai._language.yaml.files import PROJECT_FILE, files_in, read_text, shown

_FAMILIES = {"behavior_tree": "tree", "state_tree": "tree", "task": "task"}
PLACEHOLDER = "This is a placeholder. Import its caller again with the real tree and --force to replace it."
_PROJECT = "# Makes this folder a project, so that its trees find each other and their tasks.\nassets: [.]\n"


def origin(at: Location) -> str:
    """The comment that starts an imported file, by which a later import knows its own files."""
    return f"{_origin_file(at)}{at.line}."


def _origin_file(at: Location) -> str:
    return f"Imported from {normal(Path(at.file).name)}:"


class Destination:
    """The output folder. `assets` has the file and content of each tree and task that is loaded with the new ones."""

    def __init__(self, folder: Path, xml_files: Iterable[Path]) -> None:
        self._origins = [_origin_file(Location(str(file))) for file in xml_files]
        if blocker := next((path for path in (folder, *folder.parents) if path.is_file()), None):
            raise asset_error("this is a file, so nothing can be written into it", Location(shown(blocker)))
        self.folder = folder
        project = find_project(folder)
        sources = project_sources(project) if project else None
        self.is_in_project = bool(
            sources and any(folder.resolve().is_relative_to(p.resolve()) for p in sources.disk_paths)
        )
        if project and not self.is_in_project and project.parent == folder.resolve():
            message = "this project does not load its own folder. Give -o a folder in one that it lists, or a new one"
            raise asset_error(message, Location(shown(project)))
        self.registry = sources.registry if sources and self.is_in_project else Registry()
        self.assets: dict[tuple[str, str], tuple[Path, Any]] = {}
        self._words: dict[Path, set[str]] = {}  # of each file that has a tree
        self._texts: dict[str, list[str]] = {}  # of the same files, by their paths without case
        for file in sources.files() if sources and self.is_in_project else files_in(folder) if folder.is_dir() else ():
            with suppress(AssetError):  # `treeai validate` tells of those
                self._note(file, read_text(file))

    def _note(self, file: Path, text: str) -> None:
        for document in parser.parse(text, shown(file)).documents:
            for kind, family in _FAMILIES.items():
                if name := document.get(kind):
                    self.assets[family, name.text] = file.resolve(), document.inline() if family == "task" else None
                    if family == "tree":
                        self._words[file.resolve()] = set(re.findall(r"[\w.-]+", text))
                        self._texts.setdefault(_caseless(file), []).append(text)

    def may_replace(self, file: str, source: Location) -> bool:
        """Whether an import may overwrite a file. A tree must have come from an XML file of the same name.

        A placeholder is replaced by any tree, if the file that called it is imported again too.
        """

        def is_ours(text: str) -> bool:
            origins = self._origins if f"\n# {PLACEHOLDER}" in text else [_origin_file(source)]
            return any(f"\n# {start}" in f"\n{text}" for start in origins)

        return all(map(is_ours, self._texts.get(_caseless(self.folder / file), ())))

    def is_needed(self, task: str, replaced: Iterable[str]) -> bool:
        """Whether a tree may use the task, apart from those in the files that are about to be replaced."""
        users = {file for file, words in self._words.items() if task in words}
        return bool(users and users - {(self.folder / name).resolve() for name in replaced})

    def write(self, files: Mapping[str, str], force: bool) -> list[Path]:
        """Write all of the files or none, and return those that were written."""
        texts = {self.folder / name: text.encode() for name, text in files.items()}
        old = {path: path.read_bytes() for path in texts if path.is_file()}
        taken = [path for path in texts if os.path.lexists(path)]
        # A file that is there as it would be, such as a subtree that an earlier import shared, is in nobody's way.
        clashes = taken if len(taken) == len(texts) else [path for path in taken if old.get(path) != texts[path]]
        if clashes and not force:
            message = "this file exists already. To overwrite it, pass --force"
            raise AssetError(Diagnostic("error", message, Location(shown(path))) for path in clashes)
        texts = {path: data for path, data in texts.items() if force or path not in taken}
        if not self.is_in_project:
            texts[self.folder / PROJECT_FILE] = _PROJECT.encode()
        with ExitStack() as undo:
            for path, data in texts.items():
                _write(path, data, old.get(path), undo)
            undo.pop_all()
        return list(texts)


def _caseless(file: Path) -> str:
    return str(file.resolve()).casefold()


def _write(path: Path, data: bytes, old: bytes | None, undo: ExitStack) -> None:
    try:
        for folder in reversed([folder for folder in path.parents if not folder.exists()]):
            if not folder.exists():  # as in new/../new
                folder.mkdir()
                undo.callback(folder.rmdir)
        _replace(path, data)
    except OSError as error:
        raise asset_error(f"cannot write this file: {error.strerror}", Location(shown(path))) from None
    undo.callback(path.unlink if old is None else partial(_replace, path, old))


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
