"""The nodes that the engines run themselves. These classes only declare them."""

from __future__ import annotations

import ast
from typing import Annotated, Any

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.traits import Keyword
from treeai._behavior.running.ops import Assign, Check
from treeai._core.runtime import BaseControl, BaseTask
from treeai._core.status import FAILURE, SUCCESS, Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.game_types import Assignments


@Keyword(chain=(SUCCESS, False))
class Sequence(BaseControl):
    """Runs its children in order until one does not succeed. Resumes at the running child."""


@Keyword(chain=(FAILURE, False))
class Selector(BaseControl):
    """Runs its children in order until one does not fail. Resumes at the running child."""


@Keyword(chain=(SUCCESS, True))
class ReactiveSequence(BaseControl):
    """Runs its children in order until one does not succeed. Every tick starts at the first child."""


@Keyword(chain=(FAILURE, True))
class ReactiveSelector(BaseControl):
    """Runs its children in order until one does not fail. Every tick starts at the first child."""


def constant_truth(expression: CheckedExpression | None) -> bool | None:
    """Whether an expression holds, if it is a bare constant."""
    return bool(expression.tree.value) if expression and isinstance(expression.tree, ast.Constant) else None


def _results_of_condition(node: Node) -> list[Status]:
    truth = constant_truth(node.arguments.given.get("condition"))
    return [SUCCESS, FAILURE] if truth is None else [SUCCESS if truth else FAILURE]


@Keyword(
    shorthand="condition", results=_results_of_condition, op=lambda node: Check(node, node.arguments.given["condition"])
)
class Condition(BaseTask):
    """Succeeds if the expression holds, and fails if not."""

    condition: CheckedExpression


@Keyword(
    shorthand="set",
    takes_data=True,
    results=[SUCCESS],
    op=lambda node: Assign(node, node.arguments.given.get("set", ())),
)
class Set(BaseTask):
    """Writes keys in order, and succeeds. Lists and mappings are copied.

    A key may be the tree's own, `self.x`, `shared.x`, or `foe.x` for a property of the actor that the key `foe` holds.
    """

    set: Annotated[Any, Assignments()]
