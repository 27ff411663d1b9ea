"""What a user can do to a paused world, and each as an entry of a scenario's timeline."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from treeai._core.actor import Actor
from treeai._core.errors import Error
from treeai._core.geometry import Position
from treeai._core.target import Target, given_position
from treeai._schema.recorded_values import encode, shown
from treeai._schema.values import copied
from treeai._studio.expressions import write
from treeai._studio.inspector import find, value_of
from treeai._studio.subjects import Edit
from treeai._world.inspection import Inspection
from treeai._world.world import World


class Done(NamedTuple):
    """An action in words, and as a timeline entry without its time. One with no entry says `why_not`."""

    text: str
    entry: dict[str, Any] | None
    why_not: str | None = None


class Write(NamedTuple):
    actor: str | None
    key: str
    value: str
    call: str | None
    may_add: bool

    def do(self, world: World) -> Done:
        actor = None if self.actor is None else find(world, self.actor)
        value = _given(world, self.actor, self.value)
        place, is_inner = write(Inspection(world), actor, self.key, value, self.call, self.may_add)
        text = f"wrote {place} = {_shown(world, value)}"
        if is_inner:
            return Done(text, None, "A timeline cannot write the keys of a subtree or a command.")
        whose = {} if place.owner == "shared" else {"actor": self.actor}
        return _done(text, whose | {"set": {str(place): value}}, may_compute=True)

    def after(self, edit: Edit) -> Write:
        return self._replace(call=self.call and (edit.call(self.call) or ""))


class Send(NamedTuple):
    actor: str
    event: str
    payload: dict[str, str]

    def do(self, world: World) -> Done:
        payload = {key: _given(world, self.actor, text) for key, text in self.payload.items()}
        world.send(find(world, self.actor), self.event, payload)
        text = f"sent {self.event}" + (f" {_shown(world, payload)}" if payload else "")
        return _done(text, {"actor": self.actor, "send": self.event} | ({"payload": payload} if payload else {}))

    def after(self, edit: Edit) -> Send:
        return self


class GiveOrder(NamedTuple):
    actor: str
    command: str
    target: str | None
    priority: float
    queue: bool

    def do(self, world: World) -> Done:
        aim = (world.actor(self.target.strip()) or value_of(world, self.actor, self.target)) if self.target else None
        order = world.give_order(find(world, self.actor), self.command, aim, priority=self.priority, queue=self.queue)
        target = order.target and (list(place) if (place := given_position(order.target)) else order.target.id)
        options = {"command": order.command.name, "target": target, "priority": self.priority, "queue": self.queue}
        entry = {"actor": self.actor, "order": {key: value for key, value in options.items() if value}}
        return _done(f"{'queued' if self.queue else 'gave'} the order {order}", entry)

    def after(self, edit: Edit) -> GiveOrder:
        return self._replace(command=edit.name("command", self.command) or self.command)


Action = Write | Send | GiveOrder


def _given(world: World, id: str | None, text: str) -> Any:
    """An expression's value, or if it has none the actor with that id, which is how the page shows one."""
    try:
        return copied(value_of(world, id, text))
    except Error:
        if (actor := world.actor(text.strip())) is None:
            raise
        return actor


def _shown(world: World, value: Any) -> str:
    return shown(encode(value, Inspection(world).catalog.codecs))


def _done(text: str, entry: dict[str, Any], may_compute: bool = False) -> Done:
    try:
        values = {key: _spelled(entry[key], may_compute) for key in ("set", "payload") if key in entry}
    except Error as error:
        return Done(text, None, str(error))
    return Done(text, entry | values)


def _spelled(value: Any, may_compute: bool) -> Any:
    """What an asset has to say for that value."""
    if value is None or type(value) in (bool, int) or (type(value) is float and math.isfinite(value)):
        return value
    if type(value) is str and not value.startswith("\\="):
        return f"\\{value}" if value.startswith("=") else value
    if type(value) is list:
        return [_spelled(item, may_compute) for item in value]
    if type(value) is dict and all(type(key) is str for key in value):
        return {key: _spelled(item, may_compute) for key, item in value.items()}
    if may_compute and isinstance(value, Actor | Target) and value.id is not None:
        return f"=actor({value.id!r})"
    if may_compute and isinstance(value, Position):
        return f"=vector({list(value)})"
    raise Error(f"A timeline cannot spell {value} there.")
