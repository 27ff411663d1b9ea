"""The nodes to be written, and the ways in which they combine."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from treeai._tools.importer.elements import Element, Remark
from treeai._tools.importer.scripts import negated
from treeai._tools.importer.yaml_text import Remarked

_OUTERMOST_FIRST = ("result", "if", "while", "repeat", "attempts", "timeout")
_INVERSES = {"success": "failure", "failure": "success", "invert": None}


@dataclass(eq=False)
class YamlNode:
    """A treeai node. `runs` says that it, or something in it, may keep running."""

    kind: str
    body: Any = None
    children: list[YamlNode] = field(default_factory=list)
    runs: bool = False
    modifiers: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    source: Element | None = None  # unless the importer added it

    def __post_init__(self) -> None:
        self.runs |= any(child.runs for child in self.children)

    @property
    def expression(self) -> str | None:
        """The node's expression, if it is a condition and nothing more."""
        return self.body if self.kind == "condition" and not (self.modifiers or self.labels or self.remarks) else None

    def walk(self) -> Iterator[YamlNode]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    def under(self, modifier: str, value: Any) -> YamlNode:
        """Put a modifier around the node. Modifiers apply in a fixed order, so this may add a parent."""
        if modifier == "result" and (inner := self.modifiers.pop("result", None)) and value == "invert":
            value = _INVERSES[inner]
            if value is None:
                return self
        is_outermost = self.modifiers.keys() <= set(_OUTERMOST_FIRST[_OUTERMOST_FIRST.index(modifier) + 1 :])
        node = self if is_outermost else group("sequence", self)
        node.modifiers = {modifier: value, **node.modifiers}
        node.runs |= modifier in ("repeat", "attempts")
        return node

    def labelled(self, labels: dict[str, str]) -> YamlNode:
        node = group("sequence", self) if labels.keys() & self.labels.keys() else self
        node.labels |= labels
        return node

    def data(self) -> Remarked:
        if not (self.children or self.modifiers or self.labels) and self.body in (None, {}):
            return Remarked(self.kind, self.remarks)
        if not self.children:
            own = {self.kind: {} if self.body is None else self.body}
            return Remarked({**self.labels, **own, **self.modifiers}, self.remarks)
        children = [child.data() for child in self.children]
        inside = {"do": children[0]} if self.kind == "for_each" else {"children": children}
        body = {**self.body, **inside} if self.body else children
        return Remarked({**self.labels, **self.modifiers, self.kind: body}, self.remarks)


def group(kind: str, *children: YamlNode) -> YamlNode:
    return YamlNode(kind, children=list(children))


def condition(expression: str) -> YamlNode:
    return YamlNode("condition", expression)


def assign(key: str, value: Any) -> YamlNode:
    return YamlNode("set", {key: value})


def in_order(nodes: list[YamlNode]) -> YamlNode:
    return nodes[0] if len(nodes) == 1 else group("sequence", *nodes)


def opposite(test: YamlNode) -> YamlNode:
    return condition(negated(test.expression)) if test.expression else test.under("result", "invert")


def unless(test: YamlNode, result: bool, node: YamlNode, always: bool = False) -> YamlNode:
    """Give `result` if the test succeeds, and run the node if not. With `always`, test again in every tick."""
    prefix = "reactive_" * always
    if result:
        return group(f"{prefix}selector", test, node)
    guard = opposite(test)
    if guard.expression:
        return node.under("while" if always else "if", guard.expression)
    return group(f"{prefix}sequence", guard, node)


def with_handlers(node: YamlNode, on_success: list[YamlNode], on_failure: list[YamlNode]) -> YamlNode:
    """Run the node and then the handlers for its result, and keep that result. `on_success` must not fail."""
    node = in_order([node, *on_success])
    return group("selector", node, in_order(on_failure).under("result", "failure")) if on_failure else node
