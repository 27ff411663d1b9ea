"""Why each transition of the active states fired in a traced tick, or did not."""

from __future__ import annotations

from typing import Any

from treeai._behavior.running.runner import Runner
from treeai._core.runtime import Event
from treeai._systems.states.chart import ResolvedTransition, StateNode
from treeai._systems.states.steps import Activation, Step

_HOLDS = ("holds",)


class Verdicts:
    """What a `Machine` has found out about its transitions in one tick. A later finding replaces an earlier one.

    Attributes:
        outcome: How the state that has completed ended, once its transitions are being tried.
    """

    def __init__(self, runner: Runner, leaf: StateNode, active: list[Activation], events: list[Event]) -> None:
        self.outcome: str | None = None
        self._runner = runner
        self._leaf = leaf
        self._active = active
        self._queued = tuple(dict.fromkeys(event.tag for event in events))
        self._found: dict[ResolvedTransition, tuple[Any, ...]] = {}
        self._values: dict[ResolvedTransition, tuple[Any, ...]] = {}
        self._tried: set[ResolvedTransition] = set()
        self._first: ResolvedTransition | None = None  # the one that left no turn to those after it

    def tried(self, transition: ResolvedTransition) -> None:
        self._tried.add(transition)

    def note(self, transition: ResolvedTransition, *verdict: Any) -> None:
        if self._found.get(transition, _HOLDS)[0] != "fired":  # an internal one may be tried on further events
            self._found[transition] = verdict

    def followed(self, transition: ResolvedTransition, event: Event | None, step: Step | None) -> None:
        """Note that a transition was due, and the step that it has led to, if any."""
        if step is not None or transition.definition.is_internal:
            self.note(transition, "fired", transition.definition.trigger, event and event.tag)
        else:
            self.note(transition, "unselectable")
        if step is not None:
            self._first = transition

    def ends_trying(self, transition: ResolvedTransition) -> None:
        self._first = transition

    def test(self, transition: ResolvedTransition) -> bool:
        """Whether a transition's `if` holds."""
        result, values = self._runner.observe(transition.question)
        holds = bool(result)
        if self._found.get(transition, _HOLDS)[0] != "fired":
            self._values[transition] = values
            self._found[transition] = _HOLDS if holds else ("if",)
        return holds

    def close(self) -> None:
        """Keep a decision for each transition."""
        for transition in (*self._leaf.triggered, *self._leaf.completions):
            self._runner.note(transition.question, self._verdict(transition), self._values.get(transition, ()))

    def _verdict(self, transition: ResolvedTransition) -> tuple[Any, ...]:
        rule = transition.definition
        found = self._found.get(transition, _HOLDS)
        if rule.outcome and self.outcome is not None and rule.outcome not in ("any", self.outcome):
            return "outcome", self.outcome, rule.outcome
        if transition not in self._tried and found is _HOLDS:
            if self._first is not None:
                return "preceded", self._first.question.name, str(self._first.at)
            return ("unfinished",) if self.outcome is None else ("ancestor",)
        timer = self._active[transition.source.depth].timers.get(transition.index)
        if found is _HOLDS and timer:
            return "delay", round(timer[0] - self._runner.ctx.time, 6)
        if found is _HOLDS:
            return ("event", rule.event, self._queued) if rule.event else ("error",)
        return found
