"""A text read as the loader reads it, with the offsets at which its values were typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any

import yaml

from treeai._core.collector import collector_paused
from treeai._core.diagnostics import AssetError, Location, normal
from treeai._language.yaml.builder import Builder
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.files import parsable
from treeai._language.yaml.repairs import Lines
from treeai._language.yaml.source import SourceFile

COLON = re.compile(r"[ \t]*:")


class Unreadable(Refused):
    """A text is not YAML that the loader reads."""


@dataclass(slots=True, eq=False)
class Node:
    """A value as it was typed: aliases and merge keys are not followed.

    Attributes:
        start: Where it starts, with its anchor and tag.
        kind: `dict`, `list`, or `str` for a scalar or an alias.
        style: A scalar's quote, `|` or `>`. `*` for an alias, and `[` for a collection in flow style.
        value: A scalar's text, or the name in an alias.
    """

    start: int
    end: int
    kind: type
    style: str
    value: str
    anchor: str | None
    parent: Node | None
    key: Node | None = None
    children: list[Node] = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        return self.kind is not str and not self.style

    @property
    def is_flow(self) -> bool:
        return self.style == "["

    @property
    def is_alias(self) -> bool:
        return self.style == "*"

    @property
    def is_merge(self) -> bool:
        return self.key is not None and self.key.value == "<<" and not self.key.style

    @property
    def in_flow(self) -> bool:
        return self.parent is not None and self.parent.is_flow

    @property
    def name(self) -> str:
        """Its key, or for an item the list's key and a dash."""
        return self.key.value if self.key else f"{self.parent.name}-" if self.parent else ""

    @property
    def height(self) -> int:
        return 0 if self.kind is str else 1 + max((child.height for child in self.children), default=0)

    def walk(self) -> Iterator[Node]:
        """The node and all below it, keys too, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            for child in reversed(node.children):
                waiting += (child, child.key) if child.key else (child,)


@dataclass
class Document:
    """A document that is not empty. It starts at its `---` and ends after its `...`, where it has them."""

    root: Node
    start: int
    end: int
    has_marker: bool
    aliases: list[tuple[Node, Node]]  # each with the node that it stands for


class _Recorder(Builder):
    """A builder that keeps the events of each document."""

    def __init__(self, lines: Lines) -> None:
        super().__init__(lines, 0)
        self.recorded: list[list[Any]] = []
        self._events: list[Any] = []

    def events(self) -> Iterator[Any]:
        for event in super().events():
            self._events.append(event)
            yield event

    def begin_document(self, event: Any) -> None:
        self._events = [event]
        super().begin_document(event)

    def end_document(self, event: Any) -> None:
        super().end_document(event)
        if len(self.documents) > len(self.recorded):
            self.recorded.append(self._events)
        self._events = []


class Reading:
    """A text with plain line ends, and the `data` of each of its documents. Raises `Unreadable`."""

    @collector_paused()
    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._normalized = parsable(text, "")
            builder = _Recorder(Lines("", self._normalized.split("\n")))
            if mistake := builder.build():
                raise Unreadable(f"line {mistake.line + 1}: {mistake}")
            if builder.diagnostics:
                raise AssetError(builder.diagnostics)
        except AssetError as error:
            first = error.diagnostics[0]
            raise Unreadable(f"line {first.location and first.location.line}: {first.message}") from None
        self.data: list[Any] = [document.plain() for document in builder.documents]
        self._events = builder.recorded
        self._documents: dict[int, Document] = {}

    def document(self, index: int) -> Document:
        if index not in self._documents:
            self._documents[index] = self._build(self._events[index])
        return self._documents[index]

    @cached_property
    def _offset(self) -> Callable[[Any], int]:
        if self._normalized != self.text:
            source = SourceFile("", self.text)
            return lambda mark: source.offset(Location("", mark.line + 1, mark.column + 1))
        starts = [*accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0)]
        starts[-1] = len(self.text)
        return lambda mark: starts[mark.line] + mark.column

    @collector_paused()
    def _build(self, events: list[Any]) -> Document:
        offset = self._offset
        anchors: dict[str, Node] = {}
        aliases = []
        roots: list[Node] = []
        parent = None
        key = None
        for event in events[1:-1]:
            kind = type(event)
            if parent and (kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent):
                # The end of a block comes after the comments that follow it, and a pair as in [a: 1] has no brace.
                has_bracket = event.end_mark.index > event.start_mark.index and parent.style
                parent.end = offset(event.end_mark) if has_bracket else parent.children[-1].end
                parent = parent.parent
                continue
            node: Node = Node(offset(event.start_mark), offset(event.end_mark), str, "", "", event.anchor, parent, key)
            if kind is yaml.ScalarEvent:
                node.value = normal(event.value)
                if event.style or not event.value:
                    self._trim(node, event.style or "")
            elif kind is yaml.AliasEvent:
                node.style = "*"
                node.value = event.anchor
                node.anchor = None
                aliases.append((node, anchors[event.anchor]))
            else:
                node.kind = dict if kind is yaml.MappingStartEvent else list
                node.style = "[" if event.flow_style else ""
            if node.anchor:
                anchors[node.anchor] = node
            if parent and key is None and parent.kind is dict:
                key = node
                continue
            (parent.children if parent else roots).append(node)
            key = None
            if node.kind is not str:
                parent = node
        end = offset(events[-1].end_mark) if events[-1].explicit else roots[0].end
        return Document(roots[0], offset(events[0].start_mark), end, events[0].explicit, aliases)

    def _trim(self, scalar: Node, style: str) -> None:
        """Leave out the blank lines after a block scalar, and put an empty value just after its colon."""
        scalar.style = style
        if scalar.start == scalar.end and scalar.key:
            colon = COLON.match(self.text, scalar.key.end)
            scalar.start = colon.end() if colon else scalar.key.end
            scalar.start += self.text.startswith((" ,", " }", " ]"), scalar.start)  # the colon needs that space
            scalar.end = scalar.start
        elif style in ("|", ">"):
            last = scalar.start + len(self.text[scalar.start : scalar.end].rstrip())
            scalar.end = last + len(self.text[last : scalar.end].partition("\n")[0])
