"""The names that fit at the cursor of a field."""

from __future__ import annotations

import re
from typing import Any

from treeai._editing.completion import Completer, Option
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.field_texts import split
from treeai._tools.studio.editor.places import Place

_MOST = 50
_IN_CODE = ("key", "shared", "name", "function", "property")


def for_value(completer: Completer, document: Item, place: Place, before: str) -> dict[str, Any]:
    """The options for a field, given its text before the cursor. Each takes the place of `stem`, which ends that."""
    steps = place.address[1:]
    if place.form.element:
        parts = split(before.removeprefix("["))
        if len(parts) > 1 or not (place.form.takes_text or before.startswith("=")):
            steps = (*steps, len(parts) - 1 if place.form.element.takes_anything else 0)
            before = parts[-1].lstrip()
    word = _ending(r"\w", before)
    options = completer.for_value(document, steps, before.removesuffix(word))
    if any(option.kind in _IN_CODE for option in options) and not any("." in option.name for option in options):
        return _matching(options, word)
    return _matching(options, _ending(r"""[^'"]""", before))


def for_key(completer: Completer, document: Item, mapping: Place, before: str) -> dict[str, Any]:
    """The options for a new key of a mapping."""
    record = mapping.parent
    if record and record.item and record.is_short and record.address != mapping.address:
        document = _in_full(document, record.address[1:], str(record.form.shorthand))
    return _matching(completer.for_key(document, mapping.address[1:]), before)


def _in_full(item: Item, steps: tuple[Any, ...], shorthand: str) -> Item:
    """A document with one shorthand written out, since `with` takes its keys from the tree that is named there."""
    if not steps:
        return Item.of({shorthand: item}, item.at).under(item.key)
    value = item.value.copy()
    value[steps[0]] = _in_full(value[steps[0]], steps[1:], shorthand)
    return Item(value, item.at).under(item.key)


def _ending(letters: str, text: str) -> str:
    found = re.match(f"{letters}*", text[::-1])
    return found[0][::-1] if found else ""


def _matching(options: list[Option], stem: str) -> dict[str, Any]:
    wanted = stem.casefold()
    found = [option for option in options if wanted in option.name.casefold()]
    found.sort(key=lambda option: not option.name.casefold().startswith(wanted))
    data = [
        {"name": option.name, "kind": option.kind, "summary": option.summary, "help": option.help}
        for option in found[:_MOST]
    ]
    return {"stem": stem, "options": data}
