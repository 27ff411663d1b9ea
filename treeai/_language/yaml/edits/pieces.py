"""A piece is a value that is about to be written into a text. It can take any indentation, in block or flow style."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from treeai._language.yaml.edits import scalars
from treeai._language.yaml.edits.layout import COMMENT, Layout, after_prefix, indented
from treeai._language.yaml.edits.nodes import Node
from treeai._language.yaml.edits.style import WIDTH, Style

_NUMBERS = re.compile(r"\[-?\d[\w.]*(, -?\d[\w.]*)+\]")


@dataclass(frozen=True)
class Piece:
    """A value's text and its comments.

    Attributes:
        text: For use in a block. A block's lines start at column 0, and other values' later lines at their entry's.
        flow: For use in flow style: one line, without comments.
        key: The key that it goes under, as typed. None for an item of a list.
        anchor: The anchor and tag of a block, which `text` leaves out.
        beside: The comment after the value, or after a block's colon, with the space before it.
        below: The comment lines after a value that is not a block, each after a line end.
        within: The comments that are part of `text`.
    """

    text: str
    flow: str
    height: int = 0
    block: type | None = None
    key: str | None = None
    anchor: str = ""
    above: tuple[str, ...] = ()
    beside: str = ""
    below: str = ""
    within: tuple[str, ...] = ()

    @property
    def comments(self) -> list[str]:
        return [*self.above, *COMMENT.findall(self.beside), *self.within, *COMMENT.findall(self.below)]

    @property
    def needs_block(self) -> bool:
        """Whether the piece needs block style, because it has comments or is a block scalar."""
        return bool(self.above or self.within or self.below) or self.text.startswith(("|", ">"))

    @property
    def flow_entry(self) -> str:
        return self.flow if self.key is None else f"{self.key}{' ' * self.key.startswith('*')}: {self.flow}"

    def alone(self) -> str:
        """The value as a document."""
        lines = [*self.above, self.anchor + self.beside, self.text] if self.block else [*self.above, self._inline()]
        return "\n".join(line.lstrip(" ") for line in lines if line)

    def entry(self, style: Style) -> str:
        """The value with its key or a dash, at column 0."""
        lead = "-" if self.key is None else f"{self.key}{' ' * self.key.startswith('*')}:"
        if not self.block:
            gap = " " * (style.dash - 1 if self.key is None else 1) * bool(self.text)
            lines = lead + gap + self._inline()
        elif self.key is None and not self.anchor:
            first, newline, rest = self.text.partition("\n")
            text = f"{self.beside.lstrip()}\n{self.text}" if "#" in first else first + self.beside + newline + rest
            lines = after_prefix(lead.ljust(style.dash), text if self.beside else self.text)
        else:
            indent = style.dash if self.key is None else style.list_indent if self.block is list else style.indent
            lines = f"{lead} {self.anchor}".rstrip() + f"{self.beside}\n{indented(self.text, indent)}"
        return "\n".join([*self.above, lines])

    def _inline(self) -> str:
        if self.text.startswith(("|", ">")):
            return self.text.replace("\n", self.beside + "\n", 1) + self.below
        return self.text + self.beside + self.below


def collection(kind: type, children: Sequence[Piece], style: Style, in_flow: bool) -> Piece:
    """A mapping or a list of pieces. It is a block, even if asked for `in_flow`, where they need one."""
    flow = ("{%s}" if kind is dict else "[%s]") % ", ".join(child.flow_entry for child in children)
    height = 1 + max((child.height for child in children), default=0)
    besides = [child.beside for child in children if child.beside]
    if not children or (in_flow and len(besides) < 2 and not any(child.needs_block for child in children)):
        return Piece(flow, flow, height, beside="".join(besides))
    within = tuple(comment for child in children for comment in child.comments)
    return Piece("\n".join(child.entry(style) for child in children), flow, height, kind, within=within)


def made(value: Any, style: Style, name: str, column: int, in_flow: bool | None = None) -> Piece:
    """Make a piece from Python data, which may contain pieces. `name` and `column` say where it will be written."""
    if isinstance(value, Piece):
        return value
    if not isinstance(value, dict | list):
        lines = scalars.literal(value, style.indent) if isinstance(value, str) and "\n" in value else None
        text = lines or scalars.spelled(value, style.quote, in_flow=False)
        return Piece(text, scalars.spelled(value, style.quote, in_flow=True))
    if isinstance(value, dict):
        inner = column + style.indent
        children = [keyed(made(child, style, key, inner), key, style) for key, child in value.items()]
    else:
        children = [keyed(made(child, style, f"{name}-", column + style.list_indent), None, style) for child in value]
    flow = collection(type(value), children, style, in_flow=True)
    fits = column + len(name) + len(flow.flow) + 2 <= WIDTH
    if in_flow is None:
        in_flow = style.prefers_flow(name, type(value), flow.height) and not any(child.block for child in children)
    return _as_one_value(flow) if in_flow and fits else collection(type(value), children, style, in_flow=False)


def _as_one_value(piece: Piece) -> Piece:
    """A position or a range reads as one value, so it does not turn what holds it into a block."""
    return replace(piece, height=0) if _NUMBERS.fullmatch(piece.flow) else piece


def keyed(piece: Piece, key: str | None, style: Style) -> Piece:
    return replace(piece, key=None if key is None else scalars.spelled_key(key, style.quote))


def taken(layout: Layout, node: Node, with_above: bool = True) -> Piece:
    """Make a piece from a node of a text, with the comments that belong to its entry."""
    text = layout.text
    key = layout.typed(node.key) if node.key else None
    piece = Piece("", flow_text(layout, node), node.height, key=key, within=tuple(layout.comments_in(node)))
    piece = _as_one_value(piece) if node.is_flow else piece
    if node.in_flow and not layout.has_own_lines(node):
        return replace(piece, text=_inline(layout, node))
    start = layout.start(node)
    bottom = layout.bottom(node)
    above = COMMENT.findall(text, layout.top(node), layout.line_start(start)) if with_above else []
    after = layout.indicator_end(node) if node.parent and not node.in_flow else start
    if not node.is_block:
        above += COMMENT.findall(text, after, node.start) if not node.in_flow else []
        below = indented(text[layout.line_end(node.end) : bottom], -layout.column(node))
        beside = layout.beside(node.end)
        return replace(piece, text=_inline(layout, node), above=tuple(above), beside=beside, below=below)
    content = layout.content(node)
    column = len(layout.before(content))
    first = min(content, layout.line_end(after) + 1)
    header = text[after:first].rstrip("\n")
    comment = re.search(r"[ \t]*#.*", header)
    return replace(
        piece,
        text=indented(" " * len(layout.before(first)) + text[first:bottom], -column),
        block=node.kind,
        anchor=_properties(layout, node) if node.parent is None else COMMENT.sub("", header).strip(),
        above=tuple(above),
        beside=comment[0] if comment else "",
        within=(
            *COMMENT.findall(text, first, node.start),
            *layout.comments_in(replace(node, start=max(first, node.start))),
            *COMMENT.findall(text, node.end, bottom),
        ),
    )


def entries_of(layout: Layout, root: Node) -> list[Piece]:
    """The entries of a fragment. The comments that none of them owns go above the first."""
    first, *rest = pieces = [taken(layout, child) for child in root.children]
    owned = {comment for piece in pieces for comment in piece.comments}
    others = [comment for comment in taken(layout, root).comments if comment not in owned]
    return [replace(first, above=(*others, *first.above)), *rest]


def unfolded(layout: Layout, node: Node, children: Sequence[Piece], style: Style) -> Piece:
    """A collection that was in flow style as a block of these entries."""
    piece = collection(node.kind if node.kind is not str else _kind(children), children, style, in_flow=False)
    return replace(piece, key=layout.typed(node.key) if node.key else None, anchor=_properties(layout, node))


def _kind(children: Sequence[Piece]) -> type:
    return list if children[0].key is None else dict


def is_bare_pair(layout: Layout, node: Node) -> bool:
    """Whether a node is a mapping without braces, as in `[a: 1]`."""
    return node.is_flow and bool(node.children) and node.end == node.children[-1].end


def _properties(layout: Layout, node: Node) -> str:
    end = min(layout.content(node), node.end)
    return " ".join(re.findall(r"[&!]\S*", COMMENT.sub("", layout.text[node.start : end])))


def _inline(layout: Layout, node: Node) -> str:
    typed = f"{{{layout.typed(node)}}}" if is_bare_pair(layout, node) else layout.typed(node)
    first, newline, rest = typed.partition("\n")
    rest = indented(rest, -layout.column(node))
    return first + newline + (indented(rest, 2) if re.search(r"(?m)^[^\s\]}]", rest) else rest)


def flow_text(layout: Layout, node: Node, aliases: Mapping[Node, Node] | None = None) -> str:
    """A node on one line, for use in flow style. With its document's `aliases`, it has no anchors and no aliases."""
    if aliases and node in aliases:
        return flow_text(layout, aliases[node], aliases)
    typed = layout.typed(node)
    is_reusable = aliases is None and "\n" not in typed
    if is_reusable and node.style in ("[", "*", "'", '"') and not is_bare_pair(layout, node):
        return typed
    properties = "".join(f"{word} " for word in _properties(layout, node).split() if not aliases or word[0] == "!")
    if node.kind is str:
        value = node.value if node.style else node.value or "null"
        is_plain = not node.style and scalars.is_plain(value, in_flow=True)
        return properties + (value if is_plain else scalars.quoted(value, '"'))
    entries = (
        ": ".join(flow_text(layout, part, aliases) for part in (child.key, child) if part) for child in node.children
    )
    return properties + ("{%s}" if node.kind is dict else "[%s]") % ", ".join(entries)
