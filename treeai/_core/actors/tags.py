"""Dotted tags, which match their own ancestors whatever the letter case."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter

from treeai._core.diagnostics.names import normal
from treeai._core.set_order import in_order

_MOST_PARTS = 100


@lru_cache(maxsize=1024)
def fold(tag: str) -> str:
    return normal(tag).casefold()


def with_parents(tag: str) -> list[str]:
    """Every query that the tag matches, folded, from the tag itself up to its first part."""
    return list(accumulate(fold(tag).split("."), lambda parent, part: f"{parent}.{part}"))[::-1]


def matches(tag: str | None, query: str) -> bool:
    return tag is not None and f"{fold(tag)}.".startswith(f"{fold(query)}.")


def check_tag(tag: object) -> str:
    if not isinstance(tag, str) or not all(part and part.split() == [part] for part in tag.split(".")):
        raise ValueError(f"{tag!r} is not a tag. A tag is words joined by dots, without spaces, as in Role.Melee")
    if "," in tag:
        raise ValueError(f"{tag!r} is not a tag. Where several are allowed, write a list: [{tag}]")
    if "*" in tag:
        raise ValueError(f"{tag!r} is not a tag. There are no wildcards: a tag matches all those under it")
    if tag.count(".") >= _MOST_PARTS:
        raise ValueError(f"'{tag[:40]}...' has {tag.count('.') + 1:,} parts, and the limit for a tag is {_MOST_PARTS}")
    return tag


class Tags:
    """Tags are an immutable set of dotted names. A name also matches the tags below it.

    >>> "Role" in treeai.Tags(["Role.Tank"])
    True
    """

    __slots__ = ("_queries", "_tags")

    def __init__(self, tags: Iterable[str] = ()) -> None:
        self._tags = tuple(dict.fromkeys([tags] if isinstance(tags, str) else in_order(tags)))
        self._queries = frozenset(query for tag in self._tags for query in with_parents(check_tag(tag)))

    def __contains__(self, query: object) -> bool:
        return isinstance(query, str) and fold(query) in self._queries

    def __iter__(self) -> Iterator[str]:
        return iter(self._tags)

    def __len__(self) -> int:
        return len(self._tags)

    def __or__(self, more: Iterable[str]) -> Tags:
        return Tags([*self, *Tags(more)]) if more else self

    def __sub__(self, queries: Iterable[str]) -> Tags:
        unwanted = Tags(queries)
        return Tags(tag for tag in self if not any(matches(tag, query) for query in unwanted))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tags | list | tuple | set | frozenset):
            return NotImplemented
        return {fold(tag) for tag in self} == {fold(str(tag)) for tag in other}

    def __hash__(self) -> int:
        return hash(self._queries)

    def __repr__(self) -> str:
        return f"Tags({list(self)})"


NO_TAGS = Tags()

# Every query that some tags match, folded: a set, for those who test many things against the same queries.
queries_of: Callable[[Tags], frozenset[str]] = attrgetter("_queries")
