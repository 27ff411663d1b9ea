"""Which names an asset's expressions can see, and which of them they turn out to use."""

from __future__ import annotations

import keyword
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from treeai._core.diagnostics import closest, unknown
from treeai._language.yaml.items import Invalid, Item

T = TypeVar("T")

CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
RESERVED = frozenset({"self", "shared", "time", "dt", "event", "unit", "variant", "context", "candidate"})


@dataclass
class SuggestionBudget:
    """A limit on guessing which name was meant, which is slow in a load with thousands of names and of mistakes."""

    comparisons: int = 100_000

    def among(self, names: Collection[T]) -> Collection[T]:
        self.comparisons -= len(names)
        return names if self.comparisons > 0 else ()


@dataclass
class Scope:
    """The names that expressions can see at one place in an asset."""

    keys: dict[str, Item | None] = field(default_factory=dict)  # blackboard keys, with their declarations
    not_yet: Collection[str] = ()  # keys that a default cannot read
    read_only: frozenset[str] = frozenset()
    shared: dict[str, Item] | None = None  # None allows any shared key
    names: frozenset[str] = frozenset()  # those of `self`, `event` and `context` that mean something here
    aliases: Mapping[str, str] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    tested: set[str] = field(default_factory=set)  # keys whose truth is asked
    counted: set[str] = field(default_factory=set)  # keys that are used as numbers
    written: list[tuple[str, Item]] = field(default_factory=list)  # what `set` gives to which key
    suggestions: SuggestionBudget = field(default_factory=SuggestionBudget)
    brains: tuple[str, ...] = ()  # in a scenario, the trees that `keys` belong to

    def provides(self, name: str, sees: tuple[str, ...]) -> bool:
        """Whether the engine gives a name its value, so that the name is no blackboard key here."""
        return name in sees or name in self.names or name in ("time", "dt")


def undeclared(name: str, known: Collection[str], section: str, otherwise: str = "") -> str:
    match = closest(name, known)
    advice = f"Did you mean '{match}'?" if match else f"Declare it under '{section}:'{otherwise}"
    return unknown(f"{section} key", name, (), advice)


def check_key_name(name: str, scope: Scope) -> None:
    if name in RESERVED or name in scope.read_only or name.lower() in CONSTANTS:
        raise Invalid(f"'{name}' is a reserved name, so it cannot be a blackboard key. Choose another")
    check_identifier(name)


def check_identifier(name: str) -> None:
    if keyword.iskeyword(name):
        raise Invalid(f"'{name}' is a reserved word in expressions, so it cannot be a key")
    if not name.isidentifier() or name.startswith("_"):
        raise Invalid(f"'{name}' cannot be a key: use letters, digits and '_', and start with a letter")
