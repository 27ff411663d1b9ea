"""Comparing the values of two runs, and how their worlds end. A rename does not count as a difference."""

from __future__ import annotations

import dataclasses
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from treeai._assets.systems import VALUES
from treeai._behavior.nodes.definitions import Node
from treeai._core.actors import Actor, Order, Position, Tags, Target, given_position
from treeai._core.diagnostics import Error
from treeai._core.digests import digest
from treeai._core.runtime import Event
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.recorded_values import encode, shown
from treeai._language.schema.values import Dynamic
from treeai._outline.alignment import definitions
from treeai._outline.pairing import Pairing
from treeai._world.inspection import Inspection, read_attributes
from treeai._world.saves.decoding import floats_in
from treeai._world.world import World

_DEEPEST = 8
_VALUES = (Actor, Event, Tags, Enum, *VALUES)  # treeai's other classes are definitions, such as plans
Table = dict[str, Any]
Row = dict[str, Any]  # `actor`, `what`, and the values `before` and `after` in words. A side that lacks it has None

_FACTS = "facts"
_PREFIXES = {"properties": "self.", "shared": "shared."}
_MOST_NUMBERS = 4


def plain(value: Any, codecs: Codecs, depth: int = _DEEPEST) -> Any:
    """A value as a recording holds it, but neither rounded nor cut. A definition is None: only its effects count."""

    def each(part: Any) -> Any:
        return plain(part, codecs, depth - 1)

    if not depth or codecs.of(type(value)):
        return encode(value, codecs)
    match value:
        case Position():
            return {"position": list(value)}
        case Target():
            parts = [each(part) for part in (value.actor, given_position(value)) if part is not None]
            return parts[0] if len(parts) == 1 else parts
        case Order():
            return {"text": str(value)}
        case list() | tuple():
            return list(map(each, value))
        case dict():
            return {"mapping": [[each(key), each(part)] for key, part in value.items()]}
    if type(value).__module__.startswith("treeai._") and not isinstance(value, _VALUES):
        return None
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return each({field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)})
    return encode(value, codecs)


def parameters(node: Node, given: Mapping[str, Any], codecs: Codecs) -> dict[str, Any]:
    """All the parameters that a task got, by their keys. A mock gets none, so its own are taken as they are written."""
    if node.parameters and not given:
        written = node.parameters.value if isinstance(node.parameters.value, dict) else {"value": node.parameters}
        return {key: {"text": item.inline()} for key, item in written.items()}
    fields = node.extension.parameters.by_key.values() if node.extension else ()
    values = {field.key: given.get(field.name, field.default) for field in fields}
    return {key: None if isinstance(value, Dynamic) else plain(value, codecs) for key, value in values.items()}


class Arrival(NamedTuple):
    """An actor that was spawned, and what it was like then."""

    id: str
    traits: Any


def arrival_of(actor: Actor, codecs: Codecs) -> Arrival:
    return Arrival(actor.id, plain([actor.unit, actor.team, actor.squad, vars(actor)], codecs))


class Names:
    """The new names of an old run's assets, states, keys and actors.

    Args:
        renames: Each old name with its new one. One word may have several, since two trees can each have such a key.
    """

    def __init__(self, renames: Iterable[tuple[str, str]]) -> None:
        self._words: defaultdict[str, set[str]] = defaultdict(set)
        self._pattern: re.Pattern[str] | None = None
        self._actors: dict[str, str] = {}
        for old, new in renames:
            self.add(old, new)

    def add(self, old: str, new: str) -> None:
        self._words[old] |= {old, new}
        longest_first = sorted(self._words, key=len, reverse=True)
        # A spawn makes an id up from a name and a number, as in `raider_3`.
        self._pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?=(?:_\d+)?(?!\w))")

    def meet(self, olds: Sequence[Arrival], news: Sequence[Arrival]) -> None:
        """Take in one tick's spawns. Where each run has an id that the other lacks, the two may be one actor."""
        both = {one.id for one in olds} & {one.id for one in news}
        gone, come = ([one for one in side if one.id not in both] for side in (olds, news))
        for id in both:
            self._actors.pop(id, None)  # an id may be used again
        for old, new in zip(gone, come, strict=True) if len(gone) == len(come) else ():
            if self.alike(old.id, new.id):
                self._actors[old.id] = new.id
            elif self.alike(old.traits, new.traits):
                self._actors[old.id] = new.id
                self.add(old.id, new.id)

    def new_id(self, actor: str) -> str:
        return self._actors.get(actor, actor)

    def old_id(self, actor: str) -> str:
        return next((old for old, new in self._actors.items() if new == actor), actor)

    def alike(self, old: Any, new: Any) -> bool:
        """Whether two pieces of plain data are equal, or would be if the old one had the new names."""
        if self._pattern is None:
            return bool(old == new)
        match old, new:
            case str(), str():
                return old == new or bool(re.fullmatch(self._renamed(old, self._pattern), new))
            case {"actor": str(was)}, {"actor": str(now)}:
                return self.new_id(was) == now
            case dict(), dict():
                return old == new or self.alike(list(old.items()), list(new.items()))
            case list() | tuple(), list() | tuple():
                return len(old) == len(new) and all(map(self.alike, old, new))
        return bool(old == new)

    def _renamed(self, text: str, pattern: re.Pattern[str]) -> str:
        """A regular expression for a text in which each old name may have become its new one."""
        pieces = pattern.split(text)  # the names are at the odd places
        choices = (sorted(self._words[piece]) if place % 2 else [piece] for place, piece in enumerate(pieces))
        return "".join(f"(?:{'|'.join(map(re.escape, words))})" for words in choices)


class Ending(NamedTuple):
    """A world at the end of its run. Both parts are by actor, where "" stands for the world itself.

    Attributes:
        tables: What has a name: fixed facts, properties, and the keys of each blackboard.
        numbers: Those in its save, which also has what no name reaches, such as the time that a cooldown has left.
    """

    tables: dict[str, dict[str, Table]]
    numbers: dict[str, list[float]]


def ending_of(world: World, codecs: Codecs) -> Ending:
    """Read a world whose run is over. Saving it interrupts its generators."""
    facts = {"the random generator": {"text": f"state {digest(world.random.getstate())[:6]}"}}
    tables = {"": {_FACTS: facts, "shared": _table(world.shared, codecs)}}
    for actor in world.actors:
        tables[actor.id] = {name: _table(values, codecs) for name, values in _tables(actor, world)}
    return Ending(tables, _saved_numbers(world))


def _table(values: Mapping[Any, Any], codecs: Codecs) -> Table:
    return {str(key): plain(value, codecs) for key, value in values.items()}


def _tables(actor: Actor, world: World) -> Iterator[tuple[str, Mapping[str, Any]]]:
    inspection = Inspection(world)
    facts = read_attributes(actor, ("position", "unit", "team", "squad", "side", "tags"))
    facts |= {"state": actor.brain and actor.brain.state, "order": actor.order and _order(actor.order)}
    facts["queue"] = list(map(_order, inspection.queue(actor)))
    facts["waiting events"] = [event for inbox in inspection.runtime.inboxes.get(actor, ()) for event in inbox.events]
    yield _FACTS, facts
    yield "properties", read_attributes(actor, inspection.property_names(actor))
    for name, tree in (("brain", inspection.brain(actor)), ("command", inspection.command(actor))):
        if tree:
            yield name, tree.ctx.blackboard
            yield from tree.scopes().items()


def _order(order: Order) -> list[Any]:
    source_tag = order.target and order.target.source_tag
    return [order, *filter(None, [source_tag, order.locked and "locked", order.priority])]


def _saved_numbers(world: World) -> dict[str, list[float]]:
    file = io.StringIO()
    try:
        world.save(file)
    except Error:  # a game need not be able to save
        return {}
    data = json.loads(file.getvalue())["world"]
    data.pop("assets", None)  # a copy of the files, and no part of the world's state
    numbers = {actor["id"]: list(_numbers(actor)) for actor in data["actors"] if "removed" not in actor}
    data["actors"] = [actor for actor in data["actors"] if "removed" in actor]
    return numbers | {"": list(_numbers(data))}


def _numbers(data: Any) -> Iterator[float]:
    waiting = [data]
    while waiting:
        part = waiting.pop()
        if isinstance(part, list) and part and isinstance(part[0], dict) and "floats" in part[0]:
            yield from floats_in(part[0]["floats"])
        elif isinstance(part, dict | list):
            waiting.extend(part.values() if isinstance(part, dict) else part)
        elif isinstance(part, int | float):
            yield part


def differences(old: Ending, new: Ending, names: Names, pairing: Pairing) -> list[Row]:
    """All that differs in more than names. A save's numbers are compared only if nothing that has a name differs."""
    olds = {names.new_id(actor): tables for actor, tables in old.tables.items()}
    pairs = [
        (actor, name, table, twins[name])
        for actor in new.tables
        if actor in olds and (twins := _by_common_id(new.tables[actor], pairing.new))
        for name, table in _by_common_id(olds[actor], pairing.old).items()
        if name in twins  # or else the edit has added or removed that subtree or loop
    ]
    rows = [
        _row(actor, "in the world", "yes" if actor in olds else "no", "yes" if actor in new.tables else "no")
        for actor in olds | new.tables
        if (actor in olds) != (actor in new.tables)
    ]
    rows += [row for pair in pairs for row in _table_rows(*pair, names)]
    return rows or list(_number_rows(old, new, names, _is_laid_out_alike(pairing)))


def _by_common_id(tables: dict[str, Table], common: Callable[[str], str]) -> dict[str, Table]:
    return {">".join(map(common, name.split(">"))): table for name, table in tables.items()}


def _table_rows(actor: str, name: str, old: Table, new: Table, names: Names) -> Iterator[Row]:
    # A key that was renamed keeps its place, even if the rename was not recorded. A property is never renamed.
    is_in_place = name != "properties" and len(old) == len(new)
    renamed = {
        was: now
        for was, now in (zip(old, new, strict=True) if is_in_place else ())
        if names.alike(was, now) or (was not in new and now not in old)
    }
    olds = {renamed.get(key, key): value for key, value in old.items()}
    for key in olds | new:
        if not (key in olds and key in new and names.alike(olds[key], new[key])):
            before, after = (shown(table[key]) if key in table else None for table in (olds, new))
            if before == after:  # as far as they are rounded
                before, after = json.dumps(olds[key]), json.dumps(new[key])
            yield _row(actor, _PREFIXES.get(name, "") + key, before, after)


def _is_laid_out_alike(pairing: Pairing) -> bool:
    """Whether a save numbers the nodes and states of both versions alike."""
    kept = ((old, pairing.new_of[old]) for old in pairing.edited if old in pairing.new_of)
    return all([pairing.new_of.get(part) for part in definitions(old)] == definitions(new) for old, new in kept)


def _number_rows(old: Ending, new: Ending, names: Names, is_laid_out_alike: bool) -> Iterator[Row]:
    """Where the edit has moved nodes, a save's whole numbers may only be their places, so its times alone count."""
    for actor, numbers in old.numbers.items():
        if (id := names.new_id(actor)) in new.numbers:
            before, after = (
                Counter(number for number in side if is_laid_out_alike or type(number) is float)
                for side in (numbers, new.numbers[id])
            )
            if before != after:
                sides = (sorted(only)[:_MOST_NUMBERS] for only in (before - after, after - before))
                yield _row(id, "a timer, a count or a setting", *(", ".join(map(shown, s)) or None for s in sides))


def _row(actor: str, what: str, before: str | None, after: str | None) -> Row:
    return {"actor": actor or None, "what": what, "before": before, "after": after}
