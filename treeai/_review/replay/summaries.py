"""The little that the page needs of each chunk at every moment: its times, trees, marks, errors and actors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from treeai._review.replay.series import History, differences

_MARKS = {
    "state": "transition",
    "reaction": "transition",
    "evaluation": "evaluation",
    "removed": "removal",
    "error": "error",
    "warning": "warning",
}
_PROBLEM_KEYS = ("kind", "actor", "message", "location", "node", "call", "python", "python_source")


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

    def packed(self, actors: Iterable[History]) -> dict[str, Any]:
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
