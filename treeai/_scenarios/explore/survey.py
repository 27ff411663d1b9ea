"""What a search learns before it begins: from one run of the scenario as it is written, and from the assets' text."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._assets.loading.entry import Entry
from treeai._assets.loading.loader import load_analyzed
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import RunError
from treeai._core.reachability import reachable
from treeai._language.expressions.parser import parse
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Seconds
from treeai._language.yaml.items import Invalid, Item
from treeai._scenarios.play import Play
from treeai._world.inspection import read_attributes

_TIMERS = ("wait", "after", "delay", "cooldown", "timeout", "every", "within", "tick_interval", "rest", "commit_for")


class Member(NamedTuple):
    """An actor of the scenario's own run: the assets that it runs, and the first value of each property to set."""

    assets: list[Asset]
    properties: dict[str, Any]
    has_senses: bool


class Survey:
    """A scenario's cast and length, and the values that its assets care about.

    Attributes:
        ticks: How many its own run had.
        entries: The assets that it uses, as they were read.
        cast: Those who are there after the first tick, or whom the timeline spawns.
        compared: The constants that each property, key or part of a payload is compared with.
        durations: The lengths of the timers.
    """

    def __init__(self, scenario: Scenario, assets: Assets) -> None:
        self.scenario = scenario
        self.ticks = 0
        self.cast: dict[str, Member] = {}
        self._library = library_of(assets)
        play = Play(replace(scenario, expect=()), assets)
        named = {spec.id: spec for spec in (*scenario.actors, *(one.spawn for one in scenario.timeline if one.spawn))}
        with suppress(RunError), play:  # the search may well find that error too
            for _ in play.ticks():
                for id in named if self.ticks else [actor.id for actor in play.world.actors]:
                    if id not in self.cast and play.world.actor(id):
                        self.cast[id] = self._member(play, id, dict(named[id].properties) if id in named else {})
                self.ticks += 1
        used = play.used_assets()
        self.used = [asset for asset in self._library.by_name.values() if asset in used]
        places = {asset.at for asset in (*self.used, scenario)}
        read = load_analyzed(self._library.sources)[1].linker.entries
        self.entries = [entry for entry in read if entry.asset and entry.asset.at in places]
        self.compared: dict[str, list[Any]] = defaultdict(list)
        for entry in self.entries:
            self._note_comparisons(entry)
        self.durations = sorted({time for entry in self.entries for time in _durations(entry.reader.document)})

    def _member(self, play: Play, id: str, given: dict[str, Any]) -> Member:
        actor = play.world.actor(id)
        assert actor is not None
        unit = play.inspection.unit_type(actor)
        own = filter(None, (play.inspection.brain_tree(actor), unit))
        assets = list(reachable(own, lambda asset: self._library.uses.get(asset, ())))
        properties = {}
        for name, value in read_attributes(actor, play.inspection.property_names(actor)).items():
            with suppress(Exception):  # a game's body may not let it be set
                setattr(actor, name, value)
                properties[name] = given.get(name, value)
        return Member(assets, properties, getattr(actor, "senses", None) is not None)

    def _note_comparisons(self, entry: Entry) -> None:
        document = entry.reader.document
        defaults = {**document.entries("shared"), **document.entries("blackboard")}
        for part in (part for tree in expressions_in(entry) for part in ast.walk(tree)):
            if isinstance(part, ast.Compare):
                inner = list(ast.walk(part))
                names = [name for one in inner if (name := name_of(one))]
                arguments = [given for one in inner if isinstance(one, ast.Call) for given in one.args]
                constants = [one.value for one in inner if isinstance(one, ast.Constant) and one not in arguments]
                constants += [-one.operand.value for one in inner if _is_negative(one)]  # type: ignore[attr-defined]
                for name in names:
                    others = [defaults[other].value for other in names if other != name and other in defaults]
                    self.compared[name] += [one for one in (*constants, *others) if type(one) in (int, float, str)]


def expressions_in(entry: Entry) -> Iterator[ast.expr]:
    for item, scope, sees in entry.reader.mentions:
        with suppress(Invalid):
            yield parse(item, scope, sees, entry.reader.catalog.functions)[0].tree


def name_of(part: ast.AST) -> str | None:
    """The name of a key, or the last name in a path such as `foe.health`."""
    return part.attr if isinstance(part, ast.Attribute) else part.id if isinstance(part, ast.Name) else None


def numbers_in(values: Iterable[Any]) -> list[float]:
    return [value for value in values if type(value) in (int, float) and abs(value) < 1e15]


def _is_negative(part: ast.AST) -> bool:
    match part:
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
            return True
    return False


def _durations(item: Item, is_timer: bool = False) -> Iterator[float]:
    if isinstance(item.value, dict):
        for key, part in item.value.items():
            yield from () if key in ("timeline", "explore") else _durations(part, key in _TIMERS)
    elif isinstance(item.value, list):
        for part in item.value:
            yield from _durations(part, is_timer)
    elif (is_timer or item.text.endswith("s")) and (seconds := Seconds().accept(item.value)):
        yield seconds
