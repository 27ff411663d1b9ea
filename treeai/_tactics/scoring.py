"""Judging and scoring pairs, one at a time. `vector.py` gives the same answers for many at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, repeat
from math import isnan, nan
from operator import add
from typing import Any, NamedTuple, TypeVar

from treeai._core.actor import Actor
from treeai._core.context import Context
from treeai._core.target import Target
from treeai._language.expression import Expression
from treeai._tactics.commands import CommandDefinition, Rule, bound
from treeai._tactics.faults import Faults

T = TypeVar("T")


class Rejection(NamedTuple):
    """The rule that took away a unit's last targets, and the first of those."""

    key: str
    rule: Rule
    column: int


@dataclass
class Judge:
    """One command's rules, for the columns `columns` of a batch's `targets`."""

    command: CommandDefinition
    variant: int
    adjustment: Expression | None
    targets: Sequence[Any]
    columns: list[int]
    ctx: Context
    faults: Faults

    def __post_init__(self) -> None:
        command = self.command
        checks = {
            "can_obey": command.can_obey if command.obeys_by_target else None,
            "valid_target": command.valid_target if command.takes_target else None,
        }
        terms = {"score": command.score, "score_adjustment": self.adjustment}
        self.checks = [(key, rule) for key, rule in checks.items() if rule is not None]
        self.terms = [(key, rule) for key, rule in terms.items() if rule is not None]
        self.aims = [self.targets[column] for column in self.columns]
        self._bound = {key: bound(rule, self.ctx) for key, rule in (*self.checks, *self.terms)}

    def score(self, unit: Actor) -> tuple[list[int], list[float]] | Rejection:
        """The unit's legal columns and their scores, or why it has none."""
        columns, aims, units, variants = self.columns, self.aims, repeat(unit), repeat(self.variant)
        for key, rule in self.checks:
            holds = self._all(map(bool, map(self._bound[key], units, aims, variants)), False, key, rule, unit, aims)
            if not any(holds):
                return Rejection(key, rule, columns[0])
            columns, aims = list(compress(columns, holds)), list(compress(aims, holds))
        scores = [0.0] * len(columns)
        for key, rule in self.terms:
            totals = map(float, map(add, scores, map(self._bound[key], units, aims, variants)))
            scores = self._all(totals, nan, key, rule, unit, aims)
            if isnan(sum(scores)):
                is_number = [not isnan(score) for score in scores]
                if not any(is_number):
                    return Rejection(key, rule, columns[0])
                columns, aims = list(compress(columns, is_number)), list(compress(aims, is_number))
                scores = list(compress(scores, is_number))
        return columns, scores

    def _all(self, results: Iterator[T], blank: T, key: str, rule: Rule, unit: Actor, aims: list[Any]) -> list[T]:
        """A `map` keeps the loop out of Python and, unlike a comprehension, can go on after an exception."""
        collected: list[T] = []
        while len(collected) < len(aims):
            try:
                collected.extend(results)
                if len(collected) < len(aims):
                    raise RuntimeError("it raised StopIteration")
            except Exception as error:
                self.note(key, rule, unit, aims[len(collected)], error)
                collected.append(blank)
        return collected

    def note(self, key: str, rule: Rule, unit: Actor, target: Target | None, error: Exception) -> None:
        if rule.location not in self.faults.by_location:
            pairing = f"{unit} and {target}" if target else unit
            self.faults.note(rule.location, f"{key} failed for {pairing}, so '{self.command}' was ruled out", error)
