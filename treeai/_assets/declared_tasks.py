"""`task` assets: tasks and control nodes that have no code yet."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

from treeai._behavior.nodes.reading import is_keyword
from treeai._core.actors import Actor, Position, Target
from treeai._language.expressions.expression import Expression
from treeai._language.schema.catalog import Extension
from treeai._language.schema.containers import MapOf, Maybe
from treeai._language.schema.fields import REQUIRED, Checked, Field, Fields
from treeai._language.schema.hints import record_of, type_of
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Choice, Duration, Tag
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Output
from treeai._language.yaml.items import Item

_TYPES = Choice(
    {
        "number": float,
        "integer": int,
        "text": str,
        "boolean": bool,
        "duration": Duration,
        "tag": Tag,
        "position": Position,
        "actor": Actor,
        "target": Target,
        "list": list,
        "expression": Expression,
        "output": Output,
        "any": Any,
    }
)


@dataclass(frozen=True, kw_only=True)
class Parameter(Checked):
    """A parameter of a task that has no code yet.

    Attributes:
        type: What it takes.
        default: Its value when it is not given.
        optional: Whether it may be left out although it has no default.
        description: What it is for.
    """

    type: Annotated[Any, _TYPES] = Any
    default: Any = None
    optional: bool = False
    description: str = ""
    written: Item

    def check(self, reader: Reader) -> None:
        if self.default is not None:
            reader.read(type_of(self.type, computed=False), self.written.value["default"])

    def field(self, name: str) -> Field:
        kind = type_of(self.type, computed=True)
        if not self.optional and self.written.get("default") is None:
            return Field(name, name, kind, REQUIRED, self.description)
        nullable = Computable(Maybe(kind.type)) if isinstance(kind, Computable) else Maybe(kind)
        return Field(name, name, nullable, self.default, self.description)


class _TypeOrParameter(ValueType):
    label = "a type or a parameter"

    def read(self, item: Item, reader: Reader) -> Any:
        # One that cannot be read takes anything, so that the trees that use it are not blamed.
        if item.is_scalar:
            hint = reader.read(_TYPES, item)
            return Parameter(optional=True, written=item) if hint is BROKEN else Parameter(type=hint, written=item)
        parameter = reader.read(record_of(Parameter), item)
        return Parameter(optional=True, written=item) if parameter is BROKEN else parameter

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [_TYPES.schema(writer), record_of(Parameter).schema(writer)]}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class DeclaredTask(Asset, Checked):
    """A task or control node that has no code yet. Code that is registered under its name takes its place.

    Attributes:
        parameters: Each parameter's type, or its type, default and description.
        instant: Whether it finishes within its tick.
        ends_turn: Whether it is an action, unless a node says otherwise.
        control: Whether it takes children.
    """

    kind: ClassVar[str] = "task"
    family: ClassVar[str] = "task"
    noun: ClassVar[str | None] = "a task"

    parameters: Annotated[Mapping[str, Parameter], MapOf(_TypeOrParameter())] = field(default_factory=dict)
    instant: bool = False
    ends_turn: bool = False
    control: bool = False

    def check(self, reader: Reader) -> None:
        if not self.name.isidentifier() or self.name.startswith("_"):
            reader.error(self.at, f"'{self.name}' cannot name a task. Use letters and digits, as in OpenDoor")
        if is_keyword(self.name, reader.catalog):
            reader.error(self.at, f"'{self.name}' is a word of the tree language, so it cannot name a task")
        if self.control and "children" in self.parameters:
            reader.error(self.written.where("parameters"), "a control node cannot have a parameter named 'children'")

    def extension(self) -> Extension:
        parameters = self.parameters
        if not parameters and (unread := self.written.get("parameters")) and unread.value:
            parameters = dict.fromkeys(unread.words(), Parameter(optional=True, written=unread))
        fields = Fields(parameter.field(name) for name, parameter in parameters.items())
        return Extension(
            "node",
            self.name,
            None,
            self.description,
            fields,
            instant=self.instant,
            ends_turn=self.ends_turn,
            has_children=self.control,
        )
