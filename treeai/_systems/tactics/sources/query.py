"""Environment queries: generate, test, pick."""

from __future__ import annotations

import ast
import math
from bisect import insort
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Annotated, Any, Literal

from treeai._core.actors import Target, as_target, distance, location
from treeai._core.runtime import BaseContext, Data, Decoder, Encoder
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.catalog import Use, Uses
from treeai._language.schema.fields import Checked
from treeai._language.schema.instances import Linked
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Count
from treeai._language.schema.traits import Traits
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.loops import Loop, conjuncts
from treeai._systems.tactics.definitions.traits import SourceTraits, source_tags_of
from treeai._systems.tactics.sources.places import Points, as_position
from treeai._systems.tactics.sources.query_loop import query_loop
from treeai._systems.tactics.sources.source import BaseSource, CandidateRule, OpenSource, ticks

_CONTEXT = ("context", "self")


@Traits(noun="a test")
@dataclass(frozen=True, kw_only=True)
class QueryTest(Checked):
    """A test of a query, which filters, scores or does both.

    Attributes:
        where: Drops a `candidate` for which it is false.
        score: Added to the candidate's score.
    """

    where: CandidateRule | None = None
    score: CandidateRule | None = None
    written: Item

    def check(self, reader: Reader) -> None:
        if self.where is None and self.score is None:
            reader.error(self.written.at, "a test needs a 'where', a 'score' or both")

    @cached_property
    def loops(self) -> dict[bool, Loop | None]:
        """For a query's first test, all its tests as a loop, by whether that takes bare coordinates."""
        return {}


@Traits(noun="a pick", one_of=("best", "random_of_best"))
@dataclass(frozen=True, kw_only=True)
class QueryPick:
    """Which items a query gives.

    Attributes:
        best: This many, with the highest scores.
        random_of_best: One at random, among this many with the highest scores.
    """

    best: Count | None = None
    random_of_best: Count | None = None


def _ticks(use: Use) -> bool:
    given = use.arguments.given
    return bool(use.arguments.dynamic) or given.get("budget") is not None or ticks(given["generate"])


@SourceTraits(
    ranks=True,
    ticks=_ticks,
    source_tags=lambda use: source_tags_of(use.arguments.given["generate"]),
    saved={"_untested": None, "_passed": [], "_result": None, "_delivered": True},
)
class Query(BaseSource, Linked):
    """An environment query. It gives its items from the highest score down.

    Attributes:
        generate: The source of the items to test, such as Grid, Ring or Actors.
        tests: Applied to each item, in order.
        pick: `all`, `{best: n}` or `{random_of_best: n}`.
        budget: How many items to test in a tick. Without it, all are tested in each evaluation.
        keep_last: Whether to give the previous result while the next is pending, instead of nothing.
    """

    generate: Annotated[Use, Uses("source")]
    tests: tuple[QueryTest, ...] = ()
    pick: Literal["all"] | QueryPick = "all"
    budget: Count | None = None
    keep_last: bool = True

    def __init__(self) -> None:
        self._generator: OpenSource | None = None
        self._items: Sequence[Any] | None = None  # None between queries
        self._tested = 0
        self._passed: list[tuple[float, Target]] = []  # from the highest score down
        self._result: list[Target] | None = None
        self._delivered = True

    @property
    def generator(self) -> OpenSource:
        self._generator = self._generator or OpenSource(self.generate)
        if self._generator.use is not self.generate:
            self._generator.adopt(self.generate)
        return self._generator

    @property
    def _untested(self) -> list[Target] | None:
        """The items that are left, as a save holds them: the next one last."""
        return None if self._items is None else [as_target(item) for item in self._items[self._tested :]][::-1]

    @_untested.setter
    def _untested(self, items: list[Target] | None) -> None:
        self._items = items and items[::-1]
        self._tested = 0

    def save_links(self, encode: Encoder, owner: str) -> Data:
        return {"generator": self._generator and self._generator.save(encode)}

    def restore_links(self, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        self._passed.sort(key=_descending)
        self.generator.restore(data["generator"], decode, ctx)

    def validate(self, ctx: BaseContext) -> None:
        self.generator.validate(ctx)

    def tick(self, ctx: BaseContext) -> None:
        if self.generator.ticks:
            self.generator.ready(ctx).tick(ctx)
        if self.budget is not None and self._delivered:
            self._advance(ctx, self.budget)

    def gather(self, ctx: BaseContext) -> list[Target] | None:
        if self.budget is None:
            self._advance(ctx, math.inf)
        if self._delivered:
            return self._result if self.keep_last else None
        self._result = self._picked(ctx)
        self._delivered = True
        return self._result

    def _advance(self, ctx: BaseContext, budget: float) -> None:
        try:
            self._test(ctx, budget)
        except Exception:
            self._items = self._result = None  # a query that fails is abandoned, and gives nothing
            raise

    def _test(self, ctx: BaseContext, budget: float) -> None:
        if self._items is None:
            generated = self._generate(ctx)
            if generated is None:
                return
            self._items = generated if isinstance(generated, Points) else [one for one in generated if one is not None]
            self._tested = 0
            self._passed = []
        start = self._tested
        self._tested = int(min(start + budget, len(self._items)))
        wanted = self._wanted
        passed = self._passing(self._items, range(start, self._tested), ctx)
        if self._passed:
            for one in passed:
                insort(self._passed, one, key=_descending)
        else:
            self._passed = passed
        if wanted is not None and all(item.actor is None for _, item in self._passed[:wanted]):
            del self._passed[wanted:]  # a location is never removed, so those behind them cannot be picked
        if self._tested == len(self._items):
            self._items = None
            self._delivered = False

    def _passing(self, items: Sequence[Any], indices: range, ctx: BaseContext) -> list[tuple[float, Target]]:
        """Those of some items that pass and may be picked, from the highest score down."""
        scores: dict[int, float] | None
        if isinstance(items, Points) and (loop := self._loop(on_coordinates=True)):
            places, keys = items.places(indices)
            if (scores := loop.run(ctx, places)) is not None:
                best = _ranked(scores)[: self._wanted]
                return [(scores[one], location(as_position(places[one]), None, keys[one])) for one in best]
        targets = [*map(as_target, items[indices.start : indices.stop])]
        loop = self._loop(on_coordinates=False)
        scores = loop.run(ctx, targets) if loop else None
        if scores is None:
            tested = ((index, self._score(item, ctx)) for index, item in enumerate(targets) if not item.removed)
            scores = {index: score for index, score in tested if score is not None}
        return [(scores[one], targets[one]) for one in _ranked(scores)]

    def _loop(self, on_coordinates: bool) -> Loop | None:
        if not self.tests:
            return None
        loops = self.tests[0].loops
        if on_coordinates not in loops:
            loops[on_coordinates] = query_loop([(test.where, test.score) for test in self.tests], on_coordinates)
        return loops[on_coordinates]

    def _generate(self, ctx: BaseContext) -> Iterable[Any] | None:
        """Generate the items. With a budget, their number decides how many ticks it takes, so all are generated."""
        use = self.generate
        if self.budget is None and self.tests and (narrowed := narrowing(use, self.tests[0].where)):
            parameter, bound = narrowed
            radius = None
            with suppress(Exception):  # which the test itself will then report
                radius = 0.0 + bound(ctx, None)
            items: Iterable[Any] = use.extension.code(ctx, **use.arguments.evaluate(ctx), **{parameter: radius})
            return items
        return self.generator.gather(ctx)

    @property
    def _wanted(self) -> int | None:
        """How many of the best items the pick looks at, or None for all."""
        return self.pick.best or self.pick.random_of_best if isinstance(self.pick, QueryPick) else None

    def _score(self, item: Target, ctx: BaseContext) -> float | None:
        total = 0.0
        for test in self.tests:
            if test.where is not None and not test.where(ctx, item):
                return None
            if test.score is not None:
                total += test.score(ctx, item)
        return None if math.isnan(total) else total

    def _picked(self, ctx: BaseContext) -> list[Any]:
        best = list(islice((item for _, item in self._passed if not item.removed), self._wanted))
        is_random = isinstance(self.pick, QueryPick) and self.pick.best is None
        return [ctx.random.choice(best)] if is_random and best else best


def _ranked(scores: dict[int, float]) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _descending(passed: tuple[float, Target]) -> float:
    return -passed[0]


def narrowing(generate: Use, where: CheckedExpression | None) -> tuple[str, Callable[..., Any]] | None:
    """The generator's parameter for a radius, and the part of `where` that no passing candidate is farther than."""
    parameter = SourceTraits.of(generate.extension.code).radius
    given = generate.arguments.given
    if not parameter or where is None or not where.is_pure or given.keys() & {parameter, "around", "where"}:
        return None
    first = next(conjuncts(where.tree))
    if not (isinstance(first, ast.Compare) and len(first.ops) == 1):
        return None
    sides = [first.left, first.comparators[0]]
    measure, bound = sides[::-1] if isinstance(first.ops[0], ast.Gt | ast.GtE) else sides
    is_bound = (
        isinstance(first.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE) and "candidate" not in where.names_in[bound]
    )
    return (parameter, where.compiled(bound)) if is_bound and _is_distance_from_context(measure, where) else None


def _is_distance_from_context(part: ast.expr, where: CheckedExpression) -> bool:
    match part:
        case ast.Call(ast.Name(name), [ast.Name(a), ast.Name(b)]) if where.functions[name].call is distance:
            return (a == "candidate" and b in _CONTEXT) or (b == "candidate" and a in _CONTEXT)
    return False
