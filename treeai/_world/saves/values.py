"""Values as JSON. What JSON lacks becomes an object with one key, which names its type.

A value that can change is written once, in the save's `objects`, so that all that shared it share it again.
"""

from __future__ import annotations

import dataclasses
import json
import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import MISSING
from enum import Enum, Flag
from functools import cache, cached_property
from typing import Any

from treeai._assets.systems import VALUES
from treeai._core.actors import Actor, Order, Position, Tags, Target, key_of, parts_of
from treeai._core.diagnostics import Location, SaveError, describe, reserve_stack
from treeai._core.runtime import BaseContext, Data, Event, K, Losses, T
from treeai._core.status import Status
from treeai._language.schema.codecs import Codec, Codecs
from treeai._language.schema.reader import Ref
from treeai._language.schema.references import Asset, AssetTable
from treeai._language.schema.values import Output, Place

DEEPEST_VALUE = 500
_MOST_BITS = 14_000  # Python reads and writes whole numbers of up to 4,300 digits
_COLLECTIONS: Mapping[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_CHANGING = (list, dict, set, deque)
_OURS = (Ref, Asset, Enum, *VALUES)  # which are known by their names or their values
_OWN_CLASSES: Mapping[str, type] = {cls.__name__: cls for cls in (Status, Event, *VALUES)}


def class_name(cls: type) -> str:
    own = next((name for name, ours in _OWN_CLASSES.items() if ours is cls), None)
    return own or f"{cls.__module__}.{cls.__qualname__}"


def by_name(classes: Iterable[type] | Mapping[str, type]) -> dict[str, type]:
    return dict(classes) if isinstance(classes, Mapping) else {class_name(cls): cls for cls in classes}


def _is_record(value: Any) -> bool:
    return dataclasses.is_dataclass(value) and not isinstance(value, type)


def _attribute_names(record: Any) -> list[str]:
    """A dataclass's fields, and what else it has set on itself. Python's own marks and cached properties are not."""
    others = (name for name in getattr(record, "__dict__", ()) if not name.startswith("__"))
    kept = (name for name in others if not isinstance(getattr(type(record), name, None), cached_property))
    return list(dict.fromkeys([*(field.name for field in dataclasses.fields(record)), *kept]))


def _saved_by(codec: Codec, value: Any) -> Any:
    try:
        return codec.save(value)
    except Exception as error:
        raise TypeError(f"the codec of {codec.cls.__name__} failed: {describe(error)}") from error


class ValueEncoder:
    """The `Encoder` of a save. Actors and orders become their places in the growing `actors` and `orders`.

    Attributes:
        fields: The fields of each dataclass that it has met, by which a restore knows one that has been lost since.
    """

    def __init__(self, actors: Iterable[Actor], codecs: Codecs) -> None:
        self._codecs = codecs
        self.actors = {actor: number for number, actor in enumerate(actors)}
        self.orders: dict[Order, int] = {}
        self.tables: dict[str, list[Any]] = {"objects": []}
        self.fields: dict[str, list[str]] = {}
        self._objects: dict[
            int, tuple[int, Any]
        ] = {}  # by `id`: its number, and the value, which keeps that `id` its own
        self._unmade: set[int] = set()  # the values whose codecs' results are being written
        self._places: dict[tuple[str, Hashable], int] = {}

    def once(self, table: str, key: Hashable, describe: Callable[[], Any]) -> int:
        if (table, key) not in self._places:
            description = describe()
            self._places[table, key] = len(self.tables.setdefault(table, []))
            self.tables[table].append(description)
        return self._places[table, key]

    def actor(self, actor: Actor) -> int:
        if actor not in self.actors and not actor.removed:
            raise TypeError(f"'{actor}' is in another world")
        return self.actors.setdefault(actor, len(self.actors))

    def order(self, order: Order) -> int:
        return self.orders.setdefault(order, len(self.orders))

    def entries(self, values: Mapping[str, Any], owner: str) -> dict[str, Any]:
        """A mapping of named values, with errors that say which."""
        if odd := [name for name in values if not isinstance(name, str)]:
            raise SaveError(f"cannot save {owner}: its key {odd[0]!r} is not text")
        return {name: self.value(value, f"'{name}' of {owner}") for name, value in values.items()}

    def blackboard(self, values: dict[str, Any], owner: str) -> Any:
        """As `entries`, for a mapping that a value may refer to. It is read back with `value`."""
        if id(values) in self._objects:
            return self.value(values, owner)
        return self._add_object(values, lambda: {"dict": list(self.entries(values, owner).items())})

    def value(self, value: Any, name: str) -> Any:
        objects = self.tables["objects"]
        count = len(objects)
        try:
            return self._value(value, 0)
        except (TypeError, AttributeError) as error:
            for _ in objects[count:]:  # the save may go on without this value
                self._objects.popitem()
            del objects[count:]
            raise SaveError(f"cannot save {name}: {error}") from None

    def _value(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is int and value.bit_length() > _MOST_BITS:
            raise TypeError(f"it holds a whole number of more than {_MOST_BITS:,} bits")
        if value is None or kind in (bool, int, str):
            return value
        if kind is float:
            return value if math.isfinite(value) else {"float": str(value)}
        if id(value) in self._unmade:
            raise TypeError("it contains itself, so its codec could not make it again")
        if id(value) in self._objects:
            return {"object": self._objects[id(value)][0]}
        if depth >= DEEPEST_VALUE:
            raise TypeError(f"it is nested more than {DEEPEST_VALUE} levels deep")
        reserve_stack(depth)
        if not (kind in _CHANGING or _is_record(value) or self._codecs.of(kind)) or isinstance(value, _OURS):
            return self._parts(value, depth)
        return self._add_object(value, lambda: self._parts(value, depth))

    def _add_object(self, value: Any, describe: Callable[[], Any]) -> Any:
        objects = self.tables["objects"]
        number = len(objects)
        self._objects[id(value)] = (number, value)
        objects.append(None)
        objects[number] = describe()
        return {"object": number}

    def _parts(self, value: Any, depth: int) -> Any:
        kind = type(value)

        def each(part: Any) -> Any:
            return self._value(part, depth + 1)

        if kind is list:
            return [each(element) for element in value]
        if kind is dict:
            return {"dict": [[each(key), each(element)] for key, element in value.items()]}
        if kind in _COLLECTIONS.values():
            elements = [each(element) for element in value]
            return {kind.__name__: elements if kind is tuple else sorted(elements, key=json.dumps)}
        if codec := self._codecs.of(kind):
            self._unmade.add(id(value))
            subclass = [] if kind is codec.cls else [kind.__name__]
            try:
                return {"coded": [class_name(codec.cls), each(_saved_by(codec, value)), *subclass]}
            finally:
                self._unmade.discard(id(value))
        return self._object(value, each)

    def _object(self, value: Any, each: Callable[[Any], Any]) -> Any:
        match value:
            case Position():
                return {"position": list(value)}
            case Tags():
                return {"tags": list(value)}
            case deque():
                return {"deque": [[each(element) for element in value], value.maxlen]}
            case Actor():
                return {"actor": self.actor(value)}
            case Target():
                actor, position, source_tag, tags = parts_of(value)
                parts = [actor, position, source_tag, list(tags)]
                if key_of(value) is None:
                    return {"target": each(parts)}
                return {"keyed_target": self.once("keyed_targets", value, lambda: each([*parts, key_of(value)]))}
            case Order():
                return {"order": self.order(value)}
            case Output():
                owner, _, key = value.key.rpartition(".")
                return {"output": [owner or "blackboard", key]}
            case Ref() | Asset():
                return {"reference" if isinstance(value, Ref) else "asset": [value.family, value.name]}
            case Flag():
                return {"flag": [class_name(type(value)), value.value]}
            case Enum():
                return {"enum": [class_name(type(value)), value.name]}  # its number may shift
        if _is_record(value):
            if (name := class_name(type(value))) not in self.fields:
                self.fields[name] = [field.name for field in dataclasses.fields(value)]
            attributes = {name: each(getattr(value, name)) for name in _attribute_names(value)}
            return {"record": [class_name(type(value)), attributes]}
        if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
            return each(value.item())
        raise TypeError(f"a {type(value).__name__} is not plain data, and registry.codec has not been called for it")


class ValueDecoder:
    """The `Decoder` of a save. It makes instances only of the classes that it is given, and imports nothing."""

    def __init__(
        self,
        world: Data,
        actors: list[Actor],
        assets: AssetTable,
        classes: Mapping[str, type],
        restore_order: Callable[[Data, ValueDecoder], Order],
        losses: Losses,
    ) -> None:
        self.world = world
        self.losses = losses
        self._actors = actors
        self._assets = assets
        self._codecs = assets.catalog.codecs
        self._classes = {**_OWN_CLASSES, **by_name(list(self._codecs.by_class)), **classes}
        self._restore_order = restore_order
        self._orders: dict[int, Order] = {}
        self._objects: dict[int, Any] = {}
        self._known: dict[Any, Any] = {}
        self._depth = 0
        self._later: list[Callable[[], None]] = []
        self._makers: Mapping[str, Callable[[Any], Any]] = {
            **_COLLECTIONS,
            "float": float,
            "dict": dict,
            "position": Position,
            "tags": Tags,
            "deque": lambda body: deque(*body),
            "actor": self.actor,
            "target": lambda body: Target(*body),
            "keyed_target": cache(lambda number: Target(*self.value(world["keyed_targets"][number]))),
            "order": self.order,
            "asset": lambda body: self._reference(*body).asset,
            "reference": lambda body: self._reference(*body),
            "coded": lambda body: self._coded(*body),
            "flag": lambda body: self._class(body[0])(body[1]),
            "enum": lambda body: self._member(*body),
        }

    def actor(self, number: int) -> Actor:
        return self._actors[number]

    def order(self, number: int) -> Order:
        if number not in self._orders:
            self._orders[number] = self._restore_order(self.world["orders"][number], self)
        return self._orders[number]

    def once(self, key: K, work: Callable[[K], T]) -> T:
        if (key, work) not in self._known:
            self._known[key, work] = work(key)
        result: T = self._known[key, work]
        return result

    def later(self, action: Callable[[], None]) -> None:
        self._later.append(action)

    def finish(self) -> None:
        for action in self._later:
            action()

    def entries(self, data: Mapping[str, Any], ctx: BaseContext | None = None) -> dict[str, Any]:
        return {name: self.value(value, ctx) for name, value in data.items()}

    def value(self, data: Any, ctx: BaseContext | None = None) -> Any:
        if isinstance(data, list):
            return [self.value(element, ctx) for element in data]
        if not isinstance(data, dict):
            return data
        [(kind, body)] = data.items()
        if kind == "object":
            return self._objects[body] if body in self._objects else self._object(body, ctx)
        if kind == "record":
            return self._fill(object.__new__(self._class(body[0])), body[0], body[1], ctx)
        if kind == "output":
            return Place(*body).evaluate(ctx)  # type: ignore[arg-type]
        return self._makers[kind](self.value(body, ctx))

    def _object(self, number: int, ctx: BaseContext | None) -> Any:
        """One of the save's `objects`. It exists before its parts do, since it may be among them."""
        data = self.world["objects"][number]
        [(kind, body)] = data.items() if isinstance(data, dict) else [("list", data)]
        self._depth += 1
        reserve_stack(self._depth)
        try:
            made: Any
            if kind == "record":
                made = self._objects[number] = object.__new__(self._class(body[0]))
                self._fill(made, body[0], body[1], ctx)
            elif kind in ("list", "deque"):
                made = self._objects[number] = [] if kind == "list" else deque(maxlen=body[1])
                made.extend(self.value(body if kind == "list" else body[0], ctx))
            elif kind in ("dict", "set"):
                made = self._objects[number] = {} if kind == "dict" else set()
                made.update(self.value(body, ctx))
            else:
                made = self._objects[number] = self.value(data, ctx)
        except LookupError:
            self._objects.pop(number, None)  # the restore may go on without it
            raise
        finally:
            self._depth -= 1
        return made

    def _reference(self, family: str, name: str) -> Ref[Any]:
        try:
            asset = self._assets.find(family, name)
        except LookupError:
            return Ref(family, name, Location(name))
        return Ref(family, asset.name, asset.at, asset)

    def _class(self, name: str) -> Any:
        if name not in self._classes:
            raise LookupError(
                f"it holds a {name}. Pass that class in types=[...], or if it has moved, {{{name!r}: ...}}"
            )
        return self._classes[name]

    def _coded(self, name: str, data: Any, subclass: str | None = None) -> Any:
        codec = self._codecs.of(self._classes[name]) if name in self._classes else None
        if codec is None:
            moved = f"If the class has moved, pass types={{{name!r}: ...}}"
            raise LookupError(f"it holds a {name}, which needs its registry.codec. {moved}")
        value = codec.value_of(data)
        if subclass and type(value) is codec.cls:
            self.losses.note(
                f"each {subclass} comes back as its base, {codec.cls.__name__}. Give it a codec", None, None
            )
        return value

    def _member(self, name: str, member: str) -> Any:
        if member not in self._class(name).__members__:
            raise LookupError(f"it holds {name}.{member}, which is gone")
        return self._class(name)[member]

    def _fill(self, record: Any, name: str, saved: Data, ctx: BaseContext | None) -> Any:
        """Give a dataclass its saved attributes. Its class may have gained fields since, or lost some."""
        fields = {field.name: field for field in dataclasses.fields(record)}
        for key, value in saved.items():
            if key in fields or (key not in self.world["fields"].get(name, ()) and hasattr(record, "__dict__")):
                object.__setattr__(record, key, self.value(value, ctx))  # it may be frozen
            else:
                self.losses.note(f"{name} has lost the field '{key}', so its value is dropped", None, None)
        for field in (field for key, field in fields.items() if key not in saved):
            if field.default is MISSING and field.default_factory is MISSING:
                raise LookupError(f"{name} has gained the field '{field.name}'. Give that a default")
            default = field.default if field.default_factory is MISSING else field.default_factory()
            object.__setattr__(record, field.name, default)
        return record
