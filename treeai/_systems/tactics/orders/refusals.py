"""Whether a unit can take a direct order, and whether that still has a valid target."""

from __future__ import annotations

from treeai._core.actors import Order
from treeai._core.diagnostics import Code, OrderError, describe
from treeai._core.runtime import Runtime
from treeai._systems.tactics.definitions.commands import bound, with_values
from treeai._systems.tactics.orders.unit import UnitOrders, command_of


def why_refused(order: Order, orders: UnitOrders | None, runtime: Runtime) -> str | None:
    unit = order.unit
    command = command_of(order)
    target = order.target
    if unit.removed or (target is not None and target.removed):
        return f"{unit if unit.removed else target} has been removed"
    if orders is None:
        return "it has no unit type, so it has no command system"
    if command.name not in orders.unit_type.capabilities:
        return f"'{command}' is not among the commands of '{unit.unit}'"
    if not command.suits(target):
        return f"'{command}' takes {command.needs}"
    ctx = runtime.global_context
    pairing = (unit, target, order.variant)
    for key, rule in (("can_obey", command.can_obey), ("valid_target", target and command.valid_target)):
        try:
            if rule and not bound(rule, ctx)(*pairing):
                return f"{key} is false: {with_values(rule, ctx, *pairing)()} ({rule.location})"
        except Exception as error:
            raise OrderError(f"{unit} refuses '{order}': {key} failed: {describe(error)}") from error
    return None


def has_valid_target(order: Order, runtime: Runtime) -> bool:
    rule = command_of(order).valid_target
    try:
        return rule is None or bool(bound(rule, runtime.global_context)(order.unit, order.target, order.variant))
    except Exception as error:
        message = f"valid_target failed for '{order.unit}', so its order '{order}' fails: {describe(error)}"
        runtime.warn(Code.ORDER_REFUSED, message, order.unit, rule.location if rule else None)
        return False
