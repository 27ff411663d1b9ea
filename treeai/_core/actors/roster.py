"""A world's actors, indexed by id, body, group and tag, so that a look-up does not grow with the world."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from treeai._core.actors.actor import Actor, Commandable, Pacing, Perception, actor_id
from treeai._core.actors.binding import Binding, accesses_of
from treeai._core.actors.bodies import body_key, bound_labels, embodied_class, is_entity, keep_last_values
from treeai._core.actors.brain import Brain
from treeai._core.actors.labels import LABELS, BoundGroup, has_label
from treeai._core.actors.spatial import SpatialIndex
from treeai._core.actors.tags import NO_TAGS, Tags
from treeai._core.actors.target import Target
from treeai._core.diagnostics.names import unknown
from treeai._core.diagnostics.warning_codes import Code

_MOST_TAGS = 256  # that are indexed at once, since each change of tags is checked against them all
_GROUPINGS = ("team", "squad", "side")


class Roster:
    """The actors in a world.

    Attributes:
        serials: Each actor's number, in spawn order.
        spawned: How many there have ever been.
        side_changed: Those whose side has changed since a system last looked.
        binding: That of the bodies which are given no other.
        replace_brain: What an assignment to `actor.brain` calls. The brain system sets it.
        change_unit_type: What an assignment to `actor.unit` calls.
        pacing: What `actor.tick_interval` asks. The brain system sets it.
        perception: What `actor.senses` and `actor.contacts` ask. The sense system sets it.
    """

    perception: Perception
    pacing: Pacing
    change_unit_type: Callable[[Actor, str | None], None]
    replace_brain: Callable[[Actor, Brain | str | None], None]

    def __init__(self, space: SpatialIndex, warn: Callable[[Code, str, Actor], None], turn_based: bool) -> None:
        self.binding: Binding | None = None
        self.by_id: dict[str, Actor] = {}
        self.serials: dict[Actor, int] = {}
        self.spawned = 0
        self.side_changed: dict[Actor, None] = {}
        self._space = space
        self._warn = warn
        self._is_turn_based = turn_based
        self._behind: set[str] = set()  # the names of the labels that are still to be read off the bodies
        self._classes: WeakKeyDictionary[Binding, dict[Hashable, type[Actor]]] = WeakKeyDictionary()
        self._unbound = Binding()
        self._followed: dict[BoundGroup, int] = {}  # the bound labels, with how many actors have each
        self._by_body: dict[Hashable, Actor] = {}
        self._groups: dict[str, dict[Any, dict[Actor, None]]] = {grouping: {} for grouping in _GROUPINGS}
        self._tagged: dict[str, dict[Actor, None]] = {}  # by the tags that have been asked for

    def new_actor(
        self, id: str, body: object, commands: Commandable | None, binding: Binding | None, labels: Mapping[str, Any]
    ) -> Actor:
        """An actor for this world, which is not in it until it is added."""
        actor = Actor(id, self, body, commands)
        if body is None:
            return actor
        binding = binding or self.binding or self._unbound
        bound = accesses_of(binding)
        for_entity = is_entity(body)
        own: tuple[str, ...] = ()
        for name in () if for_entity else LABELS:
            if name not in bound and has_label(body, name, labels.get(name)):
                own += (name,)
        classes = self._classes.get(binding) or self._classes.setdefault(binding, {})
        if (kind := (for_entity, own)) not in classes:
            classes[kind] = embodied_class(Target, bound, own, for_entity, self._is_turn_based)
        actor.__class__ = classes[kind]  # only now, since that class makes each assignment a call
        return actor

    def has_own_binding(self, actor: Actor) -> bool:
        """Whether an actor's body is read in another way than those that are given no binding."""
        return (
            actor.body is not None and type(actor) not in self._classes.get(self.binding or self._unbound, {}).values()
        )

    def add(self, actor: Actor) -> None:
        self.serials[actor] = self.spawned
        self.by_id[actor.id] = actor
        self._space.add(actor, self.spawned)
        self.spawned += 1
        for grouping in _GROUPINGS:
            if (name := getattr(actor, grouping)) is not None:
                self._groups[grouping].setdefault(name, {})[actor] = None
        self.retag(actor, actor.tags)
        if actor.body is not None:
            self._by_body[body_key(actor.body)] = actor
        for label in bound_labels(actor):
            label.add(actor)
            self._followed[label] = self._followed.get(label, 0) + 1

    def remove(self, actor: Actor) -> None:
        if actor not in self.serials:
            return
        for grouping in _GROUPINGS:
            self.regroup(actor, grouping, None)
        self.retag(actor, NO_TAGS)
        self._space.remove(actor)
        self._by_body.pop(body_key(actor.body), None)
        for label in bound_labels(actor):
            label.remove(actor)
            if others := self._followed.pop(label, 1) - 1:
                self._followed[label] = others
        keep_last_values(actor)
        self.side_changed.pop(actor, None)
        self.by_id.pop(actor.id, None)
        del self.serials[actor]
        if not self.by_id:
            tables: list[dict[Any, Any]] = [self.by_id, self.serials, self._by_body, self._tagged]
            for table in (*tables, *self._groups.values()):
                table.clear()  # a dictionary keeps its size until it is cleared

    def find(self, actor: Actor | str | int) -> Actor:
        """The actor itself, or the one with that id."""
        if isinstance(actor, Actor):
            return actor
        found = self.by_id.get(actor_id(actor))
        if found is None:
            raise LookupError(unknown("actor", str(actor), self.by_id))
        return found

    def own(self, actor: Actor | str | int) -> Actor:
        """As `find`, but it refuses an actor of another world."""
        found = self.find(actor)
        if not found.removed and found not in self.serials:
            raise ValueError(f"'{found}' is in another world")
        return found

    @property
    def has_bodies(self) -> bool:
        return bool(self._by_body)

    def with_body(self, body: object) -> Actor | None:
        return self._by_body.get(body_key(body))

    def follow_bodies(self, lazily: bool = False) -> None:
        """Bring the bound teams, squads, sides and tags up to date. `lazily`, each waits until it is asked for."""
        self._behind = {label.name for label in self._followed} if lazily else set()
        for label in () if lazily else tuple(self._followed):
            label.refresh_all(self._warn)

    def _catch_up(self, name: str) -> None:
        self._behind.remove(name)
        for label in [label for label in self._followed if label.name == name]:
            label.refresh_all(self._warn)

    def change_body(self, actor: Actor) -> None:
        if actor in self.serials:
            self._space.remove(actor)
            self._space.add(actor, self.serials[actor])
            for label in bound_labels(actor):
                label.add(actor)

    def follow_body(self, actor: Actor, label: BoundGroup) -> None:
        if label.name in self._behind:
            label.refresh_changed(actor, self._warn)

    @property
    def teams(self) -> dict[str, dict[Actor, None]]:
        """The members of each team that has any."""
        if "team" in self._behind:
            self._catch_up("team")
        return self._groups["team"]

    def move(self, actor: Actor) -> None:
        self._space.move(actor)

    def regroup(self, actor: Actor, grouping: str, name: str | None) -> None:
        if actor not in self.serials:
            return
        groups = self._groups[grouping]
        old = getattr(actor, grouping)
        if grouping == "side" and name != actor.side:
            self.side_changed[actor] = None
        if actor in groups.get(old, ()):
            del groups[old][actor]
            if not groups[old]:
                del groups[old]
        if name is not None:
            groups.setdefault(name, {})[actor] = None

    def retag(self, actor: Actor, tags: Tags) -> None:
        for tag, holders in self._tagged.items() if actor in self.serials else ():
            if tag in tags:
                holders[actor] = None
            else:
                holders.pop(actor, None)

    def members(self, grouping: str, name: str | None) -> dict[Actor, None]:
        """The actors of a team, a squad or a side, in no particular order."""
        if grouping in self._behind:
            self._catch_up(grouping)
        return self._groups[grouping].get(name, {})

    def tagged(self, tag: str) -> dict[Actor, None]:
        """The actors that have a tag or one under it, in no particular order."""
        if "tags" in self._behind:
            self._catch_up("tags")
        if tag not in self._tagged:
            if len(self._tagged) >= _MOST_TAGS:
                self._tagged.clear()
            self._tagged[tag] = {actor: None for actor in self.serials if tag in actor.tags}
        return self._tagged[tag]

    def in_spawn_order(self, actors: Iterable[Actor]) -> list[Actor]:
        return sorted(actors, key=self.serials.__getitem__)
