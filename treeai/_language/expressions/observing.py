"""Evaluating an expression once, and keeping the value that each of its inputs had as it was read."""

from __future__ import annotations

import ast
from collections.abc import Callable
from enum import Enum
from itertools import islice
from typing import Any

from treeai._core.actors import Actor, Order, Position, Tags, Target
from treeai._language.expressions.expression import INPUTS, CheckedExpression, Translator, is_pure
from treeai._language.expressions.python import compile_python

UNREAD = ...  # the value of an input that a short circuit passed over
SCALARS = frozenset({bool, int, float, str, type(None), type(UNREAD)})
_MOST_ITEMS = 8
_DEEPEST = 2


class Observed:
    """An expression that also gives its inputs: its keys, properties, items, calls and comprehensions, outermost only.

    Attributes:
        inputs: The text of each.
        evaluate: Takes a context, and gives the result and then each input's value.
    """

    def __init__(self, expression: CheckedExpression) -> None:
        body, self.inputs = observing(expression, "c.blackboard")
        names = input_variables(self.inputs)
        signature = ast.arguments(
            [], list(map(ast.arg, ["c", *names])), None, [], [], None, [ast.Constant(UNREAD) for _ in names]
        )
        result = ast.Tuple([body, *(ast.Name(name, ast.Load()) for name in names)], ast.Load())
        tree = ast.fix_missing_locations(ast.Expression(ast.Lambda(signature, result)))
        code = compile_python(tree, f"<expression at {expression.location}>")
        self.evaluate: Callable[[Any], tuple[Any, ...]] = eval(code, expression.namespace)


def observing(expression: CheckedExpression, blackboard: str) -> tuple[ast.expr, list[str]]:
    """An expression as Python that leaves the value of each input in its variable, and the inputs' texts."""
    translator = _Observing(expression, blackboard)
    return translator.translate(expression.tree), translator.inputs


def input_variables(inputs: list[str]) -> list[str]:
    return [f"_input{index}" for index in range(len(inputs))]


class _Observing(Translator):
    def __init__(self, expression: CheckedExpression, blackboard: str) -> None:
        super().__init__(expression, blackboard)
        self.inputs: list[str] = []
        self._plain = Translator(expression, self.blackboard)

    def translate(self, node: ast.expr) -> ast.expr:
        if not isinstance(node, INPUTS):
            return super().translate(node)
        text = ast.unparse(node)
        is_repeated = text in self.inputs and is_pure(node, self.functions)
        index = self.inputs.index(text) if is_repeated else len(self.inputs)
        if not is_repeated:
            self.inputs.append(text)
        return ast.NamedExpr(ast.Name(f"_input{index}", ast.Store()), self._plain.translate(node))


class Shown(str):
    """A value in words, since it might change before anyone asks."""

    __slots__ = ()


class Describable:
    """One of treeai's own values, whose `str` an explanation may show."""

    __slots__ = ()


def frozen(value: Any) -> Any:
    """A value that can no longer change: a scalar, or `Shown`. None of the game's own methods is called."""
    if type(value) in SCALARS:
        return value
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return frozen(value.item())
    return Shown(_words(value, _DEEPEST))


def _words(value: Any, depth: int) -> str:
    kind = type(value)
    if kind in SCALARS:
        return spelled(value)
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name}"
    if isinstance(value, Actor | Position | Target | Order | Describable):
        return str(value)
    if kind not in (list, tuple, set, frozenset, dict, Tags):
        return f"<{kind.__name__}>"
    shown = islice(value.items() if kind is dict else value, _MOST_ITEMS if depth else 0)
    if kind is dict:
        items = [f"{_words(key, 0)}: {_words(item, depth - 1)}" for key, item in shown]
    else:
        items = [_words(item, depth - 1) for item in shown]
    if kind in (set, frozenset):  # whose order differs from run to run
        items = sorted(items) if len(items) == len(value) else []
    text = ", ".join([*items, *["..."] * (len(items) < len(value))])
    return f"{{{text}}}" if kind is dict else f"[{text}]"


def spelled(value: bool | float | str | None) -> str:
    """A scalar as an expression would have it."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int):
        return str(value) if value.bit_length() < 200 else "a very large number"
    return f"{value:.6g}" if isinstance(value, float) else repr(value[:200])
