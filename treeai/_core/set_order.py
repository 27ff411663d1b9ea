"""One order for a set's items in every process. Python's own depends on hashes, which differ from run to run."""

from __future__ import annotations

import dataclasses
from enum import Enum
from numbers import Real
from typing import Any, TypeVar

from treeai._core.diagnostics.errors import HasProperties

T = TypeVar("T")


def in_order(items: T) -> T | list[Any]:
    """A set as a sorted list, with actors by their ids. Anything else is left as it is. Raises `ValueError`."""
    if not isinstance(items, set | frozenset):
        return items
    try:
        return sorted(items, key=_sort_key)
    except TypeError:
        kinds = ", ".join(sorted({type(item).__name__ for item in items}))
        raise ValueError(f"a set of {kinds} has no order that is the same in every run. Use a list") from None


def _sort_key(item: Any) -> tuple[Any, ...]:
    if isinstance(item, Enum):
        return "enum", type(item).__name__, str(item.name)
    if isinstance(item, Real):
        return "number", item
    if isinstance(item, tuple | frozenset):
        return "tuple", tuple(map(_sort_key, in_order(item)))
    if isinstance(item, HasProperties):  # an actor or a target
        return "thing", str(item), repr(item), *(repr(getattr(item, name, None)) for name in ("source_tag", "_key"))
    if dataclasses.is_dataclass(item):
        return (
            "record",
            type(item).__name__,
            _sort_key(tuple(getattr(item, one.name) for one in dataclasses.fields(item))),
        )
    return type(item).__name__, "" if item is None else item
