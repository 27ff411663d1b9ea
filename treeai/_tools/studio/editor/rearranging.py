"""Adding, moving, wrapping, replacing and pasting the rows of an outline. Each gives the text and the row's path."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from treeai._behavior.nodes.reading import PLACES
from treeai._behavior.nodes.traits import NodeTraits
from treeai._core.diagnostics import unknown
from treeai._language.schema.catalog import Extension
from treeai._language.yaml.edits.layout import Layout
from treeai._language.yaml.edits.paths import Address, after_insertion
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.style import Style
from treeai._language.yaml.edits.text import WRAPPED, YamlText
from treeai._language.yaml.edits.typed import Typed
from treeai._tools.studio.editor.forms import Form, Forms
from treeai._tools.studio.editor.places import Place
from treeai._tools.studio.editor.writing import NOTHING, block, insert, place_in, put, remove, staying

Edited = tuple[YamlText, Address]


def added(text: YamlText, slot: Place, index: int | None, choice: str) -> Edited:
    """Add an extension or an empty record to a slot. A text that may be a record as well becomes that record."""
    form = slot.form.part
    if form is None:
        raise Refused(f"nothing can be added to '{slot.step}'")
    value: Any = _known(slot.forms, form.role, choice) if form.role else {}
    if slot.is_slot:
        index = len(slot.parts) if index is None else index
        return insert(text, slot, index, value), _path_in(slot, index)
    if form.role:
        value = {value: NOTHING}  # its name alone would be taken for the text
    elif form.shorthand and not slot.is_empty:
        value = {form.shorthand: staying(text, slot.address)}
    return put(text, slot, block([value]) if slot.takes_many else value), _path_in(slot, 0)


class Move(NamedTuple):
    """A row's move from one path to another. Both are from before the move."""

    source: Address
    target: Address

    def new_path(self, path: Address) -> Address:
        """The path that any row or slot has after the move."""
        if path[: len(self.source)] == self.source:
            return (*_after_removal(self.target, self.source), *path[len(self.source) :])
        shifted = _after_adding(path, self.target)
        return _after_removal(shifted, _after_adding(self.source, self.target))


def moved(text: YamlText, part: Place, target: Place, where: str) -> tuple[YamlText, Move]:
    """Move a row "before", "after" or "into" another. A service that goes into a node is that node's service."""
    if target.path[: len(part.path)] == part.path:
        raise Refused("a row cannot be moved into itself")
    rooms = list(_rooms(target, where))
    if where == "into" and (key := beside_key(part)) and key in target.form.fields:
        rooms = [(target.child(key), len(target.child(key).parts))]
    fitting = (room for room in rooms if room[0].form.part and room[0].form.part.noun == part.form.noun)
    slot, index = next(fitting, (None, 0))
    if slot is None or part.parent is None:
        raise Refused(f"this {part.form.noun} cannot go there")
    path = _path_in(slot, index)
    if _is_list(slot) and _is_list(part.parent) and (len(part.parent.parts) > 1 or part.parent.path == slot.path):
        text = text.move(part.address, (*slot.address, index))
    else:
        text = insert(text, slot, index, Typed(text.text_of(part.address)))
        text = remove(text, place_in(text, part.forms, _after_adding(part.path, path)))
    return text, Move(part.path, path)


def beside_key(part: Place) -> str:
    """The modifier that holds a row, such as `services`, if one does."""
    slot = part.parent if isinstance(part.step, int) and part.parent else part
    return str(slot.step) if slot.is_beside else ""


def wrapped(text: YamlText, node: Place, choice: str) -> Edited:
    """Put a node inside a new control node."""
    control = node.forms.catalog.extensions["node"].get(choice)
    if node.form.role != "node" or node.item is None or control is None or not control.has_children:
        raise Refused("only a node can be wrapped, and only in one that has children")
    text, kept = without_place_keys(text, node)
    body = NodeTraits.of(control.code).body
    if len(node.entries) > len(kept) and node.address[-1] == node.step:
        return text.wrap(node.address, {**kept, choice: {body: WRAPPED} if body else [WRAPPED]}), node.path
    inner = staying(text, node.address)
    return put(text, node, {**kept, choice: block({body: inner} if body else [inner])}), node.path


def without_place_keys(text: YamlText, node: Place) -> tuple[YamlText, dict[str, Typed]]:
    """Take from a node the keys that speak to its parent, such as `weight`, for the node that will stand there."""
    kept = {
        key: Typed(text.text_of((*node.address, key))) for key in node.entries if key in PLACES and key != node.kind
    }
    for key in kept:
        text = remove(text, place_in(text, node.forms, (*node.path, key)))
    return text, kept


def replaced(text: YamlText, part: Place, choice: str) -> Edited:
    """Give a row another kind. It keeps its modifiers, its children, and the parameters that the new kind has too."""
    if not part.form.role or part.item is None:
        raise Refused(f"a {part.form.noun or 'value'} has no kind to replace")
    name = _known(part.forms, part.form.role, choice)
    if not part.kind and part.entries:
        return text.add_key((*part.address, name), NOTHING), part.path
    if not part.entries:
        return put(text, part, name), part.path
    new = part.forms.body(part.forms.catalog.extensions[part.form.role].get(name))
    lost = dropped(part, name)
    if any(place.is_slot and place.form.part and place.form.part.role == "node" for place in lost):
        raise Refused(f"'{name}' cannot take the children of '{part.kind}'. Move or delete them first")
    for place in lost:
        text = remove(text, place_in(text, part.forms, place.path))
    part = place_in(text, part.forms, part.path)
    old = part.child(part.kind)
    if not old.is_empty and old.is_short and old.form.shorthand and old.form.shorthand != new.shorthand:
        text = text.expand(old.address, {}, old.form.shorthand)
    return text.rename_key(old.address, name) if part.entries else text.set(part.address, name), part.path


def dropped(part: Place, kind: str) -> list[Place]:
    """The parameters of a row that another kind does not take."""
    new = part.forms.body(part.forms.catalog.extensions[part.form.role].get(kind))
    written = part.child(part.kind).contents(written_only=True) if part.kind and not new.values else ()
    return [place for place in written if place.step not in new.fields]


def copied_text(text: str) -> YamlText:
    """What the clipboard holds, as one document. Raises `Refused`."""
    layout, root, _ = Typed(text).read(Style(Layout(""), ()))
    if root is None:
        raise Refused("there is nothing to paste")
    return YamlText(layout.text)


def pasted(text: YamlText, target: Place, copied: YamlText, where: str) -> Edited:
    """Add copied rows "into" or "after" a row, or if neither is asked for, wherever they fit."""
    data = copied.data[0]
    values = data if isinstance(data, list) else [data]
    ways = (where,) if where else ("into", "after") if target.form.role else ("after", "into")
    rooms = [room for way in ways for room in _rooms(target, way)]
    fitting = (room for room in rooms if all(_fits(target.forms, room[0].form.part, value) for value in values))
    slot, index = next(fitting, (None, 0))
    if slot is None or not values:
        raise Refused("what was copied does not fit in this row or after it")
    if _is_list(slot):
        return text.paste(slot.address, copied.text, index), _path_in(slot, index)
    for count in range(len(values)):
        value = Typed(copied.text_of((0, count) if values is data else (0,)))
        text = insert(text, place_in(text, slot.forms, slot.path), index + count, value)
    return text, _path_in(slot, index)


def inner_slots(part: Place) -> list[Place]:
    """The slots that a row is dropped or pasted into. Those that are seldom meant, as `services` is, are left out."""
    return [slot for slot in part.slots() if slot.has_room and not slot.is_beside]


def choices(forms: Forms, role: str) -> dict[str, Extension | None]:
    """The names that a role offers. A task that exists only as a scenario's mock has no extension."""
    return {**forms.catalog.extensions[role]} | {
        name: None for name in sorted(forms.catalog.mocked - forms.catalog.extensions[role].keys()) if role == "node"
    }


def _rooms(target: Place, where: str) -> Iterator[tuple[Place, int]]:
    if where == "into":
        yield from ((slot, len(slot.parts)) for slot in inner_slots(target))
    elif where in ("before", "after") and target.parent and isinstance(target.step, int):
        yield target.parent, target.step + (where == "after")


def _fits(forms: Forms, form: Form | None, value: Any) -> bool:
    if form is None or not value or not isinstance(value, str | dict):
        return False
    if form.role:
        keys = [value] if isinstance(value, str) else list(value)
        return not choices(forms, form.role).keys().isdisjoint(keys)
    return isinstance(value, dict) and value.keys() <= form.fields.keys()


def _known(forms: Forms, role: str, choice: str) -> str:
    if choice not in choices(forms, role):
        raise Refused(unknown(role, choice, choices(forms, role)))
    return choice


def _is_list(slot: Place) -> bool:
    return slot.item is not None and isinstance(slot.item.value, list) and not slot.is_empty


def _path_in(slot: Place, index: int) -> Address:
    return (*slot.path, index) if slot.takes_many else slot.path


def _after_adding(path: Address, added: Address) -> Address:
    return after_insertion(path, added) if isinstance(added[-1], int) else path


def _after_removal(path: Address, removed: Address) -> Address:
    """The path that a row has once another is removed. Both paths are from before the row was added."""
    depth = len(removed) - 1
    if len(path) > depth and path[:depth] == removed[:depth]:
        index = path[depth]
        gone = removed[depth]
        if isinstance(index, int) and isinstance(gone, int) and index > gone:
            return (*path[:depth], index - 1, *path[depth + 1 :])
    return path
