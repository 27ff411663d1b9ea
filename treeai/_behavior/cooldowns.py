"""Times that may be random, and cooldowns that several nodes share."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated, Any

from treeai._core.actor import Actor
from treeai._core.context import BaseContext
from treeai._core.runtime import EPSILON
from treeai._core.system import Data, Decoder, Encoder, System
from treeai._schema.containers import Either, ListOf
from treeai._schema.hints import record_of
from treeai._schema.reader import BROKEN, Reader
from treeai._schema.scalars import Name, Seconds
from treeai._schema.traits import Traits
from treeai._schema.value_type import Computable, Schema, SchemaWriter
from treeai._yaml.items import Invalid, Item


class _Range(ListOf):
    def __init__(self) -> None:
        super().__init__(Computable(Seconds()), fewest=2, most=2)
        self.label = "a range, such as [1, 3]"

    def read(self, item: Item, reader: Reader) -> Any:
        bounds = super().read(item, reader)
        if isinstance(bounds, tuple) and list(bounds) != sorted(bounds):
            raise Invalid(f"a range goes from the shorter time to the longer, but this is {item.inline()}")
        return bounds


TIME_OR_RANGE = Either(Seconds(), _Range())


def drawn(time: float | tuple[float, float], ctx: BaseContext) -> float:
    """A time, or a random one from a range."""
    return ctx.random.uniform(*time) if isinstance(time, tuple) else time


@Traits(keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class Cooldown:
    """A cooldown that is random, or shared.

    Attributes:
        time: A duration, or the shortest and longest of a random one.
        group: All the nodes of one actor that name this share the cooldown.
    """

    time: Annotated[Any, Computable(TIME_OR_RANGE)]
    group: Annotated[str | None, Name()] = None


class CooldownType(Computable):
    """A duration; or a range or a mapping, which both give a `Cooldown`."""

    def __init__(self) -> None:
        super().__init__(Seconds())

    def read(self, item: Item, reader: Reader) -> Any:
        if isinstance(item.value, list):
            time = reader.read(_Range(), item)
            return BROKEN if time is BROKEN else Cooldown(time=time)
        return super().read(item, reader) if item.is_scalar else record_of(Cooldown).read(item, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [Computable(TIME_OR_RANGE).schema(writer), record_of(Cooldown).schema(writer)]}


class CooldownGroups(System):
    """When each actor's shared cooldowns end."""

    def __init__(self) -> None:
        self._ends: dict[Actor, dict[str, float]] = {}

    def is_ready(self, group: str, ctx: BaseContext) -> bool:
        return ctx.time >= self.end_of(group, ctx) - EPSILON

    def end_of(self, group: str, ctx: BaseContext) -> float:
        return self._ends.get(ctx.actor, {}).get(group, -math.inf)

    def start(self, group: str, seconds: float, ctx: BaseContext) -> None:
        """Start a group's cooldown, unless it has a longer one running."""
        ends = self._ends.setdefault(ctx.actor, {})
        ends[group] = max(ctx.time + seconds, ends.get(group, -math.inf))

    def postpone(self, actor: Actor, seconds: float) -> None:
        for group in self._ends.get(actor, ()):
            self._ends[actor][group] += seconds

    def forget(self, actor: Actor) -> None:
        self._ends.pop(actor, None)

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        return {"cooldowns": encode.entries(self._ends[actor], f"'{actor}'")} if actor in self._ends else {}

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        if "cooldowns" in data:
            self._ends[actor] = decode.entries(data["cooldowns"])
