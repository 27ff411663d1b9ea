"""All that one actor has decided up to some moment, from the frames of a recording."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from treeai._review.answers import Answer, Data
from treeai._review.events import ALREADY_ACTIVE, caption

_MOST_ERRORS = 10
_MARKS = {"yes": "+", "no": "-", "value": "="}


class ActorStory:
    """One actor's states, its errors, and its latest answer to each question."""

    def __init__(self, actor: str) -> None:
        self.actor = actor
        self._questions: dict[str, Data] = {}
        self._answers: dict[str, Answer] = {}
        self._states: dict[tuple[str, str], Data] = {}  # by call and tree
        self._errors: dict[tuple[str | None, str], Data] = {}  # the latest of each
        self._time = 0.0  # of the frame before

    def add(self, frame: Data) -> None:
        for entry in frame.get("happenings", ()):
            if entry.get("actor") == self.actor:
                self._note({"time": frame["time"], **entry})
        self._questions |= frame.get("questions", {})
        for number, made in frame.get("decisions", {}).get(self.actor, {}).items():
            if made is None:
                self._answers[number].until = self._time
            else:
                self._answers[number] = Answer(self._questions[number], made[0], made[1:], frame["time"])
        self._time = frame["time"]

    def _note(self, entry: Data) -> None:
        match entry["kind"]:
            case "spawned":  # an id may be used again
                self._answers.clear()
                self._states.clear()
                self._errors.clear()
            case "state":
                self._states[entry["call"], entry["tree"]] = entry
            case "error":
                self._errors.pop((entry["location"], entry["message"]), None)
                self._errors[entry["location"], entry["message"]] = entry

    @property
    def answers(self) -> list[Answer]:
        """The answers of its last tick come first, in file order. Earlier ones follow, the most recent first."""
        return sorted(self._answers.values(), key=_order)

    @property
    def states(self) -> list[Data]:
        return [entry for entry in self._states.values() if entry["after"] is not None]

    @property
    def errors(self) -> list[Data]:
        return list(self._errors.values())[-_MOST_ERRORS:]

    def to_dict(self) -> dict[str, Any]:
        answers = [answer.to_dict() for answer in self.answers]
        return {"actor": self.actor, "states": self.states, "errors": self.errors, "decisions": answers}

    def lines(self) -> Iterator[str]:
        for state in self.states:
            cause = ", ".join(filter(None, (state["cause"], state["location"])))
            since = f"{state['time']:g}s: {cause}" if cause != ALREADY_ACTIVE else "before the recording began"
            yield f"{self.actor} has been in {state['after'] or state['tree']} since {since}"
        for error in self.errors:
            yield f"{self.actor} had an error at {error['time']:g}s: {caption(error)}"
            if "python" in error:
                yield f"  Raised at {error['python']}: {error['python_source']}"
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


def _order(answer: Answer) -> tuple[bool, float, str, str, int]:
    file, _, line = answer.question["location"].rpartition(":")
    number = int(line) if line.isdecimal() else 0
    return answer.until is not None, -(answer.until or 0), answer.question["call"], file, number
