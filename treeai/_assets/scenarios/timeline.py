"""A scenario's actors, and the timeline of what happens to them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from treeai._behavior.nodes.definitions import Tree
from treeai._core.actors import ORIGIN, SIDES, Actor, Position
from treeai._core.diagnostics import Code, closest, unknown
from treeai._language.expressions.scope import Scope, check_identifier
from treeai._language.schema.containers import Anything, MapOf, Maybe
from treeai._language.schema.fields import Checked
from treeai._language.schema.game_types import Aim, Assignments
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.scalars import Duration, Extent, Name, Tag
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Place
from treeai._language.yaml.items import Item
from treeai._systems.senses.definitions import Senses
from treeai._systems.senses.tasks import THIS_ACTOR
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.units import Properties, UnitType

Id = Annotated[str | None, Name()]
Data = Annotated[Mapping[str, Any], MapOf(Anything(computed=False), check_identifier)]


@Traits(noun="an actor")
@dataclass(frozen=True, kw_only=True)
class ActorSpec(Checked):
    """An actor to spawn.

    Attributes:
        id: Its name, unique among the actors in the world.
        position: Where it starts.
        brain: The behavior tree or state tree that it runs. By default, its unit type's.
        blackboard: Starting values for its brain's keys.
        tick_interval: How often its brain thinks. By default, every tick.
        unit: Its unit type, which lets it take orders.
        senses: What it sees and hears. By default, what its unit type does.
        tags: Its tags, which are added to its unit type's.
        team: Its team.
        squad: Its squad.
        side: Its side in the lanes.
        properties: Its properties, which override its unit type's.
    """

    id: Annotated[str, Name()]
    position: Position = ORIGIN
    brain: Ref[Tree] | None = None
    blackboard: Data = field(default_factory=dict)
    tick_interval: Duration = 0.0
    unit: Ref[UnitType] | None = None
    senses: Ref[Senses] | None = None
    tags: tuple[Tag, ...] = ()
    team: Annotated[str | None, Name("same", "other")] = None
    squad: Id = None
    side: Literal["left", "right"] | None = None
    properties: Properties = field(default_factory=dict)
    written: Item

    @property
    def tree(self) -> Tree | None:
        """The tree that it starts with, once the assets are linked."""
        brain = self.brain or (self.unit.asset.brain if self.unit and self.unit.asset else None)
        return brain.asset if brain else None

    def check(self, reader: Reader) -> None:
        brain = brain_named(self.written, reader)
        keys = _keys_of(reader.find("tree", brain) if brain else None)
        for key, entry in (self.written.value["blackboard"].value if self.blackboard else {}).items():
            if not brain:
                reader.error(entry.key_at, f"'{self.id}' has no brain, so it has no blackboard")
            elif keys is not None and key not in keys:
                reader.error(entry.key_at, unknown("blackboard key", key, keys))
        unit = self.unit and reader.find("unit", self.unit.name)
        power = self.properties.get("power", unit.properties.get("power") if unit else None)
        if self.side in SIDES and power is not None and not (isinstance(power, int | float) and power >= 0):
            at = (self.written.get("properties") or self.written).where("power")
            reader.error(at, f"power must be a number and cannot be negative, but that of '{self.id}' is {power!r}")


def _keys_of(tree: Tree | None) -> dict[str, Item] | None:
    return tree.declared if tree else None


def entry_items(scenario: Item) -> list[Item]:
    """The entries of a scenario's timeline and of its `explore.may`, as written."""
    explore = scenario.get("explore")
    return [*scenario.elements("timeline"), *(explore.elements("may") if explore else ())]


def actor_items(scenario: Item) -> list[Item]:
    """Every actor that a scenario spawns or may spawn, as written."""
    spawned = (entry.get("spawn") for entry in entry_items(scenario))
    return [*scenario.elements("actors"), *filter(None, spawned)]


def brain_named(actor: Item, reader: Reader) -> str:
    """The name of the tree that a scenario's actor starts with: its own or its unit type's. Empty if it has none."""
    brain = actor.get("brain")
    if (brain is None or brain.value is None) and (named := actor.get("unit")):
        unit = reader.find("unit", named.text.strip())
        brain = unit and unit.written.get("brain")
    return brain.text.strip() if brain and brain.value is not None else ""


def brains_by_actor(scenario: Reader) -> dict[str, list[str]]:
    """The names of the trees that each of a scenario's actors runs. An id may be spawned more than once."""
    brains: dict[str, list[str]] = {}
    for spec in actor_items(scenario.document):
        if id := spec.get("id"):
            brains.setdefault(id.text, []).extend(filter(None, [brain_named(spec, scenario)]))
    return brains


def refuse_nulls(written: Item, reader: Reader, but: str = "") -> bool:
    """Report a mapping's nulls, and say whether it had any. A null would silently do or check nothing."""
    nulls = {key: entry for key, entry in written.value.items() if entry.value is None and key != but}
    for key, entry in nulls.items():
        reader.error(entry.at, f"'{key}' cannot be null here")
    return bool(nulls)


class AboutAnActor(ValueType):
    """A record whose expressions see the brain of the actor that it names."""

    def __init__(self, cls: type) -> None:
        self.record = record_of(cls)
        self.label = self.record.label

    def read(self, item: Item, reader: Reader) -> Any:
        named = item.get("actor")
        with reader.within(self.scope(named, reader) if named else reader.scope):
            return self.record.read(item, reader)

    def scope(self, named: Item, reader: Reader) -> Scope:
        if "brains" not in reader.notes:
            reader.notes["brains"] = brains_by_actor(reader)
        known = reader.notes["brains"]
        keys: dict[str, Item | None] = {}
        # A task may spawn it, so an unknown id is not yet an error.
        if named.text not in known and (match := closest(named.text, known)):
            reader.warn(
                Code.UNKNOWN_ACTOR, named.at, f"this scenario has no actor '{named.text}'. Did you mean '{match}'?"
            )
        brains = tuple(known.get(named.text, ()))
        for brain in brains:
            declared = _keys_of(reader.find("tree", brain))
            if declared is None:
                keys = _words_in(reader)
                break
            keys |= declared
        return replace(reader.scope, keys=keys, names=frozenset({"self"}), brains=brains)

    def schema(self, writer: SchemaWriter) -> Schema:
        return self.record.schema(writer)


def _words_in(reader: Reader) -> dict[str, Item | None]:
    """Every word of the scenario as a key, for an actor whose brain is unknown. That is reported already."""
    if "words" not in reader.notes:
        reader.notes["words"] = dict.fromkeys(reader.document.words())
    words: dict[str, Item | None] = reader.notes["words"]
    return words


@Traits(noun="an order", keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class OrderSpec:
    """A direct order.

    Attributes:
        command: What to do.
        target: An actor's id or a position.
        variant: The number that the command reads as `variant`.
        locked: Whether nothing may replace the order.
        queue: Whether it waits for the unit's other orders.
        priority: Only an order of at least this priority replaces it. A plan's orders have 0.
        clear_queue: Whether the unit's queued orders are dropped, if it takes this one.
    """

    command: Ref[CommandDefinition]
    target: Annotated[Any, Maybe(Aim(computed=False))] = None
    variant: int = 0
    locked: bool = False
    queue: bool = False
    priority: float = 0
    clear_queue: bool = False


@Traits(noun="a noise", keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class NoiseSpec:
    """A noise.

    Attributes:
        loudness: It carries this many times a hearer's range.
        position: Where. By default, where the maker stands, or else the entry's actor.
        by: Who made it. By default, the entry's actor. With null, nobody becomes a contact.
        tag: What kind of noise it is.
    """

    loudness: Extent = 1.0
    position: Position | None = None
    by: Actor | None = THIS_ACTOR
    tag: Tag | None = None


@Traits(one_of=("spawn", "set", "move", "remove", "send", "order", "noise"))
@dataclass(frozen=True, kw_only=True)
class TimelineEntry(Checked):
    """Something that happens at a given time, before the brains tick.

    Attributes:
        at: The game time at which it happens.
        spawn: An actor to add.
        actor: The actor that the entry is about.
        set: Writes keys, as the `set` node would in that actor's brain. Shared keys need no `actor`.
        move: Puts the actor there.
        remove: Removes the actor.
        send: Sends the actor an event.
        payload: The payload of the event.
        order: Gives the actor an order. A refusal is a warning.
        noise: Makes a noise. One with a `position` needs no actor.
    """

    at: Duration
    spawn: ActorSpec | None = None
    actor: Id = None
    set: Annotated[tuple[tuple[Place, Any], ...], Assignments()] = ()
    move: Position | None = None
    remove: bool = False
    send: Tag | None = None
    payload: Annotated[Mapping[str, Any], MapOf(Anything(computed=False))] = field(default_factory=dict)
    order: OrderSpec | None = None
    noise: NoiseSpec | None = None
    written: Item

    def check(self, reader: Reader) -> None:
        if refuse_nulls(self.written, reader):
            return
        if self.written.get("remove") and not self.remove:
            reader.error(self.written.where("remove"), "'remove: false' does nothing. Write true, or delete the entry")
        only_shared = self.set and all(place.owner == "shared" for place, _ in self.set)
        if self.spawn and self.actor:
            reader.error(self.written.where("actor"), "'spawn' takes no 'actor'. Give the new one an 'id'")
        elif not (self.spawn or self.actor or only_shared or (self.noise and self.noise.position)):
            reader.error(self.written.at, "this timeline entry needs an 'actor'")
        if self.payload and not self.send:
            reader.error(self.written.where("payload"), "'payload' belongs with 'send'")
