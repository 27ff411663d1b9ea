"""The labels of one asset: the events, tags, teams and properties that it reads and writes. Nothing declares them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.scenarios.timeline import actor_items, entry_items
from treeai._behavior.nodes.built_in_tasks import WaitFor, log
from treeai._core.diagnostics import Location
from treeai._language.expressions.names import STRING
from treeai._language.schema.catalog import Extension
from treeai._language.schema.reader import Reader
from treeai._language.schema.references import Asset
from treeai._language.yaml.items import Item
from treeai._systems.senses.definitions import EVENTS, LEVEL, Senses
from treeai._systems.states.definitions import StateTree
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.pipeline import filters
from treeai._systems.tactics.send import send
from treeai._systems.tactics.sources import actors, listed

Kind = Literal["event", "tag", "team", "property"]
Role = Literal["read", "written", "passed"]  # a game's own task may do either with what it is passed

_BUILT_IN: dict[Any, dict[str, tuple[Kind, Role]]] = {
    send: {"event": ("event", "written")},
    WaitFor: {"event": ("event", "read")},
    filters.tags: dict.fromkeys(("any", "all", "none"), ("tag", "read")),
    actors.SquadMembers: {"role": ("tag", "read")},
    actors.actors: {"team": ("team", "read"), "tags": ("tag", "read")},
}
_OTHERS: dict[str, tuple[Kind, Role]] = {
    "event": ("event", "passed"),
    "tags": ("tag", "passed"),
    "team": ("team", "passed"),
}
_DATA = ("blackboard", "shared", "set", "with", "payload", "properties")

_ATTRIBUTE = re.compile(r"(?:\b(?P<owner>\w+))?\.(?=(?P<name>[^\W\d]\w*))")
_NO_ACTORS = ("shared", "event", "payload", "order")
_TEXT = r"""(?:'[^'\\]*'|"[^"\\]*")"""
_TEXTS = rf"(?P<texts>{_TEXT}|\[\s*(?:{_TEXT}[,\s]*)+\])"
_FIRST_ARGUMENT = r"(?:[^(),]|\([^()]*\))*"
_COMPARISONS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("event", re.compile(rf"\bevent\.tag\s*(?:[=!]=|(?:not\s+)?in|,)\s*{_TEXTS}")),
    ("tag", re.compile(rf"\bhas_tag\(\s*(?!event\b){_FIRST_ARGUMENT}(?<!source_tag),\s*{_TEXTS}")),
    ("tag", re.compile(rf"{_TEXTS}\s*(?:not\s+)?in\s+[\w.]+\.tags\b")),
    ("team", re.compile(rf"\.team\s*(?:[=!]=|(?:not\s+)?in)\s*{_TEXTS}")),
    ("team", re.compile(rf"{_TEXTS}\s*[=!]=\s*[\w.]+\.team\b")),
    ("property", re.compile(rf"\bhas_property\({_FIRST_ARGUMENT},\s*{_TEXTS}")),
)


class Label(NamedTuple):
    kind: Kind
    name: str


class Labels:
    """A summary of one asset, which does not depend on any other.

    Attributes:
        by_role: The labels in each role, each with the places where it has that role.
    """

    def __init__(self, asset: Asset | None, reader: Reader) -> None:
        self.by_role: dict[Role, dict[Label, list[Location]]] = {"read": {}, "written": {}, "passed": {}}
        self._document = reader.document
        self._parameters = [given for used, given in reader.parameters if not (used.has_children or used.code is log)]
        self._add_asset(asset)
        for extension, parameters in reader.parameters:
            self._add_parameters(extension, parameters)
        for item, _, _ in reader.mentions:
            if "." in item.text or "has_" in item.text:
                self._add_expression(item)
        for name, item in reader.properties.items():
            self._add("property", "written", name, item.at)
        for key, value in reader.scope.written:
            if key in ("self.team", "self.tags"):
                self._add_values("team" if key == "self.team" else "tag", "written", value)

    @cached_property
    def other_texts(self) -> set[str]:
        """The keys and values that are no labels here, but may become some as the asset runs."""
        labelled = {at for labels in self.by_role.values() for places in labels.values() for at in places}
        data = [*_data_in(self._document), *self._parameters]
        return {item.text for part in data for item in _words(part) if item.at not in labelled}

    def _add(self, kind: Kind, role: Role, name: str, at: Location) -> None:
        self.by_role[role].setdefault(Label(kind, name), []).append(at)

    def _add_values(self, kind: Kind, role: Role, value: Item | None) -> None:
        for item in value.scalars() if value else ():
            if item.is_expression and role == "written":
                self._add_strings(kind, role, item, 0, len(item.text))
            elif not item.is_expression and item.value is not None:
                self._add(kind, role, item.text, item.at)

    def _add_strings(self, kind: Kind, role: Role, item: Item, start: int, end: int) -> None:
        for string in STRING.finditer(item.text, start, end):
            self._add(kind, role, string[0][1:-1], _within(item, string.start() + 1))

    def _add_asset(self, asset: Asset | None) -> None:
        document = self._document
        if isinstance(asset, StateTree):
            for transition in asset.chart.transitions:
                self._add_values("event", "read", transition.definition.written.get("event"))
            for state in asset.chart.states:
                self._add_values("event", "read", state.state.written.get("defer"))
        elif isinstance(asset, UnitType):
            self._add_holders([document])
        elif isinstance(asset, Senses):
            for event in (*EVENTS, *(f"{LEVEL}.{name}" for name in asset.levels)):
                self._add("event", "written", event, asset.at)
            if notices := document.get("notices"):
                self._add_values("team", "read", notices.get("team"))
                self._add_values("tag", "read", notices.get("tags"))
        elif isinstance(asset, Scenario):
            self._add_holders(actor_items(document))
            for entry in entry_items(document):
                self._add_values("event", "written", entry.get("send"))
            for trigger in filter(None, (one.get("whenever") for one in document.elements("expect"))):
                self._add_values("event", "read", trigger.get("event"))

    def _add_holders(self, holders: Iterable[Item]) -> None:
        """Note what actors, unit types or listed targets start with."""
        for holder in holders:
            self._add_values("tag", "written", holder.get("tags"))
            self._add_values("team", "written", holder.get("team"))
            for name, value in holder.entries("properties").items():
                self._add("property", "written", name, value.key_at)

    def _add_parameters(self, extension: Extension, parameters: Item) -> None:
        if extension.code is listed.targets:
            self._add_holders(parameters.value if isinstance(parameters.value, list) else ())
        for key, (kind, role) in _BUILT_IN.get(extension.code, _OTHERS).items():
            if key in extension.parameters.by_key:
                is_short = key == extension.shorthand and not isinstance(parameters.value, dict)
                self._add_values(kind, role, parameters if is_short else parameters.get(key))

    def _add_expression(self, item: Item) -> None:
        text = item.text
        if "'" in text or '"' in text:
            for kind, pattern in _COMPARISONS:
                for found in pattern.finditer(text):
                    self._add_strings(kind, "read", item, *found.span("texts"))
            text = STRING.sub(lambda string: " " * len(string[0]), text)
        for found in _ATTRIBUTE.finditer(text):
            if found["owner"] not in _NO_ACTORS:
                self._add("property", "read", found["name"], _within(item, found.start("name")))


def _within(item: Item, offset: int) -> Location:
    return item.at._replace(column=item.at.column + item.quoted + offset) if item.at.column else item.at


def _parts(item: Item) -> Iterable[Item]:
    parts: Iterable[Item] = item.value.values() if isinstance(item.value, dict) else item.value
    return () if item.is_scalar else parts


def _data_in(item: Item) -> Iterator[Item]:
    """The parts of a document whose keys and values are the designer's own."""
    for part in _parts(item):
        if part.key and part.key.text in _DATA:
            yield part
        elif not part.is_scalar:
            yield from _data_in(part)


def _words(item: Item) -> Iterator[Item]:
    """The keys and scalars in an item."""
    if item.is_scalar:
        yield item
    for part in _parts(item):
        yield from filter(None, [part.key])
        yield from _words(part)
