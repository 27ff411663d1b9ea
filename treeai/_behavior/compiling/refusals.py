"""Finding that a subtree would fail at once, without the cost of entering it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile

from treeai._behavior.running.control_ops import SubtreeOp
from treeai._behavior.running.ops import Chain, Check, Guard, Op
from treeai._core.status import SUCCESS
from treeai._language.expressions.expression import CheckedExpression, Translator
from treeai._language.schema.values import is_constant


class _Unknown(Exception):
    """The caller cannot tell what a key will hold."""


def refusals_of(call: SubtreeOp) -> list[tuple[CheckedExpression, ast.expr]]:
    """Tests in the caller's terms, in order. If one is true, the subtree would fail and do nothing else."""
    defaults = call.callee.asset.blackboard.given
    if not all(map(is_constant, (*defaults.values(), call.arguments.given.get("with_")))):
        return []  # working them out may fail, or draw
    refusals = []
    for expression in takewhile(lambda expression: expression.is_pure, _conditions(call.callee.root)):
        try:
            refusals.append(
                (expression, ast.UnaryOp(ast.Not(), _InCaller(expression, call).translate(expression.tree)))
            )
        except _Unknown:
            break
    return list(refusals)


def _conditions(op: Op) -> Iterator[CheckedExpression]:
    """The conditions with which an op begins, each of which fails it."""
    if isinstance(op, Check) and not op.ends_turn:
        yield op.expression
    elif isinstance(op, Guard):
        yield op.check.expression
        yield from _conditions(op.children[0])
    elif isinstance(op, Chain) and op.goes_on is SUCCESS:
        for child in op.children:
            yield from _conditions(child)
            if not isinstance(child, Check) or child.ends_turn:
                break


class _InCaller(Translator):
    """Translates an expression of a subtree that has just been entered, for its caller's code."""

    def __init__(self, expression: CheckedExpression, call: SubtreeOp) -> None:
        super().__init__(expression, "b")
        self._call = call

    def name(self, name: str) -> ast.expr:
        defaults = self._call.callee.asset.blackboard.given
        link = (self._call.arguments.given.get("link") or {}).get(name)
        if link is not None and link.owner == "blackboard":
            return ast.Subscript(ast.Name("b", ast.Load()), ast.Constant(link.key), ast.Load())
        if name in defaults:
            raise _Unknown
        return super().name(name)
