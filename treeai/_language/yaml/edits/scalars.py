"""Spelling scalars, with quotes only where they are needed."""

import json
import re
from typing import Any

from treeai._language.yaml.edits.layout import indented
from treeai._language.yaml.edits.nodes import Reading, Unreadable
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.files import UNPRINTABLE
from treeai._language.yaml.items import resolve_scalar

_SURELY_PLAIN = re.compile(r"[\w=](?: ?[\w.=<>!+*/-])*", re.ASCII)
_ENDS_FLOW_SCALAR = re.compile(r"[,\[\]{}?]")  # a '?' does so in PyYAML's own parser
_NEEDS_ESCAPE = re.compile(rf"{UNPRINTABLE.pattern}|[\t\n\r\ufeff]")


def spelled(value: Any, quote: str, in_flow: bool) -> str:
    """A scalar on one line. `quote` is the kind of quote to prefer."""
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int | float):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    if not isinstance(value, str):
        raise Refused(f"YAML has no way to write a {type(value).__name__}")
    return value if resolve_scalar(value) is value and is_plain(value, in_flow) else quoted(value, quote)


def spelled_key(key: str, quote: str) -> str:
    """A key. The loader takes keys as they are typed, so one that looks like a number needs no quotes."""
    if _SURELY_PLAIN.fullmatch(key):
        return key
    return key if is_plain(key, in_flow=True) and _reads(f"a:\n  {key}: 0", {"a": {key: 0}}) else quoted(key, quote)


def is_plain(text: str, in_flow: bool) -> bool:
    """Whether a text is one whole scalar without quotes."""
    if _SURELY_PLAIN.fullmatch(text):
        return True
    if not text or _NEEDS_ESCAPE.search(text) or (in_flow and _ENDS_FLOW_SCALAR.search(text)):
        return False
    value = resolve_scalar(text)
    if in_flow:
        return _reads(f"- {{a: {text}, b: [{text}]}}", [{"a": value, "b": [value]}])
    return _reads(f"a: {text}\nb:\n- {text}", {"a": value, "b": [value]})


def quoted(text: str, quote: str) -> str:
    prefers_single = "'" not in text and (quote == "'" or '"' in text or "\\" in text)
    if prefers_single and not _NEEDS_ESCAPE.search(text) and "\\u" not in text:
        return f"'{text}'"
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def escaped(text: str, style: str) -> str:
    """Text to put inside a scalar that starts with `style`, which is a quote or the mark of a block."""
    if style == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("'", "''") if style == "'" else text


def literal(text: str, indent: int) -> str | None:
    """A text of several lines as a block scalar, if it can be one."""
    lines = text.removesuffix("\n")
    block = ("|\n" if text.endswith("\n") else "|-\n") + indented(lines, indent)
    return block if "\n" in lines and lines == lines.strip() and _reads(f"- {block}\n", [text]) else None


def _reads(text: str, data: Any) -> bool:
    try:
        return repr(Reading(text).data) == repr([data])
    except Unreadable:
        return False
