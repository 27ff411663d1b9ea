"""A plan's parameters and its batches' settings, as they are in one evaluation."""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Sequence
from copy import copy
from itertools import chain
from typing import NamedTuple

from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.scalars import Number, Seconds
from treeai._language.schema.values import Arguments, resolve
from treeai._systems.tactics.definitions.commands import with_values
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.definitions.plans import Batch, BatchId, InlinePlan
from treeai._systems.tactics.pipeline.reasons import Why

_NUMBER = Number()
_SECONDS = Seconds()


def plan_context(ctx: BaseContext, plan: InlinePlan, given: Arguments, at: Location, faults: Faults) -> BaseContext:
    """The context of a plan's expressions, with its parameters in front of the caller's keys."""
    if not plan.blackboard.given:
        return ctx
    values = {}
    for key, default in plan.blackboard.given.items():
        if key in given.given:
            try:
                values[key] = resolve(given.given[key], ctx)
                continue
            except Exception as error:
                faults.note(at, f"the value for '{key}' failed, so the plan's default holds", error)
        try:
            values[key] = resolve(default, ctx)
        except Exception as error:
            faults.note(plan.written.where("blackboard"), f"the default of '{key}' failed, so it is null", error)
            values[key] = None
    inner = copy(ctx)
    inner.blackboard = ChainMap(values, ctx.blackboard)
    return inner


class Terms(NamedTuple):
    """A batch with its settings worked out. `passed_over` says why it takes no part, if so."""

    batch: Batch
    id: BatchId
    fewest: float = 0
    most: float = math.inf
    keep_bonus: float = 0.0
    commit_for: float = 0.0
    passed_over: Why | None = None


def terms_of(plan: InlinePlan, ctx: BaseContext, faults: Faults) -> Sequence[Terms]:
    """The terms of each batch. Those of a plan without expressions in them are worked out once."""
    if plan.fixed_terms:
        return plan.fixed_terms
    terms = [_terms(batch, id, ctx, faults) for batch, id in zip(plan.batches, plan.batch_ids, strict=True)]
    settings = (
        (one.if_, one.min_assignments, one.max_assignments, one.keep_bonus, one.commit_for) for one in plan.batches
    )
    if not any(isinstance(setting, CheckedExpression) for setting in chain.from_iterable(settings)):
        plan.fixed_terms[:] = terms
    return terms


def _terms(batch: Batch, id: BatchId, ctx: BaseContext, faults: Faults) -> Terms:
    key = "if"
    try:
        if batch.if_ is not None and not batch.if_.evaluate(ctx):
            values = with_values(batch.if_, ctx)
            reason = f"the batch {batch.label} is passed over, since its if does not hold"
            return Terms(batch, id, passed_over=(lambda: f"{reason}: {values()}", batch.if_.location))
        key = "min_assignments"
        fewest = _number(batch.min_assignments, 0, ctx)
        key = "max_assignments"
        most = _number(batch.max_assignments, math.inf, ctx)
        key = "keep_bonus"
        bonus = _number(batch.keep_bonus, 0.0, ctx)
        key = "commit_for"
        commit_for = _number(batch.commit_for, 0.0, ctx)
    except Exception as error:
        at = batch.written.where(key)
        faults.note(at, f"the batch {batch.label} is passed over, since its {key} failed", error)
        return Terms(batch, id, passed_over=(faults.by_location[at].message, at))
    return Terms(batch, id, fewest, most if most == math.inf else math.floor(max(most, 0)), bonus, commit_for)


def _number(setting: float | CheckedExpression | None, if_null: float, ctx: BaseContext) -> float:
    if not isinstance(setting, CheckedExpression):
        return if_null if setting is None else setting
    value = setting.evaluate(ctx)
    return if_null if value is None else (_SECONDS if isinstance(value, str) else _NUMBER).convert(value, ctx)
