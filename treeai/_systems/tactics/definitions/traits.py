"""What a source or a filter says about itself, to the checks and the pipeline."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from treeai._language.schema.catalog import Use
from treeai._language.schema.traits import Traits


@dataclass(frozen=True, kw_only=True)
class SourceTraits(Traits):
    """The traits of a source. A user's source has the defaults.

    Attributes:
        gives_locations: Whether it never gives an actor.
        gives_actors: Whether it always gives a new list of actors that are in the world, each of them once.
        ranks: Whether it gives the best first.
        ticks: For a class with a `tick`, whether one use of it has any work to do there.
        radius: For one that finds actors, its parameter that keeps only those so near to the context.
        source_tags: The source tags that one use of it can give to its targets, with None for any that is not known.
    """

    gives_locations: bool = False
    gives_actors: bool = False
    ranks: bool = False
    ticks: Callable[[Use], bool] | None = None
    radius: str | None = None
    source_tags: Callable[[Use], Iterable[str | None]] | None = None


@dataclass(frozen=True, kw_only=True)
class FilterTraits(Traits):
    """The traits of a filter. A user's filter has the defaults.

    Attributes:
        allows_source_tags: For one that passes targets by their source tag alone, the parameter that lists the tags.
        reads_tags: Whether a unit's tags explain why it did not pass.
        condition: The parameter whose expression is all that it asks.
    """

    allows_source_tags: str | None = None
    reads_tags: bool = False
    condition: str | None = None


def untagged(use: Use) -> tuple[()]:
    """The `source_tags` of a source that gives none of its own."""
    return ()


def source_tags_of(use: Use) -> list[str | None]:
    """The source tags that a use of a source can give, with None for any that is not known before it runs."""
    own = SourceTraits.of(use.extension.code).source_tags
    return [*filter(None, [use.extras.get("source_tag")]), *(own(use) if own else [None])]
