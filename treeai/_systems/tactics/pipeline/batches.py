"""Running one batch: filter, pair, allocate, recheck. And then, for the units that are left over, saying why."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import Any

from treeai._core.actors import Actor, Target
from treeai._core.diagnostics import counted
from treeai._core.set_order import in_order
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.orders.unit import why_queued
from treeai._systems.tactics.pipeline.filtering import Filtered, filter_targets, filter_units, why_filtered
from treeai._systems.tactics.pipeline.inputs import Inputs, Selection
from treeai._systems.tactics.pipeline.pairing import Pairing, are_one_team, is_same
from treeai._systems.tactics.pipeline.parameters import Terms
from treeai._systems.tactics.pipeline.plain_batches import known_answers, pair_plainly
from treeai._systems.tactics.pipeline.pooling import in_pool
from treeai._systems.tactics.pipeline.reasons import Idle, Stage, Why, worded
from treeai._systems.tactics.pipeline.report import Report
from treeai._systems.tactics.pipeline.resolving import Resolution
from treeai._systems.tactics.solvers.allocators import greedy
from treeai._systems.tactics.solvers.problem import AllocationProblem, CellFinder
from treeai._systems.tactics.solvers.table import NO_TARGET, Cells, ScoreTable

Picks = dict[Actor, tuple[Any, ...]]  # by unit, the fields of its `Pick`
_SHARE, _CURRENT = 3, 7  # two of those


class BatchRun:
    """One batch in one evaluation. It notes no reasons as it goes, since most units are assigned in the end.

    Attributes:
        kept: How many of its units stay as they are, and count toward its limits.
        limit: How many more it may pick, and `count` how many it has.
        leaving: The units whose orders it would have replaced, which go on to their queues instead.
        plain: If `run_plainly` has run it, the fields of its table, for explaining the units that are left over.
        refusal: Why it picked nobody, if its own settings are the cause.
    """

    __slots__ = (
        "_filtered",
        "_noted",
        "_pairing",
        "_room",
        "_selection",
        "_table",
        "_units",
        "batch",
        "count",
        "inputs",
        "kept",
        "leaving",
        "limit",
        "plain",
        "refusal",
        "report",
        "terms",
    )

    def __init__(self, terms: Terms, inputs: Inputs, report: Report) -> None:
        self.terms = terms
        self.batch = terms.batch
        self.refusal = terms.passed_over
        self.inputs = inputs
        self.report = report
        self.kept = self.count = 0
        self.limit = terms.most
        self.plain: tuple[Any, ...] | None = None
        self.leaving: Collection[Actor] = ()
        self._selection: Selection | None = None
        self._noted: dict[Actor, tuple[Stage, Why]] | None = None  # the units that were picked and then stopped

    def keep(self, count: int) -> None:
        self.kept = count
        self.limit = max(self.terms.most - count, 0)

    def still_candidates(self, claims: list[Claim]) -> list[Claim]:
        """Those of the batch's earlier claims that it could make again, capacity aside."""
        if self.refusal:
            return []
        by_unit = {claim.order.unit: claim for claim in claims}
        units: Sequence[Actor] = [*by_unit]
        pool = self.inputs.pool
        if plain := pair_plainly(self, units, known_answers(units, self.inputs), claims):
            _, _, units, *_, current = plain
            return [by_unit[units[cell // len(pool.columns)]] for cell in current]
        units, _ = filter_units(self.batch, units, self.inputs)
        self._selection = filter_targets(self.batch, self.inputs)
        table = Pairing(self.batch, units, pool.select(pool.claimed(self._selection.places, claims)), 0, self.inputs)
        table.fill(self.report.capacities)
        self.favour_current(table)
        return [by_unit[units[row]] for row in dict.fromkeys([cell // table.width for cell in table.current])]

    def run(self, units: Sequence[Actor]) -> Picks:
        """Add the batch's report, and give its picks."""
        batch = self.batch
        inputs = self.inputs
        passed = units
        self._units = frozenset(units) if self.refusal else ()  # those that it passes over
        self._filtered: Filtered = ()
        if self.refusal:
            passed = ()
            selection = inputs.pool.select(())
        else:
            if batch.assignee_filters:
                passed, self._filtered = filter_units(batch, units, inputs)
            selection = self._selection = self._selection or filter_targets(batch, inputs)
        table = self._pairing = Pairing(batch, passed, selection, self.limit, inputs)
        table.fill(self.report.capacities)
        self._table: ScoreTable = table
        scores = table.scores
        picks: Picks = {}
        if (scores if type(scores) is dict else (scores == scores).any()) or (batch.allocator and not self.refusal):
            self.favour_current(table)
            if batch.pool is not None:
                self._table = in_pool(table, batch.pool.asset, self.report.capacities, self.report.kept, inputs)
            elif inputs.policy is not None and "team" in inputs.policy.per:
                self._table = self.by_team(table, selection.places)
            picks = self.pick(self._table)
            if table.queued or self.terms.fewest > 0:
                picks = self.settle(picks, self._table, table.queued)
            self.count = len(picks)
            # What greedy leaves a unit over for is full for good. What an allocator passed over may fill up later.
            self._room = table.room.copy() if batch.allocator else table.room
        self.report.seen += (batch, len(units), passed, table.targets, len(selection.places), scores, table.answers)
        self.report.seen += (self.kept, self.refusal, len(picks))
        return picks

    def by_team(self, table: ScoreTable, places: Sequence[int]) -> ScoreTable:
        """The table with the room of each team, if its units are of several."""
        if are_one_team(table.units):
            return table
        teams = {unit.team: unit for unit in table.units}
        groups = dict(zip(teams, count()))
        rooms = [
            self.report.capacities.numbers(places, unit, self.batch.intent, self.inputs) for unit in teams.values()
        ]
        numbers = [[room[place] for place in places] for room in rooms]
        return table.divided([groups[unit.team] for unit in table.units], numbers)

    def favour_current(self, table: Pairing) -> None:
        """Find each unit's present pairing among its candidates, and give it the keep bonus."""
        held = self.inputs.ledger.of(self.inputs.context)
        if not held:
            return
        physicals = self.report.capacities.physicals
        columns: dict[object, list[int]] = {}
        for column, number in enumerate(table.physical):
            columns.setdefault(physicals[number], []).append(column)
        scores = table.by_cell()
        for row, unit in enumerate(table.units):
            for column in columns.get(held[unit].physical, ()) if unit in held else ():
                target = table.targets[column]
                answer: Any = table.answers[row][NO_TARGET if target is None else target.source_tag]
                score = table.score(row, column) + self.terms.keep_bonus
                if score == score and is_same(held[unit].order, answer, target):
                    scores[cell := row * table.width + column] = score
                    table.current[cell] = None

    def settle(self, picks: Picks, table: ScoreTable, queued: Sequence[int]) -> Picks:
        """The picks without the units that have queues; or none, if they are too few."""
        leaving = []
        # A unit with a queue takes no new order from a plan, so the room that it was given goes to the others.
        while queued and (rows := _rows_with_new_orders(queued, table, picks)):
            self.withdraw(picks)
            for row in rows:
                leaving.append(table.units[row])
                table.rule_out(row)
            picks = self.pick(table)
        if len(picks) + self.kept < self.terms.fewest:
            short = f"could have only {counted(len(picks) + self.kept, 'unit')}"
            reason = f"the batch {self.batch.label} {short}, and its min_assignments is {self.terms.fewest:g}"
            self.refusal = (reason, self.batch.written.where("min_assignments"))
            for unit in leaving:
                self.note(unit, "capacity", self.refusal)
            self.withdraw(picks)
            return {}
        if leaving:
            self.leaving = dict.fromkeys(leaving)
            for unit in leaving:
                reason = f"{why_queued(self.inputs.orders.units[unit])}, and starts in place of a new one from the plan"
                self.note(unit, "commit", (reason, self.inputs.at))
        return picks

    def pick(self, table: ScoreTable) -> Picks:
        picks: Picks = {}
        id = self.terms.id
        commit_for = self.terms.commit_for
        room = table.room
        taken = self.report.capacities.taken
        scores = table.by_cell()
        for cell in self.rechecked(table, picks) if self.batch.allocator else greedy(table):
            row, column = divmod(cell, len(table.targets))
            unit = table.units[row]
            target = table.targets[column]
            number = table.physical[column]
            answer = table.answers[row][NO_TARGET if target is None else target.source_tag]
            picks[unit] = (unit, answer, target, number, scores[cell], id, commit_for, cell in table.current)
            room[number] -= 1
            taken[number] += 1
        return picks

    def withdraw(self, picks: Picks) -> None:
        capacities = self.report.capacities
        for pick in picks.values():
            capacities.room[pick[_SHARE]] += 1
            capacities.taken[pick[_SHARE]] -= 1

    def allocate(self, table: ScoreTable) -> Iterator[int]:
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
                yield cell[0] * table.width + cell[1]
            else:
                self.refuse(unit, target, "that was not a candidate")

    def rechecked(self, table: ScoreTable, picks: Picks) -> Iterator[int]:
        """An allocator is not trusted: each pick must be of a unit that is still free, and within capacity."""
        for cell in self.allocate(table):
            row, column = divmod(cell, table.width)
            unit = table.units[row]
            target = table.targets[column]
            number = table.physical[column]
            if unit in picks:
                self.refuse(unit, target, "the unit had been picked already")
            elif table.room[number] < 1:
                self.refuse(unit, target, worded(self.report.capacities.why_full(number, target, self.inputs)[0]))
            elif len(picks) == table.limit:
                self.refuse(unit, target, f"the batch had reached its max_assignments of {self.terms.most}")
            else:
                yield cell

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
        self.note(unit, "commit", (reason, at))

    def note(self, unit: Actor, stage: Stage, why: Why) -> None:
        self._noted = self._noted or {}
        self._noted.setdefault(unit, (stage, why))

    def add_stops(self, left: Sequence[Actor], idle: dict[Actor, list[Idle]]) -> None:
        """Give each unit that no batch has taken its furthest stop in this one, with the values that it has now."""
        if self.plain:
            self._take_over(self.plain)
        paired = self._pairing.units
        rows = dict(zip(paired, count()))
        among = (*self.plain[0], self._table.width - 1) if self.plain else range(self._table.width)
        best = self._table.best_columns([rows[unit] for unit in left if unit in rows], among)
        label = self.batch.label
        dropped = {unit: use for use, before, after in self._filtered for unit in set(before).difference(after)}
        for unit in left:
            if self._noted and unit in self._noted:
                stage, why = self._noted[unit]
            elif unit in rows:
                stage, why = self._stop_of(rows[unit], best.get(rows[unit]))
            elif unit in dropped:
                stage, why = "filter", why_filtered(self.batch, unit, dropped[unit], self.inputs)
            elif self.terms.passed_over and unit in self._units:
                stage, why = "filter", self.terms.passed_over
            else:
                continue
            idle.setdefault(unit, []).append(Idle(stage, why[0], why[1], label))

    def _take_over(self, plain: tuple[Any, ...]) -> None:
        """Stand as if `run` had run the batch."""
        pool = self.inputs.pool
        places, by_tag, units, filtered, answers, scores, numbers, _ = plain
        selection = Selection(places, pool.columns, pool.actors, by_tag, None)
        if not places:
            self._selection = filter_targets(self.batch, self.inputs)
        table = self._pairing = Pairing(self.batch, units, selection, 0, self.inputs)
        table.answers = answers
        table.scores = scores
        table.physical = numbers
        self._table = table
        self._units = ()
        self._filtered = filtered
        self._room = self.report.capacities.room

    def _stop_of(self, row: int, best_column: int | None) -> tuple[Stage, Why]:
        if best_column is not None:
            return "capacity", self.refusal or self.why_left_over(best_column)
        if why := self._pairing.why_no_candidate(row):
            return "command", why
        unit = self._pairing.units[row]
        placement = self._pairing.answers[row]
        resolution = Resolution(self.batch.intent, self.inputs)
        if not self._pairing.selection.places and (placement[None] or resolution.may_need_a_target(unit)):
            return "filter" if self.inputs.pool.targets else "source", self.why_no_target()
        return "resolver", resolution.why_not(unit, list(placement))

    def why_left_over(self, column: int) -> Why:
        batch = self.batch
        if self.count == self.limit:
            kept = f", with {counted(self.kept, 'unit')} kept from before" if self.kept else ""
            reason = f"the batch {batch.label} has reached its max_assignments of {self.terms.most}{kept}"
            return reason, batch.written.where("max_assignments")
        if self._room[number := self._table.physical[column]] < 1:
            return self.report.capacities.why_full(number, self._table.targets[column], self.inputs)
        at = batch.written.where("allocator")
        fault = self.inputs.faults.by_location.get(at)
        return fault.message if fault else f"the allocator {batch.allocator_name} passed it over", at

    def why_no_target(self) -> Why:
        if self._selection and (use := self._selection.emptied_by):
            return f"it needs a target, and none passes {use.label} in the batch {self.batch.label}", use.at
        reports = self.report.target_sources
        if not reports:
            return "it needs a target, and there are no target sources", self.inputs.at
        states = (f"{one.use.extension.name} {'is ' * (one.status != 'failed')}{one.status}" for one in reports)
        return f"it needs a target, and the sources found none ({', '.join(states)})", reports[0].use.at


def _rows_with_new_orders(rows: Sequence[int], table: ScoreTable, picks: Picks) -> list[int]:
    return [row for row in rows if (pick := picks.get(table.units[row])) and not pick[_CURRENT]]
