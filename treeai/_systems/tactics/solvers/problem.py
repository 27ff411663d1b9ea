"""What an allocator is given."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Target
from treeai._systems.tactics.solvers.table import Cell, ScoreTable


class Candidate(NamedTuple):
    """A candidate pairs a unit with a target that it may be given.

    `target` is None for a command that takes no target.

    Attributes:
        unit: The unit.
        target: What it would aim at.
        score: How good the pairing is: higher is better.
        command: The name of the command that it would be given.
        variant: The number that the command reads as `variant`.
        current: Whether the unit has this order already.
    """

    unit: Actor
    target: Target | None
    score: float
    command: str
    variant: int
    current: bool


class AllocationProblem:
    """An allocator is given this problem: one batch's candidates, and the room at their targets. It picks some.

    Attributes:
        units: The units that passed the batch's filters.
        limit: The most picks that the batch allows; infinite if it does not say.
    """

    def __init__(self, table: ScoreTable) -> None:
        self.units = tuple(table.units)
        self.limit = table.limit
        self._table = table
        self._cells = CellFinder(table)

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """All the candidates, by unit and then by target, in the order in which the sources gave those."""
        return tuple(self._candidate(*cell) for cell in self._table.cells())

    def room(self, target: Target | Actor | None, unit: Actor | None = None) -> float:
        """Say how many more units the target takes: infinity if it is unlimited or None. For `unit`, see `physical`."""
        return self._table.room[self.physical(target, unit)]

    def physical(self, target: Target | Actor | None, unit: Actor | None = None) -> int:
        """A number that is the same for targets that share their room, such as one actor under two source tags.

        Under a policy `per: [team]`, units of different teams have different room, so give the candidate's `unit`.
        """
        cell = self._cells.cell(unit, target)
        return self._table.physical[cell[1] if cell else self._cells.column(target)]

    def _candidate(self, row: int, column: int, score: float) -> Candidate:
        table = self._table
        command, variant = table.answer(row, column)
        is_current = table.is_current(row, column)
        return Candidate(self.units[row], table.targets[column], score, command.name, variant, is_current)


def table_of(problem: AllocationProblem) -> ScoreTable:
    """The scores behind a problem, for the built-in allocators."""
    return problem._table


class CellFinder:
    """Finds the places in a table of the units and targets that an allocator names."""

    def __init__(self, table: ScoreTable) -> None:
        self._table = table

    @cached_property
    def _columns(self) -> dict[int, list[int]]:
        columns: dict[int, list[int]] = {}
        for column, target in enumerate(self._table.targets):
            columns.setdefault(id(target), []).append(column)
        return columns

    @cached_property
    def _rows(self) -> dict[Actor, int]:
        return {unit: row for row, unit in enumerate(self._table.units)}

    def column(self, target: Target | Actor | None) -> int:
        columns = self._columns.get(id(target))
        if columns is None and target not in self._table.targets:
            raise LookupError(f"{target} is not among the batch's targets")
        return self._table.targets.index(target) if columns is None else columns[0]

    def cell(self, unit: Any, target: Any) -> Cell | None:
        """The row and column of a pick, if it was a candidate."""
        row = self._rows.get(unit) if isinstance(unit, Actor) else None
        if row is None:
            return None
        exact = self._columns.get(id(target))
        equal = (column for column, other in enumerate(self._table.targets) if other is not None and other == target)
        columns = exact or equal
        return next(((row, column) for column in columns if not math.isnan(self._table.score(row, column))), None)
