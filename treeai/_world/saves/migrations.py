"""Bringing an older save's data up to date, so that the systems read only today's.

A save's `revision` is the number of these steps that it does not need. A change to what a system saves adds a step at
the end. A built-in that only gains a saved attribute needs none: its `saved` trait gives the default.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from treeai._assets.assets import Library
from treeai._core.runtime import Data, Losses
from treeai._world.saves.old_assets import runners_in, stored_assets


def _add_settings_and_unit_types(world: Data, today: Library, losses: Losses) -> None:
    world.update(
        index_bodies=False, up="z", planning_budget=None, deferred=[], declared={}, paused=[], shared_defaults={}
    )
    for actor in world["actors"]:
        actor.update(is_placed=True, type=actor["unit"]["type"] if actor.get("unit") else None)
        if actor.get("unit"):
            actor["unit"].update(awaited=False, yielding=False)
    for order in world["orders"]:
        order["priority"] = 0
    never = {"float": str(-math.inf)}
    for session in world["sessions"]:
        teams = (world["actors"][world["orders"][order]["unit"]]["team"] for order in session["assignments"])
        session["claims"] = [[{"float": "inf"}, ["", "", 0], never, team] for team in teams]
        session.update(pool_size=0, keyed=[[] for _ in session["sources"]])


def _add_assets_and_timers(world: Data, today: Library, losses: Losses) -> None:
    _add_assets(world, today, losses)
    _add_timers(world)


def _add_assets(world: Data, today: Library, losses: Losses) -> None:
    world.update(assets=stored_assets(world, today, losses), has_binding=False, given=[], objects=[], fields={})
    for holder, key in ((world, "shared"), *((runner, "blackboard") for _, runner in runners_in(world))):
        holder[key] = {"dict": [list(entry) for entry in holder[key].items()]}
    for node in (node for _, runner in runners_in(world) for node in runner["nodes"].values()):
        if "running" in node and "attributes" not in node:  # a generator or a py_trees behaviour
            node.setdefault("state", None)
    for actor in world["actors"]:
        actor.update(has_binding=False, unsaved=[])
    for session in world["sessions"]:
        if session["opened_with"]:
            session["opened_with"].setdefault("blackboard", {"dict": []})
        for source in filter(None, session["sources"]):
            source.setdefault("made_with", {})


def _add_timers(world: Data) -> None:
    for actor in world["actors"]:
        interval = actor.get("tick_interval")
        spare = interval and {"interval": interval, "offset": 0.0, "due": None, "last": world["clock"]["time"]}
        actor["pace"] = actor["brain"]["pace"] if actor.get("brain") else spare
    world["deferred"] = [[context, True] for context in world["deferred"]]
    for unit in filter(None, (actor.get("unit") for actor in world["actors"])):
        order = world["orders"][unit["order"]] if unit["order"] is not None else None
        is_checked = order and order["owner"] is None and order["target"] is not None
        unit["recheck"] = world["clock"]["time"] if is_checked else None
    for _, runner in runners_in(world):
        for name, node in runner["nodes"].items():
            if "events" in node:
                node["is_lingering"] = False
            if name.endswith(".gates") and isinstance(computed := node["parameters"].get("cooldown"), float):
                node["attributes"]["_drawn"] = computed


def _flatten_runs(world: Data, today: Library, losses: Losses) -> None:
    """Revision 3 also leaves out what is at its default, and needs no step for that."""

    def in_place(data: Any) -> Any:
        return world["objects"][data["object"]] if isinstance(data, dict) and "object" in data else data

    def activation(state: int, since: float, event: Any, unfinished: Any, result: Any, timers: Any) -> list[Any]:
        flat = [[key, *timer["tuple"]] for key, timer in in_place(timers)["dict"]]
        return [state, since, in_place(unfinished), event, result and result["enum"][1].lower(), flat]

    world["turn_based"] = False
    runners = [actor["brain"] for actor in world["actors"] if actor.get("brain")]
    runners += [run for actor in world["actors"] if actor.get("unit") for run in actor["unit"]["runs"].values()]
    while runners:
        nodes = runners.pop()["nodes"]
        for name, node in nodes.items():
            nodes[name] = node.get("child", node)
            runners += filter(None, (node.get("subtree"), *node.get("subtrees", {}).values()))
            if "active" in node:
                node["active"] = [activation(*in_place(one)) for one in in_place(node["active"])]


MIGRATIONS: tuple[Callable[[Data, Library, Losses], None], ...] = (
    _add_settings_and_unit_types,
    _add_assets_and_timers,
    _flatten_runs,
)


def migrate(world: Data, today: Library, losses: Losses) -> None:
    """Raises `LookupError` for a save that is newer than this release. `today` fills in what an old one lacks."""
    revision = world.get("revision", 0)
    if revision > len(MIGRATIONS):
        raise LookupError(
            f"it was made by a newer treeai: its revision is {revision}, and this reads {len(MIGRATIONS)}"
        )
    for step in MIGRATIONS[revision:]:
        step(world, today, losses)
