"""Refusing a change to an asset's structure that would break something else, or give a name another meaning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from treeai._core.errors import Diagnostic, Location
from treeai._core.names import some
from treeai._studio.editor.snapshot import Snapshot
from treeai._yaml.edits.paths import Address
from treeai._yaml.edits.refusal import Refused

Uses = dict[tuple[str, Address], list[str]]


def own_errors(snapshot: Snapshot, file: str, document: object) -> list[Diagnostic]:
    problems = snapshot.outline(file, document).problems.values()
    return [diagnostic for own in problems for _, diagnostic in own if diagnostic.severity == "error"]


def all_errors(snapshot: Snapshot) -> list[Diagnostic]:
    return [diagnostic for diagnostic in snapshot.analysis.diagnostics if diagnostic.severity == "error"]


def refuse_new_errors(
    known: list[Diagnostic], trial: Snapshot, file: str, cause: str, unfinished: Address | None = None
) -> None:
    """Raise `Refused` for an error that is not `known`, unless it is in the row that the user has yet to finish."""
    allowed = trial.outline(file, unfinished[0]).problems.get(unfinished, ()) if unfinished else ()
    expected = Counter(diagnostic.message for diagnostic in (*known, *(one for _, one in allowed)))
    for error in all_errors(trial):
        expected[error.message] -= 1
        if expected[error.message] < 0:
            raise Refused(f"{cause} would cause an error: {error.message}")


def uses_in(snapshot: Snapshot, file: str, document: object) -> Uses:
    """Where each state and key of an asset is used, by its name and the path of the row that declares it."""
    outline = snapshot.outline(file, document)
    files = snapshot.analysis.all_files
    source = files[file]
    assert outline.top.item
    whole = source.span(outline.top.item)
    uses: Uses = {}
    for span, symbol in snapshot.analysis.index.references:
        declared = symbol.name_span
        if symbol.parent and declared and declared.file == file and whole.start <= declared.start < whole.end:
            line = source.line_of(declared.start)
            row = outline.row_at(Location(file, line, declared.start - source.offset(Location(file, line, 1)) + 1))
            uses.setdefault((symbol.name, row.path), []).append(f"{span.file}:{files[span.file].line_of(span.start)}")
    return uses


def refuse_new_meanings(before: Uses, after: Uses, new_path: Callable[[Address], Address]) -> None:
    """Raise `Refused` unless each state and key is used as often as it was."""
    moved = {(name, new_path(path)): places for (name, path), places in before.items()}
    for name, path in {**moved, **after}:
        places = [uses.get((name, path), []) for uses in (moved, after)]
        if len(places[0]) != len(places[1]):
            raise Refused(f"this move would change what '{name}' means. It is used at {some(places[0] or places[1])}")
