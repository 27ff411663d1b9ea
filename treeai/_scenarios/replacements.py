"""Changing a value in a parsed document, so that it gets the checks that it would get in a file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treeai._assets.index.setting_paths import entries_named, label
from treeai._assets.loading.variants import Variants
from treeai._core.diagnostics import Location, asset_error, loose, unknown
from treeai._language.schema.references import Asset
from treeai._language.yaml import parser
from treeai._language.yaml.items import Item, resolve_scalar


@dataclass(frozen=True)
class Replacement:
    """A new value at a path. A step is a mapping's key; or in a list, an entry's name, id, number from 0, or `*`."""

    kind: str
    name: str
    file: str
    path: tuple[str, ...]
    value: Item
    bases: int  # how many lie behind its asset

    @classmethod
    def of(cls, asset: Asset, path: Sequence[str], value: Item) -> Replacement:
        bases = 0
        base = asset
        while extended := getattr(base, "extends", None):
            base = extended.asset
            bases += 1
        return cls(asset.kind, asset.name, asset.at.file, tuple(path), value, bases)

    def apply(self, parsed: list[Item]) -> None:
        """Change the asset's document. An asset that has gone or broken since is left for the loader to report."""
        named = [i for i, doc in enumerate(parsed) if (name := doc.get(self.kind)) and name.text.strip() == self.name]
        for index in [i for i in named if parsed[i].at.file == self.file] or named:
            parsed[index] = self._within(self._with_inherited(parsed[index], parsed), 0)

    def _with_inherited(self, document: Item, parsed: list[Item]) -> Item:
        """A document with its own copy of the inherited value that the path leads into, such as a base's `run`."""
        key = self.path[0]
        if self.bases and (value := Variants(parsed, self.file).whole(document).get(key)):
            return Item({**document.value, key: value}, document.at)
        return document

    def _within(self, item: Item, depth: int) -> Item:
        """A changed copy of an item. It is copied along the path, as an alias shares its anchor's entries."""
        if depth == len(self.path):
            return self.value.under(item.key)
        step = self.path[depth]
        twin = item.under(item.key)
        at = self.value.at
        if isinstance(item.value, list):
            chosen = self._entries(item.value, depth)
            twin.value = [
                self._within(entry, depth + 1) if i in chosen else entry for i, entry in enumerate(item.value)
            ]
        elif isinstance(item.value, dict) or item.value is None:
            old = item.get(step) or Item(None, at).under(Item.of(step, at))
            twin.value = {**(item.value or {}), step: self._within(old, depth + 1)}
            twin.text = ""
        elif loose(item.text) == loose(step):  # a bare name, such as a game's, which now gets parameters
            return self._within(Item(None, item.at).under(item.key), depth)
        else:
            raise asset_error(f"'{self.path[depth - 1]}' is {item.describe()}, so it has no '{step}'", at)
        return twin

    def _entries(self, entries: list[Item], depth: int) -> list[int]:
        step = self.path[depth]
        if chosen := entries_named(entries, step):
            return chosen
        options = [*filter(None, map(label, entries)), *map(str, range(len(entries)))]
        raise asset_error(unknown(f"entry of '{self.path[depth - 1]}':", step, options), self.value.at)


class Aim(NamedTuple):
    """A part of an asset that a setting changes. If it `needs` some trees, it matters only to those."""

    family: str
    name: str
    path: tuple[str, ...]
    needs: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Replacer:
    """An `edit` for `Sources` that applies replacements, after the edit that the sources had before.

    Attributes:
        aims: Those of each `KEY=VALUE` that the replacements come from.
    """

    replacements: tuple[Replacement, ...]
    earlier: Callable[[list[Item]], None] | None
    aims: Mapping[str, Sequence[Aim]]

    def __call__(self, parsed: list[Item]) -> None:
        if self.earlier is not None:
            self.earlier(parsed)
        for replacement in sorted(self.replacements, key=lambda replacement: replacement.bases):  # bases first
            replacement.apply(parsed)


def read_value(text: str, at: Location) -> Item:
    """A setting's value, read as YAML, except that plain text needs no quotes, whatever is in it."""
    if not text.startswith(("[", "{", '"', "'")):
        return Item(resolve_scalar(text), at, text)
    parsed = parser.parse(f"value: {text}", at.file)
    if parsed.diagnostics:
        raise asset_error(parsed.diagnostics[0].message, at)
    return _moved(parsed.documents[0].value["value"], at)


def _moved(item: Item, at: Location) -> Item:
    twin = Item(item.value, at, item.text, item.quoted)
    twin.key = item.key and _moved(item.key, at)
    if isinstance(item.value, dict):
        twin.value = {key: _moved(entry, at) for key, entry in item.value.items()}
    elif isinstance(item.value, list):
        twin.value = [_moved(entry, at) for entry in item.value]
    return twin
