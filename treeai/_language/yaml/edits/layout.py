"""The lines, dashes and comments around the nodes of a text.

An *entry* is a value with its key or its dash. It owns the comment lines directly above it, the comment beside it, and
those below it that are indented further.
"""

from __future__ import annotations

import re
from itertools import pairwise

from treeai._language.yaml.edits.nodes import COLON, Node
from treeai._language.yaml.edits.splices import Refused, Splice

COMMENT = re.compile(r"#.*")
_TO_CONTENT = re.compile(r"(?:\s+|#.*|[&!]\S*)*+")
_TO_COMMA = re.compile(r"(?:\s+|#.*)*+,")
_REST_OF_LINE = re.compile(r"(?:[ \t]*,)?([ \t]*#.*)?[ \t]*$", re.MULTILINE)
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")


def indented(text: str, by: int) -> str:
    """Each line moved to the right, or to the left as far as it can be."""
    return re.sub(r"(?m)^(?=.)", " " * by, text) if by >= 0 else re.sub(rf"(?m)^ {{1,{-by}}}", "", text)


def after_prefix(prefix: str, text: str) -> str:
    """Lines that start after a prefix such as `  - `. The comments that they open with go above it."""
    lines = text.split("\n")
    first = next(index for index, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
    margin = len(prefix) - len(prefix.lstrip())
    above = [indented(line, margin) for line in lines[:first]]
    return "\n".join([*above, prefix + lines[first], *(indented(line, len(prefix)) for line in lines[first + 1 :])])


class Layout:
    """A text with plain line ends. In a *fragment*, which a user typed or pasted, every comment has an owner."""

    def __init__(self, text: str, is_fragment: bool = False) -> None:
        self.text = text
        self.is_fragment = is_fragment

    def line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def line_end(self, at: int) -> int:
        found = self.text.find("\n", at)
        return len(self.text) if found < 0 else found

    def line_number(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def before(self, at: int) -> str:
        """The line up to an offset."""
        return self.text[self.line_start(at) : at]

    def typed(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def content(self, node: Node) -> int:
        """Where a node starts, past its anchor and tag: for a block, at its first key or dash."""
        if node.is_block and (key := node.children[0].key):
            return key.start
        return _end_of(_TO_CONTENT, self.text, node.start)

    def start(self, node: Node) -> int:
        """Where a node's entry starts."""
        if node.key:
            return node.key.start
        if node.parent is None or node.in_flow:
            return self.content(node) if node.is_block else node.start
        if self.text[node.start - 2 : node.start] == "- " and self.before(node.start).replace("-", "").isspace():
            return node.start - 2
        previous = self._previous(node)
        return _end_of(_TO_CONTENT, self.text, previous.end if previous else node.parent.start)

    def column(self, node: Node) -> int:
        return len(self.before(self.start(node)))

    def indicator_end(self, node: Node) -> int:
        """The offset after the colon or the dash of an entry in a block."""
        if node.key is None:
            return self.start(node) + 1
        if colon := COLON.match(self.text, node.key.end):
            return colon.end()
        raise Refused(f"the key on line {self.line_number(node.key.start)} is written with '?'. Edit it as text")

    def starts_line(self, node: Node) -> bool:
        return not self.before(self.start(node)).strip()

    def has_own_lines(self, node: Node) -> bool:
        return self.starts_line(node) and _REST_OF_LINE.match(self.text, node.end) is not None

    def beside(self, at: int) -> str:
        """The comment that follows an offset on its line, with the space before it."""
        rest = _REST_OF_LINE.match(self.text, at)
        return (rest and rest[1]) or ""

    def comma_after(self, node: Node) -> int | None:
        found = _TO_COMMA.match(self.text, node.end)
        return found.end() - 1 if found else None

    def top(self, node: Node) -> int:
        """The start of the first line of an entry and its comments."""
        top = self.line_start(self.start(node))
        previous = self._previous(node)
        # What is above a document's first key is about the whole document.
        is_header = previous is None and node.parent is not None and node.parent.parent is None and not node.in_flow
        if not self.starts_line(node) or (is_header and not self.is_fragment):
            return top
        limit = self.bottom(previous) + 1 if previous else 0
        while top > limit:
            line = self.before(top - 1).strip()
            if not (line.startswith("#") or (self.is_fragment and not line)):
                break
            top = self.line_start(top - 1)
        return _end_of(_BLANK_LINES, self.text, top)

    def bottom(self, node: Node) -> int:
        """The end of the last line of an entry and its comments."""
        is_last = node.parent is None or (node.parent.parent is None and node is node.parent.children[-1])
        margin = 0 if self.is_fragment and is_last else self.column(node) + 1
        comments = re.compile(rf"(?:\n(?:[ \t]*\n)* {{{margin},}}#.*)*")
        return _end_of(comments, self.text, self.line_end(node.end))

    def blank_lines_after(self, line_end: int) -> int:
        """The end of the blank lines that follow a line, or else of that line."""
        return _end_of(_BLANK_LINES, self.text, line_end + 1) - 1 if line_end < len(self.text) else line_end

    def blank_lines_before(self, line_start: int) -> int:
        """The start of the blank lines that come before a line, or else of that line."""
        while line_start and not self.before(line_start - 1).strip():
            line_start = self.line_start(line_start - 1)
        return line_start

    def comments_in(self, node: Node) -> list[str]:
        """The comments between a node's start and its end."""
        if "#" not in self.typed(node):
            return []
        scalars = [one for one in node.walk() if one.kind is str]
        edges = [(node.start, node.start), *((one.start, one.end) for one in scalars), (node.end, node.end)]
        gaps = [(end, start) for (_, end), (start, _) in pairwise(edges)]
        gaps += [(one.start, self.line_end(one.start)) for one in scalars if one.style in ("|", ">")]
        return [comment for start, end in sorted(gaps) for comment in COMMENT.findall(self.text, start, end)]

    def without_lines(self, start: int, end: int) -> Splice:
        """Removes whole lines, given the start of the first and the end of the last."""
        return Splice(start, end + 1) if end < len(self.text) else Splice(max(0, start - 1), end)

    def with_lines_after(self, line_end: int, lines: str) -> Splice:
        if line_end < len(self.text):
            return Splice(line_end + 1, line_end + 1, lines + "\n")
        return Splice(line_end, line_end, "\n" + lines)

    def _previous(self, node: Node) -> Node | None:
        siblings = node.parent.children if node.parent else [node]
        index = siblings.index(node)
        return siblings[index - 1] if index else None


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
