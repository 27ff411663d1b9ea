"""An asset's graph for the page, in which each element knows the row that it stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from treeai._assets.assets import Assets, Library
from treeai._core.errors import Error
from treeai._outline.parts import Part, Setting
from treeai._review.graphs import draw, graph_of
from treeai._review.graphs.formats import MOST_LAID_OUT
from treeai._review.graphs.model import model
from treeai._studio.editor.compact import compact_svg
from treeai._studio.editor.outlines import Outline
from treeai._studio.editor.places import Place
from treeai._studio.editor.snapshot import Snapshot

if TYPE_CHECKING:
    from treeai._review.graphs.model import Graph


_MOST_IN_FULL = 120  # rows of a tree without states


def picture(snapshot: Snapshot, file: str, document: int) -> dict[str, Any]:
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


def _drawn(snapshot: Snapshot, file: str, document: int, graph: Graph) -> dict[str, Any]:
    outline = snapshot.outline(file, document)
    start, *later = (one.at for one in snapshot.documents(file)[document : document + 2])
    elements: dict[str, Any] = {}
    for data in (*graph.nodes.values(), *graph.edges.values()):
        if (at := data["at"]) and at.line:
            data["element"] = f"part{len(elements)}"
            is_own = at.file == file and at >= start and all(at < end for end in later)
            elements[data["element"]] = {"path": outline.row_at(at).path} if is_own else {"location": str(at)}
    return {"svg": draw(graph, "svg").decode(), "elements": elements}


def _assets(snapshot: Snapshot) -> Assets:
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
