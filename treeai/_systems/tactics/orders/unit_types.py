"""Giving a unit another type: by `actor.unit = name`, or because its type has been edited."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from treeai._core.actors import Actor, attach_commands
from treeai._core.diagnostics import Code, describe
from treeai._core.runtime import Runtime
from treeai._core.status import INTERRUPTED
from treeai._language.schema.reader import Ref
from treeai._language.schema.references import AssetTable
from treeai._language.schema.values import copied, is_equal
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.unit import UnitOrders

if TYPE_CHECKING:
    from treeai._systems.tactics.orders.system import Orders


def change_type(orders: Orders, actor: Actor, name: str | None) -> None:
    """Give an actor another unit type, or none. It keeps the orders that it can still carry out."""
    if not isinstance(name, str | None):
        raise TypeError(f"a unit type is given as its name, or None, not {name!r}")
    runtime = orders.runtime
    new = None if name is None else runtime.get(AssetTable).find("unit", name)
    unit = orders.units.get(actor)
    old = unit.unit_type if unit else None
    if actor.removed or new is old:
        return
    fresh = None if new is None else orders.prepare(new)
    with runtime.deferred_errors():
        if fresh is None:
            orders.dismiss(actor, "it is no longer a unit")
        elif unit is not None:
            _switch(orders, unit, fresh.unit_type)
        else:
            _enlist(orders, actor, fresh)
        if not actor.removed:  # by an exit
            renew_defaults(actor, old, new, runtime)
            before, after = (_name(one, "senses") for one in (old, new))
            if before != after and runtime.roster.perception.senses_of(actor) == before:
                runtime.roster.perception.swap(actor, after)
            swap_default_brain(actor, old, new)  # last, since its defaults may read the new properties


def _switch(orders: Orders, unit: UnitOrders, new: UnitType) -> None:
    unit.unit_type = new
    unit.type_name = new.name
    for waiting in unit.queue:
        if not unit.allows(waiting):
            waiting.status = INTERRUPTED
    unit.is_yielding &= not unit.queue or unit.allows(unit.queue[0])
    unit.queue = tuple(filter(unit.allows, unit.queue))
    if unit.current is not None and not unit.allows(unit.current):
        orders.end(unit.current, INTERRUPTED, f"its unit became a '{new.name}', which lacks that command")
    for command in [command for command in unit.runs if command not in unit.unit_type.capabilities]:
        unit.close_run(command)


def _enlist(orders: Orders, actor: Actor, unit: UnitOrders) -> None:
    attach_commands(actor, unit)
    orders.units[actor] = unit
    for one in orders.runtime.roster.in_spawn_order(orders.units):  # as a restore would have them
        orders.units[one] = orders.units.pop(one)


def _name(unit_type: UnitType | None, key: str) -> str | None:
    reference: Ref[Any] | None = getattr(unit_type, key, None)
    return reference.name if reference else None


def swap_default_brain(
    unit: Actor, old: UnitType | None, new: UnitType | None, new_name: Callable[[str], str] = str
) -> None:
    """Give a unit its new type's brain, unless the game has given it another. `new_name` follows a tree's rename."""
    before = new_name(old.brain.name) if old and old.brain else None
    after = _name(new, "brain")
    if before != after and before == (unit.brain and unit.brain.name):
        unit.brain = after


def renew_defaults(unit: Actor, old: UnitType | None, new: UnitType | None, runtime: Runtime) -> None:
    """Give a unit its type's new tags and properties. What the game has changed is the game's, and stays."""
    old_tags, new_tags = (one.tags if one else () for one in (old, new))
    if old_tags != new_tags:
        kept = (tag for tag in unit.tags if tag in new_tags or tag not in old_tags)
        unit.tags = [*(tag for tag in new_tags if tag not in old_tags), *kept]
    was = old.properties if old else {}
    for name, default in new.properties.items() if new else ():
        if name in was and is_equal(default, was[name]):
            continue
        try:
            if not hasattr(unit, name) or (name in was and is_equal(getattr(unit, name), was[name])):
                setattr(unit, name, copied(default))
        except Exception as error:
            message = f"the body of '{unit}' refused its new '{name}': {describe(error)}"
            runtime.warn(Code.INVALID_BODY, message, unit, new.at if new else None)
