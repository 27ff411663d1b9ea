"""Units and their orders as plain data, and back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from treeai._behavior.saves_and_edits.saving import restore_run, save_run
from treeai._core.actors import Actor, Order
from treeai._core.runtime import Data, Decoder, Encoder
from treeai._core.status import RUNNING, Status
from treeai._language.schema.references import AssetTable

if TYPE_CHECKING:
    from treeai._systems.tactics.orders.system import Orders

# What a save leaves out.
_USUAL_UNIT: Data = {"started": True, "awaited": False, "yielding": False, "recheck": None, "queue": ()}
_USUAL_ORDER: Data = {"variant": 0, "locked": False, "priority": 0, "status": "running"}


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
        data: Data = {
            "order": None if unit.current is None else encode.order(unit.current),
            "runs": {name: save_run(run, encode) for name, run in unit.runs.items()},
        }
        rest = (unit.run is not None, unit.is_awaited, unit.is_yielding, self._orders.rechecks.get(actor), unit.queue)
        if rest != tuple(_USUAL_UNIT.values()):
            data |= zip(_USUAL_UNIT, rest, strict=True)
            data["queue"] = [encode.order(order) for order in unit.queue]
        if contexts := [one for one in self._orders.obedience.missed_by.get(actor, ()) if not one.removed]:
            data["missed_by"] = [encode.actor(context) for context in contexts]
        return data

    def restore_unit(self, actor: Actor, data: Data, decode: Decoder) -> None:
        orders = self._orders
        unit = orders.units[actor]
        data = _USUAL_UNIT | data
        unit.queue = tuple(map(decode.order, data["queue"]))
        if data["order"] is not None:
            orders.install(decode.order(data["order"]))
        if data["recheck"] is not None:
            orders.rechecks[actor] = data["recheck"]
        for context in data.get("missed_by", ()):
            orders.obedience.miss(actor, decode.actor(context))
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
        data = {
            "unit": encode.actor(order.unit),
            "command": order.command.name,
            "target": encode.value(order.target, f"the target of an order of '{order.unit.id}'"),
            "owner": None if order.owner is None else encode.actor(order.owner),
        }
        if order.variant != 0 or order.locked or order.priority != 0 or order.status is not RUNNING:
            rest = (order.variant, bool(order.locked), order.priority, order.status and order.status.value)
            data |= encode.entries(dict(zip(_USUAL_ORDER, rest, strict=True)), f"the order '{order}'")
        return data

    def restore_order(self, data: Data, decode: Decoder) -> Order:
        data = _USUAL_ORDER | decode.entries(data)
        unit = decode.actor(data["unit"])
        try:
            command = self._orders.runtime.get(AssetTable).find("command", data["command"])
        except LookupError:
            command = _FormerCommand(data["command"])
        owner = None if data["owner"] is None else decode.actor(data["owner"])
        order = Order(unit, command, data["variant"], data["target"], owner, data["locked"])
        order.priority = data["priority"]
        order.status = data["status"] and decode.memo[Status][data["status"]]
        return order
