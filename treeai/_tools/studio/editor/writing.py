"""Writing and removing values at places, in the shortest way that the format allows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from treeai._core.diagnostics import Location
from treeai._language.yaml.edits.nodes import Reading
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.text import WRAPPED, YamlText
from treeai._language.yaml.edits.typed import Typed
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.forms import Forms
from treeai._tools.studio.editor.places import Place

NOTHING = Typed("")


def place_in(text: YamlText, forms: Forms, path: Address) -> Place:
    """A place in a text that is between two steps of an edit. Its items have no locations."""
    documents = [Item.of(data if index == path[0] else None, Location("")) for index, data in enumerate(text.data)]
    return Place.at(forms, documents, path)


def block(value: Any) -> Typed:
    """A list or a mapping that is to be written on lines of its own, however short it is now."""
    return Typed(YamlText("").append_document(value).text)


def flow(value: list[Any] | dict[str, Any]) -> Typed:
    """A list or a mapping that is to be written on one line, as it was typed."""
    example = "- [a, b]\n" if isinstance(value, list) else "- {a: b}\n"
    return Typed(YamlText(example).set((0, 0), value).text_of((0, 0)))


def staying(text: YamlText, address: Address) -> Typed:
    """A value that is to go inside what replaces it. The comments above and beside it stay where they are."""
    own = text.inner_text_of(address)
    reading = Reading(own)
    root = reading.document(0).root if reading.data else None
    return Typed(own[: root.end] if root and root.style not in ("|", ">") and not root.is_block else own)


def keeping_comments(before: YamlText, after: YamlText, place: Place) -> YamlText:
    """An edited text, in which the comments that lost their lines are above a place, or above what is left of it."""
    lost = before.comments_lost_in(after)
    return after.with_comments(place_in(after, place.forms, place.path).address, lost) if lost else after


def put(text: YamlText, place: Place, value: Any) -> YamlText:
    """Write a value at a place, with whatever is missing above it."""
    parent = place.parent
    if place.item is not None or parent is None:
        is_lone_part = isinstance(value, dict) and value and place.form.role and isinstance(place.address[-1], str)
        return text.set(place.address, block(value) if is_lone_part else value)
    key = place.step
    if isinstance(key, int):
        return insert(text, parent, key, value)
    if parent.item is None or parent.is_empty:
        is_short = key == parent.form.shorthand and not (isinstance(value, dict) and parent.form.has_longhand)
        return put(text, parent, value if is_short else {key: value})
    if parent.kind and parent.item.is_scalar:
        name = parent.extension.name if parent.extension else parent.kind
        return put(text, parent, {name: value} if place.is_body else _ordered(parent, {name: NOTHING, key: value}))
    if parent.is_short and parent.form.shorthand:
        return text.wrap(parent.address, _ordered(parent, {parent.form.shorthand: WRAPPED, key: value}))
    return text.add_key(place.address, value, parent.order)


def insert(text: YamlText, slot: Place, index: int, value: Any) -> YamlText:
    """Add a row to a slot."""
    if not slot.has_room:
        raise Refused(f"'{slot.step}' takes only one {slot.form.noun}")
    if not slot.takes_many:
        return put(text, slot, value)
    if isinstance(value, Typed) and slot.is_empty:
        # By way of a stand-in, or the comments above the item would be taken for those of the list.
        text = put(text, slot, block(["x"]))
        address = place_in(text, slot.forms, slot.path).address
        return text.insert((*address, 1), value).delete((*address, 0))
    if slot.item is None or slot.is_empty:
        return put(text, slot, block([value]))
    if isinstance(slot.item.value, list):
        return text.insert((*slot.address, index), value)
    lone = staying(text, slot.address)
    return text.set(slot.address, block([lone, value] if index else [value, lone]))


def remove(text: YamlText, place: Place) -> YamlText:
    """Remove what is at a place, and what was there only to hold it."""
    parent = place.parent
    if place.item is None:
        return text
    if parent is None or parent.item is None:
        return text.delete(place.address)
    if place.is_body:
        return text.set(parent.address, parent.kind) if len(parent.entries) == 1 else text.set(place.address, NOTHING)
    if place.address == parent.address or (len(parent.item.value) == 1 and not parent.is_part):
        return remove(text, parent)
    text = text.delete(place.address)
    rest = {key: item for key, item in parent.entries.items() if key != place.step}
    if list(rest) == [parent.kind] and rest[parent.kind].value is None:
        return text.set(parent.address, parent.kind)
    shorthand = parent.form.shorthand
    if parent.is_body and shorthand and list(rest) == [shorthand] and not isinstance(rest[shorthand].value, dict):
        return text.set(parent.address, Typed(text.text_of((*parent.address, shorthand))))
    return text


def _ordered(parent: Place, entries: Mapping[str, Any]) -> dict[str, Any]:
    ranks = {key: rank for rank, key in enumerate(parent.order)}
    return dict(sorted(entries.items(), key=lambda entry: ranks.get(entry[0], -1)))
