"""The names in a scenario's presets, which loading leaves unread until one is chosen.

A step of a path means what the text that it leads to means, and a value is read as the one that it replaces was.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from treeai._assets.index.setting_paths import entries_named, label_of
from treeai._assets.loading.entry import Entry
from treeai._assets.scenarios.scenario import SCENARIO_KEYS
from treeai._assets.scenarios.timeline import actor_items, brain_named
from treeai._behavior.nodes.definitions import Tree
from treeai._core.reachability import reachable
from treeai._language.yaml.items import Item

if TYPE_CHECKING:
    from treeai._assets.index.indexing import Indexer
    from treeai._assets.index.symbols import Symbol

# The keys that name an asset, for when a preset gives one that the file does not have.
_FAMILIES = {"brain": "tree", "unit": "unit", "senses": "senses", "policy": "capacity_policy"}


class PresetIndexer:
    """Notes the references in presets, once an indexer has all others."""

    def __init__(self, indexer: Indexer, entries: Sequence[Entry]) -> None:
        self.indexer = indexer
        self.by_asset = {entry.asset: entry for entry in entries}
        self.mentions = {mention[0].at: (mention, entry) for entry in entries for mention in entry.reader.mentions}

    def refer(self, scenario: Entry) -> None:
        for preset in scenario.reader.document.entries("presets").values():
            settings = preset.value if isinstance(preset.value, dict) else {}
            brains = [value.text for key, value in settings.items() if key.endswith(".brain")]
            for value in settings.values():
                if value.key:
                    self.refer_in_key(value.key, scenario, brains)
                    replaced = [
                        old
                        for top, start in self.tops(value.key, scenario)
                        for old in self.follow(top, value.key, start)
                    ]
                    self.refer_in_value(value, replaced, scenario)
                    self.indexer.overridden.setdefault(value.key.text, []).extend(replaced)

    def refer_in_key(self, key: Item, scenario: Entry, more_brains: list[str]) -> None:
        """Note the key in the short forms: `sight`, `ACTOR.sight`, `ACTOR.blackboard.sight` and `shared.alarm`."""
        owner, _, name = key.text.rpartition(".")
        actors = actor_items(scenario.reader.document)
        is_bare = owner in ("", "blackboard")
        if not is_bare:
            actors = [one for one in actors if (id := one.get("id")) and owner in (id.text, f"{id.text}.blackboard")]
        elif key.text in SCENARIO_KEYS:
            return
        brains = [brain for actor in actors if (brain := brain_named(actor, scenario.reader))]
        trees = [self.indexer.find("tree", brain, key.at) for brain in (*brains, *(more_brains if actors else ()))]
        meanings = self.keys(trees, name)
        if is_bare and getattr(scenario.asset, "game", None):  # which may spawn any tree
            meanings = self.keys([symbol for symbol in self.indexer.assets if symbol.kind == "tree"], name)
        elif is_bare and not meanings:
            used = reachable([scenario], lambda one: [self.by_asset[a] for a in one.uses if a in self.by_asset])
            assets = {entry.asset for entry in used if isinstance(entry.asset, Tree)}
            meanings = self.keys([symbol for symbol, asset in self.indexer.assets.items() if asset in assets], name)
        if owner in ("", "shared") and (shared := self.indexer.find("shared", name, key.at)):
            meanings.append(shared)
        for symbol in meanings:
            self.indexer.use(key.at, key.text, symbol, len(key.text) - len(name))

    def keys(self, trees: list[Symbol | None], name: str) -> list[Symbol]:
        return [key for tree in dict.fromkeys(trees) if (key := self.indexer.keys.get((tree, name)))]

    def tops(self, key: Item, scenario: Entry) -> Iterator[tuple[Item, int]]:
        """The items that a key may start from, each with the offset of the rest of its path."""
        document = scenario.reader.document
        yield document, 0
        for actor in actor_items(document):
            if (id := actor.get("id")) and key.text.startswith(f"{id.text}."):
                for symbol in self.indexer.meant.get(id.at, ()):
                    self.indexer.use(key.at, key.text, symbol, 0, len(id.text))
                yield actor, len(id.text) + 1
        kind, _, rest = key.text.partition(".")
        for end in (index for index, char in enumerate(rest) if char == "."):
            for symbol, asset in self.indexer.assets.items():
                if (asset.kind, asset.name) == (kind, rest[:end]):
                    self.indexer.use(key.at, key.text, symbol, len(kind) + 1, len(kind) + 1 + end)
                    yield asset.written, len(kind) + end + 2

    def follow(self, top: Item, key: Item, start: int) -> list[Item]:
        """Note the names along a path, and give the items at its end."""
        items = [top]
        for step in key.text[start:].split("."):
            below = [(entry, entry.key) for item in items if (entry := item.get(step))]
            for entries in (item.value for item in items if isinstance(item.value, list)):
                below += [(entries[index], label_of(entries[index])) for index in entries_named(entries, step)]
            for name in (name for _, name in below if name and name.text == step):
                for symbol in self.indexer.meant.get(name.at, ()):
                    if symbol.name == step:
                        self.indexer.use(key.at, key.text, symbol, start, start + len(step))
            items = [entry for entry, _ in below]
            start += len(step) + 1
        return items

    def refer_in_value(self, value: Item, replaced: list[Item], scenario: Entry) -> None:
        indexer = self.indexer
        last = value.key.text.rpartition(".")[2] if value.key else ""
        if not replaced and last in _FAMILIES:
            indexer.use(value.at, value.text, indexer.find(_FAMILIES[last], value.text.strip(), value.at))
        for old in replaced:
            if isinstance(value.value, list) and isinstance(old.value, list):
                for element in value.value:
                    self.refer_in_value(element, old.value[:1], scenario)
            elif old.at in self.mentions and old.is_scalar and (value.is_expression or not old.is_expression):
                (_, scope, sees), entry = self.mentions[old.at]
                indexer.refer_in_expression(value, scope, sees, entry)
            elif old.is_scalar and not old.is_expression:
                for symbol in indexer.meant.get(old.at, ()):
                    if symbol.kind == "actor":
                        indexer.refer_in_id(value, value.text, 0, scenario)
                    elif symbol.parent is None:
                        indexer.use(value.at, value.text, indexer.find(symbol.kind, value.text.strip(), value.at))
