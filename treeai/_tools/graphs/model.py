"""The networkx graph of an outline. docs/reference/graphs-and-recordings.md lists its attributes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from treeai._core.diagnostics import Location, escaped
from treeai._outline.parts import Part

if TYPE_CHECKING:
    import networkx

    Graph: TypeAlias = networkx.MultiDiGraph[str]

STATES = ("state", "state_tree")
ARROWS = ("transition", "assignees", "targets", "with", "capacity", "uses")  # the rest lead to a part

_TRIGGER_WORDS = {"outcome": "on", "event": "on"}


def model(outlines: Iterable[Part], name: str) -> Graph:
    import networkx

    builder = _Builder(networkx.MultiDiGraph(name=escaped(name)))
    for part in outlines:
        builder.add(part, None)
    for source, part in builder.arrows:
        builder.connect(source, part)
    return builder.graph


def shade(graph: Graph, unreached: Collection[Location]) -> Graph:
    """Mark the nodes, states, transitions and batches at the `unreached` places, in the graph itself."""
    for data in (*graph.nodes.values(), *graph.edges.values()):
        if data["at"] in unreached:
            data["mark"] = "unreached"
    return graph


def edges_from(graph: Graph, node: str) -> list[tuple[str, dict[str, Any]]]:
    """A node's outgoing edges in the file's order, where networkx would group them by target."""
    return sorted(((end, data) for _, end, data in graph.out_edges(node, data=True)), key=lambda e: e[1]["order"])


def tops(graph: Graph) -> list[str]:
    """The nodes that are part of no other."""
    parts = {end for _, end, data in graph.edges(data=True) if data["relation"] not in ARROWS}
    return [node for node, data in graph.nodes.items() if node not in parts and data["kind"] != "end"]


def trigger(transition: Part) -> list[str]:
    given = {key: s.text for key, s in transition.settings.items() if key not in ("to", "finish", "description")}
    return [f"{_TRIGGER_WORDS.get(key, key)} {text}" for key, text in given.items()] or ["always"]


def attributes(part: Part) -> dict[str, Any]:
    description = part.settings.get("description")
    return {
        "kind": part.kind,
        "type": escaped(part.type),
        "label": escaped(part.name or part.type),
        "parameters": tuple(map(escaped, part.lines(modifiers=False))),
        "modifiers": tuple(map(escaped, part.lines(modifiers=True))),
        "description": escaped(description.text) if description else "",
        "mark": part.mark,
        "start": part.start,
        "at": part.at,
    }


def _cause(transition: Part) -> str:
    return next((key for key in _TRIGGER_WORDS if key in transition.settings), "")


def _actions(transition: Part) -> Part:
    """What a transition does, as a part of its state. An arrow cannot hold nodes, and not every transition has one."""
    end = f" → {transition.target.name}" if transition.target else ""
    name = ", ".join(trigger(transition)) + end
    return Part("do", "do", name, transition.at, children=transition.children, mark=transition.mark)


class _Builder:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.ids: dict[Part, str] = {}  # names may repeat, so they cannot be the ids
        self.arrows: list[tuple[str, Part]] = []
        self.degrees: Counter[str] = Counter()

    def add(self, part: Part, state: str | None) -> str:
        if part in self.ids:
            return self.ids[part]
        node = self.ids[part] = f"n{len(self.ids)}"
        self.graph.add_node(node, **attributes(part), state=state)
        within = node if part.kind in STATES else state
        for child in part.children:
            if child.target:
                self.arrows.append((node, child))
            if child.kind == "transition" and child.children:
                below = self.add(_actions(child), within)
                self.link(node, below, relation="do", label="", cause="", mark="", at=None)
            elif not child.target:
                below = self.add(child, None if child.role == "calls" else within)
                self.link(node, below, relation=child.role, label="", cause="", mark="", at=None)
        return node

    def connect(self, source: str, part: Part) -> None:
        assert part.target is not None
        # An end belongs to its transition alone, and sits beside the state that it leaves.
        target = self.add(part.target, self.graph.nodes[source]["state"] or source)
        label = escaped(", ".join(trigger(part))) if part.kind == "transition" else ""
        self.link(source, target, relation=part.role, label=label, cause=_cause(part), mark=part.mark, at=part.at)

    def link(self, source: str, target: str, **data: Any) -> None:
        self.graph.add_edge(source, target, order=self.degrees[source], **data)
        self.degrees[source] += 1
