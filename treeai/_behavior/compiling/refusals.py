"""Finding that a subtree would fail at once, without the cost of entering it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile

from treeai._behavior.running.control_ops import SubtreeOp
from treeai._behavior.running.ops import Chain, Check, Guard, Op
from treeai._core.status import SUCCESS
from treeai._language.expressions.expression import CheckedExpression, Translator
from treeai._language.schema.values import Built, Computed, Dynamic, is_constant

PASSED = "passed"  # the variable that the caller must give the value of its `with`


class _Unknown(Exception):
    """The caller cannot tell what a key will hold."""


def refusals_of(call: SubtreeOp, defaults_name: str) -> list[tuple[CheckedExpression, ast.expr]]:
    """Tests in the caller's terms, in order. If one is true, the subtree would fail and do nothing else.

    `defaults_name` is that of the subtree's defaults in the caller's code.
    """
    defaults = call.callee.asset.blackboard.given
    passed = call.arguments.given.get("with_")
    if not all(map(is_constant, defaults.values())) or isinstance(passed, Computed) or not _is_pure(passed):
        return []  # working them out may fail, or draw
    refusals = []
    for expression in takewhile(lambda one: one.is_pure and not one.passes_context, _conditions(call.callee.root)):
        try:
            refusals.append(
                (
                    expression,
                    ast.UnaryOp(ast.Not(), _InCaller(expression, call, defaults_name).translate(expression.tree)),
                )
            )
        except _Unknown:
            break
    return list(refusals)


def _is_pure(value: object) -> bool:
    if isinstance(value, Built):
        return all(map(_is_pure, value.parts.given.values()))
    return value.expression.is_pure if isinstance(value, Computed) else is_constant(value)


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

    def __init__(self, expression: CheckedExpression, call: SubtreeOp, defaults_name: str) -> None:
        super().__init__(expression, "b")
        self._call = call
        self._defaults_name = defaults_name

    def name(self, name: str) -> ast.expr:
        defaults = self._call.callee.asset.blackboard.given
        given = self._call.arguments.given
        link = (given.get("link") or {}).get(name)
        if link is not None and link.owner == "blackboard":
            return _item("b", link.key)
        if isinstance(passed := given.get("with_"), Built) and name in passed.parts.given:
            return _item(PASSED, name)
        if name not in defaults:
            return super().name(name)
        if link is not None or isinstance(defaults[name], Dynamic):
            raise _Unknown
        return _item(self._defaults_name, name)


def _item(mapping: str, key: str) -> ast.expr:
    return ast.Subscript(ast.Name(mapping, ast.Load()), ast.Constant(key), ast.Load())
