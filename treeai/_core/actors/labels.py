"""Teams, squads, sides and tags that are bound, and so follow the bodies."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum, Flag
from numbers import Integral
from typing import Any

from treeai._core.actors.actor import Actor, group_name, member_text
from treeai._core.actors.binding import Access
from treeai._core.actors.tags import Tags
from treeai._core.diagnostics.errors import describe
from treeai._core.diagnostics.warning_codes import Code
from treeai._core.set_order import in_order

LABELS = ("team", "squad", "side", "tags")
_UNREADABLE = object()


def set_label(actor: Actor, name: str, value: Any) -> None:
    """Set a label on the actor alone, even if it is bound."""
    vars(Actor)[name].fset(actor, value)


def has_label(body: object, name: str, given: Any) -> bool:
    """Whether a body's own attribute of that name is its team, squad, side or tags, and so needs no binding.

    It is not if it cannot be one, or if the actor is `given` another: then it must mean something else to the game.
    """
    try:
        if (value := getattr(body, name, _UNREADABLE)) is _UNREADABLE:
            return False
        if name == "tags":
            Tags([member_text(name, tag) for tag in _listed(value)])
            return isinstance(value, list | tuple | set | frozenset | Flag | Tags)
        own = group_name(name, _as_name(value))
        return None in (own, given) or own == group_name(name, _as_name(given))
    except Exception:
        return False


class BoundGroup:
    """The team, squad or side of all the actors with one binding.

    The indexes must hear of a change and a body cannot tell them, so each tick compares all with what it last saw.
    """

    def __init__(self, name: str, access: Access, is_declared: bool) -> None:
        self.name = name
        self.is_declared = is_declared  # whether a binding names it, or it was only found on the body
        self._sample: Any = None  # a value that a body had, for its type
        self._access = access
        self._bodies: dict[Actor, Any] = {}  # since reading one off its actor takes as long as reading its label
        self._seen: dict[Actor, Any] = {}

    def add(self, actor: Actor) -> None:
        self._bodies[actor] = actor.body
        self._seen.setdefault(actor, self._read(actor))

    def remove(self, actor: Actor) -> None:
        self._seen.pop(actor, None)
        self._bodies.pop(actor, None)

    def refresh(self, actor: Actor) -> None:
        """Give an actor its body's label. Raises if that is not a valid one."""
        before = self._seen.get(actor)
        try:
            value = self._access.get(actor.body)
        except (AttributeError, LookupError) as error:
            problem = f"the binding finds no {self.name} on the body of '{actor}' ({describe(error)})"
            raise AttributeError(f"{problem}. For a body that has none, bind a getter that gives None") from error
        if actor in self._seen:
            self._seen[actor] = self._snapshot(value)
        set_label(actor, self.name, self._label(actor, value, before))

    def refresh_all(self, warn: Callable[[Code, str, Actor], None]) -> None:
        with suppress(Exception):
            if list(map(self._access.get, self._bodies.values())) == list(self._seen.values()):
                return
        for actor in tuple(self._seen):
            self.refresh_changed(actor, warn)

    def refresh_changed(self, actor: Actor, warn: Callable[[Code, str, Actor], None]) -> None:
        if actor in self._seen and (value := self._read(actor)) != self._seen[actor]:
            try:
                self.refresh(actor)
            except Exception as error:
                self._seen[actor] = value
                message = f"'{actor}' keeps its {self.name}, since its body's is invalid: {describe(error)}"
                warn(Code.INVALID_BODY, message, actor)

    def read(self, actor: Actor) -> Any:
        """An actor's label, in a world whose turns do not read those of all the bodies."""
        actor._registrar.follow_body(actor, self)
        return getattr(actor, f"_{self.name}")

    def write(self, actor: Actor, value: Any) -> None:
        """Assign to an actor's label, and so to its body's."""
        name = group_name(self.name, value)
        old = self._read(actor)
        self._sample = old = self._sample if old is None else old
        if isinstance(value, str) and isinstance(old, Enum):
            value = next((member for member in type(old) if member_text(self.name, member) == name), None)
            if value is None:
                raise ValueError(f"the {self.name} of '{actor}' is a {type(old).__name__}, which has no '{name}'")
        elif isinstance(value, str) and _is_number(old):
            if not value.lstrip("-").isdecimal():
                raise ValueError(f"the {self.name} of '{actor}' is a number on its body, so it cannot be '{name}'")
            value = int(value)
        self._access.set(actor.body, value)
        self.refresh(actor)

    def _label(self, actor: Actor, value: Any, before: Any) -> Any:
        return _as_name(value)

    def _snapshot(self, value: Any) -> Any:
        return value

    def _read(self, actor: Actor) -> Any:
        try:
            return self._snapshot(self._access.get(actor.body))
        except Exception:
            return _UNREADABLE


class BoundTags(BoundGroup):
    """Applies the changes in a body's tags to its actor, which so keeps the tags of its unit type too."""

    def write(self, actor: Actor, value: Iterable[str]) -> None:
        tags = Tags(value)
        old = self._access.get(actor.body)
        kept = [tag for tag in _listed(old) if member_text("tags", tag) in tuple(tags)]
        new = [*kept, *(tag for tag in tags if tag not in tuple(actor.tags))]
        if new != _listed(old):
            self._access.set(actor.body, _tags_like(old, new))
        set_label(actor, "tags", tags)
        self.refresh(actor)

    def _snapshot(self, value: Any) -> Any:
        return copy.copy(value)

    def _label(self, actor: Actor, value: Any, before: Any) -> list[str]:
        tags = [member_text("tags", tag) for tag in _listed(value)]
        gone = {member_text("tags", tag) for tag in _listed(before)}.difference(tags)
        return [*(tag for tag in actor.tags if tag not in gone), *tags]


def _as_name(value: Any) -> Any:
    return str(value) if _is_number(value) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool | Enum)


def _tags_like(old: Any, tags: list[Any]) -> Any:
    """Convert tags to the type that the body uses. A tag that the body's enum lacks is left out."""
    if isinstance(old, Flag):
        return type(old)(sum(member.value for member in type(old) if member in tags or member.name in tags))
    if kind := next((type(tag) for tag in _listed(old) if isinstance(tag, Enum)), None):
        members = {member_text("tags", member): member for member in kind}
        tags = [members.get(tag, tag) for tag in tags if isinstance(tag, Enum) or tag in members or tag in old]
    return type(old)(tags) if type(old) in (set, frozenset, tuple) else tags


def _listed(tags: Any) -> list[Any]:
    if isinstance(tags, str):
        return [tags]
    return list(in_order(tags)) if isinstance(tags, Iterable) else []
