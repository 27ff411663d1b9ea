"""Trace events as a recording holds them."""

from __future__ import annotations

import linecache
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from treeai._behavior.run import Run
from treeai._behavior.trace import Feedback
from treeai._core import trace
from treeai._core.errors import Location
from treeai._core.order import Order
from treeai._core.trace import TraceEvent
from treeai._review.replay.values import encode
from treeai._schema.codecs import Codecs
from treeai._states.machine import Machine
from treeai._states.trace import Reacted, StateChanged
from treeai._tactics.pipeline.evaluation import Evaluated, target_data
from treeai._world.world import World, systems_of
from treeai._yaml.files import shown

ALREADY_ACTIVE = "already active"  # the cause of a state that was entered before the recording began


def entry(traced: TraceEvent, codecs: Codecs) -> dict[str, Any] | None:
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
        case trace.OrderStarted(order):
            return {"kind": "order", "actor": order.unit.id, **order_data(order, codecs)}
        case trace.OrderEnded(order, cause):
            how = {"outcome": order.status.value if order.status else None, "cause": cause}
            return {"kind": "order_ended", "actor": order.unit.id, "command": order.command.name, **how}
        case Evaluated(evaluation):
            return {"kind": "evaluation", "actor": evaluation.context.id, "evaluation": evaluation.to_dict()}
        case trace.SessionClosed(context):
            return {"kind": "session_closed", "actor": context.id}
    return None


def order_data(order: Order, codecs: Codecs) -> dict[str, Any]:
    return {
        "command": order.command.name,
        "variant": encode(order.variant, codecs),
        "target": target_data(order.target),
        "locked": bool(order.locked),
        "priority": order.priority,
        "owner": order.owner.id if order.owner else None,
    }


def so_far(world: World) -> Iterator[TraceEvent]:
    """Trace events that would bring an empty world to where this one is."""
    yield from map(trace.Spawned, world.actors)
    systems = systems_of(world)
    for actor in world.actors:
        if actor.order is not None:
            yield trace.OrderStarted(actor.order)
        brain = systems.brains.of.get(actor)
        unit = systems.orders.units.get(actor)
        for run in (*([brain.run] if brain else ()), *(unit.runs.values() if unit else ())):
            yield from active_states(run)
    for session in world.tactics.sessions:
        if session.evaluation is not None:
            yield Evaluated(session.evaluation)


def active_states(run: Run) -> Iterator[StateChanged]:
    """A change into the active state of each state tree that is running in a run."""
    for runner, task in run.runner.tasks():
        if isinstance(task, Machine):
            entered = list(task.leaf.from_root)
            yield StateChanged(run.actor, runner.call, task.chart.tree, None, task.leaf, entered, None, ALREADY_ACTIVE)


def _origin(event: trace.Diagnosed) -> dict[str, str]:
    origin = {"node": event.node, "call": event.call}
    if at := event.python:
        origin["python"] = f"{shown(Path(at.file))}:{at.line}"
        origin["python_source"] = linecache.getline(at.file, at.line).strip()
    return {key: value for key, value in origin.items() if value}


def _place(location: Location | None) -> str | None:
    return str(location) if location else None
