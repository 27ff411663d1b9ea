"""Assets, and the value types that name an asset or something registered."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from treeai._core.context import BaseContext, runtime_of
from treeai._core.errors import Location
from treeai._core.names import unknown
from treeai._expressions.scope import Scope
from treeai._schema.reader import Reader, Ref
from treeai._schema.scalars import Count, Name, words_schema
from treeai._schema.table import AssetTable
from treeai._schema.traits import Traits
from treeai._schema.value_type import Schema, SchemaWriter
from treeai._yaml.items import Invalid, Item

if TYPE_CHECKING:
    from treeai._schema.catalog import Catalog, Extension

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
        self.label = f"the name of a {family.replace('_', ' ')}"

    def read(self, item: Item, reader: Reader) -> Any:
        return reader.refer(self.family, super().read(item, reader), item.at)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        asset = runtime_of(ctx).get(AssetTable).find(self.family, super().convert(getattr(value, "name", value), ctx))
        return Ref(self.family, asset.name, asset.at, asset)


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
