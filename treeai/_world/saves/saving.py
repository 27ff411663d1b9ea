"""A world as plain data. `restoring.py` reads it back."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice

from treeai._assets.assets import Library, library_of
from treeai._assets.loading.stored import needed_for, store
from treeai._behavior.running.generators import SetupKeywords
from treeai._behavior.saves_and_edits.saving import rewind_runs
from treeai._core.actors import NO_TAGS, ORIGIN, Actor, readable_names
from treeai._core.actors.roster import Roster
from treeai._core.diagnostics import SaveError, describe
from treeai._core.runtime import Data, Losses, System
from treeai._world.saves.encoding import ValueEncoder
from treeai._world.saves.migrations import MIGRATIONS
from treeai._world.systems import Systems
from treeai._world.world import World, systems_of

USUAL_ACTOR: Data = {
    **dict.fromkeys(("type", "team", "squad", "side", "position")),
    "tags": (),
    "removed": False,
    "has_binding": False,
    "is_placed": True,
    "properties": {},
    "components": 0,
}


def given_to(world: World) -> list[str]:
    """The arguments that a world has of the game's own, and that a restore needs again."""
    keywords = systems_of(world).runtime.get(SetupKeywords)
    return ["game"] * (world.game is not None) + [f"py_trees_setup[{name!r}]" for name in sorted(keywords)]


def describe_world(world: World) -> Data:
    """Raises `SaveError`, whatever went wrong: a game's own `save_state` and bodies are asked too."""
    systems = systems_of(world)
    library = library_of(world.assets)
    runtime = systems.runtime
    if systems.engine.hosts_other_code:
        losses = Losses()
        with runtime.deferred_errors():
            rewind_runs(systems.runs(), losses)
            losses.report(runtime.warn)
    try:
        encode = ValueEncoder(runtime.roster.serials, library.catalog.codecs)
        return {"given": given_to(world)} | _world(systems, library, encode)
    except SaveError:
        raise
    except Exception as error:
        raise SaveError(f"cannot save the world: {describe(error)}") from error


def _world(systems: Systems, library: Library, encode: ValueEncoder) -> Data:
    roster = systems.runtime.roster
    roster.follow_bodies()
    data: Data = {
        "revision": len(MIGRATIONS),
        "assets": store(needed_for(systems.assets_in_use(), library), library),
        "has_binding": roster.binding is not None,
    }
    for system in systems.all:
        data |= system.save(encode)
    actors: list[Data] = []
    orders: list[Data] = []
    parts = [system for system in systems.all if type(system).save_actor is not System.save_actor]
    # Values may refer to removed actors and ended orders, which may refer to more.
    while len(actors) < len(encode.actors) or len(orders) < len(encode.orders):
        actors += [_actor(actor, roster, parts, encode) for actor in list(islice(encode.actors, len(actors), None))]
        added = list(islice(encode.orders, len(orders), None))
        orders += [systems.orders.saves.save_order(order, encode) for order in added]
    return data | encode.finish() | {"actors": actors, "orders": orders}


def _actor(actor: Actor, roster: Roster, systems: list[System], encode: ValueEncoder) -> Data:
    """What is as in `USUAL_ACTOR` is left out."""
    data: Data = {"id": actor.id}
    for key, name in (("type", actor.unit), ("team", actor.team), ("squad", actor.squad), ("side", actor.side)):
        if name is not None:
            data[key] = name
    if actor.tags is not NO_TAGS and actor.tags:
        data["tags"] = list(actor.tags)
    if actor.removed:
        return data | {"removed": True} | _remains(actor, encode)
    if actor.body is None:
        data["position"] = list(actor.position)
    else:
        if roster.has_own_binding(actor):
            data["has_binding"] = True
        if not hasattr(actor, "_raw_position"):
            data["is_placed"] = False
    if properties := vars(actor):
        data["properties"] = encode.entries(properties, f"'{actor.id}'")
    if actor.components:
        data["components"] = len(actor.components)
    for system in systems:
        data |= system.save_actor(actor, encode)
    return data


def _remains(actor: Actor, encode: ValueEncoder) -> Data:
    """What can be read of a removed actor. Its body is the game's, and may be in any state, so nothing here fails."""
    position = ORIGIN
    with suppress(Exception):
        position = actor.position
    properties = {}
    unsaved = []
    for name in readable_names(actor):
        try:
            value = getattr(actor, name)
        except Exception:
            continue
        try:
            if not callable(value):
                properties[name] = encode.value(value, name)
        except SaveError:
            unsaved.append(name)
    return {"position": list(position), "properties": properties, "unsaved": unsaved}
