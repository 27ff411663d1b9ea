"""A running plan: the state of one context's session."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, Protocol

from treeai._behavior.running.runner import wake_up
from treeai._core.actors import Actor, Order, key_of
from treeai._core.diagnostics import Code, Error, Location
from treeai._core.runtime import EPSILON, BaseContext, Data, Decoder, Encoder, Patch, SessionClosed
from treeai._language.schema.catalog import Use
from treeai._language.schema.values import Arguments
from treeai._systems.tactics.definitions.capacity import physical
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.definitions.plans import InlinePlan, Plan
from treeai._systems.tactics.orders.closings import restore_orders, save_orders
from treeai._systems.tactics.orders.ledger import Claim, aimed, team_of
from treeai._systems.tactics.pipeline.capacity import Capacities
from treeai._systems.tactics.pipeline.commit import commit, reconcile
from treeai._systems.tactics.pipeline.deciding import decide
from treeai._systems.tactics.pipeline.evaluation import Evaluated, Evaluation
from treeai._systems.tactics.pipeline.gathering import gather_targets, gather_units, logger
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.parameters import plan_context
from treeai._systems.tactics.pipeline.report import Report
from treeai._systems.tactics.session_api import Result, Session
from treeai._systems.tactics.sources.source import OpenSource

if TYPE_CHECKING:
    from treeai._systems.tactics.system import TacticalSystem


_TICKS = attrgetter("ticks")
_KEYED = attrgetter("keyed")


class Setup(NamedTuple):
    """What a session runs, and where it was opened."""

    plan: InlinePlan
    assignee_sources: Sequence[Use]
    target_sources: Sequence[Use]
    parameters: Arguments
    at: Location


class Opener(Protocol):
    """What opened a session: a task, or a call from Python."""

    def announce(self, running: RunningPlan, result: Result) -> None:
        """Hear the result of an evaluation."""

    def setup(self) -> Setup:
        """What the session is to run, with the assets as they are now."""


class RunningPlan:
    """Keeps sharing a context's units out under one plan, until it is closed.

    Attributes:
        count: How many evaluations it has completed.
        due: When it next evaluates.
        is_checked: Whether its sources have been validated, which a budget can put off until its first turn.
    """

    __slots__ = (
        "_available",
        "_latest",
        "_orders",
        "_reported",
        "_session",
        "_sources",
        "_tick_faults",
        "closed",
        "context",
        "count",
        "ctx",
        "due",
        "is_checked",
        "opener",
        "setup",
        "tactics",
        "ticking_sources",
    )

    def __init__(self, tactics: TacticalSystem, ctx: BaseContext, setup: Setup, opener: Opener) -> None:
        self.tactics = tactics
        self.ctx = ctx
        self.context = ctx.actor
        self.setup = setup
        self.opener = opener
        self.closed = False
        self.count = 0
        self.due = ctx.time
        self.is_checked = False
        self.ticking_sources: tuple[OpenSource, ...] = ()
        self._sources: tuple[OpenSource, ...] = ()
        self._orders: dict[Actor, Order] = {}  # as the last evaluation left them
        self._latest: Report | Evaluation | None = None
        self._available: bool | None = None
        self._reported: Collection[Location] = ()
        self._tick_faults: Faults | None = None
        self._session: Session | None = None

    @property
    def session(self) -> Session:
        """The game's handle on it. It is kept only while the session is open, since the two refer to each other."""
        session = self._session or Session(self)
        if self.tactics.sessions.get(self.context) is self:
            self._session = session
        return session

    @property
    def sources(self) -> tuple[OpenSource, ...]:
        """Those of its units, and then those of its targets."""
        if not self._sources:
            self._sources = tuple(map(OpenSource, (*self.setup.assignee_sources, *self.setup.target_sources)))
            self.ticking_sources = tuple(filter(_TICKS, self._sources))
        return self._sources

    def check_sources(self) -> None:
        """Raises `Error` if one cannot work."""
        self.is_checked = True
        for source in self.sources:
            try:
                source.validate(self.ctx)
            except ValueError as error:
                raise Error(f"the source {source.use.extension.name} ({source.use.at}) is invalid: {error}") from error

    @property
    def name(self) -> str:
        return getattr(self.setup.plan, "name", "inline plan")

    @property
    def claims(self) -> Mapping[Actor, Claim]:
        tactics = self.tactics
        is_its_own = tactics.sessions.get(self.context) is self and self.context not in tactics.closings.waiting
        return tactics.ledger.of(self.context) if is_its_own else {}

    @property
    def evaluation(self) -> Evaluation | None:
        if isinstance(self._latest, Report):
            self._latest = Evaluation(self._latest)
        return self._latest

    def request_replan(self) -> None:
        self.due = -math.inf
        wake_up(self.ctx)

    def follow_edit(self, patch: Patch) -> None:
        """Go on with the definitions that a reload has read. An edited plan evaluates at once."""
        old = self.setup.plan
        sources = self.sources
        self.setup = setup = self.opener.setup()
        for source, use in zip(sources, (*setup.assignee_sources, *setup.target_sources), strict=True):
            source.adopt(use)
        self.ticking_sources = tuple(filter(_TICKS, self.sources))
        if patch.is_stale(old) if isinstance(old, Plan) else old.written.content() != setup.plan.written.content():
            self.request_replan()

    def tick(self, is_budgeted: bool = True) -> None:
        for source in self.ticking_sources:
            try:
                source.ready(self.ctx).tick(self.ctx)
            except Exception as error:
                self._tick_faults = self._tick_faults or Faults()
                self._tick_faults.note(source.use.at, f"the source {source.use.extension.name} failed", error)
        if self.closed or self.tactics.runtime.time < self.due - EPSILON:
            return
        if is_budgeted and self.context in self.tactics.runtime.paused:  # by a task, earlier in this tick
            return
        if not is_budgeted or self.tactics.budget.admits(self.context):
            if not self.is_checked:
                self.check_sources()
            self.evaluate()
        else:
            self._announce("deferred")

    def evaluate(self) -> Result:
        tactics = self.tactics
        if tactics.evaluating is not None:
            self.request_replan()
            return self._announce("deferred")
        tactics.runtime.catch_up_timers(self.context)
        self.due = tactics.runtime.time + self.setup.plan.reevaluation_interval
        self.is_checked = True  # from now on, a source that is invalid gives nothing
        tactics.budget.drop(self.context)
        tactics.evaluating = self
        try:
            report = self._decide()
        finally:
            tactics.evaluating = None
            if self.closed:
                self._stop(may_wait=False)
        if self.closed:
            return "empty"
        self._publish(report)
        return self._announce("assigned" if self.claims else "empty")

    def _decide(self) -> Report:
        ctx = self.ctx
        tactics = self.tactics
        setup = self.setup
        faults = self._tick_faults or Faults()
        self._tick_faults = None
        sources = self.sources
        of_targets = sources[len(setup.assignee_sources) :]
        if tactics.closings.waiting:
            tactics.closings.finish(self.context)
        units, unit_sources = gather_units(sources[: len(setup.assignee_sources)], ctx, faults)
        if tactics.closings.waiting:
            tactics.closings.free(units)
        tactics.pool_sizes[self.context] = len(units)
        pool, target_sources = gather_targets(of_targets, ctx, faults)
        if any(map(_KEYED, of_targets)):
            self._move_claims()
        inputs = Inputs(
            plan_context(ctx, setup.plan, setup.parameters, setup.at, faults),
            self.context,
            pool,
            setup.plan,
            setup.at,
            self._orders,
            tactics.orders,
            tactics.ledger,
            tactics.policy,
            tactics.opened_at,
            faults,
            tactics.has_numpy,
        )
        capacities = Capacities(inputs)
        number = self.count + 1
        report = Report(
            self.context, self.name, number, ctx.time, units, unit_sources, pool.targets, target_sources, capacities
        )
        picks = decide(units, inputs, report)
        if not self.closed:
            self._orders = commit(picks, inputs, report)
            reconcile(self._orders, inputs, report)
        if faults.by_location or self._reported:
            self._report(faults, report)
        return report

    def _move_claims(self) -> None:
        """Have the claims on targets with keys follow those to their new cells."""
        for claim in tuple(self.claims.values()):
            target = claim.order.target
            if target and key_of(target) is not None and physical(target, self.tactics.policy) != claim.physical:
                self.tactics.ledger.hold(aimed(claim, self.tactics.policy, team_of(claim)))

    def postpone(self, seconds: float) -> None:
        """Move the session's timers on by the length of a pause."""
        self.due += seconds
        for claim in tuple(self.claims.values()):
            self.tactics.ledger.hold(claim._replace(until=claim.until + seconds))

    def _report(self, faults: Faults, report: Report) -> None:
        """A fault that lasts is in every evaluation's record, but in the world's diagnostics only when it begins."""
        report.diagnostics = [faults.by_location[at] for at in sorted(faults.by_location)]
        for diagnostic in report.diagnostics:
            if (at := diagnostic.location) not in self._reported:
                self.tactics.runtime.warn(
                    Code.PLAN_FAULT, f"{diagnostic.message} (in the session of '{self.context}')", self.context, at
                )
        self._reported = set(faults.by_location)

    def _publish(self, report: Report) -> None:
        self._latest = report
        self.count += 1
        if self.tactics.runtime.probe.listeners or logger.isEnabledFor(logging.INFO):
            self._latest = evaluation = Evaluation(report)
            _log(report, evaluation)
            self.tactics.runtime.probe.emit(Evaluated(evaluation))
        if self._available != (available := bool(self.claims)):
            self._available = available
            self.ctx.send("Tactics.Available" if self._available else "Tactics.Unavailable")

    def _announce(self, result: Result) -> Result:
        if not self.closed:
            self.opener.announce(self, result)
        return result

    def close(self, may_wait: bool = False) -> None:
        """With `may_wait`, its orders and claims stand until the budget has room to take them back."""
        self.closed = True
        if not may_wait:  # it is closed from outside, which its task must hear of
            wake_up(self.ctx)
        if self.tactics.sessions.get(self.context) is self and self.tactics.evaluating is not self:
            with self.tactics.runtime.deferred_errors():
                self._stop(may_wait)

    def _stop(self, may_wait: bool) -> None:
        tactics = self.tactics
        if self._orders or self.claims:
            tactics.closings.waiting[self.context] = self._orders
        self._orders = {}
        self._session = None
        tactics.dismiss(self)
        if not may_wait:
            tactics.closings.finish(self.context)
        elif self.context in tactics.closings.waiting:
            tactics.close_in_turn(self.context)
        logger.info("%s: closed the session of %s", self.context, self.name)
        tactics.runtime.probe.emit(SessionClosed(self.context))

    def save(self, encode: Encoder) -> Data:
        return {
            "context": encode.actor(self.context),
            "count": self.count,
            "due": encode.value(self.due, "a time"),
            "available": self._available,
            **({} if self.is_checked else {"checked": False}),
            **save_orders(self._orders, self.claims, encode),
            "pool_size": self.tactics.pool_sizes.get(self.context, 0),
            "keyed": [
                encode.value(list(one.keyed.values()), f"the targets of {one.use.label}") for one in self.sources
            ],
            "sources": [source.save(encode) for source in self.sources],
        }

    def restore(self, data: Data, decode: Decoder) -> None:
        self.count = data["count"]
        self.due = decode.value(data["due"])
        self._available = data["available"]
        self._orders = restore_orders(data, self.context, self.tactics.ledger, self.tactics.policy, decode)
        self.is_checked = data.get("checked", True)
        self.tactics.pool_sizes[self.context] = data["pool_size"]
        if len(self.sources) != len(data["sources"]):
            decode.losses.note("a session's sources start again, since the code of one has changed", None, self.context)
            return
        for source, targets, saved in zip(self.sources, data["keyed"], data["sources"], strict=True):
            source.keyed = {key_of(target): target for target in decode.value(targets)}
            source.restore(saved, decode, self.ctx)


def _log(report: Report, evaluation: Evaluation) -> None:
    if not logger.isEnabledFor(logging.INFO):
        return
    context = report.context
    kinds = Counter(record.kind for record in evaluation.records)
    tally = ", ".join(f"{count} {kind}" for kind, count in kinds.items()) or "no records"
    pools = f"{len(report.units)} units and {len(report.targets)} targets"
    logger.info("%s: evaluation %d at %gs, of %s: %s", context, report.number, evaluation.time, pools, tally)
    for record in evaluation.records:
        if record.kind in ("new", "reissued"):
            logger.info(
                "%s: committed %s to %s %s", context, record.unit, record.command, record.target or "(no target)"
            )
