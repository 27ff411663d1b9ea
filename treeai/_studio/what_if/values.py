"""A game's values as plain data, which outlasts its world and can be compared with another run's."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from enum import Enum
from typing import Any

from treeai._assets.systems import VALUES
from treeai._behavior.nodes import Node
from treeai._core.actor import Actor
from treeai._core.events import Event
from treeai._core.geometry import Position
from treeai._core.order import Order
from treeai._core.tags import Tags
from treeai._core.target import Target, given_position
from treeai._schema.codecs import Codecs
from treeai._schema.recorded_values import encode
from treeai._schema.values import Dynamic

_DEEPEST = 8
_VALUES = (Actor, Event, Tags, Enum, *VALUES)  # treeai's other classes are definitions, such as plans


def plain(value: Any, codecs: Codecs, depth: int = _DEEPEST) -> Any:
    """A value as a recording holds it, but neither rounded nor cut. A definition is None: only its effects count."""

    def each(part: Any) -> Any:
        return plain(part, codecs, depth - 1)

    if not depth or codecs.of(type(value)):
        return encode(value, codecs)
    match value:
        case Position():
            return {"position": list(value)}
        case Target():
            parts = [each(part) for part in (value.actor, given_position(value)) if part is not None]
            return parts[0] if len(parts) == 1 else parts
        case Order():
            return {"text": str(value)}
        case list() | tuple():
            return list(map(each, value))
        case dict():
            return {"mapping": [[each(key), each(part)] for key, part in value.items()]}
    if type(value).__module__.startswith("treeai._") and not isinstance(value, _VALUES):
        return None
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return each({field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)})
    return encode(value, codecs)


def parameters(node: Node, given: Mapping[str, Any], codecs: Codecs) -> dict[str, Any]:
    """All the parameters that a task got, by their keys. A mock gets none, so its own are taken as they are written."""
    if node.parameters and not given:
        written = node.parameters.value if isinstance(node.parameters.value, dict) else {"value": node.parameters}
        return {key: {"text": item.inline()} for key, item in written.items()}
    fields = node.extension.parameters.by_key.values() if node.extension else ()
    values = {field.key: given.get(field.name, field.default) for field in fields}
    return {key: None if isinstance(value, Dynamic) else plain(value, codecs) for key, value in values.items()}
