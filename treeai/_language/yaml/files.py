"""Finding asset files and decoding them."""

from __future__ import annotations

import json
import os
import posixpath
import re
import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from os import PathLike
from pathlib import Path
from typing import Any

from treeai._core.diagnostics import Location, asset_error, describe, normal

PROJECT_FILE = "treeai.yaml"
LARGEST = 16 * 2**20

BOM = "\ufeff"
# YAML forbids the control characters, and takes the three odd line breaks for real ones where editors do not.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# JSON spells a character such as an emoji as two escapes, which YAML's parser refuses.
ESCAPED_PAIR = re.compile(r"(?<!\\)\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_TOO_LARGE = "this file is too large: the limit is 16 MiB"


def shown(path: Path) -> str:
    """The path as diagnostics give it: from the current folder, where it is below that."""
    whole = absolute(path)
    return (whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole).as_posix()


def absolute(path: Path) -> Path:
    """The whole path, without `..`, and with its links as they are."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def is_yaml(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def is_asset_file(name: str) -> bool:
    """Whether a file that is found in a folder is read."""
    return is_yaml(name) and name != PROJECT_FILE and not name.startswith(".")


def files_in(path: Path) -> list[Path]:
    """The file itself, or the YAML files in and below a folder. Hidden folders and project files are left out."""
    if not path.is_dir():
        return [path]
    return [folder / name for folder, names in walk(path) for name in names if is_asset_file(name)]


def walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """A folder and those below it that are not hidden, each once and with the names of its files.

    Linked folders come last, so that a folder keeps its own name. A link to a folder above itself is left out.
    """
    seen = set()
    starts = [top]
    for start in starts:  # it grows
        for name, subfolders, names in os.walk(start):
            folder = Path(name)
            place = real(folder)
            if place in seen:
                subfolders.clear()
                continue
            seen.add(place)
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            links = filter(Path.is_symlink, map(folder.joinpath, subfolders))
            starts += [link for link in links if real(link) not in (*place.parents, *real(top).parents)]
            yield folder, sorted(names)


def real(path: Path) -> Path:
    """The path with its links followed. Before Python 3.13, `resolve` raises for a link to itself."""
    return Path(os.path.realpath(path))


def read_file(path: Path) -> str:
    """A file's own text. Raises `AssetError`."""
    return read_resource(path, shown(path))


def read_resource(resource: Traversable, file: str) -> str:
    """The own text of a file on the disk or elsewhere, which diagnostics call `file`. Raises `AssetError`."""
    try:
        with resource.open("rb") as stream:
            data = stream.read(LARGEST + 1)
    except FileNotFoundError:
        raise asset_error("there is no such file or folder", Location(file)) from None
    except Exception as error:  # a zip that is closed, damaged or encrypted raises no OSError
        reason = getattr(error, "strerror", None) or describe(error)
        raise asset_error(f"cannot read this file: {reason}", Location(file)) from None
    return decode(data, file)


def read_text(path: Path) -> str:
    """A file's text, ready for the parser. Raises `AssetError`."""
    return parsable(read_file(path), shown(path))


def decode(data: bytes, file: str) -> str:
    """The text in a file's bytes. YAML has the encodings that JSON has. Raises `AssetError`."""
    if len(data) > LARGEST:
        raise asset_error(_TOO_LARGE, Location(file))
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        at = _location(file, error.object[: error.start].decode(error.encoding, errors="replace"))
        name = error.encoding[:6].upper().removesuffix("-")
        raise asset_error(f"this file's encoding is not valid {name}. Save it as UTF-8", at) from None


def parsable(text: str, file: str) -> str:
    """A file's text, checked and normalized for the parser. Raises `AssetError`."""
    if len(text) > LARGEST:
        raise asset_error(_TOO_LARGE, Location(file))
    if found := UNPRINTABLE.search(text):
        at = _location(file, text[: found.start()])
        raise asset_error(f"there is a control character here (U+{ord(found[0]):04X}). Delete it", at)
    return normalized(text)


def normalized(text: str) -> str:
    """The text with plain line ends, and in NFC. Every line keeps its number."""
    text = _plain_lines(text)
    return normal(ESCAPED_PAIR.sub(lambda pair: joined_pair(pair[0]), text) if "\\u" in text else text)


def joined_pair(escapes: str) -> str:
    """The character that a pair of escapes spells."""
    return str(json.loads(f'"{escapes}"'))


def _plain_lines(text: str) -> str:
    return text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def _location(file: str, before: str) -> Location:
    before = _plain_lines(before)
    return Location(file, before.count("\n") + 1, len(before) - before.rfind("\n"))


def traversable(place: Any) -> Traversable:
    """A traversable as it is, and anything else as a path on the disk."""
    return place if hasattr(place, "iterdir") and not isinstance(place, PathLike) else Path(place)


def named_files(root: Traversable) -> Iterator[tuple[str, Traversable]]:
    """The files that `files_in` would find in a folder like this one, each after the name that diagnostics give it."""
    if not isinstance(root, zipfile.Path):
        return _walk(root.name, root)
    archive = root.root.filename  # a zip in memory has none
    name = shown(Path(archive, root.at)) if archive else root.at
    return _walk(name, zipfile.Path(root.root) / root.at)  # joining adds the '/' that makes a name a folder's


def _walk(name: str, place: Traversable) -> Iterator[tuple[str, Traversable]]:
    if isinstance(place, Path):
        yield from ((shown(file), file) for file in files_in(place))
    elif not place.is_dir():
        yield name, place
    else:
        for child in sorted(place.iterdir(), key=lambda child: (child.is_dir(), child.name)):
            # Some zips list their own root, as a folder without a name.
            if child.name[:1] not in ("", ".") if child.is_dir() else is_asset_file(child.name):
                yield from _walk(posixpath.join(name, child.name), child)
