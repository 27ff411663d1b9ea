"""How a run's world ends, and how two such endings differ in more than names."""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from treeai._core.actor import Actor
from treeai._core.bodies import property_names
from treeai._core.digests import digest
from treeai._core.errors import Error
from treeai._core.order import Order
from treeai._outline.alignment import definitions
from treeai._outline.pairing import Pairing
from treeai._schema.codecs import Codecs
from treeai._schema.recorded_values import shown
from treeai._studio.what_if.names import Names
from treeai._studio.what_if.values import plain
from treeai._world.inspection import Inspection
from treeai._world.world import World

Table = dict[str, Any]
Row = dict[str, Any]  # `actor`, `what`, and the values `before` and `after` in words. A side that lacks it has None

_FACTS = "facts"
_PREFIXES = {"properties": "self.", "shared": "shared."}
_MOST_NUMBERS = 4
_UNREADABLE = object()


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
    return {str(key): plain(value, codecs) for key, value in values.items() if value is not _UNREADABLE}


def _tables(actor: Actor, world: World) -> Iterator[tuple[str, Mapping[str, Any]]]:
    inspection = Inspection(world)
    unit_type = inspection.unit_type(actor)
    facts = {name: _read(actor, name) for name in ("position", "unit", "team", "squad", "side", "tags")}
    facts |= {"state": actor.brain and actor.brain.state, "order": actor.order and _order(actor.order)}
    facts["queue"] = list(map(_order, inspection.queue(actor)))
    facts["waiting events"] = [event for inbox in inspection.runtime.inboxes.get(actor, ()) for event in inbox.events]
    yield _FACTS, facts
    declared = unit_type.properties if unit_type else ()
    yield "properties", {name: _read(actor, name) for name in (*declared, *property_names(actor))}
    for name, tree in (("brain", inspection.brain(actor)), ("command", inspection.command(actor))):
        if tree:
            yield name, tree.ctx.blackboard
            yield from tree.scopes().items()


def _read(actor: Actor, name: str) -> Any:
    """An attribute, which a body may have lost."""
    with suppress(Exception):
        return getattr(actor, name)
    return _UNREADABLE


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
    numbers = {actor["id"]: list(_numbers(actor)) for actor in data["actors"] if not actor["removed"]}
    data["actors"] = [actor for actor in data["actors"] if actor["removed"]]
    return numbers | {"": list(_numbers(data))}


def _numbers(data: Any) -> Iterator[float]:
    waiting = [data]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict | list):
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
