"""The `# treeai: ignore[code]` comments of a file, each of which silences warnings on its own line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from treeai._core.diagnostics import Code, Diagnostic, Ignore, Location, closest, warning
from treeai._language.yaml.builder import events_in

_COMMENT = re.compile(r"(?<!\S)#[ \t]*treeai:[ \t]*ignore\b(?:[ \t]*\[(?P<codes>[^\[\]\n]*)\])?")
_CODE = re.compile(r"[^,\s]+")
_BLANK = re.compile(r"\s*")
_CODES = frozenset(code.value for code in Code)
_MOST_GUESSES = 20  # in a file, since each takes a search


class Ignores(NamedTuple):
    """What a file's comments silence, and the warnings about those comments that silence nothing."""

    ignored: set[Ignore]
    diagnostics: list[Diagnostic]


def ignores_in(text: str, file: str) -> Ignores:
    """Read the comments of a normalized text."""
    found = Ignores(set(), [])
    for line, comment in _comments(text):
        at = Location(file, line, comment.start() + 1)
        codes = list(_CODE.finditer(comment.string, *comment.span("codes"))) if comment["codes"] else []
        if not codes:
            message = "this silences nothing. Name the warning's code, as in '# treeai: ignore[unused-key]'"
            found.diagnostics.append(warning(Code.BAD_IGNORE, message, at))
        elif _BLANK.fullmatch(comment.string, 0, comment.start()):
            message = "this silences nothing. Put it at the end of the line that the warning names"
            found.diagnostics.append(warning(Code.BAD_IGNORE, message, at))
        for code in codes:
            if code[0] in _CODES:
                found.ignored.add(Ignore(file, line, code[0]))
                continue
            match = closest(code[0], sorted(_CODES)) if len(found.diagnostics) < _MOST_GUESSES else None
            advice = f"Did you mean '{match}'?" if match else "A warning ends with its code, in brackets"
            message = f"no warning has the code '{code[0]}'. {advice}"
            found.diagnostics.append(warning(Code.BAD_IGNORE, message, at._replace(column=code.start() + 1)))
    return found


def _comments(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each comment with the number of its line, leaving out what only looks like one inside a value."""
    if "treeai:" not in text or not _COMMENT.search(text):
        return
    lines = text.split("\n")
    value_ends: dict[int, int] = {}  # for each line of such a value, the column at which the value stops
    with suppress(yaml.YAMLError):
        for event in events_in(text):
            if getattr(event, "style", None) and _COMMENT.search(f" {event.value}"):
                end = event.end_mark
                value_ends |= {index: len(lines[index]) for index in range(event.start_mark.line, end.line)}
                value_ends[end.line] = end.column
    for index, line in enumerate(lines):
        if "treeai:" in line:
            yield from ((index + 1, comment) for comment in _COMMENT.finditer(line, value_ends.get(index, 0)))
