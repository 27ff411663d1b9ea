"""Which asset, node, state and transition of an old version is which of a new one.

Reloads, restores, What if and breakpoints all go by this, and a diff by the same alignment and matcher.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from treeai._assets.assets import Assets, library_of
from treeai._assets.loading.stored import analysis_of
from treeai._language.schema.references import Asset
from treeai._outline.alignment import align, definitions, key_of
from treeai._outline.matching import Matching, meanings
from treeai._outline.outliner import outline
from treeai._outline.parts import Part
from treeai._systems.states.definitions import StateTree

_GONE = "-"
_NEW = "+"


def asset_id(family: str, name: str) -> str:
    """An asset's id here. No node has it: the id of a tree's root changes when the root is wrapped."""
    return f"asset {family}:{name}"


def is_paired(common: str) -> bool:
    """Whether both versions have what a common id stands for."""
    return not common.startswith((_GONE, _NEW))


class Pairing:
    """What became of each definition of some old assets: an asset, a node, a state or a transition.

    Args:
        before: The old version.
        after: The new one.
        in_use: The old assets to follow. By default all are, also to another name that no `renames` asset gives.
        shared: A world's shared keys, whose renames are wanted too.

    Attributes:
        alignment: What was renamed.
        new_of: The new definition for each old one that has one, although it may have been edited or moved.
        edited: The old assets that differ from their successors in more than names, or have none.
    """

    def __init__(
        self, before: Assets, after: Assets, in_use: Collection[Asset] | None = None, shared: Iterable[str] = ()
    ) -> None:
        library = library_of(before)
        olds = library.by_name.values() if in_use is None else in_use
        self._news = library_of(after).by_name
        self.alignment = align(
            olds, self._news.values(), lambda: analysis_of(olds, library), guesses_assets=in_use is None, shared=shared
        )
        self.new_of: dict[Any, Any] = {}
        self.edited: set[Asset] = set()
        self._matched: dict[Any, tuple[Matching, Part]] = {}  # for the definitions in edited assets
        for old, twin in self.alignment.twins.items():
            self._pair(old, twin, self._news.get(key_of(twin)))

    def _pair(self, old: Asset, twin: Asset, new: Asset | None) -> None:
        olds = definitions(old)
        if new and new.written.content() == twin.written.content() and len(news := definitions(new)) == len(olds):
            self.new_of.update(zip(olds, news, strict=True))
            return
        self.edited.add(old)
        if new is None:
            return
        self.new_of[old] = new
        if isinstance(old, StateTree) and isinstance(new, StateTree):
            self.new_of |= {old.root: new.root, old.chart.root: new.chart.root}
        originals = dict(zip(definitions(twin), olds, strict=True))
        top = outline(twin)
        matching = Matching(top, outline(new))
        for part in top.walk():
            if part.source is not None and part is not top:
                self._matched[originals[part.source]] = (matching, part)
                if part in matching.new_of:
                    self.new_of[originals[part.source]] = matching.new_of[part].source

    def stays(self, old: Any) -> bool:
        """Whether a node, a state or a transition is where it was. See `Matching.stays`."""
        if old not in self._matched:
            return old in self.new_of
        matching, part = self._matched[old]
        return matching.stays(part)

    def is_in_doubt(self, old: Any, is_ordered: bool) -> bool:
        """Whether a parent cannot tell for sure where to go on, if this node was running in it."""
        return old in self._matched and self._matched[old][0].is_in_doubt(self._matched[old][1], is_ordered)

    def changes(self, old: Any) -> set[str]:
        """Which keys of a paired node or transition mean something else now. A node's parameters are "parameters"."""
        if old not in self._matched:
            return set()
        matching, was = self._matched[old]
        now = matching.new_of[was]
        settings = was.settings | now.settings
        changed = {key for key, _ in meanings(was).items() ^ meanings(now).items()}
        if was.kind == "transition":
            return changed
        return {key.removesuffix(" (modifier)") if settings[key].is_modifier else "parameters" for key in changed}

    @cached_property
    def counterparts(self) -> dict[Any, Any]:
        """`new_of`, and the nodes that have gone to another asset."""
        return self._extracted() | self.new_of

    @cached_property
    def gains(self) -> set[str]:
        """The modifiers that any node of an edited asset has gained, and "subtree" if any has a new call."""
        old_of = {new: old for old, new in self.new_of.items()}
        gains: set[str] = set()
        for new in (node for asset in self.edited if asset in self.new_of for node in self.new_of[asset].nodes()):
            old = old_of.get(new)
            gains.update(new.modifiers.keys() - (old.modifiers if old else ()))
            if new.kind == "subtree" and (old is None or "parameters" in self.changes(old)):
                gains.add(new.kind)
        return gains

    def old(self, id: str) -> str:
        """The common id for an old id. Common ids are equal for what is the same thing in both versions."""
        return self._common_ids[0].get(id, id)

    def new(self, id: str) -> str:
        """The common id for a new id."""
        return self._common_ids[1].get(id, id)

    @cached_property
    def _common_ids(self) -> tuple[dict[str, str], dict[str, str]]:
        olds = {_id(one): _GONE + _id(one) for asset in self.alignment.twins for one in definitions(asset)}
        news = {_id(one): _NEW + _id(one) for asset in self._news.values() for one in definitions(asset)}
        for was, now in self.counterparts.items():
            olds[_id(was)] = news[_id(now)] = _id(now)
        return olds, news

    def _extracted(self) -> dict[Any, Any]:
        """The nodes that have gone to another asset, as into a subtree."""
        edited = {old: twin for old, twin in self.alignment.twins.items() if old in self.edited}
        originals: dict[Any, Any] = {}
        for old, twin in edited.items():
            originals.update(zip(definitions(twin), definitions(old), strict=True))
        kept = {twin for twin, old in originals.items() if old in self.new_of}
        taken = set(self.new_of.values())
        come = (new for new in self._news.values() if not taken.issuperset(definitions(new)))
        matching = Matching(_leftovers("gone", edited.values(), kept), _leftovers("come", come, taken))
        pairs = ((originals.get(was.source), now.source) for was, now in matching.new_of.items())
        return {old: new for old, new in pairs if old and new and new not in taken}


def _leftovers(side: str, assets: Iterable[Asset], paired: Collection[Any]) -> Part:
    """The topmost parts in some assets that have no partner. Each side has its own parent, so no likeness counts."""
    single = [
        child
        for top in map(outline, assets)
        for part in top.walk()
        if part is top or part.source in paired
        for child in part.children
        if child.source is not None and child.source not in paired
    ]
    return Part("project", "project", children=[Part(side, side, children=single, role=side)])


def _id(definition: Any) -> str:
    return asset_id(*key_of(definition)) if isinstance(definition, Asset) else str(definition.id)
