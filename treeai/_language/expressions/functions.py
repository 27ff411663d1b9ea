"""The functions that every expression can call, apart from those of the systems."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from numbers import Real
from typing import Any, TypeVar

from treeai._core.actors import Actor, Position, Target, coordinates, fold, is_id, matches, position_of, queries_of
from treeai._core.diagnostics import Error, HasProperties, normal
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.expressions.observing import frozen, spelled
from treeai._language.expressions.operations import bounded, items_of, multiply

_MOST_DIGITS = 300

F = TypeVar("F", bound=Callable[..., Any])


def asks_the_unit(index: int, among: int = 0) -> Callable[[F], F]:
    """Mark the argument that is the unit, if a rule about a unit leaves it out. Those left out before it get `...`.

    `among` is how many arguments the function has, if that one is not the last.
    """

    def mark(function: F) -> F:
        function.unit_argument = (index, among or index + 1)  # type: ignore[attr-defined]
        return function

    return mark


def stands_for(plain: Callable[..., Any]) -> Callable[[F], F]:
    """Mark a function that only gives one of Python's own a signature and a description. Expressions call that one."""

    def mark(function: F) -> F:
        function.plain = plain  # type: ignore[attr-defined]
        return function

    return mark


@stands_for(abs)
def absolute(number: Any) -> Any:
    """The number without its sign."""
    return abs(number)


@stands_for(min)
def smallest(first: Any, *others: Any) -> Any:
    """The smallest of its arguments, or of one list."""
    return min(first, *others)


@stands_for(max)
def largest(first: Any, *others: Any) -> Any:
    """The largest of its arguments, or of one list."""
    return max(first, *others)


@stands_for(len)
def length(value: Any) -> int:
    """How many items a list has, or characters a text."""
    return len(value)


def rounded(number: Any, digits: int | None = None) -> Any:
    """The number, rounded to a whole one or to that many digits. A half goes to the even neighbour."""
    return round(number, digits if digits is None else clamp(digits, -_MOST_DIGITS, _MOST_DIGITS))


@stands_for(math.floor)
def floor(number: float) -> int:
    """The number, rounded down."""
    return math.floor(number)


@stands_for(math.ceil)
def ceil(number: float) -> int:
    """The number, rounded up."""
    return math.ceil(number)


@stands_for(math.sqrt)
def sqrt(number: float) -> float:
    """The square root."""
    return math.sqrt(number)


def clamp(number: Any, low: Any, high: Any) -> Any:
    """The number, kept between `low` and `high`."""
    return max(low, min(number, high))


def vector(place: Any) -> Position:
    """A list as a position, for arithmetic: `vector(home) + [1, 0]`. Between two plain lists, `+` joins them."""
    return position_of(place)


def has_tag(thing: Any, tag: str) -> bool:
    """Whether an actor or a target has the tag, or one under it; or whether a tag itself matches. False for null."""
    if isinstance(thing, HasProperties) and type(tag) is str:
        return fold(tag) in queries_of(thing.tags)  # type: ignore[attr-defined]
    return matches(thing, tag) if thing is None or isinstance(thing, str) else tag in thing.tags


def has_property(thing: Any, name: str) -> bool:
    """Whether an actor or a target has that property. False for null."""
    return not name.startswith("_") and isinstance(thing, HasProperties) and hasattr(thing, name)


def actor(ctx: BaseContext, id: Any) -> Actor | None:
    """The actor with that id, or null if there is none."""
    return runtime_of(ctx).roster.by_id.get(normal(str(id)))


@asks_the_unit(0, among=2)
def in_state(ctx: BaseContext, who: Any, name: Any = ...) -> bool:
    """Whether a state of that name or path is active in any of an actor's running state trees. False for null.

    Args:
        who: An actor, an id or a target. Left out, it is this actor; or the unit, in a command's rules and in filters.
    """
    subject, state = (ctx.actor, who) if name is ... else (who, name)
    if not isinstance(state, str):
        raise Error("a state's name comes last, as in in_state(foe, 'Flee')")
    subject = subject.actor if isinstance(subject, Target) else subject
    is_named = not isinstance(subject, Actor) and is_id(subject)
    return runtime_of(ctx).is_in_state(actor(ctx, subject) if is_named else subject, normal(state))


def random(ctx: BaseContext, low: float | None = None, high: float | None = None) -> float:
    """A random number: from 0 to 1, from 0 to one argument, or between two."""
    if low is None:
        return ctx.random.random()
    return ctx.random.uniform(0, low) if high is None else ctx.random.uniform(low, high)


def pick(ctx: BaseContext, items: Any) -> Any:
    """A random item of a list, or null if it is empty."""
    options = list(items_of(items))
    return ctx.random.choice(options) if options else None


def total(items: Any) -> Any:
    """The sum of a list's numbers, or of its positions."""
    values = items_of(items)
    zero = Position(0, 0) if isinstance(next(iter(values), 0), Position) else 0
    return reduce(operator.add, values, zero)  # the rounding of Python's own `sum` differs between versions


def any_holds(items: Any) -> bool:
    """Whether any item of a list is true."""
    return any(items_of(items))


def all_hold(items: Any) -> bool:
    """Whether every item of a list is true. True for an empty one."""
    return all(items_of(items))


def whole(number: Any) -> int:
    """The number without its fraction."""
    return int(number)


def exp(number: float) -> float:
    """The number e to that power."""
    return math.exp(number)


def lerp(a: Any, b: Any, t: float) -> Any:
    """The number or the position that is the share `t` of the way from `a` to `b`."""
    if isinstance(a, Real):
        return a + multiply(b - a, t)
    return position_of(a) + (position_of(b) - position_of(a)) * t


def text(*values: Any) -> str:
    """The values joined as text. An actor gives its id, and a list its first eight items."""
    return "".join(bounded([_as_text(value) for value in values]))


def _as_text(value: Any) -> str:
    plain = frozen(value)
    if isinstance(plain, float):
        return f"{plain:.15g}"  # so that 0.1 + 0.2 is 0.3, and 3.0 is 3
    return plain if isinstance(plain, str) else spelled(plain)


def chebyshev(a: Any, b: Any) -> float:
    """The number of steps between two places on a grid, if a step may be diagonal."""
    (x, y, z), (to_x, to_y, to_z) = coordinates(a), coordinates(b)
    return max(abs(x - to_x), abs(y - to_y), abs(z - to_z))


def manhattan(a: Any, b: Any) -> float:
    """The number of steps between two places on a grid, if no step is diagonal."""
    (x, y, z), (to_x, to_y, to_z) = coordinates(a), coordinates(b)
    return abs(x - to_x) + abs(y - to_y) + abs(z - to_z)
