"""Judging and scoring pairs, one at a time. `vector.py` gives the same answers for many at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from treeai._core.actor import Actor
from treeai._core.context import Context
from treeai._core.target import Target
from treeai._language.expression import Expression
from treeai._tactics.commands import CommandDefinition, Rule, bound
from treeai._tactics.faults import Faults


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

    def score(self, unit: Actor) -> tuple[list[int], list[float]] | Rejection:
        """The unit's legal columns and their scores, or why it has none."""
        columns = self.columns
        for key, rule in self.checks:
            legal = self._legal(key, rule, unit, columns)
            if not legal:
                return Rejection(key, rule, columns[0])
            columns = legal
        scores = [0.0] * len(columns)
        for key, rule in self.terms:
            scored, scores = self._added(key, rule, unit, columns, scores)
            if not scored:
                return Rejection(key, rule, columns[0])
            columns = scored
        return columns, scores

    def _legal(self, key: str, rule: Rule, unit: Actor, columns: list[int]) -> list[int]:
        holds, targets, variant, legal = bound(rule, self.ctx), self.targets, self.variant, []
        for column in columns:
            try:
                if holds(unit, targets[column], variant):
                    legal.append(column)
            except Exception as error:
                self.note(key, rule, unit, targets[column], error)
        return legal

    def _added(
        self, key: str, rule: Rule, unit: Actor, columns: list[int], scores: list[float]
    ) -> tuple[list[int], list[float]]:
        term, targets, variant = bound(rule, self.ctx), self.targets, self.variant
        scored, totals = [], []
        for column, score in zip(columns, scores, strict=True):
            try:
                score += term(unit, targets[column], variant)
                if score >= -_INFINITY:  # NaN is not, and what is no number raises
                    scored.append(column)
                    totals.append(score)
            except Exception as error:
                self.note(key, rule, unit, targets[column], error)
        return scored, totals

    def note(self, key: str, rule: Rule, unit: Actor, target: Target | None, error: Exception) -> None:
        if rule.location not in self.faults.by_location:
            pairing = f"{unit} and {target}" if target else unit
            self.faults.note(rule.location, f"{key} failed for {pairing}, so '{self.command}' was ruled out", error)


_INFINITY = float("inf")
