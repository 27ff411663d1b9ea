"""An `explore` block for a scenario that has none. It stays within what the scenario and its trees speak of."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from treeai._assets.checks.labels import Kind, Role
from treeai._assets.loading.entry import Entry
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.actors import BUILT_IN_ATTRIBUTES
from treeai._core.actors.tags import fold, matches
from treeai._core.status import FAILURE, RUNNING, SUCCESS
from treeai._language.yaml.items import Item
from treeai._scenarios.explore.survey import Survey, expressions_in, numbers_in
from treeai._systems.states.definitions import StateTree

_PAYLOAD = re.compile(r"\.payload\.(\w+)")
_OWN_PROPERTY = re.compile(r"\bself\.(\w+)")
_Data = dict[str, Any]


def inferred_block(survey: Survey) -> Item:
    inference = _Inference(survey)
    entries = [*inference.events(), *inference.properties(), *inference.own_entries(), *inference.removals()]
    block = {"may": _for_several_actors(entries), "mocks": dict(_further_results(survey.scenario))}
    return Item.of({key: value for key, value in block.items() if value or key == "may"}, survey.scenario.at)


class _Inference:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._timeline = survey.scenario.timeline
        self._assets = [entry for entry in survey.entries if not isinstance(entry.asset, Scenario)]
        self._set: dict[tuple[str | None, str], list[Item]] = defaultdict(list)  # by actor and place
        for entry in self._timeline:
            for key, value in entry.written.entries("set").items():
                self._set[entry.actor, key].append(value)

    def _run_by(self, id: str) -> list[Entry]:
        places = {asset.at for asset in self._survey.cast[id].assets}
        return [entry for entry in self._assets if entry.asset and entry.asset.at in places]

    def events(self) -> Iterator[_Data]:
        """Those that the timeline sends, and those that an actor's trees wait for and no asset sends."""
        sent = _labels(self._assets, "event", "written") + _labels(self._assets, "event", "passed")
        for id in self._survey.cast:
            entries = self._run_by(id)
            own = [one.send for one in self._timeline if one.send and one.actor == id]
            awaited = [tag for tag in _labels(entries, "event", "read") if not any(matches(s, tag) for s in sent)]
            for tag in {fold(tag): tag for tag in (*awaited, *own)}.values():
                examples = [one.payload for one in self._timeline if matches(one.send, tag)]
                keys = dict.fromkeys([*(key for example in examples for key in example), *_payload_keys(entries, tag)])
                payload = {key: self._range(key, [one[key] for one in examples if key in one]) for key in keys}
                if None not in payload.values():  # a payload that cannot be guessed would only raise errors
                    yield {"actor": id, "send": tag, **({"payload": payload} if payload else {})}

    def properties(self) -> Iterator[_Data]:
        """Those that the timeline sets, and those that the assets test and never write."""
        written = {*_labels(self._assets, "property", "written", units=False), *BUILT_IN_ATTRIBUTES}
        of_others = {test for entry in self._assets for owner, test in _tested(entry) if owner != "self"}
        for id, member in self._survey.cast.items():
            tested = of_others | {test for entry in self._run_by(id) for _, test in _tested(entry)}
            for name, value in member.properties.items():
                if name not in written and (
                    (name, True) in tested or (isinstance(value, bool) and (name, False) in tested)
                ):
                    self._set.setdefault((id, f"self.{name}"), [])
        for (actor, key), items in self._set.items():
            owner, _, name = key.rpartition(".")
            starts = self._survey.scenario.shared if owner == "shared" else {}
            starts = self._survey.cast[actor].properties if owner == "self" and actor in self._survey.cast else starts
            known = [*([starts[name]] if name in starts else []), *(item.plain() for item in items)]
            if (value := self._range(name, known)) is not None and (items or isinstance(value, dict)):
                yield {**({"actor": actor} if actor else {}), "set": {key: value}}

    def own_entries(self) -> Iterator[_Data]:
        """The timeline's moves, orders, noises and so on, as they are. Those with senses may hear noises too."""
        for entry in self._timeline:
            if not (entry.set or entry.send or entry.spawn):
                yield {key: value.plain() for key, value in entry.written.value.items() if key != "at"}
        if any(member.has_senses for member in self._survey.cast.values()):
            yield from ({"actor": id, "noise": {}} for id in self._survey.cast)

    def removals(self) -> Iterator[_Data]:
        """Any actor that leaves a brain behind to miss it, unless the scenario cannot be judged without it."""
        scenario = self._survey.scenario
        checks = [item for one in scenario.expect if not one.is_timed for item in one.written.value.values()]
        checks += filter(None, [scenario.written.get("until")])
        text = " ".join(item.inline() for item in checks if item.key and item.key.text not in ("actor", "description"))
        needed = {id for id in self._survey.cast if re.search(rf"(?<![\w-]){re.escape(id)}(?![\w-])", text)}
        if _has_deadline(scenario):  # without the one who gives the orders, that would just be missed
            needed |= {id for id, one in self._survey.cast.items() if any(a.family == "plan" for a in one.assets)}
        thinkers = {id for id, member in self._survey.cast.items() if member.assets}
        yield from ({"actor": id, "remove": True} for id in self._survey.cast if id not in needed and thinkers - {id})

    def _range(self, name: str, known: list[Any]) -> Any:
        """An open value that spans those known and the constants that they are compared with; or None."""
        compared = self._survey.compared.get(name, [])
        values = known or compared
        if values and all(isinstance(value, bool) for value in values):
            return {"one_of": [False, True]}
        if values and numbers_in(values) == values:
            limits = numbers_in(compared)
            numbers = [*values, *limits]
            is_whole = all(isinstance(number, int) for number in numbers)
            low = min(0, *numbers) - (min(numbers) < 0 and min(numbers) in limits)
            is_open_above = max(numbers) not in known and (is_whole or max(numbers) > 1)  # a share ends at 1
            high = max(numbers) + 1 if is_open_above else max(numbers) if is_whole else max(*numbers, 1)
            if low == high:
                return low
            return {"between": [low, high] if is_whole else [float(low), float(high)]}
        texts = [one for one in compared if isinstance(one, str)] if all(isinstance(v, str) for v in values) else []
        options = list({repr(value): value for value in (*known, *texts)}.values())
        return {"one_of": options} if options[1:] else next(iter(options), None)


def _labels(entries: list[Entry], kind: Kind, role: Role, units: bool = True) -> list[str]:
    """Without `units`, a unit type's starting values do not count."""
    chosen = (entry for entry in entries if units or not (entry.asset and entry.asset.family == "unit"))
    return [label.name for entry in chosen for label in entry.labels.by_role[role] if label.kind == kind]


def _tested(entry: Entry) -> Iterator[tuple[str, tuple[str, bool]]]:
    """The owner and name of each property that an asset reads, and whether it is the subject of a comparison."""
    for tree in expressions_in(entry):
        subjects = [_subject(part) for part in ast.walk(tree) if isinstance(part, ast.Compare)]
        for subject in (part for part in ast.walk(tree) if isinstance(part, ast.Attribute)):
            owner = subject.value
            if getattr(owner, "id", "") not in ("shared", "event") and getattr(owner, "attr", "") != "payload":
                yield getattr(owner, "id", ""), (subject.attr, subject in subjects)
    for score in (item for item, _, _ in entry.reader.mentions if item.key and item.key.text == "score"):
        yield from (("self", (name, True)) for name in _OWN_PROPERTY.findall(score.text))  # scores are compared too


def _subject(comparison: ast.Compare) -> ast.expr:
    """In `self.health < self.max_health / 2` that is only the first. The other is a setting."""
    side = comparison.comparators[0] if isinstance(comparison.left, ast.Constant) else comparison.left
    while isinstance(side, ast.BinOp):
        side = side.left
    return side


def _payload_keys(entries: list[Entry], tag: str) -> Iterator[str]:
    """The keys that are read from such an event: by its transitions and their targets, and by its `wait_for`."""
    for entry in entries:
        readers = []
        for transition in entry.asset.chart.transitions if isinstance(entry.asset, StateTree) else ():
            if transition.definition.event and matches(tag, transition.definition.event):
                target = transition.target.state.written.value if transition.target else {}
                readers += [transition.definition.written, *(target[key] for key in ("if", "tasks") if key in target)]
        for _, given in entry.reader.parameters:
            if (event := given.get("event")) and event.text and matches(tag, event.text):
                into = given.get("into")
                readers += [given, *(one for one, _, _ in entry.reader.mentions if into and into.text in one.words())]
        yield from (key for item in readers for key in _PAYLOAD.findall(item.inline()))


def _for_several_actors(entries: list[_Data]) -> list[_Data]:
    """The entries, with those joined that differ only in their actor."""
    alike: dict[str, tuple[_Data, dict[str, None]]] = {}
    for entry in entries:
        rest = {key: value for key, value in entry.items() if key != "actor"}
        actors = alike.setdefault(repr((rest, "actor" in entry)), (rest, {}))[1]
        actors |= dict.fromkeys(filter(None, [entry.get("actor")]))
    return [
        {"actor": {"one_of": list(actors)} if len(actors) > 1 else next(iter(actors)), **rest} if actors else rest
        for rest, actors in alike.values()
    ]


def _has_deadline(scenario: Scenario) -> bool:
    return any(one.whenever is not None for one in scenario.expect)


def _further_results(scenario: Scenario) -> Iterator[tuple[str, list[str]]]:
    """A mock that ends may fail or succeed. It may also take longer, unless that would just miss a deadline."""
    for name, mock in scenario.mocks.items():
        possible = [SUCCESS, FAILURE] if mock.instant or _has_deadline(scenario) else [SUCCESS, FAILURE, RUNNING]
        if set(mock.results) != {RUNNING} and (more := [one.value for one in possible if one not in mock.results]):
            yield name, more
