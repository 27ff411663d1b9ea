"""The built-in filters, for units and targets alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from treeai._core.actors import fold, matches, queries_of
from treeai._core.runtime import BaseContext
from treeai._language.schema.scalars import Tag
from treeai._systems.tactics.definitions.loops import sieve
from treeai._systems.tactics.definitions.traits import FilterTraits
from treeai._systems.tactics.sources.source import CandidateRule

_MOST_REMEMBERED = 256

_Test = Callable[[BaseContext, Sequence[Any]], list[Any] | None]  # the candidates that pass, or None if it cannot tell


class _Verdicts(dict[frozenset[str], bool]):
    """Whether each set of tags passes a `Tags` filter, worked out once."""

    def __init__(self, *lists: tuple[str, ...]) -> None:
        self._some, self._every, self._unwanted = (frozenset(map(fold, queries)) for queries in lists)

    def __missing__(self, has: frozenset[str]) -> bool:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        has_some = not self._some or not self._some.isdisjoint(has)
        return self.setdefault(has, has_some and self._every <= has and self._unwanted.isdisjoint(has))


def _tag_test(any: tuple[str, ...] = (), all: tuple[str, ...] = (), none: tuple[str, ...] = ()) -> _Test:
    passes = _Verdicts(any, all, none)
    return lambda ctx, candidates: [candidate for candidate in candidates if passes[queries_of(candidate.tags)]]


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
    return bool(_tag_test(any, all, none)(ctx, [candidate]))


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
        allowed: Its source tag must match one of these, so a target without one fails. If empty, any will do.
        blocked: Its source tag must match none of these, even if it is allowed.
    """
    return AllowedTags(allowed, blocked)[getattr(candidate, "source_tag", None)]


def _where_test(condition: CandidateRule) -> _Test | None:
    loop = sieve(condition)
    return loop.run if loop else None


@FilterTraits(shorthand="condition", condition="condition", prepare=_where_test)
def where(ctx: BaseContext, candidate: Any, condition: CandidateRule) -> bool:
    """Passes if the expression holds. It sees `unit` among assignee filters, and `target` among target filters."""
    return bool(condition.evaluate(ctx, candidate))
