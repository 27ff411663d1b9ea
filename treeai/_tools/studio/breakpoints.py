"""Breakpoints: the list that the page edits, and the listener that finds their hits in a world."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, Literal, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._behavior.hosting.rows import BehaviourEntered, BehaviourFinished
from treeai._behavior.running.trace import NodeEntered, NodeExited
from treeai._core.actors import Actor
from treeai._core.diagnostics import Error, describe, normal
from treeai._core.runtime import Detail, Diagnosed, OrderStarted, TraceEvent
from treeai._outline.pairing import asset_id
from treeai._systems.states.trace import Reacted, StateChanged
from treeai._tools.studio.expressions import TypedExpression
from treeai._tools.studio.requests import Handler
from treeai._tools.studio.subjects import Edit, Subject, Version
from treeai._world.inspection import Inspection
from treeai._world.world import World, probe_of

Kind = Literal["enter", "success", "failure", "state", "transition", "order", "error", "expression", "expectation"]
ON_NODES = ("enter", "success", "failure")
_ROWS = dict.fromkeys(ON_NODES, "node") | {"state": "state", "transition": "transition"}
_MOST_BREAKPOINTS = 200
_MOST_HITS = 20  # that are told of one tick


class Anchor(NamedTuple):
    """What a breakpoint is set on: its id in the last version that had it."""

    id: str
    version: Version

    @property
    def subject(self) -> Subject:
        subject = self.version.subject(self.id)
        assert subject is not None
        return subject


@dataclass(eq=False)
class Breakpoint:
    """A reason to stop.

    Attributes:
        anchor: Its node, state, transition or command. None is any.
        actor: The id of the one actor that it is for. None is all.
        condition: Must hold too. For the kind "expression" it is all there is, and stops the world as it becomes true.
        is_gone: Whether the assets no longer have its anchor. Another row may have that id now.
        problem: Why its condition last failed, if it did.
        holds: Whether an expression is true now, so that it cannot become so.
    """

    id: int
    kind: Kind
    anchor: Anchor | None
    actor: str | None
    condition: TypedExpression | None
    is_enabled: bool
    is_gone: bool = False
    hits: int = 0
    problem: str | None = None
    holds: bool = False

    def is_on(self, subject: str | None) -> bool:
        return self.anchor is None or (self.anchor.id == subject and not self.is_gone)

    def to_dict(self) -> dict[str, Any]:
        anchor = self.anchor
        return {
            **{key: getattr(self, key) for key in ("id", "kind", "actor", "hits", "problem", "holds")},
            "subject": anchor.id if anchor and not self.is_gone else None,
            "about": anchor and anchor.subject._asdict(),
            "gone": self.is_gone,
            "condition": self.condition and self.condition.text,
            "enabled": self.is_enabled,
        }


class Breakpoints:
    """The page's requests come on the server's threads, and `follow` is called on the world's.

    Attributes:
        all: By id. It is replaced and never changed, so any thread can go through it.
        version: The assets that the ids are of.
        edit: What led to those.
    """

    def __init__(self) -> None:
        self.all: dict[int, Breakpoint] = {}
        self.version: Version | None = None
        self.edit: Edit | None = None
        self._lock = threading.Lock()
        self._ids = count(1)

    @property
    def handlers(self) -> dict[str, Handler]:
        own = (self.set_breakpoint, self.enable_breakpoint, self.remove_breakpoint, self.moves, self.command_names)
        return {f"debug.{one.__name__}": one for one in own}

    def follow(self, assets: Assets, follows_ids: bool = False) -> Edit | None:
        """Switch to these assets. Returns the edit if they differ from the last ones.

        A breakpoint whose row is gone waits for that to come back, as by an undo. With `follows_ids`, for a world
        that starts again, one for a renamed actor goes to its new id.
        """
        before = self.version
        if before and before.assets is assets:
            return None
        with self._lock:
            self.version = now = Version(assets, before.number + 1 if before else 0)
            edit_from = cache(lambda version: Edit(version, now))
            self.edit = edit_from(before) if before else None
            for one in self.all.values():
                if anchor := one.anchor:
                    id = edit_from(anchor.version).id(anchor.id)
                    if id and (not one.is_gone or Anchor(id, now).subject.name == anchor.subject.name):
                        one.anchor, one.is_gone = Anchor(id, now), False
                    else:
                        one.is_gone = True
                if one.actor and self.edit and follows_ids:
                    one.actor = self.edit.actors.get(one.actor, one.actor)
                with suppress(Error):  # a condition whose function is gone keeps the one that it had
                    one.condition = one.condition and TypedExpression(one.condition.text, library_of(assets).catalog)
        return self.edit

    def moves(self, version: int) -> dict[str, str | None] | None:
        """The ids that have changed since that version, or None unless it is the one before this."""
        edit = self.edit
        if edit is None or edit.before.number != version:
            return None
        return {old: new for old, new in edit.ids.items() if old != new}

    def command_names(self) -> list[str]:
        return sorted(self.version.assets.names("command")) if self.version else []

    def set_breakpoint(
        self,
        kind: Kind,
        subject: str | None = None,
        actor: str | None = None,
        condition: str | None = None,
        enabled: bool = True,
        id: int | None = None,
        version: int | None = None,
    ) -> int:
        """Add a breakpoint, or change the one with that id, which stays on its row. Gives its id.

        `subject` is a command's name, or the id that a row has in `version`.
        """
        if kind == "expression" and not (condition or "").strip():
            raise Error("type the expression that is to stop the world")
        with self._lock:
            if self.version is None:
                raise Error("the project has not loaded yet")
            old = self.all.get(id or 0)
            if old is None and len(self.all) >= _MOST_BREAKPOINTS:
                raise Error(f"the limit is {_MOST_BREAKPOINTS} breakpoints")
            catalog = library_of(self.version.assets).catalog
            test = TypedExpression(condition, catalog) if condition and condition.strip() else None
            new = Breakpoint(old.id if old else next(self._ids), kind, None, normal(actor or "") or None, test, enabled)
            if old and old.anchor and old.anchor.subject.kind == _ROWS.get(kind):
                new.anchor, new.is_gone = old.anchor, old.is_gone
            else:
                new.anchor = _anchor(kind, subject, self.version, version)
            new.hits = old.hits if old else 0
            self.all = self.all | {new.id: new}
        return new.id

    def enable_breakpoint(self, id: int, enabled: bool) -> None:
        if one := self.all.get(id):
            one.is_enabled = enabled

    def remove_breakpoint(self, id: int) -> None:
        with self._lock:
            self.all = {key: one for key, one in self.all.items() if key != id}


def _anchor(kind: Kind, subject: str | None, version: Version, seen: int | None) -> Anchor | None:
    if not subject:
        if kind in ON_NODES:
            raise Error("a breakpoint on a node needs the node's id")
        return None
    if kind == "order":
        try:
            return Anchor(asset_id("command", library_of(version.assets).find("command", subject).name), version)
        except LookupError as error:
            raise Error(str(error)) from None
    if seen not in (None, version.number):
        raise Error("the files have changed meanwhile. Choose the row again")
    if (found := version.subject(subject)) is None or found.kind != _ROWS.get(kind):
        raise Error(f"the assets have no such {_ROWS.get(kind, 'row')}")
    return Anchor(subject, version)


class Hit(NamedTuple):
    """A stop. `breakpoint` is an id, and `subject` and `call` say where it was."""

    breakpoint: int
    actor: str | None
    subject: str | None
    call: str | None
    text: str

    def after(self, edit: Edit) -> Hit:
        return self._replace(subject=self.subject and edit.id(self.subject), call=self.call and edit.call(self.call))


class Occasion(NamedTuple):
    """Something that a breakpoint of that kind may stop for. Its condition can read `keys`, beside the actor's."""

    kind: str
    text: str
    actor: Actor | None = None
    subject: str | None = None
    call: str | None = None
    keys: Mapping[str, Any] | None = None


class Armed:
    """Some breakpoints, listening to a world until they are closed. What they find gathers in `hits`.

    Args:
        follow: Is given the world's assets before each match, since a game may reload them at any time.
        counts: Whether a hit adds to its breakpoint's count.
        catches: Whether an error that is a hit is kept from being raised, which would end the game.
    """

    def __init__(
        self,
        breakpoints: Iterable[Breakpoint],
        world: World,
        follow: Callable[[Assets], None],
        *,
        counts: bool,
        catches: bool,
    ) -> None:
        self.hits: list[Hit] = []
        self._world = world
        self._follow = follow
        self._counts = counts
        self._catches = catches
        self._inspection = Inspection(world)
        self._by_kind: dict[str, list[Breakpoint]] = {}
        for one in breakpoints:
            self._by_kind.setdefault(one.kind, []).append(one)
        self._on_nodes = [one.actor for kind in ON_NODES for one in self._by_kind.get(kind, ())]
        self._followed: list[Actor] = []
        has_begun = self._inspection.runtime.ticks > 0  # before that, nothing has been true yet
        self._held = {one: self._holders(one) if has_begun else {} for one in self._by_kind.get("expression", ())}
        self.close: Callable[[], None] = lambda: None
        self._attach()

    def _attach(self) -> None:
        if self._by_kind.keys() - {"expression", "expectation"}:
            detail = Detail.NODES if None in self._on_nodes else Detail.EVENTS
            close = self.close
            self.close = probe_of(self._world).attach(self._hear, detail, following=self._followed)
            close()

    def follow_actors(self) -> None:
        """Between ticks, follow the actors that breakpoints on nodes name. One may have been spawned just now."""
        present = [actor for id in self._on_nodes if id is not None and (actor := self._world.actor(id))]
        if present != self._followed:
            self._followed = present
            self._attach()

    def _hear(self, event: TraceEvent) -> None:
        self._follow(self._world.assets)
        for occasion in _occasions(event):
            if self.notice(occasion) and occasion.kind == "error" and self._catches:
                self._inspection.runtime.withdraw_error()

    def notice(self, occasion: Occasion) -> bool:
        """Record a hit for each breakpoint that matches. Returns whether any did."""
        stops = False
        for one in self._by_kind.get(occasion.kind, ()):
            if one.is_on(occasion.subject) and one.actor in (None, _id(occasion.actor)) and self._holds(one, occasion):
                self._hit(one, occasion)
                stops = True
        return stops

    def check_expressions(self) -> None:
        """After a tick, find the expressions that have become true."""
        for one, held in self._held.items():
            self._held[one] = holders = self._holders(one)
            for actor, occasion in holders.items():
                if actor not in held:
                    self._hit(one, occasion)

    def _holders(self, one: Breakpoint) -> dict[Actor | None, Occasion]:
        """The actors for which a breakpoint's expression is true now."""
        assert one.condition is not None
        actors: list[Any] = [None]
        if one.condition.is_about_an_actor:
            actors = self._world.actors if one.actor is None else list(filter(None, [self._world.actor(one.actor)]))
        text = f"{one.condition.text} became true"
        problems = []
        holders = {}
        for actor in actors:
            if self._holds(one, occasion := Occasion("expression", text, actor)):
                holders[actor] = occasion
            problems.append(one.problem)
        one.problem = problems[0] if problems and all(problems) else None  # most actors may lack its keys
        one.holds = bool(holders)
        return holders

    def _holds(self, one: Breakpoint, occasion: Occasion) -> bool:
        test = one.condition
        try:
            holds = test is None or bool(test.value(self._inspection, occasion.actor, occasion.call, occasion.keys))
        except Exception as error:  # the truth of a game's value may raise anything
            one.problem = describe(error)
            return False
        one.problem = None
        return holds

    def _hit(self, one: Breakpoint, occasion: Occasion) -> None:
        one.hits += self._counts
        if len(self.hits) < _MOST_HITS:
            self.hits.append(Hit(one.id, _id(occasion.actor), occasion.subject, occasion.call, occasion.text))


def _id(actor: Actor | None) -> str | None:
    return actor.id if actor else None


def _occasions(event: TraceEvent) -> Iterator[Occasion]:
    match event:
        case NodeEntered(actor, call, node):
            yield Occasion("enter", f"{node.name} was entered", actor, node.id, call)
        case NodeExited(actor, call, node, outcome):
            yield Occasion(outcome.value, f"{node.name} ended in {outcome.value}", actor, node.id, call)
        case BehaviourEntered(actor, call, row):
            yield Occasion("enter", f"{row.name} was entered", actor, row.id, call)
        case BehaviourFinished(actor, call, row, result):
            yield Occasion(result, f"{row.name} ended in {result}", actor, row.id, call)
        case StateChanged(actor, call, entered=entered, transition=transition):
            if transition is not None:
                text = f"the transition {transition.question.name} fired"
                yield Occasion("transition", text, actor, transition.id, call)
            for state in entered:
                yield Occasion("state", f"{state.title} was entered", actor, state.id, call)
        case Reacted(actor, transition):
            yield Occasion("transition", f"the transition {transition.question.name} fired", actor, transition.id)
        case OrderStarted(order):
            keys = {"unit": order.unit, "target": order.target, "variant": order.variant, "context": order.owner}
            command = asset_id("command", order.command.name)
            yield Occasion("order", f"the order {order} started", order.unit, command, None, keys)
        case Diagnosed(diagnostic, actor) if diagnostic.severity == "error":
            yield Occasion("error", diagnostic.message, actor, event.node, event.call)
