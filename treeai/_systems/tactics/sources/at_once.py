"""A source as the parameter of a node, which asks it once and cannot wait."""

from __future__ import annotations

from typing import Any

from treeai._core.actors import Actor, Position, Target, position_of
from treeai._core.diagnostics import Error
from treeai._core.runtime import BaseContext
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.sources.source import OpenSource


def gather_at_once(use: Use, ctx: BaseContext, node: str) -> list[Actor | Position]:
    """The actors and the positions that a source gives now. `node` is the kind of the node that asks."""
    source = OpenSource(use)
    if source.ticks:
        source.validate(ctx)
        source.ready(ctx).tick(ctx)
    items = source.gather(ctx)
    if items is None:
        raise Error(f"the source {use.extension.name} needs more than one tick, and '{node}' cannot wait for it")
    found = (_actor_or_position(item) for item in items if item is not None)
    return [one for one in found if not (isinstance(one, Actor) and one.removed)]


def _actor_or_position(item: Any) -> Actor | Position:
    actor = item.actor if isinstance(item, Target) else item
    return actor if isinstance(actor, Actor) else position_of(item)
