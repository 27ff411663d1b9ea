"""The run on the screen, judged tick by tick as `treeai test` would judge it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from treeai._assets.expectation import Expectation
from treeai._core.errors import AssetError
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._scenarios.verdict import Failure, Verdict, judging
from treeai._studio.hits import Occasion


class JudgedRun:
    """A play that has yet to begin.

    Attributes:
        count: How many times it has been ticked. Its end counts as a tick.
        results: What the page shows of each expectation. It is replaced when one is settled.
    """

    def __init__(self, play: Play) -> None:
        self.play = play
        self.verdict = Verdict(play.scenario)
        self.count = 0
        self.has_ended = False
        self._open = dict(enumerate(play.scenario.expect))
        self.results = [_described(one) for one in play.scenario.expect]
        self._ticks = self._judging()

    def _judging(self) -> Iterator[None]:
        try:
            yield from judging(self.play, self.verdict, Trail(self.play) if self._open else None)
        except AssetError as error:
            self.verdict.error = error
        self.has_ended = True

    def tick(self) -> list[Occasion]:
        """Play a tick, and give the expectations that failed in it."""
        next(self._ticks, None)
        self.count += 1
        verdict = self.verdict
        if verdict.error is not None:
            return []  # what is open was not reached
        unsettled = set() if self.has_ended else set(map(id, verdict.unsettled))
        settled = {index: one for index, one in self._open.items() if id(one) not in unsettled}
        failed = []
        for index, one in settled.items():
            del self._open[index]
            failure = next((failure for failure in verdict.failures if failure.location == one.written.at), None)
            result = self.results[index] | {"time": self.play.world.time, "passed": failure is None}
            self.results = [*self.results[:index], result | _explained(failure), *self.results[index + 1 :]]
            if failure:
                text = "; ".join(f"expected: {expected}; actual: {actual}" for expected, actual in failure.mismatches)
                failed.append(Occasion("expectation", text, self.play.world.actor(_actor_of(one) or "")))
        return failed


def _described(expectation: Expectation) -> dict[str, Any]:
    checks = (f"{key}: {item.inline()}" for key, item in expectation.written.value.items() if key != "description")
    return {
        "text": ", ".join(checks),
        "description": expectation.description,
        "location": str(expectation.written.at),
        "actor": _actor_of(expectation),
        "due": expectation.by if expectation.at is None else expectation.at,
        "time": None,
        "passed": None,
    }


def _actor_of(expectation: Expectation) -> str | None:
    """The actor whose reasons explain it best."""
    return next(iter([*expectation.orders, *expectation.records, *expectation.why]), expectation.actor)


def _explained(failure: Failure | None) -> dict[str, Any]:
    return {"mismatches": [one._asdict() for one in failure.mismatches], "report": str(failure)} if failure else {}
