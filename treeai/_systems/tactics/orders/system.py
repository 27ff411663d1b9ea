"""The order system: it gives, ticks and ends the orders of all the units of a world."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Real

from treeai._behavior.engines.engine import Engine
from treeai._behavior.running.program import Program
from treeai._behavior.running.run import Run
from treeai._behavior.running.ticking import resume_runs, tick_run
from treeai._core.actors import Actor, Order, Target, as_target, attach_commands, is_id
from treeai._core.diagnostics import OrderError
from treeai._core.runtime import (
    EPSILON,
    Data,
    Decoder,
    Encoder,
    Losses,
    OrderEnded,
    OrderStarted,
    Patch,
    Phase,
    Reload,
    Runtime,
    System,
)
from treeai._core.status import FAILURE, INTERRUPTED, RUNNING, SUCCESS, Status
from treeai._language.schema.references import AssetTable
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.obedience import Obedience
from treeai._systems.tactics.orders.refusals import has_valid_target, why_refused
from treeai._systems.tactics.orders.reloading import OrdersReload
from treeai._systems.tactics.orders.saving import OrderSaves
from treeai._systems.tactics.orders.unit import FormerUnit, UnitOrders, command_of, why_firm

_RECHECK_EVERY = 0.5  # seconds


class Orders(System):
    """The orders of a world.

    Attributes:
        units: The orders of each actor that has a unit type.
        may_hold: Whether any command has an uninterruptible node.
        on_release: Told of an awaited order that has ended, or has left its uninterruptible node.
        catch_up: Has the session of an awaited order evaluate, before the order goes on. False if it cannot yet.
        on_finish: Told of a session's order that has succeeded or failed.
        on_leave: Told of a unit whose brain has stopped obeying.
        rechecks: For each unit whose order is direct and has a target, when `valid_target` is next asked. Its
            target goes on while it is paused, so a pause does not put that off.
        ticked: The runs of the last tick, while a listener wants their visits.
    """

    phase = Phase.ACT
    takes_turns = True

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.engine = runtime.get(Engine)
        self.units: dict[Actor, UnitOrders] = {}
        self.ticked: list[Run] = []
        self.may_hold = False
        self.on_release: Callable[[Order], None] = lambda order: None
        self.catch_up: Callable[[Order], bool] = lambda order: True
        self.on_finish: Callable[[Order], None] = lambda order: None
        self.on_leave: Callable[[Actor], object] = lambda actor: None
        self.saves = OrderSaves(self)
        self.obedience = Obedience()
        # The units whose current order has a `run`, in spawn order, and their serials.
        self._working: list[UnitOrders] = []
        self._serials: list[int] = []
        self._aimed_at: dict[Actor, dict[Order, None]] = {}
        self.rechecks: dict[Actor, float] = {}
        self._next_recheck = 0.0
        self._former_units: dict[str, FormerUnit] = {}

    def prepare(self, unit_type: UnitType) -> UnitOrders:
        """The orders of a unit that is about to be spawned. Raises `AssetError` for a task without code."""
        for command in unit_type.capabilities.values():
            if command.run is not None:
                program = self.program_of(command)
                self.engine.compile(program)
                self.may_hold |= program.root.may_hold
        return UnitOrders(unit_type)

    def program_of(self, command: CommandDefinition) -> Program:
        assert command.run is not None
        return self.engine.program(command.run, command)

    def former_unit(self, type_name: str) -> FormerUnit:
        """What the removed units of a type share, so that a rename of the type reaches them all."""
        return self._former_units.get(type_name) or self._former_units.setdefault(type_name, FormerUnit(type_name))

    def rename_former_units(self, new_name: Callable[[str], str]) -> None:
        for former in self._former_units.values():
            former.type_name = new_name(former.type_name)
        self._former_units = {former.type_name: former for former in self._former_units.values()}

    def assets_in_use(self) -> list[UnitType]:
        return list(dict.fromkeys(unit.unit_type for unit in self.units.values()))

    def runs(self) -> Iterator[Run]:
        return (run for unit in self.units.values() for run in unit.runs.values())

    def give(
        self,
        unit: Actor | str | int,
        command: str,
        target: Actor | Target | Sequence[float] | str | int | None,
        variant: int,
        locked: bool,
        queue: bool,
        priority: float,
        clear_queue: bool,
    ) -> Order:
        """Give a direct order. Raises `OrderError` if the unit refuses it."""
        if isinstance(priority, bool) or not isinstance(priority, int | float | Real) or math.isnan(priority):
            raise ValueError(f"a priority is a number, not {priority!r}")
        runtime = self.runtime
        unit = runtime.roster.own(unit)
        aim = (
            None
            if target is None
            else as_target(runtime.roster.own(target) if isinstance(target, Actor) or is_id(target) else target)
        )
        order = Order(unit, runtime.get(AssetTable).find("command", command), variant, aim, None, locked, priority)
        with runtime.deferred_errors():
            refusal = why_refused(order, self.units.get(unit), runtime)
            standing = None if refusal else self.units[unit].standing
            firm = standing and why_firm(standing, priority)
            if refusal or (firm and not queue):
                raise OrderError(f"{unit} refuses '{order}': {refusal or firm}")
            if clear_queue:
                # An order that waits only for a swing counts as the current one, which `queue` leaves alone.
                self.units[unit].drop_queue(keep=self.units[unit].is_yielding)
            if queue and standing and (firm or priority == standing.priority):
                self.units[unit].queue += (order,)
            elif self.holds(unit) or self.units[unit].is_yielding:
                self._start_afterward(self.units[unit], order)
            else:
                self.start(order)
        return order

    @property
    def may_be_unavailable(self) -> bool:
        """Whether any unit may be paused, in an uninterruptible node, or not obeying."""
        return self.may_hold or bool(self.runtime.paused) or self.engine.gates_orders

    def holds(self, actor: Actor) -> bool:
        """Whether a unit's order is in an uninterruptible node."""
        unit = self.units.get(actor)
        return unit is not None and unit.run is not None and unit.run.holds

    def _start_afterward(self, unit: UnitOrders, order: Order) -> None:
        if unit.is_yielding and unit.queue:
            unit.pop_queue().status = INTERRUPTED
        unit.queue = (order, *unit.queue)
        unit.is_yielding = True
        unit.await_release()

    def start(self, order: Order) -> None:
        """Make an order current, whatever was. The old one's tasks exit now, and its own enter at its first tick."""
        unit = self.units[order.unit]
        old_run = unit.run
        if unit.current is not None:
            self._retire(unit, unit.current, INTERRUPTED, "replaced")
        self._install(unit, order)
        if order.owner is None and order.target is not None:
            self.rechecks[order.unit] = self._next_recheck = self.runtime.time  # so, before its first tick
        if self.runtime.probe.listeners:
            self.runtime.probe.emit(OrderStarted(order))
        self._interrupt(old_run)

    def _interrupt(self, run: Run | None) -> None:
        """Exit the tasks of an order that has ended. Those of a paused unit wait until it resumes."""
        if run is not None and run.actor not in self.runtime.paused:
            run.interrupt()

    def postpone(self, actor: Actor, seconds: float) -> None:
        for run in self.units[actor].runs.values() if actor in self.units else ():
            run.postpone(seconds)

    def interrupt(self, actor: Actor) -> None:
        unit = self.units.get(actor)
        if unit is not None and unit.run is not None:
            unit.run.wake_up()
        self.obedience.check_return(actor)  # its new brain may have no `ObeyOrders`

    def stop_obeying(self, actor: Actor) -> None:
        if self.obedience.stop(actor) and actor in self.units and not (actor.removed or self.runtime.closed):
            self._stand_down(actor, self.units[actor])

    def _stand_down(self, actor: Actor, unit: UnitOrders) -> None:
        """End a plan's order. A direct one stays current, and starts again when the unit next obeys."""
        self.on_leave(actor)
        if unit.current is not None and unit.current.owner is not None:
            self.obedience.miss(actor, unit.current.owner)
            self.end(unit.current, INTERRUPTED, "its brain stopped obeying")
        elif (run := unit.run) is not None:
            unit.run = None
            self._interrupt(run)
            self.release(unit)

    def resume(self, actor: Actor) -> None:
        self.interrupt(actor)
        unit = self.units.get(actor)
        for run in tuple(unit.runs.values()) if unit else ():
            if unit and run is not unit.run:
                run.interrupt()
        self._next_recheck = 0.0

    def install(self, order: Order) -> None:
        """Make an order current, without telling anyone."""
        self._install(self.units[order.unit], order)

    def _install(self, unit: UnitOrders, order: Order) -> None:
        unit.current = order
        order.status = RUNNING
        if unit.is_working is (command_of(order).run is None):
            self._toggle_working(order.unit, unit)
        if order.target is not None and (aim := order.target.actor) is not None:
            if aim in self._aimed_at:
                self._aimed_at[aim][order] = None
            else:
                self._aimed_at[aim] = {order: None}

    def _toggle_working(self, actor: Actor, unit: UnitOrders) -> None:
        serial = self.runtime.roster.serials[actor]
        place = bisect_left(self._serials, serial)
        unit.is_working = not unit.is_working
        if unit.is_working:
            self._serials.insert(place, serial)
            self._working.insert(place, unit)
        else:
            del self._serials[place], self._working[place]

    def end(self, order: Order, outcome: Status, cause: str) -> None:
        """End an order, if it is still current, and go on to the next in its unit's queue."""
        unit = self.units.get(order.unit)
        if unit is None or unit.current is not order:
            return
        run = unit.run
        if unit.is_working:
            self._toggle_working(order.unit, unit)
        self._retire(unit, order, outcome, cause)
        self._interrupt(run)
        if unit.queue:
            self.start_next(unit)

    def start_next(self, unit: UnitOrders) -> None:
        """Start the first order in an idle unit's queue whose target is still there, and valid."""
        while unit.queue and unit.current is None:
            waiting = unit.pop_queue()
            if waiting.target is not None and (waiting.target.removed or not has_valid_target(waiting, self.runtime)):
                waiting.status = FAILURE
            else:
                self.start(waiting)

    def _recheck(self, actors: Iterable[Actor]) -> None:
        """End the direct orders whose targets are no longer valid. One that is in mid-swing is asked after it."""
        runtime = self.runtime
        now = runtime.time
        for actor in runtime.roster.in_spawn_order(one for one in actors if now >= self.rechecks[one] - EPSILON):
            order = actor.order
            if order is None or actor in runtime.paused or actor not in self.rechecks or self.holds(actor):
                continue
            self.rechecks[actor] = now + _RECHECK_EVERY
            if not has_valid_target(order, runtime):
                self.end(order, FAILURE, "its target is no longer valid")

    def _retire(self, unit: UnitOrders, order: Order, outcome: Status, cause: str) -> None:
        unit.current = unit.run = None
        self.rechecks.pop(order.unit, None)
        if unit.is_awaited:
            unit.is_awaited = unit.is_yielding = False
            self.on_release(order)
        order.status = outcome
        if outcome is not INTERRUPTED and order.owner is not None:
            self.on_finish(order)
        if order.target is not None and (aim := order.target.actor) is not None:
            aimed = self._aimed_at[aim]
            del aimed[order]
            if not aimed:
                del self._aimed_at[aim]
        if self.runtime.probe.listeners:
            self.runtime.probe.emit(OrderEnded(order, cause))

    def cancel(self, actor: Actor, cause: str, clear_queue: bool) -> None:
        unit = self.units.get(actor)
        if unit is not None and clear_queue:
            unit.drop_queue()
        if unit is not None and unit.current is not None:
            self.end(unit.current, INTERRUPTED, cause)

    def end_disallowed(self, actor: Actor, allows: Callable[[Order], bool], losses: Losses) -> None:
        """End a unit's orders, queued or current, that it can no longer carry out."""
        if (unit := self.units.get(actor)) is None:
            return
        for order in (*unit.queue, *filter(None, [unit.current])):
            if not allows(order):
                losses.note(f"an order to '{order.command.name}' is no longer allowed, and ends", None, actor)
                if order is unit.current:
                    self.end(order, INTERRUPTED, "its command was changed")
                else:
                    order.status = INTERRUPTED
                    unit.queue = tuple(other for other in unit.queue if other is not order)

    def dismiss(self, actor: Actor, cause: str) -> None:
        """End an actor's orders for good. Unless it has been removed, it is no longer a unit."""
        self.cancel(actor, cause, clear_queue=True)
        for run in tuple(self.units[actor].runs.values()) if actor in self.units else ():
            run.discard()
        self.obedience.missed_by.pop(actor, None)
        if unit := self.units.pop(actor, None):
            attach_commands(actor, self.former_unit(unit.type_name) if actor.removed else None)

    def forget(self, actor: Actor) -> None:
        """The actor's own orders end, and those aimed at it fail."""
        self.dismiss(actor, "its unit was removed")
        aimed = {order.unit: order for order in self._aimed_at.get(actor, ())}
        for unit in self.runtime.roster.in_spawn_order(aimed):
            self.end(aimed[unit], FAILURE, "its target was removed")

    def run_for(self, actor: Actor, command: CommandDefinition) -> Run:
        runs = self.units[actor].runs
        if command.name not in runs:
            runs[command.name] = self.engine.start(self.program_of(command), actor, {})
        return runs[command.name]

    def begin_tick(self) -> None:
        self.ticked.clear()

    def tick(self) -> None:
        if self.runtime.time >= self._next_recheck - EPSILON:
            self._recheck(self.rechecks)
            paused = self.runtime.paused
            self._next_recheck = min((due for one, due in self.rechecks.items() if one not in paused), default=math.inf)
        self._tick(self._working.copy())

    def take_turn(self, actor: Actor) -> None:
        if actor in self.rechecks:
            self._recheck([actor])
        if actor in self.units:
            self._tick([self.units[actor]])

    def _tick(self, units: list[UnitOrders]) -> None:
        """Tick each order that has work, and end it if it has finished. An order may replace a later one."""
        for actor in self.runtime.acted:
            self.interrupt(actor)
        for unit, run in resume_runs(units, self.runtime):
            if (run is None or run.outcome is None) and (run := self._ready(unit)) is None:
                continue
            order = unit.current if unit.run is run else None
            tick_run(run)
            if run.trace is not None:
                self.ticked.append(run)
            if order is not None and run.status is not RUNNING:
                self.end(order, *((SUCCESS, "it succeeded") if run.status is SUCCESS else (FAILURE, "it failed")))
            elif unit.is_awaited:
                run.wake_up()
                self.release(unit)

    def _ready(self, unit: UnitOrders) -> Run | None:
        """The run that a unit is to tick now, if any."""
        if unit.is_awaited and not self._may_go_on(unit):
            return None
        order = unit.current  # only now, since its session may have given it another
        if order is None or order.unit in self.runtime.paused:
            return None
        if self.engine.gates_orders and not self.obedience.obeys(order.unit):  # after an edit, or with a new brain
            self._stand_down(order.unit, unit)
            return None
        return None if order.unit in self.runtime.acted else unit.run or self._begin(unit, order)

    def _may_go_on(self, unit: UnitOrders) -> bool:
        """Whether an awaited order may be ticked. Between two uninterruptible nodes, its session evaluates first."""
        order = unit.current
        if order is None or unit.is_yielding or self.holds(order.unit):
            return True
        if not self.catch_up(order):
            return False
        unit.is_awaited = unit.is_yielding
        return True

    def release(self, unit: UnitOrders) -> None:
        """If a unit has left the uninterruptible node that a direct order or a session waited for, let that go on."""
        order = unit.current
        if order is None or not unit.is_awaited or self.holds(order.unit):
            return
        if unit.is_yielding:
            self.end(order, INTERRUPTED, "replaced")
        else:
            self.on_release(order)

    def _begin(self, unit: UnitOrders, order: Order) -> Run | None:
        """The run of the unit's new order, with its blackboard reset; or None if there is nothing to tick."""
        if (command := command_of(order)).run is None:
            return None
        run = unit.run = self.run_for(order.unit, command)
        if run.trace:
            run.trace.clear()  # the interruptions that ended an earlier order
            run.notes.clear()
        blackboard = run.runner.ctx.blackboard
        blackboard.clear()
        try:
            blackboard.update(command.blackboard.evaluate(run.runner.ctx))
        except Exception as error:
            run.report(command.run, error, command.written.where("blackboard"))
            self.end(order, FAILURE, "a default of its blackboard failed")
            return None
        blackboard.update(unit=order.unit, target=order.target, variant=order.variant)
        return run if unit.run is run else None  # a default may have ended the order

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        return {"unit": self.saves.save_unit(actor, encode) if actor in self.units else None}

    def restore(self, decode: Decoder) -> None:
        for unit_type in self.assets_in_use():
            self.prepare(unit_type)

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        if data["unit"] is not None:
            self.saves.restore_unit(actor, data["unit"], decode)

    def prepare_reload(self, patch: Patch) -> Reload:
        return OrdersReload(self, patch)
