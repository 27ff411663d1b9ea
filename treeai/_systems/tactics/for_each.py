"""The `for_each` node, whose items may come from a source."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

from treeai._behavior.nodes import composites
from treeai._core.runtime import BaseContext
from treeai._language.schema.catalog import Use
from treeai._language.schema.containers import ListOf
from treeai._language.schema.game_types import VALUE
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.sources import SOURCE, is_source
from treeai._language.schema.value_type import Schema, SchemaWriter
from treeai._language.schema.values import Dynamic
from treeai._language.yaml.items import Invalid, Item
from treeai._systems.tactics.sources.at_once import gather_at_once


@dataclass(frozen=True)
class _Gathered(Dynamic):
    use: Use

    def evaluate(self, ctx: BaseContext) -> list[Any]:
        return gather_at_once(self.use, ctx, "for_each")


def _names_a_source(item: Item, reader: Reader) -> bool:
    """Whether it is a mapping with only a source's name, as in a plan's list of sources."""
    keys = list(item.value) if isinstance(item.value, dict) else []
    return len(keys) == 1 and keys[0] in reader.catalog.extensions["source"]


class _Items(ListOf):
    def __init__(self) -> None:
        super().__init__(VALUE, frozen=False)
        self.label = "a list or a source"

    def read(self, item: Item, reader: Reader) -> Any:
        if isinstance(item.value, list) and item.value and all(_names_a_source(one, reader) for one in item.value):
            raise Invalid("'in' takes one source, not a list of them. Remove the '-' or the square brackets", item.at)
        if not is_source(item, reader):
            return super().read(item, reader)
        use = SOURCE.read(item, reader)
        return BROKEN if use is BROKEN else _Gathered(use)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [super().schema(writer), SOURCE.schema(writer)]}


class ForEach(composites.ForEach):
    """Runs the node under `do` for each item, as a sequence.

    `do` stands beside `in`, as in `for_each: {in: [1, 2], as: seconds, do: {wait: =seconds}}`.

    Attributes:
        in_: The items: a list, or a source of actors or positions.
    """

    in_: Annotated[list[Any], _Items()]
