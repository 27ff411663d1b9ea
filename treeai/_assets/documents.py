"""Parsing YAML into located items, from PyYAML's events.

Working from events gives YAML 1.2 scalars, lets the limits stop a file early, and never constructs an object.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from treeai._assets.slips import Slip, explain_syntax_error, unquoted_in_braces
from treeai._behavior.reading import DEEPEST, MOST_NODES
from treeai._core.errors import Diagnostic, Location
from treeai._core.names import normal
from treeai._core.stack import reserve_stack
from treeai._language.items import Item, resolve_scalar

_DEEPEST = 3 * DEEPEST + 30  # a level of nodes is up to three of YAML
_MOST_ALIASED = 2 * MOST_NODES  # a node is usually two values or more
_MOST_REPAIRS = 20
_PARSER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_SEPARATOR = re.compile(r"---(\s|$)")
_HEADER = re.compile(r"""^(\w+) *: *["']?([^\n#"']+)""", re.MULTILINE)
_CORE_TAGS = frozenset(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "seq", "map"))
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")


@dataclass
class ParsedFile:
    """`unreadable` has the top-level keys and values of documents with bad syntax, so that their names are known."""

    documents: list[Item] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unreadable: list[tuple[str, str]] = field(default_factory=list)


def parse(text: str, file: str) -> ParsedFile:
    """After a slip with an obvious repair it reads on as if repaired, and after any other, from the next `---`."""
    parsed, lines, start, repairs = ParsedFile(), text.split("\n"), 0, 0
    while start < len(lines):
        builder = _Builder(file, lines, start, parsed)
        try:
            builder.build()
            break
        except Slip as found:
            slip = found
        except yaml.YAMLError as error:
            slip = explain_syntax_error(error, lines, start)
        parsed.diagnostics.append(Diagnostic("error", str(slip), Location(file, slip.line + 1, slip.column + 1)))
        start, repairs = builder.document_start, repairs + 1
        if slip.repaired is not None and repairs <= _MOST_REPAIRS:
            lines[slip.line] = slip.repaired
            continue
        later = range(max(slip.line, start + 1), len(lines) if repairs <= 2 * _MOST_REPAIRS else 0)
        end = next((line for line in later if _SEPARATOR.match(lines[line])), len(lines))
        parsed.unreadable += [(key, name.strip()) for key, name in _HEADER.findall("\n".join(lines[start:end]))]
        start = end
    return parsed


@dataclass(slots=True)
class _Open:
    """A collection whose end has not come yet. `size` and `height` count what aliases expand to."""

    item: Item
    anchor: str | None
    is_flow: bool
    size: int = 1
    height: int = 0
    key: Item | None = None
    merges: list[Item] | None = None


class _Builder:
    def __init__(self, file: str, lines: list[str], start: int, parsed: ParsedFile) -> None:
        self.file, self.lines, self.start, self.parsed = file, lines, start, parsed
        self.document_start = start
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Item, int, int] | None] = {}  # None while the anchor's own value is being read
        self.aliased = 0
        self.problems: list[Diagnostic] = []

    def build(self) -> None:
        parser = _PARSER("\n".join(self.lines[self.start :]))
        handlers: dict[type, Any] = {
            yaml.ScalarEvent: self.scalar,
            yaml.MappingStartEvent: self.open,
            yaml.SequenceStartEvent: self.open,
            yaml.MappingEndEvent: self.close,
            yaml.SequenceEndEvent: self.close,
            yaml.AliasEvent: self.alias,
            yaml.DocumentStartEvent: self.begin_document,
            yaml.DocumentEndEvent: self.end_document,
        }
        while (event := parser.get_event()) is not None:
            if handler := handlers.get(type(event)):
                handler(event)

    def location(self, event: Any) -> Location:
        mark = event.start_mark
        return Location(self.file, mark.line + self.start + 1, mark.column + 1)

    def slip(self, message: str, at: Location) -> Slip:
        return Slip(message, at.line - 1, at.column - 1)

    def problem(self, message: str, at: Location) -> None:
        self.problems.append(Diagnostic("error", message, at))

    def begin_document(self, event: Any) -> None:
        self.document_start = event.start_mark.line + self.start
        self.anchors.clear()

    def end_document(self, event: Any) -> None:
        self.parsed.diagnostics += self.problems
        self.problems = []
        self.document_start = max(event.start_mark.line + self.start, self.document_start + 1)
        if self.root.value is not None:
            self.parsed.documents.append(self.root)

    def check_tag(self, event: Any, at: Location) -> None:
        if event.tag not in _CORE_TAGS and event.tag not in _TEXT_TAGS:
            raise self.slip(f"YAML reads '{event.tag}' as a tag, and assets have none. To negate, write 'not'", at)

    def scalar(self, event: Any) -> None:
        text, at = normal(event.value), self.location(event)
        is_text = bool(event.style)
        if event.tag is not None:
            self.check_tag(event, at)
            if event.tag == "!":
                raise self.slip("YAML reads '!' as a tag, and assets have none. To negate, write 'not'", at)
            is_text = event.tag in _TEXT_TAGS
        item = Item(text if is_text else resolve_scalar(text), at, text, is_text)
        if not is_text and self.stack and self.stack[-1].is_flow and self.stack[-1].key is not None:
            self.check_cut_short(item)
        if event.anchor:
            self.anchors[event.anchor] = (item, 1, 0)
        self.add(item, 1, 0)

    def check_cut_short(self, item: Item) -> None:
        """In braces a comma ends a value, even in the middle of a call or a number."""
        line, column = item.at.line - 1, item.at.column - 1
        text, end = self.lines[line], column + len(item.text)
        if text[end : end + 1] != ",":
            return
        if type(item.value) is int and (decimals := re.match(r",(\d+\w*)\s*[,}]", text[end : end + 40])):
            message = f"'{item.text},{decimals[1]}' has a decimal comma. Write {item.text}.{decimals[1]}"
            raise Slip(message, line, column, f"{text[:end]}.{text[end + 1 :]}")
        is_open = item.text.count("(") > item.text.count(")") or item.text.count("'") % 2
        if is_open and (slip := unquoted_in_braces(text, line, column)):
            raise slip

    def open(self, event: Any) -> None:
        at = self.location(event)
        if event.tag is not None:
            self.check_tag(event, at)
        self.check_depth(len(self.stack) + 1, at)
        item = Item({} if type(event) is yaml.MappingStartEvent else [], at)
        if event.anchor:
            self.anchors[event.anchor] = None
        self.stack.append(_Open(item, event.anchor, bool(event.flow_style)))

    def check_depth(self, depth: int, at: Location) -> None:
        if depth > _DEEPEST:
            raise self.slip(f"this is nested too deeply: the limit is {DEEPEST} levels of nodes", at)
        reserve_stack(depth)

    def close(self, event: Any) -> None:
        done = self.stack.pop()
        for source in done.merges or ():
            if not isinstance(source.value, dict):
                self.problem("'<<' merges a mapping, or a list of mappings", source.at)
                continue
            for key, value in source.value.items():
                done.item.value.setdefault(key, value)
        if done.anchor:
            self.anchors[done.anchor] = (done.item, done.size, done.height + 1)
        self.add(done.item, done.size, done.height + 1)

    def alias(self, event: Any) -> None:
        at = self.location(event)
        if event.anchor not in self.anchors:
            raise self.slip(f"unknown alias '*{event.anchor}'. Its anchor, '&{event.anchor}', must come before it", at)
        anchored = self.anchors[event.anchor]
        if anchored is None:
            raise self.slip(f"the alias '*{event.anchor}' is inside its own anchor, which makes a cycle", at)
        item, size, height = anchored
        self.aliased += size
        if self.aliased > _MOST_ALIASED:
            raise self.slip(f"this is too large once its aliases are expanded: the limit is {MOST_NODES:,} nodes", at)
        self.check_depth(len(self.stack) + height, at)
        self.add(item.under(None), size, height)

    def add(self, item: Item, size: int, height: int) -> None:
        if not self.stack:
            self.root = item
            return
        parent = self.stack[-1]
        entries, key = parent.item.value, parent.key
        if key is None and type(entries) is dict:
            if not item.is_scalar:
                raise self.slip("a key must be a single word. Is there a brace too many, or a missing key?", item.at)
            parent.key = item
            return
        parent.size += size
        parent.height = max(parent.height, height)
        parent.key, item.key = None, key
        if key is None:
            entries.append(item)
        elif key.text == "<<" and not key.quoted:
            parent.merges = (parent.merges or []) + (item.value if isinstance(item.value, list) else [item])
        elif key.text in entries:
            advice = ". Separate assets with a line of '---'" if len(self.stack) == 1 else ""
            self.problem(
                f"duplicate key '{key.text}': it is also on line {entries[key.text].key_at.line}{advice}", key.at
            )
        else:
            entries[key.text] = item
