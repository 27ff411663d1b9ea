"""A file's own text, and where in it the things are that the parser found in its normalized form."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from yaml.scanner import Scanner

from treeai._core.diagnostics import Location, normal
from treeai._language.yaml.files import BOM, ESCAPED_PAIR, UNPRINTABLE, joined_pair, normalized
from treeai._language.yaml.items import Item
from treeai._language.yaml.parser import ParsedFile, parse

_LINE_END = re.compile(r"\r\n?|\n")
_WORD = re.compile(r"\w+|\S?")
_END = re.compile(r"[ \t]*(?:[\r\n,\]}]|:\s|\Z)|[ \t]+#")  # of a plain scalar
# How one character is spelled: outside quotes, and in either kind of them.
_UNQUOTED = re.compile(rf"{ESCAPED_PAIR.pattern}|.", re.DOTALL)
_IN_QUOTES = {
    "'": re.compile(rf"''|{_UNQUOTED.pattern}", re.DOTALL),
    '"': re.compile(rf"{ESCAPED_PAIR.pattern}|\\(?:x\w{{2}}|u\w{{4}}|U\w{{8}}|.)|.", re.DOTALL),
}


class Span(NamedTuple):
    """A stretch of a file. `text[start:end]` of the file's own text is the thing as it was typed."""

    file: str
    start: int
    end: int


class _Character(NamedTuple):
    """A character as the parser sees it, and the offsets of what spells it."""

    value: str
    start: int
    end: int


class SourceFile:
    """A file's text as it was given. All that spans need is worked out when the first is asked for."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self._columns: dict[int, Sequence[int]] = {}
        self._letters: dict[tuple[Location, str], list[_Character]] = {}

    @cached_property
    def outline(self) -> ParsedFile:
        """The file parsed with the ends of its items, and with what can be read of its broken documents."""
        return parse(normalized(UNPRINTABLE.sub(" ", self.text)), self.name, outline=True)

    def offset(self, at: Location) -> int:
        """Where in the file's own text a location in its normalized text is."""
        if at.line > len(self._lines):
            return len(self.text)
        offsets = self._columns.get(at.line)
        if offsets is None:
            start, end = self._lines[max(at.line, 1) - 1]
            line = self.text[start:end]
            if line.isascii() and "\\u" not in line:
                offsets = range(start, end + 1)
            else:
                offsets = [*(start + one.start for one in _characters(line, _UNQUOTED)), end]
            self._columns[at.line] = offsets
        return offsets[min(max(at.column, 1), len(offsets)) - 1]

    def line_of(self, offset: int) -> int:
        """The number of the line that an offset is on, counted from 1."""
        return max(1, bisect_right(self._lines, offset, key=lambda line: line[0]))

    def span(self, item: Item) -> Span:
        """All of an item, with its quotes and its anchor, and without the comments and blank lines after it."""
        return self._extent(item.at, None if item.is_scalar else type(item.value))

    def span_at(self, at: Location) -> Span:
        """The scalar that starts at a location, or else the word or the character there."""
        span = self._extent(at, None)
        if span.start < span.end or not at.line:
            return span
        word = _WORD.match(self.text, span.start)
        return span._replace(end=word.end() if word else span.end)

    def first_unprintable(self) -> Span | None:
        """The first character that no YAML file may have."""
        found = UNPRINTABLE.search(self.text)
        return Span(self.name, *found.span()) if found else None

    def part(self, at: Location, text: str, start: int, end: int) -> Span | None:
        """Where `text[start:end]` was typed, given the scalar's location and text. None if a repair made it up."""
        origin = self.offset(at)
        piece = text[start:end]
        if piece and piece == piece.strip() and _is_typed_as_is(text, self.text, origin):
            return Span(self.name, origin + start, origin + end)
        # Folding changes only white space, and anchors and headers come first: so count the rest, from the end.
        letters = self._letters_of(at, text)
        wanted = _squeezed(piece)
        last = len(letters) - len(_squeezed(text[end:]))
        found = letters[max(0, last - len(wanted)) : max(0, last)]
        if not found or _spelled(found) != wanted:
            return None
        return Span(self.name, origin + found[0].start, origin + found[-1].end)

    @cached_property
    def _lines(self) -> list[tuple[int, int]]:
        breaks = [found.span() for found in _LINE_END.finditer(self.text)]
        starts = [int(self.text.startswith(BOM)), *(end for _, end in breaks)]
        return list(zip(starts, [*(start for start, _ in breaks), len(self.text)], strict=True))

    def _extent(self, at: Location, collection: type | None) -> Span:
        start = self.offset(at)
        end = self.offset(self.outline.ends.get((at, collection), at))
        while end > start and self.text[end - 1] in " \t\r\n":
            end -= 1
        return Span(self.name, start, max(start, end))

    def _letters_of(self, at: Location, text: str) -> list[_Character]:
        """A scalar's characters without white space and its closing quote, by their offsets from its start."""
        if (at, text) not in self._letters:
            _, start, end = self._extent(at, None)
            typed = self.text[start:end]
            letters = _letters(typed[:-1], _IN_QUOTES[typed[-1]]) if typed.endswith(("'", '"')) else []
            is_quoted = letters and _spelled(letters).endswith(_squeezed(text))
            self._letters[at, text] = letters if is_quoted else _letters(typed, _UNQUOTED)
        return self._letters[at, text]


def _is_typed_as_is(text: str, typed: str, origin: int) -> bool:
    """Whether a scalar has no quotes, anchor, escape or fold, as most have not."""
    return typed.startswith(text, origin) and text[:1] not in "'\"&!|>" and bool(_END.match(typed, origin + len(text)))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _spelled(characters: list[_Character]) -> str:
    return "".join(character.value for character in characters)


def _letters(typed: str, spelling: re.Pattern[str]) -> list[_Character]:
    return [character for character in _characters(typed, spelling) if not character.value.isspace()]


def _characters(typed: str, spelling: re.Pattern[str]) -> list[_Character]:
    """The characters of some text, once its escapes are read and it is in NFC."""
    clusters: list[_Character] = []
    for found in spelling.finditer(typed):
        value = _unescaped(found[0])
        if clusters and not value.isascii() and _attaches(clusters[-1].value, value):
            clusters[-1] = _Character(clusters[-1].value + value, clusters[-1].start, found.end())
        else:
            clusters.append(_Character(value, *found.span()))
    return [_Character(char, start, end) for value, start, end in clusters for char in normal(value)]


def _attaches(before: str, char: str) -> bool:
    """Whether NFC may merge or reorder a character with those before it."""
    is_mark = unicodedata.combining(unicodedata.normalize("NFD", char)[0])
    return bool(is_mark) or normal(before + char) != normal(before) + normal(char)


def _unescaped(spelling: str) -> str:
    if len(spelling) == 1 or spelling == "''":
        return spelling[0]
    if ESCAPED_PAIR.fullmatch(spelling):
        return joined_pair(spelling)
    with suppress(ValueError, OverflowError):
        return chr(int(spelling[2:], 16))
    return Scanner.ESCAPE_REPLACEMENTS.get(spelling[1], "")
