"""Actors: the things in a world."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from numbers import Integral
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Never, Protocol, TypeGuard, TypeVar, cast

from treeai._core.actors.brain import Brain
from treeai._core.actors.geometry import ORIGIN, Position
from treeai._core.actors.order import Order
from treeai._core.actors.tags import NO_TAGS, Tags
from treeai._core.diagnostics.errors import HasProperties
from treeai._core.diagnostics.names import normal

# treeai's own mypy settings make this true, so that a misspelled name in the package does not pass for a property.
STRICT_ATTRIBUTES = False

SIDES = ("left", "right")
WRITABLE_ATTRIBUTES = frozenset({"position", "tags", "team", "squad", "side"})
SENSED_ATTRIBUTES = ("senses", "contacts")
HIDDEN_ATTRIBUTES = frozenset({"body", "brain", "components", "properties"})  # from expressions
BUILT_IN_ATTRIBUTES = (
    WRITABLE_ATTRIBUTES | HIDDEN_ATTRIBUTES | {"id", "unit", "order", "removed", "actor", "source_tag"}
)

Got_co = TypeVar("Got_co", covariant=True)
Given_contra = TypeVar("Given_contra", contravariant=True)


class Attribute(Protocol[Got_co, Given_contra]):
    """Types a property that returns one type and can be assigned another."""

    def __get__(self, instance: Any, owner: Any = None) -> Got_co: ...
    def __set__(self, instance: Any, value: Given_contra) -> None: ...


def attribute(path: str, write: Callable[[Any, Any], None] | None, doc: str) -> Attribute[Any, Any]:
    """A property that is read without a call into Python."""
    return cast("Attribute[Any, Any]", property(attrgetter(path), write, doc=doc))


class Perception(Protocol):
    """The sense system, which `actor.senses` and `actor.contacts` ask."""

    def gives_attributes(self, actor: Actor) -> bool: ...
    def senses_of(self, actor: Actor) -> str | None: ...
    def contacts_of(self, actor: Actor) -> list[Any]: ...
    def swap(self, actor: Actor, name: str | None) -> None: ...


class Pacing(Protocol):
    """The brain system, which `actor.tick_interval` asks."""

    def interval_of(self, actor: Actor) -> float: ...
    def set_interval(self, actor: Actor, seconds: float) -> None: ...


class Registrar(Protocol):
    """An index of actors, which must be told when they change."""

    serials: dict[Actor, int]
    perception: Perception
    pacing: Pacing
    change_unit_type: Callable[[Actor, str | None], None]
    replace_brain: Callable[[Actor, Brain | str | None], None]

    def move(self, actor: Actor) -> None: ...
    def change_body(self, actor: Actor) -> None: ...
    def follow_body(self, actor: Actor, label: Any) -> None: ...
    def regroup(self, actor: Actor, grouping: str, name: str | None) -> None: ...
    def retag(self, actor: Actor, tags: Tags) -> None: ...


class Commandable(Protocol):
    """The order system keeps one of these for each unit. `actor.unit` and `actor.order` read it."""

    type_name: str
    current: Order | None


def is_sensed(actor: Actor, name: str) -> bool:
    """Whether a name is an attribute that the senses give. Where a project has none, it is free for a property."""
    return name in SENSED_ATTRIBUTES and actor._registrar.perception.gives_attributes(actor)


def _sensed(name: str, read: Callable[[Perception, Actor], Any], doc: str) -> Attribute[Any, Any]:
    def get(actor: Actor) -> Any:
        if is_sensed(actor, name):
            return read(actor._registrar.perception, actor)
        if name in vars(actor) and getattr(type(actor), "_is_entity", True):  # or else the value is on its body
            return vars(actor)[name]
        raise AttributeError(f"'{actor}' has no '{name}', since no senses are loaded", name=name, obj=actor)

    def put(actor: Actor, value: Any) -> None:
        if not is_sensed(actor, name):
            vars(actor)[name] = value
        elif name == "senses":
            actor._registrar.perception.swap(actor, value)
        else:
            raise AttributeError("an actor's 'contacts' come from its senses, and cannot be set")

    return cast("Attribute[Any, Any]", property(get, put, doc=doc))


def is_paced(actor: Actor, name: str) -> bool:
    """Whether a name is the built-in `tick_interval`. An actor that was spawned with its own keeps that property."""
    if name != "tick_interval" or name in vars(actor) or hasattr(actor.body, name):
        return False
    return actor.removed or actor in actor._registrar.serials


def _tick_interval(actor: Actor) -> Any:
    if is_paced(actor, "tick_interval"):
        return actor._registrar.pacing.interval_of(actor)
    if "tick_interval" in vars(actor) and getattr(type(actor), "_is_entity", True):  # or else it is on its body
        return vars(actor)["tick_interval"]
    raise AttributeError(f"'{actor}' has no 'tick_interval' yet", name="tick_interval", obj=actor)


def _set_tick_interval(actor: Actor, seconds: float) -> None:
    if is_paced(actor, "tick_interval"):
        actor._registrar.pacing.set_interval(actor, seconds)
    else:
        vars(actor)["tick_interval"] = seconds


def check_property_name(name: str) -> None:
    if name in BUILT_IN_ATTRIBUTES:
        raise ValueError(f"'{name}' is a built-in attribute of every actor, so it cannot be a property")
    if name.startswith("_"):
        raise ValueError(f"a property's name cannot start with '_', as '{name}' does")


def member_text(label: str, value: Any) -> Any:
    """The text that an enum's member stands for as a team, a squad, a side or a tag. Any other value is left alone."""
    if not isinstance(value, Enum):
        return value
    if isinstance(value, str):
        return value.value
    return value.name.lower() if label == "side" else value.name


def group_name(grouping: str, name: str | Enum | None) -> str | None:
    """The name of a team, a squad or a side, as text."""
    if isinstance(name, Enum) and not isinstance(name, str):
        name = member_text(grouping, name)
    if name is not None and not isinstance(name, str):
        raise TypeError(f"a {grouping}'s name is text or an enum, not {name!r}")
    name = name and normal(name)
    if grouping == "side" and name not in (None, *SIDES):
        raise ValueError(f"a side is 'left' or 'right', not {name!r}")
    if grouping == "team" and name in ("same", "other"):
        raise ValueError(f"a team cannot be named '{name}': sources use that word to compare teams")
    return name


def is_id(value: object) -> TypeGuard[str | int]:
    """Whether a value is of a type that an actor's id may have."""
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def actor_id(id: object) -> str:
    """Turn an id into normalized text, so that ids compare equal however they were given."""
    if isinstance(id, str):
        return normal(id)
    if is_id(id):
        return str(int(id))
    raise TypeError(f"an actor's id is text or a whole number, not {id!r}")


class Actor(HasProperties):
    """An actor is anything in a world: a guard, a squad's banner, a rock. `World.spawn` makes one.

    >>> npc.health = 40  # any other attribute is a property, which YAML reads as `self.health`
    >>> npc.properties
    {'health': 40}

    Attributes:
        id: Its id, as text.
        removed: Whether it has left the world. A removed actor keeps its last values.
        body: The game's own object, as given to `World.spawn`, or None. Expressions cannot name it.
        components: Other objects of the game's, as given to `World.spawn`. Expressions cannot name them.
    """

    # Properties alone live in __dict__, which makes them as quick to read as any attribute.
    __slots__ = (
        "__dict__",
        "__weakref__",
        "_brain",
        "_commands",
        "_position",
        "_registrar",
        "_side",
        "_squad",
        "_tags",
        "_team",
        "body",
        "components",
        "id",
        "removed",
    )

    def __init__(self, id: str, registrar: Registrar, body: Any = None, commands: Commandable | None = None) -> None:
        self.id = id
        self.body = body
        self._brain: Brain | None = None
        self.components: tuple[object, ...] = ()
        self.removed = False
        self._registrar = registrar
        self._commands = commands
        self._position = ORIGIN
        self._tags = NO_TAGS
        self._team: str | None = None
        self._squad: str | None = None
        self._side: str | None = None

    def _move(self, position: Iterable[float]) -> None:
        self._position = position if type(position) is Position else Position(position)
        self._registrar.move(self)

    def _retag(self, tags: Iterable[str]) -> None:
        tags = tags if isinstance(tags, Tags) else Tags(tags)
        self._registrar.retag(self, tags)
        self._tags = tags

    def _replace_brain(self, brain: Brain | str | None) -> None:
        self._registrar.replace_brain(self, brain)

    def _join(self, grouping: str, name: Any) -> None:
        name = group_name(grouping, name)
        self._registrar.regroup(self, grouping, name)
        object.__setattr__(self, f"_{grouping}", name)

    _raw_position = property(attrgetter("_position"))  # unchecked, and for a body without a call into Python
    position: Attribute[Position, Iterable[float]] = attribute(
        "_position", _move, "Where it is. Assign any two or three numbers."
    )
    brain: Attribute[Brain | None, Brain | str | None] = attribute(
        "_brain", _replace_brain, "The tree that it runs, or None. Assign a tree's name to start that in the next tick."
    )
    tags: Attribute[Tags, Iterable[str]] = attribute("_tags", _retag, "Its tags. Change them with `|=` and `-=`.")
    team: Attribute[str | None, str | Enum | None] = attribute(
        "_team", lambda self, name: self._join("team", name), "Its team, or None."
    )
    squad: Attribute[str | None, str | Enum | None] = attribute(
        "_squad", lambda self, name: self._join("squad", name), "Its squad, or None."
    )
    side: Attribute[str | None, str | Enum | None] = attribute(
        "_side", lambda self, name: self._join("side", name), "Its side in the lanes: left, right or None."
    )
    tick_interval = cast(
        "Attribute[float, float]",
        property(_tick_interval, _set_tick_interval, doc="How often its brain thinks, in seconds. 0 is every tick."),
    )
    senses: Attribute[str | None, str | None] = _sensed(
        "senses",
        lambda perception, actor: perception.senses_of(actor),
        "The name of its senses, or None. Assign another to swap them: it keeps its contacts.",
    )
    contacts: Attribute[list[Any], Never] = _sensed(
        "contacts",
        lambda perception, actor: perception.contacts_of(actor),
        "A `Contact` for each actor that it knows of, starting with the one that it is most aware of.",
    )

    @property
    def properties(self) -> dict[str, Any]:
        """A copy of the actor's properties. With a body, these are the bound ones and those that treeai has written."""
        return dict(vars(self))

    @property
    def unit(self) -> str | None:
        """The name of the actor's unit type. Assign another to change it, as a reload of the type would."""
        commands = self._commands
        return None if commands is None else commands.type_name

    @unit.setter
    def unit(self, name: str | None) -> None:
        self._registrar.change_unit_type(self, name)

    @property
    def order(self) -> Order | None:
        """The order that the actor is carrying out, or None."""
        commands = self._commands
        return None if commands is None else commands.current

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<Actor {self.id}>"

    if TYPE_CHECKING and not STRICT_ATTRIBUTES:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def attach_brain(actor: Actor, brain: Brain | None) -> None:
    """Set `actor.brain`. Only the brain system calls this."""
    actor._brain = brain


def attach_commands(actor: Actor, commands: Commandable | None) -> None:
    """Set what `actor.unit` and `actor.order` read. Only the order system calls this."""
    actor._commands = commands
