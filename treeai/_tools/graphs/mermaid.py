"""A graph as a Mermaid flowchart."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from treeai._tools.graphs.model import STATES, edges_from
from treeai._tools.graphs.notation import PLAIN_EDGE, parents, start_of, with_signs
from treeai._tools.graphs.styles import GONE, INK, STYLES, colours, direction, ordinals, transition_colour

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph

# Mermaid reads a label as HTML and as Markdown, and looks in it for directives, formulas, icons and links.
_MARKUP = re.compile(
    r"""["#$%&*;<>@\[\\\]`{|}~]"""
    r"|:(?! )|(?<![^\W_])_|_(?![^\W_])|^[-+= ]|(?<=\d)[.)](?= |$)|(?<= ) |(?<=www)\.|(?<=direction) "
)
_FIXED_SPACE = "\N{NO-BREAK SPACE}"  # HTML would fold a run of ordinary ones
_MOST_EDGES = 500  # the defaults of Mermaid's `maxEdges` and `maxTextSize`, which a diagram cannot raise
_MOST_CHARACTERS = 50_000
_LINKS = {
    "child": "---",
    "task": "---",
    "service": "-.-o",
    "evaluator": "-.-o",
    "do": "---",
    "on_exit": '-.-|"on exit"|',
    "calls": "-.->",
    "targets": "-.->",
}


def to_mermaid(graph: Graph) -> str:
    """A graph's Mermaid source. Warns if renderers will refuse it."""
    writer = _Writer(with_signs(graph))
    source = "".join(f"{line}\n" for line in writer.lines())
    for count, most, what in ((len(writer.edges), _MOST_EDGES, "edges"), (len(source), _MOST_CHARACTERS, "characters")):
        if count > most:
            problem = f"this graph has {count:,} {what}, and Mermaid's renderers take {most:,} by default"
            warnings.warn(f"{problem}. Use SVG, or draw less of it", stacklevel=4)
            break
    return source


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"#{ord(found[0].replace(' ', _FIXED_SPACE))};", text)


def _quoted(lines: list[str]) -> str:
    return '"' + ("<br>".join(filter(None, lines)) or " ") + '"'


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.ordinals = ordinals(graph)
        self.frames = parents(graph)
        edges = ((node, end, data) for node in graph for end, data in edges_from(graph, node))
        self.edges = [edge for edge in edges if edge[2]["relation"] != "state"]
        # Arrows to a subgraph are laid out badly, so they end at a parent's own box, which leads on to its start.
        self.edges += [
            (node, start_of(node), PLAIN_EDGE | {"relation": "child"}) for node in graph if node in self.frames
        ]
        self.members: dict[str | None, list[str]] = {}
        for node, data in graph.nodes.items():
            self.members.setdefault(data["state"], []).append(node)

    def lines(self) -> Iterator[str]:
        yield f"flowchart {direction(self.graph)}"
        yield from self.boxes(None)
        for index, (node, end, data) in enumerate(self.edges):
            lines = [data["mark"].upper(), data["cause"].upper(), _escaped(data["label"])]
            label = f"|{_quoted(lines)}|" if data["label"] else ""
            link = "==>" if data["cause"] == "event" else _LINKS.get(data["relation"], "-->")
            yield f"  {node} {link}{label} {end}"
            if data["relation"] == "transition":
                yield f"  linkStyle {index} stroke:{transition_colour(self.graph, data)}"
        yield from self.classes()

    def boxes(self, state: str | None) -> Iterator[str]:
        for node in self.members.get(state, ()):
            data = self.graph.nodes[node]
            box = f"  {node}{STYLES[data['kind']].outline.format(self.label(node, data))}"
            if data["kind"] in STATES and node in self.members:
                title = f"<b>{_escaped(data['label'])}</b>"
                yield f"  subgraph {node}_state [{_quoted([title] if node in self.frames else [])}]"
                yield box
                yield from self.boxes(node)
                yield from ("  end", f"  style {node}_state fill:#94a3b81a,stroke:{colours(self.graph, data).line}")
            else:
                yield box

    def label(self, node: str, data: Mapping[str, Any]) -> str:
        if data["kind"] == "start":
            return _quoted([])
        subtitle = f"{data['type']} {self.ordinals.get(node, '')}".strip()
        details = [subtitle if subtitle != data["label"] else "", *data["parameters"], *data["modifiers"]]
        return _quoted([data["mark"].upper(), f"<b>{_escaped(data['label'])}</b>", *map(_escaped, details)])

    def classes(self) -> Iterator[str]:
        nodes_by_look: dict[str, list[str]] = {}
        for node, data in self.graph.nodes.items():
            paint = colours(self.graph, data)
            look = f"fill:{paint.fill},stroke:{paint.line},color:{INK}" + ",stroke-dasharray:4" * (data["mark"] in GONE)
            nodes_by_look.setdefault(look, []).append(node)
        for index, (look, nodes) in enumerate(nodes_by_look.items()):
            yield from (f"  classDef look{index} {look}", f"  class {','.join(nodes)} look{index}")
