"""An asset's graph for the page, in which each element knows the row that it stands for."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any

from treeai._assets.assets import Assets, Library
from treeai._core.diagnostics import Error, escaped
from treeai._outline.parts import Part, Setting
from treeai._tools.graphs import draw, graph_of
from treeai._tools.graphs.formats import MOST_LAID_OUT
from treeai._tools.graphs.model import model
from treeai._tools.graphs.styles import INK, STYLES
from treeai._tools.studio.editor.outlines import Outline
from treeai._tools.studio.editor.places import Place
from treeai._tools.studio.editor.project_state import ProjectState

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph

_MOST_IN_FULL = 120  # rows of a tree without states
_PITCH = 26  # from one leaf to the next
_HEIGHT = 20
_GAP = 36  # between columns
_LETTER = 6.6  # the width of one, at the font's size
_LONGEST = 44


def picture(snapshot: ProjectState, file: str, document: int) -> dict[str, Any]:
    """The `svg`, and by the id of each of its `elements` the `path` of its row or its `location` in another asset."""
    outline = snapshot.outline(file, document)
    rows = outline.rows
    if len(rows) > _MOST_IN_FULL and not any(row["noun"] == "state" for row in rows):
        if len(rows) > MOST_LAID_OUT:
            raise Error(f"this asset has {len(rows):,} rows, and a picture takes {MOST_LAID_OUT:,}")
        elements = {f"part{index}": {"path": row["path"]} for index, row in enumerate(rows)}
        return {"svg": compact_svg(rows), "elements": elements}
    entry = snapshot.entry(outline.top.item) if outline.top.item else None
    if entry and entry.asset:
        if not any(one.severity == "error" for one in snapshot.analysis.diagnostics):
            return _drawn(snapshot, file, document, graph_of(_assets(snapshot), entry.asset))
        try:
            graph = graph_of(_assets(snapshot), entry.asset)
        except LookupError:  # it names an asset that is missing or could not be read
            pass
        else:
            places = {data["at"] for data in graph.nodes.values()}
            if all(part.item.at in places for part in outline.depths if part.item and _is_drawn(part)):
                return _drawn(snapshot, file, document, graph)
    return _drawn(snapshot, file, document, model([_draft(outline)], ""))


def _drawn(snapshot: ProjectState, file: str, document: int, graph: Graph) -> dict[str, Any]:
    outline = snapshot.outline(file, document)
    start, *later = (one.at for one in snapshot.documents(file)[document : document + 2])
    elements: dict[str, Any] = {}
    for data in (*graph.nodes.values(), *graph.edges.values()):
        if (at := data["at"]) and at.line:
            data["element"] = f"part{len(elements)}"
            is_own = at.file == file and at >= start and all(at < end for end in later)
            elements[data["element"]] = {"path": outline.row_at(at).path} if is_own else {"location": str(at)}
    return {"svg": draw(graph, "svg").decode(), "elements": elements}


def _assets(snapshot: ProjectState) -> Assets:
    """The assets that could be read, as if they had loaded."""
    linker = snapshot.analysis.linker
    sources = snapshot.files.sources
    by_name = {key: asset for key, asset in (linker.shared | linker.local).items() if asset is not None}
    uses = {one.asset: one.runs_with for one in linker.entries if one.asset}
    policy = sources.policy.text if sources.policy else None
    return Assets(Library(linker.catalog, by_name, uses, frozenset(), policy, sources, frozenset()), ())


def _is_drawn(part: Place) -> bool:
    return part.form.noun in ("node", "batch", "actor") and isinstance(part.step, int)


def _draft(outline: Outline) -> Part:
    """The rows as they are written, for an asset that is not yet whole."""
    parts = list(map(_part, outline.depths, outline.rows))
    states = {part.name: part for part in reversed(parts) if part.kind == "state"}
    above: list[Part] = []
    for part, depth in zip(parts, outline.depths.values(), strict=True):
        del above[depth:]
        if part.kind == "transition":
            to, finish = (part.settings.get(key, Setting("?", None)).text for key in ("to", "finish"))
            part.target = states.get(to.rpartition("/")[2]) or Part("end", "finish", finish)
        if above:
            above[-1].children.append(part)
        above.append(part)
    return parts[0]


def _part(place: Place, row: dict[str, Any]) -> Part:
    at = place.item.at if place.item else None
    if row["noun"] == "transition":
        given = {key: Setting(item.inline(), None) for key, item in place.entries.items() if key != "do"}
        return Part("transition", "transition", "", at, given, role="transition")
    settings = {text: Setting(text, None, is_modifier=True, is_bare=True) for text in row["modifiers"]}
    settings["details"] = Setting(row["details"], None, is_bare=True)
    role = "state" if row["style"] == "state" else "child"
    return Part(row["style"], row["kind"] or row["noun"], row["title"], at, settings, role=role)


def compact_svg(rows: list[dict[str, Any]]) -> str:
    """The rows of an outline from left to right. The one at index N is the element `partN`."""
    labels = list(map(_label, rows))
    widths = [round(len(label) * _LETTER) + 14 for label in labels]
    columns = [0] * (1 + max(row["depth"] for row in rows))
    children: list[list[int]] = [[] for _ in rows]
    above: list[int] = []
    for index, row in enumerate(rows):
        columns[row["depth"]] = max(columns[row["depth"]], widths[index])
        del above[row["depth"] :]
        if above:
            children[above[-1]].append(index)
        above.append(index)
    lefts = [4 + sum(columns[:depth]) + _GAP * depth for depth in range(len(columns))]
    leaves = [index for index, own in enumerate(children) if not own]
    middles = {index: _PITCH * (count + 0.5) for count, index in enumerate(leaves)}
    lines = []
    boxes = []
    for index, row in reversed(list(enumerate(rows))):
        left = lefts[row["depth"]]
        if own := children[index]:
            middles[index] = (middles[own[0]] + middles[own[-1]]) / 2
            stem = lefts[row["depth"] + 1] - _GAP / 2
            lines.append(f"M{left + widths[index]} {middles[index]}H{stem}M{stem} {middles[own[0]]}V{middles[own[-1]]}")
            lines += (f"M{stem} {middles[child]}h{_GAP / 2}" for child in own)
        fill, line = STYLES[row["style"]].colours
        boxes.append(
            f'<g id="part{index}" transform="translate({left} {middles[index] - _HEIGHT / 2})">'
            f'<rect width="{widths[index]}" height="{_HEIGHT}" rx="{2 if own else 7}" fill="{fill}" stroke="{line}"/>'
            f'<text x="7" y="14">{html.escape(labels[index])}</text></g>'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {lefts[-1] + columns[-1] + 4} {_PITCH * len(leaves)}" '
        f'font-family="Consolas, DejaVu Sans Mono, monospace" font-size="11" fill="{INK}">'
        f'<path d="{"".join(lines)}" fill="none" stroke="#8791a0"/>{"".join(reversed(boxes))}</svg>'
    )


def _label(row: dict[str, Any]) -> str:
    words = (row["title"], row["kind"] or row["tag"], row["details"], *row["modifiers"])
    text = escaped(" ".join(filter(None, words)))
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
