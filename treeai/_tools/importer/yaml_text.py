"""Writing YAML with comments, in the style of the shipped assets."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from treeai._language.yaml.edits.scalars import quoted, spelled
from treeai._tools.importer.elements import Remark

_WIDTH = 110
_WORDS = frozenset({"true", "false", "null", "none", "yes", "no", "on", "off"})  # YAML 1.1's too, for other tools
_STARTS_AS_TEXT = re.compile(r"[^\W\d]|[/(]|=.|\\=")  # other tools may read the rest as numbers or dates


class Verbatim(str):
    """Text that needs no quotes, although it does not start with a letter, such as a duration."""


class Quoted(str):
    """Text that is written in quotes, since it would otherwise look like an expression that lacks its `=`."""


@dataclass(frozen=True)
class Remarked:
    """A value with comments above it."""

    value: Any
    remarks: Sequence[Remark]


def literal(value: Any) -> Any:
    """The value, written so that it is not taken for an expression."""
    if isinstance(value, str) and value.startswith("\\="):
        return f"={value!r}"
    return f"\\{value}" if isinstance(value, str) and value.startswith("=") else value


def document(data: dict[str, Any], remarks: Sequence[Remark]) -> str:
    return "".join(f"{line}\n" for line in (*_comments(remarks, ""), *_mapping(data, "", is_top=True)))


def node_text(node: Remarked) -> str:
    """Write one node as an item of a list."""
    return "\n".join(_list([node], ""))


def _comments(remarks: Sequence[Remark], indent: str) -> Iterator[str]:
    for remark in remarks:
        if isinstance(remark, str):
            lines = remark.splitlines()
        else:
            assert remark.location
            text = f"{PurePosixPath(remark.location.file).name}:{remark.location.line}: {remark.message}"
            lines = _wrapped(text, indent, "  ")
        for line in lines:
            yield f"{indent}# {''.join(char if char.isprintable() else ' ' for char in line)}".rstrip()


def _mapping(data: dict[str, Any], indent: str, is_top: bool = False) -> list[str]:
    lines: list[str] = []
    for key, value in data.items():
        if isinstance(value, Remarked):
            lines += _comments(value.remarks, indent)
            value = value.value
        start = f"{indent}{_scalar(key)}:"
        if key == "description" and isinstance(value, str) and len(start) + len(value) > _WIDTH:
            lines += _folded(start, value, indent + "  ")
        elif not isinstance(value, dict | list):
            lines.append(f"{start} {_scalar(value)}")
        elif not is_top and (flow := _flow(value)) and len(start) + len(flow) < _WIDTH:
            lines.append(f"{start} {flow}")
        else:
            lines += [start, *(_mapping if isinstance(value, dict) else _list)(value, indent + "  ")]  # type: ignore[arg-type]
    return lines


def _folded(start: str, text: str, indent: str) -> list[str]:
    lines = _wrapped(text, indent)
    if " ".join(lines) != text or not text.isprintable() or text.startswith(" "):
        return [f"{start} {_scalar(text)}"]
    return [f"{start} >-", *(indent + line for line in lines)]


def _wrapped(text: str, indent: str, hanging: str = "") -> list[str]:
    width = max(_WIDTH // 2, _WIDTH - len(indent))
    return textwrap.wrap(text, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False)


def _list(items: list[Any], indent: str) -> list[str]:
    lines: list[str] = []
    for item in items:
        if isinstance(item, Remarked):
            lines += _comments(item.remarks, indent)
            item = item.value
        first, *rest = _mapping(item, indent + "  ") if isinstance(item, dict) else [_scalar(item)]
        lines += [f"{indent}- {first.lstrip()}", *rest]
    return lines


def _flow(value: dict[str, Any] | list[Any]) -> str | None:
    """Write a mapping or a list on one line, if it holds only scalars."""
    if any(isinstance(part, dict | list | Remarked) for part in (value.values() if isinstance(value, dict) else value)):
        return None
    if isinstance(value, list):
        return f"[{', '.join(_scalar(part, in_flow=True) for part in value)}]"
    return f"{{{', '.join(f'{_scalar(k, in_flow=True)}: {_scalar(v, in_flow=True)}' for k, v in value.items())}}}"


def _scalar(value: Any, in_flow: bool = False) -> str:
    """Write a scalar, with quotes also where only a reader or another tool needs them."""
    is_text = isinstance(value, str) and not isinstance(value, Verbatim)
    if is_text and (isinstance(value, Quoted) or value.lower() in _WORDS or not _STARTS_AS_TEXT.match(value)):
        return quoted(value, '"')
    return spelled(value, '"', in_flow)
