"""Pairing a batch's units with its targets: resolving the intent, then asking the command."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import nan
from typing import Any, NamedTuple

from treeai._core.actors import Actor
from treeai._core.diagnostics import Location
from treeai._systems.tactics.definitions.commands import bound, with_values
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.unit import command_of, why_busy
from treeai._systems.tactics.pipeline.compiled_scoring import fill
from treeai._systems.tactics.pipeline.inputs import Inputs, Pool
from treeai._systems.tactics.pipeline.reasons import Stops, Why, because
from treeai._systems.tactics.pipeline.resolving import Resolution
from treeai._systems.tactics.pipeline.scoring import Rejection, Scorer
from treeai._systems.tactics.solvers.table import NO_TARGET, Answer

VECTOR_FROM = 1000  # pairs: below this, NumPy's set-up costs more than it saves
_MOST_REMEMBERED = 256  # sets of source tags, for one unit type


_Block = tuple[Answer, str | None]  # a command, and the source tag of the targets that it is tried on


class _Placement(NamedTuple):
    """What an intent comes to for a unit: its answer for each source tag, and the blocks that it is scored in."""

    answers: Mapping[str | None, Answer | None]
    blocks: list[_Block]
    is_answered: bool
    is_ready: bool  # for every command that it was asked about


class Pairing:
    """Fills `scores`, a row for each unit, with NaN where there is no candidate. The last column is "no target".

    Attributes:
        answers: For each row, the unit's answer by source tag.
        wanting_a_target: The units that only the lack of a target kept from an answer.
        queued: The rows of the units that have one of this session's orders, and others waiting behind it.
        resolved: How many units the intent gave a command for.
    """

    def __init__(
        self, batch: Batch, units: Sequence[Actor], pool: Pool, places: Sequence[int], inputs: Inputs, stops: Stops
    ) -> None:
        self.batch = batch
        self.units = units
        targets, _, tags, self._are_actors = pool
        self.targets = (*[targets[place] for place in places], None)
        self.answers: list[Mapping[str | None, Answer | None]] = []
        self.wanting_a_target: list[Actor] = []
        self.queued: list[int] = []
        self.resolved = 0
        self.has_candidates = False
        self._inputs = inputs
        self._stops = stops
        self._resolution = Resolution(batch.intent, inputs)
        self.scores: Any
        if len(units) * len(self.targets) < VECTOR_FROM or not inputs.has_numpy:
            self.scores = [[nan] * len(self.targets) for _ in units]
        else:
            import numpy

            self.scores = numpy.full((len(units), len(self.targets)), nan)
        self._columns: dict[str | None, list[int]] = {}  # by source tag
        for column, place in enumerate(places):
            if tags[place] in self._columns:
                self._columns[tags[place]].append(column)
            else:
                self._columns[tags[place]] = [column]
        for (answer, tag), rows in self._place_units().items():
            self._score(answer, self._columns[tag] if answer.command.takes_target else [len(places)], rows)

    def _place_units(self) -> dict[_Block, list[int]]:
        """The rows in each block. Most units are like the others of their type, and go where those have gone before."""
        blocks: dict[_Block, list[int]] = {}
        units = self._inputs.orders.units
        context = self._inputs.ctx.actor
        key = (self.batch.intent, *self._columns)
        known: dict[UnitType | None, tuple[_Placement, list[list[int]]]] = {}
        for row, unit in enumerate(self.units):
            orders = units.get(unit)
            unit_type = None
            if orders is not None and (orders.current is None or not why_busy(orders, context)):
                if orders.queue:
                    self.queued.append(row)
                if not unit.components and not hasattr(unit.body, "resolve_intent"):
                    unit_type = orders.unit_type
            if unit_type in known:
                placement, row_lists = known[unit_type]
            else:
                placement = (unit_type and unit_type.fixed_answers.get(key)) or self._place(unit)
                row_lists = [blocks.setdefault(block, []) for block in placement.blocks]
                if unit_type and (key in unit_type.fixed_answers or self._remember(placement, unit_type, key)):
                    known[unit_type] = (placement, row_lists)
            self.answers.append(placement.answers)
            for rows in row_lists:
                rows.append(row)
            if placement.is_answered:
                self.resolved += 1
            else:
                self._note_unanswered(unit, placement.answers)
        return blocks

    def _remember(self, placement: _Placement, unit_type: UnitType, key: object) -> bool:
        """Keep a placement for the whole type, if nothing about the unit itself was asked or held against it."""
        commands = (answer.command for answer in placement.answers.values() if answer is not None)
        asks_the_unit = any(command.can_obey is not None and not command.obeys_by_target for command in commands)
        is_typical = placement.is_ready and not asks_the_unit and self._resolution.is_fixed_for(unit_type)
        if is_typical and len(unit_type.fixed_answers) < _MOST_REMEMBERED:
            unit_type.fixed_answers[key] = placement
        return is_typical

    def _place(self, unit: Actor) -> _Placement:
        resolve = self._resolution.answer
        answers = {tag: resolve(unit, tag) for tag in self._columns}
        if None not in answers:
            answers[None] = resolve(unit, None)
        blocks: list[_Block] = []
        targetless = []
        ready = {}
        for tag, answer in answers.items():
            if answer is None or (answer.command.takes_target and tag not in self._columns):
                continue
            if answer not in ready:
                ready[answer] = self._is_ready(unit, answer)
            if ready[answer] and answer.command.takes_target:
                blocks.append((answer, tag))
            elif ready[answer]:
                targetless.append(answer)
        # One that a source's tag has chosen is more specific than the one for any case.
        answers[NO_TARGET] = min(targetless, key=lambda answer: answer == answers[None], default=None)
        if chosen := answers[NO_TARGET]:
            blocks.append((chosen, NO_TARGET))
        return _Placement(answers, blocks, bool(ready), all(ready.values()))

    def _note_unanswered(self, unit: Actor, answers: Mapping[str | None, Answer | None]) -> None:
        if not self._columns and (answers[None] or self._resolution.may_need_a_target(unit)):
            self.wanting_a_target.append(unit)
        else:
            self._stops.note(unit, "resolver", self._resolution.why_not, unit, list(answers))

    def _is_ready(self, unit: Actor, answer: Answer) -> bool:
        """Whether a unit passes the checks that do not depend on the target."""
        inputs = self._inputs
        orders = inputs.orders.units.get(unit)
        command = answer.command
        if orders is None:
            return self._stop(unit, "it has no unit type, so it has no command system", None)
        if (current := orders.current) is not None and (busy := why_busy(orders, inputs.ctx.actor)):
            if not current.command.cancelable:
                return self._stop(unit, busy, command_of(current).written.where("cancelable"))
            return self._stop(unit, busy, inputs.opened_at(current.owner) if current.owner else self.batch.written.at)
        if command.name not in orders.unit_type.capabilities:
            at = orders.unit_type.written.where("commands")
            return self._stop(unit, f"'{command}' is not among the commands of '{unit.unit}'", at)
        if not command.cancelable:
            at = command.written.where("cancelable")
            return self._stop(unit, f"'{command}' is not cancelable, and a plan gives only commands that are", at)
        if command.can_obey is None or command.obeys_by_target:
            return True
        try:
            if bound(command.can_obey, inputs.ctx)(unit, None, answer.variant):
                return True
        except Exception as error:
            consequence = f"can_obey failed for {unit}, so '{command}' was ruled out"
            inputs.faults.note(command.can_obey.location, consequence, error)
        self._reject(unit, answer, Rejection("can_obey", command.can_obey, -1))
        return False

    def _stop(self, unit: Actor, reason: str, at: Location | None) -> bool:
        self._stops.note(unit, "command", because, reason, at)
        return False

    def _score(self, answer: Answer, columns: list[int], rows: list[int]) -> None:
        command = answer.command
        targets = self.targets
        all_suit = command.target != "location" and (self._are_actors or command.target != "actor")
        suitable = columns if all_suit else [column for column in columns if command.suits(targets[column])]
        if not suitable:
            for row in rows:
                reason = f"'{command}' takes {command.needs}, and {targets[columns[0]]} is not one"
                self._stop(self.units[row], reason, command.written.where("target"))
            return
        adjustment = self.batch.score_adjustment
        ctx = self._inputs.ctx
        is_large = self._inputs.has_numpy and len(rows) * len(suitable) >= VECTOR_FROM
        unsettled = (
            rows if is_large else fill(answer, adjustment, ctx, self.units, rows, targets, suitable, self.scores)
        )
        rejections: dict[int, Rejection] | None = {}
        if unsettled:
            scorer = Scorer(answer, adjustment, targets, suitable, ctx, self._inputs.faults)
            if is_large:
                from treeai._systems.tactics.pipeline.array_scoring import score_all

                rejections = score_all(scorer, self.units, rows, self.scores)
            if rejections is None or not is_large:
                rejections = scorer.fill(self.units, unsettled, self.scores)
        for row, rejection in (rejections or {}).items():
            self._reject(self.units[row], answer, rejection)
        self.has_candidates |= len(rejections or ()) < len(rows)

    def _reject(self, unit: Actor, answer: Answer, rejection: Rejection) -> None:
        self._stops.note(unit, "command", self._why_rejected, unit, answer, rejection)

    def _why_rejected(self, unit: Actor, answer: Answer, rejection: Rejection) -> Why:
        key, rule, column = rejection
        target = self.targets[column]
        values = with_values(rule, self._inputs.ctx, unit, target, answer.variant)
        fault = self._inputs.faults.by_location.get(rule.location)

        def word() -> str:
            verdict = "gives no number" if key.startswith("score") else "does not hold"
            whom = f" for any target. For {target}" if target else ""
            return (
                f"the {key} of '{answer.command}' {verdict}{whom}: {values()}{f' ({fault.message})' if fault else ''}"
            )

        return word, rule.location
