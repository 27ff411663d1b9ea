"""A value much as it was typed, but so that two different values never look the same."""

from __future__ import annotations

import json
import re

from treeai._yaml.items import Item, resolve_scalar

_MISLEADING = re.compile(r"""^[\s\[{"]|\s$|\n""")
_SEPARATOR = re.compile(r"[,\[\]{}]")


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
