"""What an evaluation keeps, so that its decisions can be put in words when someone asks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from treeai._core.actors import Actor, Order, Target
from treeai._core.diagnostics import Diagnostic
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.definitions.plans import Batch, BatchId
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.pipeline.capacity import Capacities
from treeai._systems.tactics.pipeline.reasons import Idle, Reason, Why
from treeai._systems.tactics.solvers.table import Answer

RecordKind = Literal["new", "kept", "reissued", "stale", "failed"]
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


@dataclass(slots=True)
class SourceReport:
    use: Use
    status: Literal["ok", "empty", "pending", "failed"]
    items: list[Any]


@dataclass(slots=True)
class BatchReport:
    """What one batch saw and chose.

    Attributes:
        targets: The targets that passed its filters, and then None.
        scores: For each of `units` in turn, its score at each of `targets`. NaN is no candidate.
        answers: For each of `units`, its answer by source tag.
        resolved: How many units the intent gave a command for.
        kept: How many units it has from before, which count toward its limits.
        refusal: Why it picked nobody, if its own settings are the cause.
        picks: The places of its own picks among the evaluation's.
    """

    batch: Batch
    units_before: int
    units: Sequence[Actor]
    targets: Sequence[Target | None]
    scores: Any
    answers: Sequence[Mapping[str | None, Answer | None]]
    resolved: int
    kept: int
    refusal: Why | None
    picks: range


@dataclass(slots=True, eq=False)
class Report:
    """One evaluation, as the pipeline fills it in.

    A world keeps one for each session, and the garbage collector walks them all, so it holds few objects of its own.

    Attributes:
        parameters: The values of the plan's keys, in words.
        idle: For each unit that was left over, its stop in each batch.
        kept: The claims that stand without being chosen again, each with the reason, by unit.
        picked: The fields of each pick, one pick after another.
        changes: The kind and the reason of the record of each pick that was not simply kept, by its unit.
        refused: The fields of the `Record` of each pick that an allocator should not have made.
        stale: Each order that was withdrawn, with the reason.
    """

    context: Actor
    plan: str
    number: int
    time: float
    units: Sequence[Actor]
    assignee_sources: Sequence[SourceReport]
    targets: Sequence[Target]
    target_sources: Sequence[SourceReport]
    capacities: Capacities
    parameters: Mapping[str, str] = field(default_factory=lambda: _EMPTY)
    batches: list[BatchReport] = field(default_factory=list)
    idle: dict[Actor, list[Idle]] = field(default_factory=dict)
    kept: Mapping[Actor, tuple[Claim, Reason]] = field(default_factory=lambda: _EMPTY)
    picked: list[Any] = field(default_factory=list)
    changes: dict[Actor, tuple[RecordKind, Reason]] = field(default_factory=dict)
    refused: tuple[tuple[Any, ...], ...] = ()
    stale: Sequence[tuple[Order, Reason]] = ()
    diagnostics: Sequence[Diagnostic] = ()

    @property
    def picks(self) -> list[Pick]:
        size = len(Pick._fields)
        return [Pick._make(self.picked[start : start + size]) for start in range(0, len(self.picked), size)]
