"""The built-in filters, for units and targets alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from treeai._core.actors import fold, matches, queries_of
from treeai._core.runtime import BaseContext
from treeai._language.schema.scalars import Tag
from treeai._systems.tactics.definitions.traits import FilterTraits
from treeai._systems.tactics.sources.source import CandidateRule

_MOST_REMEMBERED = 256

_Test = Callable[[BaseContext, Sequence[Any]], list[Any]]


def _tag_test(any: tuple[str, ...] = (), all: tuple[str, ...] = (), none: tuple[str, ...] = ()) -> _Test:
    some, every, unwanted = (frozenset(map(fold, queries)) for queries in (any, all, none))

    @lru_cache
    def passes(has: frozenset[str]) -> bool:
        return (not some or not some.isdisjoint(has)) and every <= has and unwanted.isdisjoint(has)

    return lambda ctx, candidates: [passes(queries_of(candidate.tags)) for candidate in candidates]


@FilterTraits(reads_tags=True, prepare=_tag_test)
def tags(
    ctx: BaseContext, candidate: Any, any: tuple[Tag, ...] = (), all: tuple[Tag, ...] = (), none: tuple[Tag, ...] = ()
) -> bool:
    """Passes by tags.

    Args:
        any: It must have at least one of these.
        all: It must have each of these.
        none: It must have none of these.
    """
    return bool(_tag_test(any, all, none)(ctx, [candidate])[0])


class AllowedTags(dict[str | None, bool]):
    """Whether each source tag passes a `SourceTag` filter, worked out once."""

    def __init__(self, allowed: tuple[str, ...] = (), blocked: tuple[str, ...] = ()) -> None:
        self._allowed = allowed
        self._blocked = blocked

    def __missing__(self, tag: str | None) -> bool:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        is_allowed = not self._allowed or any(matches(tag, query) for query in self._allowed)
        return self.setdefault(tag, is_allowed and not any(matches(tag, query) for query in self._blocked))


@FilterTraits(allows_source_tags="allowed", prepare=AllowedTags)
def source_tag(ctx: BaseContext, candidate: Any, allowed: tuple[Tag, ...] = (), blocked: tuple[Tag, ...] = ()) -> bool:
    """Passes targets by their source tag.

    Args:
        allowed: Its source tag must match one of these. If empty, any will do.
        blocked: Its source tag must match none of these, even if it is allowed.
    """
    return AllowedTags(allowed, blocked)[getattr(candidate, "source_tag", None)]


def _where_test(condition: CandidateRule) -> _Test | None:
    holds = condition.evaluate
    return (lambda ctx, candidates: [bool(holds(ctx, one)) for one in candidates]) if condition.is_pure else None


@FilterTraits(shorthand="condition", condition="condition", prepare=_where_test)
def where(ctx: BaseContext, candidate: Any, condition: CandidateRule) -> bool:
    """Passes if the expression holds. It sees `unit` among assignee filters, and `target` among target filters."""
    return bool(condition.evaluate(ctx, candidate))
