"""Writing a graph in each format."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treeai._core.diagnostics import Error, unknown
from treeai._tools.graphs.dot import to_dot
from treeai._tools.graphs.mermaid import to_mermaid
from treeai._tools.graphs.model import model
from treeai._tools.graphs.text import to_text

if TYPE_CHECKING:
    from py_trees.behaviour import Behaviour
    from py_trees.trees import BehaviourTree

    from treeai._tools.graphs.model import Graph

MOST_LAID_OUT = 5000
_PNG_DPI = 144
_PNG_INCHES = 60  # a larger picture is scaled down, to at most 8,640 pixels a side


def draw(graph: Graph | BehaviourTree | Behaviour, format: str | PathLike[str]) -> bytes:
    """Draw what `graph` returns as "text", "svg", "png", "dot", "mermaid" or "graphml". All but PNG are UTF-8.

    >>> svg = treeai.draw(treeai.graph(assets, "guard"), "svg")

    Args:
        graph: What `graph` returns, or a py_trees tree or behaviour.
        format: One of those words, or a file to write as well, such as "tree.png".
    """
    import networkx

    file = None if format in FORMATS else Path(format)
    if file and file.suffix.lower() not in EXTENSIONS:
        is_word = isinstance(format, str) and not file.suffix
        raise ValueError(
            unknown("format", str(format), FORMATS) if is_word else unknown("extension", file.suffix, EXTENSIONS)
        )
    if not isinstance(graph, networkx.Graph):
        from treeai._tools.graphs.behaviours import outline_of

        outline = outline_of(graph)
        graph = model([outline], outline.name)
    drawing = FORMATS[EXTENSIONS[file.suffix.lower()] if file else str(format)](graph)
    if file:
        file.write_bytes(drawing)
    return drawing


def _picture(graph: Graph, format: str, **settings: object) -> bytes:
    if len(graph) > MOST_LAID_OUT:
        raise Error(f"this graph has {len(graph):,} nodes, and a picture takes {MOST_LAID_OUT:,}. Use text or GraphML")
    try:
        import pygraphviz
    except ImportError as error:
        raise Error(
            f"SVG and PNG need the package pygraphviz, which has no wheel for Windows on ARM ({error}). "
            "Text, DOT, Mermaid and GraphML work without it"
        ) from error

    drawing = pygraphviz.AGraph().from_string(to_dot(graph))
    drawing.graph_attr.update(settings)
    picture: bytes = drawing.draw(format=format, prog="dot")
    return picture


def _graphml(graph: Graph) -> bytes:
    import networkx

    plain: Graph = networkx.MultiDiGraph(name=graph.name)
    plain.add_nodes_from((node, _scalars(data)) for node, data in graph.nodes.items())
    for index, (node, end, data) in enumerate(graph.edges(data=True)):
        plain.add_edge(node, end, key=f"e{index}", **_scalars(data))
    stream = io.BytesIO()
    networkx.write_graphml_xml(plain, stream, named_key_ids=False)  # the same bytes whether or not lxml is installed
    return stream.getvalue()


def _scalars(data: Mapping[str, Any]) -> dict[str, Any]:
    """A node's or an edge's data for GraphML, without the location, whose path depends on the current folder."""
    given = {key: value for key, value in data.items() if key != "at" and value not in (None, "", ())}
    return {key: "\n".join(value) if isinstance(value, tuple) else value for key, value in given.items()}


FORMATS: Mapping[str, Callable[[Graph], bytes]] = {
    "text": lambda graph: to_text(graph).encode(),
    "svg": lambda graph: _picture(graph, "svg"),
    "png": lambda graph: _picture(graph, "png", dpi=_PNG_DPI, size=_PNG_INCHES),
    "dot": lambda graph: to_dot(graph).encode(),
    "mermaid": lambda graph: to_mermaid(graph).encode(),
    "graphml": _graphml,
}
EXTENSIONS = {
    ".txt": "text",
    ".svg": "svg",
    ".png": "png",
    ".dot": "dot",
    ".gv": "dot",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
    ".graphml": "graphml",
}
