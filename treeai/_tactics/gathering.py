"""The first step of an evaluation: asking the sources, and pooling what they give."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from typing import Any

from treeai._core.actor import Actor
from treeai._core.context import Context
from treeai._core.tags import fold
from treeai._core.target import Target, as_target
from treeai._tactics.evaluation import SourceReport
from treeai._tactics.faults import Faults
from treeai._tactics.sources import OpenSource

logger = logging.getLogger("treeai.tactics")


def gather_units(sources: Sequence[OpenSource], ctx: Context, faults: Faults) -> tuple[list[Actor], list[SourceReport]]:
    reports = [_ask(source, _as_unit, ctx, faults) for source in sources]
    return list(dict.fromkeys([unit for report in reports for unit in report.items])), reports


def gather_targets(
    sources: Sequence[OpenSource], ctx: Context, faults: Faults
) -> tuple[list[Target], list[SourceReport]]:
    reports = [_ask(source, as_target, ctx, faults) for source in sources]
    pool: dict[object, Target] = {}
    for report in reports:
        for target in report.items:
            tag = target.source_tag
            pool.setdefault((target.actor, target._given, tag and fold(tag)), target)
    return list(pool.values()), reports


def _as_unit(item: Any, source_tag: str | None) -> Actor:
    unit = item.actor if isinstance(item, Target) else item
    if not isinstance(unit, Actor):
        raise TypeError(f"an assignee must be an actor, not {item}")
    return unit


def _ask(source: OpenSource, convert: Callable[[Any, str | None], Any], ctx: Context, faults: Faults) -> SourceReport:
    use, tag = source.use, source.use.extras.get("source_tag")
    try:
        given = source.gather(ctx)
        items = [item for thing in (() if given is None else given) if not (item := convert(thing, tag)).removed]
    except Exception as error:
        faults.note(use.at, f"the source {use.extension.name} gave nothing", error)
        return SourceReport(use, "failed", [])
    if logger.isEnabledFor(logging.DEBUG):
        logger.debug("%s: the source %s gave [%s]", ctx.actor, use.label, ", ".join(map(str, items)))
    return SourceReport(use, "pending" if given is None else "ok" if items else "empty", items)
