"""Scoring pairs by a command's rules. This is the reference, which the compiled and the array scoring must equal."""

from __future__ import annotations

from collections.abc import Sequence
from math import nan
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Target
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import CheckedExpression
from treeai._systems.tactics.definitions.commands import CommandDefinition, Rule, bound
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.solvers.table import Answer


class Rejection(NamedTuple):
    """The rule that took away a unit's last targets, and the column of the first of those."""

    key: str
    rule: Rule
    column: int


def rules_of(command: CommandDefinition, adjustment: CheckedExpression | None) -> dict[str, Rule | None]:
    """The rules of a pair, by their keys, in the order in which they are asked."""
    return {
        "can_obey": command.can_obey if command.obeys_by_target else None,
        "valid_target": command.valid_target if command.takes_target else None,
        "score": command.score,
        "score_adjustment": adjustment,
    }


def checks_and_terms(rules: dict[str, Rule | None]) -> tuple[list[tuple[str, Rule]], list[tuple[str, Rule]]]:
    """Of the rules that are given, those that a pair must pass, and those that add up to its score."""
    every = list(rules.items())
    return [(key, rule) for key, rule in every[:2] if rule], [(key, rule) for key, rule in every[2:] if rule]


class Scorer:
    """One command's rules, for the columns `columns` of a batch's targets. `aims` are the targets in those columns."""

    def __init__(
        self,
        answer: Answer,
        adjustment: CheckedExpression | None,
        targets: Sequence[Any],
        columns: Sequence[int],
        ctx: BaseContext,
        faults: Faults,
    ) -> None:
        self.command, self.variant = answer
        self.columns = columns
        self._width = len(targets)
        self.aims = [targets[column] for column in columns]
        self.ctx = ctx
        self._rules = rules_of(self.command, adjustment)
        self.checks, self.terms = checks_and_terms(self._rules)
        self._bound = [bound(rule, ctx) if rule else None for rule in self._rules.values()]
        self._faults = faults

    def fill(self, units: Sequence[Actor], rows: list[int], scores: dict[int, float]) -> dict[int, Rejection]:
        """Add the rows' candidates to the scores by cell, and say why any row has none."""
        rejections = {}
        for row in rows:
            line, rejection = self.score(units[row])
            if rejection:
                rejections[row] = rejection
            start = row * self._width
            scores |= {
                start + column: score for column, score in zip(self.columns, line, strict=True) if score == score
            }
        return rejections

    def score(self, unit: Actor) -> tuple[list[float], Rejection | None]:
        """The unit's score in each column, with NaN where it is no candidate; and why it has none, if so."""
        obeys, is_valid, score, adjust = self._bound
        variant = self.variant
        line: list[float] = []
        furthest = -1
        first = 0
        legal = False
        for aim in self.aims:  # a million times a batch, hence one flat loop
            step = 0
            total = nan
            try:
                if obeys is None or obeys(unit, aim, variant):
                    step = 1
                    if is_valid is None or is_valid(unit, aim, variant):
                        step = 2
                        total = 0.0 if score is None else float(0.0 + score(unit, aim, variant))
                        if adjust is not None and total == total:
                            step = 3
                            total = float(total + adjust(unit, aim, variant))
            except Exception as error:
                total = nan
                self.note(*self._rule(step), unit, aim, error)
            if total == total:
                legal = True
            elif step > furthest:
                furthest = step
                first = len(line)
            line.append(total)
        return line, None if legal else Rejection(*self._rule(furthest), self.columns[first])

    def _rule(self, step: int) -> tuple[str, Rule]:
        key, rule = list(self._rules.items())[step]
        assert rule is not None
        return key, rule

    def note(self, key: str, rule: Rule, unit: Actor, target: Target | None, error: Exception) -> None:
        if rule.location not in self._faults.by_location:
            pairing = f"{unit} and {target}" if target else unit
            self._faults.note(rule.location, f"{key} failed for {pairing}, so '{self.command}' was ruled out", error)
