"""Happenings as a recording holds them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from treeai._behavior.nodes import Node
from treeai._behavior.subtree import callee
from treeai._core import happenings
from treeai._core.errors import Location
from treeai._core.happenings import Happening
from treeai._review.replay.definitions import chart_of
from treeai._review.replay.values import encode
from treeai._states.chart import Chart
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
        if actor.brain is not None and (path := actor.brain.state) is not None:
            states = ((chart, vertex) for chart in _charts(actor.brain._tree.root) for vertex in chart.vertices)
            for chart, leaf in states:
                if leaf.path == path:
                    cause = "already active"
                    yield happenings.StateChanged(actor, chart.tree, None, leaf, list(leaf.lineage), None, cause)
                    break
    for session in world.tactics.sessions:
        if session.evaluation is not None:
            yield happenings.Evaluated(session.evaluation)


def _charts(root: Node) -> Iterator[Chart]:
    """The outermost state trees that a tree is or calls."""
    if chart := chart_of(root):
        yield chart
        return
    for tree in dict.fromkeys(filter(None, map(callee, root.walk()))):
        yield from _charts(tree.root)


def _place(location: Location | None) -> str | None:
    return str(location) if location else None
