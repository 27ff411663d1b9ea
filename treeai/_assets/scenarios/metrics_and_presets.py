"""A scenario's metrics and presets, as they are written."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from treeai._assets.scenarios.timeline import AboutAnActor, Id
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.scope import check_identifier
from treeai._language.schema.containers import MapOf
from treeai._language.schema.game_types import Sees
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.scalars import Name
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Invalid, Item

ORDER_COUNTS = ("orders_started", "orders_reissued")
PRESET = "preset"  # the key of the setting that chooses one
_VALUE = Sees(*ORDER_COUNTS)


@Traits(noun="a metric")
@dataclass(frozen=True, kw_only=True)
class MetricSpec:
    """Something to measure.

    Attributes:
        value: An expression, which also sees `orders_started` and `orders_reissued`.
        actor: The actor that is `self`, whose brain's keys it sees. Only orders to or from this actor count.
        team: Only orders to this team's units count.
    """

    value: Annotated[CheckedExpression, _VALUE]
    actor: Id = None
    team: Annotated[str | None, Name("same", "other")] = None


class _MetricForms(ValueType):
    label = "an expression, or {value, actor, team}"

    def read(self, item: Item, reader: Reader) -> Any:
        if any(map(item.get, ("value", "actor", "team"))):
            return AboutAnActor(MetricSpec).read(item, reader)
        value = reader.read(_VALUE, item)
        return value if value is BROKEN else MetricSpec(value=value)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [_VALUE.schema(writer), AboutAnActor(MetricSpec).schema(writer)]}


class _Unread(ValueType):
    """A preset's value, which is read where the preset puts it."""

    label = "any value"

    def read(self, item: Item, reader: Reader) -> Item:
        return item

    def schema(self, writer: SchemaWriter) -> Schema:
        return {}


def _check_metric_name(name: str) -> None:
    if name in ("seed", "error", "fingerprint"):
        raise Invalid(f"'{name}' is a column of every sweep, so it cannot name a metric")
    check_identifier(name)


def _check_preset_name(name: str) -> None:
    if not name or not all(char.isalnum() or char in "_-." for char in name):
        raise Invalid(f"'{name}' cannot name a preset: use letters, digits, '_', '-' and '.'")


def _check_preset_key(key: str) -> None:
    if key == PRESET:
        raise Invalid("a preset cannot choose another. Give both, as in --set preset=hard --set preset=night")
    if "=" in key:
        raise Invalid("a preset's setting is written 'KEY: VALUE', with no '=' in its key")


Metrics = Annotated[Mapping[str, MetricSpec], MapOf(_MetricForms(), _check_metric_name)]
Presets = Annotated[Mapping[str, Mapping[str, Item]], MapOf(MapOf(_Unread(), _check_preset_key), _check_preset_name)]
