"""Variants: trees, units, commands and senses that start from a base with `extends`.

A variant is read from its base's document with its own merged in. Inherited items keep their places in the base's file.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from treeai._assets.loading.entry import Entry
from treeai._core.actors import fold
from treeai._core.diagnostics import Code, Diagnostic, Location
from treeai._language.yaml.items import Item

_TREES = ("behavior_tree", "state_tree")
EXTENSIBLE = (*_TREES, "command", "unit", "senses")  # a unit may have the key `senses`, so it comes first
MOST_INHERITED = 200_000  # values, in all of a load's variants together
_MOST_NAMED = 10  # of the assets in a cycle


class Variants:
    """The variants among some documents.

    Attributes:
        bases: Each variant's base, as documents.
        baseless: The variants whose base is unknown, cannot be used, or is baseless itself.
        errors: Why, except for an unknown base, which is reported as any unknown name is.
    """

    def __init__(self, documents: Sequence[Item], local_file: str | None = None) -> None:
        self.bases: dict[Item, Item] = {}
        self.baseless: set[Item] = set()
        self.errors: list[Diagnostic] = []
        self._wholes: dict[Item, Item] = {}
        self._depths: dict[Item, int] = {}
        self._inherited = 0
        self._local_file = local_file
        extensible = [document for document in documents if _kind(document)]
        self._named = {(self._is_local(doc.at), _kind(doc), _name(doc)): doc for doc in reversed(extensible)}
        for document in extensible:
            self._follow(document)

    def whole(self, document: Item) -> Item:
        """A document, with all that it inherits."""
        return self._wholes.get(document, document)

    def depth(self, document: Item) -> int:
        """How many bases lie behind a document."""
        return self._depths.get(document, 0)

    def _is_local(self, at: Location) -> bool:
        return at.file == self._local_file or at.line == 0  # as for any name that an edit brings in

    def _follow(self, document: Item) -> None:
        """Work out a document and its bases. A chain may be long, so this does not recurse."""
        chain: dict[Item, Item | None] = {}
        current: Item | None = document
        while current and current not in self._depths and current not in chain and _base_name(current):
            chain[current] = self._base_of(current)
            current = chain[current]
        if current in chain:
            self._refuse_cycle(list(chain)[list(chain).index(current) :])
        is_sound = current is not None and current not in chain and current not in self.baseless
        for variant, base in reversed(chain.items()):
            is_sound = is_sound and base is not None and self._inherit(variant, base)
            if not is_sound:
                self._depths[variant] = 0
                self.baseless.add(variant)

    def _base_of(self, variant: Item) -> Item | None:
        kind, name, at = _kind(variant), _base_name(variant), variant.where("extends")
        kinds = (kind, *_TREES) if kind in _TREES else (kind,)  # trees of both kinds share one set of names
        keys = ((is_local, one, name) for is_local in (self._is_local(at), False) for one in kinds)
        base = next((self._named[key] for key in keys if key in self._named), None)
        if base and _kind(base) != kind:
            message = f"a {_noun(variant)} cannot extend the {_noun(base)} '{name}'. To run it, write 'subtree: {name}'"
            self.errors.append(Diagnostic("error", message, at))
            return None
        return base

    def _refuse_cycle(self, cycle: list[Item]) -> None:
        names = [_name(document) for document in cycle[:_MOST_NAMED]] + ["..."] * (len(cycle) > _MOST_NAMED)
        message = (
            f"these {_noun(cycle[0]).removesuffix('s')}s form a cycle of 'extends': {' -> '.join([*names, names[0]])}"
        )
        self.errors.append(Diagnostic("error", message, cycle[0].where("extends")))

    def _inherit(self, variant: Item, base: Item) -> bool:
        """Merge a variant with its base, unless the load has passed its limit."""
        if self._inherited > MOST_INHERITED:
            return False
        merge = _merged_tree if _kind(variant) in _TREES else _merged_document
        whole = merge(self.whole(base), variant)
        inherited = (item for key, item in whole.value.items() if item is not variant.get(key))
        self._inherited += sum(1 for item in inherited for _ in item.scalars())
        if self._inherited > MOST_INHERITED:
            message = f"the variants inherit too much: the limit is {MOST_INHERITED:,} values in all"
            self.errors.append(Diagnostic("error", message, variant.where("extends")))
            return False
        self.bases[variant] = base
        self._wholes[variant] = whole
        self._depths[variant] = self.depth(base) + 1
        return True


def _kind(document: Item) -> str:
    return next((kind for kind in EXTENSIBLE if document.get(kind)), "")


def _noun(document: Item) -> str:
    return _kind(document).replace("_", " ")


def _name(document: Item) -> str:
    name: str = document.value[_kind(document)].text.strip()
    return name


def _base_name(document: Item) -> str:
    named = document.get("extends")
    return named.text.strip() if named and named.value is not None else ""


def _merged_tree(base: Item, variant: Item) -> Item:
    """A tree or a state. The keys of a blackboard and the states inside merge, and any other value replaces."""
    entries = {**base.value, **variant.value}
    for key, own in variant.value.items():
        old = base.get(key)
        if old and key in ("blackboard", "shared") and isinstance(old.value, dict):
            is_mapping = own.value is None or isinstance(own.value, dict)
            entries[key] = _holding(own, old.value | (own.value or {})) if is_mapping else own
        elif old and key == "states" and isinstance(old.value, list) and isinstance(own.value, list):
            entries[key] = _holding(own, _merged_states(old.value, own.value))
    return _holding(variant, entries)


def _merged_states(inherited: list[Item], own: list[Item]) -> list[Item]:
    """The base's states in their order, and then the new ones. A name that is given twice stays a duplicate."""
    states = inherited.copy()
    places = {name.text.strip(): index for index, state in enumerate(states) if (name := state.get("name"))}
    for state in own:
        name = state.get("name")
        if name is None or (index := places.pop(name.text.strip(), None)) is None:
            states.append(state)
        else:
            states[index] = _merged_tree(states[index], state)
    return states


def _merged_document(base: Item, variant: Item) -> Item:
    entries = {**base.value, **variant.value}
    for key, own in variant.value.items():
        old = base.get(key)
        if old and key == "tags" and isinstance(old.value, list) and isinstance(own.value, list):
            known = {fold(tag.text) for tag in old.value}
            entries[key] = _holding(own, old.value + [tag for tag in own.value if fold(tag.text) not in known])
        elif old and key == "intents" and isinstance(old.value, dict) and isinstance(own.value, dict):
            # Tags ignore letter case, and an intent's one mapping is short for a list, which replaces.
            given = set(map(fold, own.value))
            entries[key] = _holding(own, {k: v for k, v in old.value.items() if fold(k) not in given} | own.value)
        elif key != "run":
            entries[key] = _merged(old, own)
    return _holding(variant, entries)


def _merged(old: Item | None, own: Item) -> Item:
    if not (old and isinstance(old.value, dict) and isinstance(own.value, dict)):
        return own
    return _holding(own, old.value | {key: _merged(old.get(key), entry) for key, entry in own.value.items()})


def _holding(item: Item, value: Any) -> Item:
    return Item(value, item.at).under(item.key)


def share_keys(entries: list[Entry]) -> None:
    """Count a base's blackboard key as used if a variant uses it, and leave it to the base to warn of an idle one."""
    for entry in reversed(entries):
        if entry.base:
            entry.base.reader.scope.used |= entry.reader.scope.used & _declared(entry.base.reader.whole)
    for entry in entries:
        if entry.base:
            entry.reader.scope.used |= _declared(entry.base.reader.whole) - _declared(entry.reader.document)


def _declared(document: Item) -> set[str]:
    return {*document.entries("blackboard"), *(f"shared.{key}" for key in document.entries("shared"))}


def own_diagnostics(entries: list[Entry], baseless: set[Item]) -> Iterator[Diagnostic]:
    """The entries' diagnostics, but for those that a base has too, or that may come of a missing base."""
    reported: dict[Entry | None, set[object]] = {None: set()}
    for entry in entries:
        document = entry.reader.document
        earlier = reported[entry.base]
        # What blames a whole document, such as a missing key, is known by its words.
        new = [
            found
            for found in entry.reader.diagnostics
            if (found.message if found.location == document.at else (found.code, found.location)) not in earlier
        ]
        marks = {mark for found in new for mark in (found.message, (found.code, found.location))}
        reported[entry] = earlier | marks if marks else earlier
        if document not in baseless:
            yield from _in_variant(new, document) if entry.base and new and _kind(document) in _TREES else new


def _in_variant(diagnostics: list[Diagnostic], variant: Item) -> Iterator[Diagnostic]:
    """Name the variant in each problem that it causes on a line of its base, where nothing may look wrong."""
    last = max(scalar.at for scalar in variant.scalars())
    for found in diagnostics:
        at = found.location
        if at is None or (at.file == variant.at.file and variant.at.line <= at.line <= last.line):
            yield found
        elif found.code != Code.UNREACHABLE_STATE:  # since that is how a variant does without a state
            yield replace(
                found, message=f"in the variant '{_name(variant)}' ({variant.where('extends')}): {found.message}"
            )
