"""A query's pure tests as one loop over its items."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from treeai._language.expressions.expression import CheckedExpression
from treeai._systems.tactics.definitions.loops import Inlining, Loop, Source, code, indented

_TEMPLATE = """
def loop(c, items):
    scores = {{}}
    {before}
    for index, {item} in enumerate(items):
        {reading}
        total = 0.0
        {tests}
        if total == total:
            scores[index] = total
    return scores
"""

_Test = tuple[CheckedExpression | None, CheckedExpression | None]  # its `where` and its `score`


class _NeedsTarget(Exception):
    """A test reads more of its candidate than where it is."""


def query_loop(tests: Sequence[_Test], on_coordinates: bool) -> Loop | None:
    """A loop that takes a context and items, and gives the scores of those that pass, by their indices.

    The items are targets, or else tuples of coordinates. None if a test is impure, or cannot do with those.
    """
    if not all(rule.is_pure for test in tests for rule in test if rule):
        return None
    try:
        return Loop(partial(_write, tests, on_coordinates))
    except _NeedsTarget:
        return None


def _write(tests: Sequence[_Test], on_coordinates: bool, source: Source) -> str:
    before: list[str] = []
    lines = []
    for where, score in tests:
        if where:
            lines.append(f"if not {_Testing(where, source, before, on_coordinates).text()}: continue")
        if score:
            lines.append(f"total += {_Testing(score, source, before, on_coordinates).text()}")
    if not on_coordinates:
        item = "_sees_candidate"
        reading = ["if _sees_candidate.removed: continue"]
        reading += source.read_place("item", item, is_actor=True) if source.reads_places else []
    elif source.is_flat:
        item, reading = f"({', '.join(source.axes('item'))})", []
    else:
        item, reading = "place", [f"{', '.join(source.axes('item'))} = place if len(place) == 3 else (*place, 0.0)"]
    return _TEMPLATE.format(
        before=indented(before, 1), item=item, reading=indented(reading, 2), tests=indented(lines, 2)
    )


class _Testing(Inlining):
    """Translates a test with variables for the candidate's coordinates. What is the same for all goes `before`."""

    def __init__(self, rule: CheckedExpression, source: Source, before: list[str], on_coordinates: bool) -> None:
        super().__init__(rule, source)
        self._before = before
        self._on_coordinates = on_coordinates

    def text(self) -> str:
        return self.source.graft(self.translate(self.rule.tree))

    def translate(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Attribute(ast.Attribute(ast.Name("candidate"), "position"), "x" | "y" | "z" as axis) if (
                self._on_coordinates
            ):
                return code(f"item{axis}" if f"item{axis}" in self.source.axes("item") else "0.0")
            case ast.Call(_, [a, b]) if self.is_distance(node) and (other := self._other_end(a, b)):
                stem = f"place{len(self._before)}"
                thing = self.source.graft(self.translate(other))
                self._before += self.source.read_place(stem, thing, self.is_thing(other))
                return code(self.source.distance("item", stem))
        return super().translate(node)

    def name(self, name: str) -> ast.expr:
        if name == "candidate" and self._on_coordinates:
            raise _NeedsTarget
        return super().name(name)

    def _other_end(self, a: ast.expr, b: ast.expr) -> ast.expr | None:
        """Of a distance between the candidate and a place that is the same for all, that place."""
        for one, other in ((a, b), (b, a)):
            if ast.unparse(one) in ("candidate", "candidate.position") and "candidate" not in self.rule.names_in[other]:
                return other
        return None
