"""Assets, and the value types that name an asset or something registered."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from treeai._core.diagnostics import AssetError, Location, normal, unknown
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.expressions.scope import Scope
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.scalars import Count, Name, words_schema
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Invalid, Item

if TYPE_CHECKING:
    from treeai._language.schema.catalog import Catalog, Extension

FORMAT = 1


def is_newer(version: Item) -> bool:
    number = version.text.split(".")[0][:9]
    return number.isdecimal() and int(number) > FORMAT


@dataclass(frozen=True, eq=False, kw_only=True)
class Asset:
    """One YAML document.

    Attributes:
        name: The name by which other assets refer to this one.
        description: What it is for.
        format: The version of the asset format that it is written in.
    """

    kind: ClassVar[str]  # the key that gives its name
    family: ClassVar[str]  # assets of one family share one set of names
    noun: ClassVar[str | None] = None  # what messages call one, if not its class's name
    _visible = ("name",)

    name: Annotated[str, Name()]
    description: str = ""
    format: Count = FORMAT
    written: Item

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "kind"):
            Traits(noun=cls.noun, keys={"name": cls.kind})(cls)

    @classmethod
    def scope(cls) -> Scope:
        """What an asset's expressions see, before it declares anything."""
        return Scope()

    @property
    def at(self) -> Location:
        return self.written.where(self.kind)

    @cached_property
    def reference(self) -> Ref[Any]:
        """What an expression that gives its name comes to."""
        return Ref(self.family, self.name, self.at, self)

    def nodes(self) -> Iterator[Any]:
        """The nodes of its tree, parents first, if it has one."""
        return iter(())

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"


class AssetName(Name):
    closed = True

    def __init__(self, family: str) -> None:
        super().__init__()
        self.family = family
        self.label = f"the name of {'some' if family.endswith('s') else 'a'} {family.replace('_', ' ')}"

    def read(self, item: Item, reader: Reader) -> Any:
        return reader.refer(self.family, super().read(item, reader), item.at)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        asset = runtime_of(ctx).get(AssetTable).find(self.family, super().convert(getattr(value, "name", value), ctx))
        return asset.reference


class RegisteredName(Name):
    """The name of something registered that takes no parameters, in any letter case."""

    closed = True

    def __init__(self, role: str) -> None:
        super().__init__()
        self.role = role
        self.label = f"the name of a {role.replace('_', ' ')}"

    def find(self, name: str, catalog: Catalog) -> Extension:
        found = catalog.spelled(self.role, name)
        if found is None:
            raise LookupError(unknown(self.role.replace("_", " "), name, catalog.extensions[self.role]))
        return found

    def read(self, item: Item, reader: Reader) -> Any:
        try:
            return self.find(super().read(item, reader), reader.catalog)
        except LookupError as error:
            raise Invalid(str(error)) from None

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        return self.find(super().convert(value, ctx), runtime_of(ctx).get(AssetTable).catalog)

    def schema(self, writer: SchemaWriter) -> Schema:
        return words_schema(list(writer.catalog.extensions[self.role]))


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

    @cached_property
    def programs(self) -> dict[Any, Any]:
        """The trees that worlds have lowered and compiled, so that the next world need not."""
        return {}

    @cached_property
    def families(self) -> dict[str, list[Any]]:
        """The assets of each family that has any."""
        families: dict[str, list[Any]] = {}
        for asset in self.by_name.values():
            families.setdefault(asset.family, []).append(asset)
        return families

    def all(self, family: str) -> Iterator[Any]:
        return iter(self.families.get(family, ()))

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


class AssetNameAsText(AssetName):
    def read(self, item: Item, reader: Reader) -> str:
        return str(super().read(item, reader))

    def convert(self, value: object, ctx: BaseContext) -> str:
        return str(super().convert(value, ctx))


TreeName = Annotated[str, AssetNameAsText("tree")]
"""A parameter with this hint names a tree. Loading checks that the tree exists."""
UnitName = Annotated[str, AssetNameAsText("unit")]
"""A parameter with this hint names a unit type. Loading checks that the type exists."""
