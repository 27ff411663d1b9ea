"""The tactical system: a world's sessions, its capacity policy and its ledger."""

from __future__ import annotations

import importlib
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from treeai._core.actors import Actor, Order
from treeai._core.diagnostics import AssetError, Error, Location, asset_error
from treeai._core.runtime import Data, Decoder, Encoder, Patch, Phase, Reload, Runtime, System
from treeai._core.status import INTERRUPTED, RUNNING
from treeai._language.schema.catalog import Uses
from treeai._language.schema.containers import ListOf
from treeai._language.schema.fields import Field
from treeai._language.schema.game_types import Scoped
from treeai._language.schema.hints import record_of
from treeai._language.schema.references import Asset, AssetTable
from treeai._language.schema.scalars import TagText
from treeai._language.schema.values import copied
from treeai._systems.tactics.budget import Budget
from treeai._systems.tactics.definitions.capacity import UNLIMITED, CapacityPolicy
from treeai._systems.tactics.definitions.plans import PLAN_PARAMETERS, InlinePlan, Plan, unknown_parameters
from treeai._systems.tactics.orders.closings import Closings
from treeai._systems.tactics.orders.ledger import Ledger, aimed
from treeai._systems.tactics.orders.rooms import Rooms
from treeai._systems.tactics.orders.system import Orders
from treeai._systems.tactics.pipeline.gathering import logger
from treeai._systems.tactics.running_session import RunningPlan, Setup
from treeai._systems.tactics.session_api import Result, Tactics
from treeai._systems.tactics.sources.source import PoolSizes, ticks

_FROM_PYTHON = Location("<tactics.open>")
_PLAIN = (str, int, float, bool, type(None))
_MOST_SETUPS = 64
_SOURCE_TAG = Field(
    "source_tag", "source_tag", TagText(), None, "The source tag of those of its targets that have none."
)
ASSIGNEE_SOURCES = Scoped(ListOf(Uses("source"), fewest=1), "context")
TARGET_SOURCES = Scoped(ListOf(Uses("source", _SOURCE_TAG)), "context")


@dataclass
class _PythonCall:
    """The `Opener` of a session that no tree ticks, with what it was given, and the tick in which it was made."""

    runtime: Runtime
    given: dict[str, Any]
    tick: int

    def announce(self, running: RunningPlan, result: Result) -> None:
        pass

    def setup(self) -> Setup:
        return _read_setup(self.given, self.runtime.get(AssetTable))


def _read_setup(given: dict[str, Any], assets: AssetTable) -> Setup:
    plan = given["plan"]
    return Setup(
        assets.find("plan", plan) if isinstance(plan, str) else assets.read(record_of(InlinePlan), plan, _FROM_PYTHON),
        assets.read(ASSIGNEE_SOURCES, given["assignees"], _FROM_PYTHON),
        assets.read(TARGET_SOURCES, given["targets"], _FROM_PYTHON),
        assets.read(PLAN_PARAMETERS, given["blackboard"], _FROM_PYTHON),
        _FROM_PYTHON,
    )


def _is_plain(value: Any) -> bool:
    """Whether a value's `repr` says all that there is to it."""
    if type(value) is dict:
        return all(map(_is_plain, value.items()))
    return all(map(_is_plain, value)) if type(value) in (list, tuple) else type(value) in _PLAIN


class TacticalSystem(System):
    """The sessions of a world.

    Attributes:
        policy_name: The policy that the world was made with, or None for the project's.
        sessions: The open sessions by their contexts, oldest first.
        evaluating: The session whose evaluation is under way.
        has_numpy: Whether large batches can be scored in arrays.
    """

    phase = Phase.PLAN
    takes_turns = True

    def __init__(self, runtime: Runtime, orders: Orders, policy_name: str | None, planning_budget: int | None) -> None:
        self.runtime = runtime
        self.orders = orders
        self.policy_name = policy_name
        self.has_numpy = False
        self.policy = self.prepare(runtime.get(AssetTable), policy_name)
        self.budget = Budget(planning_budget)
        self.ledger = Ledger(Rooms(runtime))
        self.closings = Closings(orders, self.ledger)
        orders.on_release = self._reconsider
        orders.catch_up = self._catch_up
        orders.on_finish = self._hear_finish
        orders.on_leave = self.ledger.release
        orders.obedience.on_return = self._replan
        self.pool_sizes = runtime.provide(PoolSizes, PoolSizes())
        self.sessions: dict[Actor, RunningPlan] = {}
        self.evaluating: RunningPlan | None = None
        self._from_python: dict[RunningPlan, _PythonCall] = {}
        self._setups: dict[str, Setup] = {}  # by what Python gave, so that sessions which are alike share their code
        self._restored: dict[Actor, RunningPlan] = {}  # those whose tasks a restore has made, until their own turn

    def prepare(self, assets: AssetTable, policy_name: str | None) -> CapacityPolicy | None:
        """Import what the assets' plans may need, so that no tick has to, and find the world's policy among them."""
        if any(assets.all("unit")):
            with suppress(ImportError):
                importlib.import_module("treeai._systems.tactics.pipeline.array_scoring")
                self.has_numpy = True
                importlib.import_module("numpy.ma")  # which `numpy.isin` imports on first use
        for extension in assets.extensions:
            extension.import_requirements()
        name = policy_name or assets.default_policy
        try:
            return assets.find("capacity_policy", name) if name else None
        except LookupError as error:
            raise asset_error(str(error)) from None

    def _reconsider(self, order: Order) -> None:
        """Have a session evaluate before its unit can enter another uninterruptible node."""
        self._replan(order.owner)

    def _replan(self, context: Actor | None) -> None:
        if context in self.sessions:
            self.sessions[context].request_replan()

    def _catch_up(self, order: Order) -> bool:
        """Evaluate a session that has missed the end of a swing, since its brain is throttled or it was deferred."""
        context = order.owner
        if context not in self.sessions or context in self.runtime.paused:
            return True
        if is_admitted := self.budget.admits(context):
            self.sessions[context].evaluate()
        return is_admitted

    def _hear_finish(self, order: Order) -> None:
        if order.owner in self.sessions and self.sessions[order.owner].setup.plan.replan_on_order_end:
            self.sessions[order.owner].request_replan()

    def opened_at(self, context: Actor) -> Location | None:
        return self.sessions[context].setup.at if context in self.sessions else None

    def open(self, context: Actor, given: dict[str, Any]) -> RunningPlan:
        """Start a session from Python, and evaluate it."""
        with self.runtime.deferred_errors():
            running = self._from_data(context, given)
            self.admit(running)
            running.tick(is_budgeted=False)
        return running

    def _from_data(self, context: Actor, given: dict[str, Any]) -> RunningPlan:
        opener = _PythonCall(self.runtime, copied(given), self.runtime.ticks)
        return RunningPlan(self, self.runtime.context(context, {}), self._setup_of(opener), opener)

    def _setup_of(self, call: _PythonCall) -> Setup:
        if not _is_plain(call.given):
            return call.setup()
        if (key := repr(call.given)) not in self._setups:
            if len(self._setups) >= _MOST_SETUPS:
                self.forget_setups()
            self._setups[key] = call.setup()
        return self._setups[key]

    def forget_setups(self) -> None:
        self._setups.clear()

    def admit(self, running: RunningPlan, may_wait: bool = False) -> None:
        """Open a session. Raises `Error` if its context cannot have it.

        With `may_wait`, one that the budget will defer leaves its sources until its turn, unless they work meanwhile.
        """
        context = running.context
        if context.removed:
            raise Error(f"'{context}' has been removed")
        if first := self.sessions.get(context):
            both = f"'{running.name}' ({running.setup.at}) while '{first.name}' ({first.setup.at}) is running"
            raise Error(f"'{context}' can have one tactical session at a time, and cannot start {both}")
        given = running.setup.parameters.given
        for message in unknown_parameters(running.setup.plan, given).values() if given else ():
            raise Error(f"cannot start '{running.name}': {message}")
        setup = running.setup
        is_deferred = may_wait and not self.budget.has_room(context)
        if not is_deferred or any(map(ticks, (*setup.assignee_sources, *setup.target_sources))):
            running.check_sources()
        self._register(running)
        logger.info("%s: opened a session of %s", context, running.name)

    def _register(self, running: RunningPlan) -> None:
        self.sessions[running.context] = running
        if isinstance(running.opener, _PythonCall):
            self._from_python[running] = running.opener

    def dismiss(self, running: RunningPlan) -> None:
        del self.sessions[running.context]
        self._from_python.pop(running, None)
        self.pool_sizes.pop(running.context, None)
        self.budget.suspend(running.context)

    def close_in_turn(self, context: Actor) -> None:
        """Take a closed session's orders back, if this tick has room for that."""
        if self.budget.closings >= 1:
            self.budget.closings -= 1
            self.closings.finish(context)

    def attributes(self) -> dict[str, object]:
        return {"tactics": Tactics(self)}

    def begin_tick(self) -> None:
        self.budget.begin_tick(self.runtime.paused)

    def tick(self) -> None:
        self._tick(tuple(self._from_python))

    def take_turn(self, actor: Actor) -> None:
        self._tick([running] if (running := self.sessions.get(actor)) else [])

    def _tick(self, sessions: Iterable[RunningPlan]) -> None:
        """Tick those sessions that were opened from Python, and evaluate any whose turn came while its brain slept."""
        while self.closings.waiting and self.budget.closings >= 1:
            self.close_in_turn(next(iter(self.closings.waiting)))
        for running in sessions:
            call = self._from_python.get(running)
            is_due = call is not None and call.tick != self.runtime.ticks  # a new one has had its first tick
            if is_due and not (running.closed or running.context in self.runtime.paused):
                running.tick()
        for context in tuple(self.budget.reserved):
            is_open = context in self.sessions and context not in self.runtime.paused
            if is_open and context in self.budget.reserved:
                self.sessions[context].evaluate()
        self.budget.closings = math.inf  # until the next tick's brains

    def postpone(self, actor: Actor, seconds: float) -> None:
        if running := self.sessions.get(actor):
            running.postpone(seconds)

    def forget(self, actor: Actor) -> None:
        if actor in self.sessions:
            self.sessions[actor].close()
        self.closings.finish(actor)
        self.ledger.release(actor)
        self.budget.drop(actor)

    def assets_in_use(self) -> list[Asset]:
        used = (self.policy, *(running.setup.plan for running in self.sessions.values()))
        return [asset for asset in used if isinstance(asset, Asset)]

    def save(self, encode: Encoder) -> Data:
        def opened_with(running: RunningPlan) -> Data | None:
            call = self._from_python.get(running)
            return encode.entries(call.given, f"the session of '{running.context}'") if call else None

        return {
            "policy": self.policy_name,
            "planning_budget": self.budget.limit,
            "deferred": [[encode.actor(context), asks] for context, asks in self.budget.queue.items()],
            "sessions": [{**one.save(encode), "opened_with": opened_with(one)} for one in self.sessions.values()],
            **({"closing": self.closings.save(encode)} if self.closings.waiting else {}),
        }

    def expect(self, running: RunningPlan) -> None:
        """Take a session that a restored task has made, to be given its state by `restore`."""
        self._restored[running.context] = running

    def restore(self, decode: Decoder) -> None:
        decode.later(lambda: self._restore_sessions(decode))  # once the trees have their tasks again

    def _restore_sessions(self, decode: Decoder) -> None:
        for data in decode.world["sessions"]:
            context = decode.actor(data["context"])
            if running := self._reopen(context, data["opened_with"], decode):
                self._register(running)
                running.restore(data, decode)
            else:
                for order in map(decode.order, (*data["orders"], *data["assignments"])):
                    decode.later(partial(self.orders.end, order, INTERRUPTED, "its session closed"))
        self.closings.restore(decode.world.get("closing", ()), self.policy, decode)
        self.budget.queue = {decode.actor(number): asks for number, asks in decode.world["deferred"]}
        for context in self.budget.queue.keys() - self.sessions.keys():
            self.budget.suspend(context)

    def _reopen(self, context: Actor, given: Data | None, decode: Decoder) -> RunningPlan | None:
        """A saved session, unless the game's code has changed so that it cannot be opened."""
        if not given:
            return self._restored.pop(context, None)
        values = decode.entries(given)
        try:
            return self._from_data(context, values)
        except (LookupError, AssetError) as error:
            decode.losses.note(f"a session is closed: {error}", None, context)
            return None

    def prepare_reload(self, patch: Patch) -> Reload:
        return _TacticsReload(self, patch, self._from_python)


class _TacticsReload(Reload):
    """Sessions go on with their plans' successors. One whose plan is gone is closed."""

    def __init__(self, tactics: TacticalSystem, patch: Patch, calls: Mapping[RunningPlan, _PythonCall]) -> None:
        self._tactics = tactics
        self._patch = patch
        self._sessions = tuple(tactics.sessions.values())
        self._given = {running: self._renewed(running, call.given) for running, call in calls.items()}
        named = patch.needed(tactics.policy, None) if tactics.policy_name else None
        self._policy_name = named.name if named else None
        self._policy = tactics.prepare(patch.assets, self._policy_name)

    def _renewed(self, running: RunningPlan, given: dict[str, Any]) -> dict[str, Any]:
        """What a call from Python would say with the new names. Raises `AssetError` if that cannot be read."""
        if isinstance(old := running.setup.plan, Plan):
            if (plan := self._patch.needed(old, running.context)) is None:
                return given
            names = self._patch.new_keys(old)
            keys = {names.get(key, key): value for key, value in given["blackboard"].items()}
            given = given | {"plan": plan.name, "blackboard": keys}
        _read_setup(given, self._patch.assets)
        return given

    def stop(self) -> None:
        for running in self._sessions:
            plan = running.setup.plan
            if isinstance(plan, Plan) and not running.closed and self._patch.successor(plan) is None:
                self._patch.losses.note(f"the plan '{plan.name}' is gone", None, running.context)
                running.close()

    def apply(self) -> None:
        tactics = self._tactics
        tactics.forget_setups()
        for claim in tactics.ledger:  # a claim outlasts its order, and still counts as the unit's pairing
            if claim.order.status is not RUNNING and isinstance(command := claim.order.command, Asset):
                claim.order.command = self._patch.successor(command) or command
        for running in self._sessions:
            if isinstance(running.opener, _PythonCall):
                running.opener.given = self._given[running]
            if not running.closed:
                running.follow_edit(self._patch)
        old = tactics.policy
        tactics.policy = self._policy
        tactics.policy_name = self._policy_name
        if (old and self._patch.successor(old)) is not self._policy or self._patch.is_stale(old):
            for claim in tuple(tactics.ledger):
                tactics.ledger.hold(aimed(claim._replace(capacity=UNLIMITED), self._policy, claim.order.unit.team))
            for running in tactics.sessions.values():
                running.request_replan()
