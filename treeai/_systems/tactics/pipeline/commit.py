"""The last steps of an evaluation: sending the orders, and settling up with the assignments that were."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

from treeai._core.actors import Actor, Order
from treeai._core.status import FAILURE, INTERRUPTED, RUNNING, SUCCESS, Status
from treeai._systems.tactics.definitions.plans import BatchId
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.orders.unit import why_busy, why_queued
from treeai._systems.tactics.pipeline.capacity import Capacities
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.reasons import Idle, furthest
from treeai._systems.tactics.pipeline.report import Report

_ENDINGS: dict[Status | None, str] = {
    SUCCESS: "its order had succeeded",
    FAILURE: "its order had failed",
    INTERRUPTED: "its order had been replaced",
}


def commit(picks: Iterable[tuple[Any, ...]], inputs: Inputs, report: Report) -> dict[Actor, Order]:
    """Send each `Pick`'s order, unless the unit has it already. Returns the orders of the units that are assigned."""
    after: dict[Actor, Order] = {}
    before = inputs.before
    context = inputs.context
    claims = inputs.ledger.of(context)
    capacities = report.capacities
    shares = capacities.shares
    found = capacities.found
    for unit, answer, target, number, _, batch, commit_for, is_current in picks:
        old = before.get(unit)
        if is_current and old is not None and old.status is RUNNING:
            after[unit] = old
            claim = claims[unit]
            if claim.share is not shares[number] or claim.batch is not batch or claim.capacity != found[number][0]:
                renew(claim, number, batch, inputs, capacities)
            continue
        report.changes[unit] = _ENDINGS.get(old.status, old) if is_current and old is not None else old
        order = Order(unit, answer.command, answer.variant, target, context)
        if refusal := _send(order, inputs):
            report.unsent = {**report.unsent, unit: refusal}
            report.idle[unit] = [Idle("commit", refusal, inputs.at, batch.label)]
            capacities.taken[number] -= 1
        else:
            after[unit] = order
            physical = capacities.physicals[number]
            share = capacities.share(number)
            capacity = found[number][0]
            inputs.ledger.hold(Claim(context, order, physical, share, capacity, batch, report.time + commit_for))
    for unit in report.kept:
        after[unit] = report.kept[unit][0].order
    return after


def renew(claim: Claim, number: int, batch: BatchId, inputs: Inputs, capacities: Capacities) -> None:
    """Bring a claim whose order goes on up to date. A commitment does not pass to another batch."""
    share = capacities.share(number)
    capacity = capacities.found[number][0]
    if claim.share != share or claim.capacity != capacity or claim.batch != batch:
        until = claim.until if claim.batch == batch else -math.inf
        inputs.ledger.hold(Claim(claim.context, claim.order, claim.physical, share, capacity, batch, until))


def reconcile(after: Mapping[Actor, Order], inputs: Inputs, report: Report) -> None:
    """Withdraw the orders of the units that had an assignment and have none now."""
    if inputs.before.keys() <= after.keys():
        return
    stale = []
    for unit, order in inputs.before.items():
        if unit not in after:
            if unit in inputs.ledger.of(report.context):  # or else another session has taken it
                inputs.ledger.release(unit)
            inputs.orders.end(order, INTERRUPTED, "its assignment went stale")
            gone = "it was removed" if unit.removed else "it has left the pool"
            stale.append((order, furthest(report.idle[unit]).reason if unit in report.idle else gone))
    report.stale = stale


def _send(order: Order, inputs: Inputs) -> str | None:
    """Why the order could not be sent, if so: the exits that earlier orders caused can have changed anything."""
    unit = order.unit
    if unit.removed or (order.target is not None and order.target.removed):
        return f"{unit if unit.removed else order.target} was removed during the evaluation"
    orders = inputs.orders.units[unit]
    if orders.queue or not orders.is_open_to(inputs.context):
        return why_busy(orders, inputs.context) or why_queued(orders)
    inputs.orders.start(order)
    if orders.current is not order:
        return "its order was ended or replaced as soon as it was given"
    return None
