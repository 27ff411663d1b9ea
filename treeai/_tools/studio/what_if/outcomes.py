"""How each tick's decisions came out, without the values, lines and names that went into them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from treeai._behavior.nodes.definitions import Node, Visit, step
from treeai._behavior.running.decisions import Decision
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor, Order, given_position
from treeai._core.runtime import OrderEnded, OrderStarted, TraceEvent
from treeai._core.status import INTERRUPTED
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.recorded_values import coordinates
from treeai._outline.pairing import asset_id
from treeai._systems.states.trace import StateChanged
from treeai._tools.studio.what_if.values import parameters
from treeai._trace.replay.definitions import chart_of

# What a node's visit counts as. A condition's truth is a decision, so its visit is left out.
TASK = "task"
STATEMENT = "statement"  # it changes values at most, and chooses nothing
BRANCH = "branch"
VISITS = (TASK, STATEMENT, BRANCH)
_STATEMENTS = ("set", "log")

Source = Visit | Decision | TraceEvent


class Outcome(NamedTuple):
    """One thing that came out some way.

    Attributes:
        kind: A question's kind, one of `VISITS`, or `state`, `started` or `ended`. The last two are of orders.
        call: The ids of the subtree nodes that lead to it, joined by `>`.
        subject: The id of what it is about.
        choice: The id of the state, the child or the command that was chosen, if any was.
    """

    kind: str
    call: str
    subject: str
    result: Any
    choice: str = ""


class Decider(NamedTuple):
    """An actor's `brain`, its `command`, or the `orders` that it gets from the session of `owner` or directly."""

    actor: str
    part: str
    owner: str = ""

    def renamed(self, id_for: Callable[[str], str]) -> Decider:
        return Decider(id_for(self.actor), self.part, id_for(self.owner))


class Trace(NamedTuple):
    """What one decider did in one tick."""

    visits: Sequence[Visit]
    decisions: Sequence[Decision]
    events: Sequence[TraceEvent]

    def outcomes(self) -> Iterator[tuple[Outcome, Source]]:
        """Each outcome with what it was read from."""
        for decision in self.decisions:
            question, runner, verdict, _ = decision
            if question.kind == "parameters" and verdict is None:
                continue
            call = runner.call if runner.caller else ""
            result = _result(question.kind, verdict)
            yield Outcome(question.kind, call, question.subject, result, self._choice(decision)), decision
        for event in self.events:
            yield _of_event(event), event
        for call, visit in _with_calls(self.visits):
            node = visit.node
            if visit.status is not None and visit.status is not INTERRUPTED and node.kind != "condition":
                yield Outcome(_kind_of(node), call, node.id, visit.status.value), visit

    def _choice(self, decision: Decision) -> str:
        question, _, verdict, _ = decision
        if question.kind == "selection" and verdict[1]:
            return f"{question.subject.partition('[')[0]}[{'/'.join(map(step, verdict[1].split('/')))}]"
        if question.kind == "order":  # the child that is tried first. Its verdict has only titles, which may repeat
            nodes = (visit.node for visit in self.visits)
            own = (node for node in nodes if node.parent and node.parent.id == question.subject)
            return next((node.id for node in own if node.parent and node in node.parent.children), "")
        return ""


Tick = dict[Decider, tuple[Outcome, ...]]


class OutcomeListener:
    """Gathers a world's trace events, at `Detail.VISITS`, into one tick's outcomes at a time.

    Attributes:
        traces: What the last `take` worked from.
    """

    def __init__(self) -> None:
        self.traces: dict[Decider, Trace] = {}
        self._events: defaultdict[Decider, list[TraceEvent]] = defaultdict(list)
        self._ticked = Ticked({}, {})
        self._known: dict[Decider, tuple[object, tuple[Outcome, ...]]] = {}  # with what they depend on
        self._thought: dict[Actor, tuple[Outcome, ...]] = {}

    def __call__(self, event: TraceEvent) -> None:
        match event:
            case Ticked():
                self._ticked = event
            case StateChanged(actor, call):
                self._events[Decider(actor.id, "command" if call.startswith("command:") else "brain")].append(event)
            case OrderEnded(order) if order.status is not INTERRUPTED:
                self._events[Decider(order.unit.id, "command")].append(event)
            case OrderStarted(order) | OrderEnded(order):
                self._events[Decider(order.unit.id, "orders", order.owner.id if order.owner else "")].append(event)

    def take(self) -> Tick:
        """The outcomes since the last call. A brain that did not think stands by the nodes that it left running."""
        ticked = self._ticked
        events = self._events
        self._ticked = Ticked({}, {})
        self._events = defaultdict(list)
        self.traces = traces = {}
        parts = (("brain", ticked.brains, ticked.brain_decisions), ("command", ticked.orders, ticked.order_decisions))
        for part, visits, decisions in parts:
            for actor, made in decisions.items():
                decider = Decider(actor.id, part)
                traces[decider] = Trace(visits.get(actor, ()), made, events.pop(decider, ()))
        traces |= {decider: Trace((), (), own) for decider, own in events.items()}
        self._known = {decider: self._outcomes(decider, trace) for decider, trace in traces.items()}
        tick = {decider: outcomes for decider, (_, outcomes) in self._known.items()}
        thought = {actor: tick[Decider(actor.id, "brain")] for actor in ticked.brains}
        for actor, outcomes in self._thought.items():
            if actor not in thought and actor.brain and not actor.removed:
                thought[actor] = tuple(one for one in outcomes if one.result == "running")
                tick.setdefault(Decider(actor.id, "brain"), thought[actor])
        self._thought = thought
        return tick

    def _outcomes(self, decider: Decider, trace: Trace) -> tuple[object, tuple[Outcome, ...]]:
        """A trace's outcomes. Most ticks are like the one before, and are not worked out again."""
        made = [(question, runner, _gist(question.kind, verdict)) for question, runner, verdict, _ in trace.decisions]
        gist = (trace.visits, made) if not trace.events else object()
        known = self._known.get(decider)
        return known if known and known[0] == gist else (gist, tuple(outcome for outcome, _ in trace.outcomes()))


def _gist(kind: str, verdict: Any) -> Any:
    return verdict[1] if kind == "selection" else _result(kind, verdict)


def _result(kind: str, verdict: Any) -> Any:
    """The part of a verdict that is an outcome. A score, or the time that a cooldown has left, is only a value."""
    if kind in ("if", "while", "condition", "parameters"):
        return verdict
    if kind == "transition":
        return verdict[0] == "fired"
    if kind == "spawn":
        return verdict[0] == "chosen", verdict[1]
    return False if kind in ("gate", "timeout") else None


def _of_event(event: TraceEvent) -> Outcome:
    if isinstance(event, StateChanged):
        call = "" if event.call == event.tree.root.id else event.call
        return Outcome("state", call, event.tree.root.id, None, event.new_leaf.id if event.new_leaf else "")
    assert isinstance(event, OrderStarted | OrderEnded)
    order = event.order
    command = asset_id("command", order.command.name)
    if isinstance(event, OrderStarted):
        return Outcome("started", "", "", _aim(order), command)
    return Outcome("ended", "", "", order.status and order.status.value, command)


def parameters_of(node: Node, given: dict[str, Any], codecs: Codecs) -> dict[str, Any] | None:
    """The verdict on a node's parameters, or None if they are no decision. The length of a `wait` is only a value."""
    return parameters(node, given, codecs) if _kind_of(node) == TASK and node.kind != "wait" else None


def _aim(order: Order) -> Any:
    target = order.target
    position = given_position(target) if target else None
    aim = {"actor": target.id if target else None}, position and tuple(coordinates(position))
    return order.variant, order.locked, order.priority, *aim


def _kind_of(node: Node) -> str:
    if node.children or node.traits.calls or chart_of(node):
        return BRANCH
    return STATEMENT if node.kind in _STATEMENTS else TASK


def _with_calls(visits: Sequence[Visit]) -> list[tuple[str, Visit]]:
    """Each visit with its call. Read backwards, a subtree node comes just before the nodes that it calls."""
    found = []
    callers: list[Node] = []
    for visit in reversed(visits):
        node = visit.node
        while any(_tree_of(caller) == _tree_of(node) for caller in callers):
            callers.pop()
        found.append((">".join(caller.id for caller in callers), visit))
        if node.traits.calls and visit.status is not None:
            callers.append(node)
    return found[::-1]


def _tree_of(node: Node) -> tuple[str, str]:
    return node.id.partition(":")[0], node.asset
