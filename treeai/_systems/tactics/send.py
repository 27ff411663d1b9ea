"""The `send` node, whose recipients may come from a source."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any

from treeai._behavior.nodes.cooldown_and_max_runs import TIME_OR_RANGE, drawn
from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.traits import Keyword
from treeai._core.actors import Actor, StandsForTarget, Target, actor_id, as_target
from treeai._core.diagnostics import Code, Error
from treeai._core.runtime import BaseContext, DelayedEvents, Event, runtime_of
from treeai._core.set_order import in_order
from treeai._core.status import FAILURE, SUCCESS, Status
from treeai._language.schema.catalog import Use
from treeai._language.schema.containers import ListOf
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Name, Tag
from treeai._language.schema.sources import SOURCE, is_source
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Item
from treeai._systems.tactics.sources.at_once import gather_at_once


class Recipients(ValueType):
    """An actor, a list of them or a source. Ids are looked up only when the event is sent."""

    label = "an actor, a list of actors or a source"

    def read(self, item: Item, reader: Reader) -> Any:
        if isinstance(item.value, list):
            return ListOf(Computable(self)).read(item, reader)
        if is_source(item, reader):
            return SOURCE.read(item, reader)
        reader.actor_ids.append(item)
        return None if item.value is None and item.text else Name().read(item, reader)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if isinstance(value, list | tuple | set | frozenset):
            return [self.convert(one, ctx) for one in in_order(value)]
        if isinstance(value, StandsForTarget):
            value = as_target(value)
        actor = value.actor if isinstance(value, Target) and value.actor else value
        if isinstance(actor, bool) or not isinstance(actor, Actor | str | int | None):
            raise self.refuse(value)
        return [None] if actor is None else actor  # so that `to: =foe` never means this actor for want of a foe

    def schema(self, writer: SchemaWriter) -> Schema:
        name = Name().schema(writer)
        return {"anyOf": [name, {"type": "array", "items": name}, SOURCE.schema(writer), {"type": "null"}]}


def _results(node: Node) -> list[Status]:
    return [SUCCESS, FAILURE] if "to" in node.arguments.given else [SUCCESS]


@Keyword(shorthand="event", results=_results)
def send(
    ctx: BaseContext,
    event: Tag,
    written: Item,
    to: Annotated[Any, Recipients()] = None,
    payload: dict[str, Any] | None = None,
    delay: Annotated[float | tuple[float, float], TIME_OR_RANGE] = 0.0,
) -> bool:
    """Queues an event for actors. Fails, with a warning, if none of those that it names exists.

    Args:
        event: The event's tag.
        to: Who gets it: an actor, a list of them or a source. By default, this actor.
        payload: Values that the receiver reads as `event.payload`.
        delay: How much later it arrives: a duration, or the shortest and longest of a random one.
    """
    runtime = runtime_of(ctx)
    if to is None and not delay:
        runtime.send(ctx.actor, event, payload)
        return True
    named = dict.fromkeys([ctx.actor] if to is None else named_recipients(to, ctx))
    found = [actor for actor in named if isinstance(actor, Actor) and (to is None or not actor.removed)]
    seconds = delay and drawn(delay, ctx)
    for actor in found:
        if seconds:
            runtime.get(DelayedEvents).send(ctx.actor, actor, Event(event, dict(payload or {})), seconds)
        else:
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
    found = gather_at_once(use, ctx, "send")
    actors = [actor for actor in found if isinstance(actor, Actor)]
    if len(actors) < len(found):
        raise Error(f"the source {use.extension.name} gives locations, and only an actor can get an event")
    return actors
