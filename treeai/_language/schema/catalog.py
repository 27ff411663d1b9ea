"""Everything that is registered, and how an asset uses it."""

from __future__ import annotations

import dataclasses
import importlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treeai._core.diagnostics import Location, loose, unknown
from treeai._core.libraries import is_installed, needs_library
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import Function
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.fields import Field, Fields
from treeai._language.schema.instances import maker
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.scalars import any_case_schema
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.schema.values import NO_ARGUMENTS, Arguments
from treeai._language.yaml.items import Invalid, Item, expected
from treeai._language.yaml.vocabulary import key_advice

ROLES = (
    "node",
    "function",
    "source",
    "filter",
    "resolver",
    "allocator",
    "command",
    "capacity_policy",
    "spawn_strategy",
    "game",
)


@dataclass(frozen=True, eq=False)
class Extension:
    """Something registered. A value that is no mapping goes to the parameter that `shorthand` names."""

    role: str
    name: str
    code: Any  # a function or a class; None for a `task` asset
    description: str = ""
    parameters: Fields = dataclasses.field(default_factory=lambda: Fields(()))
    shorthand: str | None = None
    instant: bool = False
    ends_turn: bool = False  # by default
    has_children: bool = False
    returns_nothing: bool = False
    traits: Traits = dataclasses.field(default_factory=Traits)

    @property
    def parameter_names(self) -> set[str]:
        return {field.name for field in self.parameters.by_key.values()}

    def import_requirements(self) -> None:
        for module in self.traits.requires:
            importlib.import_module(module)

    def read_arguments(self, item: Item, reader: Reader) -> Arguments:
        """The parameters in `item`, which is what follows the extension's name."""
        reader.parameters.append((self, item))
        if self._sole_parameter and item.value is not None:  # `condition`, `set` and `wait` are most of a tree
            value = reader.read(self._sole_parameter.type, item)
            return NO_ARGUMENTS if value is BROKEN else Arguments({self._sole_parameter.name: value})
        if self.shorthand and not (isinstance(item.value, dict) and self._has_longhand):
            is_empty = item.value is None and not item.text
            item = Item({} if is_empty else {self.shorthand: item}, item.at).under(item.key)
        if item.value is not None and not isinstance(item.value, dict):
            first = next(iter(self.parameters.by_key), None)
            advice = f"Write {{{first}: ...}}" if first else f"{self.name} takes none"
            if self.role == "node" and isinstance(item.value, list) and not self.has_children:
                advice = f"It is a leaf, so it has no children. {advice}" if _looks_like_nodes(item) else advice
            raise expected(item, "a mapping of parameters", advice)
        values = self.parameters.read(item, reader, self.name, "parameter")
        return Arguments(values) if values else NO_ARGUMENTS

    @cached_property
    def _sole_parameter(self) -> Field | None:
        is_plain = not self._has_longhand and not self.parameters.written
        return self.parameters.by_key[self.shorthand] if self.shorthand and is_plain else None

    @property
    def _has_longhand(self) -> bool:
        return self.shorthand is None or len(self.parameters.by_key) > 1

    def arguments_schema(self, writer: SchemaWriter) -> Schema:
        forms = [self.parameters.schema(writer)] if self._has_longhand else []
        if self.shorthand:
            forms.append(self.parameters.by_key[self.shorthand].type.schema(writer))
        if self.can_be_bare:
            forms.append({"type": "null"})
        return writer.described(forms[0] if len(forms) == 1 else {"anyOf": forms}, self)

    @property
    def can_be_bare(self) -> bool:
        return not (self.parameters.required or self.parameters.one_of or self.has_children)

    @cached_property
    def make(self) -> Callable[[Mapping[str, Any]], Any]:
        """Makes an instance of the class, given its parameters."""
        return maker(self.code)


def _looks_like_nodes(item: Item) -> bool:
    return any(isinstance(entry.value, dict) or entry.text[:1].isupper() for entry in item.value)


class Catalog:
    """All that is registered, by role and name.

    Attributes:
        built_ins: What treeai itself registered, by role and name. A game's own extension of that name shadows it.
        mocked: The names that the assets' scenarios mock, without the words of the tree language.
    """

    def __init__(self) -> None:
        self.extensions: dict[str, dict[str, Extension]] = {role: {} for role in ROLES}
        self.functions: dict[str, Function] = {}
        self.codecs = Codecs()
        self.built_ins: dict[tuple[str, str], Extension] = {}
        self.mocked: set[str] = set()

    def own(self, role: str, name: str) -> Extension | None:
        """The game's own extension of a name. A built-in does not count."""
        extension = self.extensions[role].get(name)
        return None if extension is self.built_ins.get((role, name)) else extension

    def spelled(self, role: str, word: str) -> Extension | None:
        """The extension whose name is `word` in any letter case, with or without separators."""
        matches = [extension for name, extension in self.extensions[role].items() if loose(name) == loose(word)]
        return min(matches, key=lambda match: (not self.own(role, match.name), match.name != word), default=None)

    def add(self, extension: Extension, replace: bool) -> None:
        if self.own(extension.role, extension.name) and not replace:
            role = "task or control node" if extension.role == "node" else extension.role.replace("_", " ")
            raise ValueError(f"the {role} '{extension.name}' is registered already. To override it, pass replace=True")
        self.extensions[extension.role][extension.name] = extension
        if extension.role == "function":
            self.functions[extension.name] = extension.code

    def copy(self) -> Catalog:
        twin = Catalog()
        twin.extensions = {role: dict(known) for role, known in self.extensions.items()}
        twin.functions = dict(self.functions)
        twin.codecs = self.codecs
        twin.built_ins = self.built_ins
        return twin


@dataclass(frozen=True, eq=False)
class Use:
    """A source, filter, resolver, allocator or game, with the parameters and `extras` that an asset gives it."""

    extension: Extension
    arguments: Arguments
    extras: Mapping[str, Any]
    written: Item

    @property
    def at(self) -> Location:
        return self.written.at

    @cached_property
    def prepared(self) -> Any:
        """What the extension's `prepare` trait makes of the parameters, if they are constants; or else None."""
        prepare = self.extension.traits.prepare
        return prepare(**self.arguments.given) if prepare and not self.arguments.dynamic else None

    @cached_property
    def label(self) -> str:
        parameters = self.written.get(self.extension.name)
        return (
            f"{self.extension.name}: {parameters.inline()}" if parameters and parameters.value else self.extension.name
        )

    def call(self, ctx: BaseContext, *leading: Any) -> Any:
        return self.extension.code(*leading, **self.arguments.evaluate(ctx))


class Uses(ValueType):
    """`Name`, or `Name: {parameters}` with any of the `extras` beside it."""

    computable = False

    def __init__(self, role: str, *extras: Field) -> None:
        self.role = role
        self.extras = {field.key: field for field in extras}
        self.label = f"{'an' if role[0] in 'aeio' else 'a'} {role}"

    def read(self, item: Item, reader: Reader) -> Any:
        known = reader.catalog.extensions[self.role]
        if isinstance(item.value, str):
            entries = {item.text: Item(None, item.at).under(item)}
        elif isinstance(item.value, dict) and any(key not in self.extras for key in item.value):
            entries = item.value
        else:
            raise expected(item, f"the name of {self.label}")
        name, *others = sorted((key for key in entries if key not in self.extras), key=lambda key: key not in known)
        for key in others:
            if key in known:
                reader.error(entries[key].key_at, f"'{name}' and '{key}' are two {self.role}s. Is a '-' missing?")
            else:
                inside = name in known and key in known[name].parameters.by_key
                advice = f"It is a parameter, so it goes inside '{name}'" if inside else ""
                reader.error(entries[key].key_at, unknown("key", key, self.extras, advice))
        extension = reader.catalog.own(self.role, name) or self.respelled(item, reader.catalog) or known.get(name)
        if extension is None:
            advice = f"Write 'where: {name}'" if "where" in known and re.search("[<>=(]", name) else ""
            raise Invalid(unknown(self.role, name, known, key_advice(name, known) or advice), entries[name].key_at)
        reader.extensions.add(extension)
        if missing := next((library for library in extension.traits.libraries if not is_installed(library)), None):
            reader.error(entries[name].key_at, needs_library(f"the {self.role} '{extension.name}'", missing))
        errors = reader.errors
        extras = {key: reader.read(field.type, entries[key]) for key, field in self.extras.items() if key in entries}
        try:
            arguments = extension.read_arguments(entries[name], reader)
        except Invalid as problem:
            raise Invalid(str(problem), problem.at or entries[name].at) from None
        use = Use(extension, arguments, extras, item)
        if extension.traits.check and reader.errors == errors:
            extension.traits.check(use, reader)
        return use if reader.errors == errors else BROKEN

    def respelled(self, item: Item, catalog: Catalog) -> Extension | None:
        """Find the extension in any letter case, if its name is a key's value, as in `allocator: optimal`."""
        return catalog.spelled(self.role, item.text) if item.key else None

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.define("_with_".join([self.role, *self.extras]), lambda: self.definition(writer))

    def definition(self, writer: SchemaWriter) -> Schema:
        known = writer.catalog.extensions[self.role].values()
        properties = {extension.name: extension.arguments_schema(writer) for extension in known}
        properties |= {key: writer.described(f.type.schema(writer), f) for key, f in self.extras.items()}
        mapping = {"type": "object", "properties": properties, "additionalProperties": False, "minProperties": 1}
        bare = [writer.described({"const": e.name}, e) for e in known if e.can_be_bare]
        respelled = [any_case_schema(e.name for e in known if e.can_be_bare)] if bare else []
        return {"anyOf": [*bare, *respelled, mapping]}
