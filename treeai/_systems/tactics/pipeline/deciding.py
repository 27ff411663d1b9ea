"""The middle of an evaluation: keeping the units that must stay as they are, and running the batches on the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain

from treeai._core.actors import Actor
from treeai._core.runtime import EPSILON
from treeai._core.status import RUNNING
from treeai._systems.tactics.definitions.commands import in_words
from treeai._systems.tactics.definitions.plans import BatchId
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.pipeline.batches import BatchRun
from treeai._systems.tactics.pipeline.commit import renew
from treeai._systems.tactics.pipeline.inputs import Inputs, Pool
from treeai._systems.tactics.pipeline.parameters import terms_of
from treeai._systems.tactics.pipeline.reasons import Idle, Reason
from treeai._systems.tactics.pipeline.report import Pick, Report


def decide(units: Sequence[Actor], pool: Pool, inputs: Inputs, report: Report) -> list[Pick]:
    """The picks of all the batches. Every unit that is left over gets its stops."""
    plan = inputs.plan
    if plan.blackboard.given:
        report.parameters = {key: in_words(inputs.ctx.blackboard[key]) for key in plan.blackboard.given}
    runs = [BatchRun(terms, pool, inputs, report) for terms in terms_of(plan, inputs.ctx, inputs.faults)]
    if plan.commits or inputs.orders.may_hold or inputs.orders.runtime.paused:
        units = _set_aside(units, runs, inputs, report)
    picks: list[Pick] = []
    leaving: list[Actor] = []
    for run in runs:
        chosen = run.run(units, len(picks))
        if chosen or run.leaving:
            picks += chosen.values()
            leaving += run.leaving
            units = [unit for unit in units if unit not in chosen and unit not in run.leaving]
    report.picked = list(chain.from_iterable(picks))
    left = [*units, *leaving]
    for run in runs:
        run.stops.take(left, report.idle)
    return picks


def _set_aside(units: Sequence[Actor], runs: list[BatchRun], inputs: Inputs, report: Report) -> list[Actor]:
    """Keep the units that are committed, paused or in an uninterruptible node. Returns those that are free."""
    claims = [claim for claim in inputs.ledger.of(report.context).values() if claim.order.status is RUNNING]
    report.kept = kept = _committed(claims, units, runs, report.time)
    for claim in claims:
        unit = claim.order.unit
        orders = inputs.orders.units[unit]
        orders.is_awaited = orders.is_yielding
        if unit not in kept and (reason := _why_left(unit, inputs)):
            kept[unit] = (claim, reason)
            orders.is_awaited |= inputs.orders.holds(unit)
    if kept:
        counts = Counter(claim.batch for claim, _ in kept.values())
        for run in runs:
            run.kept = counts[run.terms.id]
        for claim, number in report.capacities.occupy([claim for claim, _ in kept.values()], inputs):
            renew(claim, number, claim.batch, inputs, report)
    free = []
    for unit in units:
        if unit in kept:
            continue
        if reason := _why_left(unit, inputs):
            report.idle[unit] = [Idle("command", reason, inputs.at, None)]
        else:
            free.append(unit)
    return free


def _committed(
    claims: list[Claim], units: Sequence[Actor], runs: list[BatchRun], now: float
) -> dict[Actor, tuple[Claim, Reason]]:
    by_batch: dict[BatchId, list[Claim]] = {}
    pooled = set(units)
    for claim in claims:
        if now < claim.until - EPSILON and claim.order.unit in pooled:
            by_batch.setdefault(claim.batch, []).append(claim)
    kept: dict[Actor, tuple[Claim, Reason]] = {}
    for run in runs:
        for claim in run.still_candidates(by_batch.get(run.terms.id, [])) if run.batch.commit_for else ():
            kept[claim.order.unit] = (claim, partial("it is committed until {:g}s".format, claim.until))
    return kept


def _why_left(unit: Actor, inputs: Inputs) -> str | None:
    """Why an evaluation cannot change a unit's order."""
    if unit in inputs.orders.runtime.paused:
        return "it is paused"
    return f"its order '{unit.order}' is uninterruptible just now" if inputs.orders.holds(unit) else None
