"""What a scenario expects, as it is written."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from treeai._assets.scenarios.timeline import Id, refuse_nulls
from treeai._core.diagnostics import listed, unknown
from treeai._core.status import Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.containers import Either, ListOf, MapOf, Maybe
from treeai._language.schema.fields import Checked
from treeai._language.schema.game_types import Point, Sees
from treeai._language.schema.hints import record_of, type_of
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.scalars import Choice, Duration, Name, Tag, Text
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Invalid, Item, expected
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.pipeline.reasons import Stage
from treeai._systems.tactics.pipeline.report import RecordKind

RESULT = Choice({status.value: status for status in (Status.SUCCESS, Status.FAILURE, Status.RUNNING)})
_CALLS = ("enter", "tick", "exit", "interrupt")
_CHECKS = ("calls", "that", "status", "state", "orders", "records", "why")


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


class _ExpectedOrder(ValueType):
    """`[command]`, or `[command, target]` with an id or a location."""

    label = "[command], [command, target] or null"

    def read(self, item: Item, reader: Reader) -> tuple[Any, ...]:
        if not isinstance(item.value, list) or not 1 <= len(item.value) <= 2:
            raise expected(item, self.label)
        command, *target = item.value
        aims = (reader.read(Either(Point(computed=False), Name()), entry) for entry in target)
        return (reader.read(type_of(Ref[CommandDefinition], computed=False), command), *aims)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"type": "array", "minItems": 1, "maxItems": 2}


@Traits(noun="an event to wait for")
@dataclass(frozen=True, kw_only=True)
class OnEvent:
    """An event that the expectation's actor is sent.

    Attributes:
        event: The tag that the event's must match.
    """

    event: Tag


class _Trigger(ValueType):
    label = "an expression, or {event: Tag}"

    def read(self, item: Item, reader: Reader) -> Any:
        return (record_of(OnEvent) if isinstance(item.value, dict) else Sees()).read(item, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"anyOf": [Sees().schema(writer), record_of(OnEvent).schema(writer)]}


@Traits(one_of=("at", "by", "always", "whenever", "can_return_to"))
@dataclass(frozen=True, kw_only=True)
class Expectation(Checked):
    """Something that must hold after a tick: one key that says when, and the checks.

    Attributes:
        at: The checks must hold in the tick at this time. It fails if no tick falls there, or if the run ends first.
        by: The checks must hold together in some tick up to this time.
        always: An expression that must hold in every tick.
        whenever: Each time that this becomes true, or the actor is sent this event, the checks must hold together in
            that tick or `within` that time. An occasion does not count if the run ends, or the actor is removed, before
            the time is up.
        within: How soon after `whenever` the checks must hold.
        can_return_to: When the run has ended, the actor must be in this state, be removed, or have a way back to it. It
            takes no checks.
        actor: The actor that it is about. `status`, `state`, `records` and `why` need one.
        calls: A check: all of the mocks' calls in this tick, in order, as `enter X`, `tick X`, `exit X` and `interrupt
            X`. An instant mock logs only `tick`. With `actor`, only that actor's calls count.
        that: A check: an expression that must hold. With `actor`, it can read `self` and that actor's blackboard.
        status: A check: the result of the actor's brain in this tick. It has none in a tick that its `tick_interval`
            skips, so use `by` there.
        state: A check: an active state at any depth, by name or by path, as in Combat/Attack. With null, no state may
            be active.
        orders: A check: each named unit's current order, as in `{a: [shoot, wolf], b: [hold], c: null}`.
        records: A check: what the latest evaluation of the actor's plan did with each named unit.
        why: A check: the stage at which the latest evaluation of the actor's plan left each named unit idle.
        description: What it shows.
    """

    at: Duration | None = None
    by: Duration | None = None
    always: CheckedExpression | None = None
    whenever: Annotated[CheckedExpression | OnEvent | None, _Trigger()] = None
    within: Duration | None = None
    can_return_to: Id = None
    actor: Id = None
    calls: Annotated[tuple[str, ...] | None, ListOf(_Call())] = None
    that: CheckedExpression | None = None
    status: Annotated[Status | None, RESULT] = None
    state: Id = None
    orders: Annotated[Mapping[str, tuple[Any, ...] | None], MapOf(Maybe(_ExpectedOrder()))] = field(
        default_factory=dict
    )
    records: Mapping[str, RecordKind] = field(default_factory=dict)
    why: Mapping[str, Stage] = field(default_factory=dict)
    description: str = ""
    written: Item

    @property
    def is_timed(self) -> bool:
        """Whether it is about one time, and so only holds for the scenario's own timeline."""
        return self.at is not None or self.by is not None

    def check(self, reader: Reader) -> None:
        if refuse_nulls(self.written, reader, but="state"):
            return
        given = [key for key in _CHECKS if self.written.get(key) and getattr(self, key) != {}]
        if self.can_return_to is not None:
            for key in given:
                reader.error(self.written.value[key].key_at, f"'can_return_to' takes no '{key}'. Expect that apart")
        elif not given and self.always is None:
            reader.error(self.written.at, f"this expectation checks nothing. Give it {listed(_CHECKS)}")
        if self.whenever is not None and self.within is None:
            reader.error(self.written.at, "'whenever' needs 'within', as in within: 2s. For the same tick, write 0")
        elif self.whenever is None and self.within is not None:
            reader.error(self.written.value["within"].key_at, "'within' belongs with 'whenever'")
        given += ["whenever"] if isinstance(self.whenever, OnEvent) else ["can_return_to"] if self.can_return_to else []
        for key in ("status", "state", "records", "why", "whenever", "can_return_to"):
            if key in given and self.actor is None:
                reader.error(self.written.value[key].key_at, f"'{key}' needs an 'actor'")
