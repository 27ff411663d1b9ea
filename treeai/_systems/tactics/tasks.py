"""The nodes through which a tree uses tactics."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.traits import NodeTraits
from treeai._core.actors import Actor, Target
from treeai._core.diagnostics import OrderError
from treeai._core.runtime import EPSILON, BaseContext, BaseTask, Data, Decoder, Encoder, runtime_of
from treeai._core.status import RUNNING, SUCCESS, Status
from treeai._language.schema.catalog import Use
from treeai._language.schema.hints import Omissible
from treeai._language.schema.instances import Linked, Outdated
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.values import NO_ARGUMENTS, Arguments, Output
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.plans import INLINE_PLAN, PLAN_PARAMETERS, InlinePlan, Plan, unknown_parameters
from treeai._systems.tactics.definitions.traits import SourceTraits
from treeai._systems.tactics.orders.system import Orders
from treeai._systems.tactics.pipeline.gathering import logger
from treeai._systems.tactics.running_session import RunningPlan, Setup
from treeai._systems.tactics.session_api import Result
from treeai._systems.tactics.system import ASSIGNEE_SOURCES, TARGET_SOURCES, TacticalSystem

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.running.task_ops import TaskOp


def plan_of(node: Node) -> InlinePlan | None:
    """The plan that a node runs, if that is known before it runs."""
    if node.extension is None or node.extension.code is not RunTacticalAssignmentPlan:
        return None
    named = node.arguments.given.get("plan")
    inline = node.arguments.given.get("inline_plan")
    return named.asset if isinstance(named, Ref) else inline if isinstance(inline, InlinePlan) else None


def _check_parameters(node: Node, reader: Reader) -> None:
    entries = node.written.value[node.kind].entries("with")
    if plan := plan_of(node):
        for key, message in unknown_parameters(plan, entries).items():
            reader.error(entries[key].key_at, message)


def _check(node: Node, reader: Reader) -> None:
    if "with_" in node.arguments.given:
        reader.later.append(lambda: _check_parameters(node, reader))
    for use in node.arguments.given.get("assignee_sources", ()):
        if SourceTraits.of(use.extension.code).gives_locations:
            reader.error(use.at, f"{use.extension.name} gives locations, and an assignee must be an actor")


def _inline(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    is_idle = f"k is not None and now < k.due - {EPSILON} and not (k.closed or k.ticking_sources)"
    out.write(f"k = {task}._running", f"if {is_idle}: r = R")
    with out.block("else:"):
        out.write(f"r = {task}.tick(c)")
        out.finish(op)
    if out.may_rest:
        with out.block(f"if r is R and {is_idle}:"):
            out.write(*out.sleep(f"k.due - {EPSILON}"))
        out.write("else: run.found = None")


@NodeTraits(one_of=("plan", "inline_plan"), check=_check, saved={}, inline=_inline)
class RunTacticalAssignmentPlan(BaseTask, Linked):
    """Keeps deciding which unit does what to which target, for as long as it runs.

    Attributes:
        plan: The name of the plan.
        inline_plan: A plan's keys, instead of a name.
        with_: Values for the keys of the plan's blackboard, worked out at each evaluation.
        assignee_sources: Where the units come from.
        target_sources: Where the targets come from.
        replan_count: Gets the number of completed evaluations.
        assignment_count: Gets the number of assigned units.
        last_update_result: Gets `assigned`, `empty` or `deferred`.
    """

    plan: Ref[Plan] | None = None
    inline_plan: Annotated[InlinePlan | None, INLINE_PLAN] = None
    with_: Annotated[Arguments, PLAN_PARAMETERS] = NO_ARGUMENTS
    assignee_sources: Annotated[tuple[Use, ...], ASSIGNEE_SOURCES]
    target_sources: Annotated[tuple[Use, ...], TARGET_SOURCES] = ()
    replan_count: Output[int] | None = None
    assignment_count: Output[int] | None = None
    last_update_result: Output[str] | None = None
    written: Item
    _running: RunningPlan | None = None

    def enter(self, ctx: BaseContext) -> None:
        running = self._new_session(ctx)
        running.tactics.admit(running, may_wait=True)
        self._running = running

    def _new_session(self, ctx: BaseContext) -> RunningPlan:
        return RunningPlan(runtime_of(ctx).get(TacticalSystem), ctx, self.setup(), self)

    def setup(self) -> Setup:
        plan = self.plan.asset if self.plan else self.inline_plan
        if plan is None:
            raise ValueError("the plan is null")
        return Setup(plan, self.assignee_sources, self.target_sources, self.with_, self.written.key_at)

    def tick(self, ctx: BaseContext) -> Status:
        running = self._running
        if running is not None and not running.closed:
            running.tick()
        return SUCCESS if running is None or running.closed else RUNNING  # only game code closes it from outside

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        running, self._running = self._running, None  # or the two would be left in a cycle
        if running is not None:
            running.close(may_wait=True)

    def announce(self, running: RunningPlan, result: Result) -> None:
        if self.replan_count:
            self.replan_count.set(running.count)
        if self.assignment_count:
            self.assignment_count.set(len(running.claims))
        if self.last_update_result:
            self.last_update_result.set(result)

    def save_links(self, encode: Encoder, owner: str) -> Data:
        return {"has_session": self._running is not None and not self._running.closed}

    def restore_links(self, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        if data["has_session"]:
            if not (self.inline_plan or (self.plan and self.plan.asset)):
                raise Outdated("its plan is gone")
            self._running = self._new_session(ctx)
            self._running.tactics.expect(self._running)


def request_replan(ctx: BaseContext, context: Omissible[Actor] = None) -> bool:
    """Has a session evaluate at its next tick, without waiting for its interval. Fails if there is no session.

    Args:
        context: Whose session. By default, this actor's.
    """
    session = runtime_of(ctx).get(TacticalSystem).sessions.get(context or ctx.actor)
    if session is not None:
        session.request_replan()
    return session is not None


def give_order(
    ctx: BaseContext,
    command: Ref[CommandDefinition],
    unit: Omissible[Actor] = None,
    target: Target | None = None,
    variant: int = 0,
    locked: bool = False,
    queue: bool = False,
    priority: float = 0,
    clear_queue: bool = False,
) -> bool:
    """Gives a unit an order directly. Fails if the unit refuses it.

    Args:
        command: What to do.
        unit: Who is to do it. By default, this actor.
        target: An actor or a position.
        variant: The number that the command reads as `variant`.
        locked: Whether nothing may replace the order.
        queue: Whether it waits for the unit's other orders, instead of replacing the current one.
        priority: Only an order of at least this priority replaces it. A plan's orders have 0.
        clear_queue: Whether the unit's queued orders are dropped, if it takes this one.
    """
    orders = runtime_of(ctx).get(Orders)
    try:
        orders.give(unit or ctx.actor, command.name, target, variant, locked, queue, priority, clear_queue)
    except OrderError as refusal:
        if refusal.__cause__ is not None:
            raise
        logger.info("%s", refusal)
        return False
    return True


def cancel_order(ctx: BaseContext, unit: Omissible[Actor] = None, clear_queue: bool = False) -> None:
    """Ends a unit's current order, even one that is locked or not cancelable.

    Args:
        unit: Whose order. By default, this actor's.
        clear_queue: Whether its queued orders go too.
    """
    runtime_of(ctx).get(Orders).cancel(unit or ctx.actor, "it was cancelled", clear_queue)
