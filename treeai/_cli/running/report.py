"""A finished run: its outcome in words, and all of it as data."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from treeai._cli.running.lines import grouped, shown, team_or_side
from treeai._cli.running.run_log import LogEntry, RunLog, scalars
from treeai._core.actor import Actor
from treeai._core.errors import RunError
from treeai._core.names import some
from treeai._core.runtime import EPSILON
from treeai._scenarios.metrics import Metric
from treeai._scenarios.play import Play
from treeai._scenarios.verdict import Verdict

_MOST_ROWS = 12
_MOST_NAMED = 4


@dataclass(frozen=True)
class Report:
    """A finished run, whose world must still be open. `unjudged` says why its expectations were set aside, if so."""

    play: Play
    run_log: RunLog
    verdict: Verdict
    metrics: dict[str, Metric]
    unjudged: str | None

    @property
    def ending(self) -> str:
        scenario = self.play.scenario
        time = self.play.world.time
        if isinstance(self.verdict.error, RunError):  # a setting without effect has not cut it short
            return "error"
        return "until" if time + scenario.step <= scenario.duration + EPSILON else "duration"

    def headline(self) -> str:
        until = f"when this held: {self.play.scenario.until}"
        why = {"error": "on an error.", "until": until, "duration": "when the time ran out."}
        return f"It ended at {self.play.world.time:g}s, {why[self.ending]}"

    def outcome(self) -> list[str]:
        rows = [*self._teams(), *self._individuals()]
        rows[_MOST_ROWS:] = [f"and {len(rows) - _MOST_ROWS} more"] if len(rows) > _MOST_ROWS else []
        if shared := self.play.world.shared:
            rows.append(f"shared: {_pairs(shared)}")
        return rows

    def _teams(self) -> Iterator[str]:
        for name, units in grouped((actor for actor in self.run_log.actors if actor.unit), team_or_side).items():
            left = [unit for unit in units if not unit.removed]
            names = f": {some(map(_with_health, left))}" if 0 < len(left) <= _MOST_NAMED else ""
            yield f"{name or 'the world'} has {len(left)} of {len(units)} units left{names}"

    def _individuals(self) -> Iterator[str]:
        for actor in self.play.world.actors:
            state = actor.brain.state if actor.brain else None
            properties = scalars(actor) if actor.unit is None else {}
            if facts := ", ".join(filter(None, [state and f"in {state}", _pairs(properties)])):
                yield f"{actor}: {facts}"

    def to_dict(self) -> dict[str, Any]:
        play = self.play
        verdict = self.verdict.to_dict()
        return {
            "scenario": play.scenario.name,
            "seed": play.seed,
            "time": play.world.time,
            "ended_by": self.ending,
            "story": [_entry(entry) for entry in self.run_log.entries],
            "actors": [_actor(actor) for actor in self.run_log.actors],
            **{key: value for view in self.run_log.views for key, value in view.report_data().items()},
            "shared": _data(play.world.shared),
            "metrics": self.metrics,
            "judged": self.unjudged is None,
            **{key: verdict[key] for key in ("passed", "failures", "error", "warnings")},
        }


def _pairs(values: dict[str, Any]) -> str:
    return some(f"{name} {shown(value)}" for name, value in values.items())


def _with_health(unit: Actor) -> str:
    return f"{unit} (health {shown(unit.health)})" if hasattr(unit, "health") else unit.id


def _entry(entry: LogEntry) -> dict[str, Any]:
    place = dict([entry.place] if entry.place else [])
    extras = {"text": entry.text or None, "by": entry.by, **place, "change": entry.change}
    given = {key: _data(value) for key, value in extras.items() if value is not None}
    return {"time": entry.time, "kind": entry.kind, "actor": entry.actor.id, **given}


def _actor(actor: Actor) -> dict[str, Any]:
    facts = {key: getattr(actor, key) for key in ("id", "unit", "team", "squad", "side", "removed", "position")}
    state = actor.brain.state if actor.brain else None
    data: dict[str, Any] = _data(facts | {"state": state, "order": actor.order, "properties": actor.properties})
    return data


def _data(value: Any, depth: int = 8) -> Any:
    """A value as JSON data, with whatever JSON cannot hold as text."""
    if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if depth and isinstance(value, dict):
        return {str(key): _data(entry, depth - 1) for key, entry in value.items()}
    if depth and isinstance(value, list | tuple):
        return [_data(entry, depth - 1) for entry in value]
    return str(value)
