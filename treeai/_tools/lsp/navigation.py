"""Finding things: definitions, references and symbols."""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import Any

from lsprotocol import types

from treeai._assets.index.symbols import Reference, Symbol
from treeai._core.diagnostics import loose, normal
from treeai._editing.addresses import noun
from treeai._editing.completion.places import word_at
from treeai._language.expressions.expression import Function
from treeai._language.schema.catalog import Extension
from treeai._language.schema.references import Asset
from treeai._tools.lsp.abilities import known_kind, offered
from treeai._tools.lsp.session import Document, Session

_KINDS = {
    "state": types.SymbolKind.Struct,
    "key": types.SymbolKind.Variable,
    "shared": types.SymbolKind.Variable,
    "actor": types.SymbolKind.Object,
    "task": types.SymbolKind.Function,
}


def symbol_at(document: Document, offset: int) -> Reference | None:
    """The use or the declaration of a name that touches an offset."""
    start, end = word_at(document.text, offset)
    if start == end or document.analysis.all_files[document.name].text != document.text:  # an unsaved project file
        return None
    index = document.analysis.index
    declarations = (
        Reference(symbol.name_span, symbol) for symbol in index.symbols if symbol.name_span and not symbol.base
    )
    here = (use for use in (*declarations, *index.references) if use.span.file == document.name)
    return next((use for use in here if use.span.start <= offset <= use.span.end), None)


def definition(document: Document, params: types.DefinitionParams) -> list[types.Location] | None:
    """Where a name is declared. For a task, that is its Python, its `task` asset, or both."""
    offset = document.positions.offset(params.position)
    if found := symbol_at(document, offset):
        extension = found.symbol.extension
        declared = [document.location(found.symbol.name_span)] if found.symbol.name_span else []
    else:
        named = document.completer.named_at(document.name, document.text, offset)
        extension = named.option.extension if named else None
        declared = []
    return [*_code_of(extension, document.session), *declared] or None


def _code_of(extension: Extension | None, session: Session) -> list[types.Location]:
    code: Any = extension.code if extension else None
    if isinstance(code, Asset):  # a command or a policy that is written in Python
        file, line, _ = code.at
    else:
        try:
            code = inspect.unwrap(code.call if isinstance(code, Function) else code)
            file = inspect.getsourcefile(code) or ""
            lines, line = inspect.getsourcelines(code)
        except (TypeError, OSError, SyntaxError):  # it has no source, or that has been broken since it was imported
            return []
        line += next((n for n, text in enumerate(lines) if text.lstrip().startswith(("def ", "class "))), 0)
    start = types.Position(max(line - 1, 0), 0)
    return [types.Location(session.uri(Path(file)), types.Range(start, start))] if Path(file).is_file() else []


def references(document: Document, params: types.ReferenceParams) -> list[types.Location] | None:
    found = symbol_at(document, document.positions.offset(params.position))
    if found is None:
        return None
    declared = [found.symbol.name_span] if found.symbol.name_span and params.context.include_declaration else []
    uses = [use.span for use in document.analysis.index.references if use.symbol is found.symbol]
    return [document.location(span) for span in (*declared, *uses)]


def document_symbols(document: Document, params: types.DocumentSymbolParams) -> list[Any]:
    """The file's assets, each with its keys and states under it, or in one list for a client that takes no tree."""
    session = document.session
    capability = "text_document.document_symbol"
    symbols = document.analysis.index_within([document.name]).symbols if document.is_asset else ()
    below: dict[Symbol | None, list[types.DocumentSymbol]] = {None: []}
    flat = []
    for symbol in symbols:
        if symbol.name and symbol.span and symbol.name_span:
            whole = document.location(symbol.span)
            name = document.location(symbol.name_span).range
            kind = _kind(symbol, session, capability)
            children = below.setdefault(symbol, [])
            entry = types.DocumentSymbol(symbol.name, kind, whole.range, name, noun(symbol.kind), children=children)
            below.get(symbol.parent, below[None]).append(entry)
            container = symbol.parent.name if symbol.parent else None
            flat.append(types.SymbolInformation(whole, symbol.name, kind, container_name=container))
    return below[None] if offered(session.server, f"{capability}.hierarchical_document_symbol_support") else flat


def workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    query = loose(normal(params.query))
    found = []
    for project in session.projects():
        with project.in_use():
            analysis = project.analysis()
            for symbol in analysis.index.symbols if analysis else ():
                letters = iter(loose(symbol.name))
                if analysis and symbol.name and symbol.name_span and all(letter in letters for letter in query):
                    where = session.location(analysis, symbol.name_span)
                    container = symbol.parent.name if symbol.parent else noun(symbol.kind)
                    kind = _kind(symbol, session, "workspace.symbol")
                    found.append(types.SymbolInformation(where, symbol.name, kind, container_name=container))
    return found


def _kind(symbol: Symbol, session: Session, capability: str) -> types.SymbolKind:
    kind = _KINDS.get(symbol.kind, types.SymbolKind.Class)
    return known_kind(session.server, f"{capability}.symbol_kind", kind, types.SymbolKind.Class)
