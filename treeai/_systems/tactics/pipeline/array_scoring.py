"""Scoring many pairs at once, with exactly the results of `scoring.py`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy
import numpy.ma  # or `isin` and `unique` would import it, in a tick

from treeai._core.actors import Actor
from treeai._language.expressions.expression import CheckedExpression
from treeai._systems.tactics.definitions.commands import Rule, bound
from treeai._systems.tactics.definitions.loops import conjuncts
from treeai._systems.tactics.pipeline.array_expressions import NotVectorizable, Vectorizer
from treeai._systems.tactics.pipeline.scoring import Rejection, Scorer

_PAIRS_AT_ONCE = 64_000  # so that the intermediate arrays stay in the processor's cache
_WORTH_NARROWING = 0.25  # of the pairs: with more left, it is quicker to prepare each target once for all the rows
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
    step, where = max(1, _PAIRS_AT_ONCE // len(targets)), _as_slice(scorer.columns)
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


def worth_scoring(scorer: Scorer, units: Sequence[Actor], rows: list[int]) -> Iterator[tuple[list[int], Sequence[int]]]:
    """For rules that Python must ask: groups of rows, each without the columns that are sure to fail the first check.

    The first column always stays, so that a row without candidates has the same reason as it would with them all.
    """
    columns = scorer.columns
    conditions = []
    if all(isinstance(rule, CheckedExpression) and rule.is_pure for _, rule in (*scorer.checks, *scorer.terms)):
        for _, rule in scorer.checks[:1]:
            assert isinstance(rule, CheckedExpression)
            grid = Vectorizer(rule, scorer.ctx, [units[row] for row in rows], scorer.aims, scorer.variant)
            with suppress(NotVectorizable):  # those before it are enough
                for part in conjuncts(rule.tree):
                    conditions.append(grid.truth(part))
    step = max(1, _PAIRS_AT_ONCE // len(columns))
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        holds = numpy.ones((len(some), len(columns)), dtype=bool)
        stays = ~holds
        with numpy.errstate(all="ignore"):
            for condition in conditions:
                values, errors = condition(slice(start, start + step))
                if errors is not None:
                    stays |= holds & errors  # for Python to report
                holds &= values
        stays |= holds
        stays[:, 0] = True
        if stays.mean() > _WORTH_NARROWING:
            yield some, columns
        else:
            for row, line in zip(some, stays, strict=True):
                yield [row], [columns[place] for place in line.nonzero()[0].tolist()]


def store_cells(scores: Any, found: dict[int, float]) -> None:
    if found:
        scores.ravel()[numpy.fromiter(found, int, len(found))] = numpy.fromiter(found.values(), float, len(found))


def _as_slice(indices: Sequence[int]) -> slice | list[int]:
    """Rising indices as a slice, which is quicker to write to, if they have no gaps."""
    return slice(indices[0], indices[-1] + 1) if indices[-1] - indices[0] == len(indices) - 1 else list(indices)


def _store(scores: Any, rows: list[int], columns: Any, values: Any) -> None:
    lines = _as_slice(rows)
    is_scattered = isinstance(lines, list) and isinstance(columns, list)
    scores[numpy.ix_(rows, columns) if is_scattered else (lines, columns)] = values


def _note_fault(scorer: Scorer, key: str, rule: Rule, unit: Actor, target: Any) -> None:
    """The arrays know only that this pair fails. Evaluating it alone tells why."""
    try:
        _ = 0.0 + bound(rule, scorer.ctx)(unit, target, scorer.variant)
    except Exception as error:
        scorer.note(key, rule, unit, target, error)
