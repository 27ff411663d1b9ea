"""Orders, evaluations and each unit's verdict, cut down to what the replay page shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import Any

from treeai._language.schema.recorded_values import cell, shown
from treeai._systems.tactics.view.explanations import (
    ASSIGNED,
    Data,
    Decisions,
    assignment_words,
    earlier_refusals,
    explain_unit,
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
        touched = (context for context, told in self._told.items() if not told.keys().isdisjoint(self._stale_units))
        for data in self._decisions.evaluations({*self._stale_contexts, *touched}):
            context = data["context"]
            units = dict.fromkeys([*data["units"], *(record["unit"] for record in data["records"])])
            stale = [unit for unit in units if context in self._stale_contexts or unit in self._stale_units]
            parts = _Parts(data)
            for unit in stale:
                verdicts.setdefault(context, {})[unit] = _verdict(unit, parts, self._decisions.orders.get(unit))
        self._stale_contexts.clear()
        self._stale_units.clear()
        for context, by_unit in verdicts.items():
            told = self._told.pop(context, {})
            yield from ((context, unit, new) for unit, new in by_unit.items() if new != told.get(unit))
            if standing := {unit: verdict for unit, verdict in (told | by_unit).items() if verdict}:
                self._told[context] = standing


class _Parts:
    """An evaluation cut down to each unit, so that explaining them all takes linear time."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self.records = _by_unit(data["records"])
        self.has_refusals = any(batch["refusal"] for batch in data["batches"])

    @cached_property
    def _batches(self) -> list[tuple[Data, defaultdict[str, list[Data]], defaultdict[str, list[Data]]]]:
        return [(batch, _by_unit(batch["candidates"]), _by_unit(batch["picks"])) for batch in self._data["batches"]]

    def of(self, unit: str) -> Data:
        batches = [{**batch, "candidates": pairs[unit], "picks": picks[unit]} for batch, pairs, picks in self._batches]
        return {**self._data, "records": self.records[unit], "batches": batches}


def _by_unit(rows: list[Data]) -> defaultdict[str, list[Data]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["unit"]].append(row)
    return grouped


def _verdict(unit: str, parts: _Parts, order: Data | None) -> Verdict:
    """An idle unit gets its whole explanation. An assigned one gets a short one, to keep the page small."""
    record = next((record for record in parts.records[unit] if record["kind"] in ASSIGNED), None)
    if record and not record["ended"] and record["score"] is not None:
        refusals = map(str.strip, earlier_refusals(record, parts.of(unit))) if parts.has_refusals else ()
        return {
            "kind": "assigned",
            "lines": [assignment_words(record).strip(), *refusals],
            "claim": aim(record["target"]),
        }
    data = parts.of(unit)
    lines = map(str.strip, explain_unit(unit, data, order))
    if record is None:
        return {"kind": "idle", "lines": list(lines), "stage": data["idle"].get(unit, data["outside"])["stage"]}
    if record["ended"]:
        return {"kind": "ended", "lines": list(lines), "claim": aim(record["target"])}
    # It was kept before any batch chose, and its record says why.
    return {"kind": "assigned", "lines": list(islice(lines, 2)), "claim": aim(record["target"])}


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
    return {
        **{key: evaluation[key] for key in ("plan", "number", "time", "units", "outside")},
        "batches": [_batch(batch) for batch in evaluation["batches"]],
        "records": {
            **_columns(records, "unit", "kind", "command", "variant", "target", "score", "batch", "reason"),
            "assigns": [record["kind"] in ASSIGNED for record in records],
            "source_tag": [record["target"] and record["target"]["source_tag"] for record in records],
        },
        "idle": [{"unit": unit, "stage": stop["stage"]} for unit, stop in evaluation["idle"].items()],
        "diagnostics": [diagnostic["message"] for diagnostic in evaluation["diagnostics"]],
    }


def pools(evaluation: dict[str, Any]) -> dict[str, Any]:
    """The rest of an evaluation: what it gathered, which is often what the one before did."""
    return {
        "assignee_sources": [_source(source) for source in evaluation["assignee_sources"]],
        "target_sources": [_source(source) for source in evaluation["target_sources"]],
        "capacity": _columns(evaluation["capacity"], "target", "capacity", "location"),
    }


def _aims(targets: list[Any]) -> list[str | None]:
    return [(type(target) is dict and target["actor"]) or aim(target) for target in targets]


def _source(source: dict[str, Any]) -> dict[str, Any]:
    return {**source, "items": _aims(source["items"])}


def _batch(batch: dict[str, Any]) -> dict[str, Any]:
    candidates = _columns(batch["candidates"], "unit", "command", "target", "score")
    return {**batch, "candidates": candidates, "picks": len(batch["picks"])}


def _columns(rows: list[dict[str, Any]], *names: str) -> dict[str, list[Any]]:
    columns = {name: list(map(itemgetter(name), rows)) for name in names}
    columns["target"] = _aims(columns["target"])
    if "score" in columns:
        columns["score"] = [cell(score) if isinstance(score, float) else score for score in columns["score"]]
    return columns
