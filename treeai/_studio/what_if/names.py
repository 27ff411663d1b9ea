"""Whether two runs' values differ in more than names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from treeai._core.actor import Actor
from treeai._schema.codecs import Codecs
from treeai._studio.what_if.values import plain


class Arrival(NamedTuple):
    """An actor that was spawned, and what it was like then."""

    id: str
    traits: Any


def arrival_of(actor: Actor, codecs: Codecs) -> Arrival:
    return Arrival(actor.id, plain([actor.unit, actor.team, actor.squad, vars(actor)], codecs))


class Names:
    """The new names of an old run's assets, states, keys and actors.

    Args:
        renames: Each old name with its new one. One word may have several, since two trees can each have such a key.
    """

    def __init__(self, renames: Iterable[tuple[str, str]]) -> None:
        self._words: defaultdict[str, set[str]] = defaultdict(set)
        self._pattern: re.Pattern[str] | None = None
        self._actors: dict[str, str] = {}
        for old, new in renames:
            self.add(old, new)

    def add(self, old: str, new: str) -> None:
        self._words[old] |= {old, new}
        longest_first = sorted(self._words, key=len, reverse=True)
        # A spawn makes an id up from a name and a number, as in `raider_3`.
        self._pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?=(?:_\d+)?(?!\w))")

    def meet(self, olds: Sequence[Arrival], news: Sequence[Arrival]) -> None:
        """Take in one tick's spawns. Where each run has an id that the other lacks, the two may be one actor."""
        both = {one.id for one in olds} & {one.id for one in news}
        gone, come = ([one for one in side if one.id not in both] for side in (olds, news))
        for id in both:
            self._actors.pop(id, None)  # an id may be used again
        for old, new in zip(gone, come, strict=True) if len(gone) == len(come) else ():
            if self.alike(old.id, new.id):
                self._actors[old.id] = new.id
            elif self.alike(old.traits, new.traits):
                self._actors[old.id] = new.id
                self.add(old.id, new.id)

    def new_id(self, actor: str) -> str:
        return self._actors.get(actor, actor)

    def old_id(self, actor: str) -> str:
        return next((old for old, new in self._actors.items() if new == actor), actor)

    def alike(self, old: Any, new: Any) -> bool:
        """Whether two pieces of plain data are equal, or would be if the old one had the new names."""
        if self._pattern is None:
            return bool(old == new)
        match old, new:
            case str(), str():
                return old == new or bool(re.fullmatch(self._renamed(old, self._pattern), new))
            case {"actor": str(was)}, {"actor": str(now)}:
                return self.new_id(was) == now
            case dict(), dict():
                return old == new or self.alike(list(old.items()), list(new.items()))
            case list() | tuple(), list() | tuple():
                return len(old) == len(new) and all(map(self.alike, old, new))
        return bool(old == new)

    def _renamed(self, text: str, pattern: re.Pattern[str]) -> str:
        """A regular expression for a text in which each old name may have become its new one."""
        pieces = pattern.split(text)  # the names are at the odd places
        choices = (sorted(self._words[piece]) if place % 2 else [piece] for place, piece in enumerate(pieces))
        return "".join(f"(?:{'|'.join(map(re.escape, words))})" for words in choices)
