"""Pairing a batch's units with its targets: resolving the intent, then asking the command."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import isnan, nan
from typing import Any

from treeai._core.actors import Actor, Target
from treeai._systems.tactics.definitions.commands import with_values
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.pipeline.compiled_scoring import scoring_loop
from treeai._systems.tactics.pipeline.inputs import Inputs, Selection
from treeai._systems.tactics.pipeline.placing import Block, Placement, Placer
from treeai._systems.tactics.pipeline.reasons import Why
from treeai._systems.tactics.pipeline.scoring import Rejection, Scorer, checks_and_terms, rules_of
from treeai._systems.tactics.solvers.table import Answer

VECTOR_FROM = 1000  # pairs: below this, NumPy's set-up costs more than it saves


class Pairing:
    """The scores of a batch's units at its targets, as a `ScoreTable` has them.

    Attributes:
        placements: For each row, what the intent comes to for its unit.
        queued: The rows of the units that have one of this session's orders, and others waiting behind it.
        placer: What has placed the units that are unlike the others of their type, if there were any.
    """

    __slots__ = (
        "_batch",
        "_inputs",
        "_rejections",
        "_selection",
        "placements",
        "placer",
        "queued",
        "scores",
        "targets",
        "units",
    )

    def __init__(self, batch: Batch, units: Sequence[Actor], selection: Selection, inputs: Inputs) -> None:
        self._batch = batch
        self._inputs = inputs
        self._selection = selection
        self._rejections: dict[tuple[Block, int], Rejection] | None = None
        self.units = units
        self.targets = selection.targets
        self.placer: Placer | None = None
        self.queued: tuple[int, ...] = ()
        self.scores: Any = {}
        if len(units) * len(self.targets) >= VECTOR_FROM and inputs.has_numpy:
            import numpy

            self.scores = numpy.full((len(units), len(self.targets)), nan)
        for block, rows in self._place_units().items():
            answer = self.placements[rows[0]][block[2]]
            assert answer is not None
            if columns := selection.columns_for(answer.command, block[2]):
                self._score(block, answer, rows, columns)

    def _place_units(self) -> dict[Block, list[int]]:
        """The rows in each block. Most units are like the others of their type, and go where those have gone before."""
        blocks: dict[Block, list[int]] = {}
        placements: list[Placement] = []
        self.placements = placements
        orders_of = self._inputs.orders.units
        context = self._inputs.context
        key = (self._batch.intent, *self._selection.columns)
        for row, unit in enumerate(self.units):
            placement = None
            orders = orders_of.get(unit)
            if orders is not None and orders.is_open_to(context):
                if orders.queue:
                    self.queued += (row,)
                if not unit.components and not hasattr(unit.body, "resolve_intent"):
                    placement = orders.unit_type.fixed_answers.get(key)
                    if placement is None:
                        placement = self._placer().place_typical(unit, orders.unit_type, key)
            if placement is None:
                placement = self._placer().place(unit)
            placements.append(placement)
            for block in placement.blocks:
                if block in blocks:
                    blocks[block].append(row)
                else:
                    blocks[block] = [row]
        return blocks

    def _placer(self) -> Placer:
        if self.placer is None:
            self.placer = Placer(self._batch, self._selection.columns, self._inputs)
        return self.placer

    def _score(self, block: Block, answer: Answer, rows: list[int], columns: Sequence[int]) -> None:
        if type(self.scores) is dict:
            found = self._score_in_python(block, answer, rows, columns)
            self.scores = self.scores | found if self.scores else found
            return
        from treeai._systems.tactics.pipeline import array_scoring

        groups: Iterable[tuple[list[int], Sequence[int]]] = [(rows, columns)]
        if len(rows) * len(columns) >= VECTOR_FROM:
            scorer = self._scorer(answer, columns)
            if (rejections := array_scoring.score_all(scorer, self.units, rows, self.scores)) is not None:
                self._keep(block, rejections)
                return
            groups = array_scoring.worth_scoring(scorer, self.units, rows)
        for some_rows, some_columns in groups:
            array_scoring.store_cells(self.scores, self._score_in_python(block, answer, some_rows, some_columns))

    def _score_in_python(
        self, block: Block, answer: Answer, rows: list[int], columns: Sequence[int]
    ) -> dict[int, float]:
        command, variant = answer
        loop = scoring_loop(command, self._batch.score_adjustment)
        given = (self._inputs.ctx, self.units, rows, self.targets, columns, variant)
        scores: dict[int, float] | None = loop.run(*given) if loop else None
        if scores is None or isnan(sum(scores.values())):
            scores = {}
        elif command.obeys_by_target and command.valid_target:  # the reference tells which of the two stopped a unit
            scored = {cell // len(self.targets) for cell in scores}
            rows = [row for row in rows if row not in scored]
        else:
            return scores
        self._keep(block, self._scorer(answer, columns).fill(self.units, rows, scores))
        return scores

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
        if self.placer and (refusal := self.placer.refusals.get(unit)):
            return self._why_rejected(unit, *refusal) if isinstance(refusal[0], Answer) else refusal
        placement = self.placements[row]
        if not placement.blocks:
            return None
        block = placement.blocks[0] if len(placement.blocks) == 1 else self._first_scored(placement.blocks)
        answer = placement[block[2]]
        assert answer is not None
        command = answer.command
        columns = self._selection.columns_for(command, block[2])
        if not columns:
            first = self.targets[self._selection.columns[block[2]][0]]
            return f"'{command}' takes {command.needs}, and {first} is not one", command.written.where("target")
        rejection = self._rejections and self._rejections.get((block, row))
        if not rejection:  # a loop has scored it, so the command's only check has stopped it
            [check], _ = checks_and_terms(rules_of(command, None))
            rejection = Rejection(*check, columns[0])
        return self._why_rejected(unit, answer, rejection)

    def _first_scored(self, blocks: Sequence[Block]) -> Block:
        return next(block for placement in self.placements for block in placement.blocks if block in blocks)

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
