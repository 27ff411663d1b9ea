"""Building located items from PyYAML's events.

Working from events gives YAML 1.2 scalars, lets the limits stop a file early, and never constructs an object.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from yaml.scanner import ScannerError

from treeai._core.diagnostics import DEEPEST, MOST_NODES, Diagnostic, Location, normal, reserve_stack
from treeai._language.yaml.diagnostics import INVISIBLE
from treeai._language.yaml.items import Item, resolve_scalar
from treeai._language.yaml.repairs import Lines
from treeai._language.yaml.syntax_errors import TOO_DEEP, BadSyntax, bad_start, cut_short, explain_syntax_error

_DEEPEST = 3 * DEEPEST + 30  # a level of nodes is up to three of YAML
_MOST_ALIASED = 2 * MOST_NODES  # a node is usually two values or more
_CHARACTERS_A_VALUE = 24  # a long text counts as several, or aliases could multiply it for free
_CORE_TAGS = frozenset(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "seq", "map"))
_ODD_STARTS = frozenset("-–—−•/\u00a0\u3000")
_TEXT_TAG = "tag:yaml.org,2002:str"
_NEGATED = re.compile(r"([^!]*\b(?:condition|if|while|where|that|always|until|can_obey|valid_target): +)!")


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


class _Meanings(dict[str, Any]):
    def __missing__(self, text: str) -> Any:
        return self.setdefault(text, resolve_scalar(text))


class Builder:
    """One attempt to read a file from the line `start` on. `documents` and `diagnostics` are of those that ended."""

    def __init__(self, lines: Lines, start: int) -> None:
        self.file = lines.file
        self.lines = lines.repaired
        self.originals = lines.originals
        self.place = lines.place
        self.start = start
        self.documents: list[Item] = []
        self.diagnostics: list[Diagnostic] = []
        self.roots: list[Item] = []  # more than one where a '---' is missing
        self.document_start = start
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Item, int, int] | None] = {}  # None while the anchor's own value is being read
        self.aliased = 0
        self.deepest = 0
        self.meanings = _Meanings()
        self.problems: list[Diagnostic] = []

    def build(self) -> BadSyntax | None:
        """Read to the end, or up to the mistake that it returns."""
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
        try:
            for event in self.events():
                if handler := handlers.get(type(event)):
                    handler(event)
        except BadSyntax as mistake:
            return mistake.with_traceback(None)
        except yaml.YAMLError as error:
            return explain_syntax_error(error, self.lines, self.start)
        return None

    def events(self) -> Iterator[Any]:
        return events_in("\n".join(self.lines[self.start :]))

    def location(self, event: Any) -> Location:
        mark = event.start_mark
        return self.place(mark.line + self.start, mark.column)

    def mistake(self, message: str, at: Location) -> BadSyntax:
        return BadSyntax(message, at.line - 1, at.column - 1)

    def problem(self, message: str, at: Location) -> None:
        self.problems.append(Diagnostic("error", message, at))

    def begin_document(self, event: Any) -> None:
        self.document_start = event.start_mark.line + self.start
        self.anchors.clear()

    def end_document(self, event: Any) -> None:
        self.diagnostics += self.problems
        self.problems = []
        self.document_start = max(event.start_mark.line + self.start, self.document_start + 1)
        self.documents += [root for root in self.roots if root.value is not None]
        self.roots = []

    def check_tag(self, event: Any, at: Location) -> None:
        if event.tag in _CORE_TAGS or event.tag == _TEXT_TAG:
            return
        if not event.tag.startswith("!"):
            raise self.mistake(f"the YAML tag '{event.tag}' is not allowed: assets are plain data", at)
        negation = f"not {event.tag[1:]}".strip()
        mistake = self.mistake(
            f"YAML reads '{event.tag}' as a tag, and assets have none. To negate, write '{negation}'", at
        )
        if negated := _NEGATED.match(self.lines[mistake.line]):
            mistake.repaired = f"{negated[1]}not {negated.string[negated.end() :]}"
        raise mistake

    def scalar(self, event: Any) -> None:
        if event.style or event.tag or event.anchor or self.originals or not self.stack:
            return self.add(self.any_scalar(event), 1 + len(event.value) // _CHARACTERS_A_VALUE, 0)
        # Most of a file is plain words, so these take a short cut.
        text = event.value
        mark = event.start_mark
        parent = self.stack[-1]
        at = tuple.__new__(Location, (self.file, mark.line + self.start + 1, mark.column + 1))
        item = Item(self.meanings[text], at, text)
        if text[:1] in _ODD_STARTS or not text.isascii() or (parent.is_flow and parent.key):
            self.check_plain(text, mark)
        if parent.key is None and type(parent.item.value) is dict:
            parent.key = item
            return None
        return self.add(item, 1 + len(text) // _CHARACTERS_A_VALUE, 0)

    def any_scalar(self, event: Any) -> Item:
        text = event.value
        at = self.location(event)
        if event.style or event.tag:
            item = self.marked_scalar(event, at)
        else:
            item = Item(self.meanings[text], at, text)
            if self.stack:
                self.check_plain(text, event.start_mark)
        if event.anchor:
            self.anchors[event.anchor] = (item, 1 + len(text) // _CHARACTERS_A_VALUE, 0)
        return item

    def marked_scalar(self, event: Any, at: Location) -> Item:
        """A scalar with quotes or a tag."""
        text = normal(event.value)  # escapes can spell what the file's own normalization did not see
        if event.tag is not None:
            self.check_tag(event, at)
            if event.tag != _TEXT_TAG:
                return Item(resolve_scalar(text), at, text)
        original = self.originals.get(at.line - 1)  # the quotes may be a repair's
        return Item(text, at, text, quoted=original is None or original.startswith(("'", '"'), at.column - 1))

    def check_plain(self, value: str, mark: Any) -> None:
        """Refuse a plain scalar that is valid YAML, but not what was meant."""
        line = mark.line + self.start
        column = mark.column
        if not value:
            return
        parent = self.stack[-1]
        text = self.lines[line]
        mistake = None
        if parent.is_flow:
            mistake = cut_short(value, text, line, column) if parent.key else None
        elif value[0] in _ODD_STARTS and not text[:column].strip(" "):
            # As a value, -distance(a, b) is an expression, and a description may start with anything.
            is_value = parent.key is not None and (value[0] == "-" or parent.key.text == "description")
            mistake = None if is_value else bad_start(text, line)
        if mistake is None and value != value.strip(INVISIBLE):
            message = f"'{value.strip(INVISIBLE)[:40]}' has an invisible or non-breaking space beside it. Delete it"
            repaired = text.replace(value, value.strip(INVISIBLE)) if value in text else None
            mistake = BadSyntax(message, line, column, repaired, about_invisible=True)
        if mistake:
            raise mistake

    def open(self, event: Any) -> None:
        at = self.location(event)
        if event.tag is not None:
            self.check_tag(event, at)
        if len(self.stack) >= self.deepest:
            self.check_depth(len(self.stack) + 1, at)
        item = Item({} if type(event) is yaml.MappingStartEvent else [], at)
        if event.anchor:
            self.anchors[event.anchor] = None
        self.stack.append(_Open(item, event.anchor, event.flow_style))

    def check_depth(self, depth: int, at: Location) -> None:
        if depth > _DEEPEST:
            raise self.mistake(TOO_DEEP, at)
        self.deepest = max(self.deepest, depth)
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
            raise self.mistake(f"unknown alias '*{event.anchor}'. {self.why_no_anchor(event.anchor)}", at)
        anchored = self.anchors[event.anchor]
        if anchored is None:
            raise self.mistake(f"the alias '*{event.anchor}' is inside its own anchor, which makes a cycle", at)
        item, size, height = anchored
        self.aliased += size
        if self.aliased > _MOST_ALIASED:
            raise self.mistake(
                f"this is too large once its aliases are expanded: the limit is {MOST_NODES:,} nodes", at
            )
        self.check_depth(len(self.stack) + height, at)
        self.add(item.under(None), size, height)

    def why_no_anchor(self, name: str) -> str:
        earlier = "\n".join(self.lines[: self.document_start])
        if not re.search(rf"&{re.escape(name)}(?![\w-])", earlier):
            return f"Its anchor, '&{name}', must come before it"
        return (
            f"Its anchor, '&{name}', is in an earlier asset, and anchors end at '---'. "
            "A tree, a unit or a command can start from another with 'extends', and trees can share a 'subtree'"
        )

    def add(self, item: Item, size: int, height: int) -> None:
        if not self.stack:
            self.roots.append(item)
            return
        parent = self.stack[-1]
        entries = parent.item.value
        key = parent.key
        if key is None and type(entries) is dict:
            if height:
                message = "a key must be a single word. Is there a brace too many? To read a value, write =name"
                raise self.mistake(message, item.at)
            parent.key = item
            return
        parent.size += size
        if height > parent.height:
            parent.height = height
        parent.key = None
        item.key = key
        if key is None:
            entries.append(item)
        elif key.text == "<<" and not key.quoted:
            parent.merges = (parent.merges or []) + (item.value if isinstance(item.value, list) else [item])
        elif key.text in entries:
            self.duplicate(key, item, parent)
        else:
            entries[key.text] = item

    def duplicate(self, key: Item, item: Item, parent: _Open) -> None:
        entries = parent.item.value
        message = f"duplicate key '{key.text}': it is also on line {entries[key.text].key_at.line}"
        is_first = key.text == next(iter(entries))
        if is_first and len(self.stack) == 1 and item.text != entries[key.text].text:
            self.problem(f"{message}. Separate assets with a line of '---'", key.at)
            self.roots.append(parent.item)
            parent.item = Item({key.text: item}, key.at)
        elif is_first and len(self.stack) > 1 and not parent.is_flow:
            self.problem(f"{message}. If it starts another item, a '-' is missing", key.at)
        else:
            self.problem(f"{message}. Keep one of them", key.at)


class _PythonParser(yaml.SafeLoader):
    """PyYAML's own parser, which here refuses an escape that spells no character, as libyaml does."""

    def scan_flow_scalar_non_spaces(self, double: bool, start_mark: Any) -> Any:
        try:
            chunks = super().scan_flow_scalar_non_spaces(double, start_mark)
            "".join(chunks).encode()  # half of a surrogate pair raises
        except (ValueError, OverflowError):
            mark = self.get_mark()
            raise ScannerError(None, None, "found an invalid escape code", mark) from None
        return chunks


def events_in(text: str) -> Iterator[Any]:
    """The events of a YAML stream. Asking for the next may raise `yaml.YAMLError`."""
    parser = getattr(yaml, "CSafeLoader", _PythonParser)(text)
    event = None
    try:
        for event in iter(parser.get_event, None):
            yield event
    except ValueError:  # PyYAML lets that of a tag such as !%c0%80 through, without a place
        mark = event and event.end_mark
        raise ScannerError(None, None, "the tag or directive after this cannot be read", mark) from None
