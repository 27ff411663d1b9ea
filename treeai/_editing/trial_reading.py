"""Reading one document as the loader would, without changing the project's analysis."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from treeai._assets.assets import KINDS
from treeai._assets.loading.analysis import Analysis
from treeai._assets.loading.entry import Entry
from treeai._assets.loading.variants import Variants
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.scope import Scope, SuggestionBudget
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import BROKEN, Reader
from treeai._language.schema.value_type import ValueType
from treeai._language.yaml.items import Item


class Trial(Reader):
    """A reader that has read its document, and remembers what it took each item for.

    Attributes:
        entry: The asset, or None if the document is too broken.
        types: The outermost type that each item was read as. Some items are read only as a part of another.
        expressions: The mentions that are expressions. The others name a key to write to, or were skipped.
    """

    def __init__(self, analysis: Analysis, document: Item) -> None:
        linker = analysis.linker
        cls = next((cls for kind, cls in KINDS.items() if document.get(kind)), None)
        scope = cls.scope() if cls else Scope()
        scope.suggestions = SuggestionBudget(0)
        name = document.value[cls.kind].text.strip() if cls else ""
        super().__init__(
            linker.catalog, name, document, scope, partial(linker.find, document.at.file == linker.local_file)
        )
        self.types: dict[Item, ValueType] = {}
        self.expressions: set[Item] = set()
        if document.get("extends"):
            self.whole = Variants([document, *analysis.documents], linker.local_file).whole(document)
        asset = BROKEN
        with suppress(Exception):  # a limit, or a plugin's code. The analysis reports both
            asset = self.read(record_of(cls), self.whole) if cls else BROKEN
        self.entry = Entry(None if asset is BROKEN else asset, self)

    def read(self, value_type: ValueType, item: Item) -> Any:
        self.types.setdefault(item, value_type)
        return super().read(value_type, item)

    def expression(self, item: Item, sees: tuple[str, ...] = ()) -> CheckedExpression:
        self.expressions.add(item)
        return super().expression(item, sees)
