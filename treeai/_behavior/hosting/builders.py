"""Making a py_trees behaviour from its class, or from a function that builds a subtree."""

from __future__ import annotations

import dis
import inspect
import operator
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from inspect import Parameter
from itertools import pairwise
from types import CodeType, ModuleType
from typing import Any, TypeVar, Union, get_args, get_origin

from py_trees.behaviour import Behaviour
from py_trees.common import ComparisonExpression, ParallelPolicy
from py_trees.ports import PortsMixin
from py_trees.trees import BehaviourTree

from treeai._core.diagnostics import unknown
from treeai._core.runtime import BaseContext
from treeai._language.schema.annotations import resolved, signature_of, unaliased
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.containers import ListOf
from treeai._language.schema.fields import Field, Fields, RecordType
from treeai._language.schema.hints import function_fields, type_of
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Choice
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.schema.values import copied
from treeai._language.yaml.items import Item, expected

_SUPPLIED = ("name", "ctx")
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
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


class Builder:
    """Calls a behaviour's class or a function that builds a subtree. `fields` are the arguments that YAML gives."""

    def __init__(self, code: Callable[..., Any], codecs: Codecs) -> None:
        self._code = code
        self._codecs = codecs
        self._signature = signature_of(code)
        self._forwarded: dict[str, Any] = {}  # the base classes' arguments, with their defaults
        self._objects: dict[str, ObjectType] = {}
        self.fields: dict[str, Field] = {}
        if not isinstance(code, type):
            self._add_fields(code, 0)
            return
        own, *inherited = _constructors(code)
        self._add_fields(own, 1)
        for constructor in inherited:
            self._add_fields(constructor, 1, is_forwarded=True)

    def _add_fields(self, function: Callable[..., Any], skip: int, is_forwarded: bool = False) -> None:
        parameters = signature_of(function).parameters
        for field in function_fields(function, skip, lenient=True, codecs=self._codecs).by_key.values():
            parameter = parameters[field.name]
            if is_forwarded:
                if field.name in self._signature.parameters or field.name in self._forwarded:
                    continue
                self._forwarded[field.name] = parameter.default
                field = replace(field, default=None)  # the subclass may give it itself
            if kind := object_type(_evaluated(parameter.annotation, function)):
                self._objects[field.name] = kind
                field = replace(field, type=Computable(kind))
            if field.name not in _SUPPLIED:
                self.fields[field.name] = field

    def build(self, name: str, ctx: BaseContext, parameters: Mapping[str, Any]) -> Behaviour:
        values = {key: self._objects[key].build(v) if key in self._objects else v for key, v in parameters.items()}
        supplied = {"name": name, "ctx": ctx}
        values |= {key: value for key, value in supplied.items() if key in self._signature.parameters}
        built = self._call_with(values, {key: value for key, value in supplied.items() if key in self._forwarded})
        root = built.root if isinstance(built, BehaviourTree) else built
        if not isinstance(root, Behaviour):
            raise TypeError(f"a function that builds a subtree must return a py_trees behaviour, not {built!r}")
        return root

    def _call_with(self, values: dict[str, Any], offered: dict[str, Any]) -> Any:
        """Try the call with `name`, then without. A signature cannot show whether a subclass sets its own name."""
        try:
            return self._call(values | offered)
        except TypeError:
            if offered:
                with suppress(TypeError):
                    return self._call_with(values, dict(list(offered.items())[1:]))
            raise

    def _call(self, values: dict[str, Any]) -> Any:
        """Pass the arguments by keyword where possible, and the rest by position."""
        own = self._signature.parameters.values()
        places = {p.name: p.default for p in own if p.kind is p.POSITIONAL_ONLY}
        if not values.keys().isdisjoint(self._forwarded) and all(p.kind is not p.VAR_KEYWORD for p in own):
            places |= {p.name: p.default for p in own if p.kind is p.POSITIONAL_OR_KEYWORD} | self._forwarded
        while places and next(reversed(places)) not in values:
            places.popitem()
        leading = [value for key in places if (value := values.get(key, places[key])) is not Parameter.empty]
        return self._code(*leading, **{key: value for key, value in values.items() if key not in places})


def _constructors(cls: type) -> Iterator[Callable[..., Any]]:
    """A class's `__init__`, and then its bases' for as long as `*args` or `**kwargs` can reach them."""
    for base in cls.__mro__[:-1]:
        if base is not PortsMixin and (constructor := vars(base).get("__init__")):
            yield constructor
            if not any(parameter.kind in _VARIADIC for parameter in signature_of(constructor).parameters.values()):
                return


def builds_subtree(function: Callable[..., Any]) -> bool:
    """Whether a function returns a py_trees behaviour.

    Without a return hint, it does if it takes no context, may return an object, and names behaviours or idioms but
    ticks none.
    """
    if inspect.isgeneratorfunction(_plain(function)) or inspect.iscoroutinefunction(_plain(function)):
        return False
    found = signature_of(function)
    if found.return_annotation is not found.empty:
        return _is_subtree(without_none(_evaluated(found.return_annotation, function)))
    plain = _plain(function)
    first = next(iter(found.parameters.values()), None)
    takes_context = first and (first.name.strip("_") in ("ctx", "context", "") or "Context" in str(first.annotation))
    if takes_context or not inspect.isfunction(plain) or not _may_return_objects(plain):
        return False
    names = names_in(plain.__code__)
    if not names.isdisjoint(("tick", "tick_once", "update", "status", "isinstance")):
        return False
    named = [plain.__globals__[name] for name in names if name in plain.__globals__]
    for cell in plain.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            named.append(cell.cell_contents)
    for _ in range(2):  # as far as py_trees.composites.Sequence
        named += [vars(one)[name] for one in named if isinstance(one, ModuleType) for name in names & vars(one).keys()]
    return any(_is_subtree(one) or (inspect.isfunction(one) and one.__module__ == "py_trees.idioms") for one in named)


def _may_return_objects(function: Callable[..., Any]) -> bool:
    """Whether a function returns only calls and variables. A task returns a constant, a status or a comparison."""
    steps = pairwise(instruction.opname for instruction in dis.get_instructions(function))
    return all(
        step == "RETURN_VALUE" and ("CALL" in before or "LOAD_FAST" in before or before == "LOAD_DEREF")
        for before, step in steps
        if step in ("RETURN_VALUE", "RETURN_CONST")
    )


def shared_behaviours(function: Callable[..., Any]) -> list[str]:
    """The parameters whose defaults hold a behaviour, which every actor's subtree would have as its own child."""
    defaults = {name: parameter.default for name, parameter in signature_of(function).parameters.items()}
    defaults |= {f"argument {place}": value for place, value in enumerate(getattr(function, "args", ()), 1)}
    lists = {name: value if isinstance(value, list | tuple) else [value] for name, value in defaults.items()}
    return [name for name, values in lists.items() if any(isinstance(value, Behaviour) for value in values)]


def names_in(code: CodeType) -> set[str]:
    """The globals and attributes that some code mentions, with that of the functions inside it."""
    return set(code.co_names).union(*(names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _is_subtree(hint: Any) -> bool:
    hint = hint.__bound__ if isinstance(hint, TypeVar) else hint
    return isinstance(hint, type) and issubclass(hint, Behaviour | BehaviourTree)


def _plain(function: Callable[..., Any]) -> Any:
    return inspect.unwrap(function.func if isinstance(function, partial) else function)


def _evaluated(hint: Any, function: Callable[..., Any]) -> Any:
    """A hint, or None if it cannot be read. One that is imported only for type checking may still name `Behaviour`."""
    try:
        return unaliased(resolved(hint, getattr(_plain(function), "__globals__", {}), Builder))
    except TypeError:
        text = str(getattr(hint, "__forward_arg__", hint))
        return Behaviour if text.strip("'\"").rpartition(".")[2] == "Behaviour" else None
