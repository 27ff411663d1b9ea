"""What an editor needs of a file and a load does not: where items end, and what a broken document holds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from treeai._core.diagnostics import Location
from treeai._language.yaml.builder import Builder
from treeai._language.yaml.items import Item
from treeai._language.yaml.repairs import Lines
from treeai._language.yaml.syntax_errors import BadSyntax, closed

# The end of each item, by its start and by `dict`, `list` or None: a block mapping starts where its first key does.
Ends = dict[tuple[Location, type | None], Location]


class OutlineBuilder(Builder):
    """A builder that also notes where each item ends."""

    def __init__(self, lines: Lines, start: int) -> None:
        super().__init__(lines, start)
        self.ends: Ends = {}
        self._end = lines.end
        self._reached = lines.place(start, 0)

    def events(self) -> Iterator[Any]:
        for event in super().events():
            is_end = isinstance(event, yaml.CollectionEndEvent)
            # The end of a block is an empty event, which comes after any comments that follow the block.
            if event.end_mark.index > event.start_mark.index:
                self._reached = self._end(event.end_mark.line + self.start, event.end_mark.column)
                if isinstance(event, yaml.ScalarEvent):
                    self.ends[self.location(event), None] = self._reached
            elif isinstance(event, yaml.ScalarEvent) and self.stack and not self.stack[-1].is_flow:
                self._reached = self.location(event)  # an empty value, just after its ':' or '-'
            if is_end:
                self._note_end()
            yield event

    def duplicate(self, key: Item, item: Item, parent: Any) -> None:
        first = parent.item
        super().duplicate(key, item, parent)
        if parent.item is not first:  # a '---' is missing
            self.ends[first.at, dict] = key.at

    def close_all(self) -> list[Item]:
        """All the documents, with as much of the last as had been read when a mistake stopped it."""
        with suppress(BadSyntax):
            while self.stack:
                self._note_end()
                self.close(None)
        return [*self.documents, *self.roots]

    def _note_end(self) -> None:
        item = self.stack[-1].item
        self.ends[item.at, type(item.value)] = self._reached


def salvage(lines: Lines, start: int, attempts: int) -> tuple[list[Item], Ends]:
    """The most that can be read of broken documents. Each line in the way is repaired, closed or else left out."""
    best: tuple[list[Item], Ends] = ([], {})
    most = 0
    for _ in range(attempts):
        builder = OutlineBuilder(lines, start)
        mistake = builder.build()
        documents = builder.close_all()
        if len(builder.ends) >= most:
            best = (documents, builder.ends)
            most = len(builder.ends)
        if mistake is None or not (text := lines.repaired[mistake.line]):
            break
        repaired = closed(text) if mistake.repaired is None else mistake.repaired
        lines.repair(mistake.line, "" if repaired == text else repaired)
    return best
