"""Warnings about blackboard keys: those that nothing uses, and text where something else was meant."""

from __future__ import annotations

from collections.abc import Iterator

from treeai._assets.checks.code_words import texts_in
from treeai._assets.loading.entry import Entry
from treeai._assets.scenarios.scenario import Scenario
from treeai._behavior.nodes.definitions import Tree
from treeai._core.diagnostics import Code, closest
from treeai._language.schema.reader import Reader
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Seconds
from treeai._language.yaml.items import Item, resolve_scalar


def warn_of_keys(sound: list[Entry], entries: list[Entry]) -> None:
    """Warn of the keys of the entries that are `sound`, which means without errors."""
    lent = _keys_lent_to_subtrees(entries)
    tested = {entry.asset: entry.reader.scope.tested for entry in entries}
    tested[None] = {key for entry in entries for key in entry.reader.scope.tested}  # for shared keys
    tactical = [entry for entry in entries if entry.asset and not isinstance(entry.asset, Tree | Scenario)]
    read = {key for entry in tactical for key in entry.reader.scope.used if key.startswith("shared.")}
    if sound is entries:
        _warn_of_undeclared_shared_keys(tactical, entries)
        _warn_of_conflicting_defaults(entries)
    _lend_to_bases(entries, lent)
    for entry in sound:
        _warn_of_idle_keys(entry, read | lent.get(entry.asset, set()))
        _warn_of_false_text(entry, tested)
        _warn_of_numbers_as_text(entry.reader)


def _warn_of_undeclared_shared_keys(tactical: list[Entry], entries: list[Entry]) -> None:
    """Plans, commands and policies declare no shared keys, so those that they read must come from somewhere else."""
    declared = {key for entry in entries for key in entry.reader.document.entries("shared")}
    declared |= {
        key.removeprefix("shared.") for entry in entries for key, _ in entry.reader.scope.written if "." in key
    }
    for entry in tactical:
        used = {key.removeprefix("shared.") for key in entry.reader.scope.used if key.startswith("shared.")}
        for key in sorted(used - declared):
            mentions = (item for item in entry.reader.document.scalars() if f"shared.{key}" in item.text)
            guess = f"Did you mean '{match}'?" if (match := closest(key, declared)) else "Declare it under 'shared:'"
            message = f"no tree or scenario declares the shared key '{key}'. {guess}"
            entry.reader.warn(Code.UNDECLARED_SHARED_KEY, next(mentions, entry.reader.document).at, message)


def _warn_of_conflicting_defaults(entries: list[Entry]) -> None:
    """A caller's default wins over its subtree's. Between two brains, it is whichever is spawned first."""
    called = {node.callee for entry in entries for node in entry.reader.nodes}
    firsts: dict[str, Item] = {}
    for entry in (entry for entry in entries if isinstance(entry.asset, Tree) and entry.asset not in called):
        for key, item in entry.reader.document.entries("shared").items():
            if item.value is not None and (first := firsts.setdefault(key, item)).plain() != item.plain():
                message = f"the shared key '{key}' has another default at {first.at}. The first brain to spawn decides"
                entry.reader.warn(Code.CONFLICTING_DEFAULT, item.at, f"{message}, so make them agree")


def _keys_lent_to_subtrees(entries: list[Entry]) -> dict[Asset | None, set[str]]:
    """For each tree, the keys that its callers link to or that a scenario looks at."""
    lent: dict[Asset | None, set[str]] = {}
    for entry in entries:
        for node in entry.reader.nodes:
            if tree := node.callee:
                lent.setdefault(tree, set()).update(node.arguments.given.get("link") or ())
        if isinstance(entry.asset, Scenario):
            for asset in filter(None, (*entry.uses, *(spec.tree for spec in entry.asset.all_actors))):
                lent.setdefault(asset, set()).update(entry.reader.scope.used)
    return lent


def _lend_to_bases(entries: list[Entry], lent: dict[Asset | None, set[str]]) -> None:
    """Count the keys that others use of a variant, or that its tasks' code does, as used in its base."""
    for entry in reversed(entries):
        if entry.base:
            named = _named_in_code(entry.reader)
            keys = lent.setdefault(entry.base.asset, set())
            keys.update(lent.get(entry.asset, ()), named, (f"shared.{name}" for name in named))


def _named_in_code(reader: Reader) -> set[str]:
    """A Python task reads keys by name, so a name that stands in its code counts as a use."""
    codes = {node.extension.code for node in reader.nodes if node.extension}
    return {text for code in codes for text in texts_in(code)}


def _warn_of_idle_keys(entry: Entry, lent: set[str]) -> None:
    scope = entry.reader.scope
    reader = entry.reader
    declared = {**scope.keys, **{f"shared.{key}": item for key, item in (scope.shared or {}).items()}}
    idle = {key: item for key, item in declared.items() if item and key not in scope.used and key not in lent}
    mentioned = _named_in_code(reader) if idle else set()
    for key, item in idle.items():
        if key.removeprefix("shared.") not in mentioned:
            reader.warn(Code.UNUSED_KEY, item.key_at, f"the blackboard key '{key}' is never used")


def _warn_of_false_text(entry: Entry, tested: dict[Asset | None, set[str]]) -> None:
    for tree, key, item in _values_given(entry):
        is_false = item and isinstance(item.value, str) and item.text.lower() in ("no", "off", "false")
        if item and is_false and key in tested.get(None if key.startswith("shared.") else tree, ()):
            message = f"'{item.text}' is text, so '{key}' counts as true where it is a condition. Write false"
            entry.reader.warn(Code.PLAIN_TEXT, item.at, f"{message}, without quotes" if item.quoted else message)


def _warn_of_numbers_as_text(reader: Reader) -> None:
    for key, item in (*reader.scope.keys.items(), *reader.scope.written):
        if item and key in reader.scope.counted and isinstance(item.value, str):
            is_number = type(resolve_scalar(item.text)) in (int, float)
            seconds = Seconds().accept(item.text)
            if is_number or seconds is not None:
                advice = "Remove the quotes" if is_number else f"Write {seconds:g}"
                reader.warn(
                    Code.PLAIN_TEXT, item.at, f"'{item.text}' is text, but '{key}' is used as a number. {advice}"
                )


def _values_given(entry: Entry) -> Iterator[tuple[Asset | None, str, Item | None]]:
    """What an asset gives to which key of which tree."""
    asset = entry.asset
    reader = entry.reader
    yield from ((asset, key, item) for key, item in (*reader.scope.keys.items(), *reader.scope.written))
    yield from ((asset, f"shared.{key}", item) for key, item in reader.document.entries("shared").items())
    for node in reader.nodes:
        if tree := node.callee:
            yield from ((tree, key, item) for key, item in node.written.value[node.kind].entries("with").items())
    for spec in asset.actors if isinstance(asset, Scenario) else ():
        if spec.tree:
            yield from ((spec.tree, *given) for given in spec.written.entries("blackboard").items())
