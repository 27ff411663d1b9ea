"""Decisions: what a tree asked itself while it was traced, and the values that it saw at that moment."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.observing import SCALARS, Observed, frozen, input_variables
from treeai._language.schema.values import Computed, number_function

Kind = Literal[
    "if",
    "while",
    "condition",
    "score",
    "weight",
    "gate",
    "timeout",
    "failure",
    "ends_turn",
    "order",
    "selection",
    "transition",
    "spawn",
    "parameters",
]


@dataclass(frozen=True, eq=False)
class Question:
    """Something that a node, a state or a transition decides.

    Attributes:
        subject: The id of what it is about.
        name: What a sentence calls that.
        rule: Its condition, score or weight as the loader gave it, if it has one.
    """

    kind: Kind
    subject: str
    name: str
    at: Location
    rule: Any = None

    @property
    def expression(self) -> CheckedExpression | None:
        rule = self.rule.expression if isinstance(self.rule, Computed) else self.rule
        return rule if isinstance(rule, CheckedExpression) else None

    @cached_property
    def number(self) -> Callable[[BaseContext], float]:
        """Works a score or a weight out. One that is not given is 0."""
        return number_function(self.rule or 0)

    @cached_property
    def observed(self) -> Observed:
        assert self.expression is not None
        return Observed(self.expression)


# A question, the runner that asked it, the verdict, and the values of its expression's inputs. A verdict is a truth,
# a number, or a word followed by its details, all as plain data. `_trace/wording/answers.py` puts each kind in words.
Decision = tuple[Question, Any, Any, tuple[Any, ...]]

# Decisions as a run keeps them, one after another: the question, the runner, the verdict, how many values, and those.
# A tuple for each would keep the garbage collector busier than the recording itself.
Notes = list[Any]


def decisions_in(notes: Notes) -> list[Decision]:
    decisions = []
    start = 0
    while start < len(notes):
        question, runner, verdict, count = notes[start : start + 4]
        start += 4 + count
        decisions.append((question, runner, verdict, tuple(notes[start - count : start])))
    return decisions


NOTING_GLOBALS = {"scalars": SCALARS, "frozen": frozen}


def noting(expression: str, question: str, inputs: list[str]) -> Iterator[str]:
    """The compiled engine's lines that leave a condition's truth in `holds`, and note the decision."""
    names = input_variables(inputs)
    values = "".join(f", {name} if type({name}) in scalars else frozen({name})" for name in names)
    yield from (f"{name} = ..." for name in names)
    yield from (f"if {expression}: holds = True", "else: holds = False")
    yield f"_note(({question}, self, holds, {len(names)}{values}))"
