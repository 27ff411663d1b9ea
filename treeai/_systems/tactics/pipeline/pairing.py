"""Pairing a batch's units with its targets: resolving the intent, then asking the command."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from math import nan
from operator import attrgetter
from typing import Any

from treeai._core.actors import Actor, Order, Target
from treeai._systems.tactics.definitions.commands import with_values
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.pipeline.capacity import Capacities
from treeai._systems.tactics.pipeline.compiled_scoring import score_in_loop
from treeai._systems.tactics.pipeline.inputs import Inputs, Selection
from treeai._systems.tactics.pipeline.placing import Block, Placement, Placer, is_typical, rows_by_block
from treeai._systems.tactics.pipeline.reasons import Why
from treeai._systems.tactics.pipeline.scoring import Rejection, Scorer, checks_and_terms, rules_of
from treeai._systems.tactics.solvers.table import Answer, ScoreTable

VECTOR_FROM = 1000  # pairs: below this, NumPy's set-up costs more than it saves
_TEAM = attrgetter("team")


class Pairing(ScoreTable):
    """The table of a batch's units and targets. Its room is that of the first unit's team.

    Attributes:
        queued: The rows of the units that have one of this session's orders, and others waiting behind it.
    """

    __slots__ = ("_batch", "_inputs", "_placer", "_rejections", "queued", "selection")
    answers: list[Placement]

    def __init__(
        self, batch: Batch, units: Sequence[Actor], selection: Selection, limit: float, inputs: Inputs
    ) -> None:
        self._batch = batch
        self._inputs = inputs
        self.selection = selection
        self._placer: Placer | None = None  # of the units that are unlike the others of their type
        self._rejections: dict[tuple[Block, int], Rejection] | None = None
        self.queued: tuple[int, ...] = ()
        self.units = units
        self.targets = selection.targets
        self.current = {}
        self.limit = limit

    def fill(self, capacities: Capacities) -> None:
        units = self.units
        targets = self.targets
        selection = self.selection
        is_large = len(units) * len(targets) >= VECTOR_FROM and self._inputs.has_numpy
        self.scores = scores = _blank(len(units), len(targets)) if is_large else {}
        self._place_units()
        for block, rows in rows_by_block(self.answers).items():
            answer: Any = self.answers[rows[0]][block[2]]
            if columns := selection.columns_for(answer.command, block[2]):
                if type(scores) is dict:
                    self._score_in_python(block, answer, rows, columns, scores)
                else:
                    self._score_in_array(block, answer, rows, columns)
        numbers = capacities.numbers(selection.places, units[0] if units else None, self._batch.intent, self._inputs)
        self.physical = [*map(numbers.__getitem__, selection.places), capacities.no_target]
        self.room = capacities.room

    def _place_units(self) -> None:
        """Most units are like the others of their type, and go where those have gone before."""
        self.answers = placements = []
        orders_of = self._inputs.orders.units.get
        context = self._inputs.context
        key = (self._batch.intent, *self.selection.columns)
        for row, unit in enumerate(self.units):
            orders = orders_of(unit)
            if orders is None or not orders.is_open_to(context):
                placement = self._placing.place(unit)
            else:
                if orders.queue:
                    self.queued += (row,)
                if is_typical(unit):
                    known: Any = orders.unit_type.fixed_answers.get(key)
                    is_settled = known and not known.conditions
                    placement = known if is_settled else self._placing.place_typical(unit, orders.unit_type, key)
                else:
                    placement = self._placing.place(unit)
            placements.append(placement)

    @property
    def _placing(self) -> Placer:
        self._placer = self._placer or Placer(self._batch, self.selection.columns, self._inputs)
        return self._placer

    def _score_in_array(self, block: Block, answer: Answer, rows: list[int], columns: Sequence[int]) -> None:
        from treeai._systems.tactics.pipeline import array_scoring

        groups: Iterable[tuple[list[int], Sequence[int]]] = [(rows, columns)]
        if len(rows) * len(columns) >= VECTOR_FROM:
            scorer = self._scorer(answer, columns)
            if (rejections := array_scoring.score_all(scorer, self.units, rows, self.scores)) is not None:
                self._keep(block, rejections)
                return
            groups = array_scoring.worth_scoring(scorer, self.units, rows)
        for some_rows, some_columns in groups:
            found: dict[int, float] = {}
            self._score_in_python(block, answer, some_rows, some_columns, found)
            array_scoring.store_cells(self.scores, found)

    def _score_in_python(
        self, block: Block, answer: Answer, rows: list[int], columns: Sequence[int], scores: dict[int, float]
    ) -> None:
        adjustment = self._batch.score_adjustment
        earlier = len(scores)
        if score_in_loop(answer, adjustment, self._inputs.ctx, self.units, rows, self.targets, columns, scores):
            if not (answer.command.obeys_by_target and answer.command.valid_target):
                return
            # The reference tells which of the two checks stopped a unit.
            scored = {cell // self.width for cell in islice(scores, earlier, None)}
            rows = [row for row in rows if row not in scored]
        self._keep(block, self._scorer(answer, columns).fill(self.units, rows, scores))

    def _scorer(self, answer: Answer, columns: Sequence[int]) -> Scorer:
        inputs = self._inputs
        return Scorer(answer, self._batch.score_adjustment, self.targets, columns, inputs.ctx, inputs.faults)

    def _keep(self, block: Block, rejections: Mapping[int, Rejection]) -> None:
        if self._rejections is None:
            self._rejections = {}
        self._rejections.update(((block, row), rejection) for row, rejection in rejections.items())

    def why_no_candidate(self, row: int) -> Why | None:
        """Why the commands that the intent gave a unit left it without a candidate. None if it gave none."""
        unit = self.units[row]
        placement = self.answers[row]
        if placement.is_answered and not placement.blocks and unit not in self._placing.refusals:
            # A plain batch has seen that it is busy, which holds against any command.
            self._placing.is_ready(unit, next(filter(None, placement.values())))
        if self._placer and (refusal := self._placer.refusals.get(unit)):
            return self._why_rejected(unit, *refusal) if isinstance(refusal[0], Answer) else refusal
        if not placement.blocks:
            return None
        block = placement.blocks[0] if len(placement.blocks) == 1 else self._first_scored(placement.blocks)
        answer = placement[block[2]]
        assert answer is not None
        command = answer.command
        columns = self.selection.columns_for(command, block[2])
        if not columns:
            first = self.targets[self.selection.columns[block[2]][0]]
            return f"'{command}' takes {command.needs}, and {first} is not one", command.written.where("target")
        rejection = self._rejections and self._rejections.get((block, row))
        if not rejection:  # a loop has scored it, so the command's only check has stopped it
            [check], _ = checks_and_terms(rules_of(command, None))
            rejection = Rejection(*check, columns[0])
        return self._why_rejected(unit, answer, rejection)

    def _first_scored(self, blocks: Sequence[Block]) -> Block:
        return next(block for placement in self.answers for block in placement.blocks if block in blocks)

    def _why_rejected(self, unit: Actor, answer: Answer, rejection: Rejection) -> Why:
        key, rule, column = rejection
        target: Target | None = self.targets[column]
        values = with_values(rule, self._inputs.ctx, unit, target, answer.variant)
        faults = self._inputs.faults.by_location
        fault = faults.get(rule.location) if faults else None

        def word() -> str:
            verdict = "gives no number" if key.startswith("score") else "does not hold"
            whom = f" for any target. For {target}" if target else ""
            return (
                f"the {key} of '{answer.command}' {verdict}{whom}: {values()}{f' ({fault.message})' if fault else ''}"
            )

        return word, rule.location


def is_same(order: Order, answer: Answer, target: Target | None) -> bool:
    """Whether an order is the one that an answer and a target would make."""
    return (
        (target is order.target or target == order.target)
        and answer.command.name == order.command.name
        and answer.variant == order.variant
    )


def are_one_team(units: Sequence[Actor]) -> bool:
    return len(set(map(_TEAM, units))) < 2


def _blank(rows: int, columns: int) -> Any:
    import numpy

    return numpy.full((rows, columns), nan)
