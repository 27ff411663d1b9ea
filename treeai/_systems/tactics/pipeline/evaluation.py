"""An evaluation, as a game reads it: everything that explains its decisions."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from treeai._core.actors import Actor, Target, given_position, order_text
from treeai._core.diagnostics import Location
from treeai._core.runtime import TraceEvent
from treeai._systems.tactics.pipeline.capacity import TargetCapacity
from treeai._systems.tactics.pipeline.reasons import Idle, Stage, furthest, worded
from treeai._systems.tactics.pipeline.report import BatchReport, Pick, RecordKind, Report, SourceReport
from treeai._systems.tactics.solvers.table import NO_TARGET, candidates_in


@dataclass(frozen=True)
class Stop:
    """A stop says why a unit got no order: the furthest stage that it reached, and the rule that stopped it there.

    Attributes:
        stage: "source", "filter", "resolver", "command", "capacity" or "commit".
        reason: What stopped it, in words.
        location: Where that rule is written, or None.
        batch: The batch's name, or None.
    """

    stage: Stage
    reason: str
    location: Location | None = None
    batch: str | None = None

    def __str__(self) -> str:
        return f"{self.reason}, {self.location}" if self.location else self.reason


class Record(NamedTuple):
    """A record says what one evaluation did with one unit's assignment.

    Attributes:
        unit: The unit.
        kind: "new" if it had no assignment. "kept" if its order goes on. "reissued" if it had an assignment and got a
            new order. "stale" if it had one and has none now. "failed" if it was picked, but the order was refused.
        command: The command's name, or None.
        variant: The number that the command reads as `variant`.
        target: What the order aims at, or None.
        score: The pairing's score, or None if it was not scored.
        batch: The batch's name, or None.
        reason: Why, in words.
    """

    unit: Actor
    kind: RecordKind
    command: str | None
    variant: int
    target: Target | None
    score: float | None
    batch: str | None
    reason: str


class Evaluation:
    """An evaluation records one run of a plan: which unit got which order, and why the others got none.

    Attributes:
        context: The actor whose session it was.
        time: When it ran.
        diagnostics: The sources and rules that failed in it.
    """

    def __init__(self, report: Report) -> None:
        self.context = report.context
        self.time = report.time
        self.diagnostics = list(report.diagnostics)
        self._report = report

    @cached_property
    def records(self) -> list[Record]:
        """A `Record` for each unit that has an assignment, had one, or was picked for one."""
        report = self._report
        records = list(map(Record._make, report.refused))
        for unit, (claim, reason) in report.kept.items():
            given = (claim.order.command.name, claim.order.variant, claim.order.target)
            records.append(Record(unit, "kept", *given, None, claim.batch.label or None, worded(reason)))
        for unit, (command, variant), target, _, score, batch, _, _ in report.picks:
            kind, reason = report.change_of(unit)
            records.append(Record(unit, kind, command.name, variant, target, score, batch.label, worded(reason)))
        for order, reason in report.stale:
            given = (order.command.name, order.variant, order.target)
            records.append(Record(order.unit, "stale", *given, None, None, worded(reason)))
        return records

    def why(self, unit: Actor | str | int) -> Stop | None:
        """Say why the unit got no order. Returns None if it got one."""
        id = str(unit)
        if self._assignment_of(id):
            return None
        stops = self._stops_of(id)
        return _worded(furthest(stops)) if stops else self._outside_the_pool()

    def _stops_of(self, id: str) -> list[Idle]:
        return next((stops for unit, stops in self._report.idle.items() if unit.id == id), [])

    def explain(self, unit: Actor | str | int) -> str:
        """Describe in words the order that the unit got, or why each batch left it out."""
        record = self._assignment_of(str(unit))
        if record is None:
            stops = self._stops_of(str(unit))
            others = [f". In {stop.batch}: {_worded(stop)}" for stop in stops if stop is not furthest(stops)]
            return f"{unit} is idle: {self.why(unit)}{''.join(others)}"
        order = order_text(str(record.command), record.variant, record.target)
        if record.score is None:
            return f"{unit} keeps the order {order}: {record.reason}"
        return f"{unit} was given the order {order}, from the batch {record.batch}, with a score of {record.score:.6g}"

    def _assignment_of(self, id: str) -> Record | None:
        return next((r for r in self.records if r.unit.id == id and r.kind in ("new", "kept", "reissued")), None)

    def _outside_the_pool(self) -> Stop:
        sources = ", ".join(report.use.label for report in self._report.assignee_sources)
        at = self._report.assignee_sources[0].use.at if self._report.assignee_sources else None
        return Stop("source", f"no assignee source of {self.context} gives it ({sources})", at)

    def to_dict(self, candidates: int | None = 3) -> dict[str, Any]:
        """Return plain data, with each unit's best `candidates` in each batch. With None, all of them are listed."""
        picks = self._report.picks
        return {
            "context": self.context.id,
            "plan": self._report.plan,
            "number": self._report.number,
            "time": self.time,
            "parameters": dict(self._report.parameters),
            "assignee_sources": [_source(report) for report in self._report.assignee_sources],
            "target_sources": [_source(report) for report in self._report.target_sources],
            "units": [unit.id for unit in self._report.units],
            "targets": [target_data(target) for target in self._report.targets],
            "batches": [_batch(done, self._report, picks, candidates) for done in self._report.batches],
            "capacity": [_capacity(capacity) for capacity in self._report.capacities],
            "records": [_record(record) for record in self.records],
            "idle": {unit.id: _stops(stops) for unit, stops in self._report.idle.items()},
            "outside": _stop(self._outside_the_pool()),
            "diagnostics": [diagnostic.to_dict() for diagnostic in self.diagnostics],
        }


@dataclass(slots=True)
class Evaluated(TraceEvent):
    """A session has completed an `evaluation`, which is an `Evaluation`."""

    evaluation: Evaluation


def report_of(evaluation: Evaluation) -> Report:
    """The details behind an evaluation, for tools."""
    return evaluation._report


def _worded(idle: Idle) -> Stop:
    return Stop(idle.stage, worded(idle.reason), idle.location, idle.batch)


def target_data(target: Target | None) -> dict[str, Any] | None:
    if target is None:
        return None
    position = given_position(target)
    return {"actor": target.id, "position": position and list(position), "source_tag": target.source_tag}


def _number(value: float | None) -> float | str | None:
    """JSON has no infinity."""
    return value if value is None or math.isfinite(value) else str(value)


def _source(report: SourceReport) -> dict[str, Any]:
    items = [item.id if isinstance(item, Actor) else target_data(item) for item in report.items]
    return {"source": report.use.label, "location": str(report.use.at), "status": report.status, "items": items}


def _batch(report: BatchReport, whole: Report, picks: list[Pick], most: int | None) -> dict[str, Any]:
    batch = report.batch
    width = len(report.targets)
    best = []
    counts = []
    for row, unit in enumerate(report.units):
        line = sorted((-score, column) for column, score in candidates_in(report.scores, row, width))
        counts.append(len(line))
        for score, column in line[:most]:
            target = report.targets[column]
            answer = report.answers[row][target.source_tag if target else NO_TARGET]
            command = answer and answer.command.name
            best.append({"unit": unit.id, "command": command, "target": target_data(target), "score": _number(-score)})
    return {
        "name": batch.label,
        "intent": batch.intent,
        "location": str(batch.written.at),
        "allocator": batch.allocator_name,
        "refusal": report.refusal and {"reason": worded(report.refusal[0]), "location": str(report.refusal[1])},
        "kept": report.kept,
        "units_before": report.units_before,
        "units_after": len(report.units),
        "targets_before": len(whole.targets),
        "targets_after": report.targets_after,
        "units_resolved": report.resolved,
        "units_with_candidates": sum(map(bool, counts)),
        "candidate_count": sum(counts),
        "candidates": best,
        "picks": [
            {
                "unit": p.unit.id,
                "command": p.answer.command.name,
                "target": target_data(p.target),
                "score": _number(p.score),
            }
            for p in picks[report.picks.start : report.picks.stop]
        ],
    }


def _capacity(capacity: TargetCapacity) -> dict[str, Any]:
    return {
        "target": target_data(capacity.target),
        "capacity": None if math.isinf(capacity.capacity) else int(capacity.capacity),
        "location": capacity.at and str(capacity.at),
        "share": capacity.share,
        "taken": capacity.taken,
        "others": {other.id: count for other, count in capacity.others.items()},
        **({"in_pool": True} if capacity.in_pool else {}),
    }


def _record(record: Record) -> dict[str, Any]:
    return record._asdict() | {
        "unit": record.unit.id,
        "target": target_data(record.target),
        "score": _number(record.score),
    }


def _stops(stops: list[Idle]) -> dict[str, Any]:
    """A unit's furthest stop, with those in the other batches."""
    main = furthest(stops)
    return _stop(_worded(main)) | {"others": [_stop(_worded(stop)) for stop in stops if stop is not main]}


def _stop(stop: Stop) -> dict[str, Any]:
    return {
        "stage": stop.stage,
        "reason": stop.reason,
        "location": stop.location and str(stop.location),
        "batch": stop.batch,
    }
