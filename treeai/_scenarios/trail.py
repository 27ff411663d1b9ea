"""What led to a failed expectation: the nodes, decisions, states, orders and records of the actors that it is about."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from treeai._assets.scenarios.expectation import Expectation
from treeai._behavior.nodes.definitions import Node, Visit
from treeai._behavior.running.decisions import Notes, decisions_in
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor
from treeai._core.runtime import Detail, OrderEnded, OrderStarted, Removed, TraceEvent
from treeai._core.status import INTERRUPTED
from treeai._scenarios.coverage import gates_of
from treeai._scenarios.play import Play
from treeai._systems.states.trace import StateChanged
from treeai._systems.tactics.pipeline.evaluation import Evaluated, Evaluation, report_of
from treeai._trace.replay.decisions import answer_to
from treeai._trace.wording.events import told
from treeai._world.world import probe_of

_MOST_ACTORS = 4
_MOST_EVENTS = 5
_MOST_NODES = 30
_MOST_DECISIONS = 10
_WIDEST_LABEL = 70


@dataclass
class _History:
    events: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_EVENTS))
    visits: dict[str, tuple[float, list[Visit]]] = field(default_factory=dict)  # its brain's and its order's latest
    notes: dict[str, Notes] = field(default_factory=dict)  # made with those visits
    evaluation: Evaluation | None = None  # the latest that had it in its pool
    endings: dict[Actor | None, str] = field(default_factory=dict)  # of the last order from each context, if it is over


class Trail:
    """The recent history of each actor in a play. It must be made before the play starts."""

    def __init__(self, play: Play, tells_events: bool = True) -> None:
        self._play = play
        self._tells_events = tells_events
        self._codecs = play.inspection.catalog.codecs
        self._histories: dict[str, _History] = {}
        probe_of(play.world).attach(self._note, Detail.VISITS)

    def to(self, expectation: Expectation) -> list[str]:
        return self.of(self._subjects(expectation))

    def of(self, ids: list[str]) -> list[str]:
        subjects = [id for id in dict.fromkeys(ids) if id in self._histories]
        return [line for id in subjects[:_MOST_ACTORS] for line in _history_lines(id, self._histories[id])]

    def _subjects(self, expectation: Expectation) -> list[str]:
        expressions = filter(None, (expectation.that, expectation.always))
        parts = (part for expression in expressions for part in ast.walk(expression.tree))
        texts = (part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str))
        named = [*expectation.orders, *expectation.records, *expectation.why, *filter(None, [expectation.actor])]
        named += [text for text in texts if text in self._histories]
        callers = [id for id, _ in self._play.mocks.calls] if expectation.calls is not None else []
        return named or callers or [actor.id for actor in self._play.world.actors if actor.brain]

    def _of(self, id: str) -> _History:
        return self._histories.get(id) or self._histories.setdefault(id, _History())

    def _tell(self, actor: Actor, event: TraceEvent, where: str = "") -> None:
        if self._tells_events and (text := told(event, self._codecs)):
            self._of(actor.id).events.append(f"{self._play.world.time:g}s: {text}{where}")

    def _note(self, event: TraceEvent) -> None:
        now = self._play.world.time
        match event:
            case Ticked(brains=brains, orders=orders, brain_notes=of_brains, order_notes=of_orders):
                for part, traces, made in (("brain", brains, of_brains), ("order", orders, of_orders)):
                    for actor, visits in traces.items():
                        self._of(actor.id).visits[part] = (now, visits)
                        self._of(actor.id).notes[part] = made.get(actor, [])
            case StateChanged(actor=actor, transition=transition):
                self._tell(actor, event, f"  {transition.at}" if transition else "")
            case OrderStarted(order=order):
                self._tell(order.unit, event)
                self._of(order.unit.id).endings.pop(order.owner, None)
            case OrderEnded(order=order, cause=cause):
                self._tell(order.unit, event)
                self._of(order.unit.id).endings[order.owner] = f"the order {order} ended at {now:g}s: {cause}"
            case Removed(actor=actor):
                self._tell(actor, event)
            case Evaluated(evaluation=evaluation):
                for unit in report_of(evaluation).units:
                    self._of(unit.id).evaluation = evaluation


def _history_lines(id: str, history: _History) -> Iterator[str]:
    yield f"what led there, for {id}:"
    yield from (f"  {event}" for event in history.events)
    if evaluation := history.evaluation:
        yield f"  {evaluation.time:g}s, the evaluation by {evaluation.context}: {evaluation.explain(id)}"
        yield from (f"    record {r.kind}: {r.reason}" for r in evaluation.records if r.unit.id == id)
        if evaluation.why(id) is None and evaluation.context in history.endings:
            yield f"    {history.endings[evaluation.context]}"
    for part, (time, visits) in history.visits.items():
        lines = _outline(visits)
        yield f"  {time:g}s, the nodes of its {part}:"
        if (more := len(lines) - _MOST_NODES) > 1:
            lines[5 : 5 + more] = [f"... {more} more nodes ..."]
        yield from (f"    {line}" for line in lines)
        if decisions := decisions_in(history.notes[part]):
            last = f"the last {_MOST_DECISIONS} " if len(decisions) > _MOST_DECISIONS else "the "
            yield f"  {time:g}s, {last}decisions of its {part}:"
            answers = map(answer_to, decisions[-_MOST_DECISIONS:])
            yield from (f"    {answer.text}  {answer.question['location']}" for answer in answers)


def _outline(visits: list[Visit]) -> list[str]:
    """The visited nodes as lines: parents first, as in the file, and then the tasks that were interrupted."""
    branches: list[tuple[Node, list[str]]] = []
    started: set[Node] = set()
    for visit in visits:
        node = visit.node
        status = visit.status
        if status is None:
            started.add(node)
        elif status is not INTERRUPTED:
            tree = node.callee
            below = list[str]()
            if node.computes_callee and branches and branches[-1][0].asset != node.asset:
                below = branches.pop()[1]
            while branches and branches[-1][0] in (*node.below, tree and tree.root):
                below[:0] = branches.pop()[1]
            gates = [] if node in started else [f"{key}: {node.written.value[key].inline()}" for key in gates_of(node)]
            result = status.value + (f", stopped by {' or '.join(gates)}" if gates else "")
            branches.append((node, [_line(node, result), *(f"  {line}" for line in below)]))
            started.discard(node)
    interrupted = [visit.node for visit in visits if visit.status is INTERRUPTED and not visit.node.children]
    return [*(line for _, lines in branches for line in lines), *(_line(node, "interrupted") for node in interrupted)]


def _line(node: Node, result: str) -> str:
    name = node.modifiers.get("name")
    label = node.label
    label = label if len(label) <= _WIDEST_LABEL else f"{label[: _WIDEST_LABEL - 3]}..."
    return f"{f'{name} ({label})' if name else label} -> {result}  {node.at}"
