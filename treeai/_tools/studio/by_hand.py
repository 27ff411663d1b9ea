"""What a user writes, sends and orders in a paused world. Each change is logged, and a scenario plays it again."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from treeai._assets.scenarios.scenario import Scenario
from treeai._core.actors import Actor, Position, Target, given_position
from treeai._core.diagnostics import Error, Location, describe
from treeai._core.runtime import EPSILON
from treeai._language.schema.recorded_values import encode, shown
from treeai._language.schema.values import copied
from treeai._language.yaml.edits.stored import StoredFile
from treeai._language.yaml.items import Item
from treeai._language.yaml.source import SourceFile
from treeai._tools.studio.debugger import Debugger
from treeai._tools.studio.editor.files import AssetFile
from treeai._tools.studio.expressions import write
from treeai._tools.studio.inspector import find, value_of
from treeai._tools.studio.requests import Handler
from treeai._tools.studio.subjects import Edit, Version
from treeai._world.inspection import Inspection
from treeai._world.world import World

T = TypeVar("T")


class Done(NamedTuple):
    """An action in words, and as a timeline entry without its time. One with no entry says `why_not`."""

    text: str
    entry: dict[str, Any] | None
    why_not: str | None = None


class Write(NamedTuple):
    actor: str | None
    key: str
    value: str
    call: str | None
    may_add: bool
    new_keys: Mapping[tuple[str, str], str] | None = None  # as `Edit.keys`

    def do(self, world: World) -> Done:
        actor = None if self.actor is None else find(world, self.actor)
        value = _given(world, self.actor, self.value)
        owner, dot, key = self.key.strip().rpartition(".")
        tree = actor.brain.name if actor and actor.brain and not self.call else ""
        key = owner + dot + (self.new_keys or {}).get((key, owner or tree), key)
        place, is_inner = write(Inspection(world), actor, key, value, self.call, self.may_add)
        text = f"wrote {place} = {_shown(world, value)}"
        if is_inner or isinstance(place, str):
            return Done(text, None, "A timeline cannot write the keys of a subtree or a command.")
        whose = {} if place.owner == "shared" else {"actor": self.actor}
        return _done(text, whose | {"set": {str(place): value}}, may_compute=True)

    def after(self, edit: Edit) -> Write:
        call = self.call and (edit.call(self.call) or "")
        actor = self.actor and edit.actors.get(self.actor, self.actor)
        return self._replace(actor=actor, call=call, new_keys=edit.keys)


class Send(NamedTuple):
    actor: str
    event: str
    payload: dict[str, str]

    def do(self, world: World) -> Done:
        payload = {key: _given(world, self.actor, text) for key, text in self.payload.items()}
        world.send(find(world, self.actor), self.event, payload)
        text = f"sent {self.event}" + (f" {_shown(world, payload)}" if payload else "")
        return _done(text, {"actor": self.actor, "send": self.event} | ({"payload": payload} if payload else {}))

    def after(self, edit: Edit) -> Send:
        return self._replace(actor=edit.actors.get(self.actor, self.actor))


class GiveOrder(NamedTuple):
    actor: str
    command: str
    target: str | None
    priority: float
    queue: bool

    def do(self, world: World) -> Done:
        aim = (world.actor(self.target.strip()) or value_of(world, self.actor, self.target)) if self.target else None
        order = world.give_order(find(world, self.actor), self.command, aim, priority=self.priority, queue=self.queue)
        target = order.target and (list(place) if (place := given_position(order.target)) else order.target.id)
        options = {"command": order.command.name, "target": target, "priority": self.priority, "queue": self.queue}
        entry = {"actor": self.actor, "order": {key: value for key, value in options.items() if value}}
        return _done(f"{'queued' if self.queue else 'gave'} the order {order}", entry)

    def after(self, edit: Edit) -> GiveOrder:
        actor = edit.actors.get(self.actor, self.actor)
        target = self.target and edit.actors.get(self.target.strip(), self.target)
        return self._replace(actor=actor, command=edit.name("command", self.command) or self.command, target=target)


Action = Write | Send | GiveOrder


def _given(world: World, id: str | None, text: str) -> Any:
    """Evaluate what the user typed. If that fails and the text is an actor's id, give that actor."""
    try:
        return copied(value_of(world, id, text))
    except Error:
        if (actor := world.actor(text.strip())) is None:
            raise
        return actor


def _shown(world: World, value: Any) -> str:
    return shown(encode(value, Inspection(world).catalog.codecs))


def _done(text: str, entry: dict[str, Any], may_compute: bool = False) -> Done:
    try:
        values = {key: _spelled(entry[key], may_compute) for key in ("set", "payload") if key in entry}
    except Error as error:
        return Done(text, None, str(error))
    return Done(text, entry | values)


def _spelled(value: Any, may_compute: bool) -> Any:
    """A value as it would be written in an asset."""
    if value is None or type(value) in (bool, int) or (type(value) is float and math.isfinite(value)):
        return value
    if type(value) is str and not value.startswith("\\="):
        return f"\\{value}" if value.startswith("=") else value
    if type(value) is list:
        return [_spelled(item, may_compute) for item in value]
    if type(value) is dict and all(type(key) is str for key in value):
        return {key: _spelled(item, may_compute) for key, item in value.items()}
    if may_compute and isinstance(value, Actor | Target) and value.id is not None:
        return f"=actor({value.id!r})"
    if may_compute and isinstance(value, Position):
        return f"=vector({list(value)})"
    raise Error(f"A timeline cannot spell {value} there.")


@dataclass(eq=False)
class Change:
    """An action, after the tick at `time`.

    Attributes:
        version: The assets whose ids and names the action has.
        done: How it last came out.
        is_enabled: Whether it is part of the run, or set aside.
        problem: Why it could not be played again.
        offered: The timeline entry that the page was given for it.
        offered_to: What the scenario held at that time.
        is_kept: Whether the timeline has that entry. It then waits out of sight, in case that is undone.
    """

    id: int
    time: float
    action: Action
    version: Version
    done: Done
    is_enabled: bool = True
    problem: str | None = None
    offered: dict[str, Any] | None = None
    offered_to: Any = None
    is_kept: bool = False


class ByHand:
    """The changes of a game, or of each scenario. They are touched only on the world's thread.

    Attributes:
        is_stale: Whether the run on the screen has other changes than it should, so that it must be played again.
    """

    def __init__(self, debugger: Debugger) -> None:
        self.is_stale = False
        self._debugger = debugger
        self._ids = count(1)
        self._scenario: Scenario | None = None
        self._changes: list[Change] = []  # in the order of their times
        self._by_scenario: dict[str, list[Change]] = {}
        self._waiting: list[tuple[Change, Action]] = []
        self._tell()

    @property
    def handlers(self) -> dict[str, Handler]:
        own = (self.write, self.send, self.order, self.enable_change, self.clear_changes, self.keep_change)
        return {f"debug.{one.__name__}": one for one in own}

    # On the server's threads

    def write(
        self, key: str, value: str, actor: str | None = None, call: str | None = None, may_add: bool = False
    ) -> None:
        """Write to `key`, `self.key` or `shared.key`. `call` says which subtree's key is meant."""
        self._add(Write(actor, key, value, call, may_add))

    def send(self, actor: str, event: str, payload: dict[str, Any] | None = None) -> None:
        self._add(Send(actor, event.strip(), {key: str(text) for key, text in (payload or {}).items()}))

    def order(
        self, actor: str, command: str, target: str | None = None, priority: float = 0, queue: bool = False
    ) -> None:
        """Give an order. Its target is an actor's id, or an expression."""
        self._add(GiveOrder(actor, command, target, priority, queue))

    def enable_change(self, id: int, enabled: bool) -> None:
        def enable(_: Scenario) -> None:
            self._with_id(id).is_enabled = enabled
            self.is_stale = True

        self._in_scenario(enable)

    def clear_changes(self, id: int | None = None) -> None:
        """Forget one change, or all."""

        def clear(_: Scenario) -> None:
            self.is_stale |= any(id in (None, one.id) for one in self._in_play)
            self._changes[:] = [one for one in self._changes if id not in (None, one.id)]
            self._tell()

        self._in_scenario(clear)

    def keep_change(self, id: int) -> dict[str, Any]:
        """The params of the `edit.append` that puts a change in the timeline. It leaves the list once it is there."""

        def offer(scenario: Scenario) -> dict[str, Any]:
            change = self._with_id(id)
            if reason := _why_not_kept(change, scenario) or self._why_not_yet(change):
                raise Error(reason)
            file = AssetFile(StoredFile.read(Path(scenario.at.file)))
            documents = SourceFile(scenario.at.file, file.stored.text).outline.documents
            contents = [document.content() for document in documents]
            if scenario.written.content() not in contents:
                raise Error("the scenario has changed since it was loaded. Try again once it plays")
            for one in self._alike(change) if isinstance(change.action, Write) else [change]:
                one.offered, one.offered_to = _entry(change, scenario), scenario.written.content()
            path = [contents.index(scenario.written.content()), "timeline"]
            return {"file": scenario.at.file, "revision": file.revision, "path": path, "value": change.offered}

        return self._in_scenario(offer)

    def _add(self, action: Action) -> None:
        def add(world: World) -> None:
            if not self._debugger.is_paused:
                raise Error("pause the world first")
            if self._debugger.status.get("replaying"):
                raise Error("wait until the scenario has been played again")
            change = Change(next(self._ids), world.time, action, self._version, self._do(action, world))
            self._changes[:] = sorted([*self._changes, change], key=lambda one: one.time)
            self._tell()

        self._debugger.between_ticks(add)

    def _in_scenario(self, job: Callable[[Scenario], T]) -> T:
        def checked(_: World) -> T:
            if self._scenario is None:
                raise Error("a game cannot be played again")
            return job(self._scenario)

        return self._debugger.between_ticks(checked)

    # On the world's thread

    def rename(self, old: str, new: str) -> None:
        """Follow a scenario's new name."""
        self._by_scenario[new] = self._by_scenario.pop(old, [])

    def begin(self, scenario: Scenario | None, is_new_run: bool) -> None:
        """Get ready for a run of a scenario, or for a game. A new run is as written, so its changes are set aside."""
        self.is_stale = False
        self._scenario = scenario
        self._changes = self._by_scenario.setdefault(scenario.name, []) if scenario else []
        timeline = [entry.written.plain() for entry in scenario.timeline] if scenario else []
        # A kept change comes back only with an undo, and not if its entry has been edited.
        gone = [one for one in self._changes if one.is_kept and one.offered not in timeline]
        gone = [one for one in gone if scenario and one.offered_to != scenario.written.content()]
        self._changes[:] = [one for one in self._changes if one not in gone]
        for one in self._changes:
            one.is_kept = one.offered in timeline
            one.is_enabled &= not is_new_run
            one.problem = None
        edit_from = cache(lambda version: Edit(version, self._version))
        self._waiting = [(one, one.action.after(edit_from(one.version))) for one in self._in_play]
        self._tell()

    def play_due(self, world: World) -> None:
        """After a tick, do again what was done after it before."""
        while self._waiting and self._waiting[0][0].time <= world.time + EPSILON:
            change, action = self._waiting.pop(0)
            try:
                change.done = self._do(action, world)
            except Error as error:
                change.problem = str(error)
                self._debugger.mark(action.actor, f"not played again, since {error}: {change.done.text}")
            self._tell()

    def _do(self, action: Action, world: World) -> Done:
        try:
            done = action.do(world)
        except Exception as error:  # a body's setter may raise anything
            self._debugger.show_changes()
            is_refusal = type(error) in (LookupError, TypeError, ValueError)
            raise Error(str(error) if is_refusal else describe(error)) from None
        self._debugger.mark(action.actor, f"by hand: {done.text}")
        return done

    @property
    def _in_play(self) -> list[Change]:
        return [one for one in self._changes if one.is_enabled and not one.is_kept]

    def _alike(self, change: Change) -> list[Change]:
        """The changes of one pause whose order matters: writes of one key, or an actor's events, or its orders."""

        def subject(one: Change) -> tuple[Any, ...]:
            entry = one.done.entry or {}
            return one.time, type(one.action), entry.get("actor"), *entry.get("set", ())

        in_play = set(self._in_play)
        return [one for one in self._changes if one is change or (one in in_play and subject(one) == subject(change))]

    def _why_not_yet(self, change: Change) -> str | None:
        alike = self._alike(change)
        if isinstance(change.action, Write):
            return None if change is alike[-1] else "A later change in this pause writes over it. Keep that one."
        return None if change is alike[0] else "Keep the earlier one of this pause first, so that their order stays."

    @property
    def _version(self) -> Version:
        assert self._debugger.breakpoints.version is not None
        return self._debugger.breakpoints.version

    def _with_id(self, id: int) -> Change:
        for one in self._changes:
            if one.id == id:
                return one
        raise Error("that change is no longer in the list")

    def _tell(self) -> None:
        self._debugger.status["by_hand"] = [self._listed(one) for one in self._changes if not one.is_kept]

    def _listed(self, change: Change) -> dict[str, Any]:
        scenario = self._scenario
        why_not = scenario and (_why_not_kept(change, scenario) or self._why_not_yet(change))
        line = Item.of(_entry(change, scenario), Location("")).inline() if scenario and not why_not else None
        about = {"id": change.id, "time": change.time, "actor": change.action.actor, "text": change.done.text}
        return about | {"enabled": change.is_enabled, "problem": change.problem, "line": line, "why_not": why_not}


def _entry(change: Change, scenario: Scenario) -> dict[str, Any]:
    """A change as a timeline entry. It is a step later, since entries apply before a tick and changes after one."""
    at = round(change.time + scenario.step, 9)
    return {"at": int(at) if at.is_integer() else at, **(change.done.entry or {})}


def _why_not_kept(change: Change, scenario: Scenario) -> str | None:
    entry = change.done.entry
    if entry is None:
        return change.done.why_not
    if change.problem:
        return "It could not be played again."
    if change.time + scenario.step > scenario.duration + EPSILON:
        return "The scenario has no tick after it."
    is_key = any("." not in key for key in entry.get("set", ()))
    if is_key and not any(spec.id == entry["actor"] and spec.tree for spec in scenario.all_actors):
        return "A timeline can write only the keys of the brains that its scenario names."
    return None
