"""Traits: what a declaration says about itself beyond its fields, so that no code has to know it by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

T = TypeVar("T")

_ATTRIBUTE = "__treeai_traits__"  # every name with one underscore is a user's own


@dataclass(frozen=True, kw_only=True)
class Traits:
    """A decorator for a class or a function. Nodes, sources and filters each have a subclass with more.

    Attributes:
        noun: What messages call a record, with its article. By default, its class's name.
        keys: YAML keys that differ from their fields' names.
        one_of: Keys of which exactly one is needed.
        or_else: A key with which none of those is needed.
        shorthand: The parameter that takes a value which is no mapping.
        check: Given what was read and the reader, reports what its single parameters cannot.
        keeps_dynamic: Whether a record holds its `=expression` values as they are, to work them out itself.
        saved: The attributes that a save holds, each with the value at which it is left out. By default, all.
        prepare: Given its parameters, makes a quicker form of a filter, for a context and a list of candidates.
        requires: Modules that it imports when it runs. They are imported beforehand, so that no tick has to.
        libraries: The packages that those modules need. An asset that uses it without them is refused.
    """

    noun: str | None = None
    keys: Mapping[str, str] = field(default_factory=dict)
    one_of: tuple[str, ...] = ()
    or_else: str | None = None
    shorthand: str | None = None
    check: Callable[[Any, Any], None] | None = None
    keeps_dynamic: bool = False
    saved: Mapping[str, Any] | None = None
    prepare: Callable[..., Any] | None = None
    requires: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()

    def __call__(self, declaration: T) -> T:
        setattr(declaration, _ATTRIBUTE, self)
        return declaration

    @classmethod
    def of(cls, declaration: object) -> Self:
        """The traits that a class or a function was given or inherits, or else the defaults."""
        found = getattr(declaration, _ATTRIBUTE, None)
        return found if isinstance(found, cls) else cls()
