"""From a value to the text in a field, and back. Nobody has to know YAML's quotes or brackets."""

from __future__ import annotations

import json
import re
from typing import Any

from treeai._language.yaml.edits.typed import Typed
from treeai._language.yaml.items import Item, resolve_scalar
from treeai._tools.studio.editor.forms import Form

_TOKEN = re.compile(r"""(?<!\w)(?:"(?:[^"\\]|\\.)*"|'[^']*')|[][(){},]""")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'""")
_MOST_LEVELS = 20


def shown(item: Item | None, form: Form, is_inner: bool = False) -> str:
    """A value as its field shows it. `value_of` gives it back."""
    if item is None or (item.value is None and not item.text):
        return ""
    if isinstance(item.value, dict):
        return "{" + ", ".join(f"{key}: {_in_flow(entry)}" for key, entry in item.value.items()) + "}"
    if isinstance(item.value, list):
        text = ", ".join(shown(entry, form.element or form, is_inner=True) for entry in item.value)
        is_clear = form.element and len(item.value) > form.takes_text and not _is_bracketed(text)
        return text if is_clear and not is_inner else f"[{text}]"
    is_mistakable = form.takes_anything and isinstance(item.value, str) and _is_yaml(item.text)
    would_split = is_inner and len(split(item.text)) > 1
    return json.dumps(item.text, ensure_ascii=False) if is_mistakable or would_split else item.text


def value_of(text: str, form: Form, level: int = 0) -> Any:
    """What a field's text means: a list if it has commas and the field takes one, a number if it spells one."""
    text = text.strip()
    if level > _MOST_LEVELS:
        return text
    has_lists = form.element and form.element.element and not form.element.takes_text
    is_one_item = has_lists and not text[1:].lstrip().startswith(("[", "]", "="))  # as [3, 4] is in a list of positions
    if (form.element or form.takes_anything) and _is_bracketed(text) and not is_one_item:
        return [value_of(part, form.element or form, level + 1) for part in split(text[1:-1]) if part.strip()]
    if form.element:
        parts = [part for part in split(text) if part.strip()]
        if len(parts) > 1 or not (form.takes_text or text.startswith("=") or text == "null"):
            return [value_of(part, form.element, level + 1) for part in parts]
    is_yaml = (form.takes_anything and _is_yaml(text)) or (level and _QUOTED.fullmatch(text))
    return Typed(text) if is_yaml or resolve_scalar(text) is not text else text


def split(text: str) -> list[str]:
    """The parts of a text between the commas that are outside brackets and quotes."""
    parts = []
    start = 0
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[({") - (token[0] in "])}")
        if token[0] == "," and depth <= 0:
            parts.append(text[start : token.start()])
            start = token.end()
    return [*parts, text[start:]]


def _is_bracketed(text: str) -> bool:
    return text.startswith("[") and text.endswith("]") and len(split(text)) == 1


def _is_yaml(text: str) -> bool:
    """Whether a text means something other than itself, in a field that takes any value."""
    is_mapping = text.startswith("{") and text.endswith("}")
    return is_mapping or _is_bracketed(text) or bool(_QUOTED.fullmatch(text)) or resolve_scalar(text) is not text


def _in_flow(item: Item) -> str:
    if isinstance(item.value, dict):
        return "{" + ", ".join(f"{key}: {_in_flow(entry)}" for key, entry in item.value.items()) + "}"
    if isinstance(item.value, list):
        return "[" + ", ".join(map(_in_flow, item.value)) + "]"
    needs_quotes = item.quoted or re.search(r"[][{},?\n]", item.text)
    return json.dumps(item.text, ensure_ascii=False) if needs_quotes else item.text or "null"
