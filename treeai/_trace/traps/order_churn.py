"""A unit whose order flips between the same pairings, or restarts, as its plan evaluates."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Order
from treeai._core.diagnostics import Code, listed
from treeai._core.runtime import OrderEnded, OrderStarted, Removed, SessionClosed
from treeai._core.status import INTERRUPTED
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.pipeline.evaluation import Evaluated, Evaluation, report_of
from treeai._trace.traps.detector import Clock, Detector
from treeai._world.inspection import Inspection, tree_of

_CHANGES = 8
_MOST_PAIRINGS = 3


class _Cut(NamedTuple):
    """An order that was interrupted, and the number of the evaluation that came next."""

    order: Order
    evaluation: int


@dataclass(slots=True)
class _Session:
    """The latest cuts of each unit in one session, and the units that got an order since its last evaluation."""

    evaluations: int = 0
    cuts: dict[Actor, deque[_Cut]] = field(default_factory=dict)
    changed: dict[Actor, None] = field(default_factory=dict)


class OrderChurn(Detector):
    """Follows the orders that plans cut short. One that ends by itself starts the count again."""

    def __init__(self, inspection: Inspection, clock: Clock) -> None:
        super().__init__(inspection, clock)
        self._sessions: dict[Actor, _Session] = {}

    def handlers(self) -> Mapping[type, Callable[[Any], None]]:
        return {
            OrderStarted: self._note_start,
            OrderEnded: self._note_end,
            Evaluated: self._note_evaluation,
            SessionClosed: self._forget_session,
            Removed: self._forget_unit,
        }

    def start_over(self) -> None:
        for session in self._sessions.values():
            session.cuts.clear()

    def _forget_session(self, event: SessionClosed) -> None:
        self._sessions.pop(event.context, None)

    def _forget_unit(self, event: Removed) -> None:
        for session in self._sessions.values():
            session.cuts.pop(event.actor, None)

    def _note_start(self, event: OrderStarted) -> None:
        if event.order.owner in self._sessions:
            self._sessions[event.order.owner].changed[event.order.unit] = None

    def _note_end(self, event: OrderEnded) -> None:
        order = event.order
        session = self._sessions.get(order.owner) if order.owner else None
        if session and order.status is INTERRUPTED:
            session.cuts.setdefault(order.unit, deque(maxlen=_CHANGES)).append(_Cut(order, session.evaluations))
        elif session:
            session.cuts.pop(order.unit, None)

    def _note_evaluation(self, event: Evaluated) -> None:
        session = self._sessions.setdefault(event.evaluation.context, _Session())
        session.evaluations += 1
        for unit in session.changed:
            cuts = session.cuts.get(unit)
            if cuts and len(cuts) == _CHANGES:
                self._judge([cut.order for cut in cuts], cuts[-1].evaluation - cuts[0].evaluation, event)
        session.changed.clear()

    def _judge(self, orders: list[Order], span: int, event: Evaluated) -> None:
        pairings = {(order.command.name, order.variant, order.target): order for order in orders}
        # An order that is given and withdrawn in turn is cut at every other evaluation.
        longest_span = 2 * (_CHANGES - 1) if len(pairings) == 1 else _CHANGES * 3 // 2
        if len(pairings) <= _MOST_PAIRINGS and span <= longest_span:
            named = sorted(map(str, pairings.values()))
            between = listed(named, "and") if len(named) > 1 else f"'{named[0]}' and no order"
            message = f"a unit flips between {between} as the plan evaluates. Give this batch 'commit_for'"
            self._blame(Code.ORDER_FLIPS, message, orders, event.evaluation)
        elif span < _CHANGES and _chases_a_place(orders):
            message = (
                f"the order '{orders[0].command.name}' restarts at every evaluation, because its place moves. Give the "
                "Ring or Grid 'follow: true', or aim at an actor, or give this batch 'commit_for'"
            )
            self._blame(Code.ORDER_RESTARTS, message, orders, event.evaluation)

    def _blame(self, code: Code, message: str, orders: list[Order], evaluation: Evaluation) -> None:
        """Warn once for a plan and some commands, whichever of the batches has the unit just now."""
        unit = orders[0].unit
        plan = tuple(done.batch for done in report_of(evaluation).batches)
        batch = _batch_of(unit, evaluation)
        if batch is not None and self.is_new((code, plan, frozenset(order.command for order in orders))):
            self.warn(code, message, unit, batch.written.at)


def _chases_a_place(orders: list[Order]) -> bool:
    """Whether the orders are one command, with something to restart, aimed at one place after another."""
    same_command = len({(order.command.name, order.variant) for order in orders}) == 1
    at_places = all(order.target is not None and order.target.actor is None for order in orders)
    return same_command and at_places and tree_of(orders[0]) is not None


def _batch_of(unit: Actor, evaluation: Evaluation) -> Batch | None:
    """The batch that assigned a unit."""
    report = report_of(evaluation)
    picked = ((done.batch, report.picks[done.picks.start : done.picks.stop]) for done in report.batches)
    return next((batch for batch, picks in picked if any(pick.unit is unit for pick in picks)), None)
