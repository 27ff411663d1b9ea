"""One batch's scores, as the built-in allocators read them."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Target
from treeai._systems.tactics.definitions.commands import CommandDefinition

Cell = tuple[int, int]  # a row and a column of the scores

NO_TARGET = ""  # in place of a source tag, for the column that has no target


class Cells(list[Cell]):
    """Picks by their places in the scores, which spares the built-in allocators a search for each."""


class Answer(NamedTuple):
    """What a unit makes of an intent."""

    command: CommandDefinition
    variant: int


@dataclass(eq=False, slots=True)
class ScoreTable:
    """A row for each unit, and a column for each target. The last column, whose target is None, is "no target".

    Attributes:
        scores: Lists or an array, with NaN where there is no candidate.
        answers: For each row, the unit's answer for each source tag, and under `NO_TARGET`.
        current: By row, the columns of the pairing that the unit has already.
        physical: For each column, the number of its physical target. Columns with the same number share their room.
        room: For each physical target, how many more units it takes.
        limit: The most picks that the batch allows.
    """

    units: Sequence[Actor]
    targets: Sequence[Target | None]
    scores: Any
    answers: Sequence[Mapping[str | None, Answer | None]]
    current: dict[int, tuple[int, ...]]
    physical: Sequence[int]
    room: list[float]
    limit: float

    def compacted(self) -> ScoreTable:
        """The same table with only its own physical targets, numbered in the order of their columns."""
        numbers: dict[int, int] = {}
        physical = [numbers.setdefault(number, len(numbers)) for number in self.physical]
        return replace(self, physical=physical, room=[self.room[number] for number in numbers])

    def divided(self, groups: Sequence[int], numbers: Sequence[Sequence[int]]) -> ScoreTable:
        """The table with the targets' columns once for each group of units, since each group has its own room.

        `groups` gives each row's group, and `numbers` each group's physical targets.
        """
        width = len(self.targets) - 1
        last = width * len(numbers)
        scores: Any
        if type(self.scores) is list:
            scores = [[math.nan] * (last + 1) for _ in groups]
        else:
            import numpy

            scores = numpy.full((len(groups), last + 1), math.nan)
        for row, group in enumerate(groups):
            scores[row][group * width : (group + 1) * width] = self.scores[row][:width]
            scores[row][last] = self.scores[row][width]
        current = {
            row: tuple(last if column == width else groups[row] * width + column for column in columns)
            for row, columns in self.current.items()
        }
        targets = (*tuple(self.targets[:width]) * len(numbers), None)
        physical = [*chain.from_iterable(numbers), self.physical[width]]
        return replace(self, targets=targets, scores=scores, current=current, physical=physical)

    def rule_out(self, row: int) -> None:
        self.scores[row][:] = [math.nan] * len(self.targets)
        self.current.pop(row, None)

    def score(self, row: int, column: int) -> float:
        scores = self.scores
        score: float = scores[row][column] if type(scores) is list else scores.item(row, column)
        return score

    def line(self, row: int) -> list[float]:
        line = self.scores[row]
        return line if type(line) is list else line.tolist()

    def cells(self) -> Iterator[tuple[int, int, float]]:
        """The row, column and score of every candidate."""
        for row in range(len(self.units)):
            for column, score in enumerate(self.line(row)):
                if score == score:
                    yield row, column, score

    def answer(self, row: int, column: int) -> Answer:
        target = self.targets[column]
        return self.answers[row][target.source_tag if target else NO_TARGET]  # type: ignore[return-value]

    def best_columns(self, rows: list[int]) -> list[int | None]:
        """Each row's highest-scoring column, or None if it has no candidate."""
        if type(self.scores) is list:
            return [_best_column(self.scores[row]) for row in rows]
        import numpy

        scores = self.scores[rows]
        is_best = scores == numpy.fmax.reduce(scores, axis=1, keepdims=True)
        columns = zip(is_best.argmax(axis=1).tolist(), is_best.any(axis=1), strict=True)
        return [column if found else None for column, found in columns]

    def flat(self) -> Any:
        """All the scores, row after row, in one array."""
        if type(self.scores) is not list:
            return self.scores.ravel()
        flat = array("d")
        for line in self.scores:
            flat.fromlist(line)
        return flat


def _best_column(line: list[float]) -> int | None:
    top = -math.inf
    for score in line:
        if score > top:
            top = score
    return line.index(top) if top in line else None
