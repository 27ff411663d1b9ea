"""What an order is aimed at."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from treeai._core.actors.actor import STRICT_ATTRIBUTES, Actor
from treeai._core.actors.bodies import EmbodiedActor, actor_target_members, target_class_of
from treeai._core.actors.geometry import Position
from treeai._core.actors.tags import NO_TAGS, Tags
from treeai._core.diagnostics.errors import HasProperties


def _of_actor(name: str) -> property:
    return property(lambda target: getattr(target.actor, name, None), doc=f"The actor's {name}, or None.")


class Target(HasProperties):
    """A target is what an order aims at: an actor, a location, or both. `target.health` reads its actor's health.

    A location with a `key` is the same target for as long as its source gives that key, wherever it moves.

    Args:
        actor: The actor, or None for a bare location. It is an attribute too.
        position: The location. Without it, the target is wherever its actor is.
        source_tag: Tells filters and intent mappings where the target came from. It is an attribute too.
        tags: Tags that it has, beside its actor's.
        key: Any hashable value that names a moving location.
    """

    __slots__ = ("__dict__", "_given", "_key", "_tags", "actor", "source_tag")

    def __init__(
        self,
        actor: Actor | None = None,
        position: Iterable[float] | None = None,
        source_tag: str | None = None,
        tags: Iterable[str] = NO_TAGS,
        key: Hashable = None,
    ) -> None:
        if actor is None and position is None:
            raise ValueError("a target needs an actor or a position")
        if source_tag is not None and not isinstance(source_tag, str):
            raise TypeError(f"a source tag is text, not {source_tag!r}")
        if key is not None and not isinstance(key, Hashable):
            raise TypeError(f"a target's key must be hashable, such as a number, a text or a tuple, not {key!r}")
        self.actor = actor
        self._key = None if position is None else key
        self.source_tag = source_tag
        self._given = position if position is None or type(position) is Position else Position(position)
        self._tags = tags if tags is NO_TAGS else (tags if type(tags) is Tags else Tags(tags)) or NO_TAGS
        follows = position is None and self._tags is NO_TAGS
        if type(actor) is Actor:
            # Sharing the dictionary keeps properties live at no cost: scoring reads them a million times.
            self.__dict__ = actor.__dict__
            if follows:
                self.__class__ = _ActorTarget
        elif isinstance(actor, EmbodiedActor):
            self.__class__ = target_class_of(actor, follows)
        elif actor is not None:
            raise TypeError(f"a target's actor must be an Actor, not {actor!r}")

    @property
    def position(self) -> Position:
        """The position that was given, or else the actor's, now."""
        return self._given or self.actor.position  # type: ignore[union-attr]

    _raw_position = position

    @property
    def tags(self) -> Tags:
        """The target's own tags and its actor's."""
        if self.actor is None:
            return self._tags
        return self.actor.tags if self._tags is NO_TAGS else self.actor.tags | self._tags

    id = _of_actor("id")
    team = _of_actor("team")
    squad = _of_actor("squad")
    side = _of_actor("side")
    unit = _of_actor("unit")
    order = _of_actor("order")

    @property
    def removed(self) -> bool:
        """Whether the target's actor has left the world. It is false for a location."""
        return self.actor is not None and self.actor.removed

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Target):
            if self._key is not None or other._key is not None:
                return self is other
            return self.actor is other.actor and self._given == other._given
        if isinstance(other, Actor):
            return self.actor is other
        return self.actor is None and self._given == other

    def __hash__(self) -> int:
        return hash(self.actor or self._given) if self._key is None else id(self)

    def __str__(self) -> str:
        return str(self.actor or self._given)

    def __repr__(self) -> str:
        return f"<Target {self}>"

    if TYPE_CHECKING and not STRICT_ATTRIBUTES:

        def __getattr__(self, name: str) -> Any: ...


_ActorTarget = type("Target", (Target,), actor_target_members("_position", attrgetter("actor._position")))
_KeyedTarget = type("Target", (Target,), {"__slots__": (), "__hash__": object.__hash__})  # without a call into Python


def location(position: Position, source_tag: str | None, key: Hashable) -> Target:
    """`Target(None, position, source_tag, key=key)`, without checking those."""
    target: Target = object.__new__(Target if key is None else _KeyedTarget)
    target.actor = None
    target._given = position
    target.source_tag = source_tag
    target._tags = NO_TAGS
    target._key = key
    return target


def move(target: Target, position: Position, source_tag: str | None) -> None:
    """As `follow`, for a latest place that has no tags."""
    target._given = position
    target.source_tag = source_tag
    target._tags = NO_TAGS


class StandsForTarget:
    """A value that will do wherever an actor or a target is wanted, such as a contact."""

    __slots__ = ()

    def _as_target(self) -> Target:
        raise NotImplementedError


def as_target(thing: Any, source_tag: str | None = None) -> Target:
    """An actor, a position or a target, as a target. `source_tag` fills in where it has none."""
    if isinstance(thing, Actor):
        return Target(thing, None, source_tag)
    if not isinstance(thing, Target):
        if isinstance(thing, StandsForTarget):
            return as_target(thing._as_target(), source_tag)
        return Target(None, thing, source_tag)
    if source_tag is None or thing.source_tag is not None:
        return thing
    actor, position, _, tags = parts_of(thing)
    return Target(actor, position, source_tag, tags, key_of(thing))


def follow(target: Target, latest: Target) -> None:
    """Move a keyed target to its latest place. It changes in place, so every order that aims at it follows."""
    _, target._given, target.source_tag, target._tags = parts_of(latest)


# The arguments that would make a target again: its actor, the position that it was given, its source tag, its own tags.
parts_of: Callable[[Target], tuple[Actor | None, Position | None, str | None, Tags]] = attrgetter(
    "actor", "_given", "source_tag", "_tags"
)
# The position that a target was given, or None for one that follows its actor.
given_position: Callable[[Target], Position | None] = attrgetter("_given")
# A target's key, or None. It is no attribute, since `target.key` reads the property of an actor.
key_of: Callable[[Target], Hashable] = attrgetter("_key")
