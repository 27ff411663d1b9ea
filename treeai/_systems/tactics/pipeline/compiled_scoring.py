"""A command's pure rules as one loop over pairs.

What depends on the unit alone or on the target alone is worked out once for each, and `distance` is written out.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from math import isnan

from treeai._core.actors import Actor, Target
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import CheckedExpression
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.loops import Inlining, Loop, Source, code, conjuncts, indented
from treeai._systems.tactics.pipeline.scoring import checks_and_terms, rules_of
from treeai._systems.tactics.solvers.table import Answer

_TEMPLATE = """
def loop(c, units, rows, targets, columns, _sees_variant, scores):
    prepared = []
    for column in columns:
        _sees_target = targets[column]
        if {target_checks}:
            {target_lines}
            prepared.append((column, {target_names}))
    if prepared:
        width = len(targets)
        for row in rows:
            _sees_unit = units[row]
            {unit_lines}
            start = row * width
            for column, {target_names} in prepared:
                if {checks}:
                    scores[start + column] = {total}
    return {may_be_nan}
"""


def score_in_loop(
    answer: Answer,
    adjustment: CheckedExpression | None,
    ctx: BaseContext,
    units: Sequence[Actor],
    rows: list[int],
    targets: Sequence[Target | None],
    columns: Sequence[int],
    scores: dict[int, float],
) -> bool:
    """Add the rows' candidates to the scores by cell. False, with nothing added, if the reference must score them."""
    loops = answer.command.scoring_loops
    key = adjustment.text if adjustment else None
    if key not in loops:
        loops[key] = _compile(answer.command, adjustment)
    earlier = len(scores)
    may_be_nan = (loop := loops[key]) and loop.run(ctx, units, rows, targets, columns, answer.variant, scores)
    if may_be_nan is False or (may_be_nan and not isnan(sum(scores.values()))):
        return True
    while len(scores) > earlier:
        scores.popitem()
    return False


def _compile(command: CommandDefinition, adjustment: CheckedExpression | None) -> Loop | None:
    """None if a rule is in Python, or impure."""
    checks, terms = ([rule for _, rule in half] for half in checks_and_terms(rules_of(command, adjustment)))
    is_pure = all(isinstance(rule, CheckedExpression) and rule.is_pure for rule in (*checks, *terms))
    return Loop(partial(_write, checks, terms)) if is_pure else None  # type: ignore[arg-type]


def _write(checks: list[CheckedExpression], terms: list[CheckedExpression], source: Source) -> str:
    hoisted = _Hoisted(source)
    conditions = [(rule, part) for rule in checks for part in conjuncts(rule.tree)]
    of_target = list(takewhile(lambda condition: "unit" not in condition[0].names_in[condition[1]], conditions))
    target_checks = [source.graft(Inlining(rule, source).translate(part)) for rule, part in of_target]
    pair_checks = [source.graft(_Hoisting(rule, hoisted).check(part)) for rule, part in conditions[len(of_target) :]]
    total = "0.0"
    for rule in terms:
        hoisting = _Hoisting(rule, hoisted)
        match rule.tree:
            case ast.UnaryOp(ast.USub(), gap) if total == "0.0" and hoisting.is_distance(gap):
                total = f"0.0 - {source.graft(hoisting.translate(gap))}"  # the usual score, which is a float as it is
            case _:
                total = f"float({total} + {source.graft(hoisting.translate(rule.tree))})"
    return _TEMPLATE.format(
        target_checks=" and ".join(target_checks) or "True",
        target_lines=indented(hoisted.lines["target"], 3),
        target_names=", ".join(hoisted.target_names),
        unit_lines=indented(hoisted.lines["unit"], 3),
        checks=" and ".join(pair_checks) or "True",
        total=total,
        may_be_nan=total.startswith("float"),
    )


class _Hoisted:
    """The lines that set variables for each unit and for each target."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines: dict[str, list[str]] = {"unit": [], "target": []}
        self.target_names: list[str] = []
        self._places: dict[str, str] = {}
        self.distances: dict[str, str] = {}  # by their text, the variables of those that a check has measured

    def value(self, side: str, tree: ast.expr) -> str:
        variable = f"{side}{len(self.lines[side])}"
        self._add(side, [f"{variable} = {self.source.graft(tree)}"], [variable])
        return variable

    def place(self, side: str, tree: ast.expr, is_actor: bool) -> str:
        if (key := ast.dump(tree)) not in self._places:
            stem = self._places[key] = f"place{len(self._places)}"
            self._add(side, self.source.read_place(stem, self.source.graft(tree), is_actor), self.source.axes(stem))
        return self._places[key]

    def _add(self, side: str, lines: list[str], variables: list[str]) -> None:
        self.lines[side] += lines
        if side == "target":
            self.target_names += variables


class _Hoisting(Inlining):
    """Translates a rule, with a variable in place of each part that depends on one side alone."""

    def __init__(self, rule: CheckedExpression, hoisted: _Hoisted) -> None:
        super().__init__(rule, hoisted.source)
        self._hoisted = hoisted
        self._plain = Inlining(rule, hoisted.source).translate
        self._first: ast.expr | None = None

    def check(self, node: ast.expr) -> ast.expr:
        """A condition that every pair must pass. A distance that it begins with is kept for all that comes after."""
        self._first = node.left if isinstance(node, ast.Compare) else None
        return self.translate(node)

    def name(self, name: str) -> ast.expr:
        if name == "target" and "_sees_target" not in self._hoisted.target_names:
            self._hoisted.target_names.append("_sees_target")
        return super().name(name)

    def translate(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant | ast.Slice) or self.is_thing(node):
            return super().translate(node)
        if side := self._side(node):
            return code(self._hoisted.value(side, self._plain(node)))
        if isinstance(node, ast.Call) and self.is_distance(node) and all(map(self._side, node.args)):
            places = [self._hoisted.place(self._side(end), self._plain(end), self.is_thing(end)) for end in node.args]
            text = self.source.distance(*places)
            distances = self._hoisted.distances
            if node is self._first and text not in distances:
                return code(f"({distances.setdefault(text, f'distance{len(distances)}')} := {text})")
            return code(distances.get(text, text))
        return super().translate(node)

    def _side(self, node: ast.expr) -> str:
        """The one side that a part depends on, or nothing if it depends on both."""
        names = self.rule.names_in[node]
        return "unit" if "target" not in names else "" if "unit" in names else "target"
