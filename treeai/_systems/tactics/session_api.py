"""Sessions, as a game sees them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from treeai._core.actors import Actor, Order, Position, Target, as_target, is_id
from treeai._core.diagnostics import Error
from treeai._systems.tactics.definitions.capacity import physical
from treeai._systems.tactics.pipeline.evaluation import Evaluation

if TYPE_CHECKING:
    from treeai._systems.tactics.running_session import RunningPlan
    from treeai._systems.tactics.system import TacticalSystem

Result = Literal["assigned", "empty", "deferred"]


class Session:
    """A session runs one plan for one actor, its context. It keeps giving the units orders until it is closed."""

    def __init__(self, running: RunningPlan) -> None:
        self._running = running

    @property
    def context(self) -> Actor:
        """The actor whose session it is."""
        return self._running.context

    @property
    def evaluation(self) -> Evaluation | None:
        """The latest completed evaluation, or None."""
        return self._running.evaluation

    @property
    def closed(self) -> bool:
        """Whether the session has been closed."""
        return self._running.closed

    @property
    def assignments(self) -> dict[Actor, Order]:
        """A mapping from each assigned unit to the order that this session gave it."""
        return {unit: claim.order for unit, claim in self._running.claims.items()}

    def request_replan(self) -> None:
        """Evaluate at the session's next tick, without waiting for the interval."""
        self._running.request_replan()

    def evaluate(self) -> Result:
        """Evaluate now. While any session is evaluating, this is deferred to the next tick instead.

        Returns "assigned", "empty" or "deferred".
        """
        if self.closed:
            raise Error(f"the session of '{self.context}' is closed")
        with self._running.tactics.runtime.deferred_errors():
            return self._running.evaluate()

    def close(self) -> None:
        """Cancel the orders that are still this session's, and release its claims."""
        self._running.close()

    def __repr__(self) -> str:
        return f"<Session of {self.context}: {self._running.name}>"


class Tactics:
    """`world.tactics` opens and finds a world's sessions, and counts the units that are assigned to each target."""

    def __init__(self, system: TacticalSystem) -> None:
        self._system = system
        self._find = system.runtime.roster.find

    @property
    def sessions(self) -> list[Session]:
        """The open sessions, oldest first."""
        return [running.session for running in self._system.sessions.values()]

    def session(self, context: Actor | str | int) -> Session | None:
        """Find the session that an actor has open. Returns None if it has none."""
        running = self._system.sessions.get(self._find(context))
        return running.session if running else None

    def claims(self, target: Actor | Target | Position | Sequence[float] | str | int) -> int:
        """Count the units, over all sessions, that are assigned to an actor or to a location's grid cell."""
        aim = as_target(self._find(target) if is_id(target) else target)
        return self._system.ledger.count(physical(aim, self._system.policy))

    def open(
        self,
        context: Actor | str | int,
        plan: str | Mapping[str, Any],
        *,
        assignee_sources: Sequence[Any],
        target_sources: Sequence[Any] = (),
        blackboard: Mapping[str, Any] | None = None,
    ) -> Session:
        """Start a session without a tree, and evaluate it. From then on the world ticks it, after the brains.

        `plan` is a plan's name or its keys, and the sources are written as in YAML, as plain data. `blackboard` has
        values for the plan's keys, as a task's `with` does.
        """
        given = {"plan": plan, "assignees": assignee_sources, "targets": target_sources, "blackboard": blackboard or {}}
        return self._system.open(self._find(context), given).session
