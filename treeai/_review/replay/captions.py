"""A recording's data, cut down to what the page shows of it."""

from __future__ import annotations

import json
from typing import Any

ASSIGNED = ("new", "kept", "reissued")  # the kinds of record that give a unit an order
_DIGITS = 6


def shown(value: Any) -> str:
    """An encoded value, as an asset would write it."""
    match value:
        case float():
            return _number(value)
        case str():
            return f'"{value}"'
        case list():
            return f"[{', '.join(map(shown, value))}]"
        case {"actor": text} | {"text": text}:
            return str(text)
        case {"position": position}:
            return _point(position)
        case {"mapping": items}:
            return f"{{{', '.join(map(_item, items))}}}"
        case {"coded": [name, data]}:
            return f"{name} {shown(data)}"
        case {"more": count}:
            return f"… {count} more"
    return json.dumps(value)


def cell(value: Any) -> str | float | None:
    """A key's value: None if it is absent, a number for the field to draw with, or else text."""
    if type(value) is int:
        return value
    if type(value) is float:
        return float(_number(value))
    return None if type(value) is dict and "absent" in value else shown(value)


def _item(item: Any) -> str:
    if not isinstance(item, list) or len(item) != 2 or (isinstance(item[0], dict) and "more" in item[0]):
        return "…"
    return f"{item[0] if isinstance(item[0], str) else shown(item[0])}: {shown(item[1])}"


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.{_DIGITS}g}"


def _point(position: list[float]) -> str:
    return f"({', '.join(_number(round(coordinate, 2)) for coordinate in position)})"


def aim(target: dict[str, Any] | str | None) -> str | None:
    """A target's name on the page: its actor's id, or else its position."""
    if not isinstance(target, dict):
        return target
    return _point(target["position"]) if target["actor"] is None else str(target["actor"])


def order_text(order: dict[str, Any]) -> str:
    variant = f" (variant {shown(order['variant'])})" if order["variant"] else ""
    return f"{order['command']}{variant}" + (f" → {aim(order['target'])}" if order["target"] else "")


def caption(entry: dict[str, Any]) -> str | None:
    """An event's line in the page's log, if it gets one."""
    match entry["kind"]:
        case "spawned":
            return "spawned" + (f" as {entry['unit']}" if entry["unit"] else "")
        case "removed":
            return "removed"
        case "event":
            return f"received {entry['tag']}" + (f" {shown(entry['payload'])}" if entry["payload"]["mapping"] else "")
        case "log":
            return entry["value"] if isinstance(entry["value"], str) else shown(entry["value"])
        case "error" | "warning":
            return f"{entry['message']}" + (f", {entry['location']}" if entry["location"] else "")
        case "state":
            before, after = (entry[end] or (entry["tree"] if entry[end] == "" else None) for end in ("before", "after"))
            change = f"{before} → {after}" if before and after else f"entered {after}" if after else f"left {before}"
            return f"{change if before or after else entry['tree']} ({entry['cause']})"
        case "reaction":
            return f"stayed in {entry['state']} ({entry['cause']})"
        case "order":
            return order_text(entry)
        case "order_ended" if entry["cause"] != "replaced":
            return f"{entry['command']} ended: {entry['cause']}"
    return None


def spawn_caption(verdict: list[Any]) -> str:
    """The line in a spawner's log for its choice of a place."""
    how, lane, strategy, *_ = verdict
    return f"chose lane {lane} for a spawn, {f'by {strategy}' if how == 'chosen' else 'at random'}"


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
