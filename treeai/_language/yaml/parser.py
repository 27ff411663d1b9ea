"""Parsing a file of YAML into located items, and reading on after its mistakes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from treeai._core.diagnostics import Diagnostic
from treeai._language.yaml.builder import Builder
from treeai._language.yaml.diagnostics import error_at
from treeai._language.yaml.items import Item
from treeai._language.yaml.outline import Ends, OutlineBuilder, salvage
from treeai._language.yaml.repairs import Lines

_MOST_REPAIRS = 50
_MOST_REREAD = 2**21  # characters: each repair reads its document again
_SEPARATOR = re.compile(r"---(\s|$)")
_HEADER = re.compile(r"""^(\w+) *: *["']?([^\n#"']+)""", re.MULTILINE)
_MOCKS = re.compile(r"^mocks *:.*(?:\n[ \t].*)*", re.MULTILINE)


@dataclass
class ParsedFile:
    """What a file holds.

    Attributes:
        unreadable: The top-level keys and values, and the mocks, of documents with bad syntax.
        salvaged: In an outline, as much of those documents as can be read.
        ends: In an outline, where each item ends.
    """

    documents: list[Item] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    salvaged: list[Item] = field(default_factory=list)
    ends: Ends = field(default_factory=dict)


def parse(text: str, file: str, outline: bool = False) -> ParsedFile:
    """Parse normalized text. After a mistake, read on as if repaired, or with no obvious repair from the next `---`."""
    parsed = ParsedFile()
    lines = Lines(file, text.split("\n"))
    count = len(lines.repaired)
    start = 0
    repairs = 0
    rereads = max(2, min(_MOST_REPAIRS, _MOST_REREAD // (len(text) + 1)))
    while start < count:
        builder = (OutlineBuilder if outline else Builder)(lines, start)
        mistake = builder.build()
        parsed.documents += builder.documents
        parsed.diagnostics += builder.diagnostics
        if isinstance(builder, OutlineBuilder):
            parsed.ends |= builder.ends
        if mistake is None:
            break
        at = lines.place(mistake.line, mistake.column)
        parsed.diagnostics.append(error_at(at, str(mistake), mistake.about_invisible))
        start = builder.document_start
        repairs += 1
        if mistake.repaired is not None and repairs <= rereads:
            lines.repair(mistake.line, mistake.repaired)
            continue
        later = range(max(mistake.line, start + 1), count if repairs <= 2 * _MOST_REPAIRS else 0)
        end = next((line for line in later if _SEPARATOR.match(lines.repaired[line])), count)
        skipped = "\n".join(lines.repaired[start:end])
        parsed.unreadable += [(key, name.strip()) for key, name in _HEADER.findall(skipped)]
        parsed.unreadable += [("mock", name) for mocks in _MOCKS.findall(skipped) for name in re.findall(r"\w+", mocks)]
        if outline:
            documents, ends = salvage(lines.before(end), start, rereads)
            parsed.salvaged += documents
            parsed.ends |= ends
        start = end
    return parsed
