"""A source as the parameter of a node or a modifier."""

from __future__ import annotations

from treeai._language.schema.catalog import Uses
from treeai._language.schema.game_types import Scoped
from treeai._language.schema.reader import Reader
from treeai._language.yaml.items import Item

SOURCE = Scoped(Uses("source"), "context")


def is_source(item: Item, reader: Reader) -> bool:
    """Whether an item is written as a source is: as a mapping, or as the name of one that needs no parameters."""
    source = reader.catalog.extensions["source"].get(item.text)
    return isinstance(item.value, dict) or (source is not None and source.can_be_bare)
