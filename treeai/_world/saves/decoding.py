"""Values from the JSON that `encoding.py` wrote."""

from __future__ import annotations

import dataclasses
import struct
from base64 import b64decode
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING
from functools import cache
from typing import Any

from treeai._core.actors import NO_TAGS, Actor, Order, Position, Tags, Target
from treeai._core.diagnostics import Location, reserve_stack
from treeai._core.runtime import BaseContext, Data, Losses, Memo
from treeai._language.schema.reader import Ref
from treeai._language.schema.references import AssetTable
from treeai._language.schema.values import Place
from treeai._world.saves.encoding import OWN_CLASSES, class_name

_NESTED = frozenset({list, dict})


def by_name(classes: Iterable[type] | Mapping[str, type]) -> dict[str, type]:
    return dict(classes) if isinstance(classes, Mapping) else {class_name(cls): cls for cls in classes}


def floats_in(packed: str) -> list[float]:
    data = b64decode(packed)
    return list(struct.unpack(f"<{len(data) // 8}d", data))


def _fields_of(cls: Any) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(cls)}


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
        self._classes = {**OWN_CLASSES, **by_name(list(self._codecs.by_class)), **classes}
        self._restore_order = restore_order
        self._orders: dict[int, Order] = {}
        self._objects: dict[int, Any] = {}
        self.memo = Memo()
        self._depth = 0
        self._later: list[Callable[[], None]] = []
        self._makers: Mapping[str, Callable[[Any], Any]] = {
            "tuple": tuple,
            "set": set,
            "frozenset": frozenset,
            "float": float,
            "dict": dict,
            "zip": lambda body: dict(zip(*body, strict=True)),
            "tags": lambda body: self.memo[Tags][tuple(body)],
            "deque": lambda body: deque(*body),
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

    def later(self, action: Callable[[], None]) -> None:
        self._later.append(action)

    def finish(self) -> None:
        for action in self._later:
            action()

    def entries(self, data: Mapping[str, Any], ctx: BaseContext | None = None) -> dict[str, Any]:
        values = dict(data)
        for name, part in data.items():
            if type(part) in _NESTED:
                values[name] = self.value(part, ctx)
        return values

    def value(self, data: Any, ctx: BaseContext | None = None) -> Any:
        if type(data) is list:
            if len(data) == 1 and type(data[0]) is dict:
                if "list" in data[0]:
                    return self.value({"object": data[0]["list"]}, ctx)
                if "floats" in data[0]:
                    return floats_in(data[0]["floats"])
            return self._each(data, ctx)
        if type(data) is not dict:
            return data
        [(kind, body)] = data.items()
        if kind == "map":
            return self.entries(body, ctx) if body else {}
        if kind == "position":
            return Position(body)
        if kind == "actor":
            return self._actors[body]
        if kind == "target":
            return self._target(*body) if type(body) is list else Target(*self.value(body))  # as revision 2 has it
        if kind == "object":
            return self._objects[body] if body in self._objects else self._object(body, ctx)
        if kind == "record":
            return self._fill(object.__new__(self._class(body[0])), body[0], body[1], ctx)
        if kind == "output":
            return Place(*body).evaluate(ctx)  # type: ignore[arg-type]
        return self._makers[kind](self.value(body, ctx))

    def _target(self, actor: Data | None, position: Data | None, source_tag: Any, tags: list[str]) -> Target:
        return Target(
            self._actors[actor["actor"]] if actor else None,
            position["position"] if position else None,
            source_tag and self.value(source_tag),  # which may be an enum
            self.memo[Tags][tuple(tags)] if tags else NO_TAGS,
        )

    def _each(self, data: list[Any], ctx: BaseContext | None) -> list[Any]:
        values = data.copy()
        for index, part in enumerate(data):
            if type(part) in _NESTED:
                values[index] = self.value(part, ctx)
        return values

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
            elif kind == "zip":
                made = self._objects[number] = {}
                made.update(zip(*self.value(body, ctx), strict=True))
            elif kind in ("map", "dict", "set"):
                made = self._objects[number] = set() if kind == "set" else {}
                made.update(self.entries(body, ctx) if kind == "map" else self.value(body, ctx))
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
        fields = self.memo[_fields_of][type(record)]
        for key, value in saved.items():
            if key in fields or (key not in self.world["fields"].get(name, ()) and hasattr(record, "__dict__")):
                object.__setattr__(record, key, self.value(value, ctx))  # it may be frozen
            else:
                self.losses.note(f"{name} has lost the field '{key}', so its value is dropped", None, None)
        if fields.keys() <= saved.keys():
            return record
        for field in (field for key, field in fields.items() if key not in saved):
            if field.default is MISSING and field.default_factory is MISSING:
                raise LookupError(f"{name} has gained the field '{field.name}'. Give that a default")
            default = field.default if field.default_factory is MISSING else field.default_factory()
            object.__setattr__(record, field.name, default)
        return record
