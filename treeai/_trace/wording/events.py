"""The one record of an event, which is the `entry` that a recording holds, and the `caption` that words it."""

from __future__ import annotations

import linecache
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from treeai._behavior.running.trace import Feedback
from treeai._core.diagnostics import Location
from treeai._core.runtime import TraceEvent, trace
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.recorded_values import encode, shown
from treeai._language.yaml import files
from treeai._systems.states.trace import Reacted, StateChanged
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._systems.view import Entry
from treeai._world.inspection import Inspection, view_classes
from treeai._world.world import World

ALREADY_ACTIVE = "already active"  # the cause of a state that was entered before the recording began


def entry(traced: TraceEvent, codecs: Codecs) -> Entry | None:
    """A trace event as a recording holds it, or None for an event that the format does not have."""
    match traced:
        case trace.Spawned(actor):
            return {"kind": "spawned", "actor": actor.id, "unit": actor.unit}
        case trace.Removed(actor):
            return {"kind": "removed", "actor": actor.id}
        case trace.EventSent(actor, event):
            return {"kind": "event", "actor": actor.id, "tag": event.tag, "payload": encode(event.payload, codecs)}
        case trace.Logged(actor, value, at):
            return {"kind": "log", "actor": actor.id, "value": encode(value, codecs), "location": _place(at)}
        case Feedback(actor, _, node, message) if message:
            return {"kind": "log", "actor": actor.id, "value": f"{node.name}: {message}", "location": _place(node.at)}
        case trace.Diagnosed(diagnostic, whose):
            place = _place(diagnostic.location)
            about = {"message": diagnostic.message.replace(f" ({place})", ""), "location": place, **_origin(traced)}
            return {"kind": diagnostic.severity, "actor": whose.id if whose else None, **about}
        case StateChanged(actor, call, tree, _, _, _, transition, cause) as change:
            paths = {"before": change.before, "after": change.after}
            why = {"cause": cause, "location": _place(transition.at if transition else None)}
            taken = {"call": call, "transition": transition.id if transition else None}
            return {"kind": "state", "actor": actor.id, "tree": tree.name, **paths, **why, **taken}
        case Reacted(actor, transition):
            why = {"cause": transition.definition.trigger, "location": _place(transition.at)}
            taken = {"state": transition.source.title, "transition": transition.id}
            return {"kind": "reaction", "actor": actor.id, **why, **taken}
    return next(filter(None, (view.entry(traced, codecs) for view in view_classes())), None)


def caption(entry: Mapping[str, Any], arrow: str = "->") -> str | None:
    """An entry in words, without its actor and its time. Some kinds have none."""
    match entry["kind"]:
        case "spawned":
            return "spawned" + (f" as {entry['unit']}" if entry["unit"] else "")
        case "removed":
            return "removed"
        case "event":
            return f"received {entry['tag']}" + (f" {shown(entry['payload'])}" if entry["payload"]["mapping"] else "")
        case "log":
            return entry["value"] if isinstance(entry["value"], str) else shown(entry["value"])
        case "error" | "warning":
            return f"{entry['message']}" + (f", {entry['location']}" if entry["location"] else "")
        case "state":
            before, after = (entry["tree"] if entry[end] == "" else entry[end] for end in ("before", "after"))
            if after and not before:
                return f"start {arrow} {after}"
            cause = f" ({entry['cause']})" if entry["cause"] else ""
            return f"{before or entry['tree']} {arrow} {after or 'finished'}{cause}"
        case "reaction":
            return f"stayed in {entry['state']} ({entry['cause']})"
    return next(filter(None, (view.caption(entry) for view in view_classes())), None)


def told(event: TraceEvent, codecs: Codecs) -> str:
    """A live event in words, or "" if it has none."""
    noted = entry(event, codecs)
    return (caption(noted) if noted else None) or ""


def so_far(world: World) -> Iterator[TraceEvent]:
    """Trace events that would bring an empty world to where this one is."""
    yield from map(trace.Spawned, world.actors)
    inspection = Inspection(world)
    for actor in world.actors:
        if actor.order is not None:
            yield trace.OrderStarted(actor.order)
        for tree in filter(None, (inspection.brain(actor), *inspection.commands(actor).values())):
            yield from tree.active_states(ALREADY_ACTIVE)
    yield from map(Evaluated, filter(None, (session.evaluation for session in world.tactics.sessions)))


def _origin(event: trace.Diagnosed) -> dict[str, str]:
    origin = {"node": event.node, "call": event.call}
    if at := event.python:
        origin["python"] = f"{files.shown(Path(at.file))}:{at.line}"
        origin["python_source"] = linecache.getline(at.file, at.line).strip()
    return {key: value for key, value in origin.items() if value}


def _place(location: Location | None) -> str | None:
    return str(location) if location else None
