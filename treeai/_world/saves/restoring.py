"""Giving a new world the state that `saving.py` wrote."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from os import PathLike
from typing import Any, TextIO

from treeai._assets.assets import Assets, library_of
from treeai._assets.loading.stored import load_stored
from treeai._assets.systems import SYSTEMS
from treeai._core.actors import LABELS, Actor, Binding, Tags, actor_id, is_entity, set_label
from treeai._core.collector import collector_paused
from treeai._core.diagnostics import AssetError, SaveError, describe, listed
from treeai._core.runtime import Data, Loss, Losses, Memo, System
from treeai._language.schema.containers import Either
from treeai._language.schema.fields import RecordType
from treeai._language.schema.references import AssetTable
from treeai._language.schema.scalars import Choice
from treeai._language.schema.value_type import ValueType
from treeai._systems.tactics.orders.unit import UnitOrders
from treeai._world.reloading import AssetPatch, prepare_reload
from treeai._world.saves.decoding import ValueDecoder, by_name
from treeai._world.saves.files import read_save
from treeai._world.saves.migrations import migrate
from treeai._world.saves.saving import USUAL_ACTOR, given_to
from treeai._world.spawning import read_labels
from treeai._world.systems import Systems
from treeai._world.world import systems_of

_SETTINGS = (
    "on_error",
    "bounds",
    "up",
    "index_bodies",
    "turn_based",
    *(name for system in SYSTEMS for name in system.options),
)


@dataclass
class Supplies:
    """What a save does not hold, beside the assets."""

    bodies: Mapping[Any, Any]
    bindings: Mapping[Any, Binding]
    components: Mapping[Any, Iterable[object]]
    types: Iterable[type] | Mapping[str, type]

    def __post_init__(self) -> None:
        for name in ("bodies", "bindings", "components"):
            given = getattr(self, name)
            if not hasattr(given, "items"):
                raise TypeError(f"{name} is a mapping whose keys are actors' ids, not a {type(given).__name__}")
            setattr(self, name, {actor_id(id): value for id, value in given.items()})


@collector_paused()
def restore_world(
    file: str | PathLike[str] | TextIO,
    assets: Assets,
    new_world: Callable[[Assets, Data], Any],
    supplies: Supplies,
    losses: Losses,
) -> Any:
    """Restore a save into the assets that it carries, and then reload those into the given ones if they differ."""
    data, name = read_save(file)
    try:
        migrate(data, library_of(assets), losses)
        former, stored = load_stored(data["assets"], library_of(assets)) or (assets, None)
        world = new_world(former, {key: data[key] for key in _SETTINGS})
        for argument in sorted(set(data["given"]).difference(given_to(world))):
            losses.note(f"the saved world had a {argument}, and this one was given none", None, None)
        systems = systems_of(world)
        runtime = systems.runtime
        raises = runtime.raises
        runtime.raises = False  # an old exit that fails must not keep a save from opening
        with runtime.deferred_errors():
            if stored is not None:
                systems.engine.compile_lazily()
            _restore_systems(systems, data, supplies, losses)
            if stored is not None:
                switch = prepare_reload(systems, AssetPatch(systems, former, assets, losses, stored=stored))
                world.assets = assets
                switch()
        runtime.raises = raises
        losses.report(runtime.warn)
        data.clear()  # now, since the decoder is in a cycle, which would leave all this to the collector
    except Loss as loss:
        raise SaveError(f"cannot restore {name} without a loss: {loss}") from None
    except Exception as error:
        reason = str(error) if type(error) in (LookupError, AssetError) else describe(error)
        raise SaveError(f"cannot restore {name}: {reason}") from error
    return world


def _restore_systems(systems: Systems, data: Data, supplies: Supplies, losses: Losses) -> None:
    assets = systems.runtime.get(AssetTable)
    if data["has_binding"] and systems.runtime.roster.binding is None:
        raise LookupError("its world had a binding. Pass that in binding=..., or the game that has it in game=...")
    data["actors"] = [USUAL_ACTOR | saved for saved in data["actors"]]
    memo = Memo()
    actors = [_actor(saved, systems, supplies, memo) for saved in data["actors"]]  # first: any value may name any
    classes = by_name(_parameter_classes(assets)) | by_name(supplies.types)
    decode = ValueDecoder(data, actors, assets, classes, systems.orders.saves.restore_order, losses)
    for actor, saved in zip(actors, data["actors"], strict=True):
        if actor.removed:
            vars(actor).update(_what_can_be_read(actor, saved, decode))
        elif saved["properties"]:
            vars(actor).update(decode.entries(saved["properties"]))  # of those on a body, only the names
    for system in systems.all:
        system.restore(decode)
    parts = [system for system in systems.all if type(system).restore_actor is not System.restore_actor]
    for actor, saved in zip(actors, data["actors"], strict=True):
        for system in () if actor.removed else parts:
            system.restore_actor(actor, saved, decode)
    decode.finish()


def _what_can_be_read(removed: Actor, data: Data, decode: ValueDecoder) -> Data:
    properties = {}
    lost = list(data["unsaved"])
    for name, value in data["properties"].items():
        try:
            properties[name] = decode.value(value)
        except LookupError:
            lost.append(name)
    for name in lost:
        decode.losses.note(f"the property '{name}' of a removed actor could not be saved", None, removed)
    return properties


def _actor(data: Data, systems: Systems, supplies: Supplies, memo: Memo) -> Actor:
    id = data["id"]
    roster = systems.runtime.roster
    body = None if data["position"] is not None else supplies.bodies.get(id)
    if data["position"] is None and body is None:
        raise LookupError(f"'{id}' had a body. Pass it in bodies={{...}}")
    if data["has_binding"] and id not in supplies.bindings:
        raise LookupError(f"'{id}' had a binding of its own. Pass that in binding={{{id!r}: ...}}")
    orders = None
    if data["type"] is not None and not data["removed"]:
        orders = UnitOrders(systems.runtime.get(AssetTable).find("unit", data["type"]))
    commands = orders or (None if data["type"] is None else systems.orders.former_unit(data["type"]))
    actor = roster.new_actor(id, body, commands, supplies.bindings.get(id), data)
    if body is None:
        actor.position = data["position"]
    elif is_entity(body):
        if data["is_placed"] and not hasattr(actor, "_raw_position"):
            raise LookupError(
                f"the entity of '{id}' has no position. Restore its components first, and pass binding=..."
            )
    else:
        needed = ("position", *data["properties"]) if data["is_placed"] else data["properties"]
        if lacking := [name for name in needed if not hasattr(actor, name)]:
            names = listed(lacking, "and")
            raise LookupError(f"the body of '{id}' lacks {names}, which the game must save and restore")
    for name in LABELS:
        if data[name] != USUAL_ACTOR[name]:
            set_label(actor, name, memo[Tags][tuple(data[name])] if name == "tags" else data[name])
    read_labels(actor, data)
    actor.removed = data["removed"]
    if not actor.removed:
        if data["components"] and id not in supplies.components:
            raise LookupError(f"'{id}' had components. Pass them in components={{...}}")
        actor.components = tuple(supplies.components.get(id, ()))
        roster.add(actor)
    if orders is not None:
        systems.orders.units[actor] = orders
    return actor


def _parameter_classes(assets: AssetTable) -> Iterator[type]:
    """The enums and dataclasses that the parameters of registered tasks are declared with."""
    extensions = assets.catalog.extensions["node"].values()
    waiting: list[Any] = [field.type for extension in extensions for field in extension.parameters.by_key.values()]
    seen = set()
    while waiting:
        kind = waiting.pop()
        if kind in seen:
            continue
        seen.add(kind)
        waiting += (
            kind.types if isinstance(kind, Either) else [v for v in vars(kind).values() if isinstance(v, ValueType)]
        )
        if isinstance(kind, Choice):
            yield from {type(option) for option in kind.options.values() if isinstance(option, Enum)}
        elif isinstance(kind, RecordType) and dataclasses.is_dataclass(kind.cls):
            yield kind.cls
            waiting += [field.type for field in kind.fields.by_key.values()]
