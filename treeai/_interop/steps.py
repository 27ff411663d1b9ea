"""The nodes to be written, and the ways in which they combine."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from treeai._interop.elements import Remark
from treeai._interop.scripts import negated
from treeai._interop.yaml_text import Remarked

_OUTERMOST_FIRST = ("result", "if", "while", "repeat", "attempts", "timeout")
_INVERSES = {"success": "failure", "failure": "success", "invert": None}


@dataclass(eq=False)
class Step:
    """A treeai node. `runs` says that it, or something in it, may keep running."""

    kind: str
    body: Any = None
    children: list[Step] = field(default_factory=list)
    runs: bool = False
    modifiers: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.runs |= any(child.runs for child in self.children)

    @property
    def expression(self) -> str | None:
        """What it tests, if it is a condition and nothing more."""
        return self.body if self.kind == "condition" and not (self.modifiers or self.labels or self.remarks) else None

    def under(self, modifier: str, value: Any) -> Step:
        """With one more modifier around it. They apply in a fixed order, so it may need a node of its own."""
        if modifier == "result" and (inner := self.modifiers.pop("result", None)) and value == "invert":
            value = _INVERSES[inner]
            if value is None:
                return self
        is_outermost = self.modifiers.keys() <= set(_OUTERMOST_FIRST[_OUTERMOST_FIRST.index(modifier) + 1 :])
        step = self if is_outermost else group("sequence", self)
        step.modifiers = {modifier: value, **step.modifiers}
        step.runs |= modifier in ("repeat", "attempts")
        return step

    def labelled(self, labels: dict[str, str]) -> Step:
        step = group("sequence", self) if labels.keys() & self.labels.keys() else self
        step.labels |= labels
        return step

    def data(self) -> Remarked:
        if not (self.children or self.modifiers or self.labels) and self.body in (None, {}):
            return Remarked(self.kind, self.remarks)
        if not self.children:
            own = {self.kind: {} if self.body is None else self.body}
            return Remarked({**self.labels, **own, **self.modifiers}, self.remarks)
        children = [child.data() for child in self.children]
        inside = {"do": children[0]} if self.kind == "for_each" else {"children": children}
        body = {**self.body, **inside} if self.body else children
        return Remarked({**self.labels, **self.modifiers, self.kind: body}, self.remarks)


def group(kind: str, *children: Step) -> Step:
    return Step(kind, children=list(children))


def condition(expression: str) -> Step:
    return Step("condition", expression)


def assign(key: str, value: Any) -> Step:
    return Step("set", {key: value})


def in_order(steps: list[Step]) -> Step:
    return steps[0] if len(steps) == 1 else group("sequence", *steps)


def opposite(test: Step) -> Step:
    return condition(negated(test.expression)) if test.expression else test.under("result", "invert")


def unless(test: Step, result: bool, step: Step, always: bool = False) -> Step:
    """The step, unless the test succeeds on entry, or `always` in any tick: then that result."""
    prefix = "reactive_" * always
    if result:
        return group(f"{prefix}selector", test, step)
    guard = opposite(test)
    if guard.expression:
        return step.under("while" if always else "if", guard.expression)
    return group(f"{prefix}sequence", guard, step)


def followed(step: Step, on_success: list[Step], on_failure: list[Step]) -> Step:
    """The step with its own result, and after it others that cannot fail."""
    step = in_order([step, *on_success])
    return group("selector", step, in_order(on_failure).under("result", "failure")) if on_failure else step
