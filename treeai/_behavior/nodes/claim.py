"""The `claim` modifier as it is written, and what it needs of a world. `Gate` runs it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from treeai._core.actors import Actor, Position, actor_id, is_id
from treeai._core.runtime import BaseContext, Encoder, runtime_of
from treeai._language.schema.containers import Maybe
from treeai._language.schema.game_types import Aim, OutputKey
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.references import AssetName
from treeai._language.schema.scalars import Number
from treeai._language.schema.sources import SOURCE, is_source
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Place
from treeai._language.yaml.items import Invalid, Item

COST = Number(0)
POOL_NAME = AssetName("pool")


class _ActorOrPlace(Aim):
    """Gives an actor or a position itself, and not a `Target`. Null is no target."""

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if value is None or isinstance(value, Actor):
            return value
        target = super().convert(value, ctx)
        return target.actor or target.position

    @staticmethod
    def of_position(parts: dict[str, Position]) -> Any:
        return parts["position"]


ACTOR_OR_PLACE = _ActorOrPlace(computed=True)


class _Claimed(_ActorOrPlace):
    """An id that no actor has stays text, so that the claim is refused, as one on a removed actor is."""

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if value is None or isinstance(value, Actor):
            return value
        if is_id(value):
            return runtime_of(ctx).roster.by_id.get(id := actor_id(value), id)
        return super().convert(value, ctx)


class _TargetOrSource(Computable):
    def __init__(self) -> None:
        super().__init__(_Claimed(computed=True))
        self.label = "an actor, a position or a source"

    def read(self, item: Item, reader: Reader) -> Any:
        return SOURCE.read(item, reader) if is_source(item, reader) else super().read(item, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [super().schema(writer), SOURCE.schema(writer)]}


@Traits(noun="a claim", keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class Claim:
    """Room in a pool, which a node holds while it runs.

    Attributes:
        pool: The pool.
        target: What the room is counted for: an actor or a position. Of a source's, the nearest that has room.
        into: Gets the actor or the position, before the node enters.
        cost: How much room it takes.
    """

    pool: Annotated[Ref[Any], POOL_NAME]
    target: Annotated[Any, Maybe(_TargetOrSource())] = None
    into: Annotated[Place | None, OutputKey()] = None
    cost: Annotated[Any, Computable(COST)] = 1.0


class ClaimType(ValueType):
    """A pool's name, or a mapping. Both give a `Claim`."""

    label = "a pool's name, or a claim"
    computable = False

    def read(self, item: Item, reader: Reader) -> Any:
        if item.is_scalar:
            return Claim(pool=POOL_NAME.read(item, reader))
        if isinstance(item.value, list) and len(item.value) > 1 and all(one.is_scalar for one in item.value):
            raise Invalid("a node has one claim. For another, put the node in a sequence that has that one", item.at)
        return record_of(Claim).read(item, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [POOL_NAME.schema(writer), record_of(Claim).schema(writer)]}


class Held(Protocol):
    """Room that a node has taken. It `is_lost` once its target has been removed."""

    target: Actor | Position | None
    is_lost: bool

    def save(self, encode: Encoder) -> int | None:
        """Its number in a save, or None if it is lost."""


class Waiting(Protocol):
    def is_refused_again(self, actor: Actor, target: object, cost: object) -> bool: ...


class Pools:
    """What a running tree needs of its world's pools.

    Attributes:
        refusal: Why a traced run was last refused.
        waiting: The place in line that the last `take` gave, if compiled code may ask again through that alone.
    """

    refusal = ""
    waiting: Waiting | None = None

    def take(self, claim: Claim, ctx: BaseContext) -> Held | None:
        """Take room for a node, or else note that it has asked."""
        raise NotImplementedError

    def give_back(self, held: Any) -> None:
        raise NotImplementedError

    def restore_held(self, number: int | None, ctx: BaseContext) -> Held:
        raise NotImplementedError
