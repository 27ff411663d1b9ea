"""The splices that change a collection in block style."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from treeai._language.yaml.edits.layout import Layout, after_prefix, indented
from treeai._language.yaml.edits.nodes import Node
from treeai._language.yaml.edits.pieces import Piece
from treeai._language.yaml.edits.splices import Splice
from treeai._language.yaml.edits.style import Style

_MOST_COMPARED = 10


def inserting(layout: Layout, parent: Node, index: int, pieces: Sequence[Piece], style: Style) -> list[Splice]:
    first = parent.children[0]
    column = layout.column(first)
    gap = "\n" * _is_spaced(layout, parent)
    lines = f"\n{gap}".join(piece.entry(style) for piece in pieces)
    if index:
        return [layout.with_lines_after(layout.bottom(parent.children[index - 1]), gap + indented(lines, column))]
    top = layout.top(first)
    if layout.starts_line(first):
        return [Splice(top, top, f"{indented(lines, column)}\n{gap}")]
    start = layout.start(first)
    return [Splice(top, start, f"{after_prefix(layout.before(start), lines)}\n{gap}{' ' * column}")]


def deleting(layout: Layout, parent: Node, node: Node) -> list[Splice]:
    top = layout.top(node)
    bottom = layout.bottom(node)
    if len(parent.children) == 1:
        empty = "{}" if parent.kind is dict else "[]"
        if parent.parent is None or not layout.starts_line(node):
            return [Splice(layout.start(node), bottom, empty)]
        after = layout.indicator_end(parent)
        after += len(re.sub(r"\s*(#.*)?$", "", layout.text[after : layout.line_end(after)]))  # past an anchor
        return [Splice(after, after, f" {empty}"), layout.without_lines(layout.blank_lines_before(top), bottom)]
    if not layout.starts_line(node):  # the next entry takes its place after the dash
        following = layout.start(parent.children[1])
        between = indented(layout.text[layout.blank_lines_after(bottom) + 1 : following], -layout.column(node))
        return [Splice(top, following, after_prefix(layout.before(layout.start(node)), between + "-")[:-1])]
    blank_top = layout.blank_lines_before(top)
    if node is parent.children[-1]:
        return [layout.without_lines(blank_top, bottom)]
    if node is parent.children[0] or blank_top < top:
        bottom = layout.blank_lines_after(bottom)
    return [layout.without_lines(top, bottom)]


def replacing(layout: Layout, node: Node, piece: Piece, style: Style, keep_comment: bool = True) -> list[Splice]:
    """Gives an entry, or a document, another value. The comment beside it stays, unless the piece has it."""
    start = layout.start(node)
    if not (node.is_block or piece.block or piece.comments or "\n" in piece.text + layout.typed(node)):
        if not piece.text:
            return [Splice(node.start - layout.before(node.start).endswith(" "), node.end)]
        return [Splice(node.start, node.end, " " * (node.start == node.end) + piece.text)]
    if node.parent is None:
        start = node.start
        text = "\n" * bool(layout.before(start).strip()) + piece.alone()
        return [Splice(start, layout.line_end(node.end) if node.is_block or not keep_comment else node.end, text)]
    if keep_comment:
        after = layout.indicator_end(node)
        header = re.search(r"[ \t]*#.*", layout.text[node.start : layout.line_end(node.start)])
        own = header[0] if header and node.style in ("|", ">") else "" if node.is_block else layout.beside(node.end)
        beside = layout.beside(after) if after < node.start else ""
        piece = replace(piece, beside=piece.beside + beside + own)
    entry = replace(piece, key=layout.typed(node.key) if node.key else None).entry(style)
    end = layout.line_end(node.end) if keep_comment else layout.bottom(node)
    return [Splice(layout.line_start(start), end, after_prefix(layout.before(start), entry))]


def _is_spaced(layout: Layout, parent: Node) -> bool:
    """Whether blank lines are between a collection's entries."""
    bottoms = [layout.bottom(child) for child, _ in pairwise(parent.children[:_MOST_COMPARED])]
    return bool(bottoms) and all(layout.blank_lines_after(bottom) > bottom for bottom in bottoms)
