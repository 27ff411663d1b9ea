"""The last steps of an evaluation: sending the orders, and settling up with the assignments that were."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial

from treeai._core.actors import Actor, Order
from treeai._core.status import FAILURE, INTERRUPTED, RUNNING, SUCCESS
from treeai._systems.tactics.definitions.plans import BatchId
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.orders.unit import why_busy, why_queued
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.reasons import Idle, Reason, furthest
from treeai._systems.tactics.pipeline.report import Pick, RecordKind, Report

_ENDINGS = {
    SUCCESS: "its order had succeeded",
    FAILURE: "its order had failed",
    INTERRUPTED: "its order had been replaced",
}


def commit(picks: list[Pick], inputs: Inputs, report: Report) -> dict[Actor, Order]:
    """Send each pick's order, unless the unit has it already. Returns the orders of the units that are assigned."""
    after: dict[Actor, Order] = {}
    before = inputs.before
    claims = inputs.ledger.of(report.context)
    capacities = report.capacities
    for unit, (command, variant), target, number, _, batch, commit_for, is_current in picks:
        old = before.get(unit)
        if is_current and old is not None and old.status is RUNNING:
            after[unit] = old
            renew(claims[unit], number, batch, inputs, report)
            continue
        change: tuple[RecordKind, Reason]
        change = ("new", "it had no assignment") if old is None else ("reissued", _change(old, is_current))
        order = Order(unit, command, variant, target, report.context)
        if refusal := _send(order, inputs):
            change = ("failed", refusal)
            report.idle[unit] = [Idle("commit", refusal, inputs.at, batch.label)]
            capacities.taken[number] -= 1
        else:
            after[unit] = order
            aim = (capacities.physicals[number], capacities.shares[number], capacities.found[number][0])
            inputs.ledger.hold(Claim(report.context, order, *aim, batch, report.time + commit_for))
        report.changes[unit] = change
    for unit, (claim, _) in report.kept.items():
        after[unit] = claim.order
    return after


def renew(claim: Claim, number: int, batch: BatchId, inputs: Inputs, report: Report) -> None:
    """Bring a claim whose order goes on up to date. A commitment does not pass to another batch."""
    share = report.capacities.shares[number]
    capacity = report.capacities.found[number][0]
    if claim.share != share or claim.capacity != capacity or claim.batch != batch:
        until = claim.until if claim.batch == batch else -math.inf
        inputs.ledger.hold(claim._replace(share=share, capacity=capacity, batch=batch, until=until))


def reconcile(after: Mapping[Actor, Order], inputs: Inputs, report: Report) -> None:
    """Withdraw the orders of the units that had an assignment and have none now."""
    stale = []
    for unit, order in inputs.before.items():
        if unit not in after:
            if unit in inputs.ledger.of(report.context):  # or else another session has taken it
                inputs.ledger.release(unit)
            inputs.orders.end(order, INTERRUPTED, "its assignment went stale")
            gone = "it was removed" if unit.removed else "it has left the pool"
            stale.append((order, furthest(report.idle[unit]).reason if unit in report.idle else gone))
    report.stale = stale or ()


def _change(old: Order, is_same: bool) -> Reason:
    if is_same and old.status in _ENDINGS:
        return _ENDINGS[old.status]
    return partial("it had '{}'".format, old)


def _send(order: Order, inputs: Inputs) -> str | None:
    """Why the order could not be sent, if so: the exits that earlier orders caused can have changed anything."""
    unit = order.unit
    if unit.removed or (order.target is not None and order.target.removed):
        return f"{unit if unit.removed else order.target} was removed during the evaluation"
    orders = inputs.orders.units[unit]
    if busy := why_busy(orders, inputs.ctx.actor) or why_queued(orders):
        return busy
    inputs.orders.start(order)
    if unit.order is not order:
        return "its order was ended or replaced as soon as it was given"
    return None
