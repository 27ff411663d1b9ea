"""The value types that refer to a world or a blackboard: positions, actors, outputs, keys and expressions."""

from __future__ import annotations

import re
import sys
from dataclasses import replace
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any

from treeai._core.actors import (
    BUILT_IN_ATTRIBUTES,
    WRITABLE_ATTRIBUTES,
    Actor,
    Position,
    StandsForTarget,
    Target,
    as_target,
    is_id,
    position_of,
)
from treeai._core.diagnostics import Code, unknown
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.parser import tested_names
from treeai._language.expressions.scope import RESERVED, check_identifier, check_key_name, undeclared
from treeai._language.schema.containers import Anything, ListOf, MapOf, Maybe
from treeai._language.schema.reader import BROKEN
from treeai._language.schema.references import AssetNameAsText
from treeai._language.schema.scalars import Name, Number
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Arguments, Built, Converted, Place
from treeai._language.yaml.items import Invalid, Item, expected

if TYPE_CHECKING:
    from treeai._language.schema.reader import Reader

VALUE = Computable(Anything(computed=True))
_UNIT_TYPE = Computable(Maybe(AssetNameAsText("unit")))


def _as_position(parts: dict[int, float]) -> Position:
    return Position(parts.values())


class Point(ValueType):
    label = "a position, such as [3, 4]"

    def __init__(self, computed: bool) -> None:
        number = Number(-1e100, 1e100)
        number.label = "a number"
        self.coordinate = Computable(number) if computed else number

    def read(self, item: Item, reader: Reader) -> Any:
        if not isinstance(item.value, list):
            numbers = re.findall(r"-?\d+(?:\.\d+)?", item.inline())
            raise expected(item, self.label, f"Write [{', '.join(numbers)}]" if 2 <= len(numbers) <= 3 else "")
        if not 2 <= len(item.value) <= 3:
            advice = ". Decimals take a point, not a comma" if len(item.value) > 3 else ". Separate them with commas"
            raise Invalid(f"a position has two or three numbers, not {len(item.value)}{advice}")
        parts = Arguments(dict(enumerate(reader.read(self.coordinate, entry) for entry in item.value)))
        if BROKEN in parts.given.values():
            return BROKEN
        return Built(_as_position, parts) if parts.dynamic else _as_position(parts.given)

    def convert(self, value: Any, ctx: BaseContext) -> Position:
        return position_of(value)

    def schema(self, writer: SchemaWriter) -> Schema:
        coordinate = Computable(Number()) if isinstance(self.coordinate, Computable) else Number()
        return {"type": "array", "items": coordinate.schema(writer), "minItems": 2, "maxItems": 3}


class ActorId(Name):
    label = "an actor"
    takes_ids = True

    def read(self, item: Item, reader: Reader) -> Any:
        reader.actor_ids.append(item)
        return Converted(super().read(item, reader), self)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        actor = value.actor if isinstance(value, Target) else value
        if isinstance(actor, Actor):
            return actor
        if isinstance(value, StandsForTarget):
            return self.convert(as_target(value), ctx)
        if not is_id(actor):
            raise self.refuse(value)
        return runtime_of(ctx).roster.find(actor)


class GroupName(Name):
    """A team or a squad. An enum stands for its name, as in `spawn`, or else for a group that has its value."""

    def __init__(self, grouping: str) -> None:
        super().__init__()
        self.grouping = grouping

    def read(self, item: Item, reader: Reader) -> Any:
        return super().read(item, reader) if item.member is None else Converted(item.member, self)

    def convert(self, value: Any, ctx: BaseContext) -> str:
        if not isinstance(value, Enum):
            return super().convert(value, ctx)
        members = runtime_of(ctx).roster.members
        by_value = str(value.value)
        is_by_value = members(self.grouping, by_value) and not members(self.grouping, value.name)
        return by_value if isinstance(value, str) or is_by_value else value.name


class Aim(ValueType):
    label = "an actor or a position"
    takes_ids = True

    def __init__(self, computed: bool) -> None:
        self.point = Point(computed)

    def read(self, item: Item, reader: Reader) -> Any:
        if isinstance(item.value, list):
            position = self.point.read(item, reader)
            return BROKEN if position is BROKEN else Built(self.of_position, Arguments({"position": position}))
        if not item.is_scalar or item.value is None:
            raise expected(item, self.label)
        reader.actor_ids.append(item)
        return Converted(Name().read(item, reader), self)

    @staticmethod
    def of_position(parts: dict[str, Position]) -> Target:
        return Target(position=parts["position"])

    def convert(self, value: Any, ctx: BaseContext) -> Target:
        if isinstance(value, Target):
            return value
        if value is None:
            raise self.refuse(value)
        is_named = not isinstance(value, (Actor, tuple)) and is_id(value)
        return as_target(runtime_of(ctx).roster.find(value) if is_named else value)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [Name().schema(writer), self.point.schema(writer)]}


def read_place(item: Item, reader: Reader, of_others: bool = False) -> Place:
    """The place that a key such as `ammo`, `self.health` or `shared.alarm` names; or `bed.dirty`, if `of_others`."""
    reader.mention(item)
    if item.is_expression:
        raise Invalid(f"this names a key to write to, so it takes no '='. Write {item.text[1:].strip()}", item.at)
    scope = reader.scope
    name = Name().read(item, reader)
    owner, _, key = name.partition(".")
    default = scope.keys.get(owner)  # a list or a mapping is no actor
    is_held = of_others and owner in scope.keys and (default is None or default.is_scalar)
    if key and (is_held or (owner == "self" and "self" in scope.names)):
        if key in BUILT_IN_ATTRIBUTES - WRITABLE_ATTRIBUTES - {"unit"}:
            raise Invalid(f"an actor's '{key}' cannot be set", item.at)
        check_identifier(key)
        reader.properties[key] = item
        scope.used.update([owner] * is_held)
        return Place("held", key, sys.intern(owner)) if is_held else Place("self", key)
    if owner == "shared" and key:
        check_identifier(key)
        if scope.shared is not None and key not in scope.shared:
            raise Invalid(undeclared(key, scope.suggestions.among(scope.shared), "shared"), item.at)
        scope.used.add(name)
        return Place("shared", key)
    if name in scope.read_only:
        raise Invalid(f"'{name}' can be read but not set", item.at)
    if name not in scope.keys:
        if change := re.fullmatch(r"([\w.]+)\s*([-+*/]?)=\s*(.+)", name):
            value = f"={change[1]} {change[2]} {change[3]}" if change[2] else change[3]
            raise Invalid(f"'{name}' is not a key. Write {change[1]}: {value}", item.at)
        if scope.shared and name in scope.shared:
            raise Invalid(unknown("blackboard key", name, (), f"Did you mean 'shared.{name}'?"), item.at)
        if ":" in name:
            raise Invalid(f"a space is missing after the ':' in '{name}'", item.at)
        if key and of_others and owner.isidentifier() and owner not in RESERVED and default is None:
            raise Invalid(undeclared(owner, scope.suggestions.among(scope.keys), "blackboard"), item.at)
        if key or name in RESERVED:
            held = ", or key.x where the key holds an actor" if of_others else ""
            raise Invalid(f"'{name}' cannot be set: only a blackboard key, self.x or shared.x can{held}", item.at)
        raise Invalid(undeclared(name, scope.suggestions.among(scope.keys), "blackboard"), item.at)
    scope.used.add(name)
    return Place("blackboard", sys.intern(name))


class OutputKey(ValueType):
    label = "a key to write to"
    computable = False

    def __init__(self, of_others: bool = False) -> None:
        self.of_others = of_others

    def read(self, item: Item, reader: Reader) -> Place:
        return read_place(item, reader, self.of_others)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"type": "string"}


class Assignments(ValueType):
    """Places and what to write to them, in order."""

    label = "keys and their new values"
    computable = False

    def read(self, item: Item, reader: Reader) -> tuple[tuple[Place, Any], ...]:
        if not isinstance(item.value, dict) or not item.value:
            raise expected(item, self.label, "Write {key: value}")
        entries = item.value.values()
        reader.scope.written += item.value.items()
        for key, entry in item.value.items():
            if not entry.quoted and (change := re.fullmatch(r"([-+*/])=\s*(.+)", entry.text)):
                message = f"'{entry.text}' is plain text here. Write ={key} {change[1]} {change[2]}"
                reader.warn(Code.PLAIN_TEXT, entry.at, message)
        return tuple(self._assignment(entry, reader) for entry in entries)

    @staticmethod
    def _assignment(entry: Item, reader: Reader) -> tuple[Place, Any]:
        assert entry.key is not None
        place = reader.read(OutputKey(of_others=True), entry.key)
        is_unit_type = place is not BROKEN and place.owner in ("self", "held") and place.key == "unit"
        return place, reader.read(_UNIT_TYPE if is_unit_type else VALUE, entry)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"type": "object", "minProperties": 1}


class Declarations(MapOf):
    """A tree's `blackboard` or `shared` keys, with their defaults."""

    declares = True

    def __init__(self, shared: bool) -> None:
        super().__init__(VALUE)
        self.shared = shared

    def read(self, item: Item, reader: Reader) -> Arguments:
        scope = reader.scope
        check = check_identifier if self.shared else lambda key: check_key_name(key, scope)
        # If it is no mapping, that is reported once, and its words get the benefit of the doubt.
        declared = item.value if isinstance(item.value, dict) else dict.fromkeys(item.words(), item)
        if self.shared:
            scope.shared = dict(declared if item.value else {})
        elif item.value:
            scope.keys.update(declared)
        # Defaults are worked out before any key exists.
        names = frozenset() if self.shared else scope.names & {"self", "context"}
        shared = {} if self.shared else scope.shared
        with reader.within(replace(scope, keys={}, not_yet=scope.keys, names=names, shared=shared)):
            defaults = self.entries(item, reader, check)
        # Python's literals are interned, and a dictionary finds the very same object far sooner than an equal one.
        return Arguments({sys.intern(key): default for key, default in defaults.items()})


class Sees(ValueType):
    """Lets an `Expression` parameter read extra names, as in `test: Annotated[Expression, treeai.Sees("foe")]`.

    The task passes their values when it calls the expression: `test(ctx, foe)`.
    """

    label = "an expression"
    computable = False

    def __init__(self, *names: str) -> None:
        self.names = names

    def read(self, item: Item, reader: Reader) -> CheckedExpression:
        if isinstance(item.value, dict) and item.value:
            reader.scope.used.update(item.words())
            raise expected(item, self.label, "YAML reads '{' and ': ' as a mapping, so put the expression in quotes")
        if not item.is_scalar or not item.text:
            raise expected(item, self.label, "If it starts with '[', put it in quotes" if item.value else "")
        expression = reader.expression(item, self.names)
        if item.key is None or item.key.text not in ("score", "score_adjustment"):
            reader.scope.tested.update(tested_names(expression.tree))
        return expression

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"type": ["string", "number", "boolean"]}


class Deferred(Computable):
    """A literal, or an `=expression` that is kept as it is, for its owner to work out with the names that it `sees`."""

    def __init__(self, value_type: ValueType, *sees: str) -> None:
        super().__init__(value_type)
        self.sees = sees

    def read(self, item: Item, reader: Reader) -> Any:
        return reader.expression(item, self.sees) if item.is_expression else super().read(item, reader)


class Scoped(ValueType):
    """Another value type, read with more names in sight, or with other names for them."""

    def __init__(self, value_type: ValueType, *names: str, **aliases: str) -> None:
        self.type = value_type
        self.names = names
        self.aliases = aliases
        self.label = value_type.label
        self.computable = False

    def read(self, item: Item, reader: Reader) -> Any:
        scope = reader.scope
        with reader.within(replace(scope, names=scope.names.union(self.names), aliases=self.aliases)):
            return self.type.read(item, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return self.type.schema(writer)


Blackboard = Annotated[Arguments, Declarations(shared=False)]
SharedKeys = Annotated[Arguments, Declarations(shared=True)]


class Corners(ListOf):
    def __init__(self) -> None:
        super().__init__(Point(computed=False), fewest=2, most=2)
        self.label = "two corners, such as [[0, 0], [100, 80]]"
