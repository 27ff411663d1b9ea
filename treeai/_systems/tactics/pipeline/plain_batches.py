"""The usual batch, without the steps that cannot matter to it.

It is small and has the default allocator. Its units are all like the others of their types, and its filters and rules
are pure and raise nothing. The shortcut changes nothing until it knows all that, and otherwise leaves the batch to
`BatchRun`, whose results it must equal.

Its table has a column for every target in the pool, so nothing is copied or numbered again for it.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from treeai._core.actors import Actor
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.ledger import Claim
from treeai._systems.tactics.pipeline import pairing
from treeai._systems.tactics.pipeline.compiled_scoring import score_in_loop
from treeai._systems.tactics.pipeline.filtering import filter_units, passing_places
from treeai._systems.tactics.pipeline.filters import AllowedTags
from treeai._systems.tactics.pipeline.inputs import Inputs, Pool, mark_of, places_by_tag, suiting
from treeai._systems.tactics.pipeline.pairing import is_same
from treeai._systems.tactics.pipeline.placing import Placement, is_typical, rows_by_block
from treeai._systems.tactics.solvers.allocators import take_in_order
from treeai._systems.tactics.solvers.table import NO_TARGET, Answer

if TYPE_CHECKING:
    from treeai._systems.tactics.pipeline.batches import BatchRun, Picks

_MOST_REMEMBERED = 512  # keys and layouts, for one batch


class Busy(NamedTuple):
    """In place of the type of a unit that has an order which the session cannot replace."""

    unit_type: UnitType


Known = dict[Actor, UnitType | Busy]  # the units that their types' `fixed_answers` hold for
_Key = tuple[str | None, ...]
# Each row's placement; each block's answer, source tag and rows; and each `can_obey` to ask, with its row and variant.
_Layout = tuple[list[Placement], list[tuple[Answer, str | None, list[int]]], list[tuple[Any, int, int]]]


def known_answers(units: Sequence[Actor], inputs: Inputs) -> Known:
    """What holds for the units, until any of the game's code runs. They must have the same room."""
    orders_of = inputs.orders.units
    context = inputs.context
    known = {}
    for unit in units:
        orders = orders_of.get(unit)
        if orders and not orders.queue and is_typical(unit):
            known[unit] = orders.unit_type if orders.is_open_to(context) else Busy(orders.unit_type)
    if inputs.policy and "team" in inputs.policy.per and not pairing.are_one_team(units):
        return {unit: kind for unit, kind in known.items() if unit.team == units[0].team}
    return known


def _key_of(batch: Batch, tags: _Key) -> _Key | None:
    """The intent, and those of a pool's source tags that a batch takes. Empty if it filters by more than those.

    None if it cannot be plain.
    """
    filters = [use.prepared for use in batch.target_filters if type(use.prepared) is AllowedTags]
    others = [use for use in batch.target_filters if type(use.prepared) is not AllowedTags]
    if batch.allocator or batch.pool or not all(callable(use.prepared) for use in (*batch.assignee_filters, *others)):
        return None
    if others:
        return ()
    return (batch.intent, *[tag for tag in tags if all(allowed[tag] for allowed in filters)])


def _lay_out(key: _Key, kinds: Sequence[Any]) -> _Layout | None:
    """The layout for units of those kinds. None until `BatchRun` has placed one of each type."""
    placements = []
    for kind in kinds:
        is_busy = type(kind) is Busy
        if kind is None or not (placement := (kind.unit_type if is_busy else kind).fixed_answers.get(key)):
            return None
        placements.append(placement.refused() if is_busy else placement)
    blocks = [(placements[rows[0]][tag], tag, rows) for (_, _, tag), rows in rows_by_block(placements).items()]
    conditions = [
        (command.can_obey, row, variant) for row, one in enumerate(placements) for command, variant in one.conditions
    ]
    return None if any(answer.command.obeys_by_target for answer, _, _ in blocks) else (placements, blocks, conditions)


def _remember(memory: dict[Any, Any], key: object, value: Any) -> Any:
    if len(memory) >= _MOST_REMEMBERED:
        memory.clear()
    return memory.setdefault(key, value)


def pair_plainly(
    run: BatchRun, units: Sequence[Actor], known: Known, claims: list[Claim] | None = None
) -> tuple[Any, ...] | None:
    """The fields of a batch's table, or None if it is not plain. With `claims`, it has only their targets."""
    batch = run.batch
    inputs = run.inputs
    pool = inputs.pool
    by_tag = pool.by_tag
    memory = batch.memory
    try:
        key = memory[pool.tags]
    except KeyError:
        key = _remember(memory, pool.tags, _key_of(batch, pool.tags))
    bonus = run.terms.keep_bonus
    if key is None or run.refusal or bonus * 0.0:  # an infinite bonus can make a score NaN
        return None
    passed, filtered = filter_units(batch, units, inputs) if batch.assignee_filters else (units, ())
    places = by_tag[key[1]] if len(key) == 2 else passing_places(batch, inputs)[0]
    if claims or not key:
        places = pool.claimed(places, claims) if claims else places
        by_tag = places_by_tag(pool.targets, places)
        key = (batch.intent, *by_tag)
    by_mark = pool.by_mark or _by_mark(places, pool)
    size = len(places)
    if len(passed) * (size + 1) >= pairing.VECTOR_FROM or len(by_mark) < size:
        return None
    try:
        layout = memory[kinds := (key, *map(known.get, passed))]
    except KeyError:
        if not (layout := _lay_out(key, kinds[1:])):
            return None
        _remember(memory, kinds, layout)

    placements, blocks, conditions = layout
    try:
        for can_obey, row, variant in conditions:
            if not can_obey.evaluate(inputs.ctx, passed[row], None, variant):
                return None
    except Exception:  # which `BatchRun` reports
        return None
    scores: dict[int, float] = {}
    current = []
    targets = pool.columns
    width = len(targets)
    held = inputs.ledger.of(inputs.context)
    for answer, tag, rows in blocks:
        command = answer.command
        columns = by_tag.get(tag, ())
        if command.target != pool.kinds.get(tag):
            columns = suiting(command, columns, targets, pool.actors)
        if not score_in_loop(answer, batch.score_adjustment, inputs.ctx, passed, rows, targets, columns, scores):
            return None
        for row in rows:
            if (claim := held.get(passed[row])) is None:
                continue
            order = claim.order
            aim = order.target
            column = by_mark.get(aim.actor or mark_of(aim), -1) if aim else width - 1
            if (
                column in columns
                and (cell := row * width + column) in scores
                and is_same(order, answer, targets[column])
            ):
                current.append(cell)
    current.sort()
    for cell in current:
        scores[cell] += bonus
    numbers = run.report.capacities.numbers(places, passed[0] if passed else None, batch.intent, inputs)
    return places, by_tag, passed, filtered, placements, scores, numbers, current


def _by_mark(places: Sequence[int], pool: Pool) -> dict[Hashable, int]:
    return {mark_of(pool.targets[place]): place for place in places}


def run_plainly(run: BatchRun, units: Sequence[Actor], known: Known) -> Picks | None:
    """As `BatchRun.run`. None if the batch is not plain."""
    terms = run.terms
    table = None if terms.fewest else pair_plainly(run, units, known)
    if table is None:
        return None
    places, _, passed, _, answers, scores, numbers, current = table
    report = run.report
    targets = run.inputs.pool.columns
    picks: Picks = {}
    if scores:
        width = len(targets)
        capacities = report.capacities
        taken = capacities.taken
        id = terms.id
        commit_for = terms.commit_for
        for cell in take_in_order(scores, current, width, numbers, capacities.room, len(passed), run.limit):
            unit = passed[row := cell // width]
            target = targets[column := cell % width]
            number = numbers[column]
            answer = answers[row][target.source_tag if target else NO_TARGET]
            picks[unit] = (unit, answer, target, number, scores[cell], id, commit_for, cell in current)
            taken[number] += 1
    run.plain = table
    run.count = len(picks)
    report.seen += (run.batch, len(units), passed, targets, len(places), scores, answers, run.kept, None, len(picks))
    return picks
