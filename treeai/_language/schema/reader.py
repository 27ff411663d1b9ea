"""The state of reading one asset: its scope, its references and its problems."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Final, Generic, TypeVar

from treeai._core.diagnostics import Code, Diagnostic, Location, warning
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.parser import parse
from treeai._language.expressions.scope import Scope, SuggestionBudget
from treeai._language.yaml.diagnostics import error_at
from treeai._language.yaml.items import Invalid, Item

if TYPE_CHECKING:
    from treeai._language.schema.catalog import Catalog, Extension
    from treeai._language.schema.value_type import ValueType

A = TypeVar("A")

BROKEN: Final[Any] = object()  # stands for a value whose problem has been reported
_FIRST_NAME = re.compile(r"(?:not |[-+*/(\d.\s])*(?P<name>[^\W\d]\w*)(?P<call>\()?")
_ALWAYS_SEEN = ("time", "dt", "shared")


class TooLarge(Exception):
    """A limit was passed, and reading this asset further would only take time."""

    def __init__(self, message: str, at: Location) -> None:
        super().__init__(message)
        self.at = at


@dataclass(eq=False)
class Ref(Generic[A]):
    """An asset by name. The loader fills in `asset` once all have been read, so assets may refer to each other."""

    family: str
    name: str
    at: Location
    asset: A = None  # type: ignore[assignment]

    def __str__(self) -> str:
        return self.name


class Reader:
    """The state of reading one asset."""

    def __init__(
        self, catalog: Catalog, asset: str, document: Item, scope: Scope, find: Callable[[str, str], Any]
    ) -> None:
        self.catalog = catalog
        self.asset = asset
        self.document = document
        self.whole = document  # for a variant, with all that it inherits
        self.notes: dict[str, Any] = {}  # what a type has worked out about the whole document
        self.scope = scope
        self.find = find  # an asset that has been read already, by family and name, or None
        self.diagnostics: list[Diagnostic] = []
        self.errors = 0
        self.references: list[Ref[Any]] = []
        self.extensions: set[Extension] = set()  # the sources, filters, resolvers and allocators that it names
        self.nodes: list[Any] = []  # the nodes of its trees, parents first
        self.mentions: list[tuple[Item, Scope, tuple[str, ...]]] = []  # scalars that name keys, and what they see
        self.computed_names: dict[Item, str] = {}  # the expressions that give an asset's name, and its family
        self.parameters: list[tuple[Extension, Item]] = []  # what follows each use of an extension's name
        self.properties: dict[str, Item] = {}  # the actor's properties that it writes to
        self.actor_ids: list[Item] = []  # the parameters that name an actor
        self.depth = 0
        self.later: list[Callable[[], None]] = []  # checks that need the references filled in

    def read(self, value_type: ValueType, item: Item) -> Any:
        """The item's value, or `BROKEN` once its problem has been reported."""
        try:
            return value_type.read(item, self)
        except Invalid as problem:
            at = problem.at or (item.key_at if item.value is None else item.at)
            self.error(at, str(problem), problem.about_invisible)
            return BROKEN

    def error(self, at: Location, message: str, about_invisible: bool = False) -> None:
        self.errors += 1
        self.diagnostics.append(error_at(at, message, about_invisible))

    def warn(self, code: Code, at: Location, message: str) -> None:
        self.diagnostics.append(warning(code, message, at))

    def mention(self, item: Item, sees: tuple[str, ...] = ()) -> None:
        """Note an expression, or a key to write to, so that the names in it can be looked up later."""
        self.mentions.append((item, self.scope, sees))

    def skip(self, item: Item) -> None:
        """Note the expressions in an item that will not be read."""
        for scalar in item.scalars():
            if scalar.is_expression:
                self.mention(scalar)

    def expression(self, item: Item, sees: tuple[str, ...] = ()) -> CheckedExpression:
        self.mention(item, sees)
        expression, problems = parse(item, self.scope, sees, self.catalog.functions)
        for problem in problems:
            self.error(problem.at or item.at, str(problem))
        return expression

    def refer(self, family: str, name: str, at: Location) -> Ref[Any]:
        self.references.append(Ref(family, name, at))
        return self.references[-1]

    def forgotten_expression(self, item: Item) -> str | None:
        """The expression that a literal would be with an `=` in front, if it looks like one and would be valid."""
        if isinstance(item.value, dict) and len(item.value) == 1:
            [(key, entry)] = item.value.items()
            return key if key in self.scope.keys and entry.value is None and not entry.text else None
        if not isinstance(item.value, str):
            return None
        text = item.text.strip("${}")  # as other tools mark a variable
        if text in self.scope.keys:
            self.scope.used.add(text)
            return text
        first = _FIRST_NAME.match(text)
        if first is None or (item.quoted and not text.replace(".", "_").isidentifier()):
            return None
        scope = self.scope
        name = first["name"]
        if not (name in scope.keys or name in scope.names or name in _ALWAYS_SEEN or first["call"]):
            return None
        trial = replace(scope, used=set(), suggestions=SuggestionBudget(0))
        try:
            _, problems = parse(Item(text, item.at, text), trial, (), self.catalog.functions)
        except Invalid:
            return None
        if problems or text in ("event", "context"):
            return None
        scope.used |= trial.used
        return text

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer = self.scope
        self.scope = scope
        try:
            yield
        finally:
            self.scope = outer
