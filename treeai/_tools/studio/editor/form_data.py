"""The form of one row, and the palette of one role, as the page takes them."""

from __future__ import annotations

import json
import re
from typing import Any

from treeai._assets.listing import entry_of, parameter_of
from treeai._core.diagnostics import Diagnostic
from treeai._editing.completion import Completer, Option
from treeai._language.schema.fields import REQUIRED
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.field_texts import shown, split
from treeai._tools.studio.editor.forms import Forms
from treeai._tools.studio.editor.naming import is_name
from treeai._tools.studio.editor.outlines import Outline, problem_data, slot_name, wording
from treeai._tools.studio.editor.places import Place
from treeai._tools.studio.editor.rearranging import choices

_MOCK: dict[str, Any] = {"role": "mock", "parameters": [], "description": "A task that a scenario mocks."}
_Problems = list[tuple[Address, Diagnostic]]
_MOST = 50
_IN_CODE = ("key", "shared", "name", "function", "property")


def sheet(outline: Outline, part: Place) -> dict[str, Any]:
    """A row's fields, the slots that it can be added to, and the problems that are no field's."""
    problems = list(outline.problems.get(part.path, ()))
    places = [place for place in part.contents() if place.item or place.step != "format"]
    fields = [_field(place, problems) for place in places if not place.is_slot]
    extension = part.extension
    return {
        **wording(part),
        "path": part.path,
        "noun": part.form.noun,
        "role": part.form.role,
        "has_children": bool(extension and extension.has_children),
        "help": extension.description if extension else part.form.description,
        "fields": fields,
        "slots": [_slot(slot) for slot in part.slots() if slot.has_room],
        "list": _slot(part.parent) if part.parent and isinstance(part.step, int) else None,
        "problems": [problem_data(diagnostic) for _, diagnostic in problems],
    }


def palette(forms: Forms, role: str) -> list[dict[str, Any]]:
    """What can be added in a role."""
    entries = []
    for name, extension in choices(forms, role).items():
        entry = entry_of(extension, forms.catalog.codecs) if extension else _MOCK
        entries.append(
            {
                "name": name,
                "role": entry["role"],
                "help": entry["description"],
                "parameters": [parameter["name"] for parameter in entry["parameters"]],
                "has_children": bool(extension and extension.has_children),
            }
        )
    return entries


def _field(place: Place, problems: _Problems) -> dict[str, Any]:
    """A field, which takes its own problems out of the list."""
    data = _about(place)
    if place.is_mapping:
        data["entries"] = [_field(entry, problems) for entry in place.contents()]
    elif place.is_slot:
        data["slot"] = _slot(place)
    else:
        data["text"] = shown(place.item, place.form)
        data["is_name"] = is_name(place)
        data["is_list"] = place.form.element is not None and not place.form.takes_text
        data["longhand"] = _slot(place) if place.form.part else None
    own = [one for one in problems if place.item and one[0][: len(place.address)] == place.address]
    problems[:] = [one for one in problems if one not in own]
    return data | {"problems": [problem_data(diagnostic) for _, diagnostic in own]}


def _slot(slot: Place) -> dict[str, Any]:
    form = slot.form.part or slot.form
    return _about(slot) | {
        "name": slot_name(slot),
        "noun": form.noun,
        "role": form.role,
        "takes_many": slot.takes_many,
        "about": form.description,
    }


def _about(place: Place) -> dict[str, Any]:
    field = place.field
    default = parameter_of(field, place.forms.catalog.codecs)["default"] if field else None
    if field and "by default" in field.description.lower():
        default = None  # it depends on something, and the help says how
    one_of = place.parent.form.one_of if place.parent else ()
    is_undecided = place.step in one_of and place.parent is not None and place.parent.entries.keys().isdisjoint(one_of)
    is_inherited = len(place.path) == 2 and not is_name(place) and "extends" in place.holder.entries
    return {
        "key": "parameters" if place.is_body else place.step,
        "path": place.path,
        "type": field.type.label if field else "",
        "help": field.description if field else "",
        "default": _default_text(default),
        "is_required": field is not None and field.default is REQUIRED and not is_inherited,
        "is_alternative": is_undecided,
        "is_written": place.item is not None,
        "is_beside": place.is_beside,
    }


def _default_text(default: Any) -> str:
    if isinstance(default, list):
        return ", ".join(map(_default_text, default))
    if default is None or isinstance(default, dict) or str(default).startswith("<"):  # as an object of ours prints
        return ""
    return default if isinstance(default, str) else json.dumps(default).removesuffix(".0")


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
