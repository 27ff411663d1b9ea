"""The signs that drawings of a state tree add to its graph, and the view of its states alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from treeai._outline.parts import Part
from treeai._tools.graphs.model import ARROWS, STATES, attributes, edges_from

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph

PLAIN_EDGE: dict[str, Any] = {"label": "", "cause": "", "mark": "", "at": None, "order": 0}


def parents(graph: Graph) -> set[str]:
    """The states that have substates. Each is drawn as a frame."""
    return {node for node, _, edge in graph.edges(data=True) if edge["relation"] == "state"}


def start_of(parent: str) -> str:
    return f"{parent}_start"


def with_grouped_tasks(graph: Graph) -> Graph:
    """A copy in which a state's tasks, if it has several, are the children of one parallel node."""
    graph = graph.copy()
    for state in list(graph):
        tasks = [(end, edge) for end, edge in edges_from(graph, state) if edge["relation"] == "task"]
        if len(tasks) > 1:
            group = _add(graph, f"{state}_tasks", Part("parallel", "side by side"), state)
            graph.add_edge(state, group, **tasks[0][1])
            graph.remove_edges_from((state, end) for end, _ in tasks)
            graph.add_edges_from((group, end, edge) for end, edge in tasks)
    return graph


def with_signs(graph: Graph) -> Graph:
    """A copy for a picture. An arrow cannot join a frame to what it holds, so those arrows get signs to end at."""
    graph = with_grouped_tasks(graph)
    for edge in graph.edges.values():
        edge.setdefault("cause", "")  # a program may have added edges of its own
    frames = parents(graph)
    for parent in [node for node in graph if node in frames]:
        _add_start(graph, parent)
    for node, end, key, edge in list(graph.edges(keys=True, data=True)):
        if edge["relation"] == "transition":
            goes_in = node in frames and node in _outward(graph, end)
            goes_up = end in frames and end in _outward(graph, node)
            tail = _add(graph, f"{node}_any", Part("any", "any state here"), node) if goes_in else node
            graph.remove_edge(node, end, key)
            graph.add_edge(tail, start_of(end) if goes_up else end, **edge)
    return graph


def states_alone(graph: Graph) -> Graph:
    """A graph's states and transitions. A state calls the state trees that its tasks did, and shows their changes."""
    shown = {node for node, data in graph.nodes.items() if data["kind"] in (*STATES, "end")}
    if not parents(graph):
        raise LookupError("there are no states to draw. Name a state tree, or expand a tree that calls one")
    alone = graph.copy()
    alone.remove_nodes_from(set(graph) - shown)
    for state, data in alone.nodes.items():
        if data["kind"] == "state_tree":
            data["parameters"] = tuple(line for line in data["parameters"] if not line.startswith(("blackboard:", " ")))
        for order, node in enumerate(_below_tasks(graph, state, shown), graph.out_degree(state)):
            if node in shown:
                alone.add_edge(state, node, **PLAIN_EDGE | {"relation": "calls", "order": order})
            elif graph.graph.get("is_diff") and graph.nodes[node]["mark"]:
                data["mark"] = {"": "changed", "renamed": "changed", "moved": "moved and changed"}.get(
                    data["mark"], data["mark"]
                )
    return alone


def _add(graph: Graph, node: str, sign: Part, state: str) -> str:
    graph.add_node(node, **attributes(sign), state=state)
    return node


def _add_start(graph: Graph, parent: str) -> None:
    """Add where selection enters a parent, and an arrow to each substate that it may go on to."""
    children = [(end, graph.nodes[end]) for end, edge in edges_from(graph, parent) if edge["relation"] == "state"]
    starts = [(child, data["start"]) for child, data in children if data.get("start")]
    sign = Part("start", "start") if starts else Part("any", "no substate")
    start = _add(graph, start_of(parent), sign, parent)
    for order, (child, how) in enumerate(starts):
        label = "" if how == "first" else how
        graph.add_edge(start, child, **PLAIN_EDGE | {"relation": "start", "label": label, "order": order})


def _outward(graph: Graph, node: str | None) -> Iterator[str]:
    """A node, and the states around it."""
    while node is not None and node in graph:
        yield node
        node = graph.nodes[node]["state"]


def _below_tasks(graph: Graph, state: str, shown: set[str]) -> list[str]:
    """The nodes that a state's own nodes lead to, down to the first that are shown."""
    found: dict[str, None] = {}
    waiting = [end for end, _ in edges_from(graph, state) if end not in shown]
    while waiting:
        if (node := waiting.pop()) not in found:
            found[node] = None
            if node not in shown:
                waiting += [end for end, edge in edges_from(graph, node) if edge["relation"] not in ARROWS]
    return list(found)
