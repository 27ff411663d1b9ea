"""Sending diagnostics as they change, and their quick fixes."""

from __future__ import annotations

from pathlib import Path

from lsprotocol import types

from treeai._core.diagnostics import Diagnostic
from treeai._editing.fixes import fixes_for
from treeai._language.yaml.files import real
from treeai._tools.lsp.abilities import offered
from treeai._tools.lsp.projects import Problem
from treeai._tools.lsp.session import Document, Session
from treeai._tools.lsp.uris import path_of

ACTION_LITERALS = "text_document.code_action.code_action_literal_support"
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class Publisher:
    """Remembers the diagnostics that the client has, and sends only those that changed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sent: dict[str, list[types.Diagnostic]] = {}
        self._announced: set[Diagnostic] = set()

    def publish(self, touched: set[str]) -> None:
        """Send what has changed, and the diagnostics of the `touched` documents in any case."""
        session = self._session
        projects = session.projects()
        found: dict[Path, dict[Diagnostic, Problem]] = {}  # one project may list the files of another
        for project in projects:
            for path, problems in project.diagnostics().items():
                found.setdefault(path, {}).update({problem.diagnostic: problem for problem in problems})
        now = {}
        versions: dict[str, int | None] = {}
        for path in dict.fromkeys([*found, *map(real, filter(None, map(path_of, touched)))]):
            opened = {document.uri: document.version for document in session.opened(path)}
            versions |= opened if offered(session.server, "text_document.publish_diagnostics.version_support") else {}
            for uri in opened or [session.uri(path)]:
                now[uri] = [_diagnostic(session, one) for one in found.get(path, {}).values()]
        # A file's URI can change when it is opened, and a client may take both for one. So the old is cleared first.
        for uri in [*sorted({*self._sent, *touched} - now.keys()), *now]:
            if uri in touched or now.get(uri, []) != self._sent.get(uri, []):
                params = types.PublishDiagnosticsParams(uri, now.get(uri, []), versions.get(uri))
                session.server.text_document_publish_diagnostics(params)
        self._sent = now
        # The project file is seldom open, and a plugin that fails explains many errors elsewhere.
        errors = [error for project in projects for error in project.errors]
        for error in (error for error in errors if error not in self._announced):
            message = f"treeai: {error.location or 'error'}: {error.message}"
            session.server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
        self._announced = set(errors)


def quick_fixes(document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    """The fixes for the diagnostics that the range touches."""
    if not offered(document.session.server, ACTION_LITERALS):
        return []
    positions = document.positions
    start = positions.offset(params.range.start)
    end = positions.offset(params.range.end)
    actions = []
    for problem in document.project.diagnostics().get(document.path, []):
        diagnostic = _diagnostic(document.session, problem)
        is_asked = any(given.range == diagnostic.range for given in params.context.diagnostics)
        if problem.file.text == document.text and (
            is_asked or (problem.span.start <= end and start <= problem.span.end)
        ):
            for fix in fixes_for(problem.diagnostic, problem.span, problem.file):
                change = types.TextEdit(positions.range(fix.span.start, fix.span.end), fix.text)
                edit = types.WorkspaceEdit({params.text_document.uri: [change]})
                actions.append(types.CodeAction(fix.title, types.CodeActionKind.QuickFix, [diagnostic], edit=edit))
    return actions


def _diagnostic(session: Session, problem: Problem) -> types.Diagnostic:
    found = problem.diagnostic
    where = session.positions(problem.file.text).range(problem.span.start, problem.span.end)
    return types.Diagnostic(where, found.message, _SEVERITIES[found.severity], found.code, source="treeai")
