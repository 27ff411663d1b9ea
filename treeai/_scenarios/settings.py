"""`KEY=VALUE` on the command line: what a key stands for in a scenario and the assets that it uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

from treeai._assets.assets import KINDS, Assets, library_of
from treeai._assets.index.setting_paths import entries_named
from treeai._assets.loading.loader import load_sources
from treeai._assets.scenarios.metrics_and_presets import PRESET
from treeai._assets.scenarios.scenario import SCENARIO_KEYS, Scenario
from treeai._assets.scenarios.timeline import ActorSpec
from treeai._behavior.nodes.definitions import Tree
from treeai._core.diagnostics import Location, asset_error, closest, listed, normal, unknown
from treeai._language.schema.references import Asset
from treeai._language.yaml.items import Item
from treeai._scenarios.replacements import Aim, Replacement, Replacer, read_value

_ACTOR_KEYS = [field.name for field in fields(ActorSpec) if field.name not in ("id", "written")]
_OPEN_MAPPINGS = ("blackboard", "shared", "properties")  # the loader takes any key in these, even a misspelled one
_LENGTH_PATHS = (("duration",), ("step",), ("until",))  # valid only together, so they wait for the last load
_FORMS = "A key is a blackboard, shared or scenario key, ACTOR.key, or a path such as plan.NAME.batches.0.allocator"

_Place = tuple[Asset, tuple[str, ...]]


@dataclass(frozen=True)
class _Meaning:
    """What a key may stand for. `spelling` has only this meaning, and a path may follow a key that `is_open`.

    A meaning that only the game can bring into the run has the trees that it `needs`, and gives way to any other.
    """

    key: str
    spelling: str
    places: list[_Place]
    is_open: bool = False
    needs: Sequence[Tree] = ()

    @property
    def is_whole_asset(self) -> bool:
        return not self.places[0][1]


@dataclass(frozen=True)
class _Given:
    """A key and its value: from the command line, or from a `preset`."""

    key: str
    value: Item
    at: Location
    text: str
    preset: str | None = None


@dataclass(frozen=True)
class _Setting:
    """One `KEY=VALUE`. `reach` has the path of each value that it replaces: kind, name, then keys and numbers."""

    given: _Given
    replacements: tuple[Replacement, ...]
    reach: set[tuple[str, ...]]
    aims: list[Aim]

    def covers(self, other: _Setting) -> bool:
        return all(any(path[: len(own)] == own for own in self.reach) for path in other.reach)


def with_overrides(assets: Assets, scenario: Scenario, settings: Sequence[str]) -> tuple[Assets, Scenario]:
    """The assets and scenario, loaded anew with each `KEY=VALUE` in force, also in reloads. Raises `AssetError`."""
    sources = library_of(assets).sources
    in_force = list[_Setting]()
    aims: dict[str, list[Aim]] = {}
    asked = [(text, given) for text in settings for given in _given(text, scenario)]
    for count, (text, given) in enumerate(asked, 1):  # one at a time, as a new brain changes what later keys mean
        new = _setting(given, assets, scenario)
        aims.setdefault(text, []).extend(new.aims)
        in_force = _narrowest_last(in_force, new)
        replacements = tuple(replacement for setting in in_force for replacement in setting.replacements)
        if count < len(asked):
            replacements = tuple(replacement for replacement in replacements if replacement.path not in _LENGTH_PATHS)
        assets = load_sources(replace(sources, edit=Replacer(replacements, sources.edit, aims)))
        scenario = library_of(assets).find("scenario", scenario.name)
    return assets, scenario


def _narrowest_last(earlier: list[_Setting], new: _Setting) -> list[_Setting]:
    """The settings in an order in which the more specific of two wins, whichever was given first."""
    narrower = [setting for setting in earlier if new.covers(setting)]
    if same := next((setting for setting in narrower if setting.covers(new)), None):
        if same.given.preset and not new.given.preset:  # what is asked for by itself wins over a preset
            return [new if setting is same else setting for setting in earlier]
        if new.given.preset and not same.given.preset:
            return earlier
        raise asset_error(f"{same.given.text} sets the same thing. Give only one of them", new.given.at)
    return [*(setting for setting in earlier if setting not in narrower), new, *narrower]


def _given(setting: str, scenario: Scenario) -> list[_Given]:
    """What one `KEY=VALUE` asks for: itself, or all the settings of the preset that it names."""
    key, equals, text = (part.strip() for part in normal(setting).partition("="))
    at = Location(f"'{setting}'")
    if not (key and equals):
        raise asset_error("a setting is written KEY=VALUE, as in duration=30", at)
    if key != PRESET or not scenario.presets:
        return [_Given(key, read_value(text, at), at, f"'{setting}'")]
    if text not in scenario.presets:
        raise asset_error(unknown("preset", text, scenario.presets), at)
    entries = scenario.presets[text].items()
    return [_Given(key, item, item.key_at, f"'{key}' in the preset '{text}'", text) for key, item in entries]


def _setting(given: _Given, assets: Assets, scenario: Scenario) -> _Setting:
    key = given.key
    at = given.at
    meaning = _meaning(key, list(_meanings(assets, scenario)), at)
    rest = key.removeprefix(meaning.key).split(".")[1:]
    places = [(asset, [*path, *rest]) for asset, path in meaning.places]
    for asset, path in places if meaning.is_open else ():
        _check_path(asset, path, at)
    reach = {(asset.kind, asset.name, *found) for asset, path in places for found in _numbered(asset.written, path)}
    needs = tuple(tree.name for tree in meaning.needs)
    aims = [Aim(asset.family, asset.name, tuple(path), needs) for asset, path in places]
    return _Setting(given, tuple(Replacement.of(asset, path, given.value) for asset, path in places), reach, aims)


def _numbered(item: Item | None, path: list[str]) -> list[tuple[str, ...]]:
    """The paths that a path stands for, with each entry of a list by its number."""
    if item is None or not path:
        return [tuple(path)]
    step, *rest = path
    below = {step: item.get(step)}
    if isinstance(item.value, list):
        below = {str(index): item.value[index] for index in entries_named(item.value, step)} or below
    return [(name, *found) for name, entry in below.items() for found in _numbered(entry, rest)]


def _meaning(key: str, known: list[_Meaning], at: Location) -> _Meaning:
    found = [meaning for meaning in known if key in (meaning.key, meaning.spelling) and not meaning.is_whole_asset]
    if not found:
        found = [meaning for meaning in known if meaning.is_open and key.startswith(f"{meaning.key}.")]
        found = [meaning for meaning in found if len(meaning.key) == max(len(other.key) for other in found)]
    found = [meaning for meaning in found if not meaning.needs] or found
    if len(found) > 1:
        spellings = (meaning.spelling + key.removeprefix(meaning.key) for meaning in found)
        raise asset_error(f"the key '{key}' is ambiguous. Write {listed(spellings)}", at)
    if not found:
        raise asset_error(f"unknown key '{key}'. {_advice(key, known)}", at)
    return replace(found[0], key=key) if key == found[0].spelling else found[0]


def _advice(key: str, known: list[_Meaning]) -> str:
    if key == PRESET:
        return "This scenario has no 'presets'"
    steps = key.split(".")
    keys = [meaning.key for meaning in known if not meaning.is_whole_asset]
    owner, _, last = key.rpartition(".")
    siblings = [other.removeprefix(f"{owner}.") for other in keys if other.startswith(f"{owner}.")]
    if siblings and not closest(last, siblings):  # a long name before the dot would make any of them look close
        return f"The keys of '{owner}' are {listed(siblings, 'and')}"
    if match := closest(key, keys):
        return f"Did you mean '{match}'?"
    if len(steps) > 2 and (match := closest(".".join(steps[:2]), (m.key for m in known if m.is_whole_asset))):
        return f"Did you mean '{'.'.join([match, *steps[2:]])}'?"
    return _FORMS


def _meanings(assets: Assets, scenario: Scenario) -> Iterator[_Meaning]:
    trees = [asset for asset in _used(assets, scenario) if isinstance(asset, Tree)]
    # A game may spawn any tree.
    others = [tree for tree in library_of(assets).all("tree") if tree not in trees] if scenario.game else []
    for key in SCENARIO_KEYS:
        spelling = f"scenario.{scenario.name}.{key}"
        yield _Meaning(key, spelling, [(scenario, (key,))], is_open=key != "game")
    if game := scenario.game and scenario.game.extension:
        for key in game.parameters.by_key:
            path = ("game", game.name, key)
            yield _Meaning(f"game.{key}", ".".join(path), [(scenario, path)], is_open=True)
    yield from _shared_meanings(scenario, trees, others)
    yield from _blackboard_meanings(scenario, trees, others)
    yield from _actor_meanings(scenario)
    for asset in library_of(assets).by_name.values():
        if asset.kind in KINDS and asset.written.get(asset.kind):  # one that is written in Python has no keys
            yield _Meaning(f"{asset.kind}.{asset.name}", "", [(asset, ())], is_open=True)


def _shared_meanings(scenario: Scenario, trees: list[Tree], others: list[Tree]) -> Iterator[_Meaning]:
    own = dict.fromkeys([*scenario.shared, *(key for tree in trees for key in tree.shared.given)])
    for key in own | dict.fromkeys(key for tree in others for key in tree.shared.given):
        needs = [] if key in own else [tree for tree in others if key in tree.shared.given]
        yield _Meaning(key, f"shared.{key}", [(scenario, ("shared", key))], needs=needs)


def _blackboard_meanings(scenario: Scenario, trees: list[Tree], others: list[Tree]) -> Iterator[_Meaning]:
    """Each blackboard key's meaning: in the brains that declare it. If none does, or with a game, in all that do."""
    brains = [(path, spec, spec.tree) for path, spec in _actors(scenario) if spec.tree]
    by_key: dict[str, list[Tree]] = {}
    for tree in (*trees, *others):
        for key in tree.declared:
            by_key.setdefault(key, []).append(tree)
    for key, declaring in by_key.items():
        own = [(path, spec, tree) for path, spec, tree in brains if key in tree.declared]
        if own and not scenario.game:
            declaring = list(dict.fromkeys(tree for _, _, tree in own))
        defaults: list[_Place] = [(tree, ("blackboard", key)) for tree in declaring]
        starts = [(scenario, (*path, "blackboard", key)) for path, spec, _ in own if key in spec.blackboard]
        first = declaring[0]
        spelling = f"blackboard.{key}" if declaring[1:] else f"{first.kind}.{first.name}.blackboard.{key}"
        yield _Meaning(key, spelling, [*defaults, *starts], needs=() if first in trees else declaring)


def _actor_meanings(scenario: Scenario) -> Iterator[_Meaning]:
    places: dict[tuple[str, tuple[str, ...]], list[_Place]] = {}
    for path, spec in _actors(scenario):
        properties = {**spec.properties, **(spec.unit.asset.properties if spec.unit else {})}
        for within in (
            *(("blackboard", key) for key in (spec.tree.declared if spec.tree else ())),
            *(("properties", key) for key in properties),
            *((key,) for key in _ACTOR_KEYS),
        ):
            places.setdefault((spec.id, within), []).append((scenario, (*path, *within)))
    for (id, within), found in places.items():
        spelling = (id, *within) if within[1:] else ("scenario", scenario.name, *found[0][1])
        yield _Meaning(f"{id}.{within[-1]}", ".".join(spelling), found, is_open=not within[1:])


def _actors(scenario: Scenario) -> Iterator[tuple[tuple[str, ...], ActorSpec]]:
    yield from ((("actors", spec.id), spec) for spec in scenario.actors)
    yield from ((("timeline", entry.spawn.id, "spawn"), entry.spawn) for entry in scenario.timeline if entry.spawn)


def _used(assets: Assets, scenario: Scenario) -> list[Asset]:
    found: list[Asset] = [scenario]
    for asset in found:
        found += [other for other in dict.fromkeys(library_of(assets).uses.get(asset, ())) if other not in found]
    return found


def _check_path(asset: Asset, path: list[str], at: Location) -> None:
    if path[0] == asset.kind:
        raise asset_error("a setting cannot rename an asset", at)
    item: Item | None = asset.written
    for parent, step in zip(["", *path], path, strict=False):
        is_checked_later = parent == "blackboard" and isinstance(asset, Scenario)
        if parent in _OPEN_MAPPINGS and not is_checked_later and not (item and item.get(step)):
            keys = item.value if item and isinstance(item.value, dict) else ()
            raise asset_error(unknown(f"key of '{parent}':", step, keys), at)
        item = item and _below(item, step)


def _below(item: Item, step: str) -> Item | None:
    if isinstance(item.value, list):
        return next((item.value[index] for index in entries_named(item.value, step)), None)
    return item.get(step)
