"""Pictures of assets, and of their changes.

An asset becomes an outline of parts, an outline becomes a networkx graph, and every format is written from that graph.
A diff is two outlines merged into one. networkx and Graphviz are imported only when something is drawn.
"""

from treeai._tools.graphs.formats import draw
from treeai._tools.graphs.model import shade
from treeai._tools.graphs.subjects import graph, graph_of

__all__ = ["draw", "graph", "graph_of", "shade"]
