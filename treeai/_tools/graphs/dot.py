"""A graph in Graphviz's DOT language."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from treeai._tools.graphs.dot_labels import edge_label, frame_label, node_label, state_label, task_cell
from treeai._tools.graphs.model import ARROWS, STATES, edges_from
from treeai._tools.graphs.notation import parents, start_of, with_signs
from treeai._tools.graphs.styles import FAINT, GONE, INK, STYLES, colours, direction, ordinals, transition_colour

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph

_FONT = "Arial,Liberation Sans,Helvetica,sans-serif"  # the first three have the same widths
_LINE = "#8791a0"
_NESTING_FILLS = ("#f8fafc", "#eef3fa")
_ARROWHEADS = {"outcome": "empty", "event": "vee", "": "normal"}
_SNUG_SHAPES = ("octagon", "hexagon", "ellipse", "parallelogram", "trapezium", "doublecircle")  # roomy by themselves


def to_dot(graph: Graph) -> str:
    return "".join(f"{line}\n" for line in _Writer(with_signs(graph)).lines())


def _attributes(**given: object) -> str:
    """A DOT attribute list. Only a label holds a user's text, and it comes ready between < and >."""
    return "[" + ", ".join(f"{k}={v}" if k == "label" else f'{k}="{v}"' for k, v in given.items()) + "]"


def _id(data: Mapping[str, Any]) -> dict[str, object]:
    """The id that a node or an edge is to have in an SVG, if a page has given it an `element`."""
    return {"id": data["element"]} if "element" in data else {}


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.direction = direction(graph)
        self.ordinals = ordinals(graph)
        self.frames = parents(graph)
        self.places = {node: place for place, node in enumerate(graph)}
        self.members: dict[str | None, list[str]] = {}  # the boxes in each state, and those in none
        # Graphviz breaks cycles by a search from the first node, so starts come first, and end up on top.
        for node, data in sorted(graph.nodes.items(), key=lambda entry: entry[1]["kind"] != "start"):
            if self.box(node) == node:
                self.members.setdefault(data["state"], []).append(node)

    def box(self, node: str) -> str:
        """The box that shows a node: the node itself, or the state that lists it as a row."""
        data = self.graph.nodes[node]
        return node if data["kind"] in (*STATES, "end", "start", "any") else data["state"] or node

    def lines(self) -> Iterator[str]:
        yield "digraph treeai {"
        is_across = self.direction == "LR"
        spacing = {"nodesep": 0.14 if is_across else 0.25, "ranksep": 0.7 if is_across else 0.4, "pad": 0.2}
        yield f"  graph {_attributes(rankdir=self.direction, fontname=_FONT, bgcolor='white', **spacing)}"
        if len(self.members) > 1:
            yield "  graph [newrank=true]"  # or else transitions between nested states overlap, labels and all
            yield "  graph [compound=true]"  # lets an arrow end at a frame
        yield f"  node {_attributes(fontname=_FONT, height=0.36, width=0.6)}"
        yield f"  edge {_attributes(fontname=_FONT, color=_LINE, arrowsize=0.7)}"
        yield from self.boxes(None, 0)
        calls: set[tuple[str, str]] = set()
        for node in self.graph:
            for end, data in edges_from(self.graph, node):
                if data["relation"] == "calls":
                    if (self.box(node), end) in calls:
                        continue  # another task of this state has drawn the same arrow
                    calls.add((self.box(node), end))
                if self.box(end) == end and data["relation"] not in ("batch", "state"):
                    yield self.link(self.box(node), end, self.edge(node, end, data) | _id(data))
            yield from self.batches(node)
        yield "}"

    def link(self, tail: str, head: str, look: dict[str, object]) -> str:
        """The DOT line of an edge. One that joins a frame is laid out to a point inside, and cut at the border."""
        cuts = {key: f"cluster_{end}" for key, end in (("ltail", tail), ("lhead", head)) if end in self.frames}
        first = f"{tail}_exit" if tail in self.frames else tail
        last = head if head not in self.frames else f"{head}_exit" if self.returns(tail, head) else start_of(head)
        return f"  {first} -> {last} {_attributes(**look, **cuts)}"

    def returns(self, tail: str, head: str) -> bool:
        """Whether an edge goes back to a state that is written earlier, and so usually comes from below."""
        return self.graph.nodes[tail]["kind"] == "state" and self.places[head] < self.places[tail]

    def exit(self, frame: str) -> Iterator[str]:
        """An unseen point after a frame's substates, for arrows out and back, so that their labels lie outside."""
        yield f"  {frame}_exit {_attributes(shape='point', style='invis', width=0, height=0)}"
        is_left = any(edge["relation"] == "transition" for _, edge in edges_from(self.graph, frame))
        if is_left or any(self.returns(tail, frame) for tail in self.graph.predecessors(frame)):
            for node in self.leaves(frame):
                yield f"  {node} -> {frame}_exit [style=invis, weight=0]"

    def leaves(self, state: str) -> Iterator[str]:
        for end, edge in edges_from(self.graph, state):
            if edge["relation"] == "state":
                yield from self.leaves(end) if end in self.frames else [end]

    def batches(self, plan: str) -> Iterator[str]:
        """The DOT line that chains a plan's batches, as each passes the units that are left on to the next."""
        batches = [end for end, data in edges_from(self.graph, plan) if data["relation"] == "batch"]
        if batches and self.box(plan) == plan:
            yield f"  {{rank=same; {' -> '.join([plan, *batches])} {_attributes(minlen=2)}}}"

    def boxes(self, state: str | None, depth: int) -> Iterator[str]:
        for node in self.members.get(state, ()):
            if node in self.frames:
                yield f"  subgraph cluster_{node} {{"
                yield f"  graph {_attributes(**self.frame(node, depth), **_id(self.graph.nodes[node]))}"
                yield from self.boxes(node, depth + 1)
                yield from self.exit(node)
                yield "  }"
            else:
                yield f"  {node} {_attributes(**self.node(node), **_id(self.graph.nodes[node]))}"
                yield from self.boxes(node, depth)

    def frame(self, node: str, depth: int) -> dict[str, object]:
        data = self.graph.nodes[node]
        return {
            "label": frame_label(data, self.ordinals.get(node), list(self.cells(node))),
            "labeljust": "l",
            "style": "rounded,filled" + ",dashed" * (data["mark"] in GONE),
            "color": colours(self.graph, data).line,
            "fillcolor": _NESTING_FILLS[depth % 2],
            "penwidth": 2 if data["mark"] else 1,
            "margin": 14,
        }

    def node(self, node: str) -> dict[str, object]:
        data = self.graph.nodes[node]
        ordinal = self.ordinals.get(node)
        paint = colours(self.graph, data)
        shape = STYLES[data["kind"]].shape
        relations = {edge["relation"] for _, edge in edges_from(self.graph, node)}
        if data["kind"] == "start":
            return {"shape": shape, "width": 0.16, "height": 0.16, "color": INK}
        cells = list(self.cells(node)) if data["kind"] in STATES else []
        if cells or data["kind"] == "state":
            return {"label": state_label(data, ordinal, paint, cells), "shape": "plain"}
        is_broken = data["mark"] in GONE or data["kind"] == "any"
        return {
            "label": node_label(data if data["kind"] != "end" else {**data, "type": data["label"]}, ordinal),
            "shape": "box" if shape == "rounded" else shape,
            "style": "filled" + ",rounded" * (shape == "rounded") + ",dashed" * is_broken,
            "fillcolor": paint.fill,
            "color": paint.line,
            "penwidth": 2 if data["mark"] else 1,
            "margin": "0.02,0.02" if shape in _SNUG_SHAPES else "0.13,0.07",
            **({"ordering": "out"} if relations.isdisjoint((*ARROWS, "batch")) else {}),
        }

    def cells(self, node: str) -> Iterator[str]:
        for end, edge in edges_from(self.graph, node):
            if self.box(end) != end:
                data = self.graph.nodes[end]
                yield task_cell(data, edge["relation"], colours(self.graph, data), list(self.cells(end)))

    def edge(self, node: str, end: str, data: Mapping[str, Any]) -> dict[str, object]:
        relation = data["relation"]
        if relation == "start":
            return {"color": INK, "weight": 4, **({"label": edge_label(data, INK)} if data["label"] else {})}
        if relation == "transition":
            colour = transition_colour(self.graph, data)
            return {
                "label": edge_label(data, colour),
                "color": colour,
                "style": "dashed" if data["mark"] in GONE else "solid",
                "arrowhead": _ARROWHEADS[data["cause"]],
                "arrowsize": 1,
                "penwidth": 2 if data["cause"] == "event" else 1,
            }
        if relation == "on_exit":
            return {"style": "dotted", "arrowhead": "none", "label": edge_label({**data, "label": "on exit"}, FAINT)}
        if relation in ("service", "calls"):
            return {"style": "dashed", "arrowhead": "odot" if relation == "service" else "normal"}
        if relation == "targets":
            return {"style": "dashed", "color": STYLES["source"].colours.line}
        if relation == "uses":
            return {"color": STYLES[self.graph.nodes[node]["kind"]].colours.line}
        sides = {"tailport": "e", "headport": "w"} if self.direction == "LR" else {"headport": "n"}
        return {**sides, **({"arrowhead": "none"} if relation == "child" else {})} if relation not in ARROWS else {}
