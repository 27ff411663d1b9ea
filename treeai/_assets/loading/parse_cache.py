"""Keeping what reading a document gave, for as long as reading it again would give the same."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from treeai._assets.declared_tasks import DeclaredTask
from treeai._assets.loading.entry import Entry
from treeai._assets.loading.linking import Linker
from treeai._language.expressions.scope import SuggestionBudget
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.reader import Reader
from treeai._language.yaml.items import Item


@dataclass(eq=False)
class _Reading:
    """An entry before it was linked, and all outside its document that it rests on.

    Attributes:
        whole: The document with what it inherits.
        text: The same on one line, to look for names in.
        used: The keys that it uses. Its base and its variants add more.
        found: The other assets that reading it asked for, by family and name.
        diagnostics: How many its reader had. Linking adds more.
        errors: How many of those were errors.
        budget: What was left of the budget for suggestions before it was read.
        spent: How much of that it took.
    """

    entry: Entry
    whole: Item
    text: str
    used: frozenset[str]
    found: dict[tuple[str, str], Any]
    diagnostics: int
    errors: int
    budget: int
    spent: int

    def suggests_the_same(self, budget: int) -> bool:
        return budget == self.budget or min(budget, self.budget) > self.spent or max(budget, self.budget) <= 0


class ReusingLinker(Linker):
    """A linker that takes over the entries of an earlier one, which must not be used afterwards."""

    def __init__(self, catalog: Catalog, local_file: str | None, earlier: ReusingLinker | None) -> None:
        super().__init__(catalog, local_file)
        self._readings: dict[Item, _Reading] = {}
        self._tasks: dict[str, list[Any]] = {}  # what the assets say about each name of a task
        self._earlier_readings: dict[Item, _Reading] = earlier._readings if earlier else {}
        self._earlier_tasks: dict[str, list[Any]] = earlier._tasks if earlier else {}
        self._changed_tasks: set[str] = set()
        if earlier:
            earlier.suggestions.comparisons = SuggestionBudget().comparisons
            self.suggestions = earlier.suggestions  # the kept scopes hold it

    def add(self, documents: list[Item]) -> None:
        for document in documents:
            if named := document.get(DeclaredTask.kind):
                self._tasks.setdefault(named.text.strip(), []).append(document.content())
        for name in {name for document in documents for name in document.entries("mocks")}:
            self._tasks.setdefault(name, []).append("mocked")
        names = self._tasks.keys() | self._earlier_tasks.keys()
        self._changed_tasks = {_squeezed(n) for n in names if self._tasks.get(n) != self._earlier_tasks.get(n)}
        super().add(documents)
        self._earlier_readings = {}

    def read_entry(self, cls: Any, document: Item, whole: Item, find: Callable[[str, str], Any]) -> Entry:
        reading = self._earlier_readings.get(document)
        if reading and _is_same(reading.whole, whole) and self._holds(reading, find):
            self._rewind(reading, reading.entry.reader)
        else:
            failures = len(self.failures)
            reading = self._read(cls, document, whole, find)
            if len(self.failures) > failures:
                return reading.entry  # a plugin raised, which is the linker's diagnostic and not the entry's
        reading.entry.reader.find = find
        self._readings[document] = reading
        return reading.entry

    def _read(self, cls: Any, document: Item, whole: Item, find: Callable[[str, str], Any]) -> _Reading:
        found: dict[tuple[str, str], Any] = {}
        budget = self.suggestions.comparisons
        entry = super().read_entry(cls, document, whole, partial(_noting, find, found))
        reader = entry.reader
        text = _squeezed(whole.inline())
        used = frozenset(reader.scope.used)
        spent = budget - self.suggestions.comparisons
        return _Reading(entry, whole, text, used, found, len(reader.diagnostics), reader.errors, budget, spent)

    def _holds(self, reading: _Reading, find: Callable[[str, str], Any]) -> bool:
        return (
            reading.suggests_the_same(self.suggestions.comparisons)
            and all(find(*key) is asset for key, asset in reading.found.items())
            and not any(name in reading.text for name in self._changed_tasks)
        )

    def _rewind(self, reading: _Reading, reader: Reader) -> None:
        del reader.diagnostics[reading.diagnostics :]
        reader.errors = reading.errors
        reader.scope.used.intersection_update(reading.used)
        reader.catalog = self.catalog
        self.suggestions.comparisons -= reading.spent


def _noting(find: Callable[[str, str], Any], found: dict[tuple[str, str], Any], family: str, name: str) -> Any:
    found[family, name] = find(family, name)
    return found[family, name]


def _is_same(old: Item, new: Item) -> bool:
    """Whether two documents have the very same scalars in the same shape. A variant's is made anew each time."""
    if old is new or old.is_scalar or type(old.value) is not type(new.value):
        return old is new
    if isinstance(old.value, dict):
        is_alike = old.at == new.at and list(old.value) == list(new.value)
        return is_alike and all(map(_is_same, old.value.values(), new.value.values()))
    return old.at == new.at and len(old.value) == len(new.value) and all(map(_is_same, old.value, new.value))


def _squeezed(text: str) -> str:
    return "".join(text.split())
