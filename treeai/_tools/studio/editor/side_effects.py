"""Refusing a change to an asset's structure that would break something else, or give a name another meaning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from treeai._core.diagnostics import Diagnostic, Location, some
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.edits.splices import Refused
from treeai._tools.studio.editor.project_state import ProjectState

Uses = dict[tuple[str, Address], list[str]]


class SideEffects:
    """What holds of a project before one of its assets is changed, to compare with a trial of the change.

    Attributes:
        own_errors: The asset's errors. If it has any, what its names mean is not known.
    """

    def __init__(self, snapshot: ProjectState, file: str, document: object, with_names: bool = False) -> None:
        problems = snapshot.outline(file, document).problems.values()
        self.own_errors = [found for own in problems for _, found in own if found.severity == "error"]
        self._file = file
        self._document = document
        self._errors = _errors(snapshot)
        self._overridden = _overridden(snapshot)
        self._uses = _uses(snapshot, file, document) if with_names else None

    def refuse_breakage(self, trial: ProjectState, cause: str, unfinished: Address | None = None) -> None:
        """Raise `Refused` for a new error, unless it is in the `unfinished` row, or for a preset that goes astray."""
        allowed = trial.outline(self._file, self._document).problems.get(unfinished or (), ())
        expected = Counter(found.message for found in (*self._errors, *(one for _, one in allowed)))
        for error in _errors(trial):
            expected[error.message] -= 1
            if expected[error.message] < 0:
                raise Refused(f"{cause} would cause an error: {error.message}")
        after = _overridden(trial)
        for path, values in self._overridden.items():
            if values and after.get(path) != values:
                raise Refused(f"a preset sets '{path}', which would then be something else. Change the preset first")

    def refuse_new_meanings(self, trial: ProjectState, new_path: Callable[[Address], Address]) -> None:
        """Raise `Refused` unless each state and key is used as often as it was."""
        if self._uses is None:
            return
        before = {(name, new_path(path)): places for (name, path), places in self._uses.items()}
        after = _uses(trial, self._file, self._document)
        for name, path in before | after:
            was, now = (uses.get((name, path), []) for uses in (before, after))
            if len(was) != len(now):
                raise Refused(f"this move would change what '{name}' means. It is used at {some(was or now)}")


def _errors(snapshot: ProjectState) -> list[Diagnostic]:
    return [found for found in snapshot.analysis.diagnostics if found.severity == "error"]


def _overridden(snapshot: ProjectState) -> dict[str, list[str]]:
    """The values that each path in a preset leads to. Loading does not check those paths."""
    analysis = snapshot.analysis
    overridden = analysis.index.overridden if any(one.get("presets") for one in analysis.documents) else {}
    return {path: [item.text for item in items] for path, items in overridden.items()}


def _uses(snapshot: ProjectState, file: str, document: object) -> Uses:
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
