"""The usual batch, without the steps that cannot matter to it.

It is small, has the default allocator, and takes the targets of one source tag. Its units are all like the others of
their types and free to be ordered, and its rules are pure and raise nothing. The shortcut changes nothing until it
knows all that, and otherwise leaves the batch to `BatchRun`, whose results it must equal.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from math import nan
from typing import TYPE_CHECKING, Any

from treeai._core.actors import Actor
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.pipeline import pairing
from treeai._systems.tactics.pipeline.compiled_scoring import score_in_loop
from treeai._systems.tactics.pipeline.filtering import filter_units
from treeai._systems.tactics.pipeline.filters import AllowedTags
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.placing import is_typical, rows_by_block
from treeai._systems.tactics.solvers.allocators import take_in_order

if TYPE_CHECKING:
    from treeai._systems.tactics.pipeline.batches import BatchRun, Picks

_MOST_REMEMBERED = 256  # sets of source tags, for one batch

Known = dict[Actor, dict[Any, Any]]  # for each unit, the `fixed_answers` that hold for it
_NOTHING: dict[Any, Any] = {}


def known_answers(units: Sequence[Actor], inputs: Inputs) -> Known:
    """What holds for each unit, until any of the game's code runs."""
    orders_of = inputs.orders.units.get
    context = inputs.context
    known = {}
    for unit in units:
        orders = orders_of(unit)
        if orders and not orders.queue and orders.is_open_to(context) and is_typical(unit):
            known[unit] = orders.unit_type.fixed_answers
        else:
            known[unit] = _NOTHING
    return known


def _key_of(batch: Batch, tags: tuple[str | None, ...]) -> tuple[str, str | None] | None:
    """The intent, and the one of a pool's source tags that a batch takes; if it can be plain."""
    filters = [use.prepared for use in batch.target_filters]
    if batch.allocator or batch.pool or not all(type(allowed) is AllowedTags for allowed in filters):
        return None
    taken = [tag for tag in tags if all(allowed[tag] for allowed in filters)]
    is_pure = all(callable(use.prepared) for use in batch.assignee_filters)
    return (batch.intent, taken[0]) if is_pure and len(taken) == 1 else None


def run_plainly(run: BatchRun, units: Sequence[Actor], known: Known, tags: tuple[str | None, ...]) -> Picks | None:
    """As `BatchRun.run`, for a pool with those source tags. None if the batch is not plain."""
    batch, id, fewest, most, bonus, commit_for, passed_over = run.terms
    try:
        key = batch.plain_keys[tags]
    except KeyError:
        key = _key_of(batch, tags)
        if len(batch.plain_keys) < _MOST_REMEMBERED:
            batch.plain_keys[tags] = key
    if key is None or fewest or passed_over:
        return None
    inputs = run.inputs
    pool = inputs.pool
    tag = key[1]
    places = pool.by_tag[tag]
    passed, filtered = filter_units(batch, units, inputs) if batch.assignee_filters else (units, ())
    width = len(places) + 1
    if type(places) is not range or len(passed) * width >= pairing.VECTOR_FROM:
        return None

    answers: list[Any] = [*map(dict.get, map(known.__getitem__, passed), repeat(key))]
    if not all(answers):
        return None
    targets: list[Any] = pool.targets[places.start : places.stop]
    targets.append(None)
    actors = pool.actors[places.start : places.stop]
    suited = ("any", "actor" if all(actors) else None if any(actors) else "location")
    scores: dict[int, float] = {}
    for block, rows in rows_by_block(answers).items():
        answer = answers[rows[0]][block[2]]
        if answer.command.target not in suited or answer.command.obeys_by_target:
            return None
        if not score_in_loop(
            answer, batch.score_adjustment, inputs.ctx, passed, rows, targets, range(width - 1), scores
        ):
            return None

    capacities = run.report.capacities
    aims: list[Any] = (
        actors if suited[1] == "actor" else [*map(capacities.physicals.__getitem__, capacities.wholes(places))]
    )
    if not (pool.are_actors and pool.are_distinct) and len(set(aims)) < len(aims):
        return None
    if inputs.policy is not None and "team" in inputs.policy.per and not pairing.are_one_team(passed):
        return None
    physical = capacities.numbers(places, passed, batch.intent, inputs)
    picks: Picks = {}
    limit = most - run.kept if most > run.kept else 0
    if scores:
        current = []
        held = inputs.ledger.of(inputs.context)
        for row, unit in enumerate(passed):
            if unit in held and (claim := held[unit]).physical in aims:
                cell = row * width + (column := aims.index(claim.physical))
                score = scores.get(cell, nan) + bonus
                if score == score and pairing.is_same(claim.order, answers[row][tag], targets[column]):
                    scores[cell] = score
                    current.append(cell)
        taken = capacities.taken
        for cell in take_in_order(scores, current, width, physical, capacities.room, len(passed), limit):
            unit = passed[row := cell // width]
            number = physical[column := cell % width]
            picks[unit] = (
                unit,
                answers[row][tag],
                targets[column],
                number,
                scores[cell],
                id,
                commit_for,
                cell in current,
            )
            taken[number] += 1
    run.plain = (tag, passed, filtered, answers, scores, physical, len(picks) == limit)
    run.report.seen += (batch, len(units), passed, targets, scores, answers, run.kept, None, len(picks))
    return picks
