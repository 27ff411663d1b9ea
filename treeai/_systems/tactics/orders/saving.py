"""Units and their orders as plain data, and back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from treeai._behavior.saves_and_edits.saving import restore_run, save_run
from treeai._core.actors import Actor, Order
from treeai._core.runtime import Data, Decoder, Encoder
from treeai._core.status import Status
from treeai._language.schema.references import AssetTable

if TYPE_CHECKING:
    from treeai._systems.tactics.orders.system import Orders


@dataclass(frozen=True, eq=False)
class _FormerCommand:
    """All that an ended order keeps of a command that no longer exists."""

    name: str
    description: str = ""
    cancelable: bool = True

    def __eq__(self, other: object) -> bool:
        return self is other or self.name == other

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name


class OrderSaves:
    """The order system's part of a save."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders

    def save_unit(self, actor: Actor, encode: Encoder) -> Data:
        unit = self._orders.units[actor]
        return {
            "order": None if unit.current is None else encode.order(unit.current),
            "started": unit.run is not None,
            "awaited": unit.is_awaited,
            "yielding": unit.is_yielding,
            "recheck": self._orders.rechecks.get(actor),
            "queue": [encode.order(order) for order in unit.queue],
            "runs": {name: save_run(run, encode) for name, run in unit.runs.items()},
        }

    def restore_unit(self, actor: Actor, data: Data, decode: Decoder) -> None:
        orders = self._orders
        unit = orders.units[actor]
        unit.queue = list(map(decode.order, data["queue"]))
        if data["order"] is not None:
            orders.install(decode.order(data["order"]))
        if data["recheck"] is not None:
            orders.rechecks[actor] = data["recheck"]
        unit.is_awaited = data["awaited"]
        unit.is_yielding = data["yielding"]
        for name, saved in data["runs"].items():
            command = unit.unit_type.capabilities.get(name)
            if command is not None and command.run is not None:  # one that is written in Python may have changed
                run = orders.run_for(actor, command)
                if data["started"] and unit.current is not None and unit.current.command is command:
                    unit.run = run
                restore_run(run, saved, decode)
        decode.later(lambda: orders.end_disallowed(actor, unit.allows, decode.losses))

    def save_order(self, order: Order, encode: Encoder) -> Data:
        owner = f"the order to {order.command.name} of '{order.unit.id}'"
        return encode.entries({"variant": order.variant, "target": order.target, "priority": order.priority}, owner) | {
            "unit": encode.actor(order.unit),
            "command": order.command.name,
            "locked": bool(order.locked),
            "status": order.status.value if order.status else None,
            "owner": None if order.owner is None else encode.actor(order.owner),
        }

    def restore_order(self, data: Data, decode: Decoder) -> Order:
        unit = decode.actor(data["unit"])
        try:
            command = self._orders.runtime.get(AssetTable).find("command", data["command"])
        except LookupError:
            command = _FormerCommand(data["command"])
        owner = None if data["owner"] is None else decode.actor(data["owner"])
        order = Order(unit, command, decode.value(data["variant"]), decode.value(data["target"]), owner, data["locked"])
        order.priority = decode.value(data["priority"])
        order.status = Status(data["status"]) if data["status"] else None
        return order
