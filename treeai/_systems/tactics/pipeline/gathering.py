"""The first step of an evaluation: asking the sources, and pooling what they give."""

from __future__ import annotations

import logging
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter, is_
from typing import Any

from treeai._core.actors import Actor, Target, as_target, fold, follow, key_of, parts_of
from treeai._core.diagnostics import escaping_logger
from treeai._core.runtime import BaseContext
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.pipeline.inputs import Pool
from treeai._systems.tactics.pipeline.report import SourceReport
from treeai._systems.tactics.sources.source import OpenSource

_REMOVED = attrgetter("removed")

logger = escaping_logger("treeai.tactics")


def gather_units(
    sources: Sequence[OpenSource], ctx: BaseContext, faults: Faults
) -> tuple[list[Actor], list[SourceReport]]:
    units = []
    reports = []
    for source in sources:
        reports.append(_ask(source, _as_units, ctx, faults))
        units += reports[-1].items
    return (units if len(set(units)) == len(units) else list(dict.fromkeys(units))), reports


def gather_targets(sources: Sequence[OpenSource], ctx: BaseContext, faults: Faults) -> tuple[Pool, list[SourceReport]]:
    targets: list[Target] = []
    actors: list[Actor | None] = []
    tags: list[str | None] = []
    reports = []
    for source in sources:
        report = _ask(source, _as_targets, ctx, faults)
        reports.append(report)
        targets += report.items
        if report.items is source.targets:
            actors += source.actors
            tags += [source.use.extras.get("source_tag")] * len(source.actors)
        else:
            actors += [target.actor for target in report.items]
            tags += [target.source_tag for target in report.items]
    distinct = set(actors)
    if len(distinct) < len(actors):
        targets = _merged(targets)
        actors = [target.actor for target in targets]
        tags = [target.source_tag for target in targets]
    return Pool(targets, actors, tags, None not in distinct), reports


def _merged(targets: list[Target]) -> list[Target]:
    pool: dict[object, Target] = {}
    for target in targets:
        actor, position, source_tag, tags = parts_of(target)
        identity = (
            (actor, position, source_tag and fold(source_tag), tags or None) if key_of(target) is None else id(target)
        )
        pool.setdefault(identity, target)
    return list(pool.values())


def _as_units(source: OpenSource, items: Iterable[Any]) -> list[Actor]:
    units = [item if isinstance(item, Actor) else _as_unit(item) for item in items if item is not None]
    return [unit for unit in units if not unit.removed]


def _as_unit(item: Any) -> Actor:
    unit = item.actor if isinstance(item, Target) else item
    if not isinstance(unit, Actor):
        raise TypeError(f"an assignee must be an actor, not {item}")
    return unit


def _as_targets(source: OpenSource, items: Iterable[Any]) -> list[Target]:
    """An actor's target is live, so the one from the last evaluation will do."""
    items = list(items)
    keyed = source.keyed
    if keyed:
        source.keyed = {}
    if len(items) == len(source.actors) and all(map(is_, items, source.actors)) and not any(map(_REMOVED, items)):
        return source.targets
    tag = source.use.extras.get("source_tag")
    earlier = dict(zip(source.actors, source.targets, strict=True))
    actors = source.actors = []
    own = source.targets = []
    targets = []
    for item in items:
        if not isinstance(item, Actor):
            if item is not None and not (target := as_target(item, tag)).removed:
                targets.append(target if key_of(target) is None else _followed(target, keyed, source.keyed))
        elif not item.removed:
            target = earlier.get(item) or Target(item, None, tag)
            targets.append(target)
            own.append(target)
            actors.append(item)
    return own if len(own) == len(targets) else targets


def _followed(latest: Target, before: dict[Hashable, Target], now: dict[Hashable, Target]) -> Target:
    """The one target that stands for a key, moved to where the source now has it."""
    key = key_of(latest)
    if key in now:
        if parts_of(now[key]) != parts_of(latest):
            raise ValueError(f"it gave the key {key!r} to two targets, {now[key]} and {latest}")
    elif key in before and before[key].actor is latest.actor:
        follow(now.setdefault(key, before[key]), latest)
    else:
        now[key] = Target(*parts_of(latest), key)  # the source may give its own to other sessions too
    return now[key]


def _ask(
    source: OpenSource, convert: Callable[[OpenSource, Iterable[Any]], list[Any]], ctx: BaseContext, faults: Faults
) -> SourceReport:
    use = source.use
    try:
        given = source.gather(ctx)
        items = convert(source, () if given is None else given)
    except Exception as error:
        source.keyed = {}
        faults.note(use.at, f"the source {use.extension.name} gave nothing", error)
        return SourceReport(use, "failed", [])
    if logger.isEnabledFor(logging.DEBUG):
        logger.debug("%s: the source %s gave [%s]", ctx.actor, use.label, ", ".join(map(str, items)))
    if given is None:
        return SourceReport(use, "failed" if use.at in faults.by_location else "pending", items)
    return SourceReport(use, "ok" if items else "empty", items)
