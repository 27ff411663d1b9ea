"""The inputs that an `explore` block allows, as timeline entries, and a play that skips those that cannot happen."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.explore_block import ENTRY, Open, Values
from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.scenarios.timeline import TimelineEntry
from treeai._core.diagnostics import AssetError
from treeai._language.schema.reader import Reader
from treeai._language.schema.value_type import ValueType
from treeai._language.schema.values import Converted
from treeai._language.yaml.items import Item
from treeai._scenarios.play import Play

_ENTRIES_KEPT = 4096
_DIGITS = 3  # of a drawn fraction, over the width of its range


class Input(NamedTuple):
    """One thing that happens: in which tick, which entry of `explore.may` it is, and with which values."""

    tick: int
    kind: int
    values: Values


class Inputs:
    """Makes timeline entries of one scenario's `explore.may`."""

    def __init__(self, scenario: Scenario, assets: Assets) -> None:
        self.may = scenario.explore.may if scenario.explore else ()
        self._scenario = scenario
        self._assets = assets
        self.untimed = lru_cache(_ENTRIES_KEPT)(self._read)

    def entry(self, one: Input) -> TimelineEntry:
        return replace(self.untimed(one.kind, one.values), at=self.time_of(one.tick))

    def time_of(self, tick: int) -> float:
        return round(tick * self._scenario.step, 10)

    def _read(self, kind: int, values: Values) -> TimelineEntry:
        entry: TimelineEntry = read_within(self._scenario.written, self._assets, ENTRY, self.may[kind].filled(values))
        return entry


def read_within(document: Item, assets: Assets, value_type: ValueType, item: Item) -> Any:
    """An item, read as if it stood in that scenario's document among those assets. Raises `AssetError`."""
    library = library_of(assets)
    name = document.value[Scenario.kind].text
    reader = Reader(library.catalog, name, document, Scenario.scope(), lambda *key: library.by_name.get(key))
    value = reader.read(value_type, item)
    for reference in reader.references:
        try:
            reference.asset = library.find(reference.family, reference.name)
        except LookupError as error:
            reader.error(reference.at, str(error))
    if reader.errors:
        raise AssetError(reader.diagnostics)
    return value


def any_value(value: Open, random: Random) -> float:
    """An even draw. A fraction is rounded, so that a person can read it."""
    if value.is_whole:
        return random.randint(int(value.low), int(value.high))
    exponent = int(f"{value.high - value.low:e}".partition("e")[2])
    return min(max(round(random.uniform(value.low, value.high), _DIGITS - 1 - exponent), value.low), value.high)


class TolerantPlay(Play):
    """A play that skips an entry which needs an actor who is not there, or which spawns one who is.

    Attributes:
        applied: The entries that it has not skipped.
    """

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.applied: list[TimelineEntry] = []

    def _apply(self, entry: TimelineEntry) -> None:
        find = self.world.actor
        others = (entry.order and entry.order.target, entry.noise and entry.noise.by)
        needed = [entry.actor, *(other.literal for other in others if isinstance(other, Converted))]
        if any(id and find(id) is None for id in needed) or (entry.spawn and find(entry.spawn.id)):
            return
        self.applied.append(entry)
        super()._apply(entry)
