"""Mappings with known keys: a task's parameters, or the keys of an asset."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Final

from treeai._core.diagnostics import listed, loose
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Arguments, Built, Dynamic
from treeai._language.yaml.items import Item, expected
from treeai._language.yaml.vocabulary import key_advice, meant, node_advice

if TYPE_CHECKING:
    from jsonschema import Draft7Validator

    from treeai._core.runtime import BaseContext

REQUIRED: Final[Any] = object()


@dataclass(frozen=True)
class Field:
    name: str  # in Python
    key: str  # in YAML
    type: ValueType
    default: Any = REQUIRED
    description: str = ""


class Fields:
    """The fields of a mapping.

    `one_of` lists keys of which exactly one is needed, unless the key `or_else` is there. `written` names a field that
    gets the mapping itself.
    """

    def __init__(
        self,
        fields: Iterable[Field],
        one_of: tuple[str, ...] = (),
        written: str | None = None,
        or_else: str | None = None,
    ) -> None:
        self.or_else = or_else
        self.by_key = {field.key: field for field in fields}
        self.one_of = one_of
        self.written = written
        self._declaring = [key for key, field in self.by_key.items() if field.type.declares]
        self.fresh_defaults = {
            field.name: field.default for field in self.by_key.values() if isinstance(field.default, Dynamic)
        }
        self._verdicts: dict[tuple[str, ...], frozenset[str]] = {}

    def read(self, item: Item, reader: Reader, owner: str, noun: str = "key") -> dict[str, Any]:
        """The values that could be read, by Python name. The problems of the rest are reported."""
        if broken := self._broken_rules(tuple(item.value or ())):
            item = self._report(broken, item, reader, owner, noun)
        entries: Mapping[str, Item] = item.value or {}
        values: dict[str, Any] = dict(self.fresh_defaults)
        keys = sorted(entries, key=lambda key: key not in self._declaring) if self._declaring else entries
        for key in keys:
            field = self.by_key.get(key)
            if field and (value := reader.read(field.type, entries[key])) is not BROKEN:
                values[field.name] = value
        if self.written:
            values[self.written] = item
        return values

    @cached_property
    def required(self) -> list[Field]:
        return [field for field in self.by_key.values() if field.default is REQUIRED]

    def shape(self) -> Schema:
        """The schema of the keys alone."""
        shape: Schema = {
            "type": "object",
            "properties": dict.fromkeys(self.by_key, True),
            "additionalProperties": False,
        }
        if self.required:
            shape["required"] = [field.key for field in self.required]
        if self.one_of:
            shape["oneOf"] = [{"required": [key]} for key in self.one_of]
        if self.or_else:
            shape["oneOf"].append({"required": [self.or_else], "not": {"anyOf": shape["oneOf"].copy()}})
        return shape

    def schema(self, writer: SchemaWriter) -> Schema:
        properties = {key: writer.described(field.type.schema(writer), field) for key, field in self.by_key.items()}
        return {**self.shape(), "properties": properties}

    @cached_property
    def _validator(self) -> Draft7Validator:
        from jsonschema import Draft7Validator

        return Draft7Validator(self.shape())

    def _broken_rules(self, keys: tuple[str, ...]) -> frozenset[str]:
        # One mapping at a time, and once for each set of keys: jsonschema on a whole tree is slow, and blames its root.
        if keys not in self._verdicts:
            errors = self._validator.iter_errors(dict.fromkeys(keys))
            self._verdicts[keys] = frozenset(str(error.validator) for error in errors)
        return self._verdicts[keys]

    def _mend(self, item: Item, reader: Reader, owner: str, noun: str) -> tuple[Item, set[str]]:
        """Report unknown keys, and correct them so that no more errors follow. Returns the mapping and the guesses."""
        entries: dict[str, Item] = {}
        guesses = set()
        empty = None
        for key, entry in item.value.items():
            if key in self.by_key:
                entries[key] = entry
                empty = key if entry.value is None and not entry.text else None
                continue
            guess = meant(key, reader.scope.suggestions.among(self.by_key))
            if empty and guess is None:
                if entries[empty].value is None:
                    reader.error(entry.key_at, f"'{empty}' is empty. If '{key}' belongs under it, indent it further")
                    entries[empty] = Item({}, entry.key_at).under(entries[empty].key)
                entries[empty].value[key] = entry
                continue
            reader.error(entry.key_at, f"unknown {noun} '{key}' for {owner}. {self._advice(key, guess, noun)}")
            reader.skip(entry)
            guesses.add(guess or key)
            if guess and guess not in item.value and self._is_needed(self.by_key[guess], entry):
                entries[guess] = entry
        return Item(entries, item.at).under(item.key), guesses

    @staticmethod
    def _is_needed(field: Field, entry: Item) -> bool:
        """Whether other parts of the asset rely on the field."""
        return (
            isinstance(entry.value, dict) if field.type.declares else field.key in ("name", "id") and bool(entry.text)
        )

    def _advice(self, key: str, guess: str | None, noun: str) -> str:
        if key == "on" and "outcome" in self.by_key:
            return "Did you mean 'event'? For a state's success or failure, write 'outcome'"
        if advice := key_advice(key, self.by_key) or (f"Did you mean '{guess}'?" if guess else ""):
            return advice
        if loose(key) == "memory":
            return node_advice(key)
        return f"Expected {listed(sorted(self.by_key))}" if self.by_key else f"It takes no {noun}s"

    def _report(self, broken: frozenset[str], item: Item, reader: Reader, owner: str, noun: str) -> Item:
        guesses: set[str] = set()
        if "additionalProperties" in broken:
            item, guesses = self._mend(item, reader, owner, noun)
        entries: Mapping[str, Item] = item.value or {}
        guesses.update(entries)
        for field in self.required if "required" in broken else ():
            if field.key not in guesses:
                reader.error(item.key_at, f"{owner} is missing the {noun} '{field.key}': {field.type.label}")
        if "oneOf" in broken:
            given = [key for key in entries if key in self.one_of]
            if given:
                reader.error(entries[given[1]].key_at, f"{owner} takes only one of {listed(given, 'and')}")
            elif guesses.isdisjoint(self.one_of):
                reader.error(item.key_at, f"{owner} needs one of {listed(self.one_of)}")
        return item


class Checked:
    """A record that has rules beyond those of its single fields."""

    checks_when_broken: ClassVar[bool] = False  # whether `check` is asked even if a field could not be read

    def check(self, reader: Reader) -> None:
        raise NotImplementedError


class RecordType(ValueType):
    """The value type of a dataclass."""

    def __init__(self, cls: type, noun: str, fields: Callable[[], Fields], computed: bool) -> None:
        self.cls = cls
        self.label = noun
        self.computable = False
        self._fields = fields
        self.schema_name = f"{cls.__name__.lstrip('_')}{'Parameter' if computed else ''}"

    @cached_property
    def fields(self) -> Fields:
        return self._fields()  # late, because a record may hold others of its class

    def read(self, item: Item, reader: Reader) -> Any:
        if not isinstance(item.value, dict):
            advice = "Remove the '-' before its keys" if isinstance(item.value, list) else ""
            raise expected(item, f"{self.label}, written as a mapping", advice)
        errors = reader.errors
        values = self.fields.read(item, reader, self.label)
        if any(field.name not in values for field in self.fields.required):
            return BROKEN
        parts = Arguments(values)
        if parts.dynamic and not Traits.of(self.cls).keeps_dynamic:
            return Built(self.build, parts)
        record = self.build(values)
        if isinstance(record, Checked) and (reader.errors == errors or record.checks_when_broken):
            record.check(reader)
        return record

    def build(self, values: dict[str, Any]) -> Any:
        return self.cls(**values)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if not isinstance(value, self.cls):
            raise self.refuse(value)
        return value

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.define(writer.name_for(self.cls, self.schema_name), lambda: self.fields.schema(writer))
