"""What differs between two versions of some assets, as a list of changes and as one marked outline each."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from treeai._core.diagnostics import Location
from treeai._editing.addresses import noun
from treeai._language.schema.references import Asset
from treeai._outline.matching import Matching, meanings
from treeai._outline.outliner import outline
from treeai._outline.parts import Part, Setting
from treeai._tools.graphs.model import attributes, trigger
from treeai._tools.graphs.subjects import reading_order
from treeai._tools.graphs.text import label_lines

Verb = Literal["added", "removed", "moved", "renamed", "changed"]


class Renamed(NamedTuple):
    """A new name. `path` has the new names of the states from below the asset down to a renamed one."""

    kind: str
    old: str
    new: str
    path: tuple[str, ...] = ()


class Edit(NamedTuple):
    """A key's value before and after, as typed. None where it was not given."""

    key: str
    old: str | None
    new: str | None

    @property
    def text(self) -> str:
        return f"{self.old or '(none)'} → {self.new or '(none)'}"


@dataclass(frozen=True)
class Change:
    """One difference. A path names the parts from below the asset down to this one.

    Attributes:
        contents: What an added or removed part holds, a line for itself and for each part below.
        positions: A moved part's places among its siblings, before and after, counted from 1.
        renamed: What has a new name, such as a tree, a state or a key. The one edit has both names.
    """

    verb: Verb
    path: tuple[str, ...]
    at: Location | None
    contents: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    old_path: tuple[str, ...] = ()
    positions: tuple[int, int] | None = None
    renamed: str = ""


@dataclass(frozen=True)
class AssetDiff:
    """The changes to one asset. `merged` is the new outline, with removed parts put back and differences marked."""

    asset: Asset
    verb: Verb
    merged: Part
    changes: list[Change] = field(default_factory=list)


def compare(
    olds: Sequence[Asset], news: Sequence[Asset], renames: Mapping[Asset, list[Renamed]] | None = None
) -> list[AssetDiff]:
    """The diffs of assets paired by name. If each side has only one, those two are compared.

    `renames` has those that were made in the old assets beforehand, by the new asset to tell them under.
    """
    before, after = ({(a.family, a.name): a for a in sorted(side, key=reading_order)} for side in (olds, news))
    diffs = [_diff(before[key], after[key]) for key in after if key in before]
    gone = [asset for key, asset in before.items() if key not in after]
    come = [asset for key, asset in after.items() if key not in before]
    if len(olds) == len(news) == len(gone) == 1 and gone[0].family == come[0].family:
        diffs.append(_Comparison(gone[0], come[0]).diff())
    else:
        diffs += [*(_whole(new, "added") for new in come), *(_whole(old, "removed") for old in gone)]
    for diff in diffs:
        diff.changes[:0] = [_shown_rename(diff.merged, one) for one in (renames or {}).get(diff.asset, ())]
    return sorted(diffs, key=lambda diff: reading_order(diff.asset))


def _diff(old: Asset, new: Asset) -> AssetDiff:
    """Most of a project is written as it was, and needs no matching."""
    if old.kind != "project" and old.written.content() == new.written.content():  # a rename leaves a project's text
        return AssetDiff(new, "changed", outline(new))
    return _Comparison(old, new).diff()


def _shown_rename(top: Part, renamed: Renamed) -> Change:
    """The change for a rename, which is also marked on its state, or else on its asset."""
    part = top
    for name in renamed.path:
        part = next(one for one in part.children if (one.kind, one.name) == ("state", name) and one.mark != "removed")
    edit = Edit("name", renamed.old, renamed.new)
    if renamed.kind in ("key", "shared"):
        line = f"renamed {noun(renamed.kind)} {edit.text}"
        part.settings[line] = Setting(line, None, is_bare=True)
        part.mark = part.mark or "changed"
    else:
        part.settings = {"was": Setting(renamed.old, None), **part.settings}
        part.mark = part.mark or "renamed"
    return Change("renamed", renamed.path, part.at, edits=(edit,), renamed=noun(renamed.kind))


def _whole(asset: Asset, verb: Verb) -> AssetDiff:
    merged = outline(asset)
    for part in merged.walk():
        part.mark = verb
    return AssetDiff(asset, verb, merged, [Change(verb, (), asset.at, tuple(_contents(merged)))])


def _contents(top: Part) -> Iterator[str]:
    """The part, and what came or went with it."""
    waiting = [(top, "")]
    while waiting:
        part, indent = waiting.pop()
        first, *rest = [_arrow(part)] if part.kind == "transition" else label_lines(attributes(part))
        yield from (indent + first, *(f"{indent}    {line}" for line in rest))
        waiting += [(child, indent + "  ") for child in reversed(part.children) if child.mark == top.mark]


def _arrow(transition: Part) -> str:
    given = transition.settings
    if transition.target is None:
        return f"{', '.join(trigger(transition))}: do"
    end = given["to"].text if "to" in given else f"finish: {given['finish'].text}"
    return f"{', '.join(trigger(transition))} → {end}"


def _steps(top: Part) -> tuple[dict[Part, str], dict[Part, int]]:
    """Each part's word in a path, and its place among its siblings. The place tells namesakes apart."""
    words: dict[Part, str] = {}
    places: dict[Part, int] = {}
    for parent in top.walk():
        by_role: dict[str, list[Part]] = {}
        by_word: dict[str, list[Part]] = {}
        for child in parent.children:
            by_role.setdefault(child.role, []).append(child)
            by_word.setdefault(_word(child), []).append(child)
            places[child] = len(by_role[child.role])
        words |= {p: f"{w} #{places[p]}" if len(parts) > 1 else w for w, parts in by_word.items() for p in parts}
    return words, places


def _word(part: Part) -> str:
    if part.target:
        return f"transition to {part.target.name}"
    if part.kind == "transition":
        return f"transition {', '.join(trigger(part))}"
    if part.role == "on_exit":
        return f"on_exit {part.name or part.type}"
    return part.name or (f"batch {part.settings['intent'].text}" if part.kind == "batch" else part.type)


def _out_of_order(places: list[int]) -> set[int]:
    """The fewest of the numbers that must move for the rest to rise."""
    tails: list[int] = []
    previous: dict[int, int | None] = {}
    for place in places:
        length = bisect_left(tails, place)
        previous[place] = tails[length - 1] if length else None
        tails[length : length + 1] = [place]
    moved = set(places)
    kept = tails[-1] if tails else None
    while kept is not None:
        moved.remove(kept)
        kept = previous[kept]
    return moved


class _Comparison:
    def __init__(self, old: Asset, new: Asset) -> None:
        self.asset = new
        self.old = outline(old)
        self.new = outline(new)
        self.matching = Matching(self.old, self.new)
        (old_words, old_places) = _steps(self.old)
        (new_words, new_places) = _steps(self.new)
        self.words = old_words | new_words
        self.places = old_places | new_places

    def diff(self) -> AssetDiff:
        kept = [part for part in self.new.walk() if part in self.matching.old_of]
        moved = {child for part in self.new.walk() for child in self.moved_children(part)}
        edits = {part: tuple(self.edits(self.matching.old_of[part], part)) for part in kept}
        self.merge(kept)
        for part in kept:
            part.mark = " and ".join(["moved"] * (part in moved) + ["changed"] * bool(edits[part]))
        changes = [change for part in self.new.walk() for change in self.changes(part, edits.get(part, ()))]
        for part in kept:
            _show_edits(part, self.matching.old_of[part], edits[part])
        return AssetDiff(self.asset, "changed", self.new, changes)

    def moved_children(self, parent: Part) -> Iterator[Part]:
        stayed: dict[str, dict[int, Part]] = {}
        for child in parent.children:
            if old := self.matching.old_of.get(child):
                if self.matching.parents[old] is self.matching.old_of.get(parent) and old.role == child.role:
                    stayed.setdefault(child.role, {})[self.places[old]] = child
                else:
                    yield child
        for role, by_old_place in stayed.items():
            if role != "intent":  # the keys of a mapping have no order
                yield from (by_old_place[place] for place in _out_of_order(list(by_old_place)))

    def edits(self, old: Part, new: Part) -> Iterator[Edit]:
        if old.type != new.type:
            yield Edit("kind", old.type, new.type)
        if old.name != new.name:
            yield Edit("name", old.name or None, new.name or None)
        before = meanings(old)
        after = meanings(new)
        for key in new.settings | old.settings:
            differs = before.get(key) != after.get(key)
            if key == "to" and old.target and new.target and key in before and key in after:
                differs = self.matching.new_of.get(old.target) is not new.target
            if differs:
                yield Edit(key, *(part.settings[key].text if key in part.settings else None for part in (old, new)))

    def merge(self, kept: list[Part]) -> None:
        """Mark what was added and removed, and put each removed part back after the sibling that it followed."""
        new_of = self.matching.new_of
        olds = list(self.old.walk())
        for part in self.new.walk():
            part.mark = "added"
        for new in kept:
            following: dict[Part | None, list[Part]] = {}
            last = None
            children = set(new.children)
            for child in self.matching.old_of[new].children:
                if child not in new_of:
                    following.setdefault(last, []).append(child)
                elif new_of[child] in children:
                    last = new_of[child]
            new.children = following.get(None, []) + [p for c in new.children for p in (c, *following.get(c, ()))]
        for part in (old for old in olds if old not in new_of):
            part.mark = "removed"
            part.start = ""
            part.children = [child for child in part.children if child not in new_of]
            part.target = part.target and new_of.get(part.target, part.target)

    def changes(self, part: Part, edits: tuple[Edit, ...]) -> Iterator[Change]:
        if part.mark in ("added", "removed"):
            if self.matching.parents[part].mark != part.mark:
                verb: Verb = "added" if part.mark == "added" else "removed"
                yield Change(verb, self.path(part), part.at, tuple(_contents(part)))
        elif part.mark.startswith("moved"):
            old = self.matching.old_of[part]
            positions = (self.places[old], self.places[part])
            yield Change("moved", self.path(part), part.at, old_path=self.path(old), positions=positions)
        if edits:
            yield Change("changed", self.path(part), part.at, edits=edits)

    def path(self, part: Part) -> tuple[str, ...]:
        words = []
        while part in self.matching.parents:
            words.append(self.words[part])
            part = self.matching.parents[part]
        return tuple(reversed(words))


def _show_edits(part: Part, old: Part, edits: tuple[Edit, ...]) -> None:
    """Rewrite a part's settings to show both the old and the new values, for the picture."""
    for edit in edits:
        key = edit.key
        given = part.settings.get(key) or old.settings.get(key) or Setting("", None)
        part.settings[key] = replace(given, text=edit.text, block=())
        if key == "description":
            part.settings["its description"] = Setting("reworded", None)
        elif key in ("to", "finish") and part.kind == "transition" and edit.old:
            part.settings[f"(was {key}"] = Setting(f"{edit.old})", None)
