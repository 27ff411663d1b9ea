"""The settings of a node or a record, in the order of their declaration rather than the file's."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.reading import MODIFIERS
from treeai._language.schema.fields import REQUIRED
from treeai._language.schema.hints import record_of
from treeai._language.schema.values import Arguments
from treeai._language.yaml.items import Item, resolve_scalar
from treeai._outline.meaning import meaning, unless_default
from treeai._outline.parts import Setting

_GUARDS = ("if", "weight", "score", "can_obey", "valid_target")
_MODIFIER_DEFAULTS = {"weight": 1, "uninterruptible": False, "ends_turn": False}
_LONGEST_INLINE = 44
_MISLEADING = re.compile(r"""^[\s\[{"]|\s$|\n""")
_SEPARATOR = re.compile(r"[,\[\]{}]")


def setting(item: Item, meant: str | None, *, is_modifier: bool = False, is_bare: bool = False) -> Setting:
    is_expression = meant is not None and meant.startswith("=")  # its quotes and line breaks mean nothing
    text = item.inline() if is_expression else spelled(item)
    if is_bare and isinstance(item.value, dict):
        text = text[1:-1]
    return Setting(text, meant, is_modifier, is_bare, () if _fits(item) else tuple(_block(item)))


def description(text: str) -> Setting:
    """The setting for an asset's or a node's description, which is prose and may be wrapped in any way."""
    words = " ".join(text.split())
    return Setting(words, words or None)


def _fits(item: Item) -> bool:
    if isinstance(item.value, list) and any(isinstance(entry.value, dict) for entry in item.value):
        return False
    is_flat = item.is_scalar or (isinstance(item.value, list) and all(entry.is_scalar for entry in item.value))
    return is_flat or len(spelled(item)) <= _LONGEST_INLINE


def _block(item: Item) -> Iterator[str]:
    """A list or a mapping in YAML's block style."""
    if isinstance(item.value, dict):
        for key, entry in item.value.items():
            yield from [f"{key}: {spelled(entry)}"] if _fits(entry) else [f"{key}:", *(f"  {x}" for x in _block(entry))]
        return
    for entry in item.value:
        is_pair = isinstance(entry.value, dict) and len(entry.value) == 1
        first, *rest = [spelled(entry)] if _fits(entry) and not is_pair else _block(entry)
        yield from (f"- {first}", *(f"  {line}" for line in rest))


def record_settings(record: Any, leave_out: Collection[str] = ()) -> dict[str, Setting]:
    """What was written of an asset or of a record in one. A mapping's keys each count, as in `blackboard.ammo`."""
    settings: dict[str, Setting] = {}
    if record.written.is_scalar:  # it is a bare name, or was made in Python
        return settings
    for key, field in record_of(record.__class__).fields.by_key.items():
        item = record.written.get(key)
        value = getattr(record, field.name)
        if item is None or key in leave_out or field.name in ("name", "format"):
            continue
        entries = value.given if isinstance(value, Arguments) else value
        if key == "description":
            settings[key] = description(value)
        elif isinstance(entries, Mapping):
            for name in sorted(entries):
                settings[f"{key}.{name}"] = replace(setting(item.value[name], meaning(entries[name])), group=key)
        else:
            settings[key] = setting(item, unless_default(value, field.default), is_modifier=key in _GUARDS)
    return settings


def node_settings(node: Node, leave_out: Collection[str] = ()) -> dict[str, Setting]:
    settings = {key: value for key, value in _parameters(node) if key not in leave_out}
    for key in MODIFIERS:
        if (key in node.modifiers and key != "name") or (key == "ends_turn" and node.ends_turn):
            shared_key = f"{key} (modifier)" if key in settings else key  # a task may have a parameter of that name
            settings[shared_key] = replace(_modifier(node, key), is_modifier=True)
    return settings


def _modifier(node: Node, key: str) -> Setting:
    if key == "description":
        return description(node.modifiers[key])
    if key not in node.modifiers:  # an action by its task's default
        return Setting("true", meaning(True))
    return setting(node.written.value[key], unless_default(node.modifiers[key], _MODIFIER_DEFAULTS.get(key, REQUIRED)))


def _parameters(node: Node) -> Iterator[tuple[str, Setting]]:
    body = node.written.get(node.kind)
    extension = node.extension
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


def spelled(item: Item, *, is_nested: bool = False) -> str:
    if isinstance(item.value, dict):
        return "{" + ", ".join(f"{key}: {spelled(entry, is_nested=True)}" for key, entry in item.value.items()) + "}"
    if isinstance(item.value, list):
        return "[" + ", ".join(spelled(entry, is_nested=True) for entry in item.value) + "]"
    if not isinstance(item.value, str) or item.is_expression:
        return item.inline()
    text = item.text
    needs_quotes = resolve_scalar(text) != text or _MISLEADING.search(text) or (is_nested and _SEPARATOR.search(text))
    return json.dumps(text, ensure_ascii=False) if needs_quotes else text
