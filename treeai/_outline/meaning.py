"""One spelling for each value that was read, so that reformatting a file changes nothing."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Mapping
from enum import Enum
from typing import Any

from treeai._behavior.nodes.cooldown_and_max_runs import Cooldown
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.python import parse_python
from treeai._language.schema.catalog import Extension, Use
from treeai._language.schema.fields import REQUIRED, Fields, RecordType
from treeai._language.schema.hints import FreshDefault
from treeai._language.schema.reader import Ref
from treeai._language.schema.values import Arguments, Built, Computed, Converted, Place
from treeai._language.yaml.items import Item


def meaning(value: Any) -> str:
    match value:
        case Enum():
            return value.name
        case float() if value.is_integer():
            return str(int(value))
        case CheckedExpression():
            return f"={ast.unparse(value.tree)}"
        case Computed(expression):
            return meaning(expression)
        case Converted(literal):
            return meaning(literal)
        case FreshDefault(make):
            return meaning(make())
        case Cooldown(time=time, group=None):
            return meaning(time)
        case Built():
            return _built(value)
        case Arguments():
            return meaning(value.given)
        case Ref() | Extension():
            return repr(value.name)
        case Place():
            return repr(str(value))
        case Use(extension, arguments, extras):
            return f"{extension.name}{_given(extension.parameters, arguments.given)}{meaning(extras)}"
        case Item():
            return _unread(value)
        case Mapping():
            return "{" + ", ".join(sorted(f"{key!r}: {meaning(entry)}" for key, entry in value.items())) + "}"
        case tuple(((Place(), _), *_)):
            return _assignments(value)
        case list() | tuple():
            return "[" + ", ".join(map(meaning, value)) + "]"
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return meaning({f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.name != "written"})
    return repr(value)


def unless_default(value: Any, default: Any) -> str | None:
    meant = meaning(value)
    return None if default is not REQUIRED and meant == meaning(default) else meant


def _given(fields: Fields, values: Mapping[str, Any]) -> str:
    given = (field for field in fields.by_key.values() if field.name in values)
    pairs = ((field.key, unless_default(values[field.name], field.default)) for field in given)
    return "(" + ", ".join(f"{key}: {meant}" for key, meant in pairs if meant is not None) + ")"


def _built(value: Built) -> str:
    record = getattr(value.build, "__self__", None)
    parts = value.parts.given
    if isinstance(record, RecordType):
        return _given(record.fields, parts)
    return meaning(parts if value.build is dict else list(parts.values()))


def _assignments(pairs: tuple[tuple[Place, Any], ...]) -> str:
    """The meaning of a `set`, whose keys are written in an order that any expression may notice."""
    values = [(str(place), meaning(value)) for place, value in pairs]
    return repr(values if any(_is_computed(value) for _, value in pairs) else sorted(values))


def _is_computed(value: Any) -> bool:
    return (
        any(map(_is_computed, value.parts.given.values())) if isinstance(value, Built) else isinstance(value, Computed)
    )


def _unread(item: Item) -> str:
    """The meaning of a parameter that has no declared type, because only a mock supplies its task."""
    if item.is_expression:
        try:
            return f"={ast.unparse(parse_python(item.text[1:].strip(), mode='eval'))}"
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return item.text
    return meaning(item.value)
