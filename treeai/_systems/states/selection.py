"""Choosing the states of a state tree."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from treeai._behavior.nodes.composites import challengers, ranked, shuffled
from treeai._behavior.nodes.cooldown_and_max_runs import drawn
from treeai._behavior.running.runner import Branch, runner_of
from treeai._core.runtime import EPSILON, BaseContext, BaseControl
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.values import number_of, resolve
from treeai._systems.states.chart import Chart, StateNode
from treeai._systems.states.steps import RESCORE, Activation, Step

if TYPE_CHECKING:
    from treeai._systems.states.definitions import State, StateTree, Transition


class Selection(BaseControl):
    """The part of a `Machine` that knows which states are active, and selects the next.

    Attributes:
        active: The active states, from the root down.
    """

    chart: Chart
    children: Sequence[Branch]
    active: list[Activation]
    _history: dict[str, str | None]  # by the path of a state with `history`, that of the leaf to go back to

    @property
    def leaf(self) -> StateNode:
        return self.chart.states[self.active[-1].state]

    @property
    def path(self) -> str | None:
        return self.leaf.path if self.active else None

    def is_in(self, name: str) -> bool:
        return bool(self.active) and any(state in self.leaf.from_root for state in self.chart.named(name))

    def _is_held(self, depth: int) -> bool:
        """Whether an uninterruptible node is running in an active state of that depth or more."""
        return any(self.children[index].uninterruptible for one in self.active[depth:] for index in one.unfinished)

    def _is_true(self, condition: CheckedExpression, ctx: BaseContext, test: Callable[[], bool] | None = None) -> bool:
        """Whether a condition holds. In a traced run, `test` finds that out."""
        try:
            return test() if test else bool(condition.evaluate(ctx))
        except Exception as error:
            runner_of(ctx).fail(self.chart.tree.root, error, condition.location)
            return False

    def _number(self, owner: State | StateTree | Transition, key: str, on_error: float, ctx: BaseContext) -> float:
        value = getattr(owner, key)
        if type(value) is float:
            return value
        try:
            return number_of(drawn(resolve(value or 0, ctx), ctx), ctx)
        except Exception as error:
            runner_of(ctx).fail(self.chart.tree.root, error, owner.written.where(key))
            return on_error

    def _numbers(self, parent: StateNode, key: str, on_error: float, ctx: BaseContext) -> list[float]:
        """The scores or the weights of a state's children."""
        runner = runner_of(ctx)
        is_traced = runner.run.trace is not None
        numbers = []
        for child in parent.children:
            try:
                question = child.questions[key]
                numbers.append(runner.weigh(question, 0.0) if is_traced else question.number(ctx))
            except Exception as error:
                runner.fail(self.chart.tree.root, error, child.state.written.where(key))
                numbers.append(on_error)
        return numbers

    def _select_afresh(self, ctx: BaseContext, cause: str, depth: int) -> Step:
        ctx.event = None
        leaf = self._select_below(self.chart.root, ctx) if depth else self._select(self.chart.root, ctx)
        return Step(cause, leaf, depth) if leaf else Step(f"{cause}, and no state could be selected", None)

    def _admits(self, states: Sequence[StateNode], ctx: BaseContext) -> bool:
        return all(state.state.if_ is None or self._may_enter(state, state.state.if_, ctx) for state in states)

    def _may_enter(self, state: StateNode, condition: CheckedExpression, ctx: BaseContext) -> bool:
        runner = runner_of(ctx)
        test = None if runner.run.trace is None else partial(runner.test, state.questions["if"])
        return self._is_true(condition, ctx, test)

    def _select(self, state: StateNode, ctx: BaseContext) -> StateNode | None:
        condition = state.state.if_
        return self._select_below(state, ctx) if condition is None or self._may_enter(state, condition, ctx) else None

    def _select_below(self, state: StateNode, ctx: BaseContext) -> StateNode | None:
        if state.state.history and (leaf := self._recall(state, ctx)):
            self._explain(state, "history", leaf, (), (), ctx)
            return leaf
        if state.can_be_leaf:
            return state
        how = state.state.select
        numbers: Sequence[float] = ()
        order: Sequence[int] = range(len(state.children))
        if how == "random":
            order = shuffled(numbers := self._numbers(state, "weight", 0, ctx), ctx.random)
        elif how == "utility":
            order = ranked(numbers := self._numbers(state, "score", -math.inf, ctx))
        return self._first_of(state, how, order, numbers, ctx)

    def _first_of(
        self, parent: StateNode, how: str, order: Sequence[int], numbers: Sequence[float], ctx: BaseContext
    ) -> StateNode | None:
        """The leaf below the first of those children that can be selected."""
        for tried, index in enumerate(order):
            if leaf := self._select(parent.children[index], ctx):
                self._explain(parent, how, parent.children[index], order[:tried], numbers, ctx)
                return leaf
        self._explain(parent, how, None, order, numbers, ctx)
        return None

    def _explain(
        self,
        parent: StateNode,
        how: str,
        chosen: StateNode | None,
        refused: Sequence[int],
        numbers: Sequence[float],
        ctx: BaseContext,
    ) -> None:
        runner = runner_of(ctx)
        if runner.run.trace is not None:
            names = [child.state.name for child in parent.children]
            candidates = (tuple(names[index] for index in refused), tuple(zip(names, numbers, strict=False)))
            runner.note(parent.questions["selection"], (how, chosen and chosen.path, *candidates))

    def _remember(self) -> None:
        """Note the active leaf for each active state with `history`, unless it has completed."""
        leaf = self.leaf
        for state in leaf.from_root:
            if state.state.history:
                self._history[state.path] = leaf.path if self.active[-1].result is None else None

    def _recall(self, state: StateNode, ctx: BaseContext) -> StateNode | None:
        """The leaf below a state that was last active, if that can be selected."""
        if self.active:
            self._remember()
        path = self._history.get(state.path)
        leaf = None if path is None else self.chart.by_path.get(path)
        if not (leaf and self._admits(leaf.from_root[state.depth + 1 :], ctx)):
            return None
        return leaf if leaf.can_be_leaf else None if leaf is state else self._select_below(leaf, ctx)  # after an edit

    def _rescore(self, ctx: BaseContext) -> Step | None:
        """The step to a child that has overtaken an active one, outermost first."""
        runner = runner_of(ctx)
        now = runner.run.runtime.time
        for parent, child in self.leaf.rescored:
            if runner.program.root.has_holders and self._is_held(child.depth):
                continue
            ctx.event = None
            activation = self.active[parent.depth]
            timers = activation.timers
            if RESCORE not in timers:
                timers[RESCORE] = (activation.since + self._number(parent.state, "rescore", math.inf, ctx), None)
            if now < timers[RESCORE][0] - EPSILON:
                if timers[RESCORE][0] == math.inf:  # it failed, and may work in the next tick
                    del timers[RESCORE]
                continue
            timers[RESCORE] = (now + self._number(parent.state, "rescore", 0.0, ctx), None)
            margin = self._number(parent.state, "margin", math.inf, ctx)
            scores = self._numbers(parent, "score", -math.inf, ctx)
            better = challengers(scores, parent.children.index(child), margin)
            if not better and runner.run.trace is None:
                continue
            if leaf := self._first_of(parent, "rescore", better, scores, ctx):
                return Step(f"{leaf.from_root[child.depth].path} outscored {child.path}", leaf, child.depth)
        return None
