"""Values that are only known at run time, and the places that they can be written to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from treeai._core.actors import Actor, Target
from treeai._core.diagnostics import Error
from treeai._core.runtime import BaseContext, Event, runtime_of
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.operations import bounded

if TYPE_CHECKING:
    from treeai._language.schema.value_type import ValueType

T = TypeVar("T")

_NESTED = (list, dict, Event)


class Dynamic:
    """A value that is worked out each time that it is needed. Anything else in a definition is a constant."""

    # No ABC: that makes `isinstance` slow, and it is asked of every value.
    def evaluate(self, ctx: BaseContext) -> Any:
        raise NotImplementedError


def resolve(value: Any, ctx: BaseContext) -> Any:
    return value.evaluate(ctx) if isinstance(value, Dynamic) else value


def number_of(value: Any, ctx: BaseContext) -> float:
    """A score, a weight or a time, however it was written."""
    return number_function(value)(ctx)


def number_function(value: Any) -> Callable[[BaseContext], float]:
    """`number_of` for one value, to be kept by whoever asks often."""
    evaluate = value.evaluate if isinstance(value, (CheckedExpression, Dynamic)) else lambda ctx: value
    return lambda ctx: as_number(evaluate(ctx))


def as_number(value: Any) -> float:
    number = float(value)
    if number != number:
        raise Error("this is not a number (NaN)")
    return number


def copied(value: Any) -> Any:
    """A value with its lists and mappings copied, so that no two keys or actors share one."""
    if type(value) is list:
        return [copied(element) for element in value]
    if type(value) is dict:
        return {key: copied(element) for key, element in value.items()}
    return value


@dataclass(frozen=True)
class Computed(Dynamic):
    """`=expression`, converted to what its parameter needs."""

    expression: CheckedExpression
    type: ValueType

    def evaluate(self, ctx: BaseContext) -> Any:
        return self.convert(self.expression.evaluate(ctx), ctx)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        try:
            return self.type.convert(value, ctx)
        except (ValueError, LookupError) as error:
            raise self.refusal(error) from error

    def refusal(self, error: Exception) -> Error:
        return Error(f"={self.expression}: {error}")


@dataclass(frozen=True)
class Converted(Dynamic):
    """A literal that needs a world, such as an actor's id, or that must not be shared, such as a list."""

    literal: Any
    type: ValueType

    def evaluate(self, ctx: BaseContext) -> Any:
        return self.type.convert(self.literal, ctx)


@dataclass(frozen=True)
class Built(Dynamic):
    """A list, a mapping or a record that has dynamic parts."""

    build: Callable[[Any], Any]
    parts: Arguments

    def evaluate(self, ctx: BaseContext) -> Any:
        return self.of_parts(self.parts.evaluate(ctx))

    def of_parts(self, parts: dict[Any, Any]) -> Any:
        if len(parts) > 1 and len(nested := [part for part in parts.values() if type(part) in _NESTED]) > 1:
            bounded(nested)  # or `[=x, =x]` could double in every tick
        return self.build(parts)


class Arguments:
    """Named values, some of them dynamic."""

    __slots__ = ("dynamic", "given")

    def __init__(self, given: Mapping[Any, Any]) -> None:
        self.given = dict(given)
        self.dynamic = tuple([(name, value) for name, value in given.items() if isinstance(value, Dynamic)])

    def evaluate(self, ctx: BaseContext) -> dict[Any, Any]:
        values = self.given.copy()
        for name, value in self.dynamic:
            values[name] = value.evaluate(ctx)
        return values


NO_ARGUMENTS = Arguments({})


def is_constant(value: Any) -> bool:
    """Whether a value was written without an expression."""
    if isinstance(value, Built):
        return all(map(is_constant, value.parts.given.values()))
    return isinstance(value, Converted) or not isinstance(value, Dynamic)


def constants_of(defaults: Arguments, ctx: BaseContext) -> dict[str, Any]:
    """The values of the defaults that are always the same."""
    return {key: resolve(default, ctx) for key, default in defaults.given.items() if is_constant(default)}


def is_equal(value: Any, default: Any) -> bool:
    with suppress(Exception):  # as for an array
        return bool(value == default)
    return False


class _Attributes:
    """An actor's attributes, by subscript."""

    __slots__ = ("_actor",)

    def __init__(self, actor: object) -> None:
        self._actor = actor

    def __getitem__(self, name: str) -> Any:
        return getattr(self._actor, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self._actor, name, value)


@dataclass(frozen=True)
class Place(Dynamic):
    """Somewhere to write: `key`, `self.key`, `shared.key`, or `holder.key` of the actor that a blackboard key holds."""

    owner: Literal["blackboard", "self", "shared", "held"]
    key: str
    holder: str = ""

    def store(self, ctx: BaseContext) -> Any:
        """The mapping that holds the key."""
        if self.owner == "blackboard":
            return ctx.blackboard
        if self.owner == "held":
            return _Attributes(self._held_actor(ctx))
        return _Attributes(ctx.actor) if self.owner == "self" else runtime_of(ctx).shared

    def _held_actor(self, ctx: BaseContext) -> Actor:
        held = ctx.blackboard[self.holder]
        actor = held.actor if isinstance(held, Target) else held
        if not isinstance(actor, Actor):
            shown = "null" if held is None else repr(held)[:60]
            raise Error(f"'{self}' cannot be set, since '{self.holder}' holds {shown} and not an actor")
        return actor

    def write(self, ctx: BaseContext, value: Any) -> None:
        (ctx.blackboard if self.owner == "blackboard" else self.store(ctx))[self.key] = value

    def evaluate(self, ctx: BaseContext) -> Output[Any]:
        return Output(self, ctx)

    def __str__(self) -> str:
        return self.key if self.owner == "blackboard" else f"{self.holder or self.owner}.{self.key}"


class Output(Generic[T]):
    """An `Output[T]` parameter names a key that the task writes. With `into: foe` in YAML, `into.set(x)` sets `foe`."""

    __slots__ = ("_ctx", "_place")

    def __init__(self, place: Place, ctx: BaseContext) -> None:
        self._place = place
        self._ctx = ctx

    @property
    def key(self) -> str:
        """The key, as the designer wrote it."""
        return str(self._place)

    def get(self) -> T:
        """Return what the key holds now."""
        value: T = self._place.store(self._ctx)[self._place.key]
        return value

    def set(self, value: T) -> None:
        """Write to the key."""
        self._place.write(self._ctx, value)
