"""Reading the files of a git revision, also those in its submodules."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from treeai._core.diagnostics import asset_error

_LINK = "120000"
_SUBMODULE = "160000"


def is_revision(word: str) -> bool:
    """Whether a word names a revision in the current folder's repository. False where there is none, or no git."""
    return (
        bool(word) and not word.startswith("-") and _git("rev-parse", "--verify", "-q", f"{word}^{{tree}}") is not None
    )


def repository() -> Path:
    """The top folder of the current folder's repository."""
    return _path("rev-parse", "--show-toplevel").resolve()


class _Blob(NamedTuple):
    id: str
    options: tuple[str, ...]  # those that make git read the repository that holds it


class GitTree:
    """The files of a revision, each by its path from the top of the repository.

    Attributes:
        files: Regular files and links.
        links: The files that are symbolic links. A link's content is its target.
        submodules: The folder of each submodule.
        unfetched: The submodules whose commit is not on this machine.
    """

    def __init__(self, revision: str) -> None:
        self.root = repository()
        self.files: dict[Path, _Blob] = {}
        self.links: set[Path] = set()
        self.submodules: set[Path] = set()
        self.unfetched: set[Path] = set()
        self._add(revision, Path(), ())

    def read(self, names: Iterable[Path]) -> dict[Path, bytes]:
        """The contents of some of the files."""
        by_repository: dict[tuple[str, ...], list[Path]] = {}
        for name in names:
            by_repository.setdefault(self.files[name].options, []).append(name)
        contents = {}
        for options, group in by_repository.items():
            ids = "".join(f"{self.files[name].id}\n" for name in group)
            stream = io.BytesIO(_output(*options, "cat-file", "--batch", given=ids))
            for name in group:
                contents[name] = stream.read(int(stream.readline().split()[2]) + 1)[:-1]
        return contents

    def _add(self, revision: str, top: Path, options: tuple[str, ...]) -> None:
        listing = os.fsdecode(_output(*options, "ls-tree", "-r", "-z", "--full-tree", revision))
        for entry in filter(None, listing.split("\0")):
            about, name = entry.split("\t", 1)
            mode, _, id = about.split()
            if mode == _SUBMODULE:
                self._add_submodule(id, top / name, _path(*options, "rev-parse", "--git-path", f"modules/{name}"))
            else:
                self.files[top / name] = _Blob(id, options)
            if mode == _LINK:
                self.links.add(top / name)

    def _add_submodule(self, commit: str, top: Path, kept: Path) -> None:
        """Add a submodule's files from its checkout, or from `kept`, where git keeps one that has been removed."""
        self.submodules.add(top)
        for git_folder in filter(Path.exists, (self.root / top / ".git", kept)):
            options = (f"--git-dir={git_folder}", "--work-tree=.")
            if _git(*options, "cat-file", "-e", commit) is not None:
                self._add(commit, top, options)
                return
        self.unfetched.add(top)


def _git(*arguments: str, given: str = "") -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], input=given.encode(), capture_output=True, check=False)
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def _output(*arguments: str, given: str = "") -> bytes:
    output = _git(*arguments, given=given)
    if output is None:
        raise asset_error(f"'git {' '.join(arguments)}' failed")
    return output


def _path(*arguments: str) -> Path:
    return Path(os.fsdecode(_output(*arguments)).rstrip("\r\n"))
