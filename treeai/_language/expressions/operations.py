"""The guarded operations that expressions run on: nothing huge, and no way out into Python."""

import io
import types
from collections.abc import Collection, Mapping
from typing import Any

from treeai._core.actors import HIDDEN_ATTRIBUTES, Position
from treeai._core.diagnostics import Error, HasProperties, closest, unknown
from treeai._core.runtime import Event
from treeai._core.set_order import in_order

_MOST_ITEMS = 100_000
_MOST_BITS = 4096
_SEQUENCES = (str, bytes, list, tuple)
_SCALARS = frozenset({int, float, bool, str})
_MACHINERY = (
    type,
    io.IOBase,
    types.ModuleType,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodType,
    types.CodeType,
    types.FrameType,
    types.TracebackType,
    types.GeneratorType,
    types.CoroutineType,
    types.AsyncGeneratorType,
)


class Refused(Error):
    """An expression tried what expressions may not."""


def _too_large() -> Refused:
    return Refused("the result would be too large")


def _too_many() -> Refused:
    return Refused(f"the result would be too large: the limit is {_MOST_ITEMS:,} items")


def size_of(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value) + 1
    size = 0
    waiting = [value]
    while waiting and size <= _MOST_ITEMS:
        part = waiting.pop()
        size += len(part) + 1 if isinstance(part, str) else 1
        if isinstance(part, list | tuple | dict):
            waiting.extend(part.values() if isinstance(part, dict) else part)
        elif type(part) is Event:
            waiting.append(part.payload)
    return size


def bounded(value: Any) -> Any:
    """Refuse a value with too many items. Nesting `[x, x]` in each tick is cheap, but printing the result is not."""
    if size_of(value) > _MOST_ITEMS:
        raise _too_many()
    return value


def items_of(value: Any) -> Collection[Any]:
    """A list's items, a mapping's keys, or a set's items in a fixed order. A generator would be used up."""
    if type(value) is list:
        return value
    if isinstance(value, str | bytes) or not isinstance(value, Collection):
        given = repr(value)[:40] if isinstance(value, str | int | float) else f"a value of type {type(value).__name__}"
        raise Refused(f"expected a list, not {'null' if value is None else given}")
    return in_order(value)


def add(a: Any, b: Any) -> Any:
    return bounded(a + b) if type(a) in _SEQUENCES else a + b


def multiply(a: Any, b: Any) -> Any:
    if type(a) is float or type(b) is float:
        return a * b
    if isinstance(a, int) and isinstance(b, int):
        if a.bit_length() + b.bit_length() > _MOST_BITS:
            raise _too_large()
    elif type(a) in _SEQUENCES or type(b) in _SEQUENCES:
        sequence, times = (a, b) if type(a) in _SEQUENCES else (b, a)
        if hasattr(times, "__index__") and (size_of(sequence) - 1) * int(times) > _MOST_ITEMS:
            raise _too_many()
    return a * b


def modulo(a: Any, b: Any) -> Any:
    if isinstance(a, str | bytes):
        raise Refused("'%' is for numbers, not text")
    return a % b


def power(a: Any, b: Any) -> Any:
    if type(b) is int and b == 2 and isinstance(a, int | float):
        return multiply(a, a)  # as NumPy does it
    if isinstance(a, int) and isinstance(b, int) and abs(a) > 1 and a.bit_length() * b > _MOST_BITS:
        raise _too_large()
    try:
        result = a**b
    except OverflowError:
        raise _too_large() from None
    if isinstance(result, complex):
        raise Refused("a negative number has no fractional power")
    return result


def attribute(thing: Any, name: str) -> Any:
    if isinstance(thing, HasProperties) and name not in HIDDEN_ATTRIBUTES:
        value = getattr(thing, name)
        return value if type(value) in _SCALARS or type(value) is Position else data(value)
    if type(thing) is Position and name in Position._visible:
        return getattr(thing, name)
    if isinstance(thing, Mapping):
        if name not in thing:
            raise Refused(unknown("key", name, map(str, thing)))
        return data(thing[name])
    if type(thing) is list and name in ("x", "y", "z"):  # as a blackboard's `home: [0, 0]` is
        thing = Position(thing)
    kind = type(thing)
    if kind.__module__.startswith("treeai."):
        visible = name in getattr(kind, "_visible", ())
    else:
        visible = not isinstance(thing, _MACHINERY)
    if not visible:
        meant = closest(name, getattr(kind, "_visible", ()))
        advice = f". Did you mean '{meant}'?" if meant else ""
        raise Refused(f"an expression cannot read '{name}' of a {kind.__name__}{advice}")
    return data(getattr(thing, name))


def data(value: Any) -> Any:
    if isinstance(value, _MACHINERY):
        raise Refused(f"an expression can read data, not a {type(value).__name__}")
    return value
