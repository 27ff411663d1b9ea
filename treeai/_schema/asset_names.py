"""Parameter types for a task that spawns: text that must name an asset, and is checked at load."""

from __future__ import annotations

from typing import Annotated

from treeai._core.context import BaseContext
from treeai._schema.reader import Reader
from treeai._schema.references import AssetName
from treeai._yaml.items import Item


class _AsText(AssetName):
    def read(self, item: Item, reader: Reader) -> str:
        return str(super().read(item, reader))

    def convert(self, value: object, ctx: BaseContext) -> str:
        return str(super().convert(value, ctx))


TreeName = Annotated[str, _AsText("tree")]
"""A parameter with this hint names a tree. Loading checks that the tree exists."""
UnitName = Annotated[str, _AsText("unit")]
"""A parameter with this hint names a unit type. Loading checks that the type exists."""
