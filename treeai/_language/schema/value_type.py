"""The one declaration from which a value is read, converted and described in a schema."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from treeai._core.diagnostics import Code
from treeai._core.runtime import BaseContext
from treeai._language.schema.values import Computed
from treeai._language.yaml.items import Invalid, Item

if TYPE_CHECKING:
    from treeai._language.schema.catalog import Catalog, Extension
    from treeai._language.schema.fields import Field
    from treeai._language.schema.reader import Reader

Schema = dict[str, Any]
EXPRESSION_SCHEMA: Schema = {"type": "string", "pattern": "^="}


class SchemaWriter:
    """Collects the named parts of one JSON Schema."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.definitions: dict[str, Schema] = {}
        self._owners: dict[str, list[object]] = {}

    def name_for(self, owner: object, name: str) -> str:
        """The name, numbered if something else has it."""
        owners = self._owners.setdefault(name, [])
        if owner not in owners:
            owners.append(owner)
        return f"{name}{owners.index(owner) + 1}" if owner is not owners[0] else name

    def described(self, schema: Schema, subject: Field | Extension) -> Schema:
        """The schema of a field or an extension, with its description."""
        if not subject.description:
            return schema
        # In draft 7, which editors know best, a $ref hides its siblings.
        return {"description": subject.description, **({"allOf": [schema]} if "$ref" in schema else schema)}

    def define(self, name: str, build: Callable[[], Schema]) -> Schema:
        if name not in self.definitions:
            self.definitions[name] = {}  # so that a part may refer to itself
            self.definitions[name] = build()
        return {"$ref": f"#/definitions/{name}"}


class ValueType(ABC):
    """A type of value in an asset."""

    label = "value"
    computable = True  # whether `=expression` may stand for it, where parameters may be expressions
    closed = False  # whether only known words are valid, so that a valid word is no forgotten `=`
    declares = False  # whether it adds names to the scope, and so must be read before its siblings
    takes_ids = False  # whether it takes a whole number for the id of an actor
    family = ""  # the family of the asset that it names, if it names one

    @abstractmethod
    def read(self, item: Item, reader: Reader) -> Any:
        """The constant or `Dynamic` that the item stands for. Raises `Invalid`."""

    @abstractmethod
    def schema(self, writer: SchemaWriter) -> Schema:
        """Return the JSON Schema of what `read` accepts."""

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        """An expression's result, as this type. Raises `ValueError`."""
        return value

    def refuse(self, value: Any) -> ValueError:
        """Make the error that `convert` raises for a value of another type."""
        return ValueError(f"expected {self.label}, not {'null' if value is None else repr(value)[:60]}")


class Computable(ValueType):
    """A literal of some type, or `=expression`."""

    def __init__(self, value_type: ValueType) -> None:
        self.type = value_type
        self.label = value_type.label
        self.closed = value_type.closed
        self.takes_ids = value_type.takes_ids

    def read(self, item: Item, reader: Reader) -> Any:
        if item.is_expression:
            if self.type.family:
                reader.computed_names[item] = self.type.family
            return Computed(reader.expression(item), self.type)
        text = reader.forgotten_expression(item)
        if text is None:
            return self.type.read(item, reader)
        is_name = text.replace(".", "_").isidentifier()
        advice = f"To {'read its value' if is_name else 'work it out'}, write ={text}"
        try:
            value = self.type.read(item, reader)
        except Invalid as problem:
            raise Invalid(problem.message, problem.at, advice) from None
        if not self.type.closed and item.is_scalar:
            what = "the blackboard key" if text in reader.scope.keys else "an expression"
            reader.warn(Code.PLAIN_TEXT, item.at, f"'{item.text}' is plain text here, not {what}. {advice}")
        return value

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        return self.type.convert(value, ctx)

    def schema(self, writer: SchemaWriter) -> Schema:
        literal = self.type.schema(writer)
        return {"anyOf": [literal, EXPRESSION_SCHEMA]} if literal else {}
