"""Happenings as a recording holds them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from treeai._behavior.ops import Host, Invoke, Runner
from treeai._core import happenings
from treeai._core.errors import Location
from treeai._core.happenings import Happening
from treeai._review.replay.values import encode
from treeai._states.machine import Machine
from treeai._tactics.evaluation import target_data

if TYPE_CHECKING:
    from treeai._world.world import World


def entry(happening: Happening) -> dict[str, Any] | None:
    """None for a happening that the format does not have."""
    match happening:
        case happenings.Spawned(actor):
            return {"kind": "spawned", "actor": actor.id, "unit": actor.unit}
        case happenings.Removed(actor):
            return {"kind": "removed", "actor": actor.id}
        case happenings.EventSent(actor, event):
            return {"kind": "event", "actor": actor.id, "tag": event.tag, "payload": encode(event.payload)}
        case happenings.Logged(actor, value, at):
            return {"kind": "log", "actor": actor.id, "value": encode(value), "location": _place(at)}
        case happenings.Diagnosed(diagnostic, whose):
            about = {"message": diagnostic.message, "location": _place(diagnostic.location)}
            return {"kind": diagnostic.severity, "actor": whose.id if whose else None, **about}
        case happenings.StateChanged(actor, tree, before, after, _, route, cause):
            paths = {"before": before.path if before else None, "after": after.path if after else None}
            why = {"cause": cause, "location": _place(route.at if route else None)}
            return {"kind": "state", "actor": actor.id, "tree": tree.name, **paths, **why}
        case happenings.OrderStarted(order):
            return {
                "kind": "order",
                "actor": order.unit.id,
                "command": order.command.name,
                "variant": encode(order.variant),
                "target": target_data(order.target),
                "locked": bool(order.locked),
                "owner": order.owner.id if order.owner else None,
            }
        case happenings.OrderEnded(order, cause):
            how = {"outcome": order.status.value if order.status else None, "cause": cause}
            return {"kind": "order_ended", "actor": order.unit.id, "command": order.command.name, **how}
        case happenings.Evaluated(evaluation):
            return {"kind": "evaluation", "actor": evaluation.context.id, "evaluation": evaluation.to_dict()}
        case happenings.SessionClosed(context):
            return {"kind": "session_closed", "actor": context.id}
    return None


def so_far(world: World) -> Iterator[Happening]:
    """Happenings that would bring an empty world to where this one is."""
    yield from map(happenings.Spawned, world.actors)
    for actor in world.actors:
        if actor.order is not None:
            yield happenings.OrderStarted(actor.order)
        for run in (*([actor.brain._run] if actor.brain else ()), *world._orders.runs_of(actor)):
            for machine in _machines(run.runner):
                leaf, cause = machine._active[-1].vertex, "already active"
                yield happenings.StateChanged(actor, machine.chart.tree, None, leaf, list(leaf.lineage), None, cause)
    for session in world.tactics.sessions:
        if session.evaluation is not None:
            yield happenings.Evaluated(session.evaluation)


def _machines(runner: Runner) -> Iterator[Machine]:
    """The state trees that are running in a tree, outermost first."""
    for op in runner.program.root.walk():
        if isinstance(op, Host) and (task := runner.slots[op.slot]) is not None:
            if isinstance(task, Machine):
                yield task
            elif isinstance(op, Invoke):
                yield from _machines(runner.branches(op)[0].runner)


def _place(location: Location | None) -> str | None:
    return str(location) if location else None
