"""Decisions in words. This works from plain data, so that a live run, a recording, the page and the studio agree."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from treeai._core.diagnostics import counted, escaped
from treeai._language.expressions.observing import spelled
from treeai._trace.wording.behaviours import BehaviourStory
from treeai._trace.wording.events import ALREADY_ACTIVE, caption
from treeai._world.inspection import decision_words, view_classes

Data = Mapping[str, Any]

_NUMBER = re.compile(r"(?<![\w.])\d*\.?\d+(?:[eE][-+]?\d+)?")
_MOST_ERRORS = 10
_MARKS = {"yes": "+", "no": "-", "value": "="}


@dataclass
class Answer:
    """One decision, as a recording holds it.

    Attributes:
        question: Its kind, subject, name, call, within, location, expression and inputs.
        since: When it was first made with these values.
        until: When it was last made, or None if it was made the last time that its tree ticked.
    """

    question: Data
    verdict: Any
    values: Sequence[Any]
    since: float = 0.0
    until: float | None = None

    @property
    def readings(self) -> list[tuple[str, Any]]:
        """The inputs that its expression read, each with its value."""
        pairs = zip(self.question["inputs"], self.values, strict=False)
        return [(name, value) for name, value in pairs if value != {"unread": True}]

    @property
    def outcome(self) -> str:
        """`yes` for what passed, fired or was chosen, `no` for what did not, and `value` for a score or a weight."""
        kind = self.question["kind"]
        if kind in ("score", "weight"):
            return "value"
        if kind in ("if", "while", "condition"):
            return "yes" if self.verdict else "no"
        is_yes = self.verdict[1] is not None if kind == "selection" else self.verdict[0] == "fired"
        return "yes" if is_yes or kind in ("order", "ends_turn") or kind in decision_words() else "no"

    @property
    def text(self) -> str:
        name = self.question["name"]
        kind = self.question["kind"]
        subject = opening(self.question)
        match kind, self.verdict:
            case "condition", holds:
                return f"{subject}is {spelled(holds)}{self._where}"
            case "if" | "while", holds:
                fate = "passed" if holds else "was refused by"
                return f"{name} {fate} its {kind}: {self._rule} is {spelled(holds)}{self._where}"
            case "score" | "weight", number:
                is_literal = self.question["expression"] == _shown(number)
                worked_out = f" from {self._rule}{self._where}" if self._rule and not is_literal else ""
                return f"{name} has the {kind} {_shown(number)}{worked_out}"
            case "transition", ["fired", trigger, event]:
                cause = f"{trigger}{f' (the event was {event})' if event and f'on {event}' not in trigger else ''}"
                return f"{subject}fired: {cause}{self._where}"
            case "transition", verdict:
                return f"{subject}did not fire: {self._why_not(verdict)}"
            case "ends_turn", _:
                return f"{name} is an action, so the rest waits for the next turn"
            case "order", [how, tried, others]:
                return _order(name, how, tried, others)
            case "selection", verdict:
                return _selection(name, *verdict)
        words = decision_words().get(kind)
        return words.explanation(self.verdict) if words else _refusal(name, self.verdict)

    @property
    def _rule(self) -> str:
        return f"`{text}`" if (text := self.question["expression"]) else ""

    @property
    def _where(self) -> str:
        readings = self.readings
        numbers = {abs(value) for _, value in readings if type(value) in (int, float)}
        numbers.update(map(float, _NUMBER.findall(self.question["expression"] or "")))
        values = [f"{name} is {_told_apart(value, numbers)}" for name, value in readings]
        is_bare = len(values) == 1 and values[0].removeprefix(self.question["expression"]) in (" is true", " is false")
        return f", where {' and '.join(values)}" if values and not is_bare else ""

    def _why_not(self, verdict: Sequence[Any]) -> str:
        despite = f", although {self._rule} is true{self._where}" if self.values else ""
        match verdict:
            case ["if"]:
                return f"{self._rule} is false{self._where}"
            case ["after", left]:
                return f"its after has {_shown(left)}s left"
            case ["delay", left]:
                return f"its delay has {_shown(left)}s left{despite}"
            case ["event", tag, queued]:
                return f"no {tag} event came" + (f", only {', '.join(queued)}" if queued else "")
            case ["active"]:
                return "its target is active already. To start that again, give it reenter: true"
            case ["preceded", other, at]:
                return f"the transition {other}{f' ({at})' if at != self.question['location'] else ''} came first"
            case ["unselectable"]:
                return f"its target could not be selected{despite}"
            case ["held"]:
                return f"it waits for an uninterruptible node to end{despite}"
            case ["outcome", ended, wanted]:
                return f"the state ended in {ended}, and it answers {wanted}"
            case ["unfinished"]:
                return "the state has not completed"
            case ["ancestor"]:
                return "a state above its own has completed"
        return "an error stopped it"

    def to_dict(self) -> dict[str, Any]:
        about = {key: value for key, value in self.question.items() if key != "inputs"}
        values = [{"input": name, "value": value} for name, value in self.readings]
        found = {"outcome": self.outcome, "verdict": self.verdict, "values": values}
        return {**about, "text": self.text, **found, "since": self.since, "until": self.until}


def opening(question: Data) -> str:
    """The words with which an answer names its subject. Under that subject's row, a page can leave them out."""
    if question["kind"] == "condition":
        return f"The condition `{question['expression']}` " if question["expression"] else "The condition "
    return f"{'The transition ' * (question['kind'] == 'transition')}{question['name']} "


def tree_id(subject: str) -> str:
    """The id of the tree or the command that a node, a state or a transition is in."""
    return re.split(r"[/\[]", subject)[0]


def call_words(subject: str, callers: Sequence[str]) -> str:
    """The call of a tree in which something was asked. `callers` are its subtree nodes' places, innermost first."""
    family, _, name = tree_id(subject).partition(":")
    tree = f"the command {unquote(name)}" if family == "command" else unquote(name)
    return f"{tree}, called at {' from '.join(callers)}" if callers else tree


def _shown(value: Any) -> str:
    return value["text"] if isinstance(value, dict) else spelled(value)


def _told_apart(value: Any, numbers: Iterable[float]) -> str:
    """A value, in full if rounding would make it look like another of its expression's numbers, as in `8 < 8`."""
    if type(value) is float:
        size = abs(value)
        if any(other != size and math.isclose(other, size, rel_tol=1e-5) for other in numbers):
            return repr(value).removesuffix(".0")
    return _shown(value)


def _refusal(name: str, verdict: Sequence[Any]) -> str:
    match verdict:
        case ["cooldown", left, group]:
            whose = "its cooldown" if group is None else f"the cooldown of the group {group}"
            return f"{name} was refused by {whose}, which has {_shown(left)}s left"
        case ["chance", chance, drawn]:
            return f"{name} was refused by its chance of {_shown(chance)}: the draw was {_shown(drawn)}"
        case ["max_runs", runs]:
            return f"{name} was refused by its max_runs: it has run {counted(runs, 'time')}"
        case ["claim", reason]:
            return f"{name} was refused by its claim: {escaped(reason)}"
        case ["claim_lost"]:
            return f"{name} failed, since the target of its claim was removed"
        case ["timeout", seconds]:
            return f"{name} failed by its timeout of {_shown(seconds)}s"
        case ["reason", reason]:
            return f"{name} failed: {escaped(reason)}"
    raise ValueError(f"{verdict!r} is no verdict")


def _numbered(candidates: Iterable[Sequence[Any]]) -> str:
    return ", ".join(f"{name} ({_shown(number)})" for name, number in candidates)


def _order(name: str, how: str, tried: Sequence[Any], others: Sequence[Any]) -> str:
    if how == "rescore":
        *better, current = tried
        found = f"tries {_numbered(better)} before" if better else "keeps to"
        rest = f", since {_numbered(others)} did not beat it by the margin" if others else ""
        return f"{name} read its scores again, and {found} {_numbered([current])}{rest}"
    if how == "utility":
        return f"{name} tries its children by score: {_numbered(tried)}"
    left_out = f". It leaves out {_numbered(others)}" if others else ""
    return f"{name} drew this order, by weight: {_numbered(tried) or 'none'}{left_out}"


def _selection(name: str, how: str, chosen: str | None, refused: Sequence[str], numbers: Sequence[Any]) -> str:
    if how == "history":
        return f"{name} went back to {chosen}, by its history"
    by = {"in_order": "in order", "random": "at random, by weight"}.get(how, "by score")
    found = f"chose {chosen}" if chosen else "found no better state" if how == "rescore" else "could choose no state"
    among = f", among {_numbered(numbers)}" if numbers else ""
    return f"{name} {found} {by}{among}" + (f". It could not select {', '.join(refused)}" if refused else "")


class ActorStory:
    """One actor's states, its errors, and its latest answer to each question."""

    def __init__(self, actor: str) -> None:
        self.actor = actor
        self.behaviours = BehaviourStory(actor)
        self._questions: dict[str, Data] = {}
        self._answers: dict[str, Answer] = {}
        self._states: dict[tuple[str, str], Data] = {}  # by call and tree
        self._errors: dict[tuple[str | None, str], Data] = {}  # the latest of each
        self._standing: dict[str, Any] = {}  # what the systems say of it, by their sections
        self._time = 0.0  # of the frame before

    def add(self, frame: Data) -> None:
        for entry in frame.get("happenings", ()):
            if entry.get("actor") == self.actor:
                self._note({"time": frame["time"], **entry})
        self.behaviours.add(frame)
        self._questions |= frame.get("questions", {})
        for number, made in frame.get("decisions", {}).get(self.actor, {}).items():
            if made is None:
                self._answers[number].until = self._time
            else:
                self._answers[number] = Answer(self._questions[number], made[0], made[1:], frame["time"])
        for section in filter(None, (view.actor_section for view in view_classes())):
            if self.actor in frame.get(section, ()):
                self._standing[section] = frame[section][self.actor]
        self._time = frame["time"]

    def _note(self, entry: Data) -> None:
        match entry["kind"]:
            case "spawned":  # an id may be used again
                self._answers.clear()
                self._states.clear()
                self._errors.clear()
            case "removed":
                self._standing.clear()
            case "state":
                self._states[entry["call"], entry["tree"]] = entry
            case "error":
                self._errors.pop((entry["location"], entry["message"]), None)
                self._errors[entry["location"], entry["message"]] = entry

    @property
    def answers(self) -> list[Answer]:
        """The answers of its last tick come first, in file order. Earlier ones follow, the most recent first."""
        return sorted(self._answers.values(), key=_story_order)

    @property
    def states(self) -> list[Data]:
        return [entry for entry in self._states.values() if entry["after"] is not None]

    @property
    def errors(self) -> list[Data]:
        return list(self._errors.values())[-_MOST_ERRORS:]

    def to_dict(self) -> dict[str, Any]:
        answers = [answer.to_dict() for answer in self.answers]
        hosted = {"behaviours": calls} if (calls := self.behaviours.to_list()) else {}
        return {
            "actor": self.actor,
            "states": self.states,
            "errors": self.errors,
            "decisions": answers,
            **hosted,
            **self._standing,
        }

    def lines(self) -> Iterator[str]:
        for state in self.states:
            cause = ", ".join(filter(None, (state["cause"], state["location"])))
            since = f"{state['time']:g}s: {cause}" if cause != ALREADY_ACTIVE else "before the recording began"
            yield f"{self.actor} has been in {state['after'] or state['tree']} since {since}"
        for error in self.errors:
            yield f"{self.actor} had an error at {error['time']:g}s: {caption(error)}"
            if "python" in error:
                yield f"  Raised at {error['python']}: {error['python_source']}"
        for view in view_classes():
            if data := self._standing.get(view.actor_section or ""):
                yield from view.actor_lines(self.actor, data)
        answers = self.answers
        calls = {answer.question["call"] for answer in answers}
        section = None
        for answer in answers:
            question = answer.question
            when = "In its latest tick" if answer.until is None else f"Last asked at {answer.until:g}s"
            if (when, question["call"]) != section:
                section = (when, question["call"])
                yield f"{when}, in {question['within']}:" if len(calls) > 1 else f"{when}:"
            yield f"  {_MARKS[answer.outcome]} {answer.text} ({question['location']})"
        yield from self.behaviours.lines()


def _story_order(answer: Answer) -> tuple[bool, float, str, str, int]:
    file, _, line = answer.question["location"].rpartition(":")
    number = int(line) if line.isdecimal() else 0
    return answer.until is not None, -(answer.until or 0), answer.question["call"], file, number
