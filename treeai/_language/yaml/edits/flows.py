"""The splices that change a collection in flow style. One that is outgrowing its line becomes a block."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from treeai._language.yaml.edits import blocks
from treeai._language.yaml.edits.layout import Layout, indented
from treeai._language.yaml.edits.nodes import Node
from treeai._language.yaml.edits.pieces import Piece, is_bare_pair, taken, unfolded
from treeai._language.yaml.edits.splices import Splice
from treeai._language.yaml.edits.style import WIDTH, Style


def inserting(layout: Layout, parent: Node, index: int, pieces: Sequence[Piece], style: Style) -> list[Splice]:
    """Adds entries to a collection, or to an empty value."""
    children = parent.children
    entries = ", ".join(piece.flow_entry for piece in pieces)
    if _outgrows(layout, parent, pieces, len(entries) + 2) or (not children and _starts_block(parent, pieces, style)):
        kept = [taken(layout, child) for child in children]
        if splices := _unfolding(layout, parent, [*kept[:index], *pieces, *kept[index:]], style):
            return splices
    if parent.kind is str:
        text = ("[%s]" if pieces[0].key is None else "{%s}") % entries
        return _with_comments(layout, parent, _in_place_of(layout, parent, text), pieces)
    if not children:
        after = layout.content(parent) + 1
        return _with_comments(layout, parent, Splice(after, after, entries), pieces)
    neighbour = children[max(0, index - 1)]
    if layout.has_own_lines(neighbour) and not is_bare_pair(layout, parent):
        return _inserting_lines(layout, neighbour, pieces, before=not index)
    at = neighbour.end if index else layout.start(neighbour)
    splice = Splice(at, at, f", {entries}" if index else f"{entries}, ")
    return _braced(layout, parent, _with_comments(layout, parent, splice, pieces))


def deleting(layout: Layout, parent: Node, node: Node) -> list[Splice]:
    text = layout.text
    index = parent.children.index(node)
    start = layout.start(node)
    comma = layout.comma_after(node)
    if is_bare_pair(layout, parent):
        return [Splice(start, node.end, "{}")]
    if len(parent.children) == 1 and not layout.comments_in(parent):
        return [Splice(layout.content(parent) + 1, parent.end - 1)]
    # The comma that goes is the entry's own, or else the one before it.
    if comma is None and index:
        comma = layout.comma_after(parent.children[index - 1])
    if layout.has_own_lines(node):
        gone = layout.without_lines(layout.top(node), layout.bottom(node))
    elif node is not parent.children[-1] and "#" not in text[node.end : layout.start(parent.children[index + 1])]:
        gone = Splice(start, layout.start(parent.children[index + 1]))
    elif index and "#" not in text[parent.children[index - 1].end : start]:
        return [Splice(parent.children[index - 1].end, node.end)]
    else:
        gone = Splice(start, node.end)
    return [gone] if comma is None or gone.start <= comma < gone.end else [gone, Splice(comma, comma + 1)]


def replacing(layout: Layout, parent: Node, node: Node, piece: Piece, style: Style) -> list[Splice]:
    growth = len(piece.flow) - (node.end - node.start)
    if (piece.height or piece.comments) and _outgrows(layout, parent, [piece], growth):
        piece = replace(piece, key=layout.typed(node.key) if node.key else None)
        children = [piece if child is node else taken(layout, child) for child in parent.children]
        if splices := _unfolding(layout, parent, children, style):
            return splices
    return _with_comments(layout, parent, _in_place_of(layout, node, piece.flow), [piece])


def _in_place_of(layout: Layout, node: Node, text: str) -> Splice:
    is_spaced = node.start < node.end or layout.before(node.start).endswith(" ")
    lead = "" if is_spaced else ": " if node.key and node.key.end == node.start else " "
    return Splice(node.start, node.end, lead + text)


def _outgrows(layout: Layout, parent: Node, pieces: Sequence[Piece], growth: int) -> bool:
    """Whether a collection would be too long with these pieces, or nested deeper than a person writes on one line."""
    width = layout.line_end(parent.end) - layout.line_start(parent.start)
    code_width = width - len(layout.beside(_outermost(parent).end))
    deepest = max(1, parent.height - 1)
    return code_width + growth > WIDTH or any(one.needs_block or one.beside or one.height > deepest for one in pieces)


def _starts_block(empty: Node, pieces: Sequence[Piece], style: Style) -> bool:
    kind = list if pieces[0].key is None else dict
    return any(piece.height for piece in pieces) or not (empty.in_flow or style.prefers_flow(empty.name, kind, 1))


def _outermost(node: Node) -> Node:
    while node.parent and node.in_flow:
        node = node.parent
    return node


def _unfolding(layout: Layout, node: Node, children: list[Piece], style: Style) -> list[Splice]:
    """Rewrite a one-line `[...]` or `{...}`, and those around it, in block style. A whole document is left alone."""
    outermost = _outermost(node)
    if "\n" in layout.typed(outermost) or (outermost.parent is None and outermost.children):
        return []
    piece = unfolded(layout, node, children, style)
    while node.parent and node.in_flow:
        children = [piece if child is node else taken(layout, child) for child in node.parent.children]
        node = node.parent
        piece = unfolded(layout, node, children, style)
    return blocks.replacing(layout, node, piece, style)


def _inserting_lines(layout: Layout, neighbour: Node, pieces: Sequence[Piece], before: bool) -> list[Splice]:
    has_comma = layout.comma_after(neighbour) is not None
    lines = []
    for piece in pieces:
        comma = "," if before or has_comma or piece is not pieces[-1] else ""
        lines += [*replace(piece, beside="").comments, piece.flow_entry + comma + piece.beside]
    margin = layout.before(layout.start(neighbour))
    text = "\n".join(margin + line for line in lines)
    if before:
        return [Splice(layout.top(neighbour), layout.top(neighbour), text + "\n")]
    added = layout.with_lines_after(layout.bottom(neighbour), text)
    return [added] if has_comma else [Splice(neighbour.end, neighbour.end, ","), added]


def _with_comments(layout: Layout, parent: Node, splice: Splice, pieces: Sequence[Piece]) -> list[Splice]:
    """Add a splice that puts the pieces' comments above the edited line, or above a scalar that spans it."""
    comments = "".join(f"{comment}\n" for piece in pieces for comment in piece.comments)
    if not comments:
        return [splice]
    top = layout.line_start(splice.start)
    for node in reversed(list(_outermost(parent).walk())):
        if node.kind is str and node.start < top < node.end:
            top = layout.line_start(node.start)
    line = layout.text[top : layout.line_end(top)]
    return [Splice(top, top, indented(comments, len(line) - len(line.lstrip()))), splice]


def _braced(layout: Layout, parent: Node, splices: list[Splice]) -> list[Splice]:
    if not is_bare_pair(layout, parent):
        return splices
    *comments, added = splices
    return [*comments, Splice(parent.start, parent.start, "{"), added, Splice(parent.end, parent.end, "}")]
