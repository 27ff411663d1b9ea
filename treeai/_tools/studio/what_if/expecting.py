"""Turning what is on the screen into an expectation that holds."""

from __future__ import annotations

import json
import math
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from treeai._assets.assets import Sources, library_of
from treeai._assets.loading.loader import load_analyzed, load_sources
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.actors import Actor, Position, Target
from treeai._core.diagnostics import AssetError, Error
from treeai._core.runtime import EPSILON
from treeai._language.schema.recorded_values import cell, encode
from treeai._language.yaml.items import Item
from treeai._language.yaml.source import SourceFile
from treeai._scenarios.verdict import mismatches
from treeai._systems.tactics.view.page import order_text
from treeai._tools.studio.what_if.comparison import Work
from treeai._tools.studio.what_if.runs import Run
from treeai._world.inspection import Inspection

Kind = Literal["state", "order", "blackboard", "properties", "shared"]

_PREFIXES = {"blackboard": "", "properties": "self.", "shared": "shared."}
_DIGITS = 3
_LONGEST_LIST = 8


class Seen(NamedTuple):
    """Something on the screen. `shown` is its value there."""

    time: float
    kind: Kind
    actor: str | None
    key: str | None
    shown: Any


class Addition(NamedTuple):
    """An expectation as plain data, and the document that it is for, in a file that had that text."""

    file: str
    text: str
    document: int
    value: dict[str, Any]


def expectation_for(seen: Seen, sources: Sources, name: str) -> Work[Addition]:
    """Play a scenario as `treeai test` would, up to what was seen, and give an expectation of it. Raises `Error`."""
    try:
        assets, analysis = load_analyzed(sources)
    except AssetError:
        raise Error("the project has errors. Correct those first") from None
    scenario: Scenario = library_of(assets).find("scenario", name)
    last = round(seen.time / scenario.step)
    with Run(scenario, assets, None) as run:
        for _ in run.ticks():
            if run.tick >= last:
                break
            yield run.tick / last
        if run.tick != last or run.verdict.error:
            raise Error(f"the scenario does not finish a tick at {seen.time:g}s")
        value = {"at": _time(run.play.world.time), **_checks(seen, run)}
        if any(one.written.plain() == value for one in scenario.expect):
            raise Error("the scenario expects this already")
        for mismatch in mismatches(_with(value, scenario, sources).expect[-1], run.play):
            raise Error(f"an expectation cannot check this. It would expect {mismatch.expected}, but {mismatch.actual}")
    file = analysis.files[scenario.at.file]
    starts = [document.at.line for document in file.outline.documents]
    return Addition(scenario.at.file, file.text, sum(line <= scenario.at.line for line in starts) - 1, value)


def _with(value: dict[str, Any], scenario: Scenario, sources: Sources) -> Scenario:
    """The scenario as it would be read with that expectation as its last."""

    text = json.dumps({"expect": [value]}, ensure_ascii=False)
    written = SourceFile(scenario.at.file, text).outline.documents[0].value["expect"]

    def edit(documents: list[Item]) -> None:
        for document in documents:
            if document.at == scenario.written.at:
                document.value["expect"] = written

    try:
        found: Scenario = library_of(load_sources(replace(sources, edit=edit))).find("scenario", scenario.name)
    except AssetError as error:
        reason = next(one.message for one in error.diagnostics if one.severity == "error")
        raise Error(f"a scenario cannot read this: {reason}") from None
    return found


def _checks(seen: Seen, run: Run) -> dict[str, Any]:
    world = run.play.world
    key = seen.key or ""
    if seen.kind == "shared":
        return {"that": _value_check(seen, run, world.shared.get(key), key in world.shared)}
    actor = world.actor(seen.actor) if seen.actor else None
    if actor is None:
        raise _unlike(f"there is no actor '{seen.actor}'", seen)
    if seen.kind == "state":
        state = actor.brain.state if actor.brain else None
        if state != seen.shown and not Inspection(world).runtime.is_in_state(actor, str(seen.shown)):
            raise _unlike(f"the brain of {actor.id} is in {state or 'no state'}", seen)
        return {"actor": actor.id, "state": seen.shown}
    if seen.kind == "order":
        given = run.orders.orders.get(actor.id)
        if (text := given and order_text(dict(given))) != seen.shown:
            raise _unlike(f"{actor.id} has {f'the order {text}' if text else 'no order'}", seen)
        return {"orders": {actor.id: _order(actor)}}
    scenario = run.play.scenario
    is_named = any(one and one.id == actor.id for one in (*scenario.actors, *(one.spawn for one in scenario.timeline)))
    if seen.kind == "properties":
        check = _value_check(seen, run, getattr(actor, key, None), hasattr(actor, key))
        # As `actor`, an id that the scenario does not have may be taken for a slip of spelling.
        by_id = check.replace("self.", f"actor({actor.id!r}).", 1)
        return {"actor": actor.id, "that": check} if is_named else {"that": by_id}
    if not is_named:
        raise Error(f"a scenario sees only the keys of its own actors, and {actor.id} was spawned during the run")
    keys = actor.brain.blackboard if actor.brain else {}
    return {"actor": actor.id, "that": _value_check(seen, run, keys.get(key), key in keys)}


def _unlike(found: str, seen: Seen) -> Error:
    return Error(
        f"when the scenario is played as it is written, {found} at {seen.time:g}s. "
        "The screen may show another seed, or a world that was changed while it was paused"
    )


def _order(unit: Actor) -> list[Any] | None:
    order = unit.order
    if order is None or order.target is None:
        return [order.command.name] if order else None
    return [order.command.name, order.target.id or [_number(one, 6) for one in order.target.position]]


def _value_check(seen: Seen, run: Run, value: Any, exists: bool) -> str:
    name = f"{_PREFIXES[seen.kind]}{seen.key}"
    if not exists:
        raise _unlike(f"there is no {name}", seen)
    if (now := cell(encode(value, run.codecs))) != seen.shown:
        raise _unlike(f"{name} is {now}", seen)
    if not (seen.key or "").isidentifier():
        raise Error(f"an expression cannot name the key '{seen.key}'")
    return _comparison(name, value.item() if getattr(value, "shape", None) == () else value)


def _comparison(name: str, value: Any) -> str:
    """An expression that says what a value is. A long fraction is rounded, so that it holds on another machine."""
    match value:
        case bool():
            return name if value else f"not {name}"
        case float() if math.isfinite(value) and value != round(value, _DIGITS):
            return f"round({name}, {_DIGITS}) == {_number(value)}"
        case Actor() | Target(actor=Actor()):
            return f"{name}.id == {value.id!r}"
        case Position() | Target():
            position = value.position if isinstance(value, Target) else value
            point = [_number(one) for one in position]
            return f"{name} == {point}" if point == list(position) else f"distance({name}, {point}) < 0.01"
    if (literal := _literal(value)) is not None:
        return f"{name} == {literal}"
    if isinstance(value, list | tuple | set | dict):
        return f"len({name}) == {len(value)}"
    raise Error(f"an expression cannot spell the value of {name}")


def _literal(value: Any) -> str | None:
    if value is None or type(value) is bool:
        return {None: "null", True: "true", False: "false"}[value]
    if type(value) in (int, str):
        return repr(value)
    if type(value) is float:
        return str(_number(value)) if math.isfinite(value) and value == round(value, _DIGITS) else None
    if type(value) is list and len(value) <= _LONGEST_LIST:
        items = [None if type(item) is list else _literal(item) for item in value]
        return None if None in items else f"[{', '.join(map(str, items))}]"
    return None


def _number(value: float, digits: int = _DIGITS) -> float:
    rounded = round(value, digits)
    return int(rounded) if rounded == int(rounded) else rounded


def _time(time: float) -> float:
    """The shortest number that names a tick."""
    return next(short for digits in range(16) if abs((short := _number(time, digits)) - time) <= EPSILON / 2)
