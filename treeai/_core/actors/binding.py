"""Bindings: where a game's objects keep what treeai reads and writes."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from numbers import Integral
from operator import attrgetter
from typing import Any, NamedTuple

from treeai._core.actors.actor import BUILT_IN_ATTRIBUTES, WRITABLE_ATTRIBUTES
from treeai._core.diagnostics.names import normal

Getter = Callable[[Any], Any]
Setter = Callable[[Any, Any], object]


class Access(NamedTuple):
    """How one name is read off a body and written to it. `paths` are the attribute paths that `get` reads, if any."""

    get: Getter
    set: Setter
    paths: tuple[str, ...] = ()

    def for_actors(self, name: str) -> Getter:
        """A getter that is given the actor, and not its body."""
        if self.paths:
            return attrgetter(*(f"body.{path}" for path in self.paths))
        get = self.get

        def read(actor: Any) -> Any:
            try:
                return get(actor.body)
            except LookupError as error:  # as an ECS says that an entity lacks a component
                raise AttributeError(f"its binding found nothing: {error!r}", name=name, obj=actor) from error

        return read

    def for_targets(self, attribute: str) -> Getter:
        """A getter that is given a target, whose actor has the value as that attribute."""
        if self.paths:
            return attrgetter(*(f"actor.body.{path}" for path in self.paths))
        return (
            (lambda target: getattr(target.actor, attribute)) if "." in attribute else attrgetter(f"actor.{attribute}")
        )


class Binding:
    """Maps treeai's names to a game's own: `treeai.Binding(position="transform.pos", health="hp")`.

    Each value is an attribute path, or a getter and a setter that are given the body, or a getter alone. A position may
    also be a path for each coordinate. Names that are left out are the body's own attributes.

    So `position=("x", "y")` reads two attributes, and `speed=(get_speed, set_speed)` calls `get_speed(body)` and
    `set_speed(body, value)`. A getter alone is read-only.
    """

    def __init__(self, /, **names: str | Getter | tuple[Getter, Setter | None] | tuple[str, ...]) -> None:
        self._given = names
        self._accesses = {normal(name): _access(name, where) for name, where in names.items()}

    def __repr__(self) -> str:
        return f"Binding({', '.join(f'{name}={where!r}' for name, where in self._given.items())})"


accesses_of: Callable[[Binding], dict[str, Access]] = attrgetter("_accesses")


def check_binding(binding: object) -> None:
    if binding is not None and not isinstance(binding, Binding):
        raise TypeError(f"binding is a treeai.Binding, not {binding!r}")


def own_attribute(name: str) -> Access:
    """Read and write a name that has no binding as the body's attribute of that name."""
    if "." in name:  # which attrgetter would take for a path
        return Access(lambda body: getattr(body, name), lambda body, value: setattr(body, name, value))
    return _path(name)


def _access(name: str, where: Any) -> Access:
    if name.startswith("_") or name in BUILT_IN_ATTRIBUTES - WRITABLE_ATTRIBUTES:
        raise ValueError(f"'{name}' cannot be bound. Bind position, team, squad, side, tags or a property")
    match where:
        case str():
            return _path(where)
        case [str(), str()] | [str(), str(), str()] if name == "position":
            return _coordinates(where)
        case [get, set] if callable(get) and callable(set):
            return Access(get, set)
        case [get, None] | get if callable(get):
            return Access(get, _refusal(name))
    raise TypeError(f"the binding of '{name}' is an attribute path, or a getter and a setter, not {where!r}")


def _path(path: str) -> Access:
    owner, _, last = path.rpartition(".")
    if not all(part.strip() for part in path.split(".")):
        raise ValueError(f"an attribute path is like 'transform.pos', not {path!r}")
    if not owner:
        return Access(attrgetter(path), lambda body, value: setattr(body, last, value), (path,))
    owner_of = attrgetter(owner)
    return Access(attrgetter(path), lambda body, value: setattr(owner_of(body), last, value), (path,))


def _coordinates(paths: Iterable[str]) -> Access:
    axes = [_path(path) for path in paths]

    def move(body: Any, position: Iterable[float]) -> None:
        for axis, coordinate in zip(axes, position, strict=False):
            axis.set(body, coordinate)

    return Access(attrgetter(*paths), move, tuple(paths))


def _refusal(name: str) -> Setter:
    def refuse(body: Any, value: Any) -> None:
        raise AttributeError(f"the binding of '{name}' has no setter")

    return refuse


def as_vector_like(old: Any, position: tuple[float, ...]) -> Any:
    """Convert a position to the type of the vector that it replaces, so that a game's `Vector2` stays one.

    Whole numbers stay whole where all the old ones were, as on a grid.
    """
    if not hasattr(old, "__len__") or len(old) != len(position):
        return position
    if (
        type(next(iter(old))) is not float
        and all(isinstance(part, Integral) for part in old)
        and not any(part % 1 for part in position)
    ):
        position = tuple(map(int, position))
    if hasattr(old, "_make"):  # a named tuple
        return type(old)(*position)
    if not hasattr(old, "__setitem__"):
        return position
    vector = copy.copy(old)
    if hasattr(vector, "astype") and vector.dtype.kind in "iu" and any(part % 1 for part in position):
        vector = vector.astype(float)  # an array of integers would drop the step
    for axis, coordinate in enumerate(position):
        vector[axis] = coordinate
    return vector
