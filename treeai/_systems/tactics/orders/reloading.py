"""Switching units and their orders to edited assets."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from treeai._behavior.running.program import Program
from treeai._behavior.running.run import Run
from treeai._behavior.saves_and_edits.patching import carry_over, stop_lost
from treeai._core.actors import Actor, Order
from treeai._core.diagnostics import describe
from treeai._core.runtime import Patch, Reload
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.unit import UnitOrders
from treeai._systems.tactics.orders.unit_types import renew_defaults, swap_default_brain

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
        patch.later(partial(renew_defaults, actor, unit.unit_type, unit_type, self._orders.runtime))
        patch.later(partial(self._renew_brain, actor, unit.unit_type, unit_type))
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
        patch.later(partial(self._orders.obedience.check_return, actor))

    def _renew_brain(self, actor: Actor, old: UnitType, new: UnitType) -> None:
        if old.brain and old.brain.asset and self._patch.successor(old.brain.asset) is None and actor.brain is None:
            old = replace(old, brain=None)  # that tree is gone, and so was taken away
        try:
            swap_default_brain(actor, old, new, partial(self._patch.new_name, "tree"))
        except Exception as error:  # in a default of its blackboard
            self._patch.losses.note(f"the new brain of '{new.name}' cannot start: {describe(error)}", new.at, actor)
