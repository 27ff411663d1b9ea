"""Actors whose position and properties live on the game's own objects."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from inspect import getattr_static, ismemberdescriptor, isroutine
from numbers import Integral
from operator import attrgetter
from typing import Any, ClassVar

from treeai._core.actors.actor import BUILT_IN_ATTRIBUTES, Actor, is_paced, is_sensed
from treeai._core.actors.binding import Access, Getter, as_vector_like, own_attribute
from treeai._core.actors.geometry import Position
from treeai._core.actors.labels import LABELS, BoundGroup, BoundTags

_OWN_POSITION = attrgetter("_position")
_new_tuple = tuple.__new__
_SIMPLE = (bool, int, float, str, type(None))


def actor_target_members(position: str, raw_position: Getter) -> dict[str, Any]:
    """The members of a target class that reads its position and tags straight off its actor."""
    return {
        "__slots__": (),
        "position": property(attrgetter(f"actor.{position}")),
        "_raw_position": property(raw_position),
        "tags": property(attrgetter("actor.tags")),
    }


def is_entity(body: object) -> bool:
    """Whether a body is only a number or a name, as an ECS's entities are."""
    return not hasattr(body, "__dict__") and isinstance(body, (int, str, Integral))


def body_key(body: Any) -> Hashable:
    """What tells one body from another: an entity's value, or an object's identity."""
    return (body,) if is_entity(body) else id(body)


def _is_property(name: str) -> bool:
    return name not in BUILT_IN_ATTRIBUTES and not name.startswith("_")


class EmbodiedActor(Actor):
    """An actor with a body. Each world has a subclass for each binding, which learns the names that are read.

    Its own dictionary has only the names that were written to the body. An entity has no attributes, so there the
    dictionary keeps the values of the names that are not bound.
    """

    __slots__ = ()
    _target_classes: ClassVar[tuple[type[Any], type[Any]]]  # for any target, and for one that is only its actor
    _accesses: ClassVar[dict[str, Access]]
    _bound: ClassVar[tuple[str, ...]]  # the properties that the binding names
    _labels: ClassVar[tuple[BoundGroup, ...]]
    _is_entity: ClassVar[bool]
    _departed: ClassVar[
        dict[tuple[str, ...], type[Actor]]
    ]  # the classes of removed actors, by the names that they keep

    def _locate(self) -> Position:
        given = self._raw_position
        try:
            if len(given) == 2:  # as `Position` would, without the call
                x, y = given
                if (type(x) is not float or type(y) is not float) and type(given) is not str:
                    x, y = float(x), float(y)
                if x - x == y - y:  # which NaN and infinity are not
                    return _new_tuple(Position, (x, y))
        except (TypeError, ValueError, OverflowError):
            pass
        try:
            return Position(given)
        except ValueError as error:
            raise ValueError(f"the body of '{self}' is nowhere: {error}") from None

    def _move(self, position: Iterable[float]) -> None:
        vector = as_vector_like(getattr(self, "_raw_position", None), Position(position))
        self._accesses["position"].set(self.body, vector)
        self._registrar.move(self)

    position = property(_locate, _move)

    @property
    def properties(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in property_names(self) if hasattr(self, name)}

    @classmethod
    def _forward(cls, name: str, access: Access) -> None:
        """Add a property that reads this name off the body, for actors and their targets, so later reads are fast."""
        cls._accesses[name] = access
        setattr(cls, name, property(access.for_actors(name)))
        setattr(cls._target_classes[0], name, property(access.for_targets(name)))

    def _learn(self, name: str) -> Any:
        """The `__getattr__` of an actor whose body has attributes. Having one makes every read a little slower."""
        is_new = _is_property(name) and name not in self._accesses
        try:
            value = getattr(self.body, name) if is_new else object.__getattribute__(self, name)
        except AttributeError as error:
            if error.name == name:
                error.obj = self
            raise
        if is_new:
            self._forward(name, own_attribute(name))
        return value

    def _is_method(self, name: str) -> bool:
        member = None if name in self._bound else getattr(type(self.body), name, None)
        return callable(member) and isroutine(member)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dict__ and (access := self._accesses.get(name)):  # it has been written before
            access.set(self.body, value)
            return
        if not _is_property(name) or (self._is_entity and name not in self._accesses):
            object.__setattr__(self, name, value)
            if name == "body":
                self._registrar.change_body(self)
            return
        if name not in self._accesses:
            if is_sensed(self, name) or is_paced(self, name):
                object.__setattr__(self, name, value)
                return
            self._forward(name, own_attribute(name))
        if not callable(value) and self._is_method(name):
            raise AttributeError(f"'{name}' is a method of the body of '{self}', so it cannot be set. Use another name")
        try:
            self._accesses[name].set(self.body, value)
        except AttributeError as error:
            if name in self._bound or hasattr(self.body, name):
                raise
            advice = "Give it that attribute, or say where to keep it in a treeai.Binding"
            raise AttributeError(f"the body of '{self}' has no room for '{name}'. {advice}") from error
        vars(self)[name] = None


def embodied_class(
    target_base: type[Any],
    declared: Mapping[str, Access],
    own_labels: Iterable[str],
    for_entities: bool,
    for_turns: bool,
) -> type[EmbodiedActor]:
    """Make the actor class for one binding. `own_labels` are those that the body has itself, such as `team`."""
    bound = {**declared, **{name: own_attribute(name) for name in own_labels}}

    def read(target: Any, name: str) -> Any:
        if name != "position" and not _is_property(name):
            raise AttributeError(name)
        return getattr(target.actor, name)

    position = bound.get("position") or own_attribute("position")
    target_class = type("Target", (target_base,), {"__slots__": (), "__getattr__": read})
    actor_target_class = type(
        "Target", (target_class,), actor_target_members("position", position.for_targets("_raw_position"))
    )
    labels = [
        (BoundTags if name == "tags" else BoundGroup)(name, bound[name], name in declared)
        for name in LABELS
        if name in bound
    ]
    members = {
        "__slots__": (),
        "_target_classes": (target_class, actor_target_class),
        "_accesses": {"position": position},
        "_bound": tuple(filter(_is_property, bound)),
        "_labels": tuple(labels),
        "_is_entity": for_entities,
        "_departed": {},
        "_raw_position": property(position.for_actors("position")),
        **({} if for_entities else {"__getattr__": EmbodiedActor._learn}),
        **{
            label.name: property(label.read if for_turns else attrgetter(f"_{label.name}"), label.write)
            for label in labels
        },
    }
    cls: type[EmbodiedActor] = type("Actor", (EmbodiedActor,), members)
    for name in filter(_is_property, bound):
        cls._forward(name, bound[name])
    return cls


def keep_last_values(actor: Actor) -> None:
    """Have an actor that leaves keep what its binding's functions give, since the game may delete or reuse that."""
    if not isinstance(actor, EmbodiedActor):
        return
    values = {}
    for name in ("position", *actor._bound):
        if not actor._accesses[name].paths:
            with suppress(Exception):
                values[name] = getattr(actor, name)
    if values:
        names = tuple(values)
        if names not in actor._departed:
            actor._departed[names] = _departed_class(type(actor), names)
        actor._position = values.pop("position", actor._position)
        vars(actor).update(values)
        object.__setattr__(actor, "__class__", actor._departed[names])


def _departed_class(living: type[EmbodiedActor], kept: tuple[str, ...]) -> type[Actor]:
    """A class whose actors have some names themselves, as those without a body do."""

    def write(actor: Any, name: str, value: Any) -> None:
        (object.__setattr__ if name in kept else living.__setattr__)(actor, name, value)

    members = {"__slots__": (), "__setattr__": write, "_accesses": dict(living._accesses), **dict.fromkeys(kept)}
    if "position" in kept:
        members |= {name: vars(Actor)[name] for name in ("position", "_raw_position")}
    return type("Actor", (living,), members)


def target_class_of(actor: EmbodiedActor, follows: bool) -> type[Any]:
    return actor._target_classes[follows]


def _position_access(actor: Actor) -> Access:
    assert isinstance(actor, EmbodiedActor)
    return actor._accesses["position"]


def position_getter(actor: Actor) -> tuple[Getter, Any]:
    """A function that gives an actor's position, unchecked, and the argument for it."""
    return (_position_access(actor).get, actor.body) if isinstance(actor, EmbodiedActor) else (_OWN_POSITION, actor)


def is_position_bound(actor: Actor) -> bool:
    """Whether a binding says where a body's position is, in place of its `position`."""
    return _position_access(actor).paths != ("position",)


def property_names(actor: Actor) -> tuple[str, ...]:
    """List the actor's own properties, and those that its binding names."""
    return (*vars(actor), *getattr(actor, "_bound", ()))


def readable_names(actor: Actor) -> list[str]:
    """List `property_names`, the names already read off such bodies, and this body's other numbers and texts."""
    names = [*property_names(actor), *filter(_is_property, getattr(actor, "_accesses", ()))]
    if actor.body is not None and not is_entity(actor.body):
        for name in filter(_is_property, dir(actor.body)):
            stored = getattr_static(actor.body, name, ())  # no code of the game's is run for a name that nobody uses
            if type(getattr(actor.body, name, ()) if ismemberdescriptor(stored) else stored) in _SIMPLE:
                names.append(name)
    return list(dict.fromkeys(names))


def bound_labels(actor: Actor | type[Actor]) -> tuple[BoundGroup, ...]:
    return getattr(actor, "_labels", ())
