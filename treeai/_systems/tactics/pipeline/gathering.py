"""The first step of an evaluation: asking the sources, and pooling what they give."""

from __future__ import annotations

import logging
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count, repeat
from operator import attrgetter, is_
from typing import Any

from treeai._core.actors import Actor, Target, as_target, fold, follow, key_of, location, move, parts_of
from treeai._core.diagnostics import escaping_logger
from treeai._core.runtime import BaseContext
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.pipeline.inputs import Pool, mark_of, places_by_tag
from treeai._systems.tactics.sources.places import Points, as_position
from treeai._systems.tactics.sources.source import OpenSource

_REMOVED = attrgetter("removed")

logger = escaping_logger("treeai.tactics")


def gather_units(sources: Sequence[OpenSource], ctx: BaseContext, faults: Faults) -> tuple[list[Actor], list[Any]]:
    """The units, and the fields of each source's report."""
    given: list[Any] = []
    if len(sources) == 1 and sources[0].gives_actors:
        return _ask(sources[0], _as_units, ctx, faults, given), given
    units = []
    for source in sources:
        units += _ask(source, _as_units, ctx, faults, given)
    return list(dict.fromkeys(units)), given


def gather_targets(sources: Sequence[OpenSource], ctx: BaseContext, faults: Faults) -> tuple[Pool, list[Any]]:
    """The pool, and the fields of each source's report."""
    targets: list[Target] = []
    actors: list[Actor | None] = []
    marks: list[Hashable] = []
    by_tag: dict[str | None, Sequence[int]] = {}
    kinds: dict[str | None, str] = {}
    are_actors = is_grouped = True
    given: list[Any] = []
    for source in sources:
        items = _ask(source, _as_targets, ctx, faults, given)
        if not items:
            continue
        start = len(targets)
        targets += items
        if items is source.targets:
            tag = source.tag
            actors += source.actors
            marks += source.actors
            kinds[tag] = "actor"
        else:
            tag = items[0].source_tag
            are_actors = False
            for target in items:
                actors.append(target.actor)
                marks.append(mark_of(target))
                is_grouped = is_grouped and target.source_tag == tag
            kinds[tag] = "any" if any(actors[start:]) else "location"
        is_grouped = is_grouped and tag not in by_tag
        by_tag[tag] = range(start, len(targets))
    by_mark = dict(zip(marks, count()))
    if len(by_mark) < len(marks):
        targets = _merged(targets)
        actors = [target.actor for target in targets]
        by_mark = {}
    if not (is_grouped and by_mark):
        by_tag = places_by_tag(targets)
        kinds = {}
    return Pool(targets, [*targets, None], actors, by_tag, tuple(by_tag), kinds, by_mark, are_actors), given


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
    if source.gives_actors:
        return items  # type: ignore[return-value]
    units = [item if isinstance(item, Actor) else _as_unit(item) for item in items if item is not None]
    return [unit for unit in units if not unit.removed]


def _as_unit(item: Any) -> Actor:
    unit = item.actor if isinstance(item, Target) else item
    if not isinstance(unit, Actor):
        raise TypeError(f"an assignee must be an actor, not {item}")
    return unit


def _as_targets(source: OpenSource, items: Any) -> Sequence[Target]:
    """An actor's target is live, so the one from the last evaluation will do."""
    tag = source.tag
    if source.gives_actors:
        if items != source.actors:
            earlier = dict(zip(source.actors, source.targets, strict=True))
            source.targets = [earlier[actor] if actor in earlier else Target(actor, None, tag) for actor in items]
            source.actors = items
        return source.targets
    keyed = source.keyed
    if keyed:
        source.keyed = {}
    if isinstance(items, Points):
        return _as_locations(items, tag, keyed, source.keyed)
    items = list(items)
    if len(items) == len(source.actors) and all(map(is_, items, source.actors)) and not any(map(_REMOVED, items)):
        return source.targets
    earlier = dict(zip(source.actors, source.targets, strict=True)) if source.actors else {}
    actors: list[Actor] = []
    own: list[Target] = []
    source.actors = actors
    source.targets = own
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


def _as_locations(
    points: Points, tag: str | None, before: dict[Hashable, Target], now: dict[Hashable, Target]
) -> list[Target]:
    """A pattern's points, whose keys all differ."""
    places, keys = points.places(range(len(points)))
    positions = map(as_position, places)
    if not points.has_keys:
        return [*map(location, positions, repeat(tag), keys)]
    for key, position in zip(keys, positions, strict=True):
        if (target := before.get(key)) is not None and target.actor is None:
            move(target, position, tag)
        else:
            target = location(position, tag, key)
        now[key] = target
    return [*now.values()]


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
    source: OpenSource, convert: Callable[[OpenSource, Any], Any], ctx: BaseContext, faults: Faults, given: list[Any]
) -> Any:
    """A source's items. Adds the fields of its report to `given`."""
    use = source.use
    try:
        found = source.gather(ctx)
        items = convert(source, () if found is None else found)
    except Exception as error:
        source.keyed = {}
        faults.note(use.at, f"the source {use.extension.name} gave nothing", error)
        given += (use, "failed", ())
        return ()
    if logger.isEnabledFor(logging.DEBUG):
        logger.debug("%s: the source %s gave [%s]", ctx.actor, use.label, ", ".join(map(str, items)))
    if found is None:
        given += (use, "failed" if use.at in faults.by_location else "pending", items)
    else:
        given += (use, "ok" if items else "empty", items)
    return items
