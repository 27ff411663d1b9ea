"""How a file is written, so that new text can follow it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Any

from treeai._language.yaml.edits.layout import Layout
from treeai._language.yaml.edits.nodes import Node

WIDTH = 120  # a line in flow style that would be longer is written as a block
_SAMPLE = 1000  # nodes: enough to tell


class Style:
    """The commonest choices in some nodes of a text.

    Attributes:
        indent: From a key to the keys of its mapping.
        list_indent: From a key to the dashes of its list.
        dash: From a dash to its item.
    """

    def __init__(self, layout: Layout, nodes: Iterable[Node]) -> None:
        self._seen: defaultdict[object, Counter[Any]] = defaultdict(Counter)
        for node in islice(nodes, _SAMPLE):
            if node.style in ("'", '"'):
                self._seen["quote"][node.style] += 1
            elif node.children and node.parent and not node.in_flow:
                self._note(layout, node)
        self.quote: str = self._commonest("quote", '"')
        self.indent: int = self._commonest(dict, self._commonest(list, 2) or 2)
        self.list_indent: int = self._commonest(list, self.indent)
        self.dash: int = self._commonest("dash", 2)

    def prefers_flow(self, name: str, kind: type, height: int) -> bool:
        """Whether to write a collection in flow style. It follows others of that name, or else others of that shape."""
        is_item = name.endswith("-")
        usual = self._commonest((is_item, kind, height == 1), height == 1 and not (is_item and kind is dict))
        return bool(name and height <= 2 and self._commonest((name, kind), usual))

    def _note(self, layout: Layout, node: Node) -> None:
        is_flat = all(child.kind is str for child in node.children)
        self._seen[node.name, node.kind][node.is_flow] += 1
        self._seen[node.key is None, node.kind, is_flat][node.is_flow] += 1
        if node.is_block:
            offset = len(layout.before(layout.content(node))) - layout.column(node)
            self._seen[node.kind if node.key else "dash"][offset if node.key else max(offset, 2)] += 1

    def _commonest(self, choice: object, default: Any) -> Any:
        return self._seen[choice].most_common(1)[0][0] if self._seen.get(choice) else default


def neighbours_flow(parent: Node, index: int | str, kind: type) -> bool | None:
    """Whether the nearest item of this kind in a block list is in flow style. None if there is none."""
    if not (parent.is_block and isinstance(index, int)):
        return None
    nearest = [*reversed(parent.children[:index]), *parent.children[index:]]
    return next((child.is_flow for child in nearest if child.kind is kind and child.children), None)
