"""Checking one expectation against a world as it is now."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from treeai._assets.expectation import Expectation
from treeai._core.actor import Actor
from treeai._core.errors import describe
from treeai._core.order import Order
from treeai._expressions.expression import CheckedExpression
from treeai._scenarios.play import Play
from treeai._tactics.definitions.commands import with_values


class Mismatch(NamedTuple):
    expected: str
    actual: str


def mismatches(expectation: Expectation, play: Play) -> Iterator[Mismatch]:
    actor = None if expectation.actor is None else play.world.actor(expectation.actor)
    if expectation.calls is not None:
        calls = tuple(call for id, call in play.mocks.calls if expectation.actor in (None, id))
        if calls != expectation.calls:
            yield Mismatch(f"the calls [{', '.join(expectation.calls)}]", f"[{', '.join(calls)}]")
    for id, wanted in expectation.orders.items():
        yield from _order(id, wanted, play.world.actor(id))
    if expectation.actor is not None and actor is None:
        needs_it = any(map(expectation.written.get, ("always", "that", "status", "state", "records", "why")))
        if needs_it or expectation.actor not in play.spawned:  # one that has been removed still has its calls
            yield Mismatch(f"an actor '{expectation.actor}'", "there is none")
        return
    for expression in filter(None, (expectation.always, expectation.that)):
        yield from _expression(expression, actor, play)
    if actor is not None:
        yield from _brain(expectation, actor, play)
        yield from _evaluation(expectation, actor, play)


def _expression(expression: CheckedExpression, actor: Actor | None, play: Play) -> Iterator[Mismatch]:
    ctx = play.context(actor)
    try:
        if not expression(ctx):
            yield Mismatch(
                expression.text, "it is false" + with_values(expression, ctx)().removeprefix(expression.text)
            )
    except Exception as error:
        yield Mismatch(expression.text, describe(error))


def _brain(expectation: Expectation, actor: Actor, play: Play) -> Iterator[Mismatch]:
    status, state = (actor.brain.status, actor.brain.state) if actor.brain else (None, None)
    if expectation.status is not None:
        expected = f"the status {expectation.status.value}"
        throttle = play.inspection.throttle(actor)
        if status is None:
            yield Mismatch(expected, "it has not ticked")
        elif throttle and throttle.last != play.world.time:
            yield Mismatch(expected, f"its tick_interval skips this tick. At {throttle.last:g}s it gave {status.value}")
        elif status is not expectation.status:
            yield Mismatch(expected, status.value)
    is_active = actor.brain and expectation.state and play.inspection.runtime.is_in_state(actor, expectation.state)
    if expectation.written.get("state") and state != expectation.state and not is_active:
        yield Mismatch(f"the state {expectation.state or 'null'}", state or "it is in no state")


def _order(id: str, wanted: tuple[Any, ...] | None, unit: Actor | None) -> Iterator[Mismatch]:
    expected = f"{id} to have " + (f"the order {' '.join(map(str, wanted))}" if wanted else "no order")
    if unit is None:
        yield Mismatch(expected, f"there is no actor '{id}'")
    elif not _is_order(unit.order, wanted):
        yield Mismatch(expected, f"it has {unit.order or 'none'}")


def _is_order(order: Order | None, wanted: tuple[Any, ...] | None) -> bool:
    if order is None or wanted is None:
        return order is None and wanted is None
    command, *aim = wanted
    if order.command.name != command.name:
        return False
    if not aim or order.target is None:
        return not aim
    if isinstance(aim[0], str):
        return bool(order.target.id == aim[0])
    position = order.target.position
    return all(math.isclose(getattr(position, axis), getattr(aim[0], axis), abs_tol=1e-6) for axis in "xyz")


def _evaluation(expectation: Expectation, context: Actor, play: Play) -> Iterator[Mismatch]:
    if not (expectation.records or expectation.why):
        return
    session = play.world.tactics.session(context)
    evaluation = session.evaluation if session else None
    if evaluation is None:
        yield Mismatch(f"an evaluation by {context}", "it has no tactical session")
        return
    for id, kind in expectation.records.items():
        records = [record for record in evaluation.records if record.unit.id == id]
        if all(record.kind != kind for record in records):
            actual = " and ".join(f"{record.kind} ({record.reason})" for record in records)
            yield Mismatch(f"{id} to have the record {kind}", actual or f"it has none: {evaluation.explain(id)}")
    for id, stage in expectation.why.items():
        stop = evaluation.why(id)
        if play.world.actor(id) is None and all(record.unit.id != id for record in evaluation.records):
            yield Mismatch(f"{id} to be stopped at {stage}", f"there is no actor '{id}'")
        elif stop is None or stop.stage != stage:
            actual = f"it was stopped at {stop.stage}: {stop}" if stop else evaluation.explain(id)
            yield Mismatch(f"{id} to be stopped at {stage}", actual)
