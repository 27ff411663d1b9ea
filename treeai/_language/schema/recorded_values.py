"""A game's values as a recording holds them, what has changed among them, and how they are shown."""

from __future__ import annotations

import json
import math
import numbers
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import Any

from treeai._core.actors import Actor, Position, Tags, Target
from treeai._language.schema.codecs import Codecs

ABSENT = {"absent": True}
_EXACT = 2**53  # the readers of JSON keep whole numbers exact below this
_DEEPEST = 6
_MOST_ITEMS = 200
_LONGEST_TEXT = 1000
_DIGITS = 6
_UNSEEN = object()


def encode(value: Any, codecs: Codecs) -> Any:
    """A snapshot of any value, of bounded size. A scalar that JSON can hold is returned itself."""
    kind = type(value)
    if value is None or kind is bool or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, Actor) and not codecs.by_class:  # as every command's blackboard has
        return {"actor": value.id}
    if kind is Position and not codecs.by_class:
        return {"position": coordinates(value)}
    return _Encoder(codecs).value(value, _DEEPEST)


def coordinates(position: Iterable[float]) -> list[float]:
    return [round(coordinate, 4) for coordinate in position]


def text_of(value: Any) -> str:
    """A value's `repr`, unless that fails or has an address in it, which would differ from run to run."""
    with suppress(Exception):
        if " at 0x" not in (text := repr(value)):
            return _shortened(text)
    return f"<{type(value).__name__}>"


JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False, allow_nan=False, default=text_of)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


class _Encoder:
    """An encoder that walks only the standard containers, since iterating over anything else might use it up."""

    def __init__(self, codecs: Codecs) -> None:
        self.codecs = codecs
        self.room = _MOST_ITEMS

    def value(self, value: Any, depth: int) -> Any:
        try:
            return self._encode(value, depth)
        except Exception:
            return {"text": f"<{type(value).__name__}>"}

    def _encode(self, value: Any, depth: int) -> Any:
        if self.codecs.by_class and (codec := self.codecs.of(type(value))):
            return {"coded": [type(value).__name__, *self._items([codec.save(value)], 1, depth)]}
        match value:
            case None | bool():
                return value
            case Enum():
                return {"text": f"{type(value).__name__}.{value.name}"}
            case str():
                return _shortened(str.__str__(value))
            case Actor() | Target(actor=Actor()):
                return {"actor": value.id}
            case Position() | Target():
                return {"position": coordinates(value.position if isinstance(value, Target) else value)}
            case int() | numbers.Integral():
                return int(value) if -_EXACT < int(value) < _EXACT else {"text": _shortened(str(value))}
            case float() | numbers.Real():
                return float(value) if math.isfinite(value) else {"text": str(float(value))}
            case dict():
                return {"mapping": self._items(value.items(), len(value), depth + 1)}
            case set() | frozenset():
                return self._items(sorted(value, key=text_of), len(value), depth)
            case list() | tuple() | deque() | Tags():
                return self._items(value, len(value), depth)
        return {"text": text_of(value)}

    def _items(self, items: Iterable[Any], count: int, depth: int) -> list[Any]:
        kept = []
        for item in islice(items, _MOST_ITEMS if depth > 0 else 0):
            if self.room <= 0:
                break
            self.room -= 1
            kept.append(self.value(item, depth - 1))
        return kept if len(kept) == count else [*kept, {"more": count - len(kept)}]


@dataclass(slots=True)
class _Fixed:
    """A value whose encoding cannot change."""

    source: Any
    encoded: Any


def _is_fixed(value: Any, codecs: Codecs) -> bool:
    if codecs.by_class and codecs.of(type(value)):
        return False
    if type(value) is tuple:
        return all(type(item) in (int, float, str, bool) for item in value)
    return isinstance(value, Position | Actor | Enum) or (isinstance(value, Target) and value.actor is not None)


def changes(values: Mapping[Any, Any], seen: dict[Any, Any], codecs: Codecs) -> dict[str, Any]:
    """The values that differ from `seen`, which is brought up to date. This is the hot loop of a recording.

    `seen` has the encoded values. An unchanged scalar is therefore the very same object, as is a `_Fixed` source,
    while anything that can change in place never is, and is encoded again.
    """
    changed = {}
    for key, value in values.items():
        try:
            old = seen[key]
        except KeyError:
            old = _UNSEEN
        if old is value:
            continue
        if type(old) is _Fixed:
            if old.source is value:
                continue
            old = old.encoded
        kind = type(value)
        if (kind is float or kind is int) and -_EXACT < value < _EXACT:
            new = seen[key] = value
        else:
            new = encode(value, codecs)
            seen[key] = _Fixed(value, new) if new is not value and _is_fixed(value, codecs) else new
        if new != old or type(new) is not type(old):
            changed[key if type(key) is str else _name(key)] = new
    if len(seen) != len(values):
        for key in [key for key in seen if key not in values]:
            del seen[key]
            changed[_name(key)] = ABSENT
    return changed


def _name(key: Any) -> str:
    return str.__str__(key) if isinstance(key, str) else text_of(key)


def shown(value: Any) -> str:
    """An encoded value, as an asset would write it."""
    match value:
        case float():
            return _number(value)
        case str():
            return f'"{value}"'
        case list():
            return f"[{', '.join(map(shown, value))}]"
        case {"actor": text} | {"text": text}:
            return str(text)
        case {"position": position}:
            return f"({', '.join(_number(round(coordinate, 2)) for coordinate in position)})"
        case {"mapping": items}:
            return f"{{{', '.join(map(_item, items))}}}"
        case {"coded": [name, data]}:
            return f"{name} {shown(data)}"
        case {"more": count}:
            return f"… {count} more"
    return json.dumps(value)


def cell(value: Any) -> str | float | None:
    """A key's value: None if it is absent, a number for the field to draw with, or else text."""
    if type(value) is int:
        return value
    if type(value) is float:
        return float(_number(value))
    return None if type(value) is dict and "absent" in value else shown(value)


def _item(item: Any) -> str:
    if not isinstance(item, list) or len(item) != 2 or (isinstance(item[0], dict) and "more" in item[0]):
        return "…"
    return f"{item[0] if isinstance(item[0], str) else shown(item[0])}: {shown(item[1])}"


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.{_DIGITS}g}"
