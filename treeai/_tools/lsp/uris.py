"""Converting between paths and URIs. A file has many URIs: `c:` or `c%3A`, escaped or not, through a link or not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from pygls.uris import to_fs_path

from treeai._language.yaml.files import absolute, real

_THIS_MACHINE = re.compile(r"^file://localhost(?=/)", re.IGNORECASE)


def path_of(uri: str) -> Path | None:
    """The path in a `file:` URI, with its links as they are. A bare `#` or `?` is part of a name."""
    path = to_fs_path(_THIS_MACHINE.sub("file://", uri).replace("#", "%23").replace("?", "%3F"))
    return Path(path) if path else None


class Spelling:
    """Spells URIs as the client does, by copying the URIs of its folders and open files."""

    def __init__(self, folders: Iterable[str], files: Iterable[str]) -> None:
        self._folders = {real(path): uri.removesuffix("/") for uri in folders if (path := path_of(uri))}
        self._around: dict[Path, str] = {}
        for uri in (*self._folders.values(), *files):
            for path, above in _folders_above(uri):
                self._around.setdefault(real(path), above)

    def uri(self, path: Path) -> str:
        """A file's URI: in one of the client's folders if it can be, or else from the nearest folder that it knows."""
        path = absolute(path)
        for known in (self._folders, self._around):
            for way in (path, real(path)):
                if folder := next((folder for folder in way.parents if folder in known), None):
                    return f"{known[folder]}/{quote(os.fsencode(way.relative_to(folder).as_posix()))}"
        return path.as_uri()


def _folders_above(uri: str) -> Iterator[tuple[Path, str]]:
    path = path_of(uri)
    for folder in path.parents if path else ():
        uri = uri.rpartition("/")[0]
        yield folder, uri
