"""The parts of expressions, for colouring. YAML's own colours show an expression as one string."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from treeai._assets.loading.analysis import Analysis
from treeai._editing.trial_reading import Trial
from treeai._language.expressions.names import STRING, WORD
from treeai._language.expressions.scope import CONSTANTS, Scope
from treeai._language.yaml.files import LARGEST
from treeai._language.yaml.source import Span

Kind = Literal["variable", "parameter", "property", "function", "keyword", "number", "string", "operator"]

_TOKEN = re.compile(
    rf"(?P<string>{STRING.pattern})|(?P<number>(?:\d[\w.]*|\.\d\w*))|(?P<operator>[-+*/%<>=!]+)"
    rf"|(?P<dot>\.\s*)?(?P<word>{WORD.pattern})(?=(?P<call>\s*\()?)",
    re.DOTALL,
)


class Token(NamedTuple):
    """A part of an expression. A key is a "variable", and a name that the engine provides is a "parameter"."""

    span: Span
    kind: Kind


def tokens_in(analysis: Analysis, name: str) -> list[Token]:
    """The tokens of one file in order, with those in the readable parts of its broken documents."""
    file = analysis.files[name]
    documents = [*file.outline.documents, *file.outline.salvaged] if len(file.text) <= LARGEST else []
    tokens: dict[int, Token] = {}
    for item, scope, sees in (mention for document in documents for mention in Trial(analysis, document).mentions):
        for start, end, kind in _parts(item.text, scope, sees) if item.at.file == name else ():
            if span := file.part(item.at, item.text, start, end):
                tokens.setdefault(span.start, Token(span, kind))
    return sorted(tokens.values())


def _parts(text: str, scope: Scope, sees: tuple[str, ...]) -> Iterator[tuple[int, int, Kind]]:
    previous = ""
    for token in _TOKEN.finditer(text):
        word = token["word"]
        if not word:
            yield *token.span(), "string" if token["string"] else "number" if token["number"] else "operator"
        elif token["dot"]:
            yield *token.span("word"), "variable" if previous == "shared" else "property"
        elif keyword.iskeyword(word) or word.lower() in CONSTANTS:
            yield *token.span(), "keyword"
        elif token["call"]:
            yield *token.span(), "function"
        elif word == "shared" or scope.provides(scope.aliases.get(word, word), sees):
            yield *token.span(), "parameter"
        elif word in scope.keys:
            yield *token.span(), "variable"
        previous = word
