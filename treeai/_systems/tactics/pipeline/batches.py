"""Running one batch: filter, pair, allocate, recheck."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from treeai._core.actors import Actor, Target
from treeai._core.diagnostics import counted
from treeai._core.set_order import in_order
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.orders.unit import why_queued
from treeai._systems.tactics.pipeline.filtering import filter_targets, filter_units
from treeai._systems.tactics.pipeline.inputs import Inputs, Pool
from treeai._systems.tactics.pipeline.pairing import Pairing
from treeai._systems.tactics.pipeline.parameters import Terms
from treeai._systems.tactics.pipeline.reasons import Stops, Why, because, worded
from treeai._systems.tactics.pipeline.report import BatchReport, Pick, Report
from treeai._systems.tactics.solvers.allocators import greedy
from treeai._systems.tactics.solvers.problem import AllocationProblem, CellFinder
from treeai._systems.tactics.solvers.table import NO_TARGET, Cell, Cells, ScoreTable


class BatchRun:
    """One batch in one evaluation.

    Attributes:
        kept: How many of its units stay as they are, and count toward its limits.
        leaving: The units whose orders it would have replaced, which go on to their queues instead.
    """

    __slots__ = ("_filtered", "batch", "inputs", "kept", "leaving", "pool", "report", "stops", "terms")

    def __init__(self, terms: Terms, pool: Pool, inputs: Inputs, report: Report) -> None:
        self.terms = terms
        self.batch = terms.batch
        self.pool = pool
        self.inputs = inputs
        self.report = report
        self.stops = Stops(terms.batch.label)
        self.kept = 0
        self.leaving: Collection[Actor] = ()
        self._filtered: tuple[Sequence[int], Use | None] | None = None  # the targets, if they were filtered early

    def still_candidates(self, claims: list[Claim]) -> list[Claim]:
        """Those of the batch's earlier claims that it could make again, capacity aside."""
        if not claims or self.terms.passed_over:
            return []
        by_unit = {claim.order.unit: claim for claim in claims}
        unheard = Stops(self.batch.label)  # a unit that fails here goes through the batches with the others
        units = filter_units(self.batch, list(by_unit), self.inputs, unheard)
        self._filtered = filter_targets(self.batch, self.pool, self.inputs)
        aims = {claim.order.target for claim in claims}
        places = [place for place in self._filtered[0] if self.pool.targets[place] in aims]
        table = self.table(Pairing(self.batch, units, self.pool, places, self.inputs, unheard), places)
        self.favour_current(table)
        return [by_unit[units[row]] for row in table.current]

    def run(self, units: Sequence[Actor], earlier: int) -> dict[Actor, Pick]:
        """Add the batch's report, and give its picks. `earlier` is how many the batches before it made."""
        batch = self.batch
        stops = self.stops
        refusal = self.terms.passed_over
        if refusal:
            for unit in units:
                stops.note(unit, "filter", because, *refusal)
        passed = () if refusal else filter_units(batch, units, self.inputs, stops)
        places, last_filter = ((), None) if refusal else self._filtered or filter_targets(batch, self.pool, self.inputs)
        pairing = Pairing(batch, passed, self.pool, places, self.inputs, stops)
        for unit in pairing.wanting_a_target:
            stops.note(unit, "filter" if self.pool.targets else "source", self.why_no_target, last_filter)
        table = self.table(pairing, places)
        picks: dict[Actor, Pick] = {}
        if pairing.has_candidates or (batch.allocator and not refusal):
            self.favour_current(table)
            by_team = self.inputs.policy is not None and "team" in self.inputs.policy.per
            picks, refusal = self.choose(self.by_team(table, places) if by_team else table, pairing.queued)
        own = range(earlier, earlier + len(picks))
        seen = (len(units), passed, table.targets, table.flat(), table.answers, pairing.resolved)
        self.report.batches.append(BatchReport(batch, *seen, self.kept, refusal, own))
        return picks

    def table(self, pairing: Pairing, places: Sequence[int]) -> ScoreTable:
        """The scores, with the room that the first unit's team has."""
        capacities = self.report.capacities
        units = pairing.units
        numbers = capacities.numbers(places, units[0].team, self.batch.intent, self.inputs) if units else places
        physical = [*numbers, capacities.no_target]
        limit = max(self.terms.most - self.kept, 0)
        return ScoreTable(units, pairing.targets, pairing.scores, pairing.answers, {}, physical, capacities.room, limit)

    def by_team(self, table: ScoreTable, places: Sequence[int]) -> ScoreTable:
        """The table with the room of each team, if its units are of several."""
        teams: dict[str | None, int] = {}
        groups = [teams.setdefault(unit.team, len(teams)) for unit in table.units]
        if len(teams) < 2:
            return table
        numbers = self.report.capacities.numbers
        return table.divided(groups, [numbers(places, team, self.batch.intent, self.inputs) for team in teams])

    def favour_current(self, table: ScoreTable) -> None:
        """Find each unit's present pairing among its candidates, and give it the keep bonus."""
        held = self.inputs.ledger.of(self.report.context)
        if not held or not table.units:
            return
        targets = table.targets
        bonus = self.terms.keep_bonus
        physicals = self.report.capacities.physicals
        columns: dict[object, tuple[int, ...]] = {}
        for column, number in enumerate(table.physical):
            key = physicals[number]
            columns[key] = (*columns[key], column) if key in columns else (column,)
        current = table.current
        for row, unit in enumerate(table.units):
            if unit not in held or (claim := held[unit]).physical not in columns:
                continue
            order = claim.order
            for column in columns[claim.physical]:
                target = targets[column]
                line = table.scores[row]
                score = line[column] + bonus
                if score == score and (target is order.target or target == order.target):
                    command, variant = table.answers[row][NO_TARGET if target is None else target.source_tag]  # type: ignore[misc]
                    if command.name == order.command.name and variant == order.variant:
                        line[column] = score
                        current[row] = (*current[row], column) if row in current else (column,)

    def choose(self, table: ScoreTable, queued: list[int]) -> tuple[dict[Actor, Pick], Why | None]:
        """The batch's picks; or none, and why, if they are too few."""
        leaving = []
        picks = self.pick(table)
        # A unit with a queue takes no new order from a plan, so the room that it was given goes to the others.
        while queued and (
            rows := [row for row in queued if (pick := picks.get(table.units[row])) and not pick.current]
        ):
            self.withdraw(picks)
            for row in rows:
                leaving.append(table.units[row])
                table.rule_out(row)
            picks = self.pick(table)
        refusal = None
        if len(picks) + self.kept < self.terms.fewest:
            short = f"could have only {counted(len(picks) + self.kept, 'unit')}"
            reason = f"the batch {self.batch.label} {short}, and its min_assignments is {self.terms.fewest:g}"
            refusal = (reason, self.batch.written.where("min_assignments"))
            for unit in (*picks, *leaving):
                self.stops.note(unit, "capacity", because, *refusal)
        elif leaving:
            self.leaving = dict.fromkeys(leaving)
            for unit in leaving:
                reason = f"{why_queued(self.inputs.orders.units[unit])}, and starts in place of a new one from the plan"
                self.stops.note(unit, "commit", because, reason, self.inputs.at)
        if len(picks) < len(table.units):
            self.note_left_over(table, picks, refusal)
        if refusal:
            self.withdraw(picks)
        return {} if refusal else picks, refusal

    def pick(self, table: ScoreTable) -> dict[Actor, Pick]:
        return self.recheck(self.allocate(table) if self.batch.allocator else greedy(table), table)

    def withdraw(self, picks: dict[Actor, Pick]) -> None:
        capacities = self.report.capacities
        for pick in picks.values():
            capacities.room[pick.share] += 1
            capacities.taken[pick.share] -= 1

    def allocate(self, table: ScoreTable) -> Iterator[Cell]:
        """The picks of the batch's own allocator that were candidates."""
        use = self.batch.allocator
        assert use is not None
        try:
            picks = use.call(self.inputs.ctx, AllocationProblem(table.compacted()))
            pairs = [] if isinstance(picks, Cells) else [(pick[0], pick[1]) for pick in in_order(picks)]
        except Exception as error:
            consequence = f"the allocator {self.batch.allocator_name} failed, so it assigned nobody"
            self.inputs.faults.note(self.batch.written.where("allocator"), consequence, error)
            return
        yield from picks if isinstance(picks, Cells) else ()
        cells = CellFinder(table)
        for unit, target in pairs:
            if cell := cells.cell(unit, target):
                yield cell
            else:
                self.refuse(unit, target, "that was not a candidate")

    def recheck(self, cells: Iterable[Cell], table: ScoreTable) -> dict[Actor, Pick]:
        """An allocator is not trusted: each pick must be of a unit that is still free, and within capacity."""
        picks: dict[Actor, Pick] = {}
        id = self.terms.id
        commit_for = self.terms.commit_for
        capacities = self.report.capacities
        room = capacities.room
        for row, column in cells:
            unit = table.units[row]
            target = table.targets[column]
            number = table.physical[column]
            if unit in picks:
                self.refuse(unit, target, "the unit had been picked already")
            elif room[number] < 1:
                self.refuse(unit, target, worded(capacities.why_full(number, target, self.inputs)[0]))
            elif len(picks) == table.limit:
                self.refuse(unit, target, f"the batch had reached its max_assignments of {self.terms.most}")
            else:
                answer = table.answers[row][NO_TARGET if target is None else target.source_tag]
                score = float(table.scores[row][column])
                is_current = column in table.current.get(row, ())
                fields = (unit, answer, target, number, score, id, commit_for, is_current)
                picks[unit] = tuple.__new__(Pick, fields)  # quicker
                room[number] -= 1
                capacities.taken[number] += 1
        return picks

    def refuse(self, unit: Any, target: Any, reason: str) -> None:
        batch = self.batch
        reason = f"{batch.allocator_name} picked {target or 'no target'}, but {reason}"
        at = batch.written.where("allocator")
        if not isinstance(unit, Actor):
            error = TypeError(f"{unit!r} is not a unit")
            self.inputs.faults.note(at, f"a pick of {batch.allocator_name} was refused", error)
            return
        shown = Target(target) if isinstance(target, Actor) else target if isinstance(target, Target) else None
        self.report.refused += ((unit, "failed", None, 0, shown, None, batch.label, reason),)
        self.stops.note(unit, "commit", because, reason, at)

    def note_left_over(self, table: ScoreTable, picks: dict[Actor, Pick], refusal: Why | None) -> None:
        rows = [row for row, unit in enumerate(table.units) if unit not in picks]
        for row, column in zip(rows, table.best_columns(rows), strict=True):
            if column is None:
                continue
            if refusal:
                self.stops.note(table.units[row], "capacity", because, *refusal)
                continue
            number = table.physical[column]
            full = number if self.report.capacities.room[number] < 1 else None
            at_limit = len(picks) == table.limit
            self.stops.note(table.units[row], "capacity", self.why_left_over, full, table.targets[column], at_limit)

    def why_left_over(self, full: int | None, target: Target | None, at_limit: bool) -> Why:
        batch = self.batch
        if at_limit:
            kept = f", with {counted(self.kept, 'unit')} kept from before" if self.kept else ""
            reason = f"the batch {batch.label} has reached its max_assignments of {self.terms.most}{kept}"
            return reason, batch.written.where("max_assignments")
        if full is not None:
            return self.report.capacities.why_full(full, target, self.inputs)
        at = batch.written.where("allocator")
        fault = self.inputs.faults.by_location.get(at)
        return fault.message if fault else f"the allocator {batch.allocator_name} passed it over", at

    def why_no_target(self, use: Use | None) -> Why:
        if use is not None:
            return f"it needs a target, and none passes {use.label} in the batch {self.batch.label}", use.at
        reports = self.report.target_sources
        if not reports:
            return "it needs a target, and there are no target sources", self.inputs.at
        states = (f"{one.use.extension.name} {'is ' * (one.status != 'failed')}{one.status}" for one in reports)
        return f"it needs a target, and the sources found none ({', '.join(states)})", reports[0].use.at
