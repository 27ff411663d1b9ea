"""Completing diagnostics with the lines that they point at."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache

from treeai._core.diagnostics import Diagnostic, Location

INVISIBLE = "\u00a0\u202f\u3000\u200b\u2060\ufeff"  # the last three have no width
_BLOCK_HEADER = re.compile(r"(?::|^) +([>|])[-+\d]* *(#.*)?$")


class _AboutInvisible(Diagnostic):
    """An error that names an invisible character itself, and so needs no remark on it."""


def error_at(at: Location, message: str, about_invisible: bool = False) -> Diagnostic:
    return (_AboutInvisible if about_invisible else Diagnostic)("error", message, at)


def with_source_lines(diagnostics: Iterable[Diagnostic], texts: Mapping[str, str]) -> tuple[Diagnostic, ...]:
    """The diagnostics as users see them. `texts` are the normalized files, by name."""
    lines_of = cache(lambda file: texts[file].split("\n") if file in texts else [])
    remark = cache(_invisible_in)

    def completed(diagnostic: Diagnostic) -> Diagnostic:
        at = diagnostic.location
        message = diagnostic.message
        line = ""
        if at and 0 < at.line <= len(lines := lines_of(at.file)):
            at = _unfolded(at, lines)
            line = lines[at.line - 1]
        if diagnostic.severity == "error" and remark(line) and not isinstance(diagnostic, _AboutInvisible):
            message = f"{_sentence(message)} This line has {remark(line)}: retype it"
        return Diagnostic(diagnostic.severity, message, at, line, code=diagnostic.code)

    return tuple(map(completed, diagnostics))


def _sentence(words: str) -> str:
    return words if words.endswith("?") else f"{words}."


def _invisible_in(line: str) -> str:
    """A remark on a character that looks like a space or like nothing, if the line has one."""
    found = None if line.isascii() else re.search(f"[{INVISIBLE}]", line)
    if found is None:
        return ""
    what = "a non-breaking space" if found[0].isspace() else "an invisible character"
    return f"{what} (U+{ord(found[0]):04X}) in column {found.start() + 1}"


def _unfolded(at: Location, lines: list[str]) -> Location:
    """Find the real line and column of a place in a multi-line value, whose column runs past its first line."""
    line = at.line
    column = at.column
    text = lines[line - 1]
    header = _BLOCK_HEADER.search(text[:200])
    width = header.end(1) if header else len(text.rstrip()) + 1
    while column > width and line < len(lines):
        text = lines[line]
        line += 1
        if text.strip():
            column += len(text) - len(text.lstrip()) - width
            width = len(text.rstrip()) + 1
    return at._replace(line=line, column=column)
