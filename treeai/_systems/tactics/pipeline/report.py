"""What an evaluation keeps, so that its decisions can be put in words when someone asks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from treeai._core.actors import Actor, Order, Target
from treeai._core.diagnostics import Diagnostic
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.definitions.plans import Batch, BatchId
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.pipeline.capacity import Capacities
from treeai._systems.tactics.pipeline.placing import Placement
from treeai._systems.tactics.pipeline.reasons import Idle, Reason, Why
from treeai._systems.tactics.solvers.table import Answer

RecordKind = Literal["new", "kept", "reissued", "stale", "failed"]
SourceStatus = Literal["ok", "empty", "pending", "failed"]
_EMPTY: Mapping[Any, Any] = MappingProxyType({})


class Pick(NamedTuple):
    """A pairing that a batch has chosen. `share` numbers what it counts against. If `current`, the unit has it."""

    unit: Actor
    answer: Answer
    target: Target | None
    share: int
    score: float
    batch: BatchId
    commit_for: float
    current: bool


class SourceReport(NamedTuple):
    use: Use
    status: SourceStatus
    items: Sequence[Any]


@dataclass(slots=True)
class BatchReport:
    """What one batch saw and chose.

    Attributes:
        targets: The columns of its scores: the targets that passed its filters or the whole pool, and then None.
        targets_after: How many targets passed its filters.
        scores: Those of `units` at `targets`, as a `ScoreTable` has them.
        answers: For each of `units`, its answer by source tag.
        kept: How many units it has from before, which count toward its limits.
        refusal: Why it picked nobody, if its own settings are the cause.
        picks: The places of its own picks among the evaluation's.
    """

    batch: Batch
    units_before: int
    units: Sequence[Actor]
    targets: Sequence[Target | None]
    targets_after: int
    scores: Any
    answers: Sequence[Placement]
    kept: int
    refusal: Why | None
    picks: range

    @property
    def resolved(self) -> int:
        """How many units the intent gave a command for."""
        return sum(placement.is_answered for placement in self.answers)


class Report:
    """One evaluation, as the pipeline fills it in.

    A world keeps one for each session, and the garbage collector walks them all. So it holds flat lists of fields, and
    makes records of those for whoever asks.

    Attributes:
        units_given, targets_given: The fields of each `SourceReport`.
        parameters: The values of the plan's keys, in words.
        seen: The fields of each `BatchReport`, with the number of its picks in place of their range.
        idle: For each unit that was left over, its stop in each batch.
        kept: The claims that stand without being chosen again, each with the reason, by unit.
        picked: The fields of each `Pick`.
        changes: For each pick that was not simply kept, by its unit: the order that it had, or how the same order
            had ended, or None.
        unsent: Why a pick's order could not be sent, by its unit.
        refused: The fields of the `Record` of each pick that an allocator should not have made.
        stale: Each order that was withdrawn, with the reason.
    """

    parameters: Mapping[str, str] = _EMPTY
    kept: Mapping[Actor, tuple[Claim, Reason]] = _EMPTY
    unsent: Mapping[Actor, str] = _EMPTY
    refused: tuple[tuple[Any, ...], ...] = ()
    stale: Sequence[tuple[Order, Reason]] = ()
    diagnostics: Sequence[Diagnostic] = ()

    def __init__(
        self,
        context: Actor,
        plan: str,
        number: int,
        time: float,
        units: Sequence[Actor],
        units_given: list[Any],
        targets: Sequence[Target],
        targets_given: list[Any],
        capacities: Capacities,
    ) -> None:
        self.context = context
        self.plan = plan
        self.number = number
        self.time = time
        self.units = units
        self.units_given = units_given
        self.targets = targets
        self.targets_given = targets_given
        self.capacities = capacities
        self.seen: list[Any] = []
        self.idle: dict[Actor, list[Idle]] = {}
        self.picked: list[Any] = []
        self.changes: dict[Actor, Order | str | None] = {}

    @property
    def assignee_sources(self) -> list[SourceReport]:
        return list(map(SourceReport._make, grouped(self.units_given, len(SourceReport._fields))))

    @property
    def target_sources(self) -> list[SourceReport]:
        return list(map(SourceReport._make, grouped(self.targets_given, len(SourceReport._fields))))

    @property
    def batches(self) -> list[BatchReport]:
        reports = []
        start = 0
        for *fields, count in grouped(self.seen, len(BatchReport.__slots__)):
            reports.append(BatchReport(*fields, range(start, start + count)))  # type: ignore[call-arg]
            start += count
        return reports

    @property
    def picks(self) -> list[Pick]:
        return list(map(Pick._make, grouped(self.picked, len(Pick._fields))))

    def change_of(self, unit: Actor) -> tuple[RecordKind, Reason]:
        """The kind and the reason of the record of a unit that was picked."""
        if unit in self.unsent:
            return "failed", self.unsent[unit]
        if unit not in self.changes:
            return "kept", "the same pairing, and its order still stands"
        if (before := self.changes[unit]) is None:
            return "new", "it had no assignment"
        return "reissued", before if isinstance(before, str) else f"it had '{before}'"


def grouped(fields: list[Any], size: int) -> Iterator[tuple[Any, ...]]:
    return zip(*[iter(fields)] * size, strict=True)
