"""Finding the conditions that keep an actor out of a line."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from treeai._behavior.nodes.definitions import GUARDS, Node
from treeai._core.diagnostics import Code, Diagnostic, normal, warning
from treeai._core.status import SUCCESS
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.catalog import Use
from treeai._language.schema.references import Asset


def check_guards(assets: Sequence[Asset], nodes: Sequence[Node]) -> Iterator[Diagnostic]:
    """Warn of each `room(...) > 0` on the way to a claim of the same pool."""
    for node in nodes:
        claim = node.modifiers.get("claim")
        if claim is None or isinstance(claim.target, Use):  # a source has no line
            continue
        for condition in _conditions_before(node):
            if claim.pool.name in _pools_needed(condition.tree, claim.target is not None):
                message = (
                    f"this asks for room in '{claim.pool.name}' before '{node.name}' claims it, so the actor never "
                    "gets in line, and others may always come first. Remove it: the claim fails if there is no room"
                )
                yield warning(Code.NO_EFFECT, message, condition.location)


def _conditions_before(node: Node | None) -> Iterator[CheckedExpression]:
    """What must hold for a node to be tried: its guards, its ancestors', and the earlier steps of sequences."""
    while node is not None:
        yield from (node.modifiers[key] for key in GUARDS if key in node.modifiers)
        parent = node.parent
        if parent and node in parent.children and parent.traits.chain and parent.traits.chain[0] is SUCCESS:
            for step in parent.children[: parent.children.index(node)]:
                condition = step.arguments.given.get("condition")
                if step.kind == "condition" and isinstance(condition, CheckedExpression) and not step.modifiers:
                    yield condition
        node = parent


def _pools_needed(test: ast.expr, has_target: bool) -> Iterator[str]:
    """The pools that must have room for a test to hold."""
    match test:
        case ast.BoolOp(ast.And(), parts):
            for part in parts:
                yield from _pools_needed(part, has_target)
        case ast.Compare(left, [ast.Gt() | ast.NotEq()], [ast.Constant(0)]) | ast.Compare(
            left, [ast.GtE()], [ast.Constant(1)]
        ):
            yield from _pools_needed(left, has_target)
        case ast.Call(ast.Name("room"), [ast.Constant(str(pool)), *target]) if bool(target) == has_target:
            yield normal(pool)
