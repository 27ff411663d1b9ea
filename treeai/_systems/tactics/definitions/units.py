"""Unit types, and how a unit turns an intent into a command."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar

from treeai._core.actors import Tags, check_property_name, check_tag, fold, matches, with_parents
from treeai._core.diagnostics import Code, Error
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.catalog import Use, Uses
from treeai._language.schema.containers import Anything, ListOf, MapOf
from treeai._language.schema.fields import Checked
from treeai._language.schema.game_types import Sees
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import BROKEN, Reader, Ref
from treeai._language.schema.references import Asset, AssetName, AssetTable
from treeai._language.schema.scalars import Tag
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.schema.values import copied
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.commands import CommandDefinition

Properties = Annotated[Mapping[str, Any], MapOf(Anything(computed=False), check_property_name)]


@dataclass(frozen=True, eq=False, kw_only=True)
class IntentMapping:
    """One way to carry out an intent.

    Attributes:
        command: The command.
        variant: A number that the command reads as `variant`.
        source_tag: Applies only to targets with this source tag.
        if_: Applies only while this holds for `unit`.
    """

    command: Ref[CommandDefinition]
    variant: int = 0
    source_tag: Tag | None = None
    if_: Annotated[CheckedExpression | None, Sees("unit")] = None
    written: Item


class _Mappings(ValueType):
    """A command's name, one mapping, or a list of either."""

    label = "a command or a list of mappings"

    def read(self, item: Item, reader: Reader) -> tuple[IntentMapping, ...]:
        entries = [self.entry(entry, reader) for entry in (item.value if isinstance(item.value, list) else [item])]
        return tuple(entry for entry in entries if entry is not BROKEN)

    def entry(self, item: Item, reader: Reader) -> Any:
        if item.is_scalar:
            return IntentMapping(command=AssetName("command").read(item, reader), written=item)
        return reader.read(record_of(IntentMapping), item)

    def schema(self, writer: SchemaWriter) -> Schema:
        forms = [{"type": "string"}, record_of(IntentMapping).schema(writer)]
        return {"anyOf": [*forms, {"type": "array", "items": {"anyOf": forms}}]}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class UnitType(Asset, Checked):
    """A kind of unit: what it is like, what it can do, and what each intent means to it.

    Attributes:
        extends: The unit type that it starts from. Mappings merge, `tags` add up, and other keys replace the base's.
        tags: The tags of every such unit.
        brain: The tree that such a unit runs, unless it is given another.
        senses: What such a unit sees and hears.
        properties: Its starting properties.
        commands: What it is capable of. By default, the commands that it maps.
        intents: For each intent, a command, or a list of mappings of which the first that applies is used.
        resolvers: Registered resolvers, which are asked before `intents`.
    """

    kind: ClassVar[str] = "unit"
    family: ClassVar[str] = "unit"
    noun: ClassVar[str | None] = "a unit"

    extends: Ref[UnitType] | None = None
    tags: tuple[Tag, ...] = ()
    brain: Annotated[Ref[Any] | None, AssetName("tree")] = None
    senses: Annotated[Ref[Any] | None, AssetName("senses")] = None
    properties: Properties = field(default_factory=dict)
    commands: tuple[Ref[CommandDefinition], ...] | None = None
    intents: Annotated[Mapping[str, tuple[IntentMapping, ...]], MapOf(_Mappings(), check_tag)] = field(
        default_factory=dict
    )
    resolvers: Annotated[tuple[Use, ...], ListOf(Uses("resolver"))] = ()

    def check(self, reader: Reader) -> None:
        seen: dict[str, str] = {}
        for intent, mappings in self.intents.items():
            if seen.setdefault(fold(intent), intent) != intent:
                at = self.written.value["intents"].value[intent].key_at
                reader.error(at, f"duplicate intent: '{intent}' is '{seen[fold(intent)]}', as tags ignore letter case")
            for command in (mapping.command for mapping in mappings):
                if self.commands is not None and all(command.name != listed.name for listed in self.commands):
                    reader.warn(
                        Code.UNLISTED_COMMAND,
                        command.at,
                        f"'{self.name}' maps '{command}', but does not list it under 'commands'",
                    )

    @cached_property
    def tag_set(self) -> Tags:
        return Tags(self.tags)

    @cached_property
    def capabilities(self) -> dict[str, CommandDefinition]:
        mapped = (mapping.command for mappings in self.intents.values() for mapping in mappings)
        return {command.name: command.asset for command in (mapped if self.commands is None else self.commands)}

    @cached_property
    def _by_intent(self) -> dict[str, list[IntentMapping]]:
        return {}

    @cached_property
    def fixed_answers(self) -> dict[Any, Any]:
        """What the pipeline has found to hold for every unit of the type, by intent and source tags."""
        return {}

    def mappings(self, intent: str) -> list[IntentMapping]:
        """The mappings for the intent's own tag, then for its parents."""
        if intent not in self._by_intent:
            by_tag = {fold(tag): mappings for tag, mappings in self.intents.items()}
            self._by_intent[intent] = [mapping for tag in with_parents(intent) for mapping in by_tag.get(tag, ())]
        return self._by_intent[intent]

    def mappings_for(self, intent: str, source_tag: str | None) -> list[IntentMapping]:
        return [m for m in self.mappings(intent) if m.source_tag is None or matches(source_tag, m.source_tag)]


def unit_type(ctx: BaseContext, name: Any) -> Any:
    """The starting properties of the unit type with that name, as in `unit_type('ogre').cost`."""
    try:
        return copied(dict(runtime_of(ctx).get(AssetTable).find("unit", str(name)).properties))
    except LookupError as error:
        raise Error(str(error)) from None
