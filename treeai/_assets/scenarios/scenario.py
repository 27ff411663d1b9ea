"""Scenarios as they are written: a small world, what happens in it, and what is expected of it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, make_dataclass, replace
from typing import Annotated, Any, ClassVar

from treeai._assets.scenarios.expectation import RESULT, Expectation
from treeai._assets.scenarios.explore_block import ExploreBlock
from treeai._assets.scenarios.metrics_and_presets import Metrics, Presets
from treeai._assets.scenarios.timeline import AboutAnActor, ActorSpec, Data, TimelineEntry
from treeai._assets.systems import SETTINGS
from treeai._behavior.nodes.reading import is_keyword
from treeai._core.actors import DEFAULT_BOUNDS, Bounds, Ground, Up
from treeai._core.diagnostics import AssetError, Code, unknown
from treeai._core.runtime import EPSILON
from treeai._core.status import Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.catalog import Use, Uses
from treeai._language.schema.containers import ListOf, MapOf
from treeai._language.schema.fields import Checked
from treeai._language.schema.game_types import Corners
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Duration, Number, Seconds
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Invalid, Item
from treeai._systems.tactics.definitions.capacity import CapacityPolicy

LONGEST_WAIT = 3600.0  # for `until`, in a scenario that has no `duration`
MOST_STEPS = 100_000_000  # without `until`. Even an empty world needs many minutes for so many
GAME = Uses("game")
_LANES = SETTINGS.get("lanes") or make_dataclass("Nothing", [])


@dataclass(frozen=True, kw_only=True)
class Mock:
    """A stand-in for a task.

    Attributes:
        results: What it gives, one a tick. The last is repeated.
        instant: Whether it is an instant task. By default it is if the task that it replaces is.
    """

    results: Annotated[tuple[Status, ...], ListOf(RESULT, fewest=1)]
    instant: bool | None = None


class _MockForms(ValueType):
    label = "a result, a list of results, or {results, instant}"

    def read(self, item: Item, reader: Reader) -> Any:
        name = item.key.text if item.key else ""
        replaced = reader.catalog.extensions["node"].get(name)
        if replaced and is_keyword(name, reader.catalog):
            raise Invalid(f"'{name}' is part of the tree language. Only tasks can be mocked", item.key_at)
        if isinstance(item.value, dict):
            mock = record_of(Mock).read(item, reader)
        else:
            mock = Mock(
                results=(RESULT.read(item, reader),) if item.is_scalar else ListOf(RESULT, fewest=1).read(item, reader)
            )
        if isinstance(mock, Mock) and mock.instant is None:
            mock = replace(mock, instant=bool(replaced and replaced.instant))
        if isinstance(mock, Mock) and mock.instant and Status.RUNNING in mock.results:
            raise Invalid(f"'{name}' is instant, so its mock cannot give 'running'")
        return mock

    def schema(self, writer: SchemaWriter) -> Schema:
        return {
            "anyOf": [RESULT.schema(writer), ListOf(RESULT, fewest=1).schema(writer), record_of(Mock).schema(writer)]
        }


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Scenario(Asset, Checked):
    """A small world to run. With `expect`, it is a test.

    Attributes:
        seed: The seed of its random generator.
        step: The length of a tick. For 60 frames a second, write `1/60`.
        duration: The time of its last tick. Without it, `until` must hold within an hour of game time.
        until: Ends the run after the tick in which this holds.
        policy: Its capacity policy. By default, the project's.
        up: The axis that points up. With y, the ground is x and z.
        game: The registered game that it plays, with any parameters. By default, the project's; null for none.
        index_bodies: Whether the game's bodies go into the spatial index, as for a `World`.
        turn_based: Whether each tick gives each actor a turn, which lasts until it has done an action. It always does
            if the game has a `turn_order`.
        planning_budget: The most evaluations that sessions run in one tick. By default, any number.
        bounds: The field's lower and upper corners.
        lanes: How the field is cut into lanes.
        shared: Starting values for the shared blackboard.
        mocks: Stand-ins for tasks, whether or not these exist.
        actors: The actors that it starts with.
        timeline: What happens to the world, and when.
        expect: What must hold for the scenario to pass.
        explore: What else may happen, for `treeai explore` and `can_return_to`.
        metrics: What `treeai sweep` measures: names, each with an expression that is evaluated after the last tick.
            A number is averaged, and true or false gives a rate.
        presets: Named groups of settings, each `KEY: VALUE` as for `--set`. `--set preset=NAME` chooses one.
    """

    kind: ClassVar[str] = "scenario"
    family: ClassVar[str] = "scenario"

    seed: Annotated[int, Number(0, whole=True)] = 0  # -n would give the same run as n
    step: Annotated[float, Seconds(positive=True)] = 0.1
    duration: Duration = LONGEST_WAIT
    until: CheckedExpression | None = None
    policy: Ref[CapacityPolicy] | None = None
    up: Up = "z"
    game: Annotated[Use | None, GAME] = None
    index_bodies: bool = False
    turn_based: bool = False
    planning_budget: Annotated[int | None, Number(1, whole=True)] = None
    bounds: Annotated[Bounds, Corners()] = DEFAULT_BOUNDS
    lanes: Annotated[Any, record_of(_LANES)] = field(default_factory=_LANES)
    shared: Data = field(default_factory=dict)
    mocks: Annotated[Mapping[str, Mock], MapOf(_MockForms())] = field(default_factory=dict)
    actors: tuple[ActorSpec, ...] = ()
    timeline: Annotated[tuple[TimelineEntry, ...], ListOf(AboutAnActor(TimelineEntry))] = ()
    expect: Annotated[tuple[Expectation, ...], ListOf(AboutAnActor(Expectation))] = ()
    explore: ExploreBlock | None = None
    metrics: Metrics = field(default_factory=dict)
    presets: Presets = field(default_factory=dict)

    @property
    def steps(self) -> float:
        """How many times `step` goes into `duration`. A tick follows each whole step, and one comes at time 0."""
        return (self.duration + EPSILON) / self.step

    @property
    def all_actors(self) -> list[ActorSpec]:
        """Those that it starts with, and those that its timeline spawns."""
        return [*self.actors, *(entry.spawn for entry in self.timeline if entry.spawn)]

    def check(self, reader: Reader) -> None:
        if not (self.written.get("duration") or self.until):
            reader.error(self.written.at, "this scenario never ends. Give it a 'duration', an 'until', or both")
        elif self.steps >= (math.inf if self.until else MOST_STEPS + 1):
            self._refuse_length(reader)
        self._check_field(reader)
        self._check_further_results(reader)
        seen: dict[str, ActorSpec] = {}
        for spec in self.actors:
            if (first := seen.setdefault(spec.id, spec)) is not spec:
                reader.error(
                    spec.written.where("id"), f"duplicate actor '{spec.id}': line {first.written.at.line} has that id"
                )
        # A setting on the command line may well be meant to cut the run short.
        if all(self.written.where(key).file == self.at.file for key in ("duration", "step")):
            self._warn_of_late_entries(reader)

    def _check_field(self, reader: Reader) -> None:
        ground = Ground(self.up)
        try:
            ground.bounds(self.bounds, self.written.where("bounds"))
            for name in SETTINGS:
                getattr(self, name).check_on(ground, (self.written.get(name) or self.written).where)
        except AssetError as error:
            for problem in error.diagnostics:
                reader.error(problem.location or self.at, problem.message)

    def _check_further_results(self, reader: Reader) -> None:
        for name, item in (self.explore.written.entries("mocks") if self.explore else {}).items():
            if name not in self.mocks:
                reader.error(item.key_at, unknown("mock", name, self.mocks, "" if self.mocks else "Mock it first"))
            elif self.mocks[name].instant and self.explore and Status.RUNNING in self.explore.mocks[name]:
                reader.error(item.at, f"'{name}' is instant, so its mock cannot give 'running'")

    def _refuse_length(self, reader: Reader) -> None:
        places = [self.written.where(key) for key in ("duration", "step") if self.written.get(key)]
        on_command_line = [at for at in places if at.file != self.at.file]
        reader.error(
            (on_command_line or places)[0],
            f"a duration of {self.duration:g}s in steps of {self.step:g}s is too many ticks: "
            f"the limit is {MOST_STEPS:,} steps. Give a shorter 'duration' or a longer 'step'",
        )

    def _warn_of_late_entries(self, reader: Reader) -> None:
        end = (self.duration + EPSILON) // self.step * self.step
        for entry in self.timeline:
            if entry.at > end + EPSILON:
                reader.warn(
                    Code.AFTER_THE_END,
                    entry.written.where("at"),
                    f"this entry never runs: the last tick is at {end:g}s",
                )


# Those that a setting can name.
SCENARIO_KEYS = [key.name for key in fields(Scenario) if key.name not in ("name", "format", "written", "presets")]
