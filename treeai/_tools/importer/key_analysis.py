"""What a first conversion finds out about the keys of all the trees, for a later one to use."""

from __future__ import annotations

import keyword
import unicodedata
from collections.abc import Callable
from itertools import count
from typing import Any, Literal, get_args

import networkx
from networkx.utils import UnionFind

from treeai._language.expressions.scope import CONSTANTS, RESERVED
from treeai._tools.importer.library import XmlTree

Slot = tuple[XmlTree | None, str]  # a tree's key, or a global one
# Where a key's value can come from: a node that writes it, the XML's text or number, or whatever may give a fraction.
Origin = Literal["written", "literal", "number", "inexact"]


def numbered(stem: str, is_free: Callable[[str], bool]) -> str:
    return next(name for n in count(1) if is_free(name := stem if n == 1 else f"{stem}_{n}"))


def identifier(key: str) -> str:
    letters = (char if f"a{char}".isidentifier() else "_" for char in unicodedata.normalize("NFKC", key))
    name = "".join(letters).lstrip("_")
    if not name.isidentifier():
        return f"key_{name}"
    return f"{name}_" if name in RESERVED or name.lower() in CONSTANTS or keyword.iskeyword(name) else name


class KeyAnalysis:
    """The names, types and sources of the keys of all the trees."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.declared: dict[XmlTree, set[str]] = {}  # the names of each tree's own keys, in the last pass
        self.globals: dict[XmlTree, set[str]] = {}  # of the tree and of those that it calls
        self.alike: Any = UnionFind()
        self.evidence: set[tuple[Slot, str]] = set()
        self.types: dict[Slot, set[str]] = {}
        self.literals: set[tuple[Slot, str]] = set()  # the texts that the XML puts into keys
        self.texts: dict[Slot, set[str]] = {}
        self.text_operands: set[Slot] = set()  # the keys that scripts treat as text
        self.flows: networkx.DiGraph[Any] = networkx.DiGraph()  # of values, from origins and slots to slots
        self.reached: dict[Origin, set[Slot]] = {origin: set() for origin in get_args(Origin)}

    def link(self, outer: Slot, inner: Slot, is_written: bool) -> None:
        """Record that a subtree's key is its caller's, and whether the subtree writes it."""
        self.alike.union(outer, inner)
        self.flows.add_edge(outer, inner)
        if is_written:
            self.flows.add_edge(inner, outer)

    def solve(self) -> None:
        """Work out the names, types and sources from the facts that the first pass recorded."""
        taken = {key for key in self.names if identifier(key) == key}
        for key in self.names:
            self.names[key] = key if identifier(key) == key else numbered(identifier(key), lambda n: n not in taken)
            taken.add(self.names[key])
        for slot, type in self.evidence:
            self.types.setdefault(self.alike[slot], set()).add(type)
        for slot, text in self.literals:
            self.texts.setdefault(self.alike[slot], set()).add(text)
        self.text_operands = {self.alike[slot] for slot in self.text_operands}
        self.flows.add_nodes_from(self.reached)
        known = {*self.reached, *self._reach("written"), *self._reach("literal"), *self._reach("number")}
        # The game sets the rest, to anything.
        self.flows.add_edges_from([("inexact", slot) for slot in self.flows if slot not in known])
        self.reached = {origin: self._reach(origin) for origin in self.reached}

    def _reach(self, origin: Origin) -> set[Slot]:
        slots: set[Slot] = networkx.descendants(self.flows, origin)
        return slots
