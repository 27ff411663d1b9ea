"""The `send` node, whose recipients may come from a source."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.traits import Keyword
from treeai._core.actors import Actor, Target, actor_id
from treeai._core.diagnostics import Code, Error
from treeai._core.runtime import BaseContext, runtime_of
from treeai._core.set_order import in_order
from treeai._core.status import FAILURE, SUCCESS, Status
from treeai._language.schema.catalog import Use, Uses
from treeai._language.schema.containers import ListOf
from treeai._language.schema.game_types import Scoped
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Name, Tag
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Item
from treeai._systems.tactics.sources.source import OpenSource

_SOURCE = Scoped(Uses("source"), "context")


class Recipients(ValueType):
    """An actor, a list of them or a source. Ids are looked up only when the event is sent."""

    label = "an actor, a list of actors or a source"

    def read(self, item: Item, reader: Reader) -> Any:
        if isinstance(item.value, list):
            return ListOf(Computable(self)).read(item, reader)
        source = reader.catalog.extensions["source"].get(item.text)
        if isinstance(item.value, dict) or (source and source.can_be_bare):
            return _SOURCE.read(item, reader)
        reader.actor_ids.append(item)
        return None if item.value is None and item.text else Name().read(item, reader)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if isinstance(value, list | tuple | set | frozenset):
            return [self.convert(one, ctx) for one in in_order(value)]
        actor = value.actor if isinstance(value, Target) and value.actor else value
        if isinstance(actor, bool) or not isinstance(actor, Actor | str | int | None):
            raise self.refuse(value)
        return [None] if actor is None else actor  # so that `to: =foe` never means this actor for want of a foe

    def schema(self, writer: SchemaWriter) -> Schema:
        name = Name().schema(writer)
        return {"anyOf": [name, {"type": "array", "items": name}, _SOURCE.schema(writer), {"type": "null"}]}


def _results(node: Node) -> list[Status]:
    return [SUCCESS, FAILURE] if "to" in node.arguments.given else [SUCCESS]


@Keyword(shorthand="event", results=_results)
def send(
    ctx: BaseContext,
    event: Tag,
    written: Item,
    to: Annotated[Any, Recipients()] = None,
    payload: dict[str, Any] | None = None,
) -> bool:
    """Queues an event for actors. Fails, with a warning, if none of those that it names exists.

    Args:
        event: The event's tag.
        to: Who gets it: an actor, a list of them or a source. By default, this actor.
        payload: Values that the receiver reads as `event.payload`.
    """
    runtime = runtime_of(ctx)
    if to is None:
        runtime.send(ctx.actor, event, payload)
        return True
    named = dict.fromkeys(named_recipients(to, ctx))
    found = [actor for actor in named if isinstance(actor, Actor) and not actor.removed]
    for actor in found:
        runtime.send(actor, event, payload)
        del named[actor]
    if named:
        missing = next(iter(named))
        who = "null" if missing is None else f"'{missing}', which does not exist"
        runtime.warn(
            Code.NO_RECIPIENT, f"'{ctx.actor}' could not send {event} to {who}", ctx.actor, written.where("to")
        )
    return bool(found) or not named


def named_recipients(to: Any, ctx: BaseContext) -> Iterable[Actor | str | None]:
    """The recipients, with its id in place of each that does not exist."""
    actors = runtime_of(ctx).roster.by_id
    if isinstance(to, Use) and to.written.text in actors:  # an actor whose id is a source's name
        to = to.written.text
    if isinstance(to, Use):
        return _gather(to, ctx)
    if isinstance(to, list | tuple):
        return [actor for one in to for actor in named_recipients(one, ctx)]
    return [to if isinstance(to, Actor | None) else actors.get(actor_id(to), actor_id(to))]


def _gather(use: Use, ctx: BaseContext) -> list[Actor]:
    source = OpenSource(use)
    if source.ticks:
        source.validate(ctx)
        source.ready(ctx).tick(ctx)
    items = source.gather(ctx)
    if items is None:
        raise Error(f"the source {use.extension.name} needs more than one tick, and 'send' cannot wait for it")
    actors: list[Any] = [item.actor if isinstance(item, Target) else item for item in items if item is not None]
    if not all(isinstance(actor, Actor) for actor in actors):
        raise Error(f"the source {use.extension.name} gives locations, and only an actor can get an event")
    return [actor for actor in actors if not actor.removed]
