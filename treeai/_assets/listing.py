"""What is registered, as plain data."""

from __future__ import annotations

import dataclasses
import inspect
import json
import math
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from treeai._behavior.nodes.traits import NodeTraits
from treeai._core.actors import Position
from treeai._language.expressions.expression import Function
from treeai._language.schema.annotations import signature_of
from treeai._language.schema.catalog import Catalog, Extension
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.fields import REQUIRED, Field
from treeai._language.schema.hints import FreshDefault
from treeai._language.schema.values import Arguments

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in the text that Python gives an object that has none of its own


def listing(catalog: Catalog) -> list[dict[str, Any]]:
    """An entry for each extension, by role and then by name."""
    entries = [
        entry_of(extension, catalog.codecs) for known in catalog.extensions.values() for extension in known.values()
    ]
    roles = ["node", "task", "control", *catalog.extensions]
    return sorted(entries, key=lambda entry: (roles.index(entry["role"]), entry["name"]))


def entry_of(extension: Extension, codecs: Codecs) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": extension.name, "role": _role(extension), "description": extension.description}
    if entry["role"] in ("task", "control"):
        entry |= {
            "instant": extension.instant,
            "ends_turn": extension.ends_turn,
            "has_code": extension.code is not None,
        }
    if extension.role == "function":
        return entry | {"parameters": list(_arguments(extension.code, codecs))}
    return entry | {"parameters": [parameter_of(field, codecs) for field in extension.parameters.by_key.values()]}


def parameter_text(parameter: dict[str, Any]) -> str:
    """A parameter's entry in words."""
    return f"{parameter['name']}: {parameter['type']} ({_need(parameter)}). {parameter['description']}"


def after_name(entry: dict[str, Any]) -> str:
    """What follows an entry's name: a function's arguments, or notes on a task."""
    if entry["role"] == "function":
        return f"({', '.join(p['name'] if p['required'] else '[' + p['name'] + ']' for p in entry['parameters'])})"
    notes = list(_notes(entry))
    return f" ({', '.join(notes)})" if notes else ""


def _notes(entry: dict[str, Any]) -> Iterator[str]:
    if entry["role"] == "task":
        yield "instant" if entry["instant"] else "long"
        yield from ["ends the turn"] * entry["ends_turn"]
    if not entry.get("has_code", True):
        yield "no code yet"


def _need(parameter: dict[str, Any]) -> str:
    if parameter["default"] is None:
        return "required" if parameter["required"] else "optional"
    return f"default {json.dumps(parameter['default'], ensure_ascii=False)}"


def _role(extension: Extension) -> str:
    """The registry's word for it. The tree language's own kinds stay `node`."""
    if extension.role != "node" or NodeTraits.of(extension.code).keyword:
        return extension.role
    return "control" if extension.has_children else "task"


def parameter_of(field: Field, codecs: Codecs) -> dict[str, Any]:
    return _described(field.key, field.type.label, field.default, codecs, field.description)


def _arguments(function: Function, codecs: Codecs) -> Iterator[dict[str, Any]]:
    try:
        parameters = list(signature_of(function.call).parameters.values())[function.takes_context :]
    except ValueError:  # some of Python's own functions do not tell
        parameters = [inspect.Parameter("values", inspect.Parameter.VAR_POSITIONAL)]
    for parameter in parameters:
        if parameter.kind is parameter.VAR_POSITIONAL:
            yield _described(parameter.name, "any number of values", (), codecs)
        elif parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            default = REQUIRED if parameter.default is parameter.empty else parameter.default
            yield _described(parameter.name, "any value", default, codecs)


def _described(name: str, label: str, default: Any, codecs: Codecs, description: str = "") -> dict[str, Any]:
    is_required = default is REQUIRED
    default = None if is_required else _plain(default, codecs)
    return {"name": name, "type": label, "required": is_required, "default": default, "description": description}


def _plain(value: Any, codecs: Codecs) -> Any:
    """A default, as a designer would write it."""
    if isinstance(value, FreshDefault):
        return _plain(value.make(), codecs)
    if isinstance(value, Arguments):
        return _plain(value.given, codecs)
    if codec := codecs.of(type(value)):
        return _plain(codec.save(value), codecs)
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, Mapping):
        return {_text(key): _plain(part, codecs) for key, part in value.items()}
    if isinstance(value, list | tuple | Position):
        return [_plain(part, codecs) for part in value]
    if isinstance(value, set | frozenset):
        return sorted((_plain(part, codecs) for part in value), key=str)
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name, None), codecs) for field in dataclasses.fields(value)}
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")  # JSON has neither
    return value if isinstance(value, str | int | float | None) else _text(value)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else _ADDRESS.sub("", str(value))
