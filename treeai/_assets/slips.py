"""Plain words for YAML's syntax errors."""

from __future__ import annotations

import json
import re
from typing import Any

_IN_BRACES = re.compile(r"[{,]\s*[\w.]+:\s+(?=[^\s{])")
_BLOCK_ENTRY = re.compile(r"""\s*(?:-\s+)*[\w.]+:\s+(?P<value>[^\s{].*?)\s*(?:\s#.*)?""")
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\"""")
_KEY = re.compile(r"[\w.]+:(\s|$)")
_LONGEST_LINE = 10_000


class Slip(Exception):
    """A syntax error, at a line and column that count from 0. `repaired` is the line as it was surely meant."""

    def __init__(self, message: str, line: int, column: int, repaired: str | None = None) -> None:
        super().__init__(message)
        self.line, self.column, self.repaired = line, column, repaired


def explain_syntax_error(error: Any, lines: list[str], start: int) -> Slip:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or str(error)
    line, column = (min(mark.line + start, len(lines) - 1), mark.column) if mark else (start, 0)
    context, opened = getattr(error, "context", None) or "", getattr(error, "context_mark", None)
    text = lines[line][:_LONGEST_LINE]
    margin = text[: len(text) - len(text.lstrip())]
    if "\t" in margin:
        return Slip("a tab is used as indentation. YAML needs spaces", line, margin.index("\t"))
    if margin.strip(" "):
        return Slip("a non-breaking space is used as indentation. YAML needs plain spaces", line, 0)
    if slip := _unquoted(text, line, column) if len(lines[line]) <= _LONGEST_LINE else None:
        return slip
    if opened and "quoted scalar" in context and "escape" not in problem:
        return Slip("this quote is never closed", opened.line + start, opened.column)
    if "escape" in problem:
        return Slip("a backslash in double quotes starts an escape. Use single quotes instead", line, column)
    if opened and "flow" in context:
        bracket = "{" if "mapping" in context else "["
        message = (
            f"this '{bracket}' is not closed, or a ',' is missing inside it (the parser stopped on line {line + 1})"
        )
        return Slip(message, opened.line + start, opened.column)
    if opened and "simple key" in context:
        return Slip("this line has no ':' and no '-'. Is one of them missing?", opened.line + start, opened.column)
    return _misplaced(problem, lines, line, column)


def _misplaced(problem: str, lines: list[str], line: int, column: int) -> Slip:
    text = lines[line].strip()
    if "'-' indicator" in problem or "<block end>" in problem or "expected key" in problem:
        if not text.startswith("-") and _follows_a_list_item(lines, line):
            return Slip("a '-' is missing before this list item, or its indentation is wrong", line, column)
        return Slip("wrong indentation: this line does not line up with those above it", line, column)
    if "mapping values are not allowed" in problem:
        above = next((other.strip() for other in reversed(lines[:line]) if other.strip()), "")
        if not _KEY.search(above):
            message = f"'{above[:40]}' needs a ':' after its name before it can have keys, or a '-' is missing here"
            return Slip(message, line, column)
        return Slip("wrong indentation: this key is indented further than the one above it", line, column)
    if "cannot start any token" in problem:
        return Slip("a value that starts with this character must be in quotes", line, column)
    return Slip(f"this is not valid YAML: {problem}", line, column)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _follows_a_list_item(lines: list[str], line: int) -> bool:
    above = (text for text in reversed(lines[:line]) if text.strip() and not text.lstrip().startswith("#"))
    sibling = next((text for text in above if _indent(text) <= _indent(lines[line])), "")
    return _indent(sibling) == _indent(lines[line]) and sibling.lstrip().startswith("-")


def _unquoted(text: str, line: int, column: int) -> Slip | None:
    in_braces = (unquoted_in_braces(text, line, key.end()) for key in _IN_BRACES.finditer(text) if key.end() <= column)
    if "{" in text and (slip := next(filter(None, in_braces), None)):
        return slip
    entry = _BLOCK_ENTRY.fullmatch(text)
    if entry is None or column < entry.start("value") or not _is_balanced(entry["value"]):
        return None
    value = entry["value"]
    if _KEY.match(value):
        return Slip("one line cannot hold a key inside a key. Start a new line, or use braces", line, column)
    if value[0] == "[" and value[-1] == "]":
        return None
    cause = f"starts with {value[0]}" if value[0] in "'\"[*&%@`|>" else "has a colon in it"
    return _quote(f"YAML misreads a value that {cause}", text, line, *entry.span("value"))


def unquoted_in_braces(text: str, line: int, start: int) -> Slip | None:
    """The slip, if the value at `start` has a comma, a colon or a bracket that YAML takes for its own."""
    end = _end_of_value(text, start)
    value = text[start:end].rstrip() if end else ""
    if not value or _QUOTED.fullmatch(value) or (value[0] == "[" and value[-1] == "]"):
        return None
    if re.search(r"\s[\w.]+:\s", _QUOTED.sub("", value)):
        return Slip("a ',' is missing between two keys", line, start)
    marks = (("[", "bracket"), ("]", "bracket"), (",", "comma"), (":", "colon"), ("?", "question mark"))
    name = "quote" if value[0] in "'\"" else next((name for mark, name in marks if mark in value), None)
    if name is None:
        return None
    return _quote(
        f"inside braces, YAML takes the {name} in this value for its own", text, line, start, start + len(value)
    )


def _quote(cause: str, text: str, line: int, start: int, end: int) -> Slip:
    quoted = json.dumps(text[start:end], ensure_ascii=False)
    return Slip(f"{cause}. Put it in quotes: {quoted}", line, start, text[:start] + quoted + text[end:])


def _masked(text: str) -> str:
    return _QUOTED.sub(lambda string: "x" * len(string[0]), text)


def _is_balanced(value: str) -> bool:
    bare = _masked(value)
    return all(bare.count(a) == bare.count(b) for a, b in ("()", "[]", "{}")) and bare[0] not in "'\""


def _end_of_value(text: str, start: int) -> int | None:
    depth = 0
    for offset, char in enumerate(_masked(text[start : start + _LONGEST_LINE])):
        if depth == 0 and char in ",}":
            return start + offset
        depth += (char in "([") - (char in ")]")
    return None
