"""The splices that add, remove and change whole documents."""

import re

from treeai._language.yaml.edits.layout import Layout
from treeai._language.yaml.edits.nodes import Document
from treeai._language.yaml.edits.pieces import Piece, flow_text
from treeai._language.yaml.edits.splices import Splice

_SEPARATOR = re.compile(r"(?<=\n)\n?---\n\n?")
_BARE_MARKER = re.compile(r"---[ \t]*\n(?:[ \t]*\n)*")
_OPEN_MARKER = re.compile(r"^---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*\Z", re.MULTILINE)
_EDITOR_SETTING = re.compile(r"^# *yaml-language-server:.*\n", re.MULTILINE)


def appending(layout: Layout, last: Document | None, piece: Piece) -> list[Splice]:
    text = layout.text
    newline = "\n" if text and not text.endswith("\n") else ""
    usual = _SEPARATOR.search(text)
    separator = usual[0] if usual else "---\n"
    if _OPEN_MARKER.search(text + newline) or (last is None and not re.search(r"(?m)^[^#\s]", text)):
        separator = ""
    elif text.endswith("\n\n"):
        separator = separator.lstrip()
    return [Splice(len(text), len(text), f"{newline}{separator}{piece.alone()}\n")]


def removing(layout: Layout, document: Document) -> list[Splice]:
    """Remove a document and one `---`. A comment at the top of the file stays, if a blank line follows it."""
    text = layout.text
    start = layout.line_start(document.start) if document.has_marker else layout.top(document.root)
    for setting in _EDITOR_SETTING.finditer(text, start, document.root.start):
        start = start if document.has_marker else setting.end()
    bottom = max(layout.bottom(document.root), layout.line_end(document.end))
    end = min(layout.blank_lines_after(bottom) + 1, len(text))
    if not document.has_marker and (marker := _BARE_MARKER.match(text, end)):
        end = marker.end()
    return [Splice(layout.blank_lines_before(start) if end == len(text) else start, end)]


def without_aliases(layout: Layout, document: Document) -> list[Splice]:
    """Writes out each alias, and removes each anchor."""
    aliases = dict(document.aliases)
    splices = [Splice(alias.start, alias.end, flow_text(layout, alias, aliases)) for alias in aliases]
    for node in document.root.walk():
        if node.anchor:
            name = re.escape(f"&{node.anchor}")
            anchor = re.compile(rf" ?{name}(?= *$| +#)|{name} *", re.MULTILINE)
            splices += [Splice(*found.span())] if (found := anchor.search(layout.text, max(0, node.start - 1))) else []
    return splices
