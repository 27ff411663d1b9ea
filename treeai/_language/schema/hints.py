"""Reading value types and fields off Python's type hints and docstrings."""

from __future__ import annotations

import collections.abc
import copy
import dataclasses
import inspect
import re
import sys
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from treeai._core.actors import Actor, Position, Target
from treeai._core.diagnostics import counted
from treeai._core.runtime import BaseContext
from treeai._core.status import Status
from treeai._language.expressions.expression import CheckedExpression, Expression
from treeai._language.schema.annotations import annotations_of, is_class_variable, resolved, signature_of, unaliased
from treeai._language.schema.codecs import Codecs, Coded, is_built_in
from treeai._language.schema.containers import Anything, Either, ListOf, MapOf, Maybe, Omitted
from treeai._language.schema.fields import REQUIRED, Field, Fields, RecordType
from treeai._language.schema.game_types import ActorId, Aim, OutputKey, Point, Sees
from treeai._language.schema.reader import Ref
from treeai._language.schema.references import AssetName, TreeName, UnitName
from treeai._language.schema.scalars import Boolean, Choice, Duration, Number, Tag, Text
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Computable, ValueType
from treeai._language.schema.values import Dynamic, Output
from treeai._language.yaml.items import Item

_SECTION = re.compile(r"^(?:Args|Arguments|Attributes|Parameters):\n((?:[ \t]+.*\n?|\n)*)", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+)(?: \(.*?\))?: (.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_LISTS = (list, collections.abc.Sequence, collections.abc.Iterable, collections.abc.Collection)
_MAPS = (dict, collections.abc.Mapping)
_OMISSIBLE = object()
_OWN_TYPES = {
    **{cls.__name__: cls for cls in (Actor, Expression, Output, Position, Sees, Status, Target)},
    "Duration": Duration,
    "Tag": Tag,
    "TreeName": TreeName,
    "UnitName": UnitName,
}
# What a parameter's hint means by a name that its module imports only for type checking.
_USUAL_NAMES = {
    **_OWN_TYPES,
    **{cls.__name__: cls for cls in (*_LISTS, *_MAPS)},
    **{name: getattr(typing, name) for name in ("Annotated", "Any", "Literal", "Optional", "Union")},
    "treeai": types.SimpleNamespace(**_OWN_TYPES),
}

T = TypeVar("T")
Omissible = Annotated[T | None, _OMISSIBLE]


def type_of(hint: Any, computed: bool, codecs: Codecs | None = None) -> ValueType:
    """The value type that a type hint declares. Where it is `computed`, `=expression` may stand for a value."""
    value_type = _literal_type(hint, computed, codecs)
    return (
        Computable(value_type)
        if computed and value_type.computable and not isinstance(value_type, Computable)
        else value_type
    )


def _literal_type(hint: Any, computed: bool, codecs: Codecs | None) -> ValueType:
    hint = unaliased(hint)
    origin = get_origin(hint) or hint
    parts = get_args(hint)
    if origin is Annotated:
        if _OMISSIBLE in parts[1:]:
            return Omitted(_literal_type(get_args(parts[0])[0], computed, codecs))
        marked = [marker for marker in parts[1:] if isinstance(marker, ValueType)]
        if not marked:
            return _literal_type(parts[0], computed, codecs)
        return Maybe(marked[-1]) if type(None) in get_args(parts[0]) else marked[-1]
    if origin in (typing.Union, types.UnionType):
        # Text takes any scalar, so it goes last.
        options = sorted((part for part in parts if part is not type(None)), key=lambda part: unaliased(part) is str)
        value_types = [_literal_type(option, computed, codecs) for option in options]
        value_type = value_types[0] if len(value_types) == 1 else Either(*value_types)
        return Maybe(value_type) if len(options) < len(parts) else value_type
    if origin is Literal:
        return Choice({word: word for word in parts})
    if origin is Ref:
        return AssetName(parts[0].family)
    if origin is tuple or origin in _LISTS:
        size = len(parts) if origin is tuple and parts and parts[-1] is not ... else None
        element = type_of(parts[0] if parts and (size is None or len(set(parts)) == 1) else Any, computed, codecs)
        return ListOf(element, frozen=origin is tuple, fewest=size or 0, most=size or float("inf"))
    if origin in _MAPS:
        return MapOf(type_of(parts[1] if parts else Any, computed, codecs))
    if codecs and isinstance(origin, type) and not is_built_in(origin):
        return _game_type(origin, codecs)
    return _class_type(origin, computed)


def _game_type(cls: type, codecs: Codecs) -> ValueType:
    if codec := codecs.of(cls):
        return Coded(cls, codec)
    if issubclass(cls, Enum):
        value_type = _class_type(cls, True)
    elif dataclasses.is_dataclass(cls):
        value_type = codecs.records.setdefault(cls, _record(cls, True, codecs))
    else:
        raise TypeError(
            f"{cls.__name__} is not a type that YAML can give, unless registry.codec is called for it first"
        )
    codecs.note_read_without(cls)
    return value_type


def _class_type(cls: Any, computed: bool) -> ValueType:
    simple: Mapping[Any, Callable[[], ValueType]] = {
        bool: Boolean,
        int: lambda: Number(whole=True),
        float: Number,
        str: Text,
        Any: lambda: Anything(computed),
        object: lambda: Anything(computed),
        Position: lambda: Point(computed),
        Actor: ActorId,
        Target: lambda: Aim(computed),
        Output: OutputKey,
        Expression: Sees,
        CheckedExpression: Sees,
    }
    if cls in simple:
        return simple[cls]()
    if isinstance(cls, type) and issubclass(cls, Enum):
        return Choice({m.value if isinstance(m.value, str) and m.value.islower() else m.name.lower(): m for m in cls})
    if isinstance(cls, type) and dataclasses.is_dataclass(cls):
        return record_of(cls, computed)
    raise TypeError(f"{getattr(cls, '__name__', cls)} is not a type that YAML can give")


@cache
def record_of(cls: type, computed: bool = False) -> RecordType:
    return _record(cls, computed, None)


def _record(cls: type, computed: bool, codecs: Codecs | None) -> RecordType:
    noun = snake_case(cls.__name__.lstrip("_")).replace("_", " ")
    noun = Traits.of(cls).noun or f"{'an' if noun[0] in 'aeio' else 'a'} {noun}"
    return RecordType(cls, noun, lambda: class_fields(cls, computed, codecs=codecs), computed)


def class_fields(
    cls: type, computed: bool = True, ignore: tuple[str, ...] = (), codecs: Codecs | None = None
) -> Fields:
    """The fields that a class declares by annotating them."""
    declared: dict[str, tuple[Any, Any]] = {}
    for base in reversed(cls.__mro__):
        names = _USUAL_NAMES | getattr(sys.modules.get(base.__module__), "__dict__", {})
        for name, hint in annotations_of(base).items():
            if name.startswith("_") or name in ignore or is_class_variable(hint):
                continue
            spec = getattr(cls, "__dataclass_fields__", {}).get(name, getattr(cls, name, REQUIRED))
            if getattr(spec, "init", True) and not is_class_variable(hint := resolved(hint, names, base)):
                declared[name] = (hint, spec)
    notes = {name: note for base in reversed(cls.__mro__) for name, note in _notes(base.__doc__).items()}
    return _fields(declared, notes, computed, cls, codecs)


def function_fields(
    function: Callable[..., Any], skip: int, lenient: bool = False, codecs: Codecs | None = None
) -> Fields:
    """The parameters after the first `skip`. If `lenient`, one whose type YAML cannot give takes any value."""
    parameters = list(signature_of(function).parameters.values())
    if len(parameters) < skip and not any(p.kind is p.VAR_POSITIONAL for p in parameters):
        raise TypeError(f"{function.__name__} must take at least {counted(skip, 'argument')}")
    names = ({} if lenient else _USUAL_NAMES) | getattr(inspect.unwrap(function), "__globals__", {})
    declared = {}
    for parameter in parameters[skip:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        default = REQUIRED if parameter.default is parameter.empty else parameter.default
        hint = parameter.annotation
        if hint is parameter.empty:
            hint = {bool: bool, int: float, float: float, str: str}.get(type(default), Any) if not lenient else Any
        try:
            hint = resolved(hint, names, function)
            type_of(hint, True, codecs) if lenient else None
        except TypeError:
            if not lenient:
                raise
            if codecs:
                codecs.note_read_without(hint)
            hint = Any
        declared[parameter.name] = (hint, default)
    return _fields(declared, _notes(function.__doc__), True, function, codecs)


@dataclass(frozen=True)
class FreshDefault(Dynamic):
    """A default that no two entries may share."""

    make: Callable[[], Any]

    def evaluate(self, ctx: BaseContext) -> Any:
        return self.make()


def _default(spec: Any, computed: bool, codecs: Codecs | None) -> Any:
    if isinstance(spec, dataclasses.Field):
        if spec.default_factory is not dataclasses.MISSING:
            return FreshDefault(spec.default_factory) if computed else spec.default_factory()
        spec = REQUIRED if spec.default is dataclasses.MISSING else spec.default
    if codecs and (codec := codecs.of(type(spec))):
        return FreshDefault(lambda: codec.value_of(codec.save(spec)))
    return FreshDefault(lambda: copy.deepcopy(spec)) if isinstance(spec, list | dict | set) else spec


def _fields(
    declared: Mapping[str, tuple[Any, Any]], notes: Mapping[str, str], computed: bool, owner: Any, codecs: Codecs | None
) -> Fields:
    fields = []
    written = None
    traits = Traits.of(owner)
    for name, (hint, spec) in declared.items():
        if hint is Item:
            written = name
            continue
        try:
            value_type = type_of(hint, computed, codecs)
        except TypeError as error:
            raise TypeError(f"{owner.__name__}, parameter '{name}': {error}. Start private fields with '_'") from None
        except RecursionError:
            raise TypeError(f"{owner.__name__}, parameter '{name}': its type contains itself. Use Any") from None
        key = traits.keys.get(name, name.removesuffix("_"))
        fields.append(Field(name, key, value_type, _default(spec, computed, codecs), notes.get(name, "")))
    return Fields(fields, traits.one_of, written, traits.or_else)


def summary(docstring: str | None) -> str:
    """A docstring without its list of parameters."""
    return " ".join(_SECTION.sub("", inspect.cleandoc(docstring or "")).split())


def _notes(docstring: str | None) -> dict[str, str]:
    sections = (inspect.cleandoc(f"\n{body}") for body in _SECTION.findall(inspect.cleandoc(docstring or "")))
    return {name: " ".join(text.split()) for section in sections for name, text in _ENTRY.findall(section)}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))
