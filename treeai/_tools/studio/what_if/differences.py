"""Finding the first difference between two runs in a tick, and putting each run's side of it in words."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from treeai._behavior.nodes.definitions import Visit
from treeai._core.actors import Actor
from treeai._core.diagnostics import Location, RunError
from treeai._core.runtime import OrderStarted, TraceEvent
from treeai._language.schema.recorded_values import shown
from treeai._outline.pairing import Pairing, is_paired
from treeai._systems.tactics.pipeline.evaluation import Evaluated
from treeai._systems.tactics.view.explanations import (
    Data,
    capacity_lines,
    explain_unit,
    involving,
    order_words,
    unit_data,
)
from treeai._tools.studio.what_if.outcomes import BRANCH, TASK, VISITS, Decider, Outcome, Source, Tick, Trace
from treeai._tools.studio.what_if.runs import Run
from treeai._tools.studio.what_if.values import Names
from treeai._trace.replay.decisions import answer_to
from treeai._trace.wording.events import caption, entry

REFUSALS = ("if", "while", "gate", "timeout")
EVENTS = ("started", "ended", "state")
Line = dict[str, Any]  # its `text`, its `location`, and the `values` of a decision or the `node` of a visit

_MOST_MORE = 10
_RESULTS = {"success": "succeeded", "failure": "failed", "running": "is running"}


class Key(NamedTuple):
    """What an outcome is about, in common ids. `repeat` counts the earlier ones of its tick, as in a `for_each`."""

    kind: str
    call: tuple[str, ...]
    subject: str
    repeat: int


Outcomes = dict[Key, Outcome]


def keyed(outcomes: Iterable[Outcome], common: Callable[[str], str]) -> Outcomes:
    """Outcomes by their keys, in order. A key leaves out the calls that one version lacks, as of an extracted tree."""
    found = {}
    repeats: Counter[tuple[str, tuple[str, ...], str]] = Counter()
    for one in outcomes:
        about = (
            one.kind,
            tuple(filter(is_paired, map(common, one.call.split(">")))) if one.call else (),
            common(one.subject),
        )
        found[Key(*about, repeats[about])] = one._replace(choice=common(one.choice))
        repeats[about] += 1
    return found


def with_new_names(old: Outcomes, new: Outcomes, names: Names) -> Outcomes:
    """The old outcomes, where each result that differs only in names is the new one."""
    return {
        key: one._replace(result=new[key].result) if key in new and names.alike(one.result, new[key].result) else one
        for key, one in old.items()
    }


def first_difference(
    old: Tick, new: Tick, changed: Iterable[Decider], pairing: Pairing, names: Names, *, only_decisions: bool = False
) -> tuple[Decider, Key] | None:
    """The first difference among some deciders, in the order in which a tick runs them."""
    find = _decisions if only_decisions else _differences
    found = {}
    for decider in changed:
        after = keyed(new.get(decider, ()), pairing.new)
        before = with_new_names(keyed(old.get(decider, ()), pairing.old), after, names)
        if key := next(find(before, after), None):
            found[decider] = key
    if not found:
        return None
    places = {decider: place for place, decider in enumerate({**new, **old})}

    def rank(decider: Decider) -> tuple[bool, float, int]:
        # A session gives its orders while its owner thinks, or else after all brains.
        leader = Decider(decider.owner, "brain") if decider.part == "orders" else decider
        return decider.part == "command", places.get(leader, math.inf), decider.part == "orders"

    first = min(found, key=lambda decider: (*rank(decider), places.get(decider, 0)))
    return first, found[first]


def _differences(old: Outcomes, new: Outcomes) -> Iterator[Key]:
    """The keys that differ, causes before their effects."""
    visits = _merged(old, new, VISITS)
    unlike = [key for key in visits if is_unlike(key, old, new) and (_is_shared(key, old, new) or _acts(key, old, new))]
    # Where the traces part at a task that both runs let in, only parameters can have differed before it.
    for key in unlike[:1]:
        if key.kind == TASK and _is_shared(key, old, new) and not (_is_refused(key, old) or _is_refused(key, new)):
            given = (one._replace(kind="parameters") for one in visits[: visits.index(key) + 1])
            yield from (one for one in given if _is_shared(one, old, new) and is_unlike(one, old, new))
            yield key
    yield from _decisions(old, new)
    for kind in ("started", "state"):
        yield from (key for key in _merged(old, new, [kind]) if is_unlike(key, old, new))
    yield from unlike
    yield from (key for key in _merged(old, new, ["ended"]) if is_unlike(key, old, new))


def _decisions(old: Outcomes, new: Outcomes) -> Iterator[Key]:
    """The questions that both runs asked and answered otherwise, and the refusals of nodes that the other let in."""
    for key in {**old, **new}:
        if key.kind in VISITS or key.kind in EVENTS:
            continue
        if _is_shared(key, old, new):
            if is_unlike(key, old, new) and is_paired(old[key].choice) and is_paired(new[key].choice):
                yield key
        elif key.kind in REFUSALS:
            own, other = (old, new) if key in old else (new, old)
            is_visited = any(key._replace(kind=kind) in other for kind in VISITS)
            if own[key].result is False and is_visited and not _is_refused(key, other):
                yield key


def is_unlike(key: Key, old: Outcomes, new: Outcomes) -> bool:
    return not _is_shared(key, old, new) or (old[key].result, old[key].choice) != (new[key].result, new[key].choice)


def _is_shared(key: Key, old: Outcomes, new: Outcomes) -> bool:
    return key in old and key in new


def _is_refused(key: Key, outcomes: Outcomes) -> bool:
    refusals = (outcomes.get(key._replace(kind=kind)) for kind in REFUSALS)
    return any(one is not None and one.result is False for one in refusals)


def _acts(key: Key, old: Outcomes, new: Outcomes) -> bool:
    """Whether a node that only one run visited did something. An added or removed node counts only if it is a task."""
    own = old if key in old else new
    if own[key].result == "failure" or _is_refused(key, own):
        return False
    return key.kind == TASK or (is_paired(key.subject) and (key.kind != BRANCH or own[key].result == "running"))


def _merged(old: Outcomes, new: Outcomes, kinds: Sequence[str]) -> list[Key]:
    """Both runs' keys of some kinds, each at its earlier place."""
    places: dict[Key, int] = {}
    for outcomes in (old, new):
        for place, key in enumerate(key for key in outcomes if key.kind in kinds):
            places[key] = min(place, places.get(key, place))
    return sorted(places, key=lambda key: (places[key], not _is_shared(key, old, new)))


@dataclass
class Moment:
    """The decisions that one actor made in one tick of one run, in words. It outlasts the run's world.

    Attributes:
        lines: The sentence of each outcome.
        standing: Why it has its order or none, why it is not there, or the error that it raised.
        state: The state that its brain is in.
    """

    outcomes: Outcomes
    lines: dict[Key, Line]
    standing: list[Line]
    state: str | None

    @classmethod
    def of(cls, run: Run, decider: Decider, common: Callable[[str], str]) -> Moment:
        """The tick that a traced run has just played."""
        found = list(run.listener.traces.get(decider, Trace((), (), ())).outcomes())
        outcomes = keyed((outcome for outcome, _ in found), common)
        lines = {key: _line_for(source, run) for key, (_, source) in zip(outcomes, found, strict=True)}
        actor = run.play.world.actor(decider.actor) if decider.actor else None
        state = actor.brain.state if actor and actor.brain else None
        return cls(outcomes, lines, list(_standing(run, decider, actor)), state)

    def narrow(self, other: Moment, names: Names) -> None:
        """Leave out of both sides' sentences the parameters that are alike. This is the old side."""
        self.outcomes = with_new_names(self.outcomes, other.outcomes, names)
        for key in (key for key in self.outcomes if key.kind == "parameters" and key in other.outcomes):
            old, new = self.outcomes[key].result, other.outcomes[key].result
            alike = {name for name in old.keys() & new.keys() if names.alike(old[name], new[name])}
            for side, given in ((self, old), (other, new)):
                unlike = {name: value for name, value in given.items() if name not in alike}
                side.lines[key] = _given(side.lines[key]["node"], side.lines[key]["location"], unlike)

    def side(self, key: Key | None, other: Moment) -> dict[str, Any]:
        """The `lines` that answer a difference, and `more` of what went otherwise for the decider in this tick."""
        unlike = [one for one in self.outcomes if self._is_news(one, other)]
        is_of_order = key is not None and key.kind in ("started", "ended")
        main = [] if key is None or (is_of_order and self.standing) else self._about(key)
        instead = [one for one in unlike if one.kind in (*VISITS, *EVENTS)]
        instead.sort(key=lambda one: self.outcomes[one].result == "failure")  # what it did, before what it passed over
        main = main or ([] if self.standing else instead[:1])
        lines = [*(self.lines[one] for one in main), *self.standing[: not main]]
        rest = [self.lines[one] for one in unlike if one not in main and one.kind not in ("started", "ended")]
        return {
            "lines": lines or [self._nothing(key, other)],
            "more": [*self.standing[not main :], *rest][:_MOST_MORE],
            "state": self.state,
        }

    def _about(self, key: Key) -> list[Key]:
        """The outcomes that explain a difference: its decision, its node's result, or the transition that fired."""
        if key.kind == "state":
            fired = [one for one, outcome in self.outcomes.items() if one.kind == "transition" and outcome.result]
            return [*fired, key] if key in self.outcomes else []
        if key in self.outcomes and key.kind not in VISITS:
            return [key]
        own = [one for kind in (*REFUSALS, *VISITS) if (one := key._replace(kind=kind)) in self.outcomes]
        return [one for one in own if self.outcomes[one].result is False][:1] or own[-1:]

    def _is_news(self, key: Key, other: Moment) -> bool:
        if key.kind in ("score", "weight"):
            return bool(self.lines[key]["text"] != other.lines.get(key, {}).get("text"))
        if key.kind == "parameters" and key not in other.outcomes:
            return False  # the task's visit tells that it ran
        is_passed_over = key.kind == "transition" and key not in other.outcomes and not self.outcomes[key].result
        return key.kind != BRANCH and not is_passed_over and is_unlike(key, self.outcomes, other.outcomes)

    def _nothing(self, key: Key | None, other: Moment) -> Line:
        if key is None:
            return _line("Nothing raised an error")
        if key.kind == "state":
            return _line(f"It stayed in {self.state}" if self.state else "It did not change state")
        return _line(f"{other.lines[key].get('node', 'This')} did not {'run' if key.kind in VISITS else 'happen'}")


def _line(text: str, location: Location | str | None = None, values: list[Any] | None = None) -> Line:
    text = text.removesuffix(f", {location}")  # the page shows that beside it
    return {"text": text, "location": str(location) if location else None, "values": values or []}


def _line_for(source: Source, run: Run) -> Line:
    if isinstance(source, Visit):
        assert source.status is not None
        return _line(f"{source.node.title} {_RESULTS[source.status.value]}", source.node.at) | {
            "node": source.node.title
        }
    if isinstance(source, TraceEvent):
        noted = entry(source, run.codecs) or {}
        text = f"It got {order_words(noted)}" if noted["kind"] == "order" else caption(noted, "→") or noted["cause"]
        return _line(f"Its state: {text}" if noted["kind"] == "state" else text, noted.get("location"))
    question, _, verdict, _ = source
    if question.kind == "parameters":
        return _given(question.name, question.at, verdict)
    answer = answer_to(source).to_dict()
    return _line(answer["text"], answer["location"], answer["values"])


def _given(title: str, at: Location | str, parameters: dict[str, Any]) -> Line:
    values = [{"input": key, "value": shown(value)} for key, value in parameters.items()]
    got = " and ".join(f"`{one['input']}: {one['value']}`" for one in values) or "no parameters"
    return _line(f"{title} was given {got}", at, values) | {"node": title}


def _standing(run: Run, decider: Decider, actor: Actor | None) -> Iterator[Line]:
    if decider.part == "error":
        if error := run.verdict.error:
            yield _line(error.message, error.location) if isinstance(error, RunError) else _line(str(error))
    elif actor is None and decider not in run.listener.traces:
        gone = "has been removed" if decider.actor in run.play.spawned else "is not in the world"
        yield _line(f"{decider.actor} {gone}")
    elif decider.part == "orders" or (decider.part == "command" and decider not in run.listener.traces):
        yield from _orders(run, decider)


def _orders(run: Run, decider: Decider) -> Iterator[Line]:
    """Why a unit has its order, or none, by the latest evaluation of the session in question."""
    unit = decider.actor
    order = run.orders.orders.get(unit)
    for session in run.play.world.tactics.sessions:
        if session.evaluation is not None:
            run.note(Evaluated(session.evaluation))
    evaluations = run.orders.evaluations()
    own = [data for data in evaluations if data["context"] == decider.owner]
    giver = [data for data in involving(unit, evaluations) if order and data["context"] == order["owner"]]
    events = run.listener.traces.get(decider, Trace((), (), ())).events
    if not (giver or own) or (order and not order["owner"]):
        got = "got" if any(isinstance(event, OrderStarted) for event in events) else "has"
        yield _line(f"{unit} {got} {order_words(order)}" if order else f"{unit} has no order")
        yield from (_line_for(event, run) for event in events if not isinstance(event, OrderStarted))
    for data in (giver or own)[:1]:
        batches = {record["batch"] for record in data["records"] if record["unit"] == unit}
        stop = data["idle"].get(unit, {})
        place = next((one["location"] for one in data["batches"] if one["name"] in batches), stop.get("location"))
        first, *rest = explain_unit(unit, data, order)
        yield _line(first, place)
        yield from _capacities(unit, data)
        yield from (_line(line.strip()) for line in rest)


def _capacities(unit: str, data: Data) -> Iterator[Line]:
    """How full a unit's candidates were, which is what tells why it did not get a better one."""
    aims = [candidate["target"] for candidate in unit_data(unit, data)["candidates"]]
    for one in data["capacity"]:
        if one["target"] in aims and one["capacity"] is not None:
            for text in capacity_lines({"batches": [], "capacity": [one]}):
                yield _line(f"The capacity of {text}", one["location"])
