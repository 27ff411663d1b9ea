"""Quick fixes: the suggestion that a diagnostic makes, as an edit, and the comment that silences a warning."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from treeai._assets.assets import KINDS
from treeai._core.diagnostics import Diagnostic, Ignore, normal
from treeai._language.schema.hints import record_of
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.text import YamlText
from treeai._language.yaml.files import normalized
from treeai._language.yaml.ignores import ignores_in
from treeai._language.yaml.parser import parse
from treeai._language.yaml.source import SourceFile, Span

# A message is put together as text on its way up from a value type, so its last sentence is all that carries a guess.
_GUESSES = re.compile(r"(?:Did you mean|is ambiguous\. Write) ((?:'[^']+'(?:, | or )?)+)(?:\?|$)")
_VALUE = re.compile(r"[Ww]rite (=.+|-?[\d.]+(?:ms|s|min)?|false|null|\[[-\d., ]+\])(?:$|, or \d|, without quotes)")
_RESPELLING = re.compile(r"(?:the colon|the dash|and a space): '(.+)'$|^write '(and|or)', not")
_UNDECLARED = re.compile(r"key '(?P<key>\w+)'\. Declare it under '(?P<section>blackboard|shared):'")
_QUOTED = re.compile(r"(?<!\w)'([^']+)'")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_CODES = re.compile(r"#\s*treeai:\s*ignore\s*\[[^\]]*")


class Fix(NamedTuple):
    """A change that answers a diagnostic: `text` in the place of `span`."""

    title: str
    span: Span
    text: str


def fixes_for(diagnostic: Diagnostic, blamed: Span, file: SourceFile) -> list[Fix]:
    """The fixes of a diagnostic, the likeliest first. `blamed` is its span, from the analysis."""
    fixes = []
    if guesses := _GUESSES.search(diagnostic.message):
        for guess in _QUOTED.findall(guesses[1]):
            mistake = _mistake(diagnostic.message[: guesses.start()], blamed, file, guess)
            fixes += [Fix(f"Change to '{guess}'", mistake, guess)] if mistake else []
    elif respelling := _RESPELLING.search(diagnostic.message):
        right = respelling[1] or respelling[2]
        mistake = _mistake(diagnostic.message, blamed, file, "")
        fixes += [Fix(f"Change to '{right}'", mistake, right)] if mistake else []
    elif undeclared := _UNDECLARED.search(diagnostic.message):
        fixes += _declaring(undeclared["key"], undeclared["section"], blamed, file)
    elif value := _VALUE.search(diagnostic.message):
        is_whole = file.text[blamed.end : blamed.end + 1] != "," or not file.text[blamed.end + 1 :][:1].isdigit()
        mistake = blamed if is_whole else _mistake(diagnostic.message, blamed, file, "")
        fixes += [Fix(f"Change to {value[1]}", mistake, value[1])] if mistake and mistake.start < mistake.end else []
    return [*fixes, *_silencing(diagnostic, file)]


def _mistake(message: str, blamed: Span, file: SourceFile, guess: str) -> Span | None:
    """Find the text that a suggestion replaces: the first word quoted in the message, at or after the error."""
    line = _REST_OF_LINE.match(file.text, blamed.start)
    rest = file.text[blamed.start : max(blamed.end, line.end() if line else 0)]
    owner, dot, _ = guess.partition(".")
    words = _QUOTED.findall(message)
    if dot and (attribute := re.match(rf"{re.escape(owner)}\.\w+", rest)) and not any("." in word for word in words):
        return Span(file.name, blamed.start, blamed.start + attribute.end())
    if normal(file.text[blamed.start : blamed.end]) in words:
        return blamed
    found = [match for word in words if (match := re.search(rf"(?<!\w){re.escape(word)}(?!\w)", rest))]
    first = min(found, key=lambda match: (match.start(), -match.end()), default=None)
    if first is None:
        return blamed if file.text[blamed.start : blamed.end] == "=" else None
    return Span(file.name, blamed.start + first.start(), blamed.start + first.end())


def _declaring(key: str, section: str, blamed: Span, file: SourceFile) -> list[Fix]:
    """Offer a fix that declares the key in the asset that uses it, if that kind of asset has such a section."""
    above = [document for document in file.outline.documents if file.offset(document.at) <= blamed.start]
    cls = next((cls for kind, cls in KINDS.items() if above and above[-1].get(kind)), None)
    if cls is None or section not in record_of(cls).fields.by_key:
        return []
    order = [cls.kind, "description", "blackboard", "shared", *above[-1].value]
    try:
        if above[-1].get(section):
            after = YamlText(file.text).set((len(above) - 1, section, key), None).text
        else:
            after = YamlText(file.text).add_key((len(above) - 1, section), {key: None}, list(dict.fromkeys(order))).text
    except Refused:
        return []
    old = file.text.splitlines(keepends=True)
    new = after.splitlines(keepends=True)
    same = _in_common(old, new)
    ending = _in_common(old[same:][::-1], new[same:][::-1])
    span = Span(file.name, len("".join(old[:same])), len("".join(old[: len(old) - ending])))
    return [Fix(f"Declare '{key}' under '{section}'", span, "".join(new[same : len(new) - ending]))]


def _in_common(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))


def _silencing(diagnostic: Diagnostic, file: SourceFile) -> Iterator[Fix]:
    """The comment for a warning, on a line where it is a comment and not a part of a value."""
    at = diagnostic.location
    if not (diagnostic.code and at and at.line):
        return
    line = _REST_OF_LINE.match(file.text, file.offset(at._replace(column=1)))
    assert line is not None
    if codes := _CODES.search(line[0]):
        end = line.start() + codes.end()
        span = Span(file.name, end, end)
        text = f"{'' if codes[0].endswith('[') else ', '}{diagnostic.code}"
    else:
        span = Span(file.name, line.start() + len(line[0].rstrip()), line.end())
        text = f"  # treeai: ignore[{diagnostic.code}]"
    changed = normalized(file.text[: span.start] + text + file.text[span.end :])
    is_heard = Ignore(file.name, at.line, diagnostic.code) in ignores_in(changed, file.name).ignored
    if is_heard and _content(changed) == _content(normalized(file.text)):
        yield Fix(f"Ignore {diagnostic.code} on this line", span, text)


def _content(text: str) -> list[object]:
    return [document.content() for document in parse(text, "").documents]
