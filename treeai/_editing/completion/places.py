"""Places in a document. A made-up word marks one, so that the parser and the reader can say what belongs there."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from treeai._language.yaml.files import BOM, LARGEST, UNPRINTABLE, normalized
from treeai._language.yaml.items import Item
from treeai._language.yaml.parser import parse
from treeai._language.yaml.syntax_errors import closed

MARK = "zqmarkqz"
Steps = tuple[str | int, ...]  # the keys and indices that lead from a document to an item

_SEPARATOR = re.compile(r"^---(?=\s|$)", re.MULTILINE)
_ALONE = re.compile(rf" *[\w.]*{MARK}[\w.]*(?= *$| +#)")


class Place(NamedTuple):
    """A document that has the mark in one key or one scalar. If that is a key, it is the last of the steps."""

    document: Item
    steps: Steps
    is_key: bool

    @property
    def item(self) -> Item:
        """The key or the scalar that has the mark."""
        item = self.above(0)
        return item.key if self.is_key and item.key else item

    def above(self, levels: int) -> Item:
        """Return the item that is that many levels above the place."""
        item = self.document
        for step in self.steps[: max(0, len(self.steps) - levels)]:
            item = item.value[step]
        return item

    def follows(self, *ending: str | type[int]) -> bool:
        """Whether the path to the place ends with these steps. `int` matches any index, and a marked key is ignored."""
        steps = [int if isinstance(step, int) else step for step in self.steps[: -1 if self.is_key else None]]
        return tuple(steps[-len(ending) :]) == ending


def value_place(document: Item, steps: Steps, text: str = MARK) -> Place:
    """The place of a value, which need not exist yet."""
    return Place(_with(document, steps, Item(text, document.at, text)), steps, False)


def key_place(document: Item, steps: Steps, text: str = MARK) -> Place:
    """The place of a new key in the mapping that the steps lead to, which need not exist yet."""
    return Place(_with(document, (*steps, text), Item(None, document.at)), (*steps, text), True)


def _with(item: Item, steps: Steps, new: Item) -> Item:
    """A copy of an item, with a new one at the end of the steps."""
    if not steps:
        return new.under(item.key)
    step = steps[0]
    blank = Item(None, item.at)
    if isinstance(step, int):
        elements = item.value if isinstance(item.value, list) else []
        changed = _with(elements[step] if step < len(elements) else blank, steps[1:], new)
        padding = [blank] * (step - len(elements))
        return Item([*elements[:step], *padding, changed, *elements[step + 1 :]], item.at).under(item.key)
    entries = item.value if isinstance(item.value, dict) else {}
    changed = _with(entries.get(step) or blank.under(Item(step, item.at, step)), steps[1:], new)
    return Item({**entries, step: changed}, item.at).under(item.key)


def word_at(text: str, offset: int) -> tuple[int, int]:
    """The start and end of the word that touches an offset. It may be empty."""
    start = end = offset
    while start and _is_in_word(text[start - 1]):
        start -= 1
    while end < len(text) and _is_in_word(text[end]):
        end += 1
    return start, end


def _is_in_word(char: str) -> bool:
    return char.isalnum() or char == "_" or unicodedata.category(char).startswith("M")


def places_in_text(file: str, text: str, start: int, end: int) -> list[Place]:
    """What `text[start:end]` could become: a value, a key, either of them, or nothing, as in a comment."""
    if len(text) > LARGEST:
        return []
    before = _cleaned(text[:start].removeprefix(BOM))
    after = _cleaned(MARK + text[end:])
    *above, left = _SEPARATOR.split(before)[-1].split("\n")
    right, *below = _SEPARATOR.split(after, 1)[0].split("\n")
    line = left + right
    # A word alone on its line is most likely a key that has no colon yet.
    keyed = _ALONE.sub(r"\g<0>:", line, 1) if _ALONE.match(line) else None
    attempts: list[tuple[bool, Place, bool]] = []
    for variant in dict.fromkeys(filter(None, [keyed, line, closed(line)])):
        parsed = parse("\n".join([*above, variant, *below]), file, outline=True)
        is_clean = all(found.location and found.location.line != len(above) + 1 for found in parsed.diagnostics)
        documents = (*parsed.documents, *parsed.salvaged)
        if place := next((place for document in documents for place in _marked(document, document, ())), None):
            attempts.append((is_clean, place, variant == keyed))
            if not parsed.diagnostics:
                return _readings(place, variant == keyed)
    return _readings(*max(attempts, key=lambda attempt: attempt[0])[1:]) if attempts else []


def _cleaned(text: str) -> str:
    return normalized(UNPRINTABLE.sub(" ", text))


def _readings(place: Place, was_alone: bool) -> list[Place]:
    """List what a half-typed word may become: a value, a key or both. The value comes first."""
    if place.is_key and was_alone and len(place.steps) > 1 and len(place.above(1).value) == 1:
        return [value_place(place.document, place.steps[:-1], place.item.text), place]
    if not place.is_key and (not place.steps or isinstance(place.steps[-1], int)):
        return [place, key_place(place.document, place.steps, place.item.text)]
    return [place]


def _marked(document: Item, item: Item, steps: Steps) -> Iterator[Place]:
    if item.is_scalar:
        yield from [Place(document, steps, False)] if MARK in item.text else []
        return
    for step, part in item.value.items() if isinstance(item.value, dict) else enumerate(item.value):
        if isinstance(step, str) and MARK in step:
            yield Place(document, (*steps, step), True)
        else:
            yield from _marked(document, part, (*steps, step))
