"""The settings of a node or a record, in the order of their declaration rather than the file's."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from treeai._behavior.nodes import Node
from treeai._behavior.reading import MODIFIERS
from treeai._language.fields import REQUIRED
from treeai._language.hints import record_of
from treeai._language.items import Item
from treeai._language.values import Arguments
from treeai._review.graphs.meaning import meaning, unless_default
from treeai._review.graphs.parts import Setting

_GUARDS = ("if", "weight", "score", "can_obey", "valid_target")
_LONGEST_LIST = 36


def setting(item: Item, meant: str | None, *, is_modifier: bool = False, is_bare: bool = False) -> Setting:
    text = item.inline()
    is_long = isinstance(item.value, list) and len(text) > _LONGEST_LIST and not all(e.is_scalar for e in item.value)
    entries = tuple(map(unbraced, item.value)) if is_long and not is_bare else ()
    return Setting(unbraced(item) if is_bare else text, meant, is_modifier, is_bare, entries)


def unbraced(item: Item) -> str:
    return item.inline()[1:-1] if isinstance(item.value, dict) and item.value else item.inline()


def record_settings(record: Any, leave_out: Collection[str] = ()) -> dict[str, Setting]:
    """What was written of an asset or of a record in one. A mapping's keys each count, as in `blackboard.ammo`."""
    settings = {}
    for key, field in record_of(type(record)).fields.by_key.items():
        item, value = record.written.get(key), getattr(record, field.name)
        if item is None or key in leave_out or field.name in ("name", "format"):
            continue
        entries = value.given if isinstance(value, Arguments) else value
        if isinstance(entries, Mapping):
            settings |= {f"{key}.{n}": setting(item.value[n], meaning(entries[n])) for n in sorted(entries)}
        else:
            settings[key] = setting(item, unless_default(value, field.default), is_modifier=key in _GUARDS)
    return settings


def node_settings(node: Node, leave_out: Collection[str] = ()) -> dict[str, Setting]:
    settings = {key: value for key, value in _parameters(node) if key not in leave_out}
    for key in MODIFIERS:
        if key in node.modifiers and key != "name":
            meant = unless_default(node.modifiers[key], 1 if key == "weight" else REQUIRED)
            shared_key = f"{key} (modifier)" if key in settings else key  # a task may have a parameter of that name
            settings[shared_key] = setting(node.written.value[key], meant, is_modifier=True)
    return settings


def _parameters(node: Node) -> Iterator[tuple[str, Setting]]:
    body, extension = node.written.get(node.kind), node.extension
    if body is None:
        return
    if extension is None:
        entries = body.value if isinstance(body.value, dict) else {} if body.value is None else {"value": body}
        yield from ((key, setting(entries[key], meaning(entries[key]))) for key in sorted(entries))
        return
    fields = extension.parameters.by_key
    is_short = extension.shorthand and not (isinstance(body.value, dict) and len(fields) > 1)
    for key, field in fields.items():
        is_bare = key == extension.shorthand
        item = body if is_short and is_bare else body.get(key)
        if item is not None and field.name in node.arguments.given:
            yield key, setting(item, unless_default(node.arguments.given[field.name], field.default), is_bare=is_bare)
