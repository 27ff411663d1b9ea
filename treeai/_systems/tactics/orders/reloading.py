"""Switching units and their orders to edited assets."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from treeai._behavior.running.ops import Program
from treeai._behavior.running.run import Run
from treeai._behavior.saves_and_edits.patching import carry_over, stop_lost
from treeai._core.actors import Actor, Order
from treeai._core.diagnostics import Code, describe
from treeai._core.runtime import Patch, Reload, Runtime
from treeai._language.schema.values import copied, is_equal
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.unit import UnitOrders

if TYPE_CHECKING:
    from treeai._systems.tactics.orders.system import Orders


class OrdersReload(Reload):
    """Units keep the orders that they can still carry out, and the runs of those go on in the edited commands."""

    def __init__(self, orders: Orders, patch: Patch) -> None:
        self._orders = orders
        self._patch = patch
        self._types = {actor: patch.needed(unit.unit_type, actor) for actor, unit in orders.units.items()}
        for unit_type in filter(None, dict.fromkeys(self._types.values())):
            orders.prepare(unit_type)

    def stop(self) -> None:
        for actor, unit_type in self._types.items():
            if unit_type is None:
                self._orders.dismiss(actor, "its unit type is gone")
            elif unit := self._orders.units.get(actor):
                self._stop(actor, unit, unit_type)

    def _stop(self, actor: Actor, unit: UnitOrders, unit_type: UnitType) -> None:
        patch = self._patch

        def allows(order: Order) -> bool:
            command = patch.successor(order.command)
            return command is not None and command.name in unit_type.capabilities and command.suits(order.target)

        self._orders.end_disallowed(actor, allows, patch.losses)
        for name, run in tuple(unit.runs.items()):
            if program := self._program(unit_type, run):
                stop_lost(run, program, patch)
                continue
            if run is unit.run:
                patch.losses.note(f"the command '{name}' has no 'run' now, so that is stopped", unit_type.at, actor)
            unit.close_run(name)

    def _program(self, unit_type: UnitType, run: Run) -> Program | None:
        command = self._patch.successor(run.runner.program.asset)
        is_able = command is not None and command.run is not None and command.name in unit_type.capabilities
        return self._orders.program_of(command) if is_able else None

    def apply(self) -> None:
        for actor, unit_type in self._types.items():
            if unit := self._orders.units.get(actor):
                self._switch(actor, unit, unit_type)
        self._orders.rename_former_units(partial(self._patch.new_name, "unit"))

    def _switch(self, actor: Actor, unit: UnitOrders, unit_type: UnitType) -> None:
        patch = self._patch
        patch.later(partial(_renew_defaults, actor, unit.unit_type, unit_type, self._orders.runtime))
        unit.unit_type = unit_type
        unit.type_name = unit_type.name
        for order in (*unit.queue, *filter(None, [unit.current])):
            order.command = patch.successor(order.command) or order.command
        runs = unit.runs
        unit.runs = {}
        for run in runs.values():
            if program := self._program(unit_type, run):
                unit.runs[program.asset.name] = run
                if patch.restarts and patch.is_stale(run.runner.program.asset):
                    patch.later(partial(unit.close_run, program.asset.name))
                carry_over(run, program, patch, is_current=run is unit.run)
        if unit.current is not None:
            self._orders.install(unit.current)
        patch.later(partial(self._orders.release, unit))


def _renew_defaults(unit: Actor, old: UnitType, new: UnitType, runtime: Runtime) -> None:
    """Give a unit its type's new tags and properties. What the game has changed is the game's, and stays."""
    if old.tags != new.tags:
        kept = (tag for tag in unit.tags if tag in new.tags or tag not in old.tags)
        unit.tags = [*(tag for tag in new.tags if tag not in old.tags), *kept]
    was = old.properties
    for name, default in new.properties.items():
        if name in was and is_equal(default, was[name]):
            continue
        try:
            if not hasattr(unit, name) or (name in was and is_equal(getattr(unit, name), was[name])):
                setattr(unit, name, copied(default))
        except Exception as error:
            message = f"the body of '{unit}' refused its new '{name}': {describe(error)}"
            runtime.warn(Code.INVALID_BODY, message, unit, new.at)
