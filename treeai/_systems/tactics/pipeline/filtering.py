"""Applying a batch's filters to units and targets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import compress
from typing import Any

from treeai._core.actors import Actor
from treeai._language.schema.catalog import Use
from treeai._systems.tactics.definitions.commands import with_values
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.definitions.traits import FilterTraits
from treeai._systems.tactics.pipeline.filters import AllowedTags
from treeai._systems.tactics.pipeline.inputs import Inputs, Pool
from treeai._systems.tactics.pipeline.reasons import Stops, Why


def filter_units(batch: Batch, units: Sequence[Actor], inputs: Inputs, stops: Stops) -> Sequence[Actor]:
    for use in batch.assignee_filters:
        verdicts = _passing(use, units, inputs)
        for unit, passes in zip(units, verdicts, strict=True):
            if not passes:
                stops.note(unit, "filter", _why_filtered, batch, unit, use, inputs)
        units = list(compress(units, verdicts))
    return units


def filter_targets(batch: Batch, pool: Pool, inputs: Inputs) -> tuple[Sequence[int], Use | None]:
    """The places in the pool of the targets that pass; and if none does, the filter that removed the last."""
    targets, _, tags, _ = pool
    places: Sequence[int] = range(len(targets))
    for use in batch.target_filters if targets else ():
        if isinstance(allowed := use.prepared, AllowedTags):
            places = [place for place in places if allowed[tags[place]]]
        else:
            places = list(compress(places, _passing(use, [targets[place] for place in places], inputs)))
        if not places:
            return places, use
    return places, None


def _passing(use: Use, candidates: Sequence[Any], inputs: Inputs) -> list[Any]:
    """For each candidate, whether it passes a filter."""
    ctx = inputs.ctx
    if callable(test := use.prepared):
        try:
            return test(ctx, candidates)  # type: ignore[no-any-return]
        except Exception:
            pass  # it is pure, so it is safe to ask again, and to tell which one failed
    verdicts = []
    arguments = None
    for candidate in candidates:
        try:
            arguments = use.arguments.evaluate(ctx) if arguments is None else arguments
            if (verdict := use.extension.code(ctx, candidate, **arguments)) is None:
                raise TypeError("it must return a bool, not None. Is a `return` missing?")
            verdicts.append(bool(verdict))
        except Exception as error:
            inputs.faults.note(use.at, f"the filter {use.extension.name} failed, so {candidate} was left out", error)
            verdicts.append(False)
    return verdicts


def _why_filtered(batch: Batch, unit: Actor, use: Use, inputs: Inputs) -> Why:
    opening = f"the batch {batch.label} takes only units"
    traits = FilterTraits.of(use.extension.code)
    if traits.condition:
        values = with_values(use.arguments.given[traits.condition], inputs.ctx, unit)
        return lambda: f"{opening} for which " + re.sub(r"\bcandidate\b", "unit", values()), use.at
    tags = f", and its tags are [{', '.join(unit.tags)}]" if traits.reads_tags else ""
    return f"{opening} that pass {use.label}{tags}", use.at
