"""Reading the capabilities that a client has announced."""

from __future__ import annotations

from typing import Any, TypeVar

from pygls.lsp.server import LanguageServer

Kind = TypeVar("Kind", bound=int)

_FIRST_KINDS = range(1, 19)  # of symbols and of completions: those that every client knows


def offered(server: LanguageServer, capability: str) -> Any:
    """A capability, as in `text_document.rename.prepare_support`, or None."""
    found: Any = server.client_capabilities
    for name in capability.split("."):
        found = getattr(found, name) if found else None
    return found


def known_kind(server: LanguageServer, capability: str, kind: Kind, otherwise: Kind) -> Kind:
    """A kind of symbol or completion, if it is among those that the client lists under that capability."""
    return kind if kind in (offered(server, f"{capability}.value_set") or _FIRST_KINDS) else otherwise
