"""Decisions as the page holds them: each different sentence once a chunk, and its number in an actor's history."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count
from typing import Any

from treeai._review.answers import Answer, Data, opening
from treeai._review.replay.series import History


class Sentences:
    """Fills each history's `answers`, a table by question.

    A value is the number of a sentence. Once the question is no longer asked, it is minus that of its last answer.
    """

    def __init__(self) -> None:
        self.questions: dict[str, Data] = {}
        self._sentences: dict[int, tuple[str, str]] = {}  # each with its outcome
        self._numbers: dict[tuple[str, str], int] = {}  # a crowd's countdowns pass through the same values
        self._next = count(1)

    def add(self, history: History, decisions: dict[str, Any], now: int) -> None:
        table = history.tables["answers"]
        for question, made in decisions.items():
            if made is not None:
                table[question].append((now, self._number(question, made)))
            elif question in table and (last := table[question][-1][1]):
                table[question].append((now, -abs(last)))

    def _number(self, question: str, made: list[Any]) -> int:
        key = (question, repr(made))
        if key not in self._numbers:
            answer = Answer(self.questions[question], made[0], made[1:])
            self._numbers[key] = next(self._next)
            self._sentences[self._numbers[key]] = (answer.outcome, answer.text)
        return self._numbers[key]

    def forget_brain(self, history: History, now: int) -> None:
        """Drop the answers of a brain that was replaced, or else each reload would add to every later chunk."""
        for question, series in history.tables.get("answers", {}).items():
            if (series[-1][1] or 0) < 0 and not self.questions[question]["call"].startswith("command:"):
                series.append((now, None))

    def packed(self, histories: Iterable[History]) -> dict[str, Any]:
        asked = dict.fromkeys(question for history in histories for question in history.tables.get("answers", ()))
        questions = {number: _about(self.questions[number]) for number in asked}
        return {"questions": questions, "sentences": dict(self._sentences)}

    def trim(self, histories: Iterable[History]) -> None:
        """Keep only the sentences that these histories still hold."""
        tables = (history.tables["answers"] for history in histories if "answers" in history.tables)
        held = {abs(number) for table in tables for series in table.values() for _, number in series if number}
        self._sentences = {number: self._sentences[number] for number in sorted(held)}
        self._numbers = {key: number for key, number in self._numbers.items() if number in held}


def _about(question: Data) -> dict[str, Any]:
    return {key: question[key] for key in ("kind", "subject", "call", "within", "location")} | {
        "opening": opening(question)
    }
