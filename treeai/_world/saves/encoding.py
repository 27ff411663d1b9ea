"""Values as JSON. What JSON lacks becomes an object with one key, which names its type.

A value is written where it is first met. If it can change and is met again, it moves to the save's `objects`, so that
all that shared it share it again. Each place then has `{"object": number}`. A list's first place must stay a list, and
so has `[{"list": number}]`.
"""

from __future__ import annotations

import dataclasses
import json
import math
import struct
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from enum import Enum, Flag
from functools import cached_property, partial
from typing import Any

from treeai._assets.systems import VALUES
from treeai._core.actors import Actor, Order, Position, Tags, Target, key_of, parts_of
from treeai._core.diagnostics import SaveError, describe, reserve_stack
from treeai._core.runtime import Data, Event, Memo
from treeai._core.status import Status
from treeai._language.schema.codecs import Codec, Codecs
from treeai._language.schema.reader import Ref
from treeai._language.schema.references import Asset
from treeai._language.schema.values import Output

DEEPEST_VALUE = 500
OWN_CLASSES: Mapping[str, type] = {cls.__name__: cls for cls in (Status, Event, *VALUES)}
_DEEPEST_IN_PLACE = 12  # what is deeper goes to `objects`, which keeps the JSON shallow
_MOST_BITS = 14_000  # Python reads and writes whole numbers of up to 4,300 digits
_OURS = (Ref, Asset, Enum, *VALUES)  # which are known by their names or their values
_PLAIN = frozenset({type(None), bool, str})
_NUMBERS = frozenset({int, float})
_LONG = 32  # a list of so many floats is written as their bytes, since their digits take far longer
_LARGE = 1e300  # a number below this is finite, and has few enough bits

_Writer = Callable[[Any, int], Data]  # given a value, and the depth of its parts


def class_name(cls: type) -> str:
    own = next((name for name, ours in OWN_CLASSES.items() if ours is cls), None)
    return own or f"{cls.__module__}.{cls.__qualname__}"


def _other_attributes(record: Any) -> list[str]:
    """What a dataclass has set on itself. Python's own marks and cached properties do not count."""
    names = (name for name in vars(record) if not name.startswith("__"))
    return [name for name in names if not isinstance(getattr(type(record), name, None), cached_property)]


def _number(value: float) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if value.bit_length() > _MOST_BITS:
        raise TypeError(f"it holds a whole number of more than {_MOST_BITS:,} bits")
    return value


def _output(value: Output[Any], depth: int) -> Data:
    owner, _, key = value.key.rpartition(".")
    return {"output": [owner or "blackboard", key]}


class ValueEncoder:
    """The `Encoder` of a save. Actors and orders become their places in the growing `actors` and `orders`."""

    def __init__(self, actors: Iterable[Actor], codecs: Codecs) -> None:
        self._codecs = codecs
        self.actors = {actor: number for number, actor in enumerate(actors)}
        self.orders: dict[Order, int] = {}
        self.memo = Memo()
        self._tables: dict[str, list[Any]] = {}
        self._places: dict[tuple[str, Hashable], int] = {}
        self._fields: dict[str, list[str]] = {}  # of each dataclass, by which a restore knows one that has been lost
        self._writers = self.memo[self._writer_for]
        self._written: dict[int, Any] = {}  # the JSON of each value that can change, by the value's `id`
        self._alive: list[Any] = []  # those values, so that no other takes an `id`
        self._objects: dict[int, tuple[int, Any]] = {}  # the number and the JSON of a shared one, by the JSON's `id`
        self._unmade: set[int] = set()  # the values whose codecs' results are being written

    def finish(self) -> Data:
        """Move the shared values out of their first places. Returns the tables for the top of the save."""
        objects = []
        for number, data in self._objects.values():
            objects.append(data.copy())
            data.clear()
            if isinstance(data, list):
                data.append({"list": number})
            else:
                data["object"] = number
        self._written.clear()  # now, since the writers make a cycle that only the collector would free
        self._alive.clear()
        return self._tables | {"objects": objects, "fields": self._fields}

    def once(self, table: str, key: Hashable, describe: Callable[[], Any]) -> int:
        if (table, key) not in self._places:
            description = describe()
            self._places[table, key] = len(self._tables.setdefault(table, []))
            self._tables[table].append(description)
        return self._places[table, key]

    def actor(self, actor: Actor) -> int:
        if actor not in self.actors and not actor.removed:
            raise TypeError(f"'{actor}' is in another world")
        return self.actors.setdefault(actor, len(self.actors))

    def order(self, order: Order) -> int:
        return self.orders.setdefault(order, len(self.orders))

    def entries(self, values: Mapping[str, Any], owner: str) -> Data:
        """A mapping of named values, with errors that say which."""
        data = dict(values)
        count = len(self._alive)
        for name, value in values.items():
            if not isinstance(name, str):
                raise self._refusal(owner, f"its key {name!r} is not text", count)
            kind = type(value)
            if not (kind in _PLAIN or (kind in _NUMBERS and abs(value) < _LARGE)):
                try:
                    data[name] = self._value(value, 0)
                except (TypeError, AttributeError) as error:
                    raise self._refusal(f"'{name}' of {owner}", error, count) from None
        return data

    def blackboard(self, values: dict[str, Any], owner: str) -> Any:
        """As `entries`, for a mapping that a value may refer to. It is read back with `value`."""
        if id(values) in self._written:
            return self._reference(self._written[id(values)])
        data = self._written[id(values)] = {}
        self._alive.append(values)
        data["map"] = self.entries(values, owner) if values else {}
        return data

    def value(self, value: Any, name: str) -> Any:
        count = len(self._alive)
        try:
            return self._value(value, 0)
        except (TypeError, AttributeError) as error:
            raise self._refusal(name, error, count) from None

    def _refusal(self, name: str, reason: object, count: int) -> SaveError:
        """Forget all but the first `count` values, since the save may go on without one that was half written."""
        while len(self._alive) > count:
            del self._written[id(self._alive.pop())]
        return SaveError(f"cannot save {name}: {reason}")

    def _value(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind in _NUMBERS:
            return _number(value)
        write, can_change = self._writers[kind]
        if can_change and id(value) in self._written:
            if id(value) in self._unmade:
                raise TypeError("it contains itself, so its codec could not make it again")
            return self._reference(self._written[id(value)])
        if depth > _DEEPEST_IN_PLACE:
            if depth >= DEEPEST_VALUE:
                raise TypeError(f"it is nested more than {DEEPEST_VALUE} levels deep")
            reserve_stack(depth)
        if not can_change:
            parts = write(value, depth + 1)
            return self._reference(parts) if depth > _DEEPEST_IN_PLACE and kind in (tuple, frozenset) else parts
        data: Any = [] if kind is list else {}
        self._written[id(value)] = data  # before its parts, since it may be among them
        self._alive.append(value)
        if kind is list:
            data += write(value, depth + 1)
        else:
            data |= write(value, depth + 1)
        return self._reference(data) if depth > _DEEPEST_IN_PLACE else data

    def _reference(self, data: Any) -> Data:
        return {"object": self._objects.setdefault(id(data), (len(self._objects), data))[0]}

    def _each(self, values: Iterable[Any], depth: int) -> list[Any]:
        data = []
        for value in values:
            kind = type(value)
            is_plain = abs(value) < _LARGE if kind in _NUMBERS else kind in _PLAIN
            data.append(value if is_plain else self._value(value, depth))
        return data

    def _writer_for(self, kind: type) -> tuple[Callable[[Any, int], Any], bool]:
        """How to write the values of a class, and whether they can change."""
        if kind is list or kind is dict:
            return self._list if kind is list else self._mapping, True
        if kind is tuple:
            return lambda value, depth: {"tuple": self._list(value, depth)}, False
        if kind is set or kind is frozenset:
            return lambda value, depth: {kind.__name__: sorted(self._each(value, depth), key=json.dumps)}, kind is set
        name = class_name(kind)
        if codec := self._codecs.of(kind):
            return partial(self._coded, codec, class_name(codec.cls)), not issubclass(kind, _OURS)
        writers: dict[type, _Writer] = {
            Position: lambda value, depth: {"position": list(value)},
            Tags: lambda value, depth: {"tags": list(value)},
            deque: lambda value, depth: {"deque": [self._list(value, depth), value.maxlen]},
            Actor: lambda value, depth: {"actor": self.actor(value)},
            Target: self._target,
            Order: lambda value, depth: {"order": self.order(value)},
            Output: _output,
            Ref: lambda value, depth: {"reference": [value.family, value.name]},
            Asset: lambda value, depth: {"asset": [value.family, value.name]},
            Flag: lambda value, depth: {"flag": [name, value.value]},
            Enum: lambda value, depth: {"enum": [name, value.name]},  # its number may shift
        }
        for base, write in writers.items():
            if issubclass(kind, base):
                return write, base is deque
        if dataclasses.is_dataclass(kind):
            self._fields.setdefault(name, fields := [field.name for field in dataclasses.fields(kind)])
            return partial(self._record, name, dict.fromkeys(fields)), not issubclass(kind, _OURS)
        return self._other, False

    def _list(self, values: Collection[Any], depth: int) -> list[Any]:
        if len(values) >= _LONG and set(map(type, values)) == {float}:
            return [{"floats": b64encode(struct.pack(f"<{len(values)}d", *values)).decode()}]
        return self._each(values, depth)

    def _mapping(self, value: dict[Any, Any], depth: int) -> Data:
        for key in value:
            if type(key) is not str:
                return {"zip": [self._list(value, depth), self._list(value.values(), depth)]}
        return {"map": self._in_place(value.copy(), depth)}

    def _in_place(self, data: Data, depth: int) -> Data:
        for key, value in data.items():
            kind = type(value)
            if not (abs(value) < _LARGE if kind in _NUMBERS else kind in _PLAIN):
                data[key] = self._value(value, depth)
        return data

    def _coded(self, codec: Codec, name: str, value: Any, depth: int) -> Data:
        try:
            saved = codec.save(value)
        except Exception as error:
            raise TypeError(f"the codec of {codec.cls.__name__} failed: {describe(error)}") from error
        subclass = [] if type(value) is codec.cls else [type(value).__name__]
        self._unmade.add(id(value))
        try:
            return {"coded": [name, self._value(saved, depth), *subclass]}
        finally:
            self._unmade.discard(id(value))

    def _target(self, value: Target, depth: int) -> Data:
        actor, position, source_tag, tags = parts_of(value)
        parts = [
            None if actor is None else {"actor": self.actor(actor)},
            None if position is None else {"position": list(position)},
            self._value(source_tag, depth),
            list(tags),
        ]
        if (key := key_of(value)) is None:
            return {"target": parts}
        return {"keyed_target": self.once("keyed_targets", value, lambda: [*parts, self._value(key, depth)])}

    def _record(self, name: str, fields: dict[str, None], value: Any, depth: int) -> Data:
        has_others = not getattr(value, "__dict__", fields).keys() <= fields.keys()
        names = [*fields, *_other_attributes(value)] if has_others else fields
        return {"record": [name, self._in_place({one: getattr(value, one) for one in names}, depth)]}

    def _other(self, value: Any, depth: int) -> Any:
        if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
            return self._value(value.item(), depth)
        raise TypeError(f"a {type(value).__name__} is not plain data, and registry.codec has not been called for it")
