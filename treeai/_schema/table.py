"""Checked assets, by name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from treeai._core.errors import AssetError, Location
from treeai._core.names import normal, unknown
from treeai._expressions.scope import Scope
from treeai._schema.reader import Reader
from treeai._schema.value_type import ValueType
from treeai._yaml.items import Item

if TYPE_CHECKING:
    from treeai._schema.catalog import Catalog, Extension
    from treeai._schema.references import Asset


@dataclass(frozen=True, eq=False)
class AssetTable:
    """The assets of one load, and the catalog that they were read with.

    Attributes:
        by_name: Each asset, by its family and its name.
        uses: The assets that each one names, apart from a variant's base.
        extensions: The registered sources, filters, resolvers and allocators that any of them names.
        default_policy: The capacity policy of worlds that name none.
    """

    catalog: Catalog
    by_name: Mapping[tuple[str, str], Asset]
    uses: Mapping[Asset, list[Asset]]
    extensions: frozenset[Extension]
    default_policy: str | None

    @cached_property
    def shared_keys(self) -> dict[str, None]:
        """The shared keys that any asset declares."""
        return {key: None for asset in self.by_name.values() for key in asset.written.entries("shared")}

    def all(self, family: str) -> Iterator[Any]:
        return (asset for asset in self.by_name.values() if asset.family == family)

    def find(self, family: str, name: str) -> Any:
        """The asset of that name. Raises `LookupError`."""
        asset = self.by_name.get((family, normal(name)))
        if asset is None:
            raise LookupError(unknown(family.replace("_", " "), name, (other.name for other in self.all(family))))
        return asset

    def read(self, value_type: ValueType, data: Any, at: Location) -> Any:
        """Plain Python data, read and checked as if it were part of an asset."""
        item = Item.of(data, at)
        reader = Reader(self.catalog, at.file, item, Scope(names=frozenset({"self", "context"})), lambda *_: None)
        value = reader.read(value_type, item)
        for reference in reader.references:
            try:
                reference.asset = self.find(reference.family, reference.name)
            except LookupError as error:
                reader.error(at, str(error))
        if reader.errors:
            raise AssetError(reader.diagnostics)
        for extension in reader.extensions:
            extension.import_requirements()
        return value
