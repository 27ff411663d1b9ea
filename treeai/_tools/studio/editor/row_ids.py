"""Numbers that stay with the rows of a file while it changes, so that a page can name a row wherever it has moved."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from treeai._language.yaml.edits.paths import Address
from treeai._outline.matching import Matching
from treeai._outline.parts import Part, Setting
from treeai._tools.studio.editor.outlines import Outline
from treeai._tools.studio.editor.places import Place, kind_of

_MOST_REMEMBERED = 1000  # changes of fields


class _Version(NamedTuple):
    """A file's rows at one revision: as parts below `top`, each with its path, and the id at each path."""

    revision: str
    top: Part
    paths: dict[Part, Address]
    ids: dict[Address, int]


class RowIds:
    """A row keeps its id only if it is surely the same row. To a page, one that may be another is gone."""

    def __init__(self) -> None:
        self._numbers = count(1)
        self._latest: dict[str, _Version] = {}
        self._whole: dict[str, _Version] = {}
        self._in_place: deque[set[str]] = deque(maxlen=_MOST_REMEMBERED)

    def keep_places(self, before: str, after: str) -> None:
        """Note that no row moves between two revisions, in either direction, so that nothing need be matched."""
        self._in_place.append({before, after})

    def follow(self, file: str, revision: str, outlines: Sequence[Outline], is_whole: bool) -> dict[Address, int]:
        """The ids of a file's rows by their paths. Rows that a broken file lacks get theirs back once it is whole."""
        top, paths = _parts(outlines)
        latest = self._latest.get(file)
        old = latest if latest and latest.revision == revision else self._whole.get(file)
        if old is None:
            kept = {}
        elif old.revision == revision or {old.revision, revision} in self._in_place:
            kept = old.ids
        else:
            kept = {paths[now]: old.ids[old.paths[was]] for was, now in _sure_pairs(old.top, top)}
        ids = {path: kept.get(path) or next(self._numbers) for path in paths.values()}
        self._latest[file] = _Version(revision, top, paths, ids)
        if is_whole:
            self._whole[file] = self._latest[file]
        return ids


def _sure_pairs(old: Part, new: Part) -> Iterator[tuple[Part, Part]]:
    """The pairs that an edit can rest on. None leads from one asset to another, or is below a doubtful one."""
    matching = Matching(old, new)
    for asset in old.children:
        within = set(matching.new_of[asset].walk()) if asset in matching.new_of else set()
        waiting = [asset]
        while waiting:
            was = waiting.pop()
            if now := matching.new_of.get(was):
                if now not in within or was in matching.guessed or _may_be_another(matching, was, now):
                    continue
                yield was, now
            waiting += was.children


def _may_be_another(matching: Matching, was: Part, now: Part) -> bool:
    """Whether a row has new values and also another name or place, as one has that stands in for a deleted row."""
    if was.settings == now.settings or (was.name and was.name == now.name):
        return False
    olds = matching.parents[was].children
    news = matching.parents[now].children
    earlier = {matching.new_of.get(part) for part in olds[: olds.index(was)]}.intersection(news)
    still_earlier = {matching.new_of.get(part) for part in olds}.intersection(news[: news.index(now)])
    return bool(was.name and now.name) or earlier != still_earlier


def _parts(outlines: Sequence[Outline]) -> tuple[Part, dict[Part, Address]]:
    """The assets of a file below one part, and the path of each row."""
    above = [Part("file", "file")]
    paths = {}
    for outline in outlines:
        for row, depth in outline.depths.items():
            del above[depth + 1 :]
            part = _part(row)
            paths[part] = row.path
            above[-1].children.append(part)
            above.append(part)
    return above[0], paths


def _part(row: Place) -> Part:
    naming = ("name", "id") if row.parent or row.item is None else (kind_of(row.item),)
    name = ""
    settings = {}
    for place in row.contents(written_only=True):
        if place.item and not place.is_slot:
            text = place.item.inline()
            if place.parent is row and place.step in naming:
                name = text
            else:
                settings[repr(place.path[len(row.path) :])] = Setting(text, text)
    noun = row.form.noun
    role = "child" if row.form.role == "node" else noun
    return Part(noun, row.kind or noun, name, settings=settings, role=role)
