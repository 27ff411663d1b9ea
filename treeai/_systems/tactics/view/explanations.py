"""An evaluation in words. It works from plain data, so that a live run and a recording read the same."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from textwrap import shorten
from typing import Any

from treeai._core.actors import Position
from treeai._core.diagnostics import counted, some
from treeai._systems.tactics.pipeline.reasons import STAGES

Data = Mapping[str, Any]

_WIDEST_SOURCE = 50
ASSIGNED = ("new", "kept", "reissued")  # the kinds of record that give a unit an order
_ORDER_KEYS = ("command", "variant", "target", "locked", "owner", "priority")
_ENDING_KEYS = ("time", "outcome", "cause")
_UNRECORDED = dict.fromkeys(_ENDING_KEYS)


class Decisions:
    """The tactical decisions that stand after some trace events, which are given as a recording holds them."""

    def __init__(self) -> None:
        self.orders: dict[str, Data] = {}  # each unit's current one
        self.removed: dict[str, float] = {}  # when
        self._latest: dict[str, Data] = {}  # the evaluation of each open session, by context
        self._endings: dict[str, dict[str | None, Data | None]] = {}  # of a unit's last order from each context

    def note(self, entry: Data) -> None:
        actor = entry.get("actor", "")
        match entry["kind"]:
            case "evaluation":
                self._latest[actor] = entry["evaluation"]
            case "session_closed":
                self._latest.pop(actor, None)
            case "spawned":
                self.removed.pop(actor, None)
            case "removed":
                self.removed[actor] = entry["time"]
            case "order":
                self.orders[actor] = {key: entry[key] for key in _ORDER_KEYS}
                self._endings.setdefault(actor, {})[entry["owner"]] = None
            case "order_ended":
                self._endings[actor][self.orders.pop(actor)["owner"]] = {key: entry[key] for key in _ENDING_KEYS}

    def forget(self, actor: str) -> None:
        """Drop all that is known of a removed actor."""
        self.removed.pop(actor, None)
        self._endings.pop(actor, None)

    def evaluations(self, only: Container[str] | None = None) -> list[Data]:
        """The latest evaluations, sorted by context. Each record gains `ended`: how its order has ended, or null."""
        return [
            {**data, "records": [{**record, "ended": self._ended(record, context)} for record in data["records"]]}
            for context, data in sorted(self._latest.items())
            if only is None or context in only
        ]

    def _ended(self, record: Data, context: str) -> Data | None:
        endings = self._endings.get(record["unit"], {})
        return endings.get(context, _UNRECORDED) if record["kind"] in ASSIGNED else None


def involving(unit: str, evaluations: Sequence[Data]) -> Sequence[Data]:
    return [data for data in evaluations if unit in data["units"] or _records(unit, data)]


def concerning(unit: str, evaluations: Sequence[Data]) -> Sequence[Data]:
    """The evaluations that considered the unit; or all, if none did, since each then has a reason."""
    return involving(unit, evaluations) or evaluations


def unit_data(unit: str, data: Data) -> dict[str, Any]:
    """One unit's part in an evaluation. `stop` is null if it is assigned."""
    records = _records(unit, data)
    is_assigned = any(record["kind"] in ASSIGNED for record in records)
    return {
        **{key: data[key] for key in ("context", "plan", "number", "time")},
        "unit": unit,
        "stop": None if is_assigned else data["idle"].get(unit, data["outside"]),
        "candidates": [
            {"batch": batch["name"], **candidate}
            for batch in data["batches"]
            for candidate in batch["candidates"]
            if candidate["unit"] == unit
        ],
        "records": records,
    }


def explain_unit(unit: str, data: Data, order: Data | None) -> Iterator[str]:
    """The verdict on one unit in a sentence, and then how it came about. `order` is the one that it has now."""
    part = unit_data(unit, data)
    if stop := part["stop"]:
        if order:
            yield f"{unit} has {order_words(order)}"
        yield f"  The plan gave it no new order: {_why(stop)}" if order else f"{unit} is idle: {_why(stop)}"
        yield f"  It got as far as the {stop['stage']} stage" + (
            f" of the batch {stop['batch']}" if stop["batch"] else ""
        )
        yield from (f"  In {other['batch']}: {_why(other)}" for other in stop.get("others", ()))
    for record in sorted(part["records"], key=lambda record: record["kind"] not in ASSIGNED):
        if record["kind"] in ASSIGNED:
            yield assignment_words(record)
        verb = f"at {data['time']:g}s was" if record["ended"] else "is"
        yield f"  Its record {verb} {record['kind']}{_subject(record)}: {record['reason']}"
        if record["kind"] in ASSIGNED and record["score"] is not None:
            yield from earlier_refusals(record, data)
    if order and not stop and any(record["ended"] for record in part["records"]):
        yield f"  It now has {order_words(order)}"
    for candidate in part["candidates"]:
        yield f"  Candidate in {candidate['batch']}: {command_words(candidate)}, {_scoring(candidate)}"
    yield from (f"  {line}" for line in _parameters(data))
    yield f"  ({_heading(data)})"
    yield from _faults(data, [stop, *stop.get("others", ())] if stop else ())


def assignment_words(record: Data) -> str:
    batch = record["batch"] and f"from the batch {record['batch']}"
    given = ", ".join(filter(None, (f"the order {command_words(record)}", batch, _scoring(record))))
    if record["ended"]:
        return f"{record['unit']} was given {given}, but {_ending(record['ended'])}"
    return f"{record['unit']} has {given}"


def order_words(order: Data) -> str:
    giver = f"from the session of {order['owner']}" if order["owner"] else "given directly"
    priority = f" with priority {order['priority']:g}" if order["priority"] else ""
    return f"the {'locked ' * order['locked']}order {command_words(order)}, {giver}{priority}"


def queue_lines(unit: str, queue: Sequence[Data]) -> Iterator[str]:
    if queue:
        yield f"{unit} has {counted(len(queue), 'order')} in its queue:"
        yield from (f"  {place}. {order_words(order)}" for place, order in enumerate(queue, 1))


def explain_stages(data: Data, busy: Container[str] = ()) -> Iterator[str]:
    """The whole evaluation, a stage at a time, each with the units that got no further. Those `busy` have an order."""
    yield _heading(data)
    yield from (f"  {line}" for line in _parameters(data))
    for stage, lines in zip(STAGES, (_source, _filter, _resolver, _command, capacity_lines, _commit), strict=True):
        yield stage
        yield from (f"  {line}" for line in (*lines(data), *_stopped(stage, data, busy)))
    yield from _faults(data, data["idle"].values())


def earlier_refusals(record: Data, data: Data) -> Iterator[str]:
    """Why earlier batches did not take this unit, for those whose own settings made them assign nobody."""
    for batch in data["batches"]:
        if any(pick["unit"] == record["unit"] for pick in batch["picks"]):
            return
        if batch["refusal"]:
            yield f"  Before that, {_why(batch['refusal'])}"


def _parameters(data: Data) -> Iterator[str]:
    if parameters := data["parameters"]:
        yield f"The plan's keys: {', '.join(f'{key} is {value}' for key, value in parameters.items())}"


def _source(data: Data) -> Iterator[str]:
    for role, sources in (("units", data["assignee_sources"]), ("targets", data["target_sources"])):
        for source in sources:
            items = [item if isinstance(item, str) else _target(item) for item in source["items"]]
            label = shorten(source["source"], _WIDEST_SOURCE, placeholder=" ...")
            given = f"{len(items)}: {some(items)}" if items else f"nothing ({source['status']})"
            yield f"{role} from {label} ({source['location']}) gave {given}"
    yield f"pools: {counted(len(data['units']), 'unit')}, {counted(len(data['targets']), 'target')}"
    unscored = (record for record in data["records"] if record["kind"] == "kept" and record["score"] is None)
    if kept := [record["unit"] for record in unscored]:
        yield f"kept before any batch chooses: {some(kept)}"


def _filter(data: Data) -> Iterator[str]:
    for batch in data["batches"]:
        units = f"{batch['units_after']} of {counted(batch['units_before'], 'unit')}"
        yield f"{batch['name']}: {units}, {batch['targets_after']} of {counted(batch['targets_before'], 'target')}"
        if batch["refusal"] and not batch["units_after"]:
            yield f"  {_why(batch['refusal'])}"


def _resolver(data: Data) -> Iterator[str]:
    for batch in _reached(data, "units_after"):
        units = f"{batch['units_resolved']} of {counted(batch['units_after'], 'unit')}"
        yield f"{batch['name']}: {batch['intent']} gives a command for {units}"


def _command(data: Data) -> Iterator[str]:
    for batch in _reached(data, "units_resolved"):
        units = f"{batch['units_with_candidates']} of {counted(batch['units_resolved'], 'unit')}"
        yield f"{batch['name']}: {counted(batch['candidate_count'], 'candidate')} for {units}"


def capacity_lines(data: Data) -> Iterator[str]:
    for batch in _reached(data, "units_with_candidates"):
        units = f"{len(batch['picks'])} of {counted(batch['units_with_candidates'], 'unit')}"
        yield f"{batch['name']}: {batch['allocator']} picked {units}" + (
            f", beside {batch['kept']} kept" if batch["kept"] else ""
        )
        if batch["refusal"]:
            yield f"  {_why(batch['refusal'])}"
    for entry in data["capacity"]:
        used = entry["taken"] + sum(entry["others"].values())
        if entry["capacity"] == 0:
            yield f"{_target(entry['target'])}: blocked, {entry['location']}"
        elif used:
            holder = "" if entry.get("in_pool") else "the session of "
            held = "".join(f", {count} held by {holder}{other}" for other, count in entry["others"].items())
            share = f" for {entry['share']}" if entry["share"] else ""
            yield f"{_target(entry['target'])}{share}: {used} of {entry['capacity'] or 'unlimited'}{held}"


def _commit(data: Data) -> Iterator[str]:
    for record in data["records"]:
        tag = record["target"] and record["target"]["source_tag"]
        details = [record["batch"], tag, None if record["score"] is None else f"score {_score(record['score'])}"]
        shown = f" ({', '.join(filter(None, details))})" if any(details) else ""
        is_plain = record["kind"] in ("new", "kept") and record["score"] is not None
        reason = "" if is_plain else f": {record['reason']}"
        order = f" {command_words(record)}" if record["command"] else ""
        since = f", but {_ending(record['ended'])}" if record["ended"] else ""
        if since and reason:  # which may name the order that this one replaced
            reason = f". It was {record['kind']} because {record['reason']}"
        yield f"{record['unit']}: {record['kind']}{order}{shown}{since}{reason}"


def _reached(data: Data, count: str) -> list[Data]:
    return [batch for batch in data["batches"] if batch[count]]


def _stopped(stage: str, data: Data, busy: Container[str]) -> Iterator[str]:
    alike: dict[tuple[str, bool], list[str]] = {}
    for unit, stop in data["idle"].items():
        if stop["stage"] == stage:
            alike.setdefault((_why(stop), unit in busy), []).append(unit)
    for (reason, is_busy), units in alike.items():
        yield f"! {some(units)} {'is' if len(units) == 1 else 'are each'} {'busy' if is_busy else 'idle'}: {reason}"


def _faults(data: Data, told: Collection[Data]) -> Iterator[str]:
    """The rules that failed, except those which one of the `told` stops has quoted."""
    for fault in data["diagnostics"]:
        if not any(fault["message"] in stop["reason"] for stop in told):
            yield f"{fault['file']}:{fault['line']}: {fault['severity']}: {fault['message']}"


def _records(unit: str, data: Data) -> list[Data]:
    return [record for record in data["records"] if record["unit"] == unit]


def _heading(data: Data) -> str:
    return f"{data['context']}, {data['plan']}: evaluation {data['number']}, at {data['time']:g}s"


def _why(stop: Data) -> str:
    return ", ".join(filter(None, (stop["reason"], stop["location"])))


def _ending(ended: Data) -> str:
    if ended["time"] is None:
        return "that order ended before the recording began"
    return f"that order ended at {ended['time']:g}s: {ended['cause']}"


def _subject(record: Data) -> str:
    return f" ({command_words(record)})" if record["command"] and record["kind"] not in ASSIGNED else ""


def command_words(entry: Data) -> str:
    variant = entry.get("variant") and f"(variant {entry['variant']})"
    return " ".join(filter(None, (entry["command"], variant, entry["target"] and _target(entry["target"]))))


def _target(target: Data) -> str:
    position = target["position"] and str(Position(target["position"]))
    return " at ".join(filter(None, (target["actor"], position)))


def _scoring(entry: Data) -> str:
    return "" if entry["score"] is None else f"with a score of {_score(entry['score'])}"


def _score(score: float | str) -> str:
    return f"{float(score):.6g}"
