"""Which assets and starting values a run used, to tell which settings and unit properties could not matter to it."""

from __future__ import annotations

from collections import UserDict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from treeai._assets.assets import Library
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.actors import Actor
from treeai._core.diagnostics import Diagnostic, Location, normal
from treeai._core.reachability import reachable
from treeai._language.schema.references import Asset, AssetTable
from treeai._language.yaml.items import Item
from treeai._scenarios.replacements import Aim, Replacer

_STARTING_VALUES = {"unit": "properties", "tree": "blackboard"}  # by family


class Usage:
    """What one run has used. A starting value goes by the place where it is written, which a variant shares.

    Attributes:
        table: The assets for the run's systems, so that it is known which they look up by name.
    """

    def __init__(self, library: Library, scenario: Scenario) -> None:
        self._library = library
        loaded = library.by_name.get(("scenario", scenario.name))  # and not a tool's copy of it
        self._scenario = loaded if isinstance(loaded, Scenario) else scenario
        replacer = library.sources.edit
        self._aims = replacer.aims if isinstance(replacer, Replacer) else {}
        self._overwritten: set[str] = set()  # shared keys
        self._spawned: set[Asset] = set()
        self._looked_up: set[Asset] = set()
        self._taken: set[Location] = set()
        self._overridden: dict[Location, str] = {}  # each with the reason
        self._on_bodies: dict[Location, str] = {}
        self.table: AssetTable = _noting_lookups(library, self._looked_up)

    @contextmanager
    def watching(self, shared: dict[str, Any]) -> Iterator[Any]:
        """The shared blackboard for the length of a game's `start`, which may write over a setting."""
        view = _WatchedKeys(shared, self._overwritten)
        yield view if any(aim.path[0] == "shared" for aims in self._aims.values() for aim in aims) else shared
        view.is_watching = False  # the game may have kept it

    def note_spawn(self, actor: Actor, given: Mapping[str, Any]) -> None:
        """Note an actor that has just been spawned with those keywords."""
        if senses := given.get("senses") and self._library.by_name.get(("senses", normal(given["senses"]))):
            self._spawned.add(senses)
        for family, keyword in (("unit", "unit"), ("tree", "brain")):
            if asset := given.get(keyword) and self._library.by_name.get((family, normal(given[keyword]))):
                self._spawned.add(asset)
                self._note_starting_values(actor, asset, {*map(normal, given.get(_STARTING_VALUES[family]) or ())})

    def _note_starting_values(self, actor: Actor, asset: Asset, own: Collection[str]) -> None:
        for name, item in _starting_values(asset).items():
            if name in own:
                self._overridden.setdefault(item.at, f"each '{asset.name}' was spawned with its own '{name}'")
            elif asset.family == "unit" and actor.body is not None and name not in vars(actor):
                reason = f"the body of each '{asset.name}' has its own '{name}'"
                self._overridden[item.at] = self._on_bodies[item.at] = reason
            else:
                self._taken.add(item.at)
            for base in _lineage(asset)[1:]:
                hidden = _starting_values(base).get(name)
                if hidden and hidden.at != item.at and not isinstance(item.value, dict):  # mappings are merged
                    self._overridden.setdefault(hidden.at, f"the variant '{asset.name}' has its own '{name}'")

    def shadowed_properties(self) -> dict[Location, str]:
        """The properties of unit types that no actor got, since bodies had their own, each with that reason."""
        taken = self._all_taken() if self._on_bodies else set()
        return {at: reason for at, reason in self._on_bodies.items() if at not in taken}

    def idle_settings(self, seed: int) -> dict[str, Diagnostic]:
        """An error for each `KEY=VALUE` that cannot have made a difference to the run with that seed."""
        if not self._aims:
            return {}
        used = self.used()
        taken = self._all_taken()
        overridden = dict(self._overridden)
        for at, reason in self._subtree_defaults(used):
            if reason:
                overridden.setdefault(at, reason)
            else:
                taken.add(at)

        def why_idle(aim: Aim) -> str | None:
            asset = self._library.by_name.get((aim.family, aim.name))
            if asset not in used:
                return f"it never used the {aim.family.replace('_', ' ')} '{aim.name}'"
            if aim.needs and used.isdisjoint(self._library.by_name.get(("tree", name)) for name in aim.needs):
                return f"it never used the tree '{aim.needs[0]}'"
            if aim.path[0] == "shared" and aim.path[1:]:
                if aim.path[1] in self._overwritten:
                    return f"the game's start writes over 'shared.{aim.path[1]}'"
                if aim.family == "tree" and aim.path[1] in self._scenario.shared:
                    return f"the scenario has its own 'shared.{aim.path[1]}'"
            if asset is self._scenario and aim.path == ("seed",) and seed != self._scenario.seed:
                return f"it was given the seed {seed}"
            if len(aim.path) > 1 and aim.path[0] == _STARTING_VALUES.get(aim.family):
                item = _starting_values(asset).get(aim.path[1])
                return None if item is None or item.at in taken else overridden.get(item.at)
            return None

        reasons = {text: [*map(why_idle, aims)] for text, aims in self._aims.items()}
        return {
            text: Diagnostic("error", f"this has no effect on the run: {_joined(whys)}", Location(f"'{text}'"))
            for text, whys in reasons.items()
            if whys and all(whys)
        }

    def used(self) -> set[Asset]:
        """All that the run named, whatever those assets could lead to, and their bases."""
        library = self._library
        policy = (
            None if self._scenario.policy else library.by_name.get(("capacity_policy", library.default_policy or ""))
        )
        named = [self._scenario, *self._spawned, *self._looked_up, *filter(None, [policy])]
        return {base for asset in reachable(named, lambda one: library.uses.get(one, ())) for base in _lineage(asset)}

    def _all_taken(self) -> set[Location]:
        """Also the values of what was looked up, as `unit_type('ogre').cost` and a swap of brains do."""
        return self._taken | {item.at for asset in self._looked_up for item in _starting_values(asset).values()}

    def _subtree_defaults(self, used: set[Asset]) -> Iterator[tuple[Location, str | None]]:
        """The defaults of each call of a subtree, each with the reason why that call does not take it, if so."""
        for caller in (asset for asset in self._library.by_name.values() if asset in used):
            for call in _calls_in(caller.written):
                tree = self._library.by_name.get(("tree", (call.get("tree") or call).text.strip()))
                for name, item in _starting_values(tree).items() if tree else ():
                    is_given = name in call.entries("with") or name in call.entries("link")
                    yield item.at, f"each call of the subtree gives its own '{name}'" if is_given else None


class _WatchedKeys(UserDict[str, Any]):
    """A view of a mapping, which notes the keys that are written before they have been read."""

    def __init__(self, data: dict[str, Any], overwritten: set[str]) -> None:
        self.data = data
        self._overwritten = overwritten
        self._read: set[str] = set()
        self.is_watching = True

    def __getitem__(self, key: str) -> Any:
        self._read.add(key)
        return self.data[key]

    def __setitem__(self, key: str, value: Any) -> None:
        if self.is_watching and key not in self._read:
            self._overwritten.add(key)
        self.data[key] = value


def _noting_lookups(library: Library, found: set[Asset]) -> Library:
    twin = object.__new__(type(library))

    def find(family: str, name: str) -> Any:
        asset = library.find(family, name)
        found.add(asset)
        return asset

    vars(twin).update(vars(library), find=find)
    return twin


def _starting_values(asset: Asset) -> Mapping[str, Item]:
    return asset.written.entries(_STARTING_VALUES[asset.family]) if asset.family in _STARTING_VALUES else {}


def _lineage(asset: Asset) -> list[Asset]:
    """An asset, and then the bases that it extends."""
    base = getattr(asset, "extends", None)
    return [asset, *_lineage(base.asset)] if base else [asset]


def _calls_in(document: Item) -> Iterator[Item]:
    waiting = [document]
    while waiting:
        item = waiting.pop()
        if call := item.get("subtree"):
            yield call
        if isinstance(item.value, dict | list):
            waiting += item.value.values() if isinstance(item.value, dict) else item.value


def _joined(reasons: list[str | None]) -> str:
    return ", and ".join(list(dict.fromkeys(filter(None, reasons)))[:3])
