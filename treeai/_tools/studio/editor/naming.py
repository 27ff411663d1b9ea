"""Giving names to assets, states and keys: a new one, or another with every use of it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from treeai._assets.assets import KINDS
from treeai._assets.index.symbols import Symbol
from treeai._assets.loading.analysis import Analysis
from treeai._core.diagnostics import normal, unknown
from treeai._editing.addresses import described
from treeai._editing.rename import Rename, rename
from treeai._editing.rename_record import record_file, recorded
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.places import Place, kind_of
from treeai._tools.studio.editor.project_state import ProjectState

_FOLDERS = {"behavior_tree": "trees", "state_tree": "trees", "task": "trees", "scenario": "scenarios"}  # or "plans"


def is_name(place: Place) -> bool:
    """Whether a place has a name that other places may use: an asset's, a state's, an actor's or a loop's key."""
    if place.parent is None or place.parent.form.role or place.field is None:
        return False
    if place.parent.is_body and place.parent.parent and (extension := place.parent.parent.extension):
        return place.step in ("id", getattr(extension.traits, "binds", None))
    return place.field.name in ("name", "id")


def check_unused(snapshot: ProjectState, written: Item) -> None:
    """Raise `Refused` if a name is in use. Once it was taken out, its uses could not follow it to a new one."""
    symbol = _symbol(snapshot.analysis, written)
    if symbol and any(used is symbol for _, used in snapshot.analysis.index.references):
        raise Refused(f"'{symbol.name}' is in use, so it cannot be left empty. Type the new name, and its uses follow")


def users(snapshot: ProjectState, asset: Place) -> list[str]:
    """The other assets and files that name an asset."""
    index = snapshot.analysis.index
    name = asset.item.get(kind_of(asset.item)) if asset.item else None
    symbol = _symbol(snapshot.analysis, name) if name else None
    assets = [(one.span, one) for one in index.symbols if one.span and one.parent is None and one.kind != "shared"]
    found = [at.file for at, used in index.unplaced if used is symbol]
    for span in (span for span, used in index.references if used is symbol):
        user = next((one for at, one in assets if at.file == span.file and at.start <= span.start < at.end), None)
        if user is not symbol:
            found.append(described(user) if user else span.file)
    return list(dict.fromkeys(found))


def renamed(snapshot: ProjectState, written: Item, name: str) -> Rename | None:
    """The rename of what a scalar or a key declares.

    None if the name can simply be written, though there are errors: nothing uses it, or the uses can be its twin's.
    """
    analysis = snapshot.analysis.about({written.text.strip(), normal(name)})
    symbol = _symbol(analysis, written)
    if symbol is None:
        return None
    index = analysis.index
    is_used = any(used is symbol for _, used in (*index.references, *index.unplaced))
    has_errors = any(one.severity == "error" for one in analysis.diagnostics)
    alike = (other for other in index.symbols if other is not symbol and other.name == symbol.name)
    is_copy = any(other.kind == symbol.kind and other.parent is symbol.parent for other in alike)
    inherited = (
        other.name
        for other in index.symbols
        if other.base and not other.name_span and other.kind == symbol.kind and other.parent is symbol.parent
    )
    if not (is_used or symbol.base) and normal(name) in inherited:
        return None  # so it comes to change its base's state or key of that name
    if has_errors and (is_copy or not is_used):
        return None
    result = rename(analysis, symbol, name)
    if outside := [file for file in result.texts if file not in snapshot.files.by_name]:
        raise Refused(f"{outside[0]} uses this name, and the studio changes only assets. Use 'treeai rename'")
    records = recorded(analysis, result, name, record_file(snapshot.files.sources))
    return replace(result, texts=result.texts | records)


def _symbol(analysis: Analysis, written: Item) -> Symbol | None:
    """The symbol that is declared by a scalar. Each tree that shares a key declares it, and only the first has it."""
    span = analysis.files[written.at.file].span(written)
    index = analysis.index
    declared = ((symbol.name_span, symbol) for symbol in index.symbols if symbol.name_span)
    shared = (reference for reference in index.references if reference.symbol.kind == "shared")
    inside = (one for at, one in (*declared, *shared) if at.file == span.file and span.start <= at.start < span.end)
    return next(inside, None)


def is_taken(snapshot: ProjectState, kind: str, name: str) -> bool:
    return (KINDS[kind].family, normal(name)) in {key[1:] for key in snapshot.analysis.linker.places}


def check_new(snapshot: ProjectState, kind: str, name: str) -> None:
    """Raise `Refused` unless a new asset can have this kind and name."""
    if kind not in KINDS:
        raise Refused(unknown("kind of asset", kind, KINDS))
    if not name or not name.isprintable() or name != name.strip() or name.startswith(("=", "\\=")):
        raise Refused("give it a name: words on one line, with no '=' in front")
    if is_taken(snapshot, kind, name):
        raise Refused(f"there is a {KINDS[kind].family.replace('_', ' ')} '{name}' already")


def free_name(snapshot: ProjectState, kind: str, name: str) -> str:
    """The name, numbered if an asset has it."""
    number = 1
    free = name
    while is_taken(snapshot, kind, free):
        number += 1
        free = f"{name}_{number}"
    return free


def usual_place(snapshot: ProjectState, kind: str) -> str:
    """Where a new asset of a kind goes: a folder with a `/` after it, or a file if the project has no folder."""
    files = snapshot.files
    folders = [root for root in files.roots if root.is_dir()]
    peers = (one.at.file for one in snapshot.analysis.documents if kind_of(one) == kind)
    likely: list[Path] = [files.by_name[name].stored.path.parent for name in peers]
    likely += [root for root in folders if root.name == _FOLDERS.get(kind, "plans")]
    if not folders:
        return files.label(files.roots[0]) if files.roots else ""
    return f"{files.label([*likely, *folders][0])}/".removeprefix("./")
