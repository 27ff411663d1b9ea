"""The py_trees types that a behaviour's constructor takes, as YAML gives them."""

from __future__ import annotations

import operator
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Union, get_args, get_origin

from py_trees.behaviour import Behaviour
from py_trees.common import ComparisonExpression, ParallelPolicy

from treeai._core.context import BaseContext
from treeai._core.names import unknown
from treeai._schema.containers import ListOf
from treeai._schema.fields import Field, Fields, RecordType
from treeai._schema.hints import type_of
from treeai._schema.reader import Reader
from treeai._schema.scalars import Choice
from treeai._schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._schema.values import copied
from treeai._yaml.items import Item, expected

_OPERATORS = {
    name.rstrip("_"): getattr(operator, name)
    for name in ("eq", "ne", "lt", "le", "gt", "ge", "contains", "is_", "is_not", "and_", "or_", "xor")
}


class ObjectType(ValueType):
    """A Python object, which only an expression can give, unless there is a `literal` form.

    A parameter stays plain data, which can be compared and saved, until `build` makes the object.
    """

    def __init__(self, label: str, literal: ValueType | None = None, build: Callable[[Any], Any] = copied) -> None:
        self.label = label
        self.literal = literal
        self.build = build
        self.closed = literal is not None and literal.closed

    def read(self, item: Item, reader: Reader) -> Any:
        if item.value is None:
            return None
        if self.literal is None:
            advice = "YAML cannot give one. Register a function that builds the whole py_trees subtree"
            raise expected(item, self.label, advice)
        return self.literal.read(item, reader)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        return copied(value)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [self.literal.schema(writer), {"type": "null"}]} if self.literal else {"type": "null"}


def _operator(value: Any) -> Any:
    if isinstance(value, str) and value not in _OPERATORS:
        raise ValueError(unknown("operator", value, _OPERATORS))
    return _OPERATORS[value] if isinstance(value, str) else value


def _comparison(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    return ComparisonExpression(value["variable"], value["value"], _operator(value["operator"]))


_OPERATOR = ObjectType("an operator, such as eq or lt", Choice({word: word for word in _OPERATORS}), _operator)
_COMPARISON_KEYS = Fields(
    [
        Field("variable", "variable", type_of(str, True), description="A key of py_trees' blackboard."),
        Field("value", "value", type_of(Any, True), description="What its value is compared with."),
        Field("operator", "operator", Computable(_OPERATOR)),
    ]
)
_COMPARISON_RECORD = RecordType(dict, "a comparison", lambda: _COMPARISON_KEYS, True)
_COMPARISON_RECORD.schema_name = "Comparison"
_COMPARISON = ObjectType("a comparison of a variable, an operator and a value", _COMPARISON_RECORD, _comparison)


def object_type(hint: Any) -> ObjectType | None:
    """Return the type for a hint that names a py_trees object or a function. Lists and `X | None` work too."""
    hint = without_none(getattr(hint, "__bound__", hint))
    origin = get_origin(hint) or hint
    parts = get_args(hint)
    if origin in (list, Sequence) and parts and (element := object_type(parts[0])):
        return ObjectType(
            f"a list of items, each {element.label}",
            ListOf(Computable(element), frozen=False),
            lambda values: None if values is None else [element.build(value) for value in values],
        )
    if origin is Callable:
        return _OPERATOR if parts and isinstance(parts[0], list) and len(parts[0]) == 2 else ObjectType("a function")
    if hint is ComparisonExpression:
        return _COMPARISON
    if isinstance(origin, type) and issubclass(origin, Behaviour | ParallelPolicy.Base):
        return ObjectType(f"a py_trees {'behaviour' if issubclass(origin, Behaviour) else 'parallel policy'}")
    return None


def without_none(hint: Any) -> Any:
    """`X` for the hint `X | None`, and any other hint as it is."""
    options = [part for part in get_args(hint) if part is not type(None)]
    return options[0] if get_origin(hint) in (Union, types.UnionType) and len(options) == 1 else hint
