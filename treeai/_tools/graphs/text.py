"""A graph as an indented outline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from treeai._tools.graphs.model import ARROWS, edges_from, tops
from treeai._tools.graphs.notation import with_grouped_tasks

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph

_WIDEST = 88
NAMED_ROLES = ("service", "evaluator", "on_exit")


def to_text(graph: Graph) -> str:
    writer = _Writer(with_grouped_tasks(graph))
    return "".join(f"{line}\n" for node in tops(graph) for line in writer.lines(node))


def title(data: Mapping[str, Any]) -> str:
    return str(data["type"] if data["label"] == data["type"] else f"{data['label']}: {data['type']}")


def label_lines(data: Mapping[str, Any]) -> list[str]:
    """A label, `name: Type(parameters) [modifiers]`, with long or nested parameters on further lines."""
    parameters = data["parameters"]
    modifiers = f" [{', '.join(data['modifiers'])}]" if data["modifiers"] else ""
    whole = f"{title(data)}({', '.join(parameters)}){modifiers}"
    if parameters and len(whole) <= _WIDEST and not any(line.startswith(("  ", "- ")) for line in parameters):
        return [whole]
    return [title(data) + modifiers, *parameters]


def _marked(text: str, data: Mapping[str, Any]) -> str:
    start = data.get("start")
    notes = ["start" if start == "first" else start and f"start: {start}", data.get("cause"), data["mark"]]
    return text + "".join(f"  ({note})" for note in notes if note)


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.written: set[str] = set()
        self.state_names = Counter(data["label"] for data in graph.nodes.values() if data["kind"] == "state")

    def lines(self, top: str) -> Iterator[str]:
        # Each entry: what starts its first line, what starts the others, the node, and the edge that leads to it.
        waiting: list[tuple[str, str, str, Mapping[str, Any]]] = [("", "", top, {"relation": ""})]
        while waiting:
            lead, indent, node, edge = waiting.pop()
            if edge["relation"] in ARROWS:
                yield lead + _marked(self.arrow(node, edge), edge)
            elif node in self.written:
                yield f"{lead}{title(self.graph.nodes[node])}, as above"
            else:
                self.written.add(node)
                # A state's own transitions are easier to find before its substates than after them.
                edges = sorted(edges_from(self.graph, node), key=lambda edge: edge[1]["relation"] == "state")
                first, *rest = self.label(node, edge["relation"])
                yield lead + first
                yield from (f"{indent}{'│' if edges else ' '}    {line}" for line in rest)
                for index, (below, data) in enumerate(reversed(edges)):
                    branch, trunk = ("├─ ", "│  ") if index else ("└─ ", "   ")
                    waiting.append((indent + branch, indent + trunk, below, data))

    def label(self, node: str, relation: str) -> list[str]:
        data = self.graph.nodes[node]
        first, *rest = label_lines(data)
        return [_marked(f"{relation} {first}" if relation in NAMED_ROLES else first, data), *rest]

    def arrow(self, node: str, edge: Mapping[str, Any]) -> str:
        data = self.graph.nodes[node]
        if edge["relation"] != "transition":
            return f"{edge['relation']} → {title(data)}"
        return f"{edge['label']} → {'finish: ' + data['label'] if data['kind'] == 'end' else self.state_name(node)}"

    def state_name(self, node: str) -> str:
        """A state's name, or its path if the name alone would be ambiguous."""
        data = self.graph.nodes[node]
        names = [data["label"]]
        while self.state_names[names[0]] > 1 and (data := self.graph.nodes[data["state"]])["kind"] == "state":
            names.append(data["label"])
        return "/".join(reversed(names))
