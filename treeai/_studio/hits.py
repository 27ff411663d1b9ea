"""Breakpoints at work: listening to a world, and finding what stops it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from treeai._assets.assets import Assets
from treeai._behavior.trace import NodeEntered, NodeExited
from treeai._core.actor import Actor
from treeai._core.errors import describe
from treeai._core.probe import Detail
from treeai._core.trace import Diagnosed, OrderStarted, TraceEvent
from treeai._outline.pairing import asset_id
from treeai._states.trace import Reacted, StateChanged
from treeai._studio.breakpoints import ON_NODES, Breakpoint
from treeai._studio.subjects import Edit
from treeai._world.inspection import Inspection
from treeai._world.world import World, probe_of

_MOST_HITS = 20  # that are told of one tick


class Hit(NamedTuple):
    """A stop. `breakpoint` is an id, and `subject` and `call` say where it was."""

    breakpoint: int
    actor: str | None
    subject: str | None
    call: str | None
    text: str

    def after(self, edit: Edit) -> Hit:
        return self._replace(
            subject=self.subject and edit.ids.get(self.subject), call=self.call and edit.call(self.call)
        )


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
        """Whether any breakpoint stops for that."""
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
        """For whom an expression holds now."""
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
