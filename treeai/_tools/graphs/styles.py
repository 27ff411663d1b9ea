"""How each kind and each mark looks. Colour is never the only sign: kinds have shapes, and marks are spelled out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from treeai._tools.graphs.model import edges_from

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph


class Colours(NamedTuple):
    fill: str
    line: str


class Style(NamedTuple):
    shape: str  # in Graphviz
    outline: str  # in Mermaid, around a {}
    colours: Colours


INK = "#1f2937"
FAINT = "#5b6573"
GUARD = "#9a3412"

_BLUE = Colours("#dbeafe", "#3b74c9")
_AMBER = Colours("#fef3c7", "#c2860e")
_GREEN = Colours("#dcfce7", "#2f9457")
_PURPLE = Colours("#ede9fe", "#7c5cd6")
_PINK = Colours("#fce7f3", "#c94f8b")
_TEAL = Colours("#ccfbf1", "#1a9187")
_GREY = Colours("#f1f5f9", "#64748b")
_ORANGE = Colours("#ffedd5", "#d4702a")
_INDIGO = Colours("#e6e8ff", "#4f52c7")
_PLAIN = Colours("#ffffff", "#9ca3af")

STYLES = {
    "sequence": Style("box", "[{}]", _BLUE),
    "selector": Style("octagon", "{{{{{}}}}}", _AMBER),
    "parallel": Style("parallelogram", "[/{}/]", _PURPLE),
    "control": Style("trapezium", "[/{}\\]", _ORANGE),
    "condition": Style("ellipse", "([{}])", _PINK),
    "task": Style("rounded", "({})", _GREEN),
    "subtree": Style("box3d", "[[{}]]", _TEAL),
    "state": Style("rounded", "[\\{}/]", _INDIGO),
    "end": Style("doublecircle", "((({})))", _GREY),
    "do": Style("box", ">{}]", _ORANGE),
    "start": Style("point", "(({}))", Colours(INK, INK)),
    "any": Style("rounded", "([{}])", _PLAIN),
    "source": Style("note", "[({})]", _TEAL),
    "batch": Style("box", "[{}]", _AMBER),
    "intent": Style("hexagon", "{{{{{}}}}}", _PINK),
    "resolver": Style("parallelogram", "[/{}/]", _ORANGE),
    "actor": Style("rounded", "({})", _TEAL),
    "entry": Style("box", "[{}]", _GREY),
    "behavior_tree": Style("tab", ">{}]", _GREY),
    "state_tree": Style("rounded", "[\\{}\\]", _INDIGO),
    "plan": Style("folder", "[[{}]]", _PURPLE),
    "command": Style("component", "({})", _GREEN),
    "unit": Style("ellipse", "([{}])", _ORANGE),
    "senses": Style("note", "[/{}\\]", _TEAL),
    "pool": Style("octagon", "[({})]", _TEAL),
    "capacity_policy": Style("octagon", "{{{{{}}}}}", _PINK),
    "scenario": Style("note", "[{}]", _AMBER),
    "renames": Style("note", "[{}]", _GREY),
    "project": Style("folder", "[[{}]]", _GREY),
    "declared_task": Style("parallelogram", "[/{}/]", _TEAL),
}
MARKS = {
    "added": Colours("#c9f2d4", "#15803d"),
    "removed": Colours("#fedcdc", "#c62828"),
    "moved": Colours("#d3e5fe", "#1d4ed8"),
    "changed": Colours("#fdeeb3", "#a86400"),
    "renamed": Colours("#fdeeb3", "#a86400"),
    "moved and changed": Colours("#e6dcfd", "#6d28d9"),
    "unreached": Colours("#d4d7dc", "#4b5563"),
}
CAUSES = {"outcome": "#166534", "event": "#6d28d9", "": GUARD}  # the colours of transitions
GONE = ("removed", "unreached")  # drawn with a broken line

_MOST_LEAVES_ACROSS = 8


def colours(graph: Graph, data: Mapping[str, Any]) -> Colours:
    """The colours of a node. In a diff, colour is kept for what differs."""
    return MARKS.get(data["mark"]) or (_PLAIN if graph.graph.get("is_diff") else STYLES[data["kind"]].colours)


def transition_colour(graph: Graph, edge: Mapping[str, Any]) -> str:
    if edge["mark"]:
        return MARKS[edge["mark"]].line
    return FAINT if graph.graph.get("is_diff") else CAUSES[edge["cause"]]


def direction(graph: Graph) -> str:
    """The direction of a layout: downward for small trees and state charts, and left to right for wider graphs."""
    nested = {node for node, data in graph.nodes.items() if data["state"]}
    if any(
        data["relation"] in ("batch", "intent", "uses") and node not in nested
        for node, _, data in graph.edges(data=True)
    ):
        return "LR"
    leaves = sum(node not in nested and not graph[node] for node in graph)
    return "TB" if leaves <= _MOST_LEAVES_ACROSS else "LR"


def ordinals(graph: Graph) -> dict[str, int]:
    """The places of states, batches and rules among their siblings, which a layout does not keep."""
    places: dict[str, int] = {}
    for node in graph:
        ranked = [end for end, edge in edges_from(graph, node) if edge["relation"] in ("state", "batch", "rule")]
        present = [end for end in ranked if graph.nodes[end]["mark"] != "removed"]
        if len(present) > 1:
            places |= {end: place for place, end in enumerate(present, 1)}
    return places
