"""What a chunk of the replay page is made of: values over time, the sentences of decisions, and a summary."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count, islice, zip_longest
from operator import itemgetter, sub
from typing import Any

from treeai._trace.replay.recording import MOST_SHAPES
from treeai._trace.wording.answers import Answer, Data, opening

# How many entries a chunk inherits from the one before. Two let the page say what a value was before it changed.
_INHERITED = {"log": 30, "evaluation": 1}

Series = list[tuple[int, Any]]  # each frame in which the value changed, and what it changed to
_FRAME, _VALUE = itemgetter(0), itemgetter(1)
_MARKS = {
    "state": "transition",
    "reaction": "transition",
    "evaluation": "evaluation",
    "removed": "removal",
    "error": "error",
    "warning": "warning",
}
_PROBLEM_KEYS = ("kind", "actor", "message", "location", "node", "call", "python", "python_source")


def differences(numbers: Iterable[int]) -> list[int]:
    """The steps between numbers, which are small and compress well. The page sums them up again."""
    numbers = list(numbers)
    return list(map(sub, numbers, [0, *numbers]))


class Track:
    """All that one actor, or the world itself, goes through in a chunk of frames."""

    def __init__(self, id: str | None, unit: str | None, born: int) -> None:
        self.id = id
        self.unit = unit
        self.born = born
        self.died: int | None = None
        self.words = dict.fromkeys([unit] if unit else ())  # what a search finds it by, beside its id
        self.referenced: dict[tuple[str, str], str] = {}  # the actors on its blackboards, by table and key
        self.positions: Series = []
        self.shapes: list[dict[str, Any]] = []  # as the edits so far leave them
        self.edits: Series = []
        # The page's own `fields`, `states`, `verdicts` and `answers`; `properties`, `blackboard` and `scope <id>`.
        self.tables: defaultdict[str, defaultdict[str, Series]] = defaultdict(lambda: defaultdict(list))
        self.fields = self.tables["fields"]

    def draw(self, frame: int, edits: list[Any]) -> None:
        """Change the shapes. Each edit is a new shape, or the start and length of a stretch of the old ones."""
        stretches = ([edit] if isinstance(edit, dict) else self.shapes[edit[0] : edit[0] + edit[1]] for edit in edits)
        self.shapes = list(islice(chain.from_iterable(stretches), MOST_SHAPES + 1))
        if len(self.shapes) > MOST_SHAPES:
            raise ValueError(f"a drawing has more than {MOST_SHAPES:,} shapes")
        self.edits.append((frame, edits))

    def axes(self) -> list[tuple[float, ...]]:
        """Its positions' coordinates along each axis."""
        return list(zip_longest(*map(_VALUE, self.positions), fillvalue=0))

    def packed(self, scale: float) -> dict[str, Any]:
        """The history as the page reads it. `scale` is how many steps a unit of distance is cut into."""
        track = [differences([round(at * scale) for at in axis]) for axis in self.axes()]
        return {
            "id": self.id,
            "unit": self.unit,
            "born": self.born,
            "died": self.died,
            "track": [_frames(self.positions), track],
            "shapes": [_frames(self.edits), [edits for _, edits in self.edits]],
            "tables": {
                name: [[key, _frames(series), list(map(_VALUE, series))] for key, series in table.items()]
                for name, table in self.tables.items()
            },
        }

    def trim(self) -> None:
        del self.positions[:-2]
        self.edits = [(self.edits[-1][0], self.shapes)] if self.shapes else []
        for table in self.tables.values():
            for key, series in list(table.items()):
                del series[: -(_INHERITED.get(key, 1) if table is self.fields else 2)]
                if series[-1][1] is None:
                    del table[key]


def _frames(series: Series) -> list[int]:
    return differences(map(_FRAME, series))


class Sentences:
    """Fills each history's `answers`, a table by question.

    A value is the number of a sentence. Once the question is no longer asked, it is minus that of its last answer.
    """

    def __init__(self) -> None:
        self.questions: dict[str, Data] = {}
        self._sentences: dict[int, tuple[str, str]] = {}  # each with its outcome
        self._numbers: dict[tuple[str, str], int] = {}  # a crowd's countdowns pass through the same values
        self._next = count(1)

    def add(self, history: Track, decisions: dict[str, Any], now: int) -> None:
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

    def forget_brain(self, history: Track, now: int) -> None:
        """Drop the answers of a brain that was replaced, or else each reload would add to every later chunk."""
        for question, series in history.tables.get("answers", {}).items():
            if (series[-1][1] or 0) < 0 and not self.questions[question]["call"].startswith("command:"):
                series.append((now, None))

    def packed(self, histories: Iterable[Track]) -> dict[str, Any]:
        asked = dict.fromkeys(question for history in histories for question in history.tables.get("answers", ()))
        questions = {number: _about(self.questions[number]) for number in asked}
        return {"questions": questions, "sentences": dict(self._sentences)}

    def trim(self, histories: Iterable[Track]) -> None:
        """Keep only the sentences that these histories still hold."""
        tables = (history.tables["answers"] for history in histories if "answers" in history.tables)
        held = {abs(number) for table in tables for series in table.values() for _, number in series if number}
        self._sentences = {number: self._sentences[number] for number in sorted(held)}
        self._numbers = {key: number for key, number in self._numbers.items() if number in held}


def _about(question: Data) -> dict[str, Any]:
    return {key: question[key] for key in ("kind", "subject", "call", "within", "location")} | {
        "opening": opening(question)
    }


class Summary:
    """The summary of the chunk that starts at a frame. Its `trees` are those that were first defined in it."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.times: list[float] = []
        self._amending: list[int] = []
        self._trees: list[dict[str, Any]] = []
        self._marks: defaultdict[tuple[str, str | None], list[int]] = defaultdict(list)
        self._problems: defaultdict[tuple[str | None, ...], list[int]] = defaultdict(list)

    def add(self, frame: dict[str, Any]) -> int:
        """Take in a frame, and give its number."""
        now = self.start + len(self.times)
        self.times.append(frame["time"])
        if frame.get("amends"):
            self._amending.append(now)
        self._trees += [tree | {"since": now} for tree in frame.get("trees", ())]
        for entry in frame.get("happenings", ()):
            if entry["kind"] in _MARKS and not entry.get("earlier"):
                self.mark(_MARKS[entry["kind"]], entry.get("actor"), now)
            if entry["kind"] in ("error", "warning"):
                self._problems[tuple(map(entry.get, _PROBLEM_KEYS))].append(now)
        return now

    def mark(self, kind: str, actor: str | None, now: int) -> None:
        self._marks[kind, actor].append(now)

    def packed(self, actors: Iterable[Track]) -> dict[str, Any]:
        return {
            "start": self.start,
            "times": differences(round(time * 1e6) for time in self.times),
            "amending": list(self._amending),
            "trees": list(self._trees),
            "marks": [[kind, actor, differences(frames)] for (kind, actor), frames in self._marks.items()],
            "problems": [
                {**dict(zip(_PROBLEM_KEYS, problem, strict=True)), "frames": differences(frames)}
                for problem, frames in self._problems.items()
            ],
            "actors": [[actor.id, actor.born, actor.died, list(actor.words)] for actor in actors],
        }
