"""What the lanes add to the tools: their part of a recording, their table, and why a spawn went where it did."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar

from treeai._core.actors import Actor
from treeai._core.runtime import Runtime
from treeai._language.expressions.observing import spelled
from treeai._systems.lanes.definitions import Lane
from treeai._systems.lanes.system import LaneSystem
from treeai._systems.view import DecisionWords, Sections, SystemView

_MEASURES = {"count": "units", "power": "power"}
_MOST_COLUMNS = 5
_MOST_ROWS = 24
_BLUE = (30, 80, 200)
_PURPLE = (125, 55, 155)
_RED = (200, 40, 40)


class View(SystemView):
    decisions: ClassVar = {
        "spawn": DecisionWords(lambda verdict: _spawn(*verdict), lambda verdict: _log_line(*verdict))
    }

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._lanes = runtime.get(LaneSystem).lanes
        self._sampled: dict[int, Lane] = {}
        self._history: list[tuple[float, dict[int, Lane]]] = []  # the occupied lanes, each time that they changed

    @staticmethod
    def about(header: Mapping[str, Any]) -> dict[str, Any]:
        return {"axis": header.get("axis")}

    def header(self) -> dict[str, Any]:
        return {"axis": self._lanes.axis, "lane_count": len(self._lanes)}

    def sample(self, sections: Sections) -> None:
        for index, lane in enumerate(self._lanes):
            if lane != self._sampled.get(index):
                self._sampled[index] = lane
                sections["lanes"][index] = [lane.left_count, lane.right_count, *_powers(lane)]

    def place_of(self, actor: Actor) -> tuple[str, int] | None:
        is_counted = actor.side is not None and hasattr(actor, "power")
        return ("lane", self._lanes.index_at(actor.position)) if is_counted else None

    def note_tick(self) -> None:
        occupied = {lane.index: lane for lane in self._lanes if lane.left_count or lane.right_count}
        if occupied != (self._history[-1][1] if self._history else {}):
            self._history.append((self.runtime.time, occupied))

    def report_data(self) -> dict[str, Any]:
        balances = ("count_balance", "power_balance")
        lanes = self._lanes if self._history else ()
        return {"lanes": [asdict(lane) | {name: getattr(lane, name) for name in balances} for lane in lanes]}

    def report_table(self) -> tuple[str, Any] | None:
        if not self._history:
            return None
        from rich.table import Table
        from rich.text import Text

        count = len(self._lanes)
        moments = self._moments()
        table = Table(box=None, padding=(0, 0, 0, 1), header_style="dim", caption_justify="left", caption_style="dim")
        for heading in ("lane", *(f"{time:g}s" for time in moments), "units", "balance"):
            table.add_column(heading, justify="center", no_wrap=True)
        rows = range(count) if count <= _MOST_ROWS else sorted({index for lanes in moments.values() for index in lanes})
        digits = max(
            (len(_power(p)) for m in moments.values() for lane in m.values() for p in _powers(lane)), default=1
        )
        for index in rows[:_MOST_ROWS]:
            last = self._lanes[index]
            cells = (Text(*_cell(lanes.get(index), max(digits, 2)), justify="left") for lanes in moments.values())
            balance = Text(f" {last.power_balance:.2f} ", style=shade(last.power_balance), justify="left")
            table.add_row(str(index), *cells, f"{last.left_count} : {last.right_count}", balance)
        if table.row_count < count:
            table.caption = f" and {count - table.row_count} more lanes"
        return "Lanes: the left's power (blue) against the right's (red), then how they ended", table

    def _moments(self) -> dict[float, dict[int, Lane]]:
        """The times that the table shows: the end, and the changes nearest to times spread evenly before it."""
        end = self.runtime.time
        wanted = (end * column / (_MOST_COLUMNS - 1) for column in range(_MOST_COLUMNS - 1))
        moments = dict(min(self._history, key=lambda change: abs(change[0] - time)) for time in wanted)
        return moments | {end: self._history[-1][1]}


def _powers(lane: Lane) -> tuple[float, float]:
    return lane.left_power, lane.right_power


def _power(power: float) -> str:
    return spelled(round(power, 1) if power >= 1 else float(f"{power:.2g}"))


def _cell(lane: Lane | None, digits: int) -> tuple[str, str]:
    """A cell's text and its style."""
    if lane is None:
        return ".".center(2 * digits + 5), "dim"
    left, right = _powers(lane)
    sign = ">" if left > right else "<" if left < right else "="
    return f" {_power(left):>{digits}} {sign} {_power(right):<{digits}} ", shade(lane.power_balance)


def shade(balance: float) -> str:
    far = _RED if balance > 0.5 else _BLUE
    share = abs(2 * balance - 1)
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(_PURPLE, far, strict=True))
    return f"#ffffff on rgb({red},{green},{blue})"


def _log_line(how: str, lane: int, strategy: str, *_: Any) -> list[str]:
    return ["spawned", f"chose lane {lane} for a spawn, {f'by {strategy}' if how == 'chosen' else 'at random'}"]


def _spawn(
    how: str,
    lane: int,
    strategy: str,
    side: str,
    threshold: float,
    shares: Sequence[Any],
    _: float,
    tied: Sequence[Any],
) -> str:
    if how == "random":
        return f"The strategy {strategy} put the {side} side's spawn in lane {lane}"
    limit = f"with a threshold of {threshold:.0%}"
    found = f"found no lane in need {limit}, and fell back to a random place, in lane {lane}"
    sentences = [f"The strategy {strategy} {f'chose lane {lane}, {limit}' if how == 'chosen' else found}"]
    if tied:
        sentences.append(_tie_break(lane, dict(tied)))
    for measure, own in shares:
        by_share: dict[str, list[int]] = {}
        for index in sorted(range(len(own)), key=own.__getitem__):
            by_share.setdefault(f"{own[index]:.0%}", []).append(index)
        each = "; ".join(f"{share} in {_lanes(indexes)}" for share, indexes in by_share.items())
        sentences.append(f"Before the spawn, the {side} side's share of the {_MEASURES[measure]} was {each}")
    return ". ".join(sentences)


def _tie_break(lane: int, deficits: Mapping[int, float]) -> str:
    level = [index for index, deficit in deficits.items() if deficit == deficits[lane]]
    same = f"{_lanes(deficits).capitalize()} had the same share"
    if len(level) == 1:
        return f"{same}, and lane {lane} was furthest behind, by {spelled(deficits[lane])}"
    which = "" if len(level) == len(deficits) else f", and {_lanes(level)}"
    return f"{same}{which or ' and'} were equally far behind, so the lowest number won"


def _lanes(indexes: Iterable[int]) -> str:
    *others, last = map(str, sorted(indexes))
    return f"lanes {', '.join(others)} and {last}" if others else f"lane {last}"
