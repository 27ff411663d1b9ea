"""Structural edits to the text of a YAML file."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from treeai._core.diagnostics import Location, normal
from treeai._language.yaml.edits import blocks, documents, flows
from treeai._language.yaml.edits.layout import COMMENT, Layout, indented
from treeai._language.yaml.edits.nodes import Node, Reading, Unreadable
from treeai._language.yaml.edits.paths import (
    Address,
    after_insertion,
    data_at,
    described,
    node_at,
    normal_address,
    only_difference,
    place_of,
    refuse_alias,
    refuse_shared,
    refuse_taken,
    with_value,
    without,
)
from treeai._language.yaml.edits.pieces import Piece, entries_of, keyed, made, taken, unfolded
from treeai._language.yaml.edits.scalars import spelled_key
from treeai._language.yaml.edits.splices import LINE_END, Refused, Splice, spliced
from treeai._language.yaml.edits.style import Style, neighbours_flow
from treeai._language.yaml.edits.typed import Typed
from treeai._language.yaml.items import Item

WRAPPED = object()  # in a wrapper, the place of the value that it wraps
_BLOCK_SCALAR = re.compile(r" [|>]( +#.*)?\n")  # its last line end is part of its value


class YamlText:
    """A file's own text. Each edit gives a new one, so edits compose by chaining, or raises `Refused`.

    An address is a document's index and then keys and indexes, as `(0, "root", "sequence", 2)`. A value is plain data,
    any part of which may be `Typed`. Each result is read again, and refused unless it holds the data that was meant.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._layout = Layout(LINE_END.sub("\n", text) if "\r" in text else text)

    @property
    def data(self) -> list[Any]:
        """The documents that are not empty, as the loader reads them. Do not change it."""
        return self._reading.data

    def set(self, address: Address, value: Any) -> YamlText:
        """Give an entry another value, or add it if it is a key that its mapping lacks."""
        address = normal_address(address)
        parent = data_at(self.data, address[:-1])
        if isinstance(parent, dict | None) and isinstance(address[-1], str) and address[-1] not in (parent or ()):
            return self.add_key(address, value)
        return self._set(address, *self._split(value))

    def add_key(self, address: Address, value: Any, order: Sequence[str] = ()) -> YamlText:
        """Add the key that ends the address: last, or where it belongs among the keys in `order`."""
        address = normal_address(address)
        new, meant = self._split(value)
        parent = self._collection(address, dict)
        key = str(address[-1])
        piece = made(new, self._style, key, self._inner_column(parent))
        return self._added(address, [keyed(piece, key, self._style)], {key: meant}, order)

    def rename_key(self, address: Address, name: str) -> YamlText:
        address = normal_address(address)
        name = normal(name)
        node = self._node(address)
        mapping = data_at(self.data, address[:-1])
        if node.key is None:
            raise Refused(f"{described(address)} has no key to rename")
        if name == address[-1]:
            return self
        refuse_taken(address, mapping, [name])
        refuse_shared(self._reading, address, node.parent, node.key)
        meant = {name if key == address[-1] else key: value for key, value in mapping.items()}
        splices = [Splice(node.key.start, node.key.end, spelled_key(name, self._style.quote))]
        if node.key.end + 1 == node.start < node.end:  # only a key in quotes can do without a space, as in {"a":1}
            splices.append(Splice(node.start, node.start, " "))
        return self._edited(splices, address[:-1], meant)

    def insert(self, address: Address, value: Any) -> YamlText:
        """Put an item in a list, so that it has this address."""
        address = normal_address(address)
        new, meant = self._split(value)
        parent = self._collection(address, list)
        in_flow = neighbours_flow(parent, address[-1], type(new))
        piece = made(new, self._style, f"{parent.name}-", self._inner_column(parent), in_flow)
        return self._added(address, [keyed(piece, None, self._style)], [meant])

    def delete(self, address: Address) -> YamlText:
        """Remove an entry with its comments, or a document. An emptied collection is left as `[]` or `{}`."""
        address = normal_address(address)
        node = self._node(address)
        refuse_shared(self._reading, address, node.parent, node)
        return self._without(address)

    def move(self, address: Address, to: Address, order: Sequence[str] = ()) -> YamlText:
        """Move an entry with its comments to before the item that is now at `to`, or to the new key that ends `to`."""
        address = normal_address(address)
        to = normal_address(to)
        node = self._node(address)
        key = to[-1] if to and isinstance(to[-1], str) else None
        target = self._collection(to, list if key is None else dict)
        if node.parent is None or to[:-1][: len(address)] == address:
            raise Refused(f"{described(address)} cannot be moved into itself or out of its file")
        refuse_shared(self._reading, address, node.parent)
        piece = taken(self._layout, node)
        if node.in_flow and node.is_flow and not piece.within and neighbours_flow(target, to[-1], node.kind) is False:
            block = unfolded(self._layout, node, [taken(self._layout, child) for child in node.children], self._style)
            piece = replace(block, above=piece.above, beside=piece.beside + piece.below.strip(), below="")
        value = data_at(self.data, address)
        pieces = [keyed(piece, key, self._style)]
        meant = [value] if key is None else {key: value}
        if key is not None and target is node.parent:
            return self._without(address)._added(to, pieces, meant, order)
        if target is node.parent and isinstance(to[-1], int) and address[-1] in (to[-1], to[-1] - 1):
            return self
        adding, data = self._addition(to, pieces, meant, order)
        removing = self._removal(node)
        shifted = after_insertion(address, to)
        if node.in_flow or any(
            one.start <= other.end and other.start <= one.end for one in adding for other in removing
        ):
            # The two changes may share a comma or a line. Adding comes first, so that no alias is without its anchor.
            return self._checked(adding, data, to[:-1])._without(shifted)
        return self._checked(adding + removing, without(data, shifted), to[:-1])

    def wrap(self, address: Address, wrapper: Any) -> YamlText:
        """Put a value inside new collections, such as `{"sequence": [WRAPPED]}`."""
        address = normal_address(address)
        node = self._node(address)
        refuse_shared(self._reading, address, node.parent)
        inner = taken(self._layout, node, with_above=False)
        if node.in_flow:  # its comments stay where they are
            inner = replace(inner, beside="", below="")
        new, meant = self._split(wrapper, (inner, data_at(self.data, address)))
        in_flow = False if node.is_block else None
        return self._replaced(address, node, self._piece(new, node, in_flow), meant, keep_comment=False)

    def expand(self, address: Address, entries: Mapping[str, Any], key: str | None = None) -> YamlText:
        """Turn a shorthand into a mapping with more entries.

        With a `key`, the value goes under it: `3` becomes `{count: 3, x: 1}`. Without, the value is a word that becomes
        a key with no value: `KeepRunning` becomes `KeepRunning:` and `if: ready`.
        """
        if key is not None:
            refuse_taken((*address, key), entries, [key])
            return self.wrap(address, {key: WRAPPED, **entries})
        word = data_at(self.data, normal_address(address))
        if not isinstance(word, str):
            raise Refused(f"{described(address)} is not a word, so it cannot become a key")
        refuse_taken((*address, word), entries, [word])
        return self.set(address, {word: Typed(""), **entries})

    def copy(self, address: Address) -> str:
        """An entry with its dash or key and its comments, at column 0. Aliases are written out, so it stands alone."""
        piece = taken(*self._standalone(address))
        return (piece.entry(self._style) if address[1:] else piece.alone()) + "\n"

    def text_of(self, address: Address) -> str:
        """A value as `copy` gives it, but without its dash or key: text for `Typed`."""
        return taken(*self._standalone(address)).alone()

    def inner_text_of(self, address: Address) -> str:
        """As `text_of`, without the comments above the entry and beside its key or dash."""
        piece = taken(*self._standalone(address), with_above=False)
        return replace(piece, above=(), beside="" if piece.block else piece.beside).alone()

    def comments_lost_in(self, edited: YamlText) -> list[str]:
        """The comments that this text has and an edited one lacks, in their order."""
        if not Counter(COMMENT.findall(self._layout.text)) - Counter(COMMENT.findall(edited._layout.text)):
            return []  # which is quicker to tell, though it takes a '#' in a text for a comment too
        before = Counter(self.comments)
        after = Counter(edited.comments)
        joined = "\n".join(after - before) + "\n"  # two comments may have come to share a line
        return [one for one in (before - after).elements() if not re.search(rf"{re.escape(one)}(\s+#|\n)", joined)]

    @property
    def comments(self) -> list[str]:
        roots = [self._reading.document(index).root for index in range(len(self.data))]
        whole = Node(0, len(self._layout.text), list, "", "", None, None, children=roots)
        return [comment.rstrip() for comment in self._layout.comments_in(whole)]

    def with_comments(self, address: Address, comments: Sequence[str]) -> YamlText:
        """Put comments above an entry or, if it is not there, above the nearest that would hold it."""
        node = self._reading.document(int(address[0])).root
        with suppress(Refused):
            for depth in range(2, len(address) + 1):
                node = self._node(address[:depth])
        while node.parent and node.in_flow:
            node = node.parent
        start = self._layout.start(node)
        line = self._layout.before(start)
        lines = indented("".join(f"{comment}\n" for comment in comments), len(line) - len(line.lstrip()))
        return self._checked([Splice(start - len(line), start - len(line), lines)], self.data, address)

    def paste(self, address: Address, text: str, index: int | None = None, order: Sequence[str] = ()) -> YamlText:
        """Add copied entries to the mapping at the address, or copied items or any one value to the list there."""
        address = normal_address(address)
        layout, root, data = Typed(text).read(self._style)
        target = data_at(self.data, address)
        if root is None:
            raise Refused("there is nothing to paste")
        if isinstance(target, dict) or (target is None and index is None and root.kind is dict):
            if root.kind is not dict or not root.children:
                raise Refused("only keys with their values can be pasted into a mapping")
            return self._added((*address, ""), entries_of(layout, root), data, order)
        address = (*address, len(self._node(address).children) if index is None else index)
        if root.kind is list and root.children:
            return self._added(address, entries_of(layout, root), data)
        return self.insert(address, Typed(text))

    def append_document(self, value: Any) -> YamlText:
        new, meant = self._split(value)
        last = self._reading.document(len(self.data) - 1) if self.data else None
        splices = documents.appending(self._layout, last, made(new, self._style, "", -self._style.indent))
        return self._edited(splices, (), [*self.data, meant])

    @cached_property
    def _reading(self) -> Reading:
        try:
            return Reading(self._layout.text)
        except Unreadable as error:
            raise Unreadable(f"this file cannot be edited until its YAML is mended: {error}") from None

    @cached_property
    def _style(self) -> Style:
        roots = (self._reading.document(index).root for index in range(len(self.data)))
        return Style(self._layout, (node for root in roots for node in root.walk()))

    def _node(self, address: Address) -> Node:
        return node_at(self._reading, address)

    def _collection(self, address: Address, kind: type) -> Node:
        """The list or mapping, or the empty value, that a new entry at this address goes in."""
        node = self._node(address[:-1])
        refuse_alias(self._reading, node, address[:-1])
        if not isinstance(data_at(self.data, address[:-1]), kind | None):
            raise Refused(f"{described(address[:-1])} is not a {'list' if kind is list else 'mapping'}")
        if kind is list and not (type(address[-1]) is int and 0 <= address[-1] <= len(node.children)):
            raise Refused(f"{described(address[:-1])} has no place {address[-1]}")
        return node

    def _inner_column(self, parent: Node) -> int:
        return self._layout.column(parent.children[0] if parent.is_block else parent)

    def _piece(self, value: Any, node: Node, in_flow: bool | None) -> Piece:
        if in_flow is None and node.parent and not node.key:
            in_flow = neighbours_flow(node.parent, node.parent.children.index(node), type(value))
        return made(value, self._style, node.name, self._layout.column(node), in_flow)

    def _split(self, value: Any, wrapped: tuple[Piece, Any] | None = None) -> tuple[Any, Any]:
        """Return a value twice: with its typed or wrapped parts as pieces, for writing, and as plain data."""
        if value is WRAPPED and wrapped:
            return wrapped
        if isinstance(value, Typed):
            layout, root, data = value.read(self._style)
            return taken(layout, root) if root else Piece(value.text.partition("#")[0].strip(), "null"), data
        if isinstance(value, Mapping):
            parts = {normal(str(key)): self._split(part, wrapped) for key, part in value.items()}
            return {key: part[0] for key, part in parts.items()}, {key: part[1] for key, part in parts.items()}
        if isinstance(value, list | tuple):
            items = [self._split(part, wrapped) for part in value]
            return [item[0] for item in items], [item[1] for item in items]
        scalar = Item.of(value, Location("")).value
        return scalar, scalar

    def _set(self, address: Address, new: Any, meant: Any) -> YamlText:
        node = self._node(address)
        old = data_at(self.data, address)
        if repr(new) == repr(old):
            return self
        step = only_difference(old, new)
        if step is not None and node.children and not any(child.is_merge for child in node.children):
            return self._set((*address, step), new[step], meant[step])  # so that the rest keeps its comments
        refuse_shared(self._reading, address, node.parent, node)
        in_flow = node.is_flow if node.children and isinstance(new, node.kind) else None
        return self._replaced(address, node, self._piece(new, node, in_flow), meant)

    def _replaced(self, address: Address, node: Node, piece: Piece, meant: Any, keep_comment: bool = True) -> YamlText:
        if node.parent and node.in_flow:
            splices = flows.replacing(self._layout, node.parent, node, piece, self._style)
        else:
            splices = blocks.replacing(self._layout, node, piece, self._style, keep_comment)
        return self._edited(splices, address, meant)

    def _added(self, address: Address, pieces: list[Piece], new: Any, order: Sequence[str] = ()) -> YamlText:
        return self._checked(*self._addition(address, pieces, new, order), address[:-1])

    def _addition(
        self, address: Address, pieces: list[Piece], new: Any, order: Sequence[str]
    ) -> tuple[list[Splice], Any]:
        """Return the splices that add the entries in `new`, and the data that the file should then have."""
        parent = self._collection(address, type(new))
        refuse_shared(self._reading, address, parent)
        old = data_at(self.data, address[:-1]) or type(new)()
        if isinstance(new, list):
            index = int(address[-1])
            meant: Any = [*old[:index], *new, *old[index:]]
        else:
            refuse_taken(address, old, list(new))
            index = place_of([child.name for child in parent.children], next(iter(new)), order)
            own = sum(not child.is_merge for child in parent.children[:index])
            meant = dict([*list(old.items())[:own], *new.items(), *list(old.items())[own:]])
        inserting = blocks.inserting if parent.is_block else flows.inserting
        return inserting(self._layout, parent, index, pieces, self._style), with_value(self.data, address[:-1], meant)

    def _without(self, address: Address) -> YamlText:
        node = self._node(address)
        document = self._reading.document(int(address[0]))
        splices = self._removal(node) if node.parent else documents.removing(self._layout, document)
        return self._checked(splices, without(self.data, address), address[:-1])

    def _removal(self, node: Node) -> list[Splice]:
        assert node.parent
        return (flows.deleting if node.in_flow else blocks.deleting)(self._layout, node.parent, node)

    def _standalone(self, address: Address) -> tuple[Layout, Node]:
        """Return a value's node. If it has anchors or aliases, it comes from a copy with the aliases written out."""
        address = normal_address(address)
        node = self._node(address)
        if not any(one.anchor or one.is_alias for one in node.walk()):
            return self._layout, node
        splices = documents.without_aliases(self._layout, self._reading.document(int(address[0])))
        source = YamlText(spliced(self._layout.text, splices))
        return source._layout, source._node(address)

    def _edited(self, splices: list[Splice], address: Address, meant: Any) -> YamlText:
        """Apply the splices, and check that their only effect on the data is to put `meant` at the address."""
        return self._checked(splices, with_value(self.data, address, meant), address)

    def _checked(self, splices: list[Splice], data: Any, address: Address) -> YamlText:
        pairs = [found.start() - count for count, found in enumerate(re.finditer("\r\n", self.text))]
        own = [
            Splice(start + bisect_left(pairs, start), end + bisect_left(pairs, end), new) for start, end, new in splices
        ]
        result = YamlText(spliced(self.text, own))
        if not self.text.endswith(("\n", "\r")) and any(
            _BLOCK_SCALAR.search(new) for _, end, new in own if end == len(self.text)
        ):
            result = YamlText(spliced(result.text, [Splice(len(result.text), len(result.text), "\n")]))
        try:
            result._reading = Reading(result._layout.text)
        except Unreadable as error:
            raise Refused(f"this edit would make the YAML invalid: {error}") from None
        # Unlike ==, repr tells 1 from true, and sees the order of keys.
        if repr(result.data) != repr(data):
            raise Refused(f"{described(address)} would not hold what was meant, as it is written. Edit it as text")
        return result
