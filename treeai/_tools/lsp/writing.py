"""Help while writing: completion, hover and the colours of expressions."""

from __future__ import annotations

from typing import get_args

from lsprotocol import types

from treeai._editing import tokens
from treeai._editing.completion import Option
from treeai._tools.lsp.abilities import known_kind
from treeai._tools.lsp.navigation import symbol_at
from treeai._tools.lsp.session import Document

LEGEND = types.SemanticTokensLegend(list(get_args(tokens.Kind)), [])
COMPLETION = types.CompletionOptions(trigger_characters=[".", "=", "{", "[", "/", "'", '"'])

_KINDS = {
    name: kind
    for kind, names in {
        types.CompletionItemKind.Field: "field",
        types.CompletionItemKind.EnumMember: "word",
        types.CompletionItemKind.Keyword: "node name",
        types.CompletionItemKind.Function: "function",
        types.CompletionItemKind.Variable: "key shared",
        types.CompletionItemKind.Property: "property",
        types.CompletionItemKind.Event: "event",
        types.CompletionItemKind.Constant: "tag team actor",
        types.CompletionItemKind.Struct: "state",
        types.CompletionItemKind.Class: "task control source filter resolver allocator game",
    }.items()
    for name in names.split()
}


def completion(document: Document, params: types.CompletionParams) -> types.CompletionList:
    offset = document.positions.offset(params.position)
    start, end, options = document.completer.at(document.name, document.text, offset)
    replaced = document.positions.range(start, offset)
    colon = "" if document.text.startswith(":", end) else ": "
    items = [
        types.CompletionItem(
            option.name,
            kind=_kind(option, document),
            detail=option.summary,
            documentation=option.help or None,
            text_edit=types.TextEdit(replaced, option.name + (colon if option.is_key and offset == end else "")),
        )
        for option in options
    ]
    return types.CompletionList(False, items)


def _kind(option: Option, document: Document) -> types.CompletionItemKind:
    kind = _KINDS.get(option.kind, types.CompletionItemKind.Module)
    capability = "text_document.completion.completion_item_kind"
    return known_kind(document.session.server, capability, kind, types.CompletionItemKind.Value)


def hover(document: Document, params: types.HoverParams) -> types.Hover | None:
    offset = document.positions.offset(params.position)
    if named := document.completer.named_at(document.name, document.text, offset):
        return _hover(named.option, document.positions.range(named.start, named.end))
    if found := symbol_at(document, offset):
        option = document.completer.about(found.symbol)
        return _hover(option, document.positions.range(found.span.start, found.span.end))
    return None


def _hover(option: Option, where: types.Range) -> types.Hover:
    # Not Markdown, in which a description could be a link or a picture.
    text = f"{option.summary}\n\n{option.help}".strip()
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text), where)


def semantic_tokens(document: Document, params: types.SemanticTokensParams) -> types.SemanticTokens:
    data: list[int] = []
    last = types.Position(0, 0)
    for span, kind in tokens.tokens_in(document.analysis, document.name) if document.is_asset else ():
        where = document.positions.range(span.start, span.end)
        start = where.start
        if start.line == where.end.line:  # few clients take a token of several lines
            column = start.character - (last.character if start.line == last.line else 0)
            data += (
                start.line - last.line,
                column,
                where.end.character - start.character,
                LEGEND.token_types.index(kind),
                0,
            )
            last = start
    return types.SemanticTokens(data)
