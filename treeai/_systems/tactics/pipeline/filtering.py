"""Applying a batch's filters to units and targets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from treeai._core.actors import Actor, Tags
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.definitions.commands import with_values
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.definitions.traits import FilterTraits
from treeai._systems.tactics.pipeline.filters import AllowedTags
from treeai._systems.tactics.pipeline.inputs import Inputs, Selection
from treeai._systems.tactics.pipeline.reasons import Why

Filtered = tuple[tuple[Use, Sequence[Actor], Sequence[Actor]], ...]  # each filter, with the units before and after it


def filter_units(batch: Batch, units: Sequence[Actor], inputs: Inputs) -> tuple[Sequence[Actor], Filtered]:
    filtered: Filtered = ()
    for use in batch.assignee_filters:
        passed = _passing(use, units, inputs)
        filtered += ((use, units, passed),)
        units = passed
    return units, filtered


def filter_targets(batch: Batch, inputs: Inputs) -> Selection:
    pool = inputs.pool
    filters = batch.target_filters if pool.targets else ()
    if len(filters) == 1 and type(allowed := filters[0].prepared) is AllowedTags:
        tags = [*filter(allowed.__getitem__, pool.by_tag)]
        if len(tags) == 1:
            return pool.select_tag(tags[0])
    return pool.select(*passing_places(batch, inputs))


def passing_places(batch: Batch, inputs: Inputs) -> tuple[Sequence[int], Use | None]:
    """The places of the targets that pass a batch's filters; and if none does, the filter that removed the last."""
    pool = inputs.pool
    places: Sequence[int] = range(len(pool.targets))
    for use in batch.target_filters if places else ():
        if type(allowed := use.prepared) is AllowedTags:
            tagged = [place for tag, some in pool.by_tag.items() if allowed[tag] for place in some]
            places = sorted(tagged if len(places) == len(pool.targets) else set(tagged).intersection(places))
        else:
            passed = _passing(use, [pool.targets[place] for place in places], inputs)
            if len(passed) < len(places):
                ids = set(map(id, passed))
                places = [place for place in places if id(pool.targets[place]) in ids]
        if not places:
            return places, use
    return places, None


def _passing(use: Use, candidates: Sequence[Any], inputs: Inputs) -> list[Any]:
    """The candidates that pass a filter."""
    ctx = inputs.ctx
    passed: list[Any] | None = use.prepared(ctx, candidates) if callable(use.prepared) else None
    if passed is not None:
        return passed
    passed = []
    arguments = None
    for candidate in candidates:
        try:
            arguments = use.arguments.evaluate(ctx) if arguments is None else arguments
            if (verdict := use.extension.code(ctx, candidate, **arguments)) is None:
                raise TypeError("it must return a bool, not None. Is a `return` missing?")
            if verdict:
                passed.append(candidate)
        except Exception as error:
            inputs.faults.note(use.at, f"the filter {use.extension.name} failed, so {candidate} was left out", error)
    return passed


def why_filtered(batch: Batch, unit: Actor, use: Use, inputs: Inputs) -> Why:
    traits = FilterTraits.of(use.extension.code)
    if traits.condition:
        values = with_values(use.arguments.given[traits.condition], inputs.ctx, unit)
        return lambda: f"{_opening(batch)} for which " + re.sub(r"\bcandidate\b", "unit", values()), use.at
    return partial(_not_passed, batch, use, unit.tags if traits.reads_tags else None), use.at


def _opening(batch: Batch) -> str:
    return f"the batch {batch.label} takes only units"


def _not_passed(batch: Batch, use: Use, tags: Tags | None) -> str:
    shown = "" if tags is None else f", and its tags are [{', '.join(tags)}]"
    return f"{_opening(batch)} that pass {use.label}{shown}"
