"""A scenario's `explore` block, as it is written: what may happen, with the values that are left open."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, make_dataclass
from typing import Annotated, Any, NamedTuple

from treeai._assets.scenarios.expectation import RESULT
from treeai._assets.scenarios.timeline import AboutAnActor, TimelineEntry
from treeai._core.diagnostics import closest
from treeai._core.status import Status
from treeai._language.schema.containers import ListOf, MapOf
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Invalid, Item, expected

Values = tuple[float, ...]  # one for each open value of an entry: a number, or the place of an option
ENTRY = AboutAnActor(TimelineEntry)
_LARGEST = 1e100


class Open(NamedTuple):
    """A value that is left open. `one_of` has `options`, and `low` and `high` are then places among them.

    Attributes:
        name: The key that it is under, without `self.` or `shared.`.
    """

    item: Item
    name: str
    low: float
    high: float
    options: Sequence[Item] = ()

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def samples(self) -> list[float]:
        """Each option, or both ends."""
        return list(range(len(self.options)) if self.options else dict.fromkeys((self.low, self.high)))

    def filled(self, value: float) -> Item:
        return self.options[int(value)] if self.options else Item.of(value, self.item.at)


@dataclass(frozen=True, eq=False)
class Possibility:
    """An entry of `explore.may`."""

    written: Item
    open: tuple[Open, ...]

    def filled(self, values: Values) -> Item:
        """The timeline entry that has those values, at time 0."""
        given = {id(one.item): one.filled(value) for one, value in zip(self.open, values, strict=True)}
        at = self.written.at
        return Item({"at": Item.of(0, at).under(Item.of("at", at)), **_replaced(self.written, given).value}, at)

    def samples(self) -> Iterator[Values]:
        """The first of every value, and then each other option and end by itself."""
        first = tuple(one.low for one in self.open)
        yield first
        for index, one in enumerate(self.open):
            yield from ((*first[:index], value, *first[index + 1 :]) for value in one.samples[1:])


def _replaced(item: Item, given: Mapping[int, Item]) -> Item:
    if id(item) in given:
        return given[id(item)].under(item.key)
    if item.is_scalar:
        return item
    if isinstance(item.value, list):
        return Item([_replaced(part, given) for part in item.value], item.at).under(item.key)
    return Item({key: _replaced(part, given) for key, part in item.value.items()}, item.at).under(item.key)


def _opened(item: Item, name: str, found: list[Open]) -> Item:
    """A copy of an item in which each open value is an item of its own, even under an alias. They go to `found`."""
    item = item.under(item.key)
    if item.is_scalar:
        return item
    if isinstance(item.value, list):
        item.value = [_opened(part, name, found) for part in item.value]
    elif not (item.get("between") or item.get("one_of")):
        _refuse_misspelling(item)
        item.value = {key: _opened(part, key.rpartition(".")[2], found) for key, part in item.value.items()}
    elif len(item.value) > 1:
        raise Invalid("'between' and 'one_of' stand alone, as in {volume: {between: [0, 10]}}", item.at)
    elif options := item.get("one_of"):
        found.append(Open(item, name, 0, len(_options(options)) - 1, options.value))
    elif (ends := item.elements("between")) and _are_corners(ends):
        pairs = zip(ends[0].value, ends[1].value, strict=True)
        item.value = [_opened(Item.of({"between": pair}, item.at), name, found) for pair in pairs]
    elif len(ends) == 2 and all(map(_is_number, ends)) and ends[0].value <= ends[1].value:
        found.append(Open(item, name, ends[0].value, ends[1].value))
    else:
        raise Invalid("'between' takes two numbers or two positions, the lower first, as in [0, 10]", item.at)
    return item


def _refuse_misspelling(mapping: Item) -> None:
    """`{oneof: [1, 2]}` would silently be a value of its own."""
    for key, part in mapping.value.items():
        looks_open = len(mapping.value) == 1 and isinstance(part.value, list) and len(key) >= len("oneof")
        if looks_open and (meant := closest(key, ("between", "one_of"))):
            raise Invalid(f"'{key}' leaves no value open. Did you mean '{meant}'?", part.key_at)


def _options(options: Item) -> list[Item]:
    if not (isinstance(options.value, list) and options.value):
        raise Invalid("'one_of' takes a list of at least one value", options.at)
    inner: list[Open] = []
    _opened(options, "", inner)
    if inner:
        raise Invalid("an option of 'one_of' cannot be left open. Give it an entry of its own", inner[0].item.at)
    return options.value


def _are_corners(ends: list[Item]) -> bool:
    return [type(end.value) for end in ends] == [list, list] and len(ends[0].value) == len(ends[1].value)


def _is_number(item: Item) -> bool:
    return type(item.value) in (int, float) and abs(item.value) <= _LARGEST and not math.isnan(item.value)


# For schemas and forms: a timeline entry's keys, each of which takes anything, as any part may be left open.
_KEYS = [key.name for key in fields(TimelineEntry) if key.name not in ("at", "written")]
_HELP = "Something that may happen, at any time.\n" + (TimelineEntry.__doc__ or "").partition("\n")[2]
_PossibleEntry = make_dataclass(
    "PossibleEntry", [(key, Any, field(default=None)) for key in _KEYS], namespace={"__doc__": _HELP}
)


class _PossibilityType(ValueType):
    label = "a timeline entry without 'at'"

    def read(self, item: Item, reader: Reader) -> Any:
        if not isinstance(item.value, dict) or item.get("one_of") or item.get("between"):
            raise expected(item, self.label)
        if at := item.get("at"):
            raise Invalid("the search chooses the time, so this entry takes no 'at'", at.key_at)
        found: list[Open] = []
        possibility = Possibility(_opened(item, "", found), tuple(found))
        errors = reader.errors
        for values in possibility.samples():
            reader.read(ENTRY, possibility.filled(values))
            if reader.errors > errors:
                return BROKEN
        return possibility

    def schema(self, writer: SchemaWriter) -> Schema:
        return record_of(_PossibleEntry).schema(writer)


@Traits(noun="an explore block")
@dataclass(frozen=True, kw_only=True)
class ExploreBlock:
    """What `treeai explore` may try.

    Attributes:
        may: Timeline entries without `at`. Any value in one may be `{between: [low, high]}` or `{one_of: [a, b]}`.
        mocks: Further results that each mock may give.
    """

    may: Annotated[tuple[Possibility, ...], ListOf(_PossibilityType())] = ()
    mocks: Annotated[Mapping[str, tuple[Status, ...]], MapOf(ListOf(RESULT, fewest=1))] = field(default_factory=dict)
    written: Item
