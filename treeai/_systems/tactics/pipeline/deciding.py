"""The middle of an evaluation: keeping the units that must stay as they are, and running the batches on the rest."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import chain, filterfalse
from typing import Any

from treeai._core.actors import Actor
from treeai._core.runtime import EPSILON
from treeai._core.status import RUNNING
from treeai._systems.tactics.definitions.commands import in_words
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.pipeline.batches import BatchRun
from treeai._systems.tactics.pipeline.commit import renew
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.parameters import terms_of
from treeai._systems.tactics.pipeline.plain_batches import known_answers, run_plainly
from treeai._systems.tactics.pipeline.reasons import Idle, Reason
from treeai._systems.tactics.pipeline.report import Report

_COMMITTED = "it is committed until {:g}s"


def decide(units: Sequence[Actor], inputs: Inputs, report: Report) -> list[tuple[Any, ...]]:
    """The fields of the picks of all the batches. Every unit that is left over gets its stops."""
    plan = inputs.plan
    if plan.blackboard.given:
        report.parameters = {key: in_words(inputs.ctx.blackboard[key]) for key in plan.blackboard.given}
    runs = [BatchRun(terms, inputs, report) for terms in terms_of(plan, inputs.ctx, inputs.faults)]
    if plan.commits or inputs.orders.may_be_unavailable:
        units = _set_aside(units, runs, inputs, report)
    picks: list[tuple[Any, ...]] = []
    leaving: list[Actor] = []
    known = None
    for run in runs:
        known = known or known_answers(units, inputs)
        if (chosen := run_plainly(run, units, known)) is None:
            chosen = run.run(units)
            known = None
        if chosen:
            units = [*filterfalse(chosen.__contains__, units)]
            picks += chosen.values()
        if run.leaving:
            leaving += run.leaving
            units = [*filterfalse(run.leaving.__contains__, units)]
    report.picked += chain.from_iterable(picks)
    if units or leaving:
        for run in runs:
            run.add_stops([*units, *leaving], report.idle)
    return picks


def _set_aside(units: Sequence[Actor], runs: list[BatchRun], inputs: Inputs, report: Report) -> list[Actor]:
    """Keep the units that are committed, paused or in an uninterruptible node. Returns those that are free."""
    claims = [claim for claim in inputs.ledger.of(report.context).values() if claim.order.status is RUNNING]
    report.kept = kept = _committed(claims, units, runs, report.time)
    may_be_left = inputs.orders.may_be_unavailable
    for claim in claims:
        unit = claim.order.unit
        orders = inputs.orders.units[unit]
        orders.is_awaited = orders.is_yielding
        if may_be_left and unit not in kept and (reason := _why_left(unit, inputs)):
            kept[unit] = (claim, reason)
            if inputs.orders.holds(unit):
                orders.await_release()
    if kept:
        standing = [claim for claim, _ in kept.values()]
        batches = [claim.batch for claim in standing]
        for run in runs:
            run.keep(batches.count(run.terms.id))
        for claim, number in report.capacities.occupy(standing, inputs):
            renew(claim, number, claim.batch, inputs, report.capacities)
    free = []
    for unit in units:
        if unit in kept:
            continue
        if may_be_left and (reason := _why_left(unit, inputs)):
            report.idle[unit] = [Idle("command", reason, inputs.at, None)]
            if not inputs.orders.obedience.obeys(unit):
                inputs.orders.obedience.miss(unit, report.context)
        else:
            free.append(unit)
    return free


def _committed(
    claims: list[Claim], units: Sequence[Actor], runs: list[BatchRun], now: float
) -> dict[Actor, tuple[Claim, Reason]]:
    kept: dict[Actor, tuple[Claim, Reason]] = {}
    if bound := [claim for claim in claims if now < claim.until - EPSILON]:
        pooled = set(units)
        for run in runs:
            id = run.terms.id
            if run.batch.commit_for and (own := [one for one in bound if one.batch == id and one.order.unit in pooled]):
                for claim in run.still_candidates(own):
                    kept[claim.order.unit] = (claim, partial(_COMMITTED.format, claim.until))
    return kept


def _why_left(unit: Actor, inputs: Inputs) -> str | None:
    """Why an evaluation cannot change a unit's order."""
    if unit in inputs.orders.runtime.paused:
        return "it is paused"
    if not inputs.orders.obedience.obeys(unit):
        return "its brain is not in ObeyOrders just now"
    return f"its order '{unit.order}' is uninterruptible just now" if inputs.orders.holds(unit) else None
