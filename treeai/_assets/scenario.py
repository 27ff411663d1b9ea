"""Scenarios as they are written: a small world, what happens in it, and what is expected of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal

from treeai._behavior.nodes import Tree
from treeai._core.actor import SIDES
from treeai._core.geometry import ORIGIN, Position
from treeai._core.names import closest, listed, unknown
from treeai._core.status import Status
from treeai._lanes.lanes import DEFAULT_BOUNDS, Bounds, Corners, LaneSettings
from treeai._language.containers import Anything, Either, ListOf, MapOf, Maybe
from treeai._language.expression import Expression
from treeai._language.game_kinds import Aim, Assignments, Point, Sees
from treeai._language.hints import kind_of, record_of
from treeai._language.items import Invalid, Item, expected
from treeai._language.kind import Kind, Schema, SchemaWriter
from treeai._language.reader import Reader, Ref
from treeai._language.references import Asset
from treeai._language.scalars import Choice, Duration, Name, Seconds, Tag, Text
from treeai._language.scope import Scope, check_identifier
from treeai._language.values import Place
from treeai._tactics.capacity import CapacityPolicy
from treeai._tactics.commands import CommandDefinition
from treeai._tactics.evaluation import RecordKind, Stage
from treeai._tactics.units import Properties, UnitType

_RESULT = Choice({status.value: status for status in (Status.SUCCESS, Status.FAILURE, Status.RUNNING)})
_Id = Annotated[str | None, Name()]
_Data = Annotated[Mapping[str, Any], MapOf(Anything(computed=False), check_identifier)]
_CALLS = ("enter", "tick", "exit", "interrupt")
_CHECKS = ("calls", "that", "status", "state", "orders", "records", "why")


@dataclass(frozen=True, kw_only=True)
class ActorSpec:
    """An actor.

    Attributes:
        id: Its name, unique among the actors in the world.
        position: Where it starts.
        brain: The behavior tree or state tree that it runs.
        blackboard: Starting values for its brain's keys.
        tick_interval: How often its brain thinks. By default, every tick.
        unit: Its unit type, which lets it take orders.
        tags: Its tags, beside its unit type's.
        team: Its team.
        squad: Its squad.
        side: Its side in the lanes.
        properties: Its properties, over its unit type's.
    """

    _noun = "an actor"

    id: Annotated[str, Name()]
    position: Position = ORIGIN
    brain: Ref[Tree] | None = None
    blackboard: _Data = field(default_factory=dict)
    tick_interval: Duration = 0.0
    unit: Ref[UnitType] | None = None
    tags: tuple[Tag, ...] = ()
    team: Annotated[str | None, Name("same", "other")] = None
    squad: _Id = None
    side: Literal["left", "right"] | None = None
    properties: Properties = field(default_factory=dict)
    written: Item

    def _check(self, reader: Reader) -> None:
        keys = _keys_of(reader.find("tree", self.brain.name) if self.brain else None)
        for key, entry in (self.written.value["blackboard"].value if self.blackboard else {}).items():
            if self.brain is None:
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


def _actor_items(scenario: Item) -> Iterator[Item]:
    """Every actor that a scenario spawns, as written."""
    for key in ("actors", "timeline"):
        entries = scenario.get(key)
        for entry in entries.value if entries and isinstance(entries.value, list) else ():
            if spec := entry if key == "actors" else entry.get("spawn"):
                yield spec


class _AboutAnActor(Kind):
    """A record whose expressions see the brain of the actor that it names."""

    def __init__(self, cls: type) -> None:
        self.record = record_of(cls)

    def read(self, item: Item, reader: Reader) -> Any:
        named = item.get("actor")
        with reader.within(self.scope(named, reader) if named else reader.scope):
            return self.record.read(item, reader)

    def scope(self, named: Item, reader: Reader) -> Scope:
        if "brains" not in reader.notes:
            brains = reader.notes["brains"] = {}
            for spec in _actor_items(reader.document):
                if id := spec.get("id"):
                    brains.setdefault(id.text, []).append(spec.get("brain"))
        known = reader.notes["brains"]
        keys: dict[str, Item | None] = {}
        # A task may spawn it, so an unknown id is not yet an error.
        if named.text not in known and (match := closest(named.text, known)):
            reader.warn(named.at, f"this scenario has no actor '{named.text}'. Did you mean '{match}'?")
        for brain in filter(None, known.get(named.text, ())):
            declared = _keys_of(reader.find("tree", brain.text))
            keys |= _words_in(reader.document) if declared is None else declared
        return replace(reader.scope, keys=keys, names=frozenset({"self"}))

    def schema(self, writer: SchemaWriter) -> Schema:
        return self.record.schema(writer)


def _words_in(item: Item) -> dict[str, Item | None]:
    """With its brain unknown, which is reported already, any key gets the benefit of the doubt."""
    return dict.fromkeys("".join(c if c.isalnum() or c == "_" else " " for c in item.inline()).split())


@dataclass(frozen=True, kw_only=True)
class OrderSpec:
    """A direct order.

    Attributes:
        command: What to do.
        target: An actor's id or a position.
        variant: The number that the command reads as `variant`.
        locked: Whether nothing may replace the order.
        queue: Whether it waits for the unit's other orders.
    """

    _noun = "an order"
    _keeps_dynamic = True

    command: Ref[CommandDefinition]
    target: Annotated[Any, Maybe(Aim(computed=False))] = None
    variant: int = 0
    locked: bool = False
    queue: bool = False


@dataclass(frozen=True, kw_only=True)
class TimelineEntry:
    """Something that happens at a given time, before the brains tick.

    Attributes:
        at: When.
        spawn: An actor to add.
        actor: The actor that the entry is about.
        set: Writes keys, as the `set` node would in that actor's brain.
        move: Puts the actor there.
        remove: Removes the actor.
        send: Sends the actor an event.
        payload: The payload of the event.
        order: Gives the actor an order.
    """

    _one_of = ("spawn", "set", "move", "remove", "send", "order")

    at: Duration
    spawn: ActorSpec | None = None
    actor: _Id = None
    set: Annotated[tuple[tuple[Place, Any], ...], Assignments()] = ()
    move: Position | None = None
    remove: bool = False
    send: Tag | None = None
    payload: Annotated[Mapping[str, Any], MapOf(Anything(computed=False))] = field(default_factory=dict)
    order: OrderSpec | None = None
    written: Item

    def _check(self, reader: Reader) -> None:
        only_shared = self.set and all(place.owner == "shared" for place, _ in self.set)
        if self.spawn and self.actor:
            reader.error(self.written.where("actor"), "'spawn' takes no 'actor'. Give the new one an 'id'")
        elif not (self.spawn or self.actor or only_shared):
            reader.error(self.written.at, "this timeline entry needs an 'actor'")
        if self.payload and not self.send:
            reader.error(self.written.where("payload"), "'payload' belongs with 'send'")


class _Call(Text):
    def read(self, item: Item, reader: Reader) -> str:
        words = super().read(item, reader).split()
        if len(words) != 2 or words[0].lower() not in _CALLS:
            raise expected(item, f"{listed(_CALLS)} and a mock's name, as in 'tick Patrol'")
        mocks = reader.document.get("mocks")
        names = mocks.value if mocks and isinstance(mocks.value, dict) else {}
        if words[1] not in names:
            raise Invalid(unknown("mock", words[1], names, "" if names else "Only mocks log their calls"))
        return f"{words[0].lower()} {words[1]}"


class _ExpectedOrder(Kind):
    """`[command]`, or `[command, target]` with an id or a location."""

    label = "[command], [command, target] or null"

    def read(self, item: Item, reader: Reader) -> tuple[Any, ...]:
        if not isinstance(item.value, list) or not 1 <= len(item.value) <= 2:
            raise expected(item, self.label)
        command, *target = item.value
        aims = (reader.read(Either(Point(computed=False), Name()), entry) for entry in target)
        return (reader.read(kind_of(Ref[CommandDefinition], computed=False), command), *aims)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"type": "array", "minItems": 1, "maxItems": 2}


@dataclass(frozen=True, kw_only=True)
class Expectation:
    """Something that must hold, after a tick.

    Attributes:
        at: It must hold in the tick at this time.
        by: It must hold in some tick up to this time.
        always: An expression that must hold in every tick.
        actor: The actor that it is about.
        calls: Exactly the mocks' calls in this tick: `enter X`, `tick X`, `exit X` and `interrupt X`.
        that: An expression that must hold. With `actor`, it sees that actor's brain.
        status: The result of the actor's brain in this tick.
        state: The actor's active path, as Combat/Attack.
        orders: Each named unit's current order: [command, target], [command] or null.
        records: Each named unit's record in the actor's latest evaluation.
        why: The stage at which each named unit was stopped in the actor's latest evaluation.
        description: What it shows.
    """

    _one_of = ("at", "by", "always")

    at: Duration | None = None
    by: Duration | None = None
    always: Expression | None = None
    actor: _Id = None
    calls: Annotated[tuple[str, ...] | None, ListOf(_Call())] = None
    that: Expression | None = None
    status: Annotated[Status | None, _RESULT] = None
    state: _Id = None
    orders: Annotated[Mapping[str, tuple[Any, ...] | None], MapOf(Maybe(_ExpectedOrder()))] = field(
        default_factory=dict
    )
    records: Mapping[str, RecordKind] = field(default_factory=dict)
    why: Mapping[str, Stage] = field(default_factory=dict)
    description: str = ""
    written: Item

    def _check(self, reader: Reader) -> None:
        given = [key for key in _CHECKS if getattr(self, key) not in (None, {})]
        if not given and self.always is None:
            reader.error(self.written.at, f"this expectation checks nothing. Give it {listed(_CHECKS)}")
        for key in ("status", "state", "records", "why"):
            if key in given and self.actor is None:
                reader.error(self.written.value[key].key_at, f"'{key}' needs an 'actor'")


@dataclass(frozen=True, kw_only=True)
class Mock:
    """A stand-in for a task.

    Attributes:
        results: What it gives, one a tick. The last is repeated.
        instant: Whether it is an instant task. By default it is if the task that it replaces is.
    """

    results: Annotated[tuple[Status, ...], ListOf(_RESULT, fewest=1)]
    instant: bool | None = None


class _MockForms(Kind):
    label = "a result, a list of results, or {results, instant}"

    def read(self, item: Item, reader: Reader) -> Any:
        name = item.key.text if item.key else ""
        replaced = reader.catalog.extensions["node"].get(name)
        if replaced and name.islower():
            raise Invalid(f"'{name}' is part of the tree language. Only tasks can be mocked", item.key_at)
        if isinstance(item.value, dict):
            mock = record_of(Mock).read(item, reader)
        else:
            mock = Mock(
                results=(_RESULT.read(item, reader),)
                if item.is_scalar
                else ListOf(_RESULT, fewest=1).read(item, reader)
            )
        if isinstance(mock, Mock) and mock.instant is None:
            mock = replace(mock, instant=bool(replaced and replaced.instant))
        if isinstance(mock, Mock) and mock.instant and Status.RUNNING in mock.results:
            raise Invalid(f"'{name}' is instant, so its mock cannot give 'running'")
        return mock

    def schema(self, writer: SchemaWriter) -> Schema:
        return {
            "anyOf": [_RESULT.schema(writer), ListOf(_RESULT, fewest=1).schema(writer), record_of(Mock).schema(writer)]
        }


def _check_metric_name(name: str) -> None:
    if name in ("seed", "error", "fingerprint"):
        raise Invalid(f"'{name}' is a column of every sweep, so it cannot name a metric")
    check_identifier(name)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Scenario(Asset):
    """A small world to run. With `expect`, it is a test.

    Attributes:
        seed: The seed of its random generator.
        step: The length of a tick.
        duration: The time of its last tick.
        until: Ends it sooner, once this holds.
        policy: Its capacity policy. By default, the project's.
        bounds: The field's lower and upper corners.
        lanes: How the field is cut into lanes.
        shared: Starting values for the shared blackboard.
        mocks: Stand-ins for tasks, whether or not these exist.
        actors: Those that it starts with.
        timeline: What happens when.
        expect: What must hold.
        metrics: What `treeai sweep` measures: names, each with an expression that is evaluated after the last tick.
            A number is averaged, and true or false gives a rate.
    """

    kind: ClassVar[str] = "scenario"
    family: ClassVar[str] = "scenario"

    seed: int = 0
    step: Annotated[float, Seconds(positive=True)] = 0.1
    duration: Duration
    until: Expression | None = None
    policy: Ref[CapacityPolicy] | None = None
    bounds: Annotated[Bounds, Corners()] = DEFAULT_BOUNDS
    lanes: LaneSettings = field(default_factory=LaneSettings)
    shared: _Data = field(default_factory=dict)
    mocks: Annotated[Mapping[str, Mock], MapOf(_MockForms())] = field(default_factory=dict)
    actors: tuple[ActorSpec, ...] = ()
    timeline: Annotated[tuple[TimelineEntry, ...], ListOf(_AboutAnActor(TimelineEntry))] = ()
    expect: Annotated[tuple[Expectation, ...], ListOf(_AboutAnActor(Expectation))] = ()
    metrics: Annotated[Mapping[str, Expression], MapOf(Sees(), _check_metric_name)] = field(default_factory=dict)

    def _check(self, reader: Reader) -> None:
        seen: dict[str, ActorSpec] = {}
        for spec in self.actors:
            if (first := seen.setdefault(spec.id, spec)) is not spec:
                reader.error(
                    spec.written.where("id"), f"duplicate actor '{spec.id}': line {first.written.at.line} has that id"
                )
