"""YAML that a person typed in a field, or pasted."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import Any

from treeai._language.yaml.edits.layout import Layout, indented
from treeai._language.yaml.edits.nodes import Node, Reading, Unreadable
from treeai._language.yaml.edits.splices import LINE_END, Refused
from treeai._language.yaml.edits.style import Style
from treeai._language.yaml.files import BOM


@dataclass(frozen=True)
class Typed:
    """A value as YAML text. It is written as it was typed, with its comments, as far as its place allows."""

    text: str

    def read(self, style: Style) -> tuple[Layout, Node | None, Any]:
        """The text indented in a file's style, its root unless it is empty, and its data."""
        text = textwrap.dedent(LINE_END.sub("\n", self.text.removeprefix(BOM))).strip("\n") + "\n"
        try:
            reading = Reading(text)
        except Unreadable as error:
            raise Refused(f"this text is not valid YAML: {error}") from None
        if len(reading.data) > 1:
            raise Refused("this text has several documents. Give one at a time")
        if not reading.data:
            return Layout(text), None, None
        data = reading.data[0]
        restyled = _restyled(Layout(text), reading.document(0).root, style)
        if restyled != text:
            reading = Reading(restyled)
        return Layout(restyled, is_fragment=True), reading.document(0).root, data


def _restyled(layout: Layout, root: Node, style: Style) -> str:
    lines = layout.text.split("\n")
    shifts = [0] * len(lines)
    for node in root.walk():
        if node.is_block and node.key:
            wanted = style.list_indent if node.kind is list else style.indent
            shift = wanted - len(layout.before(layout.content(node))) + layout.column(node)
            if shift:
                for line in range(layout.line_number(node.key.end), layout.line_number(layout.bottom(node))):
                    shifts[line] += shift
    return "\n".join(map(indented, lines, shifts))
