"""The ways in which a value may be written. They come from its type's schema, so a new type needs no work here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from treeai._assets.assets import KINDS
from treeai._behavior.nodes.reading import MODIFIERS, PLACES, NodeType
from treeai._behavior.nodes.traits import NodeTraits
from treeai._language.schema.catalog import ROLES, Catalog, Extension
from treeai._language.schema.containers import Anything, ListOf, MapOf
from treeai._language.schema.fields import REQUIRED, Field
from treeai._language.schema.hints import record_of, summary
from treeai._language.schema.value_type import EXPRESSION_SCHEMA, Schema, SchemaWriter, ValueType

CHILDREN = "children"
ANYTHING = Anything(computed=False)
_ANY_PARAMETERS = MapOf(ANYTHING)
_SCALARS = {"string", "number", "integer", "boolean"}


@dataclass(eq=False)
class Form:
    """All the ways to write one value. A cooldown, for one, is a text, a list or a record.

    Attributes:
        takes_text: Whether it can be a scalar.
        takes_anything: Whether it is plain data of any shape.
        element: The form of its items, if it can be a list.
        values: The form of its values, if it can be a mapping with keys of the designer's own.
        role: The role of the extension that it can name, such as "node" or "source".
        fields: Its keys as a record, or those that stand beside the name of its extension.
        noun: What it is called as a record or an extension. Only values that have one are rows of an outline.
        shorthand: The field whose value may stand for the whole record.
        has_longhand: Whether a mapping here holds the fields, and is not the shorthand's own value.
    """

    takes_text: bool = False
    takes_anything: bool = False
    element: Form | None = None
    values: Form | None = None
    role: str = ""
    fields: dict[str, Field] = field(default_factory=dict)
    one_of: tuple[str, ...] = ()
    noun: str = ""
    description: str = ""
    shorthand: str | None = None
    has_longhand: bool = True

    @cached_property
    def part(self) -> Form | None:
        """The form of the rows that it can hold: its items, or else itself."""
        return self.element if self.element and self.element.noun else self if self.noun else None


class _Writer(SchemaWriter):
    """Writes schemas that keep each record's class and fields, and give only the role for a choice of extensions."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self.classes: dict[str, Any] = {}

    def name_for(self, owner: object, name: str) -> str:
        name = super().name_for(owner, name)
        self.classes[name] = owner
        return name

    def described(self, schema: Schema, subject: Field | Extension) -> Schema:
        return {"field": subject}

    def define(self, name: str, build: Callable[[], Schema]) -> Schema:
        role = name.partition("_with_")[0]
        return {"role": role} if role in ROLES else super().define(name, build)


class Forms:
    """The forms of the values that a catalog allows."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._writer = _Writer(catalog)
        self.of = cache(self._of)
        self.body = cache(self._body)
        self.asset = cache(lambda kind: self._of(record_of(KINDS[kind])))

    def _of(self, value_type: ValueType) -> Form:
        return self._form(value_type.schema(self._writer), _extras(value_type))

    def _body(self, extension: Extension | None) -> Form:
        """The form of what follows an extension's name. A task that is unknown or only mocked takes any parameters."""
        if extension is None:
            return self.of(_ANY_PARAMETERS)
        fields = dict(extension.parameters.by_key)
        form = Form(fields=fields, one_of=extension.parameters.one_of, shorthand=extension.shorthand)
        form.has_longhand = extension.has_children or not extension.shorthand or len(fields) > 1
        if extension.has_children:
            traits = NodeTraits.of(extension.code)
            if traits.body:
                fields[traits.body] = Field(traits.body, traits.body, NodeType(), description="The node that it runs.")
            else:
                fields[CHILDREN] = Field(CHILDREN, CHILDREN, ListOf(NodeType(*traits.child_keys)))
                form.shorthand = CHILDREN
        return form

    def _form(self, schema: Schema, extras: Any) -> Form:
        form = Form()
        for way in self._ways(schema):
            kinds = way.get("type", ())
            kinds = {kinds} if isinstance(kinds, str) else set(kinds)
            if "role" in way:
                self._choose(form, way["role"], extras)
            elif "properties" in way:
                _record(form, way)
            elif "array" in kinds:
                form.element = form.element or self._form(way.get("items", {}), extras)
            elif "object" in kinds:
                form.values = self._form(way.get("additionalProperties", {}), extras)
            elif kinds & _SCALARS or "enum" in way:
                form.takes_text |= way != EXPRESSION_SCHEMA
            elif not kinds:
                form.takes_text = form.takes_anything = True
        if form.takes_text and form.fields and not form.one_of and not form.role:
            required = (key for key, one in form.fields.items() if one.default is REQUIRED)
            form.shorthand = next(required, next(iter(form.fields)))
        return form

    def _choose(self, form: Form, role: str, extras: Any) -> None:
        form.role = form.noun = role
        if role == "node":
            own = self.catalog.extensions["node"]
            allowed = (key for key in MODIFIERS if key not in own and (key in extras or key not in PLACES))
            form.fields = {key: MODIFIERS[key] for key in allowed}
        else:
            form.fields = dict(extras)

    def _ways(self, schema: Schema) -> Iterator[Schema]:
        """A schema's alternatives."""
        if name := schema.get("$ref", "").rpartition("/")[2]:
            definition = self._writer.definitions[name]
            cls = self._writer.classes.get(name)
            yield from self._ways({**definition, "class": cls} if cls else definition)
        elif alternatives := schema.get("anyOf") or [schema[key] for key in ("then", "else") if key in schema]:
            for alternative in alternatives:
                yield from self._ways(alternative)
        else:
            yield schema


def _record(form: Form, schema: Schema) -> None:
    record = record_of(schema["class"])
    article, _, noun = record.label.partition(" ")
    form.noun = noun if article in ("a", "an") else record.label
    form.description = summary(schema["class"].__doc__)
    keys = sorted(schema["properties"], key=lambda key: (key != "name", key == "states"))  # as people write them
    form.fields = {key: schema["properties"][key]["field"] for key in keys}
    form.one_of = tuple(way["required"][0] for way in schema.get("oneOf", ()) if "not" not in way)


def _extras(value_type: Any) -> Iterable[str]:
    """The keys that a type allows beside the extensions in it, however it is wrapped."""
    while not hasattr(value_type, "extras"):
        inner = getattr(value_type, "type", None) or getattr(value_type, "element", None)
        if inner is None or isinstance(inner, Anything):
            return ()
        value_type = inner
    extras: Iterable[str] = value_type.extras
    return extras
