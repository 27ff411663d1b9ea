"""Giving names to assets, states and keys: a new one, or another with every use of it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from treeai._assets.assets import KINDS
from treeai._assets.symbols import Symbol
from treeai._core.names import normal, unknown
from treeai._editing.rename import Rename, rename
from treeai._editing.rename_record import record_file, recorded
from treeai._studio.editor.places import Place, kind_of
from treeai._studio.editor.snapshot import Snapshot
from treeai._yaml.edits.refusal import Refused
from treeai._yaml.items import Item

_FOLDERS = {"behavior_tree": "trees", "state_tree": "trees", "task": "trees", "scenario": "scenarios"}  # or "plans"


def is_name(place: Place) -> bool:
    """Whether a place has the name of an asset or a state, which other places may use."""
    is_record = place.parent is not None and not place.parent.form.role and not place.parent.is_body
    return is_record and place.field is not None and place.field.name == "name"


def renamed(snapshot: Snapshot, written: Item, name: str) -> Rename | None:
    """The rename of what a scalar or a key declares.

    None if the name can simply be written, though there are errors: nothing uses it, or the uses can be its twin's.
    """
    symbol = _symbol(snapshot, written)
    if symbol is None:
        return None
    index = snapshot.analysis.index
    is_used = any(used is symbol for _, used in (*index.references, *index.unplaced))
    has_errors = any(one.severity == "error" for one in snapshot.analysis.diagnostics)
    alike = (other for other in index.symbols if other is not symbol and other.name == symbol.name)
    is_copy = any(other.kind == symbol.kind and other.parent is symbol.parent for other in alike)
    if has_errors and (is_copy or not is_used):
        return None
    result = rename(snapshot.analysis, symbol, name)
    if outside := [file for file in result.texts if file not in snapshot.files.by_name]:
        raise Refused(f"{outside[0]} uses this name, and the studio changes only assets. Use 'treeai rename'")
    records = recorded(snapshot.analysis, result, name, record_file(snapshot.files.sources))
    return replace(result, texts=result.texts | records)


def _symbol(snapshot: Snapshot, written: Item) -> Symbol | None:
    """The symbol that is declared by a scalar. Each tree that shares a key declares it, and only the first has it."""
    span = snapshot.analysis.files[written.at.file].span(written)
    index = snapshot.analysis.index
    declared = ((symbol.name_span, symbol) for symbol in index.symbols if symbol.name_span)
    shared = (reference for reference in index.references if reference.symbol.kind == "shared")
    inside = (one for at, one in (*declared, *shared) if at.file == span.file and span.start <= at.start < span.end)
    return next(inside, None)


def is_taken(snapshot: Snapshot, kind: str, name: str) -> bool:
    return (KINDS[kind].family, normal(name)) in {key[1:] for key in snapshot.analysis.linker.places}


def check_new(snapshot: Snapshot, kind: str, name: str) -> None:
    """Raise `Refused` unless a new asset can have this kind and name."""
    if kind not in KINDS:
        raise Refused(unknown("kind of asset", kind, KINDS))
    if not name or not name.isprintable() or name != name.strip() or name.startswith(("=", "\\=")):
        raise Refused("give it a name: words on one line, with no '=' in front")
    if is_taken(snapshot, kind, name):
        raise Refused(f"there is a {KINDS[kind].family.replace('_', ' ')} '{name}' already")


def free_name(snapshot: Snapshot, kind: str, name: str) -> str:
    """The name, numbered if an asset has it."""
    number = 1
    free = name
    while is_taken(snapshot, kind, free):
        number += 1
        free = f"{name}_{number}"
    return free


def usual_place(snapshot: Snapshot, kind: str) -> str:
    """Where a new asset of a kind goes: a folder with a `/` after it, or a file if the project has no folder."""
    files = snapshot.files
    folders = [root for root in files.roots if root.is_dir()]
    peers = (one.at.file for one in snapshot.analysis.documents if kind_of(one) == kind)
    likely: list[Path] = [files.by_name[name].stored.path.parent for name in peers]
    likely += [root for root in folders if root.name == _FOLDERS.get(kind, "plans")]
    if not folders:
        return files.label(files.roots[0]) if files.roots else ""
    return f"{files.label([*likely, *folders][0])}/".removeprefix("./")
