"""A source as the parameter of a node, which asks it once and cannot wait."""

from __future__ import annotations

from typing import Any

from treeai._core.actors import Actor, Position, Target, distance, position_of
from treeai._core.diagnostics import Error
from treeai._core.runtime import BaseContext
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.sources.source import OpenSource


def gather_at_once(use: Use, ctx: BaseContext, node: str, nearest_first: bool = False) -> list[Actor | Position]:
    """The actors and the positions that a source gives now. `node` is the kind of the node that asks."""
    source = OpenSource(use)
    if source.ticks:
        source.validate(ctx)
        source.ready(ctx).tick(ctx)
    items = source.gather(ctx)
    if items is None:
        raise Error(f"the source {use.extension.name} needs more than one tick, and '{node}' cannot wait for it")
    found = [item for item in items if item is not None and not (isinstance(item, Actor | Target) and item.removed)]
    if nearest_first and len(found) > 1:
        here = ctx.actor.position
        found.sort(key=lambda item: distance(here, item))  # a remembered actor is where its target says
    return list(map(_actor_or_position, found))


def _actor_or_position(item: Any) -> Actor | Position:
    actor = item.actor if isinstance(item, Target) else item
    return actor if isinstance(actor, Actor) else position_of(item)
