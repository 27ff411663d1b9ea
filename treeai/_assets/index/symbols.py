"""The named things in asset files, and the places that use their names."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from treeai._core.diagnostics import Location
from treeai._language.schema.catalog import Extension
from treeai._language.schema.references import Asset
from treeai._language.yaml.items import Item
from treeai._language.yaml.source import Span


@dataclass(eq=False)
class Symbol:
    """Something with a name. It has no spans if no file declares it, as with a task that is only code.

    Attributes:
        kind: A family of assets, such as "tree" or "task"; or "state", "key", "shared", "level", "actor" or
            "function".
        name: Its name, in NFC.
        parent: The asset of a key or an actor, and the asset or state above a state.
        name_span: Its name where it is declared, without quotes. For a shared key, the first declaration.
            None if the name is empty, or is the work of a syntax repair.
        span: The whole declaration.
        extension: What is registered under its name.
        base: For a state or a key that a variant has from a base, the base's. All references are to that one.
    """

    kind: str
    name: str
    parent: Symbol | None = None
    name_span: Span | None = None
    span: Span | None = None
    extension: Extension | None = field(default=None, repr=False)
    base: Symbol | None = field(default=None, repr=False)


class Reference(NamedTuple):
    """A use of a symbol's name. The span holds the name alone."""

    span: Span
    symbol: Symbol


@dataclass(frozen=True)
class Index:
    """Symbols, and their references in the order of the files. A name that means nothing has no reference.

    One span may refer to several symbols, as when an alias repeats it, or two trees have a state that it could mean.

    Attributes:
        assets: The asset that each symbol of one stands for, unless it could not be read.
        readings: How often each span was read as a reference. An alias has its anchor read again.
        unplaced: The uses that have no span, such as those in a project file whose text was not given.
        computed: The places where a name is worked out at run time, each with the kind of that name.
        overridden: The values that each path in a preset leads to.
    """

    symbols: list[Symbol]
    references: list[Reference]
    assets: dict[Symbol, Asset]
    readings: Counter[Span]
    unplaced: list[tuple[Location, Symbol]]
    computed: list[tuple[Location, str]]
    overridden: dict[str, list[Item]]
