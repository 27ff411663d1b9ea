"""The server: which request goes where, and when diagnostics are sent."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from treeai._core.version import __version__
from treeai._tools.lsp import navigation, renaming, writing
from treeai._tools.lsp.abilities import offered
from treeai._tools.lsp.diagnostics import ACTION_LITERALS, Publisher, quick_fixes
from treeai._tools.lsp.session import Document, Session

_PAUSE = 0.02  # seconds after a keystroke, so that those that have queued up are checked together
_POLL = 1.0  # seconds between looks at the disk. Not every client reports changes there

_REQUESTS: dict[str, tuple[Callable[[Document, Any], Any], Any]] = {
    types.TEXT_DOCUMENT_COMPLETION: (writing.completion, writing.COMPLETION),
    types.TEXT_DOCUMENT_HOVER: (writing.hover, None),
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: (writing.semantic_tokens, writing.LEGEND),
    types.TEXT_DOCUMENT_DEFINITION: (navigation.definition, None),
    types.TEXT_DOCUMENT_REFERENCES: (navigation.references, None),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (navigation.document_symbols, None),
    types.TEXT_DOCUMENT_PREPARE_RENAME: (renaming.prepare_rename, None),
    types.TEXT_DOCUMENT_RENAME: (renaming.rename, None),
}
_CHANGES = (
    types.INITIALIZED,
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
)


def make_server(assets: Sequence[Path] = (), plugins: Sequence[str] = ()) -> LanguageServer:
    """A server for one client. Every project gets the `assets` and `plugins` beside its own."""
    # Whole texts, since pygls would misplace a change that comes after a form feed or a line separator.
    server = LanguageServer("treeai", __version__, types.TextDocumentSyncKind.Full)
    session = Session(server, assets, plugins)
    schedule = _Schedule(session)
    for method, (answer, options) in _REQUESTS.items():
        server.feature(method, options)(_about_a_document(session, answer))
    server.feature(types.WORKSPACE_SYMBOL)(lambda params: navigation.workspace_symbols(session, params))
    for method in _CHANGES:
        server.feature(method)(lambda params: schedule.note(params))

    @server.feature(types.INITIALIZE)
    def offer_fixes(params: types.InitializeParams) -> None:
        options = types.CodeActionOptions([types.CodeActionKind.QuickFix]) if offered(server, ACTION_LITERALS) else None
        server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(_about_a_document(session, quick_fixes))

    return server


def serve(server: LanguageServer, incoming: BinaryIO, outgoing: BinaryIO) -> int:
    """Answer a client until it leaves, and give the exit status: 1 if it said `exit` without `shutdown`."""
    heard = set[str]()
    server.feature(types.SHUTDOWN)(lambda *_: heard.add(types.SHUTDOWN))
    server.feature(types.EXIT)(lambda *_: heard.add(types.EXIT))
    server.start_io(incoming, outgoing)
    return int(heard == {types.EXIT})


def _about_a_document(session: Session, answer: Callable[[Document, Any], Any]) -> Callable[[Any], Any]:
    def handle(params: Any) -> Any:
        with session.document(params.text_document.uri) as document:
            return answer(document, params) if document else None

    return handle


class _Schedule:
    """Publishes diagnostics soon after each change that the client reports, and also at intervals."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._publisher = Publisher(session)
        self._touched: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None

    def note(self, params: Any) -> None:
        if document := getattr(params, "text_document", None):
            self._touched.add(document.uri)
            self._session.latest_uri = document.uri
        self._run_after(_PAUSE)

    def _run_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._run)

    def _run(self) -> None:
        touched = self._touched
        self._touched = set()
        try:
            self._publisher.publish(touched)
        finally:
            self._run_after(_POLL)
