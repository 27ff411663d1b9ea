"""One XML node while it is converted: its ports, its scripts and its children."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from treeai._core.diagnostics import AssetError, asset_error
from treeai._tools.importer.elements import Element, Remark
from treeai._tools.importer.keys import TreeKeys
from treeai._tools.importer.library import Library, XmlTree
from treeai._tools.importer.literals import key_in, number_in
from treeai._tools.importer.scripts import Script, Unsupported
from treeai._tools.importer.signatures import LEAVES, PARENTS, Signatures
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_nodes import YamlNode, condition
from treeai._tools.importer.yaml_text import Verbatim

T = TypeVar("T")


@dataclass
class Converted:
    """A converted tree. `used` has the names of the keys that its own nodes use."""

    keys: TreeKeys
    root: YamlNode
    skips: bool
    used: set[str]


@dataclass
class Conversion:
    """The state that all the nodes of one pass share."""

    library: Library
    signatures: Signatures
    convert: Callable[[NodeContext], YamlNode]
    trees: dict[XmlTree, Converted] = field(default_factory=dict)


class NodeContext:
    """The state of one XML node's conversion.

    treeai has no SKIPPED. `skip_as` is the result, true for success, that the parent treats as it would a skip.
    """

    def __init__(self, element: Element, skip_as: bool, keys: TreeKeys, conversion: Conversion) -> None:
        self.element = element
        self.skip_as = skip_as
        self.keys = keys
        self.conversion = conversion
        self.version = keys.tree.document.version
        self.unread = dict(element.attributes)
        self.id = element.tag
        if element.tag in (*LEAVES, *PARENTS) and not keys.tree.document.is_py_trees:
            self.id = element.needs("ID")
            del self.unread["ID"]
        self.remarks: list[Remark] = [*element.remarks, *filter(None, [element.text.strip()])]
        self.skips = False  # whether it can return SKIPPED
        self.skipping: list[bool] = []  # the same of the children converted so far

    def warn(self, topic: Topic, message: str) -> None:
        self.remarks.append(self.element.warning(topic, message))

    def error(self, message: str) -> AssetError:
        return asset_error(message, self.element.at)

    def skip_differs(self, instead: str) -> None:
        self.warn(Topic.FLOW, f"treeai has no SKIPPED, so a skip below this {self.id} {instead}")

    def skip_counts_as(self, result: bool, when: str = "") -> None:
        self.skip_differs(f"counts as a {'success' if result else 'failure'}{when}")

    def expect_children(self, fewest: int, most: int | None = None) -> int:
        count = len(self.element.children)
        if count < fewest or (most is not None and count > most):
            wanted = f"at least {fewest}" if most is None else f"{fewest} or {most}" if most > fewest else most or "no"
            noun = "child" if (most or fewest) == 1 else "children"
            raise self.error(f"{self.id} takes {wanted} {noun}, but this one has {count}")
        return count

    def child(self, index: int, skip_as: bool) -> YamlNode:
        ctx = NodeContext(self.element.children[index], skip_as, self.keys, self.conversion)
        node = self.conversion.convert(ctx)
        self.skipping.append(ctx.skips)
        return node

    def children(self, skip_as: bool) -> list[YamlNode]:
        return [self.child(index, skip_as) for index in range(self.expect_children(1))]

    def only_child(self, skip_as: bool) -> YamlNode:
        """Convert a decorator's child, whose skip is the decorator's."""
        self.expect_children(1, 1)
        node = self.child(0, skip_as)
        self.skips = self.skipping[0]
        return node

    def text(self, port: str, default: str | None = None) -> str:
        value = self.unread.pop(port, default)
        if value is None:
            raise self.error(f"{self.id} needs the port '{port}'")
        return value

    def fixed(self, port: str, default: str | None = None) -> str:
        """Read a port that decides the shape of the result, and so must be a literal."""
        value = self.text(port, default)
        if key_in(value, port) is not None:
            raise Unsupported(f"its '{port}' is only known at run time")
        return value.strip()

    def word(self, port: str, words: tuple[str, ...]) -> str:
        """Read a port that holds one of the words, by default the first."""
        value = self.fixed(port, words[0]) or words[0]
        if value not in words:
            raise self.error(f"'{port}' must be one of {', '.join(words)}, not '{value}'")
        return value

    def whole(self, port: str, text: str) -> int:
        number = number_in(text)
        if not isinstance(number, int):
            raise self.error(f"'{port}' must be a whole number, not '{text}'")
        return number

    def count(self, port: str) -> int | str:
        """Read a port as a whole number, or as the name of the key that has one."""
        text = self.text(port)
        if (key := key_in(text, port)) is None:
            return self.whole(port, text)
        self.keys.is_a(key, "number")
        return self.read(key)

    def duration(self, port: str) -> str:
        milliseconds = self.count(port)
        if isinstance(milliseconds, str):
            return f"={milliseconds} / 1000"
        if milliseconds < 0:
            raise self.error(f"'{port}' cannot be negative")
        return Verbatim(f"{milliseconds}ms" if milliseconds % 1000 else f"{milliseconds // 1000}s")

    def read(self, key: str) -> str:
        return self.keys.use(key, self.element, reads=True)

    def write(self, key: str) -> str:
        return self.keys.use(key, self.element, writes=True)

    def add_key(self, stem: str, holds: str, default: Any = None, lasts: bool = False) -> str:
        purpose = f"For the {self.id} of line {self.element.at.line}: {holds}."
        return self.keys.add(stem, self.element, purpose, default, lasts)

    def test(self, code: str) -> YamlNode:
        """Convert a script to a node that succeeds if it holds."""
        try:
            return condition(self._translate(code, Script.test))
        except Unsupported as reason:
            return self._kept_as_text("ScriptCondition", code, reason)

    def statements(self, code: str) -> list[YamlNode]:
        """Convert a script to nodes that succeed."""
        try:
            assignments = self._translate(code, Script.assignments)
        except Unsupported as reason:
            return [self._kept_as_text("Script", code, reason)]
        nodes = [YamlNode("set", {})]
        for name, value in assignments:
            if name in nodes[-1].body:
                nodes.append(YamlNode("set", {}))
            nodes[-1].body[name] = value
            nodes[-1].source = self.element
        return nodes

    def _translate(self, code: str, translate: Callable[[Script], T]) -> T:
        script = Script(code, self.keys)
        result = translate(script)
        script.record_keys(self.element)
        for message in dict.fromkeys(script.warnings):
            self.warn(Topic.VALUES, message)
        return result

    def _kept_as_text(self, id: str, code: str, reason: Unsupported) -> YamlNode:
        leaf = Element(id, {}, self.element.at)
        signature = self.conversion.signatures.placeholder(id, leaf, is_instant=True)
        signature.learn(leaf, {"code": ""})
        self.warn(
            Topic.UNCONVERTED,
            f"this script cannot be converted: {reason}. It is kept as text, for a task that needs code",
        )
        key = key_in(code, "code")
        argument = self.keys.literal(code) if key is None else f"={self.read(key)}"
        return YamlNode(signature.name, {"code": argument}, source=self.element)
