"""The sources that give what the designer lists or points at."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from treeai._core.actors import Position, Target, actor_id, is_id
from treeai._core.runtime import BaseContext, runtime_of
from treeai._core.set_order import in_order
from treeai._language.schema.catalog import Use
from treeai._language.schema.fields import Checked
from treeai._language.schema.game_types import ActorId
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Tag
from treeai._language.schema.traits import Traits
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.traits import SourceTraits, untagged


@SourceTraits(shorthand="value", source_tags=untagged)
def from_value(ctx: BaseContext, value: Any) -> list[Any]:
    """An actor, a location or a list of them, such as a blackboard key. Null gives nothing."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    entries = list(in_order(value)) if is_list else [value]
    if (
        is_list
        and not isinstance(value, set | frozenset)
        and entries
        and all(isinstance(entry, numbers.Real) for entry in entries)
    ):
        entries = [entries]
    by_id = runtime_of(ctx).roster.by_id
    found = (by_id.get(actor_id(entry)) if is_id(entry) else entry for entry in entries)
    return [entry for entry in found if entry is not None]


class _ActorIfPresent(ActorId):
    def convert(self, value: Any, ctx: BaseContext) -> Any:
        try:
            return None if value is None else super().convert(value, ctx)
        except LookupError:
            return None


@Traits(noun="a target")
@dataclass(frozen=True, kw_only=True)
class ListedTarget(Checked):
    """A target.

    Attributes:
        actor: An actor's id. The target is left out while there is no such actor.
        position: A location. With an actor, the target is claimed as that actor.
        source_tag: Its source tag, in place of the source's.
        tags: Tags that it has, beside its actor's.
    """

    actor: Annotated[Any, _ActorIfPresent()] = None
    position: Position | None = None
    source_tag: Tag | None = None
    tags: tuple[Tag, ...] = ()
    written: Item

    def check(self, reader: Reader) -> None:
        if self.position is None:
            reader.error(self.written.at, "a target needs an 'actor' or a 'position'")


def _listed_tags(use: Use) -> Iterator[str | None]:
    entries = use.written.value[use.extension.name].value
    for entry in entries if isinstance(entries, list) else ():
        if tag := entry.get("source_tag"):
            yield None if tag.is_expression else tag.text


@SourceTraits(shorthand="targets", source_tags=_listed_tags)
def targets(ctx: BaseContext, targets: tuple[ListedTarget, ...]) -> Iterator[Target]:
    """The targets that are listed."""
    for entry in targets:
        if entry.actor is not None or (entry.position is not None and entry.written.get("actor") is None):
            yield Target(entry.actor, entry.position, entry.source_tag, entry.tags)
