"""One batch's scores, as the built-in allocators read them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Target
from treeai._systems.tactics.definitions.commands import CommandDefinition

Cell = tuple[int, int]  # a row and a column of the scores

NO_TARGET = ""  # in place of a source tag, for the column that has no target


class Cells(list[int]):
    """Picks by the numbers of their cells, which spares the built-in allocators a search for each."""


class Answer(NamedTuple):
    """What a unit makes of an intent."""

    command: CommandDefinition
    variant: int


@dataclass(eq=False, slots=True)
class ScoreTable:
    """A row for each unit, and a column for each target. The last column, whose target is None, is "no target".

    Cells are numbered row after row.

    Attributes:
        scores: The candidates' scores by the numbers of their cells; or an array, with NaN where there is no candidate.
        answers: For each row, the unit's answer for each source tag, and under `NO_TARGET`.
        current: The numbers of the cells of the pairings that the units have already, in rising order.
        physical: For each column, the number of its physical target. Columns with the same number share their room.
        room: For each physical target, how many more units it takes.
        limit: The most picks that the batch allows.
    """

    units: Sequence[Actor]
    targets: Sequence[Target | None]
    scores: Any
    answers: Sequence[Mapping[str | None, Answer | None]]
    current: dict[int, None]
    physical: Sequence[int]
    room: list[float]
    limit: float

    @property
    def width(self) -> int:
        return len(self.targets)

    def by_cell(self) -> Any:
        """The scores, to be read and written by the numbers of their cells."""
        return self.scores if type(self.scores) is dict else self.scores.ravel().data

    def dense(self) -> Any:
        """The scores as an array."""
        if type(self.scores) is not dict:
            return self.scores
        import numpy

        scores = numpy.full((len(self.units), self.width), math.nan)
        scores.ravel()[list(self.scores)] = list(self.scores.values())
        return scores

    def compacted(self) -> ScoreTable:
        """The same table with only its own physical targets, numbered in the order of their columns."""
        numbers: dict[int, int] = {}
        physical = [numbers.setdefault(number, len(numbers)) for number in self.physical]
        room = [self.room[number] for number in numbers]
        return ScoreTable(self.units, self.targets, self.scores, self.answers, self.current, physical, room, self.limit)

    def divided(self, groups: Sequence[int], numbers: Sequence[Sequence[int]]) -> ScoreTable:
        """The table with the targets' columns once for each group of units, since each group has its own room.

        `groups` gives each row's group, and `numbers` each group's physical targets. If those have a number for
        "no target" too, each group gets a column of its own for that.
        """
        width = len(numbers[0])
        last = width * len(numbers)

        def moved(cell: int) -> int:
            row, column = divmod(cell, self.width)
            return row * (last + 1) + (last if column == width else groups[row] * width + column)

        scores: Any
        if type(self.scores) is dict:
            scores = {moved(cell): score for cell, score in self.scores.items()}
        else:
            import numpy

            scores = numpy.full((len(groups), last + 1), math.nan)
            for row, group in enumerate(groups):
                scores[row, group * width : (group + 1) * width] = self.scores[row, :width]
            if width < self.width:
                scores[:, last] = self.scores[:, width]
        current = dict.fromkeys(map(moved, self.current))
        targets = (*tuple(self.targets[:width]) * len(numbers), None)
        physical = [*chain.from_iterable(numbers), self.physical[-1]]
        return ScoreTable(self.units, targets, scores, self.answers, current, physical, self.room, self.limit)

    def rule_out(self, row: int) -> None:
        is_sparse = type(self.scores) is dict
        for cell in range(row * self.width, (row + 1) * self.width):
            self.current.pop(cell, None)
            if is_sparse:
                self.scores.pop(cell, None)
        if not is_sparse:
            self.scores[row] = math.nan

    def score(self, row: int, column: int) -> float:
        scores = self.scores
        is_sparse = type(scores) is dict
        score: float = scores.get(row * self.width + column, math.nan) if is_sparse else scores.item(row, column)
        return score

    def is_current(self, row: int, column: int) -> bool:
        return row * self.width + column in self.current

    def cells(self) -> Iterator[tuple[int, int, float]]:
        """The row, column and score of every candidate."""
        for row in range(len(self.units)):
            for column, score in candidates_in(self.scores, row, self.width):
                yield row, column, score

    def answer(self, row: int, column: int) -> Answer:
        target = self.targets[column]
        return self.answers[row][target.source_tag if target else NO_TARGET]  # type: ignore[return-value]

    def best_columns(self, rows: list[int], among: Sequence[int]) -> dict[int, int]:
        """The highest-scoring column of each of those rows that has a candidate. All are `among` some columns."""
        scores = self.scores
        if type(scores) is dict:
            width = self.width
            best = {}
            for row in rows:
                if cells := [cell for column in among if (cell := row * width + column) in scores]:
                    best[row] = max(cells, key=scores.__getitem__) % width
            return best
        import numpy

        scores = scores[rows]
        is_best = scores == numpy.fmax.reduce(scores, axis=1, keepdims=True)
        columns = zip(rows, is_best.argmax(axis=1).tolist(), is_best.any(axis=1), strict=True)
        return {row: column for row, column, found in columns if found}


def candidates_in(scores: Any, row: int, width: int) -> list[tuple[int, float]]:
    """The column and the score of each candidate in one row of a table's scores."""
    if type(scores) is not dict:
        return [(column, score) for column, score in enumerate(scores[row].tolist()) if score == score]
    start = row * width
    return [(cell - start, scores[cell]) for cell in range(start, start + width) if cell in scores]
