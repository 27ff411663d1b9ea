"""Reading a world from the page."""

from __future__ import annotations

from typing import Any

from treeai._core.actors import Actor
from treeai._core.diagnostics import Error
from treeai._language.schema.recorded_values import cell, encode
from treeai._tools.studio.debugger import Debugger
from treeai._tools.studio.expressions import TypedExpression
from treeai._tools.studio.requests import Handler
from treeai._trace.replay.behaviours import WithAttributes
from treeai._world.inspection import Inspection
from treeai._world.world import World

_MOST_WATCHES = 50


class Inspector:
    """The requests that read the world itself."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger

    @property
    def handlers(self) -> dict[str, Handler]:
        return {f"debug.{one.__name__}": one for one in (self.watch, self.commands)}

    def watch(self, expressions: list[str], actor: str | None = None) -> dict[str, Any]:
        """The `time`, and each expression's `value` as the page's tables have it, or its `error`."""
        if len(expressions) > _MOST_WATCHES:
            raise Error(f"the limit is {_MOST_WATCHES} watches")

        def read(world: World, text: str) -> dict[str, Any]:
            try:
                inspection = Inspection(world)
                codecs = inspection.catalog.codecs
                codecs = WithAttributes(codecs) if inspection.py_trees_blackboard else codecs
                return {"value": cell(encode(value_of(world, actor, text), codecs))}
            except Error as error:
                return {"error": str(error)}

        return self._debugger.between_ticks(
            lambda world: {"time": world.time, "values": [read(world, text) for text in expressions]}
        )

    def commands(self, actor: str) -> list[dict[str, Any]]:
        """The commands that a unit is capable of, each with what it is aimed at."""

        def read(world: World) -> list[dict[str, Any]]:
            unit_type = Inspection(world).unit_type(find(world, actor))
            able = unit_type.capabilities.values() if unit_type else ()
            return [{"name": one.name, "target": one.needs if one.takes_target else None} for one in able]

        return self._debugger.between_ticks(read)


def find(world: World, id: str) -> Actor:
    actor = world.actor(id)
    if actor is None:
        raise Error(f"there is no actor '{id}' now")
    return actor


def value_of(world: World, id: str | None, text: str) -> Any:
    inspection = Inspection(world)
    expression = TypedExpression(text, inspection.catalog)
    return expression.value(inspection, find(world, id) if id is not None and expression.is_about_an_actor else None)
