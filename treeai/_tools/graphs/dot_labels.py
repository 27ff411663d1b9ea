"""Graphviz's HTML-like labels. A user's text reaches them only through `_escaped`."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from treeai._tools.graphs.styles import FAINT, GUARD, INK, MARKS, Colours
from treeai._tools.graphs.text import NAMED_ROLES, title

_WIDEST_TITLE = 80
_WIDEST_LINE = 58
_MOST_LINES = 12
_MOST_ACROSS = 4
_SQUARE = ("sequence", "selector", "parallel", "control", "subtree", "plan", "batch", "do")
_TABLE = '<table border="0" cellborder="0" cellspacing="0" cellpadding="0">'


def node_label(data: Mapping[str, Any], ordinal: int | None) -> str:
    name = _font(data["label"], 12, INK, _WIDEST_TITLE, bold=True)
    rows = [_row(_mark(data)), _row(name), _row(_subtitle(data, ordinal)), _row(_details(data), "left")]
    return f"<{_TABLE}{''.join(rows)}</table>>"


def state_label(data: Mapping[str, Any], ordinal: int | None, colours: Colours, cells: Sequence[str]) -> str:
    """The label of a state's box: its name and guards, then a row for each node of its tasks."""
    return f"<{_box(node_label(data, ordinal)[1:-1], data, colours, cells, spacing=6)}>"


def frame_label(data: Mapping[str, Any], ordinal: int | None, cells: Sequence[str]) -> str:
    """The heading of a parent state's frame: its name and guards, then its own tasks."""
    name = f"{_font(data['label'], 14, INK, _WIDEST_TITLE, bold=True)}  {_subtitle(data, ordinal)}"
    heading = "".join(_row(line, "left") for line in (_mark(data), name, _details(data)))
    return f'<<table border="0" cellspacing="3" cellpadding="0">{heading}{_rows(cells, 1)}</table>>'


def task_cell(data: Mapping[str, Any], role: str, colours: Colours, cells: Sequence[str]) -> str:
    """A node in a state's box, around the cells of its children. Those that run at once are side by side."""
    name = _font(title(data), 11, INK, _WIDEST_TITLE, bold=True)
    lines = [_mark(data), _font(role, 9, FAINT) if role in NAMED_ROLES else "", name]
    above = "".join(f'{line}<br align="left"/>' for line in lines if line)
    # The two rows stay together when a taller neighbour stretches the cell.
    heading = f"{_TABLE}{_row(above, 'left', 'bottom')}{_row(_details(data), 'left', 'top')}</table>"
    across = min(len(cells), _MOST_ACROSS) if data["kind"] == "parallel" and cells else 1
    element = f' id="{data["element"]}" tooltip=" "' if "element" in data else ""  # an id needs a tooltip or a link
    return f'<td cellpadding="0"{element}>{_box(heading, data, colours, cells, spacing=4, across=across)}</td>'


def edge_label(data: Mapping[str, Any], colour: str) -> str:
    lines = [
        _mark(data),
        _font(data["cause"].upper(), 7, colour, bold=True),
        _font(data["label"], 10, colour, width=30),
    ]
    rows = "".join(_row(line, "left") for line in lines)
    return f'<{_TABLE}<tr><td cellpadding="4">{_TABLE}{rows}</table></td></tr></table>>'


def _box(
    heading: str, data: Mapping[str, Any], colours: Colours, cells: Sequence[str], spacing: int, across: int = 1
) -> str:
    corners = "" if data["kind"] in _SQUARE else ' style="rounded"'
    return (
        f'<table{corners} border="{2 if data["mark"] else 1}" color="{colours.line}" bgcolor="{colours.fill}" '
        f'cellborder="0" cellspacing="{spacing}" cellpadding="2">'
        f'<tr><td colspan="{across}">{heading}</td></tr>'
        f"{_rows(cells, across)}</table>"
    )


def _rows(cells: Sequence[str], across: int) -> str:
    return "".join(f"<tr>{''.join(cells[start : start + across])}</tr>" for start in range(0, len(cells), across))


def _subtitle(data: Mapping[str, Any], ordinal: int | None) -> str:
    if data["kind"] == "state" or data["label"] == data["type"]:
        return _font(f"{data['type']} {ordinal}", 9, FAINT) if ordinal else ""
    return _font(f"{data['type']} {ordinal or ''}".strip(), 10, FAINT, _WIDEST_TITLE)


def _details(data: Mapping[str, Any]) -> str:
    lines = [_font(line, 10, INK) for line in data["parameters"]] + [_font(m, 10, GUARD) for m in data["modifiers"]]
    return "".join(f'{line}<br align="left"/>' for line in lines if line)


def _mark(data: Mapping[str, Any]) -> str:
    return _font(data["mark"].upper(), 8, MARKS[data["mark"]].line, bold=True) if data["mark"] else ""


def _row(content: str, align: str = "center", valign: str = "middle") -> str:
    return f'<tr><td align="{align}" balign="{align}" valign="{valign}">{content}</td></tr>' if content else ""


def _font(text: str, size: int, colour: str, width: int = _WIDEST_LINE, *, bold: bool = False) -> str:
    if not text.strip():
        return ""  # Graphviz refuses a font with nothing in it
    lines = [text]
    if len(text) > width:
        room = text[: width * (_MOST_LINES + 1)]
        indent = " " * min(len(text) - len(text.lstrip()) + 4, width // 2)
        lines = textwrap.wrap(
            room, width, subsequent_indent=indent, break_on_hyphens=False, max_lines=_MOST_LINES, placeholder=" …"
        )
    body = "<br/>".join(map(_escaped, lines)) or "…"
    return f'<font point-size="{size}" color="{colour}">{f"<b>{body}</b>" if bold else body}</font>'


def _escaped(text: str) -> str:
    """A user's text for an HTML-like label. Even in those, Graphviz reads `\\N` as the node's id."""
    return html.escape(text, quote=False).replace("\\", "\\\\").replace("]", "&#93;")
