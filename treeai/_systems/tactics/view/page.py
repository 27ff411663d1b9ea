"""Orders, evaluations and each unit's verdict, cut down to what the replay page shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from treeai._language.schema.recorded_values import cell, shown
from treeai._systems.tactics.view.explanations import (
    ASSIGNED,
    Data,
    Decisions,
    earlier_refusals,
    explain_unit,
    unit_data,
)

Verdict = dict[str, Any]


class Verdicts:
    """Each unit's part in the latest evaluation of each open session, worked out again when either changes."""

    def __init__(self) -> None:
        self._decisions = Decisions()
        self._told: defaultdict[str, dict[str, Verdict]] = defaultdict(dict)  # by context, then by unit
        self._stale_contexts: dict[str, None] = {}
        self._stale_units: set[str] = set()

    def note(self, entry: Data) -> None:
        self._decisions.note(entry)
        if entry["kind"] in ("evaluation", "session_closed"):
            self._stale_contexts[entry["actor"]] = None
        elif entry["kind"] in ("order", "order_ended"):
            self._stale_units.add(entry["actor"])
        elif entry["kind"] == "removed":
            self._decisions.forget(entry["actor"])

    def changes(self) -> Iterator[tuple[str, str, Verdict | None]]:
        """The context, the unit and the new verdict, for each that has changed since the last call."""
        if not self._stale_contexts and not self._stale_units:
            return
        verdicts: dict[str, dict[str, Verdict | None]] = {
            context: dict.fromkeys(self._told[context]) for context in self._stale_contexts
        }
        for data in self._decisions.evaluations():
            context = data["context"]
            units = dict.fromkeys([*data["units"], *(record["unit"] for record in data["records"])])
            stale = [unit for unit in units if context in self._stale_contexts or unit in self._stale_units]
            for unit, part in _parts(data, stale):
                verdicts.setdefault(context, {})[unit] = _verdict(unit, part, self._decisions.orders.get(unit))
        self._stale_contexts.clear()
        self._stale_units.clear()
        for context, by_unit in verdicts.items():
            told = self._told.pop(context, {})
            yield from ((context, unit, new) for unit, new in by_unit.items() if new != told.get(unit))
            if standing := {unit: verdict for unit, verdict in (told | by_unit).items() if verdict}:
                self._told[context] = standing


def _parts(data: Data, units: list[str]) -> Iterator[tuple[str, Data]]:
    """The evaluation cut down to each unit, so that explaining them all takes linear time."""
    if not units:
        return
    records = _by_unit(data["records"])
    grouped = [(batch, _by_unit(batch["candidates"]), _by_unit(batch["picks"])) for batch in data["batches"]]
    for unit in units:
        batches = [{**batch, "candidates": pairs[unit], "picks": picks[unit]} for batch, pairs, picks in grouped]
        yield unit, {**data, "records": records[unit], "batches": batches}


def _by_unit(rows: list[Data]) -> defaultdict[str, list[Data]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["unit"]].append(row)
    return grouped


def _verdict(unit: str, data: Data, order: Data | None) -> Verdict:
    """An idle unit gets its whole explanation. An assigned one gets a short one, to keep the page small."""
    lines = (line.strip() for line in explain_unit(unit, data, order))
    if stop := unit_data(unit, data)["stop"]:
        return {"kind": "idle", "lines": list(lines), "stage": stop["stage"]}
    record = next(record for record in data["records"] if record["kind"] in ASSIGNED)
    claim = aim(record["target"])
    if record["ended"]:
        return {"kind": "ended", "lines": list(lines), "claim": claim}
    if record["score"] is None:  # kept before any batch chose, and its record says why
        return {"kind": "assigned", "lines": list(islice(lines, 2)), "claim": claim}
    refusals = (line.strip() for line in earlier_refusals(record, data))
    return {"kind": "assigned", "lines": [next(lines), *refusals], "claim": claim}


def aim(target: dict[str, Any] | str | None) -> str | None:
    """A target's name on the page: its actor's id, or else its position."""
    if not isinstance(target, dict):
        return target
    return shown({"position": target["position"]}) if target["actor"] is None else str(target["actor"])


def order_text(order: dict[str, Any]) -> str:
    variant = f" (variant {shown(order['variant'])})" if order["variant"] else ""
    return f"{order['command']}{variant}" + (f" → {aim(order['target'])}" if order["target"] else "")


def digest(evaluation: dict[str, Any]) -> dict[str, Any]:
    """An evaluation with its tables as columns, which compress several times better than rows do."""
    records = evaluation["records"]
    capacities = evaluation["capacity"]
    return {
        **{key: evaluation[key] for key in ("plan", "number", "time", "units", "outside")},
        "assignee_sources": [_source(source) for source in evaluation["assignee_sources"]],
        "target_sources": [_source(source) for source in evaluation["target_sources"]],
        "batches": [_batch(batch) for batch in evaluation["batches"]],
        "capacity": _columns(capacities, "target", "capacity", "location"),
        "records": {
            **_columns(records, "unit", "kind", "command", "variant", "target", "score", "batch", "reason"),
            "assigns": [record["kind"] in ASSIGNED for record in records],
            "source_tag": [record["target"] and record["target"]["source_tag"] for record in records],
        },
        "idle": [{"unit": unit, "stage": stop["stage"]} for unit, stop in evaluation["idle"].items()],
        "diagnostics": [diagnostic["message"] for diagnostic in evaluation["diagnostics"]],
    }


def _source(source: dict[str, Any]) -> dict[str, Any]:
    return {**source, "items": [aim(item) for item in source["items"]]}


def _batch(batch: dict[str, Any]) -> dict[str, Any]:
    candidates = _columns(batch["candidates"], "unit", "command", "target", "score")
    return {**batch, "candidates": candidates, "picks": len(batch["picks"])}


def _columns(rows: list[dict[str, Any]], *names: str) -> dict[str, list[Any]]:
    columns = {name: [row[name] for row in rows] for name in names}
    columns["target"] = [aim(target) for target in columns["target"]]
    if "score" in columns:
        columns["score"] = [cell(score) if isinstance(score, float) else score for score in columns["score"]]
    return columns
