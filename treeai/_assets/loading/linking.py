"""Reading parsed documents as assets, resolving their names, and checking them against each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from treeai._assets.assets import CLASSES, KINDS, kinds_among
from treeai._assets.checks.between_assets import check_together
from treeai._assets.declared_tasks import DeclaredTask
from treeai._assets.loading.entry import Entry
from treeai._assets.loading.variants import Variants, own_diagnostics, share_keys
from treeai._assets.scenarios.scenario import GAME
from treeai._behavior.nodes.reading import is_keyword
from treeai._core.diagnostics import Diagnostic, Location, describe, listed, unknown
from treeai._language.expressions.scope import Scope, SuggestionBudget
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import BROKEN, Reader, Ref, TooLarge
from treeai._language.schema.references import FORMAT, is_newer
from treeai._language.yaml.items import Item
from treeai._language.yaml.vocabulary import meant

_TELLING_KEYS = {"root": "behavior_tree", "states": "state_tree", "batches": "plan", "actors": "scenario"}


class Linker:
    """The assets of one set of files, and their problems.

    Attributes:
        catalog: What is registered, and the tasks that assets have declared.
        local_file: A file whose assets come first for it, and are hidden from the other files.
        unreadable: The families and names of assets that exist but could not be read, which it is no error to name.
        baseless: The documents of the variants that could not be given their base.
        failures: The exceptions that became diagnostics, such as that of a plugin's parameter class.
    """

    def __init__(self, catalog: Catalog, local_file: str | None = None) -> None:
        self.catalog = catalog.copy()
        self.local_file = local_file
        self.entries: list[Entry] = []
        self.project_references: list[Ref[Any]] = []  # those in the project file
        self.diagnostics: list[Diagnostic] = []
        self.failures: list[Exception] = []
        self.unreadable: set[tuple[str, str]] = set()
        self.baseless: set[Item] = set()
        self.shared: dict[tuple[str, str], Any] = {}  # assets by family and name; None if broken
        self.local: dict[tuple[str, str], Any] = {}
        self.suggestions = SuggestionBudget()
        self.places: dict[tuple[bool, str, str], Location] = {}
        self._unknown: dict[tuple[bool, tuple[str, str]], str] = {}  # messages, since each takes a search
        for family in ("command", "capacity_policy"):
            for name, extension in self.catalog.extensions[family].items():
                self.shared[family, name] = extension.code
                if self.catalog.own(family, name):  # an asset may shadow a built-in
                    self.places[False, family, name] = extension.code.at

    def add(self, documents: list[Item]) -> None:
        """Read documents, each kind before those that need it, and each base before its variants."""
        mocks = {name for document in documents for name in document.entries("mocks")}  # trees are read before them
        self.catalog.mocked |= {name for name in mocks if not is_keyword(name, self.catalog)}
        classified = [(cls, document) for document in documents if (cls := self.classify(document))]
        variants = Variants([document for _, document in classified], self.local_file)
        self.baseless |= variants.baseless
        self.diagnostics += variants.errors
        read: dict[Item | None, Entry] = {}
        for cls, document in sorted(classified, key=lambda pair: (CLASSES.index(pair[0]), variants.depth(pair[1]))):
            entry = self.read(cls, document, variants.whole(document))
            entry.base = read.get(variants.bases.get(document))
            read[document] = entry
            self.entries.append(entry)
        share_keys(self.entries)

    def link(self, policy: Item | None, game: Item | None) -> None:
        """Resolve the names in all that was added, and run the checks that need them."""
        self.resolve_all()
        if policy:
            self.project_references.append(Ref("capacity_policy", policy.text, policy.at))
            self.resolve(self.project_references[-1])
        if game:
            self.check_game(game)
        with self.guarded(None):
            self.diagnostics += check_together(self.entries, self.catalog, self.unreadable)
        self.diagnostics += own_diagnostics(self.entries, self.baseless)

    def resolve_all(self) -> None:
        for entry in self.entries:
            for reference in entry.reader.references:
                self.resolve(reference)

    def check_game(self, game: Item) -> None:
        """Report the problems of the project's game, which may be that of no scenario yet."""
        reader = Reader(self.catalog, game.at.file, game, Scope(), partial(self.find, False))
        with self.guarded(game.at):
            reader.read(GAME, game)
        for reference in reader.references:
            self.resolve(reference)
        self.project_references += reader.references
        self.diagnostics += reader.diagnostics

    def error(self, at: Location | None, message: str) -> None:
        self.diagnostics.append(Diagnostic("error", message, at))

    @contextmanager
    def guarded(self, at: Location | None) -> Iterator[None]:
        """Turn an exception into a diagnostic. Reading runs plugins' code, which may raise anything."""
        try:
            yield
        except Exception as error:
            self.failures.append(error)
            self.error(at, f"cannot check {'this asset' if at else 'the assets'}: {describe(error)}")

    def classify(self, document: Item) -> Any:
        """The class of a document's asset, or None once the reason why it has none is reported."""
        entries = document.value if isinstance(document.value, dict) else {}
        version = entries.get("format")
        kinds = kinds_among(entries)
        if version and is_newer(version):
            self.error(
                version.at,
                f"this asset was made by a newer treeai: its format is {version.text}, and this one reads {FORMAT}",
            )
        elif len(kinds) == 1:
            return KINDS[kinds[0]]
        elif kinds:
            message = f"one document has both '{kinds[0]}' and '{kinds[1]}'. Separate assets with a line of '---'"
            self.error(entries[kinds[1]].key_at, message)
        else:
            self.error(*_why_no_kind(document, entries))
        named = {kind: entry.text for key, entry in entries.items() if (kind := _kind_meant(key))}
        self.unreadable |= {(KINDS[kind].family, name) for kind, name in named.items()}
        return None

    def read(self, cls: Any, document: Item, whole: Item) -> Entry:
        """The entry of a document, which is `whole` with what it inherits."""
        named = document.value[cls.kind]
        name = named.text.strip()
        is_local = document.at.file == self.local_file
        entry = self.read_entry(cls, document, whole, partial(self.find, is_local))
        if isinstance(named.value, dict):
            self.unreadable |= {(cls.family, word) for word in named.words()}
            return entry
        if document in self.baseless:
            self.refuse_baseless(cls, entry.reader)
            entry = Entry(None, entry.reader)
        asset = entry.asset
        first = self.places.setdefault((is_local, cls.family, name), named.at)
        if first is not named.at:
            self.error(named.at, f"duplicate {cls.family.replace('_', ' ')} '{name}': there is also one at {first}")
        else:
            (self.local if is_local else self.shared)[cls.family, name] = asset
        if (
            isinstance(asset, DeclaredTask)
            and not self.catalog.own("node", name)
            and not is_keyword(name, self.catalog)
        ):
            self.catalog.add(asset.extension(), replace=False)
        return entry

    def read_entry(self, cls: Any, document: Item, whole: Item, find: Callable[[str, str], Any]) -> Entry:
        """One document's asset and problems. Of the other assets, it sees only what `find` gives."""
        named = document.value[cls.kind]
        scope = replace(cls.scope(), suggestions=self.suggestions)
        reader = Reader(self.catalog, named.text.strip(), document, scope, find)
        reader.whole = whole
        if isinstance(named.value, dict):
            message = f"write the asset's name after '{cls.kind}:', and its other keys below that without indenting"
            reader.error(named.key_at, message)
            return Entry(None, reader)
        return Entry(self.read_asset(cls, reader), reader)

    def refuse_baseless(self, cls: Any, reader: Reader) -> None:
        reader.errors += 1
        named = reader.document.value["extends"]
        base = reader.find(cls.family, named.text.strip())
        if base and base.written.is_scalar:
            self.error(named.at, f"'{base.name}' is written in Python, so only a subclass can extend it")

    def read_asset(self, cls: Any, reader: Reader) -> Any:
        """The asset in a reader's document, or None if it is too broken."""
        with self.guarded(reader.document.where(cls.kind)):
            try:
                asset = reader.read(record_of(cls), reader.whole)
                return None if asset is BROKEN else asset
            except TooLarge as limit:
                reader.error(limit.at, str(limit))
        reader.errors += 1
        reader.nodes.clear()  # they are half read
        return None

    def find(self, is_local: bool, family: str, name: str) -> Any:
        return (self.local if is_local and (family, name) in self.local else self.shared).get((family, name))

    def resolve(self, reference: Ref[Any]) -> None:
        key = (reference.family, reference.name)
        # What an edit brings in belongs to no file, and sees what a world would.
        is_local = reference.at.file == self.local_file or reference.at.line == 0
        reference.asset = self.find(is_local, *key)
        visible = (self.shared, self.local) if is_local else (self.shared,)
        if key not in self.unreadable and not any(key in table for table in visible):
            if (is_local, key) not in self._unknown:
                self._unknown[is_local, key] = self._why_unknown(reference, visible)
            self.error(reference.at, self._unknown[is_local, key])

    def _why_unknown(self, reference: Ref[Any], visible: Iterable[dict[tuple[str, str], Any]]) -> str:
        keys = [key for table in visible for key in self.suggestions.among(table)]
        options = [name for family, name in keys if family == reference.family]
        others = [family.replace("_", " ") for family, name in keys if name == reference.name]
        advice = f"That is the name of a {others[0]}" if others else ""
        return unknown(reference.family.replace("_", " "), reference.name, options, advice)


def _why_no_kind(document: Item, entries: dict[str, Item]) -> tuple[Location, str]:
    if document.text.startswith("<"):
        return document.at, "this is XML, not YAML. 'treeai import' converts BehaviorTree.CPP files"
    for key, entry in entries.items():
        if match := _kind_meant(key):
            return entry.key_at, f"unknown kind of asset '{key}'. Did you mean '{match}'?"
    if kind := next((kind for key, kind in _TELLING_KEYS.items() if key in entries), None):
        name = entries["name"].text if "name" in entries else "NAME"
        return document.at, f"this asset has no kind and name. Start it with '{kind}: {name}'"
    return document.at, f"this is not an asset. An asset is a mapping that is named under {listed(KINDS)}"


def _kind_meant(key: str) -> str | None:
    return None if key in ("tasks", "commands", "states", "name", "type") else meant(key, KINDS)
