"""Scoring many pairs at once, with exactly the results of `scoring.py`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy
import numpy.ma  # or `isin` and `unique` would import it, in a tick

from treeai._core.actors import Actor
from treeai._language.expressions.expression import CheckedExpression
from treeai._systems.tactics.definitions.commands import Rule, bound
from treeai._systems.tactics.pipeline.array_expressions import NotVectorizable, Vectorizer
from treeai._systems.tactics.pipeline.scoring import Rejection, Scorer, as_slice

_PAIRS_AT_ONCE = 64_000  # so that the intermediate arrays stay in the processor's cache
_BUFFER = 256  # shorter than most rows, which NumPy then broadcasts in place instead of copying them


def score_all(scorer: Scorer, units: Sequence[Actor], rows: list[int], scores: Any) -> dict[int, Rejection] | None:
    """Write the rows' scores, and say why any has no candidate. None if a rule cannot be evaluated this way."""
    members, targets = [units[row] for row in rows], scorer.aims
    checks = scorer.checks
    rules = [*checks, *scorer.terms]
    if not all(isinstance(rule, CheckedExpression) for _, rule in rules):
        return None
    try:
        grids: list[Any] = [Vectorizer(rule, scorer.ctx, members, targets, scorer.variant) for _, rule in rules]  # type: ignore[arg-type]
        arrays = [grid.truth() if index < len(checks) else grid.number() for index, grid in enumerate(grids)]
    except NotVectorizable:
        return None
    rejections: dict[int, Rejection] = {}
    first_faults: dict[int, tuple[int, int]] = {}
    step, where = max(1, _PAIRS_AT_ONCE // len(targets)), as_slice(scorer.columns)
    with numpy.errstate(all="ignore"):
        numpy.setbufsize(_BUFFER)  # for this block only
        for start in range(0, len(rows), step):
            span, some = slice(start, start + step), rows[start : start + step]
            legal, total = numpy.ones((len(some), len(targets)), dtype=bool), 0.0
            for index, ((key, rule), array) in enumerate(zip(rules, arrays, strict=True)):
                values, errors = array(span)
                if index >= len(checks):
                    total = values if index == len(checks) else total + values
                    values = total == total
                still_legal = legal & values
                if errors is not None:
                    still_legal &= ~errors
                    if index not in first_faults and (faulty := legal & errors).any():
                        line, column = divmod(int(faulty.argmax()), len(targets))
                        first_faults[index] = (start + line, column)
                for line in numpy.flatnonzero(~still_legal.any(axis=1)).tolist():
                    if some[line] not in rejections:
                        rejections[some[line]] = Rejection(key, rule, scorer.columns[legal[line].argmax()])
                legal = still_legal
            _store(scores, some, where, total + numpy.divide(0.0, legal))  # 0/0 is NaN: quicker than `where`
    for index, (line, column) in first_faults.items():
        _note_fault(scorer, *rules[index], members[line], targets[column])
    return rejections


def _store(scores: Any, rows: list[int], columns: Any, values: Any) -> None:
    lines = as_slice(rows)
    is_scattered = isinstance(lines, list) and isinstance(columns, list)
    scores[numpy.ix_(rows, columns) if is_scattered else (lines, columns)] = values


def _note_fault(scorer: Scorer, key: str, rule: Rule, unit: Actor, target: Any) -> None:
    """The arrays know only that this pair fails. Evaluating it alone tells why."""
    try:
        _ = 0.0 + bound(rule, scorer.ctx)(unit, target, scorer.variant)
    except Exception as error:
        scorer.note(key, rule, unit, target, error)
