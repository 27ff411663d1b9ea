"""The types that hold other values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

from treeai._core.diagnostics import Code, counted
from treeai._core.runtime import BaseContext
from treeai._core.set_order import in_order
from treeai._language.schema.reader import BROKEN
from treeai._language.schema.scalars import literal_text, refuse_decimal_comma
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Arguments, Built, Converted, Dynamic, copied
from treeai._language.yaml.items import Invalid, Item, Mismatch, expected

if TYPE_CHECKING:
    from treeai._language.schema.reader import Reader


def _as_list(parts: dict[int, Any]) -> list[Any]:
    return list(parts.values())


def _as_tuple(parts: dict[int, Any]) -> tuple[Any, ...]:
    return tuple(parts.values())


def _is_numbers(value: Any) -> bool:
    parts = value if isinstance(value, (list, tuple)) else (value,)
    return bool(parts) and all(isinstance(part, Real) for part in parts)


class Anything(ValueType):
    """Plain data, with expressions at any depth if it is `computed`."""

    label = "any value"

    def __init__(self, computed: bool) -> None:
        self.element = Computable(self) if computed else self

    def read(self, item: Item, reader: Reader) -> Any:
        if item.is_scalar:
            if item.is_expression:
                raise Invalid("an expression cannot be used here. For text that starts with '=', write \\=")
            if not item.quoted:
                refuse_decimal_comma(item)
                if item.text == "None":
                    reader.warn(Code.PLAIN_TEXT, item.at, "'None' is text here. For no value, write null")
            return literal_text(item) if isinstance(item.value, str) else item.value
        is_list = isinstance(item.value, list)
        entries = enumerate(item.value) if is_list else ((entry.key.value, entry) for entry in item.value.values())
        parts = {key: reader.read(self.element, entry) for key, entry in entries}
        build: Callable[[Any], Any] = _as_list if is_list else dict
        if self.element is self:
            return build(parts)
        if any(isinstance(part, Dynamic) and not isinstance(part, Converted) for part in parts.values()):
            return Built(build, Arguments(parts))
        return Converted(build({key: getattr(part, "literal", part) for key, part in parts.items()}), self)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        return copied(value)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {}


class ListOf(ValueType):
    """A list. As a `frozen` tuple it can be a constant; a list is made anew for each use."""

    def __init__(self, element: ValueType, *, frozen: bool = True, fewest: int = 0, most: float = float("inf")) -> None:
        self.element = element
        self.frozen = frozen
        self.fewest = fewest
        self.most = most
        self.computable = element.computable
        self.takes_ids = element.takes_ids
        count = f"{fewest} " if fewest == most else ""
        self.label = f"a list of {count}items, each {element.label}"

    def read(self, item: Item, reader: Reader) -> Any:
        if not isinstance(item.value, list):
            guess = "Put a space after each '-'" if re.match(r"-[^\W\d]", item.text) else ""
            raise expected(item, "a list", guess, general_advice=self.advice(item))
        subject = f"'{item.key.text}'" if item.key else "this list"
        if len(item.value) < self.fewest:
            raise Invalid(f"{subject} needs at least {counted(self.fewest, 'item')}")
        if len(item.value) > self.most:
            raise Invalid(f"{subject} takes at most {self.most} items, not {len(item.value)}")
        values = [value for entry in item.value if (value := reader.read(self.element, entry)) is not BROKEN]
        if self.frozen and not any(isinstance(value, Dynamic) for value in values):
            return tuple(values)
        return Built(_as_tuple if self.frozen else _as_list, Arguments(dict(enumerate(values))))

    @staticmethod
    def advice(item: Item) -> str:
        if item.value is None:
            return "Indent its items under it, each after '- '"
        if item.is_scalar and " " in item.text and "," not in item.text:
            return "Is a '-' missing? Start each item with '- '"
        if item.is_scalar:
            return f"Write [{item.text[:40]}], or start each item with '- '"
        return "Is a '-' missing? Start each item with '- '"

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
            raise self.refuse(value)
        values = [self.element.convert(element, ctx) for element in in_order(value)]
        if not self.fewest <= len(values) <= self.most:
            raise self.refuse(value)
        return tuple(values) if self.frozen else values

    def schema(self, writer: SchemaWriter) -> Schema:
        sizes = {"minItems": self.fewest, "maxItems": self.most}
        sizes = {name: size for name, size in sizes.items() if 0 < size < float("inf")}
        return {"type": "array", "items": self.element.schema(writer), **sizes}


class MapOf(ValueType):
    """A mapping from text. `check_key` raises `Invalid` or `ValueError` for a key that will not do."""

    def __init__(self, element: ValueType, check_key: Callable[[str], object] = str) -> None:
        self.element = element
        self.check_key = check_key
        self.label = f"a mapping to {element.label}"

    def entries(self, item: Item, reader: Reader, check_key: Callable[[str], object]) -> dict[str, Any]:
        if item.value is None:
            return {}
        if not isinstance(item.value, dict):
            is_dashed = isinstance(item.value, list) and any(isinstance(entry.value, dict) for entry in item.value)
            advice = "Remove the '-' before its keys" if is_dashed else "Write 'key: value'"
            raise expected(item, "a mapping", advice)
        values = {}
        for key, entry in item.value.items():
            try:
                check_key(key)
            except (Invalid, ValueError) as problem:
                reader.error(entry.key_at, str(problem))
            if (value := reader.read(self.element, entry)) is not BROKEN:
                values[key] = value
        return values

    def read(self, item: Item, reader: Reader) -> Any:
        values = self.entries(item, reader, self.check_key)
        return Built(dict, Arguments(values)) if isinstance(self.element, Computable) else values

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if not isinstance(value, Mapping):
            raise self.refuse(value)
        return {key: self.element.convert(element, ctx) for key, element in value.items()}

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"type": ["object", "null"], "additionalProperties": self.element.schema(writer)}


class Maybe(ValueType):
    def __init__(self, value_type: ValueType) -> None:
        self.type = value_type
        self.label = value_type.label
        self.computable = value_type.computable
        self.closed = value_type.closed
        self.family = value_type.family

    def read(self, item: Item, reader: Reader) -> Any:
        # `if:` with nothing after it is a mistake, and must not silently mean "always".
        return None if item.value is None and item.text else self.type.read(item, reader)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        return None if value is None else self.type.convert(value, ctx)

    def schema(self, writer: SchemaWriter) -> Schema:
        schema = self.type.schema(writer)
        return {"anyOf": [schema, {"type": "null"}]} if schema else {}


class Omitted(Maybe):
    """A value that may be left out or written as null. An expression that gives null, as `=foe` may, is an error."""

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        return self.type.convert(value, ctx)


class Either(ValueType):
    """The first of several types that fits. A number is an actor's id only if it fits no other."""

    def __init__(self, *types: ValueType) -> None:
        self.types = types
        self.label = ", or ".join(value_type.label for value_type in types)
        self.computable = all(value_type.computable for value_type in types)
        self.takes_ids = any(value_type.takes_ids for value_type in types)
        self._ids_last = sorted(types, key=lambda value_type: value_type.takes_ids)

    def read(self, item: Item, reader: Reader) -> Any:
        problems = []
        for value_type in self.types:
            try:
                return value_type.read(item, reader)
            except Invalid as problem:
                problems.append(problem)
        if item.is_scalar:
            refuse_decimal_comma(item)
        # A type that got past the item's shape knows best what is wrong.
        specific = [problem for problem in problems if not isinstance(problem, Mismatch)]
        guesses = [problem.guess for problem in problems if isinstance(problem, Mismatch) and problem.guess]
        raise specific[0] if specific else expected(item, self.label, "".join(guesses[:1]))

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        for value_type in self._ids_last if self.takes_ids and _is_numbers(value) else self.types:
            try:
                return value_type.convert(value, ctx)
            except (ValueError, LookupError):
                continue
        raise self.refuse(value)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [value_type.schema(writer) for value_type in self.types]}
