"""XML elements that remember their lines and the comments around them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.parsers import expat

from treeai._core.diagnostics import DEEPEST, Location, asset_error, normal
from treeai._language.yaml.files import LARGEST, shown
from treeai._tools.importer.topics import Topic, TopicWarning

_QUOTED = re.compile(rb""""[^"]*"|'[^']*'""")
# A comment or CDATA, where quotes mean nothing, or else a tag as far as its last attribute.
_MARKUP = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|(?P<tag><[^\s<>!?]++(?:\s*+[^\s<>="']++\s*=\s*(?:%b))+)"""
    % _QUOTED.pattern,
    re.DOTALL,
)
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\w+);)")
_AROUND_NODES = 2  # <root> and <BehaviorTree>

Remark = str | TopicWarning  # the author's comment, or the importer's warning


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    at: Location
    children: list[Element] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    text: str = ""
    depth: int = 1  # in levels, down to its deepest leaf

    def walk(self) -> Iterator[Element]:
        waiting = [self]
        while waiting:
            element = waiting.pop()
            yield element
            waiting.extend(reversed(element.children))

    def warning(self, topic: Topic, message: str) -> TopicWarning:
        return TopicWarning("warning", message, self.at, topic=topic, code=topic.code)

    def warn(self, topic: Topic, message: str) -> None:
        self.remarks.append(self.warning(topic, message))

    def needs(self, attribute: str) -> str:
        if not self.attributes.get(attribute, "").strip():
            raise asset_error(f"<{self.tag}> needs the attribute '{attribute}'", self.at)
        return self.attributes[attribute].strip()


def read_xml(path: Path) -> Element:
    """Read an XML file and return its top element. Raises `AssetError`."""
    file = shown(path)
    if not path.is_file():
        raise asset_error("this is not a file" if path.exists() else "there is no such file", Location(file))
    try:
        with path.open("rb") as stream:
            data = stream.read(LARGEST + 1)
    except OSError as error:
        raise asset_error(f"cannot read this file: {error.strerror}", Location(file)) from None
    if len(data) > LARGEST:
        raise asset_error("this file is too large: the limit is 16 MiB", Location(file))
    try:
        try:
            return _Builder(file).parse(data)
        except expat.ExpatError:
            return _Builder(file).parse(_MARKUP.sub(_escaped, data))
    except expat.ExpatError as error:
        at = Location(file, error.lineno, error.offset + 1)
        raise asset_error(f"this is not well-formed XML: {expat.ErrorString(error.code)}", at) from None
    except (LookupError, ValueError):
        raise asset_error("cannot read this file's encoding. Save it as UTF-8", Location(file, 1, 1)) from None


def _escaped(markup: re.Match[bytes]) -> bytes:
    """Escape each bare `<` and `&` in a tag's attributes, which BehaviorTree.CPP's parser accepts."""
    if not markup["tag"]:
        return markup[0]
    return _QUOTED.sub(lambda value: _BARE_AMPERSAND.sub(b"&amp;", value[0]).replace(b"<", b"&lt;"), markup[0])


class _Builder:
    def __init__(self, file: str) -> None:
        self.file = file
        self.open = [Element("", {}, Location(file))]
        self.comments: list[Remark] = []
        self.closed: tuple[Element, int] | None = None  # the element that has just ended, and on which line
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self.start
        parser.EndElementHandler = self.end
        parser.CommentHandler = self.comment
        parser.CharacterDataHandler = self.characters
        parser.EntityDeclHandler = self.entity
        parser.StartDoctypeDeclHandler = self.doctype

    def parse(self, data: bytes) -> Element:
        self.parser.Parse(data, True)
        top = self.open[0].children[0]
        top.remarks += self.comments
        return top

    @property
    def here(self) -> Location:
        return Location(self.file, self.parser.CurrentLineNumber, self.parser.CurrentColumnNumber + 1)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.open) > DEEPEST + _AROUND_NODES:
            raise asset_error(f"this tree is too deep: the limit is {DEEPEST} levels of nodes", self.here)
        attributes = {normal(name): normal(value) for name, value in attributes.items()}
        element = Element(normal(tag), attributes, self.here, remarks=self.comments)
        self.open[-1].children.append(element)
        self.open.append(element)
        self.comments = []
        self.closed = None

    def end(self, tag: str) -> None:
        element = self.open.pop()
        self.open[-1].depth = max(self.open[-1].depth, element.depth + 1)
        element.remarks += self.comments
        self.comments = []
        self.closed = (element, self.here.line)

    def comment(self, text: str) -> None:
        beside = self.closed[0] if self.closed and self.closed[1] == self.here.line else None
        (beside.remarks if beside else self.comments).append(textwrap.dedent(text).strip())

    def characters(self, text: str) -> None:
        if self.open[-1].text or text.strip():
            self.open[-1].text += text

    def entity(self, name: str, *details: Any) -> None:
        raise asset_error(f"entity declarations are not accepted. Write the text of '{name}' in its place", self.here)

    def doctype(self, name: str, system_id: str | None, *details: Any) -> None:
        if system_id:
            raise asset_error("an external DTD is not accepted, since it may declare entities. Remove it", self.here)
