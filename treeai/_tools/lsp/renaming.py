"""Rename. The client makes the changes, so they can be undone there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from treeai._editing import rename as renaming
from treeai._editing.rename_record import record_file, recorded
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.files import normalized
from treeai._tools.lsp.navigation import symbol_at
from treeai._tools.lsp.session import Document


def prepare_rename(document: Document, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    found = symbol_at(document, document.positions.offset(params.position))
    if found is None:
        return None
    with _telling_why():
        renaming.check_renamable(document.analysis, found.symbol)
    return types.PrepareRenamePlaceholder(document.location(found.span).range, found.symbol.name)


def rename(document: Document, params: types.RenameParams) -> types.WorkspaceEdit | None:
    found = symbol_at(document, document.positions.offset(params.position))
    if found is None:
        return None
    with _telling_why():
        _check_project(document)
        result = renaming.rename(document.analysis, found.symbol, params.new_name)
        records = recorded(document.analysis, result, params.new_name, _new_record_file(document))
        for name in result.texts:
            _check_saved(document, name)
    changes: dict[str, list[types.TextEdit]] = {}
    for span, text in result.replacements:
        if span.file not in records:
            where = document.location(span)
            changes.setdefault(where.uri, []).append(types.TextEdit(where.range, text))
    created = []
    for name in records:
        uri = document.session.uri(Path(name))
        old = document.analysis.files[name].text if name in document.analysis.files else ""
        changes[uri] = [types.TextEdit(document.session.positions(old).range(0, len(old)), records[name])]
        created += [] if name in document.analysis.files else [types.CreateFile(uri)]
    for notice in result.notices:
        message = types.ShowMessageParams(types.MessageType.Info, f"treeai: {notice}")
        document.session.server.window_show_message(message)
    if not created:
        return types.WorkspaceEdit(dict(changes))
    edits = [
        types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri), own) for uri, own in changes.items()
    ]
    return types.WorkspaceEdit(document_changes=[*created, *edits])


def _new_record_file(document: Document) -> str | None:
    """Where to start the record of renames, if the client can make a file."""
    workspace = document.session.server.client_capabilities.workspace
    offered = workspace and workspace.workspace_edit
    can_create = (
        offered
        and offered.document_changes
        and types.ResourceOperationKind.Create in (offered.resource_operations or ())
    )
    return record_file(document.project.sources) if can_create else None


def _check_project(document: Document) -> None:
    """Refuse the rename if a plugin or the project file has an error, or if a file cannot be read."""
    for _, error in document.project.errors_of_files():
        raise Refused(
            f"an error can hide a use of the name, so correct this one first: {error.location}: {error.message}"
        )


def _check_saved(document: Document, name: str) -> None:
    """Refuse to change a project file that differs from the one on the disk, which is the one that was read."""
    opened = document.session.open_text(Path(name))
    if opened is not None and normalized(opened) != normalized(document.analysis.all_files[name].text):
        raise Refused(f"this changes {name} too, so save that first")


@contextmanager
def _telling_why() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed.value) from None
