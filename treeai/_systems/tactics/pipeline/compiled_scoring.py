"""A command's rules as one Python function over all the pairs of a small batch.

What depends on the unit alone or on the target alone is worked out once for each, and `distance` is written out. That
is sound because the rules are pure. If a rule raises, the caller scores the batch with `Scorer`, which reports it.
"""

from __future__ import annotations

import ast
import math
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from treeai._core.actors import Actor, coordinates, distance, flat_coordinates
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import CheckedExpression, Translator
from treeai._language.expressions.python import compile_python, parse_python
from treeai._systems.tactics.definitions.commands import Rule
from treeai._systems.tactics.pipeline.scoring import checks_and_terms, rules_of
from treeai._systems.tactics.solvers.table import Answer

# The names that start with `x` stand for expressions, which are grafted in as syntax trees.
_TEMPLATE = """
def fill(c, units, rows, targets, columns, scores, _sees_variant):
    prepared = []
    for column in columns:
        _sees_target = targets[column]
        if {target_checks}:
            prepared.append((column, _sees_target, {target_values}))
    unsettled = []
    for row in rows:
        _sees_unit = units[row]
        [{unit_names}] = [{unit_values}]
        line = scores[row]
        total = nan
        for column, _sees_target, {target_names} in prepared:
            if {checks}:
                line[column] = total = {total}
        if total != total:
            unsettled.append(row)
    return unsettled
"""
_FILE = "<scores>"
_DISTANCE = "sqrt((dx := {0}x - {1}x) * dx + (dy := {0}y - {1}y) * dy + (dz := {0}z - {1}z) * dz)"
_FLAT_DISTANCE = "sqrt((dx := {0}x - {1}x) * dx + (dy := {0}y - {1}y) * dy)"


def fill(
    answer: Answer,
    adjustment: CheckedExpression | None,
    ctx: BaseContext,
    units: Sequence[Actor],
    rows: list[int],
    targets: Sequence[Any],
    columns: list[int],
    scores: Any,
) -> list[int]:
    """Write the rows' scores. Returns those that may have no candidate, for the reference to explain."""
    compiled = answer.command.compiled_scorers
    key = adjustment.text if adjustment else None
    if key not in compiled:
        checks, terms = ([rule for _, rule in half] for half in checks_and_terms(rules_of(answer.command, adjustment)))
        compiled[key] = list(filter(None, (_compile(checks, terms, is_flat) for is_flat in (True, False))))
    for function in compiled[key]:
        try:
            unsettled: list[int] = function(ctx, units, rows, targets, columns, scores, answer.variant)
        except Exception as error:  # rules call the game's code, which may raise anything
            if isinstance(error, NameError) and traceback.extract_tb(error.__traceback__)[-1].filename == _FILE:
                raise  # no rule can cause this, so the function was written wrongly
            continue
        return unsettled
    return rows


def _compile(checks: Sequence[Rule], terms: Sequence[Rule], is_flat: bool) -> Callable[..., Any] | None:
    """The template's function, or None if a rule is in Python or impure. A flat one raises for a 3D position."""
    rules = [rule for rule in (*checks, *terms) if isinstance(rule, CheckedExpression) and rule.is_pure]
    if len(rules) < len(checks) + len(terms):
        return None
    parts = _Parts(is_flat)
    namespace = {
        "nan": math.nan,
        "sqrt": math.sqrt,
        "float": float,
        "place": flat_coordinates if is_flat else coordinates,
    }
    conditions: dict[str, list[str]] = {"target_checks": [], "checks": []}
    total = "0.0"
    for index, rule in enumerate(rules):
        namespace |= rule.namespace
        if index == 0 and checks and "unit" not in rule.names_in[rule.tree]:
            conditions["target_checks"].append(parts.name(rule.translate("c.blackboard")))
        elif index < len(checks):
            conditions["checks"].append(parts.name(_Hoisting(rule, parts).translate(rule.tree)))
        else:
            term = parts.name(_Hoisting(rule, parts).translate(rule.tree))
            total = f"float({total} + {term})"
    source = _TEMPLATE.format(
        **{f"{side}_names": ", ".join(values) for side, values in parts.hoisted.items()},
        **{f"{side}_values": ", ".join(values.values()) for side, values in parts.hoisted.items()},
        **{key: " and ".join(names) or "True" for key, names in conditions.items()},
        total=total,
    )
    module = ast.fix_missing_locations(parts.visit(parse_python(source)))
    exec(compile_python(module, _FILE), namespace)
    return namespace["fill"]  # type: ignore[return-value]


class _Parts(ast.NodeTransformer):
    """The translated expressions by the names that stand for them, and the variables that hold some of them."""

    def __init__(self, is_flat: bool) -> None:
        self.is_flat = is_flat
        self.hoisted: dict[str, dict[str, str]] = {"unit": {}, "target": {}}
        self._trees: dict[str, ast.expr] = {}

    def name(self, tree: ast.expr) -> str:
        name = f"x{len(self._trees)}"
        self._trees[name] = tree
        return name

    def hoist(self, side: str, tree: ast.expr) -> str:
        """The variable that holds an expression's value."""
        variable = f"{side}{len(self.hoisted[side])}"
        self.hoisted[side][variable] = self.name(tree)
        return variable

    def hoist_position(self, side: str, tree: ast.expr) -> str:
        """The stem of the variables that hold the coordinates of an expression's value."""
        stem = f"{side}{len(self.hoisted[side])}"
        variables = ", ".join(stem + axis for axis in ("xy" if self.is_flat else "xyz"))
        self.hoisted[side][f"({variables})"] = f"place({self.name(tree)})"
        return stem

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._trees.get(node.id, node)


class _Hoisting(Translator):
    """Translates a rule, with a variable in place of each part that does not depend on both sides."""

    def __init__(self, rule: CheckedExpression, parts: _Parts) -> None:
        super().__init__(rule, "c.blackboard")
        self._rule = rule
        self._parts = parts

    def translate(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant | ast.Slice):
            return super().translate(node)
        if side := self._side(node):
            return ast.Name(self._parts.hoist(side, self._plain(node)), ast.Load())
        match node:
            case ast.Call(ast.Name(name), [a, b]) if self.functions[name].call is distance:
                if (first := self._side(a)) and (second := self._side(b)):
                    p = self._parts.hoist_position(first, self._plain(a))
                    q = self._parts.hoist_position(second, self._plain(b))
                    tree: ast.expr = parse_python(
                        (_FLAT_DISTANCE if self._parts.is_flat else _DISTANCE).format(p, q), "eval"
                    ).body
                    return tree
        return super().translate(node)

    def _plain(self, node: ast.expr) -> ast.expr:
        return self._rule.translate("c.blackboard", node)

    def _side(self, node: ast.expr) -> str | None:
        """The one side that a part depends on, or None if it depends on both."""
        names = self._rule.names_in[node]
        return "unit" if "target" not in names else None if "unit" in names else "target"
