"""Decisions as a recording holds them: each question once, and an actor's answers only when they change."""

from __future__ import annotations

import math
from typing import Any

from treeai._behavior.running.decisions import Decision, Notes, Question
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor
from treeai._language.expressions.observing import UNREAD, Shown, spelled
from treeai._trace.wording.answers import Answer, call_words
from treeai._world.inspection import callers_of

_EXACT = 2**53  # the readers of JSON keep whole numbers exact below this
_LONGEST_TEXT = 1000
_NONE: tuple[Notes, dict[str, int]] = ([], {})

_Made = dict[Actor, tuple[Notes, dict[str, int]]]  # the latest decisions, and where each starts


class DecisionSampler:
    """Gives a frame's `questions` and `decisions`. docs/reference/graphs-and-recordings.md has their format."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Question, str, int], str] = {}
        self._new: dict[str, dict[str, Any]] = {}
        self._brains: _Made = {}
        self._orders: _Made = {}
        self._ended: dict[Actor, Notes] = {}

    def end_brain(self, actor: Actor) -> None:
        """Have the next frame end what an actor's brain decided, since it has another or none."""
        self._ended[actor] = []

    def forget(self, actor: Actor) -> None:
        self._brains.pop(actor, None)
        self._orders.pop(actor, None)

    def sample(self, tick: Ticked) -> dict[str, Any]:
        changes: dict[str, dict[str, Any]] = {}
        # A brain that did not think in this tick stands by what it decided, but an order that did not run is over.
        ended: dict[Actor, Notes] = {actor: [] for actor in self._orders}
        self._compare(self._ended | tick.brain_notes if self._ended else tick.brain_notes, self._brains, changes)
        self._compare(ended | tick.order_notes, self._orders, changes)
        sections = {"questions": self._new, "decisions": changes}
        self._new = {}
        self._ended = {}
        return {name: section for name, section in sections.items() if section}

    def _compare(self, now: dict[Actor, Notes], before: _Made, changes: dict[str, dict[str, Any]]) -> None:
        for actor, notes in now.items():
            earlier = before.get(actor, _NONE)
            if notes is earlier[0] or notes == earlier[0]:
                continue
            changed = changes.setdefault(actor.id, {})
            before[actor] = (notes, self._walk(notes, *earlier, changed))
            if not notes or actor.removed:
                del before[actor]

    def _walk(self, notes: Notes, earlier: Notes, known: dict[str, int], changed: dict[str, Any]) -> dict[str, int]:
        """Add what differs to `changed`, and give where each decision starts, by its question's number."""
        starts: dict[str, int] = {}
        repeats: dict[str, int] = {}  # as in a `for_each`
        runner = None
        start = 0
        while start < len(notes):
            end = start + 4 + notes[start + 3]
            made = notes[start:end]
            if made[1] is not runner:
                runner = made[1]
                call = runner.call
            number = self._numbers.get((made[0], call, 0)) or self._define(made[0], runner, 0)
            if number in starts:
                repeat = repeats[number] = repeats.get(number, 0) + 1
                number = self._numbers.get((made[0], call, repeat)) or self._define(made[0], runner, repeat)
            starts[number] = start
            was = known.get(number)
            if was is None or earlier[was : was + end - start] != made:
                del made[3], made[:2]
                changed[number] = [one if type(one) is bool else _plain(one) for one in made]
            start = end
        for number in known:
            if number not in starts:
                changed[number] = None
        return starts

    def _define(self, question: Question, runner: Any, repeat: int) -> str:
        number = self._numbers[question, runner.call, repeat] = str(len(self._numbers))
        self._new[number] = _described(question, runner)
        return number


def answer_to(decision: Decision) -> Answer:
    """A decision as it would be read from a recording."""
    question, runner, verdict, values = decision
    return Answer(_described(question, runner), _plain(verdict), _plain(values))


def _described(question: Question, runner: Any) -> dict[str, Any]:
    expression = question.expression
    return {
        "kind": question.kind,
        "subject": question.subject,
        "name": question.name,
        "call": runner.call,
        "within": call_words(question.subject, [str(node.at) for node in callers_of(runner)]),
        "location": str(question.at),
        "expression": expression and expression.text,
        "inputs": question.observed.inputs if expression else [],
    }


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind is bool or value is None:
        return value
    if kind is int:
        return value if -_EXACT < value < _EXACT else {"text": spelled(value)}
    if kind is float:
        return value if math.isfinite(value) else {"text": spelled(value)}
    if kind is tuple:
        return list(map(_plain, value))
    if value is UNREAD:
        return {"unread": True}
    return {"text": value[:_LONGEST_TEXT]} if kind is Shown else str(value)[:_LONGEST_TEXT]
