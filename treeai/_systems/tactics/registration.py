"""What orders and tactical assignment add to treeai."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from treeai._core.runtime import Runtime, System
from treeai._systems.registration import Registration
from treeai._systems.tactics import for_each, send, tasks
from treeai._systems.tactics.checks import plan_warnings
from treeai._systems.tactics.definitions.capacity import CapacityPolicy
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.plans import Plan
from treeai._systems.tactics.definitions.units import UnitType, unit_type
from treeai._systems.tactics.obey_orders import ObeyOrders
from treeai._systems.tactics.orders.system import Orders
from treeai._systems.tactics.orders.unit_types import change_type
from treeai._systems.tactics.pipeline import filters
from treeai._systems.tactics.solvers import allocators
from treeai._systems.tactics.sources import actors, formations, listed, places, query
from treeai._systems.tactics.system import TacticalSystem


def _register(registry: Any) -> None:
    registry.control(for_each.ForEach, name="for_each")
    registry.task(send.send, name="send")
    registry.task(tasks.RunTacticalAssignmentPlan)
    registry.task(ObeyOrders)
    registry.task(tasks.request_replan)
    registry.task(tasks.give_order)
    registry.task(tasks.cancel_order)
    registry.function(unit_type, pure=True)
    registry.source(actors.SquadMembers)
    registry.source(actors.actors)
    registry.source(actors.context)
    registry.source(listed.from_value, name="From")
    registry.source(listed.targets)
    registry.source(places.grid)
    registry.source(places.ring)
    registry.source(formations.Formation)
    registry.source(query.Query)
    registry.filter(filters.tags)
    registry.filter(filters.source_tag)
    registry.filter(filters.where, name="where")
    registry.allocator(allocators.greedy_with_capacity)
    registry.allocator(allocators.optimal)


def _start(runtime: Runtime, options: Mapping[str, Any]) -> list[System]:
    orders = Orders(runtime)
    runtime.roster.change_unit_type = partial(change_type, orders)
    return [
        formations.Headings(),
        orders,
        TacticalSystem(runtime, orders, options["policy"], options["planning_budget"]),
    ]


SYSTEM = Registration(
    register=_register,
    start=_start,
    asset_kinds=[CommandDefinition, UnitType, CapacityPolicy, Plan],
    check=plan_warnings,
    options=["policy", "planning_budget"],
)
