"""Putting new names in the place of old ones, with the quotes and escapes that YAML then needs."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping

from treeai._core.diagnostics import Location
from treeai._language.yaml.edits.scalars import escaped, spelled_key
from treeai._language.yaml.edits.splices import Splice, spliced
from treeai._language.yaml.items import Item, resolve_scalar
from treeai._language.yaml.source import SourceFile, Span

_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")  # an anchor and a tag


class Scalars:
    """The scalars in a file, keys included. `appearances` counts each once, and once more for each alias of it."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        items = [item for document in file.outline.documents for item in scalars_in(document) if item.text]
        self.appearances = Counter[Location](item.at for item in items)
        self._items = sorted({item.at: item for item in items}.values(), key=lambda item: item.at)

    def around(self, span: Span) -> Item:
        """The scalar that a span is in."""
        return self._items[bisect_left(self._items, span.start + 1, key=lambda item: self.file.offset(item.at)) - 1]

    def respelled(self, names: Mapping[Span, str]) -> Iterator[tuple[Span, str]]:
        """What to type in the place of each span so that it reads as the new name."""
        by_scalar: dict[Item, dict[Span, str]] = {}
        for span, name in sorted(names.items()):
            by_scalar.setdefault(self.around(span), {})[span] = name
        for item, own in by_scalar.items():
            yield from self._respelled(item, own)

    def _respelled(self, item: Item, names: dict[Span, str]) -> list[tuple[Span, str]]:
        text = self.file.text
        whole = self.file.span(item)
        properties = _PROPERTIES.match(text, whole.start)
        start = properties.end() if properties else whole.start
        if text[start] in "'\"|>":
            return [(span, escaped(name, text[start])) for span, name in names.items()]
        splices = (Splice(span.start - start, span.end - start, name) for span, name in names.items())
        plain = spliced(text[start : whole.end], splices)
        if isinstance(resolve_scalar(plain), str) and all(spelled_key(name, "'") == name for name in names.values()):
            return list(names.items())
        quote = '"' if "'" in plain else "'"  # not `quoted`, which would escape the line breaks of a folded scalar
        return [(whole._replace(start=start), quote + escaped(plain, quote) + quote)]


def scalars_in(item: Item) -> Iterator[Item]:
    """The scalars in and below an item, with the keys."""
    if item.key:
        yield item.key
    if item.is_scalar:
        yield item
    else:
        for part in item.value.values() if isinstance(item.value, dict) else item.value:
            yield from scalars_in(part)


def revised_texts(files: Mapping[str, SourceFile], replacements: list[tuple[Span, str]]) -> dict[str, str]:
    """The new text of each file that the replacements touch."""
    splices: dict[str, list[Splice]] = {}
    for span, text in replacements:
        splices.setdefault(span.file, []).append(Splice(span.start, span.end, text))
    return {name: spliced(files[name].text, own) for name, own in splices.items()}
